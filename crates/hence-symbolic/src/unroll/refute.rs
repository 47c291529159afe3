//! Whether an abstract path is real, and if not, why: a sequence interpolant (Henzinger, Jhala,
//! Majumdar and McMillan, "Abstractions from proofs", POPL 2004).

use hence_logic::fol::Expr;
use hence_solvers::smt::{Launcher, Solver, Trouble};

use super::{Frame, Naming, Step, moves, trace};
use crate::interpolant::Interpolator;
use crate::problem::{Move, Problem};

#[derive(Debug)]
pub(crate) enum Refutation {
    Real(Vec<Move>),
    /// A condition for each abstract state, with its location. The first is true after the entry.
    /// A step from a state that meets a condition and its abstract state makes the next one true;
    /// from the last, there is no step to the exit. The problem's facts are taken for granted.
    Spurious(Vec<(usize, Expr)>),
}

/// Checks abstract paths. It keeps its solvers from one to the next.
pub(crate) struct Refuter<'a> {
    problem: &'a Problem,
    solver: Solver,
    interpolator: Interpolator,
}

impl<'a> Refuter<'a> {
    pub fn new(problem: &'a Problem, launcher: &Launcher) -> Result<Self, Trouble> {
        let solver = launcher.start(&problem.exprs)?;
        Ok(Self { problem, solver, interpolator: Interpolator::new(&problem.exprs, launcher)? })
    }

    /// `path` has the locations between the entry and the exit, each with a condition on its
    /// variables. Any edges between those locations may be taken.
    pub fn refute(&mut self, path: &[(usize, Expr)]) -> Result<Refutation, Trouble> {
        self.refute_along(path, None)
    }

    /// The same along given `edges`. If there are only as many as states, the path ends in its last state.
    pub fn refute_along(
        &mut self,
        path: &[(usize, Expr)],
        edges: Option<&[usize]>,
    ) -> Result<Refutation, Trouble> {
        let (steps, parts) = self.unroll(path, edges);
        self.solver.push();
        let result = self.decide(path, &steps, &parts);
        self.solver.pop();
        result
    }

    /// The real path along `edges`, if there is one.
    pub fn follow(
        &mut self,
        path: &[(usize, Expr)],
        edges: &[usize],
    ) -> Result<Option<Vec<Move>>, Trouble> {
        let (steps, parts) = self.unroll(path, Some(edges));
        self.solver.push();
        let result = self.real(&steps, &parts);
        self.solver.pop();
        result
    }

    fn unroll(&self, path: &[(usize, Expr)], given: Option<&[usize]>) -> (Vec<Step>, Vec<Expr>) {
        let exprs = &*self.problem.exprs;
        let facts = self.problem.facts(0);
        let (mut steps, mut parts) = (Vec::<Step>::new(), Vec::new());
        let (mut frame, mut state) = (Frame::entry(), Expr::TRUE);
        for (at, next) in path.iter().map(Some).chain([None]).enumerate() {
            let known = exprs.and([frame.meets(exprs, &facts), state]);
            if given.is_some_and(|edges| edges.len() == at) {
                parts.push(known);
                break;
            }
            let target = next.map(|&(location, _)| location);
            let edges = self.problem.edges.iter().enumerate();
            let edges = edges.filter(|(index, edge)| {
                edge.target == target && given.is_none_or(|it| it[at] == *index)
            });
            let step = frame.step(self.problem, edges, Naming::Fresh);
            parts.push(exprs.and([known, step.formula]));
            frame = step.after.clone();
            state = frame.meets(exprs, next.copied().as_slice());
            steps.push(step);
        }
        (steps, parts)
    }

    fn real(&mut self, steps: &[Step], parts: &[Expr]) -> Result<Option<Vec<Move>>, Trouble> {
        steps.iter().for_each(|step| self.solver.declare(&step.unknowns()));
        if !self.solver.check(parts)? {
            return Ok(None);
        }
        let branches = trace(&mut self.solver, &steps.iter().collect::<Vec<_>>())?;
        moves(&mut self.solver, &branches).map(Some)
    }

    /// Each part is a step with what is known of the state before it.
    fn decide(
        &mut self,
        path: &[(usize, Expr)],
        steps: &[Step],
        parts: &[Expr],
    ) -> Result<Refutation, Trouble> {
        let exprs = &*self.problem.exprs;
        if let Some(moves) = self.real(steps, parts)? {
            return Ok(Refutation::Real(moves));
        }
        let core = self.solver.core()?;
        let needed = |&part: &Expr| if core.contains(&part) { part } else { Expr::TRUE };
        let parts: Vec<Expr> = parts.iter().map(needed).collect();

        let (mut known, mut interpolants) = (Expr::TRUE, Vec::new());
        for (index, &(location, _)) in path.iter().enumerate() {
            let before = exprs.and([known, parts[index]]);
            known = match (before, exprs.and(parts[index + 1..].iter().copied())) {
                (Expr::TRUE | Expr::FALSE, _) => before,
                (_, Expr::TRUE) => Expr::FALSE,
                (_, rest) => self.interpolator.between(before, rest)?.ok_or_else(|| {
                    Trouble::Unknown("a path cannot be refuted one step at a time".into())
                })?,
            };
            interpolants.push((location, steps[index].after.original(exprs).apply(known)));
        }
        Ok(Refutation::Spurious(interpolants))
    }
}
