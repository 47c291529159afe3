//! A machine in BTOR2, as words or as single bits.

use std::fmt::Display;

use hence_logic::fol::{BitOp, Compound, Expr, Exprs, Op, Sort};
use hence_logic::gates::Lit;
use rustc_hash::FxHashMap;

use super::gates::Gates;
use super::machine::Machine;

#[derive(Default)]
struct Lines {
    text: String,
    count: i64,
}

impl Lines {
    /// Returns its number.
    fn add(&mut self, line: impl Display) -> i64 {
        self.count += 1;
        self.text += &format!("{} {line}\n", self.count);
        self.count
    }

    fn properties<C: Copy>(
        &mut self,
        [constraints, fairness]: [&[C]; 2],
        bad: &[(String, C)],
        justice: &[(String, Vec<C>)],
        id: impl Fn(C) -> i64,
    ) {
        for (keyword, conditions) in [("constraint", constraints), ("fair", fairness)] {
            for &condition in conditions {
                self.add(format!("{keyword} {}", id(condition)));
            }
        }
        for (name, condition) in bad {
            self.add(format!("bad {} {}", id(*condition), symbol(name)));
        }
        for (name, set) in justice {
            let ids: String = set.iter().map(|&it| format!(" {}", id(it))).collect();
            self.add(format!("justice {}{ids} {}", set.len(), symbol(name)));
        }
    }
}

/// One word, which starts no comment.
pub fn symbol(name: &str) -> String {
    name.replace(|c: char| c.is_whitespace() || c.is_control() || c == ';', "_")
}

pub fn bits(gates: &Gates) -> String {
    let mut lines = Lines::default();
    let (bit, zero) = (lines.add("sort bitvec 1"), lines.add("zero 1"));
    let id = |lit: Lit| (zero + lit.node() as i64) * if lit.is_negated() { -1 } else { 1 };
    for name in &gates.inputs {
        lines.add(format!("input {bit} {}", symbol(name)));
    }
    let states = gates.latches.iter().map(|it| format!("state {bit} {}", symbol(&it.name)));
    let states: Vec<i64> = states.map(|line| lines.add(line)).collect();
    for &[a, b] in &gates.conjunctions {
        lines.add(format!("and {bit} {} {}", id(a), id(b)));
    }
    for (latch, state) in gates.latches.iter().zip(states) {
        if let Some(value) = latch.reset {
            lines.add(format!("init {bit} {state} {}", id(Lit::constant(value))));
        }
        lines.add(format!("next {bit} {state} {}", id(latch.next)));
    }
    lines.properties([&gates.constraints, &gates.fairness], &gates.bad, &gates.justice, id);
    lines.text
}

/// `None` if it has anything but Booleans, bit vectors and arrays of those.
pub fn words(machine: &Machine) -> Option<String> {
    let exprs = &*machine.exprs;
    let (lines, sorts, ids) = Default::default();
    let mut words = Words { exprs, lines, sorts, ids };
    // An initial value must come before its state.
    let uniform = |value| match (exprs.op(value), exprs.operands(value)) {
        (Op::Constant(_), &[element]) => element,
        _ => value,
    };
    words.define(machine.registers.iter().filter_map(|register| register.reset.map(uniform)))?;
    let inputs = machine.inputs.keys().map(|&input| ("input", input));
    for (keyword, leaf) in inputs.chain(machine.registers.iter().map(|it| ("state", it.symbol))) {
        let sort = words.sort(exprs.sort(leaf))?;
        let id = words.lines.add(format!("{keyword} {sort} {}", symbol(exprs.name(leaf))));
        words.ids.insert(leaf, id);
    }
    words.define(machine.conditions().chain(machine.registers.iter().map(|it| it.next)))?;
    for register in &machine.registers {
        let (sort, state) = (words.sort(exprs.sort(register.symbol))?, words.ids[&register.symbol]);
        if let Some(value) = register.reset {
            words.lines.add(format!("init {sort} {state} {}", words.ids[&uniform(value)]));
        }
        words.lines.add(format!("next {sort} {state} {}", words.ids[&register.next]));
    }
    let Machine { constraints, fairness, bad, justice, .. } = machine;
    words.lines.properties([constraints, fairness], bad, justice, |it| words.ids[&it]);
    Some(words.lines.text)
}

