//! The way back from the answers of a reduced problem.

use hence_logic::fol::{Expr, Exprs, Sort, Substitution, Valuation, Value};
use hence_solvers::smt::{Launcher, Trouble};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{Instruction, Reduced, Removal};
use crate::interpolant::Interpolator;
use crate::problem::{Answer, Edge, Move, Problem};

impl Reduced {
    /// The same answer for `original`. Its lemmas need no facts but those that `original` has.
    pub fn answer(
        &self,
        original: &Problem,
        answer: Answer,
        launcher: &Launcher,
    ) -> Result<Answer, Trouble> {
        Ok(match answer {
            Answer::Unsafe(moves) => Answer::Unsafe(self.path(original, &moves)),
            Answer::Safe { mut lemmas, depth } => {
                self.problem.facts(0).into_iter().for_each(|(at, fact)| lemmas[at].push(fact));
                Answer::Safe { lemmas: vec![self.lemmas(original, lemmas, launcher)?], depth }
            }
        })
    }

    fn path(&self, original: &Problem, moves: &[Move]) -> Vec<Move> {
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
        lemmas: Vec<Vec<Expr>>,
        launcher: &Launcher,
    ) -> Result<Vec<Expr>, Trouble> {
        let exprs = &original.exprs;
        let mut at = vec![Vec::new(); self.graph.controls.len()];
        self.nodes.iter().zip(lemmas).for_each(|(&node, lemmas)| at[node] = lemmas);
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
        Ok(self.graph.by_control(&at))
    }
}

impl super::Graph {
    /// Says where control can be, and for each lemma where it holds.
    fn by_control(&self, at: &[Vec<Expr>]) -> Vec<Expr> {
        let exprs = &self.exprs;
        let is_at = |&node: &usize| {
            exprs.and(self.controls[node].iter().map(|&(each, value)| exprs.equal(each, value)))
        };
        let reached: Vec<usize> =
            (0..at.len()).filter(|&n| !at[n].contains(&Expr::FALSE)).collect();
        let distinct: IndexSet<Expr> = reached.iter().flat_map(|&n| &at[n]).copied().collect();
        let placed = distinct.into_iter().map(|lemma| {
            let nodes: Vec<usize> =
                reached.iter().copied().filter(|&node| at[node].contains(&lemma)).collect();
            let is_everywhere = nodes.len() == reached.len();
            if is_everywhere {
                lemma
            } else {
                exprs.implies(exprs.or(nodes.iter().map(is_at)), lemma)
            }
        });
        let all = std::iter::once(exprs.or(reached.iter().map(is_at))).chain(placed);
        all.filter(|&lemma| lemma != Expr::TRUE).collect()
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
