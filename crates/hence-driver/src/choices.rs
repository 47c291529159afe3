//! The formats and engines that can be asked for by name.

use std::fmt;
use std::path::Path;

use hence_logic::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Promela,
    Hence,
    Smv,
    Aiger,
    Btor2,
    Vmt,
    Horn,
    Ltl,
    Uppaal,
    TChecker,
    Ocra,
}

/// Each format's name, its extensions, and its reader if it has one.
const FORMATS: &[(&str, &[&str], Option<Format>)] = &[
    ("promela", &["pml", "prom", "prm", "pr", "pm", "spin", "promela"], Some(Format::Promela)),
    ("hence", &["hence"], Some(Format::Hence)),
    ("smv", &["smv"], Some(Format::Smv)),
    ("aiger", &["aag", "aig"], Some(Format::Aiger)),
    ("btor2", &["btor", "btor2"], Some(Format::Btor2)),
    ("vmt", &["vmt"], Some(Format::Vmt)),
    ("horn", &["smt2"], Some(Format::Horn)),
    ("ltl", &["ltl", "pltl"], Some(Format::Ltl)),
    ("verilog", &["v", "sv"], None),
    ("uppaal", &["xml", "xta", "ta"], Some(Format::Uppaal)),
    ("tchecker", &["tck"], Some(Format::TChecker)),
    ("ocra", &["oss"], Some(Format::Ocra)),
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

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Promela => "a Promela model",
            Self::Hence => "a model in the Hence language",
            Self::Smv => "an SMV model",
            Self::Aiger => "an AIGER circuit",
            Self::Btor2 => "a BTOR2 circuit",
            Self::Vmt => "a VMT model",
            Self::Horn => "Horn clauses",
            Self::Ltl => "a lone formula",
            Self::Uppaal => "a UPPAAL model",
            Self::Ocra => "a specification of OCRA",
            Self::TChecker => "a TChecker model",
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Whichever suits the model.
    #[default]
    Auto,
    Explicit,
    Diagrams,
    Zones,
    Symbolic(hence_symbolic::Engine),
    /// One method, on gates if the system is made of bits, and otherwise on terms.
    Either(hence_circuit::Engine, hence_symbolic::Engine),
}

impl Engine {
    pub fn named(name: &str) -> Result<Self, Diagnostic> {
        use {hence_circuit::Engine as Gates, hence_symbolic::Engine as Terms};
        let symbolic = Terms::ALL.into_iter().map(|engine| match engine {
            Terms::Auto => ("symbolic", Self::Symbolic(engine)),
            Terms::Bmc => (engine.name(), Self::Either(Gates::Bmc, engine)),
            Terms::KInduction => (engine.name(), Self::Either(Gates::KInduction, engine)),
            Terms::Ic3 => (engine.name(), Self::Either(Gates::Ic3, engine)),
            _ => (engine.name(), Self::Symbolic(engine)),
        });
        let all = [
            ("auto", Self::Auto),
            ("explicit", Self::Explicit),
            ("bdd", Self::Diagrams),
            ("zones", Self::Zones),
        ];
        choose("engine", name, all.into_iter().chain(symbolic).map(|(name, it)| (name, Some(it))))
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
