//! A run or a piecewise-constant signal that repeats, and the truth of formulas on it, by their
//! definitions.
//!
//! All changes and all bounds are at whole times. So each formula is constant between them, and the
//! quarters of an interval stand for all its moments.

use std::cell::RefCell;
use std::collections::HashMap;

use fastrand::Rng;
use hence_model::system::extended::Time;

use crate::formula::{Formula, Window};

const STEM_UNITS: usize = 3;
const LOOP_UNITS: usize = 3;
/// Whatever a formula waits for comes within so many cells, or never.
const HORIZON: usize = 160;

/// A point, or an open interval.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    /// 0 for a point.
    pub length: usize,
    /// `p`, `q`, `x` and `mark`, which is true in one cell of the stem.
    pub values: (bool, bool, u8, bool),
}

#[derive(Debug)]
pub struct Run {
    stem: Vec<Cell>,
    looping: Vec<Cell>,
    /// When each cell starts, in quarters.
    starts: Vec<usize>,
    known: RefCell<HashMap<(*const Formula, usize), bool>>,
}

impl Cell {
    pub fn is_open(self) -> bool {
        self.length > 0
    }
}

impl Run {
    pub fn random(rng: &mut Rng, time: Time) -> Self {
        let mut values = (true, false, 0, false);
        let [mut stem, looping] = [STEM_UNITS, LOOP_UNITS].map(|units| {
            let lengths = (0..units).flat_map(|_| match time {
                Time::Discrete => vec![0],
                Time::Dense => vec![0, 1],
                Time::SuperDense => [vec![0; rng.usize(1..=3)], vec![1]].concat(),
            });
            Vec::from_iter(Vec::from_iter(lengths).into_iter().map(|length| {
                if time == Time::Discrete || rng.bool() {
                    values = (rng.u8(..4) > 0, rng.bool(), rng.u8(..3), false);
                }
                Cell { length, values }
            }))
        });
        let marked = rng.usize(..stem.len());
        stem[marked].values.3 = true;
        let mut run = Self { stem, looping, starts: vec![0], known: RefCell::default() };
        for at in 0..HORIZON * 20 {
            let length = if time == Time::Discrete { 1 } else { run.cell(at).length };
            run.starts.push(run.starts[at] + 4 * length);
        }
        run
    }

    /// In discrete time, a system of which it is the only run.
    pub fn model(&self, properties: &str) -> String {
        let [p, q, x] = [0, 1, 2].map(|column| {
            let text = |&Cell { values: (p, q, x, _), .. }| {
                [p.to_string(), q.to_string(), x.to_string()][column].clone()
            };
            self.stem.iter().chain(&self.looping).map(text).collect::<Vec<_>>().join(", ")
        });
        let last = STEM_UNITS + LOOP_UNITS - 1;
        format!(
            "const unit: int where unit == 1;
            const ps: [0..{last} -> bool] = [{p}];
            const qs: [0..{last} -> bool] = [{q}];
            const xs: [0..{last} -> 0..2] = [{x}];
            synchronous system S {{
              var at: 0..{last} = 0;
              action step {{ at := if at == {last} then {STEM_UNITS} else at + 1; }}
              let p = ps[at]; let q = qs[at]; let x = xs[at];
              {properties}}}"
        )
    }

    /// The stem with some rounds of the loop, and the loop.
    pub fn unrolled(&self, rounds: usize) -> [Vec<Cell>; 2] {
        [[self.stem.clone(), self.looping.repeat(rounds)].concat(), self.looping.clone()]
    }

    pub fn satisfies(&self, formula: &Formula) -> bool {
        self.truth(formula, 0)
    }

    fn cell(&self, at: usize) -> Cell {
        at.checked_sub(self.stem.len())
            .map_or_else(|| self.stem[at], |it| self.looping[it % self.looping.len()])
    }

    /// The time of its middle.
    fn time(&self, at: usize) -> usize {
        self.starts[at] + 2 * self.cell(at).length
    }

