//! `trace` and `notrace`: an automaton over the sends and receives on some global channels.
//!
//! Its location is a global variable, which those channels update. An event that the automaton
//! forbids fails an assertion.

use hence_logic::{Diagnostic, Interval, Node, Span, Term};
use hence_model::{Action, Channels, Edge, LocationId, Mark, Query, Statement, VariableId};

use super::control::{self, Graph};
use super::processes::Body;
use super::properties::Marked;
use super::steps::Step;
use super::{Lowerer, types};
use crate::promela::Result;
use crate::promela::syntax::{Expression, Field, Operation, Role, Simple};

/// One direction of one channel.
#[derive(Clone, Copy, PartialEq)]
struct Port {
    channel: Term,
    sends: bool,
}

struct Monitor<'g> {
    graph: &'g Graph,
    variable: VariableId,
    /// A `notrace`.
    negated: bool,
}

/// The port of an edge. A jump at the start of an option has none, and takes any event.
fn port_of(edge: &Edge) -> Option<Port> {
    match &edge.action {
        Action::Send(send) => Some(Port { channel: send.channel, sends: true }),
        Action::Receive(receive) => Some(Port { channel: receive.channel, sends: false }),
        _ => None,
    }
}

pub fn not_an_event(span: Span) -> Diagnostic {
    Diagnostic::at(span, "a trace can hold only plain sends and receives")
}

impl<'a> Lowerer<'a> {
    /// A statement of a trace. A variable among its fields matches any value.
    pub(super) fn event(&mut self, statement: &Simple, span: Span) -> Result<Step> {
        let action = match statement {
            Simple::Receive { receive, keeps: false } if !receive.anywhere => {
                self.receive(receive, false)?.action
            }
            Simple::Send { channel, values, sorted: false } => {
                let as_field = |value: &Expression| match &*value.kind {
                    Operation::Reference(reference) => Field::Named(reference.clone()),
                    _ => Field::Match(value.clone()),
                };
                let tests = self.pattern(&values.iter().map(as_field).collect::<Vec<_>>())?.tests;
                let values = self.expected_values(&tests);
                Action::Send(hence_model::Send {
                    channel: self.channel(channel)?,
                    values,
                    sorted: false,
                })
            }
            _ => return Err(not_an_event(span)),
        };
        Ok(Step { action, ..Step::SKIP })
    }

    /// What each field must equal, which is itself where anything will do.
    fn expected_values(&mut self, tests: &[Option<Term>]) -> Vec<Term> {
        let terms = &mut self.program.terms;
        let expected = |(field, test): (usize, &Option<Term>)| {
            test.unwrap_or_else(|| terms.apply(Query::Field(field), []))
        };
        tests.iter().enumerate().map(expected).collect()
    }

    pub(super) fn define_trace(&mut self, body: Body<'a>, marked: &mut Marked) -> Result<()> {
        let process = body.process;
        self.enter(process, None);
        let graph = control::connect(self, process, body.flow)?;
        // The value after the last location is for a `notrace` that has missed an event.
        let domain = types::number(Interval::new(0, graph.locations.len() as i64));
        let variable = self.add_scalar(&process.name.text, domain, None, process.name.span);
        let start = self.program.terms.int(graph.start.index() as i64);
        self.program.globals.setup.push(Statement::Assign {
            variable,
            indices: Vec::new(),
            value: start,
        });
        let monitor = Monitor { graph: &graph, variable, negated: process.role == Role::NoTrace };

        let mut watched = Vec::new();
        for edge in graph.locations.iter().flat_map(|location| &location.edges) {
            let Some(port) = port_of(edge).filter(|port| !watched.contains(port)) else { continue };
            watched.push(port);
            let reaction = self.reaction(&monitor, port);
            let channels = self.watched_channel(port.channel, edge.span)?;
            if port.sends { &mut channels.on_send } else { &mut channels.on_receive }
                .extend(reaction);
        }

        let lost = self.monitor_at(&monitor, LocationId::new(graph.locations.len()));
        let ended = self.monitor_marked(&monitor, Mark::End);
        let at_rest =
            self.program.terms.or(ended.into_iter().chain(monitor.negated.then_some(lost)));
        self.program.at_rest = self.program.terms.and([self.program.at_rest, at_rest]);
        for mark in [Mark::Accept, Mark::Progress] {
            marked.in_trace.extend(self.monitor_marked(&monitor, mark).map(|term| (mark, term)));
        }
        Ok(())
    }

    fn monitor_at(&mut self, monitor: &Monitor, location: LocationId) -> Term {
        let current = self.program.terms.apply(Query::Read(monitor.variable), []);
        self.program.terms.is(current, location.index() as i64)
    }

