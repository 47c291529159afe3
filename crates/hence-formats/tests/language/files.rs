//! Imports, the top system, and the forms that text comes in.

use hence_formats::ReadOptions;

use crate::support::{defining, read_files, read_with, states, violated};

const COUNTER: &[u8] =
    b"const K = 2; system Counter { var x: 0..K = 0; action up when x < K { x := x + 1; } }";
const TOGGLE: &[u8] = b"(declare-fun |a[1].on| () Bool) (declare-fun n () Bool)
    (define-fun s () Bool (! |a[1].on| :next n)) (define-fun i () Bool (! |a[1].on| :init true))
    (define-fun t () Bool (! (= n (not |a[1].on|)) :trans true))
    (define-fun p () Bool (! |a[1].on| :invar-property 0))";

#[test]
fn a_file_is_imported_once_and_extended() {
    let main =
        br#"import "a.hence"; import "counter.hence"; extend Counter { invariant low: x < 3; }"#;
    let files = [
        ("main.hence", &main[..]),
        ("a.hence", br#"import "counter.hence";"#),
        ("my lib/counter.hence", COUNTER),
    ];
    let options =
        |defines| ReadOptions { include_dirs: vec!["my lib".into()], ..defining(defines) };
    assert_eq!(violated(&read_files(&files, &options(&[])).system()), "");
    assert_eq!(violated(&read_files(&files, &options(&["K=3"])).system()), "low");
    assert!(read_files(&files, &defining(&[])).error().contains("cannot find `counter.hence`"));
}

#[test]
fn imports_in_a_circle_are_refused() {
    let files = [("a.hence", &br#"import "b.hence";"#[..]), ("b.hence", br#"import "a.hence";"#)];
    assert!(read_files(&files, &defining(&[])).error().contains("circle"));
}

#[test]
fn a_model_in_another_format_takes_properties() {
    let read = |members: &str| {
        let main = format!(r#"import "toggle.vmt" as T; const k: bool; extend T {{ {members} }}"#);
        read_files(&[("main.hence", main.as_bytes()), ("toggle.vmt", TOGGLE)], &defining(&[]))
    };
    let system = read(
        "invariant off: forall i: 1..1 :: !a[i].on || k; invariant same: a[1].on == `a[1].on`;",
    )
    .system();
    assert_eq!((states(&system), &*violated(&system)), (4, "invar0 off"));
    assert!(read("var x: bool;").error().contains("cannot be added"));
    assert!(read("invariant p: a[2].on;").error().contains("did you mean `a[1].on`"));
}

#[test]
fn the_top_system() {
    let model = "system A { } system B { clock x; } system C { } extend A { }";
    let top = |name: Option<&str>| {
        read_with(model, &ReadOptions { top: name.map(Into::into), ..Default::default() })
    };
    assert_eq!([top(None).system().name, top(Some("C")).system().name], ["A", "C"]);
    assert_eq!(
        top(Some("B")).error(),
        "`x`: a clock needs dense time (write `system S in super_dense time`)"
    );
    assert!(top(Some("c")).error().ends_with("has no system `c` (did you mean `C`?)"));
}

#[test]
fn bad_values_for_constants() {
    let error = |define| {
        read_with("const Size: nat where Size > 1; system S { }", &defining(&[define])).error()
    };
    assert_eq!(error("Size=1"), "`Size > 1`: this is false of the value of `Size`");
    assert_eq!(error("Size=-1"), "`-1`: the value is outside `nat`");
    assert_eq!(error("Size"), "`true`: expected `nat`, found `bool`");
    assert_eq!(
        error("size=2"),
        "`-D` sets `size`, but there is no such constant (did you mean `Size`?)"
    );
}

#[test]
fn text_as_editors_save_it() {
    let text = b"\xef\xbb\xbf// caf\xe9\r\nsystem S {\r\n  /* a\r\n b */ var `next`, `a``b`: bool; // c\r\n}";
    assert_eq!(states(&read_files(&[("my model.hence", text)], &defining(&[])).system()), 4);
}
