//! Narrows inconsistent requirements down to a minimal conflicting subset, by deletion: an `assume` is
//! dropped if the others still conflict. One that is needed stays needed as the set shrinks, since fewer
//! assumptions only allow more runs.

use std::cell::RefCell;
use std::time::Duration;

use hence_formats::one_line;
use hence_logic::fol::Expr;
use hence_logic::{Budget, Formula, Sources, Span};
use hence_model::system::{Assumed, System};

use crate::Error;
use crate::plan::{Answer, Planner, in_turns};

/// Without a timeout, the search gets this long, and so many times what the first answer took for
/// each `assume`. A subset may be undecidable, and the verdict should not wait for ever.
const PATIENCE: Duration = Duration::from_secs(30);
const SLOWER: f64 = 4.0;

/// Some `assume`s that no fair run meets together.
#[derive(Debug)]
pub struct Conflict {
    /// In the order of the text. If there are none, the system has no fair run at all.
    pub members: Vec<Member>,
    /// How many `assume`s the system has.
    pub among: usize,
}

#[derive(Debug)]
pub struct Member {
    pub span: Span,
    /// On one line.
    pub text: String,
    /// Whether the other members were shown to be consistent.
    pub is_needed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Open,
    Needed,
    Dropped,
}

impl Conflict {
    pub fn is_minimal(&self) -> bool {
        self.members.iter().all(|member| member.is_needed)
    }

    /// The planner's system is the model's own, and its `goal` was proved in so many `seconds`.
    pub(crate) fn find(
        planner: &Planner,
        sources: &Sources,
        goal: usize,
        seconds: f64,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let stated = &planner.system.requirements;
        let patience = PATIENCE + Duration::from_secs_f64(seconds * SLOWER * stated.len() as f64);
        let budget = &budget.within(budget.remaining().unwrap_or(patience));
        let standings = RefCell::new(vec![Standing::Open; stated.len()]);
        let is_open = |at: usize| standings.borrow()[at] == Standing::Open && budget.poll().is_ok();
        in_turns(&Vec::from_iter(0..stated.len()), budget, is_open, |at, turn| {
            let mut trial = standings.borrow().clone();
            trial[at] = Standing::Dropped;
            let system = &without_dropped(planner.system, &trial).plain(&[goal]);
            let planner = Planner { system, certify: false, ..*planner };
            standings.borrow_mut()[at] = match planner.answer(&system.goals[goal], turn)? {
                Answer::Exhausted | Answer::Proved(_) => Standing::Dropped,
                Answer::Violated { .. } | Answer::Refuted => Standing::Needed,
                Answer::Unknown(_) => Standing::Open,
            };
            Ok(())
        })?;
        let kept = stated.iter().zip(standings.into_inner()).filter(|it| it.1 != Standing::Dropped);
        let members = kept.map(|(&(span, _), standing)| Member {
            span,
            text: one_line(sources.text(span)),
            is_needed: standing == Standing::Needed,
        });
        Ok(Self { members: members.collect(), among: stated.len() })
    }
}

fn without_dropped(system: &System, standings: &[Standing]) -> System {
    let mut rest = system.clone();
    for (&(_, assumed), &standing) in system.requirements.iter().zip(standings) {
        match assumed {
            _ if standing != Standing::Dropped => {}
            Assumed::Plain(at) => rest.assumptions[at] = Formula::Constant(true),
            Assumed::Extended(at) => rest.extension.assumptions[at] = Expr::TRUE,
        }
    }
    rest
}
