//! From syntax to the terms and statements of automata.
//!
//! Translating an expression emits the statements that must run first, and gives a value that is to
//! be read after them. Functions are expanded in place, and code that constants rule out is dropped.

mod arithmetic;
mod assignments;
mod calls;
mod clocks;
mod constants;
mod declarations;
mod effects;
mod expressions;
mod guards;
mod logic;
mod names;
mod places;
mod scratch;
mod statements;
mod types;

use hence_logic::{Diagnostic, Span, Term, Terms};
use hence_model::automata::{Automata, Computed, Read, Statement};

pub use declarations::Passing;
pub use effects::{Effects, Writes};
pub use expressions::Value;
pub use names::{Meaning, Scope};
pub use types::{INT32, Type, length};

use super::syntax::Expr;
use super::{Dialect, Result, error, limits};

pub struct Builder {
    pub dialect: Dialect,
    pub automata: Automata,
    pub warnings: Vec<Diagnostic>,
    pub effects: Effects,
    /// The names of each process, for queries.
    pub members: Vec<Scope>,
    scopes: names::Scopes,
    /// What has been emitted for the innermost branch, loop or label.
    code: Vec<Statement>,
    pool: scratch::Pool,
    /// For each term so far.
    facts: Vec<arithmetic::Facts>,
    /// The calls that are being expanded, outermost first.
    calls: Vec<calls::Call>,
    /// How many loops are open.
    loops: usize,
    /// How many times unrolling repeats the present code.
    copies: usize,
    depth: usize,
    cells: usize,
    work: usize,
}

impl Builder {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            automata: Automata::default(),
            warnings: Vec::new(),
            effects: Effects::default(),
            members: Vec::new(),
            scopes: names::Scopes::default(),
            code: Vec::new(),
            pool: scratch::Pool::default(),
            facts: Vec::new(),
            calls: Vec::new(),
            loops: 0,
            copies: 1,
            depth: 0,
            cells: 0,
            work: 0,
        }
    }

    pub fn terms(&mut self) -> &mut Terms<Read> {
        &mut self.automata.terms
    }

    pub fn literal(&self, term: Term) -> Option<i64> {
        self.automata.terms.constant(term)
    }

    pub fn spend(&mut self, work: usize, span: Span) -> Result<()> {
        self.work = self.work.saturating_add(work + self.effects.visited.take() / 8);
        Ok(limits::WORK.check(self.work, span)?)
    }

    /// Where the same is wrong in many places or processes, the first warning serves for all.
    pub fn warn(&mut self, warning: Diagnostic) {
        const MOST: usize = 100;
        let is_same = |earlier: &Diagnostic| earlier.message == warning.message;
        if self.warnings.len() < MOST && !self.warnings.iter().any(is_same) {
            self.warnings.push(warning);
        }
    }

    /// Translates one label or declaration, which shares no scratch value with any other.
    pub fn unit<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Vec<Statement>, T)> {
        self.pool.release();
        self.capture(inside)
    }

    /// An integer that is worked out without changing the state.
    pub fn computed(
        &mut self,
        expr: &Expr,
        value: impl FnOnce(&mut Self, &Expr) -> Result<Term>,
    ) -> Result<Computed> {
        let (prelude, value) = self.unit(|builder| value(builder, expr))?;
        self.check_pure(&prelude, expr.span)?;
        Ok(Computed { prelude, value, span: expr.span })
    }

    fn check_pure(&self, code: &[Statement], span: Span) -> Result<()> {
        let changes_state = |statement: &Statement| match *statement {
            Statement::Assign { variable, .. } => !self.pool.owns(variable),
            _ => matches!(statement, Statement::Reset { .. }),
        };
        if any_statement(code, &changes_state) {
            return error(span, "this must not change a variable or a clock");
        }
        Ok(())
    }

    /// Hands back what `inside` emits, instead of keeping it.
    fn capture<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Vec<Statement>, T)> {
        let outer = std::mem::take(&mut self.code);
        let result = inside(self);
        Ok((std::mem::replace(&mut self.code, outer), result?))
    }

    fn nested<T>(&mut self, span: Span, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(1, span)?;
        limits::DEPTH.check(self.depth, span)?;
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        result
    }

    fn branch(&mut self, test: Term, then: Vec<Statement>, otherwise: Vec<Statement>, span: Span) {
        match test {
            Term::TRUE => self.code.extend(then),
            Term::FALSE => self.code.extend(otherwise),
            _ if then.is_empty() && otherwise.is_empty() => self.discard(test, span),
            _ => self.code.push(Statement::If { test, then, otherwise, span }),
        }
    }

    /// Emits a run-time error for when `test` is false.
    fn require(&mut self, test: Term, failure: String, span: Span) {
        let is_wrong = self.terms().not(test);
        self.branch(is_wrong, vec![Statement::Fail(failure, span)], Vec::new(), span);
    }
}

/// Whether `test` is true of a statement at any depth.
fn any_statement(code: &[Statement], test: &impl Fn(&Statement) -> bool) -> bool {
    code.iter().any(|statement| {
        test(statement)
            || match statement {
                Statement::If { then, otherwise, .. } => {
                    any_statement(then, test) || any_statement(otherwise, test)
                }
                Statement::Block(inner) | Statement::Loop(inner, _) => any_statement(inner, test),
                _ => false,
            }
    })
}

/// How many statements there are at any depth.
fn size(code: &[Statement]) -> usize {
    let count = std::cell::Cell::new(0);
    any_statement(code, &|_| {
        count.set(count.get() + 1);
        false
    });
    count.get()
}
