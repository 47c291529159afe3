//! Which moves a state allows.

use super::query::{Frame, matches};
use super::{FaultKind, Interpreter, Message, Move, Side, State};
use crate::{Action, Edge, Location, Receive, Send};

/// How an edge can be taken.
pub(super) enum Offer {
    Blocked,
    Alone,
    /// With the message that it puts into a buffer, or finds there.
    Buffered(Message),
    /// Only together with a receiver of this message.
    Handshake(Message),
}

impl Interpreter<'_> {
    /// The enabled moves, those with a run-time error included.
    pub fn moves(&self, state: &State) -> Vec<Move> {
        let frame = self.frame(state);
        if let Some(pid) = state.control {
            return frame.moves_of(pid);
        }
        let all = |frame: Frame| {
            (0..state.processes.len()).flat_map(|pid| frame.moves_of(pid)).collect::<Vec<_>>()
        };
        let moves = all(frame);
        if moves.is_empty() { all(Frame { timeout: true, ..frame }) } else { moves }
    }

    /// The value of `Query::Timeout`.
    pub(super) fn times_out(&self, state: &State) -> bool {
        let frame = self.frame(state);
        state.control.is_none()
            && (0..state.processes.len()).all(|pid| frame.of(pid).ready().is_empty())
    }
}

impl<'a> Frame<'a> {
    fn pid(&self) -> usize {
        self.pid.expect("only a process has edges to take")
    }

    fn location(&self) -> &'a Location {
        self.interpreter.location(&self.state.processes[self.pid()])
    }

    pub(super) fn provided(&self) -> Result<bool, FaultKind> {
        let template = self.interpreter.program.template(self.state.processes[self.pid()].template);
        Ok(self.location().indivisible || self.test(template.provided)?)
    }

    fn moves_of(&self, pid: usize) -> Vec<Move> {
        let processes = &self.state.processes;
        let outranks = |other: usize| {
            processes[other].priority > processes[pid].priority
                && !self.of(other).ready().is_empty()
        };
        if !self.of(pid).location().indivisible && (0..processes.len()).any(outranks) {
            return Vec::new();
        }
        self.of(pid).ready()
    }

    /// The moves of this process, leaving aside priorities.
    fn ready(&self) -> Vec<Move> {
        match self.provided() {
            Ok(true) => self.enabled_edges(),
            Ok(false) => Vec::new(),
            // The error is charged to the first edge.
            Err(_) => (self.location().edges.iter().take(1).map(|_| self.alone(0))).collect(),
        }
    }

    fn alone(&self, edge: usize) -> Move {
        Move { actor: Side { process: self.pid(), edge }, partner: None }
    }

    pub(super) fn enabled_edges(&self) -> Vec<Move> {
        let mut moves: Vec<Move> = Vec::new();
        for (index, edge) in self.location().edges.iter().enumerate() {
            if moves.first().is_some_and(|first| first.actor.edge < edge.yields_to) {
                continue;
            }
            match self.offer(edge) {
                Ok(Offer::Blocked) => {}
                Ok(Offer::Handshake(message)) => {
                    let with = |partner| Move { partner: Some(partner), ..self.alone(index) };
                    moves.extend(self.receivers(&message).into_iter().map(with));
                }
                Ok(Offer::Alone | Offer::Buffered(_)) | Err(_) => moves.push(self.alone(index)),
            }
        }
        moves
    }

    pub(super) fn offer(&self, edge: &Edge) -> Result<Offer, FaultKind> {
        if !self.test(edge.guard)? {
            return Ok(Offer::Blocked);
        }
        match &edge.action {
            Action::Exit if self.pid() + 1 != self.state.processes.len() => Ok(Offer::Blocked),
            Action::Internal | Action::Spawn(_) | Action::Exit => Ok(Offer::Alone),
            Action::Send(send) => self.offer_send(edge, send),
            Action::Receive(receive) => self.offer_receive(receive),
        }
    }

    fn offer_send(&self, edge: &Edge, send: &Send) -> Result<Offer, FaultKind> {
        let (channel, declared) = self.channel(send.channel)?;
        let waiting = &self.state.channels[channel].messages;
        if declared.capacity > 0 && waiting.len() == declared.capacity {
            return Ok(Offer::Blocked);
        }
        if send.values.len() != declared.fields.len() {
            return Err(FaultKind::Fields {
                expected: declared.fields.len(),
                given: send.values.len(),
            });
        }
        let values = self.values(&send.values)?.into_iter().zip(&declared.fields);
        let values: Vec<i64> = values.map(|(value, field)| field.range.wrap(value)).collect();
        let greater = waiting.iter().position(|other| send.sorted && *other > values);
        let message = Message { channel, position: greater.unwrap_or(waiting.len()), values };
        let template = self.interpreter.program.template(self.state.processes[self.pid()].template);
        if declared.capacity > 0 {
            Ok(Offer::Buffered(message))
        } else if self.location().indivisible || template.location(edge.target).indivisible {
            Err(FaultKind::IndivisibleRendezvous)
        } else {
            Ok(Offer::Handshake(message))
        }
    }

    fn offer_receive(&self, receive: &Receive) -> Result<Offer, FaultKind> {
        let (channel, declared) = self.channel(receive.channel)?;
        if declared.capacity == 0 && receive.keeps {
            return Err(FaultKind::PolledRendezvous);
        }
        let Some(position) = self.find(channel, &receive.pattern, receive.anywhere)? else {
            return Ok(Offer::Blocked);
        };
        let values = self.state.channels[channel].messages[position].clone();
        check_fields(receive, &values)?;
        Ok(Offer::Buffered(Message { channel, position, values }))
    }

    fn receivers(&self, message: &Message) -> Vec<Side> {
        let mut sides = Vec::new();
        for process in (0..self.state.processes.len()).filter(|&pid| pid != self.pid()) {
            let other = self.of(process);
            let mut first = None;
            for (index, edge) in other.location().edges.iter().enumerate() {
                if first.is_none_or(|first| first >= edge.yields_to)
                    && other.accepts(edge, message) != Ok(false)
                {
                    first.get_or_insert(index);
                    sides.push(Side { process, edge: index });
                }
            }
        }
        sides
    }

    /// Whether this process would take `message` in a handshake. An error is the handshake's only
    /// if it comes from the message; the others are errors of the receiver's own moves.
    pub(super) fn accepts(&self, edge: &Edge, message: &Message) -> Result<bool, FaultKind> {
        let Action::Receive(receive) = &edge.action else { return Ok(false) };
        let listens = !receive.keeps
            && self.value(receive.channel) == Ok(message.channel as i64 + 1)
            && self.test(edge.guard) == Ok(true)
            && self.provided() == Ok(true);
        if !listens || !matches(&self.pattern(&receive.pattern)?, &message.values) {
            return Ok(false);
        }
        check_fields(receive, &message.values).map(|()| true)
    }
}

fn check_fields(receive: &Receive, values: &[i64]) -> Result<(), FaultKind> {
    let (expected, given) = (values.len(), receive.pattern.len());
    let fits = given == expected || receive.keeps && given < expected;
    if fits { Ok(()) } else { Err(FaultKind::Fields { expected, given }) }
}
