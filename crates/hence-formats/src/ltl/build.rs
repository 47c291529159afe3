//! Makes formulas in the shape that the tableau knows best: negations only before atoms and infix
//! operators, `always` and `eventually` by those names, flat junctions, and constants folded. Generated
//! formulas spell `G p` as `~(True U ~p)`, which would otherwise cost a variable.
//!
//! Saved certificates are about the tableau of the result. So to change what is built here is to change
//! the format of evidence.

use hence_logic::Formula::{self, And, Constant, Or};
use hence_logic::Infix::{self, *};
use hence_logic::Prefix::{self, *};

pub fn not<A>(formula: Formula<A>) -> Formula<A> {
    match formula {
        Constant(value) => Constant(!value),
        And(parts) => Or(parts.into_iter().map(not).collect()),
        Or(parts) => And(parts.into_iter().map(not).collect()),
        Formula::Prefix(op, operand) => {
            let dual = match op {
                Not => return *operand,
                Next => Next,
                Always => Eventually,
                Eventually => Always,
                Previously => WeakPreviously,
                WeakPreviously => Previously,
                Historically => Once,
                Once => Historically,
            };
            Formula::prefix(dual, not(*operand))
        }
        other => Formula::prefix(Not, other),
    }
}

pub fn and<A>(left: Formula<A>, right: Formula<A>) -> Formula<A> {
    match (left, right) {
        (Constant(true), other) | (other, Constant(true)) => other,
        (Constant(false), _) | (_, Constant(false)) => Constant(false),
        (left, right) => {
            And(joined(left, right, |it| if let And(it) = it { it } else { vec![it] }))
        }
    }
}

pub fn or<A>(left: Formula<A>, right: Formula<A>) -> Formula<A> {
    match (left, right) {
        (Constant(false), other) | (other, Constant(false)) => other,
        (Constant(true), _) | (_, Constant(true)) => Constant(true),
        (left, right) => Or(joined(left, right, |it| if let Or(it) = it { it } else { vec![it] })),
    }
}

fn joined<T>(left: T, right: T, parts: impl Fn(T) -> Vec<T>) -> Vec<T> {
    let mut all = parts(left);
    all.extend(parts(right));
    all
}

pub fn prefix<A>(op: Prefix, operand: Formula<A>) -> Formula<A> {
    let is_idle = match (op, &operand) {
        (Not, _) => return not(operand),
        (Previously, &Constant(value)) => !value,
        (WeakPreviously, &Constant(value)) => value,
        (_, Constant(_)) => true,
        (Always | Eventually | Historically | Once, &Formula::Prefix(inner, _)) if inner == op => {
            true
        }
        // `G F p` and `F G p` are true at all positions or at none.
        (Next | Always | Eventually, Formula::Prefix(middle, inner)) => matches!(
            (middle, &**inner),
            (Always, Formula::Prefix(Eventually, _)) | (Eventually, Formula::Prefix(Always, _))
        ),
        _ => false,
    };
    if is_idle { operand } else { Formula::prefix(op, operand) }
}

pub fn infix<A>(op: Infix, left: Formula<A>, right: Formula<A>) -> Formula<A> {
    match (left, op, right) {
        (left, Implies, right) => or(not(left), right),
        (Constant(true), Iff, other) | (other, Iff, Constant(true)) => other,
        (Constant(false), Iff, other) | (other, Iff, Constant(false)) => not(other),
        (_, Until | Release | Since | Trigger, Constant(value)) => Constant(value),
        (_, WeakUntil, Constant(true)) | (Constant(true), WeakUntil, _) => Constant(true),
        (Constant(false), Until | WeakUntil | Since, right)
        | (Constant(true), Release | Trigger, right) => right,
        (Constant(true), Until, right) => prefix(Eventually, right),
        (Constant(true), Since, right) => prefix(Once, right),
        (Constant(false), Release, it) | (it, WeakUntil, Constant(false)) => prefix(Always, it),
        (Constant(false), Trigger, right) => prefix(Historically, right),
        (left, op, right) => Formula::infix(op, left, right),
    }
}
