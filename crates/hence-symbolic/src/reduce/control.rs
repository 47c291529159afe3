//! Makes a node for each value of the control variables that a syntactic search can reach.

use hence_logic::fol::{Expr, Op, Sort, Substitution};
use hence_logic::{Budget, Stop};
use indexmap::IndexSet;

use super::{Block, Graph};

const MOST_NODES: usize = 600;

/// Variables that give more blocks than this for each node found are data, not control.
const BLOCKS_PER_NODE: usize = 6;
const SPARE_BLOCKS: usize = 40;

impl Graph {
    /// Splits the only node by the values of `counters`; if there are none, by those of variables
    /// that look like program counters. `None` if that gives too large a graph.
    pub fn split(&self, counters: &[Expr], budget: &Budget) -> Result<Option<Self>, Stop> {
        let among = |wanted: &dyn Fn(usize) -> bool| -> Vec<usize> {
            (0..self.variables.len()).filter(|&v| self.live[0][v] && wanted(v)).collect()
        };
        let given = among(&|v| counters.contains(&self.variables[v]));
        let numbered = among(&|v| given.contains(&v) || self.is_always_set(v));
        let flags = among(&|v| self.exprs.sort(self.variables[v]) == Sort::Bool);
        let guesses = if given.is_empty() { [flags, numbered] } else { [numbered, given] };
        for control in IndexSet::from(guesses).into_iter().filter(|each| !each.is_empty()) {
            let spare = if counters.is_empty() { SPARE_BLOCKS } else { self.blocks.len() };
            let mut split =
                Split { graph: self, control, spare, nodes: IndexSet::new(), blocks: Vec::new() };
            if split.explore(budget)?.is_some() {
                return Ok(Some(split.finish()));
            }
        }
        Ok(None)
    }

    /// Whether every block gives a number variable one of some constants.
    fn is_always_set(&self, variable: usize) -> bool {
        let mut values = self.blocks.iter().filter_map(|block| block.edge.values.get(variable));
        self.exprs.sort(self.variables[variable]).is_numeric()
            && values.all(|&value| self.exprs.as_number(value).is_some())
    }
}

struct Split<'a> {
    graph: &'a Graph,
    control: Vec<usize>,
    spare: usize,
    /// The values of the control variables at each node.
    nodes: IndexSet<Vec<Expr>>,
    blocks: Vec<Block>,
}

impl Split<'_> {
    fn explore(&mut self, budget: &Budget) -> Result<Option<()>, Stop> {
        let graph = self.graph;
        let mut source = None;
        while source.is_none_or(|node| node < self.nodes.len()) {
            let values = source.map(|node| self.values(node)).unwrap_or_default();
            let mut there = Substitution::new(&graph.exprs, values);
            for block in graph.blocks.iter().filter(|b| b.edge.source.is_some() == source.is_some())
            {
                budget.poll()?;
                if there.apply(block.edge.guard) != Expr::FALSE {
                    let mut block = block.map(&mut there);
                    block.edge.source = source;
                    if self.add(block).is_none() {
                        return Ok(None);
                    }
                }
            }
            source = Some(source.map_or(0, |node| node + 1));
        }
        Ok(Some(()))
    }

    /// Adds a block for each case of where `block` leads.
    fn add(&mut self, block: Block) -> Option<()> {
        let exprs = &self.graph.exprs;
        let mut cases = vec![block];
        for _ in 0..self.spare * (1 + self.control.len()) {
            let Some(case) = cases.pop() else { return Some(()) };
            let Some(mut case) = case.simplified(exprs) else { continue };
            let values = self.control.iter().filter_map(|&v| case.edge.values.get(v).copied());
            let values: Vec<Expr> = values.collect();
            let Some(&open) = values.iter().find(|&&value| !exprs.is_literal(value)) else {
                case.edge.target = case.edge.target.map(|_| self.nodes.insert_full(values).0);
                self.blocks.push(case);
                let room = self.spare + BLOCKS_PER_NODE * explored(&self.blocks);
                (self.nodes.len() <= MOST_NODES && self.blocks.len() <= room).then_some(())?;
                continue;
            };
            let condition = match exprs.op(open) {
                _ if exprs.sort(open) == Sort::Bool => open,
                Op::Ite => exprs.operands(open)[0],
                _ => return None,
            };
            for truth in [Expr::TRUE, Expr::FALSE] {
                let mut next = case.map(&mut Substitution::new(exprs, [(condition, truth)]));
                next.edge.guard = exprs.and([exprs.equal(condition, truth), next.edge.guard]);
                cases.push(next);
            }
        }
        cases.is_empty().then_some(())
    }

    fn values(&self, node: usize) -> Vec<(Expr, Expr)> {
        let variables = self.control.iter().map(|&v| self.graph.variables[v]);
        variables.zip(self.nodes[node].iter().copied()).collect()
    }

    fn finish(self) -> Graph {
        let mut live = self.graph.live[0].clone();
        self.control.iter().for_each(|&v| live[v] = false);
        Graph {
            exprs: self.graph.exprs.clone(),
            variables: self.graph.variables.clone(),
            controls: (0..self.nodes.len()).map(|node| self.values(node)).collect(),
            live: vec![live; self.nodes.len()],
            blocks: self.blocks,
            removed: Vec::new(),
        }
    }
}

/// How many nodes have had their blocks made.
fn explored(blocks: &[Block]) -> usize {
    blocks.last().and_then(|block| block.edge.source).map_or(0, |node| node + 1)
}
