//! Removes a node that is on no loop of its own, by joining each way in with each way out.

use hence_logic::fol::{Expr, Substitution};
use hence_logic::{Budget, Stop};

use super::{Block, Graph, Instruction, Removal};
use crate::problem::Edge;

/// A block with more subexpressions than this is not copied.
const MOST_COPIED: usize = 400;

impl Graph {
    pub fn fuse(&mut self, budget: &Budget) -> Result<(), Stop> {
        self.prune();
        self.slice();
        self.drop_idle_blocks();
        while let Some(node) = self.cheapest_to_fuse() {
            budget.poll()?;
            let before: Vec<Block> =
                self.blocks.extract_if(.., |block| block.edge.target == Some(node)).collect();
            let after: Vec<Block> =
                self.blocks.extract_if(.., |block| block.edge.source == Some(node)).collect();
            for (first, second) in before.iter().flat_map(|a| after.iter().map(move |b| (a, b))) {
                self.blocks.extend(self.sequence(first, second));
            }
            let edges = |blocks: Vec<Block>| blocks.into_iter().map(|block| block.edge).collect();
            self.removed
                .push((node, Removal::Fused { before: edges(before), after: edges(after) }));
        }
        self.prune();
        self.slice();
        self.drop_idle_blocks();
        Ok(())
    }

    /// Only a node whose going adds no blocks.
    fn cheapest_to_fuse(&self) -> Option<usize> {
        let mut ways = vec![(Vec::new(), Vec::new()); self.live.len()];
        for edge in self.blocks.iter().map(|block| &block.edge) {
            edge.target.iter().for_each(|&node| ways[node].0.push(edge));
            edge.source.iter().for_each(|&node| ways[node].1.push(edge));
        }
        let mut nodes: Vec<usize> = (0..ways.len()).collect();
        nodes.sort_by_key(|&node| ways[node].0.len() * ways[node].1.len());
        let is_small = |edge: &&Edge| {
            let roots = edge.values.iter().copied().chain([edge.guard]);
            self.exprs.subexpressions(roots).len() <= MOST_COPIED + self.variables.len()
        };
        nodes.into_iter().find(|&node| {
            let (before, after) = &ways[node];
            let count = before.len() + after.len();
            count > 0
                && before.len() * after.len() <= count
                && before.iter().all(|edge| edge.source != Some(node))
                && (after.len() <= 1 || before.iter().all(is_small))
                && (before.len() <= 1 || after.iter().all(is_small))
        })
    }

    fn sequence(&self, first: &Block, second: &Block) -> Option<Block> {
        let exprs = &self.exprs;
        let fresh: Vec<Expr> = second.edge.choices.iter().map(|&each| exprs.copy(each)).collect();
        let renamed = second.edge.choices.iter().copied().zip(fresh.iter().copied());
        let state = self.variables.iter().copied().zip(first.edge.values.iter().copied());
        let mut after = Substitution::new(exprs, state.chain(renamed.clone()));
        let edge = Edge {
            source: first.edge.source,
            target: second.edge.target,
            choices: [&first.edge.choices[..], &fresh].concat(),
            guard: exprs.and([first.edge.guard, after.apply(second.edge.guard)]),
            values: after.all(&second.edge.values),
        };
        let mut origin = first.origin.clone();
        origin.extend(renamed.map(|(choice, copy)| Instruction::Bind(choice, copy)));
        origin.extend(second.origin.iter().cloned());
        Block { edge, origin }.simplified(exprs)
    }
}
