//! The refinement loop.

use hence_logic::Budget;
use hence_logic::fol::Expr;
use hence_model::system::Path;
use hence_solvers::smt::{Launcher, Solver, Trouble};
use indexmap::IndexSet;

use super::explore::Explorer;
use super::{Arc, Graph, Probe, Successors, Suspect, Tableau, images};
use crate::attempt;
use crate::liveness::{Lesson, examine};
use crate::problem::{Move, Problem};
use crate::unroll::{Refutation, Refuter};

/// Nodes, each with a condition that together rule out a path.
type Conditions = Vec<(usize, Expr)>;

/// How often a cycle is unrolled in search of a reason why it ends.
const PASSES: [usize; 4] = [2, 3, 5, 9];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// What is learnt becomes predicates, and the graph is built again.
    Predicates,
    /// What is learnt splits the nodes of the suspect alone.
    Splitting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Learning {
    /// Or preconditions, where none is found.
    Interpolants,
    Preconditions,
}

pub enum Round {
    /// There is no suspect.
    Proved,
    Refined,
    /// A path to the exit.
    Real(Vec<Move>),
    /// A fair run of the tableau's system, which falsifies its claim.
    Run(Path),
}

/// What has been done to the graph.
#[derive(Clone, Debug)]
pub enum Event {
    Predicate(Expr),
    /// `node` has kept the states where the predicate is true.
    Split {
        node: usize,
        predicate: Expr,
        new: usize,
    },
    Rank(Expr),
}

pub struct Refinement<'a> {
    pub problem: &'a Problem,
    pub graph: Graph,
    pub probe: Probe,
    pub strategy: Strategy,
    pub learning: Learning,
    pub events: Vec<Event>,
    basis: Vec<IndexSet<Expr>>,
    successors: Successors,
    most_nodes: usize,
    refuter: Refuter<'a>,
    pub(super) solver: Solver,
    budget: Budget,
}

impl<'a> Refinement<'a> {
    /// `basis` has the terms of each location, which must have finitely many values. There is no graph yet.
    pub fn new(
        problem: &'a Problem,
        basis: Vec<Vec<Expr>>,
        successors: Successors,
        launcher: &Launcher,
    ) -> Result<Self, Trouble> {
        Ok(Self {
            problem,
            graph: Graph::default(),
            probe: Probe::new(&problem.exprs, launcher)?,
            strategy: Strategy::Predicates,
            learning: Learning::Interpolants,
            events: Vec::new(),
            basis: basis.into_iter().map(IndexSet::from_iter).collect(),
            successors,
            most_nodes: usize::MAX,
            refuter: Refuter::new(problem, launcher)?,
            solver: launcher.start(&problem.exprs)?,
            budget: launcher.budget.clone(),
        })
    }

    /// Builds the graph. It expands at most so many nodes, now and later.
    pub fn explore(&mut self, most_nodes: usize) -> Result<(), Trouble> {
        self.explore_within(most_nodes, &self.budget.clone())
    }

    /// The same, but it also stops when `patience` ends, and keeps what it has.
    pub fn explore_within(&mut self, most_nodes: usize, patience: &Budget) -> Result<(), Trouble> {
        let Self { problem, basis, successors, probe, budget, .. } = self;
        let mut explorer = Explorer { problem, basis, successors: *successors, probe, budget };
        (self.graph, self.most_nodes) = (explorer.explore(most_nodes, patience)?, most_nodes);
        Ok(())
    }

    /// Looks for a path to the exit, or with a tableau for a fair cycle, all of whose arcs are checked.
    pub fn suspect(
        &mut self,
        mut tableau: Option<&mut Tableau>,
    ) -> Result<Option<Suspect>, Trouble> {
        loop {
            self.budget.poll()?;
            let found = match &mut tableau {
                None => self.graph.path_to_exit(),
                Some(tableau) => {
                    self.exclude_all()?;
                    tableau.suspect(self)?
                }
            };
            let Some(suspect) = found else {
                return if self.graph.is_complete() { Ok(None) } else { Err(self.too_large()) };
            };
            let mut stands = true;
            for (source, arc) in suspect.hops().into_iter().filter(|it| !it.1.is_checked) {
                stands &= !self.exclude(source, arc)?;
            }
            if stands {
                return Ok(Some(suspect));
            }
        }
    }

