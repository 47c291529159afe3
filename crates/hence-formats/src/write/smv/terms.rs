//! Terms as SMV text. An operator that SMV leaves partial gets a guard, which gives it the result
//! that SMT-LIB defines.

use hence_logic::fol::{BitOp, Compound, Expr, Exprs, IBig, Op, Sort};
use hence_model::system::System;
use rustc_hash::{FxHashMap, FxHashSet};

use super::packing::Packing;
use crate::partial::open_parts;
use crate::smv::is_reserved;
use crate::spelling::unused;
use crate::write::sharing::shared;

/// What NuSMV and nuXmv reserve besides the keywords of our reader.
const RESERVED: &str = "abs bool count extend floor init integer Integer max min next real Real \
    resize running self signed sizeof swconst toint typeof unsigned uwconst word Word word1 clock \
    time exp ln pow sqrt sin cos tan asin acos atan pi noncontinuous continuous CONSTARRAY \
    CONSTRAINT ITYPE MAX MIN MIRROR NAME PRED PREDICATES READ WRITE URGENT SIMPWFF NEXTWFF CTLWFF \
    LTLWFF COMPWFF COMPID";

/// What SMV lacks of a guard, and of values that are used where it is true.
pub fn unfit(exprs: &Exprs, guard: Expr, values: &[Expr]) -> Option<&'static str> {
    for part in exprs.subexpressions(values.iter().copied().chain([guard])) {
        match exprs.op(part) {
            Op::Forall | Op::Exists => return Some("a quantifier"),
            Op::Apply(_) if !exprs.operands(part).is_empty() => return Some("a function"),
            _ if !has_type(exprs, exprs.sort(part)) => {
                return Some(
                    "a value that is no Boolean, number, word or array over words or integers",
                );
            }
            _ => {}
        }
    }
    open_parts(exprs, guard, values).first().map(|_| "a division whose divisor may be zero")
}

fn has_type(exprs: &Exprs, sort: Sort) -> bool {
    match exprs.as_compound(sort) {
        Some(&Compound::Array { index: Sort::Bits(_) | Sort::Int, element }) => {
            has_type(exprs, element)
        }
        other => other.is_none(),
    }
}

pub struct Terms<'a> {
    exprs: &'a Exprs,
    /// For each variable of the system, its `next`.
    nexts: FxHashMap<Expr, Expr>,
    names: FxHashMap<Expr, String>,
    taken: FxHashSet<String>,
    pub definitions: String,
}

impl<'a> Terms<'a> {
    pub fn new(system: &'a System) -> Self {
        Self {
            exprs: &system.exprs,
            nexts: system.variables.iter().map(|it| (it.symbol, it.next)).collect(),
            names: FxHashMap::default(),
            taken: RESERVED.split(' ').map(String::from).collect(),
            definitions: String::new(),
        }
    }

    pub fn new_name(&mut self, wanted: &str) -> String {
        let plain = wanted.trim_matches('"').replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let is_name = plain.starts_with(|c: char| !c.is_ascii_digit()) && !is_reserved(&plain);
        unused(&if is_name { plain } else { format!("_{plain}") }, &mut self.taken)
    }

    pub fn declare(&mut self, variable: Expr) -> String {
        let name = self.new_name(self.exprs.name(variable));
        self.names.extend(self.nexts.get(&variable).map(|&next| (next, format!("next({name})"))));
        self.names.insert(variable, name.clone());
        name
    }

    pub fn type_of(&self, sort: Sort) -> String {
        if let Some(packing) = Packing::of(self.exprs, sort) {
            return self.type_of(packing.sort());
        }
        match (sort, self.exprs.as_compound(sort)) {
            (Sort::Bool, _) => "boolean".into(),
            (Sort::Int, _) => "integer".into(),
            (Sort::Real, _) => "real".into(),
            (Sort::Bits(width), _) => format!("unsigned word[{width}]"),
            (_, Some(&Compound::Array { index, element })) => {
                let index = self.type_of(index);
                format!(
                    "array {} of {}",
                    index.trim_start_matches("unsigned "),
                    self.type_of(element)
                )
            }
            _ => unreachable!("the sort has a type"),
        }
    }

    /// Defines the parts that are used often, or lie deep.
    pub fn share(&mut self, roots: &[Expr]) {
        for part in shared(self.exprs, roots, |_| false, |_| true) {
            self.short(part);
        }
    }

    /// A text that may be repeated.
    fn short(&mut self, term: Expr) -> String {
        if !self.names.contains_key(&term) && !self.exprs.is_literal(term) {
            let text = self.text(term);
            let name = self.new_name(&format!("def{}", self.names.len()));
            self.definitions += &format!("DEFINE {name} := {text};\n");
            self.names.insert(term, name);
        }
        self.text(term)
    }

