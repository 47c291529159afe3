//! Hands a file to the reader of its format.

use std::path::Path;

use hence_formats::{
    Loaded, LoadedAutomata, LoadedSystem, ReadOptions, aiger, btor2, horn, language, ltl, ocra,
    promela, smv, tchecker, uppaal, verilog, vmt,
};
use hence_logic::{Diagnostic, Sources};
use hence_model::Interpreter;
use hence_model::automata::{Illegal, Replay, Rules};
use hence_model::system::hierarchy::Lens;

use super::import::{Importer, Observed};
use super::{Form, GivenProperties, ModelOptions};
use crate::{Error, Format, bridges};

/// The model, and what its reader had to say.
pub(super) fn read(
    path: &Path,
    format: Format,
    options: &ModelOptions,
    sources: &mut Sources,
    importer: &mut Importer,
) -> Result<(Form, Vec<Diagnostic>), Diagnostic> {
    let foreign = [
        (
            "--top",
            options.top.is_some()
                && ![Format::Hence, Format::Ocra, Format::Verilog].contains(&format),
        ),
        ("--without", !options.without.is_empty() && format != Format::Hence),
        ("--automaton", options.automaton.is_some() && format != Format::Promela),
        ("--reach", options.reach.is_some() && format != Format::TChecker),
        ("--queries", options.queries.is_some() && format != Format::Uppaal),
    ];
    // A file in the Hence language hands them on to what it imports.
    let for_designs = design_flag(&options.design)
        .filter(|_| ![Format::Hence, Format::Verilog].contains(&format));
    if let Some(flag) = foreign.iter().find(|(_, given)| *given).map(|it| it.0).or(for_designs) {
        return Err(Diagnostic::unlocated(format!("`{flag}` does not apply to {format}")));
    }
    if options.given.consistency && ![Format::Hence, Format::Ltl].contains(&format) {
        return Err(Diagnostic::unlocated(format!("`hence sat` does not apply to {format}"))
            .with_help("it takes a lone formula, or requirements in the Hence language"));
    }
    let ModelOptions {
        defines,
        include_dirs,
        given,
        automaton,
        top,
        without,
        reach,
        queries,
        addition,
        focus,
        mut design,
        ..
    } = options.clone();
    design.top = top.clone().filter(|_| format == Format::Verilog);
    let top = top.filter(|_| format != Format::Verilog);
    let GivenProperties { ltl, invariant, consistency } = given;
    let options = ReadOptions {
        defines,
        include_dirs,
        ltl,
        invariant,
        consistency,
        automaton,
        top,
        without,
        reach,
        queries,
        design,
        alias: None,
        under_assumptions: false,
        inputs: Vec::new(),
        addition,
        focus,
    };
    if format == Format::Ocra && options.addition.is_some() {
        return Err(Diagnostic::unlocated(format!("{format} has no behaviour")));
    }
    let is_imported = options.addition.is_some() && format != Format::Hence;
    if is_imported
        && (options.reach.is_some()
            || options.queries.is_some()
            || options.automaton.is_some()
            || Format::of(path).ok() != Some(format))
    {
        let message = "the model is read as an `import` reads it, which takes no `--format`, `--automaton`, `--reach` or `--queries`";
        return Err(Diagnostic::unlocated(message));
    }
    Ok(if format == Format::Promela && !is_imported {
        let Loaded { program, warnings } = read_program(path, &options, sources)?;
        (Form::Program(program.into()), warnings)
    } else if [Format::Uppaal, Format::TChecker].contains(&format) && !is_imported {
        let LoadedAutomata { automata, warnings } = read_automata(path, format, &options, sources)?;
        (Form::Automata(automata.into()), warnings)
    } else {
        match (read_system(path, format, &options, sources, importer), &importer.cut_short) {
            (Err(_), Some(cut)) => {
                let stated = if is_imported {
                    vec![language::Steering::ANY.into()]
                } else {
                    language::stated_properties(path, &options)?
                };
                (Form::System(cut.outline(stated).into()), Vec::new())
            }
            (loaded, _) => loaded.map(|it| (Form::System(it.system.into()), it.warnings))?,
        }
    })
}

/// One that is given, of those that only a Verilog design takes.
fn design_flag(design: &verilog::DesignOptions) -> Option<&'static str> {
    let flags = [
        ("--source", !design.sources.is_empty()),
        ("-P", !design.parameters.is_empty()),
        ("--reset", design.reset.is_some()),
        ("--scheduling", design.scheduling.is_some()),
    ];
    flags.into_iter().find(|it| it.1).map(|it| it.0)
}

