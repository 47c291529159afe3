//! How far zones are widened, and how that is refined.
//!
//! The first try is LU extrapolation, which keeps reachability but may invent deadlocks. *Exact* zones
//! use the larger of the two bounds for both, and are split along each diagonal constraint (Bengtsson
//! and Yi, 2003), so that they only add valuations that behave like one they have.
//!
//! A bound that depends on data is taken to be small until a search meets a larger value.

use hence_model::automata::{Automata, Difference, Predicate, Shape};

use super::ceilings::{Ceilings, Signs, Survey, raise};
use crate::{Flow, Halt, Job};

#[derive(Clone, Copy)]
pub struct Ceiling {
    pub clock: u32,
    pub lower: i32,
    pub upper: i32,
}

/// What a search needs of its zones.
#[derive(Clone, Default)]
pub struct Needs<'a> {
    /// Each with whether the search looks only for where it is false.
    pub predicates: Vec<(&'a Predicate, bool)>,
    /// More constants that matter everywhere: a clock, and its bounds from below and from above.
    pub ceilings: Vec<(u32, [i64; 2])>,
    pub is_exact: bool,
}

pub struct Abstraction {
    /// How many there are, with clock 0 and the stopwatch.
    pub clocks: usize,
    /// For each process that has clocks, by location.
    pub local: Vec<(usize, Vec<Vec<Ceiling>>)>,
    pub global: Vec<Ceiling>,
    pub diagonals: Vec<Difference>,
    /// No constant that a search has met is larger.
    pub cap: i64,
    /// Whether a search may yet meet a constraint that is not allowed for.
    is_guess: bool,
    has_open_diagonals: bool,
    is_exact: bool,
}

/// An entry of a matrix may be the sum of a few constants for each clock, and has 32 bits.
fn largest_constant(automata: &Automata) -> i64 {
    (1 << 27) / (automata.clocks.len() as i64 + 2)
}

/// Does `work` with finer and finer zones, for as long as it asks for that.
pub fn refining<T>(
    job: Job,
    needs: &Needs,
    mut work: impl FnMut(&Abstraction) -> Flow<T>,
) -> Flow<T> {
    let (mut needs, mut cap, mut learnt) = (needs.clone(), 1, Vec::new());
    loop {
        let abstraction = Abstraction::new(job, &needs, cap, &learnt)?;
        cap = abstraction.cap;
        match work(&abstraction) {
            Err(Halt::Learn(it)) if it.bound.saturating_abs() > cap => {
                let doubled = (2 * cap).min(largest_constant(job.rules.automata));
                cap = it.bound.saturating_abs().max(doubled);
            }
            Err(Halt::Learn(diagonal)) => learnt.push(diagonal),
            Err(Halt::Spurious) if !abstraction.is_exact => needs.is_exact = true,
            result => return result,
        }
    }
}

impl Abstraction {
    fn new(job: Job, needs: &Needs, cap: i64, learnt: &[Difference]) -> Flow<Self> {
        let (rules, automata) = (job.rules, job.rules.automata);
        let (mut survey, mut global) = (Survey::new(automata, cap), Ceilings::from([(0, [0, 0])]));
        for &(predicate, only_false) in &needs.predicates {
            survey.predicate(predicate, Signs(!only_false, true), &mut global);
        }
        let local = automata.processes.iter().map(|it| survey.process(it, job.budget));
        let local = local.collect::<Result<Vec<_>, _>>()?;
        needs.ceilings.iter().for_each(|&(clock, by)| _ = raise(&mut global, clock, by));
        let all = local.iter().flatten().chain([&global]).flat_map(|it| it.values()).flatten();
        let (highest, most) = (all.copied().max().unwrap_or(0), largest_constant(automata));
        if highest.max(survey.largest).max(cap) > most {
            let why =
                format!("a clock meets a constant above {most}, the limit for so many clocks");
            return Err(Halt::Unknown(why));
        } else if survey.largest > cap {
            return Self::new(job, needs, survey.largest, learnt);
        }
        survey.copied.iter().for_each(|&clock| _ = raise(&mut global, clock, [highest; 2]));

        let mut diagonals =
            Vec::from_iter(survey.diagonals.iter().chain(learnt).map(|it| upright(*it)));
        diagonals.sort();
        diagonals.dedup();
        // A priority negates the guards and the invariants of other moves.
        let is_exact = needs.is_exact
            || rules.has_priorities
            || survey.has_open_diagonals
            || !diagonals.is_empty();
        let list = |ceilings: &Ceilings| {
            Vec::from_iter(ceilings.iter().map(|(&clock, &[lower, upper])| {
                let [lower, upper] = if is_exact { [lower.max(upper); 2] } else { [lower, upper] };
                Ceiling { clock, lower: lower as i32, upper: upper as i32 }
            }))
        };
        let local = local.iter().enumerate().filter(|(_, all)| all.iter().any(|it| !it.is_empty()));
        Ok(Self {
            clocks: automata.stopwatch() as usize + 1,
            local: local.map(|(process, all)| (process, all.iter().map(list).collect())).collect(),
            global: list(&global),
            diagonals,
            cap,
            is_guess: survey.has_open_bounds || survey.has_open_diagonals,
            has_open_diagonals: survey.has_open_diagonals,
            is_exact,
        })
    }

    /// To be asked before a zone meets constraints that were worked out from data.
    #[inline]
    pub fn allow(&self, differences: impl IntoIterator<Item = Difference>) -> Flow {
        let is_new = |it: &Difference| {
            it.bound.saturating_abs() > self.cap
                || self.has_open_diagonals
                    && it.is_diagonal()
                    && self.diagonals.binary_search(&upright(*it)).is_err()
        };
        let new = self.is_guess.then(|| differences.into_iter().find(is_new)).flatten();
        new.map_or(Ok(()), |it| Err(Halt::Learn(it)))
    }

    pub fn allow_shape(&self, shape: &Shape) -> Flow {
        let mut result = Ok(());
        if self.is_guess {
            shape.visit(&mut |it| result = result.clone().and(self.allow([it])));
        }
        result
    }
}

/// Of a difference and its negation, always the same one. It is no lower bound.
pub fn upright(difference: Difference) -> Difference {
    if difference.left < difference.right { difference.negated() } else { difference }
}
