//! Operators on integers. A result that needs more than 32 bits is a run-time error, which is tested
//! for only where the ranges of the operands allow it.

use hence_logic::{Arithmetic, Interval, Node, Span, Term};
use hence_model::automata::{Read, Statement};

use super::{Builder, INT32};
use crate::timed::Result;
use crate::timed::syntax::{Operator, Relation};

#[derive(Clone, Copy)]
pub struct Facts {
    /// Covers its values, once the tests that were emitted for it have passed.
    pub range: Interval,
    pub can_fail: bool,
    /// Its operators, counted as in a tree.
    pub size: u32,
}

impl Builder {
    pub(super) fn facts(&mut self, term: Term) -> Facts {
        while self.facts.len() <= term.index() {
            self.facts.push(self.derive(Term::new(self.facts.len())));
        }
        self.facts[term.index()]
    }

    fn derive(&self, term: Term) -> Facts {
        let of = |term: &Term| self.facts[term.index()];
        let below = |length: usize| Interval::new(0, length as i64 - 1);
        let node = self.automata.terms.node(term);
        let (range, can_fail) = match node {
            &Node::Int(value) => (Interval::point(value), false),
            &Node::Apply(Read::Variable(id), ref indices) => {
                let variable = self.automata.variable(id);
                let mut indices = indices.iter().zip(&variable.dimensions);
                (variable.range, indices.any(|(index, &n)| !below(n).includes(of(index).range)))
            }
            &Node::Apply(Read::Index(length), ref index) => {
                (below(length), !below(length).includes(of(&index[0]).range))
            }
            Node::Ite([_, then, otherwise]) => (of(then).range.join(of(otherwise).range), false),
            Node::Arithmetic(op, [a, b]) => {
                let range = of(a).range.apply(*op, of(b).range).meet(INT32).unwrap_or(INT32);
                (range, op.divides() && of(b).range.contains(0))
            }
            &Node::Wrap(range, _) => (range, false),
            _ => (Interval::BIT, false),
        };
        node.operands().iter().map(of).fold(Facts { range, can_fail, size: 1 }, |all, one| Facts {
            range,
            can_fail: all.can_fail || one.can_fail,
            size: all.size.saturating_add(one.size),
        })
    }

    /// `term`, after a test that it lies in `range`. `what` names it in the error.
    pub(super) fn confined(&mut self, term: Term, range: Interval, what: &str, span: Span) -> Term {
        if range.includes(self.facts(term).range) {
            return term;
        }
        let term = self.shared(term, span);
        let is_inside = self.terms().within(term, range);
        let Interval { low, high } = range;
        self.require(is_inside, format!("{what} is outside the range {low}..{high}"), span);
        term
    }

    pub(super) fn operate(&mut self, op: Operator, a: Term, b: Term, span: Span) -> Result<Term> {
        Ok(match op {
            Operator::Arithmetic(op) => self.arithmetic(op, a, b, span),
            Operator::Relation(relation) => self.relate(relation, a, b),
            Operator::Power => self.folded(span, |builder| Ok(builder.power(a, b, span)))?,
            Operator::Minimum | Operator::Maximum => {
                let (a, b) = (self.shared(a, span), self.shared(b, span));
                let terms = self.terms();
                let is_first =
                    if op == Operator::Minimum { terms.less(a, b) } else { terms.less(b, a) };
                terms.ite(is_first, a, b)
            }
        })
    }

    fn relate(&mut self, relation: Relation, a: Term, b: Term) -> Term {
        let terms = self.terms();
        match relation {
            Relation::Less => terms.less(a, b),
            Relation::AtMost => terms.at_most(a, b),
            Relation::AtLeast => terms.at_most(b, a),
            Relation::Greater => terms.less(b, a),
            Relation::Equal => terms.equal(a, b),
            Relation::Unequal => {
                let is_equal = terms.equal(a, b);
                terms.not(is_equal)
            }
        }
    }

    pub(super) fn arithmetic(&mut self, op: Arithmetic, a: Term, b: Term, span: Span) -> Term {
        let is_shift = matches!(op, Arithmetic::ShiftLeft | Arithmetic::ShiftRight);
        let b =
            if is_shift { self.confined(b, Interval::new(0, 31), "the shift", span) } else { b };
        let (left, right) = (self.facts(a).range, self.facts(b).range);
        let overflows = match op {
            Arithmetic::Quotient => left.contains(INT32.low) && right.contains(-1),
            Arithmetic::ShiftRight => false,
            _ => !INT32.includes(left.apply(op, right)),
        };
        if !overflows {
            return self.terms().arithmetic(op, a, b);
        }
        if is_shift {
            // Shifting into the sign is how masks of 32 bits are made.
            let shifted = self.terms().arithmetic(op, a, b);
            return self.terms().wrap(INT32, shifted);
        }
        let (a, b) = (self.shared(a, span), self.shared(b, span));
        let result = self.terms().arithmetic(op, a, b);
        let fits = self.terms().within(result, INT32);
        self.require(fits, "the result does not fit in 32 bits".into(), span);
        if fits == Term::FALSE { self.terms().int(0) } else { result }
    }

    pub(super) fn magnitude(&mut self, term: Term, span: Span) -> Term {
        let (term, zero) = (self.shared(term, span), self.terms().int(0));
        let opposite = self.arithmetic(Arithmetic::Subtract, zero, term, span);
        let is_negative = self.terms().less(term, zero);
        self.terms().ite(is_negative, opposite, term)
    }

    fn power(&mut self, base: Term, exponent: Term, span: Span) -> Term {
        let base = self.settled(base, span);
        let exponent = self.shared(exponent, span);
        let exponent = self.confined(exponent, Interval::new(0, INT32.high), "the exponent", span);
        let result = self.scratch("a power", Vec::new(), INT32);
        let rounds = self.scratch("an exponent", Vec::new(), INT32);
        let (so_far, left) = (self.get(result), self.get(rounds));
        // Past 32 rounds only -1, 0 and 1 still fit, and for them only the parity matters.
        let terms = self.terms();
        let [one, most] = [1, 32].map(|value| terms.int(value));
        let parity = terms.arithmetic(Arithmetic::BitAnd, exponent, one);
        let (is_small, capped) = (terms.less(exponent, most), terms.offset(parity, 32));
        let needed = terms.ite(is_small, exponent, capped);
        let (is_done, fewer) = (terms.is(left, 0), terms.offset(left, -1));
        let product = terms.arithmetic(Arithmetic::Multiply, so_far, base);
        self.set(result, one, span);
        self.set(rounds, needed, span);
        let start = self.code.len();
        self.branch(is_done, vec![Statement::Leave(0)], Vec::new(), span);
        self.set(result, product, span);
        self.set(rounds, fewer, span);
        let body = self.code.split_off(start);
        self.code.push(Statement::Loop(body, span));
        so_far
    }
}
