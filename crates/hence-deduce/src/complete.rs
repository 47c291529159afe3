//! Fills in what a proof leaves unsaid. The auditor checks the result as if the user had written it.

use hence_audit::proof::{Context, Misfit, Shape};
use hence_logic::Formula;
use hence_logic::fol::Expr;
use hence_model::system::proof::{Edge, Method, Node, Proof};

use crate::{Tools, abstraction, labels, strengthen};

pub fn complete(context: &Context, written: &Proof, tools: Tools) -> Result<Proof, Misfit> {
    let (mut proof, method) = (written.clone(), written.method.clone()?);
    if [Method::BackTo, Method::Causality, Method::Escape].contains(&method) {
        return Ok(proof);
    }
    match (method, context.shape()) {
        (Method::Validity, Ok(Shape::Invariance(_))) => {}
        // Any other formula must follow from the lemmas, on a diagram that allows all runs.
        (Method::Validity, _) => {
            let edges = vec![Edge::to(Some(0))];
            proof.nodes =
                vec![Node { is_initial: true, edges, ..Node::new("any", Formula::Constant(true)) }];
            proof.method = Ok(Method::GeneralizedDiagram);
            labels::add_labels(context, &mut proof.nodes, tools)?;
        }
        (Method::Abstraction, _) => {
            proof.abstraction = Some(abstraction::build(context, &proof, tools)?.into());
        }
        (Method::PredicateDiagram, _) if context.system.timing.is_none() => {
            return Err("a predicate diagram is for a clocked system".into());
        }
        (Method::PredicateDiagram, Ok(Shape::Invariance(_))) => {
            proof.method = Ok(Method::Diagram);
        }
        (Method::PredicateDiagram, _) => {
            for (at, node) in proof.nodes.iter_mut().enumerate() {
                node.edges.push(Edge::to(Some(at)));
            }
            labels::add_labels(context, &mut proof.nodes, tools)?;
        }
        (Method::GeneralizedDiagram, _) => labels::add_labels(context, &mut proof.nodes, tools)?,
        (_, Err(misfit)) => return Err(misfit),
        (Method::Invariance, _) => {
            for _ in 0..proof.strengthenings {
                if strengthen::step(context, &mut proof, tools)?.is_empty() {
                    break;
                }
            }
        }
        (Method::Diagram, Ok(Shape::WaitFor { phases, .. })) => {
            labels::add_phases(context, &mut proof.nodes, &phases, tools)?;
        }
        (Method::Diagram, _) => {}
        (Method::WaitFor, Ok(Shape::WaitFor { phases, .. })) => {
            proof.nodes = waiting(&proof.assertions, &phases)?;
        }
        (Method::WaitFor, _) => {
            return Err("the rule is for `always (p -> q unless r)`, which may be nested".into());
        }
        (Method::Response, _) if proof.nodes.len() != 1 => {
            return Err(
                "the rule takes one case, such as `{ helpful P.step; }`; `chain` takes several"
                    .into(),
            );
        }
        (_, Ok(Shape::Response { trigger, .. })) => {
            let count = proof.nodes.len();
            for (at, node) in proof.nodes.iter_mut().enumerate() {
                node.edges =
                    edges_to(if method == Method::WellFounded { 0 } else { at + 1 }..count);
                if node.assertion == Formula::And(Vec::new()) {
                    node.assertion = Formula::Atom(trigger.condition);
                }
            }
        }
        _ => return Err("the rule is for `p ~> q`".into()),
    }
    Ok(proof)
}

/// The wait-for rule as a diagram.
fn waiting(assertions: &[Formula<Expr>], phases: &[Expr]) -> Result<Vec<Node>, Misfit> {
    if ![0, phases.len()].contains(&assertions.len()) {
        let count = phases.len();
        return Err(format!(
            "the rule takes no assertion, or one for each `unless`, which makes {count}"
        ));
    }
    let node = |at: usize| Node {
        phase: Some(at),
        edges: edges_to(at + 1..phases.len()),
        ..Node::new(
            (at + 1).to_string(),
            assertions.get(at).cloned().unwrap_or(Formula::Atom(phases[at])),
        )
    };
    Ok((0..phases.len()).map(node).collect())
}

/// And to the goal.
fn edges_to(targets: std::ops::Range<usize>) -> Vec<Edge> {
    targets.map(Some).chain([None]).map(Edge::to).collect()
}
