//! An abstract state graph as relations. Where it was stopped early, the nodes that were not expanded get the steps that
//! `transitions` works out.

use hence_logic::fol::{Expr, Exprs, Substitution};
use hence_model::system::abstraction::{Construction, Recipe};
use hence_solvers::smt::{Launcher, Trouble};
use hence_symbolic::abstraction::{Graph, Node, Refinement, Successors};
use hence_symbolic::problem::Problem;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::transitions::Rewriter;
use super::{Abstractor, Basis, MOST_NODES, Subject};

/// For each abstract variable, its value if that is known.
type Cube = Vec<Option<Expr>>;

pub(super) struct Table<'a> {
    subject: &'a Subject,
    basis: &'a Basis,
    graph: Graph,
    /// One for each node.
    cubes: Vec<Cube>,
    rewriter: Rewriter<'a>,
}

/// The graph that `recipe` asks for. With a deadline, it leaves half of the time for what comes after.
pub(super) fn explore<'a>(
    problem: &'a Problem,
    terms: Vec<Expr>,
    recipe: &Recipe,
    launcher: &Launcher,
) -> Result<Refinement<'a>, Trouble> {
    let is_split = recipe.construction != Construction::Monomials;
    let successors = if is_split { Successors::Complete } else { Successors::Monomial };
    let mut refinement = Refinement::new(problem, vec![terms], successors, launcher)?;
    refinement
        .explore_within(recipe.most_nodes.unwrap_or(MOST_NODES), &launcher.budget.share(2))?;
    Ok(refinement)
}

impl<'a> Table<'a> {
    pub fn new(
        subject: &'a Subject,
        basis: &'a Basis,
        recipe: &Recipe,
        launcher: &Launcher,
    ) -> Result<Self, Trouble> {
        let (problem, terms) = (subject.problem(&[]), basis.terms());
        let graph = explore(&problem, terms.clone(), recipe, launcher)?.graph;
        let cube = |node: &Node| {
            let values = FxHashMap::from_iter(node.facts.iter().copied());
            terms.iter().map(|term| values.get(term).copied()).collect()
        };
        let cubes = graph.nodes.iter().map(cube).collect();
        Ok(Self {
            subject,
            basis,
            graph,
            cubes,
            rewriter: Rewriter::new(subject, basis, launcher)?,
        })
    }

    fn exprs(&self) -> &'a Exprs {
        &self.subject.system.exprs
    }

    fn condition(&self, cube: &Cube) -> Expr {
        let pairs = self.basis.system.variables.iter().zip(cube);
        self.exprs()
            .and(pairs.filter_map(|(it, &value)| Some(self.exprs().equal(it.symbol, value?))))
    }

    /// The disjunction of the expanded nodes, each with its result. As long as all nodes are known, each is widened for as
    /// far as it meets none with another result, first in the variables that have nothing to do with `roots`.
    fn cover(&self, results: &[Expr], roots: &[Expr]) -> Expr {
        let (exprs, terms) = (self.exprs(), self.basis.terms());
        let free = exprs.free_variables(roots.iter().copied());
        let mut order =
            Vec::from_iter((0..terms.len()).rev().filter(|_| results.len() == self.cubes.len()));
        order.sort_by_cached_key(|&at| {
            exprs.free_variables([terms[at]]).iter().any(|it| free.contains(it))
        });
        let differ = |a: Option<Expr>, b: Option<Expr>| a.zip(b).is_some_and(|(a, b)| a != b);
        let mut found = Vec::<(Cube, Expr)>::new();
        for (own, &result) in self.cubes.iter().zip(results).filter(|it| *it.1 != Expr::FALSE) {
            let covers = |wide: &Cube| wide.iter().zip(own).all(|(a, b)| a.is_none() || a == b);
            if found.iter().any(|it| it.1 == result && covers(&it.0)) {
                continue;
            }
            // Each with the number of variables that keep it apart.
            let rivals = self.cubes.iter().zip(results).filter(|it| *it.1 != result).map(|it| it.0);
            let distance =
                |other: &Cube| own.iter().zip(other).filter(|it| differ(*it.0, *it.1)).count();
            let (mut rivals, mut wide) =
                (Vec::from_iter(rivals.map(|it| (it, distance(it)))), own.clone());
            for &at in &order {
                if rivals
                    .iter()
                    .all(|&(other, distance)| distance > 1 || !differ(own[at], other[at]))
                {
                    rivals.iter_mut().for_each(|it| it.1 -= usize::from(differ(own[at], it.0[at])));
                    wide[at] = None;
                }
            }
            found.push((wide, result));
        }
        let mut cases = IndexMap::<Expr, Vec<Expr>>::new();
        found.iter().for_each(|(cube, result)| {
            cases.entry(*result).or_default().push(self.condition(cube))
        });
        exprs.or(cases.into_iter().map(|(result, cubes)| exprs.and([exprs.or(cubes), result])))
    }

    /// Those come first.
    fn expanded(&self) -> usize {
        self.graph.nodes.iter().filter(|node| node.is_expanded).count()
    }

    /// That no expanded node has the state.
    fn is_beyond(&self) -> Expr {
        let expanded = &self.cubes[..self.expanded()];
        self.exprs().not(self.exprs().or(expanded.iter().map(|cube| self.condition(cube))))
    }
}

