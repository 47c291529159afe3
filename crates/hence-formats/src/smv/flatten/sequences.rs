//! The sequences of PSL as LTL.

use std::collections::BTreeMap;

use hence_logic::{Formula, Infix, Prefix, Span};

use super::formulas::Linear;
use super::{Flattener, Scope};
use crate::smv::syntax::{Bounds, Sequence};
use crate::smv::{Result, limits};

/// For each length that a match can have, the formula that such a match starts here.
type Lengths = BTreeMap<usize, Linear>;

/// From the lengths of two matches: where the second starts and how long both are, if they fit.
type Layout = fn(usize, usize) -> Option<(usize, usize)>;

/// It is passed on to the start of the sequence, so that a weak match does not wait for it.
const NO_MATCH: Linear = Formula::Constant(false);

fn any(mut ways: Vec<Linear>) -> Linear {
    ways.retain(|way| *way != NO_MATCH);
    if ways.len() > 1 { Formula::Or(ways) } else { ways.pop().unwrap_or(NO_MATCH) }
}

fn later(steps: usize, formula: Linear) -> Linear {
    let steps = if formula == NO_MATCH { 0 } else { steps };
    (0..steps).fold(formula, |formula, _| Formula::prefix(Prefix::Next, formula))
}

fn add(lengths: &mut Lengths, length: usize, way: Linear) {
    let others = lengths.remove(&length).unwrap_or(NO_MATCH);
    lengths.insert(length, any(vec![others, way]));
}

fn can_be_empty(sequence: &Sequence) -> bool {
    match sequence {
        Sequence::Once(_) | Sequence::Goto(_) | Sequence::Fusion(_) => false,
        Sequence::Star(_) => true,
        Sequence::Repeat(part, bounds) => bounds.first == 0 || can_be_empty(part),
        Sequence::Concatenation(parts)
        | Sequence::Conjunction(parts)
        | Sequence::Intersection(parts) => parts.iter().all(can_be_empty),
        Sequence::Union(parts) => parts.iter().any(can_be_empty),
    }
}

impl<'a> Flattener<'a> {
    /// That a match which is not empty starts here, and that `then` holds in its last state.
    pub(super) fn matches(
        &mut self,
        sequence: &'a Sequence,
        then: Linear,
        until: Infix,
        scope: Scope,
        span: Span,
    ) -> Result<Linear> {
        self.grow(3, span)?;
        let next = |formula| later(1, formula);
        Ok(match sequence {
            _ if then == NO_MATCH => NO_MATCH,
            Sequence::Conjunction(_) | Sequence::Intersection(_) => {
                let mut ways = Vec::new();
                for (length, here) in self.by_length(sequence, scope, span)?.split_off(&1) {
                    self.grow(length, span)?;
                    ways.push(Formula::And(vec![here, later(length - 1, self.copy(&then, span)?)]));
                }
                any(ways)
            }
            Sequence::Once(node) => Formula::And(vec![self.proposition(node, scope)?, then]),
            Sequence::Star(node) | Sequence::Goto(node) => {
                let condition = self.proposition(node, scope)?;
                let before = match sequence {
                    Sequence::Star(_) => condition.clone(),
                    _ => Formula::prefix(Prefix::Not, condition.clone()),
                };
                Formula::infix(until, before, Formula::And(vec![condition, then]))
            }
            Sequence::Union(parts) => {
                let mut ways = Vec::new();
                for part in parts {
                    let then = self.copy(&then, span)?;
                    ways.push(self.matches(part, then, until, scope, span)?);
                }
                any(ways)
            }
            Sequence::Fusion(parts) => {
                let mut parts = parts.iter().rev();
                parts.try_fold(then, |then, part| self.matches(part, then, until, scope, span))?
            }
            Sequence::Repeat(part, Bounds { first, last }) => {
                limits::ROUNDS.check((*last).try_into().unwrap_or(usize::MAX), span)?;
                let mut rest = None;
                for round in (1..=*last).rev() {
                    let mut ways = Vec::from_iter(rest.map(next));
                    if round >= *first || can_be_empty(part) {
                        ways.push(self.copy(&then, span)?);
                    }
                    rest = Some(self.matches(part, any(ways), until, scope, span)?);
                }
                rest.unwrap_or(NO_MATCH)
            }
            Sequence::Concatenation(parts) => {
                let (mut rest, mut may_end) = (None, true);
                for part in parts.iter().rev() {
                    let skipped = rest.as_ref().filter(|_| can_be_empty(part));
                    let skipped = skipped.map(|rest| self.copy(rest, span)).transpose()?;
                    let mut ways = Vec::from_iter(rest.map(next));
                    if may_end {
                        ways.push(self.copy(&then, span)?);
                    }
                    let taken = self.matches(part, any(ways), until, scope, span)?;
                    rest = Some(any(skipped.into_iter().chain([taken]).collect()));
                    may_end &= can_be_empty(part);
                }
                rest.expect("a concatenation has parts")
            }
        })
    }

