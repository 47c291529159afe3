//! Searches that are cut short, and output that is.

use std::process::Stdio;

use crate::{assert_unknown, command, json, run};

const ENDLESS: [&str; 5] = ["check", "endless.pml", "--property", "assertions", "--json"];

#[test]
fn out_of_time() {
    assert_unknown(&run(&[&ENDLESS[..], &["--timeout", "0.05"]].concat()), "time");
}

#[test]
fn out_of_time_while_lowering_or_importing() {
    for timeout in ["0.000001", "0.5"] {
        let check =
            |more: &[&str]| run(&[&["check", "--json", "--timeout", timeout], more].concat());
        assert_unknown(&check(&["late_process.pml", "--engine", "ic3"]), "time");
        assert_unknown(&check(&["late_process.hence", "--property", "natural"]), "time");
    }
}

#[test]
fn out_of_time_where_nothing_polls() {
    assert_unknown(&run(&["check", "slow_step.pml", "--json", "--timeout", "1"]), "time");
}

#[test]
fn an_expression_that_would_take_for_ever() {
    assert_unknown(&run(&["check", "nested_priorities.pml", "--json"]), "ten million operations");
}

#[test]
fn codata_names_the_solver_that_it_needs() {
    let output = run(&["check", "stream.hence", "--property", "natural", "--json"]);
    assert_unknown(&output, "needs `--solver cvc5`");
}

#[test]
fn verdicts_reached_in_time_are_kept() {
    let output = run(&["check", "endless.pml", "--timeout", "3", "--json"]);
    let report = json(&output);
    let results = report["properties"].as_array().unwrap().iter();
    let verdicts: Vec<_> = results.map(|result| &result["verdict"]).collect();
    assert_eq!(verdicts, ["unknown", "unknown", "holds", "violated"]);
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn out_of_memory_names_the_variable_that_grows() {
    let output = run(&["check", "growing.pml", "--memory", "4MiB", "--json"]);
    assert_unknown(&output, "out of memory");
    assert_unknown(&output, "`tickets`");
}

#[test]
fn a_reason_is_wrapped_and_has_the_only_count_of_states() {
    let output = run(&["check", "counter.pml", "--property", "bounded", "--storage", "bitstate"]);
    let text = String::from_utf8(output.stdout).unwrap();
    let reason: Vec<&str> = text.lines().take_while(|line| !line.is_empty()).collect();
    assert!(reason.len() > 1 && reason[reason.len() - 1].ends_with(" s)"), "{text}");
    let words: Vec<&str> = text.split_whitespace().collect();
    let is_count =
        |pair: &&[&str]| pair[0].ends_with(char::is_numeric) && pair[1].starts_with("state");
    assert_eq!(words.windows(2).filter(is_count).count(), 1, "{text}");
}

#[cfg(target_os = "linux")]
#[test]
fn interrupted() {
    interrupt_at_once(&ENDLESS);
    interrupt_at_once(&["check", "late_process.hence", "--json"]);
}

#[cfg(target_os = "linux")]
fn interrupt_at_once(arguments: &[&str]) {
    let child = command(arguments).stdout(Stdio::piped()).spawn().unwrap();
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
    crate::interrupt(&child);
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
