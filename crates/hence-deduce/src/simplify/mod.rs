//! Rewrites a formula to an equivalent one that is no larger.
//!
//! Each part is simplified in its *critical context*, which is what must be true for the part to
//! matter at all (Dillig, Dillig and Aiken, "Small formulas for large programs"). A part that its
//! context decides goes away. Around that, `measure` moves negations, and `algebra` has the rules
//! for sums, common factors and quantifiers. A rewriting is kept only if it is shorter.

mod algebra;
mod measure;

use hence_logic::fol::{Expr, Exprs, Op, Sort, Substitution, deeper};
use hence_model::system::script::Quotation;
use hence_solvers::smt::Trouble;

use measure::Measure;

/// A graph with sharing is walked as a tree. What lies beyond this many parts stays as it is.
const MOST_VISITS: usize = 20_000;

/// Says yes only if the conditions cannot all be true. It may say no in doubt.
pub type Refuter<'a> = dyn FnMut(&[Expr]) -> Result<bool, Trouble> + 'a;

/// The result is equivalent wherever the `refuter`'s own assumptions are true. It must know what
/// the `quotations` stand for.
pub fn simplify(
    exprs: &Exprs,
    formula: Expr,
    quotations: &[Quotation],
    refuter: &mut Refuter,
) -> Result<Expr, Trouble> {
    let measure = Measure::new(exprs, quotations);
    let mut simplifier =
        Simplifier { exprs, measure, quotations, refuter, context: Vec::new(), visits: 0 };
    let mut best = formula;
    loop {
        let next = simplifier.formula(best)?;
        if simplifier.measure.size(next) >= simplifier.measure.size(best) {
            return Ok(if exprs.is_literal(next) { next } else { best });
        }
        best = next;
    }
}

/// About the number of words and signs that `formula` is written with.
pub fn size(exprs: &Exprs, formula: Expr) -> usize {
    Measure::new(exprs, &[]).size(formula)
}

struct Simplifier<'a, 'r> {
    exprs: &'a Exprs,
    measure: Measure<'a>,
    quotations: &'a [Quotation],
    refuter: &'a mut Refuter<'r>,
    context: Vec<Expr>,
    visits: usize,
}

impl Simplifier<'_, '_> {
    fn follows(&mut self, formula: Expr) -> Result<bool, Trouble> {
        self.visits += 1;
        (self.refuter)(&[&self.context[..], &[self.exprs.not(formula)]].concat())
    }

    /// Simplifies a term or a formula where these are true too.
    fn given(&mut self, facts: &[Expr], expr: Expr) -> Result<Expr, Trouble> {
        let known = self.context.len();
        self.context.extend(facts);
        let is_formula = self.exprs.sort(expr) == Sort::Bool;
        let result = deeper(|| if is_formula { self.formula(expr) } else { self.operator(expr) });
        self.context.truncate(known);
        result
    }

    fn formula(&mut self, formula: Expr) -> Result<Expr, Trouble> {
        let exprs = self.exprs;
        if exprs.is_literal(formula) || self.visits > MOST_VISITS {
            return Ok(formula);
        } else if *exprs.op(formula) != Op::Not {
            for (claim, value) in [(formula, Expr::TRUE), (exprs.not(formula), Expr::FALSE)] {
                if self.follows(claim)? {
                    return Ok(value);
                }
            }
        }
        let simpler = match (exprs.op(formula), exprs.operands(formula)) {
            (Op::And, parts) => exprs.and(self.conjunction(parts.into())?),
            (Op::Or, parts) => {
                let denials = self.conjunction(parts.iter().map(|&it| exprs.not(it)).collect())?;
                exprs.or(denials.into_iter().map(|it| exprs.not(it)))
            }
            (Op::Forall | Op::Exists, [variable, rest @ ..]) => {
                let is_forall = *exprs.op(formula) == Op::Forall;
                self.quantifier(is_forall, *variable, exprs.rebuild(formula, rest))?
            }
            _ if let Some(quoted) = self.quotations.iter().find(|it| it.variable == formula) => {
                // A map is how processes and sets are encoded, which the user would not recognise.
                let meaning = self.given(&[], quoted.meaning)?;
                let is_encoded = |&part: &Expr| *exprs.op(part) == Op::Select;
                if exprs.subexpressions([meaning]).iter().any(is_encoded) {
                    formula
                } else {
                    meaning
                }
            }
            _ => self.operator(formula)?,
        };
        let simpler = self.measure.polished(simpler);
        Ok(self.measure.smaller(formula, simpler))
    }

