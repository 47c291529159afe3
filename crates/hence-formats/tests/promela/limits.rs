//! Large inputs load, and runaway ones are refused.

use hence_formats::ReadOptions;

use crate::support::{read, read_files};

#[track_caller]
fn assert_too_large(model: &str, limit: &str) {
    let message = read(model).result.unwrap_err().message;
    assert!(message.starts_with("the model is too large") && message.contains(limit), "{message}");
}

fn nest(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), inner.into(), close.repeat(depth)].concat()
}

/// Each way to nest, `depth` deep.
fn nests(depth: usize) -> Vec<String> {
    let expressions = [
        nest("(", "x", ")", depth),
        nest("a[", "x", "]", depth),
        nest("- ", "x", "", depth),
        nest("", "x", " + x", depth),
        nest("(x -> 1 : ", "x", ")", depth),
    ];
    let statements = [
        nest("if :: x -> ", "skip", " fi", depth),
        nest("atomic { ", "skip", " }", depth),
        nest("", "skip", " unless x", depth),
        format!("c?{}", nest("(", "x", ")", depth)),
    ];
    let formulas = [nest("[](x -> <>(", "x", "))", depth), nest("", "x", " U x", depth)];
    let bodies = expressions.into_iter().chain(statements);
    (bodies.map(|body| format!("byte x, a[2]; chan c; init {{ {body} }}")))
        .chain(formulas.map(|formula| format!("byte x; init {{ skip }} ltl {{ {formula} }}")))
        .chain([format!("#if {}\n#endif\ninit {{ skip }}", nest("(", "1", ")", depth))])
        .collect()
}

#[test]
fn a_thousand_levels_load() {
    for model in nests(1_000) {
        read(&model).program();
    }
}

#[test]
fn far_deeper_nests_are_refused() {
    for model in nests(50_000) {
        assert_too_large(&model, "levels of nesting");
    }
}

#[test]
fn long_chains_are_not_deep() {
    let conjuncts: Vec<_> = (0..40_000).map(|n| format!("[](x != {n})")).collect();
    read(&format!("int x; init {{ skip }} ltl {{ {} }}", conjuncts.join(" && "))).program();
}

#[test]
fn expansion_is_bounded() {
    let doubling = |level: fn(usize) -> String| (1..40).map(level).collect::<String>();
    let macros = doubling(|n| format!("#define m{n} m{0} m{0}\n", n - 1));
    assert_too_large(&format!("#define m0\n{macros} m39"), "tokens");
    let inlines = doubling(|n| format!("inline f{n}(x) {{ f{}(x + x) }}\n", n - 1));
    assert_too_large(&format!("inline f0(x) {{ x }} {inlines} init {{ f39(1) }}"), "tokens");
    let types = doubling(|n| format!("typedef T{n} {{ T{} a, b }}\n", n - 1));
    assert_too_large(&format!("typedef T0 {{ byte a }} {types}"), "values");
}

#[test]
fn a_file_that_includes_itself_is_refused() {
    let reading = read_files(&[("a.pml", b"#include \"a.pml\"")], &ReadOptions::default());
    assert!(reading.error().ends_with("the limit is 200 nested includes"));
}

#[test]
fn the_state_is_bounded() {
    assert_too_large("int a[1000000], b[1000000]", "values");
    assert_too_large("chan c[256] = [0] of { bit }", "channels");
    assert_too_large("active [255] proctype P() { skip } init { skip }", "processes");
}
