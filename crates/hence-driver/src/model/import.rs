//! `import "file" as Name;`, for a file in another format.

use std::path::Path;
use std::time::Duration;

use hence_compile::Focus;
use hence_formats::verilog::Testbench;
use hence_formats::{LoadedSystem, ReadOptions};
use hence_logic::fol::Expr;
use hence_logic::{Diagnostic, Formula, Prefix, Sources};
use hence_model::system::{Claim, Command, Goal, System};
use hence_model::{Program, Requirement};
use hence_solvers::smt::Locator;

use super::read::read_system;
use super::sampling::Sampling;
use crate::lowering::Lowering;
use crate::{Error, Format, Limits};

/// For lowering an imported program and showing that it has a bounded number of processes, and
/// again for showing that its atomic sequences end.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Importer<'a> {
    pub limits: &'a Limits,
    pub cut_short: Option<CutShort>,
    /// Whether a program gets the observers of its never claims.
    pub observes: bool,
    /// The goals that are never claims.
    pub claims: Vec<usize>,
    /// What is still to be done to the properties that are added.
    pub sampling: Option<Sampling>,
    /// Of the Verilog design that has been read, if any.
    pub testbench: Option<Testbench>,
}

/// The system of a model with the observers that some of its goals need.
#[derive(Debug)]
pub(super) struct Observed {
    pub system: System,
    pub goals: Vec<usize>,
}

/// The user's limits have ended an import, which is no fault of the model.
pub(super) struct CutShort {
    pub reason: String,
    /// Those of the imported program.
    properties: Vec<String>,
}

impl CutShort {
    /// Has nothing but the names of the properties, each of which is unknown.
    pub fn outline(&self, stated: Vec<String>) -> System {
        let unknown = |name| Goal {
            name,
            description: String::new(),
            span: None,
            claim: Claim::Unsupported(self.reason.clone()),
        };
        let goals = self.properties.iter().cloned().chain(stated).map(unknown).collect();
        System { goals, starts: vec![Command::guarded(Expr::TRUE)], ..System::default() }
    }
}

impl<'a> Importer<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self {
            limits,
            cut_short: None,
            observes: false,
            claims: Vec::new(),
            sampling: None,
            testbench: None,
        }
    }

    pub fn import(
        &mut self,
        path: &Path,
        options: &ReadOptions,
        sources: &mut Sources,
    ) -> Result<LoadedSystem, Diagnostic> {
        let format = Format::of(path).map_err(|unknown| Diagnostic { help: None, ..unknown })?;
        if format == Format::Hence {
            let message = "a file in the Hence language is imported without `as`";
            return Err(Diagnostic::unlocated(message));
        }
        if [Format::Ltl, Format::Ocra].contains(&format) {
            return Err(Diagnostic::unlocated(format!("{format} cannot be imported")));
        }
        read_system(path, format, options, sources, self)
    }

    /// The properties that an import adds would not allow for a difference from the program.
    pub fn exact_system(
        &mut self,
        program: &Program,
        path: &Path,
        options: &ReadOptions,
    ) -> Result<System, Diagnostic> {
        let refuse = |why: &str| {
            let message = format!("importing `{}` is not supported yet: {why}", path.display());
            Diagnostic::unlocated(message).with_help("check the file itself")
        };
        let why = match self.lower(program) {
            Ok(Some(mut system)) => {
                if options.under_assumptions {
                    restore_formulas(program, &mut system);
                }
                return Ok(system);
            }
            Ok(None) => "no bound on the number of its processes was found".into(),
            Err(error) => error.to_string(),
        };
        self.cut_short = self.limits.spent_by_planner().map(|reason| CutShort {
            reason,
            properties: program.properties.iter().map(|it| it.name.clone()).collect(),
        });
        Err(refuse(&why))
    }

    /// `None` if the system may have too few places for processes.
    fn lower(&mut self, program: &Program) -> Result<Option<System>, Error> {
        let (locator, limits) = (Locator::default(), self.limits.within(PATIENCE));
        let (plain, true) = Lowering::widest(program, &locator, &limits)? else { return Ok(None) };
        // What has been shown so far, and what is shown below, is for inputs that keep their first values.
        let may_outgrow =
            |goal| plain.lowered.outgrowths(goal).iter().any(|it| it.command.guard != Expr::FALSE);
        let is_closed = program.inputs.is_empty();
        if !is_closed && (0..program.properties.len()).any(may_outgrow) {
            return Ok(None);
        }
        let (inherited, all) =
            (program.properties.len(), Vec::from_iter(0..program.properties.len()));
        let claims = plain.lowered.focus_for(program, &all, None).observed;
        let observed = if self.observes { claims.clone() } else { Vec::new() };
        let focus = Focus { observed, fairness: None, names_all: true };
        let lowered = plain.focused(program, focus, self.limits.for_search())?.lowered;
        if lowered.settled != Expr::TRUE {
            let always_settles =
                is_closed && plain.always_settles(&locator, &self.limits.within(PATIENCE))?;
            self.sampling = Some(Sampling { settled: lowered.settled, inherited, always_settles });
        }
        self.claims = claims;
        Ok(Some(lowered.system))
    }
}

/// Lowering makes an invariant of `always p`, which is the same only while every run counts.
fn restore_formulas(program: &Program, system: &mut System) {
    let exprs = &system.exprs;
    for (property, goal) in program.properties.iter().zip(&mut system.goals) {
        if let (Requirement::Temporal(_) | Requirement::Never(_), Claim::Safe(failures)) =
            (&property.requirement, &goal.claim)
        {
            let good = exprs.not(exprs.or(failures.iter().map(|it| it.command.guard)));
            goal.claim = Claim::Temporal(Formula::prefix(Prefix::Always, Formula::Atom(good)));
        }
    }
}
