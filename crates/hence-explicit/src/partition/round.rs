//! One round: each rank expands nodes until its outbox is full, all exchange what they have, and each stores
//! what it gets. A rank that is slow holds up the others, and that is all the back-pressure there needs to be.

use std::sync::{Mutex, PoisonError};

use hence_cluster::Crew;
use hence_compile::{Events, Records};
use hence_logic::in_parallel;
use hence_model::Stop;

use crate::search::{Halt, Search};
use crate::store::{self, Id, Nodes, Shelf};
use crate::walker::Walker;

/// How many words a thread may have to send, before a round ends.
const OUTBOX: usize = 1 << 16;
/// How many nodes are loaded at once, and how many stored.
pub const SLICE: usize = 64;
const STORED_SLICE: usize = 512;
/// With fewer nodes, a step of a round does not repay starting threads.
const PARALLEL: usize = 2048;
/// The tables hash with another, so that a rank's share of the states is no corner of them.
const OWNER_SEED: u64 = 0x5EED;

pub struct Exchange<'a> {
    pub search: Search<'a>,
    pub crew: &'a Crew,
    pub nodes: &'a Nodes,
    pub hands: Vec<Hand<'a>>,
    /// What has stopped this rank. It goes on taking part, with nothing to send, until the ranks next [meet](Self::meet).
    pub trouble: Option<Stop>,
    /// How many words have gone to other ranks.
    pub sent: u64,
}

/// One thread of a rank. Nothing that it does is collective.
pub struct Hand<'a> {
    thread: usize,
    pub walker: Walker<'a>,
    pub shelf: Shelf<'a>,
    pub successors: Records,
    pub outbox: Outbox,
    /// All that has happened to it, and the first nodes at which wanted events did.
    pub events: Events,
    pub alarms: Vec<(Events, Vec<u64>)>,
    /// From the last round: the nodes that it has got, each one's note if they have notes, and those that are new.
    pub arrived: Vec<Id>,
    pub notes: Vec<u64>,
    pub fresh: Vec<Id>,
}

/// A message is the words that say which node it is for, and perhaps one more as a note.
pub struct Outbox {
    by_rank: Vec<Vec<u64>>,
    words: usize,
    state: usize,
    identity: usize,
}

impl Outbox {
    /// The nodes of one state are kept together, so that they share it.
    #[inline]
    fn owner(&self, record: &[u64]) -> usize {
        let hash = store::hash(record[..self.state].iter().copied(), OWNER_SEED);
        ((u128::from(hash) * self.by_rank.len() as u128) >> 64) as usize
    }

    #[inline]
    pub fn post(&mut self, record: &[u64], note: Option<u64>) {
        let owner = self.owner(record);
        self.by_rank[owner].extend(record[..self.identity].iter().copied().chain(note));
        self.words += self.identity;
    }

    pub fn is_full(&self) -> bool {
        self.words >= OUTBOX
    }
}

impl Hand<'_> {
    /// Fills `successors`.
    pub fn expand(&mut self, record: &[u64]) -> Result<Events, Stop> {
        self.successors.clear();
        self.walker.ample_successors(record, &mut self.successors)
    }

    pub fn send_successors(&mut self, record: &[u64], wanted: Events) -> Result<(), Stop> {
        let events = self.expand(record)?;
        if (events - self.events).intersects(wanted) {
            self.alarms.push((events, record.into()));
        }
        self.events |= events;
        self.successors.iter().for_each(|it| self.outbox.post(it, None));
        Ok(())
    }

    /// Calls `visit` with each node and its record.
    pub fn visit(
        &mut self,
        ids: &[Id],
        mut visit: impl FnMut(&mut Self, Id, &[u64]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.shelf.load(ids);
        let loaded = std::mem::replace(&mut self.shelf.handle.loaded, Records::new(0));
        let result =
            ids.iter().zip(loaded.iter()).try_for_each(|(&id, record)| visit(self, id, record));
        self.shelf.handle.loaded = loaded;
        result
    }
}

impl<'a> Exchange<'a> {
    pub fn new(search: Search<'a>, crew: &'a Crew, nodes: &'a Nodes) -> Self {
        let layout = search.machine.layout();
        let hand = |thread| {
            let (events, alarms, arrived, notes, fresh) = Default::default();
            let outbox = Outbox {
                by_rank: vec![Vec::new(); crew.size()],
                words: 0,
                state: layout.state,
                identity: layout.observer.end,
            };
            let (walker, shelf, successors) = (
                Walker::new(search),
                nodes.shelf(thread, layout.stride),
                Records::new(layout.stride),
            );
            Hand {
                thread,
                walker,
                shelf,
                successors,
                outbox,
                events,
                alarms,
                arrived,
                notes,
                fresh,
            }
        };
        Self {
            search,
            crew,
            nodes,
            hands: (0..search.threads).map(hand).collect(),
            trouble: None,
            sent: 0,
        }
    }

