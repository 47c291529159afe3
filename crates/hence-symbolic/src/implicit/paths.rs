//! The paths of a predicate abstraction, which is never computed.

use hence_logic::fol::{Expr, Sort};
use hence_solvers::smt::{Launcher, Trouble};

use crate::problem::Problem;
use crate::unroll::{Frame, Naming, Step, Unrolling, trace};

/// An unrolling in which each step may start from any state that has the same location and the same
/// truth of each predicate as the state where the step before it ended.
pub(super) struct AbstractPaths<'a> {
    problem: &'a Problem,
    pub unrolling: Unrolling<'a>,
    /// Each with its location.
    predicates: Vec<(usize, Expr)>,
    /// Stands for the clauses by which states differ. More predicates make them too strong.
    simple: Expr,
}

impl<'a> AbstractPaths<'a> {
    pub fn new(problem: &'a Problem, launcher: &Launcher, first: Frame) -> Result<Self, Trouble> {
        let unrolling = Unrolling::new(problem, launcher, first)?;
        let simple = problem.exprs.variable("simple", Sort::Bool);
        Ok(Self { problem, unrolling, predicates: Vec::new(), simple })
    }

    /// `predicates` has all the earlier ones first.
    pub fn refine(&mut self, predicates: &[(usize, Expr)]) {
        let news = &predicates[self.predicates.len()..];
        let Unrolling { solver, frames, steps, .. } = &mut self.unrolling;
        for (step, next) in steps.iter().zip(&frames[1..]) {
            solver.assert(alike(self.problem, &step.after, next, news));
        }
        if !news.is_empty() {
            self.simple = self.problem.exprs.variable("simple", Sort::Bool);
        }
        self.predicates.extend(news);
    }

    pub fn extend(&mut self) {
        let step = self.unrolling.last().step(self.problem, self.problem.onward(), Naming::Folded);
        let mut next = step.after.clone();
        next.terms.iter_mut().for_each(|(&own, term)| *term = self.problem.exprs.copy(own));
        self.unrolling.solver.assert(alike(self.problem, &step.after, &next, &self.predicates));
        self.unrolling.solver.declare(&next.terms.values().copied().collect::<Vec<_>>());
        self.unrolling.push(step, next);
    }

    /// The abstract states in the solver's model, each with its location.
    pub fn states(&mut self, exit: Option<&Step>) -> Result<Vec<(usize, Expr)>, Trouble> {
        let exprs = &*self.problem.exprs;
        let Unrolling { solver, frames, steps, .. } = &mut self.unrolling;
        let path = trace(solver, &steps.iter().chain(exit).collect::<Vec<_>>())?;
        let places = path.iter().map(|branch| branch.source).chain(path.last().map(|b| b.target));
        let mut states = Vec::new();
        for (frame, place) in frames.iter().zip(places) {
            let Some(location) = place else { continue };
            let own = self.predicates.iter().filter(|(at, _)| *at == location);
            let own: Vec<Expr> = own.map(|&(_, predicate)| predicate).collect();
            let values = solver.values(&frame.instance(exprs).all(&own))?;
            let literals = own.into_iter().zip(values).filter_map(|(predicate, value)| {
                Some(exprs.equal(predicate, exprs.bool(value?.as_bool()?)))
            });
            states.push((location, exprs.and(literals)));
        }
        Ok(states)
    }

    /// Whether there is a path, to `exit` if one is given, on which no abstract state comes twice.
    /// That two states differ is only said once a model has them equal (Eén and Sörensson, 2003).
    pub fn has_simple_path(&mut self, exit: Option<&Step>) -> Result<bool, Trouble> {
        let exprs = &*self.problem.exprs;
        let wanted = [self.simple, exit.map_or(Expr::TRUE, |exit| exit.formula)];
        while self.unrolling.solver.check(&wanted)? {
            let states = self.states(exit)?;
            let frames = &self.unrolling.frames[self.unrolling.frames.len() - states.len()..];
            let mut clauses = Vec::new();
            for (late, state) in states.iter().enumerate() {
                let Some(early) = states[..late].iter().rposition(|s| s == state) else { continue };
                let is_in = |at: usize| frames[at].is_at(Some(state.0));
                let own: Vec<_> =
                    self.predicates.iter().copied().filter(|(at, _)| *at == state.0).collect();
                let same = alike(self.problem, &frames[early], &frames[late], &own);
                clauses.push(exprs.not(exprs.and([is_in(early), is_in(late), same])));
            }
            if clauses.is_empty() {
                return Ok(true);
            }
            self.unrolling.solver.assert(exprs.implies(self.simple, exprs.and(clauses)));
        }
        Ok(false)
    }
}

/// That the predicates of where `a` is have the same truth in both frames.
fn alike(problem: &Problem, a: &Frame, b: &Frame, predicates: &[(usize, Expr)]) -> Expr {
    let exprs = &*problem.exprs;
    let (mut first, mut second) = (a.instance(exprs), b.instance(exprs));
    exprs.and(predicates.iter().filter_map(|&(location, predicate)| {
        let here = *a.places.get(&Some(location))?;
        Some(exprs.implies(here, exprs.equal(first.apply(predicate), second.apply(predicate))))
    }))
}
