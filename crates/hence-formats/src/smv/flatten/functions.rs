//! `next`, the built-in functions, and the uninterpreted ones of `FUN`.

use hence_logic::fol::{BitOp, IBig, Op, Sort, SymbolId};
use hence_logic::{Diagnostic, Span};
use hence_model::system::Domain;

use super::faults::Cause;
use super::names::Entity;
use super::types::Layout;
use super::values::{Value, width};
use super::{Flattener, Scope};
use crate::smv::syntax::{FUNCTIONS, Node, Type};
use crate::smv::{Result, limits};
use crate::spelling;

/// It is the same at every step.
pub struct Function {
    symbol: SymbolId,
    parameters: Vec<Layout>,
    result: Layout,
}

impl<'a> Flattener<'a> {
    pub(super) fn function(
        &mut self,
        name: &'a Node,
        parameters: &'a [Type],
        result: &'a Type,
        instance: usize,
    ) -> Result<()> {
        let (full, scope) = (self.constant_path(name, instance)?, Scope::of(instance));
        let parameters =
            parameters.iter().map(|it| self.layout(it, scope)).collect::<Result<Vec<_>>>()?;
        let (sorts, result) =
            (parameters.iter().map(|it| it.sort).collect(), self.layout(result, scope)?);
        let symbol = self.exprs.declare(&full, sorts, result.sort);
        self.add(full, Entity::Function(Function { symbol, parameters, result }.into()), name.span)
    }

    pub(super) fn application(
        &mut self,
        name: &'a Node,
        arguments: &'a [Node],
        scope: Scope,
        span: Span,
    ) -> Result<Value> {
        let (exprs, full) = (self.exprs, self.referent(name, scope, true)?.unwrap_or_default());
        let Some(Entity::Function(function)) = self.entities.get(&full).cloned() else {
            let name = name.spelling().unwrap_or(full);
            let error = Diagnostic::at(span, format!("the function `{name}` is not supported"));
            let known = FUNCTIONS.map(|it| it.0).into_iter().chain(["count"]);
            return Err(spelling::suggest(error, &name, known));
        };
        if arguments.len() != function.parameters.len() {
            return Err(miscount(&full, function.parameters.len(), span));
        }
        let mut codes = Vec::new();
        for (argument, layout) in arguments.iter().zip(&function.parameters) {
            let value = self.value(argument, scope)?;
            let [code, misfit] = self.encode(&value, layout, argument.span)?;
            self.fault(misfit, Cause::Range, argument.span);
            codes.push(code);
        }
        let mut code = exprs.apply(Op::Apply(function.symbol), &codes);
        // Wrapping round gives just the functions into a range, and takes no quantifier.
        if let Domain { low: Some(low), high: Some(high), .. } = &function.result.domain {
            let offset = exprs.apply(Op::Modulo, &[code, exprs.int(high - low + 1u8)]);
            self.oracle.declare(offset, &Domain::between(0, high - low));
            code = exprs.add(offset, exprs.int(low.clone()));
        } else {
            self.oracle.declare(code, &Domain::default());
        }
        Ok(self.decode(code, &function.result))
    }

    pub(super) fn call(
        &mut self,
        name: &str,
        arguments: &'a [Node],
        scope: Scope,
        span: Span,
    ) -> Result<Value> {
        match (name, arguments) {
            ("next", [_]) if scope.is_next => Err(Diagnostic::at(span, "`next` cannot be nested")),
            ("next", [inner]) => {
                self.effects.next.get_or_insert(span);
                self.value(inner, Scope { is_next: true, ..scope })
            }
            (
                "extend" | "resize" | "uwconst" | "swconst" | "unsigned word" | "signed word",
                [a, bits],
            ) => self.sized(name, a, bits, scope),
            _ => {
                let values = self.values(arguments, scope)?;
                self.apply(name, &values, span)
            }
        }
    }

