//! Removes the nodes and variables that have no bearing on whether the exit is reached.

use rustc_hash::FxHashMap;

use super::{Graph, Removal};
use crate::problem::Edge;

impl Graph {
    /// A variable is live at a node if a guard reads it there, or it flows into a live one.
    pub fn slice(&mut self) {
        let exprs = self.exprs.clone();
        let index: FxHashMap<_, usize> = self.variables.iter().copied().zip(0..).collect();
        let mut entering = vec![Vec::new(); self.live.len()];
        let mut pending = Vec::new();
        for edge in self.blocks.iter().map(|block| &block.edge) {
            edge.target.iter().for_each(|&node| entering[node].push(edge));
            pending.extend(edge.source.map(|node| (node, edge.guard)));
        }
        self.live.iter_mut().for_each(|live| live.fill(false));
        while let Some((node, read)) = pending.pop() {
            for &variable in exprs.free_variables([read]).iter().filter_map(|v| index.get(v)) {
                if !std::mem::replace(&mut self.live[node][variable], true) {
                    let flows = |edge: &&Edge| Some((edge.source?, edge.values[variable]));
                    pending.extend(entering[node].iter().filter_map(flows));
                }
            }
        }
        for block in &mut self.blocks {
            let Some(node) = block.edge.target else { continue };
            for (variable, value) in block.edge.values.iter_mut().enumerate() {
                if !self.live[node][variable] {
                    *value = self.variables[variable];
                }
            }
            block.forget_unused_choices(&exprs);
        }
    }

    /// A block that changes nothing reaches nothing new. This adds no path, and loses no invariant.
    /// But if the block changes a sliced variable, k-induction without it proves too little.
    pub(super) fn drop_idle_blocks(&mut self) {
        self.blocks.retain(|block| {
            let Edge { source, target, values, .. } = &block.edge;
            source.is_none() || source != target || *values != self.variables
        });
    }

    pub(super) fn prune(&mut self) {
        self.remove_unless_joined(|edge| (edge.source, edge.target), &Removal::Unreachable);
        self.remove_unless_joined(|edge| (edge.target, edge.source), &Removal::Harmless);
    }

    /// Keeps the nodes that are reached from the entry or the exit, where `ends` gives the direction.
    fn remove_unless_joined(
        &mut self,
        ends: impl Fn(&Edge) -> (Option<usize>, Option<usize>),
        why: &Removal,
    ) {
        let mut is_kept = vec![false; self.live.len()];
        let mut pending = vec![None];
        while let Some(from) = pending.pop() {
            for (_, to) in self.blocks.iter().map(|b| ends(&b.edge)).filter(|ends| ends.0 == from) {
                if to.is_some_and(|node| !std::mem::replace(&mut is_kept[node], true)) {
                    pending.push(to);
                }
            }
        }
        let is_joined = |end: Option<usize>| end.is_none_or(|node| is_kept[node]);
        self.blocks.retain(|block| is_joined(block.edge.source) && is_joined(block.edge.target));
        self.removed.iter().for_each(|&(node, _)| is_kept[node] = true);
        let lost = (0..is_kept.len()).filter(|&node| !is_kept[node]);
        self.removed.extend(lost.map(|node| (node, why.clone())));
    }
}
