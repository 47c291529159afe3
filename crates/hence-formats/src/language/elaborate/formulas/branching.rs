//! CTL and the mu-calculus. In a draft, each of their operators is an atom that points to a [`Branch`].

use hence_logic::fol::Expr;
use hence_logic::{Branching, Extreme, Formula, Infix, Paths, Prefix, Span, Window};

use super::{Atom, Draft, WEIGHT, not};
use crate::language::elaborate::{Elaborator, Meaning, Result, Scope, refuse};
use crate::language::syntax::{self, Modality, Term, TermKind};

#[derive(Clone)]
pub struct Branch {
    operator: Operator,
    operands: Vec<Draft>,
    span: Span,
}

#[derive(Clone, Copy)]
enum Operator {
    Next(Paths),
    Eventually(Paths, Option<Window>),
    Always(Paths, Option<Window>),
    Until(Paths, Option<Window>),
    Successors(Paths),
    /// A variable is known by where it is declared.
    Fixpoint(Extreme, Span),
    Variable(Span),
}

impl<'a> Elaborator<'a> {
    pub(super) fn modal(
        &mut self,
        modality: &'a Modality,
        operand: &'a Term,
        scope: &Scope<'a>,
        span: Span,
    ) -> Result<Draft> {
        let (operator, scope) = match *modality {
            Modality::Paths(paths) => return self.on_paths(paths, operand, scope, span),
            Modality::Steps(paths) => (Operator::Successors(paths), scope.clone()),
            Modality::Fixpoint(extreme, ref name) => (
                Operator::Fixpoint(extreme, name.span),
                scope.with(name, Meaning::Fixpoint(name.span)),
            ),
        };
        let operands = vec![self.draft(operand, &scope)?];
        Ok(self.add_branch(operator, operands, span))
    }

    pub(super) fn fixpoint_variable(&mut self, declared: Span, span: Span) -> Draft {
        self.add_branch(Operator::Variable(declared), Vec::new(), span)
    }

    fn add_branch(&mut self, operator: Operator, operands: Vec<Draft>, span: Span) -> Draft {
        self.branches.push(Branch { operator, operands, span });
        let branch = Some(self.branches.len() - 1);
        Formula::Atom(Atom { truth: Expr::TRUE, fault: Expr::FALSE, branch })
    }

    fn on_paths(
        &mut self,
        paths: Paths,
        path: &'a Term,
        scope: &Scope<'a>,
        span: Span,
    ) -> Result<Draft> {
        use Infix::{Release, Until, WeakUntil};
        match &*path.kind {
            TermKind::Prefix(
                op @ (Prefix::Next | Prefix::Eventually | Prefix::Always),
                window,
                operand,
            ) => {
                let (window, operand) =
                    (self.positions(window, scope, span)?, self.draft(operand, scope)?);
                let operator = match op {
                    Prefix::Next if window.is_some() => {
                        return refuse(span, "on paths, `next` takes no bound");
                    }
                    Prefix::Next => Operator::Next(paths),
                    Prefix::Eventually => Operator::Eventually(paths, window),
                    _ => Operator::Always(paths, window),
                };
                Ok(self.add_branch(operator, vec![operand], span))
            }
            TermKind::Infix(op @ (Until | Release | WeakUntil), window, p, q) => {
                let window = self.positions(window, scope, span)?;
                let (p, q) = (self.draft(p, scope)?, self.draft(q, scope)?);
                let failing = match op {
                    Until => {
                        return Ok(self.add_branch(
                            Operator::Until(paths, window),
                            vec![p, q],
                            span,
                        ));
                    }
                    Release => vec![not(p), not(q)],
                    _ if window.is_some() => {
                        return refuse(span, "on paths, `unless` takes no bound");
                    }
                    _ => vec![not(q.clone()), not(Formula::Or(vec![p, q]))],
                };
                let dual = if paths == Paths::All { Paths::Some } else { Paths::All };
                Ok(not(self.add_branch(Operator::Until(dual, window), failing, span)))
            }
            _ => refuse(
                path.span,
                "expected `next`, `eventually`, `always`, `until`, `unless` or `releases` on these paths",
            ),
        }
    }

