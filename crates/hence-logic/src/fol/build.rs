//! The constructors of expressions. They panic on operands of the wrong sort: a reader asks
//! [`Exprs::result_sort`] first.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Compound, Expr, Exprs, Op, RBig, Sort, Value, evaluate};

/// Longer conjunctions and sums stay nested in their users, so that a chain takes linear space.
const MOST_SPLICED: usize = 32;

impl Exprs {
    pub fn bool(&self, value: bool) -> Expr {
        if value { Expr::TRUE } else { Expr::FALSE }
    }

    pub fn number(&self, value: impl Into<RBig>, sort: Sort) -> Expr {
        let value = value.into();
        assert!(sort.has(&value), "{value} is no {sort:?}");
        self.intern(Op::Number(value), &[], sort)
    }

    pub fn int(&self, value: impl Into<RBig>) -> Expr {
        self.number(value, Sort::Int)
    }

    pub fn not(&self, a: Expr) -> Expr {
        self.apply(Op::Not, &[a])
    }

    pub fn and(&self, parts: impl IntoIterator<Item = Expr>) -> Expr {
        self.junction(Op::And, parts)
    }

    /// The conjunction of two conditions, which are kept whole, so that a circuit keeps its sharing.
    pub fn gate(&self, a: Expr, b: Expr) -> Expr {
        assert_eq!([self.sort(a), self.sort(b)], [Sort::Bool; 2]);
        match (a.min(b), a.max(b)) {
            (Expr::FALSE, _) => Expr::FALSE,
            (low, high) if low == Expr::TRUE || low == high => high,
            (low, high) => self.intern(Op::And, &[low, high], Sort::Bool),
        }
    }

    pub fn or(&self, parts: impl IntoIterator<Item = Expr>) -> Expr {
        self.junction(Op::Or, parts)
    }

    pub fn implies(&self, premise: Expr, conclusion: Expr) -> Expr {
        self.or([self.not(premise), conclusion])
    }

    pub fn ite(&self, condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        self.apply(Op::Ite, &[condition, then, otherwise])
    }

    pub fn equal(&self, a: Expr, b: Expr) -> Expr {
        self.apply(Op::Equal, &[a, b])
    }

    pub fn less(&self, a: Expr, b: Expr) -> Expr {
        self.apply(Op::Less, &[a, b])
    }

    pub fn at_most(&self, a: Expr, b: Expr) -> Expr {
        self.apply(Op::AtMost, &[a, b])
    }

    pub fn add(&self, a: Expr, b: Expr) -> Expr {
        self.apply(Op::Add, &[a, b])
    }

    pub fn subtract(&self, a: Expr, b: Expr) -> Expr {
        self.add(a, self.scale(-1, b))
    }

    pub fn multiply(&self, a: Expr, b: Expr) -> Expr {
        self.apply(Op::Multiply, &[a, b])
    }

    pub fn scale(&self, factor: impl Into<RBig>, a: Expr) -> Expr {
        self.multiply(self.number(factor, self.sort(a)), a)
    }

    pub fn absolute(&self, a: Expr) -> Expr {
        self.ite(self.less(a, self.number(0, self.sort(a))), self.scale(-1, a), a)
    }

    /// A number as a real, whichever it is now.
    pub fn real(&self, a: Expr) -> Expr {
        if self.sort(a) == Sort::Int { self.apply(Op::ToReal, &[a]) } else { a }
    }

    /// The element at these keys of an array of arrays.
    pub fn select(&self, array: Expr, keys: &[Expr]) -> Expr {
        keys.iter().fold(array, |array, &key| self.apply(Op::Select, &[array, key]))
    }

    pub fn forall(&self, variables: &[Expr], body: Expr) -> Expr {
        self.apply(Op::Forall, &[variables, &[body]].concat())
    }

    pub fn exists(&self, variables: &[Expr], body: Expr) -> Expr {
        self.apply(Op::Exists, &[variables, &[body]].concat())
    }

