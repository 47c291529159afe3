//! The values of expressions, and the conversions between their types.

use std::rc::Rc;

use hence_logic::fol::{Expr, Exprs, Op, Sort};
use hence_logic::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::Flattener;
use super::faults::Cause;
use super::sets::Set;
use crate::smv::Result;

/// The code of a value that is an integer.
pub const NUMERIC: i32 = -1;
/// The code of a symbol in a list that lacks it.
pub const ABSENT: i32 = -2;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Value {
    Bool(Expr),
    /// An integer or a real.
    Number(Expr),
    /// With whether it is signed.
    Word(Expr, bool),
    Symbolic(Symbolic),
    /// An array over words or all integers, with whether the words in it are signed.
    Memory(Expr, bool),
    /// With its first index.
    Array(i64, Rc<[Value]>),
    Set(Rc<Set>),
}

/// A symbolic constant, or perhaps an integer. Each value has a list of its own, so that a variable
/// takes no more bits than its type needs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Symbolic {
    pub symbols: Rc<[usize]>,
    /// A position among the symbols, or [`NUMERIC`].
    pub code: Expr,
    /// What it is if it is numeric. `None` if it never is.
    pub number: Option<Expr>,
}

impl Value {
    pub fn of(exprs: &Exprs, expr: Expr, is_signed: bool) -> Self {
        match exprs.sort(expr) {
            Sort::Bool => Self::Bool(expr),
            Sort::Int | Sort::Real => Self::Number(expr),
            Sort::Bits(_) => Self::Word(expr, is_signed),
            Sort::Compound(_) => Self::Memory(expr, is_signed),
        }
    }

    pub fn symbol(exprs: &Exprs, symbol: usize) -> Self {
        Self::Symbolic(Symbolic { symbols: [symbol].into(), code: exprs.int(0), number: None })
    }

    pub fn describe(&self, exprs: &Exprs) -> String {
        match self {
            Self::Bool(_) => "a Boolean".into(),
            Self::Number(it) if exprs.sort(*it) == Sort::Int => "an integer".into(),
            Self::Number(_) => "a real number".into(),
            Self::Word(it, true) => format!("a signed word[{}]", width(exprs, *it)),
            Self::Word(it, false) => format!("an unsigned word[{}]", width(exprs, *it)),
            Self::Symbolic(_) => "a symbolic constant".into(),
            Self::Memory(..) => "an array over words or integers".into(),
            Self::Array(low, all) => format!("an array {low}..{}", low + all.len() as i64 - 1),
            Self::Set(_) => "a set".into(),
        }
    }
}

impl Symbolic {
    /// Its code in another list.
    pub fn recoded(&self, exprs: &Exprs, symbols: &[usize]) -> Expr {
        if symbols.starts_with(&self.symbols) {
            return self.code;
        }
        let position = |symbol: &usize| symbols.iter().position(|it| it == symbol);
        let image = |symbol| position(symbol).map_or(exprs.int(ABSENT), |at| exprs.int(at));
        let rows: Vec<(Expr, Expr)> =
            self.symbols.iter().enumerate().map(|(at, it)| (exprs.int(at), image(it))).collect();
        let (last, others) = rows.split_last().expect("an empty list starts every list");
        map_leaves(exprs, self.code, |leaf| match leaf == exprs.int(NUMERIC) {
            true => leaf,
            false => lookup(exprs, leaf, others.iter().copied(), last.1),
        })
    }
}

pub fn width(exprs: &Exprs, word: Expr) -> u32 {
    let Sort::Bits(width) = exprs.sort(word) else { unreachable!("it is a word") };
    width
}

/// The second of the row whose first is `key`.
pub fn lookup(
    exprs: &Exprs,
    key: Expr,
    mut rows: impl Iterator<Item = (Expr, Expr)>,
    otherwise: Expr,
) -> Expr {
    if exprs.is_literal(key) {
        return rows.find(|row| row.0 == key).map_or(otherwise, |row| row.1);
    }
    let rows: Vec<_> = rows.collect();
    rows.iter().rfold(otherwise, |rest, &(at, value)| exprs.ite(exprs.equal(key, at), value, rest))
}

