//! How each operator is written.

use hence_logic::fol::{BitOp, Compound, Expr, Op, RBig, Sort};
use hence_logic::smtlib::Named;

use super::{Level, Notation, Phrase, enclose};

pub(super) fn negation(phrase: Phrase) -> Phrase {
    (Level::Not, format!("!{}", enclose(phrase, Level::Atom)))
}

impl Notation<'_> {
    pub(super) fn phrase(&mut self, expr: Expr) -> Phrase {
        if let Some(text) = self.texts.get(&expr) {
            return (Level::Atom, text.clone());
        }
        let exprs = self.exprs;
        let (operands, sort) = (exprs.operands(expr), exprs.sort(expr));
        match (exprs.op(expr), operands) {
            _ if let Some(name) = self.callees.get(&expr) => self.call(&name.clone(), operands),
            (Op::Bool(value), _) => (Level::Atom, value.to_string()),
            (Op::Number(value), _) => self.number(value, sort),
            (&Op::Apply(id), _) => self.named_call(Named::Symbol(id), operands),
            (&Op::Construct(id, at), _) => self.named_call(Named::Constructor(id, at), operands),
            (Op::Not, &[a]) => {
                self.comparison(a, false).unwrap_or_else(|| negation(self.phrase(a)))
            }
            (Op::And, _) => self.chain(operands, " && ", Level::And),
            (Op::Or, _) => self.disjunction(operands),
            (Op::Ite, &[test, a, b]) => {
                let [test, a] = [test, a].map(|part| self.operand(part, Level::Iff));
                (Level::Binder, format!("if {test} then {a} else {}", self.phrase(b).1))
            }
            (Op::Equal, &[a, b]) if exprs.sort(a) == Sort::Bool => {
                let [a, b] = [a, b].map(|part| self.operand(part, Level::Not));
                (Level::Iff, format!("{a} <-> {b}"))
            }
            (Op::Equal | Op::Less | Op::AtMost | Op::Bits(BitOp::Less), _) => {
                self.comparison(expr, true).expect("a comparison")
            }
            (Op::Add, _) => self.sum(operands),
            (Op::Multiply, &[a, b]) => match exprs.as_number(a) {
                Some(factor) => self.multiple(factor, b),
                None => self.product(a, "*", b),
            },
            (Op::Divide | Op::Quotient, &[a, b]) => self.product(a, "/", b),
            (Op::Modulo, &[a, b]) => self.product(a, "%", b),
            (Op::ToReal, _) => self.call("real", operands),
            (Op::Floor, _) => self.call("floor", operands),
            (&Op::Bits(op), _) => self.bits(op, operands),
            (Op::Constant(_), &[element]) => {
                let Some(&Compound::Array { index, .. }) = exprs.as_compound(sort) else {
                    unreachable!("a constant array is an array");
                };
                (Level::Atom, format!("[_: {} :: {}]", self.sort(index), self.phrase(element).1))
            }
            (Op::Select, _) if let Some((ty, keys)) = self.as_element(expr) => {
                let keys = Vec::from_iter(keys.into_iter().map(|key| self.phrase(key).1));
                (Level::Atom, ty.element_name(&self.variable(exprs.as_selection(expr).0), &keys))
            }
            (Op::Select | Op::Nth, &[whole, at]) => (
                Level::Atom,
                format!("{}[{}]", self.operand(whole, Level::Atom), self.phrase(at).1),
            ),
            (Op::Store, &[whole, at, element]) => {
                let (whole, at) = (self.operand(whole, Level::Atom), self.operand(at, Level::Iff));
                (Level::Atom, format!("{whole}[{at} := {}]", self.phrase(element).1))
            }
            (Op::Empty(_) | Op::Unit, _) => (Level::Atom, format!("[{}]", self.list(operands))),
            (Op::Concatenate, _) => self.chain(operands, " ++ ", Level::Sum),
            (Op::Length, _) => self.call("len", operands),
            (Op::Slice, _) => self.call("slice", operands),
            (&Op::Test(id, at), &[a]) => {
                let a = self.operand(a, Level::Atom);
                (Level::Comparison, format!("{a} is {}", self.name(Named::Constructor(id, at))))
            }
            (&Op::Field(id, at, field), &[a]) => {
                let a = self.operand(a, Level::Atom);
                (Level::Atom, format!("{a}.{}", self.name(Named::Field(id, at, field))))
            }
            (Op::Forall | Op::Exists, _) => self.quantifier(expr),
            _ => unreachable!("operands fit their operator"),
        }
    }

    fn list(&mut self, operands: &[Expr]) -> String {
        let items: Vec<String> = operands.iter().map(|&it| self.operand(it, Level::Iff)).collect();
        items.join(", ")
    }

    fn call(&mut self, name: &str, operands: &[Expr]) -> Phrase {
        let list = self.list(operands);
        (Level::Atom, if operands.is_empty() { name.into() } else { format!("{name}({list})") })
    }

    fn named_call(&mut self, named: Named, operands: &[Expr]) -> Phrase {
        let name = self.name(named);
        self.call(&name, operands)
    }

    /// An associative operator.
    fn chain(&mut self, operands: &[Expr], sign: &str, level: Level) -> Phrase {
        if let [only] = *operands {
            return self.phrase(only);
        }
        let parts: Vec<String> = operands.iter().map(|&part| self.operand(part, level)).collect();
        (level, parts.join(sign))
    }

    /// A clause reads best as an implication.
    fn disjunction(&mut self, operands: &[Expr]) -> Phrase {
        let (mut premises, mut conclusions) = (Vec::new(), Vec::new());
        for &part in operands {
            match self.parts(part, &Op::Not) {
                Some(&[inner]) if !matches!(self.exprs.op(inner), Op::Less | Op::AtMost) => {
                    premises.push(inner);
                }
                _ => conclusions.push(part),
            }
        }
        if premises.is_empty() {
            return self.alternatives(operands);
        }
        let premise = self.chain(&premises, " && ", Level::And);
        if conclusions.is_empty() {
            return negation(premise);
        }
        let conclusion = enclose(self.alternatives(&conclusions), Level::Or);
        (Level::Implies, format!("{} -> {conclusion}", enclose(premise, Level::Or)))
    }

    /// That `expr` is `truth`, if it is a comparison.
    fn comparison(&mut self, expr: Expr, truth: bool) -> Option<Phrase> {
        let (exprs, op) = (self.exprs, self.exprs.op(expr));
        let &[mut a, mut b] = self.parts(expr, op)? else { return None };
        let (sign, mirrored) = match (op, truth) {
            (Op::Equal, true) => ("==", "=="),
            (Op::Equal, false) => ("!=", "!="),
            (Op::Less | Op::Bits(BitOp::Less), true) => ("<", ">"),
            (Op::Less | Op::Bits(BitOp::Less), false) => (">=", "<="),
            (Op::AtMost, true) => ("<=", ">="),
            (Op::AtMost, false) => (">", "<"),
            _ => return None,
        };
        if let Some(phrase) = self.labelled(op, a, b, truth) {
            return Some(phrase);
        }
        let sign = if exprs.is_literal(a) {
            (a, b) = (b, a);
            mirrored
        } else {
            sign
        };
        let [a, b] = [a, b].map(|side| self.operand(side, Level::Sum));
        Some((Level::Comparison, format!("{a} {sign} {b}")))
    }

    fn sum(&mut self, operands: &[Expr]) -> Phrase {
        let exprs = self.exprs;
        let (mut added, mut taken) = (Vec::new(), Vec::new());
        for &part in operands {
            let negative = |factor| exprs.as_number(factor).filter(|&it| *it < RBig::ZERO);
            match (negative(part), self.parts(part, &Op::Multiply)) {
                (Some(number), _) => taken.push(self.number(&-number, exprs.sort(part))),
                (_, Some(&[factor, rest])) if let Some(factor) = negative(factor) => {
                    taken.push(self.multiple(&-factor, rest));
                }
                _ => added.push(self.operand(part, Level::Sum)),
            }
        }
        let mut text = added.join(" + ");
        for phrase in taken {
            text += &match text.is_empty() {
                true => format!("-{}", enclose(phrase, Level::Atom)),
                false => format!(" - {}", enclose(phrase, Level::Product)),
            };
        }
        (Level::Sum, text)
    }

    fn multiple(&mut self, factor: &RBig, rest: Expr) -> Phrase {
        if factor.is_one() {
            self.phrase(rest)
        } else if *factor == RBig::NEG_ONE {
            (Level::Minus, format!("-{}", self.operand(rest, Level::Atom)))
        } else {
            let factor = self.number(factor, self.exprs.sort(rest)).1;
            (Level::Product, format!("{factor} * {}", self.operand(rest, Level::Minus)))
        }
    }

    fn product(&mut self, a: Expr, sign: &str, b: Expr) -> Phrase {
        let (a, b) = (self.operand(a, Level::Product), self.operand(b, Level::Minus));
        (Level::Product, format!("{a} {sign} {b}"))
    }

    fn bits(&mut self, op: BitOp, operands: &[Expr]) -> Phrase {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let (level, sign) = match op {
            BitOp::Not => return (Level::Minus, format!("~{}", self.operand(a, Level::Atom))),
            BitOp::Negate => return (Level::Minus, format!("-{}", self.operand(a, Level::Atom))),
            BitOp::Multiply => return self.product(a, "*", b),
            BitOp::Quotient => return self.product(a, "/", b),
            BitOp::Remainder => return self.product(a, "%", b),
            BitOp::SignedQuotient => return self.call("signed_div", operands),
            BitOp::SignedRemainder => return self.call("signed_rem", operands),
            BitOp::SignedModulo => return self.call("signed_mod", operands),
            BitOp::SignedShiftRight => return self.call("signed_shift", operands),
            BitOp::SignedLess => return self.call("signed_less", operands),
            BitOp::ToInt => return self.call("int", operands),
            BitOp::FromInt(width) => return self.call(&format!("bits[{width}]"), operands),
            BitOp::Extract { high, low } => {
                return (Level::Atom, format!("extract({}, {high}, {low})", self.list(operands)));
            }
            BitOp::ZeroExtend(more) => {
                return (Level::Atom, format!("zero_extend({}, {more})", self.list(operands)));
            }
            BitOp::SignExtend(more) => {
                return (Level::Atom, format!("sign_extend({}, {more})", self.list(operands)));
            }
            BitOp::Concatenate => {
                // Here the width of a number matters even to people.
                let [high, low] = [a, b].map(|side| match self.exprs.as_number(side) {
                    Some(number) => format!("{}({number})", self.sort(self.exprs.sort(side))),
                    None => self.operand(side, Level::Product),
                });
                return (Level::Bitwise, format!("{high} ++ {low}"));
            }
            BitOp::Less => (Level::Comparison, "<"),
            BitOp::And => (Level::Bitwise, "&"),
            BitOp::Or => (Level::Bitwise, "|"),
            BitOp::Xor => (Level::Bitwise, "^"),
            BitOp::ShiftLeft => (Level::Bitwise, "<<"),
            BitOp::ShiftRight => (Level::Bitwise, ">>"),
            BitOp::Add => (Level::Sum, "+"),
            BitOp::Subtract => (Level::Sum, "-"),
        };
        let (a, b) = (self.operand(a, Level::Sum), self.operand(b, Level::Product));
        (level, format!("{a} {sign} {b}"))
    }
}
