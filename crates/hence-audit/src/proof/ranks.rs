//! The well-founded order of ranks: lexicographic, on numbers and finite sets.

use hence_logic::fol::{Expr, Exprs, Sort, Substitution};
use hence_model::system::proof::Rank;

use super::context::{for_all, for_some};
use super::{Context, Misfit};

pub(super) struct Comparison {
    pub drops: Expr,
    /// It drops, or no component rises.
    pub never_rises: Expr,
}

/// Of two ranks that are [alike](are_alike).
pub(super) fn compare(exprs: &Exprs, before: &[Rank], after: &[Rank]) -> Comparison {
    let last = Comparison { drops: Expr::FALSE, never_rises: Expr::TRUE };
    before.iter().zip(after).rfold(last, |rest, pair| {
        let (is_lower, is_within) = match pair {
            (&Rank::Number { value, least_drop }, &Rank::Number { value: new, .. }) => {
                let is_positive = exprs.less(exprs.number(0, exprs.sort(value)), least_drop);
                let is_enough = exprs.at_most(exprs.add(new, least_drop), value);
                (exprs.and([is_positive, is_enough]), exprs.at_most(new, value))
            }
            (Rank::Set { element, member }, Rank::Set { element: other, member: new }) => {
                let new = Substitution::zip(exprs, other, element).apply(*new);
                let is_subset = for_all(exprs, element, exprs.implies(new, *member));
                let loses = for_some(exprs, element, exprs.and([*member, exprs.not(new)]));
                (exprs.and([is_subset, loses]), is_subset)
            }
            _ => unreachable!("they are alike"),
        };
        let then = |rest| exprs.or([is_lower, exprs.and([is_within, rest])]);
        Comparison { drops: then(rest.drops), never_rises: then(rest.never_rises) }
    })
}

pub(super) fn are_alike(exprs: &Exprs, one: &[Rank], other: &[Rank]) -> bool {
    let kind = |rank: &Rank| -> (bool, Vec<Sort>) {
        match rank {
            Rank::Number { value, .. } => (false, vec![exprs.sort(*value)]),
            Rank::Set { element, .. } => (true, element.iter().map(|&it| exprs.sort(it)).collect()),
        }
    };
    one.iter().map(kind).eq(other.iter().map(kind))
}

pub(super) fn mapped(rank: &[Rank], mut image: impl FnMut(Expr) -> Expr) -> Vec<Rank> {
    rank.iter().map(|component| component.map(&mut image)).collect()
}

impl Context {
    /// The condition under which `rank` cannot drop for ever.
    pub(super) fn is_bounded(&self, rank: &[Rank]) -> Result<Expr, Misfit> {
        let (exprs, mut parts) = (self.exprs(), Vec::new());
        for component in rank {
            match *component {
                Rank::Set { member, .. } => self.require_state(member)?,
                Rank::Number { least_drop, .. } if !self.is_rigid(least_drop) => {
                    return Err("a rank must drop by a constant amount".into());
                }
                Rank::Number { value, least_drop } => {
                    self.require_state(value)?;
                    let zero = exprs.number(0, exprs.sort(value));
                    parts.extend([exprs.at_most(zero, value), exprs.less(zero, least_drop)]);
                }
            }
        }
        Ok(exprs.and(parts))
    }
}
