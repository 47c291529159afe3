//! An abstract graph, as it is shown.

use hence_audit::proof::Context;
use hence_logic::Formula;
use hence_logic::fol::{Expr, Substitution};
use hence_model::system::abstraction::{Abstraction, Link, Recipe};
use hence_model::system::{Process, System, VariableId};
use hence_solvers::smt::{Launcher, Trouble};
use hence_symbolic::abstraction::{Arc, Event, Fact, Graph, Refinement, Suspect, Tableau};
use hence_symbolic::problem::Problem;

use super::basis::Kind;
use super::{Basis, Subject, states};

pub struct Picture {
    /// It has the variables of the concrete system, and the abstract ones that are shown by their names.
    pub system: System,
    /// Each history variable, with its formula.
    pub history: Vec<(Expr, Formula<Expr>)>,
    pub predicates: Vec<Expr>,
    pub nodes: Vec<Shown>,
    pub events: Vec<Event>,
    /// The nodes of each strongly connected subgraph in which a counterexample could stay.
    pub candidates: Vec<Vec<usize>>,
    /// The stem and the cycle of an abstract counterexample.
    pub suspect: Option<[Vec<Hop>; 2]>,
    /// What the nodes say of the concrete state, if all have been expanded.
    pub invariant: Option<Expr>,
}

pub struct Shown {
    pub number: usize,
    pub assertion: Expr,
    pub is_initial: bool,
    pub is_expanded: bool,
    /// Some state of it may violate the invariant.
    pub may_fail: bool,
    /// Without idling.
    pub hops: Vec<Hop>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Hop {
    /// Empty for the start.
    pub step: String,
    pub is_delay: bool,
    pub target: usize,
}

impl Picture {
    pub(super) fn of_graph(
        context: &Context,
        basis: &Basis,
        subject: &Subject,
        refinement: &mut Refinement,
        tableau: Option<&Tableau>,
        suspect: Option<Suspect>,
    ) -> Result<Self, Trouble> {
        refinement.exclude_all()?;
        let mut picture = Self::new(context, basis);
        let named = basis
            .sights
            .iter()
            .zip(&basis.system.variables)
            .filter(|it| it.0.kind == Kind::Observation);
        let named = Vec::from_iter(named.map(|(sight, variable)| (sight.term, variable.symbol)));
        picture.draw(&subject.system, refinement, &named)?;
        picture.candidates = tableau.map_or(Ok(Vec::new()), |it| it.candidates(refinement))?;
        let hops = |arcs: &[Arc]| {
            arcs.iter().filter_map(|&arc| picture.hop(&subject.system, arc)).collect()
        };
        picture.suspect = suspect.map(|it| [hops(&it.stem), hops(&it.cycle)]);
        picture.events.clone_from(&refinement.events);
        picture.invariant = reached(context, &refinement.graph, &[]);
        Ok(picture)
    }

    /// The reachable states of an abstract system.
    pub(super) fn of_abstraction(
        context: &Context,
        basis: &Basis,
        Abstraction { system: small, links, .. }: &Abstraction,
        recipe: &Recipe,
        launcher: &Launcher,
    ) -> Result<Self, Trouble> {
        let (exprs, problem) = (context.exprs(), Problem::of(small, &[]));
        let recipe = Recipe { most_nodes: recipe.most_nodes, ..Recipe::default() };
        let mut refinement = states::explore(&problem, small.symbols(), &recipe, launcher)?;
        let terms = Vec::from_iter(
            small.symbols().into_iter().zip(links.iter().map(Link::tie)).take(basis.sights.len()),
        );
        let spelled = terms
            .iter()
            .zip(&basis.sights)
            .filter(|it| it.1.kind != Kind::Observation)
            .map(|it| *it.0);
        let mut picture = Self::new(context, basis);
        picture.draw(small, &mut refinement, &Vec::from_iter(spelled))?;
        picture.invariant = reached(context, &refinement.graph, &terms).map(|invariant| {
            let related = &small.variables[terms.len()..];
            let copies = Vec::from_iter(related.iter().map(|it| exprs.copy(it.symbol)));
            let fits = related.iter().map(|it| it.domain.contains(exprs, it.symbol));
            let body = exprs
                .and(fits.chain(links[terms.len()..].iter().map(Link::tie)).chain([invariant]));
            exprs.exists(
                &copies,
                Substitution::zip(exprs, &small.symbols()[terms.len()..], &copies).apply(body),
            )
        });
        Ok(picture)
    }

