//! What a worker is asked, and what it answers. `page/src/api/types.ts` says the same.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hence_driver::editing::Change;
use hence_driver::prover::Stage;
use hence_model::Fairness;
use lsp_types::Range;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// The first line of a worker's input. The end of its input tells it to stop.
#[derive(Serialize, Deserialize)]
pub struct Request<O> {
    /// The only folder that it may read. Paths are then relative to that.
    pub root: Option<PathBuf>,
    /// For the conditions of proofs that are met.
    pub cache: Option<PathBuf>,
    pub order: O,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    pub file: PathBuf,
    /// The texts in the editor.
    #[serde(default)]
    pub drafts: BTreeMap<PathBuf, String>,
    #[serde(default)]
    pub flags: Flags,
    pub job: Job,
}

/// As on the command line. There is none that names a program.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Flags {
    pub top: Option<String>,
    pub defines: Vec<String>,
    pub includes: Vec<PathBuf>,
    pub without: Vec<String>,
    pub fairness: Option<Fairness>,
    pub ltl: Option<String>,
    pub reach: Option<String>,
    pub reset: Option<String>,
    pub parameters: Vec<String>,
    pub sources: Vec<PathBuf>,
    pub engine: Option<String>,
    /// In seconds.
    pub timeout: Option<f64>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Job {
    /// Loads the model, and tells what it has.
    Survey,
    /// With no properties, the usual ones.
    Check {
        properties: Vec<String>,
        with_runs: bool,
    },
    Invariants,
    /// Takes the moves of these numbers, and then up to `wander` random ones.
    Simulate {
        seed: u64,
        taken: Vec<usize>,
        wander: usize,
        property: Option<String>,
    },
    Review {
        property: String,
    },
    /// The goals of a condition, or with a stage those that a line of commands leads to from there.
    Sequent {
        property: String,
        condition: String,
        stage: Option<Stage>,
        line: String,
    },
    Change {
        property: String,
        change: Box<Change>,
    },
}

/// A line of a worker's output. Only progress is followed by more.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Progress { subject: String, states: u64, depth: u64, memory: usize },
    Done(Box<RawValue>),
    Failed(Problem),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub is_error: bool,
    pub message: String,
    pub help: Option<String>,
    /// Where it is, and then the uses of macros and the includes that lead there.
    pub places: Vec<Place>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub file: PathBuf,
    pub range: Range,
}

/// A property of a model that has been loaded.
#[derive(Serialize, Deserialize)]
pub struct Stated {
    pub name: String,
    pub description: String,
    pub place: Option<Place>,
    pub is_optional: bool,
}

/// What has become of it, in short.
#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    pub name: String,
    pub verdict: String,
    pub remark: String,
    /// As the command line shows the evidence.
    pub text: String,
    pub place: Option<Place>,
    /// The statement that fails, if one does.
    pub failure: Option<Place>,
}

impl Problem {
    pub fn error(message: String) -> Self {
        Self { is_error: true, message, help: None, places: Vec::new() }
    }
}
