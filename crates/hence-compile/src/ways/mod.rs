//! Commands without choices.
//!
//! A command becomes several *ways*, each with one result at most. A choice that an equation fixes
//! is replaced by its value, a disjunction that hides such equations is split, and only what is left
//! is tried value by value. Where there are too many values, a few are tried, and one more way marks
//! the states in which the others might be taken. `terms` makes code of what is left.

mod choices;
mod terms;

use hence_logic::fol::{Expr, Exprs, Op, Sort, Substitution, Value};
use hence_model::system::{Choice, Command, State, Step, System, VariableId};
use rustc_hash::FxHashSet;

use choices::Analysis;
pub use terms::{MACHINE, Obstacle, Translator};

/// How many values are tried of a command's first few choices that have too many, and of the others.
const SAMPLES: [usize; 3] = [9, 5, 3];
const FEWEST_SAMPLES: usize = 2;

#[derive(Clone, Debug)]
pub struct Way {
    /// The index of its command.
    pub command: usize,
    /// Includes that the result is a state.
    pub guard: Expr,
    pub assignments: Vec<(VariableId, Expr)>,
    /// The value of each choice of the command, in terms of the state before it.
    pub choices: Vec<Expr>,
    /// Stands for the ways that were left out, none of which can be taken where its guard is false.
    pub is_gap: bool,
}

impl Way {
    /// The step that it is in this state, and the result.
    pub fn take(&self, system: &System, state: &[Option<Value>]) -> (Step, State) {
        let mut before = system.valuation(state);
        let choices = self.choices.iter().map(|&choice| before.value(choice)).collect();
        let mut next = state.to_vec();
        self.assignments.iter().for_each(|&(id, value)| next[id.index()] = before.value(value));
        (Step { command: self.command, choices }, next)
    }

    /// With a way of another factor of the same start.
    pub fn and(&self, exprs: &Exprs, other: &Self) -> Self {
        // A start reads no variable, so a choice that is still one is the other's to make.
        let made = |(&own, &other): (&Expr, &Expr)| exprs.as_variable(own).map_or(own, |_| other);
        Self {
            command: self.command,
            guard: exprs.and([self.guard, other.guard]),
            assignments: [&self.assignments[..], &other.assignments].concat(),
            choices: self.choices.iter().zip(&other.choices).map(made).collect(),
            is_gap: self.is_gap || other.is_gap,
        }
    }
}

/// The variables to which a guard plainly leaves one value, each with that.
pub(crate) fn demands(exprs: &Exprs, guard: Expr) -> Vec<(Expr, Expr)> {
    let demand = |part: Expr| match (exprs.op(part), exprs.operands(part)) {
        (Op::Not, &[inner]) => (inner, Expr::FALSE),
        (Op::Equal, &[a, b]) if exprs.is_literal(b) => (a, b),
        _ => (part, Expr::TRUE),
    };
    let all = exprs.conjuncts(guard).into_iter().map(demand);
    all.filter(|&(it, _)| exprs.as_variable(it).is_some()).collect()
}

/// Splitting the commands took more than the effort allowed.
pub struct TooMany;

pub struct Splitter<'a> {
    system: &'a System,
    exprs: &'a Exprs,
    /// How many more parts of expressions it may copy.
    effort: usize,
}

/// A way that may still have choices.
#[derive(Clone)]
pub struct Draft<'a> {
    pub way: Way,
    pub open: Vec<&'a Choice>,
    /// How many choices were sampled.
    pub sampled: usize,
}

impl<'a> Splitter<'a> {
    pub fn new(system: &'a System, effort: usize) -> Self {
        Self { system, exprs: &system.exprs, effort }
    }

