//! Verilog and SystemVerilog, as `docs/verilog.md` describes them.
//!
//! ```text
//! bytes -> lexer -> preprocess -> parse -> syntax -> elaborate -> System, Testbench
//! ```

mod elaborate;
mod lexer;
mod library;
mod limits;
mod parse;
mod preprocess;
mod syntax;
mod testbench;
mod values;

use std::path::{Path, PathBuf};

use hence_logic::fol::{Expr, Exprs, RBig, UBig};
use hence_logic::{Diagnostic, Sources, Span};

use crate::{LoadedSystem, ReadOptions, language};
use elaborate::{LEAST, Request, Setting};
use preprocess::Preprocessor;
use syntax::{Name, Term};
pub use testbench::Testbench;

type Result<T> = std::result::Result<T, Diagnostic>;

/// The property that all assertions hold.
const ASSERTIONS: &str = "assertions";
/// The transition of the scheduler in which time passes.
const TIME: &str = "time";

/// What the command line says of a design.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DesignOptions {
    pub top: Option<String>,
    /// More files.
    pub sources: Vec<PathBuf>,
    /// Of the top module. Each is `NAME=VALUE`, or open: `NAME` or `NAME=LEAST..`.
    pub parameters: Vec<String>,
    /// A condition on inputs that is true in the first cycle.
    pub reset: Option<String>,
    /// By default, the first that can honour the design.
    pub scheduling: Option<Scheduling>,
}

/// What a step of the system is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheduling {
    /// A cycle of the one clock.
    Cycles,
    /// A change of the inputs, of which any may be clocks.
    Edges,
    /// A turn of a process in a simulator.
    Events,
}

impl Scheduling {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cycles => "cycles",
            Self::Edges => "edges",
            Self::Events => "events",
        }
    }
}

/// Reads a design. Every text that is read goes into `sources`, also when reading fails.
///
/// The calling thread needs a stack of [`hence_logic::STACK_BYTES`].
pub fn read(
    path: &Path,
    options: &ReadOptions,
    sources: &mut Sources,
) -> Result<(LoadedSystem, Testbench)> {
    let mut preprocessor = Preprocessor::new(options, sources)?;
    let library = library::gather(path, options, &mut preprocessor)?;
    let reset = options
        .design
        .reset
        .as_ref()
        .map(|it| given("--reset", it, 0, &mut preprocessor))
        .transpose()?;
    let (mut parameters, mut written) = (Vec::new(), Vec::new());
    for text in &options.design.parameters {
        let (name, value) = text.split_once('=').map_or((&**text, None), |it| (it.0, Some(it.1)));
        let file = preprocessor.sources.add_file("-P".into(), text.clone(), None);
        let (name, whole) = (
            Name { text: name.into(), span: Span::new(file, 0..name.len()) },
            Span::new(file, 0..text.len()),
        );
        let setting = match value.map(|it| (it, it.strip_suffix(".."))) {
            None => Setting::Open(LEAST),
            Some((_, Some(least))) => Setting::Open(
                least
                    .parse::<u16>()
                    .or_else(|_| refuse(whole, "expected a natural number before `..`"))?
                    .into(),
            ),
            Some((value, None)) => {
                written.push(format!(".{}({value})", name.text));
                Setting::Fixed(given("-P", text, name.text.len() + 1, &mut preprocessor)?)
            }
        };
        parameters.push((name, setting));
    }
    let alias = options
        .alias
        .as_deref()
        .filter(|&it| library.modules.iter().any(|own| &*own.name.text == it));
    let wanted = options.design.top.as_deref().or(alias);
    let top = library::top(&library, wanted, |it| Path::new(&sources.file(it.file).name) == path)?;
    let has_given = options.ltl.is_some() || options.invariant.is_some();
    let request = Request {
        top,
        parameters,
        reset,
        scheduling: options.design.scheduling,
        written,
        expects_assertions: !has_given && options.alias.is_none(),
    };
    let (mut loaded, testbench) = elaborate::run(&library, &request, sources)?;
    loaded.warnings.extend(library::mind_other_roots(&library, top).filter(|_| wanted.is_none()));
    Ok((if has_given { language::add_given(loaded, options, sources)? } else { loaded }, testbench))
}

/// The expression in `text` from `start` on.
fn given(flag: &str, text: &str, start: usize, preprocessor: &mut Preprocessor) -> Result<Term> {
    let file = preprocessor.sources.add_file(flag.into(), text.into(), None);
    let mut unit = preprocessor.run(file)?;
    unit.tokens.retain(|it| it.span.file != file || it.span.start as usize >= start);
    parse::term(unit, preprocessor.sources, Span::new(file, 0..text.len()))
}

/// The lowest comes first.
pub(crate) fn bits_of(exprs: &Exprs, vector: Expr) -> impl Iterator<Item = Expr> {
    values::bits::Bits(exprs).each(vector)
}

/// Where `span` stands in a file, outside all macros.
fn outermost(sources: &Sources, mut span: Span) -> Span {
    while let Some(id) = span.expansion {
        span = sources.expansion(id).call;
    }
    span
}

fn refuse<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::at(span, message))
}

fn unsupported(span: Span, what: &str) -> Diagnostic {
    Diagnostic::at(span, format!("{what} is not supported"))
        .with_help("docs/verilog.md shows a way through Yosys and BTOR2")
}

fn power_of_ten(exponent: i32) -> RBig {
    let power = RBig::from(UBig::from(10u8).pow(exponent.unsigned_abs() as usize));
    if exponent < 0 { RBig::ONE / power } else { power }
}
