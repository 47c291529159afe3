//! Exact expressions as machine terms. Each gets an interval, so that none can overflow.

use hence_logic::fol::{BitOp, Expr, Exprs, Op, Sort};
use hence_logic::{Arithmetic, Comparison, Interval, Symbol, Term, Terms};
use rustc_hash::FxHashMap;

/// What any value must stay within. The sum of two such still fits a word.
pub const MACHINE: Interval = Interval::signed(62);
/// A term is evaluated as a tree, so shared parts count each time.
const MOST_NODES: usize = 200_000;

/// Why an expression has no term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Overflow,
    Size,
    Theory,
}

impl Obstacle {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Overflow => "numbers of more than 62 bits",
            Self::Size => "expressions that are too large to compile",
            Self::Theory => "reals, sequences, maps, data or recursive functions",
        }
    }
}

/// A condition has a Boolean term; an integer or a bit vector has an integer one.
#[derive(Clone, Copy)]
pub struct Image {
    pub term: Term,
    bounds: Interval,
    size: usize,
    /// It may divide by zero, which has no fixed result and is a run-time error here.
    is_partial: bool,
}

pub struct Translator<'a, S> {
    exprs: &'a Exprs,
    pub terms: Terms<S>,
    images: FxHashMap<Expr, Image>,
    /// The variables that became the location of a process, with the condition for each value.
    counters: FxHashMap<Expr, Vec<Term>>,
}

impl<'a, S: Symbol> Translator<'a, S> {
    pub fn new(exprs: &'a Exprs) -> Self {
        let (terms, images, counters) = Default::default();
        Self { exprs, terms, images, counters }
    }

    pub fn bind(&mut self, variable: Expr, term: Term, bounds: Interval) {
        let is_bool = self.exprs.sort(variable) == Sort::Bool;
        let term = if is_bool { self.terms.truth(term) } else { term };
        self.images.insert(variable, Image { term, bounds, size: 1, is_partial: false });
    }

    /// `term` is the number of a location, and each of `places` says that it is that one.
    pub fn bind_counter(&mut self, variable: Expr, term: Term, places: Vec<Term>) {
        let (bounds, size) = (Interval::new(0, places.len() as i64 - 1), places.len());
        self.images.insert(variable, Image { term, bounds, size, is_partial: false });
        self.counters.insert(variable, places);
    }

    pub fn term(&mut self, expr: Expr) -> Result<Term, Obstacle> {
        Ok(self.image(expr)?.term)
    }

    /// With a condition as 0 or 1.
    pub fn number(&mut self, expr: Expr) -> Result<Term, Obstacle> {
        self.term(expr).map(|term| self.terms.number(term))
    }

    fn image(&mut self, expr: Expr) -> Result<Image, Obstacle> {
        if let Some(&image) = self.images.get(&expr) {
            return Ok(image);
        }
        match self.exprs.sort(expr) {
            Sort::Bool | Sort::Int | Sort::Bits(..=60) => {}
            Sort::Bits(_) => return Err(Obstacle::Overflow),
            Sort::Real | Sort::Compound(_) => return Err(Obstacle::Theory),
        }
        let image = self.compute(expr)?;
        if image.size > MOST_NODES {
            return Err(Obstacle::Size);
        }
        self.images.insert(expr, image);
        Ok(image)
    }

