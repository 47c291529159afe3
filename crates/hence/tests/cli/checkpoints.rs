//! `--checkpoint` and `--resume`. Damage to the files is tested with the engine.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;

use crate::{command, folder, json, run, transcript};

const DIALS: [&str; 4] = ["check", "dials.pml", "--no-reduce", "--json"];

/// Each verdict, with the states if it is `holds`.
pub fn essence(output: &Output) -> Vec<String> {
    let brief = |it: &Value| match it["verdict"].as_str().unwrap() {
        "holds" => format!("{} holds in {}", it["name"], it["states"]),
        other => format!("{} {other}, audited: {}", it["name"], it["evidence"]["audited"]),
    };
    json(output)["properties"].as_array().unwrap().iter().map(brief).collect()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    paths.flat_map(|it| if it.is_dir() { files(&it) } else { vec![it] }).collect()
}

fn saving(folder: &Path) -> [&str; 5] {
    ["--checkpoint", folder.to_str().unwrap(), "--checkpoint-interval", "0.002", "--resume"]
}

/// Starts a search again and again, and kills it at random some time after it has saved something.
pub fn survives(start: impl Fn(&[&str], &mut fastrand::Rng) -> Command, kill: impl Fn(&mut Child)) {
    let (saved, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(13));
    let plain = [&DIALS[..], &["-DN=70"]].concat();
    let (arguments, mut notes) = ([&plain[..], &saving(saved.path())].concat(), String::new());
    for round in 0..=8 {
        let before = files(saved.path());
        let mut command = start(&arguments, &mut random);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        if round < 8 {
            let is_new = |it: &PathBuf| {
                it.extension().is_some_and(|it| it == "manifest") && !before.contains(it)
            };
            while !files(saved.path()).iter().any(is_new) && child.try_wait().unwrap().is_none() {
                sleep(Duration::from_millis(1));
            }
            sleep(Duration::from_micros(random.u64(..round * 30_000 + 1)));
            kill(&mut child);
        }
        let output = child.wait_with_output().unwrap();
        notes += &String::from_utf8_lossy(&output.stderr);
        if round == 8 {
            assert_eq!(essence(&output), essence(&run(&plain)));
        }
    }
    assert!(notes.contains("resuming from") && !notes.contains("damaged"), "{notes}");
}

#[test]
fn a_search_that_is_killed_at_random_moments_ends_as_one_that_is_not() {
    survives(|arguments, _| command(arguments), |child| child.kill().unwrap());
}

#[cfg(unix)]
#[test]
fn a_full_disk_costs_only_the_checkpoints() {
    let (saved, plain) = (tempfile::tempdir().unwrap(), [&DIALS[..], &["-DN=40"]].concat());
    let output = Command::new("sh")
        .args(["-c", r#"trap '' XFSZ; ulimit -f 1; exec "$@""#, "sh", env!("CARGO_BIN_EXE_hence")])
        .args(&plain)
        .args(saving(saved.path()))
        .current_dir(folder("tests/models"))
        .output()
        .unwrap();
    assert!(transcript(&output).contains("a checkpoint is not saved"));
    assert_eq!(essence(&output), essence(&run(&plain)));
    assert_eq!(essence(&run(&[&plain[..], &saving(saved.path())].concat())), essence(&output));
}

#[cfg(unix)]
#[test]
fn a_search_that_is_told_to_end_says_so_and_can_go_on() {
    let saved = tempfile::tempdir().unwrap();
    let arguments =
        [&DIALS[..], &["-DN=250", "--property", "assertions"], &saving(saved.path())].concat();
    let end = || {
        let before = files(saved.path()).len();
        let mut child =
            command(&arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        while files(saved.path()).len() < before + 3 && child.try_wait().unwrap().is_none() {
            sleep(Duration::from_millis(1));
        }
        Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
        child.wait_with_output().unwrap()
    };
    crate::assert_unknown(&end(), "interrupted");
    assert!(transcript(&end()).contains("resuming from"));
}

#[test]
fn one_of_version_1_is_resumed() {
    let (sample, copy) =
        (folder("tests/models/dials.checkpoint.version1"), tempfile::tempdir().unwrap());
    for file in files(&sample) {
        let target = copy.path().join(file.strip_prefix(&sample).unwrap());
        fs::create_dir_all(target.parent().unwrap()).and_then(|()| fs::copy(file, target)).unwrap();
    }
    let plain = [&DIALS[..], &["-DN=40"]].concat();
    let output = run(&[&plain[..], &saving(copy.path())].concat());
    let notes = String::from_utf8_lossy(&output.stderr);
    assert!(
        notes.contains("has the result")
            && notes.contains("resuming from")
            && !notes.contains("damaged"),
        "{notes}"
    );
    assert_eq!(essence(&output), essence(&run(&plain)));
}

#[test]
fn what_does_not_fit_is_refused() {
    let saved = tempfile::tempdir().unwrap();
    let refused = |arguments: &[&str], why: &str| {
        let output =
            run(&[&["check", "--checkpoint", saved.path().to_str().unwrap()], arguments].concat());
        assert!(
            output.status.code() == Some(2) && transcript(&output).contains(why),
            "{}",
            transcript(&output)
        );
    };
    refused(&["dials.pml", "-DN=2", "--engine", "ic3"], "only an explicit search has checkpoints");
    refused(&["dials.pml", "-DN=2", "--resume", "--storage", "automaton"], "does not go with");
    refused(
        &["dials.pml", "-DN=2", "--resume", "--storage", "bitstate"],
        "a lossy search has no checkpoints",
    );
    refused(&["dials.pml", "-DN=2"], "add `--resume`");
    refused(&["dials.pml", "-DN=3", "--resume"], "is for another model");
    fs::write(saved.path().join("checkpoint.json"), r#"{"hence_checkpoint": 2}"#).unwrap();
    refused(&["dials.pml", "-DN=2", "--resume"], "format version 2");
}

#[cfg(not(feature = "mpi"))]
#[test]
fn without_the_feature_mpi_is_refused() {
    assert!(transcript(&run(&["check", "grid.pml", "--mpi"])).contains("built without MPI"));
}
