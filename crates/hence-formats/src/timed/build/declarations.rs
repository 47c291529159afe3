//! Declarations of variables, constants and types.

use hence_logic::{Diagnostic, Span};
use hence_model::automata::Role;

use super::places::{Layout, Place};
use super::{Builder, Meaning, Type, Value};
use crate::timed::syntax::{Declaration, Declarator, Expr, Initialiser, Name, Parameter};
use crate::timed::{Result, error};

/// How a template takes a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Reference,
    /// By value, and it may be assigned.
    Variable,
    /// By value, and nothing assigns it.
    Unchanging,
}

impl Builder {
    /// Declares names outside functions. `prefix` goes before them in traces, and `replacement` may
    /// give another value for a constant integer.
    pub fn declare(
        &mut self,
        declaration: &Declaration,
        prefix: &str,
        mut replacement: impl FnMut(&Name) -> Option<i64>,
    ) -> Result<()> {
        self.pool.release();
        self.declare_each(declaration, |builder, declarator, ty, is_constant| {
            let Declarator { name, initial, .. } = declarator;
            let shown = format!("{prefix}{}", name.text);
            let span = name.span;
            match initial {
                Some(Initialiser::Expr(expr)) if is_constant && ty.range().is_some() => builder
                    .fixed(name, &ty, expr.span, |builder| match replacement(name) {
                        Some(value) => Ok(Value::Term(builder.terms().int(value))),
                        None => builder.value(expr),
                    }),
                Some(initial) => {
                    builder.variable(&shown, &ty, is_constant, span, |builder, place| {
                        builder.initialise(place, initial)
                    })
                }
                None if is_constant => error(span, "a constant needs a value"),
                None => {
                    if ty.element().range().is_some_and(|range| !range.contains(0)) {
                        let message = format!("`{}` starts at 0, outside its range", name.text);
                        builder.warn(Diagnostic::at(span, message));
                    }
                    let layout = Layout { role: Role::State, admits_zero: true, span };
                    builder.allocate(&shown, &ty, layout).map(Meaning::Place)
                }
            }
        })
    }

    /// Binds each name to its type if that is what is declared, and else to its `meaning`.
    fn declare_each(
        &mut self,
        declaration: &Declaration,
        mut meaning: impl FnMut(&mut Self, &Declarator, Type, bool) -> Result<Meaning>,
    ) -> Result<()> {
        let (base, is_constant) = self.type_of(&declaration.ty)?;
        for declarator in &declaration.declarators {
            let name = &declarator.name;
            self.spend(1, name.span)?;
            let ty = self.array_of(base.clone(), &declarator.dimensions)?;
            let meaning = if declaration.is_typedef {
                Meaning::Type { ty, is_constant }
            } else {
                if *ty.element() == Type::Real && !is_constant && self.calls.is_empty() {
                    let message = format!("the value of `{}` is not tracked", name.text);
                    let help =
                        "doubles and hybrid clocks may be assigned, but nothing may read them";
                    self.warn(Diagnostic::at(name.span, message).with_help(help));
                }
                meaning(self, declarator, ty, is_constant)?
            };
            self.bind(name, meaning)?;
        }
        Ok(())
    }

