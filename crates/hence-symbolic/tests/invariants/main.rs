//! The automatic invariants are true, and are the ones that the textbooks find.

mod classics;
mod random;

use std::sync::Arc;

use hence_logic::Budget;
use hence_logic::fol::Expr;
use hence_solvers::smt::{Launcher, Program};
use hence_symbolic::invariants;
use hence_symbolic::problem::{Answer, Problem};

fn launcher() -> Launcher {
    Launcher::new(Arc::new(Program::locate(None).expect("a solver")), Budget::unlimited())
}

fn facts(problem: &Problem, location: usize) -> Vec<Expr> {
    problem.facts(0).into_iter().filter(|fact| fact.0 == location).map(|fact| fact.1).collect()
}

/// Asserts that the facts and `lemmas` are inductive, and says whether they rule out the exits.
fn audit(problem: &Problem, lemmas: &[Vec<Expr>]) -> bool {
    let exprs = &problem.exprs;
    let at = |location: usize| {
        let own = lemmas.get(location).into_iter().flatten().copied();
        exprs.and(own.chain(facts(problem, location)))
    };
    let mut solver = launcher().start(exprs).unwrap();
    let mut is_safe = true;
    for edge in &problem.edges {
        let after = problem.preimage(edge).apply(edge.target.map_or(Expr::FALSE, at));
        let before = edge.source.map_or(Expr::TRUE, at);
        let escapes = solver.check(&[before, edge.guard, exprs.not(after)]).unwrap();
        assert!(!escapes || edge.target.is_none(), "{edge:?} breaks an invariant");
        is_safe &= !escapes;
    }
    is_safe
}

/// Whether `run` finds a proof. What it publishes and answers is audited.
fn proves(problem: &Problem) -> bool {
    let answer = invariants::run(problem, &launcher());
    audit(problem, &[]);
    match answer {
        Ok(Answer::Safe { lemmas, depth: 1 }) => assert!(audit(problem, &lemmas)),
        Err(hence_solvers::smt::Trouble::Unknown(_)) => return false,
        other => panic!("{other:?}"),
    }
    true
}
