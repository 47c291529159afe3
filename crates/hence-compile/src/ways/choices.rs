//! What a guard says about the choices that it mentions.

use hence_logic::fol::{Constraint, Expr, Exprs, Linear, Op, RBig, Relation, Sort, Substitution};
use hence_model::system::Choice;
use rustc_hash::FxHashSet;

/// The most values of one choice that are all tried.
const MOST_VALUES: usize = 1 << 16;

pub struct Analysis<'a> {
    exprs: &'a Exprs,
    open: &'a [&'a Choice],
    /// The parts of the command that depend on an open choice, and the others.
    chosen: FxHashSet<Expr>,
    plain: FxHashSet<Expr>,
    /// Of the guard.
    conjuncts: Vec<Expr>,
}

/// Terms without choices, between which a number must lie.
#[derive(Default)]
struct Bounds {
    lower: Vec<Linear>,
    upper: Vec<Linear>,
}

impl<'a> Analysis<'a> {
    pub fn new(
        exprs: &'a Exprs,
        open: &'a [&'a Choice],
        guard: Expr,
        values: impl Iterator<Item = Expr>,
    ) -> Self {
        let symbols: FxHashSet<Expr> = open.iter().map(|choice| choice.symbol).collect();
        let (mut chosen, mut plain) = (FxHashSet::default(), FxHashSet::default());
        let conjuncts = exprs.conjuncts(guard);
        for part in exprs.subexpressions(values.chain(conjuncts.iter().copied())) {
            let depends = exprs.operands(part).iter().any(|operand| chosen.contains(operand));
            if depends || symbols.contains(&part) { &mut chosen } else { &mut plain }.insert(part);
        }
        Self { exprs, open, chosen, plain, conjuncts }
    }

    pub fn size(&self) -> usize {
        self.chosen.len() + self.plain.len()
    }

    pub fn mentions(&self, choice: Expr) -> bool {
        self.chosen.contains(&choice)
    }

    /// What the guard demands of the state alone.
    pub fn known(&self) -> Expr {
        self.exprs.and(self.conjuncts.iter().copied().filter(|part| self.plain.contains(part)))
    }

    /// The parts of an expression that may depend on an open choice.
    fn inside(&self, expr: Expr) -> FxHashSet<Expr> {
        let (mut parts, mut pending) = (FxHashSet::default(), vec![expr]);
        while let Some(part) = pending.pop() {
            if !self.plain.contains(&part) && parts.insert(part) {
                pending.extend(self.exprs.operands(part));
            }
        }
        parts
    }

    fn is_open(&self, expr: Expr) -> bool {
        self.chosen.contains(&expr) && self.exprs.as_variable(expr).is_some()
    }

    /// Values that the guard forces on choices. None of them mentions one of these choices.
    pub fn solutions(&self) -> Vec<(Expr, Expr)> {
        let (mut solved, mut mentioned) = (FxHashSet::default(), FxHashSet::default());
        let equations = self.conjuncts.iter().flat_map(|&part| self.equations(part));
        let is_independent = |&(choice, value): &(Expr, Expr)| {
            if mentioned.contains(&choice) {
                return false;
            }
            let others = self.inside(value);
            let is_new = others.iter().all(|other| *other != choice && !solved.contains(other))
                && solved.insert(choice);
            mentioned.extend(others.into_iter().filter(|_| is_new));
            is_new
        };
        equations.filter(is_independent).collect()
    }

    /// The ways to read a condition as `choice = value`.
    fn equations(&self, condition: Expr) -> Vec<(Expr, Expr)> {
        let exprs = self.exprs;
        let mut pairs = match (exprs.op(condition), exprs.operands(condition)) {
            _ if !self.chosen.contains(&condition) => return Vec::new(),
            (Op::Not, &[inner]) => vec![(inner, Expr::FALSE)],
            (Op::Equal, &[a, b]) => vec![(a, b), (b, a)],
            _ => vec![(condition, Expr::TRUE)],
        };
        pairs.retain(|&(choice, _)| self.is_open(choice));
        if pairs.is_empty() && *exprs.op(condition) == Op::Equal {
            let solve = |(choice, value, _): (Expr, Linear, _)| {
                (choice, value.to_expr(exprs, exprs.sort(choice)))
            };
            pairs.extend(self.isolations(condition).into_iter().map(solve));
        }
        pairs
    }

    /// For a comparison, each choice that can be moved to one side, the other side, and whether
    /// that is the greater.
    fn isolations(&self, condition: Expr) -> Vec<(Expr, Linear, bool)> {
        let exprs = self.exprs;
        let Some(constraint) = Constraint::of(exprs, condition) else { return Vec::new() };
        let linear = constraint.normalised(exprs).linear;
        let isolate = |(&choice, factor): (&Expr, &RBig)| {
            let is_unit = (factor * factor).is_one() && linear.has_integer_leaves(exprs);
            (self.is_open(choice) && (is_unit || exprs.sort(choice) == Sort::Real)).then(|| {
                let other = Linear::leaf(choice) - &(linear.clone() * &(RBig::ONE / factor));
                (choice, other, *factor > RBig::ZERO)
            })
        };
        linear.terms.iter().filter_map(isolate).collect()
    }

    /// The guard as several, if that brings out equations that spare trying values.
    pub fn cases(&self) -> Option<Vec<Expr>> {
        let exprs = self.exprs;
        let (at, disjuncts) = self.conjuncts.iter().enumerate().find_map(|(at, &part)| {
            let disjuncts = self.chosen.contains(&part).then(|| disjuncts(exprs, part))??;
            let inside = self.inside(part);
            let choices = self.open.iter().filter(|choice| inside.contains(&choice.symbol));
            let values = choices.map(|choice| self.count(choice)).fold(1, usize::saturating_mul);
            let is_equation =
                |&it: &Expr| exprs.sort(it) == Sort::Bool && !self.equations(it).is_empty();
            (values > disjuncts.len() && inside.iter().any(is_equation)).then_some((at, disjuncts))
        })?;
        let depends = |&part: &Expr| self.inside(part).iter().any(|&it| self.is_open(it));
        let (open, known): (Vec<Expr>, Vec<Expr>) = disjuncts.into_iter().partition(depends);
        let known = exprs.or(known);
        let cases = open.into_iter().map(|case| exprs.and([exprs.not(known), case])).chain([known]);
        let others = exprs.and([&self.conjuncts[..at], &self.conjuncts[at + 1..]].concat());
        Some(cases.map(|case| self.propagate(exprs.and([case, others]))).collect())
    }

    /// Puts the values that a guard demands of variables into the rest of it.
    fn propagate(&self, guard: Expr) -> Expr {
        let exprs = self.exprs;
        let mut demands = super::demands(exprs, guard);
        demands.retain(|&(it, _)| !self.is_open(it));
        let rest = Substitution::new(exprs, demands.iter().copied()).apply(guard);
        exprs.and(demands.into_iter().map(|(it, value)| exprs.equal(it, value)).chain([rest]))
    }

    /// How many values its sort and its domain allow a choice.
    fn count(&self, Choice { symbol, domain }: &Choice) -> usize {
        match (self.exprs.sort(*symbol), &domain.low, &domain.high) {
            (Sort::Bool, ..) => 2,
            (Sort::Bits(width), ..) => 1_usize.checked_shl(width).unwrap_or(usize::MAX),
            (Sort::Int, Some(low), Some(high)) => length(&(high - low).into()),
            _ => usize::MAX,
        }
    }

    fn bounds(&self, choice: &Choice) -> Bounds {
        let mut bounds = Bounds::default();
        bounds.lower.extend(choice.domain.low.clone().map(Linear::constant));
        bounds.upper.extend(choice.domain.high.clone().map(Linear::constant));
        let is_inequality = |&&part: &&Expr| {
            self.chosen.contains(&part)
                && Constraint::of(self.exprs, part).is_some_and(|it| it.relation != Relation::Equal)
        };
        for &part in self.conjuncts.iter().filter(is_inequality) {
            for (symbol, other, is_upper) in self.isolations(part) {
                if symbol == choice.symbol && !other.terms.keys().any(|it| self.chosen.contains(it))
                {
                    if is_upper { &mut bounds.upper } else { &mut bounds.lower }.push(other);
                }
            }
        }
        bounds
    }

    /// A choice, values to try for it, and whether it can have no others. If it can, there are
    /// `samples` at most.
    pub fn values(&self, samples: usize) -> (Expr, Vec<Expr>, bool) {
        let exprs = self.exprs;
        let plan = |&choice: &&Choice| {
            let Bounds { lower, upper } = self.bounds(choice);
            let pairs = lower.iter().flat_map(|low| upper.iter().map(move |high| (low, high)));
            let windows = pairs.filter_map(|(low, high)| {
                let distance = high.clone() - low;
                let is_fixed = distance.terms.is_empty() && exprs.sort(choice.symbol) == Sort::Int;
                is_fixed.then(|| (length(&distance.constant), low.clone()))
            });
            let whole = (self.count(choice), Linear::default());
            // Of two bounds, the greater constant is the likelier to be the tight one.
            let offset = |bound: &&Linear| bound.constant.clone();
            let sample = match (lower.iter().max_by_key(offset), upper.iter().min_by_key(offset)) {
                (Some(low), _) => low.clone(),
                (None, Some(high)) => high.clone() - &Linear::constant(samples - 1),
                _ if !exprs.sort(choice.symbol).is_numeric() => Linear::default(),
                _ => -Linear::constant(samples / 2),
            };
            match windows.min().unwrap_or(whole) {
                (count @ ..=MOST_VALUES, first) => (count, false, first, choice.symbol),
                _ => (usize::MAX, lower.is_empty() && upper.is_empty(), sample, choice.symbol),
            }
        };
        let (count, _, first, choice) = self.open.iter().map(plan).min().expect("an open choice");
        let value = |offset: usize| match exprs.sort(choice) {
            Sort::Bool => Some(exprs.bool(offset == 1)),
            Sort::Compound(_) => None,
            sort @ Sort::Bits(_) => Some(exprs.number(offset, sort)),
            sort => Some((first.clone() + &Linear::constant(offset)).to_expr(exprs, sort)),
        };
        let is_all = count <= MOST_VALUES;
        (choice, (0..if is_all { count } else { samples }).filter_map(value).collect(), is_all)
    }
}

/// How many integers lie in an interval whose ends are this far apart.
fn length(distance: &RBig) -> usize {
    usize::try_from((distance.floor() + 1u8).max(0.into())).unwrap_or(usize::MAX)
}

fn disjuncts(exprs: &Exprs, condition: Expr) -> Option<Vec<Expr>> {
    let either = |test, a, b| vec![exprs.and([test, a]), exprs.and([exprs.not(test), b])];
    match (exprs.op(condition), exprs.operands(condition)) {
        (Op::Or, parts) => Some(parts.into()),
        (Op::Not, &[inner]) if *exprs.op(inner) == Op::And => {
            Some(exprs.operands(inner).iter().map(|&part| exprs.not(part)).collect())
        }
        (Op::Ite, &[test, a, b]) => Some(either(test, a, b)),
        _ => None,
    }
}
