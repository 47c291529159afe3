//! The plainest possible model checker, on the plain interpreter. It shares no code with the engine
//! but the translation of formulas, which has its own tests.

use std::collections::BTreeSet;
use std::hash::Hash;

use hence_logic::{Formula, Prefix, Term, Word};
use hence_model::{Fairness, Interpreter, Mark, Program, Requirement, State, Strength, Task, Unit};

use crate::graph::{Demand, Graph, explore, has_cycle};

/// The tasks of a step by process and by transition, the first move's actor first.
type Tasks = [Vec<Task>; 2];

pub struct Reference<'a> {
    interpreter: Interpreter<'a>,
    pub states: Vec<State>,
    steps: Graph<Tasks>,
    fails: bool,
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

    fn has_fair_cycle<P>(
        &self,
        nodes: &[(usize, P)],
        graph: &Graph<Option<&Tasks>>,
        pairs: &[(Vec<bool>, Vec<bool>)],
        fairness: Option<Fairness>,
    ) -> bool {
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

        let conditions =
            pairs.iter().map(|(asks, supplies)| Demand::new(|at| asks[at], |at, _| supplies[at]));
        let turns = tasks.into_iter().map(|task| {
            let taken =
                move |_, tasks: &Option<&Tasks>| tasks.is_some_and(|it| it[unit].contains(&task));
            Demand::fair(weak, move |node| enabled(node, task), taken)
        });
        has_cycle(graph, &Vec::from_iter(conditions.chain(turns)))
    }
}
