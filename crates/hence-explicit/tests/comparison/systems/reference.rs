//! The plainest possible model checker for systems, on their plain interpreter.

use hence_logic::fol::Expr;
use hence_logic::{Formula, Prefix, Word};
use hence_model::Strength;
use hence_model::system::random::{MOST_WAYS, fails};
use hence_model::system::{Claim, Command, Failure, State, System};
use rustc_hash::FxHashMap;

use crate::graph::{Demand, Graph, explore, has_cycle};

pub struct Reference<'a> {
    system: &'a System,
    /// Breadth first, after a `None` from which the starts lead.
    states: Vec<Option<State>>,
    /// Each edge has the task of its transition.
    steps: Graph<Option<usize>>,
}

impl<'a> Reference<'a> {
    /// `None` if there are more than `most` states.
    pub fn new(system: &'a System, most: usize) -> Option<Self> {
        let (states, steps) = explore(None, most, |state: &Option<State>| {
            let commands: Vec<(&Command, _)> = match state {
                None => system.starts.iter().map(|start| (start, None)).collect(),
                Some(_) => system.transitions.iter().map(|it| (&it.command, it.task)).collect(),
            };
            let state = state.clone().unwrap_or_else(|| system.no_state());
            let results = |(command, task)| {
                let ways = system.successors(&state, command, MOST_WAYS).unwrap();
                ways.into_iter().map(move |(_, next)| (Some(next), task))
            };
            commands.into_iter().flat_map(results).collect()
        })?;
        Some(Self { system, states, steps })
    }

    pub fn count(&self) -> u64 {
        self.states.len() as u64 - 1
    }

    /// The fewest transitions that lead to a failure.
    pub fn distance(&self, failures: &[Failure]) -> Option<usize> {
        let is_bad = |it: &Option<State>| it.iter().any(|it| fails(self.system, it, failures));
        let parent = |&node: &usize| {
            (0..node).find(|&source| self.steps[source].iter().any(|edge| edge.0 == node))
        };
        Some(std::iter::successors(Some(self.states.iter().position(is_bad)?), parent).count() - 2)
    }

    pub fn holds(&self, claim: &Claim) -> bool {
        match claim {
            Claim::Safe(failures) => self.distance(failures).is_none(),
            Claim::Temporal(formula) => {
                let mut parts = self.system.assumptions.clone();
                parts.push(Formula::prefix(Prefix::Not, formula.clone()));
                !self.has_run(&Formula::And(parts))
            }
            Claim::Branching(_) | Claim::Extended(_) | Claim::NonZeno | Claim::Unsupported(_) => {
                unreachable!("the generator writes none")
            }
        }
    }

    /// By pair of states with a step between them, the atoms that are true of it.
    fn letters(&self, formula: &Formula<Expr>) -> FxHashMap<(usize, usize), Vec<Expr>> {
        let letter = |(source, target): (usize, usize)| {
            let mut valuation = self.system.valuation(self.states[source].as_ref().unwrap());
            let after = self.states[target].iter().flatten().flatten();
            for (variable, value) in self.system.variables.iter().zip(after) {
                valuation.set(variable.next, value.clone());
            }
            let atoms = formula.atoms().into_iter().copied();
            ((source, target), atoms.filter(|&atom| valuation.truth(atom).unwrap()).collect())
        };
        let pairs = |source: usize| self.steps[source].iter().map(move |edge| (source, edge.0));
        (1..self.states.len()).flat_map(pairs).map(letter).collect()
    }

    fn has_run(&self, formula: &Formula<Expr>) -> bool {
        let letters = &self.letters(formula);
        let is_true = |pair, condition: &Formula<Expr>| {
            let atom = |atom: &Expr, _| letters[&pair].contains(atom);
            Word { length: 1, loop_start: None }.satisfies(condition, &atom).unwrap()
        };
        hence_temporal::translate(formula, &|| false).unwrap().iter().any(|part| {
            let places = &part.automaton.states;
            let (nodes, graph) =
                &explore((0, 0), usize::MAX, |&(source, place): &(usize, usize)| {
                    let mut edges = Vec::new();
                    for pair in self.steps[source].iter().map(|edge| (source, edge.0)) {
                        if source == 0 {
                            edges.push(((pair.1, 0), None));
                        } else {
                            let open =
                                places[place].edges.iter().filter(|it| is_true(pair, &it.guard));
                            edges.extend(open.map(|edge| ((pair.1, edge.target), Some(pair))));
                        }
                    }
                    edges
                })
                .unwrap();
            // The labels of a translation may speak of the step, so each edge becomes a node.
            let (edges, graph) = &explore((0, None), usize::MAX, |&(node, _): &(usize, _)| {
                graph[node].iter().map(|&edge| (edge, ())).collect()
            })
            .unwrap();
            let holds = move |at: usize, label| edges[at].1.is_some_and(|it| is_true(it, label));
            let mut demands =
                vec![Demand::new(|_| true, |at, _| places[nodes[edges[at].0].1].accepting)];
            for goal in &part.justice {
                demands.push(Demand::new(|_| true, move |at, _| holds(at, goal)));
            }
            for [premise, goal] in &part.compassion {
                demands
                    .push(Demand::new(move |at| holds(at, premise), move |at, _| holds(at, goal)));
            }
            for (task, declared) in self.system.tasks.iter().enumerate() {
                let has = move |at: usize, is_taken: bool| {
                    edges[at].1.is_some_and(|(source, target)| {
                        let mut own = self.steps[source].iter().filter(|it| it.1 == Some(task));
                        own.any(|edge| !is_taken || edge.0 == target)
                    })
                };
                let weak = declared.strength == Strength::Weak;
                demands.push(Demand::fair(
                    weak,
                    move |at| has(at, false),
                    move |at, _| has(at, true),
                ));
            }
            has_cycle(graph, &demands)
        })
    }
}
