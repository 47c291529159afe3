//! Negation normal form, for the part of a condition that depends on some terms.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Expr, Exprs, Op, Sort, Substitution, deeper};

/// Lifting conditional terms out of an atom can double it again and again.
const MOST_PARTS: usize = 200_000;

struct Mapper<'a> {
    exprs: &'a Exprs,
    is_marked: &'a dyn Fn(Expr) -> bool,
    image: &'a mut dyn FnMut(Expr, bool) -> Option<Expr>,
    dependents: FxHashMap<Expr, bool>,
    known: FxHashMap<(Expr, bool), Expr>,
    /// The numbers that are known to have no case to lift.
    unconditional: FxHashSet<Expr>,
}

impl Exprs {
    /// An atom, or with `false` its negation.
    pub fn signed(&self, atom: Expr, sign: bool) -> Expr {
        if sign { atom } else { self.not(atom) }
    }

    /// A literal without its negation.
    pub fn unsigned(&self, literal: Expr) -> Expr {
        self.signed(literal, *self.op(literal) != Op::Not)
    }

    /// Pushes negations down to the atoms that depend on what `is_marked`, and replaces each, with its
    /// sign, by its `image`. So the result is monotone in the images. Numeric cases that depend on what
    /// is marked become cases of the condition. `None` if an image is, or if it grows too large.
    pub fn map_literals(
        &self,
        condition: Expr,
        is_marked: &dyn Fn(Expr) -> bool,
        image: &mut dyn FnMut(Expr, bool) -> Option<Expr>,
    ) -> Option<Expr> {
        let (dependents, known, unconditional) = Default::default();
        Mapper { exprs: self, is_marked, image, dependents, known, unconditional }
            .map(condition, true)
    }

    /// For a quantifier over integers that have both bounds, the condition that they lie between those.
    pub fn finite_range(&self, quantifier: Expr) -> Option<Expr> {
        let (&body, variables) = self.operands(quantifier).split_last()?;
        let parts = self.conjuncts(self.signed(body, *self.op(quantifier) == Op::Exists));
        let bound = |variable: Expr, side: usize| {
            parts.iter().copied().find(|&part| {
                matches!(self.op(part), Op::AtMost | Op::Less)
                    && self.sort(variable) == Sort::Int
                    && self.operands(part)[side] == variable
                    && !self.mentions(self.operands(part)[1 - side], variables)
            })
        };
        let bounds = variables.iter().flat_map(|&it| [bound(it, 1), bound(it, 0)]);
        Some(self.and(bounds.collect::<Option<Vec<_>>>()?))
    }
}

impl Mapper<'_> {
    fn depends(&mut self, term: Expr) -> bool {
        if let Some(&known) = self.dependents.get(&term) {
            return known;
        }
        let operands = self.exprs.operands(term);
        let depends =
            (self.is_marked)(term) || deeper(|| operands.iter().any(|&it| self.depends(it)));
        self.dependents.insert(term, depends);
        depends
    }

    fn map(&mut self, condition: Expr, sign: bool) -> Option<Expr> {
        if !self.depends(condition) {
            return Some(self.exprs.signed(condition, sign));
        } else if let Some(&known) = self.known.get(&(condition, sign)) {
            return Some(known);
        } else if self.known.len() > MOST_PARTS {
            return None;
        }
        let result = deeper(|| self.push(condition, sign))?;
        self.known.insert((condition, sign), result);
        Some(result)
    }

    fn push(&mut self, condition: Expr, sign: bool) -> Option<Expr> {
        let exprs = self.exprs;
        Some(match (exprs.op(condition), exprs.operands(condition)) {
            (Op::Not, &[inner]) => self.map(inner, !sign)?,
            (op @ (Op::And | Op::Or), parts) => {
                let parts =
                    parts.iter().map(|&it| self.map(it, sign)).collect::<Option<Vec<_>>>()?;
                if (*op == Op::And) == sign { exprs.and(parts) } else { exprs.or(parts) }
            }
            (Op::Ite, &[test, a, b]) => self.cases(test, a, b, sign)?,
            (Op::Equal, &[a, b]) if exprs.sort(a) == Sort::Bool => {
                self.cases(a, b, exprs.not(b), sign)?
            }
            (op @ (Op::Forall | Op::Exists), [variables @ .., body]) => {
                let quantifier =
                    if (*op == Op::Forall) == sign { Exprs::forall } else { Exprs::exists };
                quantifier(exprs, variables, self.map(*body, sign)?)
            }
            (_, sides) => match sides.iter().find_map(|&side| self.conditional_in(side)) {
                Some(cases) => {
                    let with = |at: usize| {
                        Substitution::new(exprs, [(cases, exprs.operands(cases)[at])])
                            .apply(condition)
                    };
                    self.cases(exprs.operands(cases)[0], with(1), with(2), sign)?
                }
                None => (self.image)(condition, sign)?,
            },
        })
    }

    fn cases(&mut self, test: Expr, a: Expr, b: Expr, sign: bool) -> Option<Expr> {
        let (exprs, a, b) = (self.exprs, self.map(a, sign)?, self.map(b, sign)?);
        if !self.depends(test) {
            return Some(exprs.ite(test, a, b));
        }
        let [then, otherwise] = [self.map(test, true)?, self.map(test, false)?];
        Some(exprs.or([exprs.and([then, a]), exprs.and([otherwise, b])]))
    }

    fn conditional_in(&mut self, number: Expr) -> Option<Expr> {
        let exprs = self.exprs;
        match exprs.op(number) {
            _ if !self.depends(number) || self.unconditional.contains(&number) => None,
            Op::Ite => Some(number),
            Op::Add | Op::Multiply | Op::Divide | Op::ToReal => {
                let mut parts = exprs.operands(number).iter();
                let found = parts.find_map(|&it| deeper(|| self.conditional_in(it)));
                self.unconditional.extend(found.is_none().then_some(number));
                found
            }
            _ => None,
        }
    }
}
