//! A connected input and an output that is a definition are *wires*: they are no state, but stand for a term.
//! Within a step a wire keeps the value that it has before it, as a variable of another module would.

use std::collections::BTreeSet;

use hence_logic::fol::{Expr, Op, Substitution};
use hence_logic::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::duties::{Duty, Moment};
use crate::language::elaborate::steps::fault_where;
use crate::language::elaborate::values::{Type, Value};
use crate::language::elaborate::{Elaborator, Meaning, Result, Scope, refuse, refuse_with};
use crate::language::syntax::{Name, Role, Term, Variables};

#[derive(Default)]
pub struct Wiring<'a> {
    pub wires: Vec<Wire<'a>>,
    pub(super) duties: Vec<Duty>,
    /// The connected ports that the current term has read.
    pub read: Connections,
    /// The variables that stand for the definitions of shells, behind which there may be connected ports.
    pub definitions: FxHashSet<usize>,
    /// A proof may look into the parts.
    pub sees_all: bool,
    /// The system has runs that the flattened one has not, apart from those of shells.
    pub is_widened: bool,
}

pub struct Wire<'a> {
    /// The module that has the port, and the one in which the term stands.
    owner: usize,
    source: usize,
    name: &'a Name,
    ty: Type,
    term: &'a Term,
    scope: Scope<'a>,
    is_continuous: bool,
    reading: Reading,
}

enum Reading {
    Unread,
    Begun,
    /// With the states in which the term has a run-time error, or is outside the type. There the port has some
    /// fixed value, so that a type can be relied on.
    Done(Value, Expr, Connections),
}

pub type Connections = BTreeSet<Connection>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Connection {
    module: usize,
    pub is_shared: bool,
    pub is_primed: bool,
}

