//! The claims that an invariant can prove.

use hence_logic::fol::{Expr, Exprs, Substitution};
use hence_logic::{Formula, Infix, Prefix};
use hence_model::system::{Claim, Command, End, Failure, FailureKind, Path, System};

use super::certificate::Effect;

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
            Claim::Temporal(formula) => always(exprs, formula)?,
            Claim::Unsupported(_) => return None,
        };
        if !mentions_next(system, condition) {
            let failures = vec![Failure::unless(exprs, condition, None)];
            return Some(Self { failures, kind: Kind::States });
        }
        let next: Vec<Expr> = system.variables.iter().map(|variable| variable.next).collect();
        let failures = system.transitions.iter().map(|transition| {
            let Effect { taken, result } = Effect::of(system, &transition.command);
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

pub(super) fn mentions_next(system: &System, condition: Expr) -> bool {
    let free = system.exprs.free_variables([condition]);
    system.variables.iter().any(|variable| free.contains(&variable.next))
}

/// The `p` of a formula that means `always p`.
fn always(exprs: &Exprs, formula: &Formula<Expr>) -> Option<Expr> {
    match formula {
        Formula::Constant(value) => Some(exprs.bool(*value)),
        Formula::Prefix(Prefix::Always, inner) => {
            condition(exprs, inner).or_else(|| always(exprs, inner))
        }
        Formula::Prefix(Prefix::Not, inner) => match &**inner {
            Formula::Prefix(Prefix::Eventually, bad) => Some(exprs.not(condition(exprs, bad)?)),
            _ => None,
        },
        Formula::And(parts) => {
            let parts = parts.iter().map(|part| always(exprs, part));
            Some(exprs.and(parts.collect::<Option<Vec<_>>>()?))
        }
        _ => None,
    }
}

/// A formula without temporal operators, as one condition.
fn condition(exprs: &Exprs, formula: &Formula<Expr>) -> Option<Expr> {
    let parts = formula.operands().iter().map(|part| condition(exprs, part));
    let parts: Vec<Expr> = parts.collect::<Option<_>>()?;
    Some(match formula {
        Formula::Constant(value) => exprs.bool(*value),
        Formula::Atom(atom) => *atom,
        Formula::And(_) => exprs.and(parts),
        Formula::Or(_) => exprs.or(parts),
        Formula::Prefix(Prefix::Not, _) => exprs.not(parts[0]),
        Formula::Infix(Infix::Implies, _) => exprs.implies(parts[0], parts[1]),
        Formula::Infix(Infix::Iff, _) => exprs.equal(parts[0], parts[1]),
        Formula::Prefix(..) | Formula::Infix(..) => return None,
    })
}
