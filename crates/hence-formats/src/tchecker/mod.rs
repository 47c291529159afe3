//! The reader for TChecker's format.

mod code;
mod lines;
mod system;

use std::path::Path;

use hence_logic::{Diagnostic, Formula, Sources, Span, Term};
use hence_model::automata::{Atom, Claim, Condition, Query};
use indexmap::IndexMap;

use crate::spelling::suggest;
use crate::timed::build::{Builder, Meaning};
use crate::timed::{Dialect, queries};
use crate::{LoadedAutomata, ReadOptions, file};

/// The calling thread needs a stack of [`hence_logic::STACK_BYTES`].
pub fn read(
    path: &Path,
    options: &ReadOptions,
    sources: &mut Sources,
) -> Result<LoadedAutomata, Diagnostic> {
    if !options.defines.is_empty() {
        return Err(Diagnostic::unlocated("a TChecker model has no constants for `-D` to set"));
    }
    if options.queries.is_some() {
        return Err(Diagnostic::unlocated("`--queries` is for UPPAAL models"));
    }
    let file = file::load(path, None, sources)?;
    let mut builder = Builder::new(Dialect::TChecker);
    // A variable hides a label of the same name, and a label hides `deadlock`.
    let labels = system::build(&sources.file(file).text, file, &mut builder)?;
    for (label, &term) in &labels {
        builder.offer(label, Meaning::Term(term));
    }
    for process in 0..builder.automata.processes.len() {
        for location in 0..builder.automata.processes[process].locations.len() {
            let at = builder.automata.at(process, location);
            let process = &builder.automata.processes[process];
            let name = format!("{}.{}", process.name, process.locations[location].name);
            builder.offer(&name, Meaning::Term(at));
        }
    }
    builder.offer("deadlock", Meaning::Deadlock);

    let mut all = vec![reach(options, &labels, &mut builder, sources)?];
    all.extend(queries::requested(options, sources, &mut builder, queries::claim)?);
    all.extend(queries::built_in());
    builder.automata.queries = all;
    Ok(LoadedAutomata { automata: builder.automata, warnings: builder.warnings })
}

fn reach(
    options: &ReadOptions,
    labels: &IndexMap<String, Term>,
    builder: &mut Builder,
    sources: &mut Sources,
) -> Result<Query, Diagnostic> {
    let Some(wanted) = options.reach.as_ref().filter(|text| !text.trim().is_empty()) else {
        let claim = Claim::Invariant(Formula::Constant(true));
        return Ok(queries::query("reach", "every reachable state is explored", None, claim));
    };
    let span = Span::new(sources.add_file("--reach".into(), wanted.clone(), None), 0..wanted.len());
    let term = |lines::Field { text, span }| {
        labels.get(text).copied().ok_or_else(|| {
            let error = Diagnostic::at(span, format!("no location has the label `{text}`"));
            suggest(error, text, labels.keys().map(String::as_str))
        })
    };
    let parts = lines::Field { text: wanted, span }.split(',').into_iter().map(term);
    let all = builder.terms().and(parts.collect::<Result<Vec<_>, _>>()?);
    let is_safe = Condition::of(builder.terms().not(all), span);
    let claim = Claim::Invariant(Formula::Atom(Atom::Condition(is_safe)));
    let description = format!("no reachable state has all the labels {wanted}");
    Ok(queries::query("reach", &description, Some(span), claim))
}
