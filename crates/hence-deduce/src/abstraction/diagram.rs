//! A graph with no suspect, as a diagram that the auditor can check.

use hence_logic::Formula;
use hence_logic::fol::Expr;
use hence_model::system::System;
use hence_model::system::proof::{
    Acceptance, Edge, Method, NamedStep, Node, Proof, Rank, StepCase,
};
use hence_solvers::smt::Trouble;
use hence_symbolic::abstraction::{Change, Refinement, Tableau};

use super::Subject;

/// With no tableau, it is an invariance diagram. That of a clocked system is a predicate diagram, unless it needs ranks.
pub(super) fn diagram(
    concrete: &System,
    subject: &Subject,
    refinement: &mut Refinement,
    tableau: Option<&Tableau>,
) -> Result<Proof, Trouble> {
    let (exprs, numbers) = (&*concrete.exprs, refinement.graph.reachable());
    let ranks = tableau.map_or(&[][..], |it| &it.ranks);
    let is_timed = concrete.timing.is_some() && ranks.is_empty();
    let mut proof = Proof::by(match tableau {
        _ if is_timed => Method::PredicateDiagram,
        None => Method::Diagram,
        Some(_) => Method::GeneralizedDiagram,
    });
    let rank = |&value: &Expr| {
        vec![Rank::Number { value, least_drop: exprs.number(1, exprs.sort(value)) }]
    };
    let acceptance =
        |value| Acceptance { ranks: vec![rank(value); numbers.len()], ..Acceptance::default() };
    proof.acceptance = ranks.iter().map(acceptance).collect();
    for (at, &number) in numbers.iter().enumerate() {
        let facts = refinement
            .essentials(number)?
            .into_iter()
            .map(|(term, value)| exprs.equal(term, value));
        let mut node = Node::new(format!("n{number}"), Formula::Atom(exprs.and(facts)));
        node.is_initial = refinement.graph.entry.iter().any(|arc| arc.target == Some(number));
        let arcs = refinement.graph.nodes[number].arcs.clone();
        let (mut labels, mut changes) = (vec![None; arcs.len()], Vec::new());
        if let Some(tableau) = tableau {
            labels = tableau.labels(refinement, number)?;
            for &rank in ranks {
                changes.push(tableau.changes(refinement, rank, number)?);
            }
        }
        let mut drawn = Vec::new();
        for (place, (arc, label)) in arcs.iter().zip(labels).enumerate() {
            let target = arc
                .target
                .and_then(|it| numbers.binary_search(&it).ok())
                .expect("no arc leads to the exit");
            let origin = subject.origins[arc.edge - subject.system.starts.len()][0];
            let is_delay = is_timed.then(|| concrete.delay_of(origin).is_some());
            let is_unsaid = target == at && label.is_none() && (is_timed || tableau.is_none());
            if is_unsaid || drawn.contains(&(target, label, is_delay)) {
                continue;
            }
            for (acceptance, changes) in proof.acceptance.iter_mut().zip(&changes) {
                match (changes[place], label) {
                    (Change::Stays, _) => {}
                    (Change::Drops, Some(_)) => acceptance.bad_steps.push((at, drawn.len())),
                    (Change::Drops, None) => acceptance.bad.push((at, target)),
                    (Change::MayRise, Some(_)) => acceptance.good_steps.push((at, drawn.len())),
                    (Change::MayRise, None) => acceptance.good.push((at, target)),
                }
            }
            drawn.push((target, label, is_delay));
            let step = label.map(|task| named_step(concrete, subject, task));
            node.edges.push(Edge { target: Some(target), step, is_delay });
        }
        proof.nodes.push(node);
    }
    proof.acceptance.retain(|it| !it.bad.is_empty() || !it.bad_steps.is_empty());
    Ok(proof)
}

fn named_step(concrete: &System, subject: &Subject, task: usize) -> NamedStep {
    let (own, index) = &subject.duties[task];
    let transitions = concrete.transitions.iter().enumerate().filter(|it| it.1.task == Some(*own));
    let case = |(transition, _)| StepCase {
        when: Expr::TRUE,
        transition,
        first_choice: 0,
        index: index.clone(),
    };
    NamedStep {
        text: subject.system.tasks[task].name.clone(),
        cases: transitions.map(case).collect(),
    }
}
