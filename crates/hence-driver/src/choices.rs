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
    Verilog,
}

/// Each format's name and its extensions.
const FORMATS: &[(&str, &[&str], Format)] = &[
    ("promela", &["pml", "prom", "prm", "pr", "pm", "spin", "promela"], Format::Promela),
    ("hence", &["hence"], Format::Hence),
    ("smv", &["smv"], Format::Smv),
    ("aiger", &["aag", "aig"], Format::Aiger),
    ("btor2", &["btor", "btor2"], Format::Btor2),
    ("vmt", &["vmt"], Format::Vmt),
    ("horn", &["smt2"], Format::Horn),
    ("ltl", &["ltl", "pltl"], Format::Ltl),
    ("verilog", &["v", "sv"], Format::Verilog),
    ("uppaal", &["xml", "xta", "ta"], Format::Uppaal),
    ("tchecker", &["tck"], Format::TChecker),
    ("ocra", &["oss"], Format::Ocra),
];

impl Format {
    pub(crate) fn named(name: &str) -> Result<Self, Diagnostic> {
        choose("format", name, FORMATS.iter().map(|&(name, _, format)| (name, format)))
    }

    pub fn of(path: &Path) -> Result<Self, Diagnostic> {
        let extension = path.extension().unwrap_or_default();
        let fits = |known: &&str| extension.eq_ignore_ascii_case(known);
        match FORMATS.iter().find(|(_, extensions, _)| extensions.iter().any(fits)) {
            Some(&(.., format)) => Ok(format),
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
            Self::Verilog => "a Verilog design",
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
        choose("engine", name, all.into_iter().chain(symbolic))
    }
}

fn choose<T>(
    kind: &str,
    wanted: &str,
    table: impl Iterator<Item = (&'static str, T)> + Clone,
) -> Result<T, Diagnostic> {
    table.clone().find(|(name, _)| *name == wanted).map(|it| it.1).ok_or_else(|| {
        let supported = Vec::from_iter(table.map(|(name, _)| format!("`{name}`")));
        Diagnostic::unlocated(format!("there is no {kind} named `{wanted}`"))
            .with_help(format!("supported: {}", supported.join(", ")))
    })
}
