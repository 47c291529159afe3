//! The built-in operators, in terms of the few that expressions have.

use super::limits::{self, MOST_BITS};
use super::sorts::index;
use super::terms::natural;
use super::{Function, Result, Scope, name};
use crate::fol::{BitOp, Compound, Expr, Op, Sort, UBig};
use crate::smtlib::spelling::OPERATORS;
use crate::smtlib::{Sexp, SyntaxError};

/// Operators that are others, with their operands swapped or their result negated.
const VARIANTS: &[(&str, Op, bool, bool)] = &[
    (">", Op::Less, true, false),
    (">=", Op::AtMost, true, false),
    ("xor", Op::Equal, false, true),
    ("iff", Op::Equal, false, false),
    ("bvugt", Op::Bits(BitOp::Less), true, false),
    ("bvule", Op::Bits(BitOp::Less), true, true),
    ("bvuge", Op::Bits(BitOp::Less), false, true),
    ("bvsgt", Op::Bits(BitOp::SignedLess), true, false),
    ("bvsle", Op::Bits(BitOp::SignedLess), true, true),
    ("bvsge", Op::Bits(BitOp::SignedLess), false, true),
    ("bvnand", Op::Bits(BitOp::And), false, true),
    ("bvnor", Op::Bits(BitOp::Or), false, true),
    ("bvxnor", Op::Bits(BitOp::Xor), false, true),
    ("bv2int", Op::Bits(BitOp::ToInt), false, false),
    ("ubv_to_int", Op::Bits(BitOp::ToInt), false, false),
];

impl Scope {
    /// `op`, which the script calls `name`, if the operands fit it.
    pub(super) fn build(
        &mut self,
        name: &str,
        op: Op,
        operands: &[Expr],
        at: &Sexp,
    ) -> Result<Expr> {
        let sort = self.exprs.result_sort(&op, operands);
        self.admit_sort(sort.ok_or_else(|| self.misfit(name, operands, at))?, at)?;
        self.admit(self.exprs.apply(op, operands), at)
    }

    pub(super) fn misfit(&self, name: &str, operands: &[Expr], at: &Sexp) -> SyntaxError {
        const MOST_SHOWN: usize = 8;
        let sorts = operands.iter().map(|&each| self.sort_name(self.exprs.sort(each)));
        let shown = sorts.take(MOST_SHOWN).collect::<Vec<_>>().join(" ");
        let more = if operands.len() > MOST_SHOWN { " ..." } else { "" };
        at.error(match operands {
            [] => format!("`{name}` needs arguments"),
            _ => format!("`{name}` does not apply to `({shown}{more})`"),
        })
    }

    /// An integer as a real, if that is what is wanted. Any other term stays.
    pub(super) fn widen(&mut self, term: Expr, wanted: Sort) -> Expr {
        if (self.exprs.sort(term), wanted) != (Sort::Int, Sort::Real) {
            return term;
        }
        self.as_real(term).unwrap_or_else(|| self.exprs.real(term))
    }

    /// In a script about reals, `(ite c 1 0)` should not bring integers in.
    fn as_real(&mut self, term: Expr) -> Option<Expr> {
        if let Some(&known) = self.reals.get(&term) {
            return known;
        }
        let exprs = self.exprs.clone();
        let real = match exprs.op(term) {
            _ if exprs.sort(term) == Sort::Bool => Some(term),
            Op::Number(_) => Some(exprs.real(term)),
            Op::Ite | Op::Add | Op::Multiply => {
                let parts = exprs.operands(term).iter().map(|&part| self.as_real(part));
                parts.collect::<Option<Vec<_>>>().map(|parts| exprs.rebuild(term, &parts))
            }
            _ => None,
        };
        self.reals.insert(term, real);
        real
    }

