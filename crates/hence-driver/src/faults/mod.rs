//! Fault trees: the least sets of faults with which a property can be violated.
//!
//! The faults are either declared, or they are the contracts of parts (Bozzano, Cimatti, Mattarei and Tonetta,
//! ATVA 2014). A contract that is refined is then analysed at its own level, and its tree is put in its place.

mod cuts;
mod drawing;
mod probability;

use std::cell::RefCell;
use std::collections::BTreeSet;

use hence_logic::Diagnostic;
use hence_model::system::hierarchy::{Component, Fault, Focus, Lens, joined};
use hence_model::system::{Claim, System};
use serde::Serialize;

use crate::check::{Check, with_check};
use crate::composition::{Composer, Source};
use crate::{CheckOptions, Error, Limits, Model, Property};
use cuts::Cuts;
pub use drawing::drawing;

const MOST_CUT_SETS: usize = 20_000;

/// `--json` prints these, so add fields, but do not change them.
#[derive(Debug, Serialize)]
pub struct Analysis {
    /// Or the contract.
    pub property: String,
    /// The smallest first. An empty one says that the property is violated with no fault.
    pub cut_sets: Vec<Vec<String>>,
    pub complete: bool,
    /// Why it is not.
    pub reason: Option<String>,
    /// That all faults of some cut set occur, if each has one and they are independent.
    pub probability: Option<f64>,
    pub tree: Event,
}

#[derive(Clone, Debug, Serialize)]
pub struct Event {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    /// It occurs if all of any one of these do. A fault has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub any_of: Option<Vec<Vec<Event>>>,
}

/// What to analyse.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// With none, all that are stated.
    pub names: &'a [String],
    /// Otherwise only if the model declares no fault.
    pub by_contracts: bool,
    /// The most faults in a cut set, at each level.
    pub order: usize,
}

type Family = BTreeSet<BTreeSet<String>>;

pub fn analyse(
    model: &Model,
    scope: Scope,
    options: &CheckOptions,
    limits: &Limits,
) -> Result<Vec<Analysis>, Error> {
    let (hierarchy, mut all) = (model.hierarchy(), Vec::new());
    let components = hierarchy.map_or(&[][..], |it| &it.components);
    let refined = Vec::from_iter(
        components
            .iter()
            .take(1)
            .flat_map(|it| &it.contracts)
            .filter(|it| it.is_refined)
            .map(|it| &it.name),
    );
    let declared = hierarchy.is_some_and(|it| !it.faults.is_empty()) && !scope.by_contracts;
    if !declared && refined.is_empty() {
        let error = Diagnostic::unlocated(if scope.by_contracts {
            "the system has no contract that its parts refine"
        } else {
            "the model has no fault, and no contract that its parts refine"
        });
        return Err(error.with_help("a system declares one with `fault name;`, and an `extend` with `fault name = condition;`").into());
    }
    if let Some(name) = scope.names.iter().find(|it| !declared && !refined.contains(it)) {
        return Err(Diagnostic::unlocated(format!(
            "the system has no contract `{name}` that its parts refine"
        ))
        .into());
    }
    with_check(model, &[], options, limits, |check| {
        let analyst =
            Analyst { check, model, components, order: scope.order, known: Default::default() };
        if !declared {
            for name in
                refined.into_iter().filter(|it| scope.names.is_empty() || scope.names.contains(it))
            {
                let mut reason = None;
                let tree = analyst.contract(0, name, &mut reason)?;
                all.push(analyst.conclude(name, tree, reason));
            }
            return Ok(all);
        }
        let system = model.flattened()?.expect("it has faults");
        let is_wanted = |it: &&Property| {
            let claim = &system.goals[it.index].claim;
            !scope.names.is_empty()
                || it.span.is_some()
                    && !it.is_negated
                    && matches!(claim, Claim::Safe(_) | Claim::Temporal(_) | Claim::Extended(_))
        };
        let properties = Vec::from_iter(model.select(scope.names)?.into_iter().filter(is_wanted));
        for (done, property) in properties.iter().enumerate() {
            let budget = &check.budget.share(properties.len() - done);
            let Cuts { sets, reason } =
                cuts::find(Check { budget, ..check }, system, property, scope.order)?;
            let any_of = sets
                .iter()
                .map(|set| set.iter().map(|&it| basic(&system.hierarchy.faults[it])).collect());
            let tree = Event {
                name: property.name.clone(),
                probability: None,
                any_of: Some(any_of.collect()),
            };
            all.push(analyst.conclude(&property.name, tree, reason));
        }
        Ok(all)
    })
}

fn basic(fault: &Fault) -> Event {
    Event { name: fault.name.clone(), probability: fault.probability, any_of: None }
}

