//! The C preprocessor, on tokens: files, directives and conditional groups.

mod condition;
mod expand;
mod macros;

use std::path::{Path, PathBuf};

use hence_logic::{Diagnostic, FileId, Sources, Span};
use rustc_hash::FxHashSet;

use super::token::{self, Gap, Kind, Token};
use super::{Result, lexer, limits};
use crate::hoa::{self, Automaton, Quoted};
use crate::{ReadOptions, disk, file, spelling};
use expand::Context;
use macros::{Macro, Macros};

const DIRECTIVES: [&str; 13] = [
    "define", "elif", "else", "endif", "error", "if", "ifdef", "ifndef", "include", "line",
    "pragma", "undef", "warning",
];

/// What is left for the parser. Each list is closed by a [`Kind::End`].
pub struct Preprocessed {
    pub model: Vec<Token>,
    pub ltl: Option<Vec<Token>>,
    pub invariant: Option<Vec<Token>>,
    pub automaton: Option<Automaton<Vec<Token>>>,
    /// How much of [`limits::TOKENS`] is used up.
    pub spent: usize,
}

pub fn run(
    path: &Path,
    options: &ReadOptions,
    sources: &mut Sources,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Preprocessed> {
    let mut preprocessor = Preprocessor {
        sources,
        warnings,
        include_dirs: &options.include_dirs,
        macros: Macros::default(),
        read_once: FxHashSet::default(),
        output: Vec::new(),
        spent: 0,
    };
    for define in &options.defines {
        preprocessor.define_from_option(define)?;
    }
    let file = file::load(path, None, preprocessor.sources)?;
    preprocessor.file(file, path, 0)?;
    let model = preprocessor.close(Span::new(file, 0..0));
    let ltl = preprocessor.option("--ltl", options.ltl.as_deref())?;
    let invariant = preprocessor.option("--invariant", options.invariant.as_deref())?;
    let automaton = options.automaton.as_ref().map(|it| preprocessor.automaton(it)).transpose()?;
    Ok(Preprocessed { model, ltl, invariant, automaton, spent: preprocessor.spent })
}

struct Preprocessor<'a> {
    sources: &'a mut Sources,
    warnings: &'a mut Vec<Diagnostic>,
    include_dirs: &'a [PathBuf],
    macros: Macros,
    /// The files that said `#pragma once`.
    read_once: FxHashSet<PathBuf>,
    output: Vec<Token>,
    spent: usize,
}

/// An open `#if`.
struct Group {
    start: Span,
    /// Whether the lines of the current branch count.
    active: bool,
    /// No later branch can be active.
    decided: bool,
    seen_else: bool,
}

