//! Verdicts, each with its evidence.

use std::fmt;
use std::sync::Arc;

use hence_audit::automata::{AuditedCover, AuditedRun};
use hence_audit::system::{AuditedPath, Certified};
use hence_audit::{Audited, Schedule};
use hence_formats::write;
use hence_logic::Diagnostic;
use hence_model::Fairness;
use hence_model::automata::End;
use hence_model::system::System;
use hence_model::system::liveness::Method;
use serde::Serialize;

use crate::composition::Composition;
use crate::deduction::Deduction;
use crate::lowering::Lowering;
use crate::{Error, Model, Property, worker};

/// What is known about one property.
#[derive(Debug)]
pub struct Report {
    pub property: String,
    pub verdict: Verdict,
    /// A written proof that has not succeeded.
    pub attempt: Option<Box<Deduction>>,
    /// The obligations of a property that has a plan, whether that has succeeded or not.
    pub composition: Option<Arc<Composition>>,
    pub engine: &'static str,
    /// From an explicit search, the states that it stored.
    pub states: Option<u64>,
    pub seconds: f64,
    /// What the user should know before relying on the verdict.
    pub warnings: Vec<Diagnostic>,
}

impl Report {
    pub(crate) fn is_decided(&self) -> bool {
        !matches!(self.verdict, Verdict::Unknown(_))
    }

    /// With nothing to tell of the effort, and no warnings.
    pub(crate) fn new(property: &str, engine: &'static str, verdict: Verdict) -> Self {
        let (attempt, composition, states, seconds, warnings) = Default::default();
        let property = property.into();
        Self { property, verdict, attempt, composition, engine, states, seconds, warnings }
    }

    /// For a property whose check has not come back.
    pub fn out_of_time(property: &str) -> Self {
        Self::unknown(property, "auto", crate::limits::OUT_OF_TIME.into())
    }

    pub(crate) fn unknown(property: &str, engine: &'static str, reason: String) -> Self {
        Self::new(property, engine, Verdict::Unknown(reason))
    }
}

/// On the claim of a property, which is the opposite of one that is [negated](Property::is_negated).
#[derive(Debug)]
pub enum Verdict {
    /// With no proof it is by an exhaustive search, which leaves nothing to audit.
    Holds(Option<Box<Proof>>),
    /// It is true in zones that have all the reachable states.
    Covered(Zones),
    /// It asks for numbers, and an exhaustive search has found them.
    Measured(Vec<Bound>),
    /// It holds by its written proof.
    Deduced(Box<Deduction>),
    /// Its obligations settle it, one way or the other.
    Composed(Arc<Composition>),
    Violated(Box<Counterexample>),
    /// A branching-time formula is false, and no single run shows it. There is nothing to audit.
    Refuted,
    /// Why, and what to try.
    Unknown(String),
}

