//! Büchi automata in the Hanoi Omega-Automata format, version 1 (Babiak and others, CAV 2015).
//!
//! ```text
//! text -> lexer -> header, body -> Automaton
//! ```
//!
//! Atomic propositions stay text here: the reader of the model gives them their meaning.
//! `docs/automata.md` lists what is read and what is refused.

mod acceptance;
mod body;
mod cursor;
mod header;
mod label;
mod lexer;
mod limits;

use hence_logic::{Buchi, Diagnostic, FileId, Sources, Span};

use cursor::Cursor;
use header::Header;
use label::Labels;
use lexer::{Kind, Token};

type Result<T> = std::result::Result<T, Diagnostic>;

/// An automaton whose atomic propositions are each a `P`.
#[derive(Debug)]
pub struct Automaton<P> {
    /// Its atoms are indices of `propositions`.
    pub buchi: Buchi<usize>,
    pub propositions: Vec<P>,
    /// What it calls itself, or else the name of its file.
    pub name: String,
    /// Its first token.
    pub span: Span,
}

impl<P> Automaton<P> {
    pub fn try_map<Q>(self, convert: impl FnMut(P) -> Result<Q>) -> Result<Automaton<Q>> {
        let Self { buchi, propositions, name, span } = self;
        let propositions = propositions.into_iter().map(convert).collect::<Result<_>>()?;
        Ok(Automaton { buchi, propositions, name, span })
    }
}

/// The contents of a string.
#[derive(Debug)]
pub struct Quoted {
    /// With its escapes undone.
    pub text: String,
    /// What lies between the quotes.
    span: Span,
}

impl Quoted {
    /// Where a span of `text` lies in the file. If escapes have moved it, this is the whole string.
    pub fn locate(&self, part: Span) -> Span {
        if self.text.len() != self.span.bytes().len() {
            return self.span;
        }
        Span { start: self.span.start + part.start, end: self.span.start + part.end, ..self.span }
    }
}

/// Reads the one automaton in `file`.
pub fn parse(sources: &Sources, file: FileId) -> Result<Automaton<Quoted>> {
    let source = sources.file(file);
    let tokens = lexer::tokenize(&source.text, file)?;
    let mut cursor = Cursor::new(&source.text, only_automaton(&tokens)?);
    let span = cursor.peek().span;
    let mut labels = Labels::default();
    let header = Header::read(&mut cursor, &mut labels)?;
    let buchi = body::read(&mut cursor, &header, &mut labels)?;
    let name = header.name.unwrap_or_else(|| source.name.clone());
    Ok(Automaton { buchi, propositions: header.propositions, name, span })
}

/// A file is a stream of automata, of which those that end in `--ABORT--` do not count.
fn only_automaton(tokens: &[Token]) -> Result<&[Token]> {
    let mut automata = tokens
        .split_inclusive(|token| matches!(token.kind, Kind::End | Kind::Abort))
        .filter(|automaton| automaton[automaton.len() - 1].kind != Kind::Abort)
        .filter(|automaton| automaton[0].kind != Kind::EndOfFile);
    match (automata.next(), automata.next(), tokens) {
        (Some(only), None, _) => Ok(only),
        (Some(_), Some(second), _) => {
            let message = match second[0].kind {
                Kind::HeaderName => "a second automaton in one file is not supported",
                _ => "nothing may follow `--END--`",
            };
            Err(Diagnostic::at(second[0].span, message))
        }
        (None, _, [.., abort, _]) => {
            Err(Diagnostic::at(abort.span, "the tool that wrote this automaton aborted it"))
        }
        (None, ..) => Err(Diagnostic::at(tokens[0].span, "this file has no automaton")),
    }
}
