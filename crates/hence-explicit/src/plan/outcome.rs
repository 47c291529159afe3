//! What the end of a search means for a property, and how to say so.

use hence_compile::Events;
use hence_model::{Outcome, Stop};

use super::portfolio::Answer;
use crate::search::{Halt, Witness};

/// A variable with fewer values is not why a search is large.
const FEW_VALUES: usize = 4;

impl Answer {
    pub fn outcome(&self, goal: usize) -> Outcome {
        let events = self.report.events;
        Outcome::Unknown(match (self.report.witnesses[goal].clone(), &self.ending) {
            (_, Err(Halt::Internal(message))) => return Outcome::Internal(message.clone()),
            (Some(Witness { trace, shortest }), _) => return Outcome::Violated { trace, shortest },
            (None, Ok(())) if events.contains(Events::MEANINGLESS) => {
                "a condition of the property has a run-time error in a reachable state; guard its indices and divisors".into()
            }
            (None, Ok(())) if self.report.may_stall => {
                "an atomic sequence can loop for ever, and no formula or claim sees inside it; bound the loop, or make it block".into()
            }
            (None, Ok(())) => return Outcome::Exhausted,
            (None, Err(Halt::Refused(reason))) => reason.clone(),
            (None, Err(Halt::Lossy)) => self.explain("lossy storage cannot show that a property holds", "another --storage"),
            (None, Err(Halt::Stop(Stop::Interrupted))) => self.explain("interrupted", "a smaller model"),
            (None, Err(Halt::Stop(Stop::Memory))) => self.explain("out of memory", "a larger --memory, or a smaller model"),
            (None, Err(Halt::Stop(Stop::Time) | Halt::Effort | Halt::Outgrown(_))) => {
                self.explain("out of time", "a longer --timeout, or a smaller model")
            }
        })
    }

    fn explain(&self, cause: &str, remedy: &str) -> String {
        let mut parts = vec![cause.to_string()];
        if let Some(hunt) = &self.report.hunt {
            let coverage = match hunt.coverage {
                // Rounded down, so that it never reads as all.
                Some(share) => format!(
                    "the best saw an estimated {:.2}% of the states",
                    (share * 1e4).floor().min(9999.0) / 100.0
                ),
                None => "none got to its end".into(),
            };
            let searches = if hunt.searches == 1 { "search" } else { "searches" };
            parts.push(format!(
                "{} lossy {searches} of up to {} states found nothing, and {coverage}",
                hunt.searches, hunt.most_states
            ));
        }
        let varied =
            self.report.variety.iter().filter(|&&(_, values)| values >= FEW_VALUES).take(3);
        let varied: Vec<String> =
            varied.map(|(name, values)| format!("{name} has {values}")).collect();
        if !varied.is_empty() {
            parts.push(format!(
                "counting different values in a sample of the states, {}",
                varied.join(", ")
            ));
        }
        parts.push(format!("try {remedy}"));
        parts.join("; ")
    }
}