/// Reads the model once more, if it imports a program with never claims, now with their observers.
/// So they are no burden to the other properties.
pub(super) fn observed(
    path: &Path,
    format: Format,
    options: &ModelOptions,
    first: &Importer,
) -> Result<Option<Observed>, Error> {
    if first.claims.is_empty() || first.cut_short.is_some() {
        return Ok(None);
    }
    let mut importer = Importer::new(first.limits);
    importer.observes = true;
    match read(path, format, options, &mut Sources::default(), &mut importer) {
        Ok((Form::System(system), _)) if importer.cut_short.is_none() => {
            system.validate().map_err(Error::Internal)?;
            Ok(Some(Observed { system: *system, goals: importer.claims }))
        }
        // The claims stay unsupported.
        _ => Ok(None),
    }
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

fn read_automata(
    path: &Path,
    format: Format,
    options: &ReadOptions,
    sources: &mut Sources,
) -> Result<LoadedAutomata, Diagnostic> {
    let read = if format == Format::Uppaal { uppaal::read } else { tchecker::read };
    let loaded = read(path, options, sources)?;
    let rules = Rules::new(&loaded.automata);
    let mut starts = rules.starts().map(|locations| Replay::start(&rules, &locations).err());
    match starts.find(|it| *it != Some(Illegal::Invariant)) {
        Some(Some(Illegal::Fault(fault))) => {
            let message = format!("the initial state has a run-time error: {}", fault.message);
            Err(Diagnostic::at(fault.span, message))
        }
        // Every invariant would hold, for lack of states.
        None => {
            let span = loaded.automata.processes.first().map(|it| it.locations[it.initial[0]].span);
            let message = "the invariants of the initial locations are false at the start".into();
            Err(Diagnostic { message, span, help: None })
        }
        Some(_) => {
            drop(starts);
            Ok(loaded)
        }
    }
}

pub(super) fn read_system(
    path: &Path,
    format: Format,
    options: &ReadOptions,
    sources: &mut Sources,
    importer: &mut Importer,
) -> Result<LoadedSystem, Diagnostic> {
    match format {
        _ if format == Format::Hence || options.addition.is_some() => {
            let read =
                if format == Format::Hence { language::read } else { language::read_imported };
            let mut loaded = read(path, options, sources, &mut |path, options, sources| {
                importer.import(path, options, sources)
            })?;
            if let (Some(flag), None) = (design_flag(&options.design), &importer.testbench) {
                return Err(Diagnostic::unlocated(format!(
                    "`{flag}` applies only to a Verilog design, and none is imported"
                )));
            }
            let is_twin = options.focus.as_ref().is_some_and(|it| matches!(it.lens, Lens::Twin(_)));
            if is_twin && importer.sampling.is_some() {
                return Err(Diagnostic::unlocated(
                    "a diagnosis cannot look at a model whose atomic sequences are long or have loops",
                ));
            }
            importer.sampling.take().iter().for_each(|it| it.apply(&mut loaded.system));
            Ok(loaded)
        }
        Format::Hence => unreachable!("it has been read"),
        Format::Ocra => ocra::read(path, options, sources),
        Format::Verilog => {
            let (loaded, testbench) = verilog::read(path, options, sources)?;
            importer.testbench = Some(testbench);
            Ok(loaded)
        }
        Format::Smv => smv::read(path, options, sources),
        Format::Aiger => aiger::read(path, options, sources),
        Format::Btor2 => btor2::read(path, options, sources),
        Format::Vmt => vmt::read(path, options, sources),
        Format::Horn => horn::read(path, options, sources),
        Format::Ltl => ltl::read(path, options, sources),
        Format::Uppaal | Format::TChecker => {
            let LoadedAutomata { automata, warnings } =
                read_automata(path, format, options, sources)?;
            // A reader leaves no processes where it has met something that it cannot honour.
            if let (true, Some(why)) = (automata.processes.is_empty(), warnings.last()) {
                return Err(why.clone());
            }
            Ok(LoadedSystem { system: bridges::importable(&automata)?, warnings })
        }
        Format::Promela => {
            let Loaded { mut program, warnings } = read_program(path, options, sources)?;
            let globals = program.globals.variables.iter().copied();
            program.inputs =
                globals.filter(|&it| options.inputs.contains(&program.variable(it).name)).collect();
            Ok(LoadedSystem { system: importer.exact_system(&program, path, options)?, warnings })
        }
    }
}
