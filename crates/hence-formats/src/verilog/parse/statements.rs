//! Statements.

use hence_logic::{Diagnostic, Span};

use super::terms::binary;
use super::{Cursor, Node, Parser};
use crate::verilog::lexer::Kind;
use crate::verilog::syntax::{
    Assertion, Block, CaseKind, Control, Declaration, DeclarationKind, Item, Loop, Name, Role,
    Statement, StatementKind, Term, Test,
};
use crate::verilog::{Result, refuse, unsupported};

const STATEMENTS: [&str; 3] = ["Statement", "StatementOrNull", "FunctionStatementOrNull"];

impl Parser<'_> {
    /// The one that is right under `node`.
    pub(super) fn body(&mut self, node: &Node) -> Statement {
        self.statement(node.nearest(&STATEMENTS)[0])
    }

    fn statement(&mut self, node: &Node) -> Statement {
        let span = self.cursor(node).span();
        if node.kind != "Statement" {
            let inner = node.nearest(&["Statement"]).first().map(|it| self.statement(it));
            return inner.unwrap_or_else(|| Statement::block(Vec::new(), Vec::new(), span));
        }
        let (mut cursor, inner) = (self.cursor(node), &node.part("StatementItem").children[0]);
        let read = cursor.label().and_then(|label| match &*inner.kind {
            "ProceduralAssertionStatement" => self.assertion(node, false),
            "SeqBlock" => Ok(StatementKind::Block(self.block(inner, label)?)),
            _ => {
                let statements = vec![Statement::new(self.unlabelled(inner, cursor)?, span)];
                Ok(match label {
                    None => *statements.into_iter().next().expect("there is one").kind,
                    name => StatementKind::Block(Block { name, items: Vec::new(), statements }),
                })
            }
        });
        Statement::new(read.unwrap_or_else(StatementKind::Refused), span)
    }

    fn unlabelled(&mut self, node: &Node, mut cursor: Cursor) -> Result<StatementKind> {
        cursor.eat_any(&["unique", "unique0", "priority"]);
        Ok(match &*node.kind {
            "ConditionalStatement" => {
                let (mut arms, mut condition) = (Vec::new(), None);
                for part in node.nearest(&["CondPredicate", "StatementOrNull"]) {
                    match &*part.kind {
                        "CondPredicate" => condition = Some(self.term(part)?),
                        _ => arms.push((condition.take(), self.statement(part))),
                    }
                }
                StatementKind::If(arms)
            }
            "CaseStatement" => self.case(node, cursor)?,
            "LoopStatement" => {
                let body = self.body(node);
                cursor.repetition_of(body, node.nearest(&STATEMENTS)[0].tokens.end)?
            }
            "ProceduralTimingControlStatement" => {
                let control = self.cursor(&node.children[0]).all_of(Cursor::control)?;
                StatementKind::Controlled(control, self.body(node))
            }
            "WaitStatement" if cursor.eat("wait") => StatementKind::Controlled(
                Control::Wait(cursor.within("(", Cursor::term, ")")?),
                self.body(node),
            ),
            "ParBlock"
            | "ProceduralContinuousAssignment"
            | "WaitStatement"
            | "RandsequenceStatement"
            | "RandcaseStatement"
            | "ExpectPropertyStatement" => return Err(cursor.unsupported()),
            _ => cursor.all_of(Cursor::simple_statement)?,
        })
    }

    fn case(&mut self, node: &Node, mut cursor: Cursor) -> Result<StatementKind> {
        let (word, subject) = (&*cursor.advance()?.text, cursor.within("(", Cursor::term, ")")?);
        let kind = match word {
            _ if cursor.is_at("matches") => return Err(cursor.unsupported()),
            _ if cursor.is_at("inside") => CaseKind::Inside,
            "casez" => CaseKind::WithoutZ,
            "casex" => CaseKind::WithoutUnknown,
            _ => CaseKind::Exact,
        };
        let arms = node.nearest(&["CaseItem", "CaseInsideItem"]).into_iter();
        let arms = arms.map(|arm| Ok((self.cursor(arm).labels()?, self.body(arm))));
        Ok(StatementKind::Case { kind, subject, arms: arms.collect::<Result<_>>()? })
    }

    /// The declarations and statements of a block, a function or a task.
    pub(super) fn contents(&mut self, node: &Node) -> Result<Block> {
        let mut block = Block { name: None, items: Vec::new(), statements: Vec::new() };
        for part in node
            .nearest(&[&["BlockItemDeclaration", "TfPortDeclaration"][..], &STATEMENTS].concat())
        {
            let cursor = self.cursor(part);
            if STATEMENTS.contains(&&*part.kind) {
                block.statements.push(self.statement(part));
            } else if cursor.is_at_declaration() || cursor.is_ahead(0, &["import", "let"]) {
                block.items.extend(self.declaration(part)?);
            } else {
                // The grammar takes `x = 1;` for a declaration whose type is implicit.
                let (span, kind) = (cursor.span(), cursor.all_of(Cursor::simple_statement));
                block
                    .statements
                    .push(Statement::new(kind.unwrap_or_else(StatementKind::Refused), span));
            }
        }
        Ok(block)
    }

    fn block(&mut self, node: &Node, label: Option<Name>) -> Result<Block> {
        let (mut cursor, block) = (self.cursor(node), self.contents(node)?);
        cursor.advance()?;
        let mut name = cursor.after(":", Cursor::name)?.or(label);
        if name.is_none() && !block.items.is_empty() {
            // So that a testbench can reach its variables.
            let text = format!("unnamed{}", node.tokens.start);
            self.text
                .edits
                .borrow_mut()
                .replace(node.tokens.start..cursor.at, &format!("begin : {text}"));
            name = Some(Name { text: text.into(), span: cursor.since(node.tokens.start) });
        }
        Ok(Block { name, ..block })
    }

    /// With its label. Where it `is_item`, it stands outside any process.
    pub(super) fn assertion(&mut self, node: &Node, is_item: bool) -> Result<StatementKind> {
        let mut cursor = self.cursor(node);
        let (label, start) = (cursor.label()?, cursor.at);
        let role = match cursor.eat_any(&["assert", "assume", "restrict", "cover"]) {
            Some("assert") => Role::Assert,
            Some("cover") => Role::Cover,
            Some(_) => Role::Assume,
            None => return Err(cursor.expected("an assertion")),
        };
        let is_concurrent = cursor.eat_any(&["property", "sequence"]).is_some();
        let is_deferred = cursor.after("#", Cursor::delay)?.is_some() || cursor.eat("final");
        let open = cursor.at;
        let body = cursor.within("(", Cursor::property, ")")?;
        let mut edits = self.text.edits.borrow_mut();
        if is_item || is_concurrent || role != Role::Assert {
            edits.replace(node.tokens.clone(), if is_item { "" } else { "begin end" });
        } else {
            let line = self.text.sources.position(cursor.since(start)).line;
            edits.replace(node.tokens.start..open, "begin if (`IMMEDIATE && !");
            edits.replace(
                cursor.at..cursor.end,
                &format!(") $display(\"FAILED: the assertion at line {line}\"); end"),
            );
        }
        cursor.require_only_messages()?;
        Ok(StatementKind::Assertion(Assertion { label, role, is_concurrent, is_deferred, body }))
    }
}