    /// The sort of `op` on these operands; `None` if they do not fit it, or it is a number.
    pub fn result_sort(&self, op: &Op, operands: &[Expr]) -> Option<Sort> {
        use Sort::{Bool, Int, Real};
        let sorts: Vec<Sort> = operands.iter().map(|&operand| self.sort(operand)).collect();
        let is_sequence = |sort| matches!(self.as_compound(sort), Some(Compound::Sequence(_)));
        let array = |sort| match self.as_compound(sort) {
            Some(&Compound::Array { index, element }) => Some((index, element)),
            _ => None,
        };
        Some(match (op, &sorts[..]) {
            (Op::Bool(_), []) | (Op::Not, [Bool]) => Bool,
            (Op::Apply(id), _) if self.symbol(*id).parameters == sorts => self.symbol(*id).sort,
            (Op::And | Op::Or, _) if sorts.iter().all(|&sort| sort == Bool) => Bool,
            (Op::Ite, &[Bool, a, b]) if a == b => a,
            (Op::Equal, [a, b]) if a == b => Bool,
            (Op::Less | Op::AtMost, [Int, Int] | [Real, Real]) => Bool,
            (Op::Add, &[first @ (Int | Real), ..]) if sorts.iter().all(|&sort| sort == first) => {
                first
            }
            (Op::Multiply | Op::Quotient | Op::Modulo, [Int, Int]) | (Op::Floor, [Real]) => Int,
            (Op::Multiply | Op::Divide, [Real, Real]) | (Op::ToReal, [Int]) => Real,
            (Op::Bits(op), _) => op.sort(&sorts)?,
            (Op::Timed(op), _) => op.sort(&sorts)?,
            (&Op::Constant(sort), &[element]) if array(sort)?.1 == element => sort,
            (Op::Select, &[sort, index]) if array(sort)?.0 == index => array(sort)?.1,
            (Op::Store, &[sort, index, element]) if array(sort)? == (index, element) => sort,
            (&Op::Empty(sort), []) | (Op::Slice, &[sort, Int, Int]) if is_sequence(sort) => sort,
            (Op::Unit, &[element]) => self.sequence_sort(element),
            (Op::Concatenate, &[a, b]) if a == b && is_sequence(a) => a,
            (Op::Length, &[sort]) if is_sequence(sort) => Int,
            (Op::Nth, &[sort, Int]) if is_sequence(sort) => self.element_sort(sort)?,
            (&Op::Construct(id, constructor), _) => {
                let fields = self.constructors(id).get(constructor)?.fields.iter();
                fields.map(|field| &field.1).eq(&sorts).then_some(Sort::Compound(id))?
            }
            (Op::Test(id, _), [Sort::Compound(given)]) if id == given => Bool,
            (&Op::Field(id, constructor, field), &[Sort::Compound(given)]) if id == given => {
                self.constructors(id).get(constructor)?.fields.get(field)?.1
            }
            (Op::Forall | Op::Exists, [.., Bool]) => Bool,
            _ => return None,
        })
    }

    /// Any operator but a number.
    pub fn apply(&self, op: Op, operands: &[Expr]) -> Expr {
        if matches!(op, Op::And | Op::Or) {
            return self.junction(op, operands.iter().copied());
        }
        let Some(sort) = self.result_sort(&op, operands) else {
            let sorts: Vec<Sort> = operands.iter().map(|&operand| self.sort(operand)).collect();
            panic!("{op:?} does not apply to {sorts:?}");
        };
        let simpler = self.fold(&op, operands, sort).or_else(|| self.simplify(&op, operands, sort));
        simpler.unwrap_or_else(|| self.intern(op, operands, sort))
    }

    /// The operator of `expr` on other operands.
    pub fn rebuild(&self, expr: Expr, operands: &[Expr]) -> Expr {
        let node = self.node(expr);
        if *node.operands == *operands { expr } else { self.apply(node.op.clone(), operands) }
    }

    fn fold(&self, op: &Op, operands: &[Expr], sort: Sort) -> Option<Expr> {
        if matches!(sort, Sort::Compound(_)) || !operands.iter().all(|&part| self.is_literal(part))
        {
            return None;
        }
        let value = |&part: &Expr| evaluate::apply(self.op(part), &[], None, self.sort(part));
        let values: Vec<Value> = operands.iter().filter_map(value).collect();
        let last = operands.last().map(|&last| self.sort(last));
        self.literal(&evaluate::apply(op, &values, last, sort)?, sort)
    }