    /// A constant integer or boolean.
    fn fixed(
        &mut self,
        name: &Name,
        ty: &Type,
        span: Span,
        value: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Meaning> {
        let value = self.evaluated(span, |builder| {
            let value = value(builder)?;
            builder.converted(ty, value, span)
        })?;
        if let Some(range) = ty.range().filter(|range| !range.contains(value)) {
            let range = format!("{}..{}", range.low, range.high);
            return error(span, format!("{value} is outside the range {range} of `{}`", name.text));
        }
        Ok(Meaning::Term(self.terms().int(value)))
    }

    /// A variable or a constant table, whose initial value is what `fill` stores in it.
    fn variable(
        &mut self,
        name: &str,
        ty: &Type,
        is_constant: bool,
        span: Span,
        fill: impl FnOnce(&mut Self, &Place) -> Result<()>,
    ) -> Result<Meaning> {
        let first = self.automata.variables.len();
        let role = if is_constant { Role::Constant } else { Role::State };
        let place = self.allocate(name, ty, Layout { role, admits_zero: false, span })?;
        self.initialised(first, span, !is_constant, |builder| fill(builder, &place))?;
        Ok(Meaning::Place(Place { is_constant, ..place }))
    }

    /// Declares a parameter of a template, given an argument that needs no code.
    pub fn bind_parameter(
        &mut self,
        prefix: &str,
        parameter: &Parameter,
        passing: Passing,
        (argument, span): (Value, Span),
    ) -> Result<()> {
        let (name, typed) = (&parameter.declarator.name, self.parameter_type(parameter)?);
        let (ty, is_constant) = (&typed.0, typed.1);
        let meaning = if (passing == Passing::Reference
            || matches!(ty.element(), Type::Clock | Type::Channel { .. }))
            && let Some(place) = Self::reference(&typed, &argument, span)?
        {
            Meaning::Place(place)
        } else if ty.range().is_some() && (is_constant || passing == Passing::Unchanging) {
            self.fixed(name, ty, span, |_| Ok(argument))?
        } else {
            let shown = format!("{prefix}{}", name.text);
            self.variable(&shown, ty, is_constant, span, |builder, place| {
                builder.store(place, argument, span)
            })?
        };
        self.bind(name, meaning)
    }

    /// The argument of a template: a place with constant indices, or a literal.
    pub fn argument(&mut self, expr: &Expr, is_reference: bool) -> Result<Value> {
        let (code, value) = self.unit(|builder| builder.value(expr))?;
        match value {
            // It is worked out once, and so must be a constant.
            Value::Place(Place { ty, .. })
                if !code.is_empty() && (is_reference || ty.range().is_none()) =>
            {
                if matches!(ty.element(), Type::Clock | Type::Channel { .. }) {
                    return error(expr.span, "the indices of this argument must be constants");
                }
                let table = self.variable("", &ty, true, expr.span, |builder, place| {
                    let value = builder.value(expr)?;
                    builder.store(place, value, expr.span)
                })?;
                let Meaning::Place(table) = table else { unreachable!("a variable is a place") };
                Ok(Value::Place(table))
            }
            Value::Place(place) if is_reference || place.ty.range().is_none() => {
                if place.indices.iter().any(|&index| self.literal(index).is_none()) {
                    return error(expr.span, "the indices of this argument must be constants");
                }
                let (checks, ()) = self.capture(|builder| {
                    builder.check_indices(&place, expr.span);
                    Ok(())
                })?;
                if !checks.is_empty() {
                    return error(expr.span, "an index of this argument is out of bounds");
                }
                let is_data = !matches!(place.ty.element(), Type::Clock | Type::Channel { .. });
                if is_data && !is_reference && !place.is_constant {
                    return error(expr.span, "expected a constant");
                }
                Ok(Value::Place(place))
            }
            Value::Real => Ok(value),
            _ => {
                let value = self.constant(expr)?;
                Ok(Value::Term(self.terms().int(value)))
            }
        }
    }

    /// Declares names inside a function or an update.
    pub(super) fn declare_local(&mut self, declaration: &Declaration) -> Result<()> {
        self.declare_each(declaration, |builder, declarator, ty, is_constant| {
            let Declarator { name, initial, .. } = declarator;
            if let Some(Initialiser::Expr(expr)) = initial {
                let value = builder.operand(expr)?;
                let writes = builder.calls.last().map(|call| &call.function.writes);
                let is_assigned = writes.is_none_or(|writes| writes.names.contains(&name.text));
                let is_calm = writes.is_some_and(|writes| !writes.is_any);
                let usage = Usage { is_constant, is_assigned, is_calm };
                return builder.local(name, &ty, usage, value, expr.span);
            }
            let (admits_zero, span) = (initial.is_none(), name.span);
            let layout = Layout { role: Role::Scratch, admits_zero, span };
            let place = builder.allocate(&name.text, &ty, layout)?;
            match initial {
                Some(initial) => builder.initialise(&place, initial)?,
                None => builder.clear(&place, span)?,
            }
            Ok(Meaning::Place(Place { is_constant, ..place }))
        })
    }

    /// A local variable or a value parameter. Where it can, it is only another name for `value`.
    pub(super) fn local(
        &mut self,
        name: &Name,
        ty: &Type,
        Usage { is_constant, is_assigned, is_calm }: Usage,
        value: Value,
        span: Span,
    ) -> Result<Meaning> {
        let mut value = self.load(value);
        if is_constant || !is_assigned {
            if let Some(range) = ty.range() {
                let term = self.converted(ty, value, span)?;
                let facts = self.facts(term);
                let is_steady = is_calm && !facts.can_fail && self.is_small(term);
                if range.includes(facts.range) && (is_steady || self.literal(term).is_some()) {
                    return Ok(Meaning::Term(term));
                }
                value = Value::Term(term);
            } else if let Value::Place(place) = &value
                && is_calm
                && place.ty == *ty
            {
                let mut alias = Place { is_constant: true, ..place.clone() };
                self.share_indices(&mut alias, span);
                self.check_indices(&alias, span);
                return Ok(Meaning::Place(alias));
            }
        }
        let layout = Layout { role: Role::Scratch, admits_zero: false, span: name.span };
        let place = self.allocate(&name.text, ty, layout)?;
        self.store(&place, value, span)?;
        Ok(Meaning::Place(Place { is_constant, ..place }))
    }
}

/// What happens to a local variable while it lives.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub is_constant: bool,
    pub is_assigned: bool,
    /// Nothing at all is assigned.
    pub is_calm: bool,
}
