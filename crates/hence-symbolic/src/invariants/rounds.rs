//! Which domains are tried, on which partitions, and in which order.

use hence_logic::fol::{Expr, Exprs, Linear, Sort};
use hence_solvers::smt::Trouble;

use super::explore::explore;
use super::partition::Partition;
use super::polyhedra::{Polyhedra, packs};
use super::sampled::{Affine, Bounds, Implications, Product, Sampled, period};
use super::steps::Steps;
use super::vocabulary::{Set, Vocabulary};
use crate::problem::Problem;

/// For one location. Congruences among more would be slow to solve.
const MOST_CONGRUENT: usize = 12;
const MOST_NUMBERS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Guesses,
    /// Equalities and intervals.
    Linear,
    Polyhedra,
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

pub const ROUNDS: [Round; 10] = [
    Round(Method::Guesses, Split::None),
    Round(Method::Linear, Split::None),
    Round(Method::Polyhedra, Split::None),
    Round(Method::Polyhedra, Split::Modes),
    Round(Method::Congruences, Split::None),
    Round(Method::Implications, Split::None),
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
        let modes = || Partition::by_modes(problem, words);
        match self {
            Self::None => Partition::none(problem),
            Self::Modes => modes(),
            Self::Phases => modes().by_phases(&problem.exprs, words.iter().map(|it| &it.branches)),
            Self::Goals => modes().by_phases(&problem.exprs, words.iter().map(|it| &it.atoms)),
        }
    }
}

impl Round {
    /// None if an earlier round had the same.
    pub fn jobs(self, problem: &Problem, words: &[Vocabulary]) -> Vec<Job> {
        let Self(method, split) = self;
        let partition = split.partition(problem, words);
        let mut earlier = ROUNDS.iter().take_while(|&&round| round != self);
        if earlier.any(|it| it.0 == method && it.1.partition(problem, words) == partition) {
            return Vec::new();
        }
        let packs = match method {
            Method::Polyhedra => packs(problem, words),
            _ => vec![problem.locations.iter().flat_map(|it| it.variables.clone()).collect()],
        };
        packs.into_iter().map(|pack| Job { method, partition: partition.clone(), pack }).collect()
    }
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
        let mut sample = |empty: &dyn Fn(usize) -> Product| {
            explore(steps, &self.partition, Sampled::new(exprs, empty))
        };
        match self.method {
            Method::Guesses => Ok(words.iter().map(|words| words.guesses(exprs)).collect()),
            Method::Linear => sample(&|location| {
                let numbers = of_sort(exprs, variables(location), Sort::is_numeric);
                let forms =
                    numbers.iter().map(|&it| Linear::leaf(it)).chain(words[location].forms(exprs));
                let bounds = Bounds::new(exprs, forms);
                vec![Box::new(Affine::equalities(numbers)), Box::new(bounds)]
            }),
            Method::Congruences => {
                let terms = problem.edges.iter().flat_map(|it| it.values.iter().chain([&it.guard]));
                let period = period(exprs, terms.copied());
                sample(&|location| {
                    let mut integers = of_sort(exprs, variables(location), |it| it == Sort::Int);
                    integers.truncate(MOST_CONGRUENT);
                    vec![Box::new(Affine::congruences(integers, period.clone()))]
                })
            }
            Method::Implications => sample(&|location| {
                let flags = of_sort(exprs, variables(location), |sort| sort == Sort::Bool);
                let predicates: Set<Expr> =
                    flags.iter().chain(&words[location].atoms).copied().collect();
                vec![Box::new(Implications::new(exprs, predicates))]
            }),
            Method::Polyhedra => {
                explore(steps, &self.partition, Polyhedra::new(problem, words, &self.pack))
            }
        }
    }
}
