//! What can be seen of integers without a solver: intervals, and conditions that cannot be true.
//!
//! This drops the checks that cannot fail, ends loops, and shows that recursion ends.

use std::collections::BTreeMap;

use hence_logic::fol::{BitOp, Constraint, Expr, Exprs, IBig, Linear, Op, RBig, Relation, Sort};
use hence_model::system::Domain;
use rustc_hash::FxHashMap;

/// Longer conjunctions are not looked into.
const MOST_FACTS: usize = 64;

pub struct Bounds<'a> {
    exprs: &'a Exprs,
    /// For variables, functions and fields. They are right wherever no fault has happened.
    declared: FxHashMap<Op, Domain>,
    known: FxHashMap<Expr, Domain>,
}

/// Bounds on linear forms without a constant, whose first coefficient is positive.
type Facts = BTreeMap<Linear, Domain>;

impl<'a> Bounds<'a> {
    pub fn new(exprs: &'a Exprs) -> Self {
        Self { exprs, declared: FxHashMap::default(), known: FxHashMap::default() }
    }

    pub fn declare(&mut self, op: Op, domain: &Domain) {
        if self.declared.insert(op, interval(domain.low.clone(), domain.high.clone())).is_some() {
            self.known.clear();
        }
    }

    /// For an array or a sequence, these bound its elements.
    pub fn of(&mut self, expr: Expr) -> Domain {
        if let Some(known) = self.known.get(&expr) {
            return known.clone();
        }
        let natural = || interval(Some(IBig::ZERO), None);
        let bounds = match (self.exprs.op(expr), self.exprs.operands(expr)) {
            _ if self.exprs.sort(expr) == Sort::Real => Domain::default(),
            (Op::Number(value), _) => point(value.numerator()),
            (Op::Add, parts) => {
                parts.iter().fold(point(&IBig::ZERO), |all, &part| sum(all, self.of(part)))
            }
            (Op::Multiply, &[a, b]) => match (self.exprs.as_number(a), self.of(a), self.of(b)) {
                (Some(factor), _, b) => scaled(b, factor.numerator()),
                (_, a, b) if is_natural(&a) && is_natural(&b) => {
                    interval(both(a.low, b.low, |a, b| a * b), both(a.high, b.high, |a, b| a * b))
                }
                _ => Domain::default(),
            },
            (Op::Quotient, &[a, b]) => match (self.of(a), self.of(b)) {
                (a, b) if is_natural(&a) && is_natural(&b) => Domain { high: a.high, ..natural() },
                _ => Domain::default(),
            },
            (Op::Modulo, &[_, b]) => {
                let b = self.of(b);
                let high = both(b.low, b.high, |low, high| high.max(-low).max(IBig::ONE) - 1u8);
                Domain { high, ..natural() }
            }
            (Op::Length, _) => natural(),
            (Op::Bits(BitOp::ToInt), &[a]) if let Sort::Bits(width) = self.exprs.sort(a) => {
                Domain::between(0, (IBig::ONE << width as usize) - 1u8)
            }
            (Op::Ite, &[_, a, b]) | (Op::Store, &[a, _, b]) | (Op::Concatenate, &[a, b]) => {
                let (a, b) = (self.of(a), self.of(b));
                interval(both(a.low, b.low, IBig::min), both(a.high, b.high, IBig::max))
            }
            (Op::Select | Op::Nth | Op::Slice | Op::Constant(_) | Op::Unit, parts) => {
                self.of(parts[0])
            }
            (op, _) => self.declared.get(op).cloned().unwrap_or_default(),
        };
        self.known.insert(expr, bounds.clone());
        bounds
    }

    /// If this says no, the condition may still be impossible.
    pub fn is_impossible(&mut self, condition: Expr) -> bool {
        let exprs = self.exprs;
        let conjuncts = exprs.conjuncts(condition);
        if condition == Expr::FALSE || conjuncts.len() > MOST_FACTS {
            return condition == Expr::FALSE;
        }
        if has_no_constructor(exprs, &conjuncts) {
            return true;
        }
        let mut facts = Facts::new();
        // The second round lets each fact profit from the later ones.
        if !conjuncts.iter().chain(&conjuncts).all(|&part| self.learn(&mut facts, part)) {
            return true;
        }
        conjuncts.iter().any(|&part| {
            let cases = exprs.conjuncts(exprs.not(part));
            (2..=MOST_FACTS).contains(&cases.len())
                && cases.iter().all(|&case| !self.learn(&mut facts.clone(), exprs.not(case)))
        })
    }

