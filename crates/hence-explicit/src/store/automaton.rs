//! An exact set of keys, kept as the minimal automaton that accepts them (Holzmann and Puri, "A
//! minimized automaton representation of reachable states", STTT 1999).
//!
//! A key is a string of four-bit digits, with one layer of nodes for each digit. No two nodes are
//! equal, so keys share their ends as well as their beginnings, and memory follows the structure of
//! the set rather than its size. An insertion rebuilds the key's path from its end, and stops at the
//! first node that no other path reaches and that can be changed in place.
//!
//! Unlike in the paper, a node whose only edge is the digit zero is left out (Minato, DAC 1993), so
//! the padding of packed states takes no memory.
//!
//! Limits: an insertion follows a pointer for each digit, so it is many times slower than hashing.
//! Keys with no structure take several times their own size. A node that once had 65,535 references
//! is never freed. Nodes take at most 16 GiB.

use std::ops::Range;

use hence_model::{Budget, Reservation, Stop};

use super::{Visited, hash};

const DIGIT_BITS: usize = 4;
const DIGITS: usize = 1 << DIGIT_BITS;
const LAYERS_PER_WORD: usize = u64::BITS as usize / DIGIT_BITS;

/// Where a node starts in [`Nodes::words`].
type Node = u32;

/// The next node in the same bucket or free list.
const NEXT: usize = 0;
const LAYER: usize = 1;
/// The low half has a bit for each digit with an edge. The high half counts references.
const SUMMARY: usize = 2;
/// The targets of the edges follow the header, in the order of their digits.
const HEADER: usize = 3;

const ONE_REFERENCE: u32 = 1 << DIGITS;
/// A count that has reached this stays there.
const PINNED: u32 = u32::MAX >> DIGITS;

/// Accepts nothing. It also ends lists.
const REJECT: Node = 0;
/// Accepts a key whose remaining digits are all zero.
const ACCEPT: Node = HEADER as Node;
/// The header of both, which lie below every layer.
const TERMINAL: [u32; HEADER] = [REJECT, u32::MAX, PINNED << DIGITS];

pub struct Automaton {
    nodes: Nodes,
    root: Node,
    /// For each layer, the node that reads the latest key from there on.
    path: Vec<Node>,
}

impl Automaton {
    /// An empty set for keys of `width` words.
    pub fn new(width: usize, budget: &Budget) -> Result<Self, Stop> {
        let path = vec![REJECT; width * LAYERS_PER_WORD];
        Ok(Self { nodes: Nodes::new(budget)?, root: REJECT, path })
    }

    /// Records the key's path.
    fn accepts(&mut self, key: &[u64]) -> bool {
        let mut node = self.root;
        for (layer, step) in self.path.iter_mut().enumerate() {
            *step = node;
            node = self.nodes.follow(node, layer, digit(key, layer));
        }
        node == ACCEPT
    }

    /// Adds the key that [`Self::accepts`] has just refused.
    fn add(&mut self, key: &[u64]) {
        let Self { nodes, root, path } = self;
        let unshared = path.iter().take_while(|&&node| nodes.references(node) == 1).count();
        let mut rest = ACCEPT;
        for (layer, &old) in path.iter().enumerate().rev() {
            let digit = digit(key, layer);
            if digit == 0 && nodes.layer(old) != layer {
                continue;
            }
            let mut draft = nodes.draft(old, layer);
            let replaced = draft.set(digit, rest);
            rest = match nodes.find(&draft) {
                Some(equal) => equal,
                // The nodes above keep their edges, so they stay distinct.
                None if layer < unshared && replaced => return nodes.redirect(old, digit, rest),
                None => nodes.create(&draft),
            };
        }
        nodes.retain(rest);
        nodes.release(std::mem::replace(root, rest));
    }
}

impl Visited for Automaton {
    fn insert(&mut self, key: &[u64]) -> Result<bool, Stop> {
        if self.accepts(key) {
            return Ok(false);
        }
        // Claiming first means that a refusal leaves the set as it was.
        self.nodes.make_room(self.path.len())?;
        self.add(key);
        Ok(true)
    }
}

