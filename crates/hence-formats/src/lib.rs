//! Readers for model formats, one folder each. The writers are in [`write`](mod@write).
//!
//! Internal to Hence: nothing here is a stable interface.

pub mod aiger;
pub mod btor2;
pub mod disk;
pub mod file;
mod hoa;
pub mod horn;
pub mod language;
mod limit;
pub mod ltl;
mod netlist;
pub mod ocra;
pub mod outline;
mod partial;
pub mod promela;
mod script;
pub mod smv;
mod spelling;
pub mod tchecker;
mod timed;
mod tokens;
pub mod uppaal;
pub mod verilog;
pub mod vmt;
mod words;
pub mod write;

use std::path::PathBuf;

use hence_logic::Diagnostic;
use hence_model::Program;
use hence_model::automata::Automata;
use hence_model::system::System;
use hence_model::system::hierarchy::Focus;
pub use spelling::one_line;

/// What the command line adds to a model file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Each is `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    pub include_dirs: Vec<PathBuf>,
    /// A formula in the model's own syntax, which becomes the property `ltl`.
    pub ltl: Option<String>,
    /// A condition in the model's own syntax, which becomes the property `invariant`.
    pub invariant: Option<String>,
    /// Whether to add the property `consistency`, which claims that no run meets the assumptions.
    pub consistency: bool,
    /// A Büchi automaton of the good runs in HOA format, which becomes the property `automaton`.
    pub automaton: Option<PathBuf>,
    /// The system to check, in a file that declares several.
    pub top: Option<String>,
    /// The axioms and lemmas that are switched off.
    pub without: Vec<String>,
    /// The labels that no state of a TChecker model may have together, with commas between them.
    pub reach: Option<String>,
    /// The file with the queries of a UPPAAL model.
    pub queries: Option<PathBuf>,
    pub design: verilog::DesignOptions,
    /// What the importing file calls the model.
    pub alias: Option<String>,
    /// The importing file has an `assume`, so no temporal property may become an invariant.
    pub under_assumptions: bool,
    /// The variables that the importing file declares to be inputs.
    pub inputs: Vec<String>,
    pub addition: Option<language::Addition>,
    /// Something other than the whole system, for a [plan](hence_model::system::hierarchy::Plan).
    pub focus: Option<Focus>,
}

#[derive(Debug)]
pub struct Loaded {
    pub program: Program,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug, Default)]
pub struct LoadedSystem {
    pub system: System,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct LoadedAutomata {
    pub automata: Automata,
    pub warnings: Vec<Diagnostic>,
}
