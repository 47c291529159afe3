//! The abstract state graph of Graf and Saïdi: the nodes that can be reached, one step at a time.
//!
//! Dependency analysis comes first. A term that an edge leaves alone, or sets to a constant, or that the facts of
//! the node settle, takes no query. Neither does a query that another node has asked.

use hence_logic::Budget;
use hence_logic::fol::Expr;
use hence_solvers::smt::Trouble;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{Arc, Fact, Graph, Node, Probe};
use crate::problem::Problem;

/// If one step has more successors, they become one monomial.
const MOST_SUCCESSORS: usize = 512;
const BYTES_PER_NODE: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Successors {
    /// One for each way in which the terms can have values after the step.
    Complete,
    /// One, which has the values that are sure.
    Monomial,
    /// The same, unless a node with fewer facts will do. The search ends at the first arc to the exit.
    Covering,
}

pub(super) struct Explorer<'a> {
    pub problem: &'a Problem,
    /// The terms of each location.
    pub basis: &'a [IndexSet<Expr>],
    pub successors: Successors,
    pub probe: &'a mut Probe,
    pub budget: &'a Budget,
}

impl Explorer<'_> {
    /// Expands at most `most` nodes, and only while there is `patience`.
    pub fn explore(&mut self, most: usize, patience: &Budget) -> Result<Graph, Trouble> {
        let (problem, exprs) = (self.problem, &*self.problem.exprs);
        // For each edge, the terms of its target before it.
        let mut preimages = FxHashMap::<usize, Vec<Expr>>::default();
        let (mut graph, mut known) = (Graph::default(), FxHashMap::default());
        let (mut source, mut memory) = (None, self.budget.reservation());
        loop {
            self.budget.poll()?;
            let node = source.map(|it: usize| &graph.nodes[it]);
            let place = node.map(|it| it.location);
            let anything =
                Node { location: 0, facts: Vec::new(), arcs: Vec::new(), is_expanded: true };
            let mut here = node.unwrap_or(&anything).evaluator(exprs);
            let residue =
                node.map_or(Expr::TRUE, |it| it.residue(exprs, problem.known(it.location)));
            let mut arcs = Vec::new();
            for (index, edge) in problem.edges.iter().enumerate().filter(|it| it.1.source == place)
            {
                let guard = here.apply(edge.guard);
                if guard == Expr::FALSE {
                    continue;
                }
                let basis = edge.target.iter().flat_map(|&it| &self.basis[it]).copied();
                let terms = Vec::from_iter(basis);
                let before =
                    preimages.entry(index).or_insert_with(|| problem.preimage(edge).all(&terms));
                let before = here.all(before);
                // A node has states, or the solver could not tell.
                let is_plain = guard == Expr::TRUE && before.iter().all(|&it| exprs.is_literal(it));
                let context = if is_plain { guard } else { exprs.and([residue, guard]) };
                let most =
                    if self.successors == Successors::Complete { MOST_SUCCESSORS } else { 1 };
                for case in self.probe.cases(context, &before, most)? {
                    let facts = terms.iter().zip(case).filter_map(|(&term, it)| Some((term, it?)));
                    let facts = Vec::from_iter(facts);
                    memory.grow(BYTES_PER_NODE + size_of_val(&facts[..]))?;
                    let target = edge.target.map(|it| self.node(&mut graph, &mut known, it, facts));
                    arcs.push(Arc { edge: index, target, is_checked: true });
                }
            }
            let has_exit = arcs.iter().any(|arc| arc.target.is_none());
            *graph.arcs_mut(source) = arcs;
            source.iter().for_each(|&node| graph.nodes[node].is_expanded = true);
            let next = source.map_or(0, |node| node + 1);
            let is_enough = has_exit && self.successors == Successors::Covering;
            if is_enough || next >= graph.nodes.len().min(most) || patience.poll().is_err() {
                return Ok(graph);
            }
            source = Some(next);
        }
    }

    fn node(
        &self,
        graph: &mut Graph,
        known: &mut FxHashMap<(usize, Vec<Fact>), usize>,
        location: usize,
        facts: Vec<Fact>,
    ) -> usize {
        *known.entry((location, facts)).or_insert_with_key(|(_, facts)| {
            // Both have their facts in the order of the basis.
            let covers = |node: &Node| {
                let mut rest = facts.iter();
                node.location == location && node.facts.iter().all(|it| rest.any(|own| own == it))
            };
            let is_covering = self.successors == Successors::Covering;
            is_covering.then(|| graph.nodes.iter().position(covers)).flatten().unwrap_or_else(
                || {
                    let facts = facts.clone();
                    graph.nodes.push(Node {
                        location,
                        facts,
                        arcs: Vec::new(),
                        is_expanded: false,
                    });
                    graph.nodes.len() - 1
                },
            )
        })
    }
}
