//! The moves that the data of a discrete state allow.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Fault, Interpreter, Rules, Shortcut};
use crate::automata::{Difference, Pace, Part, Sync};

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

/// Room for the work on one state.
#[derive(Default)]
pub(super) struct Offers {
    senders: Vec<Offer>,
    receivers: Vec<Offer>,
    guards: Vec<Difference>,
    /// By channel: whether it has a sender.
    is_wanted: Vec<bool>,
    draft: Draft,
}

/// An edge on a channel, which the data allow.
struct Offer {
    channel: usize,
    side: Side,
    guard: Range<usize>,
}

/// The part of a move that has been chosen.
#[derive(Default)]
struct Draft {
    sides: Vec<Side>,
    guard: Vec<Difference>,
    priority: u32,
    must_commit: bool,
}

impl Offers {
    pub fn new(rules: &Rules) -> Self {
        Self { is_wanted: vec![false; rules.automata.channels.len()], ..Self::default() }
    }
}

impl Draft {
    /// Whether one part of the guard so far contradicts `difference`.
    fn rules_out(&self, difference: Difference) -> bool {
        let (wanted, looseness) =
            (difference.negated(), |it: &Difference| (it.bound, !it.is_strict));
        let mut alike =
            self.guard.iter().filter(|it| (it.left, it.right) == (wanted.left, wanted.right));
        alike.any(|it| looseness(it) <= looseness(&wanted))
    }

    /// Does `work` with more in the draft, and then takes that out again.
    #[inline]
    fn with(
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
    fn with_offers<T>(&mut self, work: impl FnOnce(&mut Self, &mut Offers) -> T) -> T {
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
        if rules.automata.channels.is_empty() {
            return Ok(());
        }
        self.collect(offers, false)?;
        let Offers { senders, receivers, guards, draft, .. } = offers;
        for sender in senders.iter() {
            let channel = &rules.automata.channels[sender.channel];
            let receivers = on_channel(receivers, sender.channel);
            let commits =
                |it: &Offer| self.location(it.side.process as usize).pace == Pace::Committed;
            if draft.must_commit && !commits(sender) && !receivers.iter().any(commits) {
                continue;
            }
            draft.priority = channel.priority;
            draft.with(Some(sender.side), &guards[sender.guard.clone()], |draft| {
                if channel.is_broadcast {
                    return self.broadcast(receivers, guards, draft, out);
                }
                let mut others =
                    receivers.iter().filter(|it| it.side.process != sender.side.process);
                others.try_for_each(|it| {
                    draft.with(Some(it.side), &guards[it.guard.clone()], |it| self.emit(it, out))
                })
            })?;
        }
        Ok(())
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

    /// Completes the draft with what each process among `receivers` may do.
    fn broadcast(
        &self,
        receivers: &[Offer],
        guards: &[Difference],
        draft: &mut Draft,
        out: &mut Moves,
    ) -> Result<(), Fault> {
        let Some(first) = receivers.first() else { return self.emit(draft, out) };
        let process = first.side.process;
        let (own, rest) =
            receivers.split_at(receivers.partition_point(|it| it.side.process == process));
        let mut go_on = |draft: &mut Draft| self.broadcast(rest, guards, draft, out);
        if process == draft.sides[0].process {
            return go_on(draft);
        }
        for offer in own {
            let guard = &guards[offer.guard.clone()];
            if !guard.iter().any(|&it| draft.rules_out(it)) {
                draft.with(Some(offer.side), guard, &mut go_on)?;
            }
        }
        stay_out(own, guards, draft, &mut go_on)
    }

    #[inline]
    fn emit(&self, draft: &Draft, out: &mut Moves) -> Result<(), Fault> {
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

    pub(super) fn has_urgent_move(&mut self) -> Result<bool, Fault> {
        if !self.rules.has_urgent_channels {
            return Ok(false);
        }
        self.with_offers(|this, offers| {
            this.collect(offers, true)?;
            Ok(offers.senders.iter().any(|sender| {
                let mut receivers = on_channel(&offers.receivers, sender.channel).iter();
                this.rules.automata.channels[sender.channel].is_broadcast
                    || receivers.any(|it| it.side.process != sender.side.process)
            }))
        })
    }

    /// Finds the senders, and the receivers on their channels by channel and process.
    fn collect(&mut self, offers: &mut Offers, only_urgent: bool) -> Result<(), Fault> {
        let Offers { senders, receivers, guards, is_wanted, .. } = offers;
        senders.drain(..).for_each(|sender| is_wanted[sender.channel] = false);
        receivers.clear();
        guards.clear();
        let channels = &self.rules.automata.channels;
        self.offer(true, |channel| !only_urgent || channels[channel].is_urgent, guards, senders)?;
        senders.iter().for_each(|sender| is_wanted[sender.channel] = true);
        if !senders.is_empty() {
            self.offer(false, |channel| is_wanted[channel], guards, receivers)?;
            receivers.sort_by_key(|receiver| receiver.channel);
        }
        Ok(())
    }

    fn offer(
        &mut self,
        sends: bool,
        is_wanted: impl Fn(usize) -> bool,
        guards: &mut Vec<Difference>,
        out: &mut Vec<Offer>,
    ) -> Result<(), Fault> {
        for (process, places) in (0..).zip(&self.rules.places) {
            let place = &places[self.position(process as usize)];
            for &index in if sends { &place.sending } else { &place.receiving } {
                let number = place.first_edge + index as usize;
                let (known, start) = (self.rules.edges[number].channel, guards.len());
                let side = Side { process, edge: index };
                if !known.is_none_or(&is_wanted) || !self.guard(self.edge(side), number, guards)? {
                    continue;
                }
                let channel = match (known, &self.edge(side).sync) {
                    (Some(channel), _) => channel,
                    (_, Sync::Send(it) | Sync::Receive(it)) => self.compute(it)? as usize,
                    _ => unreachable!("the edge has a channel"),
                };
                if is_wanted(channel) {
                    out.push(Offer { channel, side, guard: start..guards.len() });
                }
            }
        }
        Ok(())
    }
}

fn on_channel(receivers: &[Offer], channel: usize) -> &[Offer] {
    let rest = &receivers[receivers.partition_point(|it| it.channel < channel)..];
    &rest[..rest.partition_point(|it| it.channel == channel)]
}

/// Goes on with each way in which the guard of every one of `offers` can be false.
fn stay_out(
    offers: &[Offer],
    guards: &[Difference],
    draft: &mut Draft,
    go_on: &mut dyn FnMut(&mut Draft) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let Some((offer, rest)) = offers.split_first() else { return go_on(draft) };
    if rest.iter().any(|it| it.guard.is_empty()) {
        return Ok(());
    }
    let guard = &guards[offer.guard.clone()];
    if guard.iter().any(|&it| draft.rules_out(it)) {
        return stay_out(rest, guards, draft, go_on);
    }
    for (at, it) in guard.iter().enumerate() {
        // It is the first that is false, so the ways do not overlap.
        draft.with(None, &guard[..at], |draft| match draft.rules_out(it.negated()) {
            true => Ok(()),
            false => {
                draft.with(None, &[it.negated()], |draft| stay_out(rest, guards, draft, go_on))
            }
        })?;
    }
    Ok(())
}
