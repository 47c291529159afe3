//! Interpolation-based model checking (McMillan, "Interpolation and SAT-based model checking", CAV
//! 2003).
//!
//! An interpolant between a step from the states found so far and the paths of at most k steps to the
//! exit over-approximates the successors, and stays clear of the exit. When the interpolants bring
//! nothing new, their union is an inductive invariant. When they stray too near to the exit, the
//! search starts again with a larger k, after bounded model checking has ruled out a real path.
//!
//! It ends on every finite system. On others the interpolants may count up for ever.

use hence_logic::fol::Expr;
use hence_solvers::smt::{Launcher, Solver, Trouble};

use crate::interpolant::Interpolator;
use crate::problem::{Answer, Problem};
use crate::unroll::{Frame, Naming, Unrolling};

pub(crate) fn run(problem: &Problem, launcher: &Launcher) -> Result<Answer, Trouble> {
    let mut paths = Unrolling::new(problem, launcher, Frame::entry())?;
    let mut search = Search {
        problem,
        solver: launcher.start(&problem.exprs)?,
        interpolator: Interpolator::new(&problem.exprs, launcher)?,
    };
    let mut bound = 0;
    loop {
        while paths.steps.len() < bound + 2 {
            launcher.budget.poll()?;
            paths.learn();
            if let Some(exit) = paths.exit()? {
                return Ok(Answer::Unsafe(paths.moves(&exit)?));
            }
            paths.extend();
        }
        match search.approximate(bound)? {
            Ending::Closed(lemmas) => return Ok(Answer::Safe { lemmas, depth: 1 }),
            Ending::Strayed { steps } => bound += steps.max(1),
        }
    }
}

enum Ending {
    /// With an invariant for each location.
    Closed(Vec<Vec<Expr>>),
    /// No real path to the exit is shorter than the bound and these steps.
    Strayed { steps: usize },
}

struct Search<'a> {
    problem: &'a Problem,
    solver: Solver,
    interpolator: Interpolator,
}

impl Search<'_> {
    /// Over-approximates the reachable states by ones that are more than `bound` steps from an exit.
    fn approximate(&mut self, bound: usize) -> Result<Ending, Trouble> {
        let (problem, exprs) = (self.problem, &*self.problem.exprs);
        let facts = problem.facts(0);
        let mut reached = vec![Expr::FALSE; problem.locations.len()];
        let mut dangers = vec![None; reached.len()];
        let (mut frame, mut frontier) = (Frame::entry(), Expr::TRUE);
        for steps in 0.. {
            let mut news = Vec::new();
            for (location, known) in reached.iter_mut().enumerate() {
                let edges = problem.onward().filter(|(_, edge)| edge.target == Some(location));
                let step = frame.step(problem, edges, Naming::Fresh);
                let image = exprs.and([frontier, step.formula, step.after.meets(exprs, &facts)]);
                let image = step.after.original(exprs).apply(image);
                if !self.is_satisfiable(exprs.and([image, exprs.not(*known)]))? {
                    continue;
                }
                let danger =
                    *dangers[location].get_or_insert_with(|| self.danger(location, bound, &facts));
                let Some(interpolant) = self.interpolator.between(image, danger)? else {
                    return Ok(Ending::Strayed { steps });
                };
                *known = exprs.or([*known, interpolant]);
                news.push((location, interpolant));
            }
            if news.is_empty() {
                break;
            }
            frame = Frame::anywhere(problem, news.iter().map(|&(location, _)| location));
            frontier = exprs.and([frame.meets(exprs, &news), frame.meets(exprs, &facts)]);
        }
        Ok(Ending::Closed(reached.into_iter().map(|states| exprs.conjuncts(states)).collect()))
    }

    /// That at most `bound` steps lead from the variables of `location` to where an exit is taken.
    fn danger(&self, location: usize, bound: usize, facts: &[(usize, Expr)]) -> Expr {
        let (problem, exprs) = (self.problem, &*self.problem.exprs);
        let first = Frame::anywhere(problem, [location].into_iter());
        let (mut frame, mut moments) = (first.clone(), Vec::new());
        for remaining in (0..=bound).rev() {
            let exit = frame.step(problem, problem.exits(), Naming::Folded);
            let edges = problem.onward().filter(|_| remaining > 0);
            let step = frame.step(problem, edges, Naming::Folded);
            moments.push((frame.meets(exprs, facts), exit.formula, step.formula));
            frame = step.after;
        }
        let paths = moments.into_iter().rev().fold(Expr::FALSE, |later, (known, exit, step)| {
            exprs.and([known, exprs.or([exit, exprs.and([step, later])])])
        });
        first.original(exprs).apply(paths)
    }

    fn is_satisfiable(&mut self, formula: Expr) -> Result<bool, Trouble> {
        if formula == Expr::FALSE {
            return Ok(false);
        }
        self.solver.push();
        self.solver.assert(formula);
        let answer = self.solver.check(&[]);
        self.solver.pop();
        answer
    }
}
