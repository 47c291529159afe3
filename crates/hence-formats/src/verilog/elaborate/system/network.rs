//! The continuous assignments as a graph, and which of them the order of writes can matter to.

use hence_logic::fol::{BitOp, Expr, Exprs, Op};
use indexmap::IndexSet;
use petgraph::algo::tarjan_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Reversed};
use rustc_hash::{FxHashMap, FxHashSet};

use super::wakes::Watchers;
use super::{Builder, Result};
use crate::verilog::values::bits::Bits;

/// A variable, and its bits from the lowest up to the end.
type Slice = (Expr, (u32, u32));
type Index = FxHashMap<Expr, Vec<(NodeIndex, (u32, u32))>>;

pub struct Network<'a> {
    exprs: &'a Exprs,
    /// Each node has the index of its step, and leads to those that read what it drives.
    pub graph: DiGraph<usize, ()>,
    /// By node: how many operations it has.
    pub sizes: Vec<usize>,
    readers: Index,
    drivers: Index,
    /// Those where a passing value can leave a trace: a procedure may read it, or it may wake one, start a delay or be caught in a loop.
    pub observed: FxHashSet<NodeIndex>,
    /// The variables whose passing values can do so, other than by the edges of their bits.
    pub delicate: FxHashSet<Expr>,
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn network(&mut self, watchers: &Watchers) -> Result<Network<'a>> {
        let (design, exprs) = (self.design, self.design.exprs);
        let (graph, sizes, readers, drivers, observed, delicate) = Default::default();
        let mut network = Network { exprs, graph, sizes, readers, drivers, observed, delicate };
        let (mut read, mut roots) = (Vec::new(), Vec::new());
        for assignment in &design.scheduler.assignments {
            let node = network.graph.add_node(assignment.step);
            let sources = assignment.sources.iter().map(|&it| self.look_at(it));
            let sources = sources.collect::<Result<Vec<_>>>()?;
            network.sizes.push(exprs.subexpressions(sources.iter().copied()).len());
            let slices = slices(exprs, sources);
            for &(symbol, bits) in &slices {
                network.readers.entry(symbol).or_default().push((node, bits));
            }
            for &(cell, bits) in &assignment.targets {
                network.drivers.entry(design.cells[cell].stored).or_default().push((node, bits));
            }
            roots.extend(assignment.targets.is_empty().then_some(node));
            read.push(slices);
        }
        for (node, slices) in network.graph.node_indices().zip(&read) {
            for driver in IndexSet::<NodeIndex>::from_iter(touching(&network.drivers, slices)) {
                network.graph.add_edge(driver, node, ());
                roots.extend((driver == node).then_some(node));
            }
        }
        roots.extend(tarjan_scc(&network.graph).into_iter().filter(|it| it.len() > 1).flatten());
        for term in watchers.all.iter().flat_map(|it| it.trigger.terms()) {
            let slices = slices(exprs, [term.0]);
            roots.extend(touching(&network.drivers, &slices));
            let is_plain = matches!(slices[..], [(symbol, (low, end))]
                if end - low == 1 || symbol == term.0 && !term.1);
            network.delicate.extend(slices.iter().filter(|_| !is_plain).map(|it| it.0));
        }
        for &cell in &design.scheduler.read {
            if design.is_continuous(cell) {
                let slices = slices(exprs, [self.look_at(design.cells[cell].now)?]);
                roots.extend(touching(&network.drivers, &slices));
            }
        }
        network.observed = network.behind(roots).into_iter().collect();
        let inputs = network.observed.iter().flat_map(|it| &read[it.index()]);
        network.delicate.extend(inputs.map(|it| it.0));
        Ok(network)
    }
}

impl Network<'_> {
    /// Those that `term` depends on.
    pub fn feeding(&self, term: Expr) -> Vec<NodeIndex> {
        self.behind(touching(&self.drivers, &slices(self.exprs, [term])))
    }

    fn behind(&self, roots: impl IntoIterator<Item = NodeIndex>) -> Vec<NodeIndex> {
        let graph = Reversed(&self.graph);
        let mut search = DfsPostOrder::empty(graph);
        search.stack.extend(roots);
        std::iter::from_fn(|| search.next(graph)).collect()
    }

    /// Those that a write to `slice` can reach. Outside loops, each comes after its drivers.
    pub fn following(&self, slice: Slice) -> Vec<NodeIndex> {
        if !self.readers.contains_key(&slice.0) {
            return Vec::new();
        }
        let mut search = DfsPostOrder::empty(&self.graph);
        search.stack.extend(touching(&self.readers, &[slice]));
        let mut all = Vec::from_iter(std::iter::from_fn(|| search.next(&self.graph)));
        all.reverse();
        all
    }
}

fn touching<'s>(index: &'s Index, slices: &'s [Slice]) -> impl Iterator<Item = NodeIndex> + 's {
    slices.iter().flat_map(|&(symbol, (low, end))| {
        let all = index.get(&symbol).into_iter().flatten();
        all.filter(move |(_, bits)| bits.0 < end && low < bits.1).map(|it| it.0)
    })
}

/// What `terms` read.
fn slices(exprs: &Exprs, terms: impl IntoIterator<Item = Expr>) -> Vec<Slice> {
    let terms = Vec::from_iter(terms);
    let variables = FxHashSet::from_iter(exprs.free_variables(terms.iter().copied()));
    let whole = |term: Expr| (term, (0, Bits(exprs).width(term)));
    let mut found = IndexSet::<Slice>::from_iter(terms.iter().map(|&it| whole(it)));
    for part in exprs.subexpressions(terms) {
        match (exprs.op(part), exprs.operands(part)) {
            (&Op::Bits(BitOp::Extract { high, low }), &[inner]) => {
                found.insert((inner, (low, high + 1)));
            }
            (_, operands) => found.extend(operands.iter().map(|&it| whole(it))),
        }
    }
    found.into_iter().filter(|it| variables.contains(&it.0)).collect()
}
