//! Expressions to values. What can go wrong in working one out is noted in the current step.

mod builtins;
mod classes;
mod collections;
mod events;
mod functions;
mod operators;
mod quantifiers;
mod states;
mod termination;
mod words;

use hence_logic::fol::{Expr, Sort};
use hence_logic::{Diagnostic, Span};

use super::values::{INT, Type, Value, places};
use super::{Cause, Elaborator, Meaning, Refusal, Result, Scope, refuse, refuse_with};
use crate::language::syntax::{Name, Term, TermKind};
pub use functions::Function;
pub use quantifiers::Bound;
pub use states::Abbreviation;

impl<'a> Elaborator<'a> {
    /// The `hint` gives a type to literals that have none of their own.
    pub fn term(
        &mut self,
        term: &'a Term,
        scope: &Scope<'a>,
        hint: Option<&Type>,
    ) -> Result<Value> {
        classes::require_storable(self.term_or_class(term, scope, hint)?, term.span)
    }

    pub fn term_or_class(
        &mut self,
        term: &'a Term,
        scope: &Scope<'a>,
        hint: Option<&Type>,
    ) -> Result<Value> {
        let value = self.nested(term.span, |this| this.evaluate(term, scope, hint))?;
        self.work += value.cells.len() / 32;
        Ok(value)
    }

    pub fn typed(&mut self, term: &'a Term, scope: &Scope<'a>, ty: &Type) -> Result<Vec<Expr>> {
        let value = self.term(term, scope, Some(ty))?;
        self.coerce(&value, ty, term.span)
    }

    pub fn integer(&mut self, term: &'a Term, scope: &Scope<'a>) -> Result<Expr> {
        Ok(self.typed(term, scope, &INT)?[0])
    }

    pub fn condition(&mut self, term: &'a Term, scope: &Scope<'a>) -> Result<Expr> {
        if let TermKind::Name(name) = &*term.kind {
            self.undeclared(name, scope, Type::Bool);
        }
        let value = self.term(term, scope, None)?;
        if self.is_foreign && matches!(value.ty, Type::Int(..)) {
            // Other formats keep truth values in integers.
            return Ok(self.exprs.not(self.exprs.equal(value.cells[0], self.exprs.int(0))));
        }
        let truth = self.coerce(&value, &Type::Bool, term.span)?[0];
        Ok(self.quoted(term, scope, truth))
    }

