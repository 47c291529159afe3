//! The reader of SMT-LIB: scoping, sharing, errors and limits.

use std::sync::Arc;

use hence_logic::STACK_BYTES;
use hence_logic::fol::Exprs;
use hence_logic::smtlib::{Printer, Scope, Sexp, SyntaxError};

const PRELUDE: &str = "(declare-const x Int) (declare-const r Real) (declare-const b Bool) \
    (declare-const w (_ BitVec 4)) (declare-fun f (Real) Int) ";

/// Reads commands and then a term. Returns the term as it is printed, or "`excerpt`: message".
fn read(script: &str) -> String {
    let text = format!("{PRELUDE}{script}");
    let work = || {
        let exprs = Arc::<Exprs>::default();
        let (mut scope, sexps) = (Scope::new(exprs.clone()), Sexp::parse_all(&text)?);
        let (term, commands) = sexps.split_last().unwrap();
        for command in commands {
            assert!(scope.command(command)?);
        }
        Ok(Printer::readable(exprs).expr(scope.term(term)?))
    };
    let result: Result<String, SyntaxError> = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.unwrap().join().unwrap()
    });
    result.unwrap_or_else(|error| format!("`{:.24}`: {error}", &text[error.bytes.clone()]))
}

#[track_caller]
fn assert_reads(cases: &[(&str, &str)]) {
    for (script, expected) in cases {
        assert_eq!(read(script), *expected, "{script}");
    }
}

#[test]
fn names_have_their_innermost_meaning() {
    assert_reads(&[
        ("(let ((x r) (r x)) (< x (f r)))", "(< r (to_real (f (to_real x))))"),
        ("(+ (let ((x 1)) x) x)", "(+ x 1)"),
        ("(define-fun g ((y Int)) Int (+ x y)) (let ((x 5)) (g x))", "(+ x 5)"),
        ("(and (> x 0) (exists ((x Bool)) x))", "(and (< 0 x) (exists ((x~2 Bool)) x~2))"),
        ("(declare-fun abs (Int) Bool) (abs |x|)", "($abs x)"),
        ("(declare-fun |let| (Int Int) Int) (|let| 1 2)", "($let 1 2)"),
        ("(or (! (> x 0) :named p :weight 2) (not p))", "true"),
    ]);
}

#[test]
fn a_definition_captures_no_variable() {
    let script = "(define-fun g ((p Bool)) Bool (forall ((y Bool)) (or y p))) (g (g b))";
    assert_eq!(read(script), "(forall ((y Bool)) (or y (forall ((y~2 Bool)) (or y~2 b))))");
}

#[test]
fn integers_stand_for_reals() {
    assert_reads(&[
        ("(= r (ite b 1 (- 2)))", "(= r (ite b 1.0 (- 2.0)))"),
        ("(/ x 2)", "(* (/ 1.0 2.0) (to_real x))"),
        ("(define-fun one () Real 1) (+ one -0.25 -1)", "(- (/ 1.0 4.0))"),
        ("(select ((as const (Array Real Real)) 3) 1)", "3.0"),
        (
            "(define-fun h () Int 0.5) h",
            "`0.5`: expected a term of sort `Int`, but this one is `Real`",
        ),
    ]);
}

#[test]
fn sorts_are_defined_and_declared() {
    assert_reads(&[
        (
            "(define-sort Set (T) (Array T Bool)) ((as const (Set (Set Int))) b)",
            "((as const (Array (Array Int Bool) Bool)) b)",
        ),
        ("(declare-datatypes () ((T u (v (n Int))))) (is-v (v (n (v x))))", "true"),
        ("(declare-datatype T ((u) (v (n Int)))) (match (v x) ((u 0) ((v k) k)))", "x"),
        (
            "(declare-sort U 0) (declare-const u U) (= u x)",
            "`(= u x)`: `=` does not apply to `(U Int)`",
        ),
    ]);
}

