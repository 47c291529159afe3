//! Tokens, and where a run of them stands in the user's text.

use std::rc::Rc;

use hence_logic::{ExpansionId, Sources, Span};

use crate::spelling::one_line;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    String,
    Character,
    Punctuation,
    /// No part of the language. It is an error only if it gets past the preprocessor.
    Stray,
    /// Closes every list of tokens that is parsed.
    End,
}

/// What lies between a token and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    None,
    Space,
    /// A line break in a comment or after a backslash: it can end a statement, but no directive.
    HiddenBreak,
    Break,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    /// With its quotes, so that the text alone tells a keyword or operator from anything else.
    pub text: Rc<str>,
    pub gap: Gap,
    /// Where it was written.
    pub span: Span,
    /// Where it stands now. For an argument this is the parameter that it replaced.
    pub place: Span,
    /// The name of a macro that was met in its own expansion, and so is never expanded.
    pub inert: bool,
}

impl Token {
    pub fn new(kind: Kind, text: &str, gap: Gap, span: Span) -> Self {
        Self { kind, text: text.into(), gap, span, place: span, inert: false }
    }

    /// The end of the input, which messages locate just after `last`.
    pub fn end(last: Span) -> Self {
        Self::new(Kind::End, "", Gap::Break, Span { start: last.end, ..last })
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    pub fn starts_line(&self) -> bool {
        self.gap >= Gap::HiddenBreak
    }

    /// How a message names it.
    pub fn describe(&self) -> String {
        match self.kind {
            Kind::End if self.text.is_empty() => "the end of the input".into(),
            _ => format!("`{}`", one_line(&self.text)),
        }
    }
}

/// The tokens of `argument` as they stand in place of `parameter`.
pub fn substitute<'a>(
    argument: &'a [Token],
    parameter: &Token,
) -> impl Iterator<Item = Token> + 'a {
    let (first_gap, place) = (parameter.gap, parameter.place);
    argument.iter().enumerate().map(move |(index, token)| {
        let gap = if index == 0 { first_gap } else { token.gap.min(Gap::Space) };
        Token { gap, place, ..token.clone() }
    })
}

/// The texts of the tokens, with a space wherever there was a gap.
pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.gap != Gap::None && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text
}

/// `span`, then the call that expanded it, and so on outwards.
pub fn callers(sources: &Sources, span: Span) -> impl Iterator<Item = Span> {
    std::iter::successors(Some(span), |span| span.expansion.map(|id| sources.expansion(id).call))
}

pub fn lies_in(sources: &Sources, span: Span, expansion: ExpansionId) -> bool {
    callers(sources, span).any(|caller| caller.expansion == Some(expansion))
}

/// The span from `first` to `last`, in the innermost text that holds them both.
pub fn cover(sources: &Sources, mut first: Span, mut last: Span) -> Span {
    while first.expansion != last.expansion {
        // An expansion is numbered after the one that holds its call.
        let inner = if first.expansion > last.expansion { &mut first } else { &mut last };
        *inner = callers(sources, *inner).nth(1).unwrap_or(*inner);
    }
    if first.file == last.file && first.start <= last.end {
        first.end = last.end;
    }
    first
}
