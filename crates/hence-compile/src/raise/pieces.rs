//! Conditions on clocks and data, as unions of pieces that are convex in each discrete state.

use hence_logic::fol::{Constraint, Expr, Exprs, Linear, Op, RBig, Relation, Sort};
use rustc_hash::FxHashSet;

use super::{Raiser, Result, refuse};

const MOST_PIECES: usize = 1 << 10;

pub(super) const TOO_LARGE: &str = "has a condition on clocks with too many cases";
const NO_DIFFERENCE: &str = "tests more of clocks than one, or the difference of two";

/// Where `when` is true, `left - right < limit`, or `<=`. Only the sides are clocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bound {
    pub when: Expr,
    pub left: Option<Expr>,
    pub right: Option<Expr>,
    pub is_strict: bool,
    pub limit: Expr,
}

#[derive(Clone)]
pub struct Piece {
    /// Has no clocks.
    pub test: Expr,
    pub bounds: Vec<Bound>,
}

/// A condition in negation normal form, and those of its parts that have clocks.
pub struct Normal {
    pub root: Expr,
    pub varying: FxHashSet<Expr>,
}

impl Bound {
    pub fn is_upper(&self) -> bool {
        self.right.is_none()
    }

    pub fn is_lower(&self) -> bool {
        self.left.is_none()
    }

    pub fn to_expr(self, exprs: &Exprs) -> Expr {
        let [left, right] =
            [self.left, self.right].map(|it| it.unwrap_or(exprs.number(0, Sort::Real)));
        let compare = if self.is_strict { Exprs::less } else { Exprs::at_most };
        exprs.implies(self.when, compare(exprs, exprs.subtract(left, right), self.limit))
    }

    /// If not, it may still do so.
    pub fn implies(&self, exprs: &Exprs, other: &Self) -> bool {
        let slack = Linear::of(exprs, other.limit) - &Linear::of(exprs, self.limit);
        (self.left, self.right) == (other.left, other.right)
            && [Expr::TRUE, other.when].contains(&self.when)
            && slack.terms.is_empty()
            && (slack.constant > RBig::ZERO
                || slack.constant.is_zero() && (self.is_strict || !other.is_strict))
    }
}

impl Piece {
    pub fn of(test: Expr) -> Self {
        Self { test, bounds: Vec::new() }
    }

    pub fn to_expr(&self, exprs: &Exprs) -> Expr {
        exprs.and([self.test].into_iter().chain(self.bounds.iter().map(|it| it.to_expr(exprs))))
    }

    /// It asks nothing where `excuse` is true.
    fn unless(mut self, exprs: &Exprs, excuse: Expr) -> Self {
        self.bounds.iter_mut().for_each(|it| it.when = exprs.and([exprs.not(excuse), it.when]));
        Self { test: exprs.or([excuse, self.test]), ..self }
    }
}

