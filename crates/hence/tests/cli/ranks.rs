//! `--mpi`, under Open MPI on loopback.

use std::process::Command;

use serde_json::Value;

use crate::checkpoints::{essence, survives};
use crate::{folder, json, run, transcript};

fn on(ranks: usize, arguments: &[&str]) -> Command {
    let mut command = Command::new(folder("tests/on-ranks"));
    command.env("HENCE", env!("CARGO_BIN_EXE_hence")).env("RANKS", ranks.to_string());
    command.current_dir(folder("tests/models")).args(arguments);
    command
}

#[test]
fn four_ranks_finish_what_does_not_fit_one() {
    let arguments = [
        "check",
        "dials.pml",
        "-DN=150",
        "--property",
        "assertions",
        "--no-reduce",
        "--memory",
        "24MB",
        "--json",
    ];
    let [one, four] =
        [1, 4].map(|ranks| json(&on(ranks, &arguments).output().unwrap())["properties"][0].take());
    assert!(one["reason"].as_str().unwrap().contains("memory"), "{one}");
    assert_eq!((&four["verdict"], &four["states"]), (&"holds".into(), &(150 * 150 * 150).into()));
}

#[test]
fn a_lost_rank_costs_no_verdict_and_the_next_launch_may_have_another_size() {
    survives(
        |arguments, random| on(random.usize(1..5), arguments),
        |launcher| {
            let ranks =
                std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", launcher.id()));
            if let Some(rank) = ranks.unwrap_or_default().split_whitespace().last() {
                Command::new("sh").args(["-c", &format!("kill -KILL {rank}")]).status().unwrap();
            }
        },
    );
}

#[test]
fn a_swarm_finds_bugs_and_proves_nothing() {
    let output = on(
        3,
        &["check", "dials.pml", "-DN=20", "--storage", "bitstate", "--timeout", "20", "--json"],
    )
    .output()
    .unwrap();
    let found = essence(&output).join("\n");
    assert!(
        found.contains(r#""never_last" violated, audited: true"#) && !found.contains("holds"),
        "{found}"
    );
}

#[test]
fn other_work_is_spread_and_has_the_same_verdicts() {
    let brief = |it: &Value| format!("{} {} {}", it["name"], it["verdict"], it["bounds"]);
    let verdicts =
        |output| Vec::from_iter(json(&output)["properties"].as_array().unwrap().iter().map(brief));
    let examples = ["bakery.hence", "semaphore.hence", "level_crossing.xta"]
        .map(|it| format!("../../../../examples/{it}"));
    for model in examples.iter().map(String::as_str).chain([
        "shift.aag",
        "kettle.xta",
        "memory.btor2",
        "long_step.hence",
    ]) {
        let arguments = ["check", model, "--json"];
        let alone = verdicts(run(&arguments));
        for ranks in [2, 5] {
            assert_eq!(
                verdicts(on(ranks, &arguments).output().unwrap()),
                alone,
                "{model} on {ranks}"
            );
        }
    }
}

#[test]
fn a_finite_model_with_too_many_states_is_left_to_other_engines() {
    let output = on(2, &["check", "wide.hence", "--property", "ordered", "--memory", "8MB"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", transcript(&output));
}

/// The results, and for each rank whether it has put a question to its solver.
fn overheard(ranks: usize, arguments: &[&str]) -> (Value, Vec<bool>) {
    let (logs, z3) =
        (tempfile::tempdir().unwrap(), hence_solvers::smt::Program::locate(None).unwrap().path);
    let solver = logs.path().join("solver");
    std::fs::write(&solver, r#"tee -a "$0.$OMPI_COMM_WORLD_RANK" | "$OVERHEARD" -in"#).unwrap();
    let mut command = on(ranks, arguments);
    command
        .args(["--json", "--solver", &format!("sh {}", solver.display()), "--cache"])
        .arg(logs.path().join("cache"));
    let results = json(&command.env("OVERHEARD", z3).output().unwrap())["properties"].take();
    let log = |rank: usize| std::fs::read_to_string(solver.with_extension(rank.to_string()));
    (results, (0..ranks).map(|rank| log(rank).is_ok_and(|it| it.contains("(assert"))).collect())
}

#[test]
fn each_rank_decides_conditions_and_a_new_cache_leaves_the_proof_audited() {
    let arguments = ["check", "../../../../examples/ticket_proved.hence", "--property", "served"];
    let (results, heard) = overheard(3, &arguments);
    assert_eq!(heard, [true; 3]);
    assert_eq!(results[0]["evidence"]["audited"], true, "{results}");
}

#[test]
fn one_rank_takes_the_second_property_and_the_next_another_engine() {
    let arguments = [
        "check",
        "collatz.hence",
        "--property",
        "ends",
        "--property",
        "positive",
        "--timeout",
        "6",
    ];
    let (results, heard) = overheard(3, &arguments);
    assert_eq!(heard, [true; 3]);
    assert_eq!(results[1]["evidence"]["audited"], true, "{results}");
}

#[test]
fn an_error_is_told_once() {
    for arguments in [&["check", "dials.pml"][..], &["check", "kettle.xta", "--engine", "bdd"]] {
        let told = transcript(&on(3, arguments).output().unwrap());
        assert_eq!(told, transcript(&run(arguments)));
    }
}
