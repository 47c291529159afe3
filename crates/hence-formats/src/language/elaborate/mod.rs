//! Syntax to [`System`]. Types are checked as the terms are built.
//!
//! All that is finite becomes scalar variables, finite choices and conjunctions, so that a finite
//! model needs no solver. `values` says how.

mod bounds;
mod declarations;
mod faults;
mod foreign;
mod formulas;
mod goals;
mod members;
mod names;
mod parts;
mod proofs;
mod scripts;
mod start;
mod steps;
mod terms;
mod values;
mod variables;

use hence_logic::fol::{CompoundId, Expr, Exprs};
use hence_logic::{Diagnostic, FileId, Sources, Span};
use hence_model::system::abstraction::Operations;
use hence_model::system::hierarchy::{Focus, Hierarchy, Lens, Plan, Question, Subject};
use hence_model::system::script::Quotation;
use hence_model::system::timing::Dynamics;
use hence_model::system::{Command, Failure, System, VariableId};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::question::Asked;
use super::top::{Top, Values};
use super::{limits, parse};
use crate::LoadedSystem;
use crate::words::WordFunctions;
use bounds::Bounds;
use names::{Meaning, Scope, distinct};
use parts::Survey;
use values::Type;
use variables::Variable;

/// The texts of `--ltl` and `--invariant`, the questions of `hence sat` and `hence prove`, and what is switched off.
#[derive(Clone, Copy, Default)]
pub struct Given<'a> {
    pub ltl: Option<FileId>,
    pub invariant: Option<FileId>,
    pub consistency: bool,
    pub without: &'a [String],
    pub asked: Option<&'a Asked>,
    pub focus: Option<&'a Focus>,
}

/// Adds to `base`, which is the foreign model, or else empty.
pub fn run(
    top: &Top,
    values: &Values,
    given: Given,
    base: LoadedSystem,
    sources: &Sources,
) -> super::Result<LoadedSystem> {
    let whole = Subject { system: top.name.text.clone(), ..Subject::default() };
    let focus = &given.focus.cloned().unwrap_or(Focus::new(whole, Lens::Whole));
    let system = Reading { top, values, given, sources }.system(focus, base.system);
    Ok(LoadedSystem { system: system.map_err(|it| it.diagnostic)?, warnings: base.warnings })
}

/// All that is the same for each focus.
#[derive(Clone, Copy)]
struct Reading<'a> {
    top: &'a Top<'a>,
    values: &'a Values,
    given: Given<'a>,
    sources: &'a Sources,
}

impl Reading<'_> {
    fn build(self, focus: &Focus, survey: &Survey, base: System) -> Result<System> {
        let (Self { given, sources, .. }, exprs) = (self, base.exprs.clone());
        let mut elaborator = Elaborator::new(&exprs, self, focus, survey, base);
        elaborator.behaviour()?;
        // A name of the model is never a temporal operator.
        let is_name = |word: &str| elaborator.is_name(word);
        let ltl = given.ltl.map(|file| parse::option(sources, file, Some(&is_name))).transpose()?;
        let invariant = given.invariant.map(|it| parse::option(sources, it, None)).transpose()?;
        elaborator.goals(ltl.as_ref(), invariant.as_ref())?;
        if given.consistency {
            elaborator.consistency();
        }
        if let Some(asked) = given.asked {
            elaborator.system.question = elaborator.question(asked)?;
        }
        let (mut hierarchy, System { hierarchy: imported, book, .. }) =
            (elaborator.hierarchy, &elaborator.system);
        // An imported model has its own say on which of its goals are checked, and how.
        hierarchy
            .optional
            .extend(imported.optional.iter().filter(|it| !book.proofs.contains_key(*it)).cloned());
        for (name, plan) in &imported.plans {
            let own = hierarchy.plans.entry(name.clone());
            let questions =
                plan.questions.iter().map(|it| Question { focus: focus.clone(), ..it.clone() });
            own.or_insert(Plan { questions: questions.collect(), ..*plan });
        }
        Ok(System { hierarchy: hierarchy.into(), ..elaborator.system })
    }
}

type Result<T> = std::result::Result<T, Refusal>;

struct Refusal {
    diagnostic: Diagnostic,
    cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    Mistake,
    /// A temporal operator, where a value was asked for.
    Temporal,
    /// A property with this is left open, and the others are still checked.
    Unsupported,
}

impl From<Diagnostic> for Refusal {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, cause: Cause::Mistake }
    }
}

fn refuse<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::at(span, message).into())
}

fn refuse_with<T>(span: Span, message: impl Into<String>, help: impl Into<String>) -> Result<T> {
    Err(Diagnostic::at(span, message).with_help(help).into())
}

fn unsupported<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Refusal { diagnostic: Diagnostic::at(span, message), cause: Cause::Unsupported })
}

