//! Reading and writing arrays, which are lists of values or else single terms.

use hence_logic::fol::{Compound, Op, Sort};
use hence_logic::{Diagnostic, Span};

use super::faults::Cause;
use super::types::{Layout, is_listed};
use super::values::Value;
use super::{Flattener, Scope};
use crate::smv::Result;
use crate::smv::syntax::{Node, Type, TypeKind};

impl<'a> Flattener<'a> {
    pub(super) fn indexed(
        &mut self,
        node: &'a Node,
        pair: &'a [Node; 2],
        scope: Scope,
    ) -> Result<Value> {
        let (exprs, [whole, at]) = (self.exprs, pair);
        let index = self.value(at, scope)?;
        // An element may be declared by itself, with no array around it.
        if let Value::Number(index) = index
            && let Some(index) = exprs.as_number(index)
            && let Some(name) = self.referent(whole, scope, true)?
            && let Some(value) = self.entity(&format!("{name}[{index}]"), scope, node.span)?
        {
            return Ok(value);
        }
        match self.value(whole, scope)? {
            array @ Value::Array(..) => self.access(&array, &index, None, at.span),
            memory @ Value::Memory(..) => self.access(&memory, &index, None, node.span),
            word @ Value::Word(..) => {
                let error = self.mismatch("an array", &word, whole.span);
                Err(error.with_help("one bit of a word is written as in `w[3:3]`"))
            }
            other => Err(self.mismatch("an array", &other, whole.span)),
        }
    }

    fn access_listed(
        &mut self,
        (low, elements): (i64, &[Value]),
        at: &Value,
        new: Option<&Value>,
        span: Span,
    ) -> Result<Value> {
        let (exprs, index) = (self.exprs, self.as_integer(at, span)?);
        let high = low + elements.len() as i64 - 1;
        let outside = [exprs.less(index, exprs.int(low)), exprs.less(exprs.int(high), index)];
        self.fault(exprs.or(outside), Cause::Index, span);
        let tests = (low..=high).map(|position| exprs.equal(index, exprs.int(position)));
        let rows: Vec<_> = tests.zip(elements).collect();
        if let Some(new) = new {
            let all = rows.into_iter().map(|(test, old)| self.choose(test, new, old, span));
            return Ok(Value::Array(low, all.collect::<Result<_>>()?));
        }
        let (last, others) = rows.split_last().expect("an array has elements");
        others
            .iter()
            .try_rfold(last.1.clone(), |rest, &(test, it)| self.choose(test, it, &rest, span))
    }

    /// Reads an array, or writes to it if there is a `new` element.
    pub(super) fn access(
        &mut self,
        memory: &Value,
        at: &Value,
        new: Option<&Value>,
        span: Span,
    ) -> Result<Value> {
        let exprs = self.exprs;
        if let Value::Array(low, elements) = memory {
            return self.access_listed((*low, elements), at, new, span);
        }
        let &Value::Memory(memory, is_signed) = memory else {
            return Err(self.mismatch("an array", memory, span));
        };
        let Some(&Compound::Array { index, element }) = exprs.as_compound(exprs.sort(memory))
        else {
            unreachable!("a memory is an array");
        };
        let at = match (at, index) {
            (&Value::Number(at), Sort::Bits(_))
                if exprs.as_number(at).is_some_and(|it| index.has(it)) =>
            {
                exprs.number(exprs.as_number(at).expect("it is a number").clone(), index)
            }
            _ => self.encode_part(at, index, matches!(at, Value::Word(_, true)), span)?,
        };
        let result = match new {
            Some(new) => exprs
                .apply(Op::Store, &[memory, at, self.encode_part(new, element, is_signed, span)?]),
            None => exprs.apply(Op::Select, &[memory, at]),
        };
        Ok(Value::of(exprs, result, is_signed))
    }

    pub(super) fn constant_memory(
        &mut self,
        type_: &'a Type,
        element: &'a Node,
        scope: Scope,
    ) -> Result<Value> {
        let listed = match &type_.kind {
            TypeKind::Array(parts) if is_listed(parts) => Some(self.indices(&parts[0], scope)?),
            TypeKind::Of(variable) => match self.apart(|it| it.value(variable, scope))?.0 {
                Value::Array(low, all) => Some(low..=low + all.len() as i64 - 1),
                _ => None,
            },
            _ => None,
        };
        if let Some(indices) = listed {
            let (low, value) = (*indices.start(), self.value(element, scope)?);
            self.spend(indices.size_hint().0, type_.span)?;
            return Ok(Value::Array(low, indices.map(|_| value.clone()).collect()));
        }
        let Layout { sort, is_signed, .. } = self.layout(type_, scope)?;
        let Some(inner) = self.exprs.element_sort(sort) else {
            return Err(Diagnostic::at(type_.span, "expected an array over words or integers"));
        };
        let value = self.value(element, scope)?;
        let element = self.encode_part(&value, inner, is_signed, element.span)?;
        let memory = self.exprs.apply(Op::Constant(sort), &[element]);
        Ok(Value::Memory(memory, is_signed))
    }
}
