//! Evidence on whether time can diverge from every reachable state, as questions of safety.
//!
//! It can just if some fixed positive time can pass from each, since then it can do so again and again.
//! The auditor trusts these constructions.

use hence_logic::fol::{Expr, Sort, Substitution};

use crate::system::{Choice, Command, Domain, Failure, System, Variable, VariableId};

/// Transitions in a row, each with its choices in terms of the state before the first.
pub type Escape = Vec<(usize, Vec<Expr>)>;

/// From each reachable state, one of the `ways` can be taken and lasts for `gain` at least.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Escapes {
    /// A real that depends only on constants.
    pub gain: Expr,
    pub ways: Vec<Escape>,
}

/// How a path ends for good: in a set from which no path lasts for `bound`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Timelock {
    pub set: Vec<Expr>,
    /// A real that depends only on constants.
    pub bound: Expr,
    /// What the lemmas call the clock that [`System::timed_from`] adds.
    pub stopwatch: Expr,
    /// They show that, and are inductive over `depth` steps.
    pub lemmas: Vec<Expr>,
    pub depth: usize,
}

impl System {
    /// That `way` can be taken, and lasts for `gain`. Its ticks may be approximate.
    pub fn escapes_by(&self, way: &[(usize, Vec<Expr>)], gain: Expr) -> Expr {
        let (exprs, mut duration) = (&*self.exprs, self.exprs.number(0, Sort::Real));
        let steps = way.iter().map(|(transition, choices)| (*transition, &choices[..]));
        let (conditions, _) = self.in_a_row(steps, |transition, here| {
            if let Some(delay) = self.delay_of(transition) {
                duration = exprs.add(duration, here.apply(delay));
            }
        });
        exprs.and(conditions.into_iter().chain([exprs.at_most(gain, duration)]))
    }

    /// If no reachable state has this failure, time can diverge from each. An error says what does not
    /// fit the system.
    pub fn lack_of(&self, Escapes { gain, ways }: &Escapes) -> Result<Failure, String> {
        let exprs = &*self.exprs;
        let fits = |(transition, terms): &(usize, Vec<Expr>)| {
            self.are_choices_of(*transition, terms) && self.are_about_states(terms.iter().copied())
        };
        if !ways.iter().flatten().all(fits) {
            return Err("a step is not in the model, or has the wrong choices".into());
        }
        let exact = self.without_approximation();
        let is_positive = self.is_a_length(*gain)?;
        let cases = ways.iter().map(|way| exact.as_ref().unwrap_or(self).escapes_by(way, *gain));
        let failure = Failure::unless(exprs, exprs.and([is_positive, exprs.or(cases)]), None);
        Ok(Failure { message: "no known way lets time pass".into(), ..failure })
    }

    /// The system that starts anywhere in `set` and has one more clock, and the failure that this
    /// reaches `bound`.
    pub fn timed_from(&self, set: &[Expr], bound: Expr) -> Result<(Self, Failure), String> {
        let (exprs, is_positive) = (&*self.exprs, self.is_a_length(bound)?);
        if !self.are_about_states(set.iter().copied())
            || set.iter().any(|&it| exprs.sort(it) != Sort::Bool)
        {
            return Err("the set is no condition on states".into());
        }
        let any =
            |it: &Variable| Choice { symbol: exprs.copy(it.symbol), domain: Domain::default() };
        let choices = Vec::from_iter(self.variables.iter().map(any));
        let values = Vec::from_iter(choices.iter().map(|it| it.symbol));
        let guard = exprs.and(Substitution::zip(exprs, &self.symbols(), &values).all(set));
        let assignments = (0..).map(VariableId::new).zip(values).collect();
        let mut timed =
            Self { starts: vec![Command { choices, guard, assignments }], ..self.clone() };
        let stopwatch = timed.add_clock(&self.stopwatch_name());
        let is_early =
            exprs.and([is_positive, exprs.less(timed.variable(stopwatch).symbol, bound)]);
        Ok((
            timed,
            Failure { message: "time goes on".into(), ..Failure::unless(exprs, is_early, None) },
        ))
    }

    pub fn stopwatch_name(&self) -> String {
        format!("elapsed.{}", self.variables.len())
    }

    /// That `length` is positive. It must be a constant real of a clocked system.
    fn is_a_length(&self, length: Expr) -> Result<Expr, String> {
        if self.timing.is_none() || !self.is_constant(length, Sort::Real) {
            return Err("its time is no constant".into());
        }
        Ok(self.exprs.less(self.exprs.number(0, Sort::Real), length))
    }
}