struct Elaborator<'a> {
    exprs: &'a Exprs,
    sources: &'a Sources,
    system: System,
    bounds: Bounds<'a>,

    top: &'a Top<'a>,
    values: &'a Values,
    focus: &'a Focus,
    survey: &'a Survey,
    hierarchy: Hierarchy,
    /// The system in focus, and then its parts.
    modules: Vec<parts::Module<'a>>,
    /// The one whose text is being read.
    module: usize,
    wiring: parts::Wiring<'a>,

    /// Those of the file, which every module starts with.
    globals: FxHashMap<String, Meaning<'a>>,
    /// Those of the current module.
    names: FxHashMap<String, Meaning<'a>>,
    types: FxHashMap<String, Type>,
    variables: Vec<Variable>,
    processes: Vec<steps::Process<'a>>,
    /// The variable of the system that each symbol and each next value belongs to.
    ids: FxHashMap<Expr, VariableId>,
    cell_names: FxHashSet<String>,
    is_foreign: bool,
    /// How many variables that model has.
    inherited: usize,
    /// The axioms and lemmas that are switched off.
    without: &'a [String],
    operations: Operations,
    /// Once the behaviour has been read: the variables of the system by their cell names.
    cells: Option<FxHashMap<String, Expr>>,
    undeclared: Option<scripts::Undeclared>,
    quotations: Option<Vec<Quotation>>,

    /// By their modules and places.
    abbreviations: FxHashMap<(usize, Span), terms::Abbreviation>,
    some_values: FxHashMap<CompoundId, Expr>,
    /// Of data that has fields and is not recursive, by its name.
    first_layouts: FxHashMap<String, Vec<values::Cell>>,
    words: WordFunctions,

    /// What is being built: the start while things are declared, and then each step in turn.
    step: steps::Step,
    environment: steps::Environment,
    /// Of a clocked system.
    dynamics: Option<Dynamics>,
    master_clock: Option<VariableId>,
    /// Those of `assertions`, by their guards and places.
    failures: IndexMap<(Expr, Span), Failure>,
    /// The steps of all modules, until they are put together.
    pieces: Vec<steps::Piece>,
    /// For each transition of the system.
    takers: Vec<steps::Takers>,
    /// For each step but idling, a command that can be taken where the step is enabled.
    enabling: Vec<Command>,
    /// The transitions of the actions, and of the statements of processes.
    moves: Vec<steps::Move>,
    /// Why no temporal property can be stated.
    obstacle: Option<String>,
    branches: Vec<formulas::Branch>,

    /// Whether terms may look at other moments of the run.
    in_formula: bool,
    /// The last prime that was met.
    primed: Option<Span>,
    depth: usize,
    /// How often the enclosing quantifiers and loops repeat the current term.
    copies: usize,
    work: usize,
}

impl<'a> Elaborator<'a> {
    fn new(
        exprs: &'a Exprs,
        reading: Reading<'a>,
        focus: &'a Focus,
        survey: &'a Survey,
        system: System,
    ) -> Self {
        let Reading { top, values, given, sources } = reading;
        let nat = Type::Int(Some(exprs.int(0)), None);
        let types =
            [("bool", Type::Bool), ("int", values::INT), ("nat", nat), ("real", Type::Real)];
        Self {
            exprs,
            sources,
            system,
            bounds: Bounds::new(exprs),
            top,
            values,
            focus,
            survey,
            hierarchy: Hierarchy::default(),
            modules: vec![parts::Module::of(top)],
            module: 0,
            wiring: parts::Wiring::default(),
            globals: FxHashMap::default(),
            names: FxHashMap::default(),
            types: types.into_iter().map(|(name, ty)| (name.into(), ty)).collect(),
            variables: Vec::new(),
            processes: Vec::new(),
            ids: FxHashMap::default(),
            cell_names: FxHashSet::default(),
            is_foreign: false,
            inherited: 0,
            without: given.without,
            operations: Operations::default(),
            cells: None,
            undeclared: None,
            quotations: None,
            abbreviations: FxHashMap::default(),
            some_values: FxHashMap::default(),
            first_layouts: FxHashMap::default(),
            words: WordFunctions::default(),
            step: steps::Step::default(),
            environment: steps::Environment::default(),
            dynamics: None,
            master_clock: None,
            failures: IndexMap::new(),
            pieces: Vec::new(),
            takers: Vec::new(),
            enabling: Vec::new(),
            moves: Vec::new(),
            obstacle: None,
            branches: Vec::new(),
            in_formula: false,
            primed: None,
            depth: 0,
            copies: 1,
            work: 0,
        }
    }

    fn spend(&mut self, work: usize, span: Span) -> Result<()> {
        self.work += work;
        Ok(limits::WORK.check(self.work, span)?)
    }

    /// One level deeper in the text, with abbreviations written out.
    fn nested<T>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(1, span)?;
        limits::NESTING.check(self.depth / 2, span)?;
        self.depth += 1;
        let result = build(self);
        self.depth -= 1;
        result
    }
}
