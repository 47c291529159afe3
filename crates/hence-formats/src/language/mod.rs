//! Hence's own language, which `docs/language.md` describes.
//!
//! ```text
//! text -> lexer -> parse -> syntax -> imports -> top -> elaborate -> System
//! ```

mod addition;
pub mod editing;
mod elaborate;
mod imports;
pub(crate) mod lexer;
pub(crate) mod limits;
pub(crate) mod parse;
mod question;
pub(crate) mod syntax;
mod top;

use std::path::Path;

use hence_logic::{Diagnostic, Sources};
use hence_model::system::System;
use hence_model::system::hierarchy::Lens;

use crate::{LoadedSystem, ReadOptions};
pub use addition::{Addition, Steering, read_imported};
pub use imports::LIBRARY;
pub use lexer::quote;
use question::Asked;
pub use question::{Context, Question, ask, length, terminated};
use syntax::{Declaration, Member, Name};
use top::{Top, Values};

/// The name of the property that [`ReadOptions::consistency`] adds.
pub const CONSISTENCY: &str = "consistency";

type Result<T> = std::result::Result<T, Diagnostic>;

/// Reads the file of an `import "file" as Name;`, which is in some other format. The options have
/// the `-I` folders, and the `-D` values that no constant takes.
pub type Importer<'a> = dyn FnMut(&Path, &ReadOptions, &mut Sources) -> Result<LoadedSystem> + 'a;

/// Reads a model. Every text that is read goes into `sources`, also when reading fails.
///
/// The calling thread needs a stack of [`hence_logic::STACK_BYTES`].
pub fn read(
    path: &Path,
    options: &ReadOptions,
    sources: &mut Sources,
    importer: &mut Importer,
) -> Result<LoadedSystem> {
    if options.automaton.is_some() {
        return Err(Diagnostic::unlocated("`--automaton` is not supported for the Hence language"));
    }
    let declarations = imports::gather(path, &options.include_dirs, sources)?;
    read_declared(path, &declarations, None, options, sources, importer)
}

fn read_declared(
    path: &Path,
    declarations: &imports::Declarations,
    asked: Option<&Asked>,
    options: &ReadOptions,
    sources: &mut Sources,
    importer: &mut Importer,
) -> Result<LoadedSystem> {
    let addition = options.addition.as_ref().map(|it| it.parse(sources)).transpose()?;
    let (added, steering) = addition.unwrap_or_default();
    let mut top = Top::find(&declarations.all, options.top.as_deref(), path)?;
    top.add(&added);
    top.steering = steering.as_ref();
    let (values, defines) = top.values(&options.defines, sources)?;
    top.require_switches(&options.without)?;
    let top = focused(top, options);
    // Only the ports of an imported part bear on whether its contracts can be met.
    let is_read = options
        .focus
        .as_ref()
        .is_none_or(|it| it.lens != Lens::Consistency || it.subject.placement.time.is_none());
    let base = match declarations.foreign.iter().find(|it| is_read && it.0 == top.name.text) {
        Some((_, path)) => {
            let include_dirs = options.include_dirs.clone();
            let under_assumptions = top.members.iter().any(|it| matches!(it, Member::Assume(_)));
            let inputs = top.members.iter().flat_map(|member| match member {
                Member::Variables(it) if it.role == syntax::Role::Input => &it.binder.names[..],
                _ => &[],
            });
            let inputs = inputs.map(|it| it.text.clone()).collect();
            let options = ReadOptions {
                defines,
                include_dirs,
                under_assumptions,
                inputs,
                design: options.design.clone(),
                alias: Some(top.name.text.clone()),
                ..Default::default()
            };
            importer(path, &options, sources)?
        }
        None => LoadedSystem::default(),
    };
    extend(&top, &values, asked, base, options, sources)
}

/// Reads a file in another format that has only components and contracts, of which the last is the root.
pub(crate) fn read_specification(
    path: &Path,
    declarations: &[Declaration],
    options: &ReadOptions,
    sources: &mut Sources,
) -> Result<LoadedSystem> {
    let top = Top::find(declarations, options.top.as_deref(), path)?;
    let (values, _) = top.values(&options.defines, sources)?;
    let top = Top { is_specification: true, ..focused(top, options) };
    extend(&top, &values, None, LoadedSystem::default(), options, sources)
}

/// The system from which the focus is reached.
fn focused<'a>(top: Top<'a>, options: &ReadOptions) -> Top<'a> {
    let wanted =
        options.focus.as_ref().map(|it| &it.subject.system).filter(|it| **it != top.name.text);
    match top.systems().find(|it| Some(&it.text) == wanted) {
        Some(name) => Top::named(top.declarations, name),
        None => top,
    }
}

/// Adds the properties of `--ltl` and `--invariant` to a model whose format has no syntax for them.
pub(crate) fn add_given(
    base: LoadedSystem,
    options: &ReadOptions,
    sources: &mut Sources,
) -> Result<LoadedSystem> {
    let Some(span) = base.system.variables.iter().find_map(|it| it.span) else {
        return Err(Diagnostic::unlocated("the model has no state for a property to speak of"));
    };
    let name = Name { text: base.system.name.clone(), span };
    extend(&Top::named(&[], &name), &Vec::new(), None, base, options, sources)
}

fn extend(
    top: &Top,
    values: &Values,
    asked: Option<&Asked>,
    base: LoadedSystem,
    options: &ReadOptions,
    sources: &mut Sources,
) -> Result<LoadedSystem> {
    let mut given = |flag: &str, text: &Option<String>| {
        text.clone().map(|text| sources.add_file(flag.into(), text, None))
    };
    let (ltl, invariant) = (given("--ltl", &options.ltl), given("--invariant", &options.invariant));
    let (consistency, without, focus) =
        (options.consistency, &*options.without, options.focus.as_ref());
    let given = elaborate::Given { ltl, invariant, consistency, without, asked, focus };
    elaborate::run(top, values, given, base, sources)
}

/// What a proof may call each variable of `system`, whatever the model calls it.
pub(crate) fn cell_names(system: &System) -> Vec<String> {
    let mut taken = Default::default();
    let name =
        |it: &_| crate::spelling::unused(&format!("#{}", system.exprs.name(*it)), &mut taken);
    system.symbols().iter().map(name).collect()
}

/// Whether these declarations of types and functions are free of mistakes.
pub(crate) fn accepts(declarations: &str) -> bool {
    let mut sources = Sources::default();
    let file = sources.add_file(String::new(), format!("{declarations}system `#` {{}}"), None);
    let read = || {
        let all = parse::file(&sources, file)?;
        let top = Top::find(&all, None, Path::new(""))?;
        let base = LoadedSystem::default();
        elaborate::run(&top, &Vec::new(), elaborate::Given::default(), base, &sources)
    };
    read().is_ok()
}

/// The names of the properties that the text and the options state, without those of an imported
/// model, which is not read.
pub fn stated_properties(path: &Path, options: &ReadOptions) -> Result<Vec<String>> {
    let declarations = imports::gather(path, &options.include_dirs, &mut Sources::default())?;
    let top = Top::find(&declarations.all, options.top.as_deref(), path)?;
    let stated = top.members.iter().filter_map(|member| match member {
        Member::Invariant(name, _) | Member::Property(name, _) => Some(name.text.clone()),
        _ => None,
    });
    let given = [("ltl", &options.ltl), ("invariant", &options.invariant)];
    let given = given.iter().filter(|it| it.1.is_some()).map(|it| it.0);
    Ok(stated
        .chain(given.chain(options.consistency.then_some(CONSISTENCY)).map(Into::into))
        .collect())
}
