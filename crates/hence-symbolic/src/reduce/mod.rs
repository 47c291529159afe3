//! From a system to a problem that is easier to solve, with the way back.
//!
//! Choices that an equation fixes are solved, the control-flow graph that hides in program counters
//! is recovered, variables that cannot matter are sliced away, and chains of edges are fused into
//! large blocks (Beyer et al., FMCAD 2009).

mod back;
mod control;
mod fuse;
mod places;
mod settled;
mod simplify;
mod slice;

use std::sync::Arc;

use hence_logic::fol::{Expr, Exprs, Substitution};
use hence_solvers::smt::{Launcher, Trouble};

use crate::problem::{Edge, Location, Problem};

/// A problem, and how its answers become those of the one-location problem that it was made from.
pub(crate) struct Reduced {
    pub problem: Problem,
    /// The facts that it starts with: the bounds of variables, which a proof need not state.
    pub bounds: Vec<(usize, Expr)>,
    graph: Graph,
    /// The node of each location.
    nodes: Vec<usize>,
}

#[derive(Clone)]
pub(crate) struct Graph {
    exprs: Arc<Exprs>,
    /// Those of the original problem. Each block has a value for every one.
    variables: Vec<Expr>,
    /// For each node, the values that control variables have there.
    controls: Vec<Vec<(Expr, Expr)>>,
    /// For each node, whether each variable matters there. If not, its value in a block is void.
    live: Vec<Vec<bool>>,
    blocks: Vec<Block>,
    /// The nodes that are gone, in the order of their going.
    removed: Vec<(usize, Removal)>,
}

/// An edge between nodes, which stands for one or more of the original problem.
#[derive(Clone)]
struct Block {
    edge: Edge,
    origin: Vec<Instruction>,
}

/// Says how to retrace a block, given its choices. One that is not given may have any value.
#[derive(Clone)]
enum Instruction {
    /// Gives a choice the value of a term, in the state that has been reached.
    Bind(Expr, Expr),
    /// Takes an original edge.
    Take(usize),
}

#[derive(Clone)]
enum Removal {
    Unreachable,
    /// The exit cannot be reached from it.
    Harmless,
    /// With the edges that it had at the time.
    Fused {
        before: Vec<Edge>,
        after: Vec<Edge>,
    },
}

impl Graph {
    /// `original` must have one location.
    pub fn of(original: &Problem, launcher: &Launcher) -> Result<Self, Trouble> {
        let settled = settled::settled(original, launcher)?;
        let exprs = original.exprs.clone();
        let variables = original.locations[0].variables.clone();
        let mut blocks = Vec::new();
        for (index, edge) in original.edges.iter().enumerate() {
            launcher.budget.poll()?;
            if edge.source.is_some() && edge.source == edge.target && edge.values == variables {
                continue;
            }
            let mut block = Block { edge: edge.clone(), origin: vec![Instruction::Take(index)] };
            if edge.source.and(edge.target).is_some() && !settled.is_empty() {
                let parts = exprs.conjuncts(edge.guard).into_iter();
                block.edge.guard = exprs.and(parts.filter(|part| !settled.contains(part)));
            }
            blocks.extend(block.simplified(&exprs));
        }
        let live = vec![vec![true; variables.len()]];
        Ok(Self { exprs, variables, controls: vec![Vec::new()], live, blocks, removed: Vec::new() })
    }

    pub fn size(&self) -> usize {
        self.controls.len()
    }

    pub fn finish(self, original: &Problem) -> Reduced {
        let exprs = &self.exprs;
        let mut place = vec![Some(0); self.controls.len()];
        self.removed.iter().for_each(|&(node, _)| place[node] = None);
        let nodes: Vec<usize> = (0..place.len()).filter(|&node| place[node].is_some()).collect();
        nodes.iter().enumerate().for_each(|(location, &node)| place[node] = Some(location));
        let live = |node: usize, all: &[Expr]| -> Vec<Expr> {
            all.iter().zip(&self.live[node]).filter(|pair| *pair.1).map(|pair| *pair.0).collect()
        };
        let location = |&node: &usize| Location { variables: live(node, &self.variables) };
        let edge = |Block { edge, .. }: &Block| Edge {
            source: edge.source.and_then(|node| place[node]),
            target: edge.target.and_then(|node| place[node]),
            values: edge.target.map(|node| live(node, &edge.values)).unwrap_or_default(),
            ..edge.clone()
        };
        let problem = Problem::new(
            exprs.clone(),
            nodes.iter().map(location).collect(),
            self.blocks.iter().map(edge).collect(),
            original.hints.clone(),
        );
        // The original facts are the bounds of single variables, each inductive by itself.
        for (_, fact) in original.facts(0) {
            let needs = exprs.free_variables([fact]);
            let has =
                |at: &usize| needs.iter().all(|v| problem.locations[*at].variables.contains(v));
            problem.publish((0..nodes.len()).filter(has).map(|location| (location, fact)));
        }
        Reduced { bounds: problem.facts(0), problem, graph: self, nodes }
    }
}

impl Reduced {
    /// See [`Problem::with`].
    #[must_use]
    pub fn with(&self, parameter: Expr, value: Expr) -> Self {
        let (mut graph, problem) = (self.graph.clone(), self.problem.with(parameter, value));
        let mut given = Substitution::new(&self.graph.exprs, [(parameter, value)]);
        let fused = graph.removed.iter_mut().flat_map(|(_, removal)| match removal {
            Removal::Fused { after, .. } => &mut after[..],
            Removal::Unreachable | Removal::Harmless => &mut [],
        });
        graph
            .blocks
            .iter_mut()
            .map(|it| &mut it.edge)
            .chain(fused)
            .for_each(|it| it.fix_exit(&mut given));
        Self { problem, bounds: self.bounds.clone(), graph, nodes: self.nodes.clone() }
    }
}

impl Block {
    #[must_use]
    fn map(&self, substitution: &mut Substitution) -> Self {
        let edge = Edge {
            guard: substitution.apply(self.edge.guard),
            values: substitution.all(&self.edge.values),
            choices: self.edge.choices.clone(),
            ..self.edge
        };
        Self { edge, origin: self.origin.clone() }
    }
}
