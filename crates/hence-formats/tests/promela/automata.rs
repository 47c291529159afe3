//! Automata in HOA format, given beside a model.

use hence_formats::ReadOptions;
use hence_logic::{Buchi, Term, Word};
use hence_model::{Interpreter, Program, Requirement};

use crate::support::{Reading, read_files};

/// Its run has one state for each value of `x`, and so one for each letter.
const MODEL: &str = "#define a (x & 1)
    #define b (x & 2)
    byte x; active proctype count() { x = 1; x = 2; x = 3; last: false }";

fn read_beside(model: &str, automaton: &str) -> Reading {
    let options = ReadOptions { automaton: Some("good.hoa".into()), ..ReadOptions::default() };
    read_files(&[("model.pml", model.as_bytes()), ("good.hoa", automaton.as_bytes())], &options)
}

fn automaton(program: &Program) -> &Buchi<Term> {
    let property = program.properties.iter().find(|it| it.name == "automaton").unwrap();
    let Requirement::Automaton(automaton) = &property.requirement else { panic!("no automaton") };
    automaton
}

/// Words are values of `x`, with `|` before the loop.
#[track_caller]
fn assert_language(text: &str, accepted: &[&str], rejected: &[&str]) {
    let program = read_beside(MODEL, text).program();
    let interpreter = Interpreter::new(&program);
    let states = std::iter::successors(interpreter.initial().ok(), |state| {
        interpreter.steps(state).pop().map(|step| step.target)
    });
    let states = Vec::from_iter(states);
    for (words, expected) in [(accepted, true), (rejected, false)] {
        for written in words {
            let letters = written.replace('|', "").into_bytes();
            let word = Word { length: letters.len(), loop_start: written.find('|') };
            let atom = |&atom: &Term, at: usize| {
                interpreter.holds(&states[usize::from(letters[at] - b'0')], false, atom).unwrap()
            };
            assert_eq!(word.accepts(automaton(&program), &atom), Some(expected), "{written}");
        }
    }
}

fn hoa(header: &str, body: &str) -> String {
    format!("HOA: v1 {header}\n--BODY--\n{body}\n--END--\n")
}

