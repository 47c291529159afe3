//! What is shown of the results of a check, in whichever form.

use hence_driver::composition::{Composition, Obligation};
use hence_driver::deduction::Deduction;
use hence_driver::story::Story;
use hence_driver::{Conflict, Counterexample, Delay, Error, Model, Property, Report, Verdict};
use hence_logic::Diagnostic;

use crate::deduction::{deduction, unproved};
use crate::proof::proof;
use crate::summary::heading;
use crate::{Layout, json, parts, story};

/// What a command has found out.
pub struct Results<'a> {
    pub properties: Vec<&'a Property>,
    /// One for each property.
    pub reports: Vec<Report>,
    pub delays: Vec<Delay>,
    pub conflict: Option<Conflict>,
}

impl<'a> Results<'a> {
    /// With nothing but verdicts.
    pub fn new(properties: Vec<&'a Property>, reports: Vec<Report>) -> Self {
        Self { properties, reports, delays: Vec::new(), conflict: None }
    }
}

/// The evidence for a verdict, in the user's terms.
pub enum Exhibit<'a> {
    Nothing,
    Story(Box<Story<'a>>),
    Invariant(json::Invariant),
    Deduction(&'a Deduction),
    /// A written proof that has not succeeded.
    Attempt(&'a Deduction),
    /// With the run against one obligation, if there is one.
    Composition(&'a Composition, Option<(&'a Obligation, Box<Story<'a>>)>),
}

impl<'a> Exhibit<'a> {
    pub fn of(model: &'a Model, verdict: &'a Verdict, most_moves: usize) -> Result<Self, Error> {
        Ok(match verdict {
            Verdict::Violated(found) => Self::Story(Story::tell(model, found, most_moves)?.into()),
            Verdict::Holds(Some(proof)) => Self::Invariant(json::Invariant {
                lemmas: proof.lemmas(model)?,
                depth: proof.depth(),
                leans_on_goal: proof.leans_on_goal(),
                reduction: proof.reduction(),
                ranks: proof.ranks(model)?,
                escapes: proof.escapes(model),
            }),
            Verdict::Deduced(deduction) => Self::Deduction(deduction),
            Verdict::Composed(composition) => Self::composed(composition, most_moves)?,
            Verdict::Holds(None)
            | Verdict::Covered(_)
            | Verdict::Measured(_)
            | Verdict::Refuted
            | Verdict::Unknown(_) => Self::Nothing,
        })
    }

    fn composed(composition: &'a Composition, most_moves: usize) -> Result<Self, Error> {
        let tell = |(obligation, model, run): (_, &'a std::sync::Arc<Model>, _)| {
            Story::tell(model, run, most_moves).map(|it| (obligation, it.into()))
        };
        Ok(Self::Composition(composition, composition.counterexample().map(tell).transpose()?))
    }

    pub fn text(&self, property: &Property, layout: Layout, shows_all: bool) -> String {
        let (head, body) = match self {
            Self::Nothing => return String::new(),
            Self::Story(it) => (heading(property, true), story(it, layout)),
            Self::Invariant(it) => (heading(property, false), proof(it, shows_all)),
            Self::Deduction(it) => (heading(property, false), deduction(it)),
            Self::Attempt(it) => (unproved(property), deduction(it)),
            Self::Composition(it, run) => {
                let run = run.as_ref().map(|it| parts::against(it.0) + &story(&it.1, layout));
                (
                    it.answer.map_or_else(|| unproved(property), |holds| heading(property, !holds)),
                    parts::obligations(it, shows_all) + &run.unwrap_or_default(),
                )
            }
        };
        format!("{head}{body}\n")
    }

    pub fn story(&self) -> Option<&Story<'a>> {
        match self {
            Self::Story(story) | Self::Composition(_, Some((_, story))) => Some(story),
            _ => None,
        }
    }

    pub fn deduction(&self) -> Option<&'a Deduction> {
        if let Self::Deduction(it) | Self::Attempt(it) = self { Some(it) } else { None }
    }

    pub fn invariant(&self) -> Option<&json::Invariant> {
        if let Self::Invariant(invariant) = self { Some(invariant) } else { None }
    }
}

/// One for each report, and how many are left out because there are over `most`: proofs, if possible.
pub fn exhibits<'a>(
    model: &'a Model,
    reports: &'a [Report],
    most: usize,
    most_moves: usize,
) -> Result<(Vec<Exhibit<'a>>, usize), Error> {
    let mut order: Vec<usize> = (0..reports.len()).collect();
    order.retain(|&at| match &reports[at].verdict {
        _ if reports[at].composition.is_some() => true,
        Verdict::Deduced(_) => true,
        Verdict::Covered(_) => false,
        Verdict::Unknown(_) => {
            reports[at].attempt.as_ref().is_some_and(|it| !it.conditions.is_empty())
        }
        verdict => verdict.evidence().is_some(),
    });
    order.sort_by_key(|&at| reports[at].verdict.holds());
    let mut exhibits: Vec<Exhibit> = reports.iter().map(|_| Exhibit::Nothing).collect();
    for &at in order.iter().take(most) {
        exhibits[at] = match (&reports[at].attempt, &reports[at].composition) {
            (Some(attempt), _) => Exhibit::Attempt(attempt),
            (_, Some(composition)) => Exhibit::composed(composition, most_moves)?,
            _ => Exhibit::of(model, &reports[at].verdict, most_moves)?,
        };
    }
    Ok((exhibits, order.len().saturating_sub(most)))
}

/// One search serves many properties, and each report has its warnings.
pub fn distinct<'a>(warnings: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<&'a Diagnostic> {
    let mut all = Vec::new();
    for warning in warnings {
        if !all.contains(&warning) {
            all.push(warning);
        }
    }
    all
}

/// With the model that it is a run of.
pub fn run_against<'a>(
    model: &'a Model,
    verdict: &'a Verdict,
) -> Option<(&'a Model, &'a Counterexample)> {
    match verdict {
        Verdict::Composed(it) => it.counterexample().map(|(_, own, run)| (&**own, run)),
        _ => Some((model, verdict.counterexample()?)),
    }
}
