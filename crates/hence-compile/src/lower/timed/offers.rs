//! What each edge asks of a state, and which edges may move together.
//!
//! A handshake is a move for each pair of edges. A broadcast or a vector can stand for exponentially
//! many, so it is one move for each edge of its first process, in which the others choose theirs.

use hence_logic::Interval;
use hence_logic::fol::Expr;
use hence_model::automata::{Channel, Edge, Pace, Sync, Vector};
use hence_model::system::Failure;

use super::scene::{Reading, Scene};
use super::{Frame, Result, error, too_large};
use crate::lower::numbers::{Calculator, Number};

const MOST_MOVES: usize = 20_000;

pub struct Offer<'a> {
    pub process: usize,
    pub location: usize,
    /// Among the edges of its location.
    pub index: usize,
    pub edge: &'a Edge,
    /// Its process is at its location.
    here: Expr,
    /// Includes `here`, and the errors of its channel.
    guard: Reading,
    channel: Number,
}

/// The part of one process in a move.
#[derive(Clone)]
pub struct Party<'a> {
    /// Each with where it can be taken. There is at least one.
    pub options: Vec<(&'a Offer<'a>, Expr)>,
    /// Where the move goes without it.
    pub absence: Expr,
}

pub struct Draft<'a> {
    pub parties: Vec<Party<'a>>,
    /// Of its channel.
    pub priority: Number,
}

impl<'a> Party<'a> {
    fn only(offer: &'a Offer<'a>, condition: Expr) -> Self {
        Self { options: vec![(offer, condition)], absence: Expr::FALSE }
    }
}

