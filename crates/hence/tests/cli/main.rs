//! Tests of the `hence` command. Most are a model from `tests/models` and a snapshot of the output.
//!
//! Reductions may change state counts, and the choice among equally short traces. So counts are
//! filtered, and each model with a snapshot has only one shortest counterexample.

mod abstractions;
mod bridges;
mod charts;
mod checkpoints;
mod circuits;
mod clocks;
mod components;
mod conversion;
mod counterexamples;
mod designs;
mod evidence;
mod graphs;
mod input;
mod limits;
mod lsp;
mod manual;
mod proofs;
mod prover;
#[cfg(all(feature = "mpi", target_os = "linux"))]
mod ranks;
mod reports;
#[cfg(target_os = "linux")]
mod runaways;
mod satisfiability;
mod searches;
mod simulation;
#[cfg(target_os = "linux")]
mod solvers;
mod systems;
mod verdicts;
mod warnings;
#[cfg(target_os = "linux")]
mod workbench;
mod zones;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

fn folder(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// The command, to be run in `tests/models`.
fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hence"));
    command.current_dir(folder("tests/models")).env_remove("CLICOLOR_FORCE").args(arguments);
    command
}

fn run(arguments: &[&str]) -> Output {
    command(arguments).output().unwrap()
}

fn json(output: &Output) -> serde_json::Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", transcript(output)))
}

/// Standard error, standard output and the exit status.
fn transcript(output: &Output) -> String {
    let [stderr, stdout] =
        [&output.stderr, &output.stdout].map(|bytes| String::from_utf8_lossy(bytes));
    format!("{stderr}{stdout}[exit {}]", output.status.code().unwrap_or(-1))
}

#[track_caller]
fn assert_unknown(output: &Output, cause: &str) {
    let result = &json(output)["properties"][0];
    assert_eq!(result["verdict"], "unknown");
    assert!(result["reason"].as_str().unwrap().contains(cause), "{result}");
    assert!(result["evidence"].is_null());
    assert_eq!(output.status.code(), Some(3));
}

/// Presses Ctrl-C.
#[cfg(target_os = "linux")]
fn interrupt(child: &std::process::Child) {
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
}

/// What Z3 prints for a script.
fn z3(script: &Path) -> String {
    let z3 = hence_solvers::smt::Program::locate(None).unwrap().path;
    String::from_utf8(Command::new(z3).arg(script).output().unwrap().stdout).unwrap()
}

/// Compares a text with the snapshot `name`.
fn compare(name: &str, text: &str) {
    let filters = vec![
        (r" +\([\d,]+ states?, [\d.]+ s\)", "  (STATES, TIME)"),
        (r" +\([\w-]+, [\d.]+ s\)", "  (ENGINE, TIME)"),
        (r" +\([\d.]+ s\)", "  (TIME)"),
        (r#""(seconds|states)": ?[\d.e-]+"#, r#""$1": NUMBER"#),
        (r"\b([Xxv])\d+_", "${1}_"),
        (r"`: .* \(os error \d+\)", "`: OS ERROR"),
    ];
    insta::with_settings!(
        { filters => filters, prepend_module_to_snapshot => false, omit_expression => true },
        { insta::assert_snapshot!(name, text) }
    );
}

/// Runs each of `commands`, and compares all that they print with the snapshot `name`.
fn snapshot(name: &str, commands: &[&[&str]]) {
    let transcripts = commands.iter().map(|arguments| {
        let reproducible: &[&str] = if arguments[0] == "check" { &["--threads", "1"] } else { &[] };
        let output = run(&[arguments, reproducible].concat());
        format!("$ hence {}\n{}\n", arguments.join(" "), transcript(&output))
    });
    compare(name, &transcripts.collect::<Vec<_>>().join("\n"));
}
