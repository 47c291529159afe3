//! Times `hence list` on generated models of two sizes, to show whether loading is linear.
//!
//! `cargo bench -p hence --bench loading`

use std::process::Command;
use std::time::Instant;
use std::{env, fs};

/// A name with the format's extension, the smaller size in kilobytes, and the text with so many items.
type Shape = (&'static str, usize, fn(usize) -> String);

/// The items from 1 to `count`. In `text`, `$` is the number of one, and `£` that of the one before.
fn each(count: usize, text: &str) -> String {
    let item = |at: usize| text.replace('$', &at.to_string()).replace('£', &(at - 1).to_string());
    (1..=count).map(item).collect()
}

/// No smaller size is below that of the largest file of its format in our corpus.
#[rustfmt::skip]
const SHAPES: [Shape; 22] = [
    ("actions.hence", 50, |n| format!("system S {{ var x0: int = 0; {} }}",
        each(n, "var x$: 0..9 = 0; action a$ when x£ > 0 { x$ := 1; } invariant i$: x$ < 2;\n"))),
    ("process.hence", 50, |n| format!("system S {{ var x: int = 0; process P {{ {} }} }}",
        each(n, "l$: if x > $ { x := x - 1; } else { x := x + $; }\n"))),
    ("statements.pml", 50, |n| format!("int x; active proctype P() {{ {} skip }}",
        each(n, "l$: if :: x > $ -> x-- :: else -> goto l$ fi;\n"))),
    ("globals.pml", 50, |n| format!("byte x0; {} active proctype P() {{ {} skip }}",
        each(n, "byte x$;\n#define M$ x$\n"), each(n, "M$ = x£ + 1;\n"))),
    ("locals.pml", 50, |n| format!("active proctype P() {{ byte x0; {} skip }}", each(n, "byte x$; x$ = x£;\n"))),
    ("variables.smv", 230, |n| format!("MODULE main VAR x0: 0..7; {} INVARSPEC x0 < 8",
        each(n, "VAR x$: 0..7; DEFINE d$ := x£ < 7; ASSIGN init(x$) := 0; next(x$) := case d$: x£ + 1; TRUE: 0; esac;\n"))),
    ("instances.smv", 230, |n| format!("MODULE cell(c) VAR v: boolean; ASSIGN next(v) := v xor c; MODULE main VAR c0: cell(TRUE); {} SPEC AG c0.v",
        each(n, "c$: cell(c£.v);\n"))),
    ("registers.sv", 35, |n| format!("module top(input clk, input [7:0] r0); {} assert property (@(posedge clk) r{n} < 255); endmodule",
        each(n, "reg [7:0] r$ = 0; always @(posedge clk) if (r£ != 0) r$ <= r£ + 1;\n"))),
    ("instances.sv", 35, |n| format!("module stage(input clk, i, output reg o); always @(posedge clk) o <= !i; endmodule \
        module top(input clk, w0); {} assert property (@(posedge clk) w{n}); endmodule",
        each(n, "wire w$; stage s$(clk, w£, w$);\n"))),
    ("gates.aag", 200, |n| format!("aag {} 2 0 1 {n}\n2\n4\n{}\n{}", n + 2, 2 * n + 4,
        String::from_iter((3..n + 3).map(|at| format!("{} {} {}\n", 2 * at, 2 * at - 1, 2 * at - 4))))),
    ("latches.aag", 200, |n| format!("aag {} 1 {n} 1 0\n2\n{}{}\n", n + 1,
        String::from_iter((2..n + 2).map(|at| format!("{} {}\n", 2 * at, 2 * at - 1))), 2 * n + 2)),
    ("states.btor2", 320, |n| format!("1 sort bitvec 1\n2 sort bitvec 8\n3 input 2\n{}{} redor 1 {}\n{} bad {}\n",
        String::from_iter((1..=n).map(|at| 3 * at).map(|at| format!("{} state 2\n{} next 2 {0} {at}\n{} add 2 {0} {at}\n", at + 1, at + 2, at + 3))),
        3 * n + 4, 3 * n + 3, 3 * n + 5, 3 * n + 4)),
    ("variables.vmt", 280, |n| format!("(declare-fun x0 () Int) {} (define-fun .t () Bool (! (and {}) :trans true)) (define-fun .p () Bool (! (> x1 0) :invar-property 0))",
        each(n, "(declare-fun x$ () Int) (declare-fun n$ () Int) (define-fun .x$ () Int (! x$ :next n$))\n"), each(n, "(= n$ (+ x£ 1))\n"))),
    ("predicates.smt2", 50, |n| format!("(declare-fun p0 (Int) Bool) (assert (p0 0)) {} (assert (forall ((x Int)) (=> (p{n} x) (> x 0))))",
        each(n, "(declare-fun p$ (Int) Bool) (assert (forall ((x Int)) (=> (p£ x) (p$ (+ x 1)))))\n"))),
    ("locations.xta", 35, |n| format!("clock x; process P() {{ state l0 {}; init l0; trans l0 -> l0 {{ }} {}; }} system P;",
        each(n, ", l$ { x <= $ }\n"), each(n, ", l£ -> l$ { guard x >= £; assign x = 0; }\n"))),
    ("templates.xta", 35, |n| format!("int v0; process P0() {{ state a; init a; }} {} system P0 {};",
        each(n, "int v$; process P$() { state a, b; init a; trans a -> b { guard v£ > 0; assign v$ = 1; }; }\n"), each(n, ", P$"))),
    ("locations.xml", 60, |n| format!("<nta><declaration>clock x;</declaration><template><name>P</name><location id='l0'/>{}<init ref='l0'/>{}</template><system>system P;</system></nta>",
        each(n, "<location id='l$'><name>l$</name></location>\n"),
        each(n, "<transition><source ref='l£'/><target ref='l$'/><label kind='guard'>x &gt; $</label></transition>\n"))),
    ("locations.tck", 50, |n| format!("system:s\nevent:e\nclock:1:x\nprocess:P\nlocation:P:l0{{initial:}}\n{}",
        each(n, "location:P:l${invariant:x<=$}\nedge:P:l£:l$:e{provided:x>=£ : do:x=0}\n"))),
    ("components.oss", 15, |n| format!("@requires discrete-time\nCOMPONENT system INTERFACE INPUT PORT x: boolean; CONTRACT top assume: true; guarantee: true; REFINEMENT {} {}",
        each(n, "SUB s$: C$; CONNECTION s$.i := x;\n"),
        each(n, "COMPONENT C$ INTERFACE INPUT PORT i: boolean; OUTPUT PORT o: boolean; CONTRACT c assume: true; guarantee: always (i implies then o);\n"))),
    ("conjuncts.ltl", 600, |n| format!("p0 {}", each(n, "& G (p£ -> X p$)\n"))),
    ("clauses.ltl", 600, |n| format!("G (p0 {})", each(n, "& (p£ | !p$ | X q)\n"))),
    ("axioms.hence", 50, |n| format!("{} system S {{ var x: int; }}", each(n, "const c$: int; axiom c$ != 3;\n"))),
];

/// The best of three runs, in seconds.
fn load(name: &str, bytes: usize, text: fn(usize) -> String) -> f64 {
    let mut count = 1;
    while text(count).len() < bytes {
        count += count / 16 + 1;
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text(count)).unwrap();
    let mut list = Command::new(env!("CARGO_BIN_EXE_hence"));
    list.current_dir(&folder).args(["list", name]);
    let time = |_| {
        let (start, output) = (Instant::now(), list.output().unwrap());
        assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
        start.elapsed().as_secs_f64()
    };
    (0..3).map(time).fold(f64::MAX, f64::min)
}

fn main() {
    // `cargo test --all-targets` runs this too.
    if !env::args().any(|argument| argument == "--bench") {
        return;
    }
    println!("| model | kB | ms | at ten times the size, ms | factor |\n|---|--:|--:|--:|--:|");
    for (name, kilobytes, text) in SHAPES {
        let [small, large] = [1_000, 10_000].map(|it| 1e3 * load(name, kilobytes * it, text));
        println!("| `{name}` | {kilobytes} | {small:.0} | {large:.0} | {:.1} |", large / small);
    }
}
