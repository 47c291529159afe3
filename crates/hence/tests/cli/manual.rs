//! The pages of the manual that show models and commands.
//!
//! A block that starts with the name of a file in a comment is that file. In a `console` block, each line that follows a
//! command must be part of its output, give or take spaces.

use std::fs;

use crate::verdicts::words;
use crate::{command, folder, transcript};

fn follow(page: &str) {
    let (text, place) = (
        fs::read_to_string(folder("../../docs").join(page)).unwrap(),
        tempfile::tempdir().unwrap(),
    );
    let squeezed = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let mut compared = 0;
    for block in text.split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        if language != "console" {
            fs::write(place.path().join(body.split_whitespace().nth(1).unwrap()), body).unwrap();
            continue;
        }
        let mut output = String::new();
        for line in body.lines() {
            if let Some(arguments) = line.strip_prefix("$ hence ") {
                output =
                    transcript(&command(&words(arguments)).current_dir(&place).output().unwrap());
            } else {
                assert!(
                    squeezed(&output).contains(&squeezed(line)),
                    "{page} shows `{line}` for\n{output}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 0);
}

#[test]
fn the_tutorial() {
    follow("tutorial.md");
}

#[test]
fn coming_from_other_tools() {
    follow("coming-from.md");
}

#[test]
fn man_pages_and_completions_know_the_flags() {
    let pages = tempfile::tempdir().unwrap();
    assert!(command(&["man"]).arg(pages.path()).status().unwrap().success());
    assert!(fs::read_to_string(pages.path().join("hence-check.1")).unwrap().contains("checkpoint"));
    assert!(
        transcript(&command(&["completions", "bash"]).output().unwrap()).contains("--checkpoint")
    );
}
