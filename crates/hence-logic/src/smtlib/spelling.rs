//! The names of operators.

use crate::fol::{BitOp, Op};

/// Each operator whose name says all.
pub(super) const OPERATORS: &[(&str, Op)] = &[
    ("not", Op::Not),
    ("and", Op::And),
    ("or", Op::Or),
    ("ite", Op::Ite),
    ("=", Op::Equal),
    ("<", Op::Less),
    ("<=", Op::AtMost),
    ("+", Op::Add),
    ("*", Op::Multiply),
    ("/", Op::Divide),
    ("div", Op::Quotient),
    ("mod", Op::Modulo),
    ("to_real", Op::ToReal),
    ("to_int", Op::Floor),
    ("select", Op::Select),
    ("store", Op::Store),
    ("seq.unit", Op::Unit),
    ("seq.++", Op::Concatenate),
    ("seq.len", Op::Length),
    ("seq.nth", Op::Nth),
    ("seq.extract", Op::Slice),
    ("forall", Op::Forall),
    ("exists", Op::Exists),
    ("bvnot", Op::Bits(BitOp::Not)),
    ("bvand", Op::Bits(BitOp::And)),
    ("bvor", Op::Bits(BitOp::Or)),
    ("bvxor", Op::Bits(BitOp::Xor)),
    ("bvneg", Op::Bits(BitOp::Negate)),
    ("bvadd", Op::Bits(BitOp::Add)),
    ("bvsub", Op::Bits(BitOp::Subtract)),
    ("bvmul", Op::Bits(BitOp::Multiply)),
    ("bvudiv", Op::Bits(BitOp::Quotient)),
    ("bvurem", Op::Bits(BitOp::Remainder)),
    ("bvsdiv", Op::Bits(BitOp::SignedQuotient)),
    ("bvsrem", Op::Bits(BitOp::SignedRemainder)),
    ("bvsmod", Op::Bits(BitOp::SignedModulo)),
    ("bvshl", Op::Bits(BitOp::ShiftLeft)),
    ("bvlshr", Op::Bits(BitOp::ShiftRight)),
    ("bvashr", Op::Bits(BitOp::SignedShiftRight)),
    ("bvult", Op::Bits(BitOp::Less)),
    ("bvslt", Op::Bits(BitOp::SignedLess)),
    ("concat", Op::Bits(BitOp::Concatenate)),
    ("bv2nat", Op::Bits(BitOp::ToInt)),
];

/// Other words to which SMT-LIB or a well-known solver gives a meaning.
const RESERVED: &str = "_ ! as let par match lambda true false xor distinct implies iff if abs rem \
    is_int divisible const is min max pi euler exp sin cos tan sqrt nil insert head tail map default \
    union intersection setminus complement subset member tuple bag set sep pto wand emp array store \
    assert push pop exit reset echo include simplify extract repeat Bool Int Real Array BitVec Seq \
    Set List String Tuple RegEx Unicode";

pub(super) fn is_reserved(name: &str) -> bool {
    OPERATORS.iter().any(|(known, _)| *known == name)
        || RESERVED.split_whitespace().any(|word| word == name)
        || ["bv", "seq.", "str.", "re.", "set.", "fp.", "int2", "ubv_", "sbv_"]
            .iter()
            .any(|start| name.starts_with(start))
        || !name.contains(|c: char| c.is_alphanumeric())
}
