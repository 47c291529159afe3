//! Stores states by tree compression (Laarman, van de Pol and Weber, SPIN 2011).
//!
//! A state is cut into leaves of a few words. Each leaf is interned in a table of its own, the
//! numbers of neighbouring leaves are interned together in turn, and so on up to the root, whose key
//! is one word. A step changes few leaves, and only the paths from those to the root are looked up.
//! A tree that is a single leaf stores states whole.

use std::ops::Range;

use hence_compile::Records;
use hence_model::{Budget, Stop};

use super::Id;
use super::table::{Keys, Table};

const LEAF_WORDS: usize = 4;
/// Of a node other than the root, which has two.
const MOST_CHILDREN: usize = 4;

pub struct Tree {
    /// Children before their parents.
    nodes: Vec<Node>,
    /// How many words the numbers of all nodes but the root take. These are a state's *links*.
    link_words: usize,
}

struct Node {
    table: Table,
    is_leaf: bool,
    /// Words of the state for a leaf, and of the links for any other node.
    key: Range<usize>,
    /// Which half-word of the links holds its number.
    link: usize,
}

impl Tree {
    pub fn new(
        words: usize,
        compress: bool,
        threads: usize,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut tree = Self { nodes: Vec::new(), link_words: 0 };
        let children = if compress { words.min(2) } else { 1 };
        tree.add(0..words, children, 0, &|width| Table::new(width, threads, budget))?;
        Ok(tree)
    }

    fn add(
        &mut self,
        words: Range<usize>,
        children: usize,
        link: usize,
        table: &impl Fn(usize) -> Result<Table, Stop>,
    ) -> Result<(), Stop> {
        let mut key = words.clone();
        if children > 1 {
            key = self.link_words..self.link_words + children.div_ceil(2);
            self.link_words = key.end;
            let cut = |child: usize| words.start + words.len() * child / children;
            for child in 0..children {
                let part = cut(child)..cut(child + 1);
                // Very wide states get wider leaves, and not thousands of tables.
                let leaf = LEAF_WORDS.max(words.len() / 64);
                let grandchildren = part.len().div_ceil(leaf).min(MOST_CHILDREN);
                self.add(part, grandchildren, 2 * key.start + child, table)?;
            }
        }
        self.nodes.push(Node { table: table(key.len())?, is_leaf: children == 1, key, link });
        Ok(())
    }

    pub fn root(&self) -> &Table {
        &self.nodes[self.nodes.len() - 1].table
    }

    /// One thread's access, for records of this stride.
    pub fn handle(&self, thread: usize, stride: usize) -> Handle<'_> {
        let (loaded_links, links, changed, keys, ids, fresh) = Default::default();
        Handle {
            tree: self,
            thread,
            loaded: Records::new(stride),
            loaded_links,
            links,
            changed,
            keys,
            ids,
            fresh,
        }
    }
}

pub struct Handle<'a> {
    tree: &'a Tree,
    thread: usize,
    /// The states of the last [`Self::load`]. Their other words are the caller's to set.
    pub loaded: Records,
    loaded_links: Vec<u64>,
    links: Vec<u64>,
    changed: Vec<usize>,
    keys: Vec<u64>,
    ids: Vec<Id>,
    fresh: Vec<Id>,
}

impl Handle<'_> {
    pub fn load(&mut self, roots: &[Id]) {
        let (stride, link_words) = (self.loaded.stride(), self.tree.link_words);
        self.loaded.clear();
        self.loaded_links.resize(roots.len() * link_words, 0);
        let states = self.loaded.spare(roots.len());
        for (height, node) in self.tree.nodes.iter().rev().enumerate() {
            let ids = if height == 0 {
                roots
            } else {
                let links = self.loaded_links.chunks_exact(link_words);
                self.ids.clear();
                self.ids.extend(
                    links.map(|links| (links[node.link / 2] >> (node.link % 2 * 32)) as Id),
                );
                &self.ids
            };
            let (out, stride) = if node.is_leaf {
                (&mut *states, stride)
            } else {
                (&mut *self.loaded_links, link_words)
            };
            node.table.load(ids, &mut out[node.key.start..], stride);
        }
        self.loaded.commit(roots.len());
    }

    /// Interns the states in `words`, which are whole records. `parents` says for each which loaded
    /// state it is most like, and is empty if none is loaded. Appends as [`Table::intern`] does.
    pub fn intern(
        &mut self,
        words: &[u64],
        parents: &[u32],
        ids: &mut Vec<Id>,
        fresh: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let (stride, link_words) = (self.loaded.stride(), self.tree.link_words);
        let (count, (root, nodes)) =
            (words.len() / stride, self.tree.nodes.split_last().expect("a tree has a root"));
        if root.is_leaf {
            return root.table.intern(self.thread, Keys { words, stride, count }, ids, fresh);
        }
        self.links.clear();
        for &parent in parents {
            self.links.extend(
                self.loaded_links[parent as usize * link_words..][..link_words].iter().copied(),
            );
        }
        self.links.resize(count * link_words, 0);
        for node in nodes {
            let (new, old, stride) = if node.is_leaf {
                (words, self.loaded.words(), stride)
            } else {
                (&*self.links, &*self.loaded_links, link_words)
            };
            let (start, width) = (node.key.start, node.key.len());
            self.changed.resize(count, 0);
            self.keys.resize(count * width, 0);
            // Written without branches, since which keys changed is anyone's guess.
            let mut changes = 0;
            for (index, record) in new.chunks_exact(stride).enumerate() {
                let key = &record[start..][..width];
                let mut difference = u64::from(parents.is_empty());
                let before = parents
                    .get(index)
                    .map_or(key, |&parent| &old[parent as usize * stride + start..][..width]);
                for ((copy, &word), &before) in
                    self.keys[changes * width..][..width].iter_mut().zip(key).zip(before)
                {
                    *copy = word;
                    difference |= word ^ before;
                }
                self.changed[changes] = index;
                changes += usize::from(difference != 0);
            }
            self.ids.clear();
            self.fresh.clear();
            node.table.intern(
                self.thread,
                Keys { words: &self.keys, stride: width, count: changes },
                &mut self.ids,
                &mut self.fresh,
            )?;
            let shift = node.link % 2 * 32;
            for (&index, &id) in self.changed.iter().zip(&self.ids) {
                let word = &mut self.links[index * link_words + node.link / 2];
                *word = *word & !(u64::from(Id::MAX) << shift) | u64::from(id) << shift;
            }
        }
        root.table.intern(
            self.thread,
            Keys { words: &self.links, stride: link_words, count },
            ids,
            fresh,
        )
    }
}
