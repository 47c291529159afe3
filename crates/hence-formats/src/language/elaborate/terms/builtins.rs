//! The functions that need no declaration.

use hence_logic::fol::{BitOp, Expr, IBig, Op};
use hence_logic::{Diagnostic, Span};

use super::events;
use crate::language::elaborate::values::{Buffer, INT, Type, Value};
use crate::language::elaborate::{Elaborator, Meaning, Result, Scope, refuse};
use crate::language::limits;
use crate::language::syntax::{Name, Term};
use crate::spelling;

/// By their numbers of arguments, from 1.
const BUILTINS: [&str; 3] = [
    "abs floor head int len real signed tail",
    "max min sign_extend signed_div signed_less signed_mod signed_rem signed_shift zero_extend",
    "extract slice",
];

impl<'a> Elaborator<'a> {
    pub(super) fn builtin(
        &mut self,
        name: &Name,
        arguments: &'a [Term],
        scope: &Scope<'a>,
        span: Span,
    ) -> Result<Value> {
        let (exprs, word) = (self.exprs, name.text.as_str());
        let Some(more) = BUILTINS.iter().position(|all| all.split(' ').any(|each| each == word))
        else {
            if events::NAMES.contains(&word) {
                return self.event_term(name, arguments, scope, span);
            }
            let is_function =
                |it: &Meaning| matches!(it, Meaning::Function(_) | Meaning::Constructor(..));
            let declared = self.names.iter().filter(|it| is_function(it.1)).map(|it| it.0.as_str());
            let error = Diagnostic::at(name.span, format!("there is no function `{word}`"));
            let known = declared.chain(BUILTINS.iter().flat_map(|all| all.split(' ')));
            let known = known.chain(events::NAMES);
            return Err(spelling::suggest(error, word, known).into());
        };
        require_arguments(name, more + 1, arguments.len(), span)?;
        let first = self.term(&arguments[0], scope, None)?;
        let (cells, at) = (&first.cells, arguments[0].span);
        let natural = |cell| Value::scalar(Type::Int(Some(exprs.int(0)), None), cell);
        Ok(match (word, &first.ty) {
            ("abs", Type::Int(..) | Type::Real) => {
                let is_negative = exprs.less(cells[0], exprs.number(0, exprs.sort(cells[0])));
                let size = exprs.ite(is_negative, exprs.scale(-1, cells[0]), cells[0]);
                if first.ty == Type::Real { Value::scalar(Type::Real, size) } else { natural(size) }
            }
            ("min" | "max", Type::Int(..) | Type::Real | Type::Bits(_) | Type::Word(_)) => {
                let second = self.term(&arguments[1], scope, Some(&first.ty))?;
                let (ty, a, b) = self.unify(&first, &second, arguments[1].span)?;
                let is_first = self.ordered(false, &ty, &a, &b).expect("numbers are ordered");
                Value::new(
                    ty,
                    if word == "min" {
                        self.either(is_first, &a, &b)
                    } else {
                        self.either(is_first, &b, &a)
                    },
                )
            }
            ("floor", Type::Int(..) | Type::Real) => {
                Value::scalar(INT, exprs.apply(Op::Floor, &[exprs.real(cells[0])]))
            }
            ("real", Type::Int(..) | Type::Real) => Value::scalar(Type::Real, exprs.real(cells[0])),
            ("abs" | "min" | "max" | "floor" | "real", _) => {
                return Err(self.mismatch("a number", &first, at).into());
            }

            ("len", Type::Sequence(_)) => natural(self.length(cells)),
            ("len", Type::Channel(channel)) => natural(match channel.buffer {
                Buffer::Rendezvous => exprs.int(0),
                Buffer::Slots(_) => cells[0],
                Buffer::Sequence(_) => self.length(cells),
            }),
            ("len", Type::Map(map)) if map.is_set && map.keys.is_some() => {
                let ones = cells.iter().map(|&cell| exprs.ite(cell, exprs.int(1), exprs.int(0)));
                natural(exprs.apply(Op::Add, &Vec::from_iter(ones.chain([exprs.int(0)]))))
            }
            ("len", _) => {
                return Err(self
                    .mismatch("a sequence, a channel or a set over few values", &first, at)
                    .into());
            }
            ("head" | "tail", Type::Sequence(element)) => {
                self.fault_unless(
                    self.is_position(cells, exprs.int(0)),
                    "the sequence is empty".into(),
                    at,
                );
                match word {
                    "head" => Value::new(Type::clone(element), self.nth(cells, exprs.int(0))),
                    _ => Value::new(first.ty.clone(), self.tail(cells)),
                }
            }
            ("slice", Type::Sequence(_)) => {
                let (start, length) =
                    (self.integer(&arguments[1], scope)?, self.integer(&arguments[2], scope)?);
                let pairs = [
                    (exprs.int(0), start),
                    (exprs.int(0), length),
                    (exprs.add(start, length), self.length(cells)),
                ];
                let is_inside = exprs.and(pairs.map(|(a, b)| exprs.at_most(a, b)));
                self.fault_unless(is_inside, "the slice is outside the sequence".into(), span);
                Value::new(first.ty.clone(), self.slice(cells, start, length))
            }
            ("head" | "tail" | "slice", _) => {
                return Err(self.mismatch("a sequence", &first, at).into());
            }

            ("extract", &Type::Word(width)) => {
                self.extracted((cells[0], width), &arguments[1..], scope)?
            }
            ("int", Type::Word(_)) => natural(cells[0]),
            ("signed", &Type::Word(width)) => Value::scalar(INT, self.signed_word(cells[0], width)),
            (_, &Type::Bits(width)) => {
                self.bit_function(word, cells[0], width, &arguments[1..], scope)?
            }
            _ => return Err(self.mismatch("bits of a fixed width", &first, at).into()),
        })
    }