    fn positions(
        &mut self,
        window: &'a syntax::Window,
        scope: &Scope<'a>,
        span: Span,
    ) -> Result<Option<Window>> {
        let (from, to) = self.steps_on_paths(window, scope, span)?;
        let first = from.max(window.strictly.into()) as u64;
        match to.map(u64::try_from) {
            None if first == 0 => Ok(None),
            None => refuse(
                span,
                "on paths, an operator that leaves out the present needs an upper bound",
            ),
            Some(Ok(last)) => Ok(Some(Window { first, last })),
            Some(Err(_)) => Ok(Some(Window { first: 1, last: 0 })),
        }
    }

    /// As for linear time, an atom that has an error is false where `is_positive`. `bound` has the
    /// enclosing fixpoints, each with its own sign.
    pub(super) fn branching(
        &mut self,
        draft: &Draft,
        is_positive: bool,
        bound: &[(Span, bool)],
        span: Span,
    ) -> Result<Branching<Expr>> {
        self.spend(WEIGHT, span)?;
        let exprs = self.exprs;
        let mut of =
            |part, keeps_sign: bool| self.branching(part, is_positive == keeps_sign, bound, span);
        Ok(match draft {
            &Formula::Constant(value) => Branching::Constant(value),
            &Formula::Atom(Atom { branch: Some(index), .. }) => {
                self.branching_operator(&self.branches[index].clone(), is_positive, bound)?
            }
            &Formula::Atom(Atom { truth, fault, .. }) => {
                let atom = exprs.ite(fault, exprs.bool(!is_positive), truth);
                if self.system.mentions_next(atom) {
                    return refuse(span, "a formula of branching time cannot have a prime");
                } else if exprs.is_timed([atom]) {
                    return refuse(span, "a formula of branching time cannot speak of one run");
                }
                Branching::Atom(atom)
            }
            Formula::And(parts) => {
                Branching::And(parts.iter().map(|it| of(it, true)).collect::<Result<_>>()?)
            }
            Formula::Or(parts) => {
                Branching::Or(parts.iter().map(|it| of(it, true)).collect::<Result<_>>()?)
            }
            Formula::Prefix(Prefix::Not, operand) => of(operand, false)?.negated(),
            Formula::Infix(Infix::Implies, pair) => {
                Branching::implies(of(&pair[0], false)?, of(&pair[1], true)?)
            }
            Formula::Infix(Infix::Iff, pair) => {
                let mut implies =
                    |p, q| Result::Ok(Branching::implies(of(p, false)?, of(q, true)?));
                Branching::And(vec![implies(&pair[0], &pair[1])?, implies(&pair[1], &pair[0])?])
            }
            Formula::Prefix(..) | Formula::Infix(..) => {
                return refuse(
                    span,
                    "here each temporal operator needs its own `on all paths` or `on some path`",
                );
            }
        })
    }

    fn branching_operator(
        &mut self,
        &Branch { operator, ref operands, span }: &Branch,
        is_positive: bool,
        bound: &[(Span, bool)],
    ) -> Result<Branching<Expr>> {
        let mut bound = bound.to_vec();
        if let Operator::Fixpoint(_, name) = operator {
            bound.push((name, is_positive));
        }
        let mut of = |at: usize| self.branching(&operands[at], is_positive, &bound, span);
        Ok(match operator {
            Operator::Next(paths) => Branching::Next(paths, of(0)?.into()),
            Operator::Eventually(paths, window) => {
                Branching::Eventually(paths, window, of(0)?.into())
            }
            Operator::Always(paths, window) => Branching::Always(paths, window, of(0)?.into()),
            Operator::Until(paths, window) => {
                Branching::Until(paths, window, [of(0)?, of(1)?].into())
            }
            Operator::Successors(paths) => Branching::Successors(paths, of(0)?.into()),
            Operator::Fixpoint(extreme, _) => Branching::Fixpoint(extreme, of(0)?.into()),
            Operator::Variable(name) => match bound
                .iter()
                .rposition(|&it| it == (name, is_positive))
            {
                Some(index) => Branching::Variable(index),
                None => return refuse(span, "the variable of a fixpoint cannot be negated in it"),
            },
        })
    }
}
