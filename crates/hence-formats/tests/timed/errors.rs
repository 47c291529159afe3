//! UPPAAL models that are wrong, or that ask for what cannot be honoured.

use crate::support::{read, why_not, xta};

#[test]
fn declarations() {
    for (text, error) in [
        ("int a; bool a;", "1 `a`: `a` is declared twice"),
        ("bool p, q; bool a = p => q;", "`=>` is ambiguous"),
        ("int a = b;", "1 `b`: `b` is not declared"),
        ("int[3, 1] a;", "the range from 3 to 1 is empty"),
        ("int[0, 3] a = 4;", "4 is outside the range 0..3 of `a`"),
        ("const int[0, 3] a = 4;", "4 is outside the range 0..3 of `a`"),
        ("int n = 2; int a[n];", "`n`: expected a constant"),
        ("int a[0];", "a size must be positive"),
        ("int a[1] = { 1, 2 };", "more values than the array has elements"),
        ("struct { int a, b; } s = { 1 };", "one value for each field"),
        ("const int a = 1 / 0;", "division by zero"),
        ("const int a = 65536 * 32768;", "does not fit in 32 bits"),
        ("int a = 2147483648;", "does not fit in 32 bits"),
        ("urgent int a;", "only a channel"),
        ("int a /* open", "1 `/*`: this comment is never closed"),
        ("int a", "2 `process`: expected `;`"),
        ("chan c; chan priority c < c;", "has a priority already"),
    ] {
        xta(text, "").fails_with(error);
    }
}

#[test]
fn labels() {
    let declarations = "int a, t[2]; const int k = 1; clock x; chan c; urgent chan u; \
        int grow() { return ++a; } int again() { return again(); } void set(int &r) { r = 1; }";
    for (labels, error) in [
        ("guard a = 1;", "2 `a = 1`: this must not change"),
        ("guard grow() > 0 && x < 1;", "this must not change"),
        ("guard t;", "expected a number"),
        ("guard x > 1; sync u!;", "`x > 1`: an edge on an urgent channel cannot have clocks"),
        ("guard deadlock;", "`deadlock` is not declared"),
        ("sync a!;", "expected a channel"),
        ("sync c;", "expected `!` or `?`"),
        ("select i : int;", "expected a type with a range"),
        ("assign k = 2;", "`k`: this cannot be assigned"),
        ("assign t = a;", "does not have the type"),
        ("assign set(k);", "a reference parameter needs a variable"),
        ("assign set();", "`set` takes 1 argument"),
        ("assign a = set(a);", "this has no value"),
        ("assign again();", "`again` calls itself"),
    ] {
        xta(declarations, labels).fails_with(error);
    }
}

#[test]
fn systems() {
    let template = "int v; clock x; process T(int n) { state s; init s; }";
    for (rest, error) in [
        ("", "the model has no `system` line"),
        ("system U;", "there is no template `U`"),
        ("system T;", "`T` needs an argument for `n`"),
        ("A = T(); system A;", "`T` takes 1 argument"),
        ("A = T(v); system A;", "`v`: expected a constant"),
        ("int a[2]; R(int &r) = T(1); A = R(a[2]); system A;", "`a[2]`: an index of this argument"),
        ("A = T(1); system A, A;", "`A` is declared twice"),
        ("process U() { state s; } system U;", "no initial location"),
        ("process U() { state s; init s; trans s -> t {}; } system U;", "no location `t`"),
        ("process U() { state s { x < 1 || x > 2 }; init s; } system U;", "cannot be a choice"),
    ] {
        read("model.xta", &format!("{template} {rest}")).fails_with(error);
    }
}

#[test]
fn what_cannot_be_honoured_is_named_by_every_query() {
    for (declarations, location, labels, construct) in [
        ("", "s { x' == 0 }", "", "stopwatches"),
        ("const double d = 1.5;", "s", "guard x > d;", "doubles"),
        ("hybrid clock h;", "s { h <= 1 }", "", "hybrid clocks"),
        ("int a;", "s", "assign a = x;", "clocks that are used as numbers"),
        ("bool late() { return x > 1; }", "s", "guard late();", "conditions on clocks inside"),
        ("", "s", "guard x + x > 1;", "sums of clocks"),
        ("clock y = 3;", "s", "", "clocks that do not start at 0"),
        ("", "s; branchpoint b", "", "branch points"),
        ("dynamic D(int a);", "s", "", "dynamic templates"),
        ("import \"lib.so\" { int f(); };", "s", "", "external functions"),
        ("after_update { x = 0 }", "s", "", "`after_update`"),
    ] {
        let model = format!(
            "clock x; {declarations} process P() {{ state {location}; init s; \
             trans s -> s {{ {labels} }}; }} system P; query {{ A[] true }}"
        );
        let outcome = read("model.xta", &model);
        assert!(matches!(&outcome.warnings()[..], [only] if only.contains(construct)), "{model}");
        let queries = &outcome.loaded().automata.queries;
        assert_eq!(queries.len(), 4);
        assert!(queries.iter().all(|it| why_not(&it.claim).contains(construct)), "{model}");
    }
}

#[test]
fn what_bears_on_no_verdict_is_passed_over() {
    let model = "clock x; hybrid clock cost; int[1, 2] a;
        process P() { state s { x' == 1 && cost' == 2.5; 1:3 }; init s;
            trans s -u-> s { assign cost = sqrt(cost) + x; }; }
        system P; progress { a; } gantt { P: P.s -> 1; } query { A[] true }";
    let outcome = read("model.xta", model);
    let warnings = [
        "1 `cost`: the value of `cost` is not tracked",
        "1 `a`: `a` starts at 0, outside its range",
    ];
    assert_eq!(outcome.warnings(), warnings);
    assert_eq!(why_not(&outcome.loaded().automata.queries[0].claim), "");
}
