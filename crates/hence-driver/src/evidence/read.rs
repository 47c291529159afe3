//! Audits a saved counterexample or proof.

use std::sync::Arc;

use hence_audit::Schedule;
use hence_audit::system::{AuditedPath, Refusal, audit_certificate, audit_path};
use hence_compile::Raised;
use hence_logic::Diagnostic;
use hence_model::system::{End, System};
use hence_model::{Budget, Fairness, Program, Strength, Trace, Unit};
use hence_solvers::smt::Locator;
use serde::de::DeserializeOwned;

use super::automata::SavedRun;
use super::composition::SavedComposition;
use super::deduction::SavedDeduction;
use super::file::{
    Header, Identity, Kind, SavedMove, SavedTrace, VERSION, Version, automaton_sha256,
};
use super::terms::{SavedCertificate, SavedPath};
use crate::lowering::Lowering;
use crate::model::View;
use crate::plan::Planner;
use crate::report::Run;
use crate::{Counterexample, Error, Limits, Model, ModelOptions, Proof, Property, Verdict, worker};

/// What the auditor makes of an evidence file.
#[derive(Debug)]
pub enum Judgement {
    Accepted {
        /// Has the evidence.
        verdict: Verdict,
        /// The model that it belongs to, if that had to be read again with the file's property.
        reread: Option<Box<Model>>,
    },
    Refused(String),
    CannotTell(String),
}

/// Audits the contents of an evidence file, under `fairness` if given and else under the file's.
pub fn audit(
    model: &Model,
    contents: &[u8],
    fairness: Option<Fairness>,
    solver: Option<String>,
    limits: &Limits,
) -> Result<Judgement, Error> {
    model.mind_fairness(fairness.is_some())?;
    let Version { hence_evidence } = parse(contents)?;
    if hence_evidence != VERSION {
        let message = format!("the evidence file has format version {hence_evidence}");
        let help = format!("this version of Hence reads format version {VERSION}");
        return Err(Diagnostic::unlocated(message).with_help(help).into());
    }
    let header: Header = parse(contents)?;
    if header.automaton_sha256.is_some() && model.options.automaton.is_none() {
        let missing = Diagnostic::unlocated("the evidence is for an automaton, and none is given");
        return Err(missing.with_help("name its file with `--automaton`").into());
    }
    let mut reread = None;
    if model.cut_short.is_none()
        && difference(model, &header).is_none()
        && model.options.given.only(&header.property) != header.given
    {
        // The property is in the file alone, so the model is read again with it.
        let options = ModelOptions { given: header.given.clone(), ..model.options.clone() };
        reread = Some(Box::new(Model::load_within(&model.path, options, limits)?));
    }
    let model = reread.as_deref().unwrap_or(model);
    if let Some(reason) = &model.cut_short {
        return Ok(Judgement::CannotTell(reason.clone()));
    }
    if let Some(difference) = difference(model, &header) {
        return Ok(Judgement::Refused(difference));
    }
    let property = match model.property(&header.property) {
        Ok(property) => property,
        Err(missing) => return Ok(Judgement::Refused(missing.message)),
    };
    let audit =
        Audit { property, locator: &Locator::new(solver.clone()), budget: limits.for_search() };
    let verdict = worker::run(|| {
        Ok(match (&header.kind, model.view_for(property)) {
            (Kind::Counterexample, View::Program(view)) => {
                audit.trace(view.program, parse(contents)?, fairness)
            }
            (Kind::Path, View::System(view)) => {
                audit.path(view.system, &parse(contents)?).map(|it| audit.violated(Run::Path(it)))
            }
            (Kind::Invariant, View::System(view)) => {
                audit.proof(view.system, &parse(contents)?, None).map(holds)
            }
            (Kind::Proof, View::System(_)) if let View::System(own) = model.view() => {
                parse::<SavedDeduction>(contents)?
                    .audit(&audit, model, own.system, &solver, limits)?
            }
            (Kind::Obligations, _) => parse::<SavedComposition>(contents)?.audit(
                model,
                &property.name,
                &solver,
                limits,
            )?,
            (Kind::Invariant, View::Program(view)) => {
                audit.lowered(view.program, &parse(contents)?, fairness).map(holds)
            }
            (Kind::Run, View::Automata(view)) => audit.run(view.automata, parse(contents)?),
            (Kind::Zones, View::Automata(view)) => audit.zones(view.automata, parse(contents)?),
            (Kind::Run | Kind::Zones, View::System(_)) if let View::System(own) = model.view() => {
                match (property.raise(own.system), &header.kind) {
                    (Ok(raised), Kind::Run) => {
                        audit.raised_run(own.system, &raised, parse(contents)?)
                    }
                    (Ok(raised), _) => audit.zones(&raised.automata, parse(contents)?),
                    (Err(why), _) => {
                        Err(Judgement::Refused(format!("the model has no zones: {why}")))
                    }
                }
            }
            (Kind::Path, View::Automata(view)) => {
                let system = &property.lower(view.automata).map_err(|it| model.error(it))?.system;
                audit.clocked_path(system, &parse(contents)?)
            }
            (Kind::Invariant, View::Automata(view)) => {
                let clocked = property.lower(view.automata).map_err(|it| model.error(it))?;
                let proof = audit.proof(&clocked.system, &parse(contents)?, None);
                let planner = Planner::alone(&clocked.lowered.system, audit.locator, limits);
                let doubt = || clocked.doubt(property.index, &planner, audit.budget);
                match proof.is_ok().then(doubt).transpose()?.flatten() {
                    Some((why, _)) => Err(Judgement::CannotTell(why)),
                    None => proof.map(holds),
                }
            }
            _ => Err(Judgement::Refused("the evidence is for another kind of model".into())),
        })
    })?;
    Ok(verdict
        .map_or_else(|otherwise| otherwise, |verdict| Judgement::Accepted { verdict, reread }))
}