    /// Replays one suspect, and if it is spurious, refines the graph.
    pub fn round(&mut self, mut tableau: Option<&mut Tableau>) -> Result<Round, Trouble> {
        let Some(suspect) = self.suspect(tableau.as_deref_mut())? else { return Ok(Round::Proved) };
        if self.graph.nodes.len() > self.most_nodes {
            return Err(self.too_large());
        }
        let Some(tableau) = tableau else {
            return match self.replay(&suspect.stem)? {
                Ok(moves) => Ok(Round::Real(moves)),
                Err(reasons) if self.learn(&reasons)? => Ok(Round::Refined),
                Err(_) => Err(Trouble::Unknown("refinement finds no new predicate".into())),
            };
        };
        let doubts = tableau.doubts(self, &suspect)?;
        if self.learn(&doubts)? {
            return Ok(Round::Refined);
        }
        let nodes = Vec::from_iter(suspect.cycle.iter().filter_map(|arc| arc.target));
        let everywhere = |conditions: Vec<Expr>| {
            Vec::from_iter(
                nodes.iter().flat_map(|&node| conditions.iter().map(move |&it| (node, it))),
            )
        };
        let mut separators = Vec::new();
        for passes in PASSES {
            let moves = match self.replay(&suspect.unrolled(passes))? {
                Ok(moves) => moves,
                Err(reasons) if self.learn(&reasons)? => return Ok(Round::Refined),
                Err(_) => break,
            };
            let support = &self.graph.nodes[nodes[nodes.len() - 1]].facts;
            let (stem, support) =
                (moves.len() - suspect.cycle.len(), support.iter().map(|it| it.0));
            match examine(tableau, &moves, stem, support.collect(), &mut self.solver)? {
                Lesson::Run(path) => return Ok(Round::Run(path)),
                Lesson::Ends { ranks, predicates } => {
                    let mut is_new = false;
                    for rank in ranks {
                        is_new |= self.add_rank(tableau, rank);
                        let conditions = tableau.conditions_for(self.problem, rank, &suspect);
                        is_new |= self.learn(&conditions)?;
                    }
                    if is_new {
                        return Ok(Round::Refined);
                    }
                    separators = predicates;
                }
            }
        }
        if self.learn(&everywhere(separators))? {
            return Ok(Round::Refined);
        }
        Err(Trouble::Unknown("a fair cycle has neither a linear rank nor a recurrent set".into()))
    }

    /// A [`round`](Self::round), after which all is as it was.
    pub fn rehearse(&mut self, mut tableau: Option<&mut Tableau>) -> Result<Round, Trouble> {
        let before = (self.graph.clone(), self.basis.clone(), self.events.clone(), self.strategy);
        let ranks = tableau.as_ref().map_or(0, |it| it.ranks.len());
        // Splitting costs least.
        self.strategy = Strategy::Splitting;
        let round = self.round(tableau.as_deref_mut());
        (self.graph, self.basis, self.events, self.strategy) = before;
        tableau.into_iter().for_each(|it| it.ranks.truncate(ranks));
        round
    }

    fn too_large(&self) -> Trouble {
        Trouble::Unknown(format!("the graph has over {} nodes", self.most_nodes))
    }

    /// Says if it is new.
    pub fn add_rank(&mut self, tableau: &mut Tableau, rank: Expr) -> bool {
        let is_new = !tableau.ranks.contains(&rank);
        tableau.ranks.extend(is_new.then_some(rank));
        self.events.extend(is_new.then_some(Event::Rank(rank)));
        is_new
    }

    /// The concrete path along `arcs`, or else why there is none.
    fn replay(&mut self, arcs: &[Arc]) -> Result<Result<Vec<Move>, Conditions>, Trouble> {
        let (exprs, graph) = (&*self.problem.exprs, &self.graph);
        let nodes = Vec::from_iter(arcs.iter().filter_map(|arc| arc.target));
        let state =
            |&node: &usize| (graph.nodes[node].location, graph.nodes[node].assertion(exprs));
        let (states, edges) = (
            Vec::from_iter(nodes.iter().map(state)),
            Vec::from_iter(arcs.iter().map(|it| it.edge)),
        );
        if let Some(moves) = self.refuter.follow(&states, &edges)? {
            return Ok(Ok(moves));
        }
        if self.learning == Learning::Interpolants {
            match attempt(self.refuter.refute_along(&states, Some(&edges)))? {
                Some(Refutation::Real(moves)) => return Ok(Ok(moves)),
                Some(Refutation::Spurious(reasons)) => {
                    let conditions = reasons.into_iter().map(|it| it.1);
                    return Ok(Err(nodes.into_iter().zip(conditions).collect()));
                }
                None => {}
            }
        }
        // Each node gets the condition under which the rest of the path can be taken.
        let (mut reasons, mut onward) = (Vec::new(), Expr::TRUE);
        for (at, arc) in arcs.iter().enumerate().skip(1).rev() {
            let arrival = states.get(at).map_or(Expr::TRUE, |it| exprs.and([it.1, onward]));
            let (edge, node) = (&self.problem.edges[arc.edge], &self.graph.nodes[nodes[at - 1]]);
            let before = images::before(self.problem, edge, arrival, &mut self.solver)?;
            onward = node.evaluator(exprs).apply(before);
            reasons.push((nodes[at - 1], onward));
            if !self.is_possible(nodes[at - 1], onward)? {
                break;
            }
        }
        Ok(Err(reasons))
    }

