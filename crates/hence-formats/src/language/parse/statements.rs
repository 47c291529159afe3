//! Statements.

use hence_logic::Diagnostic;

use super::Parser;
use crate::language::Result;
use crate::language::syntax::{Statement, StatementKind, Term};
use crate::spelling;

const KEYWORDS: &str = "assert atomic await critical if let loop noncritical parallel receive \
    release request select send skip while";

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Result<Vec<Statement>> {
        self.expect("{")?;
        self.until_brace(Self::statement)
    }

    /// Whether the next word starts the target of an assignment, even if it is a keyword.
    pub(super) fn at_assignment(&self) -> bool {
        [":=", "[", ".", "="].contains(&self.ahead(1).text)
            && !self.at("await")
            && !self.at("assert")
    }

    pub(super) fn statement(&mut self) -> Result<Statement> {
        let mut labels = Vec::new();
        while self.is_word(0) && self.ahead(1).text == ":" {
            labels.push(self.closed(":", Self::word)?);
        }
        let urgency = (self.at("urgent") && !self.at_assignment()).then(|| self.advance().span);
        let start = self.peek().span;
        let is_assignment = self.at("(") || self.at_assignment();
        let kind = if is_assignment { self.assignment()? } else { self.keyword_statement()? };
        let span = self.since(start);
        use StatementKind::*;
        if !matches!(kind, If(..) | While(..) | Loop(_) | Select(_) | Parallel(_) | Atomic(_)) {
            self.expect(";")?;
        }
        Ok(Statement { labels, urgency, kind, span })
    }

    fn keyword_statement(&mut self) -> Result<StatementKind> {
        use StatementKind::*;
        if ["var", "clock", "continuous", "flow", "progress"].iter().any(|word| self.at(word)) {
            let help = "a process declares its variables before its statements";
            return Err(self.expected("a statement").with_help(help));
        } else if !KEYWORDS.split(' ').any(|word| self.at(word)) {
            return Err(self.expected_keyword("a statement", KEYWORDS));
        }
        Ok(match self.advance().text {
            "let" => Let(self.closed("=", Self::name)?, self.term()?),
            "skip" | "critical" => Skip,
            "noncritical" => Noncritical,
            "await" => Await(self.term()?),
            "assert" => Assert(self.term()?),
            "request" => Request(self.term()?),
            "release" => Release(self.term()?),
            "send" => Send { channel: self.channel()?, message: self.closed(")", Self::term)? },
            "receive" => {
                Receive { channel: self.channel()?, target: self.closed(")", Self::term)? }
            }
            "if" => {
                let (condition, then) = (self.term()?, self.block()?);
                let otherwise = self.after("else", |parser| match parser.at("if") {
                    true => Ok(vec![parser.nested(Self::statement)?]),
                    false => parser.block(),
                })?;
                If(condition, then, otherwise.unwrap_or_default())
            }
            "while" => While(self.term()?, self.block()?),
            "loop" => Loop(self.filled_block()?),
            "select" => Select(self.separated("or", Self::filled_block)?),
            "parallel" => Parallel(self.separated("and", Self::block)?),
            _ => Atomic(self.block()?),
        })
    }

    fn filled_block(&mut self) -> Result<Vec<Statement>> {
        let (start, block) = (self.peek().span, self.block()?);
        if block.is_empty() {
            let error = Diagnostic::at(self.since(start), "this block needs a statement");
            return Err(error.with_help("`skip;` does nothing"));
        }
        Ok(block)
    }

    /// Up to and including the `(` of the message.
    fn channel(&mut self) -> Result<Term> {
        self.closed("(", Self::target)
    }

    fn assignment(&mut self) -> Result<StatementKind> {
        let value = |it: &mut Self| if it.eat("*") { Ok(None) } else { it.term().map(Some) };
        let start = self.peek().span;
        if !self.eat("(") {
            let target = self.closed(":=", Self::target)?;
            return Ok(StatementKind::Assign(vec![(target, value(self)?)]));
        }
        let targets = self.list(")", Self::target)?;
        self.expect(":=")?;
        self.expect("(")?;
        let values = self.list(")", value)?;
        if targets.len() != values.len() {
            let targets = spelling::count(targets.len(), "target");
            let message =
                format!("{targets} cannot take {}", spelling::count(values.len(), "value"));
            return Err(Diagnostic::at(self.since(start), message));
        }
        Ok(StatementKind::Assign(targets.into_iter().zip(values).collect()))
    }
}
