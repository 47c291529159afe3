//! What a caller can choose. Start from `default()`, and set fields.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use hence_driver::{DesignOptions, GivenProperties, ModelOptions};
use hence_model::{Strength, Unit};

/// How to read a model.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// The name of the format, such as `promela`. By default the file's extension decides.
    pub format: Option<String>,
    /// Macros or values of open constants, each written `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// The system to check, in a file that declares several. By default the last. In Verilog, the top module.
    pub top: Option<String>,
    /// Where to look for included files.
    pub include_dirs: Vec<PathBuf>,
    /// A formula in the model's own syntax, which becomes the property `ltl`.
    pub ltl: Option<String>,
    /// A condition in the model's own syntax, which becomes the property `invariant`.
    pub invariant: Option<String>,
    /// For a TChecker model: the labels that no state may have together, with commas between them.
    pub reach: Option<String>,
    /// For a UPPAAL model: the file with its queries.
    pub queries: Option<PathBuf>,
    /// For Verilog: more files to read.
    pub sources: Vec<PathBuf>,
    /// For Verilog: parameters of the top module, each `NAME=VALUE`, or open as `NAME` or `NAME=LEAST..`.
    pub parameters: Vec<String>,
    /// For Verilog: an input that is high in the first cycle, or `!NAME` for one that is low.
    pub reset: Option<String>,
}

impl LoadOptions {
    pub(super) fn for_driver(&self) -> ModelOptions {
        let Self {
            format,
            defines,
            top,
            include_dirs,
            ltl,
            invariant,
            reach,
            queries,
            sources,
            parameters,
            reset,
        } = self.clone();
        let given = GivenProperties { ltl, invariant, consistency: false };
        ModelOptions {
            reach,
            queries,
            format,
            defines,
            include_dirs,
            given,
            top,
            design: DesignOptions { sources, parameters, reset, ..DesignOptions::default() },
            ..ModelOptions::default()
        }
    }
}

/// What to check, and within which limits.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// Names of properties. By default those from [`LoadOptions`] if there are any, and else all.
    pub properties: Vec<String>,
    /// Which runs count. By default all do.
    pub fairness: Option<Fairness>,
    /// `z3`, `cvc5`, or the path or command line of an SMT solver. By default Z3, if one is needed.
    pub solver: Option<String>,
    /// By default, all cores. With one, a run is reproducible.
    pub threads: Option<NonZeroUsize>,
    /// For all the properties together. By default there is none.
    pub timeout: Option<Duration>,
    /// By default, most of what the machine or container has free.
    pub memory_bytes: Option<u64>,
}

/// An assumption about the scheduler. A run that ends is always fair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fairness {
    /// A process that is enabled from some point on moves again and again.
    WeakProcess,
    /// A process that is enabled again and again moves again and again.
    StrongProcess,
    /// A statement that is enabled from some point on is taken again and again.
    WeakTransition,
    /// A statement that is enabled again and again is taken again and again.
    StrongTransition,
}

impl Fairness {
    pub(super) fn for_driver(self) -> hence_model::Fairness {
        let (strength, unit) = match self {
            Self::WeakProcess => (Strength::Weak, Unit::Process),
            Self::StrongProcess => (Strength::Strong, Unit::Process),
            Self::WeakTransition => (Strength::Weak, Unit::Transition),
            Self::StrongTransition => (Strength::Strong, Unit::Transition),
        };
        hence_model::Fairness { strength, unit }
    }
}
