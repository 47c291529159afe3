//! System functions.

use hence_logic::Span;
use hence_logic::fol::{BitOp, Expr, IBig};

use crate::spelling;
use crate::verilog::elaborate::cells::Role;
use crate::verilog::elaborate::scopes::ScopeId;
use crate::verilog::elaborate::types::Ends;
use crate::verilog::elaborate::{Elaborator, Result, limits, possible, refuse, unsupported};
use crate::verilog::syntax::{Argument, Name, Term};
use crate::verilog::values::Value;

impl Elaborator<'_> {
    /// The value, and whether it is signed.
    pub(super) fn system_function(
        &mut self,
        name: &Name,
        arguments: &[Argument],
        scope: ScopeId,
    ) -> Result<(Value, bool)> {
        let (exprs, span, word) = (self.exprs, name.span, &name.text[1..]);
        let arguments = Vec::from_iter(arguments.iter().map(|it| it.value.as_ref()));
        let integer =
            |this: &mut Self, number: Expr| (this.values.number(number, exprs.int(32)), true);
        let truth = |this: &mut Self, bit: Expr| (this.values.of_bits(bit), false);
        Ok(match (word, &arguments[..]) {
            ("signed" | "unsigned", &[Some(inner)]) => {
                (self.value(inner, scope)?.0, word == "signed")
            }
            ("clog2", &[Some(inner)]) => {
                self.logarithm(inner, scope).map(|it| integer(self, it))?
            }
            ("bits", &[Some(inner)]) => {
                let width = match self.as_type(inner, scope)? {
                    Some(ty) => {
                        possible((!ty.is_keyed(&self.values)).then(|| self.flat_width(&ty)), span)?
                    }
                    None => self.width_of(inner, scope)?,
                };
                integer(self, width)
            }
            ("size" | "left" | "right" | "low" | "high", &[Some(inner), ref rest @ ..])
                if rest.len() < 2 =>
            {
                let ends = self.dimension(inner, rest.first().copied().flatten(), scope)?;
                let all = [
                    ("size", ends.size),
                    ("left", ends.left),
                    ("right", ends.right),
                    ("low", ends.range().first),
                ];
                integer(
                    self,
                    all.into_iter().find(|it| it.0 == word).map_or(ends.range().last, |it| it.1),
                )
            }
            ("countones", &[Some(inner)]) => {
                let (bits, value) = (self.values.bits, self.value(inner, scope)?.0);
                let each = possible(self.values.each_bit(value), span)?;
                let width = each.len().ilog2() + 1;
                let sum = each.into_iter().fold(bits.constant(0, width), |all, it| {
                    bits.apply(BitOp::Add, &[all, bits.resize(it, width, false)])
                });
                (self.values.of_bits(bits.resize(sum, 32, false)), true)
            }
            ("onehot" | "onehot0", &[Some(inner)]) => {
                let value = self.value(inner, scope)?.0;
                let has_one = if word == "onehot" { self.values.truth(value) } else { Expr::TRUE };
                let is_crowded = self.values.is_crowded(value);
                truth(self, exprs.and([has_one, exprs.not(is_crowded)]))
            }
            ("initstate", []) => self.is_first_state(span).map(|it| truth(self, it))?,
            ("anyconst" | "anyseq", [] | [Some(_)]) => {
                // In Yosys it is as wide as its context, and here as wide as any.
                let width = arguments
                    .first()
                    .copied()
                    .flatten()
                    .map_or(Ok(exprs.int(1024)), |it| self.bound(it, scope))?;
                self.require_plainly(exprs.int(1), width, span, "a width must be positive")?;
                self.require_width(width, span)?;
                let cell = self.add_hidden(word, Role::Hidden, width, span)?;
                self.cells[cell].holds = word == "anyconst";
                (self.hidden_value(cell), false)
            }
            ("sampled", &[Some(inner)]) => self.sampling(|this| this.value(inner, scope))?,
            ("past", &[Some(inner), ref rest @ ..]) if rest.len() < 3 => {
                let (mut value, is_signed) = self.sampling(|this| this.value(inner, scope))?;
                let ticks =
                    rest.first().copied().flatten().map_or(Ok(1), |it| self.fixed(it, scope))?;
                limits::POSITIONS.check(ticks.try_into().unwrap_or(usize::MAX), span)?;
                let gate =
                    rest.get(1).copied().flatten().map_or(Ok(Expr::TRUE), |it| {
                        self.sampling(|this| this.condition(it, scope))
                    })?;
                for _ in 0..ticks {
                    value = self.past(value, gate, scope, span)?;
                }
                (value, is_signed)
            }
            ("stable" | "changed" | "rose" | "fell", &[Some(inner)]) => {
                self.change(word, inner, scope).map(|it| truth(self, it))?
            }
            _ => {
                return Err(unsupported(
                    span,
                    &format!(
                        "`{}` with {}",
                        name.text,
                        spelling::count(arguments.len(), "argument")
                    ),
                ));
            }
        })
    }

    fn change(&mut self, word: &str, inner: &Term, scope: ScopeId) -> Result<Expr> {
        let (exprs, span, now) =
            (self.exprs, inner.span, self.sampling(|this| this.value(inner, scope))?.0);
        let before = self.past(now, Expr::TRUE, scope, span)?;
        if let "stable" | "changed" = word {
            return Ok(exprs.equal(
                possible(self.values.equal(now, before), span)?,
                exprs.bool(word == "stable"),
            ));
        }
        let (now, before) = (self.lowest_bit(now, span)?, self.lowest_bit(before, span)?);
        Ok(if word == "rose" {
            exprs.and([now, exprs.not(before)])
        } else {
            exprs.and([exprs.not(now), before])
        })
    }

    pub(in crate::verilog::elaborate) fn lowest_bit(
        &mut self,
        value: Value,
        span: Span,
    ) -> Result<Expr> {
        let bit = possible(self.values.slice(value, self.exprs.int(0), self.exprs.int(1)), span)?;
        Ok(self.values.truth(bit))
    }

    fn dimension(&mut self, owner: &Term, number: Option<&Term>, scope: ScopeId) -> Result<Ends> {
        let mut ty = match self.as_type(owner, scope)? {
            Some(ty) => ty,
            None => self.only_if(Expr::FALSE, |this| this.place(owner, scope))?.ty,
        };
        let number = number.map_or(Ok(1), |it| self.fixed(it, scope))?;
        if !(1..=16).contains(&number) {
            return refuse(owner.span, "it has no such dimension");
        }
        (1..number).for_each(|_| ty = self.as_array(&ty).element);
        Ok(self.as_array(&ty).ends)
    }

    /// That of an open parameter is one more open constant, which a fact pins down.
    fn logarithm(&mut self, inner: &Term, scope: ScopeId) -> Result<Expr> {
        let (exprs, span, value) = (self.exprs, inner.span, self.value(inner, scope)?.0);
        let number = possible(self.values.integer(value, false), span)?;
        let of = |number: IBig| {
            if number <= IBig::ONE { 0 } else { format!("{:b}", number - 1u8).len() as i64 }
        };
        if let Some(number) = exprs.as_number(number) {
            return Ok(exprs.int(of(number.numerator().clone())));
        }
        if !exprs.free_variables([number]).iter().all(|it| self.values.bounds.lows.contains_key(it))
        {
            return refuse(span, "this must be a constant");
        }
        if let Some(&known) = self.declared.logarithms.get(&number) {
            return Ok(known);
        }
        let name = format!("clog2#{}", self.declared.logarithms.len());
        let symbol =
            self.open_constant(&name, self.values.bounds.least(number).map_or(0, of), span)?;
        let power = self.values.power(symbol);
        let is_least = exprs
            .or([exprs.equal(symbol, exprs.int(0)), exprs.less(power, exprs.scale(2, number))]);
        self.facts.extend([exprs.at_most(number, power), is_least]);
        self.declared.logarithms.insert(number, symbol);
        Ok(symbol)
    }
}
