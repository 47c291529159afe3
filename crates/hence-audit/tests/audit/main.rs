//! Near misses that the auditor must refuse, by reason, each beside a trace that it accepts.

mod automata;
mod fairness;
mod loops;
mod observers;
mod paths;
mod verdicts;

use hence_audit::{Refusal, Violation, audit};
use hence_formats::ReadOptions;
use hence_logic::Sources;
use hence_model::{Budget, Fairness, Move, Program, Side, Trace};

/// A model, and one of its properties.
struct Case {
    program: Program,
    property: &'static str,
}

impl Case {
    fn new(property: &'static str, text: &str) -> Self {
        Self::read(property, text, &ReadOptions::default())
    }

    fn with_automaton(text: &str, automaton: &str) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, automaton).unwrap();
        let automaton = Some(file.path().into());
        Self::read("automaton", text, &ReadOptions { automaton, ..ReadOptions::default() })
    }

    fn read(property: &'static str, text: &str, options: &ReadOptions) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model.pml");
        std::fs::write(&path, text).unwrap();
        let loaded = hence_formats::promela::read(&path, options, &mut Sources::default());
        Self { program: loaded.unwrap().program, property }
    }

    fn audit(&self, moves: &str) -> Result<Violation, Refusal> {
        self.audit_with(trace(moves), None, &Budget::unlimited())
    }

    fn audit_with(
        &self,
        trace: Trace,
        fairness: Option<Fairness>,
        budget: &Budget,
    ) -> Result<Violation, Refusal> {
        let property = self.program.properties.iter().find(|it| it.name == self.property).unwrap();
        Ok(audit(&self.program, property, fairness, trace, budget)?.violation().clone())
    }
}

/// `1` is process 1 taking its first edge and `1.2` its third; `0>1` is a handshake; `|` starts
/// the loop.
fn trace(text: &str) -> Trace {
    let side = |text: &str| {
        let (process, edge) = text.split_once('.').unwrap_or((text, "0"));
        Side { process: process.parse().unwrap(), edge: edge.parse().unwrap() }
    };
    let mut trace = Trace::default();
    for word in text.split_whitespace() {
        if word == "|" {
            trace.loop_start = Some(trace.moves.len());
        } else {
            let mut sides = word.split('>').map(side);
            trace.moves.push(Move { actor: sides.next().unwrap(), partner: sides.next() });
        }
    }
    trace
}
