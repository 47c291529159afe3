//! What one move did.

use hence_model::{Action as EdgeAction, Edge, Effect, Interpreter, Move, Side, State};

use super::values::Reader;
use super::{Action, Binding, Direction, ProcessName, Statement, Transfer, Value};
use crate::model::ProgramView;

/// One move of a trace, with all that is known about it.
pub(super) struct Played<'a, 's> {
    pub model: ProgramView<'a>,
    pub step: usize,
    pub number: usize,
    pub taken: Move,
    pub before: &'s State,
    /// `None` if the move has a run-time error.
    pub effect: Option<&'s Effect>,
    /// See [`Transfer::passage`].
    pub passage: Option<usize>,
}

impl<'a> Played<'a, '_> {
    pub fn actions(&self) -> impl Iterator<Item = Action<'a>> {
        self.taken.sides().map(|side| self.action(side))
    }

    fn action(&self, side: Side) -> Action<'a> {
        let program = self.model.program;
        let edge = Interpreter::new(program).edge(self.before, side);
        let after = self.effect.map_or(self.before, |effect| &effect.state);
        let count = self.before.processes.len();
        Action {
            time: None,
            delay: None,
            step: self.step,
            number: self.number,
            statement: Statement::of(self.model, self.before, side),
            message: self.transfer(edge),
            choices: Vec::new(),
            changes: self.changes(side, after),
            started: (after.processes.len() > count)
                .then(|| ProcessName::of(program, after, count)),
            ended: after.processes.len() < count,
            output: (self.effect.filter(|_| self.is_last(side)))
                .map_or_else(String::new, |effect| effect.output.clone()),
        }
    }

    /// In a handshake it is the receiver that assigns and prints.
    fn is_last(&self, side: Side) -> bool {
        self.taken.sides().last() == Some(side)
    }

    fn transfer(&self, edge: &Edge) -> Option<Transfer<'a>> {
        let message = self.effect?.message.as_ref()?;
        let direction = match &edge.action {
            EdgeAction::Receive(receive) if receive.keeps => Direction::Copied,
            EdgeAction::Receive(_) => Direction::Received,
            _ => Direction::Sent,
        };
        let reader = Reader { program: self.model.program, state: self.before };
        let queue = &self.before.channels[message.channel];
        let values = reader.message(queue, &message.values);
        Some(Transfer { direction, channel: reader.channel(queue), values, passage: self.passage? })
    }

    fn changes(&self, side: Side, after: &State) -> Vec<Binding<'a>> {
        let program = self.model.program;
        let reader = Reader { program, state: after };
        let mut changes = Vec::new();
        if self.is_last(side) {
            changes = reader.changes(&program.globals, &self.before.globals, &after.globals);
            for (pid, (old, new)) in self.before.processes.iter().zip(&after.processes).enumerate()
            {
                if old.priority != new.priority {
                    let name = format!("{}:_priority", ProcessName::of(program, after, pid));
                    changes.push(Binding { name, value: Value::Number(new.priority) });
                }
            }
        }
        if let Some(process) = after.processes.get(side.process) {
            let scope = &program.template(process.template).locals;
            let before = &self.before.processes[side.process].locals;
            changes.extend(reader.changes(scope, before, &process.locals));
        }
        changes
    }
}
