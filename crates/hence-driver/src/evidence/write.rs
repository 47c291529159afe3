//! Saves a counterexample or a proof.

use std::io;

use hence_audit::system::script;
use hence_model::{Interpreter, Move, State};
use serde::ser::{Error as _, SerializeSeq};
use serde::{Serialize, Serializer};
use sha2::{Digest, Sha256};

use super::automata::{SavedCover, SavedRun};
use super::composition::SavedComposition;
use super::deduction::SavedDeduction;
use super::file::{File, Header, Identity, Kind, SavedMove, SavedTrace, VERSION, automaton_sha256};
use super::terms::{SavedCertificate, SavedPath};
use crate::model::{ProgramView, View};
use crate::report::Run;
use crate::story::{AutomataView, Statement};
use crate::{Counterexample, Error, Evidence, Model, Property, worker};

const LONGEST_STEM: usize = 64;

/// A longer path gets no script, which would take long to write and which no solver would finish.
const MOST_STEPS_IN_SCRIPT: usize = 50_000;

/// Writes an evidence file. The inner result is that of `out`.
pub fn write(
    model: &Model,
    evidence: Evidence,
    out: impl io::Write + Send,
) -> Result<io::Result<()>, Error> {
    let property = evidence.property();
    let stated = model.property(property)?;
    let goal = stated.index;
    let header = |kind| Header {
        hence_evidence: VERSION,
        kind,
        model: Identity::of(model),
        property: property.into(),
        given: model.options.given.only(property),
        automaton_sha256: automaton_sha256(model, property),
    };
    worker::run(|| {
        Ok(match evidence {
            Evidence::Composition(it) => {
                put(&header(Kind::Obligations), SavedComposition::new(it)?, out)
            }
            Evidence::Counterexample(counterexample) => {
                match (model.view_for(stated), &counterexample.run) {
                    (View::Program(model), Run::Trace { audited, .. }) => {
                        let body = SavedTrace {
                            fairness: audited.fairness(),
                            loop_start: audited.trace().loop_start,
                            moves: NotedMoves { model, moves: &audited.trace().moves },
                        };
                        put(&header(Kind::Counterexample), body, out)
                    }
                    (_, Run::Path(audited)) if let Some(view) = model.system_for(stated) => {
                        let claim = &view.system.goals[goal].claim;
                        put(
                            &header(Kind::Path),
                            SavedPath::new(view.system, claim, audited.path()),
                            out,
                        )
                    }
                    (_, Run::Timed(audited)) => {
                        let body =
                            with_automata(model, stated, |it| SavedRun::new(it, audited.run()));
                        put(&header(Kind::Run), body, out)
                    }
                    _ => unreachable!("a counterexample is of its own model"),
                }
            }
            Evidence::Zones(zones) => {
                let cover = zones.audited.cover();
                let body = with_automata(model, stated, |it| SavedCover::new(it.automata, cover));
                put(&header(Kind::Zones), body, out)
            }
            Evidence::Proof(proof) => {
                let (system, certificate) = (proof.system(model), proof.certified.certificate());
                let mut body =
                    SavedCertificate::new(system, &system.goals[goal].claim, certificate);
                body.widenings.extend(proof.lowering.iter().flat_map(|it| it.widenings.clone()));
                body.fairness = evidence.fairness();
                put(&header(Kind::Invariant), body, out)
            }
            Evidence::Deduction(it) => {
                put(&header(Kind::Proof), SavedDeduction::new(model, it)?, out)
            }
        })
    })
}

/// The contents of the same file.
pub fn text(model: &Model, evidence: Evidence) -> Result<String, Error> {
    let mut bytes = Vec::new();
    write(model, evidence, &mut bytes)?.expect("a vector takes all bytes");
    Ok(String::from_utf8(bytes).expect("JSON is UTF-8"))
}

fn with_automata<T>(model: &Model, property: &Property, work: impl FnOnce(AutomataView) -> T) -> T {
    match model.view() {
        View::Automata(view) => work(view),
        View::System(view) => {
            let raised = property.raise(view.system).expect("zones have searched it");
            work(AutomataView { automata: &raised.automata, sources: view.sources })
        }
        View::Program(_) => unreachable!("a program has no clocks"),
    }
}

fn put(header: &Header, body: impl Serialize, mut out: impl io::Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut out, &File { header, body })?;
    writeln!(out).and_then(|()| out.flush())
}

/// The evidence as a script for any SMT solver. The trace of a program has none.
pub fn script(model: &Model, evidence: Evidence) -> Result<Option<String>, Error> {
    let property = model.property(evidence.property())?;
    let goal = property.index;
    worker::run(|| {
        Ok(match (evidence, model.system_for(property)) {
            (Evidence::Deduction(deduction), _) => Some(deduction.script.clone()),
            (Evidence::Proof(proof), _) => {
                let system = proof.system(model);
                Some(script::of_certificate(system, &system.goals[goal].claim, &proof.certified))
            }
            (
                Evidence::Counterexample(Counterexample { run: Run::Path(audited), .. }),
                Some(view),
            ) if audited.path().steps.len() <= MOST_STEPS_IN_SCRIPT => {
                Some(script::of_path(view.system, &view.system.goals[goal].claim, audited))
            }
            _ => None,
        })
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
    model: ProgramView<'a>,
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
        let interpreter = Interpreter::new(self.model.program);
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
