//! The abstract state graph (Graf and Saïdi, CAV 1997) over the control variables and the conditions that
//! the product tests. If each of its strongly connected components misses a justice condition, the
//! height of a component is a rank that drops in every round.
//!
//! It suits protocols with much control and little data, whose many rounds IC3 is slow to count. It is
//! not refined: it gives up at a fair component, or if it grows large.

use hence_logic::fol::{Expr, Valuation, Value};
use hence_model::system::liveness::{Method, Ranking};
use hence_model::system::{Certificate, table};
use hence_solvers::smt::{Launcher, Trouble};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::{Found, Task};
use crate::Engine;
use crate::abstraction::{Node, Refinement, Successors};
use crate::problem::Problem;

const MOST_NODES: usize = 4_000;

pub(super) fn run(task: &Task, launcher: &Launcher) -> Found {
    let (product, exprs) = (&task.product, &*task.system.exprs);
    let problem = Problem::of(&product.system, &[]);
    let terms = basis(task, &problem);
    let (nodes, edges) = explore(&problem, &terms, launcher)?;
    // For each node, the height of its component, and a justice condition that is false all over that.
    let mut labels = vec![(0, None); nodes.len()];
    for component in kosaraju_scc(&edges) {
        let is_missed = |&condition: &Expr| {
            let values = |node: usize| terms.iter().copied().zip(nodes[node].iter().cloned());
            component
                .iter()
                .all(|it| Valuation::new(exprs, values(it.index())).truth(condition) == Some(false))
        };
        let missed = product.justice.iter().position(is_missed);
        if missed.is_none()
            && (component.len() > 1 || edges.contains_edge(component[0], component[0]))
        {
            return Err(Trouble::Unknown("the abstract state graph has a fair loop".into()));
        }
        let below =
            component.iter().flat_map(|&it| edges.neighbors(it)).map(|it| labels[it.index()].0);
        let height = 1 + below.max().unwrap_or(0);
        component.iter().for_each(|it| labels[it.index()] = (height, missed));
    }
    let tabulated = |result: &dyn Fn(usize) -> Expr| {
        let rows = Vec::from_iter(
            nodes.iter().enumerate().map(|(node, values)| (&values[..], result(node))),
        );
        table(exprs, &terms, &rows)
    };
    let reachable = tabulated(&|_| Expr::TRUE).unwrap_or(Expr::FALSE);
    let rank = tabulated(&|node| exprs.int(labels[node].0)).unwrap_or(exprs.int(0));
    let missed = tabulated(&|node| exprs.int(labels[node].1.unwrap_or(product.justice.len())))
        .unwrap_or(rank);

    let method = Method::Ranks(Ranking { ranks: vec![rank], ..Ranking::default() });
    let reduced = product.reduce(&method).map_err(Trouble::Unknown)?;
    let [is_saved, ref seen @ .., saved_rank] =
        reduced.system.symbols()[product.system.variables.len()..]
    else {
        unreachable!("the reduction adds these")
    };
    let waits = seen
        .iter()
        .enumerate()
        .map(|(at, &it)| exprs.and([exprs.equal(missed, exprs.int(at)), exprs.not(it)]));
    let is_level = exprs.and([exprs.equal(rank, saved_rank), exprs.or(waits)]);
    let lemmas = vec![
        reachable,
        exprs.implies(exprs.or(seen.iter().copied()), is_saved),
        exprs.implies(is_saved, exprs.or([exprs.less(rank, saved_rank), is_level])),
    ];
    Ok((Engine::Abstraction, task.proved(method, &reduced, Certificate::new(lemmas, 1))))
}

/// What a node gives values to.
fn basis(task: &Task, problem: &Problem) -> Vec<Expr> {
    let (system, exprs) = (&task.product.system, &*task.system.exprs);
    let mut terms = task.control();
    let tests =
        problem.onward().flat_map(|(_, edge)| edge.values.iter().copied().chain([edge.guard]));
    let is_about_data = |&atom: &Expr| {
        system.are_about_states([atom])
            && exprs.free_variables([atom]).iter().any(|it| !terms.contains(it))
    };
    let atoms = exprs.atoms(tests.chain(task.product.justice.iter().copied()));
    terms.extend(Vec::from_iter(atoms.into_iter().filter(is_about_data)));
    terms
}

type Arcs = DiGraph<(), (), usize>;

/// The values of each node, and the arcs.
fn explore(
    problem: &Problem,
    terms: &[Expr],
    launcher: &Launcher,
) -> Result<(Vec<Vec<Value>>, Arcs), Trouble> {
    let mut refinement =
        Refinement::new(problem, vec![terms.into()], Successors::Complete, launcher)?;
    refinement.explore(MOST_NODES)?;
    let (nodes, mut constants) = (&refinement.graph.nodes, Valuation::new(&problem.exprs, []));
    let values = |node: &Node| {
        let values = node.facts.iter().filter_map(|it| constants.value(it.1));
        Some(Vec::from_iter(values)).filter(|it| node.is_expanded && it.len() == terms.len())
    };
    let values = nodes.iter().map(values).collect::<Option<_>>();
    let values =
        values.ok_or_else(|| Trouble::Unknown("the abstract state graph is too large".into()))?;
    let mut arcs = DiGraph::default();
    for _ in nodes {
        arcs.add_node(());
    }
    for (source, node) in nodes.iter().enumerate() {
        arcs.extend_with_edges(node.arcs.iter().filter_map(|arc| Some((source, arc.target?))));
    }
    Ok((values, arcs))
}
