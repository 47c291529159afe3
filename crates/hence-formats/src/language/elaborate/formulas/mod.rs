//! Temporal formulas. Each largest part without a temporal operator is an atom.

mod branching;
mod windows;

use std::sync::Arc;

use hence_logic::fol::{Expr, Exprs, Substitution};
use hence_logic::{Formula, Infix, Prefix, Span};
use hence_model::system::extended::Time;
use hence_model::system::{Assumed, Claim};
use rustc_hash::FxHashMap;

use super::steps::Event;
use super::terms::Bound;
use super::values::Value;
use super::{Cause, Elaborator, Meaning, Refusal, Result, Scope, refuse, unsupported};
use crate::language::limits;
use crate::language::syntax::{Binary, Name, Term, TermKind};
pub use branching::Branch;

/// What a part of a formula costs, counted in terms: it is copied where a term is shared.
const WEIGHT: usize = 20;

#[derive(Clone, Copy)]
pub struct Atom {
    truth: Expr,
    /// Where working it out is a run-time error.
    fault: Expr,
    /// For an operator of branching time, its index among the branches.
    branch: Option<usize>,
}

pub type Draft = Formula<Atom>;

impl<'a> Elaborator<'a> {
    /// An atom that has an error takes the value that is worst for a claim, and best for an
    /// assumption. So no error helps a property to hold.
    pub fn claim(&mut self, term: &'a Term) -> Result<Claim> {
        let draft = self.whole_draft(term)?;
        self.claim_of(&draft, term.span)
    }

    pub fn claim_of(&mut self, draft: &Draft, span: Span) -> Result<Claim> {
        let claim = match is_branching(draft) {
            true => Claim::Branching(self.branching(draft, true, &[], span)?),
            false => Claim::Temporal(self.settled(draft, true, span)?),
        };
        Ok(self.under_extension(claim))
    }

    /// A formula of linear time for a proof, which is of use only where `guard` is true.
    pub fn guarded_formula(
        &mut self,
        term: &'a Term,
        scope: &Scope<'a>,
        guard: Expr,
    ) -> Result<Formula<Expr>> {
        let (exprs, draft) = (self.exprs, self.as_formula(|this| this.draft(term, scope))?);
        self.require_small(&draft, 1, term.span)?;
        if is_branching(&draft) {
            return unsupported(term.span, "no rule applies to branching time");
        }
        // So an index that the guard keeps in its range leaves no trace of an error.
        let known =
            Substitution::new(exprs, exprs.conjuncts(guard).into_iter().map(|it| (it, Expr::TRUE)));
        let spared = |atom: &Atom| Atom { fault: known.clone().apply(atom.fault), ..*atom };
        let formula =
            self.settled(&draft.substitute(&|atom| Formula::Atom(spared(atom))), true, term.span)?;
        let atoms = formula.atoms().into_iter().map(|&it| (it, self.on_the_clock(it)));
        let clocked = FxHashMap::from_iter(atoms);
        Ok(formula.substitute(&|atom| Formula::Atom(clocked[atom])))
    }

    /// The same claim, which minds all that the system assumes.
    pub fn under_extension(&self, claim: Claim) -> Claim {
        let is_extended = !self.system.extension.is_empty();
        match claim {
            Claim::Temporal(formula) if is_extended || self.is_extended(&formula) => {
                Claim::Extended(formula.as_term(self.exprs))
            }
            Claim::Branching(_) if is_extended => Claim::Unsupported(
                "branching time needs discrete time, and assumptions of fairness only".into(),
            ),
            other => other,
        }
    }

    pub fn assume(&mut self, term: &'a Term) -> Result<()> {
        let draft = self.linear_draft(term, "an `assume`")?;
        self.assume_draft(&draft, term.span)
    }

    /// The formula of `what`.
    pub fn linear_draft(&mut self, term: &'a Term, what: &str) -> Result<Draft> {
        let draft = self.whole_draft(term)?;
        if is_branching(&draft) {
            return refuse(term.span, format!("{what} speaks of one run, so it cannot branch"));
        }
        Ok(draft)
    }

