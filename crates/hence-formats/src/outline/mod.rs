//! The names that a file declares and mentions, for an editor.
//!
//! An editor's text is often half written, and it shows macros as they are. So this looks only at tokens and
//! brackets. It is a guide to the text, and no verdict rests on it.

mod language;
mod promela;
mod scanner;
mod smv;

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Hence,
    Promela,
    Smv,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// Each comes before those that it contains.
    pub symbols: Vec<Symbol>,
    /// Every word, in the order of the text.
    pub mentions: Vec<Mention>,
    pub imports: Vec<Import>,
}

#[derive(Debug)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// The bytes of the name, and of the whole declaration.
    pub at: Range<usize>,
    pub extent: Range<usize>,
    pub parent: Option<usize>,
    /// The name of what has its members: its type, its module, or the system that it extends.
    pub like: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    System,
    /// It adds to a system, and does not declare that name.
    Extension,
    Part,
    Process,
    Action,
    Label,
    Variable,
    /// A parameter, or a variable that a quantifier binds.
    Parameter,
    Constant,
    Function,
    Type,
    /// Of an enumeration. It can be named wherever its type can.
    Member,
    Property,
    /// It has the name of its property, which it does not declare.
    Proof,
    Node,
}

#[derive(Debug)]
pub struct Mention {
    pub name: String,
    pub at: Range<usize>,
    /// The mention whose member it is, as `P` for `P@wait`.
    pub owner: Option<usize>,
}

#[derive(Debug)]
pub struct Import {
    pub path: String,
    pub at: Range<usize>,
}

pub fn outline(text: &str, dialect: Dialect) -> Outline {
    match dialect {
        Dialect::Hence => language::outline(text),
        Dialect::Promela => promela::outline(text),
        Dialect::Smv => smv::outline(text),
    }
}