    pub(super) fn operator(
        &mut self,
        name: &str,
        head: &Sexp,
        mut operands: Vec<Expr>,
        at: &Sexp,
    ) -> Result<Expr> {
        let exprs = self.exprs.clone();
        self.widen_for(name, &mut operands);
        let all = |sort| operands.iter().all(|&each| exprs.sort(each) == sort);
        let is_numeric = all(Sort::Int) || all(Sort::Real);
        let term = match (name, &operands[..]) {
            ("true" | "false", []) => exprs.bool(name == "true"),
            ("=>" | "implies", [premises @ .., conclusion]) if all(Sort::Bool) => {
                exprs.implies(exprs.and(premises.iter().copied()), *conclusion)
            }
            ("xor" | "iff", _) if !all(Sort::Bool) => return Err(self.misfit(name, &operands, at)),
            ("distinct", [_, ..]) => {
                self.spend(operands.len().saturating_mul(operands.len()), at)?;
                let mut equations = Vec::new();
                for (position, &a) in operands.iter().enumerate() {
                    for &b in &operands[position + 1..] {
                        equations.push(self.build(name, Op::Equal, &[a, b], at)?);
                    }
                }
                exprs.and(equations.into_iter().map(|equation| exprs.not(equation)))
            }
            ("-", &[a]) if is_numeric => exprs.scale(-1, a),
            ("-", [first, rest @ ..]) if is_numeric => {
                let negated = rest.iter().map(|&each| exprs.scale(-1, each));
                exprs.apply(Op::Add, &[*first].into_iter().chain(negated).collect::<Vec<_>>())
            }
            ("*", &[a]) if is_numeric => a,
            ("abs", &[a]) if is_numeric => exprs.absolute(a),
            // Z3's remainder, which has the sign of the divisor.
            ("rem", &[a, b]) if all(Sort::Int) && exprs.as_number(b).is_some() => {
                let rest = exprs.apply(Op::Modulo, &[a, b]);
                exprs.ite(exprs.less(b, exprs.int(0)), exprs.scale(-1, rest), rest)
            }
            ("to_real", &[a]) if is_numeric => self.widen(a, Sort::Real),
            ("to_int", &[a]) if all(Sort::Int) => a,
            ("is_int", &[a]) if is_numeric => {
                let a = exprs.real(a);
                exprs.equal(exprs.real(exprs.apply(Op::Floor, &[a])), a)
            }
            ("bvcomp", &[a, b]) if matches!(exprs.sort(a), Sort::Bits(_)) => {
                let bit = |value: u8| exprs.number(value, Sort::Bits(1));
                exprs.ite(self.build(name, Op::Equal, &[a, b], at)?, bit(1), bit(0))
            }
            ("seq.at", &[sequence, position]) => {
                self.build(name, Op::Slice, &[sequence, position, exprs.int(1)], at)?
            }
            (
                "true" | "false" | "=>" | "implies" | "distinct" | "-" | "abs" | "rem" | "is_int"
                | "bvcomp" | "seq.at" | "forall" | "exists",
                _,
            ) => return Err(self.misfit(name, &operands, at)),
            _ => return self.listed(name, head, &operands, at),
        };
        self.admit(term, at)
    }

    fn widen_for(&mut self, name: &str, operands: &mut [Expr]) {
        let exprs = self.exprs.clone();
        let has_real = operands.iter().any(|&each| exprs.sort(each) == Sort::Real);
        let first = operands.first().and_then(|&first| exprs.as_compound(exprs.sort(first)));
        for (position, operand) in operands.iter_mut().enumerate() {
            let wanted = match (name, first) {
                ("select" | "store", Some(&Compound::Array { index, element })) => {
                    if position == 1 { index } else { element }
                }
                _ if has_real || name == "/" => Sort::Real,
                _ => return,
            };
            *operand = self.widen(*operand, wanted);
        }
    }

