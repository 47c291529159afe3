//! `import "file" as Name;`, for a file in another format.

use std::path::Path;
use std::time::Duration;

use hence_formats::{LoadedSystem, ReadOptions};
use hence_logic::fol::Expr;
use hence_logic::{Diagnostic, Formula, Prefix, Sources};
use hence_model::system::{Claim, Command, Goal, System};
use hence_model::{Program, Requirement};
use hence_solvers::smt::Locator;

use super::read::read_system;
use crate::lowering::Lowering;
use crate::{Format, Limits};

/// For lowering an imported program, and showing that it has a bounded number of processes.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Importer<'a> {
    pub limits: &'a Limits,
    pub cut_short: Option<CutShort>,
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

impl Importer<'_> {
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
        let limits = self.limits.within(PATIENCE);
        let why = match Lowering::widest(program, &Locator::default(), &limits) {
            Ok((lowering, _)) if lowering.lowered.is_cut => {
                return Err(refuse("it has an atomic sequence that is long or has a loop"));
            }
            Ok((lowering, true)) => {
                let mut system = lowering.lowered.system;
                if options.under_assumptions {
                    restore_formulas(program, &mut system);
                }
                return Ok(system);
            }
            Ok((_, false)) => "no bound on the number of its processes was found".into(),
            Err(error) => error.to_string(),
        };
        self.cut_short = self.limits.spent_by_planner().map(|reason| CutShort {
            reason,
            properties: program.properties.iter().map(|it| it.name.clone()).collect(),
        });
        Err(refuse(&why))
    }
}

/// Lowering makes an invariant of `always p`, which is the same only while every run counts.
fn restore_formulas(program: &Program, system: &mut System) {
    let exprs = &system.exprs;
    for (property, goal) in program.properties.iter().zip(&mut system.goals) {
        if let (Requirement::Temporal(_), Claim::Safe(failures)) =
            (&property.requirement, &goal.claim)
        {
            let good = exprs.not(exprs.or(failures.iter().map(|it| it.command.guard)));
            goal.claim = Claim::Temporal(Formula::prefix(Prefix::Always, Formula::Atom(good)));
        }
    }
}
