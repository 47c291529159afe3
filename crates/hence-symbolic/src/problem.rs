//! A safety question as a control-flow graph, which is a set of linear Horn clauses: is there a path
//! from the entry to the exit?

use std::sync::{Arc, Mutex};

use hence_logic::fol::{Expr, Exprs, Linear, Sort, Substitution, Value};
use hence_model::system::{Command, Failure, System};

#[derive(Debug)]
pub struct Problem {
    pub exprs: Arc<Exprs>,
    pub locations: Vec<Location>,
    pub edges: Vec<Edge>,
    /// Conditions that may make good predicates. They may mention variables that a location lacks.
    pub hints: Vec<Expr>,
    /// Invariants of locations that engines have proved, in the order of their arrival. Each batch
    /// is inductive together with the earlier ones.
    facts: Arc<Mutex<Vec<(usize, Expr)>>>,
}

#[derive(Clone, Debug)]
pub struct Location {
    /// Those that matter here. Locations share their symbols.
    pub variables: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Edge {
    /// `None` for the entry, which has no variables.
    pub source: Option<usize>,
    /// `None` for the exit, which has no variables.
    pub target: Option<usize>,
    /// Picked anew each time. Edges may share their symbols.
    pub choices: Vec<Expr>,
    /// Over the choices and the variables of the source, like `values`.
    pub guard: Expr,
    /// One for each variable of the target.
    pub values: Vec<Expr>,
}

/// An edge, with a value for each of its choices where that can be written down.
#[derive(Clone, Debug)]
pub struct Move {
    pub edge: usize,
    pub choices: Vec<Option<Value>>,
}

#[derive(Clone, Debug)]
pub enum Answer {
    /// Lemmas for each location. With the problem's facts they are `depth`-inductive, and keep the
    /// exit out of reach.
    Safe { lemmas: Vec<Vec<Expr>>, depth: usize },
    /// A path from the entry to the exit.
    Unsafe(Vec<Move>),
}

impl Edge {
    /// See [`Problem::with`].
    pub(crate) fn fix_exit(&mut self, given: &mut Substitution) {
        if self.target.is_none() {
            self.guard = given.apply(self.guard);
        }
    }
}

impl Problem {
    pub fn new(
        exprs: Arc<Exprs>,
        locations: Vec<Location>,
        edges: Vec<Edge>,
        hints: Vec<Expr>,
    ) -> Self {
        Self { exprs, locations, edges, hints, facts: Arc::default() }
    }

    /// With one location, and an edge for each start, transition and failure, in that order.
    pub fn of(system: &System, failures: &[Failure]) -> Self {
        let exprs = &system.exprs;
        let symbols = system.symbols();
        let edge = |source: Option<usize>, command: &Command, target: Option<usize>| {
            let values = target.map(|_| system.result(command)).unwrap_or_default();
            let mut conditions = vec![command.guard];
            conditions.extend(
                command.choices.iter().map(|each| each.domain.contains(exprs, each.symbol)),
            );
            let assigned = command.assignments.iter();
            conditions.extend(
                assigned.map(|&(id, value)| system.variable(id).domain.contains(exprs, value)),
            );
            if target.is_some() && !system.constraints.is_empty() {
                conditions
                    .extend(Substitution::zip(exprs, &symbols, &values).all(&system.constraints));
            }
            // They may speak of uninterpreted functions, of which a step must know.
            conditions.extend(source.iter().flat_map(|_| &system.constraints));
            let choices = command.choices.iter().map(|choice| choice.symbol).collect();
            Edge { source, target, choices, guard: exprs.and(conditions), values }
        };
        let starts = system.starts.iter().map(|start| edge(None, start, Some(0)));
        let steps = system.transitions.iter().map(|each| edge(Some(0), &each.command, Some(0)));
        let exits = failures.iter().map(|failure| edge(Some(0), &failure.command, None));
        let edges = starts.chain(steps).chain(exits).collect();
        let problem = Self::new(
            exprs.clone(),
            vec![Location { variables: symbols }],
            edges,
            system.hints.clone(),
        );
        let domains = system.variables.iter().map(|each| each.domain.contains(exprs, each.symbol));
        problem.publish(domains.flat_map(|bounds| exprs.conjuncts(bounds)).map(|bound| (0, bound)));
        problem
    }

