//! The two forms of a timed model, each as the other.

use hence_compile::{LoweredAutomata, Raised};
use hence_logic::{Budget, Diagnostic};
use hence_model::automata::{self, Automata};
use hence_model::system::{Claim, End, Failure, System};

use crate::plan::{Answer, Planner};
use crate::{Error, Property};

/// Timed automata as a system, for one of their queries.
#[derive(Debug)]
pub(crate) struct Clocked {
    pub lowered: LoweredAutomata,
    /// What evidence is about. Its claim is plain, and minds run-time errors if it is one of safety.
    pub system: System,
}

impl Property {
    /// It is kept, since evidence speaks of its terms.
    pub(crate) fn lower(&self, automata: &Automata) -> Result<&Clocked, Diagnostic> {
        if let Some(clocked) = self.clocked.get() {
            return Ok(clocked);
        }
        let lowered = hence_compile::lower_automata(automata, &[self.index])?;
        let system = lowered.minding_errors().plain(&[self.index]);
        Ok(self.clocked.get_or_init(|| Clocked { lowered, system }))
    }

    /// The automata that evidence from zones is about, or why there are none.
    pub(crate) fn raise(&self, system: &System) -> Result<Raised, String> {
        hence_compile::raise(system, &[self.index])
    }
}

impl Clocked {
    /// Why a proof for `goal` would not count, and the place to blame. Only a claim of safety rules
    /// run-time errors out by itself. The `planner` is for the lowered system.
    pub fn doubt(
        &self,
        goal: usize,
        planner: &Planner,
        budget: &Budget,
    ) -> Result<Option<(String, Option<Diagnostic>)>, Error> {
        let errors = &self.lowered.errors[goal];
        if errors.is_empty() || matches!(self.system.goals[goal].claim, Claim::Safe(_)) {
            return Ok(None);
        }
        Ok(match planner.ask(Claim::Safe(errors.clone()), budget)? {
            Answer::Exhausted | Answer::Proved(_) => None,
            Answer::Violated { audited, .. } => {
                let End::Failure(step) = &audited.path().end else { unreachable!("it is audited") };
                Some(run_time_error(&errors[step.command]))
            }
            Answer::Refuted | Answer::Unknown(_) => Some((
                "it is true unless there is a run-time error, which is not ruled out".into(),
                None,
            )),
        })
    }
}

/// As the reason for an unknown verdict, with a warning.
pub(crate) fn run_time_error(error: &Failure) -> (String, Option<Diagnostic>) {
    let help = "if this is in the model, `--property assertions` shows a run to it";
    let place = error.span.map(|span| Diagnostic::at(span, &error.message).with_help(help));
    ("there is a run-time error".into(), place)
}

/// With the goals that can serve as lemmas, and the one that tells of run-time errors.
pub(crate) fn importable(automata: &Automata) -> Result<System, Diagnostic> {
    use automata::Claim::{Faultless, Invariant};
    let is_kept = |&at: &usize| {
        let query = &automata.queries[at];
        match query.claim {
            Invariant(_) => !query.is_negated && !query.is_built_in,
            ref other => matches!(other, Faultless),
        }
    };
    let kept = Vec::from_iter((0..automata.queries.len()).filter(is_kept));
    let system = hence_compile::lower_automata(automata, &kept)?.system;
    Ok(System { goals: kept.iter().map(|&at| system.goals[at].clone()).collect(), ..system })
}
