//! How a search differs when its program stands for a transition system.

use std::sync::Arc;

use hence_compile::{Duties, Duty, Events};
use hence_logic::Term;
use hence_model::Strength;

use super::portfolio::Stage;
use super::question::Question;
use crate::search::{Halt, Report};

/// Under these, a path that ends is no run. The property `Assertions` is violated by the alarm whose
/// number is its place in the list of properties. And a run-time error marks where the program has
/// left out steps of the system, so that a search which meets one can only find violations.
pub struct Rules {
    /// By template, location and edge.
    pub duties: Arc<[Vec<Vec<Duty>>]>,
    /// By task.
    pub strengths: Vec<Strength>,
    /// Each variable, since a loop must restore them all.
    pub variables: Vec<Term>,
    /// A finite path can violate a formula.
    pub is_machine_closed: bool,
    /// How many states a search may store.
    pub effort: u64,
    /// The reason for an unknown verdict once steps were left out.
    pub shortfall: String,
}

impl Rules {
    pub(super) fn duties_for(&self, question: &Question) -> Duties {
        // An observer may count idle steps, even where no cycle is a witness.
        let tasks = question.watch.as_ref().map(|_| self.strengths.len());
        Duties {
            edges: self.duties.clone(),
            alarms: question.goals.iter().copied().collect(),
            tasks,
        }
    }

    /// Takes back what a search cannot claim, given that it left steps out.
    pub(super) fn judge(
        &self,
        report: &mut Report,
        ending: Result<(), Halt>,
        stage: Stage,
    ) -> Result<(), Halt> {
        let is_partial = report.events.contains(Events::FAULTED);
        report.witnesses.iter_mut().flatten().for_each(|witness| witness.shortest &= !is_partial);
        match ending {
            Ok(()) if is_partial => Err(Halt::Refused(self.shortfall.clone())),
            Err(Halt::Effort) if stage == Stage::Full => Err(Halt::Refused(self.shortfall.clone())),
            other => other,
        }
    }
}
