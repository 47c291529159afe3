//! `hence graph`.

use crate::{run, snapshot, transcript};

#[test]
fn processes() {
    snapshot("graph_processes", &[&["graph", "lights.pml"]]);
    let one = transcript(&run(&["graph", "messages.pml", "--process", "server"]));
    assert!(one.contains("label=\"server\"") && !one.contains("label=\"init\""), "{one}");
}

#[test]
fn properties() {
    snapshot(
        "graph_properties",
        &[
            &["graph", "lights.pml", "--property", "served"],
            &["graph", "lights.pml", "--property", "fair"],
            &["graph", "counter.pml", "--ltl", "[] ((count & 1) * (count - 2) <= 3)"],
            &["graph", "claim.pml", "--property", "never"],
        ],
    );
}

#[test]
fn states() {
    snapshot("graph_states", &[&["graph", "lights.pml", "--states"]]);
    let status = |most| run(&["graph", "dice.pml", "--states", "--max-states", most]).status.code();
    assert_eq!(["3", "4"].map(status), [Some(2), Some(0)]);
}

#[test]
fn users_text_stays_text() {
    let dot = transcript(&run(&["graph", "prints.pml"]));
    assert!(dot.contains(r#"<b> &amp; \\\"quoted\\\" \\\\N"#), "{dot}");
}

#[test]
fn what_cannot_be_drawn() {
    snapshot(
        "graph_refusals",
        &[
            &["graph", "endless.pml", "--states"],
            &["graph", "messages.pml", "--process", "client"],
            &["graph", "counter.pml", "--property", "deadlock"],
            &["graph", "counter.pml", "--states", "--ltl", "[] count"],
        ],
    );
}
