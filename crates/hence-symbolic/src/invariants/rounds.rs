//! Which domains are tried, on which partitions, and in which order.

use hence_logic::fol::{Expr, Exprs, Linear, Op, Sort};
use hence_solvers::smt::Trouble;

use super::explore::explore;
use super::partition::Partition;
use super::polyhedra::{Polyhedra, packs};
use super::sampled::{Affine, Bounds, Implications, Product, Sampled, Values, period};
use super::steps::Steps;
use super::vocabulary::{Set, Vocabulary, literals};
use crate::problem::Problem;

/// For one location. Congruences among more would be slow to solve.
const MOST_CONGRUENT: usize = 12;
const MOST_QUOTIENTS: usize = 3;
const MOST_NUMBERS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Guesses,
    /// Equalities and intervals.
    Linear,
    Polyhedra,
    /// One more step of propagation from all states, for a system with delays.
    Propagation,
    /// Sets of values, which also tell the modes.
    Values,
    Congruences,
    Implications,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    None,
    Modes,
    /// Modes, and the conditions of steps.
    Phases,
    /// Modes, and the conditions of exits before all others.
    Goals,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Round(Method, Split);

pub const ROUNDS: [Round; 14] = [
    Round(Method::Guesses, Split::None),
    Round(Method::Linear, Split::None),
    Round(Method::Polyhedra, Split::None),
    Round(Method::Values, Split::None),
    Round(Method::Propagation, Split::Modes),
    Round(Method::Propagation, Split::Modes),
    Round(Method::Propagation, Split::Modes),
    Round(Method::Congruences, Split::None),
    Round(Method::Implications, Split::None),
    Round(Method::Polyhedra, Split::Modes),
    Round(Method::Polyhedra, Split::Phases),
    Round(Method::Congruences, Split::Phases),
    Round(Method::Polyhedra, Split::Goals),
    Round(Method::Guesses, Split::None),
];

pub struct Job {
    method: Method,
    partition: Partition,
    /// The numeric variables that the method looks at.
    pack: Set<Expr>,
}

impl Split {
    fn partition(self, problem: &Problem, words: &[Vocabulary]) -> Partition {
        let modes = || Partition::by_modes(words);
        match self {
            Self::None => Partition::none(problem),
            Self::Modes => modes(),
            Self::Phases => modes().by_phases(&problem.exprs, words.iter().map(|it| &it.branches)),
            Self::Goals => modes().by_phases(&problem.exprs, words.iter().map(|it| &it.atoms)),
        }
    }
}

impl Round {
    /// Polyhedra for each phase take long, and are of interest only as part of a proof.
    pub fn reads_well(self) -> bool {
        !matches!(self, Self(Method::Polyhedra, Split::Phases | Split::Goals))
    }

    /// None if an earlier round had the same.
    pub fn jobs(self, problem: &Problem, words: &[Vocabulary]) -> Vec<Job> {
        let Self(method, split) = self;
        if method == Method::Propagation && !problem.edges.iter().any(|it| problem.is_delay(it)) {
            return Vec::new();
        }
        let partition = split.partition(problem, words);
        let mut earlier = ROUNDS.iter().take_while(|&&round| round != self);
        if earlier.any(|it| it.0 == method && it.1.partition(problem, words) == partition) {
            return Vec::new();
        }
        let packs = match method {
            Method::Polyhedra | Method::Propagation => packs(problem, words),
            _ => vec![problem.locations.iter().flat_map(|it| it.variables.clone()).collect()],
        };
        packs.into_iter().map(|pack| Job { method, partition: partition.clone(), pack }).collect()
    }