impl Abstractor for Table<'_> {
    fn relation(&mut self, step: Option<usize>) -> Result<Expr, Trouble> {
        let (exprs, variables, terms) =
            (self.exprs(), &self.basis.system.variables, self.basis.terms());
        let changes = self.subject.changes(step, &terms);
        let Some(step) = step else {
            let targets = self.graph.entry.iter().filter_map(|arc| arc.target);
            let is_initial = exprs.or(targets.map(|node| self.condition(&self.cubes[node])));
            return Ok(Substitution::new(exprs, variables.iter().map(|it| (it.symbol, it.next)))
                .apply(is_initial));
        };
        let (command, edge) = (
            &self.subject.system.transitions[step].command,
            self.subject.system.starts.len() + step,
        );
        let arcs =
            self.graph.nodes.iter().flat_map(|node| &node.arcs).filter(|arc| arc.edge == edge);
        let targets = Vec::from_iter(arcs.filter_map(|arc| Some(&self.cubes[arc.target?])));
        // A variable that always gets one value is said to get that, also where it has had it.
        let is_set = Vec::from_iter(
            (0..terms.len()).map(|at| targets.iter().all(|it| it[at] == targets[0][at])),
        );
        let effect = |source: &Cube, target: &Cube| {
            let part = |at: usize| {
                let (variable, value) = (&variables[at], target[at]?);
                Some(match (changes.contains(&at), source[at] == Some(value)) {
                    (false, true) => Expr::TRUE,
                    (false, false) => exprs.equal(variable.symbol, value),
                    (true, true) if !is_set[at] => exprs.equal(variable.next, variable.symbol),
                    (true, _) => exprs.equal(variable.next, value),
                })
            };
            exprs.and((0..terms.len()).filter_map(part))
        };
        let result = |node: usize| {
            let arcs = self.graph.nodes[node].arcs.iter().filter(|arc| arc.edge == edge);
            let effects =
                arcs.filter_map(|arc| Some(effect(&self.cubes[node], &self.cubes[arc.target?])));
            let mut effects = IndexSet::<Expr>::from_iter(effects);
            effects.sort_unstable();
            exprs.or(effects)
        };
        let known = self.cover(
            &Vec::from_iter((0..self.expanded()).map(result)),
            &Vec::from_iter(command.exprs().chain(changes.iter().map(|&at| terms[at]))),
        );
        if self.graph.is_complete() {
            return Ok(known);
        }
        Ok(exprs.or([known, exprs.and([self.is_beyond(), self.rewriter.relation(Some(step))?])]))
    }

    fn upper(&mut self, condition: Expr) -> Result<Expr, Trouble> {
        let exprs = self.exprs();
        if let Some(exact) = self.rewriter.translated(condition) {
            return Ok(exact);
        }
        let mut results = Vec::new();
        for node in &self.graph.nodes[..self.expanded()] {
            let rest = node.evaluator(exprs).apply(condition);
            let whole = exprs.and([node.residue(exprs, self.subject.background), rest]);
            results.push(exprs.bool(rest == Expr::TRUE || self.rewriter.probe.is_possible(whole)?));
        }
        let known = self.cover(&results, &[condition]);
        if self.graph.is_complete() {
            return Ok(known);
        }
        Ok(exprs.or([known, exprs.and([self.is_beyond(), self.rewriter.upper(condition)?])]))
    }

    fn invariant(&self) -> Expr {
        let mut graph = self.graph.clone();
        for (node, cube) in graph.nodes.iter_mut().zip(&self.cubes) {
            let pairs = self.basis.system.variables.iter().zip(cube);
            node.facts = pairs.filter_map(|(it, &value)| Some((it.symbol, value?))).collect();
        }
        if graph.is_complete() { graph.reached(self.exprs(), 0) } else { Expr::TRUE }
    }
}
