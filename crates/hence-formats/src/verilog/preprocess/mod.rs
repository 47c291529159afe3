//! Compiler directives (IEEE 1800, chapter 22). `sv-parser` has a preprocessor too, but it has no
//! limits, reads only UTF-8, and does not say where a macro was used.

mod macros;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hence_logic::{Diagnostic, FileId, Sources, Span};
use rustc_hash::FxHashMap;

use super::lexer::{Gap, Kind, Token, tokenize};
use super::syntax::{Settings, Timescale};
use super::{Result, limits, refuse};
use crate::{ReadOptions, disk, file};
use macros::Macro;

/// The tokens of one file.
pub struct Unit {
    pub tokens: Vec<Token>,
    /// Each with the token from which it counts.
    pub settings: Vec<(usize, Settings)>,
}

/// Macros and settings last from one file to the next.
pub struct Preprocessor<'a> {
    pub sources: &'a mut Sources,
    folders: &'a [PathBuf],
    macros: FxHashMap<Rc<str>, Rc<Macro>>,
    settings: Settings,
    /// What is still to be read, last first, each with how deep it lies in includes and macros.
    pending: Vec<(Token, usize)>,
    branches: Vec<Branch>,
    tokens_made: usize,
    includes: usize,
}

/// An `ifdef` that has not ended.
struct Branch {
    span: Span,
    is_on: bool,
    /// No later branch can be taken.
    is_settled: bool,
}

impl<'a> Preprocessor<'a> {
    pub fn new(options: &'a ReadOptions, sources: &'a mut Sources) -> Result<Self> {
        let mut this = Self {
            sources,
            folders: &options.include_dirs,
            macros: FxHashMap::default(),
            settings: Settings::default(),
            pending: Vec::new(),
            branches: Vec::new(),
            tokens_made: 0,
            includes: 0,
        };
        // Without `FORMAL` most designs would have no assertions, and so would pass.
        for define in ["FORMAL"].into_iter().chain(options.defines.iter().map(String::as_str)) {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            let text = format!("`define {name} {}", value.replace(['\r', '\n'], " "));
            let file = this.sources.add_file("-D".into(), text, None);
            this.run(file)?;
        }
        Ok(this)
    }

    pub fn run(&mut self, file: FileId) -> Result<Unit> {
        let mut unit = Unit { tokens: Vec::new(), settings: vec![(0, self.settings)] };
        self.open(file, 0)?;
        while let Some((token, depth)) = self.pending.pop() {
            if token.kind == Kind::Directive {
                let before = self.settings;
                self.directive(&token, depth)?;
                unit.settings.extend(
                    (self.settings != before).then_some((unit.tokens.len(), self.settings)),
                );
            } else if self.is_on() {
                if token.kind == Kind::Stray
                    || token.text.starts_with('`') && token.kind == Kind::Symbol
                {
                    return refuse(
                        token.span,
                        format!("unexpected `{}`", token.text.escape_debug()),
                    );
                }
                unit.tokens.push(token);
            }
        }
        match self.branches.pop() {
            Some(branch) => refuse(branch.span, "this has no `endif`"),
            None => Ok(unit),
        }
    }

    fn is_on(&self) -> bool {
        self.branches.last().is_none_or(|it| it.is_on)
    }

    fn open(&mut self, file: FileId, depth: usize) -> Result<()> {
        let tokens = tokenize(&self.sources.file(file).text, file)?;
        self.put_back(tokens, depth, Span::new(file, 0..0))
    }

    fn put_back(&mut self, tokens: Vec<Token>, depth: usize, at: Span) -> Result<()> {
        self.tokens_made += tokens.len() + 1;
        limits::TOKENS.check(self.tokens_made, at)?;
        limits::EXPANSION_DEPTH.check(depth, at)?;
        self.pending.extend(tokens.into_iter().rev().map(|it| (it, depth)));
        Ok(())
    }

    fn next_on_line(&mut self) -> Option<Token> {
        self.pending.pop_if(|it| it.0.gap != Gap::Break).map(|it| it.0)
    }