    fn monitor_marked(&mut self, monitor: &Monitor, mark: Mark) -> Option<Term> {
        let locations = monitor.graph.locations.iter().enumerate();
        let places: Vec<Term> = (locations.filter(|(_, location)| location.marks.contains(&mark)))
            .map(|(index, _)| self.monitor_at(monitor, LocationId::new(index)))
            .collect();
        (!places.is_empty()).then(|| self.program.terms.or(places))
    }

    /// What the monitor does on an event at `port`.
    fn reaction(&mut self, monitor: &Monitor, port: Port) -> Vec<Statement> {
        let locations = &monitor.graph.locations;
        let (mut moves, mut errors) = (Vec::new(), Vec::new());
        for (index, location) in locations.iter().enumerate() {
            let here = self.monitor_at(monitor, LocationId::new(index));
            let mut earlier = Term::FALSE;
            for edge in
                location.edges.iter().filter(|edge| port_of(edge).is_none_or(|other| other == port))
            {
                let matches = self.matches(edge);
                let terms = &mut self.program.terms;
                let taken = terms.and([here, matches]);
                let completes = monitor.negated && locations[edge.target.index()].edges.is_empty();
                // Two edges for one event are an error too: the automaton must be deterministic.
                errors.push(if completes { taken } else { terms.and([taken, earlier]) });
                earlier = terms.or([earlier, matches]);
                moves.push((taken, edge.target));
            }
        }
        let terms = &mut self.program.terms;
        let unmatched = if monitor.negated {
            terms.int(locations.len() as i64)
        } else {
            let matched = terms.or(moves.iter().map(|&(taken, _)| taken));
            errors.push(terms.not(matched));
            terms.apply(Query::Read(monitor.variable), [])
        };
        let error = terms.or(errors);
        let value = moves.into_iter().rfold(unmatched, |otherwise, (taken, target)| {
            let target = terms.int(target.index() as i64);
            terms.ite(taken, target, otherwise)
        });
        let variable = monitor.variable;
        vec![
            Statement::Assert(terms.not(error)),
            Statement::Assign { variable, indices: Vec::new(), value },
        ]
    }

    /// Whether the message of the event fits the edge.
    fn matches(&mut self, edge: &Edge) -> Term {
        let expected = match &edge.action {
            Action::Send(send) => send.values.clone(),
            Action::Receive(receive) => self.expected_values(&receive.pattern),
            _ => Vec::new(),
        };
        let terms = &mut self.program.terms;
        let mut tests = Vec::new();
        for (field, expected) in expected.into_iter().enumerate() {
            let actual = terms.apply(Query::Field(field), []);
            tests.extend((actual != expected).then(|| terms.equal(actual, expected)));
        }
        terms.and(tests)
    }

    /// The declaration that creates `channel` and no other.
    fn watched_channel(&mut self, channel: Term, span: Span) -> Result<&mut Channels> {
        let position = |lowerer: &Self, holder: &dyn Fn(VariableId) -> bool| {
            lowerer.program.globals.channels.iter().position(|channels| holder(channels.holder))
        };
        let refusal = || {
            let message =
                "a trace can watch only a global channel that is declared with its capacity";
            Diagnostic::at(span, message)
                .with_help("an index into an array of channels must be a constant")
        };
        let Node::Apply(Query::Read(variable), indices) = self.program.terms.node(channel).clone()
        else {
            return Err(refusal());
        };
        let element = self.element_of(variable, &indices).ok_or_else(refusal)?;
        let name = self.program.variable(variable).element_name(element);
        if let Some(array) =
            position(self, &|holder| holder == variable).filter(|_| !indices.is_empty())
        {
            self.split_channels(array);
        }
        let index = position(self, &|holder| self.program.variable(holder).name == name);
        Ok(&mut self.program.globals.channels[index.ok_or_else(refusal)?])
    }

    /// Gives each channel of an array a declaration of its own, so that each can react differently.
    fn split_channels(&mut self, index: usize) {
        let channels = self.program.globals.channels[index].clone();
        let array = self.program.variable(channels.holder).clone();
        let (mut singles, mut copies) = (Vec::new(), Vec::new());
        for element in 0..array.size() {
            let holder =
                self.add_scalar(&array.element_name(element), array.domain, None, array.span);
            let value = self.program.terms.apply(Query::Read(holder), []);
            let indices = self.indices_of(channels.holder, element);
            copies.push(Statement::Assign { variable: channels.holder, indices, value });
            singles.push(Channels { holder, ..channels.clone() });
        }
        self.program.globals.channels.splice(index..=index, singles);
        self.program.globals.setup.splice(..0, copies);
    }
}
