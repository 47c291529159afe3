//! Craig interpolants from any solver, with no proofs: each case of `b`, as projection gives them, is
//! generalised against `a`, and the interpolant rules them all out. The idea is that of Albarghouthi
//! and McMillan, "Beautiful interpolants" (CAV 2013). Beyond linear arithmetic it may not end.

use std::sync::Arc;

use hence_logic::fol::{Expr, Exprs, Value};
use hence_solvers::smt::{Launcher, Solver, Trouble};
use rustc_hash::FxHashSet;

use crate::generalise::{Generaliser, Oracle, loosen};
use crate::project::{observables, project};

pub struct Interpolator {
    exprs: Arc<Exprs>,
    solver: Solver,
}

impl Interpolator {
    pub fn new(exprs: &Arc<Exprs>, launcher: &Launcher) -> Result<Self, Trouble> {
        Ok(Self { exprs: exprs.clone(), solver: launcher.start(exprs)? })
    }

    /// A condition on the variables of both, which follows from `a` and contradicts `b`. `None` if
    /// they do not contradict each other.
    pub fn between(&mut self, a: Expr, b: Expr) -> Result<Option<Expr>, Trouble> {
        Ok(self.clauses(a, b, &[])?.map(|clauses| self.exprs.and(clauses)))
    }

    /// The same as a conjunction, which is made of `guesses` as far as they serve.
    pub fn clauses(
        &mut self,
        a: Expr,
        b: Expr,
        guesses: &[Expr],
    ) -> Result<Option<Vec<Expr>>, Trouble> {
        self.solver.push();
        let clauses = self.separate(a, b, guesses);
        self.solver.pop();
        clauses
    }

    fn separate(
        &mut self,
        a: Expr,
        b: Expr,
        guesses: &[Expr],
    ) -> Result<Option<Vec<Expr>>, Trouble> {
        let exprs = &*self.exprs.clone();
        let shared: FxHashSet<Expr> = exprs.free_variables([a]).into_iter().collect();
        let wanted = observables(exprs, [b]);
        self.solver.declare(&wanted);
        let mut clauses = self.consequences(a, guesses)?;
        while self.solver.check(&[&[b], &clauses[..]].concat())? {
            let mut model = self.solver.model(exprs, &wanted)?;
            let Some(case) = project(exprs, b, &shared, &mut model) else {
                return Err(Trouble::Unknown("no interpolant is known for this theory".into()));
            };
            let mut oracle = Side { solver: &mut self.solver, formula: a };
            let Some(core) = oracle.exclude(&loosen(exprs, &case))? else { return Ok(None) };
            let mut generaliser = Generaliser::new(exprs, &mut oracle, core);
            generaliser.drop_literals(usize::MAX)?;
            generaliser.add_inequalities()?;
            clauses.push(crate::lemma::clause(exprs, &generaliser.cube));
        }
        let needed = self.solver.core()?;
        clauses.retain(|clause| needed.contains(clause));
        Ok(Some(clauses))
    }

    /// Those of `guesses` that follow from `premise`.
    fn consequences(&mut self, premise: Expr, guesses: &[Expr]) -> Result<Vec<Expr>, Trouble> {
        let exprs = &self.exprs;
        let mut kept = guesses.to_vec();
        kept.retain(|&guess| !exprs.has_quantifier(guess));
        while !kept.is_empty()
            && self.solver.check(&[premise, exprs.not(exprs.and(kept.clone()))])?
        {
            let values = self.solver.values(&kept)?;
            let is_true = |(_, value): &(Expr, Option<Value>)| *value == Some(true.into());
            let rest: Vec<Expr> =
                kept.iter().copied().zip(values).filter(is_true).map(|p| p.0).collect();
            kept = if rest.len() < kept.len() { rest } else { Vec::new() };
        }
        Ok(kept)
    }
}

struct Side<'a> {
    solver: &'a mut Solver,
    formula: Expr,
}

impl Oracle for Side<'_> {
    fn exclude(&mut self, cube: &[Expr]) -> Result<Option<Vec<Expr>>, Trouble> {
        if self.solver.check(&[&[self.formula], cube].concat())? {
            return Ok(None);
        }
        let core = self.solver.core()?;
        Ok(Some(cube.iter().copied().filter(|literal| core.contains(literal)).collect()))
    }

    fn witness(&mut self, terms: &[Expr]) -> Result<Vec<Vec<Option<Value>>>, Trouble> {
        Ok(vec![self.solver.values(terms)?])
    }
}