    /// For transitions and failures.
    pub fn split<'c>(
        &mut self,
        commands: impl Iterator<Item = &'c Command>,
    ) -> Result<Vec<Way>, TooMany> {
        let mut ways = Vec::new();
        for (index, command) in commands.enumerate() {
            ways.extend(self.ways(self.draft(index, command, false))?);
        }
        Ok(ways)
    }

    pub fn ways(&mut self, draft: Draft) -> Result<Vec<Way>, TooMany> {
        let (mut ways, mut pending, mut seen) = (Vec::new(), vec![draft], FxHashSet::default());
        while let Some(draft) = pending.pop() {
            let way = &draft.way;
            if way.guard == Expr::FALSE {
                continue;
            } else if !draft.open.is_empty() {
                pending.extend(self.refine(draft)?.into_iter().rev());
            } else if seen.insert((way.guard, way.assignments.clone(), way.is_gap)) {
                ways.push(draft.way);
            }
        }
        Ok(ways)
    }

    pub fn draft<'c>(&self, index: usize, command: &'c Command, is_start: bool) -> Draft<'c> {
        let (system, exprs) = (self.system, self.exprs);
        let mut assignments = command.assignments.clone();
        assignments.retain(|&(id, value)| system.variable(id).symbol != value);
        let pairs = assignments.iter().map(|&(id, value)| (system.variable(id).symbol, value));
        let mut after = Substitution::new(exprs, pairs);
        let constraints = system.constraints.iter().filter_map(|&constraint| {
            Some(after.apply(constraint)).filter(|&image| is_start || image != constraint)
        });
        let domains = assignments
            .iter()
            .map(|&(id, value)| system.variable(id).domain.contains(exprs, value));
        let guard = exprs.and([command.guard].into_iter().chain(domains).chain(constraints));
        let choices = command.choices.iter().map(|choice| choice.symbol).collect();
        let way = Way { command: index, guard, assignments, choices, is_gap: false };
        Draft { way, open: command.choices.iter().collect(), sampled: 0 }
    }

    /// Drafts that have the same results between them, and are nearer to being ways.
    fn refine<'c>(&mut self, mut draft: Draft<'c>) -> Result<Vec<Draft<'c>>, TooMany> {
        let exprs = self.exprs;
        let values = draft.way.assignments.iter().map(|&(_, value)| value);
        let analysis = Analysis::new(exprs, &draft.open, draft.way.guard, values);
        let mut charge = |copies: usize| {
            let cost = copies.saturating_mul(analysis.size() + draft.way.choices.len());
            self.effort.checked_sub(cost).map(|left| self.effort = left).ok_or(TooMany)
        };
        let mut fixed = analysis.solutions();
        let unused = draft.open.iter().filter(|choice| !analysis.mentions(choice.symbol));
        fixed.extend(unused.map(|choice| (choice.symbol, any_value(exprs, choice))));
        if !fixed.is_empty() {
            charge(1)?;
            return Ok(vec![draft.bind(exprs, &fixed)]);
        }
        if let Some(guards) = analysis.cases() {
            charge(guards.len())?;
            let case = |guard| Draft { way: Way { guard, ..draft.way.clone() }, ..draft.clone() };
            return Ok(guards.into_iter().map(case).collect());
        }
        let samples = SAMPLES.get(draft.sampled).copied().unwrap_or(FEWEST_SAMPLES);
        let (choice, values, is_all) = analysis.values(samples);
        charge(values.len())?;
        let gap = (!is_all).then(|| {
            let (guard, assignments, choices) = (analysis.known(), vec![], vec![]);
            let way = Way { guard, assignments, choices, is_gap: true, ..draft.way };
            Draft { way, open: Vec::new(), sampled: 0 }
        });
        draft.sampled += usize::from(!is_all);
        Ok(values
            .into_iter()
            .map(|value| draft.bind(exprs, &[(choice, value)]))
            .chain(gap)
            .collect())
    }
}

impl Draft<'_> {
    fn bind(&self, exprs: &Exprs, values: &[(Expr, Expr)]) -> Self {
        let mut substitution = Substitution::new(exprs, values.iter().copied());
        let bound: FxHashSet<Expr> = values.iter().map(|&(choice, _)| choice).collect();
        let (made, open): (Vec<&Choice>, _) =
            self.open.iter().partition(|choice| bound.contains(&choice.symbol));
        let mut guard = vec![substitution.apply(self.way.guard)];
        guard
            .extend(made.iter().map(|it| it.domain.contains(exprs, substitution.apply(it.symbol))));
        let assignments = self.way.assignments.iter();
        let way = Way {
            guard: exprs.and(guard),
            assignments: assignments.map(|&(id, value)| (id, substitution.apply(value))).collect(),
            choices: substitution.all(&self.way.choices),
            ..self.way
        };
        Self { way, open, sampled: self.sampled }
    }
}

/// For a choice on which nothing depends. One of a compound sort stays without a value.
fn any_value(exprs: &Exprs, Choice { symbol, domain }: &Choice) -> Expr {
    match exprs.sort(*symbol) {
        Sort::Bool => Expr::FALSE,
        Sort::Compound(_) => *symbol,
        sort => exprs.number(domain.low.clone().or(domain.high.clone()).unwrap_or_default(), sort),
    }
}
