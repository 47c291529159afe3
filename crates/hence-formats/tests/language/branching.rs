//! CTL and the mu-calculus.

use hence_logic::Branching::{self, *};
use hence_logic::fol::Expr;
use hence_logic::{Extreme, Paths, Window};
use hence_model::system::Claim;

use crate::support::{claim, read, system};

/// `text` with `p` and `q`, and the two as atoms.
fn formula(text: &str) -> (Branching<Expr>, [Branching<Expr>; 2]) {
    let system = system(&format!("var p, q: bool; property f: {text};"));
    let Claim::Branching(formula) = claim(&system, "f") else { panic!("{text} does not branch") };
    (formula.clone(), [0, 1].map(|at| Atom(system.variables[at].symbol)))
}

#[test]
fn operators_and_how_far_they_reach() {
    let (found, [p, q]) = formula("on all paths always on some path eventually[1, 3] p && q");
    let inner = Eventually(Paths::Some, Some(Window { first: 1, last: 3 }), p.into());
    assert_eq!(found, And(vec![Always(Paths::All, None, inner.into()), q]));

    let (found, [p, q]) = formula("on some path p releases q");
    assert_eq!(found, Until(Paths::All, None, [p.negated(), q.negated()].into()).negated());

    let (found, [p, _]) = formula("greatest Y :: least Z :: on some step (p && Y || Z)");
    let step = Successors(Paths::Some, Or(vec![And(vec![p, Variable(0)]), Variable(1)]).into());
    assert_eq!(found, Fixpoint(Extreme::Greatest, Fixpoint(Extreme::Least, step.into()).into()));
}

#[test]
fn their_words_are_still_names() {
    let system = system("var on, least, paths: bool; property f: always (on || least || paths);");
    assert!(matches!(claim(&system, "f"), Claim::Temporal(_)));
}

#[test]
fn what_has_no_meaning_is_refused() {
    for (member, complaint) in [
        ("property f: least Z :: !Z", "`Z`: the variable of a fixpoint cannot be negated"),
        ("property f: least Z :: Z <-> p", "cannot be negated"),
        ("property f: on all paths always eventually p", "needs its own"),
        ("property f: on all paths p", "`p`: expected `next`"),
        ("property f: on all paths always p'", "cannot have a prime"),
        ("property f: on all paths eventually[> 2] p", "needs an upper bound"),
        ("assume on some path next p", "cannot branch"),
        ("invariant f: on some step p", "cannot be used here"),
    ] {
        let error = read(&format!("system S {{ var p: bool; {member}; }}")).error();
        assert!(error.contains(complaint), "{member}: {error}");
    }
}
