//! The reachable states of a small system, and the meaning of formulas there, by plain graph search.

use hence_logic::fol::Expr;
use hence_logic::{Branching, Extreme, Paths, Window};
use hence_model::Strength;
use hence_model::system::{State, System, random};

pub type Set = Vec<bool>;

pub struct Graph<'a> {
    system: &'a System,
    pub states: Vec<State>,
    /// The first so many states are.
    pub initial: usize,
    /// From each state: the target, and the task.
    pub edges: Vec<Vec<(usize, Option<usize>)>>,
    /// Pairs of conditions on steps: if the first recurs, so must the second.
    fairness: &'a [[Expr; 2]],
    pub fair: Set,
}

type Edge = (usize, usize, Option<usize>);

impl<'a> Graph<'a> {
    pub fn new(system: &'a System, levels: &[Vec<State>], fairness: &'a [[Expr; 2]]) -> Self {
        let (states, initial) = (levels.concat(), levels.first().map_or(0, Vec::len));
        let edges_from = |state: &State| {
            let mut edges = Vec::new();
            for transition in &system.transitions {
                for way in system.successors(state, &transition.command, random::MOST_WAYS).unwrap()
                {
                    edges.push((
                        states.iter().position(|it| *it == way.1).unwrap(),
                        transition.task,
                    ));
                }
            }
            edges
        };
        let edges = states.iter().map(edges_from).collect();
        let mut graph = Self { system, states, initial, edges, fairness, fair: Vec::new() };
        graph.fair = graph.stays(&graph.set(|_| true));
        graph
    }

    fn set(&self, has: impl Fn(usize) -> bool) -> Set {
        (0..self.states.len()).map(has).collect()
    }

    pub fn is_true(&self, condition: Expr, from: usize, to: usize) -> bool {
        let mut valuation = self.system.valuation(&self.states[from]);
        for (variable, value) in self.system.variables.iter().zip(&self.states[to]) {
            valuation.set(variable.next, value.clone().unwrap());
        }
        valuation.truth(condition).unwrap()
    }

    /// The states that lead to `target` by `edges`.
    fn leading(edges: &[Edge], mut target: Set) -> Set {
        while let Some(edge) = edges.iter().find(|edge| target[edge.1] && !target[edge.0]) {
            target[edge.0] = true;
        }
        target
    }

    fn edges_from(&self, sources: &Set) -> Vec<Edge> {
        let all = self.edges.iter().enumerate().filter(|it| sources[it.0]);
        all.flat_map(|(from, edges)| edges.iter().map(move |&(to, task)| (from, to, task)))
            .collect()
    }

    /// Marks the strongly connected components that are fair, and searches the others again without
    /// the edges that ask for what is not there.
    fn mark_cycles(&self, mut edges: Vec<Edge>, marks: &mut Set) {
        while let Some(&(root, ..)) = edges.first() {
            let reversed: Vec<Edge> =
                edges.iter().map(|&(from, to, task)| (to, from, task)).collect();
            let [before, after] =
                [&edges, &reversed].map(|it| Self::leading(it, self.set(|at| at == root)));
            let is_inside = |at: usize| before[at] && after[at];
            let inner: Vec<Edge> =
                edges.iter().copied().filter(|it| is_inside(it.0) && is_inside(it.1)).collect();
            edges.retain(|it| !is_inside(it.0) && !is_inside(it.1));
            let mut kept = inner.clone();
            for &[trigger, response] in self.fairness {
                if !inner.iter().any(|it| self.is_true(response, it.0, it.1)) {
                    kept.retain(|it| !self.is_true(trigger, it.0, it.1));
                }
            }
            for (index, task) in self.system.tasks.iter().enumerate() {
                let is_enabled =
                    |edge: &Edge| self.edges[edge.0].iter().any(|it| it.1 == Some(index));
                let is_owed = task.strength == Strength::Strong || inner.iter().all(is_enabled);
                if is_owed && !inner.iter().any(|it| it.2 == Some(index)) {
                    kept.retain(|edge| !is_enabled(edge));
                }
            }
            match kept.len() == inner.len() {
                true => inner.iter().for_each(|edge| marks[edge.0] = true),
                false => self.mark_cycles(kept, marks),
            }
        }
    }

