//! What is refused or warned of, and where the message points.

use hence_formats::ReadOptions;

use crate::support::{read, read_with};

#[track_caller]
fn refused(model: &str, expected: &str) {
    assert_eq!(read(model).error(), expected);
}

#[test]
fn syntax_errors_are_located() {
    refused("init {\n byte x\n x = (1 +\n}", "4: `}`: expected an expression, found `}`");
    refused("init { byte x; x = 1 x = 2 }", "1: `x`: expected `;`, found `x`");
    refused("init { if :: skip od }", "1: `od`: expected `::` or `fi`, found `od`");
    refused("init { skip", "1: ``: expected `}`, found the end of the input");
    refused("init { skip } /* open", "1: `/*`: this comment is never closed");
    refused("init { printf(\"open) }", "1: `\"`: this string is not closed on its line");
    refused("init { 1 ≤ 2 }", "1: `≤`: the character U+2264 is not part of Promela");
    refused(
        "byte timeout",
        "1: `timeout`: expected the name of a variable, found `timeout` (`timeout` is a keyword)",
    );
    refused("int x = 4294967296", "1: `4294967296`: `4294967296` does not fit in 32 bits");
}

#[test]
fn misspelt_names_get_a_suggestion() {
    refused(
        "byte count; init { cuont++ }",
        "1: `cuont`: `cuont` is not declared (did you mean `count`?)",
    );
    refused(
        "typedef T { byte size }; T t; init { t.sise = 1 }",
        "1: `sise`: `t` has no field `sise` (did you mean `size`?)",
    );
    refused(
        "proctype Worker() { skip } init { run worker() }",
        "1: `worker`: there is no proctype `worker` (did you mean `Worker`?)",
    );
    refused(
        "init { again: skip; goto agian }",
        "1: `agian`: there is no label `agian` (did you mean `again`?)",
    );
    refused(
        "active proctype P() { crit: skip } ltl { P@crti }",
        "1: `crti`: `P` has no label `crti` (did you mean `crit`?)",
    );
    refused(
        "inline lock() { skip } init { lokc() }",
        "1: `lokc`: `lokc` is not an inline (did you mean `lock`?)",
    );
    refused(
        "init { atomc { skip } }",
        "1: `atomc`: `atomc` is not a keyword (did you mean `atomic`?)",
    );
    refused("init { boool b }", "1: `boool`: `boool` is not a type (did you mean `bool`?)");
    refused(
        "proctyp P() { skip }",
        "1: `proctyp`: expected a declaration, a process or a claim, found `proctyp` \
        (did you mean `proctype`?)",
    );
    refused("#defin N 1", "1: `defin`: unknown directive `defin` (did you mean `define`?)");
    refused(
        "active proctype P() { byte n } ltl { [] n }",
        "1: `n`: `n` is not declared (`P` has a local of that name: `P:n`)",
    );
}

#[test]
fn types_are_checked() {
    refused("init { byte a[2]; a = 1 }", "1: `a`: `a` is an array, and needs an index");
    refused("init { byte a; a[1] = 1 }", "1: `a`: `a` is not an array");
    refused(
        "typedef T { byte a }; T t; init { t = 1 }",
        "1: `t`: `t` is a structure (name one of its fields, such as `t.a`)",
    );
    refused("init { byte c; c!1 }", "1: `c`: `c` is not a channel");
    refused("mtype = { m }; init { m = 1 }", "1: `m`: `m` is an mtype name, not a variable");
    refused("byte n; byte a[n]", "1: `n`: the length of an array must be a constant");
    refused("byte a[0]", "1: `0`: the length of an array must be from 1 to 1048576, not 0");
    refused(
        "unsigned u",
        "1: `u`: an `unsigned` needs a width \
        (declare it as `unsigned name : 3`; a message cannot carry one)",
    );
    refused("init { byte x; { byte x } }", "1: `x`: `x` is declared twice");
    refused("init { _pid = 1 }", "1: `_pid`: `_pid` cannot be used in this way");
}

#[test]
fn calls_must_fit() {
    refused("proctype P(byte a) { skip } init { run P() }", "1: `P`: `P` takes 1 value, not 0");
    refused(
        "inline f(a) { skip } init { f(1, 2) }",
        "1: `f(1, 2)`: inline `f` takes 1 argument, not 2",
    );
    refused("#define F(a) a\nF(1, 2)", "2: `F`: macro `F` takes 1 argument, not 2");
    refused("inline f() { f() } init { f() }", "1: `f()`: inline `f` calls itself");
    refused(
        "inline f() { return 1 } init { f() }",
        "1: `return 1`: nothing takes the value of this `return` \
        (use it in an inline that is called as `x = name(..)`)",
    );
    refused(
        "proctype P() { skip } init { true && run P() }",
        "1: `run P()`: `run` cannot be used here (use it as a statement, or as `x = run P()`)",
    );
}