    fn compute(&mut self, expr: Expr) -> Result<Image, Obstacle> {
        let (op, operands) = (self.exprs.op(expr), self.exprs.operands(expr));
        let parts = operands.iter().map(|&operand| self.image(operand));
        let mut parts: Vec<Image> = parts.collect::<Result<_, _>>()?;
        Ok(match (op, &parts[..]) {
            (&Op::Bool(value), _) => join(self.terms.bool(value), Interval::BIT, &[]),
            (Op::Number(value), _) => {
                let value =
                    i64::try_from(value.numerator()).ok().filter(|&it| MACHINE.contains(it));
                self.constant(value.ok_or(Obstacle::Overflow)?)
            }
            (Op::Not, &[a]) => self.not(a),
            (Op::And | Op::Or, _) => {
                // What guards a division may stand on either side of it.
                parts.sort_by_key(|part| part.is_partial);
                let terms = parts.iter().map(|part| part.term);
                let term =
                    if *op == Op::And { self.terms.and(terms) } else { self.terms.or(terms) };
                join(term, Interval::BIT, &parts)
            }
            (Op::Ite, &[test, a, b]) => self.ite(test, a, b),
            (Op::Equal, &[_, b])
                if let Some(places) = self.counters.get(&operands[0])
                    && let Some(location) = self.terms.constant(b.term) =>
            {
                let place = usize::try_from(location).ok().and_then(|it| places.get(it));
                join(place.copied().unwrap_or(Term::FALSE), Interval::BIT, &[])
            }
            (Op::Equal, &[a, b]) => {
                let [a, b] = [a, b].map(|it| Image { term: self.terms.number(it.term), ..it });
                self.compare(Comparison::Equal, a, b)
            }
            (Op::Less, &[a, b]) => self.less(a, b),
            (Op::AtMost, &[a, b]) => {
                let greater = self.less(b, a);
                self.not(greater)
            }
            (Op::Add, [first, rest @ ..]) => {
                rest.iter().try_fold(*first, |sum, &part| self.apply(Arithmetic::Add, sum, part))?
            }
            (Op::Multiply, &[a, b]) => self.apply(Arithmetic::Multiply, a, b)?,
            (Op::Modulo, &[a, b]) => self.modulo(a, b)?,
            (Op::Quotient, &[a, b]) if a.bounds.low >= 0 => {
                self.apply(Arithmetic::Quotient, a, b)?
            }
            (Op::Quotient, &[a, b]) => {
                let rest = self.modulo(a, b)?;
                let multiple = self.apply(Arithmetic::Subtract, a, rest)?;
                self.apply(Arithmetic::Quotient, multiple, b)?
            }
            (&Op::Bits(op), &[.., b]) => {
                let width = |expr| if let Sort::Bits(it) = self.exprs.sort(expr) { it } else { 1 };
                let (last, own) = (width(operands[operands.len() - 1]), width(expr));
                let value = self.bits(op, parts[0], b, last)?;
                let is_vector = matches!(self.exprs.sort(expr), Sort::Bits(_));
                if is_vector { self.wrap(Interval::unsigned(own), value) } else { value }
            }
            _ => return Err(Obstacle::Theory),
        })
    }

    /// The result before it is cut to its width. `width` is that of `b`, the last operand.
    fn bits(&mut self, op: BitOp, a: Image, b: Image, width: u32) -> Result<Image, Obstacle> {
        use Arithmetic::*;
        let [zero, one, minus_one, most] = [0, 1, -1, width.into()].map(|it| self.constant(it));
        let [x, y] = [a, b].map(|it| self.wrap(Interval::signed(width), it));
        let (is_far, is_zero) = (self.less(most, b), self.compare(Comparison::Equal, b, zero));
        let distance = self.ite(is_far, most, b);
        let distance =
            Image { bounds: Interval::new(0, b.bounds.high.min(width.into())), ..distance };
        // The divisor is not zero in the branch that is taken.
        let divide = |this: &mut Self, op, a: Image, b: Image, by_zero| {
            let result =
                Image { is_partial: a.is_partial || b.is_partial, ..this.apply(op, a, b)? };
            Ok(this.ite(is_zero, by_zero, result))
        };
        match op {
            BitOp::Not => self.apply(Subtract, minus_one, a),
            BitOp::Negate => self.apply(Subtract, zero, a),
            BitOp::And => self.apply(BitAnd, a, b),
            BitOp::Or => self.apply(BitOr, a, b),
            BitOp::Xor => self.apply(BitXor, a, b),
            BitOp::Add => self.apply(Add, a, b),
            BitOp::Subtract => self.apply(Subtract, a, b),
            // The low bits of a product or a shift are right even where the word overflows.
            BitOp::Multiply => Ok(self.wrapping(Multiply, a, b, width)),
            BitOp::ShiftLeft => Ok(self.wrapping(ShiftLeft, a, distance, width)),
            BitOp::ShiftRight => self.apply(ShiftRight, a, distance),
            BitOp::SignedShiftRight => self.apply(ShiftRight, x, distance),
            BitOp::Quotient => divide(self, Quotient, a, b, minus_one),
            BitOp::Remainder => divide(self, Remainder, a, b, a),
            BitOp::SignedQuotient => {
                let is_negative = self.less(x, zero);
                let by_zero = self.ite(is_negative, one, minus_one);
                divide(self, Quotient, x, y, by_zero)
            }
            BitOp::SignedRemainder => divide(self, Remainder, x, y, a),
            BitOp::SignedModulo => {
                let rest = divide(self, Remainder, x, y, a)?;
                let shifted = self.apply(Add, rest, y)?;
                divide(self, Remainder, shifted, y, a)
            }
            BitOp::Less => Ok(self.less(a, b)),
            BitOp::SignedLess => Ok(self.less(x, y)),
            BitOp::Concatenate => {
                let high = self.apply(ShiftLeft, a, most)?;
                self.apply(Add, high, b)
            }
            BitOp::Extract { low, .. } => {
                let low = self.constant(low.into());
                self.apply(ShiftRight, a, low)
            }
            BitOp::SignExtend(_) => Ok(x),
            BitOp::ZeroExtend(_) | BitOp::ToInt | BitOp::FromInt(_) => Ok(a),
        }
    }