    fn bit_function(
        &mut self,
        word: &str,
        bits: Expr,
        width: u32,
        others: &'a [Term],
        scope: &Scope<'a>,
    ) -> Result<Value> {
        let exprs = self.exprs;
        let mut count = |at: usize| -> Result<u32> {
            let number = self.integer(&others[at], scope)?;
            let count = self.count(number, others[at].span)?;
            Ok(limits::WIDTH
                .check(count + if word == "extract" { 0 } else { width as usize }, others[at].span)
                .map(|()| count as u32)?)
        };
        let operator = match word {
            "int" => BitOp::ToInt,
            "zero_extend" => BitOp::ZeroExtend(count(0)?),
            "sign_extend" => BitOp::SignExtend(count(0)?),
            "extract" => match (count(0)?, count(1)?) {
                (high, low) if low <= high && high < width => BitOp::Extract { high, low },
                _ => {
                    return refuse(
                        others[0].span,
                        format!("expected a high and then a low bit, below {width}"),
                    );
                }
            },
            "signed" => {
                let (unsigned, half) =
                    (self.bits(BitOp::ToInt, &[bits]).cells[0], IBig::ONE << (width as usize - 1));
                let negative = exprs.add(unsigned, exprs.int(&half * -2));
                return Ok(Value::scalar(
                    INT,
                    exprs.ite(exprs.less(unsigned, exprs.int(half)), unsigned, negative),
                ));
            }
            _ => {
                let other = self.typed(&others[0], scope, &Type::Bits(width))?[0];
                let operator = match word {
                    "signed_less" => BitOp::SignedLess,
                    "signed_shift" => BitOp::SignedShiftRight,
                    "signed_div" => BitOp::SignedQuotient,
                    "signed_rem" => BitOp::SignedRemainder,
                    _ => BitOp::SignedModulo,
                };
                if !matches!(operator, BitOp::SignedLess | BitOp::SignedShiftRight) {
                    self.require_nonzero(other, others[0].span);
                }
                return Ok(self.bits(operator, &[bits, other]));
            }
        };
        Ok(self.bits(operator, &[bits]))
    }

    /// `bits[n](value)`.
    pub(super) fn low_bits(&mut self, value: &Value, ty: Type, span: Span) -> Result<Value> {
        let cells = &value.cells;
        Ok(match (&value.ty, &ty) {
            (Type::Int(..) | Type::Word(_), &Type::Bits(width)) => {
                self.bits(BitOp::FromInt(width), cells)
            }
            (&Type::Bits(old), &Type::Bits(new)) if new > old => {
                self.bits(BitOp::ZeroExtend(new - old), cells)
            }
            (Type::Bits(_), &Type::Bits(new)) => {
                self.bits(BitOp::Extract { high: new - 1, low: 0 }, cells)
            }
            (Type::Int(..) | Type::Word(_), &Type::Word(width)) => {
                Value::scalar(ty, self.wrapped(cells[0], width))
            }
            (Type::Bits(_), _) => self.low_bits(&self.bits(BitOp::ToInt, cells), ty, span)?,
            _ => return Err(self.mismatch("an integer or bits", value, span).into()),
        })
    }
}

pub(super) fn require_arguments(
    name: &Name,
    wanted: usize,
    given: usize,
    span: Span,
) -> Result<()> {
    if wanted == given {
        return Ok(());
    }
    refuse(
        span,
        format!("`{}` takes {}, not {given}", name.text, spelling::count(wanted, "argument")),
    )
}
