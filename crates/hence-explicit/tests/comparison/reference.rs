//! The plainest possible model checker, on the plain interpreter. It shares no code with the engine
//! but the translation of formulas, which has its own tests.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use hence_logic::{Formula, Prefix, Term, Word};
use hence_model::{Fairness, Interpreter, Mark, Program, Requirement, State, Strength, Task, Unit};

/// Each node's edges, with their targets.
type Graph<E> = Vec<Vec<(usize, E)>>;
/// The tasks of a step by process and by transition, the first move's actor first.
type Tasks = [Vec<Task>; 2];

pub struct Reference<'a> {
    interpreter: Interpreter<'a>,
    pub states: Vec<State>,
    steps: Graph<Tasks>,
    fails: bool,
}

fn explore<N: Clone + Eq + Hash, E>(
    start: N,
    most: usize,
    mut next: impl FnMut(&N) -> Vec<(N, E)>,
) -> Option<(Vec<N>, Graph<E>)> {
    let (mut nodes, mut numbers, mut graph) =
        (vec![start.clone()], HashMap::from([(start, 0)]), Vec::new());
    while graph.len() < nodes.len() && nodes.len() <= most {
        let edges = next(&nodes[graph.len()]).into_iter().map(|(target, label)| {
            let number = *numbers.entry(target.clone()).or_insert(nodes.len());
            nodes.extend((number == nodes.len()).then_some(target));
            (number, label)
        });
        graph.push(edges.collect());
    }
    (nodes.len() <= most).then_some((nodes, graph))
}

impl<'a> Reference<'a> {
    /// `None` if there are more than `most` states.
    pub fn new(program: &'a Program, most: usize) -> Option<Self> {
        let interpreter = Interpreter::new(program);
        let (mut fails, mut work) = (false, 0);
        let (states, steps) = explore(interpreter.initial().unwrap(), most, |state| {
            // Every way through a step counts, since each may have its own tasks.
            let mut steps = Vec::new();
            explore((state.clone(), Tasks::default()), usize::MAX, |(here, tasks)| {
                if here.control.is_none() && !tasks[0].is_empty() {
                    steps.push((here.clone(), tasks.clone()));
                    return Vec::new();
                }
                work += 1;
                if work > 8 * most {
                    return Vec::new();
                }
                let take = |next: hence_model::Move| {
                    let effect = interpreter.apply(here, next);
                    fails |= !effect.as_ref().is_ok_and(|effect| effect.failed.is_none());
                    let mut tasks = tasks.clone();
                    for (tasks, unit) in tasks.iter_mut().zip([Unit::Process, Unit::Transition]) {
                        tasks.extend(next.sides().map(|side| interpreter.task(here, side, unit)));
                        let others: BTreeSet<Task> = tasks.drain(1..).collect();
                        tasks.extend(others);
                    }
                    Some(((effect.ok()?.state, tasks), ()))
                };
                interpreter.moves(here).into_iter().filter_map(take).collect()
            });
            steps
        })?;
        (work <= 8 * most).then_some(Self { interpreter, states, steps, fails })
    }

    pub fn holds(&self, requirement: &Requirement, fairness: Option<Fairness>) -> bool {
        match requirement {
            Requirement::Assertions => !self.fails,
            Requirement::NoDeadlock => {
                !self.states.iter().any(|state| self.interpreter.is_deadlock(state))
            }
            Requirement::Temporal(formula) => {
                let negation = Formula::prefix(Prefix::Not, formula.clone());
                hence_temporal::translate(&negation, &|| false).unwrap().iter().all(|part| {
                    let states = &part.automaton.states;
                    let (nodes, graph) = self.product(0, |state, &place| {
                        let open = states[place]
                            .edges
                            .iter()
                            .filter(|edge| self.is_true(state, &edge.guard));
                        open.map(|edge| edge.target).collect()
                    });
                    let set = |formula| {
                        nodes.iter().map(|&(state, _)| self.is_true(state, formula)).collect()
                    };
                    let mut pairs = vec![(
                        vec![true; nodes.len()],
                        nodes.iter().map(|&(_, place)| states[place].accepting).collect(),
                    )];
                    pairs.extend(
                        part.justice.iter().map(|goal| (vec![true; nodes.len()], set(goal))),
                    );
                    pairs.extend(
                        part.compassion.iter().map(|[premise, goal]| (set(premise), set(goal))),
                    );
                    !self.has_fair_cycle(&nodes, &graph, &pairs, fairness)
                })
            }
            Requirement::Automaton(_) => unreachable!("the generator writes no automata"),
            Requirement::Never(template) => {
                let mut caught = false;
                let (nodes, graph) = self.product(
                    self.interpreter.observer(&self.states[0], *template).unwrap(),
                    |state, observer| {
                        let observed = self.interpreter.observe(
                            &self.states[state],
                            self.steps[state].is_empty(),
                            observer,
                        );
                        caught |= observed.violation.is_some();
                        observed.next
                    },
                );
                let accepting = nodes.iter().map(|(state, observer)| {
                    self.interpreter.location(observer).marks.contains(&Mark::Accept)
                        || self.interpreter.is_marked(&self.states[*state], Mark::Accept)
                });
                !caught
                    && !self.has_fair_cycle(
                        &nodes,
                        &graph,
                        &[(vec![true; nodes.len()], accepting.collect())],
                        fairness,
                    )
            }
        }
    }