struct Words<'a> {
    exprs: &'a Exprs,
    lines: Lines,
    /// By the text that declares each.
    sorts: FxHashMap<String, i64>,
    ids: FxHashMap<Expr, i64>,
}

impl Words<'_> {
    fn sort(&mut self, sort: Sort) -> Option<i64> {
        let line = match (sort, self.exprs.as_compound(sort)) {
            (Sort::Bool, _) => "sort bitvec 1".into(),
            (Sort::Bits(width), _) => format!("sort bitvec {width}"),
            (_, Some(&Compound::Array { index, element })) => {
                format!("sort array {} {}", self.sort(index)?, self.sort(element)?)
            }
            _ => return None,
        };
        Some(*self.sorts.entry(line).or_insert_with_key(|line| self.lines.add(line)))
    }

    fn define(&mut self, roots: impl Iterator<Item = Expr>) -> Option<()> {
        for expr in self.exprs.subexpressions(roots) {
            if !self.ids.contains_key(&expr) {
                let id = self.node(expr)?;
                self.ids.insert(expr, id);
            }
        }
        Some(())
    }

    fn node(&mut self, expr: Expr) -> Option<i64> {
        let exprs = self.exprs;
        let sort = self.sort(exprs.sort(expr))?;
        let operands: Vec<i64> = exprs.operands(expr).iter().map(|it| self.ids[it]).collect();
        let (keyword, tail) = match exprs.op(expr) {
            &Op::Bool(value) => (if value { "one" } else { "zero" }, String::new()),
            Op::Number(value) => ("consth", format!(" {:x}", value.numerator())),
            op @ (Op::And | Op::Or) => {
                let keyword = if *op == Op::And { "and" } else { "or" };
                let join = |a, b| self.lines.add(format!("{keyword} {sort} {a} {b}"));
                return operands.into_iter().reduce(join);
            }
            // Only a state can have one value everywhere.
            Op::Constant(_) if exprs.free_variables([expr]).is_empty() => {
                let state = self.lines.add(format!("state {sort}"));
                self.lines.add(format!("init {sort} {state} {}", operands[0]));
                self.lines.add(format!("next {sort} {state} {state}"));
                return Some(state);
            }
            Op::Bits(BitOp::Extract { high, low }) => ("slice", format!(" {high} {low}")),
            Op::Bits(BitOp::ZeroExtend(more)) => ("uext", format!(" {more}")),
            Op::Bits(BitOp::SignExtend(more)) => ("sext", format!(" {more}")),
            op => (keyword(op)?, String::new()),
        };
        let operands: String = operands.iter().map(|id| format!(" {id}")).collect();
        Some(self.lines.add(format!("{keyword} {sort}{operands}{tail}")))
    }
}

fn keyword(op: &Op) -> Option<&'static str> {
    use BitOp::*;
    Some(match op {
        Op::Not | Op::Bits(Not) => "not",
        Op::Ite => "ite",
        Op::Equal => "eq",
        Op::Select => "read",
        Op::Store => "write",
        Op::Bits(And) => "and",
        Op::Bits(Or) => "or",
        Op::Bits(Xor) => "xor",
        Op::Bits(Negate) => "neg",
        Op::Bits(Add) => "add",
        Op::Bits(Subtract) => "sub",
        Op::Bits(Multiply) => "mul",
        Op::Bits(Quotient) => "udiv",
        Op::Bits(Remainder) => "urem",
        Op::Bits(SignedQuotient) => "sdiv",
        Op::Bits(SignedRemainder) => "srem",
        Op::Bits(SignedModulo) => "smod",
        Op::Bits(ShiftLeft) => "sll",
        Op::Bits(ShiftRight) => "srl",
        Op::Bits(SignedShiftRight) => "sra",
        Op::Bits(Less) => "ult",
        Op::Bits(SignedLess) => "slt",
        Op::Bits(Concatenate) => "concat",
        _ => return None,
    })
}
