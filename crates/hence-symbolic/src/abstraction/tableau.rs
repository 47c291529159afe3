//! The falsification diagram of deductive model checking: the graph times the automaton of the negated claim.
//!
//! Its *candidates* are the strongly connected subgraphs in which a counterexample could stay. One is dropped, or
//! loses some of its parts, if it leaves an eventuality unfulfilled, starves a task that is surely enabled, or has
//! an arc that lowers a rank and none that may raise it. Unlike in the paper, all copies of a node are split
//! together. So once no candidate is left, the graph is a generalized diagram, and the tests here are those of its
//! finite check.

use fixedbitset::FixedBitSet;
use hence_logic::fol::{Constraint, Expr, Exprs};
use hence_logic::{Budget, Formula, Prefix};
use hence_model::Strength;
use hence_model::system::System;
use hence_solvers::smt::Trouble;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::streett::{Pair, Streett};
use super::{Arc, Refinement, Suspect};
use crate::problem::Problem;

pub struct Tableau<'a> {
    /// That of the problem. Its assumptions and tasks count.
    pub(crate) subject: &'a System,
    /// The system and the claim that a counterexample is to be about.
    pub(crate) judge: (&'a System, &'a Formula<Expr>),
    /// For each transition of the subject, the judge's, which has the same choices.
    pub(crate) origins: &'a [usize],
    pub tasks: Vec<FairTask>,
    /// Numbers. One *drops* from a value that is not negative to one that is less by at least 1.
    pub ranks: Vec<Expr>,
    automata: Vec<hence_temporal::Streett<Expr>>,
    atoms: Vec<Expr>,
}

pub struct FairTask {
    /// Of the problem.
    pub edges: Vec<usize>,
    pub is_enabled: Expr,
    pub strength: Strength,
}

/// What an arc does to a rank, for all that a diagram can say. The later is the worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Drops,
    Stays,
    MayRise,
}

/// The graph times one automaton. State 0 is the entry.
struct Diagram {
    streett: Streett,
    /// For each link, the node and the place of its arc.
    arcs: Vec<(Option<usize>, usize)>,
}

