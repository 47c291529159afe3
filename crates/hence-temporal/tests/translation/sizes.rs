//! Standard patterns have small automata, and large formulas do not blow up.

use std::cell::Cell;

use hence_temporal::{Abandoned, Streett, translate};

use crate::lasso::{Atom, Lasso, allows};
use crate::syntax::parse;

fn try_translate(text: &str) -> Result<Vec<Streett<Atom>>, Abandoned> {
    let thread = std::thread::Builder::new().stack_size(hence_logic::STACK_BYTES);
    std::thread::scope(|scope| {
        thread.spawn_scoped(scope, || translate(&parse(text), &|| false)).unwrap().join().unwrap()
    })
}

/// For each automaton, the numbers of its states, justice conditions and compassion pairs.
fn sizes(text: &str) -> Vec<[usize; 3]> {
    let size =
        |case: Streett<_>| [case.automaton.states.len(), case.justice.len(), case.compassion.len()];
    try_translate(text).unwrap().into_iter().map(size).collect()
}

/// The conjunction of `count` copies of `pattern`, each with its number in place of `#`.
fn all(count: usize, pattern: &str) -> String {
    let copies = (0..count).map(|i| format!("({})", pattern.replace('#', &i.to_string())));
    format!("({})", Vec::from_iter(copies).join("&"))
}

#[test]
fn standard_patterns() {
    for (text, states) in [
        ("G p", 1),
        ("F p", 2),
        ("F G p", 2),
        ("p U q", 2),
        ("p W q", 2),
        ("p U q U r", 3),
        ("F p & F q", 4),
        ("G(p > F q)", 2),
        ("G(p > X q)", 2),
        ("G(p > O q)", 2),
        ("G(p > Y q)", 2),
        ("G(p > (q U r))", 2),
        ("!G(p > F q)", 2),
        ("!G(p > X q)", 3),
        ("!G(p > O q)", 2),
        ("!G(p > (q U r))", 3),
        ("!G((q & F r) > (p U r))", 4),
        ("!(G(p > F q) & G(r > F s))", 3),
    ] {
        assert_eq!(sizes(text), [[states, 0, 0]], "{text}");
    }
}

#[test]
fn contradictions_have_no_automaton() {
    for text in ["p & !p", "G p & F !p", "Y p", "X p & X !p", "(p U q) & G !q", "F(H p & O !p)"] {
        assert!(sizes(text).is_empty(), "{text}");
    }
}

#[test]
fn violated_safety_ends_in_the_universal_state() {
    // `a` holds for two steps, and `b` never.
    let lasso = Lasso { stem: vec![1, 1], cycle: vec![0] };
    for text in ["G a", "G(a > X b)", "a W b", "G(a > O b)", "G(a > Y b)", "G a & G(a > F b)"] {
        let cases = try_translate(&format!("!({text})")).unwrap();
        assert!(lasso.reaches_universal(&cases[0].automaton), "{text}");
    }
}

#[test]
fn common_automata_are_deterministic() {
    for text in ["F a", "a U b", "a W b", "G(a > F b)", "G(a > X b)", "!G(a > O b)", "F a & F b"] {
        for state in &try_translate(text).unwrap()[0].automaton.states {
            let choices = |letter| state.edges.iter().filter(|e| allows(&e.guard, letter)).count();
            assert!((0..4).all(|letter| choices(letter) <= 1), "{text}");
        }
    }
}

#[test]
fn fairness_stays_out_of_the_automaton() {
    let assuming = |pattern| sizes(&format!("!({} > G(r > F s))", all(200, pattern)));
    for weak in ["G F p#", "F G p# > G F q#", "G(G p# > F q#)", "G F(p# > F q#)", "G F X p#"] {
        assert_eq!(assuming(weak), [[2, 200, 0]], "{weak}");
    }
    for strong in ["G F p# > G F q#", "F G p# | G F q#", "G(G F p# > F q#)", "F G(p# > F q#)"] {
        assert_eq!(assuming(strong), [[2, 0, 200]], "{strong}");
    }
    assert_eq!(assuming("G p#"), [[2, 0, 0]]);
    assert_eq!(assuming("G(p# | q#)"), [[2, 0, 0]]);
    assert_eq!(assuming("F G p#"), [[3, 0, 0]]);
}

#[test]
fn only_heavy_and_different_fairness_gives_several_automata() {
    let (weak, strong) = (all(20, "G F p#"), all(20, "G F p# > G F q#"));
    assert_eq!(sizes(&format!("!(({weak} > F r) & ({strong} > F s))")), [[1, 20, 0], [1, 0, 20]]);
    assert_eq!(sizes(&format!("!(({weak} > F r) & ({weak} > F s))")), [[3, 20, 0]]);
    assert_eq!(sizes("!((G F p > F r) & (G F q > F s))").len(), 1);
}

#[test]
fn hundreds_of_conjuncts() {
    for (pattern, states) in [
        ("G p#", 2),
        ("G(p# > q#)", 2),
        ("G(p# > F q#)", 501),
        ("G(p# > X q#)", 502),
        ("G(p# > O q#)", 502),
        ("G F p#", 501),
        ("F p#", 501),
        ("p# U q#", 502),
    ] {
        assert_eq!(sizes(&format!("!{}", all(500, pattern))), [[states, 0, 0]], "{pattern}");
    }
}

#[test]
fn a_thousand_levels() {
    for (opening, levels, states) in
        [("X(", 1000, 1002), ("F G(", 500, 2), ("p U (", 1000, 2), ("p & X(", 1000, 1002)]
    {
        assert_eq!(sizes(&format!("{}q", opening.repeat(levels))), [[states, 0, 0]], "{opening}");
    }
}

#[test]
fn nests_of_different_operators_have_a_state_for_each_level() {
    for opening in ["p U (q U (", "p W (q W (", "F(p & F(q & ", "G(p > G(q > "] {
        for sign in ["", "!"] {
            let states = sizes(&format!("{sign}({}r", opening.repeat(100)))[0][0];
            assert!(states <= 201, "{sign}{opening}: {states}");
        }
    }
}

#[test]
fn a_long_chain_of_equivalences_is_one_guard() {
    assert_eq!(sizes(&all(100, "p#").replace('&', "=")), [[2, 0, 0]]);
}

#[test]
fn an_exponential_automaton_is_refused() {
    assert_eq!(try_translate(&all(40, "F p#")), Err(Abandoned::TooLarge));
}

#[test]
fn any_poll_can_interrupt() {
    let formula = parse(&all(4, "G(p# > F q#)"));
    let expected = translate(&formula, &|| false);
    for last in 0.. {
        let polls = Cell::new(0);
        let result = translate(&formula, &|| polls.replace(polls.get() + 1) == last);
        if polls.get() <= last {
            assert!(last > 1 && result == expected);
            break;
        }
        assert_eq!(result, Err(Abandoned::Interrupted));
    }
}
