//! All the conditions of one written proof, for someone who is working on it.
//!
//! Its lemmas are taken for granted, so this is no verdict.

use hence_deduce::{Attempt, Standing, Tools};
use hence_logic::{Diagnostic, Sources};
use serde::Serialize;

use super::{Failure, failures};
use crate::check::with_check;
use crate::{CheckOptions, Error, Limits, Model, Property};

/// Only so many of the conditions that are not met are explained.
const MOST_FAILURES: usize = 24;

#[derive(Debug, Default, Serialize)]
pub struct Review {
    /// Why the proof fails, if it does.
    pub fault: Option<String>,
    pub conditions: Vec<Reviewed>,
    /// What a failed proof by invariance could add to its assertions.
    pub weakest_preconditions: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Reviewed {
    pub name: String,
    pub says: String,
    pub premise: &'static str,
    pub node: Option<String>,
    pub step: Option<String>,
    /// `met`, `cached`, `broken` or `undecided`.
    pub standing: &'static str,
    pub failure: Option<Failure>,
    /// The nodes in which a step that breaks it can end, and perhaps `goal`.
    pub strays: Vec<String>,
}

pub fn review(
    model: &Model,
    property: &Property,
    options: &CheckOptions,
    limits: &Limits,
) -> Result<Review, Error> {
    let name = &*property.name;
    let own = model.flattened()?.filter(|it| it.book.proofs.contains_key(name));
    let own =
        own.ok_or_else(|| Diagnostic::unlocated(format!("`{name}` has no proof with conditions")))?;
    with_check(model, &[], options, limits, |check| {
        let (informed, _) = check.informed(model, own, &[name])?;
        let deducer = check.deducer(&informed);
        let (case, tools) = (deducer.case(name, check.budget)?, deducer.tools(check.budget));
        let contradiction = deducer.contradiction(check.budget).map(|it| it.message);
        let fault = case.fault.map(|it| it.reason).or(contradiction);
        let Ok(attempt) = &case.attempt else { return Ok(Review { fault, ..Review::default() }) };
        let offer = fault.as_ref().and_then(|_| failures::offer(attempt, tools));
        let weakest_preconditions = offer.map(|it| it.0).unwrap_or_default();
        Ok(Review {
            fault,
            conditions: conditions(attempt, model.sources(), tools),
            weakest_preconditions,
        })
    })
}

fn conditions(attempt: &Attempt, sources: &Sources, tools: Tools) -> Vec<Reviewed> {
    let explained =
        Vec::from_iter(attempt.unmet().into_iter().take(MOST_FAILURES).map(|it| &it.0.name));
    let node = |at: usize| attempt.proof.nodes[at].name.clone();
    let all = attempt.conditions.iter().zip(&attempt.standings).map(|(condition, standing)| {
        let is_explained = explained.contains(&&condition.name);
        let strays = (is_explained && *standing == Standing::Broken)
            .then(|| hence_deduce::strays(attempt, condition, tools));
        Reviewed {
            name: condition.name.clone(),
            says: condition.says.clone(),
            premise: condition.premise.name(),
            node: condition.node.map(node),
            step: condition
                .transition
                .map(|at| attempt.context.system.transitions[at].name.clone()),
            standing: standing.word(),
            failure: is_explained
                .then(|| failures::failure(attempt, condition, standing, sources, tools)),
            strays: strays.into_iter().flatten().map(|it| it.map_or("goal".into(), node)).collect(),
        }
    });
    all.collect()
}
