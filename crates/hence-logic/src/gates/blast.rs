//! Bit-blasting: terms over Booleans, bit vectors, bounded integers and small arrays as gates.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::integer::Integer;
use super::open::{Openness, given};
use super::words::constant;
use super::{Aig, Lit, Shape};
use crate::fol::{BitOp, Expr, Exprs, IBig, Op, Sort};
use crate::{Budget, Stop};

const MOST_GATES: usize = 20_000_000;

/// Why there are no gates.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unfit {
    #[error(transparent)]
    Stop(#[from] Stop),
    #[error("it has {0}")]
    Has(&'static str),
}

#[derive(Clone, Debug)]
enum Image {
    Bit(Lit),
    Word(Arc<[Lit]>),
    Integer(Arc<Integer>),
}

/// Gates mean what their terms do wherever each variable's bits stand for a value.
pub struct Blaster<'a> {
    exprs: &'a Exprs,
    budget: &'a Budget,
    pub aig: Aig,
    images: FxHashMap<Expr, Image>,
    openness: Openness,
}

impl<'a> Blaster<'a> {
    pub fn new(exprs: &'a Exprs, budget: &'a Budget) -> Self {
        let (aig, images, openness) = Default::default();
        Self { exprs, budget, aig, images, openness }
    }

    /// Gives a variable new leaves. Returns them, and the condition that they stand for a value.
    pub fn declare(&mut self, variable: Expr, shape: &Shape) -> (Vec<Lit>, Lit) {
        let word: Vec<Lit> = (0..shape.width()).map(|_| self.aig.leaf()).collect();
        let (image, is_valid) = match shape {
            Shape::Range(low, high) => {
                let is_past = self.aig.less(&constant(&(high - low), word.len()), &word);
                let (low, high) = (low.clone(), high.clone());
                let is_valid = if high < low { Lit::FALSE } else { !is_past };
                let high = high.max(low.clone());
                (Image::Integer(Integer { low, high, word: word.clone() }.into()), is_valid)
            }
            _ => (Self::image(word.clone()), Lit::TRUE),
        };
        assert!(self.images.insert(variable, image).is_none(), "a variable is declared once");
        (word, is_valid)
    }

    pub fn knows(&self, variable: Expr) -> bool {
        self.images.contains_key(&variable)
    }

    pub fn condition(&mut self, condition: Expr) -> Result<Lit, Unfit> {
        Ok(self.value(condition, &Shape::Bool, Expr::TRUE)?[0])
    }

    /// The bits of `term`, which are right where `guard` is true and the value has this shape.
    pub fn value(&mut self, term: Expr, shape: &Shape, guard: Expr) -> Result<Vec<Lit>, Unfit> {
        self.walk(term)?;
        let open = self.openness.of(term);
        if open != Expr::FALSE && given(self.exprs, guard, open) != Expr::FALSE {
            return Err(Unfit::Has("a division by what may be 0"));
        }
        Ok(match (&self.images[&term], shape) {
            (Image::Integer(it), Shape::Range(low, _)) => {
                it.from(&mut self.aig, low, shape.width())
            }
            _ => self.word(term).to_vec(),
        })
    }

