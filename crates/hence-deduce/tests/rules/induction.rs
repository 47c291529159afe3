//! Induction on a parameter. Each goal says that some sets of states are reached again and again. Its proof
//! hands each value of the parameter on to another, or else to a lemma, and the measure is random.

use std::sync::Arc;

use fastrand::Rng;
use hence_audit::proof::Context;
use hence_logic::Formula;
use hence_logic::fol::{Expr, Sort};
use hence_model::system::proof::{Edge, Helpful, Method, Node, Proof, Statement};
use hence_model::system::random::seeds;
use hence_model::system::{Claim, Goal};

use crate::oracle;
use crate::problem::{Problem, VALUES, among, table};
use crate::proofs::Kind;

fn recurs(condition: Expr) -> Formula<Expr> {
    Formula::recurring(Formula::Atom(condition))
}

fn goal(name: &str, formula: Formula<Expr>) -> Goal {
    let claim = Claim::Temporal(formula);
    Goal { name: name.into(), description: String::new(), span: None, claim }
}

#[test]
fn only_a_falling_measure_proves_a_goal_by_itself() {
    let (mut proved, mut circular) = (0, 0);
    for seed in seeds(0..600) {
        let mut rng = Rng::with_seed(seed);
        let problem = Problem::new(Kind::Response, &mut rng);
        let (state, mut system) = (problem.state(), problem.system);
        let exprs = &*system.exprs.clone();
        let [k, other] = ["k", "other"].map(|it| exprs.variable(it, Sort::Int));
        let (base, next) = (rng.usize(1..1 << VALUES), [0; VALUES].map(|_| rng.usize(..VALUES)));
        // A value that is handed to itself rests on the lemma. Each set has that of the next value in it.
        let mut sets: [usize; VALUES] =
            std::array::from_fn(|at| if next[at] == at { base } else { 1 << rng.usize(..VALUES) });
        (0..VALUES * VALUES).for_each(|at| sets[at % VALUES] |= sets[next[at % VALUES]]);
        let cases = sets.iter().enumerate();
        let is_reached = exprs.or(cases.map(|(at, &set)| {
            exprs.and([exprs.equal(k, exprs.int(at)), among(exprs, state, set)])
        }));
        let all = Formula::And(sets.map(|it| recurs(among(exprs, state, it))).into());
        system.goals = vec![goal("all", all), goal("base", recurs(among(exprs, state, base)))];
        let guard = among(exprs, k, (1 << VALUES) - 1);
        let statement = Statement { parameters: vec![k], guard, formula: recurs(is_reached) };
        Arc::make_mut(&mut system.book).statements.insert("all".into(), statement);

        let mut entries = next.into_iter();
        let next = table(exprs, k, || entries.next().unwrap() as i64);
        let node = |lemma: &str, parts: [Expr; 2]| Node {
            indices: vec![other],
            helpful: Some(Helpful::Lemma(lemma.into())),
            edges: vec![Edge::to(None)],
            ..Node::new(
                lemma,
                Formula::Atom(exprs.and(parts.into_iter().chain([exprs.not(is_reached)]))),
            )
        };
        let (is_next, is_base) = (exprs.equal(other, next), exprs.equal(k, next));
        let mut proof = Proof {
            using: vec!["base".into()],
            nodes: vec![
                node("all", [is_next, exprs.not(is_base)]),
                node("base", [is_next, is_base]),
            ],
            ..Proof::by(Method::Diagram)
        };
        let [holds, base_holds] = [0, 1].map(|at| oracle::holds(&system, &system.goals[at].claim));
        circular += usize::from(base_holds && !holds);
        for _ in 0..if base_holds { 6 } else { 0 } {
            proof.measure = Some(table(exprs, k, || rng.i64(-1..VALUES as i64)));
            let context = Context::new(&system, &system.goals[0], &proof).unwrap();
            let conditions = context.premises(&proof).unwrap().conditions;
            if conditions.iter().all(|it| oracle::is_met(exprs, it)) {
                assert!(holds, "seed {seed}: a false goal is proved by {proof:#?}");
                proved += 1;
            }
        }
    }
    assert!(proved >= 20 && circular >= 5, "{proved} are proved, and {circular} are false");
}