    /// The other moments, nearest first, each as its cell and its distance.
    fn away(&self, at: usize, is_future: bool) -> impl Iterator<Item = (usize, usize)> {
        let cells = Vec::from_iter(1..if is_future { HORIZON } else { at + 1 });
        let others = cells.into_iter().flat_map(move |far| {
            let cell = if is_future { at + far } else { at - far };
            let (middle, spread) =
                (self.time(cell).abs_diff(self.time(at)), self.cell(cell).length);
            (middle - spread..=middle + spread).map(move |distance| (cell, distance))
        });
        self.cell(at).is_open().then_some((at, 1)).into_iter().chain(others)
    }

    fn truth(&self, formula: &Formula, at: usize) -> bool {
        if let Some(&known) = self.known.borrow().get(&(formula, at)) {
            return known;
        }
        let is_open = |cell: usize| self.cell(cell).is_open();
        let truth = match formula {
            Formula::Atom(atom) => {
                let (p, q, x, mark) = self.cell(at).values;
                [p, q, x == 2, mark][*atom]
            }
            Formula::Not(operand) => !self.truth(operand, at),
            Formula::And(pair) => self.truth(&pair[0], at) && self.truth(&pair[1], at),
            Formula::Until(window, pair) => {
                let keeps = |cell| self.truth(&pair[0], cell);
                let arrives = |(cell, distance)| window.has(distance) && self.truth(&pair[1], cell);
                let last = self.away(at, window.is_future).find(|&it| arrives(it) || !keeps(it.0));
                // An interval has moments before any of its moments.
                let is_later =
                    last.is_some_and(|it| arrives(it) && (keeps(it.0) || !is_open(it.0)));
                if window.is_strict { is_later } else { arrives((at, 0)) || keeps(at) && is_later }
            }
            Formula::Count(window, times, event) => {
                let others = self
                    .away(at, window.is_future)
                    .map(|it| (it, if is_open(it.0) { *times } else { 1 }));
                let all = (!window.is_strict).then_some(((at, 0), 1)).into_iter().chain(others);
                let inside = all.take_while(|((_, distance), _)| window.has(*distance));
                inside
                    .filter(|((cell, _), _)| self.truth(event, *cell))
                    .map(|it| it.1)
                    .sum::<usize>()
                    >= *times
            }
            Formula::EventClock(window, event) => {
                let first = self.away(at, window.is_future).find(|it| self.truth(event, it.0));
                first.is_some_and(|(cell, distance)| !is_open(cell) && window.has(distance))
            }
            Formula::Immediately(is_future, operand) => self
                .away(at, *is_future)
                .next()
                .is_some_and(|(cell, _)| is_open(cell) && self.truth(operand, cell)),
            Formula::Freeze { is_future, times, is_timed, event } => {
                let then = (0..*times).try_fold(at, |at, _| self.occurrence(event, at, *is_future));
                then.is_some_and(|it| match is_timed {
                    true => self.time(it).abs_diff(self.time(at)) <= 4,
                    false => self.cell(it).values.2 >= 1,
                })
            }
        };
        self.known.borrow_mut().insert((formula, at), truth);
        truth
    }

    /// Where `at_next` stops: at the event, or just before an interval of it.
    fn occurrence(&self, event: &Formula, at: usize, is_future: bool) -> Option<usize> {
        let (cell, _) = self.away(at, is_future).find(|it| self.truth(event, it.0))?;
        Some(match (self.cell(cell).is_open() && cell != at, is_future) {
            (false, _) => cell,
            (true, true) => cell - 1,
            (true, false) => cell + 1,
        })
    }
}

impl Window {
    fn has(&self, quarters: usize) -> bool {
        self.from.is_none_or(|(from, is_in)| 4 * from < quarters || is_in && 4 * from == quarters)
            && self.to.is_none_or(|(to, is_in)| quarters < 4 * to || is_in && 4 * to == quarters)
    }
}