    pub fn assume_draft(&mut self, draft: &Draft, span: Span) -> Result<()> {
        let formula = self.settled(draft, false, span)?;
        let assumed = if self.is_extended(&formula) {
            self.system.extension.assumptions.push(formula.as_term(self.exprs));
            let book = Arc::make_mut(&mut self.system.book);
            book.assumptions.extend(self.dynamics.is_some().then_some(formula));
            Assumed::Extended(self.system.extension.assumptions.len() - 1)
        } else {
            self.system.assumptions.push(formula);
            Assumed::Plain(self.system.assumptions.len() - 1)
        };
        self.system.requirements.push((span, assumed));
        Ok(())
    }

    fn is_extended(&self, formula: &Formula<Expr>) -> bool {
        self.system.extension.time != Time::Discrete
            || self.exprs.is_timed(formula.atoms().into_iter().copied())
    }

    pub fn whole_draft(&mut self, term: &'a Term) -> Result<Draft> {
        let draft = self.as_formula(|this| this.draft(term, &Scope::default()))?;
        self.require_small(&draft, 1, term.span)?;
        Ok(draft)
    }

    pub fn as_formula<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_formula, true);
        let result = build(self);
        self.in_formula = outer;
        result
    }

    /// A formula inside a term.
    pub fn embedded(&mut self, term: &'a Term, scope: &Scope<'a>) -> Result<Expr> {
        let draft = self.draft(term, scope)?;
        self.faultless(&draft, term.span)
    }

    /// A formula whose truth neither always helps nor always harms.
    fn faultless(&mut self, draft: &Draft, span: Span) -> Result<Expr> {
        match self.extremes(draft, span)? {
            [surely, maybe] if surely == maybe => Ok(surely),
            _ => unsupported(span, "cannot rule out a run-time error in the condition of an event"),
        }
    }

    /// An extended operator, which is true the more the truer its operands are.
    pub fn monotone<const N: usize>(
        &mut self,
        operands: [Draft; N],
        span: Span,
        operator: impl Fn([Expr; N]) -> Expr,
    ) -> Result<Draft> {
        let (exprs, mut extremes) = (self.exprs, [[Expr::FALSE; 2]; N]);
        for (both, operand) in extremes.iter_mut().zip(&operands) {
            *both = self.extremes(operand, span)?;
        }
        let truth = operator(extremes.map(|[_, maybe]| maybe));
        let fault = match extremes.iter().all(|[surely, maybe]| surely == maybe) {
            true => Expr::FALSE,
            false => exprs.and([truth, exprs.not(operator(extremes.map(|[surely, _]| surely)))]),
        };
        Ok(Formula::Atom(Atom { truth, fault, branch: None }))
    }

    /// As terms: that it is true whatever its errors count as, and that it is if they all help.
    fn extremes(&mut self, draft: &Draft, span: Span) -> Result<[Expr; 2]> {
        if is_branching(draft) {
            let what = "an open quantifier or bound, or an event, cannot be around branching time";
            return unsupported(span, what);
        }
        let both = [self.settled(draft, true, span)?, self.settled(draft, false, span)?];
        Ok(both.map(|formula| formula.as_term(self.exprs)))
    }

    fn require_small(&mut self, draft: &Draft, copies: usize, span: Span) -> Result<()> {
        let size = draft.size() * copies;
        limits::FORMULA.check(size, span)?;
        self.spend(size, span)
    }

    fn draft(&mut self, term: &'a Term, scope: &Scope<'a>) -> Result<Draft> {
        self.spend(WEIGHT, term.span)?;
        match self.apart(|this| this.condition(term, scope)) {
            Ok((truth, events)) => Ok(self.atom(truth, &events)),
            Err(refusal) if refusal.cause == Cause::Temporal => {
                self.nested(term.span, |this| this.composite(term, scope, refusal))
            }
            Err(refusal) => Err(refusal),
        }
    }

    pub fn atom(&self, truth: Expr, events: &[Event]) -> Draft {
        Formula::Atom(Atom {
            truth,
            fault: self.exprs.or(events.iter().map(|event| event.condition)),
            branch: None,
        })
    }

    /// A term with a temporal operator in it, or else the `refusal`.
    fn composite(&mut self, term: &'a Term, scope: &Scope<'a>, refusal: Refusal) -> Result<Draft> {
        let mut of = |term| self.draft(term, scope);
        Ok(match &*term.kind {
            TermKind::Not(operand) => not(of(operand)?),
            TermKind::And(parts) => Formula::And(parts.iter().map(of).collect::<Result<_>>()?),
            TermKind::Or(parts) => Formula::Or(parts.iter().map(of).collect::<Result<_>>()?),
            TermKind::Binary(Binary::Implies, p, q) => {
                Formula::infix(Infix::Implies, of(p)?, of(q)?)
            }
            TermKind::Binary(Binary::Iff, p, q) => Formula::infix(Infix::Iff, of(p)?, of(q)?),
            TermKind::If(test, then, otherwise) => {
                let (test, then, otherwise) = (of(test)?, of(then)?, of(otherwise)?);
                self.require_small(&test, 2, term.span)?;
                let implies = |p, q| Formula::infix(Infix::Implies, p, q);
                Formula::And(vec![implies(test.clone(), then), implies(not(test), otherwise)])
            }
            TermKind::LeadsTo(p, q) => {
                let response = Formula::infix(
                    Infix::Implies,
                    of(p)?,
                    Formula::prefix(Prefix::Eventually, of(q)?),
                );
                Formula::prefix(Prefix::Always, response)
            }
            TermKind::Prefix(operator, window, operand) => {
                let operand = of(operand)?;
                self.prefix(*operator, window, operand, scope, term.span)?
            }
            TermKind::Infix(operator, window, p, q) => {
                let operands = [of(p)?, of(q)?];
                self.infix(*operator, window, operands, scope, term.span)?
            }
            &TermKind::Immediately(tense, ref operand) => {
                let (operand, metric) = (of(operand)?, self.metric(tense));
                self.monotone([operand], term.span, |[it]| metric.immediately(it))?
            }
            TermKind::Quantified { universal, binders, body } => {
                self.instances(*universal, &Self::each_bound(binders)?, body, scope)?
            }
            TermKind::Let(definitions, body) => self.with_constants(definitions, body, scope)?,
            TermKind::Name(name)
                if let Some(Meaning::Abbreviation(term)) = self.find(&name.text, scope) =>
            {
                self.draft(term, &Scope::default())?
            }
            TermKind::Name(name)
                if let Some(Meaning::Fixpoint(declared)) = self.find(&name.text, scope) =>
            {
                self.fixpoint_variable(declared, term.span)
            }
            TermKind::Modal(modality, operand) => {
                self.modal(modality, operand, scope, term.span)?
            }
            _ => return Err(refusal),
        })
    }

    /// Where a variable is named so, it is unclear whether the name keeps its value or follows it.
    fn with_constants(
        &mut self,
        definitions: &'a [(Name, Term)],
        body: &'a Term,
        scope: &Scope<'a>,
    ) -> Result<Draft> {
        let mut scope = scope.clone();
        for (name, term) in definitions {
            let (value, events) = self.apart(|this| this.term_or_class(term, &scope, None))?;
            if !events.is_empty() || self.require_rigid(&value.cells, term.span).is_err() {
                return unsupported(
                    name.span,
                    "a `let` around a temporal operator can only name constants",
                );
            }
            scope = scope.with_value(name, value);
        }
        self.draft(body, &scope)
    }

    fn instances(
        &mut self,
        universal: bool,
        bound: &[Bound<'a>],
        body: &'a Term,
        scope: &Scope<'a>,
    ) -> Result<Draft> {
        let Some((&(name, written), others)) = bound.split_first() else {
            return self.draft(body, scope);
        };
        let (ty, events) = self.apart(|this| this.value_type(written, scope))?;
        if !events.is_empty() {
            return unsupported(
                written.span,
                "a range around a temporal operator may have a run-time error",
            );
        }
        let instance = |this: &mut Self, cells, fits| {
            let scope = scope.with_value(name, Value::new(ty.clone(), cells));
            let inner =
                this.nested(name.span, |this| this.instances(universal, others, body, &scope))?;
            Ok(match this.atom(fits, &[]) {
                _ if fits == Expr::TRUE => inner,
                fits if universal => Formula::infix(Infix::Implies, fits, inner),
                fits => Formula::And(vec![fits, inner]),
            })
        };
        let Some(cases) = self.for_each_value(&ty, instance)? else {
            let (exprs, (cells, fits)) = (self.exprs, self.unknown(&name.text, &ty));
            let body = instance(self, cells.clone(), fits)?;
            let quantifier = if universal { Exprs::forall } else { Exprs::exists };
            return self.monotone([body], written.span, |[body]| quantifier(exprs, &cells, body));
        };
        Ok(if universal { Formula::And(cases) } else { Formula::Or(cases) })
    }

    /// Makes the atoms that have an error false where `is_positive`, and true elsewhere.
    fn settled(&mut self, draft: &Draft, is_positive: bool, span: Span) -> Result<Formula<Expr>> {
        self.spend(WEIGHT, span)?;
        let exprs = self.exprs;
        let mut of = |part, keeps_sign: bool| self.settled(part, is_positive == keeps_sign, span);
        Ok(match draft {
            &Formula::Constant(value) => Formula::Constant(value),
            &Formula::Atom(Atom { truth, fault, .. }) => {
                let atom = exprs.ite(fault, exprs.bool(!is_positive), truth);
                exprs.as_bool(atom).map_or(Formula::Atom(atom), Formula::Constant)
            }
            Formula::And(parts) => {
                Formula::And(parts.iter().map(|it| of(it, true)).collect::<Result<_>>()?)
            }
            Formula::Or(parts) => {
                Formula::Or(parts.iter().map(|it| of(it, true)).collect::<Result<_>>()?)
            }
            Formula::Prefix(operator, operand) => {
                Formula::prefix(*operator, of(operand, *operator != Prefix::Not)?)
            }
            Formula::Infix(Infix::Iff, pair)
                if draft.atoms().iter().any(|it| it.fault != Expr::FALSE) =>
            {
                let mut implies =
                    |p, q| Result::Ok(Formula::infix(Infix::Implies, of(p, false)?, of(q, true)?));
                Formula::And(vec![implies(&pair[0], &pair[1])?, implies(&pair[1], &pair[0])?])
            }
            Formula::Infix(operator, pair) => Formula::infix(
                *operator,
                of(&pair[0], *operator != Infix::Implies)?,
                of(&pair[1], true)?,
            ),
        })
    }
}

pub fn all(parts: Vec<Draft>) -> Draft {
    let mut parts = Vec::from_iter(parts.into_iter().filter(|it| !is_true(it)));
    match parts.len() {
        0 => Formula::Constant(true),
        1 => parts.remove(0),
        _ => Formula::And(parts),
    }
}

pub fn implies(premise: Draft, conclusion: Draft) -> Draft {
    if is_true(&premise) || is_true(&conclusion) {
        conclusion
    } else {
        Formula::infix(Infix::Implies, premise, conclusion)
    }
}

pub fn is_true(draft: &Draft) -> bool {
    matches!(
        draft,
        Formula::Constant(true)
            | Formula::Atom(Atom { truth: Expr::TRUE, fault: Expr::FALSE, branch: None })
    )
}

pub fn not(draft: Draft) -> Draft {
    Formula::prefix(Prefix::Not, draft)
}

pub fn is_branching(draft: &Draft) -> bool {
    draft.atoms().iter().any(|atom| atom.branch.is_some())
}
