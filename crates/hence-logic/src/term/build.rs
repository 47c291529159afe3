//! The constructors of terms.

use rustc_hash::FxHashSet;

use super::{Arithmetic, Comparison, Node, Sort, Symbol, Term, Terms};
use crate::Interval;

/// Longer conjunctions stay nested in their users, so that building one by repeated `and` is linear.
const MOST_SPLICED: usize = 32;

impl<S: Symbol> Terms<S> {
    pub fn bool(&self, value: bool) -> Term {
        if value { Term::TRUE } else { Term::FALSE }
    }

    pub fn int(&mut self, value: i64) -> Term {
        self.intern(Node::Int(value), Sort::Int)
    }

    pub fn apply(&mut self, symbol: S, arguments: impl Into<Box<[Term]>>) -> Term {
        let sort = symbol.sort();
        self.intern(Node::Apply(symbol, arguments.into()), sort)
    }

    pub fn not(&mut self, term: Term) -> Term {
        debug_assert_eq!(self.sort(term), Sort::Bool);
        match *self.node(term) {
            Node::Bool(value) => self.bool(!value),
            Node::Not(inner) => inner,
            _ => self.intern(Node::Not(term), Sort::Bool),
        }
    }

    pub fn and(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        self.junction(true, terms)
    }

    pub fn or(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        self.junction(false, terms)
    }

