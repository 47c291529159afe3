//! The layout of an evidence file, which is public and stays compatible.

use std::collections::BTreeMap;

use hence_model::{Fairness, Move, Side};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Format, GivenProperties, Model};

pub(super) const VERSION: u32 = 1;

/// The fields of the header, and then those of its kind.
#[derive(Serialize)]
pub(super) struct File<'a, Body> {
    #[serde(flatten)]
    pub header: &'a Header,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub hence_evidence: u32,
    pub kind: Kind,
    pub model: Identity,
    pub property: String,
    #[serde(default, skip_serializing_if = "GivenProperties::is_empty")]
    pub given: GivenProperties,
    /// Of the text of `--automaton`, if the property is made from that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub automaton_sha256: Option<String>,
}

/// Generic in its moves, so that they can be written as they are replayed.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedTrace<Moves> {
    pub fairness: Option<Fairness>,
    pub loop_start: Option<usize>,
    pub moves: Moves,
}

/// The one field that every version has.
#[derive(Deserialize)]
pub(super) struct Version {
    pub hence_evidence: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    /// Of a program.
    Counterexample,
    /// Of a system.
    Path,
    Invariant,
    /// One that is written in the model.
    Proof,
    /// Of a property that has a plan.
    Obligations,
    /// Of timed automata.
    Run,
    Zones,
}

/// What tells one model from another, wherever their files lie.
#[derive(Serialize, Deserialize)]
pub(super) struct Identity {
    pub sha256: String,
    pub defines: BTreeMap<String, String>,
    /// In a language whose files may declare several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
}

impl Identity {
    pub fn of(model: &Model) -> Self {
        let defines = model.defines();
        let scheduling = model.options.design.scheduling.map(|it| it.name().to_owned());
        let files = model.files().map(|file| ("file", &file.text));
        let values = defines.iter().flat_map(|(name, value)| [("name", name), ("value", value)]);
        let mut hash = Sha256::new();
        let design = &model.options.design;
        let flags = design
            .parameters
            .iter()
            .map(|it| ("parameter", it))
            .chain(design.reset.iter().map(|it| ("reset", it)));
        for (role, text) in
            files.chain(values).chain(flags).chain(scheduling.iter().map(|it| ("scheduling", it)))
        {
            hash.update(format!("{role} {}\n", text.len()));
            hash.update(text);
        }
        let may_have_several =
            [Format::Hence, Format::Ocra, Format::Verilog].contains(&model.format);
        let system = model.system().filter(|_| may_have_several).map(|it| it.name.clone());
        Self { sha256: format!("{:x}", hash.finalize()), defines, system }
    }
}

/// What tells a model from any other.
pub fn identity(model: &Model) -> String {
    let Identity { sha256, system, .. } = Identity::of(model);
    sha256 + &system.map(|it| format!(" {it}")).unwrap_or_default()
}

pub(super) fn automaton_sha256(model: &Model, property: &str) -> Option<String> {
    model.automaton_text(property).map(|text| format!("{:x}", Sha256::digest(text)))
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedMove {
    process: usize,
    edge: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    receiver: Option<Side>,
    /// For people only.
    #[serde(skip_deserializing)]
    note: String,
}

impl SavedMove {
    pub fn new(Move { actor, partner }: Move, note: String) -> Self {
        Self { process: actor.process, edge: actor.edge, receiver: partner, note }
    }
}

impl From<SavedMove> for Move {
    fn from(SavedMove { process, edge, receiver, .. }: SavedMove) -> Self {
        Self { actor: Side { process, edge }, partner: receiver }
    }
}