    /// Any but a junction or a quantifier.
    fn operator(&mut self, expr: Expr) -> Result<Expr, Trouble> {
        let exprs = self.exprs;
        self.visits += 1;
        let simpler = match (exprs.op(expr), exprs.operands(expr)) {
            _ if self.visits > MOST_VISITS => return Ok(expr),
            (Op::Ite, &[test, a, b]) => {
                let test = self.given(&[], test)?;
                exprs.ite(test, self.given(&[test], a)?, self.given(&[exprs.not(test)], b)?)
            }
            (_, operands) => {
                let simpler = operands.iter().map(|&operand| self.given(&[], operand));
                exprs.rebuild(expr, &simpler.collect::<Result<Vec<_>, _>>()?)
            }
        };
        let simpler = self.measure.smaller(expr, simpler);
        Ok(algebra::collected(exprs, simpler)
            .map_or(simpler, |it| self.measure.smaller(simpler, it)))
    }

    /// Conditions that together say what `parts` do.
    fn conjunction(&mut self, mut parts: Vec<Expr>) -> Result<Vec<Expr>, Trouble> {
        let exprs = self.exprs;
        // Of two parts that say the same, the one that is looked at first goes.
        let mut order: Vec<usize> = (0..parts.len()).collect();
        order.sort_by_key(|&at| self.measure.size(parts[at]));
        // Whole parts go first, which leaves the others as the user wrote them.
        for &at in order.iter().rev() {
            let part = std::mem::replace(&mut parts[at], Expr::TRUE);
            if !self.follows(exprs.implies(exprs.and(parts.clone()), part))? {
                parts[at] = part;
            }
        }
        for &at in order.iter().rev() {
            let part = std::mem::replace(&mut parts[at], Expr::TRUE);
            parts[at] = self.given(&parts, part)?;
        }
        for (first, second) in (0..parts.len()).flat_map(|a| (0..a).map(move |b| (b, a))) {
            let both = exprs.and([parts[first], parts[second]]);
            for one in algebra::mergers(exprs, parts[first], parts[second]) {
                if self.measure.size(one) < self.measure.size(both)
                    && self.follows(exprs.equal(one, both))?
                {
                    (parts[first], parts[second]) = (one, Expr::TRUE);
                    break;
                }
            }
        }
        let Some(factored) = algebra::factored(exprs, &parts) else { return Ok(parts) };
        let [old, new] = [&parts, &factored].map(|it| self.measure.polished(exprs.and(it.clone())));
        Ok(if self.measure.size(new) < self.measure.size(old) { factored } else { parts })
    }

    fn quantifier(&mut self, is_forall: bool, variable: Expr, body: Expr) -> Result<Expr, Trouble> {
        let exprs = self.exprs;
        // The context has the quantifier in it, and a bound variable must not occur free beside it.
        let (free, bound) = (exprs.copy(variable), exprs.copy(variable));
        let body = self.given(&[], Substitution::new(exprs, [(variable, free)]).apply(body))?;
        let closed = [bound, Substitution::new(exprs, [(free, bound)]).apply(body)];
        let kept = exprs.apply(if is_forall { Op::Forall } else { Op::Exists }, &closed);
        let signed = |formula| exprs.signed(formula, !is_forall);
        let Some(without) = algebra::eliminated(exprs, free, signed(body)) else { return Ok(kept) };
        let without = self.measure.polished(signed(without));
        Ok(self.measure.smaller(kept, without))
    }
}
