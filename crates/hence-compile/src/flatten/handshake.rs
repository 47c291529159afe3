//! Rendezvous: one command for each send together with each receive that might accept it.

use hence_logic::Term;
use hence_model::{Action, Channels};

use super::Flattener;
use super::channels::Candidate;
use super::edges::{Site, Way};
use super::query::{Frame, Value};
use crate::network::PointId;

/// A receive that may be on a rendezvous channel.
pub(super) struct Listener<'a> {
    site: Site<'a>,
    channel: Value,
    /// Nothing but the channel and the message stands in the way.
    listens: Term,
    pattern: Vec<Option<Value>>,
}

impl<'a> Flattener<'a> {
    /// In the order of their points and edges.
    pub(super) fn listeners(&mut self) -> Vec<Listener<'a>> {
        let mut listeners = Vec::new();
        if self.queues.iter().all(|queues| queues.declared.capacity > 0) {
            return listeners;
        }
        for point in 0..self.network.points.len() {
            for site in self.sites(PointId::new(point)) {
                let Action::Receive(receive) = &site.edge.action else { continue };
                let frame = Frame::of(site.seat);
                let channel = self.value(&frame, receive.channel);
                let candidates = self.candidates(&frame, channel);
                if !receive.keeps
                    && candidates.iter().any(|candidate| candidate.queues.declared.capacity == 0)
                {
                    let (guard, provided) =
                        (self.value(&frame, site.edge.guard), self.provided(site).0);
                    let listens =
                        self.terms().and([channel.defined, guard.defined, guard.term, provided]);
                    listeners.push(Listener {
                        site,
                        channel,
                        listens,
                        pattern: self.pattern(&frame, receive),
                    });
                }
            }
        }
        listeners
    }

    pub(super) fn wrap_message(&mut self, values: &[Value], declared: &Channels) -> Vec<Term> {
        let fields = values.iter().zip(&declared.fields);
        fields.map(|(value, field)| self.terms().wrap(field.range, value.term)).collect()
    }

    /// Adds the ways to send on one of `candidates`, and returns when trying to is an error.
    pub(super) fn handshakes(
        &mut self,
        ways: &mut Vec<Way<'a>>,
        site: Site<'a>,
        channel: Value,
        values: &[Value],
        candidates: &[Candidate<'a>],
        listeners: &[Listener<'a>],
    ) -> Term {
        let target = self.point_of(site.seat, site.edge.target);
        let indivisible =
            self.network.point(site.point).indivisible || self.network.point(target).indivisible;
        let defined = self.all_defined(values);
        let mut faults = Vec::new();
        // Channels that carry the same kind of message share their commands.
        let mut kinds: Vec<(&Channels, Term)> = Vec::new();
        for Candidate { queues, named, .. } in candidates {
            let declared = queues.declared;
            let sound = if indivisible || values.len() != declared.fields.len() {
                Term::FALSE
            } else {
                defined
            };
            let unsound = self.terms().not(sound);
            faults.push(self.terms().and([*named, unsound]));
            let usable = self.terms().and([*named, sound]);
            match kinds.iter_mut().find(|(other, _)| alike(other, declared)) {
                Some((_, others)) => *others = self.terms().or([*others, usable]),
                None if usable != Term::FALSE => kinds.push((declared, usable)),
                None => {}
            }
        }
        let own = self.network.point(site.point).slot;
        for (declared, usable) in kinds {
            let message = self.wrap_message(values, declared);
            for group in listeners.chunk_by(|a, b| a.site.point == b.site.point) {
                if self.network.point(group[0].site.point).slot == own {
                    continue;
                }
                let mut earlier: Vec<(usize, Term)> = Vec::new();
                for listener in
                    group.iter().filter(|it| it.channel.bounds.meet(channel.bounds).is_some())
                {
                    let accepts = self.accepts(listener, channel.term, &message);
                    let preferred =
                        earlier.iter().filter(|(rank, _)| *rank < listener.site.edge.yields_to);
                    let shut_out = self.terms().or(preferred.map(|&(_, accepts)| accepts));
                    let free = self.terms().not(shut_out);
                    earlier.push((listener.site.rank, accepts));
                    let condition = self.terms().and([usable, accepts, free]);
                    if condition != Term::FALSE {
                        ways.push(self.handshake(site, listener, declared, &message, condition));
                    }
                }
            }
        }
        self.terms().or(faults)
    }

    fn accepts(&mut self, listener: &Listener, channel: Term, message: &[Term]) -> Term {
        let same = self.terms().equal(listener.channel.term, channel);
        let (defined, matches) = (
            self.all_defined(listener.pattern.iter().flatten()),
            self.matches(&listener.pattern, message),
        );
        let takes = self.terms().implies(defined, matches);
        self.terms().and([listener.listens, same, takes])
    }

    fn handshake(
        &mut self,
        site: Site<'a>,
        listener: &Listener<'a>,
        declared: &Channels,
        message: &[Term],
        condition: Term,
    ) -> Way<'a> {
        let mut way = Way { partner: Some(listener.site), ..Way::when(condition) };
        way.body.require(self.terms().bool(listener.pattern.len() == message.len()));
        way.body.require(self.all_defined(listener.pattern.iter().flatten()));
        let message: Vec<Term> =
            message.iter().map(|&value| self.hold(&mut way.body, value)).collect();
        let mut hook = Frame { message: message.clone(), ..Frame::default() };
        self.run(&mut way.body, &mut hook, &declared.on_send);
        self.cross(&mut way, site, Vec::new());
        self.run(&mut way.body, &mut hook, &declared.on_receive);
        self.cross(&mut way, listener.site, message);
        way
    }
}

fn alike(a: &Channels, b: &Channels) -> bool {
    let unwatched =
        |channels: &Channels| channels.on_send.is_empty() && channels.on_receive.is_empty();
    unwatched(a)
        && unwatched(b)
        && a.fields.iter().map(|f| f.range).eq(b.fields.iter().map(|f| f.range))
}
