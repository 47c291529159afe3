//! Random runs with concrete clocks (after Kiviriga, Larsen and Nyman, 2021).
//!
//! A step needs no matrix and nothing is stored, so this reaches states far deeper than a search can.
//! It picks one of the moves that some delay allows, and mostly the least or the greatest such delay.
//! Each run has its own leaning between these, and its own favourites among the processes or the edges,
//! as in swarm testing. Lengths follow the sequence of Luby, Sinclair and Zuckerman. It can only refute.

use std::hash::BuildHasher;
use std::ops::RangeInclusive;

use hence_compile::EdgeRunner;
use hence_model::automata::{Difference, Interpreter, Moves, Reset, Shape, Side};
use rustc_hash::FxBuildHasher;

use crate::safety::Goals;
use crate::shorten::shorten;
use crate::timing::{Course, Leg};
use crate::{Flow, Job};

/// Clocks count this many to a unit of time.
const TICKS: i64 = 1 << 10;
const SHORTEST_RUN: usize = 32;
const MOST_DOUBLINGS: u32 = 13;
/// Out of ten delays, how many are the least and how many the greatest.
const LEANINGS: [(u8, u8); 7] = [(10, 0), (6, 4), (0, 10), (9, 1), (4, 4), (2, 8), (8, 0)];
/// What a run may have as [`Walker::rivals`].
const RIVALS: [usize; 5] = [1, 1, 2, 4, 16];

pub struct Walker<'a> {
    job: Job<'a>,
    random: fastrand::Rng,
    /// No guard tells apart delays that are longer.
    horizon: i64,
    interpreter: Interpreter<'a, EdgeRunner<'a>>,
    clocks: Clocks,
    invariant: Vec<Difference>,
    moves: Moves,
    resets: Vec<Reset>,
    course: Course,
    /// How many steps the run may still take.
    left: usize,
    leaning: (u8, u8),
    /// Of so many random moves, a step takes the one that this run likes best.
    rivals: usize,
    likes_edges: bool,
    runs: usize,
    effort: u64,
}

#[derive(Clone, Default)]
struct Clocks(Vec<i64>);

impl Clocks {
    /// By how many ticks the left clock could be later, after `delay`.
    fn slack(&self, it: Difference, delay: i64) -> i64 {
        let value = |clock: u32| if clock == 0 { 0 } else { self.0[clock as usize] + delay };
        it.bound.clamp(i32::MIN.into(), i32::MAX.into()) * TICKS
            - i64::from(it.is_strict)
            - value(it.left)
            + value(it.right)
    }

    fn meet(&self, shape: &Shape, delay: i64) -> bool {
        shape.holds(&|it| self.slack(it, delay) >= 0)
    }

    /// Of `delays`, those after which all of `differences` are true.
    fn window(
        &self,
        differences: &[Difference],
        delays: &RangeInclusive<i64>,
    ) -> RangeInclusive<i64> {
        let (mut least, mut most) = delays.clone().into_inner();
        for &it in differences {
            match self.slack(it, 0) {
                slack if it.is_lower() => least = least.max(-slack),
                slack if it.is_upper() || slack < 0 => most = most.min(slack),
                _ => {}
            }
        }
        least..=most
    }

    /// Differences that are true after `delay`, and that decide `shape`.
    fn decide(&self, shape: &Shape, delay: i64, out: &mut Vec<Difference>) {
        shape.visit(&mut |it| out.push(if self.slack(it, delay) >= 0 { it } else { it.negated() }));
    }

    fn after(&self, delay: i64, resets: &[Reset]) -> Self {
        let mut clocks = Vec::from_iter(self.0.iter().map(|it| it + delay));
        for it in resets {
            let from = if it.from == 0 { 0 } else { self.0[it.from as usize] + delay };
            clocks[it.clock as usize] = from + it.value.min(i32::MAX.into()) * TICKS;
        }
        Self(clocks)
    }
}

impl<'a> Walker<'a> {
    pub(crate) fn new(job: Job<'a>, largest_constant: i64, seed: u64) -> Self {
        let (clocks, invariant, moves, resets, course) = Default::default();
        Self {
            job,
            random: fastrand::Rng::with_seed(seed),
            horizon: (largest_constant + 1) * TICKS,
            interpreter: job.interpreter(),
            clocks,
            invariant,
            moves,
            resets,
            course,
            left: 0,
            leaning: (4, 4),
            rivals: 1,
            likes_edges: false,
            runs: 0,
            effort: 0,
        }
    }

