//! PSL 1.01, with the precedences of NuSMV. Its operators are spelt out in those of LTL and in
//! matches of sequences. Runs are infinite, so `next` and `next!` are the same.

use hence_logic::{Diagnostic, Span};

use super::Parser;
use super::expressions::{CONDITIONAL, MEMBERSHIP};
use crate::smv::Result;
use crate::smv::lexer::Token;
use crate::smv::syntax::{Bounds, Kind, Node, Sequence};

pub fn constant<'a>(value: bool, span: Span) -> Node<'a> {
    Node::new(Kind::Bool(value), span)
}

fn exactly(count: u64) -> Bounds {
    Bounds { first: count, last: count }
}

fn some_match<'a>(sequence: Sequence<'a>, then: Node<'a>) -> Node<'a> {
    let span = then.span;
    Node::new(Kind::Match { sequence: sequence.into(), then: then.into(), is_weak: false }, span)
}

fn every_match<'a>(sequence: Sequence<'a>, then: Node<'a>) -> Node<'a> {
    some_match(sequence, then.negated()).negated()
}

/// Directly after `never`, `eventually!` or, as in NuSMV, `always`, a sequence must be finished.
fn strong(mut node: Node) -> Node {
    if let Kind::Match { is_weak, .. } = &mut node.kind {
        *is_weak = false;
    }
    node
}

