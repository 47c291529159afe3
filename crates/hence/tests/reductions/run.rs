//! A run that repeats, and the truth of formulas on it, by their definitions.

use std::cell::RefCell;
use std::collections::HashMap;

use fastrand::Rng;

use crate::formula::{Formula, Window};

const LENGTH: usize = 6;
const LOOP_START: usize = 2;
/// Whatever a formula waits for comes within so many moments, or never.
const HORIZON: usize = 200;

pub struct Run {
    /// `p`, `q` and `x`.
    values: [(bool, bool, u8); LENGTH],
    known: RefCell<HashMap<(*const Formula, usize), bool>>,
}

impl Run {
    pub fn random(rng: &mut Rng) -> Self {
        let values = [(); LENGTH].map(|()| (rng.u8(..4) > 0, rng.bool(), rng.u8(..3)));
        Self { values, known: RefCell::default() }
    }

    pub fn model(&self, properties: &str) -> String {
        let [p, q, x] = [0, 1, 2].map(|column| {
            let cell = |&(p, q, x): &(bool, bool, u8)| {
                [p.to_string(), q.to_string(), x.to_string()][column].clone()
            };
            self.values.iter().map(cell).collect::<Vec<_>>().join(", ")
        });
        let last = LENGTH - 1;
        format!(
            "const unit: int where unit == 1;
            const ps: [0..{last} -> bool] = [{p}];
            const qs: [0..{last} -> bool] = [{q}];
            const xs: [0..{last} -> 0..2] = [{x}];
            synchronous system S {{
              var at: 0..{last} = 0;
              action step {{ at := if at == {last} then {LOOP_START} else at + 1; }}
              let p = ps[at]; let q = qs[at]; let x = xs[at];
              {properties}}}"
        )
    }

    pub fn satisfies(&self, formula: &Formula) -> bool {
        self.truth(formula, 0)
    }

    fn value(&self, at: usize) -> (bool, bool, u8) {
        let beyond = at.saturating_sub(LOOP_START);
        self.values[at - beyond + beyond % (LENGTH - LOOP_START)]
    }

    /// The other moments, nearest first.
    fn away(at: usize, is_future: bool) -> Vec<usize> {
        if is_future { (at + 1..at + HORIZON).collect() } else { (0..at).rev().collect() }
    }

    fn truth(&self, formula: &Formula, at: usize) -> bool {
        if let Some(&known) = self.known.borrow().get(&(formula, at)) {
            return known;
        }
        let moments = |window: &Window| {
            let present = (!window.is_strict).then_some(at);
            present.into_iter().chain(Self::away(at, window.is_future))
        };
        let truth = match formula {
            Formula::Atom(atom) => {
                let (p, q, x) = self.value(at);
                [p, q, x == 2][*atom]
            }
            Formula::Not(operand) => !self.truth(operand, at),
            Formula::And(pair) => self.truth(&pair[0], at) && self.truth(&pair[1], at),
            Formula::Until(window, pair) => {
                let is_witness = |it| window.has(at.abs_diff(it)) && self.truth(&pair[1], it);
                let last = moments(window).find(|&it| is_witness(it) || !self.truth(&pair[0], it));
                last.is_some_and(is_witness)
            }
            Formula::Count(window, times, event) => {
                let inside = moments(window).take_while(|&it| window.has(at.abs_diff(it)));
                inside.filter(|&it| self.truth(event, it)).count() >= *times
            }
            Formula::EventClock(window, event) => {
                let first = self.occurrence(event, at, window.is_future);
                first.is_some_and(|it| window.has(at.abs_diff(it)))
            }
            Formula::Freeze { is_future, times, event } => {
                let then = (0..*times).try_fold(at, |at, _| self.occurrence(event, at, *is_future));
                then.is_some_and(|it| self.value(it).2 >= 1)
            }
        };
        self.known.borrow_mut().insert((formula, at), truth);
        truth
    }

    fn occurrence(&self, event: &Formula, at: usize, is_future: bool) -> Option<usize> {
        Self::away(at, is_future).into_iter().find(|&it| self.truth(event, it))
    }
}

impl Window {
    fn has(&self, distance: usize) -> bool {
        self.from.is_none_or(|(from, is_in)| from < distance || is_in && from == distance)
            && self.to.is_none_or(|(to, is_in)| distance < to || is_in && to == distance)
    }
}
