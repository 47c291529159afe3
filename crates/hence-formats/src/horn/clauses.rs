//! Brings formulas into the form `body && constraint -> head`.
//!
//! A formula is false where its negation has a true case. Each case is a conjunction, in which a
//! predicate is the body, a negated predicate is the head, and the rest is the constraint.

use hence_logic::fol::{Expr, Exprs, Op, Substitution, SymbolId};
use hence_logic::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::{Problem, Result};
use crate::limit::Limit;
use crate::partial::unfit_for_horn;

const WORK: Limit =
    Limit { whole: "model", most: 20_000_000, what: "terms, with clauses split into cases" };

/// Its free variables are its own. Those of the body and the head are in applied predicates.
#[derive(Clone)]
pub struct Clause {
    /// Of its formula in the script, from 1.
    pub number: usize,
    pub span: Span,
    pub body: Option<Expr>,
    pub constraint: Expr,
    /// `None` for a query.
    pub head: Option<Expr>,
}

pub fn normalise(problem: &Problem) -> Result<Vec<Clause>> {
    let predicates = problem.predicates.iter().map(|each| each.0).collect();
    let mut splitter = Splitter { exprs: &problem.exprs, problem, predicates, work: 0 };
    let mut clauses = Vec::new();
    for (number, &(formula, span)) in (1..).zip(&problem.formulas) {
        splitter.check_symbols(formula, span)?;
        let mut cases = vec![problem.exprs.not(formula)];
        while let Some(case) = cases.pop() {
            let blank = Clause { number, span, body: None, constraint: case, head: None };
            match splitter.split(case, span)? {
                Some(parts) => cases.extend(parts.into_iter().rev()),
                None if case == Expr::FALSE => {}
                None => clauses.push(splitter.sort_out(blank)?),
            }
        }
    }
    Ok(clauses)
}

struct Splitter<'a> {
    exprs: &'a Exprs,
    problem: &'a Problem,
    predicates: FxHashSet<SymbolId>,
    work: usize,
}

impl Splitter<'_> {
    fn is_predicate(&self, expr: Expr) -> bool {
        matches!(self.exprs.op(expr), Op::Apply(id) if self.predicates.contains(id))
    }

    fn spend(&mut self, work: usize, span: Span) -> Result<()> {
        self.work = self.work.saturating_add(work);
        WORK.check(self.work, span)
    }

    /// A solution of the clauses would pick a meaning for an open symbol, but a system must be safe
    /// for every meaning.
    fn check_symbols(&self, formula: Expr, span: Span) -> Result<()> {
        let exprs = self.exprs;
        let free: FxHashSet<Expr> = exprs.free_variables([formula]).into_iter().collect();
        for part in exprs.subexpressions([formula]) {
            if let Op::Apply(id) = exprs.op(part)
                && (free.contains(&part) || !exprs.operands(part).is_empty())
                && !self.predicates.contains(id)
                && !self.problem.variables.contains(id)
            {
                let name = &exprs.symbol(*id).name;
                let message =
                    format!("the uninterpreted `{name}` is not supported in Horn clauses");
                return Err(Diagnostic::at(span, message).with_help("bind it with `forall`"));
            }
        }
        Ok(())
    }

    /// Simpler cases that together mean `case`; `None` if there are none.
    fn split(&mut self, case: Expr, span: Span) -> Result<Option<Vec<Expr>>> {
        let exprs = self.exprs;
        let all = exprs.subexpressions([case]);
        self.spend(all.iter().map(|&part| 1 + exprs.operands(part).len()).sum(), span)?;
        let mut parts = exprs.conjuncts(case);
        let opened: Vec<Expr> = parts.iter().map(|&part| open(exprs, part)).collect();
        if opened != parts {
            return Ok(Some(vec![exprs.and(opened)]));
        }
        let relational = exprs.dependents(opened, |part| self.is_predicate(part));
        for at in 0..parts.len() {
            let (is_positive, atom) = polarity(exprs, parts[at]);
            let signed = |expr| if is_positive { expr } else { exprs.not(expr) };
            let ways = match (exprs.op(atom), exprs.operands(atom)) {
                _ if !relational.contains(&atom) => continue,
                (Op::And | Op::Or, inner) => {
                    let (mut ways, plain): (Vec<Expr>, Vec<Expr>) =
                        inner.iter().partition(|each| relational.contains(each));
                    ways.push(exprs.apply(exprs.op(atom).clone(), &plain));
                    ways.into_iter().map(signed).collect()
                }
                (Op::Ite, &[test, a, b]) => {
                    vec![exprs.and([test, signed(a)]), exprs.and([exprs.not(test), signed(b)])]
                }
                _ => continue,
            };
            self.spend(ways.len().saturating_mul(parts.len()), span)?;
            let with = |way| {
                parts[at] = way;
                exprs.and(parts.iter().copied())
            };
            return Ok(Some(ways.into_iter().map(with).collect()));
        }
        Ok(None)
    }

    /// Takes the predicates out of the constraint.
    fn sort_out(&self, mut clause: Clause) -> Result<Clause> {
        let exprs = self.exprs;
        let mut constraints = Vec::new();
        for part in exprs.conjuncts(clause.constraint) {
            let message = match polarity(exprs, part) {
                (_, atom) if !self.is_predicate(atom) => {
                    constraints.push(part);
                    continue;
                }
                (true, atom) if clause.body.replace(atom).is_some() => {
                    "non-linear Horn clauses are not supported: this body has several predicates"
                }
                (false, atom) if clause.head.replace(atom).is_some() => {
                    "this is not a Horn clause: it has several heads, or a negated predicate in its body"
                }
                _ => continue,
            };
            return Err(Diagnostic::at(clause.span, message));
        }
        clause.constraint = exprs.and(constraints);
        let applied = clause.body.iter().chain(&clause.head);
        let arguments: Vec<Expr> =
            applied.flat_map(|&atom| exprs.operands(atom)).copied().collect();
        let rest = exprs.subexpressions(arguments.iter().copied().chain([clause.constraint]));
        if rest.into_iter().any(|part| self.is_predicate(part)) {
            let message = "this is not a Horn clause: a predicate stands inside a constraint";
            return Err(Diagnostic::at(clause.span, message));
        }
        match unfit_for_horn(exprs, clause.constraint, &arguments) {
            Some(what) => {
                Err(Diagnostic::at(clause.span, format!("{what} is not supported in Horn clauses")))
            }
            None => Ok(clause),
        }
    }
}

fn polarity(exprs: &Exprs, literal: Expr) -> (bool, Expr) {
    match (exprs.op(literal), exprs.operands(literal)) {
        (Op::Not, &[atom]) => (false, atom),
        _ => (true, literal),
    }
}

/// Replaces "there are values" by new variables.
fn open(exprs: &Exprs, literal: Expr) -> Expr {
    let (is_positive, atom) = polarity(exprs, literal);
    match (is_positive, exprs.op(atom), exprs.operands(atom)) {
        (true, Op::Exists, [variables @ .., body])
        | (false, Op::Forall, [variables @ .., body]) => {
            let copies = variables.iter().map(|&variable| (variable, exprs.copy(variable)));
            let body = Substitution::new(exprs, copies).apply(*body);
            if is_positive { body } else { exprs.not(body) }
        }
        _ => literal,
    }
}