    /// Lets later rounds profit from what a job of this one proposed, or from its failure.
    pub fn review(self, exprs: &Exprs, proposal: Option<&[Vec<Expr>]>, words: &mut [Vocabulary]) {
        match (self, proposal) {
            (Self(Method::Values, _), Some(sets)) => {
                for (words, sets) in words.iter_mut().zip(sets) {
                    let choices = sets.iter().copied().filter(|&set| *exprs.op(set) == Op::Or);
                    words.modes.extend(exprs.free_variables(choices));
                }
            }
            (Self(Method::Polyhedra, Split::Modes), None) => {
                words.iter_mut().for_each(|it| it.modes.clear())
            }
            _ => {}
        }
    }
}

/// The quotients by constants that the atoms have, or imply by a remainder.
fn quotients(exprs: &Exprs, words: &Vocabulary) -> Vec<Expr> {
    let parts = exprs.subexpressions(words.atoms.iter().copied()).into_iter();
    let divisions = parts.filter(|&part| matches!(exprs.op(part), Op::Quotient | Op::Modulo));
    let all: Set<Expr> = divisions
        .map(|division| exprs.operands(division))
        .filter(|operands| exprs.as_number(operands[1]).is_some_and(|it| !it.is_zero()))
        .map(|operands| exprs.apply(Op::Quotient, operands))
        .collect();
    all.into_iter().take(MOST_QUOTIENTS).collect()
}

fn of_sort(exprs: &Exprs, variables: &[Expr], is_wanted: impl Fn(Sort) -> bool) -> Vec<Expr> {
    variables.iter().copied().filter(|&it| is_wanted(exprs.sort(it))).take(MOST_NUMBERS).collect()
}

impl Job {
    /// Candidates for each location.
    pub fn propose(
        &self,
        steps: &mut Steps,
        words: &[Vocabulary],
    ) -> Result<Vec<Vec<Expr>>, Trouble> {
        let (problem, exprs) = (steps.problem, steps.exprs);
        let variables = |location| problem.variables(Some(location));
        match self.method {
            Method::Guesses => Ok(words.iter().map(|words| words.guesses(exprs)).collect()),
            Method::Linear => self.sample(steps, |location| {
                let numbers = of_sort(exprs, variables(location), Sort::is_numeric);
                let forms =
                    numbers.iter().map(|&it| Linear::leaf(it)).chain(words[location].forms(exprs));
                let bounds = Bounds::new(exprs, forms);
                vec![Box::new(Affine::equalities(numbers)), Box::new(bounds)]
            }),
            Method::Values => {
                let written = literals(problem);
                self.sample(steps, |location| {
                    let is_wanted = |sort| !matches!(sort, Sort::Bool | Sort::Compound(_));
                    let values = |it| Box::new(Values::new(exprs, it, &written)) as _;
                    words[location].tested(exprs, is_wanted).into_iter().map(values).collect()
                })
            }
            Method::Congruences => {
                let terms = problem.edges.iter().flat_map(|it| it.values.iter().chain([&it.guard]));
                let period = period(exprs, terms.copied());
                self.sample(steps, |location| {
                    let mut integers = of_sort(exprs, variables(location), |it| it == Sort::Int);
                    integers.truncate(MOST_CONGRUENT);
                    if self.partition != Partition::none(problem) {
                        integers.extend(quotients(exprs, &words[location]));
                    }
                    vec![Box::new(Affine::congruences(integers, period.clone()))]
                })
            }
            Method::Implications => self.sample(steps, |location| {
                let flags = of_sort(exprs, variables(location), |sort| sort == Sort::Bool);
                let predicates: Set<Expr> =
                    flags.iter().chain(&words[location].atoms).copied().collect();
                vec![Box::new(Implications::new(exprs, predicates))]
            }),
            Method::Polyhedra | Method::Propagation => explore(
                steps,
                &self.partition,
                Polyhedra::new(problem, words, &self.pack, self.method == Method::Propagation),
            ),
        }
    }

    fn sample<'a>(
        &self,
        steps: &mut Steps,
        empty: impl Fn(usize) -> Product<'a>,
    ) -> Result<Vec<Vec<Expr>>, Trouble> {
        explore(steps, &self.partition, Sampled::new(steps.exprs, empty))
    }
}