    fn rest_of_line(&mut self) -> Vec<Token> {
        std::iter::from_fn(|| self.next_on_line()).collect()
    }

    fn name_after(&mut self, directive: &Token) -> Result<Rc<str>> {
        match self.pending.pop() {
            Some((token, _)) if token.is_name() => Ok(token.text),
            _ => refuse(directive.span, "expected a name after this"),
        }
    }

    fn directive(&mut self, token: &Token, depth: usize) -> Result<()> {
        match &token.text[1..] {
            "ifdef" | "ifndef" | "elsif" | "else" | "endif" => self.condition(token)?,
            "define" if !self.is_on() => drop(self.rest_of_line()),
            _ if !self.is_on() => {}
            "define" => self.define(token)?,
            "undef" => {
                let name = self.name_after(token)?;
                self.macros.remove(&name);
            }
            "undefineall" => self.macros.retain(|name, _| &**name == "FORMAL"),
            "include" => self.include(token, depth)?,
            "timescale" => self.timescale(token)?,
            "default_nettype" => match &*self.name_after(token)? {
                kind @ ("wire" | "tri" | "uwire" | "none") => {
                    self.settings.is_strict = kind == "none"
                }
                kind => return refuse(token.span, format!("`{kind}` nets are not supported")),
            },
            "resetall" => self.settings = Settings::default(),
            "celldefine" | "endcelldefine" | "nounconnected_drive" | "end_keywords" => {}
            "begin_keywords" => drop(self.next_on_line()),
            "line" | "pragma" => drop(self.rest_of_line()),
            "unconnected_drive" => return refuse(token.span, "this directive is not supported"),
            _ => self.expand(token, depth)?,
        }
        Ok(())
    }

    fn condition(&mut self, token: &Token) -> Result<()> {
        let word = &token.text[1..];
        if word.starts_with("if") {
            self.branches.push(Branch {
                span: token.span,
                is_on: false,
                is_settled: !self.is_on(),
            });
        }
        let is_met = ["else", "endif"].contains(&word) || {
            let name = self.name_after(token)?;
            self.macros.contains_key(&name) != (word == "ifndef")
        };
        let Some(branch) = self.branches.last_mut() else {
            return refuse(token.span, "there is no `ifdef` before this");
        };
        branch.is_on = is_met && !branch.is_settled;
        branch.is_settled |= is_met;
        self.branches.pop_if(|_| word == "endif");
        Ok(())
    }

    fn include(&mut self, directive: &Token, depth: usize) -> Result<()> {
        let token = loop {
            match self.pending.pop() {
                Some((token, depth)) if token.kind == Kind::Directive => {
                    self.expand(&token, depth)?
                }
                Some((token, _)) if token.kind == Kind::Text => break token,
                _ => return refuse(directive.span, "expected the name of a file, in quotes"),
            }
        };
        self.includes += 1;
        limits::INCLUDES.check(self.includes, token.span)?;
        let (name, own) =
            (token.text.trim_matches('"'), &self.sources.file(directive.span.file).name);
        let beside = Path::new(own).with_file_name(name);
        let others = self.folders.iter().map(|it| it.join(name)).chain([name.into()]);
        let Some(path) = [beside].into_iter().chain(others).find(|it| disk::is_found(it)) else {
            let error = Diagnostic::at(token.span, format!("cannot find `{name}`"));
            return Err(error.with_help("`-I DIR` adds a folder to look in"));
        };
        limits::EXPANSION_DEPTH.check(depth + 1, token.span)?;
        let file = file::load(&path, Some(token.span), self.sources)?;
        self.open(file, depth + 1)
    }

    fn timescale(&mut self, directive: &Token) -> Result<()> {
        let text = String::from_iter(self.rest_of_line().iter().map(|it| &*it.text));
        match text.split_once('/').and_then(|(unit, precision)| {
            Timescale::exponent(unit).zip(Timescale::exponent(precision))
        }) {
            Some((unit, precision)) if precision <= unit => {
                self.settings.timescale = Timescale { unit, precision };
                Ok(())
            }
            _ => refuse(directive.span, "expected a unit and a precision, as in `1ns / 1ps`"),
        }
    }
}
