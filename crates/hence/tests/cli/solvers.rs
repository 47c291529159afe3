//! Solvers that are missing or misbehave, and `hence setup`. The mocks are in `tests/mocks`.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::{assert_unknown, command, folder, json, transcript};

/// Only a solver can decide this.
const CHECK: [&str; 3] = ["check", "tank.vmt", "--json"];
const AUDIT: [&str; 3] = ["audit", "strides.vmt", "strides.invariant.version1.json"];
const INVARIANTS: [&str; 2] = ["invariants", "tank.vmt"];

/// A machine with an empty data folder, on which the mocks behave as `behaviour` says.
struct Machine {
    home: TempDir,
    behaviour: &'static str,
}

impl Machine {
    fn new(behaviour: &'static str) -> Self {
        Self { home: tempfile::tempdir().unwrap(), behaviour }
    }

    /// With nothing on the path.
    fn bare(&self, arguments: &[&str]) -> Command {
        let mut command = command(arguments);
        command.env_remove("HENCE_Z3").env("PATH", "").env("XDG_DATA_HOME", self.home.path());
        command.env("MOCK", self.behaviour).env("MOCK_PROCESSES", self.log());
        command
    }

    fn mocked(&self, arguments: &[&str]) -> Command {
        let path = [folder("tests/mocks"), "/usr/bin".into(), "/bin".into()];
        let mut command = self.bare(arguments);
        command.env("PATH", std::env::join_paths(path).unwrap());
        command.env("HENCE_Z3", folder("tests/mocks/z3"));
        command
    }

    fn run(&self, arguments: &[&str]) -> Output {
        let output = self.mocked(arguments).output().unwrap();
        self.expect_no_process();
        output
    }

    /// Returns once a solver is at work.
    fn start(&self, arguments: &[&str]) -> Child {
        let mut child = self.mocked(arguments).stdout(Stdio::piped()).spawn().unwrap();
        let processes = if self.behaviour == "child_hangs" { 2 } else { 1 };
        assert!(soon(|| self.processes().len() >= processes));
        assert!(child.try_wait().unwrap().is_none());
        child
    }

    fn log(&self) -> PathBuf {
        self.home.path().join("processes")
    }

    fn processes(&self) -> Vec<String> {
        fs::read_to_string(self.log()).unwrap_or_default().lines().map(Into::into).collect()
    }

    fn expect_no_process(&self) {
        let lives = |pid: &String| {
            fs::read_to_string(format!("/proc/{pid}/status")).is_ok_and(|it| !it.contains("zombie"))
        };
        assert!(soon(|| !self.processes().iter().any(lives)), "a solver is left behind");
    }
}

/// Whether it comes true within a minute.
fn soon(condition: impl Fn() -> bool) -> bool {
    (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        condition()
    })
}

#[track_caller]
fn expect(output: &Output, status: i32, words: &str) {
    let transcript = transcript(output);
    assert!(output.status.code() == Some(status) && transcript.contains(words), "{transcript}");
}

#[test]
fn missing() {
    let machine = Machine::new("");
    let run = |arguments: &[&str]| machine.bare(arguments).output().unwrap();
    assert_unknown(&run(&CHECK), "run `hence setup`");
    expect(&run(&AUDIT), 3, "run `hence setup`");
    expect(&run(&INVARIANTS), 2, "run `hence setup`");
    expect(&run(&["check", "tank.vmt", "--engine", "ic3"]), 2, "cannot find the SMT solver Z3");
    expect(&run(&["check", "tank.vmt", "--solver", "cvc5"]), 2, "cannot find the solver `cvc5`");
    assert_unknown(&machine.bare(&CHECK).env("HENCE_Z3", "no/z3").output().unwrap(), "`no/z3`");
}

#[test]
fn finite_models_and_shallow_bugs_need_no_solver() {
    let machine = Machine::new("");
    for threads in ["1", "2"] {
        let verdicts = |model| {
            let mut check = machine.bare(&["check", model, "--json", "--threads", threads]);
            let report = json(&check.output().unwrap());
            [0, 1].map(|at| report["properties"][at]["verdict"].clone())
        };
        assert_eq!(verdicts("toggle.vmt"), ["holds", "violated"]);
        assert_eq!(verdicts("strides.vmt"), ["unknown", "violated"]);
    }
}

