//! What is known about one goal. Evidence is audited before it gets in.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use hence_audit::system::{
    AuditedPath, Certified, Invariance, Refusal, audit_certificate, audit_path,
};
use hence_logic::gates::Unfit;
use hence_logic::{Budget, Cancel, Diagnostic};
use hence_model::system::{Certificate, Claim, End, Failure, Finding, Goal, Outcome, System};

use super::{Planner, warnings};
use crate::Error;
use crate::limits::OUT_OF_TIME;

const ONLY_DIAGRAMS: &str = "only `--engine bdd` checks a branching-time formula";
const NO_RUN: &str = "a reachable state makes the condition false, but it is not known whether an \
    infinite run goes through it; an invariant would be violated";
const UNFAIR: &str = "a run was found that is fair to only some of an open number of processes or \
    actions; `-D` fixes a constant";

/// For the audit of a certificate that no verdict depends on.
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) enum Answer {
    Exhausted,
    Proved(Certified),
    Violated {
        audited: AuditedPath,
        shortest: bool,
    },
    /// A branching claim is false, and no single path shows it.
    Refuted,
    Unknown(String),
}

impl Answer {
    pub fn holds(&self) -> bool {
        matches!(self, Self::Exhausted | Self::Proved(_))
    }

    fn fails(&self) -> bool {
        matches!(self, Self::Violated { .. } | Self::Refuted)
    }
}

pub(crate) struct Conclusion {
    pub answer: Answer,
    pub engine: &'static str,
    pub states: Option<u64>,
    pub seconds: f64,
    pub warnings: Vec<Diagnostic>,
}

impl Conclusion {
    /// Of no engine in particular.
    pub fn new(answer: Answer) -> Self {
        Self { answer, engine: "auto", states: None, seconds: 0.0, warnings: Vec::new() }
    }
}

/// A family of engines. Of their reasons to have no answer, a later one's is told first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Explicit,
    Diagrams,
    Symbolic,
    Gates,
    /// For a parameterized system: the search for lemmas, and the searches of its instances.
    Lemmas,
    Instances,
}

pub(super) struct Entry<'a> {
    pub goal: &'a Goal,
    invariance: Option<Invariance>,
    /// Ends other work on the goal.
    pub decided: Cancel,
    standing: Mutex<Standing>,
}

struct Standing {
    best: Conclusion,
    /// Why each side has no answer.
    reasons: [Option<String>; 6],
    /// Why the system, with this goal, cannot be made into gates.
    unfit: Option<String>,
    /// The condition of `always p` is false in a reachable state, so no invariant proves it.
    needs_run: bool,
    decider: Option<Side>,
}

impl<'a> Entry<'a> {
    pub fn new(system: &System, goal: &'a Goal) -> Self {
        let best = Conclusion::new(Answer::Unknown(String::new()));
        Self {
            goal,
            invariance: Invariance::of(system, &goal.claim),
            decided: Cancel::default(),
            standing: Mutex::new(Standing {
                best,
                reasons: Default::default(),
                unfit: None,
                needs_run: false,
                decider: None,
            }),
        }
    }

    pub fn is_open(&self) -> bool {
        !self.decided.is_cancelled() && !matches!(self.goal.claim, Claim::Unsupported(_))
    }

    pub fn is_exhausted(&self) -> bool {
        matches!(self.standing().best.answer, Answer::Exhausted)
    }

    pub fn is_decided_by_gates(&self) -> bool {
        self.standing().decider == Some(Side::Gates)
    }

    pub fn is_branching(&self) -> bool {
        matches!(self.goal.claim, Claim::Branching(_))
    }

    pub fn is_unfit(&self) -> bool {
        self.standing().unfit.is_some()
    }

    pub fn mark_unfit(&self, why: &Unfit) {
        self.standing().unfit = Some(why.to_string());
    }

    /// Whether to ask if its failures can be reached, for all that is known so far.
    pub fn is_invariance(&self) -> bool {
        self.invariance.is_some() && !self.standing().needs_run
    }

    /// Whether the engines with a solver can work on it.
    pub fn is_provable(&self) -> bool {
        matches!(self.goal.claim, Claim::Safe(_) | Claim::Temporal(_) | Claim::NonZeno)
    }

    pub fn failures(&self) -> &[Failure] {
        &self.invariance.as_ref().expect("an invariance").failures
    }

    pub fn give_up(&self, side: Side, reason: String) {
        self.standing().reasons[side as usize] = Some(reason);
    }