    /// Without recursion, since a circuit can be as deep as it is large.
    fn walk(&mut self, root: Expr) -> Result<(), Unfit> {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            if self.knows(term) {
                pending.pop();
                continue;
            }
            if matches!(self.exprs.op(term), Op::Forall | Op::Exists) {
                return Err(Unfit::Has("quantifiers"));
            }
            let count = pending.len();
            pending.extend(self.exprs.operands(term).iter().rev().filter(|&&it| !self.knows(it)));
            if pending.len() == count {
                if self.images.len().is_multiple_of(256) {
                    self.budget.poll()?;
                }
                if self.aig.size() > MOST_GATES {
                    return Err(Unfit::Has("too many gates"));
                }
                let image = self.build(term)?;
                self.images.insert(term, image);
            }
        }
        Ok(())
    }

    fn image(word: Vec<Lit>) -> Image {
        if let [bit] = word[..] { Image::Bit(bit) } else { Image::Word(word.into()) }
    }

    fn word(&self, term: Expr) -> &[Lit] {
        match &self.images[&term] {
            Image::Bit(bit) => std::slice::from_ref(bit),
            Image::Word(word) => word,
            Image::Integer(_) => unreachable!("terms are well sorted"),
        }
    }

    fn build(&mut self, term: Expr) -> Result<Image, Unfit> {
        let exprs = self.exprs;
        let (op, operands, sort) = (exprs.op(term), exprs.operands(term), exprs.sort(term));
        let integer = |&part: &Expr| match &self.images[&part] {
            Image::Integer(integer) => Some(integer.clone()),
            _ => None,
        };
        let integers: Vec<Arc<Integer>> = operands.iter().filter_map(integer).collect();
        let may_fail = matches!(op, Op::Quotient | Op::Modulo)
            && (integers[1].low <= IBig::ZERO && IBig::ZERO <= integers[1].high);
        self.openness.note(exprs, term, may_fail);
        if matches!(op, Op::Apply(_)) {
            return Err(Unfit::Has("uninterpreted functions or constants"));
        }
        if sort == Sort::Int {
            return Ok(Image::Integer(self.arithmetic(term, &integers)?.into()));
        }
        let width = Shape::of(exprs, sort, None)?.width();
        if width * width > MOST_GATES && is_quadratic(op) {
            return Err(Unfit::Has("too many gates"));
        }
        let aig = &mut self.aig;
        Ok(Self::image(match (op, &integers[..]) {
            (Op::Equal, [a, b]) => vec![a.equals(aig, b)],
            (Op::Less, [a, b]) => vec![a.is_below(aig, b)],
            (Op::AtMost, [a, b]) => vec![!b.is_below(aig, a)],
            (Op::Bits(BitOp::FromInt(_)), [a]) => a.from(aig, &IBig::ZERO, width),
            _ => self.logic(op, operands, width),
        }))
    }

    fn arithmetic(&mut self, term: Expr, integers: &[Arc<Integer>]) -> Result<Integer, Unfit> {
        let (op, operands) = (self.exprs.op(term), self.exprs.operands(term));
        if integers.iter().any(|it| it.word.len() * it.word.len() > MOST_GATES) {
            return Err(Unfit::Has("too many gates"));
        }
        Ok(match (op, integers) {
            (Op::Number(value), _) => Integer::constant(value.numerator().clone()),
            (Op::Bits(BitOp::ToInt), _) => Integer::unsigned(self.word(operands[0]).to_vec()),
            (Op::Ite, [a, b]) => match self.word(operands[0])[0] {
                Lit::TRUE => Integer::clone(a),
                Lit::FALSE => Integer::clone(b),
                condition => Integer::choose(&mut self.aig, condition, a, b),
            },
            (Op::Add, _) => {
                let zero = Integer::constant(IBig::ZERO);
                integers.iter().fold(zero, |sum, part| sum.plus(&mut self.aig, part))
            }
            (Op::Multiply, [a, b]) => a.times(&mut self.aig, b),
            (Op::Quotient | Op::Modulo, [a, b]) => {
                let [quotient, rest] = a.divided(&mut self.aig, b);
                if *op == Op::Quotient { quotient } else { rest }
            }
            _ => return Err(Unfit::Has("integers without bounds")),
        })
    }

    /// For operands that are not integers.
    fn logic(&mut self, op: &Op, operands: &[Expr], width: usize) -> Vec<Lit> {
        if matches!(op, Op::And | Op::Or) {
            let parts: Vec<Lit> = operands.iter().map(|&part| self.word(part)[0]).collect();
            return vec![if *op == Op::And { self.aig.all(&parts) } else { self.aig.any(&parts) }];
        }
        let words: Vec<Vec<Lit>> = operands.iter().map(|&part| self.word(part).to_vec()).collect();
        let aig = &mut self.aig;
        match (op, &words[..]) {
            (&Op::Bool(value), _) => vec![Lit::constant(value)],
            (Op::Number(value), _) => constant(value.numerator(), width),
            (Op::Not, [a]) => vec![!a[0]],
            (Op::Ite, [condition, a, b]) => aig.choose(condition[0], a, b),
            (Op::Equal, [a, b]) => vec![aig.equal(a, b)],
            (&Op::Bits(op), [a, ..]) => aig.apply(op, a, &words[words.len() - 1]),
            (Op::Constant(_), [element]) => element.repeat(width / element.len()),
            (Op::Select, [array, index]) => index.iter().rev().fold(array.clone(), |rest, &bit| {
                let (low, high) = rest.split_at(rest.len() / 2);
                aig.choose(bit, high, low)
            }),
            (Op::Store, [array, index, element]) => {
                let cells = array.chunks(element.len()).enumerate().flat_map(|(at, old)| {
                    let is_here = aig.equal(index, &constant(&at.into(), index.len()));
                    aig.choose(is_here, element, old)
                });
                cells.collect()
            }
            _ => unreachable!("any other operator has an operand or a result without a shape"),
        }
    }
}

fn is_quadratic(op: &Op) -> bool {
    use BitOp::*;
    matches!(
        op,
        Op::Bits(Multiply | Quotient | Remainder | SignedQuotient | SignedRemainder | SignedModulo)
    )
}
