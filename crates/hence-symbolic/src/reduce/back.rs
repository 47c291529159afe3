//! The way back from the answers of a reduced problem.

use hence_logic::fol::{Expr, Exprs, Sort, Substitution, Valuation, Value};
use hence_solvers::smt::{Launcher, Trouble};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{Instruction, Reduced, Removal};
use crate::interpolant::Interpolator;
use crate::problem::{Edge, Move, Problem};

impl Reduced {
    /// The same path in `original`.
    pub fn path(&self, original: &Problem, moves: &[Move]) -> Vec<Move> {
        let exprs = &*original.exprs;
        let mut known = FxHashMap::<Expr, Option<Value>>::default();
        let evaluate = |known: &FxHashMap<Expr, Option<Value>>, terms: &[Expr]| {
            let lookup = |each: Expr| {
                Some((each, known.get(&each).cloned().unwrap_or_else(|| any_value(exprs, each))?))
            };
            let variables = exprs.free_variables(terms.iter().copied());
            let mut valuation = Valuation::new(exprs, variables.into_iter().filter_map(lookup));
            terms.iter().map(|&term| valuation.value(term)).collect::<Vec<_>>()
        };
        let mut path = Vec::new();
        for step in moves {
            let block = &self.graph.blocks[step.edge];
            known.extend(block.edge.choices.iter().copied().zip(step.choices.iter().cloned()));
            for instruction in &block.origin {
                match *instruction {
                    Instruction::Bind(choice, term) => {
                        known.insert(choice, evaluate(&known, &[term]).remove(0));
                    }
                    Instruction::Take(index) => {
                        let edge = &original.edges[index];
                        path.push(Move { edge: index, choices: evaluate(&known, &edge.choices) });
                        let state = evaluate(&known, &edge.values);
                        known.extend(self.graph.variables.iter().copied().zip(state));
                    }
                }
            }
        }
        path
    }

    /// Lemmas for `original`, from those of each location. They are inductive if those are.
    pub fn lemmas(
        &self,
        original: &Problem,
        lemmas: &[(usize, Expr)],
        launcher: &Launcher,
    ) -> Result<Vec<Expr>, Trouble> {
        let exprs = &original.exprs;
        let mut at = vec![Vec::new(); self.graph.controls.len()];
        lemmas.iter().for_each(|&(location, lemma)| at[self.nodes[location]].push(lemma));
        let bounds = exprs.and(original.facts(0).into_iter().map(|(_, fact)| fact));
        let mut interpolator = None;
        for (node, removal) in self.graph.removed.iter().rev() {
            at[*node] = match removal {
                Removal::Unreachable => vec![Expr::FALSE],
                Removal::Harmless => Vec::new(),
                Removal::Fused { before, after } => {
                    let interpolator = match &mut interpolator {
                        Some(started) => started,
                        None => interpolator.insert(Interpolator::new(exprs, launcher)?),
                    };
                    let gap = Gap { exprs, variables: &self.graph.variables, at: &at, bounds };
                    gap.fill(before, after, interpolator)?
                }
            };
        }
        Ok(self.graph.by_control(&at, &exprs.conjuncts(bounds)))
    }
}

/// A fused node, between neighbours that have their lemmas.
struct Gap<'a> {
    exprs: &'a Exprs,
    variables: &'a [Expr],
    at: &'a [Vec<Expr>],
    /// True in every state.
    bounds: Expr,
}

impl Gap<'_> {
    /// An interpolant between what can arrive and what must not.
    fn fill(
        &self,
        before: &[Edge],
        after: &[Edge],
        interpolator: &mut Interpolator,
    ) -> Result<Vec<Expr>, Trouble> {
        let exprs = self.exprs;
        let (mut guesses, mut escapes) = (IndexSet::new(), Vec::new());
        for edge in after {
            let goals = match edge.target {
                Some(node) => {
                    Substitution::zip(exprs, self.variables, &edge.values).all(&self.at[node])
                }
                None => vec![Expr::FALSE],
            };
            let is_settled = |&goal: &Expr| {
                !exprs.free_variables([goal]).iter().any(|each| edge.choices.contains(each))
            };
            guesses.extend(goals.iter().copied().filter(is_settled));
            escapes.push(exprs.and([edge.guard, exprs.not(exprs.and(goals))]));
        }
        let escape = exprs.or(escapes);
        let read: IndexSet<Expr> = exprs.free_variables([escape]).into_iter().collect();
        let arrivals = before.iter().map(|edge| {
            let old = self.variables.iter().chain(&edge.choices);
            let mut earlier = Substitution::new(exprs, old.map(|&each| (each, exprs.copy(each))));
            let mut parts = edge.source.map(|node| self.at[node].clone()).unwrap_or_default();
            parts.extend(edge.source.map(|_| self.bounds).into_iter().chain([edge.guard]));
            parts = earlier.all(&parts);
            let changes =
                self.variables.iter().zip(&edge.values).filter(|(v, _)| read.contains(*v));
            parts.extend(changes.map(|(&v, &value)| exprs.equal(v, earlier.apply(value))));
            exprs.and(parts)
        });
        guesses.retain(|&guess| exprs.free_variables([guess]).iter().all(|v| read.contains(v)));
        let clauses = interpolator.clauses(exprs.or(arrivals), escape, &Vec::from_iter(guesses))?;
        clauses.ok_or_else(|| Trouble::Failed("it finds that a proved invariant fails".into()))
    }
}

fn any_value(exprs: &Exprs, variable: Expr) -> Option<Value> {
    match exprs.sort(variable) {
        Sort::Bool => Some(false.into()),
        Sort::Compound(_) => None,
        Sort::Int | Sort::Real | Sort::Bits(_) => Some(Value::number(0)),
    }
}
