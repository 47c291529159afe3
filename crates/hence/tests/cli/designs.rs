//! Verilog: its files and flags, and the counterexamples that other tools read.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::{command, folder, json, run, transcript};

/// The evidence against `assertions`, for a command line whose file is among the examples.
fn evidence(arguments: &str) -> TempDir {
    let saved = tempfile::tempdir().unwrap();
    let mut check = command(&["check", "--property", "assertions", "--evidence"]);
    check
        .arg(saved.path())
        .args(arguments.split(' '))
        .current_dir(folder("../../examples/verilog"));
    let output = check.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", transcript(&output));
    saved
}

fn icarus(folder: &Path) -> String {
    let files = ["assertions.design.sv", "assertions.testbench.sv"];
    let built = Command::new("iverilog")
        .args(["-g2012", "-s", "hence_testbench", "-o", "run"])
        .args(files)
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", transcript(&built));
    String::from_utf8(Command::new("vvp").arg("run").current_dir(folder).output().unwrap().stdout)
        .unwrap()
}

#[test]
#[ignore = "needs iverilog"]
fn a_testbench_reproduces_the_failure() {
    let cases = [
        "fifo.sv --reset rst -DBUG",
        "crossing.sv -DBUG",
        "counter.sv -DBUG -P WIDTH=3",
        "arbiter.sv -DBUG -P N=3",
        "race.sv",
        "../../crates/hence/tests/verdicts/verilog/freedom.sv",
    ];
    for arguments in cases {
        let printed = icarus(evidence(arguments).path());
        assert!(printed.contains("FAILED"), "{arguments}: {printed}");
    }
}

#[test]
#[ignore = "needs iverilog"]
fn a_testbench_passes_once_the_design_is_mended() {
    let saved = evidence("counter.sv -DBUG -P WIDTH=3");
    let path = saved.path().join("assertions.design.sv");
    let mended = fs::read_to_string(&path)
        .unwrap()
        .replace("rises = up && !down", "rises = up && !down && room != 0");
    fs::write(path, mended).unwrap();
    assert_eq!(icarus(saved.path()), "");
}

#[test]
fn a_waveform_has_the_hierarchy_and_the_clock() {
    let saved = evidence("arbiter.sv -DBUG -P N=2");
    let text = fs::read_to_string(saved.path().join("assertions.vcd")).unwrap();
    let scopes = Vec::from_iter(text.lines().filter_map(|it| it.strip_prefix("$scope module ")));
    assert_eq!(scopes, ["arbiter $end", "stages[0] $end", "stages[1] $end"]);
    assert!(
        text.contains(" token [2:0] $end") && text.contains("$var wire 1 ! clk $end"),
        "{text}"
    );
    assert_eq!(
        Vec::from_iter(text.lines().filter(|it| ["0!", "1!"].contains(it))),
        ["0!", "1!", "0!", "1!", "0!"]
    );
}

#[test]
fn a_design_may_have_several_files() {
    let root = tempfile::tempdir().unwrap();
    let files: [(&str, &[u8]); 4] = [
        ("my top.sv", b"\xef\xbb\xbfmodule top(input clk);\r\nwire [3:0] n;\r\ncount c(.*);\r\nassert property (n <= sizes::MOST);\r\nendmodule\r\n"),
        ("sizes.sv", b"`include \"most.vh\"\npackage sizes; localparam MOST = `MOST; endpackage"),
        ("lib dir/most.vh", b"// gr\xf6\xdfte Zahl\n`ifndef MOST\n`define MOST \\\r\n 9\n`endif"),
        ("lib dir/count.v", b"module count(input clk, output reg [3:0] n = 0); always @(posedge clk) n <= n == 9 ? 0 : n + 1; endmodule"),
    ];
    fs::create_dir(root.path().join("lib dir")).unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(root.path().join(name), bytes).unwrap());
    let hence = |arguments: &[&str]| {
        command(arguments)
            .args(["--source", "sizes.sv", "-I", "lib dir"])
            .current_dir(&root)
            .output()
            .unwrap()
    };
    assert_eq!(
        json(&hence(&["check", "my top.sv", "--json", "-DMOST=8"]))["properties"][0]["verdict"],
        "violated"
    );
    assert!(hence(&["check", "my top.sv", "--evidence", "found"]).status.success());

    // Evidence is tied to each of them.
    let audit = ["audit", "my top.sv", "found/assertions.json"];
    assert!(hence(&audit).status.success());
    fs::write(root.path().join("sizes.sv"), "package sizes; localparam MOST = 10; endpackage")
        .unwrap();
    assert_eq!(hence(&audit).status.code(), Some(1));
}

#[test]
fn what_synthesis_would_hide_gets_a_warning() {
    let printed = transcript(&run(&["check", "unlike_simulation.v"]));
    for warning in [
        "may race with a blocking assignment to `first`",
        "delays of assignments are ignored",
        "lacks a signal",
        "can never fail",
    ] {
        assert!(
            printed.split_whitespace().collect::<Vec<_>>().join(" ").contains(warning),
            "{warning}\n{printed}"
        );
    }
    assert!(printed.ends_with("[exit 0]"), "{printed}");
    assert_eq!(
        run(&["check", "unlike_simulation.v", "--scheduling", "events", "--property", "shifts"])
            .status
            .code(),
        Some(1)
    );
}

#[test]
fn an_assertion_that_is_read_as_deferred_gets_a_warning() {
    let warns = |file: &str, top: &str| {
        let file = format!("../verdicts/verilog/{file}");
        transcript(&run(&["list", &file, "--top", top])).contains("read as a deferred")
    };
    assert!(warns("orders.sv", "cut_short") && !warns("raceless.sv", "glitch_at_the_end"));
}

#[test]
fn an_unlisted_signal_of_an_assumption_and_a_second_root_get_warnings() {
    let root = tempfile::tempdir().unwrap();
    let files = [
        (
            "top.sv",
            "module top(input a, b); always @(a) assume (b); always @* assert (b); endmodule",
        ),
        ("watch.sv", "module watch; always @* assert (top.a); endmodule"),
    ];
    files.iter().for_each(|(name, text)| fs::write(root.path().join(name), text).unwrap());
    let printed = |more: &[&str]| {
        let mut list = command(&["list", "top.sv", "--source", "watch.sv"]);
        transcript(&list.args(more).current_dir(&root).output().unwrap())
    };
    let (unnamed, named) = (printed(&[]), printed(&["--top", "top"]));
    assert!(unnamed.contains("`watch` has no instance"), "{unnamed}");
    assert!(named.contains("lacks a signal") && !named.contains("has no instance"), "{named}");
}

#[test]
fn its_flags_apply_to_no_other_model() {
    for (file, flag) in
        [("counter.pml", "--reset"), ("margins.hence", "-P"), ("tank.vmt", "--source")]
    {
        let printed = transcript(&run(&["list", file, flag, "x"]));
        assert!(
            printed.contains(&format!("`{flag}`")) && printed.ends_with("[exit 2]"),
            "{printed}"
        );
    }
}
