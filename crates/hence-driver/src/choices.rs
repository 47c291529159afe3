//! The formats and engines that can be asked for by name.

use std::path::Path;

use hence_logic::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Promela,
}

/// Each format's name, its extensions, and its reader if it has one.
const FORMATS: &[(&str, &[&str], Option<Format>)] = &[
    ("promela", &["pml", "prom", "prm", "pr", "pm", "spin", "promela"], Some(Format::Promela)),
    ("hence", &["hence"], None),
    ("smv", &["smv"], None),
    ("aiger", &["aag", "aig"], None),
    ("btor2", &["btor", "btor2"], None),
    ("vmt", &["vmt"], None),
    ("horn", &["smt2"], None),
    ("verilog", &["v", "sv"], None),
    ("uppaal", &["xml", "xta", "ta"], None),
    ("tchecker", &["tck"], None),
    ("ocra", &["oss"], None),
    ("ltl", &["ltl", "pltl"], None),
];

impl Format {
    pub(crate) fn named(name: &str) -> Result<Self, Diagnostic> {
        choose("format", name, FORMATS.iter().map(|&(name, _, format)| (name, format)))
    }

    pub(crate) fn of(path: &Path) -> Result<Self, Diagnostic> {
        let extension = path.extension().unwrap_or_default();
        let fits = |known: &&str| extension.eq_ignore_ascii_case(known);
        match FORMATS.iter().find(|(_, extensions, _)| extensions.iter().any(fits)) {
            Some((name, ..)) => Self::named(name),
            None => {
                let message = format!("cannot tell the format of `{}`", path.display());
                Err(Diagnostic::unlocated(message).with_help("name it, as in `--format promela`"))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Whichever suits the model.
    #[default]
    Auto,
    Explicit,
}

const ENGINES: &[(&str, Option<Engine>)] = &[
    ("auto", Some(Engine::Auto)),
    ("explicit", Some(Engine::Explicit)),
    ("bdd", None),
    ("bmc", None),
    ("kind", None),
    ("ic3", None),
    ("zones", None),
    ("abstraction", None),
];

impl Engine {
    pub fn named(name: &str) -> Result<Self, Diagnostic> {
        choose("engine", name, ENGINES.iter().copied())
    }
}

fn choose<T>(
    kind: &str,
    wanted: &str,
    table: impl Iterator<Item = (&'static str, Option<T>)> + Clone,
) -> Result<T, Diagnostic> {
    let message = match table.clone().find(|(name, _)| *name == wanted) {
        Some((_, Some(choice))) => return Ok(choice),
        Some((_, None)) => format!("the {kind} `{wanted}` is not supported yet"),
        None => format!("there is no {kind} named `{wanted}`"),
    };
    let supported: Vec<String> =
        table.filter_map(|(name, choice)| choice.map(|_| format!("`{name}`"))).collect();
    Err(Diagnostic::unlocated(message).with_help(format!("supported: {}", supported.join(", "))))
}