fn digit(key: &[u64], layer: usize) -> usize {
    (key[layer / LAYERS_PER_WORD] >> (layer % LAYERS_PER_WORD * DIGIT_BITS)) as usize % DIGITS
}

/// How many of the edges come before that of `digit`.
fn rank(digits: u16, digit: usize) -> usize {
    (digits & ((1 << digit) - 1)).count_ones() as usize
}

/// A node that is not stored yet.
struct Draft {
    layer: usize,
    digits: u16,
    targets: [Node; DIGITS],
}

impl Draft {
    fn targets(&self) -> &[Node] {
        &self.targets[..self.digits.count_ones() as usize]
    }

    /// Returns whether the digit had an edge already.
    fn set(&mut self, digit: usize, target: Node) -> bool {
        let (position, present) = (rank(self.digits, digit), self.digits >> digit & 1 == 1);
        if !present {
            self.targets.copy_within(position..DIGITS - 1, position + 1);
            self.digits |= 1 << digit;
        }
        self.targets[position] = target;
        present
    }
}

/// Nodes that are all different, and are freed with their last reference.
struct Nodes {
    words: Vec<u32>,
    /// Lists of the live nodes by hash. The length is a power of two.
    buckets: Vec<Node>,
    /// Lists of the freed nodes by number of edges.
    free: [Node; DIGITS + 1],
    live: usize,
    /// The stack of [`Self::release`]. Recursion would be as deep as a key is long.
    releasing: Vec<Node>,
    memory: Reservation,
}

impl Nodes {
    fn new(budget: &Budget) -> Result<Self, Stop> {
        let (words, buckets) = (TERMINAL.repeat(2), vec![REJECT]);
        let mut memory = budget.reservation();
        memory.resize((words.len() + buckets.len()) * size_of::<u32>())?;
        let free = [REJECT; DIGITS + 1];
        Ok(Self { words, buckets, free, live: 0, releasing: Vec::new(), memory })
    }

    fn layer(&self, node: Node) -> usize {
        self.words[node as usize + LAYER] as usize
    }

    fn digits(&self, node: Node) -> u16 {
        self.words[node as usize + SUMMARY] as u16
    }

    fn references(&self, node: Node) -> u32 {
        self.words[node as usize + SUMMARY] >> DIGITS
    }

    fn edges(&self, node: Node) -> Range<usize> {
        let start = node as usize + HEADER;
        start..start + self.digits(node).count_ones() as usize
    }

    /// Where `digit` leads from `node`, which lies at `layer` or below it.
    fn follow(&self, node: Node, layer: usize, digit: usize) -> Node {
        let digits = self.digits(node);
        if self.layer(node) != layer {
            if digit == 0 { node } else { REJECT }
        } else if digits >> digit & 1 == 1 {
            self.words[node as usize + HEADER + rank(digits, digit)]
        } else {
            REJECT
        }
    }

    /// A copy of `node` as seen from `layer`, where it may have been left out.
    fn draft(&self, node: Node, layer: usize) -> Draft {
        let mut draft = Draft { layer, digits: 0, targets: [REJECT; DIGITS] };
        if self.layer(node) == layer {
            let targets = &self.words[self.edges(node)];
            draft.digits = self.digits(node);
            draft.targets[..targets.len()].copy_from_slice(targets);
        } else if node != REJECT {
            draft.set(0, node);
        }
        draft
    }

    fn find(&self, draft: &Draft) -> Option<Node> {
        let mut node = self.buckets[self.bucket(draft.layer, draft.digits, draft.targets())];
        while node != REJECT {
            if (self.layer(node), self.digits(node)) == (draft.layer, draft.digits)
                && self.words[self.edges(node)].iter().eq(draft.targets())
            {
                return Some(node);
            }
            node = self.words[node as usize + NEXT];
        }
        None
    }

