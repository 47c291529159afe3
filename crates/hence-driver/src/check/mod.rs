//! Runs an engine, and audits what it finds.

mod automata;
mod cluster;
mod lowered;
mod plans;
mod program;
mod proofs;
mod raised;
mod spread;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hence_audit::system::AuditedPath;
use hence_explicit::Storage;
use hence_logic::Diagnostic;
use hence_model::system::hierarchy::Subject;
use hence_model::system::{Goal, System};
use hence_model::{Budget, Fairness};
use hence_solvers::smt::Locator;

use crate::composition::Memory;
use crate::lowering::Lowering;
use crate::model::View;
use crate::plan::{Answer, Conclusion, Planner, Style, in_turns, warnings};
use crate::report::Run;
use crate::{
    Conflict, Engine, Error, Format, Limits, Model, Proof, Property, Report, Verdict, worker,
};

pub use cluster::check_on;

#[derive(Clone, Debug)]
pub struct CheckOptions {
    pub engine: Engine,
    /// The name, path or command line of an SMT solver. `None` for Z3, if one is needed.
    pub solver: Option<String>,
    /// Whether to seek an invariant of a system even where a search has seen all states.
    pub certify: bool,
    /// `None` for all cores.
    pub threads: Option<NonZeroUsize>,
    /// Whether state-space reductions may be used.
    pub reduce: bool,
    pub fairness: Option<Fairness>,
    pub storage: Storage,
    /// An existing folder that remembers which conditions of written proofs are met.
    pub cache: Option<PathBuf>,
    /// The lemmas of written proofs that are not to be proved.
    pub assumed: Vec<String>,
}

impl Default for CheckOptions {
    fn default() -> Self {
        let (engine, solver, certify, threads, fairness, cache, assumed) = Default::default();
        Self {
            engine,
            solver,
            certify,
            threads,
            reduce: true,
            fairness,
            storage: Storage::Auto,
            cache,
            assumed,
        }
    }
}

/// One report for each of `properties`, in order.
pub fn check(
    model: &Model,
    properties: &[&Property],
    options: &CheckOptions,
    limits: &Limits,
) -> Result<Vec<Report>, Error> {
    admit(model, properties)?;
    with_check(model, properties, options, limits, |check| check.model(model))
}

fn admit(model: &Model, properties: &[&Property]) -> Result<(), Error> {
    if properties.iter().any(|property| property.seeks_witness) {
        let message = format!("{} has no behaviour to check", model.format);
        return Err(Diagnostic::unlocated(message)
            .with_help("`hence sat` tells whether it is satisfiable")
            .into());
    }
    if properties.is_empty() && !model.has_delays() {
        let nothing = Diagnostic::unlocated("the model has no property to check");
        return Err(nothing.with_help("give one with `--invariant` or `--ltl`").into());
    }
    Ok(())
}

/// Answers a `question` that [seeks a witness](Property::seeks_witness). Requirements that have none
/// get a conflict.
pub fn satisfy(
    model: &Model,
    question: &Property,
    options: &CheckOptions,
    limits: &Limits,
) -> Result<(Report, Option<Conflict>), Error> {
    let View::System(view) = model.view() else { unreachable!("a program asks no such question") };
    with_check(model, &[question], options, limits, |check| {
        let style = if view.system.processes.is_empty() { Style::Formula } else { check.style };
        let check = Check { style, ..check };
        let report = check.system(view.system)?.remove(0);
        if model.format == Format::Ltl || !report.verdict.holds() {
            return Ok((report, None));
        }
        let (planner, goal) = (check.planner(view.system), question.index);
        let conflict = Conflict::find(&planner, view.sources, goal, report.seconds, check.budget)?;
        Ok((report, Some(conflict)))
    })
}

pub(crate) fn with_check<T: Send>(
    model: &Model,
    properties: &[&Property],
    options: &CheckOptions,
    limits: &Limits,
    work: impl FnOnce(Check) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let &CheckOptions { engine, ref solver, certify, threads, reduce, fairness, storage, .. } =
        options;
    let assumed = options.assumed.iter().map(|name| Ok(model.property(name)?.name.clone()));
    let assumed = &assumed.collect::<Result<Vec<_>, Error>>()?;
    model.mind_fairness(fairness.is_some())?;
    let threads = threads.or_else(|| std::thread::available_parallelism().ok());
    let threads = threads.map_or(1, NonZeroUsize::get);
    let explicit = hence_explicit::Options { threads, reduce, fairness, storage };
    let locator = Locator::new(solver.clone());
    // Whoever names an SMT solver wants it used.
    let engine = match engine {
        Engine::Either(_, engine) if solver.is_some() => Engine::Symbolic(engine),
        _ => engine,
    };
    if solver.is_some() || matches!(engine, Engine::Symbolic(_)) {
        Planner::require_solver(&locator, limits)?;
    }
    let style = Style::of(model.format);
    let check = Check {
        budget: &limits.for_planner(),
        properties,
        style,
        engine,
        certify,
        explicit: &explicit,
        solver: solver.as_deref(),
        locator: &locator,
        limits,
        cache: options.cache.as_deref(),
        met: &BTreeSet::new(),
        assumed,
        memory: &Memory::default(),
        trail: &[],
    };
    worker::run(|| work(check))
}

#[derive(Clone, Copy)]
pub(crate) struct Check<'a> {
    pub properties: &'a [&'a Property],
    pub style: Style,
    pub engine: Engine,
    pub certify: bool,
    pub explicit: &'a hence_explicit::Options,
    pub solver: Option<&'a str>,
    pub locator: &'a Locator,
    pub limits: &'a Limits,
    pub cache: Option<&'a Path>,
    /// The conditions of written proofs that the ranks have found met.
    pub met: &'a BTreeSet<String>,
    pub assumed: &'a [String],
    pub memory: &'a Memory,
    /// The properties whose plans have led here, outermost first.
    pub trail: &'a [(Subject, String)],
    /// For the planner.
    pub budget: &'a Budget,
}

