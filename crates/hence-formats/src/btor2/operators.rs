//! The operators of BTOR2 in terms of those of SMT-LIB.

use hence_logic::fol::{BitOp, Expr, Exprs, IBig, Op, Sort};

/// The operators with so many operands, and so many indices.
const ARITIES: [(&str, usize, usize); 5] = [
    ("not inc dec neg redand redor redxor", 1, 0),
    ("uext sext", 1, 1),
    ("slice", 1, 2),
    ("ite write", 3, 0),
    (
        "and or concat eq xor add read neq sub nand nor xnor iff implies \
        ugt sgt ugte sgte ult slt ulte slte rol ror sll sra srl mul udiv sdiv smod urem srem \
        uaddo saddo udivo sdivo umulo smulo usubo ssubo",
        2,
        0,
    ),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    ARITIES.iter().flat_map(|row| row.0.split(' '))
}

pub fn arity(name: &str) -> Option<(usize, usize)> {
    let row = ARITIES.iter().find(|row| row.0.split(' ').any(|known| known == name))?;
    Some((row.1, row.2))
}

pub fn narrow_sort(sort: Sort) -> Sort {
    if sort == Sort::Bits(1) { Sort::Bool } else { sort }
}

/// Each gives `None` for operands of the wrong sorts.
#[derive(Clone, Copy)]
pub struct Operators<'a>(pub &'a Exprs);