impl<'a> Tableau<'a> {
    pub fn new(
        (subject, claim): (&'a System, &Formula<Expr>),
        judge: (&'a System, &'a Formula<Expr>),
        origins: &'a [usize],
        tasks: Vec<FairTask>,
        budget: &Budget,
    ) -> Result<Self, Trouble> {
        let negated = Formula::prefix(Prefix::Not, claim.clone());
        let wanted = Formula::And(subject.assumptions.iter().cloned().chain([negated]).collect());
        let automata = hence_temporal::translate(&wanted, &|| budget.poll().is_err());
        budget.poll()?;
        let automata = automata.map_err(|why| Trouble::Unknown(why.to_string()))?;
        let atoms = IndexSet::<Expr>::from_iter(wanted.atoms().into_iter().copied());
        let (atoms, ranks) = (atoms.into_iter().collect(), Vec::new());
        Ok(Self { subject, judge, origins, tasks, ranks, automata, atoms })
    }

    /// The nodes of each candidate.
    pub fn candidates(&self, refinement: &mut Refinement) -> Result<Vec<Vec<usize>>, Trouble> {
        let mut all = IndexSet::new();
        for automaton in &self.automata {
            let Diagram { streett, arcs } = self.diagram(refinement, automaton)?;
            for links in streett.candidates() {
                let nodes = std::collections::BTreeSet::from_iter(
                    links.iter().filter_map(|&it| arcs[it].0),
                );
                all.insert(Vec::from_iter(nodes));
            }
        }
        Ok(all.into_iter().collect())
    }

    pub(super) fn suspect(&self, refinement: &mut Refinement) -> Result<Option<Suspect>, Trouble> {
        for automaton in &self.automata {
            let Diagram { streett, arcs } = self.diagram(refinement, automaton)?;
            if let Some(candidate) = streett.candidates().first() {
                let arc = |link: usize| refinement.graph.arcs(arcs[link].0)[arcs[link].1];
                let [stem, cycle] =
                    streett.lasso(0, candidate).map(|it| it.into_iter().map(arc).collect());
                return Ok(Some(Suspect { stem, cycle }));
            }
        }
        Ok(None)
    }

    fn diagram(
        &self,
        refinement: &mut Refinement,
        wanted: &hence_temporal::Streett<Expr>,
    ) -> Result<Diagram, Trouble> {
        let exprs = &*refinement.problem.exprs;
        let (mut states, mut links, mut arcs) =
            (IndexSet::from([(None, 0)]), Vec::new(), Vec::new());
        let mut done = 0;
        while let Some(&(source, state)) = states.get_index(done) {
            let mut targets = Vec::from_iter(source.is_none().then_some(0));
            for edge in &wanted.automaton.states[state].edges {
                if let Some(node) = source
                    && refinement.is_possible(node, term(exprs, &edge.guard))?
                {
                    targets.push(edge.target);
                }
            }
            for (place, arc) in refinement.graph.arcs(source).iter().enumerate() {
                for &next in targets.iter().filter(|_| arc.target.is_some()) {
                    links.push((done, states.insert_full((arc.target, next)).0));
                    arcs.push((source, place));
                }
            }
            done += 1;
        }
        let set = |is_member: &dyn Fn(usize, usize, usize) -> bool| {
            let mut set = FixedBitSet::with_capacity(links.len());
            for (link, (&(from, _), &(source, place))) in links.iter().zip(&arcs).enumerate() {
                set.set(link, source.is_some_and(|node| is_member(node, states[from].1, place)));
            }
            set
        };
        let (nodes, all) = (refinement.graph.reachable(), set(&|_, _, _| true));
        let mut where_possible = |condition: Expr| -> Result<FixedBitSet, Trouble> {
            let mut is_possible = FixedBitSet::with_capacity(refinement.graph.nodes.len());
            for &node in &nodes {
                is_possible.set(node, refinement.is_possible(node, condition)?);
            }
            Ok(set(&|node, _, _| is_possible[node]))
        };
        let always = |response| Pair { request: all.clone(), response };
        let mut pairs = vec![always(set(&|_, state, _| wanted.automaton.states[state].accepting))];
        for condition in &wanted.justice {
            pairs.push(always(where_possible(term(exprs, condition))?));
        }
        for [request, response] in &wanted.compassion {
            let request = &all ^ &where_possible(exprs.not(term(exprs, request)))?;
            pairs.push(Pair { request, response: where_possible(term(exprs, response))? });
        }
        let mut excuses = Vec::new();
        for task in &self.tasks {
            let may_be_disabled = where_possible(exprs.not(task.is_enabled))?;
            excuses.push(match task.strength {
                Strength::Weak => (all.clone(), may_be_disabled),
                Strength::Strong => {
                    (&all ^ &may_be_disabled, &may_be_disabled & &where_possible(task.is_enabled)?)
                }
            });
        }
        for (task, (request, excused)) in self.tasks.iter().zip(excuses) {
            let nodes = &refinement.graph.nodes;
            let is_taken =
                set(&|node, _, place| task.edges.contains(&nodes[node].arcs[place].edge));
            pairs.push(Pair { request, response: &excused | &is_taken });
        }
        for &rank in &self.ranks {
            let mut changes = FxHashMap::default();
            for &node in &nodes {
                changes.insert(node, self.changes(refinement, rank, node)?);
            }
            let [request, response] = [Change::Drops, Change::MayRise]
                .map(|change| set(&|node, _, place| changes[&node][place] == change));
            pairs.push(Pair { request, response });
        }
        Ok(Diagram { streett: Streett { links, pairs }, arcs })
    }

    /// For each arc of `node`, the task that labels it: its own, if that is surely enabled.
    pub fn labels(
        &self,
        refinement: &mut Refinement,
        node: usize,
    ) -> Result<Vec<Option<usize>>, Trouble> {
        let arcs = refinement.graph.nodes[node].arcs.clone();
        let label = |arc: Arc| match self.tasks.iter().position(|it| it.edges.contains(&arc.edge)) {
            Some(task) => {
                let is_disabled = refinement.problem.exprs.not(self.tasks[task].is_enabled);
                Ok((!refinement.is_possible(node, is_disabled)?).then_some(task))
            }
            None => Ok(None),
        };
        arcs.into_iter().map(label).collect()
    }

    /// For each arc of `node`. A diagram can single out an edge with a label. What it says of one without, it says of all
    /// that have the same ends.
    pub fn changes(
        &self,
        refinement: &mut Refinement,
        rank: Expr,
        node: usize,
    ) -> Result<Vec<Change>, Trouble> {
        let (problem, exprs) = (refinement.problem, &*refinement.problem.exprs);
        let (arcs, mut own) = (refinement.graph.nodes[node].arcs.clone(), Vec::new());
        let is_bounded = !refinement.is_possible(node, exprs.not(is_natural(exprs, rank)))?;
        for &arc in &arcs {
            let [drops, stays] = comparisons(problem, rank, arc);
            let mut is_sure = |it| {
                Ok::<_, Trouble>(
                    it == Expr::TRUE || !refinement.may_follow(Some(node), arc, exprs.not(it))?,
                )
            };
            own.push(match is_sure(stays)? {
                false => Change::MayRise,
                true if is_bounded && stays != Expr::TRUE && is_sure(drops)? => Change::Drops,
                true => Change::Stays,
            });
        }
        let labels = self.labels(refinement, node)?;
        let worst = |at: usize, is_among: &dyn Fn(Option<usize>) -> bool| {
            let parallel = (0..arcs.len()).filter(|&it| arcs[it].target == arcs[at].target);
            parallel.filter(|&it| is_among(labels[it])).map(|it| own[it]).max()
        };
        let change = |at: usize| match labels[at] {
            _ if worst(at, &|label| label.is_none()) == Some(Change::MayRise) => Change::MayRise,
            Some(_) => worst(at, &|label| label == labels[at]).expect("it is one of them"),
            None => worst(at, &|_| true).expect("it is one of them").min(Change::Stays),
        };
        Ok((0..arcs.len()).map(change).collect())
    }

    /// What the nodes of `suspect` leave open, and it owes its standing to: atoms, and whether a task is enabled.
    pub(super) fn doubts(
        &self,
        refinement: &mut Refinement,
        suspect: &Suspect,
    ) -> Result<Vec<(usize, Expr)>, Trouble> {
        let mut doubts = Vec::new();
        let nodes =
            |arcs: &[Arc]| IndexSet::<usize>::from_iter(arcs.iter().filter_map(|it| it.target));
        for node in nodes(&suspect.unrolled(1)) {
            for &atom in &self.atoms {
                doubts.extend(refinement.truth(node, atom)?.is_none().then_some((node, atom)));
            }
        }
        let is_taken =
            |task: &FairTask| suspect.cycle.iter().any(|it| task.edges.contains(&it.edge));
        for task in self.tasks.iter().filter(|task| !is_taken(task)) {
            let (mut open, mut is_excused) = (Vec::new(), false);
            for node in nodes(&suspect.cycle) {
                match refinement.truth(node, task.is_enabled)? {
                    None => open.push((node, task.is_enabled)),
                    Some(is_enabled) => {
                        is_excused |= !is_enabled && task.strength == Strength::Weak
                    }
                }
            }
            doubts.extend(open.into_iter().filter(|_| !is_excused));
        }
        // Each is said in terms of what its node leaves open.
        let exprs = &*refinement.problem.exprs;
        let rest = |(node, doubt): (usize, Expr)| {
            (node, refinement.graph.nodes[node].evaluator(exprs).apply(doubt))
        };
        Ok(doubts.into_iter().map(rest).collect())
    }

    /// What the nodes of a cycle must tell, for `rank` to show that it ends: where the rank is bounded, and where a step
    /// lowers it or does not raise it.
    pub(super) fn conditions_for(
        &self,
        problem: &Problem,
        rank: Expr,
        suspect: &Suspect,
    ) -> Vec<(usize, Expr)> {
        let (exprs, mut conditions) = (&*problem.exprs, Vec::new());
        for (source, arc) in suspect.hops().split_off(suspect.stem.len()) {
            let (node, [drops, stays]) =
                (source.expect("it is on a cycle"), comparisons(problem, rank, arc));
            if stays != Expr::TRUE {
                let own = [is_natural(exprs, rank), drops, stays].into_iter();
                let plain =
                    own.map(|it| Constraint::of(exprs, it).map_or(it, |it| it.to_expr(exprs)));
                conditions.extend(plain.filter(|&it| problem.is_about(0, it)).map(|it| (node, it)));
            }
        }
        conditions
    }
}

fn term(exprs: &Exprs, guard: &Formula<Expr>) -> Expr {
    guard.as_condition(exprs).expect("a guard is about one state")
}

fn is_natural(exprs: &Exprs, rank: Expr) -> Expr {
    exprs.at_most(exprs.number(0, exprs.sort(rank)), rank)
}

/// That a step along `arc` lowers `rank` by 1 at least, and that it does not raise it.
fn comparisons(problem: &Problem, rank: Expr, arc: Arc) -> [Expr; 2] {
    let (exprs, edge) = (&*problem.exprs, &problem.edges[arc.edge]);
    let (after, one) = (problem.preimage(edge).apply(rank), exprs.number(1, exprs.sort(rank)));
    [exprs.at_most(exprs.add(after, one), rank), exprs.at_most(after, rank)]
}
