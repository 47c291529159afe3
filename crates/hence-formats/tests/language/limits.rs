//! Short texts that describe huge models, and damaged ones.

use fastrand::Rng;
use hence_formats::{ReadOptions, ocra};

use crate::support::{common, read};

#[test]
fn runaways_are_refused() {
    let squares: String = (0..40).map(|at| format!("const c{} = c{at} * c{at};", at + 1)).collect();
    let doubles: String =
        (0..60).map(|at| format!("type T{} = {{ a, b: T{at} }};", at + 1)).collect();
    let member = |text: &str| format!("system S {{ var b: bool; {text} }}");
    let cases = [
        (member(&format!("invariant p: {}b;", "(".repeat(9_000))), "levels of nesting"),
        (member(&format!("process P {{ {} }}", "loop {".repeat(9_000))), "levels of nesting"),
        (member("let f = always f;"), "levels of nesting"),
        (member("var t: [1..1000 -> [1..1000 -> bool]];"), "values in variables"),
        (member("process P[i: 1..1000] { var t: [1..1000 -> bool]; }"), "values in variables"),
        (
            member("var c: chan<bool>[0]; process P[i: 1..500] { send c(b); receive c(b); }"),
            "transitions",
        ),
        (member("var w: bits[1000000];"), "bits in a value"),
        (member("property p: always[<= 999] eventually[<= 999] b;"), "operators in a formula"),
        (format!("const c0 = 3; {squares} system S {{ }}"), "bits in a value"),
        (format!("type T0 = bool; {doubles} system S {{ }}"), "values in variables"),
    ];
    for (model, limit) in cases {
        let error = read(&model).error();
        assert!(error.contains("too large") && error.contains(limit), "{limit}: {error}");
    }
}

#[test]
fn a_deep_circle_of_definitions_in_ocra_is_refused() {
    let head = "COMPONENT A system INTERFACE INPUT x: boolean;";
    let definition = format!("DEFINE a := {}a;", "!".repeat(2_000));
    for guarantee in ["a", "a = x"] {
        let text = format!("{head} {definition} CONTRACT c assume: true; guarantee: {guarantee};");
        let files = [("model.oss", text.as_bytes())];
        let (result, _) = common::read_in_folder(&files, &ReadOptions::default(), ocra::read);
        assert!(result.unwrap_err().message.contains("levels of nesting"));
    }
}

#[test]
fn damaged_text_is_refused_or_gives_a_valid_system() {
    let model = "const N : nat where N > 1 ; type M = enum { on , off } ; data L = nil | cons ( h : M , t : L ) ;
        fn f ( l : L ) : nat = if l is nil then 0 else 1 + f ( l . t ) ;
        system S { in i : 0 .. 2 ; shared s : set < M > = { } ; var c : chan < M > [ 0 ] ; var d : chan < L > [ 2 ] ;
        var t : [ 1 .. N -> { x : int , b : bits [ 2 ] } ] ; var l : L = nil ; rely i ' >= i ; let k = f ( l ) ;
        just action a [ j : M ] ( v : 1 .. N ) when j in s { t [ v ] . x := k / i ; send d ( l ) ; }
        action r changes l : l ' == cons ( on , l ) ;
        process P [ j : 0 .. 1 ] { var m : M ; loop { w : select { send c ( m ) ; } or { receive c ( m ) ; }
        parallel { receive d ( l ) ; } and { atomic { s := s + { m } ; m := * ; } } } }
        invariant p : forall j : 1 .. N :: t [ j ] . b < 2 ; property q : P [ 0 ] @ w ~> once [ <= 2 ] len ( d ) > 0 ; }";
    let (words, mut rng): (Vec<&str>, _) = (model.split_whitespace().collect(), Rng::with_seed(3));
    read(model).system();
    let is_operand = |word: &str| word.starts_with(char::is_alphanumeric) && word.len() < 4;
    let operands: Vec<usize> = (0..words.len()).filter(|&at| is_operand(words[at])).collect();
    let mut accepted = 0;
    for _ in 0..600 {
        let (mut damaged, any) = (words.clone(), rng.u8(..4) == 0);
        let mut pick =
            || if any { rng.usize(..words.len()) } else { operands[rng.usize(..operands.len())] };
        damaged[pick()] = words[pick()];
        // Reading validates what it accepts.
        match read(&damaged.join(" ")).result {
            Ok(_) => accepted += 1,
            Err(error) => assert!(error.span.is_some(), "{}", error.message),
        }
    }
    assert!(accepted > 20, "{accepted}");
}
