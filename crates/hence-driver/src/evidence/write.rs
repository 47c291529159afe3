//! Saves a counterexample.

use std::io;

use hence_model::{Interpreter, Move, State};
use serde::ser::{Error as _, SerializeSeq};
use serde::{Serialize, Serializer};
use sha2::{Digest, Sha256};

use super::file::{File, Identity, Kind, SavedMove, VERSION, automaton_sha256};
use crate::story::Statement;
use crate::{Counterexample, Error, Model, worker};

const LONGEST_STEM: usize = 64;

/// Writes the evidence file of a counterexample. The inner result is that of `out`.
pub fn write(
    model: &Model,
    counterexample: &Counterexample,
    mut out: impl io::Write + Send,
) -> Result<io::Result<()>, Error> {
    let Counterexample { property, audited, .. } = counterexample;
    let file = File {
        hence_evidence: VERSION,
        kind: Kind::Counterexample,
        model: Identity::of(model),
        property: property.clone(),
        given: model.options.given.only(property),
        automaton_sha256: automaton_sha256(model, property),
        fairness: audited.fairness(),
        loop_start: audited.trace().loop_start,
        moves: NotedMoves { model, moves: &audited.trace().moves },
    };
    worker::run(|| {
        let written = serde_json::to_writer_pretty(&mut out, &file).map_err(io::Error::from);
        Ok(written.and_then(|()| writeln!(out)).and_then(|()| out.flush()))
    })
}

/// A file name that stays inside its folder, and differs for different properties even on a file
/// system that ignores case.
pub fn file_name(property: &str) -> String {
    let tame = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
    let stem: String = property.chars().take(LONGEST_STEM).map(tame).collect();
    if stem == property && !stem.is_empty() {
        format!("{stem}.json")
    } else {
        format!("{stem}-{:.8x}.json", Sha256::digest(property))
    }
}

/// Audited moves, which are written one to a line, each with a note.
struct NotedMoves<'a> {
    model: &'a Model,
    moves: &'a [Move],
}

impl NotedMoves<'_> {
    fn note(&self, state: &State, taken: Move) -> String {
        let sides = taken.sides().map(|side| {
            let Statement { process, place, text } = Statement::of(self.model, state, side);
            format!("{process} line {}: {text}", place.line)
        });
        sides.collect::<Vec<_>>().join(" | ")
    }
}

impl Serialize for NotedMoves<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let interpreter = Interpreter::new(&self.model.program);
        let mut state = interpreter.initial().expect("a model has an initial state");
        let mut lines = serializer.serialize_seq(Some(self.moves.len()))?;
        for &taken in self.moves {
            let saved = SavedMove::new(taken, self.note(&state, taken));
            let line = serde_json::value::to_raw_value(&saved).map_err(S::Error::custom)?;
            lines.serialize_element(&line)?;
            // Only the last move can have a run-time error.
            if let Ok(effect) = interpreter.apply(&state, taken) {
                state = effect.state;
            }
        }
        lines.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_name_is_kept() {
        assert_eq!(file_name("ltl_0"), "ltl_0.json");
    }

    #[test]
    fn other_names_are_tamed_and_stay_apart() {
        let long = "p".repeat(1000);
        let names = ["a_b", "A_b", "a/b", "../b", "", &long, &long[1..]].map(file_name);
        for (at, name) in names.iter().enumerate() {
            assert!(name.len() < 80 && !name.contains('/') && !name.starts_with('.'), "{name}");
            assert!(!names[..at].iter().any(|other| other.eq_ignore_ascii_case(name)), "{name}");
        }
    }
}