    fn sized(&mut self, name: &str, a: &'a Node, bits: &'a Node, scope: Scope) -> Result<Value> {
        let (exprs, is_signed) = (self.exprs, name.starts_with('s'));
        if matches!(name, "extend" | "resize") {
            let value = self.value(a, scope)?;
            let (word, is_signed) = self.word(&value, a.span)?;
            let new = match name {
                "extend" => width(exprs, word) + self.bit_count(bits, scope)?,
                _ => self.width(bits, scope)?,
            };
            limits::WIDTH.check(new as usize, bits.span)?;
            return Ok(Value::Word(self.resize(word, is_signed, new), is_signed));
        }
        let width = self.width(bits, scope)?;
        let integer = if name.ends_with("const") {
            let (value, count) = (self.constant(a, scope)?, IBig::ONE << width as usize);
            let low = if is_signed { -(&count >> 1) } else { IBig::ZERO };
            if value < low || value >= &low + count {
                return Err(Diagnostic::at(
                    a.span,
                    "the value does not fit in the width of the word",
                ));
            }
            exprs.int(value)
        } else {
            self.integer(a, scope)?
        };
        Ok(Value::Word(self.bits(BitOp::FromInt(width), &[integer]), is_signed))
    }

    fn apply(&mut self, name: &str, values: &[Value], span: Span) -> Result<Value> {
        let exprs = self.exprs;
        let bit = |value: u8| exprs.number(value, Sort::Bits(1));
        Ok(match (name, values) {
            ("count", _) => {
                let mut ones = Vec::new();
                for value in values {
                    ones.push(exprs.ite(self.truth(value, span)?, exprs.int(1), exprs.int(0)));
                }
                Value::Number(exprs.apply(Op::Add, &ones))
            }
            ("abs", [a]) => {
                let zero = match *a {
                    Value::Word(a, is_signed) => {
                        Value::Word(exprs.number(0, exprs.sort(a)), is_signed)
                    }
                    _ => Value::Number(exprs.int(0)),
                };
                let negated = self.unary("-", a, span)?;
                self.if_less([a, &zero], [&negated, a], span)?
            }
            ("min", [a, b]) => self.if_less([a, b], [a, b], span)?,
            ("max", [a, b]) => self.if_less([a, b], [b, a], span)?,
            ("bool", &[Value::Word(a, _)]) if width(exprs, a) == 1 => {
                Value::Bool(exprs.equal(a, bit(1)))
            }
            ("bool", [a]) => {
                Value::Bool(exprs.not(exprs.equal(self.whole_number(a, span)?, exprs.int(0))))
            }
            ("floor", [a]) => {
                Value::Number(exprs.apply(Op::Floor, &[exprs.real(self.number(a, span)?)]))
            }
            ("signed" | "unsigned", [a]) => Value::Word(self.word(a, span)?.0, name == "signed"),
            ("sizeof", [a]) => Value::Number(exprs.int(width(exprs, self.word(a, span)?.0))),
            ("toint", [a]) => Value::Number(self.as_integer(a, span)?),
            ("word1", [a]) => Value::Word(exprs.ite(self.truth(a, span)?, bit(1), bit(0)), false),
            ("READ", [memory, at]) => self.access(memory, at, None, span)?,
            ("WRITE", [memory, at, new]) => self.access(memory, at, Some(new), span)?,
            _ => return Err(misuse(name, span)),
        })
    }

    fn if_less(
        &mut self,
        [a, b]: [&Value; 2],
        [then, otherwise]: [&Value; 2],
        span: Span,
    ) -> Result<Value> {
        let is_less = self.binary("<", a, b, span)?;
        let is_less = self.truth(&is_less, span)?;
        self.choose(is_less, then, otherwise, span)
    }
}

fn miscount(name: &str, count: usize, span: Span) -> Diagnostic {
    Diagnostic::at(span, format!("`{name}` takes {}", spelling::count(count, "argument")))
}

fn misuse(name: &str, span: Span) -> Diagnostic {
    match FUNCTIONS.iter().find(|it| it.0 == name) {
        Some(&(_, count)) => miscount(name, count, span),
        None => Diagnostic::at(span, "`init` stands only on the left of `:=`"),
    }
}
