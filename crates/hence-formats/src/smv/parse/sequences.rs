//! The sequences of PSL, which are regular expressions over conditions.

use hence_logic::Diagnostic;

use super::Parser;
use super::psl::constant;
use crate::smv::Result;
use crate::smv::syntax::{Bounds, Sequence};

/// The loosest comes first.
const OPERATORS: [&str; 5] = [";", ":", "|", "&", "&&"];

impl<'a> Parser<'a> {
    /// With the operators from number `level` on.
    fn sequence(&mut self, level: usize) -> Result<Sequence<'a>> {
        let Some(&operator) = OPERATORS.get(level) else { return self.repeated() };
        let mut parts = vec![self.sequence(level + 1)?];
        while self.eat(operator) {
            let is_braced = level > 0 && self.sees("{");
            parts.push(self.sequence(level + 1)?);
            if is_braced && self.tokens[self.at - 1].text == "]" {
                return Err(self.unsupported("repetition within a chain of sequences in braces"));
            }
        }
        if parts.len() == 1 { Ok(parts.remove(0)) } else { self.join(operator, parts) }
    }

    fn join(&mut self, operator: &str, parts: Vec<Sequence<'a>>) -> Result<Sequence<'a>> {
        Ok(match operator {
            ";" => Sequence::Concatenation(parts),
            ":" => Sequence::Fusion(parts),
            "|" => Sequence::Union(parts),
            _ if !parts.iter().all(Sequence::is_bounded) => {
                return Err(self.unsupported("conjunction of unbounded sequences"));
            }
            "&" => Sequence::Conjunction(parts),
            _ => Sequence::Intersection(parts),
        })
    }

    pub(super) fn sees_repetition(&self) -> bool {
        self.is_psl && self.sees("[") && matches!(self.ahead(1).text, "*" | "+" | "=" | "->")
    }

    fn braced(&mut self) -> Result<Sequence<'a>> {
        self.expect("{")?;
        let inner = self.sequence(0)?;
        self.expect("}").map(|()| inner)
    }

    /// As in NuSMV, the repetition in `{r} | {s}[*2]` covers both operands.
    fn braced_or_pair(&mut self) -> Result<Sequence<'a>> {
        let is_first = matches!(self.tokens[self.at - 1].text, "{" | ";");
        let first = self.braced()?;
        let is_pair = OPERATORS[1..].contains(&self.peek().text) && self.ahead(1).text == "{";
        if !(is_first && is_pair && self.after_brackets(1, ["{", "}"]) == "[") {
            return Ok(first);
        }
        let (operator, second) = (self.advance().text, self.braced()?);
        self.join(operator, vec![first, second])
    }

    pub(super) fn repeated(&mut self) -> Result<Sequence<'a>> {
        self.nested(|it| {
            let mut sequence = if it.sees_repetition() {
                Sequence::Once(constant(true, it.peek().span))
            } else if it.sees("{") {
                it.braced_or_pair()?
            } else {
                Sequence::Once(it.expression()?)
            };
            while it.sees_repetition() {
                it.deepen()?;
                sequence = it.repetition(sequence)?;
            }
            Ok(sequence)
        })
    }

    fn repetition(&mut self, part: Sequence<'a>) -> Result<Sequence<'a>> {
        use Sequence::*;
        let (span, operator) = (self.advance().span, self.advance().text);
        let (first, last) = match operator {
            "+" => self.expect("]").map(|()| (1, None))?,
            "*" if self.eat("]") => (0, None),
            "->" if self.eat("]") => (1, Some(1)),
            _ => self.range()?,
        };
        let times =
            |part: Sequence<'a>| Repeat(part.into(), Bounds { first, last: last.unwrap_or(first) });
        let anything = || Star(constant(true, span));
        Ok(match (operator, part, last) {
            ("*", part, Some(_)) => times(part),
            ("*" | "+", Once(it), None) if first == 0 => Star(it),
            ("*" | "+", Once(it), None) => Concatenation(vec![times(Once(it.clone())), Star(it)]),
            ("*" | "+", ..) => return Err(self.unsupported("unbounded repetition of a sequence")),
            ("=", Once(it), Some(_)) => {
                Concatenation(vec![times(Goto(it.clone())), Star(it.negated())])
            }
            ("=", Once(it), None) => Concatenation(vec![times(Goto(it)), anything()]),
            (_, Once(it), Some(_)) if first > 0 => times(Goto(it)),
            (_, Once(it), None) if first > 0 => {
                Fusion(vec![times(Goto(it.clone())), Concatenation(vec![anything(), Once(it)])])
            }
            (_, Once(_), _) => {
                return Err(Diagnostic::at(self.since(span), "events are counted from 1"));
            }
            _ => return Err(Diagnostic::at(self.since(span), "only a condition can be counted")),
        })
    }
}
