//! Tokens to [`syntax`](super::syntax).
//!
//! `sv-parser` checks the grammar, and its [`tree`] gives the items and statements. Below those the tree
//! is of little use: it has no precedence, and takes a name for whichever rule comes first. So a
//! [`Cursor`] reads the phrases there from their tokens.

mod cursor;
mod declarations;
mod generate;
mod item_phrases;
mod items;
mod literals;
mod plain;
mod prepare;
mod properties;
mod statements;
mod terms;
mod tree;

use std::cell::RefCell;

use hence_logic::Sources;
use rustc_hash::FxHashMap;

use super::Result;
use super::lexer::Token;
use super::preprocess::Unit;
use super::syntax::{Freedom, Library, Settings, Term};
use cursor::Cursor;
use plain::Edits;
pub use prepare::NEW_KEYWORDS;
use tree::Node;

/// One file, as the parser and its cursors share it.
struct Text<'a> {
    tokens: Vec<Token>,
    /// By the token that comes after the attribute.
    freedoms: FxHashMap<usize, Freedom>,
    settings: Vec<(usize, Settings)>,
    edits: RefCell<Edits>,
    sources: &'a Sources,
}

struct Parser<'a> {
    text: &'a Text<'a>,
    library: &'a mut Library,
    /// The generate constructs of the scope so far, which number its unnamed blocks.
    constructs: usize,
    /// How many generate blocks are open.
    depth: usize,
    is_in_module: bool,
}

/// In an `is_old` file, a keyword of SystemVerilog may be a name.
pub fn add(unit: Unit, is_old: bool, sources: &Sources, library: &mut Library) -> Result<()> {
    let text = prepare::run(unit, is_old, sources)?;
    let root = tree::parse(&text)?;
    let items = Parser { text: &text, library, constructs: 0, depth: 0, is_in_module: false }
        .items(&root)?;
    library.items.extend(items);
    text.edits.take().write(&text.tokens, &mut library.plain_text);
    Ok(())
}

/// For a value on the command line.
pub fn term(unit: Unit, sources: &Sources, at: hence_logic::Span) -> Result<Term> {
    let text = prepare::run(unit, false, sources)?;
    if text.tokens.is_empty() {
        return super::refuse(at, "expected a value");
    }
    Cursor::new(&text, 0..text.tokens.len()).all_of(Cursor::term)
}

impl<'a> Parser<'a> {
    fn cursor(&self, node: &Node) -> Cursor<'a> {
        Cursor::new(self.text, node.tokens.clone())
    }

    fn term(&self, node: &Node) -> Result<Term> {
        self.cursor(node).all_of(Cursor::term)
    }
}
