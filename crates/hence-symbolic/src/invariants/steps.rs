//! The one question that is put to the solver: can this edge lead from here to outside of there?

use hence_logic::fol::{Expr, Exprs, Sort, Substitution, Valuation};
use hence_solvers::smt::{Launcher, Solver, Trouble};

use crate::attempt;
use crate::problem::Problem;

/// The most ticks for one query.
const HARD: u64 = 1_000_000;

/// What a query costs before the solver starts to count.
const OVERHEAD: u64 = 500;

pub enum Reply {
    Yes,
    No,
    Hard,
}

pub struct Steps<'a> {
    pub problem: &'a Problem,
    pub exprs: &'a Exprs,
    launcher: &'a Launcher,
    solver: Solver,
    /// The invariants of each location, which every query assumes.
    known: Vec<Vec<Expr>>,
    /// From a variable to its value after a step.
    primes: Substitution<'a>,
    /// The edge in the solver's outer scope. The inner scope has the rest of the last query.
    loaded: Option<usize>,
    scopes: usize,
    /// The ticks that are left for the current job.
    allowance: u64,
}

pub fn give_up<T>(reason: &str) -> Result<T, Trouble> {
    Err(Trouble::Unknown(reason.into()))
}

impl<'a> Steps<'a> {
    pub fn new(problem: &'a Problem, launcher: &'a Launcher) -> Result<Self, Trouble> {
        let exprs = &*problem.exprs;
        let mut variables: Vec<Expr> =
            problem.locations.iter().flat_map(|location| location.variables.clone()).collect();
        variables.sort();
        variables.dedup();
        Ok(Self {
            problem,
            exprs,
            launcher,
            solver: launcher.start(&problem.exprs)?,
            known: vec![Vec::new(); problem.locations.len()],
            primes: Substitution::new(exprs, variables.iter().map(|&it| (it, exprs.copy(it)))),
            loaded: None,
            scopes: 0,
            allowance: 0,
        })
    }

    pub fn known(&self, location: usize) -> &[Expr] {
        &self.known[location]
    }

    pub fn learn(&mut self, invariants: &[(usize, Expr)]) {
        for &(location, invariant) in invariants {
            if !self.known[location].contains(&invariant) {
                self.known[location].push(invariant);
                self.loaded = None;
            }
        }
    }

    pub fn forget(&mut self) {
        self.known.iter_mut().for_each(Vec::clear);
        self.loaded = None;
    }

    /// Starts a job, which ends as unknown once it has taken this many ticks.
    pub fn allow(&mut self, ticks: u64) {
        self.allowance = ticks;
    }

    /// Accounts for work that asks no solver.
    pub fn work(&mut self, ticks: u64) -> Result<(), Trouble> {
        self.launcher.spent(ticks, 0);
        self.spend(ticks)
    }

    fn spend(&mut self, ticks: u64) -> Result<(), Trouble> {
        self.launcher.budget.poll()?;
        self.allowance = self.allowance.saturating_sub(ticks);
        if self.allowance == 0 { give_up("too much effort") } else { Ok(()) }
    }

    pub fn prime(&mut self, expr: Expr) -> Expr {
        self.primes.apply(expr)
    }

    /// The guard, and that these variables of the target get their values.
    pub fn relation(&mut self, edge: usize, is_wanted: impl Fn(Expr) -> bool) -> Expr {
        let (exprs, edge) = (self.exprs, &self.problem.edges[edge]);
        let pairs = self.problem.variables(edge.target).iter().zip(&edge.values);
        let wanted = pairs.filter(|&(&variable, _)| is_wanted(variable));
        let equations = wanted.map(|(&variable, &value)| exprs.equal(self.prime(variable), value));
        exprs.and([edge.guard].into_iter().chain(equations))
    }

    /// Whether `edge` leads from a state that meets `premise` to one that does not meet `claim`.
    pub fn escapes(&mut self, edge: usize, premise: Expr, claim: Expr) -> Result<Reply, Trouble> {
        if premise == Expr::FALSE || claim == Expr::TRUE {
            return Ok(Reply::No);
        }
        if self.loaded != Some(edge) {
            let relation = self.relation(edge, |_| true);
            let source = self.problem.edges[edge].source;
            let known = source.map_or(Vec::new(), |source| self.known[source].clone());
            self.assume(0, self.exprs.and(known.into_iter().chain([relation])));
            let variables = self.variables_of(edge);
            self.solver.declare(&variables);
            self.loaded = Some(edge);
        }
        let escape = self.exprs.not(self.prime(claim));
        self.assume(1, premise);
        self.solver.assert(escape);
        self.ask(&[])
    }

    /// Replaces the scopes from `depth` on by one that asserts `condition`.
    pub fn assume(&mut self, depth: usize, condition: Expr) {
        (depth..self.scopes).for_each(|_| self.solver.pop());
        self.solver.push();
        self.solver.assert(condition);
        self.scopes = depth + 1;
        self.loaded = self.loaded.filter(|_| depth > 0);
    }

    /// Whether these conditions can be met together with what is assumed.
    pub fn ask(&mut self, conditions: &[Expr]) -> Result<Reply, Trouble> {
        let before = self.solver.ticks();
        let reply = match attempt(self.solver.check_within(conditions, HARD))?.flatten() {
            Some(true) => Reply::Yes,
            Some(false) => Reply::No,
            None => Reply::Hard,
        };
        self.spend(OVERHEAD + self.solver.ticks().saturating_sub(before))?;
        Ok(reply)
    }

    pub fn core(&mut self) -> Result<Vec<Expr>, Trouble> {
        self.solver.core()
    }

    /// After an escape: the values that it gives to `wanted`, which are in terms of the target.
    pub fn arrival(&mut self, wanted: &[Expr]) -> Result<Valuation<'a>, Trouble> {
        let wanted = self.scalars(wanted.to_vec());
        let primed = self.primes.all(&wanted);
        let pairs = wanted.into_iter().zip(self.solver.values(&primed)?);
        Ok(Valuation::new(self.exprs, pairs.filter_map(|(expr, value)| Some((expr, value?)))))
    }

    /// After an escape: the source, the choices, and the target under its primed names.
    pub fn model(&mut self, edge: usize) -> Result<Valuation<'a>, Trouble> {
        let variables = self.variables_of(edge);
        self.solver.model(self.exprs, &variables)
    }

    fn variables_of(&mut self, edge: usize) -> Vec<Expr> {
        let edge = &self.problem.edges[edge];
        let after = self.primes.all(self.problem.variables(edge.target));
        self.scalars([self.problem.variables(edge.source), &edge.choices, &after].concat())
    }

    fn scalars(&self, mut exprs: Vec<Expr>) -> Vec<Expr> {
        exprs.retain(|&expr| !matches!(self.exprs.sort(expr), Sort::Compound(_)));
        exprs
    }
}
