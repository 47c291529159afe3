//! The items, and the parts of a header, that are read from their tokens alone.

use hence_logic::Diagnostic;

use super::Cursor;
use super::terms::{binary, unary};
use crate::verilog::syntax::{DeclarationKind, Item, Name, Term, Timescale, Unary};
use crate::verilog::{Result, unsupported};

impl Cursor<'_> {
    /// After the name of a module: its ports, and what is declared there.
    pub(super) fn header(&mut self) -> Result<(Vec<Name>, Vec<Item>)> {
        let mut items = Vec::new();
        while self.is_at("import") {
            items.extend(self.imports()?);
        }
        let parameters = self
            .after("#", |it| it.in_parentheses(DeclarationKind::Parameter { is_local: false }))?;
        items.extend(parameters.into_iter().flatten().map(Item::Declaration));
        let ports = if !self.is_at("(") {
            Vec::new()
        } else if self.is_ahead(2, &[",", ")"]) {
            self.within("(", |it| it.list(Self::name), ")")?
        } else {
            let declared = self.ports()?;
            let names = declared.iter().map(|it| it.name.clone()).collect();
            items.extend(declared.into_iter().map(Item::Declaration));
            names
        };
        self.expect(";").map(|()| (ports, items))
    }

    /// `timeunit` and `timeprecision`.
    pub(super) fn timescale(&mut self, mut timescale: Timescale) -> Result<Timescale> {
        while let Some(word) = self.eat_any(&["timeunit", "timeprecision", "/"]) {
            let exponent = self
                .peek(0)
                .and_then(|it| Timescale::exponent(&it.text))
                .ok_or_else(|| self.expected("a time such as `10ns`"))?;
            *(if word == "timeunit" { &mut timescale.unit } else { &mut timescale.precision }) =
                exponent;
            self.at += 1;
            self.eat(";");
        }
        Ok(Timescale { precision: timescale.precision.min(timescale.unit), ..timescale })
    }

    pub(super) fn imports(&mut self) -> Result<Vec<Item>> {
        let import = |it: &mut Self| {
            let package = it.name()?;
            it.expect("::")?;
            Ok(Item::Import(package, (!it.eat("*")).then(|| it.name()).transpose()?))
        };
        self.within("import", |it| it.list(import), ";")
    }

    /// An `assign` or a `defparam`.
    pub(super) fn assignments(&mut self) -> Result<Vec<Item>> {
        let is_override = self.advance()?.is("defparam");
        if self.is_at("(") {
            return Err(unsupported(self.span(), "a drive strength"));
        }
        let delay = self.after("#", Self::delay)?;
        let all = self.list(|it| {
            let target = it.selection()?;
            let value = it.expect("=").and_then(|()| it.term())?;
            Ok(if is_override {
                Item::Defparam(target, value)
            } else {
                Item::Assign { target, value, delay: delay.clone() }
            })
        })?;
        self.expect(";").map(|()| all)
    }

    /// As the assignments that they stand for.
    pub(super) fn gates(&mut self) -> Result<Vec<Item>> {
        let word = self
            .eat_any(&["and", "or", "xor", "nand", "nor", "xnor", "buf", "not"])
            .ok_or_else(|| self.unsupported())?;
        let operator = [("and", "&"), ("x", "^"), ("or", "|")]
            .into_iter()
            .find(|it| word.contains(it.0))
            .map(|it| it.1);
        let delay = self.after("#", Self::delay)?;
        let gates = self.list(|it| {
            let start = it.at;
            it.at += usize::from(!it.is_at("("));
            let mut outputs = it.within("(", |it| it.list(Self::term), ")")?;
            let (span, inputs) = (
                it.since(start),
                outputs.split_off(if operator.is_some() { 1 } else { outputs.len() - 1 }),
            );
            let joined =
                inputs.into_iter().reduce(|all, it| binary(operator.unwrap_or("&"), all, it, span));
            let plain = joined.ok_or_else(|| Diagnostic::at(span, "this gate has no input"))?;
            let value = if word.contains('n') && word != "and" {
                unary(Unary::Invert, plain, span)
            } else {
                plain
            };
            Ok(Vec::from_iter(outputs.into_iter().map(|target: Term| Item::Assign {
                target,
                value: value.clone(),
                delay: delay.clone(),
            })))
        })?;
        self.expect(";").map(|()| gates.into_iter().flatten().collect())
    }
}
