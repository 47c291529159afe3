//! One step of a problem in a solver, for asking what can arrive at a location.
//!
//! There are no next-state variables. A condition on the target becomes its preimage under each edge,
//! so that a variable which an edge leaves alone, or which nobody asks about, costs nothing.

use hence_logic::fol::{Expr, Op, Sort, Substitution, Value};
use hence_solvers::smt::{Launcher, Solver, Trouble};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::problem::Problem;

pub(crate) struct Image<'a> {
    problem: &'a Problem,
    pub solver: Solver,
    /// For each location, that the step starts there.
    sources: Vec<Expr>,
    arrivals: FxHashMap<Option<usize>, Arrival<'a>>,
    /// Variables that stand for large values.
    names: FxHashMap<Expr, Expr>,
}

struct Arrival<'a> {
    /// That one of the ways is taken.
    flag: Expr,
    ways: Vec<Way<'a>>,
    conditions: FxHashMap<Expr, Expr>,
}

struct Way<'a> {
    edge: usize,
    taken: Expr,
    preimage: Substitution<'a>,
}

impl<'a> Image<'a> {
    /// Each `attempt` sets the solver up differently, since what one never finishes another may.
    pub fn new(problem: &'a Problem, launcher: &Launcher, attempt: u32) -> Result<Self, Trouble> {
        let mut solver = launcher.start(&problem.exprs)?;
        solver.tune("smt.random_seed", attempt);
        if attempt % 2 == 1 {
            solver.tune("smt.arith.solver", 2);
        }
        solver.tune("smt.relevancy", 0);
        solver.push();
        let flag = |_| problem.exprs.variable("source", Sort::Bool);
        let sources = problem.locations.iter().map(flag).collect();
        Ok(Self {
            problem,
            solver,
            sources,
            arrivals: FxHashMap::default(),
            names: FxHashMap::default(),
        })
    }

    /// Forgets all assertions, and with them what the solver has kept of earlier queries.
    pub fn clear(&mut self) {
        self.solver.pop();
        self.solver.push();
        self.arrivals.clear();
    }

    /// That `condition` holds before the step, if that starts at `location`.
    pub fn before(&self, location: usize, condition: Expr) -> Expr {
        self.problem.exprs.implies(self.sources[location], condition)
    }

    /// That the step ends at `target`.
    pub fn arrives(&mut self, target: Option<usize>) -> Expr {
        self.arrival(target).flag
    }

    /// That `condition` holds after a step that ends at `target`.
    pub fn after(&mut self, target: Option<usize>, condition: Expr) -> Expr {
        let exprs = &self.problem.exprs;
        let Arrival { ways, conditions, .. } = self.arrival(target);
        *conditions.entry(condition).or_insert_with(|| {
            let mut cases = IndexMap::<Expr, Vec<Expr>>::new();
            for way in ways {
                cases.entry(way.preimage.apply(condition)).or_default().push(way.taken);
            }
            match cases.first() {
                Some((&only, _)) if cases.len() == 1 => only,
                _ => {
                    exprs.and(cases.into_iter().map(|(each, by)| exprs.implies(exprs.or(by), each)))
                }
            }
        })
    }

    /// After a satisfiable query: the edge by which it arrives at `target`.
    pub fn edge(&mut self, target: Option<usize>) -> Result<usize, Trouble> {
        let way = self.way(target)?;
        Ok(self.arrival(target).ways[way].edge)
    }

    /// After a satisfiable query: the values of `terms` at `target`, and if the step is a loop, their
    /// values before it.
    pub fn values(
        &mut self,
        target: Option<usize>,
        terms: &[Expr],
    ) -> Result<Vec<Vec<Option<Value>>>, Trouble> {
        let way = self.way(target)?;
        let problem = self.problem;
        let way = &mut self.arrival(target).ways[way];
        let mut wanted = way.preimage.all(terms);
        if problem.edges[way.edge].source == target {
            wanted.extend(terms);
        }
        Ok(self.solver.values(&wanted)?.chunks(terms.len().max(1)).map(<[_]>::to_vec).collect())
    }

    fn way(&mut self, target: Option<usize>) -> Result<usize, Trouble> {
        let flags: Vec<Expr> = self.arrival(target).ways.iter().map(|way| way.taken).collect();
        if flags.len() == 1 {
            return Ok(0);
        }
        let taken = self.solver.values(&flags)?.iter().position(|each| *each == Some(true.into()));
        taken.ok_or_else(|| Trouble::Failed("its model takes no step".into()))
    }

    fn arrival(&mut self, target: Option<usize>) -> &mut Arrival<'a> {
        let Self { problem, solver, sources, arrivals, names } = self;
        let exprs = &*problem.exprs;
        arrivals.entry(target).or_insert_with(|| {
            let mut ways = Vec::new();
            for (index, edge) in problem.edges.iter().enumerate().filter(|e| e.1.target == target) {
                let mut parts = vec![edge.guard];
                parts.extend(edge.source.map(|location| sources[location]));
                let mut values = edge.values.clone();
                let is_plain = |&part: &Expr| {
                    matches!(exprs.op(part), Op::Add | Op::Multiply)
                        || exprs.operands(part).is_empty()
                };
                for value in &mut values {
                    if !exprs.subexpressions([*value]).iter().all(is_plain) {
                        let name = || exprs.variable("value", exprs.sort(*value));
                        let name = *names.entry(*value).or_insert_with(name);
                        parts.push(exprs.equal(name, std::mem::replace(value, name)));
                    }
                }
                let taken = exprs.variable("taken", Sort::Bool);
                solver.assert(exprs.implies(taken, exprs.and(parts)));
                solver.declare(&[&edge.choices, problem.variables(edge.source)].concat());
                let preimage = Substitution::zip(exprs, problem.variables(target), &values);
                ways.push(Way { edge: index, taken, preimage });
            }
            let flag = exprs.or(ways.iter().map(|way| way.taken));
            Arrival { flag, ways, conditions: FxHashMap::default() }
        })
    }
}
