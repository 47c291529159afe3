//! What a move does to a state.

use super::enabled::Offer;
use super::query::Frame;
use super::{Effect, Fault, FaultKind, Interpreter, Message, Move, Process, Queue, Side, State};
use crate::{Action, Edge, MAX_CHANNELS, MAX_PROCESSES, Spawn, Statement, TemplateId, Variable};

/// A state that is being changed.
pub(super) struct Execution<'a> {
    pub interpreter: Interpreter<'a>,
    pub state: State,
    /// The locals of the observer, if that is who runs.
    pub observer: Vec<i64>,
    pub timeout: bool,
    pub halted: bool,
    pub failed: bool,
    pub output: String,
}

impl<'a> Interpreter<'a> {
    pub fn initial(&self) -> Result<State, Fault> {
        let mut execution = self.execution(State::default());
        execution.state.globals = vec![0; self.program.globals.size];
        execution.enter(None)?;
        for spawn in &self.program.initial {
            let span = Some(self.program.template(spawn.template).span);
            execution.spawn(None, spawn).map_err(|kind| Fault { kind, span })?;
        }
        Ok(execution.state)
    }

    /// Takes one of the [`moves`](Self::moves) of `state`.
    pub fn apply(&self, state: &State, step: Move) -> Result<Effect, Fault> {
        let mut execution = self.execution(state.clone());
        execution.timeout = self.times_out(state);
        let before = Frame { timeout: execution.timeout, ..self.frame(state) };
        let blame =
            |side: Side| move |kind| Fault { kind, span: Some(self.edge(state, side).span) };

        let message = execution.act(before, step.actor).map_err(blame(step.actor))?;
        let mut failed = execution.failed.then(|| self.edge(state, step.actor).span);
        if let (Some(partner), Some(message)) = (step.partner, &message) {
            execution.receive_handshake(before, partner, message).map_err(blame(partner))?;
            failed = failed.or(execution.failed.then(|| self.edge(state, partner).span));
        }

        let last = step.partner.unwrap_or(step.actor);
        let mut next = execution.state;
        next.control = None;
        if let Some(process) = next.processes.get(last.process) {
            let indivisible = self.location(process).indivisible;
            next.control =
                (indivisible || self.edge(state, last).keeps_control).then_some(last.process);
            if next.control.is_some() && self.moves(&next).is_empty() {
                if indivisible {
                    return Err(blame(last)(FaultKind::Blocked));
                }
                next.control = None;
            }
        }
        Ok(Effect { state: next, failed, message, output: execution.output })
    }

    pub(super) fn execution(&self, state: State) -> Execution<'a> {
        Execution {
            interpreter: *self,
            state,
            observer: Vec::new(),
            timeout: false,
            halted: false,
            failed: false,
            output: String::new(),
        }
    }
}

