//! Each rule and each kind of diagram, against an exhaustive search of small random systems.
//!
//! For each system and goal, a random proof is mutated towards one whose conditions are met. That must
//! never be reached for a false goal. And for each premise, some false goal must come to a proof that lacks
//! nothing else, so that the first check would fail if the premise were dropped. The bound of a rank is
//! the exception, since no finite system needs it: `tests/verdicts/near_misses.hence` in `hence` has that.

mod abstractions;
mod induction;
mod oracle;
mod problem;
mod proofs;

use std::collections::BTreeSet;

use fastrand::Rng;
use hence_audit::proof::{Context, Premise};
use hence_deduce::Tools;
use hence_logic::Budget;
use hence_model::system::proof::Proof;
use hence_model::system::random::seeds;
use hence_solvers::smt::Locator;

use problem::Problem;
use proofs::{Genes, Kind};

const MUTATIONS: usize = 60;
const FINITE_CHECK: &str = "finite check";

/// The premise of each condition that is not met, and all the premises. `None` if the proof does not fit.
fn faults(problem: &Problem, proof: &Proof, tools: Tools) -> Option<[Vec<&'static str>; 2]> {
    let context = Context::new(&problem.system, problem.goal(), proof).ok()?;
    let premises = context.premises(&hence_deduce::complete(&context, proof, tools).ok()?).ok()?;
    let unmet = premises.conditions.iter().filter(|it| !oracle::is_met(context.exprs(), it));
    let mut unmet = Vec::from_iter(unmet.map(|it| it.premise.name()));
    let mut all = Vec::from_iter(premises.conditions.iter().map(|it| it.premise.name()));
    if let Some(check) = premises.finite_check {
        all.push(FINITE_CHECK);
        let is_close = unmet.windows(2).all(|pair| pair[0] == pair[1]);
        unmet.extend(
            (!is_close || !oracle::holds(&check.system, &check.claim)).then_some(FINITE_CHECK),
        );
    }
    Some([unmet, all])
}

fn compare(kind: Kind, usual: std::ops::Range<u64>) {
    // With no solver, the labels of nodes are found with gates, which is quicker here.
    let locator = &Locator::new(Some("./no such solver".into()));
    let tools = Tools {
        locator,
        threads: 1,
        cache: None,
        met: &Default::default(),
        budget: &Budget::unlimited(),
    };
    let (mut proved, mut premises, mut needed) = (0, BTreeSet::new(), BTreeSet::new());
    for seed in seeds(usual) {
        let mut rng = Rng::with_seed(seed);
        let problem = Problem::new(kind, &mut rng);
        let holds = oracle::holds(&problem.system, &problem.goal().claim);
        // On some false goals, the search does without a premise that is not yet known to be needed.
        let candidates = Vec::from_iter(premises.difference(&needed).copied());
        let dropped = rng.choice(candidates).filter(|_| !holds && seed % 3 > 0);
        let (mut best, mut fewest) = (Genes::new(&mut rng), usize::MAX);
        for _ in 0..MUTATIONS {
            let mut genes = best.mutated(&mut rng);
            let proof = genes.proof(kind, &problem);
            let Some([unmet, all]) = faults(&problem, &proof, tools) else { continue };
            premises.extend(all.into_iter().filter(|&it| it != Premise::Bound.name()));
            let Some(&first) = unmet.first() else {
                assert!(holds, "seed {seed}: a false goal is proved by {proof:#?}");
                proved += 1;
                break;
            };
            needed.extend((!holds && unmet.iter().all(|&it| it == first)).then_some(first));
            let left = unmet.iter().filter(|&&it| Some(it) != dropped).count();
            if left <= fewest {
                (best, fewest) = (genes, left);
            }
        }
    }
    // Its diagram is not the user's, and meets the other premises by construction.
    premises.retain(|&it| {
        kind != Kind::Validity || [FINITE_CHECK, Premise::Implication.name()].contains(&it)
    });
    assert!(proved >= 10, "only {proved} goals are proved");
    assert_eq!(needed, premises, "each premise must be all that some false goal lacks");
}

#[test]
fn validity() {
    compare(Kind::Validity, 0..150);
}

#[test]
fn invariance() {
    compare(Kind::Invariance, 0..80);
}

#[test]
fn back_to() {
    compare(Kind::BackTo, 0..80);
}

#[test]
fn causality() {
    compare(Kind::Causality, 0..80);
}

#[test]
fn wait_for() {
    compare(Kind::WaitFor, 0..80);
}

#[test]
fn response() {
    compare(Kind::Response, 0..150);
}

#[test]
fn chain() {
    compare(Kind::Chain, 0..120);
}

#[test]
fn well_founded() {
    compare(Kind::WellFounded, 0..120);
}

#[test]
fn invariance_diagrams() {
    compare(Kind::InvarianceDiagram, 0..80);
}

#[test]
fn wait_for_diagrams() {
    compare(Kind::WaitForDiagram, 0..80);
}

#[test]
fn chain_diagrams() {
    compare(Kind::ChainDiagram, 0..120);
}

#[test]
fn rank_diagrams() {
    compare(Kind::RankDiagram, 0..220);
}

#[test]
fn generalized_diagrams() {
    compare(Kind::GeneralizedDiagram, 0..120);
}

#[test]
fn the_solver_decides_conditions_as_evaluation_does() {
    let tools = Tools {
        locator: &Locator::default(),
        threads: 2,
        cache: None,
        met: &Default::default(),
        budget: &Budget::unlimited(),
    };
    let mut answers = BTreeSet::new();
    for seed in seeds(0..30) {
        let mut rng = Rng::with_seed(seed);
        let problem = Problem::new(Kind::RankDiagram, &mut rng);
        let proof = Genes::new(&mut rng).proof(Kind::RankDiagram, &problem);
        let Ok(attempt) = hence_deduce::attempt(&problem.system, problem.goal(), &proof, tools)
        else {
            continue;
        };
        for (condition, standing) in attempt.conditions.iter().zip(&attempt.standings) {
            let is_met = oracle::is_met(attempt.context.exprs(), condition);
            assert_eq!(standing.is_met(), is_met, "seed {seed}: {}", condition.name);
            answers.insert(is_met);
        }
    }
    assert_eq!(answers.len(), 2);
}
