//! The reader for UPPAAL: XML, XTA, the syntax of version 3, and query files.

mod defines;
mod document;
mod parse;
mod processes;
mod queries;
mod system;
mod xml;

use std::path::Path;

use hence_logic::{Diagnostic, FileId, Sources, Span};
use hence_model::automata::{Claim, Query};

use crate::timed::build::Builder;
use crate::timed::parse::{Cursor, Logic, tokenize};
use crate::timed::queries::{built_in, claim, requested};
use crate::timed::{Dialect, Refusal, Result, error};
use crate::{LoadedAutomata, ReadOptions, disk, file};
use defines::Defines;
use document::Document;
use queries::Written;

/// The names that every model has, and may declare again.
const PREDEFINED: &str = "
    const int INT8_MIN = -128, INT8_MAX = 127, UINT8_MAX = 255;
    const int INT16_MIN = -32768, INT16_MAX = 32767, UINT16_MAX = 65535;
    const int INT32_MIN = -2147483648, INT32_MAX = 2147483647;
    typedef int[-128, 127] int8_t;
    typedef int[0, 255] uint8_t;
    typedef int[-32768, 32767] int16_t;
    typedef int[0, 65535] uint16_t;
    typedef int[-2147483648, 2147483647] int32_t;
    const double FLT_MIN = 0, FLT_MAX = 0, DBL_MIN = 0, DBL_MAX = 0, M_E = 0, M_LOG2E = 0,
        M_LOG10E = 0, M_LN2 = 0, M_LN10 = 0, M_PI = 0, M_PI_2 = 0, M_PI_4 = 0, M_1_PI = 0,
        M_2_PI = 0, M_2_SQRTPI = 0, M_SQRT2 = 0, M_SQRT1_2 = 0; // No double is ever read.
";

/// The queries are kept apart, since they are reported even if the model is not supported.
struct Parsed {
    document: Result<Document>,
    queries: Vec<Written>,
}

/// The calling thread needs a stack of [`hence_logic::STACK_BYTES`].
pub fn read(
    path: &Path,
    options: &ReadOptions,
    sources: &mut Sources,
) -> std::result::Result<LoadedAutomata, Diagnostic> {
    if options.reach.is_some() {
        let error = Diagnostic::unlocated("`--reach` is for TChecker models");
        return Err(error.with_help("write a condition on locations with `--invariant`"));
    }
    let mut defines = Defines::new(&options.defines)?;
    let mut builder = Builder::new(Dialect::Uppaal);
    let file = file::load(path, None, sources)?;
    let text = &sources.file(file).text;
    let is_xml =
        text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}').starts_with('<');
    let Parsed { document, mut queries } =
        if is_xml { xml::parse(text, file, &mut builder)? } else { xta(text, file)? };
    let beside =
        || Some(path.with_extension("q")).filter(|it| queries.is_empty() && disk::is_found(it));
    if let Some(path) = options.queries.clone().or_else(beside) {
        queries = query_file(&path, sources)?;
    }

    predefine(file, &mut builder)?;
    let queries = queries.into_iter().enumerate();
    match document.and_then(|document| system::build(&document, &mut defines, &mut builder)) {
        Ok(()) => {
            defines.finish()?;
            let mut all = Vec::from_iter(queries.map(|(n, it)| it.translate(n, &mut builder)));
            all.extend(requested(options, sources, &mut builder, claim)?);
            all.extend(built_in());
            builder.automata.queries = all;
        }
        Err(Refusal::Error(error)) => return Err(error),
        Err(unsupported) => {
            let warning = Diagnostic::from(unsupported);
            let claim = || Claim::Unsupported(warning.message.clone());
            builder = Builder::new(Dialect::Uppaal);
            let mut all = Vec::from_iter(queries.map(|(n, it)| it.refuse(n, claim())));
            all.extend(requested(options, sources, &mut builder, |_, _, _| Ok(claim()))?);
            all.extend(built_in().map(|query| Query { claim: claim(), ..query }));
            builder.automata.queries = all;
            builder.warn(warning.with_help("no query of this model can be checked"));
        }
    }
    Ok(LoadedAutomata { automata: builder.automata, warnings: builder.warnings })
}

fn xta(text: &str, file: FileId) -> Result<Parsed> {
    let tokens = tokenize(text, Dialect::Uppaal, |bytes| Span::new(file, bytes))?;
    let (model, queries) = queries::blocks(&tokens);
    let mut cursor = Cursor::new(model, Span::new(file, 0..0), Dialect::Uppaal, Logic::Model);
    let mut document = Document::default();
    let outcome = document.globals(&mut cursor).and_then(|()| cursor.finish());
    let document = match outcome {
        Ok(()) if document.system.is_empty() => {
            error(cursor.span(), "the model has no `system` line")
        }
        _ => outcome.map(|()| document),
    };
    Ok(Parsed { document, queries })
}

fn query_file(path: &Path, sources: &mut Sources) -> Result<Vec<Written>> {
    let file = file::load(path, None, sources)?;
    let tokens = tokenize(&sources.file(file).text, Dialect::Uppaal, |it| Span::new(file, it))?;
    Ok(queries::lines(&tokens))
}

fn predefine(file: FileId, builder: &mut Builder) -> Result<()> {
    let span = Span::new(file, 0..0);
    let tokens = tokenize(PREDEFINED, Dialect::Uppaal, |_| span)?;
    let mut cursor = Cursor::new(&tokens, span, Dialect::Uppaal, Logic::Model);
    while !cursor.is_done() {
        builder.declare(&cursor.declaration()?, "", |_| None)?;
    }
    builder.open(builder.here());
    Ok(())
}
