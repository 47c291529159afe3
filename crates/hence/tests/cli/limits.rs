//! Searches that are cut short, and output that is.

use std::process::Stdio;

use crate::{command, json, run};

fn assert_unknown(output: &std::process::Output, cause: &str) {
    let result = &json(output)["properties"][0];
    assert_eq!(result["verdict"], "unknown");
    assert!(result["reason"].as_str().unwrap().contains(cause), "{result}");
    assert!(result["evidence"].is_null());
    assert_eq!(output.status.code(), Some(3));
}

const ENDLESS: [&str; 5] = ["check", "endless.pml", "--property", "assertions", "--json"];

#[test]
fn out_of_time() {
    assert_unknown(&run(&[&ENDLESS[..], &["--timeout", "0.05"]].concat()), "time");
}

#[test]
fn out_of_memory() {
    assert_unknown(&run(&[&ENDLESS[..], &["--memory", "4MiB"]].concat()), "memory");
}

#[cfg(target_os = "linux")]
#[test]
fn interrupted() {
    let child = command(&ENDLESS).stdout(Stdio::piped()).spawn().unwrap();
    let pid = child.id().to_string();
    let catches_sigint = || {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        assert!(!status.contains("zombie"), "the search has ended by itself");
        let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap() & 0b10 != 0
    };
    while !catches_sigint() {
        std::thread::yield_now();
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {pid}")]).status().unwrap();
    assert_unknown(&child.wait_with_output().unwrap(), "interrupted");
}

#[test]
fn a_closed_pipe_leaves_the_exit_status_alone() {
    for format in [&[][..], &["--json"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            command(&["check", "counter.pml"]).args(format).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &[][..]));
    }
}