/// What the auditor has accepted.
#[derive(Clone, Copy, Debug)]
pub enum Evidence<'a> {
    Counterexample(&'a Counterexample),
    Proof(&'a Proof),
    Zones(&'a Zones),
    Deduction(&'a Deduction),
    Composition(&'a Composition),
}

#[derive(Clone, Debug)]
pub struct Zones {
    pub(crate) property: String,
    pub(crate) audited: AuditedCover,
}

impl Zones {
    pub fn count(&self) -> usize {
        self.audited.cover().zones.len()
    }

    pub fn discrete_states(&self) -> usize {
        self.audited.cover().count()
    }
}

/// The supremum or the infimum of an expression. This is JSON too, which is public.
#[derive(Clone, Debug, Serialize)]
pub struct Bound {
    pub expression: String,
    /// `<=` or `>=` if the value is attained, and otherwise `<` or `>`; or `unbounded`; or `none`, if
    /// no reachable state counts.
    pub relation: &'static str,
    pub value: Option<i64>,
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { expression, relation, value } = self;
        match (value, *relation) {
            (Some(value), _) => write!(f, "{expression} {relation} {value}"),
            (None, "none") => write!(f, "{expression} has no value, for lack of such states"),
            (None, _) => write!(f, "{expression} is {relation}"),
        }
    }
}

impl Verdict {
    pub(crate) fn violated(property: &str, run: Run, shortest: bool) -> Self {
        Self::Violated(Box::new(Counterexample { property: property.into(), run, shortest }))
    }

    pub fn evidence(&self) -> Option<Evidence<'_>> {
        match self {
            Self::Holds(proof) => proof.as_deref().map(Evidence::Proof),
            Self::Deduced(it) => it.certificates.is_some().then_some(Evidence::Deduction(it)),
            Self::Composed(it) => it.has_evidence().then_some(Evidence::Composition(it)),
            Self::Violated(counterexample) => Some(Evidence::Counterexample(counterexample)),
            Self::Covered(zones) => Some(Evidence::Zones(zones)),
            Self::Measured(_) | Self::Refuted | Self::Unknown(_) => None,
        }
    }

    /// Whether the property, as the user has asked it, holds.
    pub fn answer(&self, property: &Property) -> Option<bool> {
        (!matches!(self, Self::Unknown(_))).then(|| self.holds() != property.is_negated)
    }

    /// As a script reads it.
    pub fn word(&self, property: &Property) -> &'static str {
        match (self.answer(property), property.seeks_witness) {
            (Some(true), false) => "holds",
            (Some(true), true) => "unsat",
            (Some(false), false) => "violated",
            (Some(false), true) => "sat",
            (None, _) => "unknown",
        }
    }

    pub fn holds(&self) -> bool {
        matches!(self, Self::Holds(_) | Self::Covered(_) | Self::Measured(_) | Self::Deduced(_))
            || self.composed() == Some(true)
    }

    fn composed(&self) -> Option<bool> {
        if let Self::Composed(it) = self { it.answer } else { None }
    }

    /// Whether the auditor has checked all of it in this run.
    pub fn is_audited(&self) -> bool {
        match self {
            Self::Deduced(it) => it.is_audited,
            Self::Composed(it) => it.is_audited(),
            _ => self.evidence().is_some(),
        }
    }

    pub fn is_violated(&self) -> bool {
        matches!(self, Self::Violated(_) | Self::Refuted) || self.composed() == Some(false)
    }

    pub fn counterexample(&self) -> Option<&Counterexample> {
        if let Self::Violated(counterexample) = self { Some(counterexample) } else { None }
    }
}

impl<'a> Evidence<'a> {
    pub fn property(self) -> &'a str {
        match self {
            Self::Counterexample(counterexample) => &counterexample.property,
            Self::Proof(proof) => &proof.property,
            Self::Zones(zones) => &zones.property,
            Self::Deduction(deduction) => &deduction.property,
            Self::Composition(composition) => &composition.property,
        }
    }

    /// The sense in which a run of a program was found to be fair, or that a proof rests on.
    pub fn fairness(self) -> Option<Fairness> {
        match self {
            Self::Counterexample(Counterexample { run: Run::Trace { audited, .. }, .. }) => {
                audited.fairness()
            }
            Self::Proof(proof) => proof.lowering.as_ref()?.lowered.focus.fairness,
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Counterexample {
    pub(crate) property: String,
    pub(crate) run: Run,
    /// The engine's word that no counterexample has fewer steps.
    pub(crate) shortest: bool,
}

#[derive(Debug)]
pub(crate) enum Run {
    /// Of a program. The schedule is missing if there was no time left to work it out.
    Trace { audited: Audited, schedule: Option<Schedule> },
    /// Of a system, which may stand for timed automata.
    Path(AuditedPath),
    /// Of timed automata, which may stand for a clocked system.
    Timed(AuditedRun),
}

impl Counterexample {
    pub fn property(&self) -> &str {
        &self.property
    }

    /// Whether it is an infinite run, and not just the start of one.
    pub fn is_lasso(&self) -> bool {
        match &self.run {
            Run::Trace { audited, .. } => audited.trace().loop_start.is_some(),
            Run::Path(audited) => audited.path().end.stem().is_some(),
            Run::Timed(audited) => matches!(audited.run().end, End::Loop(_) | End::Rest),
        }
    }
}

/// An invariant that implies a property.
#[derive(Clone, Debug)]
pub struct Proof {
    pub(crate) property: String,
    pub(crate) certified: Certified,
    /// For a program, the system that it speaks of.
    pub(crate) lowering: Option<Arc<Lowering>>,
}

impl Proof {
    /// The invariant is inductive over this many steps.
    pub fn depth(&self) -> usize {
        self.certified.certificate().depth
    }

    /// Whether the property itself is one more part of the invariant.
    pub fn leans_on_goal(&self) -> bool {
        self.certified.certificate().leans_on_goal
    }

    /// For a temporal formula, the reduction to safety whose system the invariant is about.
    pub fn reduction(&self) -> Option<&'static str> {
        self.certified.certificate().reduction.as_ref().map(|reduction| match reduction.method {
            Method::Rounds(_) | Method::Tally { .. } | Method::Sweeps { .. } => "k-liveness",
            Method::Loops | Method::Ranks(_) => "liveness to safety",
        })
    }

    /// For `nonzeno`, the steps of each way in which time can pass.
    pub fn escapes(&self, model: &Model) -> Vec<String> {
        let ways = self.certified.certificate().escapes.iter().flat_map(|it| &it.ways);
        let name = |step: &(usize, _)| &*self.system(model).transitions[step.0].name;
        let ways = ways.map(|way| Vec::from_iter(way.iter().map(name)).join(", "));
        indexmap::IndexSet::<String>::from_iter(ways).into_iter().collect()
    }

    /// The numbers of which one drops on every fair loop, in the user's names.
    pub fn ranks(&self, model: &Model) -> Result<Vec<String>, Error> {
        match self.certified.certificate().reduction.as_ref().map(|it| &it.method) {
            Some(Method::Ranks(it)) => {
                worker::run(|| Ok(write::show_all(self.system(model), &it.ranks)))
            }
            _ => Ok(Vec::new()),
        }
    }

    /// The parts of the invariant, in the user's names.
    pub fn lemmas(&self, model: &Model) -> Result<Vec<String>, Error> {
        let lemmas = &self.certified.certificate().lemmas;
        worker::run(|| Ok(write::show_all(self.system(model), lemmas)))
    }

    pub(crate) fn system<'a>(&'a self, model: &'a Model) -> &'a System {
        let property = model.property(&self.property).expect("a proof is of its own model");
        match &self.lowering {
            Some(lowering) => &lowering.lowered.system,
            None => model.system_for(property).expect("a proof is of its own model").system,
        }
    }
}
