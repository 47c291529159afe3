//! Tokens with their brackets matched, and the symbols that are open at one of them.

use hence_logic::{Diagnostic, FileId, Span};

use super::{Import, Kind, Mention, Outline, Symbol};

/// Symbols that lie deeper are left out, so that those who walk the tree may do so by recursion.
const DEEPEST: usize = 50;

pub const FILE: FileId = FileId::new(0);

pub struct Token {
    pub text: String,
    pub span: Span,
    pub is_word: bool,
    pub starts_line: bool,
}

pub struct Scanner {
    tokens: Vec<Token>,
    /// For a bracket, the other one, and for any other token itself.
    partners: Vec<usize>,
    /// For each token, the first `;` or unmatched bracket from there on that is not inside brackets.
    stops: Vec<usize>,
    /// Symbols, each with its last token.
    open: Vec<(usize, usize)>,
    outline: Outline,
}

impl Token {
    pub fn new(source: &str, text: &str, span: Span, is_word: bool) -> Self {
        let before = source[..span.start as usize].trim_end_matches([' ', '\t']);
        let is_continued = before.trim_end_matches(['\r', '\n']).ends_with('\\');
        let starts_line = before.is_empty() || before.ends_with('\n') && !is_continued;
        Self { text: text.into(), span, is_word, starts_line }
    }
}

impl Scanner {
    /// Reads as far as `tokenize` can.
    pub fn new(text: &str, tokenize: impl Fn(&str) -> Result<Vec<Token>, Diagnostic>) -> Self {
        let until = |error: Diagnostic| &text[..error.span.map_or(0, |it| it.start as usize)];
        let mut tokens = tokenize(text).or_else(|it| tokenize(until(it))).unwrap_or_default();
        tokens.retain(|it| !it.text.is_empty());
        let (count, mut opened) = (tokens.len(), Vec::new());
        let mut partners = Vec::from_iter(0..count);
        for (at, token) in tokens.iter().enumerate() {
            match &*token.text {
                "(" | "[" | "{" => opened.push(at),
                ")" | "]" | "}" if let Some(start) = opened.pop() => partners.swap(start, at),
                _ => {}
            }
        }
        opened.into_iter().for_each(|start| partners[start] = count - 1);
        let mut stops = vec![count; count + 1];
        for at in (0..count).rev() {
            let is_stop = [";", ")", "]", "}"].contains(&&*tokens[at].text);
            stops[at] = if is_stop { at } else { stops[partners[at] + 1] };
        }
        Self { tokens, partners, stops, open: Vec::new(), outline: Outline::default() }
    }

    pub fn count(&self) -> usize {
        self.tokens.len()
    }

    /// Empty beyond either end.
    pub fn text(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |it| &it.text)
    }

    pub fn before(&self, at: usize) -> &str {
        self.text(at.wrapping_sub(1))
    }

    pub fn is_word(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|it| it.is_word)
    }

    pub fn starts_line(&self, at: usize) -> bool {
        self.tokens.get(at).is_none_or(|it| it.starts_line)
    }

    pub fn partner(&self, at: usize) -> usize {
        self.partners.get(at).copied().unwrap_or(at)
    }

    /// The token after `at`, and after the brackets that open there.
    pub fn after(&self, at: usize) -> usize {
        self.partner(at).max(at) + 1
    }

    /// The last token before the next `;`, or before the brackets around `at` close.
    pub fn statement_end(&self, at: usize) -> usize {
        self.stops[at.min(self.count())].saturating_sub(1).max(at)
    }

    /// The same, but a block ends it too.
    pub fn block_end(&self, from: usize) -> usize {
        let (mut at, end) = (from, self.statement_end(from));
        while at < end && self.text(at) != "{" {
            at = self.after(at);
        }
        self.partner(at.min(end)).max(from)
    }

    pub fn line_end(&self, at: usize) -> usize {
        (at..).find(|&it| self.starts_line(it + 1)).expect("the text ends")
    }

    /// The innermost symbol whose declaration `at` is part of. It must not be before one that was asked of earlier.
    pub fn around(&mut self, at: usize) -> Option<&Symbol> {
        while self.open.pop_if(|it| it.1 < at).is_some() {}
        self.open.last().map(|it| &self.outline.symbols[it.0])
    }

    /// The word at `name`, in a declaration from token `first` to `last`.
    pub fn declare(&mut self, kind: Kind, name: usize, [first, last]: [usize; 2]) -> Option<usize> {
        self.around(name);
        let token = self.tokens.get(name).filter(|it| it.is_word && self.open.len() < DEEPEST)?;
        let last = &self.tokens[last.clamp(name, self.count() - 1)];
        self.outline.symbols.push(Symbol {
            name: token.text.clone(),
            kind,
            at: token.span.bytes(),
            extent: self.tokens[first.min(name)].span.start as usize..last.span.end as usize,
            parent: self.open.last().map(|it| it.0),
            like: None,
        });
        Some(self.outline.symbols.len() - 1)
    }

    /// The same for one that contains what is declared up to `last`.
    pub fn enter(&mut self, kind: Kind, name: usize, extent: [usize; 2]) -> Option<usize> {
        let symbol = self.declare(kind, name, extent)?;
        self.open.push((symbol, extent[1]));
        Some(symbol)
    }

    /// `symbol` has the members of what the word at `like` names.
    pub fn liken(&mut self, symbol: Option<usize>, like: usize) {
        if let Some(symbol) = symbol.filter(|_| self.is_word(like)) {
            self.outline.symbols[symbol].like = Some(self.text(like).into());
        }
    }

    /// Each word directly inside the brackets that open at `start`.
    pub fn declare_list(&mut self, kind: Kind, start: usize) {
        let (mut at, end) = (start + 1, self.partner(start));
        while at < end {
            let extent = if kind == Kind::Member { [at, at] } else { [start, end] };
            self.declare(kind, at, extent);
            at = self.after(at);
        }
    }

    /// If the token is a string.
    pub fn import(&mut self, at: usize) {
        if let Some(token) = self.tokens.get(at).filter(|it| it.text.starts_with('"')) {
            let path = token.text.trim_matches('"').replace('\\', "/");
            self.outline.imports.push(Import { path, at: token.span.bytes() });
        }
    }

    /// A word after one of the `selectors` is a member of the word before that. So is each in `P@(a | b)`.
    pub fn finish(mut self, selectors: &[&str]) -> Outline {
        let mut numbers: Vec<Option<usize>> = Vec::new();
        let mut group = (0, None);
        for at in 0..self.count() {
            let owner = selectors.contains(&self.before(at)).then(|| {
                let last = at.checked_sub(2)?;
                let indexed = if self.text(last) == "]" { self.partner(last) } else { last + 1 };
                *numbers.get(indexed.checked_sub(1)?)?
            });
            let owner = owner.flatten().or(group.1.filter(|_| at < group.0));
            if self.text(at) == "(" && self.before(at) == "@" {
                group = (self.partner(at), owner);
            }
            let Token { text, span, is_word, .. } = &self.tokens[at];
            numbers.push(is_word.then_some(self.outline.mentions.len()));
            let mention = || Mention { name: text.clone(), at: span.bytes(), owner };
            self.outline.mentions.extend(is_word.then(mention));
        }
        self.outline
    }
}