fn holds(proof: Proof) -> Verdict {
    Verdict::Holds(Some(proof.into()))
}

fn parse<T: DeserializeOwned>(contents: &[u8]) -> Result<T, Diagnostic> {
    serde_json::from_slice(contents).map_err(|cause| {
        Diagnostic::unlocated(format!("this is not an evidence file of Hence: {cause}"))
    })
}

/// How the question that the file answers differs from the one that is asked.
fn difference(model: &Model, file: &Header) -> Option<String> {
    let identity = Identity::of(model);
    let given = model.options.given.only(&file.property);
    if identity.defines != file.model.defines {
        let flags = file.model.defines.iter().map(|(name, value)| format!("`-D{name}={value}`"));
        let flags = flags.reduce(|all, flag| format!("{all} {flag}")).unwrap_or("none".into());
        Some(format!("the evidence was made with other `-D` values: {flags}"))
    } else if identity.sha256 != file.model.sha256 {
        Some("the evidence is for another model, or the model has changed since".into())
    } else if identity.system != file.model.system {
        let system = file.model.system.as_deref().unwrap_or_default();
        Some(format!("the evidence is for another system of the model: `--top {system}`"))
    } else if !given.is_empty() && given != file.given {
        Some(format!("the evidence is not for the `--{}` that is given", file.property))
    } else if automaton_sha256(model, &file.property) != file.automaton_sha256 {
        Some("the evidence is for another automaton, or the automaton has changed since".into())
    } else {
        None
    }
}

/// Whether each run that is fair in the `given` sense is so in the `needed` one.
fn implies(given: Fairness, needed: Fairness) -> bool {
    // A process that is enabled again and again has a statement that is.
    let covers = given.unit == needed.unit || given.unit == Unit::Transition;
    given == needed || given.strength == Strength::Strong && covers
}

/// Its errors are the judgements other than acceptance.
#[derive(Clone, Copy)]
pub(super) struct Audit<'a> {
    pub property: &'a Property,
    pub locator: &'a Locator,
    pub budget: &'a Budget,
}

