//! A depth-first search for accepting cycles (Couvreur, 1999). Zones must be equal to close a cycle,
//! but one that lies within a zone that has no accepting run has none either (Laarman and others, 2013).

use std::sync::Arc;

use hence_logic::{Budget, Reservation};
use rustc_hash::FxHashMap;

use super::Product;
use super::fair::{Link, path};
use crate::Flow;
use crate::graph::{Arrival, Edge, Graph, Node, is_within};

/// What it takes to keep a node, beyond its state and its zone.
const OVERHEAD: usize = 200;

type Zones = Vec<Arc<[i32]>>;
/// With the marks of the link to it, and which successor it is.
type Successor = (Node, u64, u32);

/// Choices among successors.
pub struct Lasso {
    pub stem: Vec<u32>,
    pub cycle: Vec<u32>,
}

pub struct Cycles<'a> {
    pub product: Product<'a>,
    budget: &'a Budget,
    /// By discrete state and tag: the largest zones from which no accepting run stays in its component
    /// of the automaton.
    barren: FxHashMap<(Vec<u64>, u32), Zones>,
    /// How many more nodes it may expand in this turn.
    allowance: u64,
    bytes: usize,
    reservation: Reservation,
}

/// The nodes of the components that are not finished, in the order in which they were met.
#[derive(Default)]
struct Live {
    nodes: Vec<Node>,
    numbers: FxHashMap<Node, usize>,
    links: Vec<Vec<Link>>,
    roots: Vec<Root>,
    /// The path of the search: nodes, each with its successors that are still to be tried.
    path: Vec<(usize, Vec<Successor>)>,
}

/// The first node of a component, the marks of the link into it, and those of the links inside it.
struct Root {
    node: usize,
    entry: u64,
    marks: u64,
}

fn weight(node: &Node) -> usize {
    OVERHEAD + 2 * size_of_val(&node.state[..]) + size_of_val(&node.zone[..])
}

impl<'a> Cycles<'a> {
    pub fn new(product: Product<'a>, budget: &'a Budget) -> Self {
        let (barren, reservation) = (FxHashMap::default(), budget.reservation());
        Self { product, budget, barren, allowance: 0, bytes: 0, reservation }
    }

    pub fn allow(&mut self, nodes: u64) {
        self.allowance = nodes;
    }

    fn is_barren(&self, node: &Node) -> bool {
        let zones = self.barren.get(&(node.state.clone(), node.tag));
        zones.is_some_and(|zones| zones.iter().any(|zone| is_within(&node.zone, zone)))
    }

    fn bury(&mut self, node: Node) {
        if !self.is_barren(&node) {
            let bytes = weight(&node);
            let zones = self.barren.entry((node.state, node.tag)).or_default();
            let dropped = zones.extract_if(.., |zone| is_within(zone, &node.zone)).count();
            self.bytes = self.bytes + bytes - dropped * bytes;
            zones.push(node.zone);
        }
    }

    /// An accepting lasso from `start`. `None` means that there is none only if the allowance lasts.
    pub fn from(&mut self, start: &Node) -> Flow<Option<Lasso>> {
        let observer = self.product.observer;
        if self.allowance == 0
            || observer.components[start.tag as usize].is_none()
            || self.is_barren(start)
        {
            return Ok(None);
        }
        let (mut live, mut bytes, conditions) = (Live::default(), 0, &observer.conditions);
        self.push(&mut live, start.clone(), 0, &mut bytes)?;
        while let Some((from, pending)) = live.path.last_mut().filter(|_| self.allowance > 0) {
            let from = *from;
            let Some((node, marks, choice)) = pending.pop() else {
                live.path.pop();
                let Some(root) = live.roots.pop_if(|root| root.node == from) else { continue };
                // With compassion, a part of a component may be fair though the whole is not.
                if root.marks & conditions.required == conditions.required
                    && let Some(lasso) = self.lasso(&live, from)
                {
                    return Ok(Some(lasso));
                }
                live.links.truncate(from);
                live.path.last().and_then(|(parent, _)| live.links[*parent].pop());
                for node in live.nodes.split_off(from) {
                    bytes -= weight(&node);
                    live.numbers.remove(&node);
                    self.bury(node);
                }
                continue;
            };
            bytes -= weight(&node);
            if let Some(&target) = live.numbers.get(&node) {
                live.links[from].push(Link { target, marks, choice });
                let mut marks = marks;
                while let Some(root) = live.roots.pop_if(|root| root.node > target) {
                    marks |= root.marks | root.entry;
                }
                let root = live.roots.last_mut().expect("the target has a component");
                root.marks |= marks;
                if conditions.are_met(root.marks) {
                    let first = root.node;
                    return Ok(Some(self.lasso(&live, first).expect("the component is fair")));
                }
            } else if !self.is_barren(&node) {
                live.links[from].push(Link { target: live.nodes.len(), marks, choice });
                self.push(&mut live, node, marks, &mut bytes)?;
            }
        }
        Ok(None)
    }

    fn push(&mut self, live: &mut Live, node: Node, entry: u64, bytes: &mut usize) -> Flow {
        self.budget.poll()?;
        self.allowance -= 1;
        let (components, mut pending, mut count) =
            (&self.product.observer.components, Vec::new(), 0);
        self.product.successors(&node, &mut |arrival: &mut Arrival, edge: &Edge| {
            count += 1;
            if components[edge.tag as usize] == components[node.tag as usize] {
                pending.push((arrival.node(edge.tag), edge.marks, count - 1));
            }
            Ok(())
        })?;
        // Those that close a cycle come first, which keeps lassos short.
        pending.sort_by_cached_key(|it| live.numbers.contains_key(&it.0) || it.0 == node);
        *bytes += weight(&node) + pending.iter().map(|it| weight(&it.0)).sum::<usize>();
        self.reservation.resize(self.bytes + *bytes)?;
        let number = live.nodes.len();
        live.numbers.insert(node.clone(), number);
        live.nodes.push(node);
        live.links.push(Vec::new());
        live.roots.push(Root { node: number, entry, marks: 0 });
        live.path.push((number, pending));
        Ok(())
    }

    /// One whose cycle lies among the nodes from `first` on.
    fn lasso(&self, live: &Live, first: usize) -> Option<Lasso> {
        let (knot, cycle) = self.product.observer.conditions.cycle(&live.links, first)?;
        let stem = match knot {
            0 => Vec::new(),
            _ => path(&live.links, 0, |_| true, |link| link.target == knot),
        };
        let choices = |links: Vec<Link>| links.into_iter().map(|link| link.choice).collect();
        Some(Lasso { stem: choices(stem), cycle: choices(cycle) })
    }
}
