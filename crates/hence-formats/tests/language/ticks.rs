//! The tick and `deadlock`, against looking at a delay every quarter of a unit. Values and bounds are
//! integers and rates are 1 or 2, so a condition changes only at halves.

use std::fmt;

use fastrand::Rng;
use hence_logic::fol::{RBig, Value};
use hence_model::system::{Attempt, Claim, Command, State, System, random};

use crate::support::{claim, read};

/// Two clocks and a continuous variable, in quarters.
type Point = [i32; 3];
const NAMES: [&str; 3] = ["x", "y", "z"];
const SIGNS: [&str; 6] = ["<", "<=", "==", "!=", ">=", ">"];
/// Nothing changes after so many quarters.
const HORIZON: i32 = 40;

enum Condition {
    Compare { variable: usize, sign: usize, bound: i32 },
    Join { is_and: bool, parts: Box<[Condition; 2]> },
}

impl Condition {
    fn random(rng: &mut Rng, variables: usize, depth: usize) -> Self {
        if depth == 0 || rng.u8(..3) == 0 {
            let (variable, sign) = (rng.usize(..variables), rng.usize(..SIGNS.len()));
            return Self::Compare { variable, sign, bound: rng.i32(0..=4) };
        }
        let parts = [(); 2].map(|()| Self::random(rng, variables, depth - 1)).into();
        Self::Join { is_and: rng.bool(), parts }
    }

    fn holds(&self, point: Point) -> bool {
        match self {
            &Self::Compare { variable, sign, bound } => {
                let (a, b) = (point[variable], 4 * bound);
                [a < b, a <= b, a == b, a != b, a >= b, a > b][sign]
            }
            Self::Join { is_and: true, parts } => parts.iter().all(|it| it.holds(point)),
            Self::Join { parts, .. } => parts.iter().any(|it| it.holds(point)),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            &Self::Compare { variable, sign, bound } => {
                write!(f, "{} {} {bound}", NAMES[variable], SIGNS[sign])
            }
            Self::Join { is_and, parts } => {
                write!(f, "({} {} {})", parts[0], if *is_and { "&&" } else { "||" }, parts[1])
            }
        }
    }
}

struct Case {
    progress: Condition,
    urgent: Condition,
    lazy: Condition,
    rate: i32,
    start: Point,
}

impl Case {
    fn random(rng: &mut Rng) -> Self {
        let variables = rng.usize(2..=3);
        let [progress, urgent, lazy] = [(); 3].map(|()| Condition::random(rng, variables, 2));
        let (rate, start) = ([-2, -1, 1, 2][rng.usize(..4)], [(); 3].map(|()| 4 * rng.i32(0..=4)));
        Self { progress, urgent, lazy, rate, start }
    }

    fn text(&self) -> String {
        let Self { progress, urgent, lazy, rate, .. } = self;
        format!(
            "system S in super_dense time {{
               clock x, y; continuous z = 0; flow der(z) == {rate}; progress {progress};
               urgent action a when {urgent} {{ }}
               process P {{ await {lazy}; }}
             }}"
        )
    }

    fn after(&self, quarters: i32) -> Point {
        let [x, y, z] = self.start;
        [x + quarters, y + quarters, z + self.rate * quarters]
    }

    /// `quarters` must be even.
    fn can_wait(&self, quarters: i32) -> bool {
        (0..=quarters).all(|it| self.progress.holds(self.after(it)))
            && (0..quarters).all(|it| !self.urgent.holds(self.after(it)))
    }

    /// An urgent step that is enabled on an open interval has no first moment, so no delay gets there.
    fn can_step(&self, quarters: i32) -> bool {
        let point = self.after(quarters);
        let is_passed = quarters % 2 == 1 && self.urgent.holds(point);
        (quarters == 0 || self.can_wait(quarters) && !is_passed)
            && (self.lazy.holds(point) || self.urgent.holds(point))
    }

    fn has_tick(&self, system: &System, from: i32, to: i32) -> bool {
        let choices = [to - from, self.rate * (to - from)].map(fraction);
        let attempt = system.attempt(&state(self.after(from)), tick(system), &choices);
        assert!([Attempt::Blocked, Attempt::Taken(state(self.after(to)))].contains(&attempt));
        attempt != Attempt::Blocked
    }
}

fn fraction(quarters: i32) -> Option<Value> {
    Some(Value::number(RBig::from(quarters) / RBig::from(4)))
}

/// With the process at its start.
fn state(point: Point) -> State {
    point.into_iter().chain([0]).map(fraction).collect()
}

