//! Running code while the model is read: for constants, initial values and calls that read no state.

use std::cell::Cell;

use hence_logic::{Environment, Span, Term};
use hence_model::automata::{Automata, Read, Role, Statement, VariableId};
use rustc_hash::FxHashMap;

use super::Builder;
use crate::timed::syntax::Expr;
use crate::timed::{Result, error};

/// The steps for a value that is needed, and for one that would only save work later.
const PATIENCE: usize = 5_000_000;
const GLANCE: usize = 5_000;

enum Halt {
    NotConstant,
    Failed(String),
    Exhausted,
}

struct Machine<'a> {
    automata: &'a Automata,
    may_assign: &'a dyn Fn(VariableId) -> bool,
    /// Whether variables of the state may be read, for their initial values.
    reads_state: bool,
    memory: FxHashMap<(VariableId, usize), i64>,
    fuel: Cell<usize>,
}

type Run<T> = std::result::Result<T, Halt>;

impl Environment<Read> for Machine<'_> {
    type Error = Halt;

    fn apply(&self, symbol: &Read, arguments: &[Term]) -> Run<i64> {
        let &Read::Variable(id) = symbol else { return Err(Halt::NotConstant) };
        let (variable, element) = (self.automata.variable(id), self.element(id, arguments)?);
        match (self.memory.get(&(id, element)), variable.role) {
            (Some(&value), _) => Ok(value),
            (None, Role::Constant) => Ok(variable.initial[element]),
            (None, Role::State) if self.reads_state => Ok(variable.initial[element]),
            _ => Err(Halt::NotConstant),
        }
    }

    fn divide_by_zero(&self) -> Run<i64> {
        Err(Halt::Failed("there is a division by zero".into()))
    }
}

impl Machine<'_> {
    fn step(&self) -> Run<()> {
        self.fuel.set(self.fuel.get().checked_sub(1).ok_or(Halt::Exhausted)?);
        Ok(())
    }

    fn value(&self, term: Term) -> Run<i64> {
        self.automata.terms.evaluate(term, self)
    }

    fn element(&self, id: VariableId, indices: &[Term]) -> Run<usize> {
        self.step()?;
        let variable = self.automata.variable(id);
        indices.iter().zip(&variable.dimensions).try_fold(0, |element, (&index, &length)| {
            match usize::try_from(self.value(index)?) {
                Ok(index) if index < length => Ok(element * length + index),
                _ => Err(Halt::Failed(format!("an index is outside `{}`", variable.name))),
            }
        })
    }

    /// Says how many blocks further out to leave, if any.
    fn run(&mut self, code: &[Statement]) -> Run<Option<usize>> {
        self.step()?;
        for statement in code {
            let leaves = match statement {
                &Statement::Assign { variable, ref indices, value, .. } => {
                    self.assign(variable, indices, value)?;
                    None
                }
                Statement::Reset { .. } => return Err(Halt::NotConstant),
                Statement::If { test, then, otherwise, .. } => {
                    self.run(if self.value(*test)? != 0 { then } else { otherwise })?
                }
                Statement::Block(inner) => self.run(inner)?.and_then(|more| more.checked_sub(1)),
                Statement::Loop(inner, _) => loop {
                    if let Some(more) = self.run(inner)? {
                        break more.checked_sub(1);
                    }
                },
                &Statement::Leave(more) => Some(more),
                Statement::Fail(why, _) => return Err(Halt::Failed(why.clone())),
            };
            if leaves.is_some() {
                return Ok(leaves);
            }
        }
        Ok(None)
    }

    fn assign(&mut self, id: VariableId, indices: &[Term], value: Term) -> Run<()> {
        if !(self.may_assign)(id) {
            return Err(Halt::NotConstant);
        }
        let (element, value) = (self.element(id, indices)?, self.value(value)?);
        let variable = self.automata.variable(id);
        if !variable.range.contains(value) {
            let (name, range) = (variable.element_name(element), variable.range);
            let range = format!("{}..{}", range.low, range.high);
            return Err(Halt::Failed(format!("{value} is outside the range {range} of `{name}`")));
        }
        self.memory.insert((id, element), value);
        Ok(())
    }
}

impl Halt {
    fn report<T>(self, span: Span) -> Result<T> {
        match self {
            Self::NotConstant => error(span, "expected a constant"),
            Self::Failed(why) => error(span, why),
            Self::Exhausted => error(span, format!("working this out takes over {PATIENCE} steps")),
        }
    }
}

impl Builder {
    pub fn constant(&mut self, expr: &Expr) -> Result<i64> {
        self.evaluated(expr.span, |builder| builder.integer(expr))
    }

    /// The value of what `term` builds, which must not depend on the state.
    pub(super) fn evaluated(
        &mut self,
        span: Span,
        term: impl FnOnce(&mut Self) -> Result<Term>,
    ) -> Result<i64> {
        let mark = self.pool.mark();
        let (code, term) = self.capture(term)?;
        let outcome = self.execute(&code, term, (mark, usize::MAX), false, PATIENCE);
        self.spend(0, span)?;
        outcome.or_else(|halt| halt.report(span))
    }

    /// Runs what `fill` emits. What it stores in the variables from number `first` on becomes their
    /// initial values.
    pub(super) fn initialised(
        &mut self,
        first: usize,
        span: Span,
        reads_state: bool,
        fill: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mark = self.pool.mark();
        let (code, ()) = self.capture(fill)?;
        let outcome = self.execute(&code, Term::TRUE, (mark, first), reads_state, PATIENCE);
        outcome.map(drop).or_else(|halt| halt.report(span))
    }

    /// What `term` builds, as a literal with no code if it does not depend on the state.
    pub(super) fn folded(
        &mut self,
        span: Span,
        term: impl FnOnce(&mut Self) -> Result<Term>,
    ) -> Result<Term> {
        let mark = self.pool.mark();
        let (code, term) = self.capture(term)?;
        if !code.is_empty()
            && let Ok(value) = self.execute(&code, term, (mark, usize::MAX), false, GLANCE)
        {
            return Ok(self.terms().int(value));
        }
        self.spend(0, span)?;
        self.code.extend(code);
        Ok(term)
    }

    /// The code may assign the scratch variables that were taken since `mark`, and all variables
    /// from number `first` on.
    fn execute(
        &mut self,
        code: &[Statement],
        term: Term,
        (mark, first): (usize, usize),
        reads_state: bool,
        fuel: usize,
    ) -> Run<i64> {
        let may_assign = |id: VariableId| id.index() >= first || self.pool.is_taken_since(mark, id);
        let mut machine = Machine {
            automata: &self.automata,
            may_assign: &may_assign,
            reads_state,
            memory: FxHashMap::default(),
            fuel: fuel.into(),
        };
        let outcome = machine.run(code).and_then(|_| machine.value(term));
        let Machine { memory, fuel: left, .. } = machine;
        self.work += fuel - left.get();
        for ((id, element), value) in memory.into_iter().filter(|((id, _), _)| id.index() >= first)
        {
            self.automata.variables[id.index()].initial[element] = value;
        }
        outcome
    }
}
