//! One thread's part in a breadth-first search: from numbers of nodes to those of their successors.

use std::ops::Range;

use hence_compile::{Events, OBSERVER_SHIFT, Records};
use hence_model::Stop;

use crate::Storage;
use crate::cycles::{Log, Marks};
use crate::search::Search;
use crate::store::{Handle, Id, Keys, Table, Tree};
use crate::walker::Walker;

const _: () = assert!(OBSERVER_SHIFT == Id::BITS);

/// What the threads share.
pub struct Tables {
    states: Tree,
    /// With an observer, a node is its words with the number of a state in their free bits.
    product: Option<Table>,
    marks: Option<Marks>,
}

impl Tables {
    pub fn new(search: Search) -> Result<Self, Stop> {
        let Search { threads, budget, .. } = search;
        let layout = search.machine.layout();
        let is_observed = !layout.observer.is_empty();
        let compress = match search.storage {
            Storage::Whole => false,
            Storage::Tree => true,
            // Two words cost little more than the root of a tree and its share of the leaves.
            _ => layout.state > 2,
        };
        Ok(Self {
            states: Tree::new(layout.state, compress, threads, budget)?,
            product: is_observed
                .then(|| Table::new(layout.observer.len(), threads, budget))
                .transpose()?,
            marks: search.acceptance.map(|_| Marks::new(layout, threads, budget)).transpose()?,
        })
    }

    pub fn nodes(&self) -> &Table {
        self.product.as_ref().unwrap_or(self.states.root())
    }

    pub fn marks(&self) -> &Marks {
        self.marks.as_ref().expect("a search for cycles has marks")
    }
}

/// What one node of a slice led to.
struct Expansion {
    events: Events,
    /// In `steps` and `targets`.
    steps: Range<usize>,
    /// In `places`.
    places: Range<usize>,
}

pub struct Explorer<'a> {
    search: Search<'a>,
    tables: &'a Tables,
    thread: usize,
    pub walker: Walker<'a>,
    /// All that has happened to this thread.
    pub events: Events,
    /// The first nodes at which wanted events happened.
    pub alarms: Vec<(Events, Id)>,
    pub log: Log,
    handle: Handle<'a>,
    /// The numbers of the loaded states.
    sources: Vec<Id>,
    expansions: Vec<Expansion>,
    steps: Records,
    /// For each step, which loaded state it leaves, and the number of the state that it reaches.
    parents: Vec<u32>,
    targets: Vec<Id>,
    places: Records,
    marks: Vec<u64>,
    keys: Vec<u64>,
    nodes: Vec<Id>,
}

impl<'a> Explorer<'a> {
    pub fn new(search: Search<'a>, tables: &'a Tables, thread: usize) -> Self {
        let stride = search.machine.layout().stride;
        let (events, alarms, sources, expansions, parents, targets, marks, keys, nodes) =
            Default::default();
        Self {
            search,
            tables,
            thread,
            walker: Walker::new(search),
            events,
            alarms,
            log: Log::new(thread, search.budget),
            handle: tables.states.handle(thread, stride),
            sources,
            expansions,
            steps: Records::new(stride),
            parents,
            targets,
            places: Records::new(stride),
            marks,
            keys,
            nodes,
        }
    }

    /// Stores the initial node.
    pub fn start(&mut self) -> Result<Id, Stop> {
        let (initial, mut ids) = (self.search.machine.initial(), Vec::new());
        self.handle.intern(&initial, &[], &mut ids, &mut Vec::new())?;
        if let Some(product) = &self.tables.product {
            let mut key = initial[self.walker.layout.observer.clone()].to_vec();
            key[0] |= u64::from(ids.remove(0));
            product.intern(
                self.thread,
                Keys { words: &key, stride: key.len(), count: 1 },
                &mut ids,
                &mut Vec::new(),
            )?;
        }
        Ok(ids[0])
    }

    pub fn record(&mut self, node: Id) -> Vec<u64> {
        self.load(&[node]);
        self.handle.loaded.get(0).to_vec()
    }

    fn load(&mut self, nodes: &[Id]) {
        self.sources.clear();
        let Some(product) = &self.tables.product else {
            self.sources.extend(nodes);
            return self.handle.load(nodes);
        };
        let observer = self.walker.layout.observer.clone();
        self.keys.resize(nodes.len() * observer.len(), 0);
        product.load(nodes, &mut self.keys, observer.len());
        self.sources.extend(self.keys.iter().step_by(observer.len()).map(|&word| word as Id));
        self.handle.load(&self.sources);
        for (index, key) in self.keys.chunks_exact(observer.len()).enumerate() {
            let place = &mut self.handle.loaded.get_mut(index)[observer.clone()];
            place.copy_from_slice(key);
            place[0] &= !u64::from(Id::MAX);
        }
    }

