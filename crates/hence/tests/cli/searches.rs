//! Storage and reductions change what a search costs, and never make it wrong.

use serde_json::Value;

use crate::{json, run};

const EXACT: [&str; 3] = ["whole", "tree", "automaton"];
const LOSSY: [&str; 2] = ["bitstate", "hash-compaction"];

fn assertions(arguments: &[&str]) -> Value {
    let output = run(&[&["check", "--property", "assertions", "--json"], arguments].concat());
    json(&output)["properties"][0].take()
}

#[test]
fn exact_storage_counts_every_state() {
    for storage in EXACT {
        let result = assertions(&["grid.pml", "--no-reduce", "--storage", storage]);
        assert_eq!(result["verdict"], "holds", "{storage}");
        assert_eq!(result["states"], 30 * 30 * 30, "{storage}");
    }
}

#[test]
fn lossy_storage_estimates_its_coverage_and_never_proves() {
    for storage in LOSSY {
        let result = assertions(&["grid.pml", "--storage", storage]);
        assert_eq!(result["verdict"], "unknown", "{storage}");
        assert!(result["reason"].as_str().unwrap().contains("% of the states"), "{result}");
    }
}

#[test]
fn any_storage_finds_a_bug() {
    for storage in EXACT.into_iter().chain(LOSSY) {
        let result = assertions(&["grid.pml", "-DBUG", "--storage", storage]);
        assert_eq!(result["verdict"], "violated", "{storage}");
        assert_eq!(result["evidence"]["audited"], true, "{storage}");
    }
}

#[test]
fn a_hunt_finds_a_bug_that_lies_beyond_the_memory() {
    // With a deadline, the hunt goes on for as long as it takes.
    let model = ["grid.pml", "-DBUG", "-DSIDE=100", "--memory=2MiB", "--timeout=600"];
    let check = |storage| assertions(&[&model[..], &["--storage", storage]].concat());
    assert_eq!(check("whole")["verdict"], "unknown");
    assert_eq!(check("auto")["verdict"], "violated");
}

#[test]
fn reductions_store_far_fewer_states() {
    let [reduced, full] = [&[][..], &["--no-reduce"]].map(|flags| {
        let result = assertions(&[&["independent.pml"], flags].concat());
        assert_eq!(result["verdict"], "holds");
        result["states"].as_u64().unwrap()
    });
    assert!(reduced * 10 < full, "{reduced} against {full}");
}

#[test]
fn a_reduced_search_still_shows_a_shortest_counterexample() {
    for flags in [&[][..], &["--no-reduce"]] {
        // Naming a storage skips the first look at a model, which is unreduced.
        let model = ["independent.pml", "-DBUG", "--storage", "whole"];
        let trace = &assertions(&[&model, flags].concat())["trace"];
        assert_eq!(trace["steps"], 17, "{flags:?}");
        assert_eq!(trace["shortest"], true, "{flags:?}");
    }
}
