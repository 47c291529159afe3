//! The syntax tree to a `Program`.
//!
//! Any process can name the labels and variables of any other, so there are two rounds. The first
//! declares all data and lays out the control flow of each body. The second makes terms and edges.

mod control;
mod data;
mod expressions;
mod initialisers;
mod names;
mod premises;
mod print;
mod processes;
mod properties;
mod references;
mod steps;
mod trace;
mod types;

use std::rc::Rc;

use hence_logic::Diagnostic;
use hence_model::{Program, TemplateId, VariableId};
use rustc_hash::FxHashMap;

use super::Result;
use super::syntax::{Global, Model, Role};
use initialisers::Initial;
use names::{Local, LocalScope, Meaning};
use processes::Proctype;
use types::Record;

pub fn run(model: &Model, warnings: &mut Vec<Diagnostic>) -> Result<Program> {
    let mut lowerer = Lowerer {
        model,
        warnings,
        program: Program::default(),
        context: Context::GLOBAL,
        globals: FxHashMap::default(),
        locals: Vec::new(),
        by_name: FxHashMap::default(),
        records: FxHashMap::default(),
        mtypes: FxHashMap::default(),
        proctypes: FxHashMap::default(),
        namesakes: FxHashMap::default(),
        constants: FxHashMap::default(),
        last: None,
        values: 0,
    };
    let initials = lowerer.declare_globals()?;
    let bodies = model.processes.iter().map(|process| lowerer.declare_process(process));
    let bodies = bodies.collect::<Result<Vec<_>>>()?;

    lowerer.context = Context::GLOBAL;
    lowerer.program.globals.setup = lowerer.setup(&initials)?;
    let mut marked = properties::Marked::default();
    let mut claims = Vec::new();
    for body in bodies {
        match (body.process.role, body.template) {
            (Role::Process, Some(template)) => {
                marked.add_process(&body.flow);
                lowerer.define_process(template, body)?;
            }
            (_, Some(template)) => {
                claims.push((body.process, template));
                lowerer.define_process(template, body)?;
            }
            (_, None) => lowerer.define_trace(body, &mut marked)?,
        }
    }
    lowerer.start_processes()?;
    lowerer.add_properties(&marked, &claims)?;
    Ok(lowerer.program)
}

struct Lowerer<'a> {
    model: &'a Model,
    warnings: &'a mut Vec<Diagnostic>,
    program: Program,
    context: Context,
    globals: FxHashMap<Rc<str>, Meaning>,
    /// The locals of all processes. Each links to the one that was visible before it.
    locals: Vec<Local>,
    /// Their indices, by name.
    by_name: FxHashMap<Rc<str>, Vec<usize>>,
    records: FxHashMap<Rc<str>, Rc<Record<'a>>>,
    /// The enumeration of each mtype, by its name if it has one.
    mtypes: FxHashMap<Option<Rc<str>>, usize>,
    proctypes: FxHashMap<Rc<str>, Proctype>,
    /// How many variables of each owner were given each name.
    namesakes: FxHashMap<(Option<TemplateId>, Rc<str>), usize>,
    /// The scalars that are initialised with a literal.
    constants: FxHashMap<VariableId, i64>,
    /// `_last`, if the model mentions it.
    last: Option<VariableId>,
    /// How much of the limit on values is used up.
    values: usize,
}

/// Where the piece of syntax that is being lowered stands.
#[derive(Clone, Copy)]
struct Context {
    /// `None` outside all bodies.
    role: Option<Role>,
    owner: Option<TemplateId>,
    scope: LocalScope,
    /// The step starts a process, and its `run` has not been met yet.
    awaits_run: bool,
    /// In a formula or a claim, which watch a run and are no part of it.
    observes: bool,
}

impl Context {
    const GLOBAL: Self =
        Self { role: None, owner: None, scope: None, awaits_run: false, observes: false };
}

impl<'a> Lowerer<'a> {
    fn declare_globals(&mut self) -> Result<Vec<Initial<'a>>> {
        let mut initials = Vec::new();
        for global in &self.model.globals {
            match global {
                Global::Mtype { set, members } => self.define_mtype(set.as_ref(), members)?,
                Global::Typedef { name, fields } => self.define_record(name, fields)?,
                Global::Variables(declaration) => {
                    for declarator in &declaration.declarators {
                        self.declare(&declaration.base, &declarator.value, &mut initials)?;
                    }
                }
            }
        }
        if self.model.mentions_last {
            self.last = Some(self.add_scalar("_last", types::BYTE, None, self.model.end));
        }
        Ok(initials)
    }
}
