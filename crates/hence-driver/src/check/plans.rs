//! The properties that have plans, together with the others.

use std::collections::HashMap;
use std::time::Duration;

use hence_model::system::hierarchy::{Plan, Reasoning, Subject};
use hence_model::system::{Claim, System};

use super::Check;
use crate::composition::{Composer, Source, in_a_circle};
use crate::limits::OUT_OF_TIME;
use crate::plan::in_turns_with_parts;
use crate::{Engine, Error, Model, Property, Report, Verdict};

/// For a part's invariants that a written proof has not asked for, if there is no timeout.
const PATIENCE: Duration = Duration::from_secs(20);

impl Check<'_> {
    /// `flat` checks the properties that no plan settles.
    pub(super) fn with_plans(
        &self,
        model: &Model,
        own: &System,
        flat: impl Fn(Check) -> Result<Vec<Report>, Error>,
    ) -> Result<Vec<Report>, Error> {
        let can_be_flat =
            |it: &Property| !matches!(own.goals[it.index].claim, Claim::Unsupported(_));
        // Whoever names an engine wants it used on the whole.
        let plan = |it: &Property| {
            let is_wanted = self.engine == Engine::Auto && !own.book.proofs.contains_key(&it.name)
                || !can_be_flat(it);
            own.hierarchy.plans.get(&it.name).filter(|_| is_wanted)
        };
        let (planned, others): (Vec<&Property>, Vec<_>) =
            self.properties.iter().copied().partition(|it| plan(it).is_some());
        if planned.is_empty() {
            return flat(*self);
        }
        let reports = std::cell::RefCell::new(HashMap::<String, Report>::new());
        let is_open =
            |it: &&Property| !reports.borrow().get(&it.name).is_some_and(Report::is_decided);
        let jobs = Vec::from_iter(planned.iter().map(std::slice::from_ref).chain([&others[..]]));
        let run = |job: &[&Property], budget: &_| {
            let properties = &Vec::from_iter(job.iter().copied().filter(is_open));
            let check = Check { properties, budget, ..*self };
            let found = match plan(job[0]) {
                Some(plan) if plan.reasoning == Reasoning::Inheritance && can_be_flat(job[0]) => {
                    let inherited =
                        Check { budget: &budget.share(2), ..check }.by_plan(model, job[0], plan)?;
                    // What is false of a part alone may be true in its context.
                    let whole = if inherited.verdict.holds() { None } else { flat(check)?.pop() };
                    vec![
                        whole.filter(|it| it.verdict.answer(job[0]).is_some()).unwrap_or(inherited),
                    ]
                }
                Some(plan) => vec![check.by_plan(model, job[0], plan)?],
                None => flat(check)?,
            };
            let lacked_time = found.iter().any(
                |it| matches!(&it.verdict, Verdict::Unknown(why) if why.contains(OUT_OF_TIME)),
            );
            reports.borrow_mut().extend(found.into_iter().map(|it| (it.property.clone(), it)));
            Ok(lacked_time)
        };
        in_turns_with_parts(&jobs, self.budget, |job| job.iter().any(is_open), run)?;
        let mut reports = reports.into_inner();
        Ok(self
            .properties
            .iter()
            .map(|it| reports.remove(&it.name).expect("it had a turn"))
            .collect())
    }

    fn by_plan(&self, model: &Model, property: &Property, plan: &Plan) -> Result<Report, Error> {
        let subject = model.hierarchy().and_then(|it| it.components.first()).map(|it| &it.subject);
        let own = (
            Subject { is_generic: false, ..subject.cloned().unwrap_or_default() },
            property.name.clone(),
        );
        if let Some(at) = self.trail.iter().position(|it| *it == own) {
            let names = Vec::from_iter(self.trail[at..].iter().map(|it| it.1.clone()));
            return Ok(Report::unknown(
                &property.name,
                plan.reasoning.name(),
                format!("it is part of a circle: {}", in_a_circle(&names)),
            ));
        }
        let trail = &[self.trail, &[own]].concat();
        Composer { model, source: Source::Engines(Check { trail, ..*self }), budget: self.budget }
            .settle(&property.name, plan)
    }

    /// The invariants that the parts hand on, which every written proof may use.
    pub(super) fn inherited(&self, model: &Model, own: &System) -> Result<Vec<Report>, Error> {
        let is_invariant = |it: &&Property| matches!(own.goals[it.index].claim, Claim::Safe(_));
        let plan = |it: &Property| {
            own.hierarchy
                .plans
                .get(&it.name)
                .filter(|plan| plan.reasoning == Reasoning::Inheritance)
        };
        let offered = Vec::from_iter(
            model.properties().iter().filter(is_invariant).filter_map(|it| Some((it, plan(it)?))),
        );
        let budget = self.budget.share(2).within(self.budget.remaining().unwrap_or(PATIENCE));
        let mut proved = Vec::new();
        for (done, &(property, plan)) in offered.iter().enumerate() {
            let budget = &budget.share(offered.len() - done);
            proved.extend(
                Some(Check { budget, ..*self }.by_plan(model, property, plan)?)
                    .filter(|it| it.verdict.holds()),
            );
        }
        Ok(proved)
    }
}