    /// Stores the successors of `nodes`, and appends those that are new to `fresh`.
    pub fn visit(&mut self, nodes: &[Id], fresh: &mut Vec<Id>, wanted: Events) -> Result<(), Stop> {
        self.load(nodes);
        self.expansions.clear();
        self.steps.clear();
        self.parents.clear();
        self.targets.clear();
        self.places.clear();
        self.marks.clear();
        let product = self.tables.product.as_ref();
        for index in 0..nodes.len() {
            let (steps, places) = (self.steps.len(), self.places.len());
            let events =
                self.walker.expand(self.handle.loaded.get(index), true, &mut self.steps)?;
            self.parents.resize(self.steps.len(), index as u32);
            if product.is_some() {
                self.walker.places.iter().for_each(|place| self.places.push(place));
                self.marks.extend(&self.walker.mark);
            }
            self.expansions.push(Expansion {
                events,
                steps: steps..self.steps.len(),
                places: places..self.places.len(),
            });
        }
        self.store_steps(fresh)?;
        self.repair_ignoring()?;
        self.store_steps(fresh)?;
        for (expansion, &node) in self.expansions.iter().zip(nodes) {
            if (expansion.events - self.events).intersects(wanted) {
                self.alarms.push((expansion.events, node));
            }
            self.events |= expansion.events;
        }
        product.map_or(Ok(()), |product| self.pair(product, nodes, fresh))
    }

    /// Finds the targets of the steps that have none yet.
    fn store_steps(&mut self, fresh: &mut Vec<Id>) -> Result<(), Stop> {
        let done = self.targets.len();
        self.nodes.clear();
        let fresh = if self.tables.product.is_some() { &mut self.nodes } else { fresh };
        let words = &self.steps.words()[done * self.steps.stride()..];
        if words.is_empty() {
            Ok(())
        } else {
            self.handle.intern(words, &self.parents[done..], &mut self.targets, fresh)
        }
    }

    /// The proviso of partial-order reduction: every state must lead to one that is expanded in full,
    /// and for an observer every cycle must have one. States are numbered, and numbers cannot rise
    /// for ever, so only a step that does not rise needs a look ahead. Nothing here depends on the
    /// observer's place, or on the order of the search.
    fn repair_ignoring(&mut self) -> Result<(), Stop> {
        let is_observed = self.tables.product.is_some();
        for (index, expansion) in self.expansions.iter_mut().enumerate() {
            let rises = |step: &usize| self.targets[*step] > self.sources[index];
            if !expansion.events.contains(Events::REDUCED)
                || !is_observed && expansion.steps.clone().any(|step| rises(&step))
            {
                continue;
            }
            let falling = expansion
                .steps
                .clone()
                .filter(|step| !rises(step))
                .map(|step| self.steps.get(step));
            if !self.walker.soon_expands_fully(falling, is_observed)? {
                let first = self.steps.len();
                self.walker.expand(self.handle.loaded.get(index), false, &mut self.steps)?;
                self.parents.resize(self.steps.len(), index as u32);
                expansion.steps = first..self.steps.len();
            }
        }
        Ok(())
    }

    /// Stores each successor together with each place of the observer.
    fn pair(&mut self, product: &Table, nodes: &[Id], fresh: &mut Vec<Id>) -> Result<(), Stop> {
        let observer = self.walker.layout.observer.clone();
        self.keys.clear();
        for expansion in &self.expansions {
            for place in
                expansion.places.clone().map(|place| &self.places.get(place)[observer.clone()])
            {
                for &target in &self.targets[expansion.steps.clone()] {
                    self.keys.push(place[0] | u64::from(target));
                    self.keys.extend(place[1..].iter().copied());
                }
            }
        }
        self.nodes.clear();
        let keys = Keys {
            words: &self.keys,
            stride: observer.len(),
            count: self.keys.len() / observer.len(),
        };
        product.intern(self.thread, keys, &mut self.nodes, fresh)?;

        let Some(acceptance) = self.search.acceptance else { return Ok(()) };
        let component =
            |record: &[u64]| acceptance.component(self.search.machine.observer_location(record)?);
        let (taken, width) = (self.walker.layout.taken.clone(), self.walker.mark.len());
        let mut successors = &self.nodes[..];
        for (index, expansion) in self.expansions.iter().enumerate() {
            let own = component(self.handle.loaded.get(index));
            for place in expansion.places.clone() {
                let targets;
                (targets, successors) = successors.split_at(expansion.steps.len());
                if own.is_some() && component(self.places.get(place)) == own {
                    let steps =
                        expansion.steps.clone().map(|step| &self.steps.get(step)[taken.clone()]);
                    targets
                        .iter()
                        .zip(steps)
                        .for_each(|(&target, taken)| self.log.add_edge(target, taken));
                }
            }
            self.log.end_node(nodes[index], &self.marks[index * width..][..width]);
        }
        self.log.flush(self.tables.marks())
    }
}
