//! A check on several ranks, or with checkpoints. See `docs/clusters.md`.
//!
//! An explicit search is partitioned, and all other work is [spread](super::spread).

use std::collections::HashMap;
use std::time::Duration;

use hence_cluster::Cluster;
use hence_explicit::{Fit, Storage, Tuning, check_system_tuned};
use hence_logic::Diagnostic;
use hence_model::system::{Claim, Goal, System};

use super::{Check, CheckOptions, admit, with_check};
use crate::model::View;
use crate::plan::{Style, warnings};
use crate::{Engine, Error, Limits, Model, Property, Report, evidence};

const GLANCE: Duration = Duration::from_secs(5);

/// As [`check`](super::check), but collective. Only rank 0 has reports, and only one rank tells an error in the input.
pub fn check_on(
    cluster: &Cluster,
    model: &Model,
    properties: &[&Property],
    options: &CheckOptions,
    limits: &Limits,
) -> Result<Option<Vec<Report>>, Error> {
    let crew = &cluster.crew;
    let names = Vec::from_iter(properties.iter().map(|it| &it.name));
    let CheckOptions { engine, reduce, fairness, storage, assumed, .. } = options;
    let task = format!(
        "{} {:?}",
        evidence::identity(model),
        (names, engine, reduce, fairness, storage, assumed, &model.options.given)
    );
    let is_same = crew.first(Some(&task)) == Some(task);
    let is_lossy = [Storage::Bitstate, Storage::HashCompaction].contains(storage);
    // A rank that failed later would leave the others waiting.
    let is_partitioned = admit(model, properties).and_then(|()| {
        let refuse = |why: &str, help: &str| Err(Diagnostic::unlocated(why).with_help(help).into());
        with_check(model, properties, options, limits, |check| match check.is_partitioned(model) {
            _ if !is_same => {
                refuse("the ranks have different models or flags", "each must see the same files")
            }
            true if *storage == Storage::Automaton => refuse(
                "`--storage automaton` does not go with `--mpi` or `--checkpoint`",
                "use `--storage tree`",
            ),
            true if is_lossy && cluster.checkpoints.is_some() => {
                refuse("a lossy search has no checkpoints", "leave out `--storage`")
            }
            false if cluster.checkpoints.is_some() => refuse(
                "only an explicit search has checkpoints",
                "add `--engine explicit`, if that suits the model and the properties",
            ),
            it => Ok(it),
        })
    });
    let Some(is_partitioned) = crew.proceed(is_partitioned)? else { return Ok(None) };
    let reports = with_check(model, properties, options, limits, |check| match model.view() {
        View::Program(view) if is_partitioned => check.program(view.program, Some(cluster)),
        // What a checkpoint is for must not depend on the clock.
        View::System(view)
            if is_partitioned && *engine == Engine::Auto && cluster.checkpoints.is_none() =>
        {
            check.glance_first(model, view.system, cluster)
        }
        View::System(view) if is_partitioned => check.partitioned(view.system, cluster),
        _ => check.spread(model, crew),
    })?;
    Ok(crew.leads().then_some(reports))
}

impl Check<'_> {
    /// It depends on no clock, so all ranks agree.
    fn is_partitioned(&self, model: &Model) -> bool {
        let own = match model.view() {
            View::Program(_) => return matches!(self.engine, Engine::Auto | Engine::Explicit),
            View::System(view) => view.system,
            View::Automata(_) => return false,
        };
        let fits = |system: &System, group: &[&Property]| {
            let mut claims = group.iter().map(|it| &system.goals[it.index].claim);
            claims.all(|it| matches!(it, Claim::Safe(_) | Claim::Temporal(_)))
                && match self.engine {
                    Engine::Explicit => !matches!(hence_explicit::fit(system), Fit::Unfit(_)),
                    Engine::Auto => {
                        self.style == Style::Processes
                            && !self.planner(system).has_monitors()
                            && !group.iter().any(|it| is_reasoned(own, it))
                            && hence_explicit::fit(system) == Fit::Finite
                    }
                    _ => false,
                }
        };
        self.by_system(own).iter().all(|(system, group)| fits(system, group))
    }

    fn by_system<'s>(&'s self, own: &'s System) -> Vec<(&'s System, Vec<&'s Property>)> {
        let groups = self.groups(|it| std::ptr::from_ref(it.system(own)));
        groups.into_iter().map(|(_, group)| (group[0].system(own), group)).collect()
    }

    /// Other engines may settle at once what has too many states for any cluster.
    fn glance_first(
        &self,
        model: &Model,
        own: &System,
        cluster: &Cluster,
    ) -> Result<Vec<Report>, Error> {
        let limits =
            &self.limits.within(self.budget.remaining().map_or(GLANCE, |it| GLANCE.min(it / 2)));
        let glanced =
            Check { limits, budget: &limits.for_planner(), ..*self }.spread(model, &cluster.crew);
        let Some(mut reports) = cluster.crew.proceed(glanced)? else { return Ok(Vec::new()) };
        let open = Vec::from_iter((0..reports.len()).filter(|&at| !reports[at].is_decided()));
        let open = cluster.crew.first(Some(&open)).expect("one rank leads");
        let properties = &Vec::from_iter(open.iter().map(|&at| self.properties[at]));
        let found = Check { properties, ..*self }.partitioned(own, cluster)?;
        open.into_iter().zip(found).for_each(|(at, report)| reports[at] = report);
        Ok(reports)
    }

    /// The searches come first, so that the other ranks are not needed for the audits.
    fn partitioned(&self, own: &System, cluster: &Cluster) -> Result<Vec<Report>, Error> {
        fn goals<'s>(system: &'s System, group: &[&Property]) -> Vec<&'s Goal> {
            group.iter().map(|it| &system.goals[it.index]).collect()
        }
        let groups = self.by_system(own);
        let findings = Vec::from_iter(groups.iter().enumerate().map(|(done, (system, group))| {
            let (tuning, budget) = (&Tuning::default(), &self.budget.share(groups.len() - done));
            check_system_tuned(
                system,
                &goals(system, group),
                self.explicit,
                tuning,
                Some(cluster),
                budget,
            )
        }));
        if !cluster.crew.leads() {
            return Ok(Vec::new());
        }
        let (contradiction, mut reports) =
            (self.deducer(own).contradiction(self.budget), HashMap::new());
        for ((system, properties), findings) in groups.iter().zip(findings) {
            let (planner, goals) = (self.planner(system), goals(system, properties));
            let mut conclusions = planner.adopt(&goals, findings, self.budget)?;
            warnings::add(&planner, &goals, &mut conclusions, self.budget)?;
            conclusions
                .iter_mut()
                .for_each(|it| drop(it.warnings.splice(..0, contradiction.clone())));
            let found = Check { properties, ..*self }.reports(conclusions)?;
            reports.extend(properties.iter().map(|it| it.index).zip(found));
        }
        Ok(self
            .properties
            .iter()
            .map(|it| reports.remove(&it.index).expect("it is in a group"))
            .collect())
    }
}

/// Whether the user has said how to prove it.
pub(super) fn is_reasoned(own: &System, property: &Property) -> bool {
    own.book.proofs.contains_key(&property.name) || own.hierarchy.plans.contains_key(&property.name)
}