impl Cursor<'_> {
    /// For the word that comes next.
    pub(super) fn unsupported(&self) -> Diagnostic {
        let token = &self.text.tokens[self.at];
        unsupported(token.span, &format!("`{}`", token.text))
    }

    fn label(&mut self) -> Result<Option<Name>> {
        let is_label = self.is_ahead(1, &[":"]) && !self.is_ahead(0, &["begin", "fork"]);
        is_label.then(|| self.name().inspect(|_| self.at += 1)).transpose()
    }

    /// Of an arm of a `case`.
    pub(super) fn labels(&mut self) -> Result<Vec<Term>> {
        if self.is_at("default") { Ok(Vec::new()) } else { self.list(Self::member) }
    }

    /// The action of an assertion is left out, which is right only if it changes nothing.
    fn require_only_messages(&mut self) -> Result<()> {
        let mut has_failed = false;
        while let Some(token) = self.peek(0) {
            self.at += 1;
            has_failed |= token.is("else");
            if !has_failed && token.is_any(&["$error", "$fatal"]) {
                return refuse(token.span, "only the `else` of an assertion can report an error");
            }
            if token.kind != Kind::System && !token.is_any(&["else", "begin", "end", ";"]) {
                return refuse(
                    token.span,
                    "the action of an assertion can only print a message or stop",
                );
            }
            if self.is_at("(") {
                self.skip_brackets()?;
            }
        }
        Ok(())
    }

    fn control(&mut self) -> Result<Control> {
        if self.eat("#") {
            return Ok(Control::Delay(self.delay()?));
        }
        self.expect("@")?;
        if self.is_at("*") || self.is_ahead(1, &["*"]) && self.is_at("(") {
            return self.skip_brackets().map(|()| Control::Reads);
        }
        Ok(Control::Events(self.events()?))
    }

    fn simple_statement(&mut self) -> Result<StatementKind> {
        let kind = match self.eat_any(&["return", "break", "continue", "disable", "->", "void"]) {
            Some("return") => {
                StatementKind::Return((!self.is_at(";")).then(|| self.term()).transpose()?)
            }
            Some("break") => StatementKind::Break,
            Some("continue") => StatementKind::Continue,
            Some("disable") => StatementKind::Disable(self.name()?),
            Some("->") => StatementKind::Trigger(self.selection()?),
            Some(_) => StatementKind::Call(self.expect("'").and_then(|()| self.primary())?),
            None => *self.assignment()?.kind,
        };
        self.expect(";").map(|()| kind)
    }

    /// Or a call.
    pub(super) fn assignment(&mut self) -> Result<Statement> {
        const UPDATES: [&str; 12] =
            ["+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "<<<=", ">>>="];
        let (start, before) = (self.at, self.eat_any(&["++", "--"]));
        let target = self.selection()?;
        let (mut is_blocking, mut control) = (true, None);
        let value = if let Some(sign) = before.or_else(|| self.eat_any(&["++", "--"])) {
            binary(&sign[1..], target.clone(), Term::integer(1, target.span), self.since(start))
        } else if let Some(sign) = self.eat_any(&UPDATES) {
            binary(&sign[..sign.len() - 1], target.clone(), self.term()?, self.since(start))
        } else if let Some(sign) = self.eat_any(&["=", "<="]) {
            (is_blocking, control) =
                (sign == "=", self.is_ahead(0, &["#", "@"]).then(|| self.control()).transpose()?);
            self.term()?
        } else {
            return Ok(Statement::new(StatementKind::Call(target), self.since(start)));
        };
        Ok(Statement::new(
            StatementKind::Assign { target, value, is_blocking, control },
            self.since(start),
        ))
    }

    /// The head of a loop, whose `body` ends before the token `after`.
    fn repetition_of(&mut self, body: Statement, after: usize) -> Result<StatementKind> {
        let (start, condition) = (self.at, |it: &mut Self| it.within("(", Self::term, ")"));
        let test = match &*self.advance()?.text {
            "forever" => Test::Forever,
            "repeat" => Test::Count(condition(self)?),
            "while" => Test::Before(condition(self)?),
            "do" => {
                self.at = after + 1;
                Test::After(condition(self)?)
            }
            "foreach" => return self.foreach(body),
            _ => return self.for_loop(body, self.since(start)),
        };
        Ok(StatementKind::Loop(Loop { start: Vec::new(), test, step: Vec::new(), body }))
    }

    fn for_loop(&mut self, body: Statement, span: Span) -> Result<StatementKind> {
        let assignments = |it: &mut Self| {
            if it.is_ahead(0, &[";", ")"]) { Ok(Vec::new()) } else { it.list(Self::assignment) }
        };
        self.expect("(")?;
        let counters = if self.is_at_declaration() {
            self.declarations(DeclarationKind::Automatic)?
        } else {
            Vec::new()
        };
        let start = assignments(self)?;
        let test = self.within(
            ";",
            |it| Ok(if it.is_at(";") { Test::Forever } else { Test::Before(it.term()?) }),
            ";",
        )?;
        let inner = StatementKind::Loop(Loop { start, test, step: assignments(self)?, body });
        self.expect(")")?;
        let items = counters.into_iter().map(|it: Declaration| Item::Declaration(it)).collect();
        Ok(*Statement::block(items, vec![Statement::new(inner, span)], span).kind)
    }

    fn foreach(&mut self, body: Statement) -> Result<StatementKind> {
        self.expect("(")?;
        let open = (self.at..self.end).find(|&it| self.text.tokens[it].is("[")).unwrap_or(self.end);
        let array = Self { end: open, ..*self }.all_of(Self::selection)?;
        self.at = open;
        let counter = |it: &mut Self| (!it.is_ahead(0, &[",", "]"])).then(|| it.name()).transpose();
        let counters = self.within("[", |it| it.list(counter), "]")?;
        self.expect(")").map(|()| StatementKind::Foreach { array, counters, body })
    }
}
