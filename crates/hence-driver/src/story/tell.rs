//! Replays a trace, and keeps the moves that are worth showing.

use hence_model::{State, Trace};

use super::{Ending, Narrator, Story, ending};
use crate::{Counterexample, Error, Model, worker};

impl<'a> Story<'a> {
    /// A trace of more than `most_moves` is folded: what remains is its start, its end, and the
    /// moves around the start of its loop.
    pub fn tell(
        model: &'a Model,
        counterexample: &Counterexample,
        most_moves: usize,
    ) -> Result<Self, Error> {
        let Counterexample { audited, shortest, schedule, .. } = counterexample;
        worker::run(|| {
            let ending = ending::ending(model.sources(), audited.violation());
            let (story, state) = Self::replay(model, audited.trace(), ending, most_moves);
            let loops = story.loop_start.is_some_and(|stem| stem < story.steps);
            let schedule = schedule.as_ref().filter(|_| loops);
            let scheduling = schedule.map(|schedule| ending::scheduling(model, schedule, &state));
            Ok(Self { shortest: *shortest, scheduling, ..story })
        })
    }

    /// What the moves alone can tell, and the state that they lead to.
    pub(crate) fn replay(
        model: &'a Model,
        trace: &Trace,
        ending: Ending<'a>,
        most_moves: usize,
    ) -> (Self, State) {
        let mut narrator = Narrator::new(model);
        let mut actions = Vec::new();
        let mut stem_steps = 0;
        for (index, &taken) in trace.moves.iter().enumerate() {
            actions.extend(narrator.play(taken, is_shown(trace, index, most_moves)));
            if trace.loop_start.is_some_and(|start| index < start) {
                stem_steps = narrator.steps;
            }
        }
        let Narrator { state, steps, lives, passages, .. } = narrator;
        let story = Self {
            steps,
            shortest: false,
            loop_start: trace.loop_start.map(|_| stem_steps),
            folded: trace.moves.len() > most_moves,
            actions,
            ending,
            last_state: ending::snapshot(model, &state),
            scheduling: None,
            lives,
            passages,
        };
        (story, state)
    }
}

fn is_shown(trace: &Trace, index: usize, most_moves: usize) -> bool {
    let (length, part) = (trace.moves.len(), most_moves / 8);
    length <= most_moves
        || index < part
        || length - index <= 3 * part
        || trace.loop_start.is_some_and(|start| index.abs_diff(start) < part)
}
