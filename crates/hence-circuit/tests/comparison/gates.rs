//! Bit-blasting, against the evaluation of random terms.

use fastrand::Rng;
use hence_logic::Budget;
use hence_logic::fol::{BitOp, Expr, Exprs, Op, Sort, Valuation, Value};
use hence_logic::gates::{Blaster, Shape, Unfit};

use crate::seeds;

const WORD: Sort = Sort::Bits(5);

struct Terms<'a> {
    exprs: &'a Exprs,
    rng: Rng,
    integers: [Expr; 3],
    words: [Expr; 2],
    array: Expr,
}

impl Terms<'_> {
    fn integer(&mut self, depth: u8) -> Expr {
        let exprs = self.exprs;
        let Some(depth) = depth.checked_sub(1) else {
            return *self
                .integers
                .get(self.rng.usize(..4))
                .unwrap_or(&exprs.int(self.rng.i8(-9..10)));
        };
        let (a, b) = (self.integer(depth), self.integer(depth / 2));
        match self.rng.u8(..7) {
            0 => exprs.add(a, b),
            1 => exprs.subtract(a, b),
            2 => exprs.multiply(a, b),
            3 => exprs.ite(self.condition(depth), a, b),
            4 => exprs.apply(Op::Bits(BitOp::ToInt), &[self.word(depth)]),
            which => {
                let divided =
                    exprs.apply(if which == 5 { Op::Quotient } else { Op::Modulo }, &[a, b]);
                exprs.ite(exprs.equal(b, exprs.int(0)), a, divided)
            }
        }
    }

    fn word(&mut self, depth: u8) -> Expr {
        use BitOp::*;
        let exprs = self.exprs;
        let Some(depth) = depth.checked_sub(1) else {
            return *self
                .words
                .get(self.rng.usize(..3))
                .unwrap_or(&exprs.number(self.rng.u8(..32), WORD));
        };
        let (a, b) = (self.word(depth), self.word(depth / 2));
        let apply = |op, operands: &[Expr]| exprs.apply(Op::Bits(op), operands);
        let low = |word| apply(Extract { high: 1, low: 0 }, &[word]);
        let binary = [
            And,
            Or,
            Xor,
            Add,
            Subtract,
            Multiply,
            Quotient,
            Remainder,
            SignedQuotient,
            SignedRemainder,
            SignedModulo,
            ShiftLeft,
            ShiftRight,
            SignedShiftRight,
        ];
        match self.rng.usize(..binary.len() + 5).checked_sub(5) {
            Some(index) => apply(binary[index], &[a, b]),
            None => match self.rng.u8(..5) {
                0 => apply(self.rng.choice([Not, Negate]).unwrap(), &[a]),
                1 => apply(Extract { high: 7, low: 3 }, &[apply(Concatenate, &[a, b])]),
                2 => apply(self.rng.choice([ZeroExtend(3), SignExtend(3)]).unwrap(), &[low(a)]),
                3 => apply(FromInt(5), &[self.integer(depth)]),
                _ => {
                    let stored = exprs.apply(Op::Store, &[self.array, low(a), b]);
                    exprs.apply(Op::Select, &[stored, low(self.word(0))])
                }
            },
        }
    }

    fn condition(&mut self, depth: u8) -> Expr {
        let (op, sides) = match self.rng.bool() {
            true => ([Op::Equal, Op::Less, Op::AtMost], [self.integer(depth), self.integer(depth)]),
            false => (
                [Op::Equal, Op::Bits(BitOp::Less), Op::Bits(BitOp::SignedLess)],
                [self.word(depth), self.word(depth)],
            ),
        };
        self.exprs.apply(self.rng.choice(op).unwrap(), &sides)
    }
}

#[test]
fn gates_have_the_values_of_their_terms() {
    let (exprs, budget) = (&Exprs::default(), Budget::unlimited());
    let integers = [(); 3].map(|()| exprs.variable("n", Sort::Int));
    let words = [(); 2].map(|()| exprs.variable("w", WORD));
    let array = exprs.variable("a", exprs.array_sort(Sort::Bits(2), WORD));
    for seed in seeds(0..600) {
        let mut terms = Terms { exprs, rng: Rng::with_seed(seed), integers, words, array };
        let (term, rng) = (terms.integer(3), &mut terms.rng);
        let mut blaster = Blaster::new(exprs, &budget);
        let fields = [&integers[..], &words, &[array]].concat().into_iter().map(|variable| {
            let low = rng.i8(-8..4);
            let bounds = (low.into(), (low + rng.i8(0..12)).into());
            let shape = Shape::of(exprs, exprs.sort(variable), Some(bounds)).unwrap();
            (variable, blaster.declare(variable, &shape), shape)
        });
        let fields: Vec<_> = fields.collect();
        let wide = Shape::Range(i64::MIN.into(), i64::MAX.into());
        let result = blaster.value(term, &wide, Expr::TRUE).unwrap();
        let mut values: Vec<u64> =
            (0..blaster.aig.size()).map(|node| rng.u64(..) * u64::from(node > 0)).collect();
        blaster.aig.simulate(&mut values);
        for lane in 0..64 {
            let bits = |word: &[hence_logic::gates::Lit]| -> Vec<bool> {
                word.iter().map(|bit| bit.among(&values) >> lane & 1 == 1).collect()
            };
            if fields.iter().all(|(_, (_, is_valid), _)| bits(&[*is_valid])[0]) {
                let state = fields
                    .iter()
                    .map(|(variable, (word, _), shape)| (*variable, shape.value(&bits(word))));
                let mut valuation = Valuation::new(exprs, state);
                assert_eq!(valuation.value(term), Some(wide.value(&bits(&result))), "seed {seed}");
                for (variable, (word, _), shape) in &fields {
                    let read = |at| valuation.value(shape.bit(exprs, *variable, at));
                    let expected = bits(word).into_iter().map(|bit| Some(Value::from(bit)));
                    assert!((0..word.len()).map(read).eq(expected), "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn a_division_that_may_be_by_zero_is_refused() {
    let (exprs, budget) = (&Exprs::default(), Budget::unlimited());
    let mut blaster = Blaster::new(exprs, &budget);
    let n = exprs.variable("n", Sort::Int);
    blaster.declare(n, &Shape::Range(0.into(), 3.into()));
    let is_two = exprs.equal(exprs.apply(Op::Quotient, &[exprs.int(6), n]), exprs.int(2));
    for guard in [Expr::TRUE, exprs.less(n, exprs.int(3))] {
        let refusal = blaster.condition(exprs.and([guard, is_two]));
        assert_eq!(refusal, Err(Unfit::Has("a division by what may be 0")));
    }
    assert!(blaster.condition(exprs.and([exprs.less(exprs.int(0), n), is_two])).is_ok());
}