    fn constant(&mut self, value: i64) -> Image {
        join(self.terms.int(value), Interval::point(value), &[])
    }

    fn not(&mut self, a: Image) -> Image {
        join(self.terms.not(a.term), Interval::BIT, &[a])
    }

    fn ite(&mut self, test: Image, a: Image, b: Image) -> Image {
        join(self.terms.ite(test.term, a.term, b.term), a.bounds.join(b.bounds), &[test, a, b])
    }

    fn less(&mut self, a: Image, b: Image) -> Image {
        self.compare(Comparison::Less, a, b)
    }

    fn compare(&mut self, op: Comparison, a: Image, b: Image) -> Image {
        match a.bounds.compare(op, b.bounds).filter(|_| !a.is_partial && !b.is_partial) {
            Some(truth) => join(self.terms.bool(truth), Interval::BIT, &[]),
            None => join(self.terms.compare(op, a.term, b.term), Interval::BIT, &[a, b]),
        }
    }

    fn apply(&mut self, op: Arithmetic, a: Image, b: Image) -> Result<Image, Obstacle> {
        // Ranges of one value are multiplied as a machine would, so these are checked apart.
        let magnitude = |it: Interval| it.low.abs().max(it.high.abs());
        let bounds = match op {
            Arithmetic::Multiply
                if magnitude(a.bounds).checked_mul(magnitude(b.bounds)).is_none() =>
            {
                Interval::ALL
            }
            Arithmetic::Quotient if b.bounds.contains(0) => {
                Interval::new(-magnitude(a.bounds), magnitude(a.bounds))
            }
            _ => a.bounds.apply(op, b.bounds),
        };
        let mut image = join(self.terms.arithmetic(op, a.term, b.term), bounds, &[a, b]);
        image.is_partial |= op.divides() && b.bounds.contains(0);
        MACHINE.includes(bounds).then_some(image).ok_or(Obstacle::Overflow)
    }

    fn wrapping(&mut self, op: Arithmetic, a: Image, b: Image, width: u32) -> Image {
        let bounds = Interval::unsigned(width);
        let (whole, mask) =
            (self.terms.arithmetic(op, a.term, b.term), self.terms.int(bounds.high));
        join(self.terms.arithmetic(Arithmetic::BitAnd, whole, mask), bounds, &[a, b])
    }

    fn wrap(&mut self, range: Interval, a: Image) -> Image {
        if range.includes(a.bounds) || self.terms.sort(a.term) != hence_logic::Sort::Int {
            return a;
        }
        join(self.terms.wrap(range, a.term), range, &[a])
    }

    /// Never negative.
    fn modulo(&mut self, a: Image, b: Image) -> Result<Image, Obstacle> {
        let rest = self.apply(Arithmetic::Remainder, a, b)?;
        if a.bounds.low >= 0 {
            return Ok(rest);
        }
        let zero = self.constant(0);
        let (is_low, is_downward) = (self.less(rest, zero), self.less(b, zero));
        let negated = self.apply(Arithmetic::Subtract, zero, b)?;
        let size = self.ite(is_downward, negated, b);
        let raised = self.apply(Arithmetic::Add, rest, size)?;
        let bounds = Interval::new(0, (size.bounds.high - 1).max(0));
        Ok(Image { bounds, is_partial: rest.is_partial, ..self.ite(is_low, raised, rest) })
    }
}

fn join(term: Term, bounds: Interval, parts: &[Image]) -> Image {
    let size = 1 + parts.iter().map(|part| part.size).sum::<usize>();
    Image { term, bounds, size, is_partial: parts.iter().any(|part| part.is_partial) }
}
