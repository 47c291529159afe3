//! The value of the expression after `#if`.

use std::iter::Peekable;
use std::vec::IntoIter;

use hence_logic::{Arithmetic, Diagnostic, Span};

use crate::promela::token::{Kind, Token};
use crate::promela::{Result, lexer, limits};

/// The binary operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// Evaluates `tokens`, in which macros and `defined` are already replaced.
pub fn holds(tokens: Vec<Token>, directive: Span) -> Result<bool> {
    let mut condition = Condition { tokens: tokens.into_iter().peekable(), directive };
    let value = condition.choice(0)?;
    if condition.tokens.peek().is_some() {
        return Err(condition.expected("an operator"));
    }
    value.map(|value| value != 0).ok_or_else(|| Diagnostic::at(directive, "division by zero"))
}

/// `None` after a division by zero, which is an error only if the value is needed.
type Value = Option<i64>;

struct Condition {
    tokens: Peekable<IntoIter<Token>>,
    directive: Span,
}

impl Condition {
    fn expected(&mut self, what: &str) -> Diagnostic {
        let (span, found) = match self.tokens.peek() {
            Some(token) => (token.span, token.describe()),
            None => (self.directive, "the end of the line".into()),
        };
        Diagnostic::at(span, format!("expected {what} in this condition, found {found}"))
    }

    fn eat(&mut self, text: &str) -> bool {
        self.tokens.next_if(|token| token.is(text)).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn choice(&mut self, depth: usize) -> Result<Value> {
        let condition = self.binary(0, depth)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.choice(depth + 1)?;
        self.expect(":")?;
        let otherwise = self.choice(depth + 1)?;
        Ok(condition.and_then(|condition| if condition != 0 { then } else { otherwise }))
    }

    fn binary(&mut self, level: usize, depth: usize) -> Result<Value> {
        let Some(operators) = LEVELS.get(level) else { return self.unary(depth) };
        let mut left = self.binary(level + 1, depth)?;
        while let Some(operator) = self.tokens.next_if(|token| operators.contains(&&*token.text)) {
            let right = self.binary(level + 1, depth)?;
            left = left.and_then(|left| apply(&operator.text, left, right));
        }
        Ok(left)
    }

    fn unary(&mut self, depth: usize) -> Result<Value> {
        limits::NESTING.check(depth, self.directive)?;
        let operators = ["(", "!", "!!", "-", "+", "~"];
        let starts_value = |token: &Token| {
            matches!(token.kind, Kind::Word | Kind::Number | Kind::Character)
                || operators.contains(&&*token.text)
        };
        let Some(token) = self.tokens.next_if(starts_value) else {
            return Err(self.expected("a value"));
        };
        Ok(match (token.kind, &*token.text) {
            (Kind::Word, _) => Some(0),
            (Kind::Number, _) => Some(number(&token)?),
            (Kind::Character, text) => Some(lexer::character_value(text)),
            (_, "(") => {
                let inner = self.choice(depth + 1)?;
                self.expect(")")?;
                inner
            }
            (_, operator) => self.unary(depth + 1)?.map(|value| match operator {
                "!" => (value == 0).into(),
                "!!" => (value != 0).into(),
                "-" => value.wrapping_neg(),
                "~" => !value,
                _ => value,
            }),
        })
    }
}

fn number(token: &Token) -> Result<i64> {
    let text = token.text.to_lowercase();
    let (radix, digits) = match text.trim_end_matches(['u', 'l']) {
        text if let Some(digits) = text.strip_prefix("0x") => (16, digits),
        text if let Some(digits) = text.strip_prefix("0b") => (2, digits),
        text if text.starts_with('0') => (8, text),
        text => (10, text),
    };
    i64::from_str_radix(digits, radix)
        .map_err(|_| Diagnostic::at(token.span, format!("{} is not a number", token.describe())))
}

fn apply(operator: &str, left: i64, right: Value) -> Value {
    let truth = |value: bool| Some(value.into());
    let arithmetic = |operator: Arithmetic| operator.apply(left, right?);
    match operator {
        "||" => truth(left != 0 || right? != 0),
        "&&" => truth(left != 0 && right? != 0),
        "==" => truth(left == right?),
        "!=" => truth(left != right?),
        "<" => truth(left < right?),
        "<=" => truth(left <= right?),
        ">" => truth(left > right?),
        ">=" => truth(left >= right?),
        "|" => arithmetic(Arithmetic::BitOr),
        "^" => arithmetic(Arithmetic::BitXor),
        "&" => arithmetic(Arithmetic::BitAnd),
        "<<" => arithmetic(Arithmetic::ShiftLeft),
        ">>" => arithmetic(Arithmetic::ShiftRight),
        "+" => arithmetic(Arithmetic::Add),
        "-" => arithmetic(Arithmetic::Subtract),
        "*" => arithmetic(Arithmetic::Multiply),
        "/" => arithmetic(Arithmetic::Quotient),
        _ => arithmetic(Arithmetic::Remainder),
    }
}