impl Operators<'_> {
    /// A vector of one bit as a Boolean.
    pub fn narrow(self, value: Expr) -> Expr {
        let is_bit = self.0.sort(value) == Sort::Bits(1);
        if is_bit { self.0.equal(value, self.number(1, 1)) } else { value }
    }

    /// A Boolean as a vector of one bit.
    pub fn widen(self, value: Expr) -> Expr {
        let is_bool = self.0.sort(value) == Sort::Bool;
        if is_bool { self.0.ite(value, self.number(1, 1), self.number(0, 1)) } else { value }
    }

    pub fn apply(self, name: &str, operands: &[Expr], indices: &[u32]) -> Option<Expr> {
        let exprs = self.0;
        let are_bool = operands.iter().all(|&operand| exprs.sort(operand) == Sort::Bool);
        let either = |a, b| exprs.not(exprs.gate(exprs.not(a), exprs.not(b)));
        Some(match (name, operands) {
            ("ite", _) => self.checked(Op::Ite, operands)?,
            ("eq", _) => self.checked(Op::Equal, operands)?,
            ("neq", _) => exprs.not(self.checked(Op::Equal, operands)?),
            ("uext" | "sext", &[a]) if indices == [0] => a,
            ("not", &[a]) if are_bool => exprs.not(a),
            ("and", &[a, b]) if are_bool => exprs.gate(a, b),
            ("or", &[a, b]) if are_bool => either(a, b),
            ("implies", &[a, b]) if are_bool => either(exprs.not(a), b),
            ("iff" | "xnor", &[a, b]) if are_bool => exprs.equal(a, b),
            ("xor", &[a, b]) if are_bool => exprs.not(exprs.equal(a, b)),
            _ => {
                let wide: Vec<Expr> = operands.iter().map(|&it| self.widen(it)).collect();
                self.narrow(match (name, &wide[..]) {
                    ("read", _) => self.checked(Op::Select, &wide)?,
                    ("write", _) => self.checked(Op::Store, &wide)?,
                    ("concat", _) => self.bits(BitOp::Concatenate, &wide)?,
                    (_, &[a]) => self.unary(name, a, indices)?,
                    (_, &[a, b]) if exprs.sort(a) == exprs.sort(b) => self.binary(name, a, b)?,
                    _ => return None,
                })
            }
        })
    }

    fn unary(self, name: &str, a: Expr, indices: &[u32]) -> Option<Expr> {
        use BitOp::*;
        let (exprs, width) = (self.0, self.width(a)?);
        match (name, indices) {
            ("not", _) => self.bits(Not, &[a]),
            ("neg", _) => self.bits(Negate, &[a]),
            ("inc", _) => self.bits(Add, &[a, self.number(1, width)]),
            ("dec", _) => self.bits(Subtract, &[a, self.number(1, width)]),
            ("redand", _) => Some(exprs.equal(a, self.ones(width))),
            ("redor", _) => Some(exprs.not(exprs.equal(a, self.number(0, width)))),
            ("redxor", _) => self.parity(a),
            ("uext", &[more]) => self.bits(ZeroExtend(more), &[a]),
            ("sext", &[more]) => self.bits(SignExtend(more), &[a]),
            ("slice", &[high, low]) => self.bits(Extract { high, low }, &[a]),
            _ => None,
        }
    }

    fn binary(self, name: &str, a: Expr, b: Expr) -> Option<Expr> {
        use BitOp::*;
        let (exprs, width) = (self.0, self.width(a)?);
        let of = |op| self.bits(op, &[a, b]);
        let swapped = |op| self.bits(op, &[b, a]);
        let rotated = |forth, back| {
            let whole = self.number(width, width);
            let distance = self.bits(Remainder, &[b, whole])?;
            let rest = self.bits(Subtract, &[whole, distance])?;
            self.bits(Or, &[self.bits(forth, &[a, distance])?, self.bits(back, &[a, rest])?])
        };
        // The result differs from the one that is worked out in more bits.
        let overflows = |op, extend| {
            let wide = |value| self.bits(extend, &[value]);
            let exact = self.bits(op, &[wide(a)?, wide(b)?])?;
            Some(exprs.not(exprs.equal(exact, wide(of(op)?)?)))
        };
        match name {
            "and" => of(And),
            "or" => of(Or),
            "xor" => of(Xor),
            "nand" => self.bits(Not, &[of(And)?]),
            "nor" => self.bits(Not, &[of(Or)?]),
            "xnor" => self.bits(Not, &[of(Xor)?]),
            "add" => of(Add),
            "sub" => of(Subtract),
            "mul" => of(Multiply),
            "udiv" => of(Quotient),
            "urem" => of(Remainder),
            "sdiv" => of(SignedQuotient),
            "srem" => of(SignedRemainder),
            "smod" => of(SignedModulo),
            "sll" => of(ShiftLeft),
            "srl" => of(ShiftRight),
            "sra" => of(SignedShiftRight),
            "rol" => rotated(ShiftLeft, ShiftRight),
            "ror" => rotated(ShiftRight, ShiftLeft),
            "ult" => of(Less),
            "slt" => of(SignedLess),
            "ugt" => swapped(Less),
            "sgt" => swapped(SignedLess),
            "ugte" => Some(exprs.not(of(Less)?)),
            "sgte" => Some(exprs.not(of(SignedLess)?)),
            "ulte" => Some(exprs.not(swapped(Less)?)),
            "slte" => Some(exprs.not(swapped(SignedLess)?)),
            "uaddo" => overflows(Add, ZeroExtend(1)),
            "saddo" => overflows(Add, SignExtend(1)),
            "usubo" => of(Less),
            "ssubo" => overflows(Subtract, SignExtend(1)),
            "umulo" => overflows(Multiply, ZeroExtend(width)),
            "smulo" => overflows(Multiply, SignExtend(width)),
            "udivo" => Some(Expr::FALSE),
            "sdivo" => {
                let least = self.number(IBig::ONE << (width as usize - 1), width);
                Some(exprs.gate(exprs.equal(a, least), exprs.equal(b, self.ones(width))))
            }
            _ => None,
        }
    }

    /// Folds the vector in half until one bit is left.
    fn parity(self, mut a: Expr) -> Option<Expr> {
        while let width @ 2.. = self.width(a)? {
            let half = width.div_ceil(2);
            let even = if width % 2 == 1 { self.bits(BitOp::ZeroExtend(1), &[a])? } else { a };
            let part = |low| self.bits(BitOp::Extract { high: low + half - 1, low }, &[even]);
            a = self.bits(BitOp::Xor, &[part(0)?, part(half)?])?;
        }
        Some(a)
    }

    fn checked(self, op: Op, operands: &[Expr]) -> Option<Expr> {
        self.0.result_sort(&op, operands).map(|_| self.0.apply(op, operands))
    }

    fn bits(self, op: BitOp, operands: &[Expr]) -> Option<Expr> {
        self.checked(Op::Bits(op), operands)
    }

    fn width(self, value: Expr) -> Option<u32> {
        if let Sort::Bits(width) = self.0.sort(value) { Some(width) } else { None }
    }

    fn number(self, value: impl Into<IBig>, width: u32) -> Expr {
        self.0.number(value.into(), Sort::Bits(width))
    }

    fn ones(self, width: u32) -> Expr {
        self.number((IBig::ONE << width as usize) - 1u8, width)
    }
}