    fn new(context: &Context, basis: &Basis) -> Self {
        let mut system = context.system.clone();
        for (at, variable) in basis.system.variables.iter().enumerate() {
            if basis.sights.get(at).is_none_or(|sight| sight.kind == Kind::Observation) {
                let counter = VariableId::new(system.variables.len());
                let processes = basis.system.processes.iter().filter(|it| it.counter.index() == at);
                system.processes.extend(processes.map(|it| Process { counter, ..it.clone() }));
                system.variables.push(variable.clone());
            }
        }
        let predicates =
            basis.sights.iter().zip(&basis.links).filter(|it| it.0.kind == Kind::Predicate);
        let (history, predicates) =
            (context.remembered().into(), predicates.map(|it| it.1.tie()).collect());
        let (nodes, events, candidates, suspect, invariant) = Default::default();
        Self { system, history, predicates, nodes, events, candidates, suspect, invariant }
    }

    /// The graph is about `walked`. Each term of `spellings` is shown as the one beside it.
    fn draw(
        &mut self,
        walked: &System,
        refinement: &mut Refinement,
        spellings: &[Fact],
    ) -> Result<(), Trouble> {
        let exprs = &*walked.exprs;
        for number in refinement.graph.reachable() {
            let facts = respelled(&refinement.essentials(number)?, spellings);
            let (node, mut hops) = (&refinement.graph.nodes[number], Vec::new());
            let is_idle = |arc: &Arc| {
                walked
                    .transitions
                    .get(arc.edge - walked.starts.len())
                    .is_some_and(|it| it.command.is_idle() && it.task.is_none())
            };
            for hop in node
                .arcs
                .iter()
                .filter(|arc| !is_idle(arc))
                .filter_map(|&arc| self.hop(walked, arc))
            {
                hops.extend((!hops.contains(&hop)).then_some(hop));
            }
            self.nodes.push(Shown {
                number,
                assertion: exprs
                    .and(facts.into_iter().map(|(term, value)| exprs.equal(term, value))),
                is_initial: refinement.graph.entry.iter().any(|arc| arc.target == Some(number)),
                is_expanded: node.is_expanded,
                may_fail: node.arcs.iter().any(|arc| arc.target.is_none()),
                hops,
            });
        }
        Ok(())
    }

    fn hop(&self, walked: &System, arc: Arc) -> Option<Hop> {
        let step =
            arc.edge.checked_sub(walked.starts.len()).and_then(|at| walked.transitions.get(at));
        let step = step.map(|it| it.name.clone()).unwrap_or_default();
        let is_delay = self
            .system
            .timing
            .as_ref()
            .is_some_and(|it| self.system.transitions[it.tick].name == step);
        Some(Hop { step, is_delay, target: arc.target? })
    }
}

fn respelled(facts: &[Fact], spellings: &[Fact]) -> Vec<Fact> {
    let spelling = |term| spellings.iter().find(|it| it.0 == term).map_or(term, |it| it.1);
    facts.iter().map(|&(term, value)| (spelling(term), value)).collect()
}

/// It is true for all values of the parameters, and says nothing of the past.
fn reached(context: &Context, graph: &Graph, spellings: &[Fact]) -> Option<Expr> {
    let (exprs, mut graph) = (context.exprs(), graph.clone());
    let added = context.system.symbols().split_off(context.own_variables());
    for node in &mut graph.nodes {
        node.facts = respelled(&node.facts, spellings);
        node.facts.retain(|it| !exprs.free_variables([it.0]).iter().any(|it| added.contains(it)));
    }
    let copies = Vec::from_iter(context.parameters().iter().map(|&it| exprs.copy(it)));
    let body = exprs.implies(context.guard(), graph.reached(exprs, 0));
    graph.is_complete().then(|| {
        exprs.forall(&copies, Substitution::zip(exprs, context.parameters(), &copies).apply(body))
    })
}