impl Preprocessor<'_> {
    fn tokenize(&mut self, file: FileId) -> Result<Vec<Token>> {
        let tokens = lexer::tokenize(&self.sources.file(file).text, file)?;
        self.spend(tokens.len(), Span::new(file, 0..0))?;
        Ok(tokens)
    }

    fn spend(&mut self, tokens: usize, span: Span) -> Result<()> {
        self.spent += tokens;
        limits::TOKENS.check(self.spent, span)
    }

    /// Takes the output so far, which came from the text that begins at `start`.
    fn close(&mut self, start: Span) -> Vec<Token> {
        let last =
            self.output.last().and_then(|last| token::callers(self.sources, last.place).last());
        self.output.push(Token::end(last.unwrap_or(start)));
        std::mem::take(&mut self.output)
    }

    fn option(&mut self, name: &str, text: Option<&str>) -> Result<Option<Vec<Token>>> {
        let Some(text) = text else { return Ok(None) };
        let file = self.sources.add_file(name.into(), text.into(), None);
        let mut tokens = self.tokenize(file)?;
        self.emit(&mut tokens)?;
        Ok(Some(self.close(Span::new(file, 0..0))))
    }

    fn automaton(&mut self, path: &Path) -> Result<Automaton<Vec<Token>>> {
        let file = file::load(path, None, self.sources)?;
        hoa::parse(self.sources, file)?.try_map(|quoted| self.proposition(&quoted, file))
    }

    fn proposition(&mut self, quoted: &Quoted, file: FileId) -> Result<Vec<Token>> {
        let mut tokens = lexer::tokenize(&quoted.text, file).map_err(|error| Diagnostic {
            span: error.span.map(|span| quoted.locate(span)),
            ..error
        })?;
        for token in &mut tokens {
            token.span = quoted.locate(token.span);
            token.place = token.span;
        }
        let start = quoted.locate(Span::new(file, 0..0));
        self.spend(tokens.len(), start)?;
        self.emit(&mut tokens)?;
        Ok(self.close(start))
    }

    fn define_from_option(&mut self, define: &str) -> Result<()> {
        let text = if define.contains('=') { define.into() } else { format!("{define}=1") };
        let file = self.sources.add_file("-D".into(), text, None);
        let mut tokens = self.tokenize(file)?;
        if let Some(equals) = tokens.iter().position(|token| token.text.starts_with('=')) {
            tokens.remove(equals);
            tokens.iter_mut().skip(equals).take(1).for_each(|value| value.gap = Gap::Space);
        }
        let definition = Macro::parse(&tokens, Span::new(file, 0..define.len()))?;
        self.macros.define(Macro { from_option: true, ..definition });
        Ok(())
    }

    fn emit(&mut self, text: &mut Vec<Token>) -> Result<()> {
        let expanded = self.expand(std::mem::take(text), Context::Text, 0)?;
        self.output.extend(expanded);
        Ok(())
    }

    fn file(&mut self, file: FileId, path: &Path, depth: usize) -> Result<()> {
        let mut tokens = self.tokenize(file)?.into_iter().peekable();
        let mut groups: Vec<Group> = Vec::new();
        // Text waits until the macros change, since a call may span conditional directives.
        let mut text = Vec::new();
        while let Some(token) = tokens.next() {
            let active = groups.last().is_none_or(|group| group.active);
            if token.gap != Gap::Break || !token.is("#") {
                text.extend(active.then_some(token));
                continue;
            }
            let line: Vec<Token> =
                std::iter::from_fn(|| tokens.next_if(|next| next.gap != Gap::Break)).collect();
            let Some((name, rest)) = line.split_first() else { continue };
            let span = Span { end: line[rest.len()].span.end, ..token.span };
            if !self.conditional(name, rest, span, &mut groups)? && active {
                self.emit(&mut text)?;
                self.directive(name, rest, span, path, depth)?;
            }
        }
        match groups.last() {
            Some(group) => Err(Diagnostic::at(group.start, "this conditional has no `#endif`")),
            None => self.emit(&mut text),
        }
    }

    /// Follows the directive if it is a conditional one, and says whether it is.
    fn conditional(
        &mut self,
        name: &Token,
        rest: &[Token],
        span: Span,
        groups: &mut Vec<Group>,
    ) -> Result<bool> {
        let misplaced = |why| Diagnostic::at(span, format!("`#{}` {why}", name.text));
        let mut group = match &*name.text {
            "if" | "ifdef" | "ifndef" => {
                let decided = groups.last().is_some_and(|outer| !outer.active);
                Group { start: span, active: false, decided, seen_else: false }
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                groups.pop().ok_or_else(|| misplaced("has no `#if`"))?
            }
            _ => return Ok(false),
        };
        if name.is("endif") {
            return Ok(true);
        }
        if std::mem::replace(&mut group.seen_else, name.is("else")) {
            return Err(misplaced("follows `#else`"));
        }
        group.active = !group.decided
            && match &*name.text {
                "else" => true,
                "ifdef" | "elifdef" => self.macros.contains(&macros::name(rest, span)?.text),
                "ifndef" | "elifndef" => !self.macros.contains(&macros::name(rest, span)?.text),
                _ => condition::holds(self.expand(rest.to_vec(), Context::Condition, 0)?, span)?,
            };
        group.decided |= group.active;
        groups.push(group);
        Ok(true)
    }

    fn directive(
        &mut self,
        name: &Token,
        rest: &[Token],
        span: Span,
        path: &Path,
        depth: usize,
    ) -> Result<()> {
        let message = || format!("#{} {}", name.text, spelling::one_line(&token::spell(rest)));
        match &*name.text {
            "define" => self.define(Macro::parse(rest, span)?, span),
            "undef" => self.macros.undefine(&macros::name(rest, span)?.text),
            "include" => self.include(rest, span, path, depth + 1)?,
            "error" => return Err(Diagnostic::at(span, message())),
            "warning" => self.warnings.push(Diagnostic::at(span, message())),
            "pragma" if rest.first().is_some_and(|word| word.is("once")) => {
                self.read_once.extend(path.canonicalize());
            }
            // Messages point into the text that was read, whatever it says about its own origin.
            "pragma" | "line" | "ident" => {}
            _ if name.kind == Kind::Number => {}
            _ => {
                let error =
                    Diagnostic::at(name.span, format!("unknown directive {}", name.describe()));
                return Err(spelling::suggest(error, &name.text, DIRECTIVES));
            }
        }
        Ok(())
    }

    fn define(&mut self, definition: Macro, span: Span) {
        let name = &definition.name;
        if self.macros.get(name).is_some_and(|old| old.from_option && !old.same_body(&definition)) {
            let warning = Diagnostic::at(span, format!("this replaces the value of `-D {name}`"));
            self.warnings.push(warning.with_help(format!("put it under `#ifndef {name}`")));
        }
        self.macros.define(definition);
    }

    fn include(&mut self, rest: &[Token], span: Span, from: &Path, depth: usize) -> Result<()> {
        limits::INCLUDE_DEPTH.check(depth, span)?;
        limits::INCLUDES.check(self.sources.files().len(), span)?;
        let operand = match rest.first() {
            Some(first) if first.kind == Kind::Word => {
                self.expand(rest.to_vec(), Context::Text, 0)?
            }
            _ => rest.to_vec(),
        };
        let beside = from.parent().into_iter();
        let listed = self.include_dirs.iter().map(PathBuf::as_path);
        let closing = operand.iter().position(|token| token.is(">"));
        let (name, directories): (String, Vec<&Path>) = match (operand.first(), closing) {
            (Some(first), _) if first.kind == Kind::String => {
                (first.text.trim_matches('"').into(), beside.chain(listed).collect())
            }
            (Some(first), Some(closing)) if first.is("<") => {
                (token::spell(&operand[1..closing]), listed.chain(beside).collect())
            }
            _ => return Err(Diagnostic::at(span, "`#include` needs a file name in quotes")),
        };
        // Models that were written on Windows separate folders with backslashes.
        let relative = name.replace('\\', "/");
        let mut candidates = directories.iter().map(|directory| directory.join(&relative));
        let Some(path) = candidates.find(|path| disk::is_found(path)) else {
            return Err(Diagnostic::at(span, format!("cannot find `{name}`"))
                .with_help("name its folder with `-I DIR`"));
        };
        if path.canonicalize().is_ok_and(|path| self.read_once.contains(&path)) {
            return Ok(());
        }
        let file = file::load(&path, Some(span), self.sources)?;
        self.file(file, &path, depth)
    }
}