#[test]
fn errors_say_what_and_where() {
    assert_reads(&[
        ("(+ x y)", "`y`: `y` is not declared"),
        ("(+ x b)", "`(+ x b)`: `+` does not apply to `(Int Bool)`"),
        ("(div r 2)", "`(div r 2)`: `div` does not apply to `(Real Real)`"),
        ("(xor x x)", "`(xor x x)`: `xor` does not apply to `(Int Int)`"),
        ("(x 1)", "`(x 1)`: `x` does not apply to `(Int)`"),
        ("f", "`f`: `f` needs arguments"),
        ("(=>)", "`(=>)`: `=>` needs arguments"),
        ("(> x)", "`(> x)`: `>` does not apply to `(Int)`"),
        ("(|forall| x b)", "`(|forall| x b)`: `forall` does not apply to `(Int Bool)`"),
        (
            "((_ extract 4 0) w)",
            "`((_ extract 4 0) w)`: `extract` does not apply to `((_ BitVec 4))`",
        ),
        ("(_ bv1 0)", "`0`: a bit vector has at least one bit"),
        ("#b", "`#b`: `#b` is not a number"),
        ("1_0", "`1_0`: `1_0` is not a number"),
        ("\"é\"", "`\"é\"`: strings are not supported"),
        ("(let ((a 1) (a 2)) a)", "`a`: `a` is listed twice"),
        ("(let (a 1) a)", "`a`: expected `(name term)`"),
        ("(forall ((k Int)) k)", "`k`: expected a term of sort `Bool`, but this one is `Int`"),
        ("(declare-const x Real) x", "`x`: `x` is already declared"),
        (
            "(declare-fun y Int) y",
            "`(declare-fun y Int)`: expected `(declare-fun name (sorts) sort)`",
        ),
        ("(declare-const s String) s", "`String`: the sort `String` is not supported"),
        ("(define-fun g () Int g) g", "`g`: `g` is not declared"),
        (
            "(define-fun-rec g () Int g) g",
            "`(define-fun-rec g () Int`: recursive functions are not supported",
        ),
        ("(declare-datatype T ((k (t T)))) x", "`T`: this datatype has no values"),
        (
            "(declare-datatype T ((u) (v))) (match u ((u 0)))",
            "`((u 0))`: these cases leave out a constructor",
        ),
        ("(and b", "`(`: this `(` is never closed"),
    ]);
}

fn chain(first: &str, length: usize, link: impl Fn(usize, usize) -> String) -> String {
    first.to_owned() + &(0..length).map(|n| link(n + 1, n)).collect::<String>()
}

#[test]
fn what_is_shared_stays_shared() {
    let square = |next, n| format!("(define-fun d{next} () Int (* d{n} d{n}))");
    let text = read(&(chain("(define-fun d0 () Int x)", 1000, square) + "d1000"));
    assert!(text.starts_with("(let (") && text.len() < 50_000);
}

#[test]
fn deep_terms_within_the_limit_are_read() {
    let text = read(&format!("{}x{}", "(let ((x (* x x))) ".repeat(45_000), ")".repeat(45_000)));
    assert!(text.starts_with("(let ("));
}

#[test]
fn each_sort_and_name_costs_the_same() {
    let one = |n| {
        format!(
            "(declare-sort S{n} 0)(define-const d{n} Bool (! (let ((v{n} b)) v{n}) :named n{n}))"
        )
    };
    assert_eq!(read(&(String::from_iter((0..100_000).map(one)) + "n99999")), "b");
}

#[test]
fn runaways_are_refused() {
    let square = |next, n| format!("(define-fun d{next} () Int (* d{n} d{n}))");
    let twice = |next, n| format!("(define-fun d{next} ((k Int)) Int (d{n} (d{n} k)))");
    let pair = |next, n| format!("(define-sort S{next} () (Array S{n} S{n}))");
    for (script, limit) in [
        ("(not ".repeat(60_000), "50000 deep"),
        (chain("(define-fun d0 () Int x)", 60_000, square) + "x", "levels of nesting"),
        (chain("(define-fun d0 () Int 3)", 60, square) + "x", "bits in a number"),
        (chain("(define-fun d0 ((k Int)) Int (* k k))", 12, twice) + "(d12 3)", "bits in a number"),
        (chain("(define-fun d0 ((k Int)) Int (* k k))", 60, twice) + "x", "levels of nesting"),
        (chain("(define-sort S0 () Int)", 60, pair) + "x", "parts in a sort"),
        (format!("(distinct {})", "x ".repeat(10_000)), "terms"),
        ("((_ int2bv 4000000000) (- 1))".into(), "bits in a vector"),
        ("((_ repeat 4000000000) w)".into(), "bits in a vector"),
        ("9".repeat(100_000), "digits in a number"),
    ] {
        let error = read(&script);
        assert!(error.starts_with('`') && error.contains(limit), "{error:.200}");
    }
}
