//! Statements and sequences of them.

use hence_logic::Diagnostic;

use super::{Mode, Parser};
use crate::promela::Result;
use crate::promela::syntax::{
    Block, BlockKind, Choice, For, Iteration, Operation, Phrase, Range, Reference, Select,
    Sequence, Simple, Statement,
};
use crate::promela::token::Kind;

const STATEMENT_WORDS: [&str; 15] = [
    "assert",
    "atomic",
    "break",
    "d_step",
    "do",
    "else",
    "for",
    "goto",
    "if",
    "printf",
    "printm",
    "run",
    "select",
    "set_priority",
    "skip",
];

impl Parser<'_> {
    pub(super) fn braced_sequence(&mut self) -> Result<Sequence> {
        self.enclosed("{", "}", Self::sequence)
    }

    fn sequence(&mut self) -> Result<Sequence> {
        let mut sequence = Vec::new();
        loop {
            while self.eat(";") || self.eat("->") {}
            if self.at_sequence_end() {
                return Ok(sequence);
            }
            // A formula belongs to the whole model, wherever it is written.
            if self.at("ltl") {
                self.ltl_block()?;
                continue;
            }
            let start = self.position();
            sequence.push(self.step()?);
            let closed = matches!(&*self.previous().text, "}" | "fi" | "od" | "else")
                || matches!(sequence.last(), Some(Statement::Block(_)));
            if !(closed || self.at_separator() || self.peek().starts_line()) {
                return Err(self.missing_separator(start));
            }
        }
    }

    fn at_sequence_end(&self) -> bool {
        self.peek().kind == Kind::End || matches!(&*self.peek().text, "}" | "::" | "fi" | "od")
    }

    fn at_separator(&self) -> bool {
        self.at(";") || self.at("->") || self.at_sequence_end()
    }

    /// The error after a statement that began at the position `start`. If that is a lone name,
    /// it was probably meant as something else.
    fn missing_separator(&self, start: usize) -> Diagnostic {
        let meaning = match &*self.peek().text {
            "(" => "an inline",
            "{" => "a keyword",
            _ if self.at_name() => "a type",
            _ => return self.expected("`;`"),
        };
        match self.cursor.since(start) {
            [word] if word.kind == Kind::Word && !super::cursor::is_keyword(&word.text) => {
                let error = Diagnostic::at(word.span, format!("`{}` is not {meaning}", word.text));
                self.suggest_word(error, &word.text, &STATEMENT_WORDS)
            }
            _ => self.expected("`;`"),
        }
    }

    fn step(&mut self) -> Result<Statement> {
        let mut statement = self.nested(Self::statement)?;
        let depth = self.depth;
        while self.at("unless") {
            let keyword = self.peek().place;
            self.advance();
            self.depth += 1;
            let escape = Box::new(self.nested(Self::statement)?);
            statement = Statement::Unless { main: Box::new(statement), escape, keyword };
        }
        self.depth = depth;
        Ok(statement)
    }

    fn statement(&mut self) -> Result<Statement> {
        let (start, place) = (self.position(), self.peek().place);
        Ok(match &*self.peek().text {
            "if" => Statement::If(self.choice("fi")?),
            "do" => Statement::Do(self.choice("od")?),
            "{" => self.block(BlockKind::Plain)?,
            "atomic" => self.block(BlockKind::Atomic)?,
            "d_step" => self.block(BlockKind::DStep)?,
            "for" => self.for_loop()?,
            "select" => self.select()?,
            "return" => self.return_statement()?,
            "break" => {
                self.advance();
                Statement::Break(place)
            }
            "goto" => {
                self.advance();
                let label = self.name("a label")?;
                Statement::Goto(self.phrase_since(start, label))
            }
            "xr" | "xs" => {
                self.advance();
                Statement::Exclusive(self.list(Self::reference)?)
            }
            _ if self.at_label() => self.labelled()?,
            _ if self.at_inline_call() => self.inline_call(None)?,
            _ if self.at("typedef") || self.at("inline") || self.at_mtype_definition() => {
                let message =
                    format!("{} must be defined outside a process", self.peek().describe());
                return Err(Diagnostic::at(self.peek().span, message));
            }
            _ if self.at_declaration() => Statement::Declaration(self.declaration()?),
            _ => self.simple_statement()?,
        })
    }

    fn at_label(&self) -> bool {
        self.ahead(1).is(":")
            && self.at_name()
            && self.proctypes.get(&self.peek().text) != Some(&true)
    }

    fn labelled(&mut self) -> Result<Statement> {
        let label = self.word();
        self.advance();
        let statement = if self.at_separator() {
            let span = label.span;
            Statement::Simple(Phrase { value: Simple::skip(span), text: "skip".into(), span })
        } else {
            self.nested(Self::statement)?
        };
        Ok(Statement::Labelled(label, Box::new(statement)))
    }

    fn choice(&mut self, close: &str) -> Result<Choice> {
        let start = self.peek().place;
        self.advance();
        self.expect("::")?;
        let mut options = Vec::new();
        loop {
            if self.at_sequence_end() {
                return Err(self.expected("a statement"));
            }
            options.push(self.sequence()?);
            if self.eat(close) {
                return Ok(Choice { options, start, end: self.previous().place });
            }
            if !self.eat("::") {
                return Err(self.expected(&format!("`::` or `{close}`")));
            }
        }
    }

    fn block(&mut self, kind: BlockKind) -> Result<Statement> {
        let start = self.peek().place;
        if kind != BlockKind::Plain {
            self.advance();
        }
        Ok(Statement::Block(Block { kind, body: self.braced_sequence()?, start }))
    }

    fn for_loop(&mut self) -> Result<Statement> {
        let start = self.position();
        self.advance();
        let (index, over) = self.enclosed("(", ")", |parser| {
            let index = parser.phrase(Self::reference)?;
            if parser.eat("in") {
                return Ok((index, Iteration::Members(parser.phrase(Self::reference)?)));
            }
            Ok((index, Iteration::Range(parser.range()?)))
        })?;
        let head = self.span_since(start);
        self.eat(";");
        Ok(Statement::For(Box::new(For { index, over, body: self.braced_sequence()?, head })))
    }

    fn select(&mut self) -> Result<Statement> {
        let start = self.position();
        self.advance();
        let (target, range) = self
            .enclosed("(", ")", |parser| Ok((parser.phrase(Self::reference)?, parser.range()?)))?;
        let plain = match self.cursor.since(start) {
            [_, _, name, _, low, _, high, _] => {
                self.calls.is_empty()
                    && !name.text.contains('_')
                    && [low.kind, high.kind] == [Kind::Number; 2]
            }
            _ => false,
        };
        let span = self.span_since(start);
        Ok(Statement::Select(Box::new(Select { target, range, plain, span })))
    }

    fn range(&mut self) -> Result<Range> {
        self.expect(":")?;
        let low = self.phrase(Self::expression)?;
        self.expect("..")?;
        Ok(Range { low, high: self.phrase(Self::expression)? })
    }

    fn simple_statement(&mut self) -> Result<Statement> {
        let start = self.position();
        let simple = if self.eat("else") {
            Simple::Else
        } else if self.eat("assert") {
            Simple::Assert(self.expression()?)
        } else if self.eat("printf") {
            self.enclosed("(", ")", Self::print)?
        } else if self.eat("printm") {
            let arguments = vec![self.enclosed("(", ")", Self::expression)?];
            Simple::Print { format: "%e".into(), arguments }
        } else if self.eat("set_priority") {
            self.enclosed("(", ")", |parser| {
                let process = parser.expression()?;
                parser.expect(",")?;
                Ok(Simple::SetPriority { process, priority: parser.expression()? })
            })?
        } else {
            let expression = self.expression()?;
            if let Operation::Reference(target) = &*expression.kind
                && self.mode == Mode::Claim
                && (self.at("=") || self.at("++") || self.at("--"))
            {
                let name = target.parts[0].name.text.clone();
                self.monitors.note_assignment(self.processes.len(), name);
            }
            match *expression.kind {
                Operation::Reference(target) if self.at("=") => {
                    return self.assignment(start, target);
                }
                Operation::Reference(subject) => self.operation_on(subject)?,
                _ => Simple::Condition(expression),
            }
        };
        Ok(Statement::Simple(self.phrase_since(start, simple)))
    }

    fn print(&mut self) -> Result<Simple> {
        if self.peek().kind != Kind::String {
            return Err(self.expected("a string"));
        }
        let mut format = String::new();
        while self.peek().kind == Kind::String {
            let quoted = &self.peek().text;
            format += &quoted[1..quoted.len() - 1];
            self.advance();
        }
        let arguments = if self.eat(",") { self.list(Self::expression)? } else { Vec::new() };
        Ok(Simple::Print { format, arguments })
    }

    fn assignment(&mut self, start: usize, target: Reference) -> Result<Statement> {
        self.advance();
        if self.at_inline_call() {
            return self.inline_call(Some(target));
        }
        let value = self.expression()?;
        Ok(Statement::Simple(self.phrase_since(start, Simple::Assign(target, value))))
    }

    /// The rest of a statement that starts with a variable or a channel.
    fn operation_on(&mut self, subject: Reference) -> Result<Simple> {
        if self.eat("++") {
            Ok(Simple::step(&subject, 1))
        } else if self.eat("--") {
            Ok(Simple::step(&subject, -1))
        } else if self.continues_with("!") || self.continues_with("!!") {
            let sorted = self.at("!!");
            self.advance();
            let mut values = self.list(Self::expression)?;
            if self.continues_with("(") {
                values.extend(self.arguments(Self::expression)?);
            }
            Ok(Simple::Send { channel: subject, values, sorted })
        } else if self.at("?") || self.at("??") {
            let keeps = self.ahead(1).is("<");
            Ok(Simple::Receive { receive: self.receive(subject)?, keeps })
        } else {
            Ok(Simple::Condition(subject.to_expression()))
        }
    }
}
