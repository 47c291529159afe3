//! The claims that an invariant can prove.

use hence_logic::fol::{Expr, Substitution};
use hence_model::system::{Claim, Command, End, Failure, FailureKind, Path, System};

/// A claim is true if no reachable state has one of these failures.
///
/// For `Safe` that is all it says. `always p` says less, since it speaks only of fair infinite runs
/// that meet the assumptions: a path to a failure refutes it only if it goes on to such a run.
pub struct Invariance {
    pub failures: Vec<Failure>,
    kind: Kind,
}

enum Kind {
    Safe,
    /// `always p`, for a condition on one state.
    States,
    /// `always p`, where `p` mentions the next state. Each transition has a failure.
    Steps,
}

impl Invariance {
    pub fn of(system: &System, claim: &Claim) -> Option<Self> {
        let exprs = &*system.exprs;
        let condition = match claim {
            Claim::Safe(failures) => {
                return Some(Self { failures: failures.clone(), kind: Kind::Safe });
            }
            Claim::Temporal(formula) => formula.as_invariant(exprs)?,
            Claim::Extended(_) | Claim::Branching(_) | Claim::NonZeno | Claim::Unsupported(_) => {
                return None;
            }
        };
        if !system.mentions_next(condition) {
            let failures = vec![Failure::unless(exprs, condition, None)];
            return Some(Self { failures, kind: Kind::States });
        }
        let next: Vec<Expr> = system.variables.iter().map(|variable| variable.next).collect();
        let failures = system.transitions.iter().map(|transition| {
            let (taken, result) =
                (system.allows(&transition.command), system.result(&transition.command));
            let after = Substitution::zip(exprs, &next, &result).apply(condition);
            let guard = exprs.and([taken, exprs.not(after)]);
            let choices = transition.command.choices.clone();
            Failure {
                command: Command { choices, ..Command::guarded(guard) },
                kind: FailureKind::Condition,
                message: "a step makes the formula false".into(),
                span: transition.span,
            }
        });
        Some(Self { failures: failures.collect(), kind: Kind::Steps })
    }

    /// The counterexample to the claim that a path to one of the failures makes, if it makes one.
    pub fn counterexample(&self, system: &System, mut path: Path) -> Option<Path> {
        if let Kind::Safe = self.kind {
            return Some(path);
        }
        let end = std::mem::replace(&mut path.end, End::Open);
        if let (Kind::Steps, End::Failure(step)) = (&self.kind, end) {
            path.steps.push(step);
        }
        system.is_machine_closed().then_some(path)
    }
}
