//! Queries in files, in models and on the command line.

use hence_formats::ReadOptions;
use hence_logic::{Extreme, Formula};
use hence_model::automata::{Atom, Claim, Measure};

use crate::support::{Outcome, looping, read_files, why_not};

fn with(queries: &str, options: &ReadOptions) -> Outcome {
    let model = looping("clock x; int a, b, F;", "");
    read_files(&[("model.xta", model.as_bytes()), ("model.q", queries.as_bytes())], options)
}

/// Its operators, with `t` for a test and `c` for a constraint on clocks.
fn shape(formula: &Formula<Atom>) -> String {
    let operator = match formula {
        Formula::Constant(value) => return value.to_string(),
        Formula::Atom(Atom::Deadlock) => return "deadlock".into(),
        Formula::Atom(Atom::Condition(it)) => {
            return if it.constraints.is_empty() { "t" } else { "c" }.into();
        }
        Formula::And(_) => "And".into(),
        Formula::Or(_) => "Or".into(),
        Formula::Prefix(op, _) => format!("{op:?}"),
        Formula::Infix(op, _) => format!("{op:?}"),
    };
    format!("{operator}({})", Vec::from_iter(formula.operands().iter().map(shape)).join(" "))
}

fn summary(outcome: &Outcome) -> String {
    let query = &outcome.automata().queries[0];
    let claim = match &query.claim {
        Claim::Invariant(predicate) => shape(predicate),
        Claim::Temporal(formula, runs) => format!("{runs:?} {}", shape(formula)),
        other => why_not(other).into(),
    };
    format!("{}{claim}", if query.is_negated { "not " } else { "" })
}

#[test]
fn kinds_of_query() {
    for (query, wanted) in [
        ("A[] a > 0 && (P.s || b == 1) && x < 3", "And(t c)"),
        ("E<> deadlock", "not Not(deadlock)"),
        ("A<> P.s", "Maximal Eventually(t)"),
        ("E[] x < 3", "not Maximal Eventually(Not(c))"),
        ("a == 1 --> x > 1", "Maximal Always(Or(t Eventually(c)))"),
        ("Pr[<=10](<> P.s)", "statistical queries are not supported"),
        ("E[<=10; 5](max: a)", "statistical queries are not supported"),
        ("control: A[] P.s", "strategy queries are not supported"),
        ("A[] P.s under safe", "strategy queries are not supported"),
    ] {
        assert_eq!(summary(&with(query, &ReadOptions::default())), wanted, "{query}");
    }
}

#[test]
fn bounds() {
    let automata = with("inf{P.s}: x, a + 1", &ReadOptions::default()).automata();
    let Claim::Bounds { extreme: Extreme::Least, measures, .. } = &automata.queries[0].claim else {
        panic!()
    };
    assert!(
        matches!(&measures[..], [(_, Measure::Clock(1)), (text, Measure::Integer(_))] if text == "a + 1")
    );
}

#[test]
fn formulas_of_the_command_line() {
    for (formula, wanted) in [
        ("G a > 0 -> F x > 1", "Or(Not(Always(t)) Eventually(c))"),
        ("[]<> !P.s && a U b", "And(Always(Eventually(t)) Until(t t))"),
        ("a unless b releases F > 1", "WeakUntil(t Release(t t))"),
        ("a ~> always (b <-> x < 1)", "Always(Or(t Eventually(Always(Iff(t c)))))"),
    ] {
        let options = ReadOptions { ltl: Some(formula.into()), ..Default::default() };
        assert_eq!(summary(&with("", &options)), format!("Divergent {wanted}"), "{formula}");
    }
    let options = ReadOptions { invariant: Some("[] a".into()), ..Default::default() };
    with("", &options).fails_with("expected an expression");
}

#[test]
fn a_wrong_query_leaves_the_others() {
    let text =
        "// first\r\nA[] a > 0 && \\\r\n b > 0 /* two\nlines */\r\n\r\nE<> P.t\r\nA[] (\r\nE<> P.s";
    let outcome = with(text, &ReadOptions::default());
    let queries = &outcome.loaded().automata.queries;
    let names = ["query0", "query1", "query2", "query3", "deadlock", "nonzeno", "assertions"];
    assert!(queries.iter().map(|it| &it.name).eq(names));
    assert_eq!(queries[0].description, "A[] a > 0 && b > 0");
    assert!(
        queries[..4].iter().map(|it| why_not(&it.claim).is_empty()).eq([true, false, false, true])
    );
    let warnings = outcome.warnings();
    assert_eq!(warnings[0], "6 `t`: `query1` is not checked: `P` has no location or variable `t`");
    assert!(warnings[1].starts_with("7 `(`: `query2` is not checked: expected an expression"));
}

#[test]
fn the_option_comes_before_the_model_and_that_before_the_file_beside_it() {
    let model = looping("", "") + "query { A[] 1 } query {} query { sup{true}: 1 }";
    let files = [("m.xta", model.as_bytes()), ("m.q", b"A[] 2"), ("other.q", b"A[] 3")];
    let written = |queries: Option<&str>| {
        let options = ReadOptions { queries: queries.map(Into::into), ..Default::default() };
        let all = read_files(&files, &options).automata().queries.into_iter();
        Vec::from_iter(all.filter(|it| !it.is_built_in).map(|it| it.description))
    };
    assert_eq!(written(None), ["A[] 1", "sup{true}: 1"]);
    assert_eq!(written(Some("other.q")), ["A[] 3"]);
}