/// `root` with an image in the place of each branch of its conditionals.
pub fn map_leaves(exprs: &Exprs, root: Expr, mut image: impl FnMut(Expr) -> Expr) -> Expr {
    let (mut images, mut pending) = (FxHashMap::default(), vec![root]);
    while let Some(part) = pending.pop() {
        let result = match (exprs.op(part), exprs.operands(part)) {
            _ if images.contains_key(&part) => continue,
            (Op::Ite, &[condition, a, b]) => match (images.get(&a), images.get(&b)) {
                (Some(&a), Some(&b)) => exprs.ite(condition, a, b),
                _ => {
                    pending.extend([part, a, b]);
                    continue;
                }
            },
            _ => image(part),
        };
        images.insert(part, result);
    }
    images[&root]
}

impl Flattener<'_> {
    pub(super) fn mismatch(&self, wanted: &str, found: &Value, span: Span) -> Diagnostic {
        let message = format!("expected {wanted}, found {}", found.describe(self.exprs));
        match found {
            Value::Set(_) => Diagnostic::at(span, message)
                .with_help("a set can be assigned, or stand beside `in` or `union`"),
            _ => Diagnostic::at(span, message),
        }
    }

    /// As in old versions of the language, an integer that can only be 0 or 1 will do.
    pub(super) fn truth(&mut self, value: &Value, span: Span) -> Result<Expr> {
        let exprs = self.exprs;
        match *value {
            Value::Bool(condition) => return Ok(condition),
            Value::Number(number) if exprs.sort(number) == Sort::Int => {
                let equals = |k| map_leaves(exprs, number, |it| exprs.equal(it, exprs.int(k)));
                if !self.oracle.is_possible(exprs.not(exprs.or([equals(0), equals(1)]))) {
                    return Ok(equals(1));
                }
            }
            _ => {}
        }
        Err(self.mismatch("a Boolean", value, span))
    }

    /// As in old versions of the language, a Boolean is 0 or 1.
    pub(super) fn number(&mut self, value: &Value, span: Span) -> Result<Expr> {
        let exprs = self.exprs;
        match *value {
            Value::Number(number) => Ok(number),
            Value::Bool(condition) => Ok(exprs.ite(condition, exprs.int(1), exprs.int(0))),
            Value::Symbolic(Symbolic { code, number: Some(number), .. }) => {
                self.fault(exprs.not(exprs.equal(code, exprs.int(NUMERIC))), Cause::Symbol, span);
                Ok(number)
            }
            _ => Err(self.mismatch("a number", value, span)),
        }
    }

    pub(super) fn whole_number(&mut self, value: &Value, span: Span) -> Result<Expr> {
        let number = self.number(value, span).ok().filter(|&it| self.exprs.sort(it) == Sort::Int);
        number.ok_or_else(|| self.mismatch("an integer", value, span))
    }

    /// Both as integers, or both as reals.
    pub(super) fn numbers(&mut self, a: &Value, b: &Value, span: Span) -> Result<[Expr; 2]> {
        let (exprs, both) = (self.exprs, [self.number(a, span)?, self.number(b, span)?]);
        Ok(if exprs.sort(both[0]) == exprs.sort(both[1]) {
            both
        } else {
            both.map(|it| exprs.real(it))
        })
    }

    pub(super) fn symbolic(&mut self, value: &Value, span: Span) -> Result<Symbolic> {
        match *value {
            Value::Symbolic(ref symbolic) => Ok(symbolic.clone()),
            Value::Number(number) if self.exprs.sort(number) == Sort::Int => {
                let code = self.exprs.int(NUMERIC);
                Ok(Symbolic { symbols: [].into(), code, number: Some(number) })
            }
            _ => Err(self.mismatch("a symbolic constant or an integer", value, span)),
        }
    }

    /// Two values of one sort, which a single term can hold each of.
    fn alike(&mut self, a: &Value, b: &Value, span: Span) -> Result<([Expr; 2], bool)> {
        use Value::*;
        match (a, b) {
            (&Bool(a), &Bool(b)) => Ok(([a, b], false)),
            (Bool(_) | Number(_), Bool(_) | Number(_)) => Ok((self.numbers(a, b, span)?, false)),
            (&Word(a, is_signed), &Word(b, also)) | (&Memory(a, is_signed), &Memory(b, also))
                if is_signed == also && self.exprs.sort(a) == self.exprs.sort(b) =>
            {
                Ok(([a, b], is_signed))
            }
            _ => Err(self.incompatible(a, b, span)),
        }
    }

    pub(super) fn incompatible(&self, a: &Value, b: &Value, span: Span) -> Diagnostic {
        if let Some(set) = [a, b].into_iter().find(|it| matches!(it, Value::Set(_))) {
            return self.mismatch("a single value", set, span);
        }
        let [a, b] = [a, b].map(|it| it.describe(self.exprs));
        Diagnostic::at(span, format!("{a} does not go with {b}"))
    }

    pub(super) fn equal(&mut self, a: &Value, b: &Value, span: Span) -> Result<Expr> {
        use Value::*;
        let exprs = self.exprs;
        self.spend(1, span)?;
        match (a, b) {
            (Array(low, xs), Array(also, ys)) if low == also && xs.len() == ys.len() => {
                let all = xs.iter().zip(ys.iter()).map(|(x, y)| self.equal(x, y, span));
                Ok(exprs.and(all.collect::<Result<Vec<_>>>()?))
            }
            (Symbolic(_), Symbolic(_) | Number(_)) | (Number(_), Symbolic(_)) => {
                let mut both = [self.symbolic(a, span)?, self.symbolic(b, span)?];
                both.sort_by_key(|it| it.symbols.len());
                let [short, long] = both;
                let code = short.recoded(exprs, &long.symbols);
                let is_numeric = exprs.equal(long.code, exprs.int(NUMERIC));
                let numbers = short.number.zip(long.number).map(|(a, b)| exprs.equal(a, b));
                Ok(exprs.and([
                    exprs.bool(code != exprs.int(ABSENT)),
                    exprs.equal(long.code, code),
                    numbers.map_or(Expr::TRUE, |are_equal| exprs.implies(is_numeric, are_equal)),
                ]))
            }
            _ => self.alike(a, b, span).map(|([a, b], _)| exprs.equal(a, b)),
        }
    }

    pub(super) fn choose(&mut self, test: Expr, a: &Value, b: &Value, span: Span) -> Result<Value> {
        use Value::{Array, Number, Set};
        let exprs = self.exprs;
        self.spend(1, span)?;
        Ok(match (a, b) {
            (Set(_), _) | (_, Set(_)) => self.choose_set(test, a, b, span)?,
            (Array(low, xs), Array(also, ys)) if low == also && xs.len() == ys.len() => {
                let all = xs.iter().zip(ys.iter()).map(|(x, y)| self.choose(test, x, y, span));
                Array(*low, all.collect::<Result<_>>()?)
            }
            (Value::Symbolic(_), Value::Symbolic(_) | Number(_))
            | (Number(_), Value::Symbolic(_)) => {
                let (a, b) = (self.symbolic(a, span)?, self.symbolic(b, span)?);
                let [short, long] =
                    if a.symbols.len() > b.symbols.len() { [&b, &a] } else { [&a, &b] };
                let more = short.symbols.iter().filter(|it| !long.symbols.contains(it));
                let symbols: Rc<[usize]> = long.symbols.iter().chain(more).copied().collect();
                self.spend(symbols.len() / 64, span)?;
                let code = exprs.ite(test, a.recoded(exprs, &symbols), b.recoded(exprs, &symbols));
                let both = a.number.zip(b.number).map(|(a, b)| exprs.ite(test, a, b));
                Value::Symbolic(Symbolic { symbols, code, number: both.or(a.number).or(b.number) })
            }
            _ => {
                let ([a, b], is_signed) = self.alike(a, b, span)?;
                Value::of(exprs, exprs.ite(test, a, b), is_signed)
            }
        })
    }
}