impl Wire<'_> {
    pub fn is_connection(&self) -> bool {
        self.owner != self.source
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn add_wire(
        &mut self,
        name: &'a Name,
        variables: &Variables,
        ty: &Type,
        (term, source, scope): (&'a Term, usize, Scope<'a>),
    ) -> Meaning<'a> {
        let (owner, is_continuous) =
            (self.module, matches!(variables.role, Role::Signal | Role::Continuous));
        let (ty, reading) = (ty.clone(), Reading::Unread);
        self.wiring.wires.push(Wire {
            owner,
            source,
            name,
            ty,
            term,
            scope,
            is_continuous,
            reading,
        });
        Meaning::Wire(self.wiring.wires.len() - 1)
    }

    /// Its value, where it is called `name`.
    pub fn wire(&mut self, wire: usize, name: &Name) -> Result<Value> {
        let (mut value, _) = self.read_wire(wire, name.span)?;
        if self.system.starts.is_empty() {
            let written = self.step.written.iter().map(|(&symbol, &value)| (symbol, value));
            value.cells = Substitution::new(self.exprs, written).all(&value.cells);
        }
        Ok(value)
    }

    fn read_wire(&mut self, at: usize, used_at: Span) -> Result<(Value, Expr)> {
        let Wire { owner, source, name, ref ty, term, ref scope, ref reading, .. } =
            self.wiring.wires[at];
        match reading {
            Reading::Begun => {
                return refuse(
                    used_at,
                    format!("`{}` is defined by itself, with no step in between", name.text),
                );
            }
            Reading::Done(value, fault, connections) => {
                self.wiring.read.extend(connections.clone());
                return Ok((value.clone(), *fault));
            }
            Reading::Unread => {}
        }
        let (ty, scope, in_formula) =
            (ty.clone(), scope.clone(), std::mem::take(&mut self.in_formula));
        self.wiring.wires[at].reading = Reading::Begun;
        let outer = std::mem::take(&mut self.wiring.read);
        let result = self
            .within(source, |it| it.apart(|it| it.unprimed(|this| this.typed(term, &scope, &ty))));
        let mut connections = std::mem::replace(&mut self.wiring.read, outer);
        (self.in_formula, self.wiring.wires[at].reading) = (in_formula, Reading::Unread);
        let (cells, events) = result?;
        connections.extend((owner != source).then_some(Connection {
            module: owner,
            is_shared: false,
            is_primed: false,
        }));
        let (fault, usual) = (self.exprs.or(events.iter().map(|it| it.condition)), self.usual(&ty));
        let value = Value::new(ty, self.either(fault, &usual, &cells));
        self.wiring.wires[at].reading = Reading::Done(value, fault, connections);
        self.read_wire(at, used_at)
    }

    /// Reads all wires, and notes where they have errors.
    pub fn check_wires(&mut self) -> Result<()> {
        for at in 0..self.wiring.wires.len() {
            let Wire { owner, name, term, is_continuous, .. } = self.wiring.wires[at];
            let ((value, fault), span) = (self.read_wire(at, term.span)?, term.span);
            let clocks = self
                .dynamics
                .iter()
                .flat_map(|it| &it.clocks)
                .map(|&id| self.system.variable(id).symbol);
            let flowing =
                Vec::from_iter(clocks.chain(self.system.extension.continuous.iter().copied()));
            if !is_continuous
                && self
                    .exprs
                    .free_variables(value.cells.clone())
                    .iter()
                    .any(|it| flowing.contains(it))
            {
                return refuse_with(
                    span,
                    format!("this varies with time, but `{}` changes only in steps", name.text),
                    "declare the port as `in continuous` or `out continuous`",
                );
            } else if is_continuous && self.may_jump(value.cells[0], &flowing) {
                let message = format!("this may jump, but `{}` is continuous", name.text);
                return Err(Diagnostic::at(span, message).into());
            } else if fault == Expr::FALSE {
                continue;
            } else if self.is_foreign {
                return refuse(
                    span,
                    format!("cannot rule out that this is no `{}`", self.describe(&value.ty)),
                );
            }
            let port = self.within(owner, |this| this.qualified(&name.text));
            let message = format!(
                "the value for `{port}` has a run-time error, or is outside `{}`",
                self.describe(&value.ty)
            );
            if self.wiring.wires[at].is_connection() {
                self.within(owner, |this| {
                    this.owe(Moment::State, this.exprs.not(fault), span, message.clone())
                });
            }
            self.note_failures([fault_where(fault, &message, span)]);
        }
        Ok(())
    }

    /// Whether `term` may change its value at once, other than in a step.
    fn may_jump(&self, term: Expr, flowing: &[Expr]) -> bool {
        let exprs = self.exprs;
        let is_clocked = self.survey.nodes.first().is_some_and(|it| it.is_clocked);
        let switches = |it: Expr| {
            !is_clocked
                && !flowing.contains(&it)
                && self.ids.get(&it).is_some_and(|&id| !self.system.variable(id).frozen)
        };
        let varying = exprs.dependents([term], |it| flowing.contains(&it));
        // As in `min`, `max` and `abs`, the cases agree where they meet.
        let is_seamless =
            |test: Expr, a: Expr, b: Expr| match (exprs.op(test), exprs.operands(test)) {
                (Op::Less | Op::AtMost, &[left, right]) if exprs.sort(left) == exprs.sort(a) => {
                    let mut at_the_seam = Substitution::new(exprs, [(left, right)]);
                    at_the_seam.apply(a) == at_the_seam.apply(b)
                }
                _ => false,
            };
        exprs.subexpressions([term]).into_iter().any(|part| {
            match (exprs.op(part), exprs.operands(part)) {
                (Op::Ite, &[test, a, b]) if varying.contains(&test) => !is_seamless(test, a, b),
                (Op::Ite | Op::Add | Op::Multiply | Op::Less | Op::AtMost, _) => false,
                (Op::Divide, [_, divisor]) => varying.contains(divisor),
                (_, operands) => switches(part) || operands.iter().any(|it| varying.contains(it)),
            }
        })
    }

    /// The states in which a definition of the system in focus has an error.
    pub(super) fn faulty_definitions(&self) -> Expr {
        self.exprs.or(self.wiring.wires.iter().filter_map(|wire| match wire.reading {
            Reading::Done(_, fault, _) if wire.owner == 0 => Some(fault),
            _ => None,
        }))
    }

    /// That a port of the current module is read, which is `variable`. If that is shared, it is also
    /// a port of each module on the way to its owner.
    pub fn note_connection(&mut self, variable: usize, is_shared: bool) {
        let mut module = self.module;
        loop {
            self.wiring.read.insert(Connection { module, is_shared, is_primed: false });
            match &self.modules[module].place {
                Some(it) if !self.is_inside(self.variables[variable].module, it.parent) => {
                    module = it.parent;
                }
                _ => return,
            }
        }
    }

    /// Also returns the connected ports of the current module that `build` has read.
    pub fn tracking<T>(
        &mut self,
        build: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Connections)> {
        let outer = std::mem::take(&mut self.wiring.read);
        let result = build(self);
        let mut read = std::mem::replace(&mut self.wiring.read, outer);
        self.wiring.read.extend(&read);
        read.retain(|it| it.module == self.module);
        Ok((result?, read))
    }

    /// For the operand of a prime.
    pub fn tracking_primed<T>(&mut self, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (result, read) = self.tracking(build)?;
        self.wiring.read.extend(read.into_iter().map(|it| Connection { is_primed: true, ..it }));
        Ok(result)
    }
}
