//! The readers and writers of AIGER and BTOR2, judged by the plain interpreter.

mod errors;
mod operators;
mod writers;

use hence_formats::{ReadOptions, aiger, btor2};
use hence_logic::Sources;
use hence_model::system::{Claim, Goal, System, random};

/// The system, or the line and the message of the error.
fn read(is_aiger: bool, bytes: impl AsRef<[u8]>) -> Result<System, String> {
    let (file, mut sources) = (tempfile::NamedTempFile::new().unwrap(), Sources::default());
    std::fs::write(&file, bytes).unwrap();
    let reader = if is_aiger { aiger::read } else { btor2::read };
    match reader(file.path(), &ReadOptions::default(), &mut sources) {
        Ok(loaded) => loaded.system.validate().map(|()| Ok(loaded.system)).unwrap(),
        Err(error) => {
            let line = error.span.map_or(0, |span| sources.position(span).line);
            Err(format!("{line}: {}", error.message))
        }
    }
}

/// For each goal, the length of the shortest path to a failure.
fn distances(system: &System) -> Vec<Option<usize>> {
    let levels = random::levels(system);
    let distance = |goal: &Goal| {
        let Claim::Safe(failures) = &goal.claim else { panic!("{} is temporal", goal.name) };
        levels.iter().position(|level| level.iter().any(|it| random::fails(system, it, failures)))
    };
    system.goals.iter().map(distance).collect()
}

#[test]
fn gates_may_come_in_any_order_and_outputs_are_bad_without_a_section() {
    let system = read(true, "\u{feff}aag 4 1 1 2 2\r\n2\r\n4 8 0\r\n4\r\n0\r\n8 6 2\r\n6 5 2");
    assert_eq!(distances(&system.unwrap()), [Some(1), None]);
}

#[test]
fn an_initial_value_may_depend_on_other_states() {
    let text = "1 sort bitvec 2\n2 sort bitvec 1\n3 state 1\n4 state 1\n5 state 1\n6 inc 1 4\n\
        7 init 1 3 6\n8 init 1 4 -5\n9 next 1 3 3\n10 next 1 4 4\n11 next 1 5 5\n\
        12 add 1 3 5\n13 redor 2 12\n14 bad 13\n15 redand 2 3\n16 bad 15";
    assert_eq!(distances(&read(false, text).unwrap()), [None, Some(0)]);
}

#[test]
fn a_circuit_may_be_as_deep_as_it_is_large() {
    const GATES: usize = 50_001;
    let gate = |node: usize| format!("{} {} 2\n", 2 * node, 2 * node - 1);
    let gates: String = (3..GATES + 3).rev().map(gate).collect();
    let last = GATES + 2;
    let text = format!("aag {last} 1 1 0 {GATES} 1\n2\n4 {} 1\n5\n{gates}", 2 * last);
    assert_eq!(distances(&read(true, text).unwrap()), [Some(1)]);
}