    /// Goes on until so much effort has been spent in all.
    #[inline]
    pub(crate) fn hunt(&mut self, goals: &Goals, effort: u64) -> Flow {
        while self.effort < effort {
            if self.left == 0 {
                self.runs += 1;
                self.leaning = LEANINGS[self.random.usize(..LEANINGS.len())];
                self.rivals = RIVALS[self.random.usize(..RIVALS.len())];
                self.likes_edges = self.random.bool();
                self.restart(SHORTEST_RUN << self.runs.trailing_zeros().min(MOST_DOUBLINGS));
            } else {
                self.look(goals)?;
                self.left = if self.step() { self.left - 1 } else { 0 };
            }
            self.effort += (30 * (self.moves.len() + self.job.rules.counters.len()) + 300) as u64;
            if self.left.is_multiple_of(64) {
                self.job.budget.poll()?;
            }
        }
        Ok(())
    }

    fn restart(&mut self, length: usize) {
        let rules = self.job.rules;
        let starts = rules
            .automata
            .processes
            .iter()
            .map(|it| it.initial[self.random.usize(..it.initial.len())]);
        self.course = Course { start: starts.collect(), legs: Vec::new() };
        self.interpreter.load(&rules.start(&self.course.start));
        self.clocks = Clocks(vec![0; rules.automata.stopwatch() as usize]);
        self.left = if self.arrives(&self.clocks.clone()) { length } else { 0 };
    }

    fn arrives(&mut self, clocks: &Clocks) -> bool {
        self.interpreter.invariant(&mut self.invariant) == Ok(true)
            && self.invariant.iter().all(|&it| clocks.slack(it, 0) >= 0)
    }

    fn delays(&mut self) -> RangeInclusive<i64> {
        let most = if self.interpreter.may_delay() == Ok(true) { self.horizon } else { 0 };
        self.clocks.window(&self.invariant, &(0..=most))
    }

    /// Tries each delay at which the truth of an invariant may change.
    fn look(&mut self, goals: &Goals) -> Flow {
        for (index, predicate) in goals.invariants() {
            let Ok(good) = self.interpreter.shape(predicate) else { continue };
            if good == Shape::TRUE {
                continue;
            }
            let (delays, mut candidates) = (self.delays(), vec![0]);
            good.visit(&mut |it| {
                let slack = self.clocks.slack(it, 0);
                candidates.push(if it.is_lower() { -slack } else { slack + 1 });
            });
            candidates.retain(|delay| delays.contains(delay) && !self.clocks.meet(&good, *delay));
            if let Some(&delay) = candidates.first() {
                let (mut course, mut guard) = (self.course.clone(), Vec::new());
                self.clocks.decide(&good, delay, &mut guard);
                course.legs.push(Leg::until(guard));
                goals.refute(index, &shorten(self.job, course, predicate))?;
            }
        }
        Ok(())
    }

    /// Returns false if it has found no move. One with a run-time error is left to the search.
    fn step(&mut self) -> bool {
        let (delays, mut moves) = (self.delays(), std::mem::take(&mut self.moves));
        let has_moved =
            self.interpreter.moves(&mut moves).is_ok() && self.take_one(&moves, &delays);
        self.moves = moves;
        has_moved
    }

    /// An index into `among`. Edges that stand at the same place in their processes are liked alike.
    fn pick(&mut self, moves: &Moves, among: &[usize]) -> usize {
        let liking = |&at: &usize| {
            let Side { process, edge } = moves.get(among[at]).sides[0];
            let subject = match self.likes_edges {
                true => (self.interpreter.position(process as usize), edge),
                false => (0, process),
            };
            fastrand::Rng::with_seed(FxBuildHasher.hash_one((self.runs, subject))).u32(..)
        };
        let rivals = (0..self.rivals).map(|_| self.random.usize(..among.len()));
        rivals.max_by_key(liking).expect("there is one at least")
    }

    fn take_one(&mut self, moves: &Moves, delays: &RangeInclusive<i64>) -> bool {
        let (source, unrivalled) =
            (self.interpreter.state().to_vec(), self.interpreter.unrivalled(moves));
        let mut untried = Vec::from_iter(0..moves.len());
        while !untried.is_empty() {
            let at = untried.swap_remove(self.pick(moves, &untried));
            let (it, (early, late)) = (moves.get(at), self.leaning);
            let window = self.clocks.window(it.guard, delays);
            if window.is_empty() {
                continue;
            }
            let favourite = match self.random.u8(..10) {
                draw if draw < early => *window.start(),
                draw if draw < early + late => *window.end(),
                _ => self.random.i64(window.clone()),
            };
            // The invariant of the target may not allow the favourite.
            for delay in [favourite, *window.start(), *window.end()] {
                if !self.clocks.meet(unrivalled.of(it), delay)
                    || self.interpreter.fire(&source, it.sides, &mut self.resets).is_err()
                {
                    continue;
                }
                let clocks = self.clocks.after(delay, &self.resets);
                if self.arrives(&clocks) {
                    let mut guard = it.guard.to_vec();
                    self.clocks.decide(unrivalled.of(it), delay, &mut guard);
                    self.course.legs.push(Leg { sides: it.sides.into(), guard, ticks: false });
                    self.clocks = clocks;
                    return true;
                }
            }
            self.interpreter.load(&source);
        }
        false
    }
}