    fn evaluate(
        &mut self,
        term: &'a Term,
        scope: &Scope<'a>,
        hint: Option<&Type>,
    ) -> Result<Value> {
        use TermKind::*;
        let (exprs, span) = (self.exprs, term.span);
        if self.is_foreign
            && let Some(value) = self.foreign_term(term, scope)?
        {
            return Ok(value);
        }
        Ok(match &*term.kind {
            &Bool(value) => Value::truth(exprs.bool(value)),
            Integer(number) => {
                let value = Value::scalar(INT, exprs.int(number.clone()));
                match hint.filter(|hint| hint.is_bits()) {
                    Some(bits) => Value::new(bits.clone(), self.coerce(&value, bits, span)?),
                    None => value,
                }
            }
            Real(number) => Value::scalar(Type::Real, exprs.number(number.clone(), Sort::Real)),
            Name(name) => self.named(name, scope)?,
            Not(operand) => Value::truth(exprs.not(self.condition(operand, scope)?)),
            Negate(operand) | Complement(operand) => {
                let value = self.term(operand, scope, hint)?;
                self.unary(matches!(*term.kind, Negate(_)), value, operand.span)?
            }
            And(parts) => Value::truth(self.junction(true, parts, scope)?),
            Or(parts) => Value::truth(self.junction(false, parts, scope)?),
            &Binary(operator, ref left, ref right) => {
                self.binary(operator, left, right, scope, hint)?
            }
            Within(value, low, high) => {
                let number = self.term(value, scope, Some(&INT))?;
                if number.ty == Type::Real {
                    let [low, high] = [low, high].map(|end| self.typed(end, scope, &Type::Real));
                    let [low, value, high] = [low?[0], number.cells[0], high?[0]];
                    return Ok(Value::truth(
                        exprs.and([exprs.at_most(low, value), exprs.at_most(value, high)]),
                    ));
                }
                let value = self.coerce(&number, &INT, value.span)?[0];
                let range =
                    Type::Int(Some(self.integer(low, scope)?), Some(self.integer(high, scope)?));
                Value::truth(self.fits(None, &range, &[value]))
            }
            Is(value, constructor) => self.constructor_test(value, constructor, scope)?,
            If(condition, then, otherwise) => {
                let condition = match self.condition(condition, scope) {
                    // Between truth values it is an operator of the formula.
                    Err(Refusal { cause: Cause::Temporal, .. })
                        if self.in_formula
                            && self.apart(|it| it.term(then, scope, hint))?.0.ty != Type::Bool =>
                    {
                        self.embedded(condition, scope)?
                    }
                    plain => plain?,
                };
                let a = self.only_if(condition, |this| this.term(then, scope, hint))?;
                let widened = a.ty.widened();
                let hint = hint.or(Some(&widened));
                let b =
                    self.only_if(exprs.not(condition), |this| this.term(otherwise, scope, hint))?;
                super::values::require_values(&a.ty, then.span)?;
                let (ty, x, y) = self.unify(&a, &b, otherwise.span)?;
                let is_rounded = a.is_rounded || b.is_rounded;
                Value { is_rounded, ..Value::new(ty, self.either(condition, &x, &y)) }
            }
            Let(definitions, body) => {
                let scope = self.definitions(definitions, scope)?;
                self.term(body, &scope, hint)?
            }
            &Quantified { universal, ref binders, ref body } => {
                Value::truth(self.quantified(universal, binders, body, scope)?)
            }
            Call(name, arguments) => self.call(name, arguments, scope, span)?,
            ToBits(width, value) => {
                let (ty, operand) = (self.bits_type(width, scope)?, self.term(value, scope, None)?);
                self.low_bits(&operand, ty, value.span)?
            }
            Field(owner, name) if let Some(parts) = self.parts_named(owner, scope)? => {
                self.port_of(&parts, name)?
            }
            Field(owner, name) => match self.process_named(owner, scope)? {
                Some((process, index)) if self.processes[process].has_step(&name.text) => {
                    self.require_formula(name)?;
                    self.primed = Some(span);
                    Value::truth(self.is_step(process, index.as_ref(), name)?)
                }
                Some((process, index)) => {
                    let variable = self.local_named(process, name)?;
                    self.require_visible(self.processes[process].module, name)?;
                    self.read(variable, index.as_ref())
                }
                None => self.term(owner, scope, None).and_then(|owner| self.field(&owner, name))?,
            },
            At(owner, labels) => match self.process_named(owner, scope)? {
                Some((process, index)) => {
                    Value::truth(self.is_at(process, index.as_ref(), labels)?)
                }
                None => {
                    return self
                        .term(owner, scope, None)
                        .and(refuse(owner.span, "expected a process before `@`"));
                }
            },
            Prime(operand) => self.next_value(operand, scope, hint, span)?,
            Index(container, key) => self.index(container, key, scope)?,
            Update(map, key, element) => self.update(map, key, element, scope, hint)?,
            List(items) => self.list(items, scope, hint, span)?,
            Set(items) => self.set(items, scope, hint, span)?,
            Record(fields) => self.record(fields, scope, hint, span)?,
            &Comprehension { is_set, ref name, ref ty, ref body } => {
                self.comprehension(is_set, (name, ty), body, scope, hint)?
            }
            Prefix(..) | Infix(..) | LeadsTo(..) | Immediately(..) | Modal(..) => {
                return temporal(span);
            }
        })
    }

