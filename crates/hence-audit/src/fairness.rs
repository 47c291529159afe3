//! Which tasks a loop starves: obligation 5.

use std::collections::{BTreeMap, BTreeSet};

use hence_model::{
    Budget, Fairness, Interpreter, Move, Program, State, Strength, Task, Trace, Unit,
};

use crate::{Refusal, Replay};

/// What one round of a loop offers and what it takes, for processes and transitions alike.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// The number of settled states.
    length: usize,
    /// In how many of them each task is enabled.
    enabled: BTreeMap<Task, usize>,
    taken: BTreeSet<Task>,
}

impl Schedule {
    /// Empty if the trace has no loop, or its run ends.
    pub fn of(program: &Program, trace: &Trace, budget: &Budget) -> Result<Self, Refusal> {
        let mut schedule = Self::default();
        if trace.loop_start.is_none_or(|start| start == trace.moves.len()) {
            return Ok(schedule);
        }
        let replay = Replay::start(program, trace, budget)?;
        let interpreter = replay.interpreter;
        if let Some(cycle) = replay.stem(|_, _| Ok(()))? {
            cycle.moves(|state, taken| {
                schedule.record(interpreter, state, taken);
                Ok(())
            })?;
        }
        Ok(schedule)
    }

    /// The tasks that `fairness` demands and the loop never takes, in order.
    pub fn starved(&self, fairness: Fairness) -> impl Iterator<Item = Task> {
        let enough = match fairness.strength {
            Strength::Weak => self.length,
            Strength::Strong => 1,
        };
        self.enabled
            .iter()
            .filter(move |&(_, &times)| times >= enough)
            .map(|(&task, _)| task)
            .filter(move |task| task.edge.is_some() == (fairness.unit == Unit::Transition))
            .filter(|task| !self.taken.contains(task))
    }

    /// Whether the process has a part in some move of the loop.
    pub fn moves(&self, process: usize) -> bool {
        self.taken.contains(&Task { process, edge: None })
    }

    fn record(&mut self, interpreter: Interpreter, state: &State, taken: Move) {
        let with_its_process = |task: Task| [task, Task { edge: None, ..task }];
        let transitions = taken.sides().map(|side| interpreter.task(state, side, Unit::Transition));
        self.taken.extend(transitions.flat_map(with_its_process));
        if state.control.is_none() {
            self.length += 1;
            let transitions = interpreter.enabled_tasks(state, Unit::Transition).into_iter();
            for task in transitions.flat_map(with_its_process).collect::<BTreeSet<_>>() {
                *self.enabled.entry(task).or_default() += 1;
            }
        }
    }
}
