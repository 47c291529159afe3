//! Input far past the limits of each format. It must be refused by name, and not by running out of memory or stack.

use std::fs;
use std::process::Command;

use crate::transcript;

/// Of data. The deep stack of a reader counts with 256 MB.
const CAP_KILOBYTES: usize = 1_500_000;

fn nest(before: &str, open: &str, inner: &str, close: &str, after: &str) -> String {
    [before, &open.repeat(200_000), inner, &close.repeat(200_000), after].concat()
}

/// Each `step` uses the one before twice, as `£`, and is itself `$`.
fn doubling(before: &str, step: &str, after: &str) -> String {
    let level = |at: usize| step.replace('$', &at.to_string()).replace('£', &(at - 1).to_string());
    [before, &String::from_iter((1..=60).map(level)), after].concat()
}

fn assert_refused(extension: &str, models: &[String]) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("model").with_extension(extension);
    let mut faults = String::new();
    for model in models.iter().chain([&" ".repeat(33 << 20)]) {
        fs::write(&file, model).unwrap();
        let script = format!("ulimit -d {CAP_KILOBYTES} && exec \"$0\" list \"$1\"");
        let mut list = Command::new("sh");
        let output =
            list.args(["-c", &script, env!("CARGO_BIN_EXE_hence")]).arg(&file).output().unwrap();
        let (text, start) = (transcript(&output), &model[..model.len().min(200)]);
        let names_a_limit = ["limit", "at most", "too ", "more than", "must be from"]
            .iter()
            .any(|it| text.contains(it));
        if output.status.code() != Some(2) || !names_a_limit {
            faults += &format!("{start}\n{text}\n");
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn hence() {
    assert_refused(
        "hence",
        &[
            nest("system S { invariant i: ", "(", "true", ")", "; }"),
            nest("system S { process P { ", "loop { ", "skip;", "}", "} }"),
            nest("system S { var x: ", "seq<", "int", "> ", "; }"),
            "system S { var x: [1..1000 -> [1..1000 -> [1..1000 -> bool]]]; }".into(),
            "system S { var x: bits[4000000000]; }".into(),
            doubling("system S0 { }", "system S$ { part a: S£ { }; part b: S£ { }; }", ""),
            doubling("type T0 = int;", "type T$ = { a: T£, b: T£ };", "system S { var x: T60; }"),
            doubling(
                "fn f0(x: int): int = x * x;",
                "fn f$(x: int): int = f£(x + f£(x));",
                "system S { var x: int; invariant i: f60(x) > 0; }",
            ),
        ],
    );
}

#[test]
fn promela() {
    assert_refused(
        "pml",
        &[
            nest("init { assert", "(", "1", ")", "}"),
            nest("init { ", "if :: ", "skip", " fi", "}"),
            "int x[2000000000]; init { skip }".into(),
            "active [2000000000] proctype P() { skip }".into(),
            doubling("#define M0 skip;\n", "#define M$ M£ M£\n", "init { M60 }"),
            doubling("inline f0() { skip }", "inline f$() { f£(); f£() }", "init { f60() }"),
            doubling("typedef T0 { int x };", "typedef T$ { T£ a; T£ b };", "T60 t; init { skip }"),
        ],
    );
}

#[test]
fn smv() {
    assert_refused(
        "smv",
        &[
            nest("MODULE main SPEC ", "(", "TRUE", ")", ""),
            "MODULE main VAR x: array 0..100000 of array 0..100000 of boolean;".into(),
            "MODULE main VAR x: unsigned word[2000000000];".into(),
            doubling(
                "MODULE m0 VAR x: boolean;",
                " MODULE m$ VAR a: m£; b: m£;",
                " MODULE main VAR t: m60;",
            ),
        ],
    );
}

#[test]
fn verilog() {
    assert_refused(
        "sv",
        &[
            nest("module top; wire w = ", "(", "1", ")", "; endmodule"),
            nest("module top; initial ", "begin ", "", "end ", "endmodule"),
            nest("module top; wire w = ", "! ", "1", "", "; endmodule"),
            "module top; reg [2000000000:0] x; endmodule".into(),
            "module top; wire w = |{2000000000{1'b1}}; endmodule".into(),
            "module top; for (genvar i = 0; i >= 0; i++) begin : g wire w; end endmodule".into(),
            doubling(
                "`define M0 1 +\n",
                "`define M$ `M£ `M£\n",
                "module top; wire w = `M60 1; endmodule",
            ),
            doubling("module m0; reg x; endmodule ", "module m$; m£ a(); m£ b(); endmodule ", ""),
        ],
    );
}

#[test]
fn circuits() {
    assert_refused("aag", &["aag 4000000000 4000000000 0 0 0\n".into()]);
    assert_refused("aig", &["aig 16000000 16000000 0 0 0\n".into()]);
    assert_refused("btor2", &["1 sort bitvec 4000000000\n2 state 1\n".into()]);
}

#[test]
fn smt_lib() {
    for extension in ["vmt", "smt2"] {
        assert_refused(
            extension,
            &[
                nest("(assert ", "(not ", "true", ")", ")"),
                "(declare-fun x () (_ BitVec 4000000000))".into(),
            ],
        );
    }
}

#[test]
fn timed_automata() {
    let with = |text: &str| format!("{text} process P() {{ state a; init a; }} system P;");
    assert_refused("xta", &[
        with(&nest("int x = ", "(", "1", ")", ";")),
        with("int x[100000][100000];"),
        with("clock x[2000000000];"),
        "process P(const int[0, 2000000000] i) { state a; init a; } system P;".into(),
        "process P() { state a; init a; trans a -> a { select i: int[0, 30000], j: int[0, 30000]; }; } system P;".into(),
    ]);
    assert_refused("xml", &[nest("<nta>", "<a>", "", "</a>", "</nta>")]);
    let start = "system:s\nevent:e\nprocess:P\n";
    assert_refused(
        "tck",
        &[
            format!("{start}clock:2000000000:x\nlocation:P:a{{initial:}}\n"),
            nest(&format!("{start}location:P:a{{initial: : invariant:"), "(", "1", ")", "}\n"),
        ],
    );
}

#[test]
fn formulas() {
    assert_refused("ltl", &[nest("", "(", "p", ")", ""), nest("", "X ", "p", "", "")]);
    let contract = "COMPONENT system INTERFACE CONTRACT c assume: true; guarantee: ";
    assert_refused(
        "oss",
        &[nest(contract, "(", "true", ")", ";"), nest(contract, "always ", "true", "", ";")],
    );
}
