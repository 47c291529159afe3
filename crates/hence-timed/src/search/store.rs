//! The nodes that a search has found: for each discrete state, zones of which none includes another.
//! It is cut into shards by the hash of the discrete state, each with its lock.

use std::hash::{BuildHasher, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashTable;
use hence_logic::{Reservation, Stop};
use hence_model::automata::{Cover, Interpreter, Rules};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::lock;
use super::pool::Pool;
use crate::Job;
use crate::graph::{Abstraction, Arrival, Node, Profile, is_within};

const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId {
    shard: u32,
    index: u32,
}

pub struct Store {
    words: usize,
    /// Their number is a power of two.
    shards: Vec<Mutex<Shard>>,
    pool: Pool,
}

struct Shard {
    table: HashTable<u32>,
    /// By place, which is a discrete state with a tag.
    states: Vec<u64>,
    places: Vec<Place>,
    entries: Vec<Entry>,
    reservation: Reservation,
}

struct Place {
    tag: u32,
    /// Of the list of its entries that have zones.
    first: u32,
}

struct Entry {
    /// Gone once a larger one is known.
    zone: Option<Arc<[i32]>>,
    next: u32,
    place: u32,
    /// Its index is [`END`] for a start.
    parent: NodeId,
    /// Which successor of the parent it is.
    choice: u32,
    is_expanded: bool,
}

#[inline]
fn hash(state: &[u64], tag: u32) -> u64 {
    let mut hasher = FxBuildHasher.build_hasher();
    state.iter().chain(&[tag.into()]).for_each(|&word| hasher.write_u64(word));
    hasher.finish()
}

impl Store {
    pub fn new(job: Job) -> Self {
        let count = (16 * (job.options.threads - 1)).next_power_of_two();
        let shard = |_| {
            let (table, states, places, entries) = Default::default();
            Mutex::new(Shard {
                table,
                states,
                places,
                entries,
                reservation: job.budget.reservation(),
            })
        };
        let (shards, pool) = ((0..count).map(shard).collect(), Pool::new(count, job.budget));
        Self { words: job.rules.words, shards, pool }
    }

    /// How many places there are.
    pub fn states(&self) -> u64 {
        self.shards.iter().map(|shard| lock(shard).places.len() as u64).sum()
    }

    /// The same, if tags are ignored.
    pub fn discrete_states(&self) -> u64 {
        let shards = Vec::from_iter(self.shards.iter().map(lock));
        let states = shards.iter().flat_map(|shard| shard.states.chunks_exact(self.words));
        FxHashSet::from_iter(states).len() as u64
    }

    /// Widens and keeps the zone of `arrival`, unless a larger one is known. Tells whether it
    /// covers one that was expanded.
    #[inline]
    pub fn insert(
        &self,
        arrival: &mut Arrival,
        tag: u32,
        parent: Option<NodeId>,
        choice: u32,
    ) -> Result<Option<(NodeId, bool)>, Stop> {
        let hash = hash(arrival.interpreter.state(), tag);
        let number = (hash >> 40) as usize & (self.shards.len() - 1);
        let shard = &mut *lock(&self.shards[number]);
        let place = shard.place(hash, arrival.interpreter.state(), tag);
        // Most successors end here, and so are never widened.
        if shard.zones(place).any(|(_, zone)| is_within(arrival.zone.entries(), zone)) {
            return Ok(None);
        }
        arrival.widen();
        let zone = self.pool.share(arrival.zone.entries())?;
        let overtakes = shard.drop_within(place, &zone);
        shard.make_room(self.words)?;
        let index = shard.entries.len() as u32;
        shard.entries.push(Entry {
            zone: Some(zone),
            next: std::mem::replace(&mut shard.places[place].first, index),
            place: place as u32,
            parent: parent.unwrap_or(NodeId { shard: 0, index: END }),
            choice,
            is_expanded: false,
        });
        Ok(Some((NodeId { shard: number as u32, index }, overtakes)))
    }

    /// Fetches a node in order to expand it. Returns false if it has been covered.
    #[inline]
    pub fn open(&self, id: NodeId, node: &mut Node) -> bool {
        let shard = &mut *lock(&self.shards[id.shard as usize]);
        shard.entries[id.index as usize].is_expanded = true;
        shard.read(id.index, self.words, node)
    }

    /// Calls `visit` on each node that is not covered, those of one place in a row.
    pub fn each<E>(&self, mut visit: impl FnMut(NodeId, &Node) -> Result<(), E>) -> Result<(), E> {
        let (mut node, mut indices) = (Node::default(), Vec::new());
        for (number, shard) in (0..).zip(&self.shards) {
            let count = lock(shard).places.len();
            for place in 0..count {
                indices.extend(lock(shard).zones(place).map(|(index, _)| index));
                for index in indices.drain(..) {
                    lock(shard).read(index, self.words, &mut node);
                    visit(NodeId { shard: number, index }, &node)?;
                }
            }
        }
        Ok(())
    }

    /// The way to a node, for [`Graph::follow`](crate::graph::Graph::follow).
    pub fn choices(&self, mut id: NodeId) -> Vec<u32> {
        let mut choices = Vec::new();
        while id.index != END {
            let shard = lock(&self.shards[id.shard as usize]);
            choices.push(shard.entries[id.index as usize].choice);
            id = shard.entries[id.index as usize].parent;
        }
        choices.reverse();
        choices
    }

    pub fn into_cover(self, rules: &Rules, abstraction: &Abstraction) -> Cover {
        drop(self.pool);
        let (mut cover, mut lists) = (Cover::default(), FxHashSet::<Arc<[u32]>>::default());
        let (mut interpreter, mut profile) = (Interpreter::new(rules), Profile::new(abstraction));
        for shard in self.shards {
            let Shard { mut states, places, mut entries, .. } =
                shard.into_inner().unwrap_or_else(PoisonError::into_inner);
            for (state, place) in states.chunks_exact(self.words).zip(places) {
                interpreter.load(state);
                profile.load(abstraction, &interpreter);
                cover.clocks.push(lists.get(&profile.clocks[..]).cloned().unwrap_or_else(|| {
                    let list = Arc::<[u32]>::from(&profile.clocks[..]);
                    lists.insert(list.clone());
                    list
                }));
                let mut at = place.first;
                while let Some(entry) = entries.get_mut(at as usize) {
                    cover.zones.extend(entry.zone.take());
                    at = entry.next;
                }
                cover.ends.push(cover.zones.len() as u32);
            }
            cover.states.append(&mut states);
        }
        cover
    }
}

impl Shard {
    #[inline]
    fn place(&mut self, code: u64, state: &[u64], tag: u32) -> usize {
        let Self { table, states, places, .. } = self;
        let key = |place: u32| {
            (&states[place as usize * state.len()..][..state.len()], places[place as usize].tag)
        };
        let is_it = |&place: &u32| key(place).0.iter().eq(state) && key(place).1 == tag;
        if let Some(&place) = table.find(code, is_it) {
            return place as usize;
        }
        table.insert_unique(code, places.len() as u32, |&place| hash(key(place).0, key(place).1));
        states.extend_from_slice(state);
        places.push(Place { tag, first: END });
        places.len() - 1
    }

    #[inline]
    fn zones(&self, place: usize) -> impl Iterator<Item = (u32, &[i32])> {
        let mut next = self.places[place].first;
        std::iter::from_fn(move || {
            let entry = self.entries.get(next as usize)?;
            Some((std::mem::replace(&mut next, entry.next), &**entry.zone.as_ref()?))
        })
    }

    /// Returns whether one of those that are dropped was expanded.
    #[inline]
    fn drop_within(&mut self, place: usize, zone: &[i32]) -> bool {
        let (mut previous, mut at, mut was_expanded) = (END, self.places[place].first, false);
        while let Some(entry) = self.entries.get_mut(at as usize) {
            let next = entry.next;
            if entry.zone.take_if(|old| is_within(old, zone)).is_some() {
                was_expanded |= entry.is_expanded;
                let before = self.entries.get_mut(previous as usize);
                *before.map_or(&mut self.places[place].first, |it| &mut it.next) = next;
            } else {
                previous = at;
            }
            at = next;
        }
        was_expanded
    }

    /// Reserves for each entry a place too, and room in the queue and in a cover.
    #[inline]
    fn make_room(&mut self, words: usize) -> Result<(), Stop> {
        if self.entries.len() == self.entries.capacity() {
            let count = (self.entries.len() * 3 / 2).max(64);
            if count >= END as usize {
                return Err(Stop::Memory);
            }
            self.reservation.resize(count * (size_of::<Entry>() + 16 * words + 64))?;
            self.entries.reserve_exact(count - self.entries.len());
        }
        Ok(())
    }

    #[inline]
    fn read(&self, index: u32, words: usize, node: &mut Node) -> bool {
        let Entry { zone: Some(zone), place, .. } = &self.entries[index as usize] else {
            return false;
        };
        node.state.clear();
        node.state.extend_from_slice(&self.states[*place as usize * words..][..words]);
        (node.tag, node.zone) = (self.places[*place as usize].tag, zone.clone());
        true
    }
}
