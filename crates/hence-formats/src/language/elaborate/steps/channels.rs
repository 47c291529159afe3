//! `send` and `receive`.

use std::rc::Rc;

use hence_logic::fol::Expr;

use super::places::Place;
use crate::language::elaborate::values::{Buffer, Channel, Type, Value};
use crate::language::elaborate::{Elaborator, Result, Scope, refuse};
use crate::language::syntax::{Statement, StatementKind, Term};

/// A channel, as a statement names it.
pub struct Port {
    pub place: Place,
    pub channel: Rc<Channel>,
}

impl Port {
    pub fn is_rendezvous(&self) -> bool {
        self.channel.buffer == Buffer::Rendezvous
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn port(&mut self, term: &'a Term, scope: &Scope<'a>) -> Result<Port> {
        let place = self.place(term, scope)?;
        match place.ty.clone() {
            Type::Channel(channel) => Ok(Port { place, channel }),
            ty => refuse(term.span, format!("expected a channel, found `{}`", self.describe(&ty))),
        }
    }

    /// Runs a `send` or a `receive` by itself, which for a rendezvous waits for ever.
    pub(super) fn transfer(
        &mut self,
        port: &Port,
        statement: &'a Statement,
        scope: &Scope<'a>,
    ) -> Result<()> {
        match &statement.kind {
            StatementKind::Send { message, .. } => self.send(port, message, scope),
            StatementKind::Receive { target, .. } => self.receive(port, target, scope),
            _ => unreachable!("only these have a port"),
        }
    }

    fn send(&mut self, port: &Port, message: &'a Term, scope: &Scope<'a>) -> Result<()> {
        let (exprs, cells) = (self.exprs, self.load(&port.place).cells);
        self.wait_for(match port.channel.buffer {
            Buffer::Rendezvous => Expr::FALSE,
            Buffer::Slots(count) => exprs.less(cells[0], exprs.int(count)),
            Buffer::Sequence(Some(capacity)) => exprs.less(self.length(&cells), capacity),
            Buffer::Sequence(None) => Expr::TRUE,
        });
        let message = self.typed(message, scope, &port.channel.message)?;
        let longer = match port.channel.buffer {
            Buffer::Rendezvous => return Ok(()),
            Buffer::Slots(_) => {
                let slots = cells[1..].chunks(message.len()).enumerate();
                let filled = slots.flat_map(|(at, old)| {
                    self.either(exprs.equal(cells[0], exprs.int(at)), &message, old)
                });
                [exprs.add(cells[0], exprs.int(1))].into_iter().chain(filled).collect()
            }
            Buffer::Sequence(_) => self.append(&cells, &message),
        };
        let is_lost = self.is_lost(&port.channel);
        self.put(&port.place, &self.either(is_lost, &cells, &longer));
        Ok(())
    }

    pub(super) fn is_lost(&mut self, channel: &Channel) -> Expr {
        if channel.lossy { self.choose("lost", &Type::Bool).cells[0] } else { Expr::FALSE }
    }

    fn receive(&mut self, port: &Port, target: &'a Term, scope: &Scope<'a>) -> Result<()> {
        let (exprs, ty, cells) = (self.exprs, &port.channel.message, self.load(&port.place).cells);
        let (length, message, rest) = match port.channel.buffer {
            Buffer::Rendezvous => (exprs.int(0), self.default(ty), Vec::new()),
            Buffer::Slots(_) => {
                let (message, others) = cells[1..].split_at(ty.width());
                let rest =
                    [&[exprs.add(cells[0], exprs.int(-1))], others, &self.default(ty)].concat();
                (cells[0], message.to_vec(), rest)
            }
            Buffer::Sequence(_) => {
                (self.length(&cells), self.nth(&cells, exprs.int(0)), self.tail(&cells))
            }
        };
        self.wait_for(exprs.less(exprs.int(0), length));
        self.deliver(&Value::new(ty.clone(), message), target, scope)?;
        self.put(&port.place, &rest);
        Ok(())
    }

    pub(super) fn deliver(
        &mut self,
        message: &Value,
        target: &'a Term,
        scope: &Scope<'a>,
    ) -> Result<()> {
        let place = self.place(target, scope)?;
        self.assign(&place, message, target.span)
    }
}
