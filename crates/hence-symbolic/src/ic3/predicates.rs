//! Implicit predicate abstraction. Frames and cubes are made of predicates, so a query on the
//! concrete step is one on the abstract step, and the abstract system is never built.

use hence_logic::fol::{Constraint, Expr, Exprs, Sort, Value};
use hence_solvers::smt::{Solver, Trouble};
use indexmap::IndexSet;

use crate::problem::Problem;

/// Those of each location.
pub(super) struct Predicates(Vec<IndexSet<Expr>>);

impl Predicates {
    /// The Boolean variables, the hints, and the atoms of the edges to the exit.
    pub fn new(problem: &Problem) -> Self {
        let mut predicates = Self(vec![IndexSet::new(); problem.locations.len()]);
        predicates.add_exits(problem);
        let mut given = Vec::new();
        for (index, location) in problem.locations.iter().enumerate() {
            let flags = location.variables.iter().filter(|&&v| problem.exprs.sort(v) == Sort::Bool);
            given.extend(flags.chain(&problem.hints).map(|&each| (index, each)));
        }
        predicates.refine(problem, &given);
        predicates
    }

    pub fn add_exits(&mut self, problem: &Problem) {
        let guards = problem.exits().filter_map(|(_, it)| Some((it.source?, it.guard)));
        self.refine(problem, &Vec::from_iter(guards));
    }

    /// Adds the atoms of conditions on locations, and says whether one was new.
    pub fn refine(&mut self, problem: &Problem, conditions: &[(usize, Expr)]) -> bool {
        let exprs = &problem.exprs;
        let mut has_grown = false;
        for &(location, condition) in conditions {
            for atom in exprs.atoms([condition]) {
                let atom = Constraint::of(exprs, atom).map_or(atom, |each| each.to_expr(exprs));
                let is_known = self.0[location].contains(&opposite(exprs, atom));
                if !is_known && problem.is_about(location, atom) {
                    has_grown |= self.0[location].insert(atom);
                }
            }
        }
        has_grown
    }

    /// The abstract state before the step that the solver has just found.
    pub fn cube(
        &self,
        exprs: &Exprs,
        location: usize,
        solver: &mut Solver,
    ) -> Result<Vec<Expr>, Trouble> {
        let predicates: Vec<Expr> = self.0[location].iter().copied().collect();
        let literal = |(&predicate, value): (&Expr, Option<Value>)| {
            let why = || Trouble::Unknown("the solver's model leaves a predicate open".into());
            let is_true = value.and_then(|value| value.as_bool()).ok_or_else(why)?;
            Ok(if is_true { predicate } else { opposite(exprs, predicate) })
        };
        predicates.iter().zip(solver.values(&predicates)?).map(literal).collect()
    }
}

fn opposite(exprs: &Exprs, predicate: Expr) -> Expr {
    crate::lemma::clause(exprs, &[predicate])
}