fn buchi(body: &str) -> String {
    hoa(r#"Start: 0 AP: 2 "a" "b" Acceptance: 1 Inf(0)"#, body)
}

fn with_acceptance(acceptance: &str) -> String {
    let header = format!(r#"Start: 0 AP: 2 "a" "b" Acceptance: {acceptance}"#);
    hoa(&header, "State: 0  0  0 {0}  0 {1}  0 {0 1}")
}

fn always(proposition: &str) -> String {
    hoa(&format!(r#"Start: 0 AP: 1 "{proposition}" Acceptance: 0 t"#), "State: 0 [0] 0")
}

#[track_caller]
fn assert_refused(text: &str, expected: &str) {
    let reading = read_beside(MODEL, text);
    let span = reading.result.as_ref().unwrap_err().span.unwrap();
    assert!(reading.sources.position(span).file.ends_with("good.hoa"));
    assert!(reading.error().contains(expected), "{}", reading.error());
}

#[test]
fn labels_and_marks_on_edges_or_on_states() {
    let header = r#"States: 2 Start: 0 Start: 1 AP: 1 "a" Acceptance: 1 Inf(0)"#;
    for text in [
        buchi("State: 0 [0] 0 {0} [!0] 0 {}"),
        buchi(r#"State: 1 "seen" {0} [t] 0 [0] 1 State: 0 [0] 1 [!0] 0 [f] 1"#),
        buchi("State: 0  0  0 {0}  0  0 {0}"),
        hoa(header, "State: [0] 0 {0} 0 1 State: [!0] 1 0 1"),
    ] {
        assert_language(&text, &["|1", "|02302", "22|01"], &["|0", "13|20"]);
    }
}

#[test]
fn operators_and_aliases() {
    assert_language(&buchi("State: 0 {0} [!0 & 1 | 0 & !1] 0"), &["|12"], &["|0", "|3"]);
    let header = r#"Alias: @a 0 Alias: @some-1 @a | 1 AP: 2 "a" "b" Start: 0 Acceptance: 0 t"#;
    assert_language(&hoa(header, "State: 0 [@some-1 & !(@a & 1)] 0"), &["|12"], &["|0", "|3"]);
}

#[test]
fn acceptance_conditions() {
    assert_language(&with_acceptance("2 (Inf(0) & Inf(1))"), &["|12", "|3"], &["2|1", "1|2"]);
    assert_language(&with_acceptance("2 Inf(1) & t"), &["|2"], &["|1"]);
    assert_language(&with_acceptance("2 Inf(!0) & Inf(0)"), &["|01"], &["|1", "|0"]);
    assert_language(&with_acceptance("2 t"), &["|0"], &[]);
    assert_language(&with_acceptance("2 f"), &[], &["|0123"]);
    assert_language(&hoa("States: 0 Acceptance: 0 t", ""), &[], &["|0"]);
}

#[test]
fn what_has_no_meaning_is_skipped() {
    let text = "\u{feff}HOA: v1 States: 7 --ABORT--\r\n/* a /* nested */ --END-- */ HOA: v1\r\n\
        name: \"a \\\"good\\\" /* one\" tool: \"t\" \"1\" properties: a-b properties: c own: t 1\r\n\
        Start: 0 AP: 1 \"a\" acc-name: all Acceptance: 0 t --BODY-- State: 0 [0/**/] 0 --END--";
    assert_language(text, &["|13"], &["1|2"]);
    let program = read_beside(MODEL, text).program();
    let description = &program.properties.last().unwrap().description;
    assert_eq!(description, r#"the automaton "a "good" /* one" accepts each run"#);
}

#[test]
fn a_proposition_is_a_condition_of_the_model() {
    for proposition in ["x > 2", "a && b", "count@last", r"x + '\\n' == 13", "(b -> a) && x > 1"] {
        assert_language(&always(proposition), &["|3"], &["|0", "|1", "|2"]);
    }
    assert_language(&always("_last == 0 && true"), &["|0123"], &[]);
    assert_refused(&always("x > y"), "1: `y`: ");
    assert_refused(&always("x >"), "1: ``: expected");
    assert_refused(&always(""), "1: ``: expected");
    assert_refused(&always("x /* y"), "`/*`: this comment is never closed");
    assert_refused(&always("<> a"), "`<> a`: an atomic proposition has no temporal operators");
}

#[test]
fn it_comes_after_the_model() {
    let reading = read_beside(&format!("{MODEL} ltl automaton {{ a }}"), &always("a"));
    assert!(reading.sources.files()[1].name.ends_with("good.hoa"));
    let names = reading.program().properties.into_iter().map(|property| property.name);
    assert_eq!(Vec::from_iter(names), ["assertions", "deadlock", "automaton_1", "automaton"]);
}

#[test]
fn other_kinds_of_automata_are_refused_by_name() {
    assert_refused(&with_acceptance("2 Fin(0) & Inf(1)"), "`Fin`: an acceptance condition with");
    assert_refused(&with_acceptance("2 (Inf(0) | Inf(1))"), "`|`: an acceptance condition with");
    assert_refused(&buchi("State: 0 [t] 0 & 0"), "3: `&`: alternating automata");
    assert_refused(&hoa("Start: 0&1", ""), "1: `&`: alternating automata");
    assert_refused(&hoa("Stat: 0", ""), "`Stat:` is not supported (did you mean `Start:`?)");
    assert_refused(&always("a").repeat(2), "5: `HOA:`: a second automaton");
    assert_refused("HOA: v2", "expected the version `v1`, found `v2`");
    assert_refused("never { skip }", "expected `HOA:`, found `never`");
}

#[test]
fn mistakes_are_located() {
    for (text, expected) in [
        ("/* */".into(), "this file has no automaton"),
        ("HOA: v1 --ABORT--".into(), "`--ABORT--`: the tool that wrote this automaton aborted it"),
        ("HOA: v1 /* /* */".into(), "`/*`: this comment is never closed"),
        ("HOA: v1 name: \"".into(), "this string is never closed"),
        ("HOA: v1 State: 0".into(), "expected a header or `--BODY--`, found `State:`"),
        (always("a").replace("--END--", ""), "found the end of the file"),
        (always("a") + "é", "nothing may follow `--END--`"),
        (hoa("Start: 0", ""), "the header has no `Acceptance:`"),
        (hoa("AP: 0 AP: 0", ""), "`AP:` is given twice"),
        (hoa(r#"AP: 2 "a""#, ""), "expected atomic proposition 1 in quotes"),
        (hoa(r#"AP: 1 "a" "b""#, ""), "`1`: more atomic propositions follow"),
        (hoa("Alias: @a t Alias: @a f", ""), "`@a` is defined twice"),
        (hoa("Alias: @a @a", ""), "no earlier `Alias:` defines `@a`"),
        (hoa("States: 1 Start: 1 Acceptance: 0 t", "State: 0"), "`1`: there is no state 1"),
        (with_acceptance("2 Inf(2)"), "`2`: there is no acceptance set 2"),
        (buchi("State: 0 [t] 0 {1}"), "3: `1`: there is no acceptance set 1"),
        (buchi("State: 0 [0 & 2] 0"), "3: `2`: there is no atomic proposition 2"),
        (buchi("State: 0 [a] 0"), "expected the number of an atomic proposition"),
        (buchi("State: 0 [t] 1"), "3: `1`: the body has no `State: 1`"),
        (buchi("State: 0 [t] 00"), "a number cannot start with 0"),
        (buchi("State: 0 State: 0"), "state 0 is listed twice"),
        (buchi("State: [0] 0 [1] 0"), "this edge has a label, and so has its state"),
        (buchi("State: 0 [1] 0 0"), "this edge has no label"),
        (buchi("State: 0 0 0"), "needs 2^2 edges, but it has 2"),
    ] {
        assert_refused(&text, expected);
    }
}

#[test]
fn runaways_are_refused() {
    let aliases = |body: &str, count| {
        let alias = |i: usize| format!("Alias: @{} {}", i + 1, body.replace('@', &format!("@{i}")));
        hoa(&format!("Alias: @0 t {}", Vec::from_iter((0..count).map(alias)).join(" ")), "")
    };
    for (text, expected) in [
        (hoa("States: 99999999999999999999", ""), "this number is too large"),
        (hoa("States: 2000000000", ""), "the limit is 50000 states"),
        (buchi("State: 2000000000"), "the limit is 50000 states"),
        (hoa("AP: 1001", ""), "the limit is 1000 atomic propositions"),
        (with_acceptance("65 t"), "the limit is 64 acceptance sets"),
        (buchi(&format!("State: [t] 0 {}", "0 ".repeat(250_001))), "the limit is 250000 edges"),
        (buchi(&format!("State: 0 [{}", "!(".repeat(100_000))), "levels of nesting"),
        (with_acceptance(&format!("1 {}", "(".repeat(100_000))), "levels of nesting"),
        (aliases("!@", 300), "levels of nesting"),
        (aliases("@ & @", 60), "symbols in labels"),
    ] {
        assert_refused(&text, expected);
    }
}
