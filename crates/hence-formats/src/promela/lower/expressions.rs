//! Expressions to terms. Arithmetic is that of a C `int` of 32 bits that wraps around.

use std::ops::RangeInclusive;

use hence_logic::{Arithmetic, Diagnostic, Infix, Node, Span, Term};
use hence_model::{Mark, Query};

use super::Lowerer;
use super::names;
use super::types::INT;
use crate::promela::Result;
use crate::promela::syntax::{
    Binary, Expression, Name, Operation, Probe, Question, Receive, Reference, Remote, Role, Unary,
};
use crate::spelling;

impl Lowerer<'_> {
    pub(super) fn number(&mut self, expression: &Expression) -> Result<Term> {
        let term = self.term(expression)?;
        Ok(self.program.terms.number(term))
    }

    pub(super) fn condition(&mut self, expression: &Expression) -> Result<Term> {
        let term = self.term(expression)?;
        Ok(self.program.terms.truth(term))
    }

    /// The value of a constant expression, which is `what` and must lie in `range`. As in SPIN, a
    /// lone variable stands for the literal that it is initialised with.
    pub(super) fn constant_in(
        &mut self,
        expression: &Expression,
        range: RangeInclusive<usize>,
        what: &str,
    ) -> Result<usize> {
        let term = self.number(expression)?;
        let value = match self.program.terms.node(term) {
            Node::Int(value) => Some(*value),
            Node::Apply(Query::Read(variable), _) => self.constants.get(variable).copied(),
            _ => None,
        };
        let error = |must| Diagnostic::at(expression.span, format!("{what} must be {must}"));
        let value = value.ok_or_else(|| error("a constant".into()))?;
        let fitting = usize::try_from(value).ok().filter(|value| range.contains(value));
        fitting
            .ok_or_else(|| error(format!("from {} to {}, not {value}", range.start(), range.end())))
    }

    fn term(&mut self, expression: &Expression) -> Result<Term> {
        let span = expression.span;
        Ok(match &*expression.kind {
            Operation::Number(value) => self.program.terms.int(*value),
            Operation::Reference(reference) => self.value_of(reference)?,
            Operation::Unary(operator, operand) => self.unary(*operator, operand)?,
            Operation::Binary(operator, [left, right]) => {
                let (left, right) = (self.number(left)?, self.number(right)?);
                self.binary(*operator, left, right)
            }
            Operation::And(operands) => {
                let operands = self.conditions(operands)?;
                self.program.terms.and(operands)
            }
            Operation::Or(operands) => {
                let operands = self.conditions(operands)?;
                self.program.terms.or(operands)
            }
            Operation::Conditional([condition, then, otherwise]) => {
                let condition = self.condition(condition)?;
                let (then, otherwise) = (self.number(then)?, self.number(otherwise)?);
                self.program.terms.ite(condition, then, otherwise)
            }
            Operation::Infix(Infix::Implies, [premise, conclusion]) => {
                let (premise, conclusion) = (self.condition(premise)?, self.condition(conclusion)?);
                self.program.terms.implies(premise, conclusion)
            }
            Operation::Infix(Infix::Iff, [left, right]) => {
                let sides = [self.condition(left)?, self.condition(right)?];
                let [left, right] = sides.map(|side| self.program.terms.number(side));
                self.program.terms.equal(left, right)
            }
            Operation::Prefix(..) | Operation::Infix(..) => {
                return Err(Diagnostic::at(span, "a temporal formula cannot be used as a value")
                    .with_help("combine formulas with `!`, `&&`, `||`, `->` or `<->`"));
            }
            Operation::Probe(probe, channel) => self.probe(*probe, channel)?,
            Operation::Poll(receive) => self.poll(receive)?,
            Operation::Run(_) => self.started_process(span)?,
            Operation::Timeout => self.program.terms.apply(Query::Timeout, []),
            Operation::NonProgress => self.non_progress(span)?,
            Operation::Ask(question, process) => {
                let query = match question {
                    Question::Enabled => Query::Enabled,
                    Question::Location => Query::LocationNumber,
                    Question::Priority => Query::Priority,
                };
                let process = self.number(process)?;
                self.program.terms.apply(query, [process])
            }
            Operation::RemoteLabel(remote, label) => self.remote_label(remote, label)?,
            Operation::RemoteVariable(remote, variable) => {
                self.remote_variable(remote, variable)?
            }
        })
    }

    pub(super) fn conditions<'e>(
        &mut self,
        operands: impl IntoIterator<Item = &'e Expression>,
    ) -> Result<Vec<Term>> {
        operands.into_iter().map(|operand| self.condition(operand)).collect()
    }

    fn value_of(&mut self, reference: &Reference) -> Result<Term> {
        if let Some(value) = self.mtype_value(reference) {
            return Ok(self.program.terms.int(value));
        }
        Ok(match (reference.bare(), self.last) {
            (Some("_pid"), _) => self.own_pid(reference.span)?,
            (Some("_nr_pr"), _) => self.program.terms.apply(Query::Processes, []),
            (Some("_last"), Some(last)) => self.program.terms.apply(Query::Read(last), []),
            (Some("_priority"), _) => {
                let pid = self.own_pid(reference.span)?;
                self.program.terms.apply(Query::Priority, [pid])
            }
            _ => {
                let cell = self.cell(reference)?;
                self.read(cell)
            }
        })
    }

    /// The values of the arguments of a send or a `run`, among which a structure is many.
    pub(super) fn values(&mut self, arguments: &[Expression]) -> Result<Vec<Term>> {
        let mut values = Vec::new();
        for argument in arguments {
            match &*argument.kind {
                Operation::Reference(reference)
                    if self.mtype_value(reference).is_none()
                        && !reference.bare().is_some_and(names::is_predefined) =>
                {
                    values.extend(self.cells(reference)?.into_iter().map(|cell| self.read(cell)));
                }
                _ => values.push(self.number(argument)?),
            }
        }
        Ok(values)
    }

    pub(super) fn own_pid(&mut self, span: Span) -> Result<Term> {
        if self.context.role != Some(Role::Process) {
            return Err(Diagnostic::at(span, "only a process has a `_pid` and a `_priority`"));
        }
        Ok(self.program.terms.apply(Query::Pid, []))
    }

    fn unary(&mut self, operator: Unary, operand: &Expression) -> Result<Term> {
        let (arithmetic, left) = match operator {
            Unary::Not => {
                let operand = self.condition(operand)?;
                return Ok(self.program.terms.not(operand));
            }
            Unary::Negate => (Arithmetic::Subtract, 0),
            Unary::Complement => (Arithmetic::BitXor, -1),
        };
        let (left, right) = (self.program.terms.int(left), self.number(operand)?);
        Ok(self.arithmetic(arithmetic, left, right))
    }

    fn binary(&mut self, operator: Binary, left: Term, right: Term) -> Term {
        let terms = &mut self.program.terms;
        match operator {
            Binary::Arithmetic(operator) => self.arithmetic(operator, left, right),
            Binary::Equal => terms.equal(left, right),
            Binary::NotEqual => {
                let equal = terms.equal(left, right);
                terms.not(equal)
            }
            Binary::Less => terms.less(left, right),
            Binary::AtMost => terms.at_most(left, right),
            Binary::Greater => terms.less(right, left),
            Binary::AtLeast => terms.at_most(right, left),
        }
    }

    fn arithmetic(&mut self, operator: Arithmetic, left: Term, mut right: Term) -> Term {
        use Arithmetic::*;
        let terms = &mut self.program.terms;
        if matches!(operator, ShiftLeft | ShiftRight) {
            // C leaves wider shifts undefined. This is what the usual processors do.
            let mask = terms.int(31);
            right = terms.arithmetic(BitAnd, right, mask);
        }
        let result = terms.arithmetic(operator, left, right);
        match operator {
            Add | Subtract | Multiply | Quotient | ShiftLeft => terms.wrap(INT, result),
            Remainder | ShiftRight | BitAnd | BitOr | BitXor => result,
        }
    }

    fn probe(&mut self, probe: Probe, channel: &Reference) -> Result<Term> {
        let channel = self.channel(channel)?;
        let terms = &mut self.program.terms;
        let query =
            if matches!(probe, Probe::Full | Probe::NotFull) { Query::Full } else { Query::Length };
        let answer = terms.apply(query, [channel]);
        Ok(match probe {
            Probe::Length | Probe::Full => answer,
            Probe::Empty => terms.is(answer, 0),
            Probe::NotEmpty => terms.truth(answer),
            Probe::NotFull => terms.not(answer),
        })
    }

    fn poll(&mut self, receive: &Receive) -> Result<Term> {
        let channel = self.channel(&receive.channel)?;
        let pattern = self.pattern(&receive.fields)?.tests;
        Ok(self.would_find(channel, &pattern, receive.anywhere))
    }

    pub(super) fn would_find(
        &mut self,
        channel: Term,
        pattern: &[Option<Term>],
        anywhere: bool,
    ) -> Term {
        let tested = pattern.iter().map(Option::is_some).collect();
        let arguments: Vec<Term> =
            [channel].into_iter().chain(pattern.iter().flatten().copied()).collect();
        self.program.terms.apply(Query::Poll { anywhere, tested }, arguments)
    }

    /// The value of `run`, once its process has been started.
    fn started_process(&mut self, span: Span) -> Result<Term> {
        if !std::mem::take(&mut self.context.awaits_run) {
            return Err(Diagnostic::at(span, "`run` cannot be used here")
                .with_help("use it as a statement, or as `x = run P()`"));
        }
        let processes = self.program.terms.apply(Query::Processes, []);
        Ok(self.program.terms.offset(processes, -1))
    }

    fn non_progress(&mut self, span: Span) -> Result<Term> {
        if !self.context.observes {
            return Err(Diagnostic::at(span, "`np_` can only be used in a claim or a formula"));
        }
        let terms = &mut self.program.terms;
        let excuses =
            [Query::Marked(Mark::Progress), Query::Halted].map(|query| terms.apply(query, []));
        let excused = terms.or(excuses);
        Ok(terms.not(excused))
    }

    fn remote_pid(&mut self, remote: &Remote) -> Result<Term> {
        let template = self.proctype(&remote.proctype)?.template;
        match &remote.pid {
            Some(pid) => self.number(pid),
            None => Ok(self.program.terms.apply(Query::FirstOf(template), [])),
        }
    }

    /// A label in an inline names one location for each call.
    fn remote_label(&mut self, remote: &Remote, label: &Name) -> Result<Term> {
        let pid = self.remote_pid(remote)?;
        let proctype = &self.proctypes[&remote.proctype.text];
        let Some(locations) = proctype.labels.get(&label.text) else {
            let message = format!("`{}` has no label `{}`", remote.proctype.text, label.text);
            let known = proctype.labels.keys().map(|name| &**name);
            return Err(spelling::suggest(Diagnostic::at(label.span, message), &label.text, known));
        };
        let terms = &mut self.program.terms;
        let at = |&location| terms.apply(Query::At(proctype.template, location), [pid]);
        let places: Vec<Term> = locations.iter().map(at).collect();
        Ok(terms.or(places))
    }

    fn remote_variable(&mut self, remote: &Remote, reference: &Reference) -> Result<Term> {
        let pid = self.remote_pid(remote)?;
        match reference.bare() {
            Some("_pid") => return Ok(pid),
            Some("_priority") => return Ok(self.program.terms.apply(Query::Priority, [pid])),
            _ => {}
        }
        let template = self.proctype(&remote.proctype)?.template;
        let data = self.local_of(template, &reference.parts[0].name)?;
        let mut cell = self.select_in(data, reference)?.cell(reference)?;
        cell.indices.insert(0, pid);
        let value = self.program.terms.apply(Query::Remote(cell.variable), cell.indices);
        Ok(self.as_int(cell.variable, value))
    }
}
