//! Tokens to a syntax tree, by recursive descent. This file reads the top level.

mod cursor;
mod declarations;
mod expressions;
mod formulas;
mod inlines;
mod monitors;
mod statements;

use std::rc::Rc;

use hence_logic::{Diagnostic, Sources};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use super::preprocess::Preprocessed;
use super::syntax::{Expression, Global, LtlBlock, Model, Name, Process, Role};
use super::token::{Kind, Token};
use cursor::Cursor;
use inlines::{Call, Inline};
use monitors::Monitors;

/// The words that start something at the top level, types aside.
const UNIT_WORDS: [&str; 10] = [
    "active",
    "proctype",
    "D_proctype",
    "init",
    "never",
    "trace",
    "notrace",
    "ltl",
    "inline",
    "typedef",
];

pub fn run(input: Preprocessed, sources: &mut Sources) -> Result<Model> {
    let lists = [Some(&input.model), input.ltl.as_ref(), input.invariant.as_ref()];
    let propositions = input.automaton.iter().flat_map(|automaton| &automaton.propositions);
    let tokens = lists.into_iter().flatten().chain(propositions).flatten();
    let mentions_last = tokens.clone().any(|token| token.is("_last"));
    let monitors = Monitors::new(tokens);
    let mut parser = Parser::new(input.model, input.spent, monitors, sources);
    while parser.peek().kind != Kind::End {
        parser.unit()?;
    }
    let end = parser.peek().span;
    // Formulas come last, because a declaration further down can turn an operator into a name.
    let mut formulas = Vec::new();
    for (name, tokens) in std::mem::take(&mut parser.ltl_blocks) {
        formulas.push(LtlBlock { name, formula: parser.formula_in(tokens)? });
    }
    let ltl_option = input.ltl.map(|tokens| parser.formula_in(tokens)).transpose()?;
    let invariant_option = input.invariant.map(|tokens| parser.formula_in(tokens)).transpose()?;
    let automaton = input.automaton.map(|it| it.try_map(|tokens| parser.formula_in(tokens)));
    let automaton_option = automaton.transpose()?;
    let Parser { mut globals, mut processes, remote_labels, monitors, .. } = parser;
    monitors.localise(&mut globals, &mut processes);
    Ok(Model {
        globals,
        processes,
        formulas,
        ltl_option,
        invariant_option,
        automaton_option,
        remote_labels,
        mentions_last,
        end,
    })
}

/// What kind of text is being read.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Process,
    Claim,
    Formula,
}

struct Parser<'a> {
    sources: &'a mut Sources,
    cursor: Cursor,
    mode: Mode,
    /// Whether a line break can stand for `;` here.
    lines_separate: bool,
    depth: usize,
    /// How much of the limit on tokens is used up.
    spent: usize,
    typedefs: FxHashSet<Rc<str>>,
    /// Each proctype of the model, and whether its declaration has been reached.
    proctypes: FxHashMap<Rc<str>, bool>,
    /// The global variables and mtype names.
    global_names: FxHashSet<Rc<str>>,
    inlines: FxHashMap<Rc<str>, Rc<Inline>>,
    /// The inlines that are being expanded, outermost first.
    calls: Vec<Call>,
    ltl_blocks: Vec<(Option<Name>, Vec<Token>)>,
    globals: Vec<Global>,
    processes: Vec<Process>,
    remote_labels: Vec<(Name, Name)>,
    monitors: Monitors,
}

impl<'a> Parser<'a> {
    fn new(tokens: Vec<Token>, spent: usize, monitors: Monitors, sources: &'a mut Sources) -> Self {
        let headings =
            tokens.windows(2).filter(|pair| pair[0].is("proctype") || pair[0].is("D_proctype"));
        Self {
            sources,
            proctypes: headings.map(|pair| (pair[1].text.clone(), false)).collect(),
            cursor: Cursor::new(tokens),
            mode: Mode::Process,
            lines_separate: false,
            depth: 0,
            spent,
            typedefs: FxHashSet::default(),
            global_names: FxHashSet::default(),
            inlines: FxHashMap::default(),
            calls: Vec::new(),
            ltl_blocks: Vec::new(),
            globals: Vec::new(),
            processes: Vec::new(),
            remote_labels: Vec::new(),
            monitors,
        }
    }