impl<'a> Parser<'a> {
    /// The formula, or else what it has that is not supported.
    pub(super) fn psl_property(&mut self) -> Result<std::result::Result<Node<'a>, String>> {
        self.is_psl = true;
        let formula = self.expression();
        self.is_psl = false;
        match formula {
            Err(error) if std::mem::take(&mut self.is_unsupported) => {
                while !self.sees_section() {
                    self.advance();
                }
                Ok(Err(error.message))
            }
            formula => formula.map(Ok),
        }
    }

    pub(super) fn unsupported(&mut self, what: &str) -> Diagnostic {
        self.is_unsupported = true;
        Diagnostic::at(self.peek().span, format!("PSL's {what} is not supported"))
    }

    /// Takes a token that follows the last without a space, as in `until!_`.
    fn eat_attached(&mut self, text: &str) -> bool {
        self.tokens[self.at - 1].span.end == self.peek().span.start && self.eat(text)
    }

    pub(super) fn psl_infix(
        &mut self,
        token: Token,
        left: Node<'a>,
        level: u8,
    ) -> Result<Kind<'a>> {
        if token.text == "abort" {
            return Err(self.unsupported("`abort`"));
        }
        let is_strong = !token.text.ends_with('_') && self.eat_attached("!");
        let is_inclusive = token.text.ends_with('_') || self.eat_attached("_");
        let right = self.binary(level + 1)?;
        let (lasting, last, is_in_last) = match token.text.starts_with("until") {
            true => (left, right, is_inclusive),
            false => (right.negated(), left, !is_inclusive),
        };
        Ok(match (is_in_last, is_strong) {
            (false, false) => Kind::Temporal("W", None, vec![lasting, last]),
            (false, true) => Kind::Temporal("U", None, vec![lasting, last]),
            (true, false) => Kind::Temporal("V", None, vec![last, lasting]),
            (true, true) => {
                let operands = vec![last.negated(), lasting.negated()];
                Node::new(Kind::Temporal("W", None, operands), token.span).negated().kind
            }
        })
    }

    /// `None` if nothing that is particular to PSL starts here.
    pub(super) fn psl_prefix(&mut self) -> Result<Option<Kind<'a>>> {
        let Token { text, span, .. } = self.peek();
        let temporal = |operator, operand| Kind::Temporal(operator, None, vec![operand]);
        let is_set = matches!(self.tokens[self.at - 1].text, "in" | "union");
        if text == "{" && !is_set {
            return self.sequence_property().map(Some);
        }
        self.at += 1;
        Ok(Some(match text {
            "always" | "G" => temporal("G", strong(self.binary(0)?)),
            "never" => temporal("G", strong(self.binary(0)?).negated()),
            "eventually" => {
                self.expect("!")?;
                temporal("F", strong(self.binary(3)?))
            }
            "sequence" if self.sees("{") => some_match(self.repeated()?, constant(true, span)).kind,
            "F" => temporal("F", self.binary(MEMBERSHIP)?),
            "X" | "next" | "next_a" | "next_e" => self.next(text)?,
            "next_event" | "next_event_a" | "next_event_e" => self.next_event(text, span)?,
            "[" => {
                let left = self.expression()?;
                let operator = if self.eat("W") { "W" } else { self.expect("U").map(|()| "U")? };
                let operands = vec![left, self.expression()?];
                self.expect("]").map(|()| Kind::Temporal(operator, None, operands))?
            }
            "forall" | "forany" => self.replicated(if text == "forall" { "&" } else { "|" })?,
            "within" | "within_" | "whilenot" | "whilenot_" | "rose" | "fell" | "prev"
            | "stable"
                if self.sees("(") || self.sees("!") =>
            {
                return Err(self.unsupported(&format!("`{text}`")));
            }
            _ => {
                self.at -= 1;
                return Ok(None);
            }
        }))
    }

    fn next(&mut self, operator: &str) -> Result<Kind<'a>> {
        self.eat_attached("!");
        let has_range = operator.contains('_') || self.sees("[") && self.ahead(2).text == "]";
        if !has_range {
            let least = if operator == "X" { MEMBERSHIP } else { 0 };
            return Ok(Kind::Temporal("X", None, vec![self.binary(least)?]));
        }
        let bounds = Some(self.finite_range()?);
        let operator = if operator == "next_e" { "F" } else { "G" };
        Ok(Kind::Temporal(operator, bounds, vec![self.between("(", ")")?]))
    }

    fn next_event(&mut self, operator: &str, span: Span) -> Result<Kind<'a>> {
        let is_strong = self.eat_attached("!");
        let event = self.between("(", ")")?;
        let bounds = if self.sees("[") { self.finite_range()? } else { exactly(1) };
        if bounds.first == 0 {
            return Err(Diagnostic::at(self.since(span), "events are counted from 1"));
        }
        let events = |bounds| Sequence::Repeat(Sequence::Goto(event.clone()).into(), bounds);
        let all_happen = some_match(events(exactly(bounds.last)), constant(true, span));
        let then = self.between("(", ")")?;
        Ok(match (operator == "next_event_e", is_strong) {
            (true, true) => some_match(events(bounds), then).kind,
            (true, false) => {
                Kind::Operator("->", vec![all_happen, some_match(events(bounds), then)])
            }
            (false, true) => {
                Kind::Operator("&", vec![all_happen, every_match(events(bounds), then)])
            }
            (false, false) => every_match(events(bounds), then).kind,
        })
    }

    fn replicated(&mut self, junction: &'a str) -> Result<Kind<'a>> {
        let name = self.name()?;
        if self.sees("[") {
            return Err(self.unsupported("`forall` over an array"));
        }
        self.expect("in")?;
        let values = if self.eat("boolean") {
            vec![constant(false, name.span), constant(true, name.span)]
        } else {
            self.expect("{")?;
            self.list("}", |it| {
                let (start, low) = (it.peek().span, it.expression()?);
                if !it.eat(":") {
                    return Ok(low);
                }
                let kind = Kind::Operator("..", vec![low, it.expression()?]);
                Ok(it.node(kind, start))
            })?
        };
        let values = self.node(Kind::Operator("{}", values), name.span);
        self.expect(":")?;
        Ok(Kind::Replicated(junction, name.text, [values, self.binary(CONDITIONAL)?].into()))
    }

    /// `n`, `n:m` or `n:inf`, and then `]`.
    pub(super) fn range(&mut self) -> Result<(u64, Option<u64>)> {
        if self.peek().text.starts_with(char::is_alphabetic) {
            return Err(self.unsupported("count that is not a literal number"));
        }
        let (start, first) = (self.peek().span, self.steps()?);
        let last = match self.eat(":") {
            true if self.eat("inf") => None,
            true => Some(self.steps()?),
            false => Some(first),
        };
        self.ordered(first, last.unwrap_or(first), start)?;
        self.expect("]").map(|()| (first, last))
    }

    fn finite_range(&mut self) -> Result<Bounds> {
        let start = self.peek().span;
        self.expect("[")?;
        match self.range()? {
            (first, Some(last)) => Ok(Bounds { first, last }),
            _ => Err(Diagnostic::at(self.since(start), "this range must be finite")),
        }
    }

    fn sequence_property(&mut self) -> Result<Kind<'a>> {
        let span = self.peek().span;
        let sequence = self.repeated()?;
        let sequence = match self.peek().text {
            "(" => return Ok(every_match(sequence, self.between("(", ")")?).kind),
            "|->" => sequence,
            "|=>" => Sequence::Concatenation(vec![sequence, Sequence::Once(constant(true, span))]),
            _ => {
                let (sequence, then) = (sequence.into(), constant(true, span).into());
                return Ok(Kind::Match { sequence, then, is_weak: !self.eat("!") });
            }
        };
        self.advance();
        let then = if self.sees("{") { self.binary(u8::MAX)? } else { self.binary(CONDITIONAL)? };
        Ok(every_match(sequence, then).kind)
    }
}
