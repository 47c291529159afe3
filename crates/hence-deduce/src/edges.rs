//! Where the steps from a node of a diagram can lead. This only helps to draw one, and is not trusted.

use std::ops::Range;

use hence_audit::proof::{Condition, Context, Judge, Premise, Ruling, Shape};
use hence_logic::fol::{Expr, Substitution};
use hence_model::system::proof::Proof;
use hence_model::system::{Goal, System};

use crate::{Attempt, GLANCE, Tools, premises};

/// A node, or `None` for the goal.
pub type Target = Option<usize>;

/// The edges at these `nodes` that no step can follow.
pub fn dead_edges(
    system: &System,
    goal: &Goal,
    proof: &Proof,
    nodes: Range<usize>,
    tools: Tools,
) -> Vec<(usize, Target)> {
    // With its edges it might not fit, for lack of a rank on a cycle.
    let mut bare = Proof { acceptance: Vec::new(), ..proof.clone() };
    bare.nodes.iter_mut().for_each(|node| node.edges.clear());
    let Ok((context, _, premises)) = premises(system, goal, &bare, tools) else {
        return Vec::new();
    };
    let mut judge = tools.judge(&context.system, GLANCE);
    let edges = proof
        .nodes
        .iter()
        .enumerate()
        .flat_map(|(at, node)| node.edges.iter().map(move |it| (at, it.target)));
    let mut edges = Vec::from_iter(edges);
    edges.retain(|&(source, target)| {
        let mut steps = premises
            .conditions
            .iter()
            .filter(|it| it.premise == Premise::Consecution && it.node == Some(source));
        (nodes.contains(&source) || target.is_some_and(|it| nodes.contains(&it)))
            && steps.all(|step| {
                arrival(&context, proof, step, target, &[], &mut judge) == Some(Ruling::Met)
            })
    });
    edges
}

/// Where a step can end that breaks `condition`. It lacks an edge to there, or that edge does not do.
pub fn strays(attempt: &Attempt, condition: &Condition, tools: Tools) -> Vec<Target> {
    let Attempt { context, proof, .. } = attempt;
    if condition.node.is_none() || condition.transition.is_none() {
        return Vec::new();
    }
    let (exprs, mut judge) = (context.exprs(), tools.judge(&context.system, GLANCE));
    let fails = [exprs.not(exprs.and(condition.conclusions.iter().copied()))];
    let is_reached = |&it: &Target| {
        arrival(context, proof, condition, it, &fails, &mut judge) == Some(Ruling::Broken)
    };
    (0..proof.nodes.len()).map(Some).chain([None]).filter(is_reached).collect()
}

/// On the claim that the step of `condition` never ends in `target`, if `given` is true of it.
fn arrival(
    context: &Context,
    proof: &Proof,
    condition: &Condition,
    target: Target,
    given: &[Expr],
    judge: &mut Judge,
) -> Option<Ruling> {
    let exprs = context.exprs();
    let assertion = match (target.map(|at| &proof.nodes[at]), context.shape()) {
        (Some(node), _) => {
            // An edge may lead to any index.
            let copies = node.indices.iter().map(|&it| (it, exprs.copy(it)));
            Substitution::new(exprs, copies).apply(context.term(&node.assertion).ok()?)
        }
        (None, Ok(Shape::WaitFor { goal, .. } | Shape::Response { goal, .. })) => goal,
        (None, _) => return None,
    };
    let mut after = Substitution::zip(exprs, &context.system.symbols(), condition.states.last()?);
    Some(
        judge.follows(
            &[&condition.hypotheses, given].concat(),
            &[exprs.not(after.apply(assertion))],
        ),
    )
}
