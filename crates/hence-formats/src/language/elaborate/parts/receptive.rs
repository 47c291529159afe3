//! Whether a module, without its parts, lets time diverge in any context. If each does, `nonzeno` holds.

use hence_logic::Span;
use hence_logic::fol::Expr;
use hence_model::system::{Claim, Goal};

use crate::language::elaborate::{Elaborator, Result, unsupported};
use crate::language::syntax::{Member, Role, Term, mentions};

impl Elaborator<'_> {
    pub fn receptiveness(&mut self) -> Result<()> {
        let (span, members) = (self.modules[0].name.span, self.members());
        let is_blocked = self.placement_in_focus().is_blocked;
        let is_urgent = |it: &&Member| matches!(it, Member::Action(own) if own.urgency.is_some() && self.is_synced(&own.name.text));
        if is_blocked || self.modules[0].is_synchronous() && self.modules.len() > 1 {
            return unsupported(span, "receptiveness does not apply to parts that step together");
        } else if members.iter().any(is_urgent) {
            return unsupported(
                span,
                "an urgent action with a partner stops time, and the part alone cannot take it",
            );
        }
        let failures = match self.dynamics.clone() {
            None => Vec::new(),
            Some(dynamics) => {
                let exprs = self.exprs;
                // Time passes for all, so no law may count on how another part's variables flow.
                let signals = self
                    .variables
                    .iter()
                    .filter(|it| it.role == Role::Signal)
                    .flat_map(|it| it.symbols.clone());
                let (signals, may_stop) =
                    (Vec::from_iter(signals), dynamics.progress.len() + dynamics.urgent.len() > 0);
                let steps = self
                    .system
                    .transitions
                    .iter()
                    .zip(&self.takers)
                    .filter(|it| may_stop && it.1.modules.contains(&0));
                let laws = dynamics
                    .progress
                    .iter()
                    .chain(dynamics.flows.iter().filter(|it| !self.is_relied_on(it.span)));
                let read = exprs.free_variables(
                    laws.map(|it| it.condition).chain(steps.flat_map(|it| it.0.command.exprs())),
                );
                if let Some(&signal) = read.iter().find(|it| signals.contains(it)) {
                    return unsupported(
                        span,
                        format!(
                            "receptiveness does not apply where delays depend on `{}`, which flows elsewhere",
                            exprs.name(signal)
                        ),
                    );
                }
                let inputs =
                    Vec::from_iter(self.environment.command.assignments.iter().map(|it| it.0));
                if !inputs.is_empty()
                    && !self.system.transitions.iter().any(|it| it.command.is_idle())
                    && self.environment.command.guard != Expr::TRUE
                {
                    return unsupported(
                        span,
                        "receptiveness needs a `rely` that lets the inputs stay as they are",
                    );
                }
                let steps = |is_synced| {
                    let own = self
                        .takers
                        .iter()
                        .enumerate()
                        .filter(|it| it.1.modules.contains(&0) && it.1.is_synced == is_synced);
                    Vec::from_iter(own.map(|it| it.0))
                };
                let (own, synced) = (steps(false), steps(true));
                self.system.watch_receptiveness(&own, &synced, &inputs)
            }
        };
        let description = "it can let time diverge, whatever its environment does".into();
        self.system.goals.push(Goal {
            name: "receptive".into(),
            description,
            span: None,
            claim: Claim::Safe(failures),
        });
        Ok(())
    }

    /// Whether an action of the system in focus has a partner, outside or among its parts.
    fn is_synced(&self, action: &str) -> bool {
        let is_own = |term: &Term| mentions([term], &[]).contains(action);
        self.focus.subject.placement.synced.iter().any(|it| it == action)
            || self
                .members()
                .iter()
                .any(|it| matches!(it, Member::Sync(sync) if sync.actions.iter().any(is_own)))
    }

    /// Whether the flow at `span` is a `rely`.
    fn is_relied_on(&self, span: Option<Span>) -> bool {
        self.modules.iter().flat_map(|it| it.relies()).any(|it| Some(it.span) == span)
    }
}