    pub fn definitions(
        &mut self,
        definitions: &'a [(Name, Term)],
        scope: &Scope<'a>,
    ) -> Result<Scope<'a>> {
        definitions.iter().try_fold(scope.clone(), |scope, (name, term)| {
            Ok(scope.with_value(name, self.term_or_class(term, &scope, None)?))
        })
    }

    fn junction(&mut self, is_and: bool, parts: &'a [Term], scope: &Scope<'a>) -> Result<Expr> {
        let exprs = self.exprs;
        // The conditions under which the next part is worked out.
        let (mut all, mut recent) = (Expr::TRUE, Vec::new());
        let mut values = Vec::new();
        for part in parts {
            let mark = self.step.events.len();
            let value = self.condition(part, scope)?;
            if self.step.events.len() > mark {
                all = exprs.and([all].into_iter().chain(recent.drain(..)));
                self.guard_since(mark, all);
            }
            recent.push(if is_and { value } else { exprs.not(value) });
            values.push(value);
        }
        Ok(if is_and { exprs.and(values) } else { exprs.or(values) })
    }

    pub(super) fn named(&mut self, name: &'a Name, scope: &Scope<'a>) -> Result<Value> {
        if let Some(value) = self.undeclared(name, scope, INT) {
            return Ok(value);
        } else if name.text == "time" && self.find("time", scope).is_none() {
            return self.time(name);
        } else if let Some(&cell) = self.cells.as_ref().and_then(|it| it.get(&name.text))
            && self.find(&name.text, scope).is_none()
            && let Some(ty) = self.type_of_sort(self.exprs.sort(cell))
        {
            return Ok(Value::scalar(ty, cell));
        }
        match self.look_up(name, scope)? {
            Meaning::Value(value) => Ok(value),
            Meaning::Variable(variable, index) => {
                if self.wiring.definitions.contains(&variable) {
                    self.note_connection(variable, false);
                }
                Ok(self.read(variable, index.as_ref()))
            }
            Meaning::Abbreviation(term) => self.abbreviation(term, name),
            Meaning::Wire(wire) => self.wire(wire, name),
            Meaning::Alias(variable, index) => {
                self.note_connection(variable, true);
                Ok(self.read(variable, index.as_ref()))
            }
            Meaning::Hidden => self.hidden(name),
            Meaning::Part(_) => refuse_with(
                name.span,
                format!("`{}` is a part, not a value", name.text),
                "`a.y` is the port `y` of the part `a`",
            ),
            Meaning::Fixpoint(_) => temporal(name.span),
            Meaning::Function(_) | Meaning::Constructor(..) => {
                self.call(name, &[], scope, name.span)
            }
            Meaning::Process(_) => refuse_with(
                name.span,
                format!("`{}` is a process, not a value", name.text),
                "`P@label` says where a process is, and `P.x` is its variable",
            ),
        }
    }

    fn field(&mut self, owner: &Value, name: &Name) -> Result<Value> {
        match &owner.ty {
            Type::Record(fields)
                if let Some(at) = fields.iter().position(|it| it.0 == name.text) =>
            {
                return Ok(Value::new(
                    fields[at].1.clone(),
                    owner.cells[places(fields)[at].clone()].into(),
                ));
            }
            Type::Data(data) => {
                for (tag, constructor) in data.constructors.iter().enumerate() {
                    if let Some(at) = constructor.fields.iter().position(|it| it.0 == name.text) {
                        let message = format!(
                            "the value is no `{}`, so it has no `{}`",
                            constructor.name, name.text
                        );
                        self.fault_unless(
                            self.is_built_by(data, tag, &owner.cells),
                            message,
                            name.span,
                        );
                        return Ok(self.data_field(data, tag, at, &owner.cells));
                    }
                }
            }
            _ => {}
        }
        Err(self.no_field(&owner.ty, name).into())
    }

    pub fn no_field(&self, ty: &Type, name: &Name) -> Diagnostic {
        let known: Vec<&str> = match ty {
            Type::Record(fields) => fields.iter().map(|field| field.0.as_str()).collect(),
            Type::Data(data) => {
                data.constructors.iter().flat_map(|it| &it.fields).map(|it| it.0.as_str()).collect()
            }
            _ => Vec::new(),
        };
        name.not_found(format!("`{}` has no field `{}`", self.describe(ty), name.text), known)
    }

    fn constructor_test(
        &mut self,
        term: &'a Term,
        name: &Name,
        scope: &Scope<'a>,
    ) -> Result<Value> {
        let Some(Meaning::Constructor(data, tag)) = self.find(&name.text, scope) else {
            // It may be a symbol, or belong to a type that a part has declared.
            let value = self.term(term, scope, None)?;
            if let Type::Data(data) = &value.ty
                && let Some(tag) = data.constructors.iter().position(|it| it.name == name.text)
            {
                return Ok(Value::truth(self.is_built_by(data, tag, &value.cells)));
            }
            self.look_up(name, scope)?;
            return refuse(name.span, format!("`{}` is no constructor", name.text));
        };
        let cells = self.typed(term, scope, &Type::Data(data.clone()))?;
        Ok(Value::truth(self.is_built_by(&data, tag, &cells)))
    }
}

/// Sends the caller to look for a formula.
fn temporal<T>(span: Span) -> Result<T> {
    let diagnostic = Diagnostic::at(span, "a temporal operator cannot be used here")
        .with_help("it belongs in a `property` or an `assume`, outside any comparison");
    Err(Refusal { diagnostic, cause: Cause::Temporal })
}
