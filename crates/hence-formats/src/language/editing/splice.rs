//! Changes to the text of one file, laid out as their neighbours are.

use std::ops::Range;

use hence_logic::{Diagnostic, Sources, Span};

use super::Changed;
use crate::language::lexer::{self, Token};
use crate::language::{LIBRARY, Result, parse};

pub struct Splices<'a> {
    sources: &'a Sources,
    text: &'a str,
    /// The proof that is changed. It is empty if there is none.
    proof: Span,
    /// They do not overlap. Those at one place stay in this order.
    edits: Vec<(Range<usize>, String)>,
}

impl<'a> Splices<'a> {
    pub fn new(sources: &'a Sources, proof: Span) -> Self {
        Self { sources, text: &sources.file(proof.file).text, proof, edits: Vec::new() }
    }

    pub fn text(&self, bytes: Range<usize>) -> &'a str {
        &self.text[bytes]
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// One level of indentation.
    pub fn unit(&self) -> &'static str {
        if self.text.contains("\n\t") { "\t" } else { "  " }
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |it| it + 1)
    }

    fn rest_of_line(&self, at: usize) -> &'a str {
        self.text[at..].split(['\r', '\n']).next().unwrap_or_default()
    }

    fn indentation(&self, at: usize) -> &'a str {
        let line = &self.text[self.line_start(at)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// Each line of `text` after a line break and `indentation`.
    fn on_new_lines(&self, text: &str, indentation: &str) -> String {
        text.lines().map(|line| format!("{}{indentation}{line}", self.newline())).collect()
    }

    /// Their spans are from the start of `bytes`.
    fn tokens(&self, bytes: Range<usize>) -> Vec<Token<'a>> {
        lexer::tokenize(&self.text[bytes], self.proof.file).expect("the file has been read")
    }

    /// `span`, with the keyword before it, and up to the `;` that follows it.
    pub fn member(&self, span: Span) -> Span {
        let tokens = self.tokens(0..self.text.len());
        let keyword = tokens.iter().rfind(|it| it.span.end <= span.start);
        let semicolon = tokens.iter().find(|it| it.span.start >= span.end && it.text == ";");
        let (keyword, semicolon) = keyword.zip(semicolon).expect("the member has been read");
        Span { end: semicolon.span.end, ..keyword.span }
    }

    /// The name of a system, up to the end of its block.
    pub fn with_block(&self, name: Span) -> Span {
        let mut depth = 0;
        let closes = |token: &&Token| {
            depth += i32::from(["(", "{"].contains(&token.text));
            depth -= i32::from([")", "}"].contains(&token.text));
            depth == 0 && token.text == "}"
        };
        let tokens = self.tokens(name.end as usize..self.text.len());
        let brace = tokens.iter().find(closes).expect("the system has been read");
        Span { end: name.end + brace.span.end, ..name }
    }

    /// The comments in `bytes`, to stand where a space may.
    pub fn comments(&self, bytes: Range<usize>) -> String {
        self.comments_besides(bytes, "")
    }

    fn comments_besides(&self, bytes: Range<usize>, known: &str) -> String {
        let (text, mut kept, mut from) = (&self.text[bytes.clone()], String::new(), 0);
        let tokens = self.tokens(bytes.clone());
        let spans = tokens.iter().filter(|it| !it.text.is_empty()).map(|it| it.span.bytes());
        for token in spans.chain(std::iter::once(text.len()..text.len())) {
            let gap = Some(text[from..token.start].trim())
                .filter(|it| !known.contains(it))
                .unwrap_or_default();
            from = token.end;
            if gap.lines().last().is_some_and(|it| it.contains("//")) {
                kept += &format!(" {gap}{}{}", self.newline(), self.indentation(bytes.start));
            } else if !gap.is_empty() {
                kept += &format!(" {gap}");
            }
        }
        kept
    }

    pub fn insert(&mut self, at: usize, text: &str) {
        self.edits.push((at..at, text.into()));
    }

    pub fn replace(&mut self, span: Span, text: String) {
        self.edits.push((span.bytes(), text));
    }

    /// The same, but the comments stay.
    pub fn rewrite(&mut self, span: Span, text: String) {
        self.replace(span, self.respelled(span, &text));
    }

    /// `text` with the comments of `span`, or `span` as it is if that says the same.
    pub fn respelled(&self, span: Span, text: &str) -> String {
        let words = |text| {
            Some(Vec::from_iter(lexer::tokenize(text, span.file).ok()?.iter().map(|it| it.text)))
        };
        let old = self.text(span.bytes());
        let is_same = words(old) == words(text) && !text.contains("//") && !text.contains("/*");
        if is_same {
            old.into()
        } else {
            text.to_owned() + &self.comments_besides(span.bytes(), text)
        }
    }

    /// With its line, if nothing else is on that.
    pub fn remove(&mut self, span: Span) {
        let Range { start, end } = span.bytes();
        let (first, rest) = (self.line_start(start), self.rest_of_line(end));
        let comments = self.comments(start..end);
        if comments.is_empty()
            && self.text[first..start].trim().is_empty()
            && rest.trim().is_empty()
        {
            let next = self.text[end..].find('\n').map_or(self.text.len(), |it| end + it + 1);
            self.edits.push((first..next, comments));
        } else {
            self.replace(span, comments.trim_start().into());
        }
    }

    pub fn comment_out(&mut self, span: Span) {
        let (Range { start, end }, indentation) =
            (span.bytes(), self.indentation(span.start as usize));
        self.insert(start, if self.text[start..].starts_with(' ') { " //" } else { "// " });
        for (at, _) in self.text[start..end].match_indices(['\r', '\n']) {
            let line = &self.text[start + at + 1..];
            if !line.starts_with(['\r', '\n']) {
                let rest = line.strip_prefix(indentation).unwrap_or(line);
                self.insert(self.text.len() - rest.len(), "// ");
            }
        }
        if !self.rest_of_line(end).trim().is_empty() {
            self.insert(end, self.newline());
        }
    }

    /// On a line of its own below `span`, and below the comment that ends its line.
    pub fn add_after(&mut self, span: Span, text: &str) {
        let rest = self.rest_of_line(span.end as usize);
        let is_last = rest.trim().is_empty() || rest.trim_start().starts_with("//");
        let lines = self.on_new_lines(text, self.indentation(span.start as usize));
        self.insert(span.end as usize + if is_last { rest.len() } else { 0 }, &lines);
    }

    /// At the end of the block that ends `owner`. A `;` in its place becomes a block.
    pub fn add_to_block(&mut self, owner: Span, text: &str) {
        let (last, outer) = (owner.end as usize - 1, self.indentation(owner.start as usize));
        let lines = self.on_new_lines(text, &format!("{outer}{}", self.unit()));
        let (start, newline) = (self.line_start(last), self.newline());
        self.edits.push(match &self.text[last..=last] {
            ";" => (last..last + 1, format!(" {{{lines}{newline}{outer}}}")),
            _ if self.text[start..last].trim().is_empty() => {
                (start..start, format!("{}{newline}", &lines[newline.len()..]))
            }
            _ => (last..last, format!("{lines}{newline}{outer}")),
        });
    }

    pub fn append(&mut self, text: &str) {
        self.insert(self.text.len(), &(self.on_new_lines(text, "") + self.newline()));
    }

    /// Refuses a result that cannot be parsed.
    pub fn finish(mut self) -> Result<Changed> {
        let file = self.sources.file(self.proof.file).name.clone();
        if file.starts_with(LIBRARY) {
            return Err(Diagnostic::unlocated(format!("`{file}` comes with Hence")));
        }
        self.edits.sort_by_key(|it| (it.0.start, it.0.end));
        let mut text = self.text.to_owned();
        for (bytes, new) in self.edits.iter().rev() {
            text.replace_range(bytes.clone(), new);
        }
        let mut sources = Sources::default();
        let id = sources.add_file(file.clone(), text.clone(), None);
        parse::file(&sources, id).map_err(|error| {
            Diagnostic::unlocated(format!("the change would spoil the file: {}", error.message))
        })?;
        let end = (self.proof.end as usize + text.len()).saturating_sub(self.text.len());
        let proof = text.get(self.proof.start as usize..end).unwrap_or_default().into();
        Ok(Changed { file, text, proof })
    }
}
