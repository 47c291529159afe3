//! Random timed automata with one clock, and what is true of them by their regions.
//!
//! With one clock, a value in halves stands for a whole region: an integer, or an open interval between
//! two. So the graph of half-unit delays and steps is exact, and it needs neither ticks nor a solver.

use std::fmt;

use fastrand::Rng;

pub const MODES: usize = 3;
/// The largest bound. In halves, one more is the region above it.
pub const LARGEST: usize = 3;
const ABOVE: usize = 2 * LARGEST + 1;
const SIGNS: [&str; 6] = ["<=", "<", "==", "!=", ">=", ">"];

/// A mode, and the clock in halves.
pub type State = (usize, usize);

/// A comparison of the clock.
#[derive(Clone, Copy)]
pub struct Test {
    sign: usize,
    pub bound: usize,
}

pub struct Edge {
    source: usize,
    guard: Test,
    target: usize,
    resets: bool,
    is_urgent: bool,
}

pub struct Automaton {
    pub progress: [Option<Test>; MODES],
    edges: Vec<Edge>,
}

impl Test {
    pub fn random(rng: &mut Rng) -> Self {
        Self { sign: rng.usize(..SIGNS.len()), bound: rng.usize(0..=LARGEST) }
    }

    pub fn holds(self, halves: usize) -> bool {
        let (a, b) = (halves, 2 * self.bound);
        [a <= b, a < b, a == b, a != b, a >= b, a > b][self.sign]
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "x {} {}", SIGNS[self.sign], self.bound)
    }
}

impl Automaton {
    /// Mostly a ring whose modes have upper bounds, so that much is true of it.
    pub fn random(rng: &mut Rng) -> Self {
        let mut upper =
            || Test { sign: rng.usize(..6).saturating_sub(4), bound: rng.usize(1..=LARGEST) };
        let progress = [(); MODES].map(|()| upper()).map(|it| (rng.u8(..5) > 0).then_some(it));
        let edge = |at: usize| Edge {
            source: at % MODES,
            guard: match rng.bool() {
                true => Test::random(rng),
                false => Test { sign: 4, bound: rng.usize(..=1) },
            },
            target: if at < MODES { (at + 1) % MODES } else { rng.usize(..MODES) },
            resets: rng.u8(..4) > 0,
            is_urgent: rng.u8(..6) == 0,
        };
        Self { progress, edges: (0..=MODES).map(edge).collect() }
    }

    /// One in which time can diverge after each mode, so that little is true for lack of runs.
    pub fn lively(rng: &mut Rng) -> Self {
        let is_lively = |it: &Self| {
            let states = it.reachable();
            (0..MODES).all(|mode| {
                states.iter().any(|&state| state.0 == mode && it.diverges(state, &|_| true))
            })
        };
        std::iter::repeat_with(|| Self::random(rng)).find(is_lively).expect("the search has no end")
    }

    pub fn text(&self, properties: &str) -> String {
        let mut text =
            format!("system S in super_dense time {{\nvar m: 0..{} = 0; clock x;\n", MODES - 1);
        for (mode, test) in self.progress.iter().enumerate() {
            text.extend(test.map(|test| format!("progress m == {mode} -> {test};\n")));
        }
        for (at, Edge { source, guard, target, resets, is_urgent }) in self.edges.iter().enumerate()
        {
            let (urgent, reset) =
                (if *is_urgent { "urgent" } else { "" }, if *resets { "x := 0;" } else { "" });
            text += &format!(
                "{urgent} action a{at} when m == {source} && {guard} {{ m := {target}; {reset} }}\n"
            );
        }
        text + properties + "}\n"
    }

    fn enabled(&self, (mode, halves): State) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(move |it| it.source == mode && it.guard.holds(halves))
    }

    /// Any delay into or out of an open interval passes moments of it.
    fn delayed(&self, (mode, halves): State) -> Option<State> {
        let next = ABOVE.min(halves + 1);
        let is_allowed = |halves| self.progress[mode].is_none_or(|it| it.holds(halves));
        let is_urged = |halves| self.enabled((mode, halves)).any(|it| it.is_urgent);
        let is_blocked = is_urged(halves) || next % 2 == 1 && is_urged(next);
        (is_allowed(halves) && is_allowed(next) && !is_blocked).then_some((mode, next))
    }

    fn successors(&self, state: State) -> impl Iterator<Item = State> {
        let steps =
            self.enabled(state).map(move |it| (it.target, if it.resets { 0 } else { state.1 }));
        steps.chain(self.delayed(state))
    }

    /// The states that paths from `start` reach, all of whose states are `inside`.
    pub fn reached(&self, start: State, inside: &dyn Fn(State) -> bool) -> Vec<State> {
        let (mut states, mut next) = (Vec::from_iter(inside(start).then_some(start)), 0);
        while let Some(&state) = states.get(next) {
            for successor in self.successors(state).filter(|&it| inside(it)) {
                states.extend((!states.contains(&successor)).then_some(successor));
            }
            next += 1;
        }
        states
    }

    pub fn reachable(&self) -> Vec<State> {
        self.reached((0, 0), &|_| true)
    }

    /// Whether time can diverge from `start` while the states stay `inside`: a delay lies on a cycle.
    pub fn diverges(&self, start: State, inside: &dyn Fn(State) -> bool) -> bool {
        self.reached(start, inside).into_iter().any(|state| {
            self.delayed(state).is_some_and(|later| self.reached(later, inside).contains(&state))
        })
    }

    pub fn is_nonzeno(&self) -> bool {
        self.reachable().into_iter().all(|state| self.diverges(state, &|_| true))
    }

    /// `p ~> q`.
    pub fn leads_to(&self, p: &dyn Fn(State) -> bool, q: &dyn Fn(State) -> bool) -> bool {
        !self.reachable().into_iter().any(|state| p(state) && self.diverges(state, &|it| !q(it)))
    }

    /// `always (p -> keep unless q)`. A `q` on an open interval that time runs into has no first moment,
    /// so it releases only where `keep` is true with it.
    pub fn waits(&self, [p, keep, q]: [&dyn Fn(State) -> bool; 3]) -> bool {
        let starts = self.reachable().into_iter().filter(|&it| p(it));
        let mut waiting = starts.flat_map(|start| self.reached(start, &|it| !q(it)));
        !waiting.any(|state| {
            let interval = self.delayed(state).filter(|it| it.1 % 2 == 1);
            interval.into_iter().chain([state]).any(|it| !keep(it) && self.diverges(it, &|_| true))
        })
    }
}
