//! Replays a counterexample, and keeps the moves that are worth showing.

use hence_model::{Interpreter, Trace};

use super::actions::Played;
use super::{Story, ending};
use crate::{Counterexample, Error, Model, worker};

impl<'a> Story<'a> {
    /// A trace of more than `most_moves` is folded: what remains is its start, its end, and the
    /// moves around the start of its loop.
    pub fn tell(
        model: &'a Model,
        counterexample: &Counterexample,
        most_moves: usize,
    ) -> Result<Self, Error> {
        worker::run(|| Ok(replay(model, counterexample, most_moves)))
    }
}

fn replay<'a>(model: &'a Model, counterexample: &Counterexample, most_moves: usize) -> Story<'a> {
    let trace = counterexample.audited.trace();
    let interpreter = Interpreter::new(&model.program);
    let mut state = interpreter.initial().expect("a model has an initial state");
    let mut actions = Vec::new();
    let (mut steps, mut stem_steps) = (0, 0);
    for (index, &taken) in trace.moves.iter().enumerate() {
        steps += usize::from(state.control.is_none());
        if trace.loop_start.is_some_and(|start| index < start) {
            stem_steps = steps;
        }
        // Only the last move can have a run-time error.
        let effect = interpreter.apply(&state, taken).ok();
        if is_shown(trace, index, most_moves) {
            let (before, effect) = (&state, effect.as_ref());
            let played = Played { model, step: steps, number: index + 1, taken, before, effect };
            actions.extend(played.actions());
        }
        if let Some(effect) = effect {
            state = effect.state;
        }
    }
    let loops = trace.loop_start.is_some_and(|start| start < trace.moves.len());
    let schedule = counterexample.schedule.as_ref().filter(|_| loops);
    Story {
        steps,
        shortest: counterexample.shortest,
        loop_start: trace.loop_start.map(|_| stem_steps),
        folded: trace.moves.len() > most_moves,
        actions,
        failure: ending::failure(model.sources(), counterexample.audited.violation()),
        last_state: ending::snapshot(model, &state),
        scheduling: schedule.map(|schedule| ending::scheduling(model, schedule, &state)),
    }
}

fn is_shown(trace: &Trace, index: usize, most_moves: usize) -> bool {
    let (length, part) = (trace.moves.len(), most_moves / 8);
    length <= most_moves
        || index < part
        || length - index <= 3 * part
        || trace.loop_start.is_some_and(|start| index.abs_diff(start) < part)
}
