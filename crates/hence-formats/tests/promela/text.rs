//! Encodings, and how statements and their places are shown.

use hence_formats::ReadOptions;
use hence_logic::{Sources, Span};

use crate::support::{Safety, read, read_files, search};

#[test]
fn files_from_other_systems_read_the_same() {
    let plain = "#define N 2\ninit {\n byte x = N // two\n x++\n assert(x == 3)\n}\n";
    let variants = [
        plain.replace('\n', "\r\n").into_bytes(),
        plain.replace('\n', "\r").into_bytes(),
        plain.replace(' ', "\u{a0}").into_bytes(),
        format!("\u{feff}{plain}\x1a").into_bytes(),
        [b"/* Andr\xe9 */\n", plain.as_bytes()].concat(),
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for bytes in variants {
        let reading = read_files(&[("model.pml", &bytes)], &ReadOptions::default());
        assert_eq!(search(&reading.program()), (4, Safety::Safe));
    }
}

/// The line of `span`, and what was expanded on which line to get there.
fn origin(sources: &Sources, span: Span) -> String {
    let line = sources.position(span).line;
    match span.expansion.map(|id| sources.expansion(id)) {
        Some(expansion) => {
            format!("{line} in {} at {}", expansion.what, origin(sources, expansion.call))
        }
        None => line.to_string(),
    }
}

#[test]
fn statements_are_shown_as_the_user_knows_them() {
    let reading = read(
        "#define N 3
        #define ready (a[0] < N)
        #define both(v) v++; v--
        byte a[N]
        inline set(cell) { cell = N; both(cell) }
        init { a[0] =
                 N - 1;
            ready; set(a[1]); d_step { a[0] = 1; a[2] = 2 } }",
    );
    let program = &reading.result.as_ref().unwrap().program;
    let edges = program.templates[0].locations.iter().flat_map(|location| &location.edges);
    let shown: Vec<_> = edges
        .map(|edge| format!("{}: {}", origin(&reading.sources, edge.span), edge.text))
        .collect();
    let expected = [
        "6: a[0] = N - 1",
        "8: ready",
        "5 in inline `set` at 8: a[1] = 3",
        "3 in macro `both` at 5 in inline `set` at 8: a[1]++",
        "3 in macro `both` at 5 in inline `set` at 8: a[1]--",
        "8: a[0] = 1; a[2] = 2",
        "8: -end-",
    ];
    assert_eq!(shown, expected);
}

#[test]
fn an_error_leads_back_through_macros_inlines_and_includes() {
    let files: [(&str, &[u8]); 2] = [
        ("model.pml", b"\n#include \"parts.h\"\ninit {\n f() }"),
        ("parts.h", b"#define BAD missing\ninline f() { BAD++ }"),
    ];
    let reading = read_files(&files, &ReadOptions::default());
    let (sources, span) = (&reading.sources, reading.result.unwrap_err().span.unwrap());
    assert_eq!(origin(sources, span), "1 in macro `BAD` at 2 in inline `f` at 4");
    assert_eq!(origin(sources, sources.file(span.file).included_at.unwrap()), "2");
}

#[test]
fn each_variable_has_a_name_of_its_own() {
    let model = "typedef T { byte a[2] }; T t[3]; inline f() { byte i }; init { f(); f() }";
    let names: Vec<_> = read(model).program().variables.into_iter().map(|each| each.name).collect();
    assert_eq!(names, ["t[].a[]", "i", "i#2"]);
}