    pub fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let excuse = self.not(premise);
        self.or([excuse, conclusion])
    }

    fn junction(&mut self, all: bool, terms: impl IntoIterator<Item = Term>) -> Term {
        let (neutral, decisive) = (self.bool(all), self.bool(!all));
        let mut seen = FxHashSet::default();
        let mut kept = Vec::new();
        for term in terms {
            debug_assert_eq!(self.sort(term), Sort::Bool);
            let parts = match (self.node(term), all) {
                (Node::And(parts), true) | (Node::Or(parts), false)
                    if parts.len() <= MOST_SPLICED =>
                {
                    parts
                }
                _ => std::slice::from_ref(&term),
            };
            kept.extend(parts.iter().filter(|&&part| part != neutral && seen.insert(part)));
            if kept.last() == Some(&decisive) {
                break;
            }
        }
        let contradicts = |&term: &Term| {
            term == decisive || matches!(self.node(term), Node::Not(inner) if seen.contains(inner))
        };
        match kept[..] {
            [] => neutral,
            [only] => only,
            _ if S::TOTAL && kept.iter().any(contradicts) => decisive,
            _ if all => self.intern(Node::And(kept.into()), Sort::Bool),
            _ => self.intern(Node::Or(kept.into()), Sort::Bool),
        }
    }

    pub fn ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        debug_assert_eq!(self.sort(condition), Sort::Bool);
        debug_assert_eq!(self.sort(then), self.sort(otherwise));
        match *self.node(condition) {
            Node::Bool(true) => then,
            Node::Bool(false) => otherwise,
            Node::Not(inner) => self.ite(inner, otherwise, then),
            _ if S::TOTAL && then == otherwise => then,
            _ if then == Term::TRUE => self.or([condition, otherwise]),
            _ if otherwise == Term::FALSE => self.and([condition, then]),
            _ if otherwise == Term::TRUE => self.implies(condition, then),
            _ => self.intern(Node::Ite([condition, then, otherwise]), self.sort(then)),
        }
    }

    pub fn compare(&mut self, op: Comparison, a: Term, b: Term) -> Term {
        debug_assert_eq!((self.sort(a), self.sort(b)), (Sort::Int, Sort::Int));
        match (self.constant(a), self.constant(b)) {
            (Some(a), Some(b)) => return self.bool(op.apply(a, b)),
            (Some(_), None) if op == Comparison::Equal => return self.compare(op, b, a),
            (None, Some(b)) => {
                // A boolean that was made a number and is now tested again.
                if let Node::Ite([condition, x, y]) = *self.node(a)
                    && let (Some(x), Some(y)) = (self.constant(x), self.constant(y))
                    && op.apply(x, b) != op.apply(y, b)
                {
                    return if op.apply(x, b) { condition } else { self.not(condition) };
                }
            }
            _ if S::TOTAL && a == b => return self.bool(op == Comparison::Equal),
            _ => {}
        }
        self.intern(Node::Compare(op, [a, b]), Sort::Bool)
    }

    pub fn equal(&mut self, a: Term, b: Term) -> Term {
        self.compare(Comparison::Equal, a, b)
    }

    pub fn less(&mut self, a: Term, b: Term) -> Term {
        self.compare(Comparison::Less, a, b)
    }

    pub fn at_most(&mut self, a: Term, b: Term) -> Term {
        let greater = self.less(b, a);
        self.not(greater)
    }

    /// `term == value`.
    pub fn is(&mut self, term: Term, value: i64) -> Term {
        let value = self.int(value);
        self.equal(term, value)
    }

    /// `term` lies in `range`.
    pub fn within(&mut self, term: Term, range: Interval) -> Term {
        if let Some(value) = range.as_point() {
            return self.is(term, value);
        }
        let (low, high) = (self.int(range.low), self.int(range.high));
        let bounds = [self.at_most(low, term), self.at_most(term, high)];
        self.and(bounds)
    }

    pub fn arithmetic(&mut self, op: Arithmetic, a: Term, b: Term) -> Term {
        use Arithmetic::*;
        debug_assert_eq!((self.sort(a), self.sort(b)), (Sort::Int, Sort::Int));
        match (op, self.constant(a), self.constant(b)) {
            (_, Some(x), Some(y)) if let Some(value) = op.apply(x, y) => self.int(value),
            (Add | Subtract | ShiftLeft | ShiftRight | BitOr | BitXor, _, Some(0))
            | (Multiply | Quotient, _, Some(1)) => a,
            (Add | BitOr | BitXor, Some(0), _) | (Multiply, Some(1), _) => b,
            _ => self.intern(Node::Arithmetic(op, [a, b]), Sort::Int),
        }
    }

    /// `term + amount`.
    pub fn offset(&mut self, term: Term, amount: i64) -> Term {
        let amount = self.int(amount);
        self.arithmetic(Arithmetic::Add, term, amount)
    }

    pub fn wrap(&mut self, range: Interval, term: Term) -> Term {
        debug_assert_eq!(self.sort(term), Sort::Int);
        match *self.node(term) {
            Node::Int(value) => self.int(range.wrap(value)),
            Node::Wrap(inner, _) if range.includes(inner) => term,
            _ => self.intern(Node::Wrap(range, term), Sort::Int),
        }
    }

    /// The term as a condition: a number is true unless it is 0.
    pub fn truth(&mut self, term: Term) -> Term {
        if self.sort(term) == Sort::Bool {
            return term;
        }
        let zero = self.is(term, 0);
        self.not(zero)
    }

    /// The term as a number: a condition is 1 or 0.
    pub fn number(&mut self, term: Term) -> Term {
        if self.sort(term) == Sort::Int {
            return term;
        }
        let (one, zero) = (self.int(1), self.int(0));
        self.ite(term, one, zero)
    }

    /// The operator of `node`, which may come from another arena, on new operands.
    ///
    /// # Panics
    /// If `node` applies a symbol: only the caller knows what that becomes.
    pub fn rebuild<T>(&mut self, node: &Node<T>, operands: &[Term]) -> Term {
        match *node {
            Node::Bool(value) => self.bool(value),
            Node::Int(value) => self.int(value),
            Node::Apply(..) => panic!("a symbol has no meaning outside its model"),
            Node::Not(_) => self.not(operands[0]),
            Node::And(_) => self.and(operands.iter().copied()),
            Node::Or(_) => self.or(operands.iter().copied()),
            Node::Ite(_) => self.ite(operands[0], operands[1], operands[2]),
            Node::Compare(op, _) => self.compare(op, operands[0], operands[1]),
            Node::Arithmetic(op, _) => self.arithmetic(op, operands[0], operands[1]),
            Node::Wrap(range, _) => self.wrap(range, operands[0]),
        }
    }
}
