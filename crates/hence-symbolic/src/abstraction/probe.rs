//! The questions that an abstraction asks of a solver. Where that gives up, the answer allows for more.
//!
//! A solver is slow to find a model of a quantifier, and often quick to refute one. So each quantifier is taken for a
//! flag while cases are sought, and is put back only for a short attempt to rule a case out.

use std::sync::Arc;

use hence_logic::fol::{Expr, Exprs, Sort, Substitution};
use hence_solvers::smt::{Launcher, Solver, Trouble};
use rustc_hash::FxHashMap;

use super::queues::Queues;
use crate::attempt;

/// For one query.
const TICKS: u64 = 4_000_000;
const TICKS_WITH_QUANTIFIERS: u64 = 150_000;

/// For each term, its value if that is known.
pub type Monomial = Vec<Option<Expr>>;

/// It remembers its answers.
pub struct Probe {
    exprs: Arc<Exprs>,
    solver: Solver,
    queues: Queues,
    answers: FxHashMap<(Expr, Vec<Expr>, usize), Vec<Monomial>>,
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
        Ok(Self { exprs: exprs.clone(), solver, queues: Queues::default(), answers })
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
                let cases = self.ask(context, &open, most);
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

    fn ask(
        &mut self,
        context: Expr,
        terms: &[Expr],
        most: usize,
    ) -> Result<Vec<Monomial>, Trouble> {
        let exprs = &*self.exprs.clone();
        let (context, terms) = self.queues.blurred(exprs, context, terms);
        let mut quantifiers = exprs.outer_atoms(terms.iter().copied().chain([context]));
        quantifiers.retain(|&it| !exprs.bound_by(it).is_empty());
        let flags =
            Vec::from_iter(quantifiers.iter().map(|_| exprs.variable("quantifier", Sort::Bool)));
        let meanings = exprs.and(flags.iter().zip(&quantifiers).map(|(&a, &b)| exprs.equal(a, b)));
        let mut relaxed = Substitution::zip(exprs, &quantifiers, &flags);
        let terms = relaxed.all(&terms);
        self.solver.assert(relaxed.apply(context));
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
            let case = Vec::from_iter(values.into_iter().map(Some));
            if self.is_refuted(meanings, all_are(&case))? {
                others.push(exprs.not(all_are(&case)));
                continue;
            }
            cases.push(case);
            is_merged |= cases.len() > most;
            if is_merged {
                let agreed = |at: usize| {
                    cases[0][at].filter(|_| cases.iter().all(|it| it[at] == cases[0][at]))
                };
                cases = vec![(0..terms.len()).map(agreed).collect()];
            }
            others.push(exprs.not(all_are(&cases[cases.len() - 1])));
        }
    }

    fn is_refuted(&mut self, quantifiers: Expr, case: Expr) -> Result<bool, Trouble> {
        if quantifiers == Expr::TRUE {
            return Ok(false);
        }
        self.solver.push();
        self.solver.assert(self.exprs.and([quantifiers, case]));
        let answer = self.check(&[], TICKS_WITH_QUANTIFIERS);
        self.solver.pop();
        Ok(answer? == Some(false))
    }

    fn sample(&mut self, conditions: &[Expr], terms: &[Expr]) -> Result<Sample, Trouble> {
        if conditions.contains(&Expr::FALSE) {
            return Ok(Sample::None);
        }
        Ok(match self.check(conditions, TICKS)? {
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
                    && self.check(&[self.exprs.signed(term, !value)], TICKS)? == Some(false)
                {
                    *known = Some(self.exprs.bool(value));
                }
            }
        }
        Ok(monomial)
    }

    fn check(&mut self, conditions: &[Expr], ticks: u64) -> Result<Option<bool>, Trouble> {
        Ok(attempt(self.solver.check_within(conditions, ticks))?.flatten())
    }
}
