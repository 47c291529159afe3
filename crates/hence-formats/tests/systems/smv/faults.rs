//! A run-time error never just drops a step.

use super::{levels, model, refusal, violated};
use crate::support::Format;

/// Each goes wrong where `x` is 2.
const FAULTY: [&str; 10] = [
    "VAR y : 0..1; ASSIGN next(y) := x;",
    "VAR y : {0, 1, 3}; ASSIGN next(y) := x = 2 ? 1..3 : 0;",
    "VAR y : {a, b}; CONSTANTS c; ASSIGN next(y) := x = 2 ? {a, c} : b;",
    "VAR y : 0..1; ASSIGN y := x;",
    "TRANS case x != 2 : TRUE; esac",
    "INVAR case x != 2 : TRUE; esac",
    "FAIRNESS 4 / (x - 2) < 9",
    "DEFINE a := [TRUE, TRUE]; TRANS a[x]",
    "TRANS 0b_1 << x != 0b_1 | TRUE",
    "CONSTANTS c; TRANS (x = 2 ? c : 1) > 0",
];

fn counter(top: u8, rest: &str) -> String {
    format!(
        "VAR x : 0..2; ASSIGN init(x) := 0; next(x) := min(x + 1, {top}); {rest} INVARSPEC TRUE"
    )
}

#[test]
fn one_that_is_reached_violates_every_property() {
    for part in FAULTY {
        assert_eq!(violated(&model(&counter(2, part))), "spec0 errors", "{part}");
    }
}

#[test]
fn one_that_is_not_reached_does_no_harm() {
    for part in FAULTY {
        assert_eq!(violated(&model(&counter(1, part))), "", "{part}");
    }
}

#[test]
fn one_that_is_ruled_out_leaves_no_trace() {
    let reading = Format::Smv.read(
        "MODULE main VAR x : 0..3; n : integer; r : real; a : array 1..3 of boolean;
         DEFINE ratio := case x > 0 : 3 / x; esac;
         ASSIGN next(x) := case x < 3 : x + 1; x = 3 : ratio; esac;
                next(n) := case n < x : 1; n = x : 2; n > x : 3; esac;
         TRANS (x = 0 | a[x]) & (r != 0 -> next(r) = 1 / r)",
    );
    assert_eq!(reading.warnings(), [""; 0]);
    assert!(reading.system().goals.is_empty());
}

#[test]
fn for_temporal_properties_it_starts_a_run_of_its_own() {
    let text = "MODULE main VAR x : 0..1; ASSIGN init(x) := 0; next(x) := x + 1; LTLSPEC F x = 1";
    let reading = Format::Smv.read(text);
    assert!(reading.warnings()[0].starts_with("`x + 1`: there may be a state in which a value is"));
    assert_eq!(levels(&reading.system()), "0,0; 1,0; 1,1");
}

#[test]
fn one_in_a_property_spoils_that_alone() {
    assert_eq!(violated(&model(&counter(2, "INVARSPEC 4 / (x - 2) < 9"))), "spec0");
}

#[test]
fn one_at_the_start_or_in_every_state_is_refused() {
    assert_eq!(
        refusal("VAR x : 0..1; y : 0..1; INIT y = 1 ASSIGN init(y) := 1 / x;"),
        "`1 / x`: there may be an initial state in which a divisor is 0"
    );
    assert_eq!(levels(&model("VAR x : 0..1; y : 0..1; INVAR x = 1 ASSIGN y := 1 / x;")), "1,1");
    assert_eq!(
        refusal("VAR x : 0..1; ASSIGN next(x) := 2;"),
        "`2`: a value is outside the type of its variable"
    );
}
