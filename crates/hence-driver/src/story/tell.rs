//! Replays a trace, and keeps the moves that are worth showing.

use hence_model::{State, Trace};

use super::{Ending, Narrator, Story, ending};
use crate::model::{ProgramView, View};
use crate::report::Run;
use crate::{Counterexample, Error, Model, worker};

impl<'a> Story<'a> {
    /// A trace of more than `most_moves` is folded: what remains is its start, its end, and the
    /// moves around the start of its loop.
    pub fn tell(
        model: &'a Model,
        counterexample: &Counterexample,
        most_moves: usize,
    ) -> Result<Self, Error> {
        let Counterexample { property, run, shortest } = counterexample;
        let property = model.property(property)?;
        let story = worker::run(|| match (model.view_for(property), run) {
            (View::Program(model), Run::Trace { audited, schedule }) => {
                let ending = ending::ending(model.sources, audited.violation());
                let (story, state) = Self::replay(model, audited.trace(), ending, most_moves);
                let loops = story.loop_start.is_some_and(|stem| stem < story.steps);
                let schedule = schedule.as_ref().filter(|_| loops);
                let scheduling = schedule.map(|it| ending::scheduling(model, it, &state));
                Ok(Self { scheduling, ..story })
            }
            (View::System(_), Run::Timed(audited)) if let View::System(own) = model.view() => {
                let raised = property.raise(own.system).expect("the run is of its automata");
                let course = raised.course(own.system, audited.run()).expect("it has been tried");
                let (story, _) =
                    own.replay(&course.start, &course.steps, course.stem, most_moves, |_, _| None);
                let ending = if course.stem.is_some() { Ending::Formula } else { Ending::Timelock };
                Ok(Self { ending, ..story })
            }
            (_, Run::Path(audited)) if let Some(view) = model.system_for(property) => {
                let goal = &view.system.goals[property.index];
                Ok(view.tell(&goal.claim, audited, most_moves))
            }
            (View::Automata(view), Run::Timed(audited)) => {
                Ok(view.tell(&view.automata.queries[property.index], audited.run(), most_moves))
            }
            _ => unreachable!("a counterexample is of its own model"),
        })?;
        let ending = if property.seeks_witness || property.is_negated {
            Ending::Witness
        } else {
            story.ending
        };
        Ok(Self { shortest: *shortest, ending, ..story })
    }

    /// What the moves alone can tell, and the state that they lead to.
    pub(crate) fn replay(
        model: ProgramView<'a>,
        trace: &Trace,
        ending: Ending<'a>,
        most_moves: usize,
    ) -> (Self, State) {
        let mut narrator = Narrator::new(model);
        let mut actions = Vec::new();
        let mut stem_steps = 0;
        for (index, &taken) in trace.moves.iter().enumerate() {
            let is_told = is_shown(trace.moves.len(), trace.loop_start, index, most_moves);
            actions.extend(narrator.play(taken, is_told));
            if trace.loop_start.is_some_and(|start| index < start) {
                stem_steps = narrator.steps;
            }
        }
        let Narrator { state, steps, lives, passages, .. } = narrator;
        let story = Self {
            steps,
            shortest: false,
            loop_start: trace.loop_start.map(|_| stem_steps),
            recurrent_set: None,
            signal: Vec::new(),
            time: None,
            folded: trace.moves.len() > most_moves,
            constants: Vec::new(),
            initial: Vec::new(),
            actions,
            ending,
            failing_choices: Vec::new(),
            last_state: ending::snapshot(model, &state),
            scheduling: None,
            lives,
            passages,
        };
        (story, state)
    }
}

pub(crate) fn is_shown(
    length: usize,
    loop_start: Option<usize>,
    index: usize,
    most_moves: usize,
) -> bool {
    let part = most_moves / 8;
    length <= most_moves
        || index < part
        || length - index <= 3 * part
        || loop_start.is_some_and(|start| index.abs_diff(start) < part)
}