    fn simplify(&self, op: &Op, operands: &[Expr], sort: Sort) -> Option<Expr> {
        let inner =
            |expr: Expr, wanted: Op| (*self.op(expr) == wanted).then(|| self.operands(expr));
        Some(match (op, operands) {
            (Op::Not, &[a]) => inner(a, Op::Not)?[0],
            (Op::Ite, &[condition, a, b]) => match (condition, a, b) {
                (Expr::TRUE, ..) => a,
                (Expr::FALSE, ..) => b,
                _ if a == b => a,
                (_, Expr::TRUE, _) => self.or([condition, b]),
                (_, Expr::FALSE, _) => self.and([self.not(condition), b]),
                (_, _, Expr::TRUE) => self.implies(condition, a),
                (_, _, Expr::FALSE) => self.and([condition, a]),
                _ => self.ite(inner(condition, Op::Not)?[0], b, a),
            },
            (Op::Equal | Op::AtMost | Op::Less, &[a, b]) if a == b => self.bool(*op != Op::Less),
            (Op::Equal, &[a, b]) if self.is_literal(a) => self.equal(b, a),
            (Op::Equal, &[a, Expr::TRUE]) => a,
            (Op::Equal, &[a, Expr::FALSE]) => self.not(a),
            (Op::Equal, &[a, b]) if self.is_literal(b) => {
                let &[condition, x, y] = inner(a, Op::Ite)? else { return None };
                (self.is_literal(x) && self.is_literal(y))
                    .then(|| self.ite(condition, self.equal(x, b), self.equal(y, b)))?
            }
            (Op::Add, _) => self.sum(operands, sort),
            (Op::Timed(op), _) => op.simplify(operands)?,
            (Op::Multiply, &[a, b]) if self.is_literal(b) => self.multiply(b, a),
            (Op::Multiply, &[a, b]) => match self.as_number(a)? {
                factor if factor.is_zero() => a,
                factor if factor.is_one() => b,
                factor => {
                    let &[other, rest] = inner(b, Op::Multiply)? else { return None };
                    self.scale(factor * self.as_number(other)?, rest)
                }
            },
            (Op::Divide, &[a, b]) => {
                self.scale(RBig::ONE / self.as_number(b).filter(|b| !b.is_zero())?, a)
            }
            (Op::Floor, &[a]) => inner(a, Op::ToReal)?[0],
            (Op::Select, &[array, at]) => match (self.op(array), self.operands(array)) {
                (Op::Constant(_), &[element]) => element,
                (Op::Store, &[_, index, element]) if index == at => element,
                (Op::Store, &[rest, index, _]) if self.is_literal(index) && self.is_literal(at) => {
                    self.apply(Op::Select, &[rest, at])
                }
                _ => return None,
            },
            (Op::Concatenate, &[a, b]) if matches!(self.op(a), Op::Empty(_)) => b,
            (&Op::Test(_, wanted), &[a]) => match *self.op(a) {
                Op::Construct(_, constructor) => self.bool(constructor == wanted),
                _ => return None,
            },
            (&Op::Field(id, constructor, field), &[a]) => {
                inner(a, Op::Construct(id, constructor))?[field]
            }
            (Op::Forall | Op::Exists, &[body] | &[.., body @ (Expr::TRUE | Expr::FALSE)]) => body,
            _ => return None,
        })
    }

    /// With one constant at most, which comes last.
    fn sum(&self, operands: &[Expr], sort: Sort) -> Expr {
        let (mut constant, mut parts) = (RBig::ZERO, Vec::new());
        for &part in operands.iter().flat_map(|part| self.spliced(&Op::Add, part)) {
            match self.as_number(part) {
                Some(number) => constant += number,
                None => parts.push(part),
            }
        }
        if parts.is_empty() || !constant.is_zero() {
            parts.push(self.number(constant, sort));
        }
        if let [only] = parts[..] { only } else { self.intern(Op::Add, &parts, sort) }
    }

    fn junction(&self, op: Op, parts: impl IntoIterator<Item = Expr>) -> Expr {
        let (neutral, decisive) = (self.bool(op == Op::And), self.bool(op == Op::Or));
        let mut kept = IndexSet::<Expr, FxBuildHasher>::default();
        for part in parts {
            assert_eq!(self.sort(part), Sort::Bool);
            if part == decisive {
                return decisive;
            }
            kept.extend(self.spliced(&op, &part).iter().filter(|&&part| part != neutral));
        }
        let clashes =
            |&part: &Expr| *self.op(part) == Op::Not && kept.contains(&self.operands(part)[0]);
        match kept.len() {
            0 => neutral,
            1 => kept[0],
            _ if kept.iter().any(clashes) => decisive,
            _ => self.intern(op, &Vec::from_iter(kept), Sort::Bool),
        }
    }

    fn spliced<'a>(&'a self, op: &Op, part: &'a Expr) -> &'a [Expr] {
        let node = self.node(*part);
        let is_spliced = node.op == *op && node.operands.len() <= MOST_SPLICED;
        if is_spliced { &node.operands } else { std::slice::from_ref(part) }
    }
}