impl Check<'_> {
    pub fn model(&self, model: &Model) -> Result<Vec<Report>, Error> {
        match (model.view(), self.engine) {
            (View::Automata(view), Engine::Auto | Engine::Zones) => self.automata(view.automata),
            (View::Automata(view), Engine::Symbolic(_) | Engine::Either(..)) => {
                self.lowered_automata(model, view.automata)
            }
            (View::System(view), Engine::Zones) if view.system.timing.is_some() => {
                self.with_plans(model, view.system, |it| it.on_zones(view.system))
            }
            (View::Automata(_), _) | (_, Engine::Zones) => Err(Diagnostic::unlocated(format!(
                "this engine does not apply to {}",
                model.format
            ))
            .into()),
            (View::Program(view), Engine::Auto | Engine::Explicit) => {
                self.program(view.program, None)
            }
            (View::Program(view), _) => self.lowered(view.program),
            (View::System(view), _) => {
                self.with_plans(model, view.system, |it| it.with_proofs(model, view.system))
            }
        }
    }

    /// An extended claim has a system of its own.
    pub fn system(&self, own: &System) -> Result<Vec<Report>, Error> {
        let key = |property: &Property| std::ptr::from_ref(property.system(own));
        self.in_groups(key, |_, group| {
            let conclusions = group.plan(group.properties[0].system(own), group.properties)?;
            group.reports(conclusions)
        })
    }

    fn reports(&self, conclusions: Vec<Conclusion>) -> Result<Vec<Report>, Error> {
        let reports = self.properties.iter().zip(conclusions).map(|(property, conclusion)| {
            report(property, conclusion, None, |audited, shortest| {
                Ok(Verdict::violated(&property.name, Run::Path(audited), shortest))
            })
        });
        reports.collect()
    }

    /// Checks together the properties that have the same key, and so need the same system. The groups
    /// take turns.
    fn in_groups<K: PartialEq>(
        &self,
        key: impl Fn(&Property) -> K,
        check: impl Fn(&K, Check) -> Result<Vec<Report>, Error>,
    ) -> Result<Vec<Report>, Error> {
        let groups = self.groups(key);
        let reports = RefCell::new(HashMap::<usize, Report>::new());
        let is_open = |property: &&Property| {
            !reports.borrow().get(&property.index).is_some_and(Report::is_decided)
        };
        let is_wanted = |group: &(K, Vec<&Property>)| group.1.iter().any(is_open);
        in_turns(&Vec::from_iter(&groups), self.budget, is_wanted, |(key, group), budget| {
            let properties = &Vec::from_iter(group.iter().copied().filter(is_open));
            let found = check(key, Check { properties, budget, ..*self })?;
            reports.borrow_mut().extend(properties.iter().map(|it| it.index).zip(found));
            Ok(())
        })?;
        let mut reports = reports.into_inner();
        Ok(self
            .properties
            .iter()
            .map(|it| reports.remove(&it.index).expect("it had a turn"))
            .collect())
    }

    fn groups<K: PartialEq>(&self, key: impl Fn(&Property) -> K) -> Vec<(K, Vec<&Property>)> {
        let (mut rest, mut groups) = (self.properties.to_vec(), Vec::new());
        while let Some(wanted) = rest.first().map(|first| key(first)) {
            let group: Vec<&Property> = rest.extract_if(.., |it| key(it) == wanted).collect();
            groups.push((wanted, group));
        }
        groups
    }

    /// The same reason for each property.
    fn unknown(&self, reason: &str) -> Vec<Report> {
        self.properties.iter().map(|it| Report::unknown(&it.name, "auto", reason.into())).collect()
    }

    pub fn planner<'s>(&'s self, system: &'s System) -> Planner<'s> {
        let Self { style, engine, certify, explicit, locator, limits, .. } = *self;
        Planner { system, style, engine, certify, explicit, locator, limits }
    }

    fn plan(&self, system: &System, properties: &[&Property]) -> Result<Vec<Conclusion>, Error> {
        let planner = self.planner(system);
        let goals: Vec<&Goal> = properties.iter().map(|it| &system.goals[it.index]).collect();
        let mut conclusions = planner.check(&goals, self.budget)?;
        let budget = &self.limits.for_planner();
        match (properties, &mut conclusions[..]) {
            ([question], [conclusion]) if question.seeks_witness => {
                if conclusion.answer.holds() {
                    conclusion.warnings.extend(warnings::fault_only(&planner, budget)?);
                }
            }
            (_, conclusions) => warnings::add(&planner, &goals, conclusions, budget)?,
        }
        Ok(conclusions)
    }
}

fn report(
    property: &Property,
    Conclusion { answer, engine, states, seconds, warnings }: Conclusion,
    lowering: Option<&Arc<Lowering>>,
    violated: impl FnOnce(AuditedPath, bool) -> Result<Verdict, Error>,
) -> Result<Report, Error> {
    let verdict = match answer {
        Answer::Exhausted => Verdict::Holds(None),
        Answer::Proved(certified) => {
            let (property, lowering) = (property.name.clone(), lowering.cloned());
            Verdict::Holds(Some(Box::new(Proof { property, certified, lowering })))
        }
        Answer::Violated { audited, shortest } => violated(audited, shortest)?,
        Answer::Refuted => Verdict::Refuted,
        Answer::Unknown(reason) => Verdict::Unknown(reason),
    };
    Ok(Report { states, seconds, warnings, ..Report::new(&property.name, engine, verdict) })
}
