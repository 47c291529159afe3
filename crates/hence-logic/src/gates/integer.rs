//! Integers between known bounds. A result is as wide as its bounds need, so nothing overflows.

use dashu_base::{Abs, BitTest, DivEuclid, PowerOfTwo, UnsignedAbs};

use super::words::{constant, resized};
use super::{Aig, Lit};
use crate::fol::IBig;

/// Its value is `low` plus the word, and at most `high`.
#[derive(Clone, Debug)]
pub(super) struct Integer {
    pub low: IBig,
    pub high: IBig,
    pub word: Vec<Lit>,
}

pub(super) fn width(low: &IBig, high: &IBig) -> usize {
    (high - low).max(IBig::ZERO).bit_len()
}

impl Integer {
    pub fn constant(value: IBig) -> Self {
        Self { low: value.clone(), high: value, word: Vec::new() }
    }

    pub fn unsigned(word: Vec<Lit>) -> Self {
        let word =
            &word[..word.iter().rposition(|&bit| bit != Lit::FALSE).map_or(0, |top| top + 1)];
        Self { low: IBig::ZERO, high: (IBig::ONE << word.len()) - 1u8, word: word.to_vec() }
    }

    /// The low bits of its distance from `origin`, in two's complement.
    pub fn from(&self, aig: &mut Aig, origin: &IBig, width: usize) -> Vec<Lit> {
        aig.add(&resized(&self.word, width), &constant(&(&self.low - origin), width), Lit::FALSE)
    }

    /// `residue` gives the low bits of the value, which is known to be within the bounds.
    fn within(
        aig: &mut Aig,
        bounds: impl IntoIterator<Item = IBig> + Clone,
        residue: impl FnOnce(&mut Aig, usize) -> Vec<Lit>,
    ) -> Self {
        let low = bounds.clone().into_iter().min().expect("there are bounds");
        let high = bounds.into_iter().max().expect("there are bounds");
        let width = width(&low, &high);
        let value = residue(aig, width);
        Self { word: aig.add(&value, &constant(&-&low, width), Lit::FALSE), low, high }
    }

    pub fn plus(&self, aig: &mut Aig, other: &Self) -> Self {
        let (low, high) = (&self.low + &other.low, &self.high + &other.high);
        let [a, b] = [self, other].map(|it| resized(&it.word, width(&low, &high)));
        Self { word: aig.add(&a, &b, Lit::FALSE), low, high }
    }

    pub fn times(&self, aig: &mut Aig, other: &Self) -> Self {
        if other.word.is_empty() && !self.word.is_empty() {
            return other.times(aig, self);
        }
        if self.word.is_empty() {
            let size = self.low.clone().abs();
            let from_top = constant(&(&other.high - &other.low), other.word.len());
            let (low, high) = (&self.low * &other.low, &self.low * &other.high);
            let (low, high, word) = match self.low < IBig::ZERO {
                true => (high, low, aig.subtract(&from_top, &other.word)),
                false => (low, high, other.word.clone()),
            };
            let width = width(&low, &high);
            let word = aig.multiply(&resized(&word, width), &constant(&size, width));
            return Self { low, high, word };
        }
        let corners = [&self.low, &self.high].map(|a| [a * &other.low, a * &other.high]).concat();
        Self::within(aig, corners, |aig, width| {
            let [a, b] = [self, other].map(|it| it.from(aig, &IBig::ZERO, width));
            aig.multiply(&a, &b)
        })
    }

    /// Both as distances from one origin, with the bounds that they share.
    fn aligned(&self, aig: &mut Aig, other: &Self) -> (IBig, IBig, [Vec<Lit>; 2]) {
        let low = self.low.clone().min(other.low.clone());
        let high = self.high.clone().max(other.high.clone());
        let words = [self, other].map(|it| it.from(aig, &low, width(&low, &high)));
        (low, high, words)
    }

    pub fn choose(aig: &mut Aig, condition: Lit, then: &Self, otherwise: &Self) -> Self {
        let (low, high, [a, b]) = then.aligned(aig, otherwise);
        Self { low, high, word: aig.choose(condition, &a, &b) }
    }

    pub fn equals(&self, aig: &mut Aig, other: &Self) -> Lit {
        if self.high < other.low || other.high < self.low {
            return Lit::FALSE;
        }
        let (.., [a, b]) = self.aligned(aig, other);
        aig.equal(&a, &b)
    }

    pub fn is_below(&self, aig: &mut Aig, other: &Self) -> Lit {
        if self.high < other.low || other.high <= self.low {
            return Lit::constant(self.high < other.low);
        }
        let (.., [a, b]) = self.aligned(aig, other);
        aig.less(&a, &b)
    }

    /// The Euclidean quotient and remainder. By 0 they are anything within their bounds.
    pub fn divided(&self, aig: &mut Aig, by: &Self) -> [Self; 2] {
        if by.word.is_empty() && by.low > IBig::ZERO {
            return self.divided_by_constant(aig, &by.low);
        }
        let largest = |it: &Self| it.low.clone().abs().max(it.high.clone().abs());
        let (most, modulus) = (largest(self), largest(by).max(IBig::ONE));
        let width = most.bit_len().max(modulus.bit_len()) + 1;
        let [a, b] = [self, by].map(|it| it.from(aig, &IBig::ZERO, width));
        let [a_sign, b_sign] = [self, by].map(|it| it.is_below(aig, &Self::constant(IBig::ZERO)));
        // For a negative `a`, divide `-1 - a`, whose bits are those of `a` inverted.
        let flipped: Vec<Lit> = a.iter().map(|&bit| aig.xor(bit, a_sign)).collect();
        let size = aig.negate_if(b_sign, &b);
        let (quotient, rest) = aig.divide(&flipped, &size);
        let is_zero = !aig.any(&b);
        let quotient: Vec<Lit> = quotient.iter().map(|&bit| aig.xor(bit, a_sign)).collect();
        let quotient = aig.negate_if(b_sign, &quotient);
        let mirrored = aig.add(&size, &super::words::inverted(&rest), Lit::FALSE);
        let rest = aig.choose(a_sign, &mirrored, &rest);
        let is_natural = self.low >= IBig::ZERO && by.low >= IBig::ZERO;
        let least = if is_natural { IBig::ZERO } else { -&most };
        [([least, most], quotient), ([IBig::ZERO, modulus - 1u8], rest)].map(|(bounds, word)| {
            Self::within(aig, bounds, |aig, width| {
                aig.choose(is_zero, &resized(&[], width), &word[..width])
            })
        })
    }

    fn divided_by_constant(&self, aig: &mut Aig, by: &IBig) -> [Self; 2] {
        let [low, high] = [&self.low, &self.high].map(|bound| bound.div_euclid(by));
        let origin = &low * by;
        if low == high {
            let rest = self.plus(aig, &Self::constant(-origin));
            return [Self::constant(low), rest];
        }
        let word = self.from(aig, &origin, width(&origin, &self.high));
        let (quotient, rest) = if by.unsigned_abs().is_power_of_two() {
            let (rest, quotient) = word.split_at(by.bit_len() - 1);
            (quotient.to_vec(), rest.to_vec())
        } else {
            aig.divide(&word, &constant(by, word.len()))
        };
        [(low, high, quotient), (IBig::ZERO, by - 1u8, rest)].map(|(low, high, word)| Self {
            word: resized(&word, width(&low, &high)),
            low,
            high,
        })
    }
}
