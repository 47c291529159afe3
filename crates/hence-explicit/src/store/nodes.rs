//! The nodes of a search: states, and with an observer their pairs with its places.

use std::ops::Range;

use hence_compile::{Layout, OBSERVER_SHIFT};
use hence_model::{Budget, Stop};

use super::{Handle, Id, Keys, Table, Tree};
use crate::Storage;

const _: () = assert!(OBSERVER_SHIFT == Id::BITS);

pub struct Nodes {
    states: Tree,
    /// With an observer, a node is its words with the number of a state in their free bits.
    pub product: Option<Table>,
    observer: Range<usize>,
}

/// One thread's access.
pub struct Shelf<'a> {
    nodes: &'a Nodes,
    thread: usize,
    pub handle: Handle<'a>,
    /// The numbers of the states of the last nodes that were loaded or stored.
    pub sources: Vec<Id>,
    keys: Vec<u64>,
}

impl Nodes {
    pub fn new(
        layout: &Layout,
        storage: Storage,
        threads: usize,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let compress = match storage {
            Storage::Whole => false,
            Storage::Tree => true,
            // Two words cost little more than the root of a tree and its share of the leaves.
            _ => layout.state > 2,
        };
        let observer = layout.observer.clone();
        let product = (!observer.is_empty()).then(|| Table::new(observer.len(), threads, budget));
        Ok(Self {
            states: Tree::new(layout.state, compress, threads, budget)?,
            product: product.transpose()?,
            observer,
        })
    }

    /// The one that numbers them.
    pub fn table(&self) -> &Table {
        self.product.as_ref().unwrap_or(self.states.root())
    }

    /// For records of this stride.
    pub fn shelf(&self, thread: usize, stride: usize) -> Shelf<'_> {
        Shelf {
            nodes: self,
            thread,
            handle: self.states.handle(thread, stride),
            sources: Vec::new(),
            keys: Vec::new(),
        }
    }
}

impl Shelf<'_> {
    /// Into `handle.loaded`.
    pub fn load(&mut self, nodes: &[Id]) {
        self.sources.clear();
        let Some(product) = &self.nodes.product else {
            self.sources.extend(nodes);
            return self.handle.load(nodes);
        };
        let observer = self.nodes.observer.clone();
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

    pub fn record(&mut self, node: Id) -> Vec<u64> {
        self.load(&[node]);
        self.handle.loaded.get(0).to_vec()
    }

    /// Stores whole records, and appends as [`Table::intern`] does.
    pub fn store(
        &mut self,
        words: &[u64],
        ids: &mut Vec<Id>,
        fresh: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let Some(product) = &self.nodes.product else {
            return self.handle.intern(words, &[], ids, fresh);
        };
        self.sources.clear();
        self.handle.intern(words, &[], &mut self.sources, &mut Vec::new())?;
        self.keys.clear();
        for (record, &state) in words.chunks_exact(self.handle.loaded.stride()).zip(&self.sources) {
            let place = &record[self.nodes.observer.clone()];
            self.keys.push(place[0] | u64::from(state));
            self.keys.extend(&place[1..]);
        }
        let keys = Keys {
            words: &self.keys,
            stride: self.nodes.observer.len(),
            count: self.sources.len(),
        };
        product.intern(self.thread, keys, ids, fresh)
    }
}
