//! A run in dense time, as the stretches of time on which it is steady.

use hence_logic::fol::RBig;
use hence_model::system::{State, Step};
use serde::Serialize;

use super::{Binding, SystemView, Value};

/// Times are exact, as `3` or `7/2`.
#[derive(Debug, Serialize)]
pub struct Stretch<'a> {
    pub from: String,
    pub to: String,
    pub includes_from: bool,
    pub includes_to: bool,
    /// It and the later ones repeat for ever.
    pub starts_loop: bool,
    /// At its start. A process has its location as its value.
    pub values: Vec<Binding<'a>>,
    /// At its end, for the clocks and continuous variables that change. They do so at a steady rate.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub final_values: Vec<Binding<'a>>,
}

/// The stretches of a path so far. A system in discrete time has none.
pub(super) struct Signal<'a> {
    view: SystemView<'a>,
    now: RBig,
    stretches: Vec<Stretch<'a>>,
    /// At the start of the last point or interval.
    last: State,
}

impl SystemView<'_> {
    /// How long `step` takes, if it is a tick.
    pub(super) fn delay(self, step: &Step) -> Option<&RBig> {
        self.system.delay_of(step.command).and(step.choices.first()?.as_ref()?.as_number())
    }
}

impl<'a> Signal<'a> {
    pub fn new(view: SystemView<'a>) -> Self {
        Self { view, now: RBig::ZERO, stretches: Vec::new(), last: State::new() }
    }

    pub fn now(&self) -> String {
        self.now.to_string()
    }

    /// Adds the time from `state` until just before `next`.
    pub fn follow(&mut self, state: &State, step: &Step, next: &State, starts_loop: bool) {
        let system = self.view.system;
        if system.timing.is_some() {
            self.add(state, None, starts_loop);
            self.view
                .delay(step)
                .into_iter()
                .for_each(|it| self.add(state, Some((it, next)), false));
        } else if let Some(timeline) = &system.timeline {
            let mut valuation = system.valuation(state);
            let is_open = valuation.truth(timeline.is_open) == Some(true);
            // If nothing measures time, any length will do.
            let length = timeline.duration.and_then(|it| valuation.number(it)).unwrap_or(RBig::ONE);
            self.add(state, is_open.then_some((&length, next)), starts_loop);
        }
    }

    /// A path that does not loop ends with the point of its `last` state.
    pub fn finish(mut self, last: Option<&State>) -> Vec<Stretch<'a>> {
        let is_clocked = self.view.system.timing.is_some();
        last.filter(|_| is_clocked).into_iter().for_each(|state| self.add(state, None, false));
        self.stretches
    }

    /// A point, or an open interval with its length and the state after it.
    fn add(&mut self, state: &State, interval: Option<(&RBig, &State)>, starts_loop: bool) {
        let (view, system, is_open) = (self.view, self.view.system, interval.is_some());
        let is_own = |at: usize| !system.variables[at].frozen && !system.variables[at].is_monitor;
        let (from, mut values) =
            (self.now(), view.bindings(state, |at| is_own(at) && !view.is_counter(at, state)));
        values.extend(view.snapshot(state).processes.into_iter().filter_map(|it| {
            Some(Binding { name: it.process.to_string(), value: Value::Name(it.location?.into()) })
        }));
        let mut flowing = system.flowing();
        flowing.extend(system.timeline.iter().flat_map(|it| &it.continuous));
        let final_values = interval.map_or(Vec::new(), |(length, next)| {
            self.now += length;
            view.bindings(next, |at| {
                flowing.contains(&system.variables[at].symbol) && state[at] != next[at]
            })
        });
        let (to, includes_from, includes_to) = (self.now(), !is_open, !is_open);
        match self.stretches.last_mut() {
            Some(last)
                if last.includes_to == is_open
                    && !starts_loop
                    && last.final_values.is_empty()
                    && final_values.is_empty()
                    && (0..state.len()).all(|at| !is_own(at) || self.last[at] == state[at]) =>
            {
                (last.to, last.includes_to) = (to, includes_to);
            }
            _ => self.stretches.push(Stretch {
                from,
                to,
                includes_from,
                includes_to,
                starts_loop,
                values,
                final_values,
            }),
        }
        self.last.clone_from(state);
    }
}
