//! Statements, as updates.

use hence_logic::{Interval, Node, Term};
use hence_model::{Statement, VariableId};

use super::query::Frame;
use super::{Flattener, Priorities};
use crate::network::{Check, Place, Read, Update};

/// The updates of a command so far.
#[derive(Default)]
pub(super) struct Body {
    pub updates: Vec<Update>,
    temporaries: usize,
}

impl Body {
    pub fn check(&mut self, check: Check, condition: Term) {
        if condition != Term::TRUE {
            self.updates.push(Update::Check(check, condition));
        }
    }

    pub fn require(&mut self, condition: Term) {
        self.check(Check::Require, condition);
    }

    pub fn set(&mut self, place: Place, value: Term) {
        self.updates.push(Update::Set(place, value));
    }
}

impl Flattener<'_> {
    /// The value that an integer term has now, safe from later updates.
    pub(super) fn hold(&mut self, body: &mut Body, term: Term) -> Term {
        if matches!(self.terms().node(term), Node::Int(_) | Node::Apply(Read::Temporary(_), _)) {
            return term;
        }
        body.updates.push(Update::Let(body.temporaries, term));
        body.temporaries += 1;
        self.read(Read::Temporary(body.temporaries - 1))
    }

    pub(super) fn run(&mut self, body: &mut Body, frame: &mut Frame, statements: &[Statement]) {
        for statement in statements {
            match *statement {
                Statement::Assign { variable, ref indices, value } => {
                    let indices = self.values(frame, indices);
                    let (element, in_range) =
                        self.element(self.program.variable(variable), &indices);
                    let defined = self.all_defined(&indices);
                    body.require(self.terms().and([defined, in_range]));
                    let value = self.storable(body, frame, variable, value);
                    self.store(body, frame, variable, element, value);
                }
                Statement::Fill { variable, value } => {
                    let value = self.storable(body, frame, variable, value);
                    let value = self.hold(body, value);
                    for element in 0..self.program.variable(variable).size() {
                        let element = self.terms().int(element as i64);
                        self.store(body, frame, variable, element, value);
                    }
                }
                Statement::Simultaneous(ref pairs) => {
                    let (mut values, only) = (Vec::new(), self.terms().int(0));
                    for &(variable, value) in pairs {
                        let value = self.storable(body, frame, variable, value);
                        values.push((variable, self.hold(body, value)));
                    }
                    for (variable, value) in values {
                        self.store(body, frame, variable, only, value);
                    }
                }
                Statement::Assert(condition) => {
                    let condition = self.value(frame, condition);
                    body.require(condition.defined);
                    body.check(Check::Assert, condition.term);
                }
                Statement::SetPriority { process, priority } => {
                    let Priorities::Stored(array) = self.priorities else {
                        unreachable!("priorities are stored if a statement sets one")
                    };
                    let values = self.values(frame, &[process, priority]);
                    body.require(self.all_defined(&values));
                    let (process, priority) = (values[0].term, values[1].term);
                    let (exists, legal) = (
                        self.exists(process),
                        self.terms().within(priority, Interval::new(1, 255)),
                    );
                    body.require(self.terms().implies(exists, legal));
                    // Without such a process, process 0 keeps the priority that it has.
                    let terms = self.terms();
                    let zero = terms.int(0);
                    let (index, kept) = (
                        terms.ite(exists, process, zero),
                        Place::new(terms, array, zero).read(terms),
                    );
                    body.set(Place::new(terms, array, index), terms.ite(exists, priority, kept));
                }
            }
        }
    }

    /// Evaluates a value, and requires that it fits the variable.
    fn storable(
        &mut self,
        body: &mut Body,
        frame: &Frame,
        variable: VariableId,
        term: Term,
    ) -> Term {
        let range = self.program.variable(variable).domain.range;
        let value = self.value(frame, term);
        body.require(value.defined);
        let wrapped =
            matches!(*self.program.terms.node(term), Node::Wrap(to, _) if range.includes(to));
        if !wrapped && !range.includes(value.bounds) {
            body.require(self.terms().within(value.term, range));
        }
        value.term
    }

    pub(super) fn store(
        &mut self,
        body: &mut Body,
        frame: &mut Frame,
        id: VariableId,
        element: Term,
        value: Term,
    ) {
        if let Some(scalar) = frame.unborn.as_mut().and_then(|scalars| scalars.get_mut(&id)) {
            *scalar = self.hold(body, value);
        } else {
            let array = self.cells_of(frame, id);
            body.set(Place::new(self.terms(), array, element), value);
        }
    }
}