    /// The states with a fair path that stays `within`.
    fn stays(&self, within: &Set) -> Set {
        let (edges, mut marks) = (self.edges_from(within), self.set(|_| false));
        self.mark_cycles(edges.clone(), &mut marks);
        Self::leading(&edges, marks)
    }

    /// Whether some fair path from this `position` on makes `keep until goal` come out as `wanted`.
    fn has_path(
        &self,
        at: usize,
        position: u64,
        window: Window,
        [keep, goal]: [&Set; 2],
        wanted: bool,
    ) -> bool {
        if !self.fair[at] {
            false
        } else if position >= window.first && goal[at] {
            wanted
        } else if position == window.last || !keep[at] {
            !wanted
        } else {
            self.edges[at]
                .iter()
                .any(|it| self.has_path(it.0, position + 1, window, [keep, goal], wanted))
        }
    }

    fn until(&self, paths: Paths, window: Option<Window>, keep: &Set, goal: &Set) -> Set {
        let is_some = paths == Paths::Some;
        match window {
            Some(window) => {
                self.set(|at| self.has_path(at, 0, window, [keep, goal], is_some) == is_some)
            }
            None if is_some => {
                Self::leading(&self.edges_from(keep), self.set(|at| goal[at] && self.fair[at]))
            }
            None => {
                let never = self.stays(&not(goal));
                let failed = self.set(|at| never[at] || self.fair[at] && !keep[at] && !goal[at]);
                not(&Self::leading(&self.edges_from(&not(goal)), failed))
            }
        }
    }

    pub fn satisfying(&self, formula: &Branching<Expr>, bound: &[Set]) -> Set {
        use Branching::*;
        let (of, all) = (|operand| self.satisfying(operand, bound), self.set(|_| true));
        let successors = |paths: Paths, set: Set, counted: &Set| {
            let is_some = paths == Paths::Some;
            self.set(|at| {
                self.edges[at].iter().any(|it| counted[it.0] && set[it.0] == is_some) == is_some
            })
        };
        let parts = || formula.operands().iter().map(of).collect::<Vec<_>>();
        match formula {
            &Constant(value) => self.set(|_| value),
            &Atom(atom) => self.set(|at| self.is_true(atom, at, at)),
            Not(operand) => not(&of(operand)),
            And(_) | Or(_) | Iff(_) => {
                let parts = parts();
                self.set(|at| match formula {
                    And(_) => parts.iter().all(|part| part[at]),
                    Or(_) => parts.iter().any(|part| part[at]),
                    _ => parts[0][at] == parts[1][at],
                })
            }
            Next(paths, operand) => successors(*paths, of(operand), &self.fair),
            Successors(paths, operand) => successors(*paths, of(operand), &all),
            Eventually(paths, window, goal) => self.until(*paths, *window, &all, &of(goal)),
            Always(paths, window, keep) => {
                let dual = if *paths == Paths::Some { Paths::All } else { Paths::Some };
                not(&self.until(dual, *window, &all, &not(&of(keep))))
            }
            Until(paths, window, pair) => self.until(*paths, *window, &of(&pair[0]), &of(&pair[1])),
            Variable(index) => bound[*index].clone(),
            Fixpoint(extreme, body) => {
                let mut value = self.set(|_| *extreme == Extreme::Greatest);
                loop {
                    let next = self.satisfying(body, &[bound, &[value.clone()]].concat());
                    if std::mem::replace(&mut value, next) == value {
                        return value;
                    }
                }
            }
        }
    }

    pub fn holds(&self, formula: &Branching<Expr>) -> bool {
        let states = self.satisfying(formula, &[]);
        (0..self.initial).all(|at| states[at] || formula.is_ctl() && !self.fair[at])
    }
}

fn not(set: &Set) -> Set {
    set.iter().map(|has| !has).collect()
}
