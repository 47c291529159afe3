//! Hands a file to the reader of its format.

use std::path::Path;
use std::time::Duration;

use hence_formats::{Loaded, LoadedSystem, ReadOptions, horn, language, promela, vmt};
use hence_logic::{Diagnostic, Sources};
use hence_model::system::System;
use hence_model::{Interpreter, Program};
use hence_solvers::smt::Locator;

use super::{Form, GivenProperties, ModelOptions};
use crate::Format;
use crate::limits::Limits;
use crate::lowering::Lowering;

/// For lowering an imported program, and showing that it has a bounded number of processes.
const PATIENCE: Duration = Duration::from_secs(10);

/// The model, and what its reader had to say.
pub(super) fn read(
    path: &Path,
    format: Format,
    options: &ModelOptions,
    sources: &mut Sources,
) -> Result<(Form, Vec<Diagnostic>), Diagnostic> {
    let foreign = [
        ("--top", options.top.is_some() && format != Format::Hence),
        ("--automaton", options.automaton.is_some() && format != Format::Promela),
        ("--reach", options.reach.is_some()),
        ("--queries", options.queries.is_some()),
        ("--reset", options.reset.is_some()),
    ];
    if let Some((flag, _)) = foreign.iter().find(|(_, given)| *given) {
        return Err(Diagnostic::unlocated(format!("`{flag}` does not apply to {format}")));
    }
    let ModelOptions { defines, include_dirs, given, automaton, top, .. } = options.clone();
    let GivenProperties { ltl, invariant } = given;
    let options = ReadOptions { defines, include_dirs, ltl, invariant, automaton, top };
    Ok(if format == Format::Promela {
        let Loaded { program, warnings } = read_program(path, &options, sources)?;
        (Form::Program(program), warnings)
    } else {
        let LoadedSystem { system, warnings } = read_system(path, format, &options, sources)?;
        (Form::System(system), warnings)
    })
}

fn read_program(
    path: &Path,
    options: &ReadOptions,
    sources: &mut Sources,
) -> Result<Loaded, Diagnostic> {
    let loaded = promela::read(path, options, sources)?;
    let Err(fault) = Interpreter::new(&loaded.program).initial() else { return Ok(loaded) };
    let message = format!("the initial state has a run-time error: {}", fault.kind);
    Err(Diagnostic { message, span: fault.span, help: None })
}

fn read_system(
    path: &Path,
    format: Format,
    options: &ReadOptions,
    sources: &mut Sources,
) -> Result<LoadedSystem, Diagnostic> {
    match format {
        Format::Hence => language::read(path, options, sources, &mut import),
        Format::Vmt => vmt::read(path, options, sources),
        Format::Horn => horn::read(path, options, sources),
        Format::Promela => {
            let Loaded { program, warnings } = read_program(path, options, sources)?;
            Ok(LoadedSystem { system: exact_system(&program, path)?, warnings })
        }
    }
}

/// Only an import needs this. The properties that it adds would not allow for a difference.
fn exact_system(program: &Program, path: &Path) -> Result<System, Diagnostic> {
    let refuse = |why: &str| {
        let message = format!("importing `{}` is not supported yet: {why}", path.display());
        Diagnostic::unlocated(message).with_help("check the file itself")
    };
    let limits = Limits::start(Some(PATIENCE), None);
    let (Lowering { lowered, .. }, is_whole) =
        Lowering::widest(program, &Locator::default(), &limits)
            .map_err(|error| refuse(&error.to_string()))?;
    if lowered.is_cut {
        Err(refuse("it has an atomic sequence that is long or has a loop"))
    } else if !is_whole {
        Err(refuse("no bound on the number of its processes was found"))
    } else {
        Ok(lowered.system)
    }
}

/// For `import "file" as Name;`.
fn import(
    path: &Path,
    options: &ReadOptions,
    sources: &mut Sources,
) -> Result<LoadedSystem, Diagnostic> {
    let format = Format::of(path).map_err(|unknown| Diagnostic { help: None, ..unknown })?;
    if format == Format::Hence {
        let message = "a file in the Hence language is imported without `as`";
        return Err(Diagnostic::unlocated(message));
    }
    read_system(path, format, options, sources)
}