fn tick(system: &System) -> &Command {
    &system.transitions[system.timing.as_ref().unwrap().tick].command
}

#[test]
fn ticks_are_the_delays() {
    let mut seen = Vec::new();
    for seed in random::seeds(0..600) {
        let case = Case::random(&mut Rng::with_seed(seed));
        let (text, start) = (case.text(), case.start);
        let system = read(&text).system();
        let is_whole = system.timing.as_ref().unwrap().is_whole;
        for quarters in (2..=12).step_by(2) {
            let (is_delay, is_tick) =
                (case.can_wait(quarters), case.has_tick(&system, 0, quarters));
            let in_pieces = (0..quarters).step_by(2).all(|at| case.has_tick(&system, at, at + 2));
            let is_right = in_pieces == is_delay && (is_tick == is_delay || !is_whole && is_delay);
            assert!(is_right, "seed {seed}, {quarters} quarters from {start:?}: {text}");
        }
        let Claim::Safe(failures) = claim(&system, "deadlock") else { panic!() };
        let is_stuck = !(0..=HORIZON).any(|quarters| case.can_step(quarters));
        let seems_stuck = system.valuation(&state(start)).truth(failures[0].command.guard).unwrap();
        assert!(
            seems_stuck == is_stuck || !is_whole && seems_stuck,
            "seed {seed}, {start:?}: {text}"
        );
        seen.push((is_whole, case.can_wait(4), is_stuck));
    }
    seen.sort_unstable();
    seen.dedup();
    assert_eq!(seen.len(), 8);
}

/// The bounds must let every true solution through, in pieces that pass no landmark.
#[test]
fn affine_flows_keep_their_solutions() {
    let real = |value: f64| Some(Value::number(RBig::try_from(value).unwrap()));
    for seed in random::seeds(0..60) {
        let mut rng = Rng::with_seed(seed);
        let (factor, rest) = (f64::from([-2, -1, 1, 2][rng.usize(..4)]), f64::from(rng.i8(-4..=4)));
        let text = format!(
            "system S in super_dense time {{
               continuous x = 0; flow der(x) == {factor} * (x - {rest});
               action a when x <= -1 || x >= 2 {{ }}
             }}"
        );
        let (system, start) = (read(&text).system(), f64::from(rng.i8(-4..=4)) + 0.5);
        let exact = system.without_approximation().unwrap();
        let at = |step: i32| rest + (start - rest) * (factor * f64::from(step) / 8.0).exp();
        for [from, to] in (0..12).map(|step| [at(step), at(step + 1)]) {
            let allows = |system: &System, rise: f64| {
                system.attempt(&[real(from)], tick(system), &[real(0.125), real(rise)])
                    != Attempt::Blocked
            };
            let passes = [-1.0, 2.0].iter().any(|&it| (from < it) != (to < it));
            assert_eq!(allows(&system, to - from), !passes, "from {from} to {to}: {text}");
            assert!(
                !allows(&system, from - to) && !allows(&exact, to - from),
                "from {from}: {text}"
            );
        }
    }
}

#[test]
fn what_cannot_be_honoured() {
    let table = "
        dense: action a { } => `a`: an action needs super-dense time
        dense: clock x; var b: bool; => `b`: beside clocks and flows, a variable changes only in a step
        super_dense: clock x; progress x * x <= 2; => `x * x <= 2`: in dense time, `time`, clocks and
        super_dense: clock x; progress floor(x) != 2; => `floor(x) != 2`: in dense time, `time`, clocks and
        super_dense: continuous x; flow der(x) == x * x; => `der(x) == x * x`: in dense time
        super_dense: continuous x; flow x * der(x) == 1; => `x * der(x) == 1`: `der` can only be added
        super_dense: continuous x; flow der(x) == at_last(x, true); => `der(x) == at_last(x, true)`: this cannot look
        super_dense: continuous x; let r = der(x); flow r > 0; progress r < 1; => `r < 1`: this cannot look
        super_dense: continuous x; progress exists k: nat :: x * k > 1; => `exists k: nat :: x * k > 1`: in dense time, what varies
        super_dense: process P[i: 1..N] { continuous x; } => `x`: an open number of processes cannot
        super_dense: action a { urgent skip; } => `urgent`: only a whole step can be urgent";
    for (case, expected) in table.lines().filter_map(|line| line.trim().split_once(" => ")) {
        let (time, members) = case.split_once(": ").unwrap();
        let error = read(&format!("const N: nat; system S in {time} time {{ {members} }}")).error();
        assert!(error.starts_with(expected), "{case}: {error}");
    }
}