    /// Stores a draft that equals no node. Nothing refers to the result yet.
    fn create(&mut self, draft: &Draft) -> Node {
        let node = self.allocate(draft.targets().len());
        self.words[node as usize + LAYER] = draft.layer as u32;
        self.words[node as usize + SUMMARY] = draft.digits.into();
        for (edge, &target) in self.edges(node).zip(draft.targets()) {
            self.words[edge] = target;
            self.retain(target);
        }
        self.link(node);
        self.live += 1;
        node
    }

    fn allocate(&mut self, edges: usize) -> Node {
        let node = self.free[edges];
        if node == REJECT {
            let end = self.words.len();
            self.words.resize(end + HEADER + edges, 0);
            return end as Node;
        }
        self.free[edges] = self.words[node as usize + NEXT];
        node
    }

    /// Changes an edge that exists. The result must equal no other node.
    fn redirect(&mut self, node: Node, digit: usize, target: Node) {
        let edge = node as usize + HEADER + rank(self.digits(node), digit);
        self.unlink(node);
        let old = std::mem::replace(&mut self.words[edge], target);
        self.link(node);
        self.retain(target);
        self.release(old);
    }

    fn retain(&mut self, node: Node) {
        if self.references(node) != PINNED {
            self.words[node as usize + SUMMARY] += ONE_REFERENCE;
        }
    }

    fn release(&mut self, node: Node) {
        self.releasing.push(node);
        while let Some(node) = self.releasing.pop() {
            match self.references(node) {
                PINNED => {}
                1 => {
                    let edges = self.edges(node);
                    self.unlink(node);
                    self.words[node as usize + NEXT] =
                        std::mem::replace(&mut self.free[edges.len()], node);
                    self.live -= 1;
                    self.releasing.extend_from_slice(&self.words[edges]);
                }
                _ => self.words[node as usize + SUMMARY] -= ONE_REFERENCE,
            }
        }
    }

    fn bucket(&self, layer: usize, digits: u16, targets: &[Node]) -> usize {
        let seed = (layer as u64) << DIGITS | u64::from(digits);
        hash(targets.iter().map(|&target| target.into()), seed) as usize & (self.buckets.len() - 1)
    }

    fn bucket_of(&self, node: Node) -> usize {
        self.bucket(self.layer(node), self.digits(node), &self.words[self.edges(node)])
    }

    fn link(&mut self, node: Node) {
        let bucket = self.bucket_of(node);
        self.words[node as usize + NEXT] = std::mem::replace(&mut self.buckets[bucket], node);
    }

    fn unlink(&mut self, node: Node) {
        let (bucket, next) = (self.bucket_of(node), self.words[node as usize + NEXT]);
        let mut link = &mut self.buckets[bucket];
        while *link != node {
            let before = *link as usize;
            link = &mut self.words[before + NEXT];
        }
        *link = next;
    }

    /// After this, `count` nodes can be created with no more memory.
    fn make_room(&mut self, count: usize) -> Result<(), Stop> {
        let needed = self.words.len() + count * (HEADER + DIGITS);
        if needed > self.words.capacity() {
            // Small steps, because this store is chosen when memory is scarce.
            let capacity = needed + needed / 8;
            Node::try_from(capacity).map_err(|_| Stop::Memory)?;
            self.claim(capacity + self.buckets.len())?;
            self.words.try_reserve_exact(capacity - self.words.len()).map_err(|_| Stop::Memory)?;
        }
        if self.live > self.buckets.len() {
            self.rehash(self.live.next_power_of_two())?;
        }
        Ok(())
    }

    fn rehash(&mut self, buckets: usize) -> Result<(), Stop> {
        self.claim(self.words.capacity() + self.buckets.len() + buckets)?;
        for mut node in std::mem::replace(&mut self.buckets, vec![REJECT; buckets]) {
            while node != REJECT {
                let next = self.words[node as usize + NEXT];
                self.link(node);
                node = next;
            }
        }
        self.claim(self.words.capacity() + buckets)
    }

