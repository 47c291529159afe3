//! Bad input gets a located message.

use fastrand::Rng;
use hence_formats::ReadOptions;

use super::{refusal, violated};
use crate::support::Format;

#[test]
fn messages() {
    let cases = [
        ("ASIGN x := 1;", "`x`: expected `:`, found `x` (did you mean `ASSIGN`?)"),
        ("VAR F : boolean;", "`F`: expected a name, found the keyword `F`"),
        (
            "VAR y : bolean;",
            "`bolean`: there is no module or type `bolean` (did you mean `boolean`?)",
        ),
        ("VAR x : boolean;", "`x`: `x` is declared twice"),
        ("VAR y : 3..1;", "`3..1`: the range 3..1 is empty"),
        ("VAR y : 0..x;", "`x`: expected a constant"),
        ("VAR m : main;", "`main`: the module `main` contains itself"),
        (
            "VAR m : part; MODULE part(p)",
            "`part`: the module `part` takes 1 argument, but is given 0",
        ),
        (
            "VAR m : part(m.p); MODULE part(p) INIT p.q",
            "`m.p`: `m.p` is defined in terms of itself",
        ),
        ("INIT x-1 = 0", "`x-1`: `x-1` is not declared (a name may contain `-`; write `x - 1`)"),
        ("INIT true", "`true`: `true` is not declared (did you mean `TRUE`?)"),
        ("INIT x", "`x`: expected a Boolean, found an integer"),
        (
            "INIT 0b_1 = 0sb_1",
            "`0b_1 = 0sb_1`: an unsigned word[1] does not go with a signed word[1]",
        ),
        ("INIT 0ud2_4 = 0ud2_0", "`0ud2_4`: the value does not fit in the width of the word"),
        ("INIT case x = 1 : TRUE;", "`;`: expected `esac`, found the end of the text"),
        (
            "VAR y : {x, z}; INIT y = x",
            "`x`: this may mean `x` or the constant of that name (rename one of them)",
        ),
        ("DEFINE a := b; b := !a;", "`b`: `b` is defined in terms of itself"),
        ("DEFINE a := next(x); INVAR a = 1", "`a`: this uses `next`, which `INVAR` cannot"),
        ("TRANS next(next(x)) = 1", "`next(x)`: `next` cannot be nested"),
        ("TRANS next(i)", "`i`: `i` is an input, and has no `next`"),
        ("SPEC AG i", "`i`: this reads an input, which a CTL formula cannot"),
        ("SPEC AG F x = 1", "`F x = 1`: this is no operator of CTL"),
        ("INVARSPEC G x = 1", "`G x = 1`: a temporal operator cannot stand here"),
        ("ASSIGN next(i) := TRUE;", "`i`: `i` is an input, and cannot be assigned"),
        ("ASSIGN x := 1; next(x) := 1;", "`x`: `x` is assigned twice"),
        ("ASSIGN init(x) := 1; init(x) := 1;", "`x`: `x` is assigned twice"),
        ("ASSIGN x := 2 - x;", "`x`: `x` depends on itself"),
        (
            "VAR y : 0..2; ASSIGN next(x) := next(y); next(y) := next(x);",
            "`x`: `next(x)` depends on itself, through `next(y)`",
        ),
        ("FUN f : boolean -> boolean; INIT f(TRUE, TRUE)", "`f(TRUE, TRUE)`: `f` takes 1 argument"),
        ("FUN f : boolean -> boolean; INIT f", "`f`: the function `f` needs arguments"),
        ("/-- open", "`/--`: this comment is never closed"),
    ];
    for (text, message) in cases {
        assert_eq!(refusal(&format!("IVAR i : boolean; VAR x : 0..2; {text}")), message);
    }
    assert_eq!(Format::Smv.read("MODULE m").error(), "`m`: there is no module `main`");
}

#[test]
fn runaways_are_refused() {
    let doubling: String = (0..40).map(|n| format!("d{} := d{n} * d{n};", n + 1)).collect();
    let cases = [
        format!("INIT {}TRUE", "(".repeat(100_000)),
        format!("INIT 0{} = 0", " + 1".repeat(100_000)),
        format!("DEFINE d0 := 3; {doubling}"),
        "VAR a : array 0..999999999 of boolean;".into(),
        "VAR w : word[99999999999];".into(),
        "LTLSPEC G [0,999] F [0,999] TRUE".into(),
    ];
    for text in cases {
        assert!(refusal(&text).contains("the model is too large"), "{text:.40}");
    }
}

#[test]
fn a_long_circle_of_definitions_is_found() {
    let links: String = (0..3_000).map(|n| format!("d{n} := !d{};", (n + 1) % 3_000)).collect();
    assert!(refusal(&format!("DEFINE {links}")).ends_with("is defined in terms of itself"));
}

#[test]
fn files_from_other_systems_and_properties_from_flags() {
    let options = ReadOptions { invariant: Some("x".into()), ..ReadOptions::default() };
    let text = b"\xef\xbb\xbf-- caf\xe9\r\nMODULE main\r\nVAR x : boolean; -- one\r\n";
    assert_eq!(violated(&Format::Smv.read_with(text, &options).system()), "invariant");
}

#[test]
fn a_directive_is_a_comment_with_a_warning() {
    let warnings = Format::Smv.read("# 1 \"a.smv\"\nMODULE main\n#define N 3").warnings();
    assert!(matches!(&warnings[..], [only] if only.contains("there is no preprocessor")));
}

#[test]
fn no_damage_causes_a_panic() {
    let text = "MODULE main IVAR i : 0 .. 2 ; FROZENVAR r : real ; \
        VAR e : { a , 1 , b } ; w : signed word [ 2 ] ; t : array 0 .. 1 of boolean ; \
        m : array word [ 2 ] of boolean ; p : process part ( e , self ) ; \
        DEFINE d := case t [ i mod 2 ] : { a , 1 } ; TRUE : e ; esac ; \
        ASSIGN next ( e ) := d ; init ( t ) := [ 0 , 1 ] ; w := resize ( 0sb_101 >> 1 , 2 ) ; \
        TRANS READ ( m , w [ 1 : 0 ] ) | r / 2 < toint ( w ) \
        LTLSPEC G [ 1 , 2 ] p . running U Y e in 0 .. 3 SPEC A [ t [ 0 ] BU 1 .. 2 EX e = a ] \
        PSLSPEC forall k in { 0 : 1 } : always { t [ k ] [ * ] ; e = a [ -> 2 ] } |=> { i = 1 } ! ; \
        COMPUTE MIN [ TRUE , e = b ] \
        MODULE part ( x , up ) ASSIGN next ( x ) := b ; COMPASSION ( running , up . t [ 1 ] )";
    Format::Smv.read(text).system();
    let tokens: Vec<&str> = text.split(' ').collect();
    let (mut rng, mut accepted) = (Rng::with_seed(1), 0);
    for _ in 0..400 {
        let (mut damaged, at) = (tokens.clone(), rng.usize(..tokens.len()));
        let is_name = |token: &str| token.starts_with(|c: char| c.is_alphanumeric());
        let alike = tokens.iter().copied().filter(|it| is_name(it) == is_name(tokens[at]));
        damaged[at] = rng.choice(alike.chain(["", "é", "-", "::"]).collect::<Vec<_>>()).unwrap();
        if let Some(system) = Format::Smv.read(damaged.join(" ")).accepted() {
            Format::Smv.read(Format::Smv.write_all(&system).unwrap().text).system();
            accepted += 1;
        }
    }
    assert!(accepted > 20, "{accepted}");
}
