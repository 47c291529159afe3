//! A short fair cycle inside a fair component: go to the nearest edge that supplies something that
//! is lacking, again and again, and then home.

use std::collections::VecDeque;

use hence_model::Budget;
use rustc_hash::FxHashMap;

use super::Acceptance;
use super::graph::View;
use crate::search::Halt;
use crate::store::Id;

/// A node of a cycle, with the tasks that were taken to get there.
pub struct Visit {
    pub node: Id,
    pub taken: Vec<u64>,
}

/// A node, and one of its edges.
type Edge = (Id, usize);

pub(super) fn fair_cycle(
    view: &View,
    nodes: &[Id],
    acceptance: &Acceptance,
    budget: &Budget,
) -> Result<Vec<Visit>, Halt> {
    let mut inside = vec![false; view.bound()];
    nodes.iter().for_each(|&node| inside[node as usize] = true);
    let home = nodes[0];
    let mut cycle = vec![Visit { node: home, taken: vec![0; view.taken(home, 0).len()] }];
    let mut summary = acceptance.empty_summary();
    loop {
        let here = cycle[cycle.len() - 1].node;
        let needs: Vec<_> = acceptance.unmet(&summary).map(|(need, _)| need).collect();
        if needs.is_empty() && here == home && cycle.len() > 1 {
            return Ok(cycle);
        }
        let is_wanted = |(node, edge): Edge| match needs[..] {
            [] => view.targets(node)[edge] == home,
            _ => needs.iter().any(|&need| {
                acceptance.supplies(need, view.mark(node), view.taken(node, edge), false)
            }),
        };
        for (node, edge) in nearest(view, &inside, here, is_wanted, budget)? {
            summary.add_node(view.mark(node));
            summary.add_edge(view.taken(node, edge));
            cycle.push(Visit {
                node: view.targets(node)[edge],
                taken: view.taken(node, edge).to_vec(),
            });
        }
    }
}

/// The shortest path inside the component that ends with a wanted edge.
fn nearest(
    view: &View,
    inside: &[bool],
    start: Id,
    is_wanted: impl Fn(Edge) -> bool,
    budget: &Budget,
) -> Result<Vec<Edge>, Halt> {
    let mut arrivals: FxHashMap<Id, Option<Edge>> = [(start, None)].into_iter().collect();
    let mut queue = VecDeque::from([start]);
    while let Some(node) = queue.pop_front() {
        for (edge, &target) in
            view.targets(node).iter().enumerate().filter(|&(_, &target)| inside[target as usize])
        {
            if is_wanted((node, edge)) {
                let mut path: Vec<Edge> =
                    std::iter::successors(Some((node, edge)), |(node, _)| arrivals[node]).collect();
                path.reverse();
                return Ok(path);
            }
            arrivals.entry(target).or_insert_with(|| {
                queue.push_back(target);
                Some((node, edge))
            });
            if arrivals.len().is_multiple_of(4096) {
                budget.poll()?;
            }
        }
    }
    Err(Halt::internal("a fair component has no fair cycle"))
}
