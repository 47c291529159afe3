//! Checks certificates: builds their obligations, and has a solver meet them.

use std::time::Duration;

use hence_logic::Budget;
use hence_logic::fol::{Expr, Sort};
use hence_model::system::{Certificate, Claim, System};
use hence_solvers::smt::Locator;

use super::obligations::{Case, Group, Obligations};
use super::{Refusal, sat, smt};

/// For gates, where the lemmas are likely to suit an SMT solver better.
const GLANCE: Duration = Duration::from_millis(200);

/// A certificate that has met every obligation. Only [`audit_certificate`] makes one.
#[derive(Clone, Debug)]
pub struct Certified(Certificate);

impl Certified {
    pub fn certificate(&self) -> &Certificate {
        &self.0
    }
}

/// Accepts `certificate` if it proves `claim`.
pub fn audit_certificate(
    system: &System,
    claim: &Claim,
    certificate: Certificate,
    locator: &Locator,
    budget: &Budget,
) -> Result<Certified, Refusal> {
    let obligations = Obligations::of(system, claim, &certificate, budget)?;
    meet(system, &obligations, &certificate.lemmas, locator, budget)?;
    Ok(Certified(certificate))
}

pub fn has_initial_state(
    system: &System,
    locator: &Locator,
    budget: &Budget,
) -> Result<bool, Refusal> {
    let cases = system.starts.iter().map(|start| Case {
        says: String::new(),
        condition: system.allows(start),
        conclusions: vec![Expr::FALSE],
    });
    let groups = vec![Group { premises: Vec::new(), cases: cases.collect() }];
    let choices = system.starts.iter().flat_map(|start| &start.choices);
    let unknowns = choices.map(|choice| (choice.symbol, choice.domain.clone())).collect();
    match meet(system, &Obligations { groups, unknowns }, &[], locator, budget) {
        Err(Refusal::Unmet(_)) => Ok(true),
        other => other.map(|()| false),
    }
}

/// Gates come first, and need nothing to be installed. But arithmetic that is easy for an SMT solver
/// can be too hard for them, so where there is some they leave time for one.
pub(super) fn meet(
    system: &System,
    obligations: &Obligations,
    lemmas: &[Expr],
    locator: &Locator,
    budget: &Budget,
) -> Result<(), Refusal> {
    let exprs = &system.exprs;
    let as_gates = |budget: &Budget| sat::meet(exprs, obligations, budget);
    let is_word = |&variable: &Expr| exprs.sort(variable) != Sort::Bool;
    let relates_words =
        |atom: Expr| exprs.free_variables([atom]).iter().filter(|it| is_word(it)).count() > 1;
    let at_first = if !obligations.unknowns.iter().any(|unknown| is_word(&unknown.0)) {
        budget.clone()
    } else if exprs.atoms(lemmas.iter().copied()).into_iter().any(relates_words) {
        budget.within(GLANCE)
    } else {
        budget.share(2).within(GLANCE * 100)
    };
    match as_gates(&at_first) {
        None => smt::meet(system, obligations, locator, budget),
        Some(Err(Refusal::Stopped(_))) => {
            budget.poll()?;
            match smt::meet(system, obligations, locator, budget) {
                Err(trouble @ Refusal::Undecided(_)) => as_gates(budget).unwrap_or(Err(trouble)),
                answer => answer,
            }
        }
        Some(answer) => answer,
    }
}
