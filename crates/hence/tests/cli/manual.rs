//! The models and commands that the manual shows.
//!
//! - A block that starts with the name of a file in a comment is that file.
//! - Any other `hence` block is an excerpt: its lines stand in this order in a model that other tests check.
//! - Each `hence` command of an `sh` or `console` block is run, and must not be refused.
//! - In a `console` block, a line after `> ` is typed in, and any other must be part of the output, give or take spaces.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::{command, folder, run, transcript};

/// What stands for the reader's own files.
const STAND_INS: [(&str, &str); 11] = [
    ("model.pml", "tests/models/requests.pml"),
    ("model.hence", "../../examples/bank.hence"),
    ("model.smv", "../../examples/crossing.smv"),
    ("model.vmt", "tests/models/toggle.vmt"),
    ("model.smt2", "tests/models/countdown.smt2"),
    ("model.xta", "../../examples/level_crossing.xta"),
    ("model.q", "../../examples/level_crossing.q"),
    ("model.tck", "tests/models/two_users.tck"),
    ("design.aig", "tests/models/shift.aag"),
    ("design.btor2", "tests/models/memory.btor2"),
    ("system.oss", "tests/verdicts/alarm.oss"),
];

fn files(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(root).into_iter().map(Result::unwrap);
    entries.filter(|it| it.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

fn squeezed(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// A folder with the examples and the stand-ins.
fn desk() -> tempfile::TempDir {
    let (desk, root) = (tempfile::tempdir().unwrap(), folder("../.."));
    for example in files(&root.join("examples")) {
        let copy = desk.path().join(example.strip_prefix(&root).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(example, copy).unwrap();
    }
    for (name, model) in STAND_INS {
        fs::copy(folder(model), desk.path().join(name)).unwrap();
    }
    desk
}

/// Runs `line`, and tells where that differs from the lines that are `shown` after it.
fn try_command(desk: &Path, line: &str, shown: &[&str]) -> Option<String> {
    let words = shlex::split(line).unwrap();
    let words = words.iter().map(String::as_str).take_while(|it| !["|", ">"].contains(it));
    let mut command = command(&Vec::from_iter(words.skip(1)));
    command.current_dir(desk).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    for typed in shown.iter().filter_map(|it| it.strip_prefix("> ")) {
        writeln!(child.stdin.as_ref().unwrap(), "{typed}").unwrap();
    }
    drop(child.stdin.take());
    let output = child.wait_with_output().unwrap();
    let text = transcript(&output);
    let mut printed = shown.iter().filter(|it| **it != "..." && !it.starts_with("> "));
    let missing = printed.find(|it| !squeezed(&text).contains(&squeezed(it)));
    (missing.is_some() || !matches!(output.status.code(), Some(0 | 1 | 3)))
        .then(|| format!("`{line}` should show {missing:?}, and gives\n{text}\n"))
}

fn is_excerpt(block: &str) -> bool {
    let mut models = files(&folder("../../examples"))
        .chain(files(&folder("tests")))
        .chain(files(&folder("../hence-formats/src/language/library")))
        .filter(|it| it.extension().is_some_and(|it| it == "hence"));
    let has_it = |model: PathBuf| {
        let text = squeezed(&String::from_utf8_lossy(&fs::read(model).unwrap()));
        let parts = block.lines().map(|line| squeezed(line.split("//").next().unwrap()));
        parts.into_iter().try_fold(&*text, |rest, part| Some(rest.split_once(&part)?.1)).is_some()
    };
    models.any(has_it)
}

/// Returns how many commands it has run.
fn follow(page: &Path, faults: &mut String) -> usize {
    let (text, desk, mut count) = (fs::read_to_string(page).unwrap(), desk(), 0);
    assert!(!text.contains("\n    hence "), "{page:?} has a command outside a fence");
    for block in text.split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        let lines = Vec::from_iter(body.lines());
        match (language, &Vec::from_iter(lines[0].split_whitespace())[..]) {
            ("sh" | "console", _) => {
                let is_output = |line: &&str| language == "console" && !line.starts_with("$ ");
                for part in lines.chunk_by(|_, line| is_output(line)) {
                    let line = part[0].trim_start_matches("$ ");
                    // The tests of the workbench start its server.
                    if line.starts_with("hence ") && !line.starts_with("hence serve") {
                        faults.extend(try_command(desk.path(), line, &part[1..]));
                        count += 1;
                    }
                }
            }
            (_, ["//" | "--" | "/*" | ";", name, ..]) if name.contains('.') => {
                fs::write(desk.path().join(name), body).unwrap();
            }
            ("hence", _) if !is_excerpt(body) => *faults += &format!("no model has\n{body}"),
            _ => {}
        }
    }
    count
}

#[test]
fn each_page() {
    let pages = files(&folder("../../docs")).chain([folder("../../README.md")]);
    let (pages, mut faults) =
        (pages.filter(|it| it.extension().is_some_and(|it| it == "md")), String::new());
    assert!(pages.map(|page| follow(&page, &mut faults)).sum::<usize>() > 50);
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn man_pages_and_completions_know_the_flags() {
    let pages = tempfile::tempdir().unwrap();
    assert!(command(&["man"]).arg(pages.path()).status().unwrap().success());
    assert!(fs::read_to_string(pages.path().join("hence-check.1")).unwrap().contains("checkpoint"));
    assert!(transcript(&run(&["completions", "bash"])).contains("--checkpoint"));
}
