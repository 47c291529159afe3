//! Eliminates quantifiers over reals by virtual substitution (Loos and Weispfenning, 1993).
//!
//! If a condition is true for some value, it is so for all that are low enough, or at one of its lower
//! bounds, or just above one. The variable must occur linearly, and no bound may depend on what an
//! inner quantifier binds.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::{Constraint, Expr, Exprs, Linear, Op, RBig, Relation, Substitution};

/// How many terms may be copied for one condition, whatever the number of variables.
const MOST_COPIED: usize = 200_000;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Candidate {
    Lowest,
    At(Linear),
    JustAbove(Linear),
}

impl Exprs {
    /// That some values of the real `variables` make `body` true. The last is eliminated first, and one
    /// that cannot be stays under a quantifier.
    pub fn for_some_reals(&self, variables: &[Expr], body: Expr) -> Expr {
        let mut effort = MOST_COPIED;
        variables.iter().rfold(body, |body, &variable| {
            self.eliminate_within(variable, body, &mut effort).unwrap_or_else(|| {
                let bound = self.copy(variable);
                self.exists(&[bound], Substitution::new(self, [(variable, bound)]).apply(body))
            })
        })
    }

    /// The same for one variable, with no new quantifier.
    pub fn eliminate(&self, variable: Expr, body: Expr) -> Option<Expr> {
        self.eliminate_within(variable, body, &mut { MOST_COPIED })
    }

    fn eliminate_within(&self, variable: Expr, body: Expr, effort: &mut usize) -> Option<Expr> {
        (*effort > 0).then_some(())?;
        let normal = self.map_literals(body, &|it| it == variable, &mut |atom, sign| {
            Some(self.signed(atom, sign))
        })?;
        self.eliminate_inside(variable, normal, effort)
    }

    /// Goes as far into the negation normal form as it can, so that little is copied.
    fn eliminate_inside(&self, variable: Expr, body: Expr, effort: &mut usize) -> Option<Expr> {
        let dependents = self.dependents([body], |it| it == variable);
        let (own, others): (Vec<Expr>, Vec<Expr>) =
            self.conjuncts(body).into_iter().partition(|it| dependents.contains(it));
        let inner = own.iter().position(|&it| *self.op(it) == Op::Exists);
        let some = match (&own[..], inner) {
            ([], _) => Expr::TRUE,
            (_, Some(at)) => {
                let (&inside, bound) = self.operands(own[at]).split_last()?;
                let copies = Vec::from_iter(bound.iter().map(|&it| self.copy(it)));
                let inside = Substitution::zip(self, bound, &copies).apply(inside);
                let whole = self.and([&own[..at], &[inside], &own[at + 1..]].concat());
                self.exists(&copies, self.eliminate_inside(variable, whole, effort)?)
            }
            (&[only], _) if *self.op(only) == Op::Or => {
                let cases = self
                    .operands(only)
                    .iter()
                    .map(|&it| self.eliminate_inside(variable, it, effort));
                self.or(cases.collect::<Option<Vec<_>>>()?)
            }
            _ => self.try_candidates(variable, self.and(own), &dependents, effort)?,
        };
        Some(self.and(others.into_iter().chain([some])))
    }

    fn try_candidates(
        &self,
        variable: Expr,
        body: Expr,
        dependents: &FxHashSet<Expr>,
        effort: &mut usize,
    ) -> Option<Expr> {
        // Of infinitely many bounds, none need be the nearest.
        let is_infinite =
            |&it: &Expr| !self.bound_by(it).is_empty() && self.finite_range(it).is_none();
        let (is_marked, parts) = (|it| it == variable, self.subexpressions([body]));
        if parts.iter().filter(|it| dependents.contains(it)).any(is_infinite) {
            return None;
        }
        let mut candidates = IndexSet::from([Candidate::Lowest]);
        self.map_literals(body, &is_marked, &mut |atom, sign| {
            candidates.extend(self.lower_bound(variable, atom, sign)?);
            Some(atom)
        })?;
        let is_equation = |it: &Expr| *self.op(*it) == Op::Equal;
        let mut equations = self.conjuncts(body).into_iter().filter(is_equation);
        if let Some(forced) = equations.find_map(|it| self.lower_bound(variable, it, true)?) {
            candidates = IndexSet::from([forced]);
        }
        let bound = self.bound_among(&parts);
        let is_captured = |candidate: &Candidate| match candidate {
            Candidate::Lowest => false,
            Candidate::At(it) | Candidate::JustAbove(it) => {
                self.free_variables(it.terms.keys().copied()).iter().any(|it| bound.contains(it))
            }
        };
        *effort = effort.saturating_sub(candidates.len() * dependents.len());
        if *effort == 0 || candidates.iter().any(is_captured) {
            return None;
        }
        let cases = candidates.iter().map(|candidate| {
            self.map_literals(body, &is_marked, &mut |atom, sign| {
                let constraint = candidate.put(variable, Constraint::of(self, atom)?);
                Some(self.signed(constraint.to_expr(self), sign))
            })
        });
        Some(self.or(cases.collect::<Option<Vec<_>>>()?))
    }

    /// Where a literal comes true as `variable` rises, if it does. `None` unless it is linear in that.
    fn lower_bound(&self, variable: Expr, atom: Expr, sign: bool) -> Option<Option<Candidate>> {
        let Constraint { mut linear, relation } = Constraint::of(self, atom)?;
        let factor = linear.terms.remove(&variable);
        if self.subexpressions(linear.terms.keys().copied()).contains(&variable) {
            return None;
        }
        Some(factor.and_then(|factor| {
            let is_bound = relation == Relation::Equal || (factor < RBig::ZERO) == sign;
            let is_included = (relation != Relation::Less) == sign;
            let root = linear * &(RBig::NEG_ONE / factor);
            is_bound
                .then(|| if is_included { Candidate::At(root) } else { Candidate::JustAbove(root) })
        }))
    }
}

impl Candidate {
    /// What `constraint` says if `variable` has this value.
    fn put(&self, variable: Expr, Constraint { mut linear, relation }: Constraint) -> Constraint {
        let (factor, never) = (linear.coefficient(variable), Linear::constant(1));
        let rises = factor > RBig::ZERO;
        if let Self::At(root) | Self::JustAbove(root) = self {
            linear.substitute(variable, root);
        }
        match self {
            _ if factor.is_zero() => Constraint::new(linear, relation),
            Self::At(_) => Constraint::new(linear, relation),
            _ if relation == Relation::Equal => Constraint::new(never, relation),
            Self::Lowest => Constraint::new(if rises { -never } else { never }, relation),
            Self::JustAbove(_) => {
                Constraint::new(linear, if rises { Relation::Less } else { Relation::AtMost })
            }
        }
    }
}
