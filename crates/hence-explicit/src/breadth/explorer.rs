//! One thread's part in a breadth-first search: from numbers of nodes to those of their successors.

use std::ops::Range;

use hence_compile::{Events, Records};
use hence_model::Stop;

use crate::cycles::{Log, Marks};
use crate::search::Search;
use crate::store::{Id, Keys, Nodes, Shelf, Table};
use crate::walker::Walker;

/// What the threads share.
pub struct Tables {
    pub nodes: Nodes,
    marks: Option<Marks>,
}

impl Tables {
    pub fn new(search: Search) -> Result<Self, Stop> {
        let Search { threads, budget, .. } = search;
        let layout = search.machine.layout();
        Ok(Self {
            nodes: Nodes::new(layout, search.storage, threads, budget)?,
            marks: search.acceptance.map(|_| Marks::new(layout, threads, budget)).transpose()?,
        })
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
    pub shelf: Shelf<'a>,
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
        let (events, alarms, expansions, parents, targets, marks, keys, nodes) = Default::default();
        Self {
            search,
            tables,
            thread,
            walker: Walker::new(search),
            events,
            alarms,
            log: Log::new(thread, search.budget),
            shelf: tables.nodes.shelf(thread, stride),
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
        self.shelf.store(&initial, &mut ids, &mut Vec::new())?;
        Ok(ids[0])
    }

    /// Stores the successors of `nodes`, and appends those that are new to `fresh`.
    pub fn visit(&mut self, nodes: &[Id], fresh: &mut Vec<Id>, wanted: Events) -> Result<(), Stop> {
        self.shelf.load(nodes);
        self.expansions.clear();
        self.steps.clear();
        self.parents.clear();
        self.targets.clear();
        self.places.clear();
        self.marks.clear();
        let product = self.tables.nodes.product.as_ref();
        for index in 0..nodes.len() {
            let (steps, places) = (self.steps.len(), self.places.len());
            let events =
                self.walker.expand(self.shelf.handle.loaded.get(index), true, &mut self.steps)?;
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
        let fresh = if self.tables.nodes.product.is_some() { &mut self.nodes } else { fresh };
        let words = &self.steps.words()[done * self.steps.stride()..];
        if words.is_empty() {
            Ok(())
        } else {
            self.shelf.handle.intern(words, &self.parents[done..], &mut self.targets, fresh)
        }
    }

    /// The proviso of partial-order reduction: every state must lead to one that is expanded in full,
    /// and for an observer every cycle must have one. States are numbered, and numbers cannot rise
    /// for ever, so only a step that does not rise needs a look ahead. Nothing here depends on the
    /// observer's place, or on the order of the search.
    fn repair_ignoring(&mut self) -> Result<(), Stop> {
        let is_observed = self.tables.nodes.product.is_some();
        for (index, expansion) in self.expansions.iter_mut().enumerate() {
            let rises = |step: &usize| self.targets[*step] > self.shelf.sources[index];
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
                self.walker.expand(self.shelf.handle.loaded.get(index), false, &mut self.steps)?;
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
        let component = |record: &[u64]| acceptance.component(self.search.machine, record);
        let (taken, width) = (self.walker.layout.taken.clone(), self.walker.mark.len());
        let mut successors = &self.nodes[..];
        for (index, expansion) in self.expansions.iter().enumerate() {
            let own = component(self.shelf.handle.loaded.get(index));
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
