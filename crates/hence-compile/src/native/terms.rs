//! Emits terms. Integers are 64 bits wide, and booleans are bytes that hold 0 or 1.
//!
//! A search meets states in no order that a branch predictor could learn, so cheap terms are
//! evaluated whole, without branches.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{AbiParam, Block, InstBuilder, Signature, Value};
use hence_logic::{Arithmetic, Comparison, Interval, Node, Sort, Term};

use super::emitter::Emitter;
use crate::network::{PointId, Read};
use crate::step::Context;

/// A term that costs more is worth a branch to avoid.
const CHEAP: usize = 24;

impl Emitter<'_> {
    fn cost(&mut self, term: Term) -> usize {
        if let Some(&cost) = self.costs.get(&term) {
            return cost;
        }
        let node = self.machine.network.terms.node(term);
        let own = match node {
            Node::Bool(_) | Node::Int(_) => 0,
            Node::Apply(Read::Enabled { .. }, _) => 100,
            Node::Apply(Read::Element(_), _) => 4,
            Node::Arithmetic(op, _) if op.divides() => 8,
            _ => 1,
        };
        let cost = node
            .operands()
            .iter()
            .fold(own, |sum: usize, &operand| sum.saturating_add(self.cost(operand)));
        self.costs.insert(term, cost);
        cost
    }

    /// Goes on if the condition is as `wanted`, and to `otherwise` if not.
    pub fn require(&mut self, term: Term, wanted: bool, otherwise: Block) {
        let costly = self.cost(term) > CHEAP;
        match (self.machine.network.terms.node(term), wanted) {
            (&Node::Bool(value), _) if value == wanted => {}
            (&Node::Not(inner), _) => self.require(inner, !wanted, otherwise),
            (Node::And(parts), true) | (Node::Or(parts), false) if costly => {
                parts.iter().for_each(|&part| self.require(part, wanted, otherwise));
            }
            _ => {
                let value = self.term(term);
                self.proceed_if(value, wanted, otherwise);
            }
        }
    }

    pub fn term(&mut self, term: Term) -> Value {
        if let Some(&value) = self.known.terms.get(&term) {
            return value;
        }
        let costly = self.cost(term) > CHEAP;
        let terms = &self.machine.network.terms;
        let value = match *terms.node(term) {
            Node::Bool(value) => self.builder.ins().iconst(I8, i64::from(value)),
            Node::Int(value) => self.int(value),
            Node::Apply(read, ref arguments) => self.read(read, arguments),
            Node::Not(inner) => {
                let inner = self.term(inner);
                self.builder.ins().bxor_imm_u(inner, 1)
            }
            Node::And(_) if costly => {
                self.choose(Sort::Bool, term, true, [Term::TRUE, Term::FALSE])
            }
            Node::Or(_) if costly => {
                self.choose(Sort::Bool, term, false, [Term::FALSE, Term::TRUE])
            }
            ref node @ (Node::And(ref parts) | Node::Or(ref parts)) => {
                let first = self.term(parts[0]);
                parts[1..].iter().fold(first, |all, &part| {
                    let part = self.term(part);
                    if matches!(node, Node::And(_)) {
                        self.builder.ins().band(all, part)
                    } else {
                        self.builder.ins().bor(all, part)
                    }
                })
            }
            Node::Ite([condition, then, otherwise]) if costly => {
                self.choose(terms.sort(term), condition, true, [then, otherwise])
            }
            Node::Ite(parts) => {
                let [condition, then, otherwise] = parts.map(|part| self.term(part));
                self.builder.ins().select(condition, then, otherwise)
            }
            Node::Compare(op, parts) => {
                let [a, b] = parts.map(|part| self.term(part));
                self.builder.ins().icmp(
                    if op == Comparison::Equal { IntCC::Equal } else { IntCC::SignedLessThan },
                    a,
                    b,
                )
            }
            Node::Arithmetic(op, parts) => {
                let [a, b] = parts.map(|part| self.term(part));
                self.arithmetic(op, a, b, terms.constant(parts[1]))
            }
            Node::Wrap(range, inner) => {
                let inner = self.term(inner);
                self.wrap(range, inner)
            }
        };
        self.known.terms.insert(term, value);
        value
    }

    /// The first of `results` if the condition is as `wanted`, else the second, with branches.
    fn choose(&mut self, sort: Sort, condition: Term, wanted: bool, results: [Term; 2]) -> Value {
        let (otherwise, done) = (self.builder.create_block(), self.builder.create_block());
        let result =
            self.builder.append_block_param(done, if sort == Sort::Bool { I8 } else { I64 });
        let known = self.known.clone();
        self.require(condition, wanted, otherwise);
        for (term, next) in results.into_iter().zip([otherwise, done]) {
            let value = self.term(term);
            self.builder.ins().jump(done, &[value.into()]);
            self.builder.switch_to_block(next);
            self.known.clone_from(&known);
        }
        result
    }

    pub fn stands_at(&mut self, first: PointId, count: usize) -> Value {
        let field = self.machine.layout.counters[self.machine.network.point(first).slot];
        let (here, first) = (self.get(field), first.index() as i64 - field.low);
        if count == 1 {
            return self.builder.ins().icmp_imm_u(IntCC::Equal, here, first);
        }
        let distance = self.builder.ins().iadd_imm_s(here, -first);
        self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThan, distance, count as i64)
    }

    fn read(&mut self, read: Read, arguments: &[Term]) -> Value {
        let flag = match read {
            Read::Cell(cell) => {
                let field = self.machine.layout.cells[cell.index()];
                let raw = self.get(field);
                return self.builder.ins().iadd_imm_s(raw, field.low);
            }
            Read::Element(array) => {
                let (index, low) = (self.term(arguments[0]), self.first(array).low);
                let field = self.locate(array, index);
                let raw = self.get_computed(&field);
                return self.builder.ins().iadd_imm_s(raw, low);
            }
            Read::Temporary(number) => return self.temporaries[&number],
            Read::At { first, count } => return self.stands_at(first, count),
            Read::Enabled { slot, provided } => {
                let mut signature = Signature::new(self.target.default_call_conv);
                (signature.params, signature.returns) =
                    (vec![AbiParam::new(I64); 5], vec![AbiParam::new(I64)]);
                let signature = self.builder.import_signature(signature);
                let callee = self.int(super::is_enabled as *const () as i64);
                let arguments = [
                    self.machine_pointer,
                    self.context,
                    self.record,
                    self.int(slot as i64),
                    self.int(provided.into()),
                ];
                let call = self.builder.ins().call_indirect(signature, callee, &arguments);
                self.builder.inst_results(call)[0]
            }
            Read::Timeout => self.context_word(offset_of!(Context, timeout)),
            Read::Halted => self.context_word(offset_of!(Context, halted)),
        };
        self.builder.ins().ireduce(I8, flag)
    }

    fn arithmetic(&mut self, op: Arithmetic, a: Value, b: Value, constant: Option<i64>) -> Value {
        let ins = self.builder.ins();
        match op {
            Arithmetic::Add => ins.iadd(a, b),
            Arithmetic::Subtract => ins.isub(a, b),
            Arithmetic::Multiply => ins.imul(a, b),
            Arithmetic::ShiftLeft => ins.ishl(a, b),
            Arithmetic::ShiftRight => ins.sshr(a, b),
            Arithmetic::BitAnd => ins.band(a, b),
            Arithmetic::BitOr => ins.bor(a, b),
            Arithmetic::BitXor => ins.bxor(a, b),
            Arithmetic::Quotient if constant.is_some_and(|b| b > 0) => ins.sdiv(a, b),
            Arithmetic::Remainder if constant.is_some_and(|b| b > 0) => ins.srem(a, b),
            // The divisors 0 and -1 can trap. Dividing by either is multiplying by it, with nothing left.
            Arithmetic::Quotient | Arithmetic::Remainder => {
                let next = ins.iadd_imm_s(b, 1);
                let traps = self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThan, next, 2);
                let one = self.int(1);
                let divisor = self.builder.ins().select(traps, one, b);
                if op == Arithmetic::Remainder {
                    return self.builder.ins().srem(a, divisor);
                }
                let (product, quotient) =
                    (self.builder.ins().imul(a, b), self.builder.ins().sdiv(a, divisor));
                self.builder.ins().select(traps, product, quotient)
            }
        }
    }

    fn wrap(&mut self, range: Interval, value: Value) -> Value {
        let most = range.high.wrapping_sub(range.low);
        let raw = self.builder.ins().iadd_imm_s(value, range.low.wrapping_neg());
        let raw = if most & most.wrapping_add(1) == 0 {
            self.builder.ins().band_imm_s(raw, most)
        } else {
            let signed = self.builder.ins().srem_imm_s(raw, most + 1);
            let positive = self.builder.ins().iadd_imm_s(signed, most + 1);
            self.builder.ins().urem_imm_s(positive, most + 1)
        };
        self.builder.ins().iadd_imm_s(raw, range.low)
    }
}
