//! Flows whose rates depend on what varies, bounded by constant rates (the phase portraits of Henzinger,
//! Ho and Wong-Toi, 1998).
//!
//! From `der(x) <= e` it follows that `der(x) <= k` wherever `e <= k`. That is said for 0, and for the
//! values that `e` has where a guard or a progress condition changes. A delay is cut wherever `e`
//! passes one of those, which a solution of affine equations does only finitely often in a bounded time.
//!
//! Limits: where `e` has an open factor, only its sign is used, so that the tick stays linear. A tick
//! is known to be a delay only if its straight line is itself a solution.

use hence_logic::fol::{Constraint, Expr, Exprs, Linear, Op, RBig, Relation, Sort};
use indexmap::IndexSet;

use super::Segment;

/// Each cuts delays into more ticks.
const MOST_LANDMARKS: usize = 8;

const NO_COMPARISON: &str = "a flow can only compare sums of multiples of `der`, and must not have \
    very many cases";

const QUANTIFIED: &str = "a rate cannot depend both on what varies and on an index of open range";

/// What a flow asks of a tick.
pub(super) struct Approximation {
    pub guard: Expr,
    pub exactness: Expr,
}

/// `slopes + rest` compared with 0.
struct Rate {
    slopes: Expr,
    /// It varies.
    rest: Linear,
    relation: Relation,
}

struct Approximator<'a> {
    exprs: &'a Exprs,
    flowing: &'a [Expr],
    tests: &'a [Expr],
    /// By the quantifiers of the flow.
    bound: Vec<Expr>,
    /// Each gives its own meaning to the names that stand for the rates.
    loose: Segment<'a>,
    exact: Segment<'a>,
    is_exact: bool,
}

impl Approximation {
    /// `tests` are the atoms of the system's conditions. The `segments` are both that of the tick.
    pub fn of<'a>(
        exprs: &'a Exprs,
        flow: Expr,
        flowing: &'a [Expr],
        tests: &'a [Expr],
        [loose, exact]: [Segment<'a>; 2],
    ) -> Result<Self, String> {
        let parts = exprs.subexpressions([flow]);
        let bound = parts.into_iter().flat_map(|it| exprs.bound_by(it)).copied().collect();
        let mut this = Approximator { exprs, flowing, tests, bound, loose, exact, is_exact: true };
        let mut refusal = NO_COMPARISON.to_owned();
        let normal = exprs.map_literals(flow, &|it| flowing.contains(&it), &mut |atom, sign| {
            this.literal(atom, sign).map_err(|why| refusal = why).ok()
        });
        let normal = normal.ok_or(refusal)?;
        let exactness = if this.is_exact { Expr::TRUE } else { this.exact.ends(normal)?[0] };
        let [inside, _] = this.loose.ends(normal)?;
        Ok(Self { guard: exprs.and(this.loose.axioms.into_iter().chain([inside])), exactness })
    }
}