    fn unit(&mut self) -> Result<()> {
        self.mode = Mode::Process;
        match &*self.peek().text {
            ";" | "->" => self.advance(),
            "active" | "proctype" | "D_proctype" => self.proctype()?,
            "init" => self.init()?,
            "never" => self.claim(Role::Never)?,
            "trace" => self.claim(Role::Trace)?,
            "notrace" => self.claim(Role::NoTrace)?,
            "ltl" => self.ltl_block()?,
            "inline" => self.inline_definition()?,
            "typedef" => self.typedef()?,
            _ if self.at_mtype_definition() => self.mtype_definition()?,
            _ if self.at_declaration() => {
                let declaration = self.declaration()?;
                let declarators = declaration.declarators.iter();
                self.global_names.extend(declarators.map(|each| each.value.name.text.clone()));
                self.globals.push(Global::Variables(declaration));
            }
            _ => {
                let error = self.expected("a declaration, a process or a claim");
                return Err(self.suggest_word(error, &self.peek().text, &UNIT_WORDS));
            }
        }
        Ok(())
    }

    fn proctype(&mut self) -> Result<()> {
        let start = self.peek().span;
        let active = match self.eat("active") {
            false => None,
            true if self.at("[") => Some(self.enclosed("[", "]", Self::expression)?),
            true => Some(Expression::number(1, start)),
        };
        let deterministic = self.eat("D_proctype");
        if !deterministic {
            self.expect("proctype")?;
        }
        let name = self.name("the name of a proctype")?;
        if self.proctypes.insert(name.text.clone(), true) == Some(true) {
            return Err(Diagnostic::at(name.span, format!("`{}` is declared twice", name.text)));
        }
        let parameters = self.enclosed("(", ")", |parser| parser.declarations(")"))?;
        let priority = self.priority()?;
        let provided = self.eat("provided").then(|| self.enclosed("(", ")", Self::expression));
        let provided = provided.transpose()?;
        let process = self.process(Role::Process, name)?;
        self.processes.push(Process {
            active,
            deterministic,
            parameters,
            priority,
            provided,
            ..process
        });
        Ok(())
    }

    fn init(&mut self) -> Result<()> {
        let name = self.word();
        let active = Some(Expression::number(1, name.span));
        let priority = self.priority()?;
        let process = self.process(Role::Process, name)?;
        self.processes.push(Process { active, priority, ..process });
        Ok(())
    }

    fn claim(&mut self, role: Role) -> Result<()> {
        let keyword = self.word();
        let name = if self.at_name() { self.word() } else { keyword };
        self.mode = Mode::Claim;
        let start = self.position();
        let claim = self.process(role, name)?;
        if role == Role::Never {
            self.monitors.note_claim(self.processes.len(), self.cursor.since(start));
        }
        self.processes.push(claim);
        Ok(())
    }

    /// Reads a body, and leaves the heading empty.
    fn process(&mut self, role: Role, name: Name) -> Result<Process> {
        let body = self.braced_sequence()?;
        Ok(Process {
            role,
            name,
            active: None,
            deterministic: false,
            parameters: Vec::new(),
            priority: None,
            provided: None,
            body,
            end: self.previous().place,
        })
    }

    fn ltl_block(&mut self) -> Result<()> {
        self.advance();
        let name = self.at_name().then(|| self.word());
        let mut tokens = self.braced_tokens()?.split_off(1);
        tokens.pop();
        tokens.push(Token { kind: Kind::End, ..self.previous().clone() });
        self.ltl_blocks.push((name, tokens));
        Ok(())
    }
}