impl Execution<'_> {
    pub fn frame<'a>(&'a self, pid: Option<usize>, message: &'a [i64]) -> Frame<'a> {
        let (timeout, halted) = (self.timeout, self.halted);
        let frame = Frame {
            locals: &self.observer,
            message,
            timeout,
            halted,
            ..self.interpreter.frame(&self.state)
        };
        pid.map_or(frame, |pid| frame.of(pid))
    }

    /// The actor's part of a move. Returns the message that it sent or received.
    fn act(&mut self, before: Frame, actor: Side) -> Result<Option<Message>, FaultKind> {
        let program = self.interpreter.program;
        let (pid, edge) = (actor.process, self.interpreter.edge(before.state, actor));
        before.of(pid).provided()?;
        let message = match before.of(pid).offer(edge)? {
            Offer::Buffered(message) | Offer::Handshake(message) => Some(message),
            Offer::Alone | Offer::Blocked => None,
        };
        let mut received: &[i64] = &[];
        match (&edge.action, &message) {
            (Action::Send(_), Some(message)) => {
                let queue = &mut self.state.channels[message.channel];
                let declared = queue.declared(program);
                if declared.capacity > 0 {
                    queue.messages.insert(message.position, message.values.clone());
                }
                self.run(None, &message.values, &declared.on_send)?;
            }
            (Action::Receive(receive), Some(message)) => {
                received = &message.values;
                if !receive.keeps {
                    let queue = &mut self.state.channels[message.channel];
                    queue.messages.remove(message.position);
                    let declared = queue.declared(program);
                    self.run(None, received, &declared.on_receive)?;
                }
            }
            (Action::Spawn(spawn), _) => self.spawn(Some(pid), spawn)?,
            _ => {}
        }
        self.run_body(pid, received, edge)?;
        self.state.processes[pid].location = edge.target;
        if matches!(edge.action, Action::Exit) {
            self.state.processes.pop();
            self.state.channels.retain(|queue| queue.owner.is_none_or(|(owner, _)| owner != pid));
        }
        Ok(message)
    }

    fn receive_handshake(
        &mut self,
        before: Frame,
        partner: Side,
        message: &Message,
    ) -> Result<(), FaultKind> {
        let edge = self.interpreter.edge(before.state, partner);
        before.of(partner.process).accepts(edge, message)?;
        let declared = self.state.channels[message.channel].declared(self.interpreter.program);
        self.run(None, &message.values, &declared.on_receive)?;
        self.run_body(partner.process, &message.values, edge)?;
        self.state.processes[partner.process].location = edge.target;
        Ok(())
    }

    fn run_body(&mut self, pid: usize, message: &[i64], edge: &Edge) -> Result<(), FaultKind> {
        let mut done = 0;
        for print in &edge.output {
            self.run(Some(pid), message, &edge.body[done..print.after])?;
            done = print.after;
            let frame = self.frame(Some(pid), message);
            let text: String = print.pieces.iter().map(|piece| frame.print(piece)).collect();
            self.output += &text;
        }
        self.run(Some(pid), message, &edge.body[done..])
    }

    fn spawn(&mut self, parent: Option<usize>, spawn: &Spawn) -> Result<(), FaultKind> {
        let program = self.interpreter.program;
        let (pid, template) = (self.state.processes.len(), program.template(spawn.template));
        if pid == MAX_PROCESSES {
            return Err(FaultKind::TooManyProcesses);
        }
        let mut locals = vec![0; template.locals.size];
        for (parameter, value) in
            template.parameters.iter().zip(self.frame(parent, &[]).values(&spawn.arguments)?)
        {
            let variable = program.variable(parameter.variable);
            locals[variable.offset + parameter.element] = variable.domain.range.wrap(value);
        }
        let (location, priority) = (template.start, spawn.priority);
        self.state.processes.push(Process { template: spawn.template, location, priority, locals });
        self.enter(Some((pid, spawn.template))).map_err(|fault| fault.kind)
    }

    /// Creates the channels of a scope and runs its setup. A fault is blamed on a variable.
    fn enter(&mut self, owner: Option<(usize, TemplateId)>) -> Result<(), Fault> {
        let program = self.interpreter.program;
        let (pid, template) = owner.unzip();
        let scope = program.scope(template);
        for (declaration, channels) in scope.channels.iter().enumerate() {
            let holder = program.variable(channels.holder);
            let blame = |kind| Fault { kind, span: Some(holder.span) };
            for element in 0..holder.size() {
                if self.state.channels.len() == MAX_CHANNELS {
                    return Err(blame(FaultKind::TooManyChannels));
                }
                self.state.channels.push(Queue {
                    owner,
                    declaration,
                    element,
                    messages: Vec::new(),
                });
                let number = self.state.channels.len() as i64;
                self.store(pid, holder, holder.offset + element, number).map_err(blame)?;
            }
        }
        for statement in &scope.setup {
            let span = statement.targets().first().map(|&id| program.variable(id).span);
            self.run(pid, &[], std::slice::from_ref(statement))
                .map_err(|kind| Fault { kind, span })?;
        }
        Ok(())
    }

    pub fn run(
        &mut self,
        pid: Option<usize>,
        message: &[i64],
        statements: &[Statement],
    ) -> Result<(), FaultKind> {
        let program = self.interpreter.program;
        for statement in statements {
            let frame = self.frame(pid, message);
            match *statement {
                Statement::Assign { variable, ref indices, value } => {
                    let variable = program.variable(variable);
                    let (address, value) = (frame.address(variable, indices)?, frame.value(value)?);
                    self.store(pid, variable, address, value)?;
                }
                Statement::Fill { variable, value } => {
                    let (variable, value) = (program.variable(variable), frame.value(value)?);
                    for element in 0..variable.size() {
                        self.store(pid, variable, variable.offset + element, value)?;
                    }
                }
                Statement::Simultaneous(ref pairs) => {
                    for (&(id, _), value) in pairs.iter().zip(frame.values(&statement.terms())?) {
                        self.store(pid, program.variable(id), program.variable(id).offset, value)?;
                    }
                }
                Statement::Assert(condition) => self.failed |= !frame.test(condition)?,
                Statement::SetPriority { process, priority } => {
                    let (target, priority) = (frame.process(process)?, frame.value(priority)?);
                    if let Some((target, _)) = target {
                        if !(1..=255).contains(&priority) {
                            return Err(FaultKind::Priority(priority));
                        }
                        self.state.processes[target].priority = priority;
                    }
                }
            }
        }
        Ok(())
    }

    fn store(
        &mut self,
        pid: Option<usize>,
        variable: &Variable,
        address: usize,
        value: i64,
    ) -> Result<(), FaultKind> {
        if !variable.domain.range.contains(value) {
            return Err(FaultKind::Range { name: variable.name.clone(), value });
        }
        let values = match (variable.owner, pid) {
            (None, _) => &mut self.state.globals,
            (Some(_), Some(pid)) => &mut self.state.processes[pid].locals,
            (Some(_), None) => &mut self.observer,
        };
        values[address] = value;
        Ok(())
    }
}
