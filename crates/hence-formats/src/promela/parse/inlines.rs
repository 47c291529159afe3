//! Inline definitions. A call is parsed from a copy of the body, with the tokens of each argument
//! in place of its parameter.

use std::rc::Rc;

use hence_logic::{Diagnostic, ExpansionId, Sources, Span};
use rustc_hash::FxHashMap;

use super::Parser;
use crate::promela::syntax::{Block, BlockKind, Name, Phrase, Reference, Simple, Statement};
use crate::promela::token::{self, Kind, Token};
use crate::promela::{Result, limits};
use crate::spelling;

pub struct Inline {
    parameters: Vec<Name>,
    /// With its braces.
    body: Vec<Token>,
}

pub struct Call {
    name: Rc<str>,
    /// The `x` of `x = name(..)`.
    result: Option<Reference>,
}

impl Parser<'_> {
    pub(super) fn inline_definition(&mut self) -> Result<()> {
        self.advance();
        let name = self.name("the name of an inline")?;
        let parameters = self.arguments(|parser| parser.name("the name of a parameter"))?;
        let body = self.braced_tokens()?;
        if self.inlines.insert(name.text.clone(), Rc::new(Inline { parameters, body })).is_some() {
            return Err(Diagnostic::at(name.span, format!("`{}` is declared twice", name.text)));
        }
        Ok(())
    }

    pub(super) fn at_inline_call(&self) -> bool {
        self.ahead(1).is("(") && self.inlines.contains_key(&self.peek().text)
    }

    pub(super) fn inline_call(&mut self, result: Option<Reference>) -> Result<Statement> {
        let start = self.position();
        let name = self.word().text;
        let inline = self.inlines[&name].clone();
        let arguments = self.arguments(Self::argument_tokens)?;
        let call = self.span_since(start);
        if arguments.len() != inline.parameters.len() {
            let expected = spelling::count(inline.parameters.len(), "argument");
            let message = format!("inline `{name}` takes {expected}, not {}", arguments.len());
            return Err(Diagnostic::at(call, message));
        }
        if self.calls.iter().any(|outer| outer.name == name) {
            return Err(Diagnostic::at(call, format!("inline `{name}` calls itself")));
        }
        let tokens = self.instantiate(&name, &inline, &arguments, call)?;
        self.calls.push(Call { name, result });
        let body = self.within(tokens, Self::braced_sequence)?;
        self.calls.pop();
        Ok(Statement::Block(Block { kind: BlockKind::Plain, body, start: call }))
    }

    /// `return value` assigns to the result of the call. It does not leave the inline.
    pub(super) fn return_statement(&mut self) -> Result<Statement> {
        let Phrase { value, span, text } = self.phrase(|parser| {
            parser.advance();
            parser.expression()
        })?;
        match self.calls.last().and_then(|call| call.result.as_ref()) {
            Some(result) => {
                let value = Simple::Assign(result.clone(), value);
                Ok(Statement::Simple(Phrase { value, text, span }))
            }
            None => Err(Diagnostic::at(span, "nothing takes the value of this `return`")
                .with_help("use it in an inline that is called as `x = name(..)`")),
        }
    }

    fn argument_tokens(&mut self) -> Result<Vec<Token>> {
        let start = self.position();
        let mut open = 0;
        while open > 0 || !(self.at(",") || self.at(")")) {
            if self.peek().kind == Kind::End || self.at(";") || self.at("}") {
                return Err(self.expected("`)`"));
            }
            open +=
                i32::from(self.at("(") || self.at("[")) - i32::from(self.at(")") || self.at("]"));
            self.advance();
        }
        match self.cursor.since(start) {
            [] => Err(self.expected("an argument")),
            tokens => Ok(tokens.to_vec()),
        }
    }

    fn instantiate(
        &mut self,
        name: &str,
        inline: &Inline,
        arguments: &[Vec<Token>],
        call: Span,
    ) -> Result<Vec<Token>> {
        let root = self.sources.add_expansion(format!("inline `{name}`"), call);
        let mut graft = Graft { sources: self.sources, root, copies: FxHashMap::default() };
        let mut tokens = Vec::with_capacity(inline.body.len() + 1);
        for token in &inline.body {
            let (span, place) = (graft.span(token.span), graft.span(token.place));
            let token = Token { span, place, ..token.clone() };
            match inline.parameters.iter().position(|parameter| parameter.text == token.text) {
                Some(index) => tokens.extend(token::substitute(&arguments[index], &token)),
                None => tokens.push(token),
            }
            limits::TOKENS.check(self.spent + tokens.len() + graft.copies.len(), call)?;
        }
        self.spent += tokens.len() + graft.copies.len();
        tokens.push(Token::end(call));
        Ok(tokens)
    }
}

/// Puts the spans of a body, with the macro calls that they came through, under one inline call.
struct Graft<'a> {
    sources: &'a mut Sources,
    root: ExpansionId,
    copies: FxHashMap<ExpansionId, ExpansionId>,
}

impl Graft<'_> {
    fn span(&mut self, span: Span) -> Span {
        let chain = token::callers(self.sources, span).map_while(|caller| caller.expansion);
        let missing: Vec<ExpansionId> =
            chain.take_while(|id| !self.copies.contains_key(id)).collect();
        for id in missing.into_iter().rev() {
            let original = self.sources.expansion(id).clone();
            let copy = self.sources.add_expansion(original.what, self.moved(original.call));
            self.copies.insert(id, copy);
        }
        self.moved(span)
    }

    fn moved(&self, span: Span) -> Span {
        Span { expansion: Some(span.expansion.map_or(self.root, |id| self.copies[&id])), ..span }
    }
}
