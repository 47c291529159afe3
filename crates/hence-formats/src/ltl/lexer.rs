//! Text to tokens.

use hence_logic::{Infix, Prefix};
use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s\x00\x1a\u{feff}]+")]
pub enum Token {
    #[regex("[A-Za-z_][A-Za-z0-9_]*", priority = 1)]
    Atom,
    #[regex("True|true|TRUE", |_| true)]
    #[regex("False|false|FALSE", |_| false)]
    Constant(bool),
    #[regex("[!~]", |_| Prefix::Not)]
    #[token("X", |_| Prefix::Next)]
    #[token("F", |_| Prefix::Eventually)]
    #[token("G", |_| Prefix::Always)]
    #[token("Y", |_| Prefix::Previously)]
    #[token("Z", |_| Prefix::WeakPreviously)]
    #[token("O", |_| Prefix::Once)]
    #[token("H", |_| Prefix::Historically)]
    Prefix(Prefix),
    #[token("U", |_| Infix::Until)]
    #[token("R", |_| Infix::Release)]
    #[token("W", |_| Infix::WeakUntil)]
    #[token("S", |_| Infix::Since)]
    #[token("T", |_| Infix::Trigger)]
    Temporal(Infix),
    #[token("M")]
    StrongRelease,
    #[regex("[-=]>", |_| Infix::Implies)]
    #[regex("<[-=]>", |_| Infix::Iff)]
    Arrow(Infix),
    #[regex("&&?")]
    And,
    #[regex(r"\|\|?")]
    Or,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[regex(r"[\s\S]", priority = 0)]
    Stray,
    End,
}