/// What is known of one contract at its own level.
#[derive(Clone)]
struct Level {
    cut_sets: Vec<Vec<Fault>>,
    /// Why there may be more.
    reason: Option<String>,
}

struct Analyst<'a> {
    check: Check<'a>,
    model: &'a Model,
    components: &'a [Component],
    order: usize,
    /// By the focus of a level, and the name of a contract.
    known: RefCell<Vec<(Focus, String, Level)>>,
}

impl Analyst<'_> {
    /// The tree for the failure of a contract of a component.
    fn contract(&self, at: usize, name: &str, reason: &mut Option<String>) -> Result<Event, Error> {
        let (Component { path, .. }, mut any_of) = (&self.components[at], Vec::new());
        let Level { cut_sets, reason: own } = self.level(at, name)?;
        *reason = reason.take().or(own.map(|why| format!("for `{}`, {why}", joined(path, name))));
        for set in cut_sets {
            let mut events = Vec::new();
            for fault in set {
                let whole = joined(path, &fault.name);
                let is_refined = |it: &Component| {
                    it.contracts
                        .iter()
                        .find(|own| own.is_refined && joined(&it.path, &own.name) == whole)
                        .map(|own| own.name.clone())
                };
                events.push(
                    match self
                        .components
                        .iter()
                        .enumerate()
                        .find_map(|(at, it)| Some((at, is_refined(it)?)))
                    {
                        Some((part, own)) => self.contract(part, &own, reason)?,
                        None => Event { name: whole, ..basic(&fault) },
                    },
                );
            }
            any_of.push(events);
        }
        Ok(Event { name: joined(path, name), probability: None, any_of: Some(any_of) })
    }

    fn level(&self, at: usize, name: &str) -> Result<Level, Error> {
        let focus = Focus::new(self.components[at].subject.clone(), Lens::Failures);
        if let Some(known) = self.known.borrow().iter().find(|it| it.0 == focus && it.1 == name) {
            return Ok(known.2.clone());
        }
        let composer = Composer {
            model: self.model,
            source: Source::Engines(self.check),
            budget: self.check.budget,
        };
        let level = match composer.model_for(&focus)? {
            Err(why) => Level { cut_sets: Vec::new(), reason: Some(why) },
            Ok(model) => {
                let system: &System = model.flattened()?.expect("it has contracts");
                let check = Check { style: model.style(), ..self.check };
                let Cuts { sets, reason } =
                    cuts::find(check, system, model.property(name)?, self.order)?;
                let faults = |set: &Vec<usize>| {
                    set.iter().map(|&it| system.hierarchy.faults[it].clone()).collect()
                };
                Level { cut_sets: sets.iter().map(faults).collect(), reason }
            }
        };
        self.known.borrow_mut().push((focus, name.into(), level.clone()));
        Ok(level)
    }

    fn conclude(&self, property: &str, mut tree: Event, mut reason: Option<String>) -> Analysis {
        let mut is_cut = false;
        let family = self.evaluate(&mut tree, &mut is_cut);
        reason = reason.or(is_cut.then(|| format!("there are more than {MOST_CUT_SETS} cut sets")));
        let mut cut_sets = Vec::from_iter(family.into_iter().map(Vec::from_iter));
        cut_sets.sort_by_key(Vec::len);
        Analysis {
            property: property.into(),
            cut_sets,
            complete: reason.is_none(),
            reason,
            probability: tree.probability,
            tree,
        }
    }

    /// The minimal cut sets of `event`. It also gets its probability, as do those below it.
    fn evaluate(&self, event: &mut Event, is_cut: &mut bool) -> Family {
        let Some(any_of) = &mut event.any_of else { return [[event.name.clone()].into()].into() };
        let mut all = Family::new();
        for events in any_of {
            let mut product = Family::from([BTreeSet::new()]);
            for own in events.iter_mut().map(|it| self.evaluate(it, is_cut)).collect::<Vec<_>>() {
                *is_cut |= product.len() * own.len() > MOST_CUT_SETS;
                product = product
                    .iter()
                    .flat_map(|a| own.iter().map(move |b| a | b))
                    .take(MOST_CUT_SETS)
                    .collect();
            }
            all.extend(product);
        }
        let all = probability::minimal(all);
        let chances = std::collections::BTreeMap::from_iter(
            event.events().into_iter().filter_map(|it| Some((it.name.clone(), it.probability?))),
        );
        event.probability = probability::of_any(&all, &chances, self.check.limits.for_search());
        all
    }
}

impl Event {
    /// The faults below it.
    fn events(&self) -> Vec<&Self> {
        match &self.any_of {
            None => vec![self],
            Some(any_of) => any_of.iter().flatten().flat_map(Self::events).collect(),
        }
    }
}