    pub fn record(&self, side: Side, finding: Finding, planner: &Planner) -> Result<(), Error> {
        let Finding { outcome, engine, states, seconds, warnings } = finding;
        let answer =
            self.judge(side, outcome, engine, planner, &planner.limits.for_solver_audit())?;
        let Standing { best, reasons, decider, .. } = &mut *self.standing();
        best.seconds += seconds;
        match (&best.answer, &answer) {
            (Answer::Unknown(_), Answer::Unknown(reason)) => {
                reasons[side as usize] = Some(reason.clone());
                if reasons[side as usize + 1..].iter().all(Option::is_none) {
                    (best.engine, best.states) = (engine, states);
                }
            }
            (Answer::Unknown(_), _)
            | (Answer::Exhausted, Answer::Proved(_))
            | (Answer::Refuted, Answer::Violated { .. }) => {
                *decider = Some(side);
                let warnings = [std::mem::take(&mut best.warnings), warnings].concat();
                *best = Conclusion { answer, engine, states, seconds: best.seconds, warnings };
                self.decided.cancel();
            }
            (_, Answer::Unknown(_)) => {}
            (earlier, later) if earlier.fails() != later.fails() => {
                let (name, other) = (&self.goal.name, best.engine);
                return Err(Error::Internal(format!("{engine} and {other} disagree on `{name}`")));
            }
            _ => {}
        }
        Ok(())
    }

    /// Backs the word of an exhaustive search with `certificate`, if that can be audited quickly.
    pub fn certify(&self, certificate: Certificate, planner: &Planner) -> Result<(), Error> {
        let budget = planner.limits.for_solver_audit().within(PATIENCE);
        let outcome = Outcome::Proved(certificate);
        if let proved @ Answer::Proved(_) =
            self.judge(Side::Explicit, outcome, "explicit", planner, &budget)?
        {
            self.standing().best.answer = proved;
        }
        Ok(())
    }

    pub fn conclude(self, system: &System) -> Conclusion {
        let Standing { mut best, reasons, unfit, needs_run, .. } =
            self.standing.into_inner().expect("no holder panics");
        if let Some(invariance) = self.invariance.filter(|_| needs_run && best.answer.holds()) {
            best.warnings.extend(warnings::only_in_timelocks(system, &invariance.failures));
        }
        if let Answer::Unknown(reason) = &mut best.answer {
            let unfit = unfit.map(|why| format!("the model cannot be checked bit by bit: {why}"));
            let otherwise = match &self.goal.claim {
                Claim::Unsupported(why) => why,
                Claim::Branching(_) => ONLY_DIAGRAMS,
                _ => OUT_OF_TIME,
            };
            let told = reasons.into_iter().flatten().next_back().or(unfit);
            *reason = told.unwrap_or(otherwise.into());
        }
        best
    }

    fn standing(&self) -> MutexGuard<'_, Standing> {
        self.standing.lock().expect("no holder panics")
    }

    fn judge(
        &self,
        side: Side,
        outcome: Outcome,
        engine: &str,
        &Planner { system, locator, .. }: &Planner,
        budget: &Budget,
    ) -> Result<Answer, Error> {
        let Goal { name, claim, .. } = self.goal;
        let (what, audited) = match outcome {
            Outcome::Exhausted if matches!(side, Side::Explicit | Side::Diagrams) => {
                return Ok(Answer::Exhausted);
            }
            Outcome::Refuted if self.is_branching() => return Ok(Answer::Refuted),
            Outcome::Exhausted | Outcome::Refuted => {
                return Err(Error::Internal(format!("{engine} has no evidence for `{name}`")));
            }
            Outcome::Unknown(reason) => return Ok(Answer::Unknown(reason)),
            Outcome::Internal(fault) => {
                return Err(Error::Internal(format!("checking `{name}`: {fault}")));
            }
            Outcome::Proved(certificate) => {
                let certified = audit_certificate(system, claim, certificate, locator, budget);
                ("proof", certified.map(Answer::Proved))
            }
            Outcome::Violated { path, shortest } => {
                let is_finite = matches!(path.end, End::Failure(_));
                let path = match (side, &self.invariance) {
                    (Side::Symbolic | Side::Gates, Some(invariance)) if is_finite => {
                        invariance.counterexample(system, path)
                    }
                    _ => Some(path),
                };
                let Some(path) = path else {
                    self.standing().needs_run = true;
                    return Ok(Answer::Unknown(NO_RUN.into()));
                };
                let is_loop = matches!(path.end, End::Loop(_));
                let audited = audit_path(system, claim, path, locator, budget);
                if let (Err(Refusal::Unfair(_) | Refusal::NoInterpretation), true) =
                    (&audited, is_loop && system.has_families())
                {
                    return Ok(Answer::Unknown(UNFAIR.into()));
                }
                ("counterexample", audited.map(|audited| Answer::Violated { audited, shortest }))
            }
        };
        audited.or_else(|refusal| match refusal.is_conclusive() {
            true => Err(Error::Internal(format!(
                "the auditor refuses the {what} that {engine} found for `{name}`: {refusal}"
            ))),
            false => {
                Ok(Answer::Unknown(format!("{engine} found what may be a {what}, but {refusal}")))
            }
        })
    }
}
