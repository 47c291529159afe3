//! Bounded model checking and k-induction of a predicate abstraction that is never computed (Tonetta,
//! "Abstract model checking without computing the abstraction", FM 2009).
//!
//! Between two steps the state may change, as long as no predicate does (`paths`). An abstract path
//! to the exit is either real, or the atoms of its interpolants become predicates. An abstraction is
//! finite, so k-induction over simple paths ends on each one; but refinement may go on for ever.
//!
//! Simple paths can be far longer than the shortest ones, and then the proof takes too long.
//!
//! A bound on simple paths is not something that an auditor can check by induction. So once an
//! abstraction is known to be safe, IC3 spells out an inductive invariant from its predicates.

mod paths;

use hence_logic::fol::Expr;
use hence_solvers::smt::{Launcher, Trouble};
use indexmap::IndexSet;

use crate::bmc::nothing_found;
use crate::problem::{Answer, Move, Problem};
use crate::unroll::{Frame, Refutation, Refuter};
use paths::AbstractPaths;

pub(crate) fn bmc(problem: &Problem, launcher: &Launcher) -> Result<Answer, Trouble> {
    let mut base = Base::new(problem, launcher)?;
    loop {
        launcher.budget.poll()?;
        if let Some(path) = base.search()? {
            return Ok(Answer::Unsafe(path));
        }
        if base.paths.unrolling.has_ended()? {
            return Err(nothing_found());
        }
        base.paths.extend();
    }
}

pub(crate) fn induction(problem: &Problem, launcher: &Launcher) -> Result<Answer, Trouble> {
    let mut base = Base::new(problem, launcher)?;
    let anywhere = Frame::anywhere(problem, 0..problem.locations.len());
    let mut step = AbstractPaths::new(problem, launcher, anywhere)?;
    let hypothesis = crate::induction::safety(problem, &mut step.unrolling.solver)?;
    loop {
        launcher.budget.poll()?;
        if let Some(path) = base.search()? {
            return Ok(Answer::Unsafe(path));
        }
        // A shortest abstract path to the exit is simple, and has more states than were just tried.
        // So it starts like a path of the first kind, and ends like one of the second.
        base.paths.extend();
        step.refine(&base.predicates());
        step.unrolling.learn();
        let exit = step.unrolling.step_to_exit();
        if !base.paths.has_simple_path(None)? || !step.has_simple_path(Some(&exit))? {
            return certify(problem, launcher, &base.predicates());
        }
        let is_safe = step.unrolling.last().meets(&problem.exprs, &hypothesis);
        step.unrolling.solver.assert(is_safe);
        step.extend();
    }
}

/// An inductive invariant, given that the abstraction by `predicates` is safe.
fn certify(
    problem: &Problem,
    launcher: &Launcher,
    predicates: &[(usize, Expr)],
) -> Result<Answer, Trouble> {
    let hints = predicates.iter().map(|&(_, predicate)| predicate).collect();
    let (locations, edges) = (problem.locations.clone(), problem.edges.clone());
    let guided = Problem::new(problem.exprs.clone(), locations, edges, hints);
    guided.publish(problem.facts(0));
    crate::ic3::with_predicates(&guided, launcher)
}

/// The abstract paths from the entry, and their refinement.
struct Base<'a> {
    problem: &'a Problem,
    paths: AbstractPaths<'a>,
    refuter: Refuter<'a>,
    predicates: IndexSet<(usize, Expr)>,
}

impl<'a> Base<'a> {
    fn new(problem: &'a Problem, launcher: &Launcher) -> Result<Self, Trouble> {
        let paths = AbstractPaths::new(problem, launcher, Frame::entry())?;
        let refuter = Refuter::new(problem, launcher)?;
        let mut base = Self { problem, paths, refuter, predicates: IndexSet::new() };
        let everywhere = 0..problem.locations.len();
        let hints = everywhere.flat_map(|at| problem.hints.iter().map(move |&hint| (at, hint)));
        let guards = problem.exits().filter_map(|(_, edge)| Some((edge.source?, edge.guard)));
        base.refine(hints.chain(guards));
        Ok(base)
    }

    fn predicates(&self) -> Vec<(usize, Expr)> {
        self.predicates.iter().copied().collect()
    }

    /// Takes the atoms of conditions as predicates of their locations. Says if any was new.
    fn refine(&mut self, conditions: impl IntoIterator<Item = (usize, Expr)>) -> bool {
        let (exprs, known) = (&*self.problem.exprs, self.predicates.len());
        for (location, condition) in conditions {
            let variables = self.problem.variables(Some(location));
            // This leaves out quantifiers too, of which a solver gives no truth.
            let fits = |&atom: &Expr| {
                let is_own = |part| exprs.as_variable(part).is_none() || variables.contains(&part);
                exprs.subexpressions([atom]).into_iter().all(is_own)
            };
            let atoms = exprs.atoms([condition]).into_iter().filter(fits);
            self.predicates.extend(atoms.map(|atom| (location, atom)));
        }
        self.paths.refine(&self.predicates());
        self.predicates.len() > known
    }

    /// A real path to the exit of the present length. If there is none, neither is there an abstract
    /// one any more.
    fn search(&mut self) -> Result<Option<Vec<Move>>, Trouble> {
        self.paths.unrolling.learn();
        while let Some(exit) = self.paths.unrolling.exit()? {
            let states = self.paths.states(Some(&exit))?;
            let interpolants = match self.refuter.refute(&states)? {
                Refutation::Real(path) => return Ok(Some(path)),
                Refutation::Spurious(interpolants) => interpolants,
            };
            let has_new_facts = self.paths.unrolling.learn();
            if !self.refine(interpolants) && !has_new_facts {
                return Err(Trouble::Unknown("refinement finds no new predicate".into()));
            }
        }
        Ok(None)
    }
}