#[test]
fn control_must_make_sense() {
    refused("init { break }", "1: `break`: `break` is outside any loop");
    refused("init { if :: else :: else fi }", "1: `else`: this choice has two `else` options");
    refused("init { a: skip; a: skip }", "1: `a`: the label `a` is used twice");
    refused(
        "init { goto in; d_step { skip; in: skip } }",
        "1: `goto in`: a `goto` cannot lead into a `d_step`",
    );
    refused(
        "proctype P() { skip }",
        "1: ``: the model starts no process (it needs an `init` or an `active proctype`)",
    );
    refused("init { skip } ltl a { true } ltl a { true }", "1: `a`: two properties are called `a`");
}

#[test]
fn directives_must_be_whole() {
    refused("#if 1\ninit { skip }", "1: `#if 1`: this conditional has no `#endif`");
    refused("#endif", "1: `#endif`: `#endif` has no `#if`");
    refused(
        "#if 1 +\n#endif",
        "1: `#if 1 +`: expected a value in this condition, found the end of the line",
    );
    refused(
        "#include \"absent.h\"",
        "1: `#include \"absent.h\"`: cannot find `absent.h` (name its folder with `-I DIR`)",
    );
    refused("#error give N", "1: `#error give N`: #error give N");
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    refused(
        "init { c_code { x++; } }",
        "1: `c_code`: embedded C (`c_code`) is not supported \
        (write this part of the model in Promela)",
    );
    refused(
        "init { if :: c_expr { 1 } fi }",
        "1: `c_expr`: embedded C (`c_expr`) is not supported \
        (write this part of the model in Promela)",
    );
    refused(
        "c_decl { int x; }",
        "1: `c_decl`: embedded C (`c_decl`) is not supported \
        (write this part of the model in Promela)",
    );
    refused(
        "c_state \"int x\" \"Global\"",
        "1: `c_state`: embedded C (`c_state`) is not supported \
        (write this part of the model in Promela)",
    );
    refused(
        "c_track \"&x\" \"4\"",
        "1: `c_track`: embedded C (`c_track`) is not supported \
        (write this part of the model in Promela)",
    );
    refused(
        "byte x; init { x > 0 } never { x = 1 }",
        "1: `x = 1`: a never claim that assigns a shared variable is not supported \
        (a claim can test the state, and assign variables that nothing else mentions)",
    );
    refused(
        "chan c = [1] of { bit }; init { skip } never { c!1 }",
        "1: `c!1`: a never claim that sends is not supported \
        (a claim can test the state, and assign variables that nothing else mentions)",
    );
    refused(
        "init { d_step { skip; skip unless false } }",
        "1: `unless`: `unless` inside a `d_step` is not supported",
    );
    refused(
        "chan c; init { skip } trace { c!1 }",
        "1: `c!1`: a trace can watch only a global channel that is declared with its capacity \
        (an index into an array of channels must be a constant)",
    );
    refused(
        "init { skip } trace { skip }",
        "1: `skip`: a trace can hold only plain sends and receives",
    );
    refused("init { np_ }", "1: `np_`: `np_` can only be used in a claim or a formula");
}

#[test]
fn an_option_is_a_source_of_its_own() {
    let options = ReadOptions { ltl: Some("[] (x U".into()), ..ReadOptions::default() };
    let reading = read_with("byte x; init { skip }", &options);
    let span = reading.result.unwrap_err().span.unwrap();
    assert_eq!(reading.sources.position(span).file, "--ltl");
}

#[test]
fn labels_that_mislead_are_warned_of() {
    let idle = read("active proctype P() { do :: here: skip od } ltl { <> P@here }").warnings();
    assert!(idle[0].starts_with("1: `here`: `P` never stands at `here`"));
    let late = read("init { byte i; again: for (i : 1 .. 2) { skip }; goto again }").warnings();
    assert!(late[0].contains("`again` comes after the first value is assigned"));
    let model = "inline f() { atomic { skip; progress: skip } } init { f(); f() }";
    let [unseen] = &read(model).warnings()[..] else { panic!("not one warning") };
    assert!(unseen.contains("`progress` is not seen"));
}
