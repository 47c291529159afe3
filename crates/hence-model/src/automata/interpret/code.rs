//! Terms, statements and conditions on one record.

use hence_logic::{Environment, Span, Term};

use super::{Fault, Interpreter, Shortcut};
use crate::Field;
use crate::automata::{Computed, Condition, Difference, Read, Reset, Statement, VariableId};

/// A loop that goes round this often is given up.
const MOST_ROUNDS: usize = 1 << 24;

#[derive(Clone, Copy)]
pub enum Error {
    Index,
    Division,
}

impl Error {
    #[cold]
    fn at(self, span: Span) -> Fault {
        let message = match self {
            Self::Index => "an index is out of bounds",
            Self::Division => "division by zero",
        };
        Fault::error(message, span)
    }
}

impl<S: Shortcut> Environment<Read> for Interpreter<'_, S> {
    type Error = Error;

    #[inline]
    fn apply(&self, read: &Read, arguments: &[Term]) -> Result<i64, Error> {
        Ok(match *read {
            Read::Variable(variable) => self.field(variable, arguments)?.get(&self.record),
            Read::Index(length) => self.index(arguments[0], length)? as i64,
            Read::At { process, location } => (self.position(process) == location).into(),
        })
    }

    fn divide_by_zero(&self) -> Result<i64, Error> {
        Err(Error::Division)
    }
}

impl<S: Shortcut> Interpreter<'_, S> {
    fn index(&self, term: Term, length: usize) -> Result<usize, Error> {
        let index = self.rules.automata.terms.evaluate(term, self)?;
        usize::try_from(index).ok().filter(|&it| it < length).ok_or(Error::Index)
    }

    #[inline]
    fn field(&self, variable: VariableId, indices: &[Term]) -> Result<Field, Error> {
        let mut element = 0;
        if !indices.is_empty() {
            let dimensions = &self.rules.automata.variable(variable).dimensions;
            for (&term, &length) in indices.iter().zip(dimensions) {
                element = element * length + self.index(term, length)?;
            }
        }
        Ok(self.rules.variables[variable.index()].nth(element))
    }

    #[inline]
    fn value(&self, term: Term, span: Span) -> Result<i64, Fault> {
        self.rules.automata.terms.evaluate(term, self).map_err(|error| error.at(span))
    }

    pub fn compute(&mut self, computed: &Computed) -> Result<i64, Fault> {
        self.run(&computed.prelude, &mut Vec::new())?;
        self.value(computed.value, computed.span)
    }

    #[inline]
    pub(super) fn test(&mut self, condition: &Condition) -> Result<bool, Fault> {
        if !condition.prelude.is_empty() {
            self.run(&condition.prelude, &mut Vec::new())?;
        }
        Ok(self.value(condition.test, condition.span)? != 0)
    }

    /// Comes after its test.
    pub(super) fn constraints(
        &self,
        condition: &Condition,
        out: &mut Vec<Difference>,
    ) -> Result<(), Fault> {
        let value = |term| self.value(term, condition.span);
        for it in &condition.constraints {
            if value(it.when)? != 0 {
                let (left, right) = (value(it.left)? as u32, value(it.right)? as u32);
                let (bound, is_strict) = (value(it.bound)?, it.is_strict);
                out.push(Difference { left, right, bound, is_strict });
            }
        }
        Ok(())
    }

    /// If its test is true, adds the rest of it to `out`.
    pub(super) fn condition(
        &mut self,
        condition: &Condition,
        out: &mut Vec<Difference>,
    ) -> Result<bool, Fault> {
        let is_true = self.test(condition)?;
        if is_true {
            self.constraints(condition, out)?;
        }
        Ok(is_true)
    }

    /// Returns how many more blocks than the innermost one are to be left, if any is.
    pub(super) fn run(
        &mut self,
        statements: &[Statement],
        resets: &mut Vec<Reset>,
    ) -> Result<Option<usize>, Fault> {
        self.run_with(statements, resets, &mut { MOST_ROUNDS })
    }

    fn run_with(
        &mut self,
        statements: &[Statement],
        resets: &mut Vec<Reset>,
        rounds: &mut usize,
    ) -> Result<Option<usize>, Fault> {
        for statement in statements {
            let leaves = match *statement {
                Statement::Assign { variable, ref indices, value, span } => {
                    self.assign(variable, indices, value, span)?;
                    None
                }
                Statement::Reset { clock, from, value, span } => {
                    let [clock, from, value] = [clock, from, value].map(|it| self.value(it, span));
                    let reset = Reset { clock: clock? as u32, from: from? as u32, value: value? };
                    if reset.value < 0 {
                        return Err(match reset.from {
                            0 => Fault::error("a clock is assigned a negative number", span),
                            _ => Fault::limit("a clock cannot be set back by subtraction", span),
                        });
                    }
                    reset.append_to(resets);
                    None
                }
                Statement::If { test, ref then, ref otherwise, span } => {
                    let branch = if self.value(test, span)? != 0 { then } else { otherwise };
                    self.run_with(branch, resets, rounds)?
                }
                Statement::Block(ref inner) => {
                    self.run_with(inner, resets, rounds)?.and_then(|it| it.checked_sub(1))
                }
                Statement::Loop(ref inner, span) => loop {
                    if let Some(depth) = self.run_with(inner, resets, rounds)? {
                        break depth.checked_sub(1);
                    }
                    self.spend(span)?;
                    *rounds -= 1;
                    if *rounds == 0 {
                        return Err(Fault::limit(
                            "a loop has not ended after 16 million rounds",
                            span,
                        ));
                    }
                },
                Statement::Leave(depth) => Some(depth),
                Statement::Fail(ref message, span) => return Err(Fault::error(&**message, span)),
            };
            if leaves.is_some() {
                return Ok(leaves);
            }
        }
        Ok(None)
    }

    #[inline]
    fn assign(
        &mut self,
        id: VariableId,
        indices: &[Term],
        value: Term,
        span: Span,
    ) -> Result<(), Fault> {
        let field = self.field(id, indices).map_err(|error| error.at(span))?;
        let (value, variable) = (self.value(value, span)?, self.rules.automata.variable(id));
        if !variable.range.contains(value) {
            let (name, range) = (&variable.name, variable.range);
            let message =
                format!("{value} is outside the range {}..{} of `{name}`", range.low, range.high);
            return Err(Fault::error(message, span));
        }
        field.set(&mut self.record, value);
        Ok(())
    }
}
