//! Assignments, constraints, modules and processes.

use super::{levels, model, violated};
use crate::support::names;

#[test]
fn a_variable_without_assignments_is_free() {
    assert_eq!(levels(&model("VAR x : 0..2; ASSIGN init(x) := 1;")), "1; 0 2");
    assert_eq!(levels(&model("FROZENVAR x : 0..2; INIT x != 1")), "0 2");
}

#[test]
fn sets_are_choices() {
    let system = model(
        "VAR x : 0..9; ASSIGN init(x) := 0;
         next(x) := case x = 0 : {1, 2}; x = 1 : 4..7 union 9; x = 2 : 3; TRUE : x; esac;",
    );
    assert_eq!(levels(&system), "0; 1 2; 3 4 5 6 7 9");
    let system = model("VAR x : {a, 1, 2, 3, b, 8}; ASSIGN init(x) := 1..3 union b; next(x) := a;");
    assert_eq!(levels(&system), "1 2 3 b; a");
}

#[test]
fn each_use_of_a_set_chooses_anew() {
    let system = model("VAR x : 0..2; y : 0..2; DEFINE any := {0, 2}; ASSIGN x := any; y := any;");
    assert_eq!(levels(&system), "0,0 0,2 2,0 2,2");
}

#[test]
fn assignments_read_each_others_results() {
    let system = model(
        "VAR z : 0..6; y : 0..3; x : 0..3;
         ASSIGN z := x + y; init(y) := x; next(y) := next(x);
                init(x) := 1; next(x) := (x + 1) mod 4;",
    );
    assert_eq!(levels(&system), "2,1,1; 4,2,2; 6,3,3; 0,0,0");
    assert!(system.transitions[0].command.choices.is_empty());
}

#[test]
fn equations_become_functions_and_still_block() {
    let system =
        model("VAR x : 0..2; b : boolean; INIT 0 = x & !b TRANS next(x) = x + 1 & next(b)");
    assert_eq!(levels(&system), "0,0; 1,1; 2,1");
    assert!(system.starts[0].choices.is_empty() && system.goals.is_empty());
    assert!(system.transitions[0].command.choices.is_empty());
    let system =
        model("VAR x : 0..1; y : 0..1; INIT x = y TRANS next(x) = next(y) & next(y) = 1 - x");
    assert_eq!(levels(&system), "0,0 1,1");
}

#[test]
fn an_invar_blocks_starts_and_steps() {
    let system =
        model("VAR x : 0..3; ASSIGN init(x) := {0, 2}; next(x) := (x + 1) mod 4; INVAR x != 2");
    assert_eq!(levels(&system), "0; 1");
}

#[test]
fn whole_arrays_are_assigned() {
    let system = model(
        "VAR a : array 0..1 of 0..2; b : array 0..1 of 0..2;
         ASSIGN init(a) := [1, 2]; init(b) := [0, 0]; next(a) := b; next(b) := a;",
    );
    assert_eq!(levels(&system), "1,2,0,0; 0,0,1,2");
}

#[test]
fn parameters_are_passed_by_name() {
    let system = model(
        "VAR x : 0..3; cells : array 0..1 of cell(self, limit - 1); w : writer(x, cells[1]);
         DEFINE limit := 2; ASSIGN init(x) := 0;
         MODULE cell(owner, top) VAR v : 0..top; ASSIGN v := owner.x mod 2;
         MODULE writer(target, cell) ISA rule DEFINE cell.gain := cell.v + 1;
         MODULE rule ASSIGN next(target) := min(3, target + cell.gain);",
    );
    assert_eq!(names(&system), ["x", "cells[0].v", "cells[1].v"]);
    assert_eq!(levels(&system), "0,0,0; 1,1,1; 3,1,1");
}

#[test]
fn processes_take_turns() {
    let system = model(
        "VAR x : 0..3; p : process add(x, 1); q : process add(x, 2); odd : boolean;
         ASSIGN init(x) := 0; odd := x mod 2 = 1;
         INVARSPEC running -> next(x) = x
         INVARSPEC p.running -> next(x) != x
         INVARSPEC next(x) != x
         MODULE add(x, n) VAR inner : store(x, (x + n) mod 4);
         MODULE store(x, value) ASSIGN next(x) := value;",
    );
    let transitions: Vec<&str> = system.transitions.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(transitions, ["main", "p", "q"]);
    assert_eq!(levels(&system), "0,0; 1,1 2,0; 3,1");
    assert_eq!(violated(&system), "spec2");
}

#[test]
fn trans_and_free_variables_do_not_wait_for_their_process() {
    let system = model(
        "VAR p : process part; TRANS running
         MODULE part VAR own : boolean; free : boolean; tied : boolean;
         INIT !own & !free & !tied ASSIGN next(own) := TRUE; TRANS next(tied)",
    );
    assert_eq!(levels(&system), "0,0,0; 0,0,1 0,1,1");
}

#[test]
fn an_invariant_about_steps_sees_only_those_that_can_be_taken() {
    let system = model(
        "IVAR i : 0..3; VAR x : 0..2; INIT x = 0 TRANS next(x) = i INVAR x != 2
         INVARSPEC i < 2 INVARSPEC i < 1 INVARSPEC next(x) >= x",
    );
    assert_eq!(violated(&system), "spec1 spec2");
}

#[test]
fn properties_are_numbered_in_the_order_of_the_file() {
    let system = model(
        "VAR a : part(TRUE); b : part(FALSE);
         COMPUTE MAX [a.p, EX b.p] LTLSPEC NAME first := G -- now
         a.p; INVARSPEC p IN b
         MODULE part(p) INVARSPEC NAME own := p",
    );
    let goals: Vec<&str> = system.goals.iter().map(|it| it.description.as_str()).collect();
    assert_eq!(goals, ["first := G a.p", "p IN b", "a.own := p IN a", "b.own := p IN b"]);
    assert_eq!(violated(&system), "spec1 spec3");
    assert_eq!(system.aliases["b.own"], "spec3");
    assert_eq!(system.delays[0].description, "MAX [a.p, EX b.p]");
}