    fn is_true(&self, state: usize, formula: &Formula<Term>) -> bool {
        let atom = |&atom: &Term, _| {
            self.interpreter.holds(&self.states[state], self.steps[state].is_empty(), atom).unwrap()
        };
        Word { length: 1, loop_start: None }.satisfies(formula, &atom).unwrap()
    }

    fn product<P: Clone + Eq + Hash>(
        &self,
        start: P,
        mut next: impl FnMut(usize, &P) -> Vec<P>,
    ) -> (Vec<(usize, P)>, Graph<Option<&Tasks>>) {
        let pair = |(state, place): &(usize, P)| {
            let mut steps: Vec<_> =
                self.steps[*state].iter().map(|(target, tasks)| (*target, Some(tasks))).collect();
            steps.extend(steps.is_empty().then_some((*state, None)));
            let with = |place: P| {
                steps
                    .clone()
                    .into_iter()
                    .map(move |(target, tasks)| ((target, place.clone()), tasks))
            };
            next(*state, place).into_iter().flat_map(with).collect()
        };
        explore((0, start), usize::MAX, pair).unwrap()
    }

    /// The greatest set of nodes in which each has a successor, and each that asks for something can
    /// reach an edge that supplies it, is empty unless there is a fair cycle.
    fn has_fair_cycle<P>(
        &self,
        nodes: &[(usize, P)],
        graph: &Graph<Option<&Tasks>>,
        pairs: &[(Vec<bool>, Vec<bool>)],
        fairness: Option<Fairness>,
    ) -> bool {
        let mut sources = vec![Vec::new(); nodes.len()];
        graph.iter().enumerate().for_each(|(node, edges)| {
            edges.iter().for_each(|&(target, _)| sources[target].push(node))
        });
        let unit = fairness.map_or(0, |fairness| usize::from(fairness.unit == Unit::Transition));
        let enabled = |node: usize, task| {
            self.steps[nodes[node].0].iter().any(|(_, tasks)| tasks[unit][0] == task)
        };
        let tasks: BTreeSet<Task> = self
            .steps
            .iter()
            .flatten()
            .filter(|_| fairness.is_some())
            .map(|(_, tasks)| tasks[unit][0])
            .collect();
        let weak = fairness.is_some_and(|fairness| fairness.strength == Strength::Weak);

        let mut alive = vec![true; nodes.len()];
        let restrict = |alive: &mut Vec<bool>,
                        asks: &dyn Fn(usize) -> bool,
                        supplies: &dyn Fn(usize, Option<&Tasks>) -> bool| {
            let has_edge = |&node: &usize| {
                graph[node].iter().any(|&(target, tasks)| alive[target] && supplies(node, tasks))
            };
            let mut pending: Vec<usize> = (0..nodes.len()).filter(has_edge).collect();
            let mut reaches = vec![false; nodes.len()];
            while let Some(node) = pending.pop() {
                if alive[node] && !std::mem::replace(&mut reaches[node], true) {
                    pending.extend(&sources[node]);
                }
            }
            (0..nodes.len()).for_each(|node| alive[node] &= reaches[node] || !asks(node));
        };
        loop {
            let before = alive.clone();
            for (asks, supplies) in pairs {
                restrict(&mut alive, &|node| asks[node], &|node, _| supplies[node]);
            }
            for &task in &tasks {
                let taken =
                    |tasks: Option<&Tasks>| tasks.is_some_and(|tasks| tasks[unit].contains(&task));
                restrict(&mut alive, &|node| weak || enabled(node, task), &|node, tasks| {
                    taken(tasks) || weak && !enabled(node, task)
                });
            }
            if alive == before {
                return alive.contains(&true);
            }
        }
    }
}