    /// An operator from one of the tables.
    fn listed(&mut self, name: &str, head: &Sexp, operands: &[Expr], at: &Sexp) -> Result<Expr> {
        let plain = OPERATORS.iter().map(|(name, op)| (name, op, false, false));
        let variants = VARIANTS.iter().map(|row| (&row.0, &row.1, row.2, row.3));
        let Some((_, op, swaps, negates)) = plain.chain(variants).find(|row| *row.0 == name) else {
            let is_theory = ["str.", "re.", "fp.", "seq.", "set."];
            let is_theory = is_theory.iter().any(|start| name.starts_with(start));
            let trouble = if is_theory && !operands.is_empty() { "supported" } else { "declared" };
            return Err(head.error(format!("`{name}` is not {trouble}")));
        };
        let binary = |scope: &mut Self, a: Expr, b: Expr| {
            let term = scope.build(name, op.clone(), &if swaps { [b, a] } else { [a, b] }, at)?;
            Ok(match scope.exprs.sort(term) {
                Sort::Bool if negates => scope.exprs.not(term),
                _ if negates => scope.exprs.apply(Op::Bits(BitOp::Not), &[term]),
                _ => term,
            })
        };
        match (op, operands) {
            (Op::Equal | Op::Less | Op::AtMost, [_, _, ..]) if name != "xor" => {
                let links = operands.windows(2).map(|pair| binary(self, pair[0], pair[1]));
                let links: Vec<Expr> = links.collect::<Result<_>>()?;
                self.build(name, Op::And, &links, at)
            }
            (
                Op::Equal
                | Op::Multiply
                | Op::Divide
                | Op::Quotient
                | Op::Concatenate
                | Op::Bits(_),
                [first, rest @ ..],
            ) if !rest.is_empty() => rest.iter().try_fold(*first, |a, &b| binary(self, a, b)),
            _ => self.build(name, op.clone(), operands, at),
        }
    }

    /// `((_ word indices) operands)`.
    pub(super) fn indexed(
        &mut self,
        word: &Sexp,
        indices: &[Sexp],
        operands: Vec<Expr>,
        at: &Sexp,
    ) -> Result<Expr> {
        let (exprs, name) = (self.exprs.clone(), name(word)?);
        let width = match operands[..] {
            [only] if let Sort::Bits(width) = exprs.sort(only) => Some(width),
            _ => None,
        };
        let op = match (name, indices) {
            ("extract", [high, low]) => BitOp::Extract { high: index(high)?, low: index(low)? },
            ("zero_extend", [more]) => BitOp::ZeroExtend(index(more)?),
            ("sign_extend", [more]) => BitOp::SignExtend(index(more)?),
            ("int2bv" | "int_to_bv", [width]) => BitOp::FromInt(index(width)?),
            ("repeat", [times]) if width.is_some() && index(times)? > 0 => {
                return (1..index(times)?).try_fold(operands[0], |whole, _| {
                    self.build(name, Op::Bits(BitOp::Concatenate), &[whole, operands[0]], at)
                });
            }
            ("rotate_left" | "rotate_right", [by]) if let Some(width) = width => {
                let by = index(by)? % width;
                let cut = if name == "rotate_left" { (width - by) % width } else { by };
                let part =
                    |high, low| exprs.apply(Op::Bits(BitOp::Extract { high, low }), &operands);
                let Some(below) = cut.checked_sub(1) else { return Ok(operands[0]) };
                let parts = [part(below, 0), part(width - 1, cut)];
                return self.build(name, Op::Bits(BitOp::Concatenate), &parts, at);
            }
            ("divisible", [divisor]) if operands.len() == 1 && index(divisor)? > 0 => {
                let pair = [operands[0], exprs.int(index(divisor)?)];
                return Ok(exprs.equal(self.build(name, Op::Modulo, &pair, at)?, exprs.int(0)));
            }
            ("is", [constructor]) => {
                return match self.functions.get(super::name(constructor)?) {
                    Some(&Function::Operator(Op::Construct(id, case))) => {
                        self.build(name, Op::Test(id, case), &operands, at)
                    }
                    _ => Err(constructor.error("expected a constructor")),
                };
            }
            (_, [width])
                if let Some(digits) = name.strip_prefix("bv")
                    && operands.is_empty() =>
            {
                limits::check(digits.len(), MOST_BITS, "digits in a number", word)?;
                let value =
                    natural(digits, 10).ok_or_else(|| word.error("expected `bv5` or so"))?;
                let sort = self.bits(width)?;
                return Ok(exprs.number(value % (UBig::ONE << index(width)? as usize), sort));
            }
            _ => return Err(at.error(format!("this use of `(_ {name} ...)` is not supported"))),
        };
        self.build(name, Op::Bits(op), &operands, at)
    }
}
