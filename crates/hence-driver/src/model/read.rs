//! Hands a file to the reader of its format.

use std::path::Path;

use hence_formats::{Loaded, LoadedSystem, ReadOptions, horn, language, promela, vmt};
use hence_logic::{Budget, Diagnostic, Sources};
use hence_model::Interpreter;

use super::{Form, GivenProperties, ModelOptions};
use crate::Format;
use crate::lowering::Lowering;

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
            let lowered = Lowering::of(&program, &Budget::unlimited())?.lowered;
            // Only an import gets here, and its properties would not allow for a difference.
            if let Some(why) = lowered.difference {
                let message = format!("importing `{}` is not supported yet: {why}", path.display());
                return Err(Diagnostic::unlocated(message).with_help("check the file itself"));
            }
            Ok(LoadedSystem { system: lowered.system, warnings })
        }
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
