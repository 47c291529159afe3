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
use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::{Found, Task};
use crate::Engine;
use crate::problem::Problem;
use crate::unroll::{Frame, Naming, onward};

const MOST_NODES: usize = 4_000;
const MOST_EDGES: usize = 40_000;

struct Graph {
    /// What a node gives values to.
    terms: Vec<Expr>,
    nodes: IndexSet<Vec<Value>>,
    edges: DiGraph<(), (), usize>,
}

pub(super) fn run(task: &Task, launcher: &Launcher) -> Found {
    let (product, exprs) = (&task.product, &*task.system.exprs);
    let Graph { terms, nodes, edges } = Graph::of(task, launcher)?;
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
    Ok((Engine::Invariants, task.proved(method, &reduced, Certificate::new(lemmas, 1))))
}

impl Graph {
    fn of(task: &Task, launcher: &Launcher) -> Result<Self, Trouble> {
        let (system, exprs) = (&task.product.system, &*task.system.exprs);
        let problem = Problem::of(system, &[]);
        let mut terms = task.control();
        let tests =
            onward(&problem).flat_map(|(_, edge)| edge.values.iter().copied().chain([edge.guard]));
        let is_about_data = |&atom: &Expr| {
            system.are_about_states([atom])
                && exprs.free_variables([atom]).iter().any(|it| !terms.contains(it))
        };
        let atoms = exprs.atoms(tests.chain(task.product.justice.iter().copied()));
        terms.extend(Vec::from_iter(atoms.into_iter().filter(is_about_data)));

        let mut graph = Self { terms, nodes: IndexSet::new(), edges: DiGraph::default() };
        let mut solver = launcher.start(&system.exprs)?;
        for frame in [Frame::entry(), Frame::anywhere(&problem, 0..1)] {
            let step = frame.step(&problem, onward(&problem), Naming::Fresh);
            let [before, after] =
                [&frame, &step.after].map(|it| it.instance(exprs).all(&graph.terms));
            let has = |terms: &[Expr], values: &[Value]| {
                let literal = |term, value| {
                    exprs.literal(value, exprs.sort(term)).expect("it is of its sort")
                };
                exprs.and(
                    terms
                        .iter()
                        .zip(values)
                        .map(|(&term, value)| exprs.equal(term, literal(term, value))),
                )
            };
            solver.push();
            solver.declare(&after);
            solver.assert(exprs.and([frame.meets(exprs, &problem.facts(0)), step.formula]));
            let mut source = (!frame.places.contains_key(&None)).then_some(0);
            while source.is_none_or(|node| node < graph.nodes.len()) {
                solver.push();
                source.iter().for_each(|&node| solver.assert(has(&before, &graph.nodes[node])));
                while solver.check(&[])? {
                    let values: Option<Vec<Value>> = solver.values(&after)?.into_iter().collect();
                    let values = values
                        .ok_or_else(|| Trouble::Unknown("a predicate has no value".into()))?;
                    solver.assert(exprs.not(has(&after, &values)));
                    graph.add(source, values)?;
                }
                solver.pop();
                let Some(node) = &mut source else { break };
                *node += 1;
            }
            solver.pop();
        }
        Ok(graph)
    }

    fn add(&mut self, source: Option<usize>, values: Vec<Value>) -> Result<(), Trouble> {
        let (target, is_new) = self.nodes.insert_full(values);
        if is_new {
            self.edges.add_node(());
        }
        self.edges.extend_with_edges(source.map(|source| (source, target)));
        if self.nodes.len() > MOST_NODES || self.edges.edge_count() > MOST_EDGES {
            return Err(Trouble::Unknown("the abstract state graph is too large".into()));
        }
        Ok(())
    }
}
