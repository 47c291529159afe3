//! Moves on channels: handshakes and broadcasts.

use std::ops::Range;

use super::moves::Draft;
use super::{Fault, Interpreter, Moves, Rules, Shortcut, Side};
use crate::automata::{Difference, Pace, Sync};

/// Room for the work on one state.
#[derive(Default)]
pub(super) struct Offers {
    senders: Vec<Offer>,
    receivers: Vec<Offer>,
    guards: Vec<Difference>,
    /// By channel: whether it has a sender.
    is_wanted: Vec<bool>,
    pub draft: Draft,
}

/// An edge on a channel, which the data allow.
struct Offer {
    channel: usize,
    side: Side,
    guard: Range<usize>,
}

impl Offers {
    pub fn new(rules: &Rules) -> Self {
        Self { is_wanted: vec![false; rules.automata.channels.len()], ..Self::default() }
    }
}

impl<S: Shortcut> Interpreter<'_, S> {
    #[inline]
    pub(super) fn communicate(
        &mut self,
        offers: &mut Offers,
        out: &mut Moves,
    ) -> Result<(), Fault> {
        let rules = self.rules;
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
