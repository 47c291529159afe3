//! Each step needs a move of the environment that meets every `rely`. So one outside a part can disable its
//! actions, which are then neither fair nor urgent. This is told from the text, and errs towards yes.

use crate::language::syntax::{
    Binary, Declaration, Member, Term, TermKind, mentions, primed_operands,
};

/// Whether a `rely` among `members` may narrow the values that the inputs of their `part` take.
pub fn narrows(members: &[&Member], part: &str) -> bool {
    relies(members.iter().copied()).into_iter().any(|rely| {
        let primed = primed_operands(rely, members);
        mentions(if primed.is_empty() { vec![rely] } else { primed }, members).contains(part)
    })
}

/// Whether some `rely` may leave the environment with no move. Time can pass all the same.
pub fn may_forbid_steps(declarations: &[Declaration]) -> bool {
    declarations.iter().any(|declaration| {
        let members = match declaration {
            Declaration::System(system) => &system.members[..],
            Declaration::Extension(_, members) => members,
            _ => &[],
        };
        let all = Vec::from_iter(members);
        !relies(members).into_iter().all(|it| allows_rest(it, &all))
    })
}

/// The conjuncts of all, under either way of an `if`.
fn relies<'a>(members: impl IntoIterator<Item = &'a Member>) -> Vec<&'a Term> {
    let each = members.into_iter().flat_map(|member| match member {
        Member::Rely(term) if let TermKind::And(parts) = &*term.kind => Vec::from_iter(parts),
        Member::Rely(term) => vec![term],
        Member::Conditional(it) => relies(Vec::from_iter(it.then.iter().chain(&it.otherwise))),
        _ => Vec::new(),
    });
    each.collect()
}

fn allows_rest(rely: &Term, members: &[&Member]) -> bool {
    is_reflexive(rely) || primed_operands(rely, members).is_empty()
}

/// Whether it is true of a step that changes nothing.
fn is_reflexive(term: &Term) -> bool {
    use Binary::*;
    fn name(term: &Term) -> Option<&str> {
        match &*term.kind {
            TermKind::Name(name) => Some(&name.text),
            TermKind::Prime(operand) => name(operand),
            _ => None,
        }
    }
    match &*term.kind {
        TermKind::And(parts) => parts.iter().all(is_reflexive),
        TermKind::Or(parts) => parts.iter().any(is_reflexive),
        TermKind::Binary(op @ (Implies | Iff | Equal | AtMost | AtLeast), a, b) => {
            name(a).is_some_and(|it| name(b) == Some(it)) || *op == Implies && is_reflexive(b)
        }
        _ => false,
    }
}
