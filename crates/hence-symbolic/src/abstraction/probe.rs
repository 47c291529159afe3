//! The questions that an abstraction asks of a solver. Where that gives up, the answer allows for more.

use std::sync::Arc;

use hence_logic::fol::{Expr, Exprs, Sort};
use hence_solvers::smt::{Launcher, Solver, Trouble};
use rustc_hash::FxHashMap;

/// For one query.
const TICKS: u64 = 4_000_000;

/// For each term, its value if that is known.
pub type Monomial = Vec<Option<Expr>>;

/// It remembers its answers.
pub struct Probe {
    exprs: Arc<Exprs>,
    solver: Solver,
    answers: FxHashMap<(Expr, Vec<Expr>, usize), Vec<Monomial>>,
    /// How often it has asked the solver.
    pub calls: usize,
}

/// What one query gives.
enum Sample {
    None,
    Values(Vec<Expr>),
    Unknown,
}

impl Probe {
    pub fn new(exprs: &Arc<Exprs>, launcher: &Launcher) -> Result<Self, Trouble> {
        let (solver, answers) = (launcher.start(exprs)?, FxHashMap::default());
        Ok(Self { exprs: exprs.clone(), solver, answers, calls: 0 })
    }

    pub fn is_possible(&mut self, condition: Expr) -> Result<bool, Trouble> {
        Ok(!self.cases(condition, &[], 1)?.is_empty())
    }

    /// The value of `condition` wherever `context` is true, if it has only one there.
    pub fn truth(&mut self, context: Expr, condition: Expr) -> Result<Option<bool>, Trouble> {
        if let known @ Some(_) = self.exprs.as_bool(condition) {
            return Ok(known);
        }
        for value in [true, false] {
            let opposite = self.exprs.signed(condition, !value);
            if !self.is_possible(self.exprs.and([context, opposite]))? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// The values that `terms` can have together where `context` is true. If there are more than `most`, it
    /// gives one monomial, which takes at most two queries for each predicate.
    pub fn cases(
        &mut self,
        context: Expr,
        terms: &[Expr],
        most: usize,
    ) -> Result<Vec<Monomial>, Trouble> {
        let exprs = self.exprs.clone();
        let known = |&term: &Expr| exprs.is_literal(term).then_some(term);
        let open = Vec::from_iter(terms.iter().copied().filter(|it| known(it).is_none()));
        let cases = match context {
            Expr::FALSE => Vec::new(),
            Expr::TRUE if open.is_empty() => vec![Vec::new()],
            _ if let Some(cases) = self.answers.get(&(context, open.clone(), most)) => {
                cases.clone()
            }
            _ => {
                self.solver.push();
                self.solver.assert(context);
                let cases = self.ask(&open, most);
                self.solver.pop();
                self.answers.entry((context, open, most)).or_insert(cases?).clone()
            }
        };
        let whole = |case: Monomial| {
            let mut found = case.into_iter();
            terms.iter().map(|it| known(it).or_else(|| found.next().flatten())).collect()
        };
        Ok(cases.into_iter().map(whole).collect())
    }

    fn ask(&mut self, terms: &[Expr], most: usize) -> Result<Vec<Monomial>, Trouble> {
        let exprs = &*self.exprs.clone();
        // A solver gives no value to a quantifier.
        let name = |&term: &Expr| {
            if !exprs.has_quantifier(term) {
                return term;
            }
            let name = exprs.variable("observed", exprs.sort(term));
            self.solver.assert(exprs.equal(name, term));
            name
        };
        let terms = Vec::from_iter(terms.iter().map(name));
        self.solver.declare(&terms);
        let all_are = |values: &[Option<Expr>]| {
            exprs.and(terms.iter().zip(values).filter_map(|(&a, &b)| Some(exprs.equal(a, b?))))
        };
        let (mut cases, mut others) = (Vec::<Monomial>::new(), Vec::new());
        // Once there are too many, one case has what they all agree on.
        let mut is_merged = false;
        loop {
            let values = match self.sample(&others, &terms)? {
                Sample::None => return Ok(cases),
                Sample::Values(values) => values,
                Sample::Unknown => return Ok(vec![self.one_by_one(&terms)?]),
            };
            cases.push(values.into_iter().map(Some).collect());
            is_merged |= cases.len() > most;
            if is_merged {
                let agreed = |at: usize| {
                    cases[0][at].filter(|_| cases.iter().all(|it| it[at] == cases[0][at]))
                };
                cases = vec![(0..terms.len()).map(agreed).collect()];
            }
            others.push(exprs.not(all_are(&cases[cases.len() - 1])));
            if others.contains(&Expr::FALSE) {
                return Ok(cases);
            }
        }
    }

    fn sample(&mut self, conditions: &[Expr], terms: &[Expr]) -> Result<Sample, Trouble> {
        Ok(match self.check(conditions)? {
            Some(false) => Sample::None,
            None => Sample::Unknown,
            Some(true) => {
                let values = terms.iter().zip(self.solver.values(terms)?);
                let literals =
                    values.map(|(&term, it)| self.exprs.literal(&it?, self.exprs.sort(term)));
                literals.collect::<Option<_>>().map_or(Sample::Unknown, Sample::Values)
            }
        })
    }

    /// Graf and Saïdi's two proofs for each predicate, which need no model.
    fn one_by_one(&mut self, terms: &[Expr]) -> Result<Monomial, Trouble> {
        let mut monomial = vec![None; terms.len()];
        for (&term, known) in terms.iter().zip(&mut monomial) {
            for value in [true, false] {
                if known.is_none()
                    && self.exprs.sort(term) == Sort::Bool
                    && self.check(&[self.exprs.signed(term, !value)])? == Some(false)
                {
                    *known = Some(self.exprs.bool(value));
                }
            }
        }
        Ok(monomial)
    }

    fn check(&mut self, conditions: &[Expr]) -> Result<Option<bool>, Trouble> {
        self.calls += 1;
        match self.solver.check_within(conditions, TICKS) {
            Err(Trouble::Unknown(_)) => Ok(None),
            answer => answer,
        }
    }
}