    /// Has `send` visit some of the `pending` nodes, and delivers what it posts.
    pub fn round(
        &mut self,
        pending: &mut (impl Iterator<Item = Id> + Send),
        has_notes: bool,
        send: impl Fn(&mut Hand, Id, &[u64]) -> Result<(), Stop> + Sync,
    ) {
        let (pending, budget) = (Mutex::new(pending), self.search.budget);
        // Returns whether there may be more.
        let work = |hand: &mut Hand, slices: usize| {
            let mut ids = Vec::with_capacity(SLICE);
            for _ in 0..slices {
                ids.clear();
                if !hand.outbox.is_full() {
                    ids.extend(
                        pending.lock().unwrap_or_else(PoisonError::into_inner).by_ref().take(SLICE),
                    );
                }
                budget.poll()?;
                if ids.is_empty() {
                    return Ok(false);
                }
                hand.visit(&ids, &send)?;
            }
            Ok(true)
        };
        // A round ends even if little is posted, so that the ranks keep meeting.
        let result = self
            .trouble
            .map_or_else(|| work(&mut self.hands[0], PARALLEL / SLICE / 8), Err)
            .and_then(|has_more| match has_more {
                true => in_parallel(&mut self.hands, |hand| work(hand, OUTBOX / SLICE).map(drop)),
                false => Ok(()),
            });
        self.trouble = result.err();
        self.deliver(has_notes);
    }

    /// Empties the outboxes, and stores what arrives.
    pub fn deliver(&mut self, has_notes: bool) {
        let (mut words, mut counts) =
            (Vec::with_capacity(self.hands.iter().map(|it| it.outbox.words).sum()), Vec::new());
        for rank in 0..self.crew.size() {
            let before = words.len();
            self.hands.iter_mut().for_each(|hand| words.append(&mut hand.outbox.by_rank[rank]));
            counts.push(words.len() - before);
        }
        self.sent += (words.len() - counts[self.crew.rank()]) as u64;
        let words = self.crew.exchange(words, &counts);
        for hand in &mut self.hands {
            hand.outbox.words = 0;
            hand.arrived.clear();
            hand.notes.clear();
            hand.fresh.clear();
        }
        if self.trouble.is_some() {
            return;
        }
        let (nodes, width) = (self.nodes, self.hands[0].outbox.identity + usize::from(has_notes));
        let threads = if words.len() < PARALLEL * width { 1 } else { self.hands.len() };
        let slices = Mutex::new(words.chunks(STORED_SLICE * width));
        let stored = in_parallel(&mut self.hands[..threads], |hand| {
            let mut shelf = nodes.shelf(hand.thread, width);
            while let Some(slice) = slices.lock().ok().and_then(|mut it| it.next()) {
                shelf.store(slice, &mut hand.arrived, &mut hand.fresh)?;
                if has_notes {
                    hand.notes.extend(slice.chunks_exact(width).map(|it| it[width - 1]));
                }
            }
            Ok(())
        });
        self.trouble = stored.err();
    }

    /// The figures of each rank, and the trouble of the first that has some.
    pub fn meet(&mut self, [a, b, c, d]: [u64; 4]) -> (Vec<[u64; 5]>, Result<(), Halt>) {
        let all = self.crew.figures([a, b, c, d, self.trouble.is_some().into()]);
        let own = self.trouble.take().map_or(Ok(()), |it| Err(it.into()));
        let result = if all.iter().any(|it| it[4] == 1) { self.crew.agree(own) } else { own };
        (all, result)
    }

    /// The sum of a figure.
    pub fn total(&mut self, own: usize) -> Result<u64, Halt> {
        let (all, result) = self.meet([own as u64, 0, 0, 0]);
        result.map(|()| all.iter().map(|it| it[0]).sum())
    }

    /// The number of a node, on the rank that owns it. It is stored if it is new.
    pub fn locate(&mut self, record: &[u64]) -> Result<Option<Id>, Halt> {
        let (hand, mut ids) = (&mut self.hands[0], Vec::new());
        if hand.outbox.owner(record) == self.crew.rank() {
            self.trouble = hand.shelf.store(record, &mut ids, &mut Vec::new()).err();
        }
        self.total(0).map(|_| ids.pop())
    }
}