impl Raiser<'_> {
    pub(super) fn normal(&self, condition: Expr) -> Result<Normal> {
        let (exprs, is_clock) = (self.exprs, |it| self.clocks.contains(&it));
        let root =
            exprs.map_literals(condition, &is_clock, &mut |it, sign| Some(exprs.signed(it, sign)));
        let Some(root) = root else { return refuse(TOO_LARGE) };
        Ok(Normal { root, varying: exprs.dependents([root], is_clock) })
    }

    /// There is at least one.
    pub(super) fn pieces(&self, condition: Expr) -> Result<Vec<Piece>> {
        let Normal { root, varying } = self.normal(condition)?;
        self.pieces_of(root, &varying, &mut (64 * MOST_PIECES))
    }

    pub(super) fn pieces_of(
        &self,
        part: Expr,
        varying: &FxHashSet<Expr>,
        effort: &mut usize,
    ) -> Result<Vec<Piece>> {
        let exprs = self.exprs;
        let Some(left) = effort.checked_sub(1) else { return refuse(TOO_LARGE) };
        *effort = left;
        let (own, data): (Vec<Expr>, Vec<Expr>) =
            exprs.operands(part).iter().partition(|it| varying.contains(it));
        let mut of = |it| self.pieces_of(it, varying, effort);
        let unless = |pieces: Vec<Piece>, excuse| {
            Vec::from_iter(pieces.into_iter().map(|it| it.unless(exprs, excuse)))
        };
        match (exprs.op(part), exprs.operands(part)) {
            _ if !varying.contains(&part) => Ok(vec![Piece::of(part)]),
            (Op::And, _) => own
                .into_iter()
                .try_fold(vec![Piece::of(exprs.and(data))], |all, it| both(exprs, &all, &of(it)?)),
            (Op::Or, _) => {
                let cases = own.into_iter().map(of).collect::<Result<Vec<_>>>()?;
                Ok(unless(cases.concat(), exprs.or(data)))
            }
            (Op::Ite, &[test, a, b]) => {
                both(exprs, &unless(of(a)?, exprs.not(test)), &unless(of(b)?, test))
            }
            (Op::Not, &[inner]) if *exprs.op(inner) == Op::Equal => {
                let &[a, b] = exprs.operands(inner) else { unreachable!("it has two sides") };
                if exprs.sort(a).is_numeric() {
                    Ok(vec![self.literal(exprs.less(a, b))?, self.literal(exprs.less(b, a))?])
                } else {
                    refuse(NO_DIFFERENCE)
                }
            }
            _ => Ok(vec![self.literal(part)?]),
        }
    }

    /// Takes the clocks out of a sum, each with its factor.
    pub(super) fn take_clocks(&self, sum: &mut Linear) -> Vec<(Expr, RBig)> {
        sum.terms.extract_if(.., |leaf, _| self.clocks.contains(leaf)).collect()
    }

    fn literal(&self, literal: Expr) -> Result<Piece> {
        let exprs = self.exprs;
        let Some(Constraint { mut linear, relation }) = Constraint::of(exprs, literal) else {
            return refuse(NO_DIFFERENCE);
        };
        let mut clocks = self.take_clocks(&mut linear);
        clocks.sort_by(|a, b| b.1.cmp(&a.1));
        let (left, right, factor) = match &clocks[..] {
            _ if linear.terms.keys().any(|&it| self.system.varies(it)) => {
                return refuse(NO_DIFFERENCE);
            }
            [] => return Ok(Piece::of(Constraint::new(linear, relation).to_expr(exprs))),
            [(clock, factor)] if *factor > RBig::ZERO => (Some(*clock), None, factor.clone()),
            [(clock, factor)] => (None, Some(*clock), -factor),
            [(a, factor), (b, other)] if *factor == -other => (Some(*a), Some(*b), factor.clone()),
            _ => return refuse(NO_DIFFERENCE),
        };
        let excess = linear * &(RBig::ONE / factor);
        let (when, is_strict) = (Expr::TRUE, relation == Relation::Less);
        let bound = |left, right, limit: Linear| Bound {
            when,
            left,
            right,
            is_strict,
            limit: limit.to_expr(exprs, Sort::Real),
        };
        let mut bounds = vec![bound(left, right, -excess.clone())];
        bounds.extend((relation == Relation::Equal).then(|| bound(right, left, excess)));
        Ok(Piece { test: Expr::TRUE, bounds })
    }
}

fn both(exprs: &Exprs, left: &[Piece], right: &[Piece]) -> Result<Vec<Piece>> {
    if left.len() * right.len() > MOST_PIECES {
        return refuse(TOO_LARGE);
    }
    let meet = |a: &Piece, b: &Piece| Piece {
        test: exprs.and([a.test, b.test]),
        bounds: [&a.bounds[..], &b.bounds].concat(),
    };
    Ok(left.iter().flat_map(|a| right.iter().map(|b| meet(a, b))).collect())
}