    /// The same with a value for a `parameter` that only the guards of edges to the exit mention. The
    /// two share their facts.
    #[must_use]
    pub fn with(&self, parameter: Expr, value: Expr) -> Self {
        let (mut edges, exprs) = (self.edges.clone(), self.exprs.clone());
        let mut given = Substitution::new(&self.exprs, [(parameter, value)]);
        edges.iter_mut().for_each(|edge| edge.fix_exit(&mut given));
        let (locations, hints, facts) =
            (self.locations.clone(), self.hints.clone(), self.facts.clone());
        Self { exprs, locations, edges, hints, facts }
    }

    /// Whether `edge` looks like a tick: it stays where it is, and adds a chosen amount to a real.
    pub fn is_delay(&self, edge: &Edge) -> bool {
        let exprs = &*self.exprs;
        let drifts = |(&variable, &value): (&Expr, &Expr)| {
            let is_amount = |it: &Expr| exprs.sort(*it) == Sort::Real && edge.choices.contains(it);
            exprs.sort(value) == Sort::Real && {
                let sum = Linear::of(exprs, value);
                sum.coefficient(variable).is_one() && sum.terms.keys().any(is_amount)
            }
        };
        edge.source == edge.target
            && self.variables(edge.target).iter().zip(&edge.values).any(drifts)
    }

    /// The edges that lead to a location, with their numbers.
    pub(crate) fn onward(&self) -> impl Iterator<Item = (usize, &Edge)> {
        self.edges.iter().enumerate().filter(|(_, edge)| edge.target.is_some())
    }

    /// The others.
    pub(crate) fn exits(&self) -> impl Iterator<Item = (usize, &Edge)> {
        self.edges.iter().enumerate().filter(|(_, edge)| edge.target.is_none())
    }

    /// The answer that has these lemmas, each of a location.
    pub(crate) fn safe(
        &self,
        placed: impl IntoIterator<Item = (usize, Expr)>,
        depth: usize,
    ) -> Answer {
        let mut lemmas = vec![Vec::new(); self.locations.len()];
        placed.into_iter().for_each(|(location, lemma)| lemmas[location].push(lemma));
        Answer::Safe { lemmas, depth }
    }

    /// The entry and the exit have none.
    pub fn variables(&self, location: Option<usize>) -> &[Expr] {
        location.map_or(&[], |location| &self.locations[location].variables)
    }

    /// Whether `term` mentions only variables of `location`.
    pub fn is_about(&self, location: usize, term: Expr) -> bool {
        let variables = &self.locations[location].variables;
        self.exprs.free_variables([term]).iter().all(|it| variables.contains(it))
    }

    /// The facts of `location`, as one condition.
    pub fn known(&self, location: usize) -> Expr {
        let facts = self.facts.lock().expect("no user of the facts panics");
        self.exprs.and(facts.iter().filter(|it| it.0 == location).map(|it| it.1))
    }

    /// Turns a condition on the target of `edge` into one on its source and its choices.
    pub fn preimage(&self, edge: &Edge) -> Substitution<'_> {
        Substitution::zip(&self.exprs, self.variables(edge.target), &edge.values)
    }

    /// Adds invariants, each of a location, that are inductive together with those known so far.
    pub fn publish(&self, batch: impl IntoIterator<Item = (usize, Expr)>) {
        let batch: Vec<_> = batch.into_iter().collect();
        let mut facts = self.facts.lock().expect("no user of the facts panics");
        for fact in batch {
            if fact.1 != Expr::TRUE && !facts.contains(&fact) {
                facts.push(fact);
            }
        }
    }

    /// The invariants that have been published, but for the first `seen`.
    pub fn facts(&self, seen: usize) -> Vec<(usize, Expr)> {
        self.facts.lock().expect("no user of the facts panics")[seen..].to_vec()
    }
}
