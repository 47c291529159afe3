//! What is refused, and where.

use hence_formats::verilog::{DesignOptions, Scheduling};

use crate::read;

#[track_caller]
fn assert_refused(body: &str, design: DesignOptions, message: &str) {
    let text = format!("module top #(N = 2) (input clk, a, input [3:0] v);\n{body}\nendmodule");
    let error = read(&text, DesignOptions { top: Some("top".into()), ..design })
        .err()
        .unwrap_or_else(|| panic!("this was accepted: {body}"));
    assert!(error.starts_with("2: ") && error.contains(message), "{body}\n{error}");
}

#[test]
fn mistakes_and_what_is_not_supported() {
    let cases = [
        ("wire w = ;", "syntax error"),
        ("wire w = clock;", "`clock` is not declared"),
        ("wire w; reg w;", "declared twice"),
        ("wire w = `NOTHING;", "`NOTHING` is not defined"),
        ("`define AGAIN `AGAIN\\\n\n`AGAIN", "nested includes and macros"),
        ("`ifdef X", "no `endif`"),
        ("/* wire w;", "never closed"),
        ("missing m(a);", "no module `missing`"),
        ("again first(); endmodule module again; again a();", "nested instances"),
        ("localparam P = P + 1;", "in terms of itself"),
        ("localparam P = a;", "must be a constant"),
        ("wire w = !w ^ a;", "combinational loop"),
        ("wire [3:0] w = {w[2:0], w[3] ^ a};", "combinational loop"),
        ("wire w; assign w = a, w = !a; assert property (w);", "driven here, and also"),
        ("wire w = v[0:3];", "against the direction"),
        ("assign a = 1;", "cannot be assigned"),
        ("reg [99999999:0] r;", "bits in a vector"),
        ("reg r [99999999];", "words in an array"),
        ("reg [31:0] r; always @* begin r = v; while (r != 1) r = r * 3; end", "rounds of a loop"),
        ("always @* assert (a) $error;", "only the `else`"),
        ("initial begin #1; assert property (@(posedge clk) a); end", "no condition or wait"),
        ("initial begin #1; @* assume (a); end", "can only start an `always`"),
        (
            "function f(input b); assume (b); f = b; endfunction always @* case (a) 0, f(a): ; endcase",
            "labels assign or assert",
        ),
        (
            "mid m(); defparam m.l.P = 1; endmodule module low #(P = 0); endmodule module mid; low l(); defparam l.P = 2;",
            "also set from another scope",
        ),
        (
            "function int f(input b); int n = 0; f = n; endfunction wire w = f(a);",
            "a static variable",
        ),
        ("initial repeat (2) begin int n = 0; n++; end", "a static variable"),
        ("always @(posedge clk) #1 assert ($stable(a));", "a past value in a process"),
        (
            "int n, m [2]; function int f(input b); n++; f = 0; endfunction initial m[f(0)] += 1;",
            "side effects",
        ),
        (
            "task t(input b); if (b) disable t; #2; endtask initial t(0); initial #1 t(1);",
            "several processes",
        ),
        ("real r;", "`real` is not supported"),
        ("wand w;", "`wand` is not supported"),
        ("tran t(a, clk);", "`tran` is not supported"),
        ("initial fork join", "`fork` is not supported"),
        ("reg r; initial force r = 1;", "`force` is not supported"),
        ("reg r [2]; initial $readmemh(\"r.hex\", r);", "`$readmemh` is not supported"),
        ("class c; endclass", "`class` is not supported"),
        ("wire w = a === 1'bx;", "a test for `x` or `z`"),
        ("wire w = $isunknown(a);", "`$isunknown`"),
        ("(* allconst *) reg r;", "`allconst` is not supported"),
        ("reg r; always @(posedge clk) assert (a) else r <= 1;", "the action of an assertion"),
        ("assert property (@(posedge clk) a ##1 @(negedge clk) a);", "a second clock"),
        ("assert property (a ##[1:99999] a);", "states in the monitor"),
        ("property p; int n; a; endproperty", "local variables"),
        (
            "property p; a and nexttime p; endproperty assert property (p);",
            "nested instances and calls",
        ),
        ("if (N == 2) $error(\"no\");", "refuses these parameters"),
        ("defparam nothing.P = 1;", "no parameter `nothing.P`"),
    ];
    for (body, message) in cases {
        assert_refused(body, DesignOptions::default(), message);
    }
    assert_refused(
        &format!("wire w = {}a{};", "(".repeat(500), ")".repeat(500)),
        DesignOptions::default(),
        "nested brackets",
    );
}

#[test]
fn what_a_scheduling_cannot_honour() {
    let cycles =
        || DesignOptions { scheduling: Some(Scheduling::Cycles), ..DesignOptions::default() };
    assert_refused("reg r; always #1 r = !r;", cycles(), "does not start with `@`");
    assert_refused("reg r; initial @(posedge clk) r = 1;", cycles(), "a process that waits");
    assert_refused(
        "reg r, s; always @(posedge clk) r <= a; always @(negedge clk) s <= r;",
        cycles(),
        "a second clock",
    );
    assert_refused("reg r; always @(posedge clk) r <= clk;", cycles(), "not a plain input");

    let events =
        || DesignOptions { scheduling: Some(Scheduling::Events), ..DesignOptions::default() };
    let shared = "logic [1:0] r; assign r[1] = r[0]; reg s; initial begin r[0] = 0; r[0] = 1; end always @(r) s = 1;";
    assert_refused(shared, events(), "a process that writes the rest");
    let cleared = "reg m [4096]; wire w = m[{v, v, v}]; reg s; always @* s = w; initial for (int i = 0; i < 4096; i++) m[i] = 0;";
    assert_refused(cleared, events(), "counted again for each write");
}

#[test]
fn what_an_open_parameter_rules_out() {
    let open = || DesignOptions { parameters: vec!["N".into()], ..DesignOptions::default() };
    let cases = [
        ("wire [N-2:0] w;", "direction of this range"),
        ("for (genvar i = 0; i < N - i; i++) wire w;", "cannot depend on the counter"),
        ("for (genvar i = 0; i < N; i += i < 2 ? 1 : 2) wire w;", "in steps of one"),
        ("if (N > 4) begin wire w; end", "depends on an open parameter"),
        ("wire [N-1:0] w; wire p = ^w;", "a width or a length is open"),
        ("wire w; for (genvar i = 0; i < N; i++) assign w = a;", "a width or a length is open"),
        (
            "wire [N:0] w; for (genvar i = 0; i < N; i++) assign w[i+1] = !w[i]; assign w[0] = w[N];",
            "combinational loop",
        ),
        (
            "wire [N:0] w; for (genvar i = 0; i < N; i++) assign w[i] = a, w[i+1] = a; assert property (w[0]);",
            "driven here",
        ),
    ];
    for (body, message) in cases {
        assert_refused(body, open(), message);
    }
}