impl<'a> Frame<'a> {
    pub(super) fn offers(&'a self) -> Result<Vec<Offer<'a>>> {
        let (exprs, mut offers) = (self.exprs, Vec::new());
        for (process, own) in self.automata.processes.iter().enumerate() {
            for (location, place) in own.locations.iter().enumerate() {
                for (index, edge) in place.edges.iter().enumerate() {
                    let mut guard = Scene::new(self).condition(&edge.guard)?;
                    let (channel, error) = match &edge.sync {
                        Sync::Send(it) | Sync::Receive(it) => Scene::new(self).compute(it)?,
                        _ => (Calculator(exprs).constant(0), Expr::FALSE),
                    };
                    let here = self.stands(process, location);
                    guard.error =
                        exprs.and([here, exprs.or([guard.error, exprs.and([guard.test, error])])]);
                    guard.test = exprs.and([here, guard.test]);
                    offers.push(Offer { process, location, index, edge, here, guard, channel });
                }
            }
        }
        Ok(offers)
    }

    pub(super) fn is_committed(&self, offer: &Offer) -> bool {
        self.automata.processes[offer.process].locations[offer.location].pace == Pace::Committed
    }

    /// For each location that has at least this pace, that its process is there.
    pub(super) fn at_pace(&self, pace: Pace) -> impl Iterator<Item = Expr> {
        self.automata.processes.iter().enumerate().flat_map(move |(process, own)| {
            let places = own.locations.iter().enumerate().filter(move |it| it.1.pace >= pace);
            places.map(move |(at, _)| self.stands(process, at))
        })
    }

    fn of_channel(&self, offer: &Offer, property: impl Fn(&Channel) -> i64) -> Number {
        let (calculator, channels) = (Calculator(self.exprs), &self.automata.channels);
        let all = Interval::new(0, channels.len() as i64 - 1);
        calculator
            .select(offer.channel, all, |at| calculator.constant(property(&channels[at as usize])))
    }

    fn is_broadcast(&self, sender: &Offer) -> Expr {
        Calculator(self.exprs).truth(self.of_channel(sender, |it| it.is_broadcast.into()))
    }

    fn share_a_channel(&self, one: &Offer, other: &Offer) -> Expr {
        Calculator(self.exprs).compare(hence_logic::Comparison::Equal, one.channel, other.channel)
    }

    /// The edges of other processes that may receive from `sender`, each with where it is on its channel.
    fn receivers<'o>(&self, sender: &Offer, offers: &'o [Offer<'o>]) -> Vec<(&'o Offer<'o>, Expr)> {
        let others = offers.iter().filter(|it| it.process != sender.process);
        let receivers = others.filter(|it| matches!(it.edge.sync, Sync::Receive(_)));
        let pairs = receivers.map(|it| (it, self.share_a_channel(sender, it)));
        pairs.filter(|it| it.1 != Expr::FALSE).collect()
    }

    /// Conditions on data, under each of which no time passes.
    pub(super) fn haste(&self, offers: &[Offer]) -> Vec<Expr> {
        let exprs = self.exprs;
        let urgent = senders(offers).map(|sender| {
            let is_urgent =
                Calculator(exprs).truth(self.of_channel(sender, |it| it.is_urgent.into()));
            let partners = (is_urgent != Expr::FALSE).then(|| self.receivers(sender, offers));
            let partners =
                partners.into_iter().flatten().map(|it| exprs.and([it.0.guard.test, it.1]));
            exprs.and([
                sender.guard.test,
                is_urgent,
                exprs.or(partners.chain([self.is_broadcast(sender)])),
            ])
        });
        self.at_pace(Pace::Urgent).chain(urgent).filter(|&it| it != Expr::FALSE).collect()
    }

    /// The moves, and the errors of the guards that are worked out to find them.
    pub(super) fn drafts<'o>(
        &self,
        offers: &'o [Offer<'o>],
    ) -> Result<(Vec<Draft<'o>>, Vec<Failure>)> {
        let (exprs, mut drafts, mut errors) = (self.exprs, Vec::new(), Vec::new());
        let is_free = exprs.not(exprs.or(self.at_pace(Pace::Committed)));
        let usual = Calculator(exprs).constant(self.automata.default_priority.into());
        let mut note = |offer: &Offer, is_read: Expr| {
            errors.extend(error(
                exprs.and([is_read, offer.guard.error]),
                &[],
                offer.edge.guard.span,
            ));
        };
        let mut add = |parties: Vec<Party<'o>>, priority| {
            self.spend(parties.iter().map(|it| it.options.len()).sum())?;
            drafts.push(Draft { parties, priority });
            let refusal = || too_large("more than 20,000 edges and synchronisations", None);
            (drafts.len() <= MOST_MOVES).then_some(()).ok_or_else(refusal)
        };
        for offer in offers {
            match &offer.edge.sync {
                Sync::Alone => {
                    note(offer, if self.is_committed(offer) { Expr::TRUE } else { is_free });
                    add(vec![Party::only(offer, offer.guard.truth(exprs))], usual)?;
                }
                Sync::Send(_) => {
                    note(offer, Expr::TRUE);
                    let priority = self.of_channel(offer, |it| it.priority.into());
                    self.sendings(offer, offers)
                        .into_iter()
                        .try_for_each(|it| add(it, priority))?;
                }
                Sync::Receive(channel) if offer.guard.error != Expr::FALSE => {
                    let is_fixed = channel.prelude.is_empty()
                        && self.automata.terms.constant(channel.value).is_some();
                    let wants = senders(offers).map(|it| {
                        exprs.and([
                            it.guard.test,
                            exprs.implies(exprs.bool(is_fixed), self.share_a_channel(it, offer)),
                        ])
                    });
                    note(offer, exprs.or(wants));
                }
                Sync::Receive(_) | Sync::Event(_) => {}
            }
        }
        for vector in &self.automata.vectors {
            let Some(mut parties) = self.parties(vector, offers) else { continue };
            let options = parties.iter().flat_map(|it| &it.options).map(|it| it.0);
            let commits = options.filter(|it| self.is_committed(it)).map(|it| it.here);
            let any = |party: &Party, of: fn(&Offer) -> Expr| {
                exprs.or(party.options.iter().map(|it| of(it.0)).chain([party.absence]))
            };
            let are_ready = parties.iter().map(|party| any(party, |it| it.here));
            let mut is_read = exprs.and(are_ready.chain([exprs.or(commits.chain([is_free]))]));
            for party in &parties {
                party.options.iter().for_each(|it| note(it.0, is_read));
                is_read = exprs.and([is_read, any(party, |it| it.guard.test)]);
            }
            if parties[0].absence != Expr::FALSE {
                add(parties, usual)?;
                continue;
            }
            for (offer, condition) in std::mem::take(&mut parties[0].options) {
                parties[0] = Party::only(offer, condition);
                add(parties.clone(), usual)?;
            }
        }
        Ok((drafts, errors))
    }

    fn sendings<'o>(&self, sender: &'o Offer<'o>, offers: &'o [Offer<'o>]) -> Vec<Vec<Party<'o>>> {
        let (exprs, mut all) = (self.exprs, Vec::new());
        let mut receivers = self.receivers(sender, offers);
        receivers.iter_mut().for_each(|it| it.1 = exprs.and([it.0.guard.truth(exprs), it.1]));
        let [to_all, to_one] = [true, false].map(|sign| {
            exprs.and([sender.guard.truth(exprs), exprs.signed(self.is_broadcast(sender), sign)])
        });
        if to_all != Expr::FALSE {
            let parties = receivers.chunk_by(|a, b| a.0.process == b.0.process).map(|own| Party {
                options: own.into(),
                absence: exprs.not(exprs.or(own.iter().map(|it| it.1))),
            });
            all.push([Party::only(sender, to_all)].into_iter().chain(parties).collect());
        }
        let partners = receivers.iter().filter(|_| to_one != Expr::FALSE);
        all.extend(partners.map(|it| vec![Party::only(sender, to_one), Party::only(it.0, it.1)]));
        all
    }

    /// `None` if it is never taken.
    fn parties<'o>(&self, vector: &Vector, offers: &'o [Offer<'o>]) -> Option<Vec<Party<'o>>> {
        let (exprs, mut parties) = (self.exprs, Vec::new());
        for part in &vector.parts {
            let own = offers[offers.partition_point(|it| it.process < part.process)..].iter();
            let own = own.take_while(|it| it.process == part.process);
            let own = own.filter(|it| matches!(it.edge.sync, Sync::Event(it) if it == part.event));
            let options = Vec::from_iter(own.map(|it| (it, it.guard.truth(exprs))));
            let is_away = exprs.not(exprs.or(options.iter().map(|it| it.0.here)));
            if !options.is_empty() {
                parties.push(Party {
                    options,
                    absence: if part.is_weak { is_away } else { Expr::FALSE },
                });
            } else if !part.is_weak {
                return None;
            }
        }
        (!parties.is_empty()).then_some(parties)
    }
}

fn senders<'o>(offers: &'o [Offer<'o>]) -> impl Iterator<Item = &'o Offer<'o>> {
    offers.iter().filter(|it| matches!(it.edge.sync, Sync::Send(_)))
}