    /// It can stand as the operand of any operator.
    pub fn text(&mut self, term: Expr) -> String {
        if let Some(name) = self.names.get(&term) {
            return name.clone();
        }
        let exprs = self.exprs;
        let (op, operands, sort) = (exprs.op(term), exprs.operands(term), exprs.sort(term));
        let packing = match op {
            Op::Select => Packing::of(exprs, exprs.sort(operands[0])),
            Op::Constant(_) | Op::Store => Packing::of(exprs, sort),
            _ => None,
        };
        let repeats = matches!(op, Op::Divide | Op::Quotient | Op::Modulo)
            || is_guarded(op)
            || packing.is_some();
        let part = |&it: &Expr| if repeats { self.short(it) } else { self.text(it) };
        let parts: Vec<String> = operands.iter().map(part).collect();
        if let Some(packing) = packing {
            return packing.apply(&parts);
        }
        let infix = |operator: &str| format!("({})", parts.join(&format!(" {operator} ")));
        let unless_zero = |b: &str, text: String| match exprs.as_number(operands[1]) {
            Some(divisor) if !divisor.is_zero() => text,
            _ => format!("({b} = 0 ? 0 : {text})"),
        };
        let rest = |a: &str, b: &str| format!("(({a} mod {b} + abs({b})) mod abs({b}))");
        match (op, &parts[..]) {
            (Op::Bool(value), _) => value.to_string().to_uppercase(),
            (Op::Number(value), _) => {
                let (above, below) = (value.numerator(), value.denominator());
                let size = above.to_string().replace('-', "");
                let size = match sort {
                    Sort::Bits(width) => format!("0ud{width}_{size}"),
                    Sort::Real => format!("f'{size}/{below}"),
                    _ => size,
                };
                if *above < IBig::ZERO { format!("(-{size})") } else { size }
            }
            (Op::Not, [a]) => format!("(!{a})"),
            (Op::And, _) => infix("&"),
            (Op::Or, _) => infix("|"),
            (Op::Ite, [test, a, b]) => format!("({test} ? {a} : {b})"),
            (Op::Equal, _) => infix("="),
            (Op::Less, _) => infix("<"),
            (Op::AtMost, _) => infix("<="),
            (Op::Add, _) => infix("+"),
            (Op::Multiply, _) => infix("*"),
            (Op::Divide, [_, b]) => unless_zero(b, infix("/")),
            (Op::Quotient, [a, b]) => unless_zero(b, format!("(({a} - {}) / {b})", rest(a, b))),
            (Op::Modulo, [a, b]) => unless_zero(b, rest(a, b)),
            (Op::ToReal, [a]) => format!("({a} * 1.0)"),
            (Op::Floor, [a]) => format!("floor({a})"),
            (Op::Constant(_), [element]) => {
                format!("CONSTARRAY({}, {element})", self.type_of(sort))
            }
            (Op::Select, _) => format!("READ({})", parts.join(", ")),
            (Op::Store, _) => format!("WRITE({})", parts.join(", ")),
            (&Op::Bits(op), [a, ..]) => {
                let width = if let Sort::Bits(width) = sort { width } else { 0 };
                on_words(op, a, &parts[parts.len() - 1], width)
            }
            _ => unreachable!("the term is fit for SMV"),
        }
    }
}

fn is_guarded(op: &Op) -> bool {
    use BitOp::*;
    matches!(
        op,
        Op::Bits(
            Quotient
                | Remainder
                | SignedQuotient
                | SignedRemainder
                | SignedModulo
                | ShiftLeft
                | ShiftRight
                | SignedShiftRight
        )
    )
}

/// `width` is that of the result.
fn on_words(op: BitOp, a: &str, b: &str, width: u32) -> String {
    use BitOp::*;
    let word = |value: u32| format!("0ud{width}_{value}");
    let (zero, all) = (word(0), word(width));
    // NuSMV refuses a shift by too great a constant even in a branch that is never taken.
    let distance = format!("({b} > {all} ? {all} : {b})");
    let infix = |operator: &str| format!("({a} {operator} {b})");
    let signed = |operator: &str| format!("unsigned(signed({a}) {operator} signed({b}))");
    let is_negative = |it: &str| format!("(signed({it}) < signed({zero}))");
    let by_zero =
        |result: &str, otherwise: String| format!("({b} = {zero} ? {result} : {otherwise})");
    match op {
        Not => format!("(!{a})"),
        Negate => format!("(-{a})"),
        And => infix("&"),
        Or => infix("|"),
        Xor => infix("xor"),
        Add => infix("+"),
        Subtract => infix("-"),
        Multiply => infix("*"),
        Less => infix("<"),
        Concatenate => infix("::"),
        SignedLess => format!("(signed({a}) < signed({b}))"),
        Quotient => by_zero(&format!("!{zero}"), infix("/")),
        Remainder => by_zero(a, infix("mod")),
        SignedQuotient => {
            by_zero(&format!("({} ? {} : !{zero})", is_negative(a), word(1)), signed("/"))
        }
        SignedRemainder => by_zero(a, signed("mod")),
        SignedModulo => {
            let (rest, signs) = (signed("mod"), [a, b].map(is_negative).join(" = "));
            by_zero(a, format!("({rest} = {zero} | {signs} ? {rest} : {rest} + {b})"))
        }
        ShiftLeft => format!("({a} << {distance})"),
        ShiftRight => format!("({a} >> {distance})"),
        SignedShiftRight => format!("unsigned(signed({a}) >> {distance})"),
        Extract { high, low } => format!("{a}[{high}:{low}]"),
        ZeroExtend(more) => format!("extend({a}, {more})"),
        SignExtend(more) => format!("unsigned(extend(signed({a}), {more}))"),
        ToInt => format!("toint({a})"),
        FromInt(width) => format!("(unsigned word[{width}]({a}))"),
    }
}