    fn claim(&mut self, words: usize) -> Result<(), Stop> {
        self.memory.resize(words * size_of::<u32>())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Arc;

    use super::*;

    /// Keys that look random in the bits of `masks`, and are zero elsewhere.
    fn keys(masks: &[u64], seed: u64) -> impl Iterator<Item = Vec<u64>> {
        (0..).map(move |index| {
            let word = |(mask, position)| mask & hash([index, position].into_iter(), seed);
            masks.iter().zip(0..).map(word).collect()
        })
    }

    fn filled(width: usize, keys: impl Iterator<Item = Vec<u64>>) -> Automaton {
        let mut set = Automaton::new(width, &Budget::unlimited()).unwrap();
        let mut reference = HashSet::new();
        for key in keys {
            assert_eq!(set.insert(&key), Ok(reference.insert(key.clone())), "{key:x?}");
        }
        assert!(reference.iter().all(|key| set.accepts(key)));
        set
    }

    /// By Myhill and Nerode, a layer needs a node for each set of endings that some beginning has.
    fn fewest_nodes(keys: &[Vec<u64>]) -> usize {
        let layers = keys[0].len() * LAYERS_PER_WORD;
        let spell = |key: &Vec<u64>| (0..layers).map(|layer| digit(key, layer)).collect();
        let mut strings: Vec<Vec<usize>> = keys.iter().map(spell).collect();
        strings.sort();
        strings.dedup();
        let nodes_at = |layer: usize| {
            let endings = strings
                .chunk_by(|a, b| a[..layer] == b[..layer])
                .filter(|group| group.iter().any(|string| string[layer] != 0))
                .map(|group| group.iter().map(|string| &string[layer..]).collect::<Vec<_>>());
            endings.collect::<HashSet<_>>().len()
        };
        (0..layers).map(nodes_at).sum()
    }

    #[test]
    fn agrees_with_a_hash_set_and_is_minimal() {
        let shapes: [&[u64]; 6] = [
            &[],
            &[0],
            &[0xFFF],
            &[u64::MAX, u64::MAX],
            &[0x1111_0011, 0, 0x8000_0000_0000_0301],
            &[0x3000_0000_0000_0070, 0x0F03],
        ];
        for masks in shapes {
            for (seed, count) in (0..).zip([1, 2, 5, 30, 200, 1000, 3000]) {
                let keys: Vec<_> = keys(masks, seed).take(count).collect();
                let set = filled(masks.len(), keys.iter().cloned());
                assert_eq!(set.nodes.live, fewest_nodes(&keys), "{count} keys in {masks:x?}");
            }
        }
    }

    #[test]
    fn a_product_takes_one_node_for_each_digit_that_varies() {
        let set = filled(3, keys(&[0x0703, 0, 0xF000_0000_0000_0011], 0).take(50_000));
        assert_eq!(set.nodes.live, 5);
    }

    #[test]
    fn freed_nodes_are_reused() {
        let set = filled(1, (0..1 << 16).map(|number| vec![number]));
        assert!(set.nodes.words.len() < 1000);
    }

    #[test]
    fn a_count_of_references_does_not_overflow() {
        let Automaton { mut nodes, root, .. } = filled(1, [vec![1]].into_iter());
        (0..PINNED).for_each(|_| nodes.retain(root));
        (0..PINNED).for_each(|_| nodes.release(root));
        assert_eq!(nodes.follow(root, 0, 1), ACCEPT);
        assert_eq!(nodes.references(root), PINNED);
    }

    #[test]
    fn stops_at_the_memory_limit_and_loses_nothing() {
        let budget = Budget::new(None, 100_000, Arc::default());
        let mut set = Automaton::new(1, &budget).unwrap();
        let mut keys = keys(&[u64::MAX], 0).take(10_000);
        let stored: Vec<_> = keys.by_ref().take_while(|key| set.insert(key) == Ok(true)).collect();
        assert_eq!(set.insert(&keys.next().unwrap()), Err(Stop::Memory));
        assert!(stored.iter().all(|key| set.insert(key) == Ok(false)));
        assert!(budget.memory_used() > 80_000);
        drop(set);
        assert_eq!(budget.memory_used(), 0);
    }
}
