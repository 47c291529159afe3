//! Macro expansion, by the rules of C.
//!
//! A replacement goes back onto the input, followed by a marker. Until the marker is passed, the
//! macro is *open*, and its name is not replaced again.

use std::rc::Rc;

use hence_logic::{Diagnostic, ExpansionId, Span};

use super::Preprocessor;
use super::macros::Macro;
use crate::promela::token::{self, Gap, Kind, Token};
use crate::promela::{Result, lexer, limits};
use crate::spelling;

#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Text,
    /// The operand of `#if`, where `defined` is an operator.
    Condition,
}

enum Item {
    Token(Token),
    Close(Rc<Macro>),
}

/// What is still to be scanned, in reverse.
struct Input(Vec<Item>);

impl Input {
    fn next(&mut self) -> Option<Token> {
        loop {
            match self.0.pop()? {
                Item::Token(token) => return Some(token),
                Item::Close(definition) => definition.open.set(false),
            }
        }
    }

    fn next_if(&mut self, text: &str) -> Option<Token> {
        let upcoming = self.0.iter().rev().find_map(|item| match item {
            Item::Token(token) => Some(token),
            Item::Close(_) => None,
        });
        if upcoming?.is(text) { self.next() } else { None }
    }
}

impl Preprocessor<'_> {
    pub(super) fn expand(
        &mut self,
        tokens: Vec<Token>,
        context: Context,
        depth: usize,
    ) -> Result<Vec<Token>> {
        let mut output = Vec::with_capacity(tokens.len());
        let mut input = Input(tokens.into_iter().rev().map(Item::Token).collect());
        // The gap before a call belongs to whichever token comes out next.
        let mut gap = Gap::None;
        while let Some(mut token) = self.next(&mut input) {
            token.gap = token.gap.max(std::mem::replace(&mut gap, Gap::None));
            if context == Context::Condition && token.is("defined") {
                output.push(self.defined(&token, &mut input)?);
                continue;
            }
            let definition = self.macros.get(&token.text).filter(|_| !token.inert).cloned();
            let Some(definition) = definition else {
                output.push(self.built_in(token));
                continue;
            };
            let (arguments, last) = match definition.parameters {
                None => (Vec::new(), token.place),
                Some(_) if input.next_if("(").is_some() => {
                    self.arguments(&definition, &token, &mut input)?
                }
                Some(_) => {
                    output.push(token);
                    continue;
                }
            };
            let call = token::cover(self.sources, token.place, last);
            limits::NESTING.check(depth, call)?;
            let expansion = self.sources.add_expansion(format!("macro `{}`", token.text), call);
            let mut replacement =
                self.replace(&definition, &arguments, expansion, context, depth)?;
            replacement.iter_mut().take(1).for_each(|first| first.gap = Gap::None);
            gap = token.gap;
            definition.open.set(true);
            input.0.push(Item::Close(definition));
            input.0.extend(replacement.into_iter().rev().map(Item::Token));
        }
        Ok(output)
    }

    fn next(&self, input: &mut Input) -> Option<Token> {
        let mut token = input.next()?;
        token.inert |= token.kind != Kind::Word
            || self.macros.get(&token.text).is_some_and(|definition| definition.open.get());
        Some(token)
    }

    fn built_in(&self, token: Token) -> Token {
        let (kind, text) = match &*token.text {
            name @ ("__LINE__" | "__FILE__") => {
                let outermost = token::callers(self.sources, token.span).last();
                let position = self.sources.position(outermost.unwrap_or(token.span));
                match name {
                    "__LINE__" => (Kind::Number, position.line.to_string()),
                    _ => (Kind::String, format!("{:?}", position.file)),
                }
            }
            _ => return token,
        };
        Token { kind, text: text.into(), ..token }
    }

    fn defined(&self, operator: &Token, input: &mut Input) -> Result<Token> {
        let parenthesised = input.next_if("(").is_some();
        let name = input.next().filter(|name| name.kind == Kind::Word);
        match name {
            Some(name) if !parenthesised || input.next_if(")").is_some() => {
                let value = if self.macros.contains(&name.text) { "1" } else { "0" };
                Ok(Token::new(Kind::Number, value, operator.gap, operator.span))
            }
            _ => Err(Diagnostic::at(operator.span, "`defined` needs the name of a macro")),
        }
    }

    /// One list of tokens for each parameter, and the place of the closing parenthesis.
    fn arguments(
        &mut self,
        definition: &Macro,
        name: &Token,
        input: &mut Input,
    ) -> Result<(Vec<Vec<Token>>, Span)> {
        let error = |what| Diagnostic::at(name.span, format!("macro `{}` {what}", name.text));
        let expected = definition.parameters.as_ref().map_or(0, Vec::len);
        let (mut arguments, mut current) = (Vec::new(), Vec::new());
        let mut open = 0;
        let close = loop {
            let token = self.next(input).ok_or_else(|| error("lacks its closing `)`".into()))?;
            self.spend(1, name.span)?;
            let takes_the_rest = definition.variadic && arguments.len() + 1 == expected;
            match &*token.text {
                ")" if open == 0 => break token.place,
                "," if open == 0 && !takes_the_rest => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => open += 1,
                ")" => open -= 1,
                _ => {}
            }
            current.push(token);
        };
        if expected > 0 || !arguments.is_empty() || !current.is_empty() {
            arguments.push(current);
        }
        if definition.variadic && arguments.len() + 1 == expected {
            arguments.push(Vec::new());
        }
        if arguments.len() != expected {
            let expected = spelling::count(expected, "argument");
            return Err(error(format!("takes {expected}, not {}", arguments.len())));
        }
        Ok((arguments, close))
    }

    /// The body of the macro with its arguments in place.
    fn replace(
        &mut self,
        definition: &Macro,
        arguments: &[Vec<Token>],
        expansion: ExpansionId,
        context: Context,
        depth: usize,
    ) -> Result<Vec<Token>> {
        let call = self.sources.expansion(expansion).call;
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut output: Vec<Token> = Vec::new();
        // Where the left operand of a `##` starts in the output. It can be empty.
        let mut operand_start = 0;
        let mut body = definition.body.iter().peekable();
        while let Some(mut written) = body.next() {
            let mut pasted = false;
            while let Some(right) = body.next_if(|_| written.is("##")) {
                (written, pasted) = (right, true);
            }
            let span = Span { expansion: Some(expansion), ..written.span };
            let token = Token { span, place: span, ..written.clone() };
            let quoted =
                body.peek().filter(|_| token.is("#")).and_then(|next| definition.parameter(next));
            let start = output.len();
            if let Some(index) = quoted {
                body.next();
                let text = format!("{:?}", token::spell(&arguments[index]));
                limits::TOKEN_BYTES.check(text.len(), call)?;
                output.push(Token { kind: Kind::String, text: text.into(), ..token });
            } else if let Some(index) = definition.parameter(&token) {
                let is_rest = definition.variadic && index + 1 == arguments.len();
                if pasted && is_rest && output.last().is_some_and(|left| left.is(",")) {
                    // GNU's `, ## __VA_ARGS__` drops the comma when nothing follows it.
                    output.pop_if(|_| arguments[index].is_empty());
                    pasted = false;
                }
                let argument = if pasted || body.peek().is_some_and(|next| next.is("##")) {
                    &arguments[index]
                } else if let Some(argument) = &expanded[index] {
                    argument
                } else {
                    expanded[index].insert(self.expand(
                        arguments[index].clone(),
                        context,
                        depth + 1,
                    )?)
                };
                output.extend(token::substitute(argument, &token));
            } else {
                output.push(token);
            }
            self.spend(output.len().saturating_sub(start).max(1), call)?;
            if !pasted {
                operand_start = start;
            } else if operand_start < start && start < output.len() {
                let right = output.remove(start);
                output[start - 1] = paste(&output[start - 1], &right)?;
            }
        }
        Ok(output)
    }
}

fn paste(left: &Token, right: &Token) -> Result<Token> {
    let text = format!("{}{}", left.text, right.text);
    limits::TOKEN_BYTES.check(text.len(), left.place)?;
    match lexer::tokenize(&text, left.span.file).as_deref() {
        Ok([only]) => {
            Ok(Token { kind: only.kind, text: only.text.clone(), inert: false, ..left.clone() })
        }
        _ => {
            let message = format!("`##` cannot join {} and {}", left.describe(), right.describe());
            Err(Diagnostic::at(left.place, message))
        }
    }
}
