//! The edges of a problem together with its shortcuts, and the way back to the problem's own.

use hence_logic::Budget;
use hence_logic::fol::{Expr, RBig, Substitution, Value};
use hence_solvers::smt::Trouble;

use super::shortcut::Shortcut;
use crate::problem::{Edge, Move, Problem};
use crate::unroll::{Branch, Frame, Step};

/// The longest path that is written out.
pub(super) const MOST_MOVES: usize = 2_000_000;

pub(super) struct Graph<'a> {
    problem: &'a Problem,
    /// The problem's, and then one for each shortcut.
    pub edges: Vec<Edge>,
    shortcuts: Vec<Shortcut>,
}

impl<'a> Graph<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self { problem, edges: problem.edges.clone(), shortcuts: Vec::new() }
    }

    /// Returns the number of its edge.
    pub fn add(&mut self, shortcut: Shortcut) -> usize {
        self.edges.push(shortcut.edge(self.problem));
        self.shortcuts.push(shortcut);
        self.edges.len() - 1
    }

    pub fn shortcut(&self, edge: usize) -> Option<&Shortcut> {
        self.shortcuts.get(edge.checked_sub(self.problem.edges.len())?)
    }

    /// Rules out the ends of paths for which a shortcut could have been taken: one round of its
    /// cycle, and the shortcut again where it could have gone on.
    pub fn blocking_clauses(&self, frames: &[Frame], steps: &[Step]) -> Vec<Expr> {
        let both = |(shortcut, edge)| {
            let round = self.one_round(edge, shortcut, frames, steps);
            [round, self.twice(edge, shortcut, frames, steps)]
        };
        let ends = self.shortcuts.iter().zip(self.problem.edges.len()..).flat_map(both).flatten();
        ends.map(|end| self.problem.exprs.not(end)).collect()
    }

    fn one_round(
        &self,
        edge: usize,
        shortcut: &Shortcut,
        frames: &[Frame],
        steps: &[Step],
    ) -> Option<Expr> {
        let start = steps.len().checked_sub(shortcut.cycle.edges.len())?;
        steps[start].branch(edge)?;
        let legs = steps[start..].iter().zip(&shortcut.cycle.edges);
        let branches: Vec<&Branch> =
            legs.map(|(step, &(edge, _))| step.branch(edge)).collect::<Option<_>>()?;
        let choices = branches.iter().flat_map(|branch| branch.choices.iter().copied());
        let choices = shortcut.cycle.choices.iter().copied().zip(choices);
        let round = frames[start].instance_with(&self.problem.exprs, choices).apply(shortcut.round);
        Some(self.problem.exprs.and(branches.iter().map(|branch| branch.taken).chain([round])))
    }

    fn twice(
        &self,
        edge: usize,
        shortcut: &Shortcut,
        frames: &[Frame],
        steps: &[Step],
    ) -> Option<Expr> {
        let exprs = &*self.problem.exprs;
        let start = steps.len().checked_sub(2)?;
        let (first, second) = (steps[start].branch(edge)?, steps[start + 1].branch(edge)?);
        let mut all: Vec<Expr> = shortcut.strides.iter().map(|pair| pair.0).collect();
        all.extend(&shortcut.cycle.choices);
        let own = &self.edges[edge].choices;
        let expected = shortcut.shift(exprs, own[0]).all(&all);
        let expected = self.instance(&frames[start], first).all(&expected);
        let found = self.instance(&frames[start + 1], second).all(&all);
        let goes_on = expected.into_iter().zip(found).map(|(a, b)| exprs.equal(a, b));
        Some(exprs.and(goes_on.chain([first.taken, second.taken])))
    }

    /// Turns what is said of the source and the choices of an edge into the same of this branch.
    pub fn instance(&self, before: &Frame, branch: &Branch) -> Substitution<'a> {
        let choices = self.edges[branch.edge].choices.iter().copied();
        before.instance_with(&self.problem.exprs, choices.zip(branch.choices.iter().copied()))
    }

    /// Those among the choices of `edge` that count rounds.
    pub fn counters(&self, edge: usize, choices: &[Expr]) -> Vec<Expr> {
        let Some(shortcut) = self.shortcut(edge) else { return Vec::new() };
        let (mut counters, mut rest) = (vec![choices[0]], &choices[1..]);
        for &(edge, count) in &shortcut.cycle.edges {
            counters.extend(self.counters(edge, &rest[..count]));
            rest = &rest[count..];
        }
        counters
    }

    /// Adds the problem's own moves that `taken` stands for to `path`.
    pub fn expand(
        &self,
        taken: Move,
        path: &mut Vec<Move>,
        budget: &Budget,
    ) -> Result<(), Trouble> {
        let Some(shortcut) = self.shortcut(taken.edge) else {
            path.push(taken);
            return if path.len() <= MOST_MOVES { Ok(()) } else { Err(too_long()) };
        };
        let exprs = &*self.problem.exprs;
        let rounds = taken.choices[0].as_ref().and_then(Value::as_number);
        let rounds = rounds.and_then(|rounds| usize::try_from(rounds.numerator()).ok());
        let strides: Vec<Option<&RBig>> =
            shortcut.cycle.choices.iter().map(|&choice| shortcut.stride(exprs, choice)).collect();
        let mut choices = taken.choices[1..].to_vec();
        for round in 0..rounds.filter(|&rounds| rounds <= MOST_MOVES).ok_or_else(too_long)? {
            if round % 1024 == 0 {
                budget.poll()?;
            }
            let mut rest = choices.iter().cloned();
            for &(edge, count) in &shortcut.cycle.edges {
                let choices = rest.by_ref().take(count).collect();
                self.expand(Move { edge, choices }, path, budget)?;
            }
            for pair in choices.iter_mut().zip(&strides) {
                if let (Some(Value::Number(value)), &Some(stride)) = pair {
                    *value += stride;
                }
            }
        }
        Ok(())
    }
}

fn too_long() -> Trouble {
    Trouble::Unknown(format!(
        "a counterexample was found, but it has more than {MOST_MOVES} steps and cannot be replayed"
    ))
}
