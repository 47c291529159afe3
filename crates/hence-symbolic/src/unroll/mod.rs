//! The paths of a [`Problem`] as a formula that grows by a step at a time.
//!
//! A step has only the edges that can be reached in so many steps. It says that whatever place the
//! path is at, some edge led there. So a path is read from a model backwards, and nothing has to say
//! that edges exclude each other.

mod frame;
mod refute;

use hence_logic::fol::Expr;
use hence_solvers::smt::{Launcher, Solver, Trouble};

use crate::problem::{Move, Problem};
pub(crate) use frame::{Branch, Frame, Naming, Step};
pub(crate) use refute::{Refutation, Refuter};

/// A solver that knows the paths of one length.
pub(crate) struct Unrolling<'a> {
    problem: &'a Problem,
    pub solver: Solver,
    /// One more than there are steps: each step starts from the frame of its number.
    pub frames: Vec<Frame>,
    pub steps: Vec<Step>,
    facts: Vec<(usize, Expr)>,
}

impl<'a> Unrolling<'a> {
    pub fn new(problem: &'a Problem, launcher: &Launcher, first: Frame) -> Result<Self, Trouble> {
        let mut solver = launcher.start(&problem.exprs)?;
        solver.tune("smt.relevancy", 0);
        solver.assert(problem.exprs.or(first.places.values().copied()));
        Ok(Self { problem, solver, frames: vec![first], steps: Vec::new(), facts: Vec::new() })
    }

    pub fn last(&self) -> &Frame {
        self.frames.last().expect("there is a first frame")
    }

    /// Takes up the facts that have been published since the last call, and says if there were any.
    pub fn learn(&mut self) -> bool {
        let news = self.problem.facts(self.facts.len());
        for frame in self.frames.iter().filter(|_| !news.is_empty()) {
            self.solver.assert(frame.meets(&self.problem.exprs, &news));
        }
        self.facts.extend(&news);
        !news.is_empty()
    }

    /// Makes the paths one step longer. From then on the shorter ones are no models.
    pub fn extend(&mut self) {
        let step = self.last().step(self.problem, self.problem.onward(), Naming::Folded);
        let next = step.after.clone();
        self.push(step, next);
    }

    /// Adds a step from the last frame. The step after it will start from `next`.
    pub fn push(&mut self, step: Step, next: Frame) {
        self.solver.declare(&step.unknowns());
        self.solver.assert(step.formula);
        self.solver.assert(next.meets(&self.problem.exprs, &self.facts));
        self.steps.push(step);
        self.frames.push(next);
    }

    /// From the last frame. It is not asserted.
    pub fn step_to_exit(&mut self) -> Step {
        let exit = self.last().step(self.problem, self.problem.exits(), Naming::Folded);
        self.solver.declare(&exit.unknowns());
        exit
    }

    /// The same, if it can be taken. The solver then has a model.
    pub fn exit(&mut self) -> Result<Option<Step>, Trouble> {
        let exit = self.step_to_exit();
        if exit.formula != Expr::FALSE && self.solver.check(&[exit.formula])? {
            return Ok(Some(exit));
        }
        Ok(None)
    }

    /// After an exit that cannot be taken: whether that is because no path is this long.
    pub fn has_ended(&mut self) -> Result<bool, Trouble> {
        let is_due = self.steps.len() >= 8 && self.steps.len().is_power_of_two();
        // Finding a long path can be harder than the search itself, so this gets little time.
        Ok(self.last().places.is_empty()
            || is_due && self.solver.check_within(&[], 200_000)? == Some(false))
    }

    /// The path in the solver's model, which ends with `exit`.
    pub fn moves(&mut self, exit: &Step) -> Result<Vec<Move>, Trouble> {
        let steps: Vec<&Step> = self.steps.iter().chain([exit]).collect();
        let branches = trace(&mut self.solver, &steps)?;
        moves(&mut self.solver, &branches)
    }
}

/// A branch of each step, such that they form a path in the solver's model.
pub(crate) fn trace<'s>(
    solver: &mut Solver,
    steps: &[&'s Step],
) -> Result<Vec<&'s Branch>, Trouble> {
    let all = steps.iter().flat_map(|step| &step.branches);
    let mut values = solver.values(&all.map(|branch| branch.taken).collect::<Vec<_>>())?;
    let mut path: Vec<&Branch> = Vec::new();
    for step in steps.iter().rev() {
        let taken = values.split_off(values.len() - step.branches.len());
        let found = step.branches.iter().zip(taken).find(|(branch, taken)| {
            *taken == Some(true.into()) && path.last().is_none_or(|n| n.source == branch.target)
        });
        path.push(found.ok_or_else(|| Trouble::Failed("its model is no path".into()))?.0);
    }
    path.reverse();
    Ok(path)
}

/// The branches with their choices in the solver's model.
pub(crate) fn moves(solver: &mut Solver, path: &[&Branch]) -> Result<Vec<Move>, Trouble> {
    let choices: Vec<Expr> = path.iter().flat_map(|branch| &branch.choices).copied().collect();
    let mut values = solver.values(&choices)?.into_iter();
    let fill = |branch: &&Branch| Move {
        edge: branch.edge,
        choices: values.by_ref().take(branch.choices.len()).collect(),
    };
    Ok(path.iter().map(fill).collect())
}