    /// For a sequence that is bounded.
    fn by_length(&mut self, sequence: &'a Sequence, scope: Scope, span: Span) -> Result<Lengths> {
        let one_after_another: Layout = |m, n| Some((m, m + n));
        let (parts, layout): (_, Layout) = match sequence {
            Sequence::Once(node) => return Ok([(1, self.proposition(node, scope)?)].into()),
            Sequence::Star(_) | Sequence::Goto(_) => unreachable!("the sequence is bounded"),
            Sequence::Repeat(part, Bounds { first, last }) => {
                limits::ROUNDS.check((*last).try_into().unwrap_or(usize::MAX), span)?;
                let (once, mut all) = (self.by_length(part, scope, span)?, Lengths::new());
                let mut so_far = Lengths::from([(0, Formula::Constant(true))]);
                for round in 0..*last {
                    let more = self.combine(&so_far, &once, one_after_another, span)?;
                    let fewer = std::mem::replace(&mut so_far, more);
                    if round >= *first {
                        fewer.into_iter().for_each(|(length, way)| add(&mut all, length, way));
                    }
                }
                so_far.into_iter().for_each(|(length, way)| add(&mut all, length, way));
                return Ok(all);
            }
            Sequence::Union(parts) => {
                let mut all = Lengths::new();
                for part in parts {
                    let own = self.by_length(part, scope, span)?;
                    own.into_iter().for_each(|(length, way)| add(&mut all, length, way));
                }
                return Ok(all);
            }
            Sequence::Concatenation(parts) => (parts, one_after_another),
            Sequence::Fusion(parts) => (parts, |m, n| (m > 0 && n > 0).then(|| (m - 1, m + n - 1))),
            Sequence::Conjunction(parts) => (parts, |m, n| Some((0, m.max(n)))),
            Sequence::Intersection(parts) => (parts, |m, n| (m == n).then_some((0, m))),
        };
        let first = self.by_length(&parts[0], scope, span)?;
        parts[1..].iter().try_fold(first, |left, part| {
            let right = self.by_length(part, scope, span)?;
            self.combine(&left, &right, layout, span)
        })
    }

    fn combine(
        &mut self,
        left: &Lengths,
        right: &Lengths,
        layout: Layout,
        span: Span,
    ) -> Result<Lengths> {
        let mut all = Lengths::new();
        for ((&m, first), (&n, second)) in
            left.iter().flat_map(|a| right.iter().map(move |b| (a, b)))
        {
            let Some((start, length)) = layout(m, n) else { continue };
            limits::ROUNDS.check(length, span)?;
            self.grow(start + 2, span)?;
            let both = vec![self.copy(first, span)?, later(start, self.copy(second, span)?)];
            add(&mut all, length, Formula::And(both));
        }
        Ok(all)
    }
}
