//! The rules that are no diagrams: validity, invariance, back-to and causality.

use hence_logic::fol::Expr;
use hence_logic::{Formula, Infix, Prefix};
use hence_model::system::Failure;

use super::context::{Draft, for_all};
use super::shape::peel;
use super::{Condition, Context, Misfit, Premise, Shape};

const ASSERTION: &str = "the assertion";

impl Context {
    pub(super) fn validity(&self) -> Result<Vec<Condition>, Misfit> {
        let says = "the types, axioms and lemmas imply the property".into();
        Ok(vec![self.rules_out(self.in_a_state(Premise::Implication), &self.failures()?, says)])
    }

    pub(super) fn invariance(
        &self,
        assertions: &[Formula<Expr>],
    ) -> Result<Vec<Condition>, Misfit> {
        let exprs = self.exprs();
        // To keep the others would take a quantifier.
        let (plain, chosen): (Vec<Failure>, Vec<Failure>) =
            self.failures()?.into_iter().partition(|it| it.command.choices.is_empty());
        let property = exprs.and(plain.iter().map(|it| exprs.not(it.command.guard)));
        let assertion = exprs.and([property, self.term(&Formula::And(assertions.into()))?]);
        // The induction is for all values of the parameters at once, unless each has its own history.
        let mut known = vec![assertion];
        if !self.parameters().is_empty() && !self.history.has_parameters {
            known.push(for_all(exprs, self.parameters(), exprs.implies(self.guard(), assertion)));
        }
        let starts = self.at_each_start(Premise::Initiation).map(|draft| {
            draft.shows_each(ASSERTION, assertion, "the assertion is true at the start".into())
        });
        let steps = self.system.transitions.iter().enumerate().map(|(index, transition)| {
            let says = format!("`{}` keeps the assertion", transition.name);
            let draft = self.over_a_step(Premise::Consecution, index).given(known.clone());
            draft.shows_each(ASSERTION, assertion, says)
        });
        let rest = (!chosen.is_empty()).then(|| {
            let draft = self.in_a_state(Premise::Implication).given(known.clone());
            self.rules_out(draft, &chosen, "the assertion implies the property".into())
        });
        Ok(starts.chain(steps).chain(rest).collect())
    }

    fn failures(&self) -> Result<Vec<Failure>, Misfit> {
        match self.shape()? {
            Shape::Invariance(failures) => Ok(failures),
            _ => Err("the rule is for an invariant, or a property of the form `always p`".into()),
        }
    }

    /// The choices of the failures are free, so `draft` must not be about a step.
    pub(super) fn rules_out(&self, draft: Draft, failures: &[Failure], says: String) -> Condition {
        let exprs = self.exprs();
        let is_absent = |failure: &Failure| {
            let choices = failure.command.choices.iter();
            let chosen = choices.map(|it| it.domain.contains(exprs, it.symbol));
            exprs.not(exprs.and(chosen.chain([failure.command.guard])))
        };
        draft.shows_each("the property", exprs.and(failures.iter().map(is_absent)), says)
    }

    /// Back-to, or causality if the event `must_occur`.
    pub(super) fn backwards(
        &self,
        assertions: &[Formula<Expr>],
        must_occur: bool,
    ) -> Result<Vec<Condition>, Misfit> {
        let exprs = self.exprs();
        let misfit = match must_occur {
            true => "the rule is for `always (p -> once r)` and `always (p -> q since r)`",
            false => {
                "the rule is for `always (p -> q backto r)` and `always (p -> historically q)`"
            }
        };
        let formula = &self.statement.as_ref().ok_or(misfit)?.formula;
        let (_, conditions, rest) = peel(formula, |it| self.term(it).is_ok());
        let trigger = self.term(&Formula::And(conditions))?;
        let (meanwhile, event) = match (rest, rest.operands(), must_occur) {
            (Formula::Infix(Infix::BackTo, _), [q, r], false)
            | (Formula::Infix(Infix::Since, _), [q, r], true) => (self.term(q)?, self.term(r)?),
            (Formula::Prefix(Prefix::Historically, _), [q], false) => (self.term(q)?, Expr::FALSE),
            (Formula::Prefix(Prefix::Once, _), [r], true) => (Expr::TRUE, self.term(r)?),
            _ => return Err(misfit.into()),
        };
        let assertion = match assertions {
            [] if meanwhile == Expr::TRUE => trigger,
            [] => meanwhile,
            _ => self.term(&Formula::And(assertions.into()))?,
        };
        let either = exprs.or([assertion, event]);
        let mut conditions = vec![
            (self.in_a_state(Premise::Cover).given([trigger]))
                .shows(vec![either], "the premise implies the assertion or the event".into()),
            self.in_a_state(Premise::Implication).given([assertion]).shows_each(
                "the property",
                meanwhile,
                "the assertion implies what must be true since the event".into(),
            ),
        ];
        for mut draft in self.at_each_start(Premise::Initiation).filter(|_| must_occur) {
            let conclusion = draft.after(exprs.implies(assertion, event));
            let says = "at the start, the assertion is false or the event occurs".into();
            conditions.push(draft.shows(vec![conclusion], says));
        }
        for (index, transition) in self.system.transitions.iter().enumerate() {
            let mut draft = self.over_a_step(Premise::Consecution, index);
            let arrives = draft.after(assertion);
            let says =
                format!("`{}` leads to the assertion only from it or the event", transition.name);
            conditions.push(draft.given([arrives]).shows(vec![either], says));
        }
        Ok(conditions)
    }
}
