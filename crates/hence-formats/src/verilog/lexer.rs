//! Text to tokens.

use std::rc::Rc;

use hence_logic::{Diagnostic, FileId, Span};
use logos::Logos;

use super::{Result, limits};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword or a name.
    #[regex("[A-Za-z_][A-Za-z0-9_$]*")]
    Word,
    /// A name that is no keyword, however it is spelt. The token has it without the backslash.
    #[regex(r"\\[!-~]+")]
    Escaped,
    #[regex(r"\$[A-Za-z0-9_$]+")]
    System,
    #[regex("`[A-Za-z_][A-Za-z0-9_$]*")]
    Directive,
    #[regex("[0-9][0-9_]*")]
    Decimal,
    /// A real number, or a time with its unit.
    #[regex(r"[0-9][0-9_]*(\.[0-9_]+)?([eE][-+]?[0-9]+|[munpf]?s)|[0-9][0-9_]*\.[0-9_]+")]
    Real,
    /// The digits may be missing, since a macro can supply them.
    #[regex(r"'[sS]?([bB]([ \t]*[01xXzZ?_]+)?|[oO]([ \t]*[0-7xXzZ?_]+)?)")]
    #[regex(r"'[sS]?([dD]([ \t]*([0-9_]+|[xXzZ?]_*))?|[hH]([ \t]*[0-9a-fA-FxXzZ?_]+)?)")]
    Based,
    #[regex("'[01xXzZ]")]
    Fill,
    #[regex(r#""([^"\\\r\n]|\\\r\n|\\[\s\S])*""#)]
    Text,
    #[regex(r"===?|!==?|==\?|!=\?|&&|\|\||\*\*|<<<?=?|>>>?=?|[-+*/%&|^<>]=|\+\+|--|[-+]:|::")]
    #[regex(r##"~[&|^]|\^~|->|<->|\|[-=]>|#[-=]?#|\.\*|``|`"|`\\`""##)]
    #[regex(r"[-+*/%&|^~!?<>=:;,.@#$'(){}\[\]]")]
    Symbol,
    #[regex(r"[[\s\x00\x1a\u{feff}]--[\r\n]]+|\\[ \t]*(\r\n|\n|\r)")]
    Space,
    #[regex(r"[\r\n]")]
    Break,
    #[regex(r"//[^\r\n]*", allow_greedy = true)]
    #[token("/*")]
    Comment,
    #[regex(r"[\s\S]", priority = 0)]
    Stray,
}

/// What lies between a token and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    None,
    Space,
    Break,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    pub gap: Gap,
    pub span: Span,
}

impl Token {
    /// Whether it is this keyword or symbol.
    pub fn is(&self, text: &str) -> bool {
        self.kind != Kind::Escaped && *self.text == *text
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Escaped)
    }

    /// How it changes the depth of brackets.
    pub fn bracket(&self) -> isize {
        isize::from(self.is_any(&["(", "[", "{"])) - isize::from(self.is_any(&[")", "]", "}"]))
    }

    pub fn write(&self, out: &mut String) {
        match self.kind {
            Kind::Escaped => out.extend(["\\", &self.text, " "]),
            _ => out.push_str(&self.text),
        }
    }
}

/// Comments mean nothing. So what `translate_off` hides from synthesis is read, since assertions are often kept there.
pub fn tokenize(text: &str, file: FileId) -> Result<Vec<Token>> {
    let (mut tokens, mut lexer) = (Vec::<Token>::new(), Kind::lexer(text));
    let (mut gap, mut is_spliced) = (Gap::Break, false);
    while let Some(kind) = lexer.next() {
        let (kind, span) = (kind.unwrap_or(Kind::Stray), Span::new(file, lexer.span()));
        match kind {
            Kind::Break if is_spliced => {}
            Kind::Break => gap = Gap::Break,
            Kind::Space => gap = gap.max(Gap::Space),
            Kind::Comment => {
                let comment = comment(&mut lexer, span)?;
                let is_definition = || {
                    let line = tokens.iter().rposition(|it| it.gap == Gap::Break);
                    gap != Gap::Break
                        && tokens[line.unwrap_or(0)..].iter().any(|it| it.is("`define"))
                };
                is_spliced = comment.ends_with('\\') && is_definition();
                gap = gap.max(Gap::Space);
            }
            _ => {
                let text = &lexer.slice()[usize::from(kind == Kind::Escaped)..];
                limits::TOKEN_BYTES.check(text.len(), span)?;
                tokens.push(Token { kind, text: text.into(), gap, span });
                limits::TOKENS.check(tokens.len(), span)?;
                gap = Gap::None;
            }
        }
        is_spliced &=
            kind == Kind::Comment || lexer.slice() == "\r" && lexer.remainder().starts_with('\n');
    }
    Ok(tokens)
}

/// Its text, without what opens and closes it.
fn comment<'a>(lexer: &mut logos::Lexer<'a, Kind>, start: Span) -> Result<&'a str> {
    if lexer.slice() != "/*" {
        return Ok(&lexer.slice()[2..]);
    }
    let Some((comment, _)) = lexer.remainder().split_once("*/") else {
        return Err(Diagnostic::at(start, "this comment is never closed"));
    };
    lexer.bump(comment.len() + "*/".len());
    Ok(comment.trim_end_matches('\\'))
}
