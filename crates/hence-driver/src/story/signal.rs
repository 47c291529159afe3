//! A run in dense time, as the stretches of time on which it is steady.

use hence_logic::fol::{self, RBig};
use hence_model::system::State;
use hence_model::system::extended::Timeline;
use serde::Serialize;

use super::{Binding, SystemView};

/// Times are exact, as `3` or `7/2`.
#[derive(Debug, Serialize)]
pub struct Stretch<'a> {
    pub from: String,
    pub to: String,
    pub includes_from: bool,
    pub includes_to: bool,
    /// It and the later ones repeat for ever.
    pub starts_loop: bool,
    /// At its start.
    pub values: Vec<Binding<'a>>,
    /// At its end, for the continuous variables that change. They do so at a steady rate.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub final_values: Vec<Binding<'a>>,
}

impl<'a> SystemView<'a> {
    /// The last of `states` is where the loop starts again, so it has no stretch.
    pub(super) fn signal(
        self,
        timeline: &Timeline,
        states: &[State],
        loop_start: Option<usize>,
    ) -> Vec<Stretch<'a>> {
        let (system, mut now, mut stretches) = (self.system, RBig::ZERO, Vec::<Stretch>::new());
        let is_own = |at: usize| !system.variables[at].frozen && !system.variables[at].is_monitor;
        let is_same = |a: &State, b: &State| (0..a.len()).all(|at| !is_own(at) || a[at] == b[at]);
        for (index, [state, next]) in states.array_windows().enumerate() {
            let mut valuation = system.valuation(state);
            let is_open = valuation.truth(timeline.is_open) == Some(true);
            let duration = timeline.duration.and_then(|it| valuation.value(it));
            let from = now.to_string();
            // If nothing measures time, any length will do.
            now += duration
                .as_ref()
                .and_then(fol::Value::as_number)
                .cloned()
                .unwrap_or(u8::from(is_open).into());
            let flows = |at: usize| timeline.continuous.contains(&system.variables[at].symbol);
            let stretch = Stretch {
                from,
                to: now.to_string(),
                includes_from: !is_open,
                includes_to: !is_open,
                starts_loop: loop_start == Some(index),
                values: self.bindings(state, is_own),
                final_values: self
                    .bindings(next, |at| is_open && flows(at) && state[at] != next[at]),
            };
            match stretches.last_mut() {
                Some(last)
                    if last.includes_to == is_open
                        && !stretch.starts_loop
                        && last.final_values.is_empty()
                        && stretch.final_values.is_empty()
                        && is_same(&states[index - 1], state) =>
                {
                    (last.to, last.includes_to) = (stretch.to, stretch.includes_to);
                }
                _ => stretches.push(stretch),
            }
        }
        stretches
    }
}