impl Audit<'_> {
    fn trace(
        &self,
        program: &Program,
        saved: SavedTrace<Vec<SavedMove>>,
        fairness: Option<Fairness>,
    ) -> Result<Verdict, Judgement> {
        let moves = saved.moves.into_iter().map(Into::into).collect();
        let trace = Trace { moves, loop_start: saved.loop_start };
        let (property, fairness) =
            (&program.properties[self.property.index], fairness.or(saved.fairness));
        let audited = hence_audit::audit(program, property, fairness, trace, self.budget)
            .map_err(|refusal| Judgement::against(refusal.is_conclusive(), refusal))?;
        let schedule = Schedule::of(program, audited.trace(), self.budget).ok();
        Ok(self.violated(Run::Trace { audited, schedule }))
    }

    fn path(&self, system: &System, saved: &SavedPath) -> Result<AuditedPath, Judgement> {
        let claim = &system.goals[self.property.index].claim;
        let path = saved.read(system, claim).map_err(Judgement::Refused)?;
        Ok(audit_path(system, claim, path, self.locator, self.budget)?)
    }

    /// Of lowered automata. A finite one may end in a run-time error, which refutes no query.
    fn clocked_path(&self, system: &System, saved: &SavedPath) -> Result<Verdict, Judgement> {
        let audited = self.path(system, saved)?;
        if let End::Failure(_) = audited.path().end {
            return Err(Judgement::Refused(
                "a finite counterexample must be a run of the automata".into(),
            ));
        }
        Ok(self.violated(Run::Path(audited)))
    }

    /// Of the automata for a clocked system. A finite counterexample is saved as a path instead.
    fn raised_run(
        &self,
        own: &System,
        raised: &Raised,
        saved: SavedRun,
    ) -> Result<Verdict, Judgement> {
        let verdict = self.run(&raised.automata, saved)?;
        let Some(Counterexample { run: Run::Timed(audited), .. }) = verdict.counterexample() else {
            unreachable!("it is a run")
        };
        let is_finite = matches!(audited.run().end, hence_model::automata::End::Stop);
        if is_finite || raised.course(own, audited.run()).is_none() {
            return Err(Judgement::Refused(
                "it is no infinite run or timelock of the model".into(),
            ));
        }
        Ok(verdict)
    }

    pub fn proof(
        &self,
        system: &System,
        saved: &SavedCertificate,
        lowering: Option<Arc<Lowering>>,
    ) -> Result<Proof, Judgement> {
        let claim = &system.goals[self.property.index].claim;
        let certificate = saved.read(system, claim).map_err(Judgement::Refused)?;
        let certified = audit_certificate(system, claim, certificate, self.locator, self.budget)?;
        let property = self.property.name.clone();
        Ok(Proof { property, certified, lowering })
    }

    fn lowered(
        &self,
        program: &Program,
        saved: &SavedCertificate,
        fairness: Option<Fairness>,
    ) -> Result<Proof, Judgement> {
        if fairness.zip(saved.fairness).is_some_and(|(given, needed)| !implies(given, needed)) {
            return Err(Judgement::Refused("the proof rests on another kind of fairness".into()));
        }
        let cannot = |trouble: Diagnostic| Judgement::CannotTell(trouble.message);
        let mut lowering = Lowering::of(program, self.budget).map_err(cannot)?;
        let focus = lowering.lowered.focus_for(program, &[self.property.index], saved.fairness);
        if focus != lowering.lowered.focus {
            lowering = lowering.focused(program, focus, self.budget).map_err(cannot)?;
        }
        for widening in &saved.widenings {
            let path = self.path(&lowering.lowered.system, widening)?;
            let wider = lowering.widen(program, self.property.index, &path, self.budget);
            lowering = wider.map_err(cannot)?.unwrap_or(lowering);
        }
        let lowering = Arc::new(lowering);
        self.proof(&lowering.lowered.system, saved, Some(lowering.clone()))
    }

    pub fn violated(&self, run: Run) -> Verdict {
        Verdict::violated(&self.property.name, run, false)
    }
}

impl Judgement {
    pub(super) fn against(is_conclusive: bool, reason: impl ToString) -> Self {
        if is_conclusive {
            Self::Refused(reason.to_string())
        } else {
            Self::CannotTell(reason.to_string())
        }
    }
}

impl From<Refusal> for Judgement {
    fn from(refusal: Refusal) -> Self {
        Self::against(refusal.is_conclusive(), refusal)
    }
}
