//! Arithmetic on words, whose least significant bit comes first.

use dashu_base::BitTest;

use super::{Aig, Lit};
use crate::fol::{BitOp, IBig};

/// In two's complement.
pub(super) fn constant(value: &IBig, width: usize) -> Vec<Lit> {
    (0..width).map(|index| Lit::constant(value.bit(index))).collect()
}

/// Cut off, or filled up with zeros.
pub(super) fn resized(word: &[Lit], width: usize) -> Vec<Lit> {
    (0..width).map(|index| word.get(index).copied().unwrap_or(Lit::FALSE)).collect()
}

pub(super) fn inverted(word: &[Lit]) -> Vec<Lit> {
    word.iter().map(|&bit| !bit).collect()
}

impl Aig {
    pub(super) fn bitwise(
        &mut self,
        a: &[Lit],
        b: &[Lit],
        gate: impl Fn(&mut Self, Lit, Lit) -> Lit,
    ) -> Vec<Lit> {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub fn choose(&mut self, condition: Lit, then: &[Lit], otherwise: &[Lit]) -> Vec<Lit> {
        self.bitwise(then, otherwise, |aig, a, b| aig.ite(condition, a, b))
    }

    pub fn equal(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let pairs = self.bitwise(a, b, Self::same);
        self.all(&pairs)
    }

    pub(super) fn less(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        a.iter().zip(b).fold(Lit::FALSE, |below, (&a, &b)| self.majority(!a, b, below))
    }

    fn majority(&mut self, a: Lit, b: Lit, c: Lit) -> Lit {
        let mut sorted = [a, b, c];
        sorted.sort();
        match sorted {
            [Lit::FALSE, x, y] => self.and(x, y),
            [Lit::TRUE, x, y] => self.or(x, y),
            _ => {
                let (both, neither) = (self.and(a, b), self.and(!a, !b));
                let carried = self.and(c, !neither);
                self.or(both, carried)
            }
        }
    }

    pub(super) fn add(&mut self, a: &[Lit], b: &[Lit], mut carry: Lit) -> Vec<Lit> {
        let digit = |(&a, &b): (&Lit, &Lit)| {
            let half = self.xor(a, b);
            let sum = self.xor(half, carry);
            carry = self.majority(a, b, carry);
            sum
        };
        a.iter().zip(b).map(digit).collect()
    }

    pub(super) fn subtract(&mut self, a: &[Lit], b: &[Lit]) -> Vec<Lit> {
        self.add(a, &inverted(b), Lit::TRUE)
    }

    pub(super) fn negate_if(&mut self, condition: Lit, word: &[Lit]) -> Vec<Lit> {
        let flipped: Vec<Lit> = word.iter().map(|&bit| self.xor(bit, condition)).collect();
        self.add(&flipped, &resized(&[], word.len()), condition)
    }

    pub(super) fn multiply(&mut self, a: &[Lit], b: &[Lit]) -> Vec<Lit> {
        // One order for both, so that `a * b` and `b * a` are the same gates.
        let (a, b) = (a.max(b), a.min(b));
        let mut product = resized(&[], a.len());
        for (shift, &digit) in b.iter().enumerate().filter(|(_, digit)| **digit != Lit::FALSE) {
            let row: Vec<Lit> =
                a[..a.len() - shift].iter().map(|&bit| self.and(bit, digit)).collect();
            let high = self.add(&product[shift..], &row, Lit::FALSE);
            product[shift..].copy_from_slice(&high);
        }
        product
    }

    /// The quotient and the remainder. By 0 they are all ones, and the dividend.
    pub(super) fn divide(&mut self, a: &[Lit], b: &[Lit]) -> (Vec<Lit>, Vec<Lit>) {
        let (mut quotient, mut rest) = (a.to_vec(), Vec::new());
        for index in (0..a.len()).rev() {
            rest.insert(0, a[index]);
            let (low, high) = b.split_at(rest.len());
            let too_large = [self.any(high), self.less(&rest, low)];
            quotient[index] = !self.any(&too_large);
            let reduced = self.subtract(&rest, low);
            rest = self.choose(quotient[index], &reduced, &rest);
        }
        (quotient, rest)
    }

    /// Towards the first bit.
    fn shift(&mut self, word: &[Lit], by: &[Lit], fill: Lit) -> Vec<Lit> {
        let (near, far) = by.split_at(word.len().next_power_of_two().ilog2() as usize);
        let mut word = word.to_vec();
        for (power, &bit) in near.iter().enumerate() {
            let moved =
                (0..word.len()).map(|at| word.get(at + (1 << power)).map_or(fill, |&it| it));
            word = self.choose(bit, &moved.collect::<Vec<_>>(), &word);
        }
        let is_gone = self.any(far);
        self.choose(is_gone, &vec![fill; word.len()], &word)
    }

    /// Any operator but those that have to do with integers.
    pub(super) fn apply(&mut self, op: BitOp, a: &[Lit], b: &[Lit]) -> Vec<Lit> {
        use BitOp::*;
        let signs = [a[a.len() - 1], b[b.len() - 1]];
        match op {
            Not => inverted(a),
            And => self.bitwise(a, b, Self::and),
            Or => self.bitwise(a, b, Self::or),
            Xor => self.bitwise(a, b, Self::xor),
            Negate => self.negate_if(Lit::TRUE, a),
            Add => self.add(a, b, Lit::FALSE),
            Subtract => self.subtract(a, b),
            Multiply => self.multiply(a, b),
            Quotient => self.divide(a, b).0,
            Remainder => self.divide(a, b).1,
            SignedQuotient | SignedRemainder | SignedModulo => {
                let sizes = [self.negate_if(signs[0], a), self.negate_if(signs[1], b)];
                let (quotient, rest) = self.divide(&sizes[0], &sizes[1]);
                let differ = self.xor(signs[0], signs[1]);
                if op == SignedQuotient {
                    return self.negate_if(differ, &quotient);
                }
                let is_inexact = self.any(&rest);
                let rest = self.negate_if(signs[0], &rest);
                let wraps =
                    if op == SignedModulo { self.and(differ, is_inexact) } else { Lit::FALSE };
                let correction: Vec<Lit> = b.iter().map(|&bit| self.and(bit, wraps)).collect();
                self.add(&rest, &correction, Lit::FALSE)
            }
            ShiftLeft => {
                let reversed: Vec<Lit> = a.iter().rev().copied().collect();
                self.shift(&reversed, b, Lit::FALSE).into_iter().rev().collect()
            }
            ShiftRight => self.shift(a, b, Lit::FALSE),
            SignedShiftRight => self.shift(a, b, signs[0]),
            Less => vec![self.less(a, b)],
            SignedLess => {
                let biased = |word: &[Lit], sign: Lit| [&word[..word.len() - 1], &[!sign]].concat();
                vec![self.less(&biased(a, signs[0]), &biased(b, signs[1]))]
            }
            Concatenate => [b, a].concat(),
            Extract { high, low } => a[low as usize..=high as usize].to_vec(),
            ZeroExtend(more) => resized(a, a.len() + more as usize),
            SignExtend(more) => [a, &vec![signs[0]; more as usize]].concat(),
            ToInt | FromInt(_) => unreachable!("the blaster knows integers"),
        }
    }
}