    /// Makes the graph tell where each condition is true in its node. Says if that is a change.
    fn learn(&mut self, conditions: &[(usize, Expr)]) -> Result<bool, Trouble> {
        let (exprs, known) = (&*self.problem.exprs, self.events.len());
        // With the nodes that each of the suspect's has become.
        let mut pieces = indexmap::IndexMap::<usize, Vec<usize>>::new();
        for &(node, condition) in conditions {
            if self.strategy == Strategy::Splitting {
                let pieces = pieces.entry(node).or_insert_with(|| vec![node]);
                for at in 0..pieces.len() {
                    pieces.extend(self.split(pieces[at], condition)?);
                }
                continue;
            }
            // A monomial cannot say that one of some predicates is true.
            let is_complete = self.successors == Successors::Complete;
            let parts = if is_complete {
                exprs.outer_atoms([condition])
            } else {
                exprs.conjuncts(condition)
            };
            for predicate in parts.into_iter().map(|it| exprs.unsigned(it)) {
                let basis = &mut self.basis[self.graph.nodes[node].location];
                let is_settled =
                    exprs.free_variables([predicate]).iter().all(|it| basis.contains(it));
                let adds_nothing = is_complete && is_settled
                    || basis.contains(&crate::lemma::clause(exprs, &[predicate]))
                    || exprs.is_literal(predicate);
                let is_new = !adds_nothing && basis.insert(predicate);
                self.events.extend(is_new.then_some(Event::Predicate(predicate)));
            }
        }
        let is_changed = self.events.len() > known;
        match self.strategy {
            Strategy::Predicates if is_changed => self.explore(self.most_nodes)?,
            Strategy::Predicates => {}
            Strategy::Splitting => self.graph.prune(),
        }
        Ok(is_changed)
    }

    /// The new node, unless `condition` has only one value in `node`.
    pub fn split(&mut self, node: usize, condition: Expr) -> Result<Option<usize>, Trouble> {
        let predicate = self.problem.exprs.unsigned(condition);
        if self.truth(node, predicate)?.is_some() {
            return Ok(None);
        }
        let new = self.graph.split(node, predicate);
        self.events.push(Event::Split { node, predicate, new });
        Ok(Some(new))
    }

    /// Removes `arc` if no step follows it, and says so.
    fn exclude(&mut self, source: Option<usize>, arc: Arc) -> Result<bool, Trouble> {
        let is_excluded = !self.may_follow(source, arc, Expr::TRUE)?;
        let arcs = self.graph.arcs_mut(source);
        match arcs.iter().position(|it| *it == arc) {
            Some(at) if is_excluded => drop(arcs.remove(at)),
            Some(at) => arcs[at].is_checked = true,
            None => {}
        }
        Ok(is_excluded)
    }

    /// Checks every arc that can be reached.
    pub fn exclude_all(&mut self) -> Result<(), Trouble> {
        let (mut pending, mut seen) = (vec![None], IndexSet::new());
        while let Some(source) = pending.pop() {
            self.budget.poll()?;
            for arc in self.graph.arcs(source).to_vec() {
                if arc.is_checked || !self.exclude(source, arc)? {
                    pending.extend(arc.target.filter(|&node| seen.insert(node)).map(Some));
                }
            }
        }
        self.graph.prune();
        Ok(())
    }

    /// Whether a step can follow `arc` of which `condition` is true, which is on its source and its choices.
    pub(super) fn may_follow(
        &mut self,
        source: Option<usize>,
        arc: Arc,
        condition: Expr,
    ) -> Result<bool, Trouble> {
        let (exprs, edge) = (&*self.problem.exprs, &self.problem.edges[arc.edge]);
        let arrival = arc.target.map_or(Expr::TRUE, |it| self.graph.nodes[it].assertion(exprs));
        let step = exprs.and([edge.guard, self.problem.preimage(edge).apply(arrival), condition]);
        match source {
            Some(node) => self.is_possible(node, step),
            None => self.probe.is_possible(step),
        }
    }

    pub fn is_possible(&mut self, node: usize, condition: Expr) -> Result<bool, Trouble> {
        let (exprs, node) = (&*self.problem.exprs, &self.graph.nodes[node]);
        let rest = node.evaluator(exprs).apply(condition);
        if let Some(truth) = exprs.as_bool(rest) {
            return Ok(truth);
        }
        let residue = node.residue(exprs, self.problem.known(node.location));
        self.probe.is_possible(exprs.and([residue, rest]))
    }

    /// The value of `condition` in all states of `node`, if it has only one.
    pub fn truth(&mut self, node: usize, condition: Expr) -> Result<Option<bool>, Trouble> {
        for value in [true, false] {
            if !self.is_possible(node, self.problem.exprs.signed(condition, !value))? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }
}