#[test]
fn too_old_or_not_z3() {
    assert_unknown(&Machine::new("old").run(&CHECK), "is too old: it is Z3 4.8");
    assert_unknown(&Machine::new("impostor").run(&CHECK), "does not say that it is Z3");
}

#[test]
fn a_solver_that_fails_gives_no_verdict() {
    let cases = [
        ("crashes", "ended without an answer"),
        ("unknown", "answered unknown (too hard)"),
        ("(error \"no licence\")", "no licence"),
        ("perhaps", "it answered `perhaps`"),
    ];
    for (behaviour, words) in cases {
        let machine = Machine::new(behaviour);
        assert_unknown(&machine.run(&CHECK), words);
        expect(&machine.run(&AUDIT), 3, words);
        expect(&machine.run(&INVARIANTS), 3, words);
    }
}

#[test]
fn a_solver_that_has_one_answer_for_everything_is_not_believed() {
    for behaviour in ["sat", "unsat"] {
        let machine = Machine::new(behaviour);
        assert_unknown(&machine.run(&[&CHECK[..], &["--timeout", "5"]].concat()), "");
        expect(&machine.run(&AUDIT), 3, "a wrong answer to a trivial question");
    }
}

#[test]
fn a_timeout_ends_a_solver_that_hangs() {
    for arguments in [&CHECK[..], &AUDIT, &INVARIANTS] {
        let output = Machine::new("child_hangs").run(&[arguments, &["--timeout", "1"]].concat());
        expect(&output, 3, " time");
    }
}

#[test]
fn ctrl_c_ends_a_solver_that_hangs() {
    for arguments in [&CHECK[..], &AUDIT, &INVARIANTS] {
        let machine = Machine::new("child_hangs");
        let child = machine.start(arguments);
        crate::interrupt(&child);
        expect(&child.wait_with_output().unwrap(), 3, "interrupted");
        machine.expect_no_process();
    }
}

#[test]
fn a_solver_dies_with_hence() {
    let machine = Machine::new("hangs");
    let mut child = machine.start(&CHECK);
    child.kill().unwrap();
    child.wait().unwrap();
    machine.expect_no_process();
}

#[test]
fn setup_installs_once_where_check_looks() {
    let machine = Machine::new("unknown");
    expect(&machine.run(&["setup"]), 0, "installed Z3: ");
    expect(&machine.run(&["setup"]), 0, "already installed");
    assert_unknown(&machine.bare(&CHECK).output().unwrap(), "too hard");
}

#[test]
fn a_setup_that_fails_leaves_nothing() {
    for (behaviour, words) in [("offline", "No matching distribution"), ("old", "too old")] {
        let machine = Machine::new(behaviour);
        expect(&machine.run(&["setup"]), 2, words);
        assert_eq!(fs::read_dir(machine.home.path().join("hence")).unwrap().count(), 0);
    }
    expect(&Machine::new("").bare(&["setup"]).output().unwrap(), 2, "there is no `python3`");
}

#[test]
fn an_outside_prover_that_is_missing_or_misbehaves_proves_nothing() {
    let prove = |prover| ["prove", "x < x + 1", "--prover", prover, "--timeout", "2"];
    let output = Machine::new("").bare(&prove("mona")).output().unwrap();
    expect(&output, 3, "cannot find `mona`; install it, or set HENCE_MONA");
    for (prover, behaviour, words) in [
        ("cvc5", "crashes", "cvc5 failed: it ended without an answer"),
        ("cvc5", "(error \"no\")\nunsat", "cvc5 failed: it answered `(error"),
        ("cvc5", "unsat", "cvc5 gave a wrong answer to a trivial question"),
        ("eprover", "unsat", "eprover failed: it answered `unsat`"),
        ("eprover", "# SZS status GaveUp", "eprover found no proof"),
        ("eprover", "child_hangs", "out of time"),
        ("mona", "babbles", "mona failed: it answered `y y"),
        ("mona", "Formula is unsatisfiable", "mona gave a wrong answer"),
    ] {
        let (machine, variable) =
            (Machine::new(behaviour), format!("HENCE_{}", prover.to_uppercase()));
        let mut command = machine.mocked(&prove(prover));
        expect(&command.env(variable, folder("tests/mocks/prover")).output().unwrap(), 3, words);
        machine.expect_no_process();
    }
}
