//! The abstract graph.

use std::collections::VecDeque;

use hence_logic::fol::{Expr, Exprs, Substitution};

/// A term, and the literal that is its value.
pub type Fact = (Expr, Expr);

/// Each path of its problem follows arcs, through nodes whose facts are true of its states. That ends at a node
/// that is not expanded.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// From the entry.
    pub entry: Vec<Arc>,
    /// One that cannot be reached keeps its place, so that the others keep their numbers.
    pub nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub location: usize,
    pub facts: Vec<Fact>,
    pub arcs: Vec<Arc>,
    pub is_expanded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Arc {
    /// Of the problem.
    pub edge: usize,
    /// `None` for the exit.
    pub target: Option<usize>,
    /// The solver has not been able to exclude it.
    pub is_checked: bool,
}

/// An abstract counterexample: a path from the entry to the exit, or to a cycle.
#[derive(Clone, Debug, Default)]
pub struct Suspect {
    pub stem: Vec<Arc>,
    pub cycle: Vec<Arc>,
}

impl Node {
    pub fn assertion(&self, exprs: &Exprs) -> Expr {
        exprs.and(self.facts.iter().map(|&(term, value)| exprs.equal(term, value)))
    }

    /// Works out as much of a term as the facts say outright.
    pub fn evaluator<'a>(&self, exprs: &'a Exprs) -> Substitution<'a> {
        Substitution::new(exprs, self.facts.iter().copied())
    }

    /// What is left to say of `known` and of the facts, once each variable that has a value is replaced by
    /// that. Nodes that differ only in such variables then ask the solver the same.
    pub fn residue(&self, exprs: &Exprs, known: Expr) -> Expr {
        let (pinned, others): (Vec<Fact>, Vec<Fact>) =
            self.facts.iter().partition(|it| exprs.as_variable(it.0).is_some());
        let others = others.into_iter().map(|(term, value)| exprs.equal(term, value));
        Substitution::new(exprs, pinned).apply(exprs.and(others.chain([known])))
    }
}

impl Graph {
    /// Of a node, or of the entry.
    pub fn arcs(&self, source: Option<usize>) -> &[Arc] {
        source.map_or(&self.entry, |node| &self.nodes[node].arcs)
    }

    pub(super) fn arcs_mut(&mut self, source: Option<usize>) -> &mut Vec<Arc> {
        source.map_or(&mut self.entry, |node| &mut self.nodes[node].arcs)
    }

    /// In the order of their numbers.
    pub fn reachable(&self) -> Vec<usize> {
        let (parents, _) = self.search(false);
        (0..self.nodes.len()).filter(|&node| parents[node].is_some()).collect()
    }

    pub fn is_complete(&self) -> bool {
        self.reachable().into_iter().all(|node| self.nodes[node].is_expanded)
    }

    /// A shortest one.
    pub fn path_to_exit(&self) -> Option<Suspect> {
        let (parents, mut last) = self.search(true);
        let mut stem = Vec::new();
        while let Some((source, arc)) = last {
            stem.push(arc);
            last = source.and_then(|node| parents[node]);
        }
        stem.reverse();
        (!stem.is_empty()).then_some(Suspect { stem, cycle: Vec::new() })
    }

    /// Breadth first: how each node is first reached, and the same for the exit if it `stops` there.
    fn search(&self, stops: bool) -> (Vec<Option<Hop>>, Option<Hop>) {
        let (mut parents, mut pending) = (vec![None; self.nodes.len()], VecDeque::from([None]));
        while let Some(source) = pending.pop_front() {
            for &arc in self.arcs(source) {
                match arc.target {
                    None if stops => return (parents, Some((source, arc))),
                    Some(node) if parents[node].is_none() => {
                        parents[node] = Some((source, arc));
                        pending.push_back(Some(node));
                    }
                    _ => {}
                }
            }
        }
        (parents, None)
    }

    /// An invariant of `location`, if the graph is complete.
    pub fn reached(&self, exprs: &Exprs, location: usize) -> Expr {
        let nodes = self.reachable().into_iter().map(|node| &self.nodes[node]);
        let rows = nodes.filter(|it| it.location == location).map(|it| &it.facts[..]);
        factored(exprs, rows.collect())
    }

    /// `node` keeps the states where `predicate` is true, and a new one gets the others. Both have all its
    /// arcs, which are to be checked again.
    pub(super) fn split(&mut self, node: usize, predicate: Expr) -> usize {
        let (new, mut other) = (self.nodes.len(), self.nodes[node].clone());
        self.nodes[node].facts.push((predicate, Expr::TRUE));
        other.facts.push((predicate, Expr::FALSE));
        self.nodes.push(other);
        for source in (0..=new).map(Some).chain([None]) {
            let (arcs, is_half) =
                (self.arcs_mut(source), source == Some(node) || source == Some(new));
            for at in 0..arcs.len() {
                let is_incoming = arcs[at].target == Some(node);
                arcs[at].is_checked &= !is_half && !is_incoming;
                arcs.extend(is_incoming.then_some(Arc { target: Some(new), ..arcs[at] }));
            }
        }
        new
    }

    /// Frees the arcs of the nodes that cannot be reached.
    pub(super) fn prune(&mut self) {
        let (parents, _) = self.search(false);
        for (node, _) in self.nodes.iter_mut().zip(parents).filter(|it| it.1.is_none()) {
            node.arcs = Vec::new();
        }
    }
}

/// An arc with its source.
pub(super) type Hop = (Option<usize>, Arc);

impl Suspect {
    /// The stem, and then the cycle so many times.
    pub fn unrolled(&self, passes: usize) -> Vec<Arc> {
        [self.stem.clone(), self.cycle.repeat(passes)].concat()
    }

    pub(super) fn hops(&self) -> Vec<Hop> {
        let arcs = self.unrolled(1);
        [None].into_iter().chain(arcs.iter().map(|it| it.target)).zip(arcs.clone()).collect()
    }
}

/// The disjunction of `rows`, in which those that start alike say that once.
fn factored(exprs: &Exprs, rows: Vec<&[Fact]>) -> Expr {
    let mut groups = indexmap::IndexMap::<Fact, Vec<&[Fact]>>::new();
    for row in rows {
        let Some((&first, rest)) = row.split_first() else { return Expr::TRUE };
        groups.entry(first).or_default().push(rest);
    }
    let mut cases = indexmap::IndexMap::<Expr, Vec<Expr>>::new();
    for ((term, value), rests) in groups {
        let rest = hence_logic::fol::deeper(|| factored(exprs, rests));
        cases.entry(rest).or_default().push(exprs.equal(term, value));
    }
    exprs.or(cases.into_iter().map(|(rest, firsts)| exprs.and([exprs.or(firsts), rest])))
}
