//! Model-based projection (Komuravelli, Gurfinkel and Chaki, CAV 2014): of the cases that eliminating
//! some variables from a formula would give, the one in which a given model lies.
//!
//! For linear arithmetic there are finitely many such cases. A variable that occurs in anything else
//! is replaced by a term that it equals, or else by its value, and then there may be no end of them.

mod arithmetic;
mod implicant;
#[cfg(test)]
mod tests;
mod witness;

use hence_logic::fol::{Constraint, Expr, Exprs, Op, RBig, Sort, Substitution, Valuation};
use rustc_hash::FxHashSet;

pub use implicant::implicant;
pub use witness::witnesses;

/// Literals over `keep` that are true in `model`, and imply that the other variables have values
/// which make `formula` true. `None` if a value is needed that the model lacks.
pub fn project(
    exprs: &Exprs,
    formula: Expr,
    keep: &FxHashSet<Expr>,
    model: &mut Valuation,
) -> Option<Vec<Expr>> {
    let mut literals = implicant(exprs, formula, model)?;
    loop {
        let doomed = Doomed::among(exprs, &literals, keep);
        literals.retain(|&literal| !doomed.is_lone_flag(exprs, literal));
        let Some(variable) = doomed.stuck(exprs, &literals) else {
            return arithmetic::eliminate(exprs, &literals, &doomed, model);
        };
        let sort = exprs.sort(variable);
        let image = match literals.iter().find_map(|&each| definition(exprs, each, variable)) {
            Some(term) => term,
            None => exprs.literal(&model.value(variable)?, sort)?,
        };
        let rest = Substitution::new(exprs, [(variable, image)]).all(&literals);
        literals = implicant(exprs, exprs.and(rest), model)?;
    }
}

/// What to ask a solver for, so that a [`Valuation`] can evaluate `roots`: their variables, and the
/// applications whose results the solver chooses.
pub fn observables(exprs: &Exprs, roots: impl IntoIterator<Item = Expr>) -> Vec<Expr> {
    let mut all = exprs.subexpressions(roots);
    let mut open: FxHashSet<Expr> =
        all.iter().flat_map(|&expr| exprs.bound_by(expr)).copied().collect();
    all.retain(|&expr| {
        if exprs.operands(expr).iter().any(|operand| open.contains(operand)) {
            open.insert(expr);
        }
        let is_opaque = || exprs.operands(expr).iter().any(|&part| is_compound(exprs, part));
        !open.contains(&expr)
            && (is_chosen(exprs, expr) || !is_compound(exprs, expr) && is_opaque())
    });
    all
}

/// Whether the values of the variables of `roots` are sure to fix theirs.
pub fn is_computable(exprs: &Exprs, roots: impl IntoIterator<Item = Expr>) -> bool {
    exprs.subexpressions(roots).into_iter().all(|expr| {
        !is_compound(exprs, expr)
            && exprs.bound_by(expr).is_empty()
            && (exprs.as_variable(expr).is_some() || !is_chosen(exprs, expr))
    })
}

fn is_compound(exprs: &Exprs, expr: Expr) -> bool {
    matches!(exprs.sort(expr), Sort::Compound(_))
}

fn is_chosen(exprs: &Exprs, expr: Expr) -> bool {
    match (exprs.op(expr), exprs.operands(expr)) {
        (Op::Divide | Op::Quotient | Op::Modulo, &[_, divisor]) => {
            exprs.as_number(divisor).is_none_or(RBig::is_zero)
        }
        (op, _) => matches!(op, Op::Apply(_)),
    }
}

/// A term without `variable` that it equals, if `literal` says so.
pub fn definition(exprs: &Exprs, literal: Expr, variable: Expr) -> Option<Expr> {
    let sort = exprs.sort(variable);
    let term = match (exprs.op(literal), exprs.operands(literal)) {
        _ if literal == variable => Expr::TRUE,
        (Op::Not, &[a]) if a == variable => Expr::FALSE,
        (Op::Equal, &[a, b]) if a == variable => b,
        (Op::Equal, &[a, b]) if b == variable => a,
        (Op::Not, &[a]) if sort == Sort::Bool && *exprs.op(a) == Op::Equal => {
            exprs.not(definition(exprs, a, variable)?)
        }
        (Op::Equal, _) if sort.is_numeric() => {
            let mut linear = Constraint::of(exprs, literal)?.linear;
            let coefficient = linear.terms.remove(&variable)?;
            let linear = linear * &(RBig::NEG_ONE / coefficient);
            let is_whole = linear.terms.values().chain([&linear.constant]).all(RBig::is_int);
            let fits = sort == Sort::Real || is_whole && linear.has_integer_leaves(exprs);
            fits.then(|| linear.to_expr(exprs, sort))?
        }
        _ => return None,
    };
    (!exprs.subexpressions([term]).contains(&variable)).then_some(term)
}

/// The variables to eliminate, and the expressions that mention one.
struct Doomed(FxHashSet<Expr>);

impl Doomed {
    fn among(exprs: &Exprs, literals: &[Expr], keep: &FxHashSet<Expr>) -> Self {
        let mut doomed: FxHashSet<Expr> = exprs
            .free_variables(literals.iter().copied())
            .into_iter()
            .filter(|variable| !keep.contains(variable))
            .collect();
        for expr in exprs.subexpressions(literals.iter().copied()) {
            if exprs.operands(expr).iter().any(|operand| doomed.contains(operand)) {
                doomed.insert(expr);
            }
        }
        Self(doomed)
    }

    fn has(&self, expr: Expr) -> bool {
        self.0.contains(&expr)
    }

    /// Such a literal can just go: wherever else the variable occurs, it is replaced by its value.
    fn is_lone_flag(&self, exprs: &Exprs, literal: Expr) -> bool {
        let atom = exprs.unsigned(literal);
        self.has(atom) && exprs.as_variable(atom).is_some()
    }

    /// A variable to eliminate that occurs where linear arithmetic does not reach it.
    fn stuck(&self, exprs: &Exprs, literals: &[Expr]) -> Option<Expr> {
        let (mut pending, mut seen) = (literals.to_vec(), FxHashSet::default());
        while let Some(expr) = pending.pop() {
            if !self.has(expr) || !seen.insert(expr) {
                continue;
            }
            let is_linear = match (exprs.op(expr), exprs.operands(expr)) {
                (Op::Less | Op::AtMost | Op::Add | Op::ToReal | Op::Floor, _) => true,
                (Op::Not, &[a]) => matches!(exprs.op(a), Op::Less | Op::AtMost),
                (Op::Equal, &[a, _]) => exprs.sort(a).is_numeric(),
                (Op::Multiply, &[factor, _]) => exprs.is_literal(factor),
                (Op::Quotient | Op::Modulo, _) => !is_chosen(exprs, expr),
                (Op::Apply(_), []) => exprs.sort(expr).is_numeric(),
                _ => false,
            };
            if !is_linear {
                return exprs.free_variables([expr]).into_iter().find(|&each| self.has(each));
            }
            pending.extend(exprs.operands(expr));
        }
        None
    }
}
