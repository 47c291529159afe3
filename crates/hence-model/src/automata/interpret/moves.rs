//! The moves that the data of a discrete state allow.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::channels::Offers;
use super::{Fault, Interpreter, Shortcut};
use crate::automata::{Difference, Pace, Part};

/// One broadcast or vector can stand for exponentially many moves.
const MOST_MOVES: usize = 250_000;

/// A process, and one of the edges of the location where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Side {
    pub process: u32,
    pub edge: u32,
}

/// It can be taken where its guard is true, the invariant is true afterwards, and no move of a
/// higher priority can. Several may have the same sides.
#[derive(Clone, Copy, Debug)]
pub struct Move<'a> {
    /// In the order in which their bodies run.
    pub sides: &'a [Side],
    pub guard: &'a [Difference],
    pub priority: Priority,
}

/// Of the channel, and then of the processes.
pub(super) type Priority = (u32, u32);

#[derive(Default)]
pub struct Moves {
    list: Vec<(Range<usize>, Range<usize>, Priority)>,
    sides: Vec<Side>,
    guards: Vec<Difference>,
    /// How many were thought of, with those that cannot be taken.
    tries: usize,
}

impl Moves {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Move<'_> {
        let (sides, guard, priority) = self.list[index].clone();
        Move { sides: &self.sides[sides], guard: &self.guards[guard], priority }
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Move<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// The part of a move that has been chosen.
#[derive(Default)]
pub(super) struct Draft {
    pub sides: Vec<Side>,
    guard: Vec<Difference>,
    pub priority: u32,
    pub must_commit: bool,
}

impl Draft {
    /// Whether one part of the guard so far contradicts `difference`.
    pub(super) fn rules_out(&self, difference: Difference) -> bool {
        let (wanted, looseness) =
            (difference.negated(), |it: &Difference| (it.bound, !it.is_strict));
        let mut alike =
            self.guard.iter().filter(|it| (it.left, it.right) == (wanted.left, wanted.right));
        alike.any(|it| looseness(it) <= looseness(&wanted))
    }

    /// Does `work` with more in the draft, and then takes that out again.
    #[inline]
    pub(super) fn with(
        &mut self,
        side: Option<Side>,
        guard: &[Difference],
        work: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let lengths = (self.sides.len(), self.guard.len());
        self.sides.extend(side);
        guard.iter().for_each(|&it| self.guard.push(it));
        let result = work(self);
        self.sides.truncate(lengths.0);
        self.guard.truncate(lengths.1);
        result
    }
}

impl<S: Shortcut> Interpreter<'_, S> {
    pub fn moves(&mut self, out: &mut Moves) -> Result<(), Fault> {
        out.tries = 0;
        out.list.clear();
        out.sides.clear();
        out.guards.clear();
        self.with_offers(|this, offers| this.list_moves(offers, out))
    }

    #[inline]
    pub(super) fn with_offers<T>(&mut self, work: impl FnOnce(&mut Self, &mut Offers) -> T) -> T {
        let mut offers = std::mem::take(&mut self.offers);
        let result = work(self, &mut offers);
        self.offers = offers;
        result
    }

    fn list_moves(&mut self, offers: &mut Offers, out: &mut Moves) -> Result<(), Fault> {
        let (rules, draft) = (self.rules, &mut offers.draft);
        draft.priority = rules.automata.default_priority;
        draft.must_commit = self.pace() == Pace::Committed;
        for (process, places) in rules.places.iter().enumerate() {
            let place = &places[self.position(process)];
            if !draft.must_commit || place.pace == Pace::Committed {
                for &edge in &place.alone {
                    self.choose(Side { process: process as u32, edge }, &[], draft, out)?;
                }
            }
            for &vector in &place.vectors {
                self.vector(&rules.automata.vectors[vector].parts, draft, out)?;
            }
        }
        for &vector in &rules.loose {
            self.vector(&rules.automata.vectors[vector].parts, draft, out)?;
        }
        self.communicate(offers, out)
    }

    #[inline]
    fn edges_for(&self, part: Part) -> &'_ [(usize, u32)] {
        self.rules.places[part.process][self.position(part.process)].edges_with(part.event)
    }

    #[inline]
    fn vector(&mut self, parts: &[Part], draft: &mut Draft, out: &mut Moves) -> Result<(), Fault> {
        let is_ready = |&part: &Part| !self.edges_for(part).is_empty();
        let commits = |it: &Part| self.location(it.process).pace == Pace::Committed && is_ready(it);
        let is_possible = (!draft.must_commit || parts.iter().any(commits))
            && parts.iter().all(|part| part.is_weak || is_ready(part));
        if is_possible { self.join(parts, draft, out) } else { Ok(()) }
    }

    /// Completes the draft with an edge for each of `parts`, in every way.
    fn join(&mut self, parts: &[Part], draft: &mut Draft, out: &mut Moves) -> Result<(), Fault> {
        let Some((part, rest)) = parts.split_first() else { return self.emit(draft, out) };
        let edges =
            self.rules.places[part.process][self.position(part.process)].edges_with(part.event);
        if edges.is_empty() {
            return self.join(rest, draft, out);
        }
        let process = part.process as u32;
        edges
            .iter()
            .try_for_each(|&(_, edge)| self.choose(Side { process, edge }, rest, draft, out))
    }

    #[inline]
    fn choose(
        &mut self,
        side: Side,
        rest: &[Part],
        draft: &mut Draft,
        out: &mut Moves,
    ) -> Result<(), Fault> {
        draft.with(Some(side), &[], |draft| {
            let is_open = self.guard(self.edge(side), self.number(side), &mut draft.guard)?;
            if is_open { self.join(rest, draft, out) } else { Ok(()) }
        })
    }

    #[inline]
    pub(super) fn emit(&self, draft: &Draft, out: &mut Moves) -> Result<(), Fault> {
        let mut processes = draft.sides.iter().map(|side| side.process as usize);
        let commits = |process| self.location(process).pace == Pace::Committed;
        let Some(&first) = draft.sides.first() else { return Ok(()) };
        out.tries += 1;
        if out.tries > MOST_MOVES {
            return Err(Fault::limit("a state has more than 250,000 moves", self.edge(first).span));
        } else if draft.must_commit && !processes.any(commits) {
            return Ok(());
        }
        let (sides, guard, mut priority) = (out.sides.len(), out.guards.len(), 0);
        for &side in &draft.sides {
            priority = priority.max(self.rules.automata.processes[side.process as usize].priority);
            out.sides.push(side);
        }
        draft.guard.iter().for_each(|&it| out.guards.push(it));
        out.list.push((
            sides..out.sides.len(),
            guard..out.guards.len(),
            (draft.priority, priority),
        ));
        Ok(())
    }
}
