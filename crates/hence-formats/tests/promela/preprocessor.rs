//! Macros, conditionals and includes.

use hence_formats::ReadOptions;

use crate::support::{Safety, assert_safe, read, read_files, read_with, search};

#[test]
fn macros_take_arguments_and_are_rescanned() {
    assert_safe(
        "#define N 3
        #define TWICE(x) (2 * (x))
        #define APPLY(f, x) f(x)
        #define ALIAS TWICE
        #define NOTHING()
        init { byte i; for (i : 1..N) { NOTHING() skip }
            assert(APPLY(TWICE, TWICE(N)) == 12 && ALIAS
                (1) == 2) }",
    );
}

#[test]
fn a_macro_is_not_expanded_inside_itself() {
    assert_safe(
        "byte x = 1, a = 5, f = 7
        #define x (x + 1)
        #define a b
        #define b a
        #define f(v) v
        init { assert(x == 2 && f(x) == 2 && a == 5 && f == 7) }",
    );
}

#[test]
fn tokens_are_pasted_and_quoted() {
    assert_safe(
        r#"#define JOIN(a, b) a ## b
        #define THREE(a, b, c) a ## b ## c
        #define EXPANDED(a, b) JOIN(a, b)
        #define SAY(x) printf(#x)
        #define N 1
        byte v1 = 4, vN = 5
        init { SAY(a "b" c); assert(JOIN(v, N) == 5 && EXPANDED(v, N) == 4);
            assert(THREE(1, , 2) == 12 && THREE(, , 3) == 3 && 1 + JOIN(, 2) == 3) }"#,
    );
}

#[test]
fn variadic_macros_take_the_rest() {
    assert_safe(
        r#"#define SEND(c, ...) c!__VA_ARGS__
        #define LOG(format, rest...) printf(format, ## rest)
        chan q = [1] of { byte, byte }
        init { SEND(q, 1, 2); q?1,2; LOG("a"); LOG("%d %d", 1, 2) }"#,
    );
}

#[test]
fn conditionals_choose_one_branch() {
    assert_safe(
        "#define A 2
        #if defined(B) || !defined A || UNKNOWN || 0 && 1 / 0
        #error wrong
        #elif A * 0x10 == 040 ? 'a' > 1L : 0
        #  ifndef A
        #    error wrong
        #  else
        #    define RIGHT true
        #  endif
        #else
        #error wrong
        #endif
        #undef A
        #ifdef A
        #error wrong
        #endif
        #pragma anything
        #line 40
        init { assert(RIGHT && __LINE__ == 19) }",
    );
}

#[test]
fn skipped_text_can_be_anything() {
    assert_safe("#if 0\nit's \"not $ Promela é\n#nonsense\n#if (\n#endif\n#endif\ninit { skip }");
}

#[test]
fn a_call_can_span_directives() {
    assert_safe("#define ID(x) x\ninit { assert(ID(\n#ifdef NO\n0\n#else\n1\n#endif\n)) }");
}

#[test]
fn a_backslash_continues_a_line() {
    assert_safe(
        "#define BOTH(a, b) \\\n a; /* two\nlines */ \\\r\n b\n\
        init { byte x // and \\\n this too\n BOTH(x++, x++)\n assert(x == 2) }",
    );
}

#[test]
fn a_line_break_outlives_an_empty_macro() {
    assert_safe("#define NOTHING\ninit { byte x = 1\n NOTHING x++\n assert(x == 2) }");
}

#[test]
fn options_define_macros() {
    let defines = ["N=2 + 1", "FLAG", "F(x)=x*2", "P=(1)"].map(String::from).into();
    let options = ReadOptions { defines, ..ReadOptions::default() };
    let model = "init { assert(N == 3 && FLAG == 1 && F(2) == 4 && P) }";
    assert_eq!(search(&read_with(model, &options).program()).1, Safety::Safe);
    assert_eq!(
        read_with("#define FLAG 2\ninit { skip }", &options).warnings(),
        ["1: `#define FLAG 2`: this replaces the value of `-D FLAG` (put it under `#ifndef FLAG`)"]
    );
}

#[test]
fn includes_are_found_beside_their_file_and_in_listed_folders() {
    let files: [(&str, &[u8]); 4] = [
        ("my model.pml", b"#include \"sub dir/a.h\"\n#define C <c.h>\n#include C\ninit { b = c }"),
        ("sub dir/a.h", b"#include \"b.h\"\n#include \"..\\sub dir\\b.h\""),
        ("sub dir/b.h", b"#pragma once\nbyte b"),
        ("library/c.h", b"byte c"),
    ];
    let options = ReadOptions { include_dirs: vec!["library".into()], ..ReadOptions::default() };
    assert_eq!(read_files(&files, &options).program().variables.len(), 2);
}

#[test]
fn a_warning_directive_warns() {
    assert_eq!(
        read("#warning it's odd\ninit { skip }").warnings(),
        ["1: `#warning it's odd`: #warning it's odd"]
    );
}
