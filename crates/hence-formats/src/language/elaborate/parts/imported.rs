//! The ports of a model in another format, which are some of its variables under types of ours.

use hence_logic::fol::Expr;
use hence_model::system::extended::Time;
use hence_model::system::{Choice, Command, VariableId};

use crate::language::elaborate::values::{Type, Value};
use crate::language::elaborate::{
    Elaborator, Meaning, Result, Scope, refuse, refuse_with, unsupported,
};
use crate::language::syntax::{Member, Name, Role};

impl<'a> Elaborator<'a> {
    pub fn adopt_ports(&mut self) -> Result<()> {
        if self
            .focus
            .subject
            .placement
            .time
            .is_some_and(|it| it != Time::Discrete || self.system.timing.is_some())
        {
            return unsupported(
                self.top.name.span,
                "a model in another format can be a part only in discrete time",
            );
        }
        for member in self.members() {
            let Member::Variables(variables) = member else { continue };
            let ty = self.constant_type(&variables.binder.ty)?;
            for name in &variables.binder.names {
                if let Some(term) = &variables.value {
                    let wire = self.add_wire(name, variables, &ty, (term, 0, Scope::default()));
                    self.define(name, wire)?;
                    continue;
                }
                let own = match self.look_up(name, &Scope::default())? {
                    Meaning::Value(own) if own.cells.iter().all(|it| self.ids.contains_key(it)) => {
                        own
                    }
                    _ => {
                        return refuse(
                            name.span,
                            format!("the model has no variable `{}`", name.text),
                        );
                    }
                };
                let value = self.as_port(&own, &ty, variables.role == Role::Input, name)?;
                if variables.role == Role::Input {
                    self.set_free(self.ids[&own.cells[0]], name)?;
                }
                self.names.insert(name.text.clone(), Meaning::Value(value));
            }
        }
        Ok(())
    }

    /// An input must have all the values of `ty`, since the model is proved only for those that it has.
    fn as_port(&mut self, own: &Value, ty: &Type, is_input: bool, name: &Name) -> Result<Value> {
        let (exprs, cell) = (self.exprs, own.cells[0]);
        let domain = self.system.variable(self.ids[&cell]).domain.clone();
        let has = |number: i64| domain.contains(exprs, exprs.int(number)) == Expr::TRUE;
        let (cells, is_same) = match (&own.ty, ty) {
            (Type::Int(..), Type::Bool) => {
                (vec![exprs.not(exprs.equal(cell, exprs.int(0)))], !is_input || has(0) && has(1))
            }
            (Type::Int(..), Type::Data(data)) if ty.width() == 1 && data.recursion.is_none() => {
                let tag = |text: &String| data.constructors.iter().position(|it| it.name == *text);
                let tags = Vec::from_iter(
                    domain.members.iter().filter_map(|(number, text)| Some((*number, tag(text)?))),
                );
                let cases = tags.iter().fold(exprs.int(0), |rest, &(number, tag)| {
                    exprs.ite(exprs.equal(cell, exprs.int(number)), exprs.int(tag), rest)
                });
                let fits = tags.len() == domain.members.len() && !tags.is_empty();
                (vec![cases], fits && (!is_input || tags.len() == data.constructors.len()))
            }
            _ => {
                let (cells, fits) = self.try_as(own, ty, name.span)?;
                let is_covered = match &self.cells(ty)[..] {
                    [it] if it.sort == exprs.sort(cell) => {
                        (&it.domain.low, &it.domain.high) == (&domain.low, &domain.high)
                    }
                    _ => false,
                };
                (cells, self.bounds.trimmed(fits) == Expr::TRUE && (!is_input || is_covered))
            }
        };
        if !is_same {
            let message = format!(
                "the model's `{}` has other values than `{}`",
                name.text,
                self.describe(ty)
            );
            return refuse(name.span, message);
        }
        Ok(Value::new(ty.clone(), cells))
    }

    /// Lets the environment set a variable that nothing assigns. Otherwise it must be plain that it does.
    fn set_free(&mut self, id: VariableId, name: &Name) -> Result<()> {
        let (exprs, variable) = (self.exprs, self.system.variable(id).clone());
        let value_in =
            |command: &Command| command.assignments.iter().find(|it| it.0 == id).map(|it| it.1);
        let is_chosen = |command: &Command| {
            let choice = command.choices.iter().find(|it| Some(it.symbol) == value_in(command));
            choice.is_some_and(|it| {
                let known = exprs.conjuncts(variable.domain.contains(exprs, it.symbol));
                let rest =
                    exprs.conjuncts(command.guard).into_iter().filter(|part| !known.contains(part));
                (&it.domain.low, &it.domain.high) == (&variable.domain.low, &variable.domain.high)
                    && !exprs.free_variables(rest).contains(&it.symbol)
            })
        };
        let steps = || self.system.transitions.iter().map(|it| &it.command);
        let is_in_all = |&test: &Expr| {
            exprs.free_variables([test]).iter().all(|it| self.ids.contains_key(it))
                && steps().all(|it| exprs.conjuncts(it.guard).contains(&test))
        };
        let tests = steps().take(1).flat_map(|it| exprs.conjuncts(it.guard)).filter(is_in_all);
        let fairness = self.system.assumptions.iter().flat_map(|it| it.atoms()).copied();
        let limits = tests.chain(fairness).chain(self.system.constraints.iter().copied());
        let is_limited = variable.frozen
            || (exprs.free_variables(limits).iter())
                .any(|it| [variable.symbol, variable.next].contains(it));
        if !is_limited && steps().chain(&self.system.starts).all(is_chosen) {
            return Ok(());
        } else if is_limited || steps().any(|it| value_in(it).is_some()) {
            return refuse_with(
                name.span,
                format!("the model has a say in `{}`, so it is no input", name.text),
                "an input is a variable that the model neither assigns nor constrains",
            );
        }
        let choice = Choice { symbol: exprs.copy(variable.symbol), domain: variable.domain };
        for command in self
            .system
            .transitions
            .iter_mut()
            .map(|it| &mut it.command)
            .chain(&mut self.system.starts)
        {
            command.assignments.retain(|it| it.0 != id);
            command.assignments.push((id, choice.symbol));
            command.choices.push(choice.clone());
        }
        Ok(())
    }
}