    /// `condition` without the conjuncts that the domains of its variables imply.
    pub fn trimmed(&mut self, condition: Expr) -> Expr {
        let exprs = self.exprs;
        let conjuncts = exprs.conjuncts(condition).into_iter();
        exprs.and(conjuncts.filter(|&part| !self.is_impossible(exprs.not(part))))
    }

    /// Whether the facts are still possible with `literal` added.
    fn learn(&mut self, facts: &mut Facts, literal: Expr) -> bool {
        let (is_excluded, literal) = match (self.exprs.op(literal), self.exprs.operands(literal)) {
            (Op::Not, &[inner]) if *self.exprs.op(inner) == Op::Equal => (true, inner),
            _ => (false, literal),
        };
        let Some((slope, stated)) = stated_bounds(self.exprs, literal) else { return true };
        let mut known = point(&IBig::ZERO);
        for (&leaf, factor) in &slope.terms {
            let bounds = facts.get(&Linear::leaf(leaf)).cloned().unwrap_or_else(|| self.of(leaf));
            known = sum(known, scaled(bounds, factor.numerator()));
        }
        known = meet(known, facts.get(&slope).cloned().unwrap_or_default());
        if !is_excluded {
            known = meet(known, stated);
        } else if known.low == stated.low {
            known.low = known.low.map(|low| low + 1u8);
        } else if known.high == stated.high {
            known.high = known.high.map(|high| high - 1u8);
        }
        let is_possible = !known.is_empty();
        facts.insert(slope, known);
        is_possible
    }
}

/// Whether the tests among `literals` rule out every constructor for some value.
fn has_no_constructor(exprs: &Exprs, literals: &[Expr]) -> bool {
    literals.iter().any(|&literal| {
        let atom = if *exprs.op(literal) == Op::Not { exprs.not(literal) } else { literal };
        let &Op::Test(sort, tested) = exprs.op(atom) else { return false };
        (0..exprs.constructors(sort).len()).all(|tag| {
            let denial = exprs.not(exprs.apply(Op::Test(sort, tag), exprs.operands(atom)));
            atom == literal && tag != tested || literals.contains(&denial)
        })
    })
}

/// What a comparison of integers says, as one of [`Facts`].
pub fn stated_bounds(exprs: &Exprs, literal: Expr) -> Option<(Linear, Domain)> {
    let constraint = Constraint::of(exprs, literal)?;
    if !constraint.linear.has_integer_leaves(exprs) {
        return None;
    }
    let Constraint { linear, relation } = constraint.normalised(exprs);
    let limit = -linear.constant.numerator();
    let bounds = interval((relation == Relation::Equal).then(|| limit.clone()), Some(limit));
    Some(match linear.terms.values().next().is_some_and(|first| *first < RBig::ZERO) {
        true => (-linear.slope(), scaled(bounds, &IBig::NEG_ONE)),
        false => (linear.slope(), bounds),
    })
}

pub fn interval(low: Option<IBig>, high: Option<IBig>) -> Domain {
    Domain { low, high, ..Domain::default() }
}

/// Keeps the names of the values of `a`.
pub fn meet(a: Domain, b: Domain) -> Domain {
    Domain { low: a.low.max(b.low), high: a.high.into_iter().chain(b.high).min(), ..a }
}

fn point(value: &IBig) -> Domain {
    Domain::between(value.clone(), value.clone())
}

fn is_natural(domain: &Domain) -> bool {
    domain.low >= Some(IBig::ZERO)
}

fn both(a: Option<IBig>, b: Option<IBig>, combine: impl Fn(IBig, IBig) -> IBig) -> Option<IBig> {
    /// Repeated squaring would fill the memory.
    const MOST_WORDS: usize = 2_000;
    Some(combine(a?, b?)).filter(|bound| bound.as_sign_words().1.len() <= MOST_WORDS)
}

fn sum(a: Domain, b: Domain) -> Domain {
    interval(both(a.low, b.low, |a, b| a + b), both(a.high, b.high, |a, b| a + b))
}

fn scaled(a: Domain, factor: &IBig) -> Domain {
    let (low, high) = (a.low.map(|low| low * factor), a.high.map(|high| high * factor));
    if *factor < IBig::ZERO { interval(high, low) } else { interval(low, high) }
}