impl Approximator<'_> {
    fn literal(&mut self, atom: Expr, sign: bool) -> Result<Expr, String> {
        let exprs = self.exprs;
        let Some(Constraint { linear, relation }) = Constraint::of(exprs, atom) else {
            return Ok(exprs.signed(atom, sign));
        };
        let mut slopes = linear.slope();
        slopes.terms.retain(|&leaf, _| self.loose.has_slope(leaf));
        let rest = linear - &slopes;
        if slopes.terms.is_empty() || self.varying(&rest).is_empty() {
            return Ok(exprs.signed(atom, sign));
        } else if exprs.mentions(atom, &self.bound) {
            return Err(QUANTIFIED.into());
        }
        let rate = |factor: i8, relation| Rate {
            slopes: exprs.scale(factor, slopes.to_expr(exprs, Sort::Real)),
            rest: rest.clone() * &factor.into(),
            relation,
        };
        Ok(match (relation, sign) {
            (Relation::Equal, true) => {
                let [below, above] = [1, -1].map(|factor| rate(factor, Relation::AtMost));
                let never_rests = self.never_rests(&slopes, &rest)?;
                exprs.and([self.named(&below)?, self.named(&above)?, never_rests])
            }
            (Relation::Equal, false) => {
                let [below, above] = [1, -1].map(|factor| rate(factor, Relation::Less));
                exprs.or([self.named(&below)?, self.named(&above)?])
            }
            (_, true) => self.named(&rate(1, relation))?,
            (Relation::AtMost, false) => self.named(&rate(-1, Relation::Less))?,
            (Relation::Less, false) => self.named(&rate(-1, Relation::AtMost))?,
        })
    }

    fn varying(&self, linear: &Linear) -> Vec<Expr> {
        let mut variables = self.exprs.free_variables(linear.terms.keys().copied());
        variables.retain(|it| self.flowing.contains(it));
        variables
    }

    /// A new condition that has these two meanings.
    fn name(&mut self, loose: Expr, exact: Expr) -> Expr {
        let name = self.exprs.variable("rate", Sort::Bool);
        self.loose.define(name, [loose; 2]);
        self.exact.define(name, [exact; 2]);
        self.is_exact = false;
        name
    }

    fn named(&mut self, Rate { slopes, rest, relation }: &Rate) -> Result<Expr, String> {
        let (exprs, whole) = (self.exprs, rest.to_expr(self.exprs, Sort::Real));
        let number = |value: RBig| exprs.number(value, Sort::Real);
        let (zero, [is_positive, is_negative]) = (number(RBig::ZERO), signs(exprs, whole));
        let mut bounds = vec![
            exprs.implies(is_positive, exprs.less(*slopes, zero)),
            exprs.or([is_negative, exprs.at_most(*slopes, zero)]),
        ];
        bounds.extend(self.landmarks(rest).into_iter().map(|value| {
            let is_beyond = exprs.at_most(number(value.clone()), whole);
            exprs.implies(is_beyond, exprs.at_most(*slopes, number(-value)))
        }));
        let (rise, ends) = (self.exact.scaled(*slopes)?, self.exact.ends(whole)?);
        let compare = if *relation == Relation::Less { Exprs::less } else { Exprs::at_most };
        let is_met = |end| compare(exprs, exprs.add(rise, self.exact.times_length(end)), zero);
        let (exact, [loose, _]) =
            (exprs.and(ends.map(is_met)), self.loose.ends(exprs.and(bounds))?);
        Ok(self.name(loose, exact))
    }

    /// The values of `rest` where its only variable meets a number that it is compared with.
    fn landmarks(&self, rest: &Linear) -> IndexSet<RBig> {
        let [(&variable, factor)] = Vec::from_iter(&rest.terms)[..] else { return IndexSet::new() };
        let value = |&test: &Expr| {
            let linear = Constraint::of(self.exprs, test)?.linear;
            linear.terms.keys().eq([&variable]).then_some(())?;
            Some(&rest.constant - factor * &linear.constant / linear.coefficient(variable))
        };
        self.tests
            .iter()
            .filter_map(value)
            .filter(|it| !it.is_zero())
            .take(MOST_LANDMARKS)
            .collect()
    }

    /// A solution of `der(x) == a * x + b` does not come to its equilibrium.
    fn never_rests(&mut self, slopes: &Linear, rest: &Linear) -> Result<Expr, String> {
        let exprs = self.exprs;
        let [&slope] = Vec::from_iter(slopes.terms.keys())[..] else { return Ok(Expr::TRUE) };
        if exprs.operands(slope) != self.varying(rest) {
            return Ok(Expr::TRUE);
        }
        let ends = self.exact.ends(rest.to_expr(exprs, Sort::Real))?;
        let [moves, still_moves] = ends.map(|end| exprs.or(signs(exprs, end)));
        Ok(self.name(exprs.implies(moves, still_moves), Expr::TRUE))
    }
}

/// That a real is positive, and that it is negative. Those of a product follow from its factors.
fn signs(exprs: &Exprs, number: Expr) -> [Expr; 2] {
    let zero = exprs.number(0, Sort::Real);
    let (Op::Multiply | Op::Divide, &[a, b]) = (exprs.op(number), exprs.operands(number)) else {
        return [exprs.less(zero, number), exprs.less(number, zero)];
    };
    let (a, b) = (signs(exprs, a), signs(exprs, b));
    [0, 1].map(|odd| exprs.or([exprs.and([a[0], b[odd]]), exprs.and([a[1], b[1 - odd]])]))
}
