//! The engine against plain searches of random systems. The auditor checks all evidence.

mod generator;
mod graph;

use fastrand::Rng;
use hence_audit::system::{audit_certificate, audit_path};
use hence_bdd::{Options, Steps};
use hence_logic::fol::Expr;
use hence_logic::{Branching, Budget, Extreme};
use hence_model::system::random::{self, Sorts, seeds};
use hence_model::system::{Claim, Delay, Finding, Goal, Outcome, System};
use hence_solvers::smt::Locator;

use generator::Generator;
use graph::Graph;

const SEEDS: std::ops::Range<u64> = 0..60;
const MOST_STATES: usize = 60;

fn system(seed: u64) -> System {
    let mut system = random::system(seed, Sorts { reals: false, bits: seed.is_multiple_of(5) });
    if seed % 4 < 2 {
        generator::add_record(&mut system);
    }
    system
}

/// With a tiny first effort, goals are decided before the forward search is over.
fn options(seed: u64) -> Options {
    let first_effort = seed.is_multiple_of(3).then_some(1);
    Options { reduce: seed % 7 > 1, certify: seed.is_multiple_of(2), first_effort }
}

fn audited(system: &System, goals: &[Goal], options: &Options) -> Vec<Finding> {
    let (budget, locator) = (Budget::unlimited(), Locator::default());
    let findings = hence_bdd::check(system, goals, options, &budget).unwrap();
    for (Goal { claim, .. }, finding) in goals.iter().zip(&findings) {
        let refusal = match finding.outcome.clone() {
            Outcome::Violated { path, .. } => {
                audit_path(system, claim, path, &locator, &budget).err()
            }
            Outcome::Proved(proof) => {
                audit_certificate(system, claim, proof, &locator, &budget).err()
            }
            Outcome::Exhausted | Outcome::Refuted => None,
            other => panic!("{other:?} on {}", system.name),
        };
        assert!(refusal.is_none(), "{refusal:?} on {}: {claim:?}", system.name);
    }
    findings
}

fn holds(finding: &Finding) -> bool {
    matches!(finding.outcome, Outcome::Exhausted | Outcome::Proved(_))
}

#[test]
fn safety_shortest_paths_and_counts() {
    for seed in seeds(SEEDS) {
        let (system, options) = (system(seed), options(seed));
        let levels = random::levels(&system);
        let count =
            random::levels(&random::system(seed, Sorts { reals: false, bits: seed % 5 == 0 }));
        for (goal, finding) in system.goals.iter().zip(audited(&system, &system.goals, &options)) {
            let Claim::Safe(failures) = &goal.claim else { unreachable!() };
            let fails = |state| random::fails(&system, state, failures);
            let length = match &finding.outcome {
                Outcome::Violated { path, .. } => Some(path.steps.len()),
                _ => None,
            };
            assert_eq!(length, levels.iter().position(|it| it.iter().any(fails)), "seed {seed}");
            assert_eq!(holds(&finding), length.is_none(), "seed {seed}");
            assert_eq!(finding.states, (!options.reduce).then(|| count.concat().len() as u64));
        }
    }
}

#[test]
fn branching_and_linear_time_under_fairness() {
    let (mut held, mut shown, mut refuted) = (0, 0, 0);
    for seed in seeds(SEEDS) {
        let mut system = system(seed);
        let levels = random::levels(&system);
        let states = levels.concat();
        if !(1..=MOST_STATES).contains(&states.len()) {
            continue;
        }
        let mut generator =
            Generator { system: &mut system, states: &states, rng: Rng::with_seed(seed) };
        let fairness = generator.fairness();
        let formulas = (0..8).map(|at| generator.branching(1 + at / 2, (at % 2 == 1).then_some(0)));
        let formulas: Vec<_> = formulas.filter(Branching::is_monotone).collect();
        let ((linear, twin), (on_steps, atom)) = (generator.twins(), generator.step_invariant());

        let graph = Graph::new(&system, &levels, &fairness);
        let mut cases: Vec<_> =
            formulas.into_iter().map(|it| (graph.holds(&it), Claim::Branching(it))).collect();
        let is_kept = |from: usize| {
            graph.edges[from].iter().all(|it| !graph.fair[it.0] || graph.is_true(atom, from, it.0))
        };
        cases.push(((0..states.len()).all(is_kept), Claim::Temporal(on_steps)));
        cases.push((graph.holds(&twin), Claim::Temporal(linear)));
        cases.push((graph.holds(&twin), Claim::Branching(twin)));
        let goal =
            |(_, claim): &(bool, Claim)| Goal { claim: claim.clone(), ..system.goals[0].clone() };
        let goals: Vec<Goal> = cases.iter().map(goal).collect();
        // Alone, a goal has a small cone of influence.
        let chunks = goals.chunks(if seed % 2 == 0 { 1 } else { goals.len() });
        let findings: Vec<_> = chunks.flat_map(|it| audited(&system, it, &options(seed))).collect();
        for ((expected, claim), finding) in cases.iter().zip(&findings) {
            assert_eq!(holds(finding), *expected, "seed {seed}: {claim:?}");
            *match finding.outcome {
                Outcome::Violated { .. } => &mut shown,
                Outcome::Refuted => &mut refuted,
                _ => &mut held,
            } += 1;
        }
        assert!(!matches!(findings[goals.len() - 1].outcome, Outcome::Refuted), "seed {seed}");
    }
    assert!(held > 50 && shown > 25 && refuted > 10, "{held} {shown} {refuted}");
}

/// Follows all fair paths from `from` at once, until the first or the last has met `to`.
fn delay(graph: &Graph, extreme: Extreme, [from, to]: [&Branching<Expr>; 2]) -> Steps {
    let [from, to] = [from, to].map(|formula| {
        let set = graph.satisfying(formula, &[]);
        (0..set.len()).filter(|&at| set[at] && graph.fair[at]).collect::<Vec<_>>()
    });
    if extreme == Extreme::Greatest && (from.is_empty() || to.is_empty()) {
        return Steps::Undefined;
    }
    let mut waiting = from;
    for steps in 0..=graph.states.len() as u64 {
        let count = waiting.len();
        waiting.retain(|at| !to.contains(at));
        if if extreme == Extreme::Least { waiting.len() < count } else { waiting.is_empty() } {
            return Steps::Finite(steps);
        }
        let is_next =
            |to: &usize| waiting.iter().any(|&at| graph.edges[at].iter().any(|it| it.0 == *to));
        waiting = (0..graph.states.len()).filter(|&at| graph.fair[at]).filter(is_next).collect();
    }
    Steps::Infinite
}

#[test]
fn delays() {
    let mut finite = 0;
    for seed in seeds(SEEDS) {
        let mut system = system(seed);
        let levels = random::levels(&system);
        let states = levels.concat();
        if !(1..=MOST_STATES).contains(&states.len()) {
            continue;
        }
        let mut generator =
            Generator { system: &mut system, states: &states, rng: Rng::with_seed(seed) };
        let fairness = generator.fairness();
        let delays = [Extreme::Least, Extreme::Greatest].map(|extreme| {
            let (from, to) = (generator.branching(0, None), generator.branching(0, None));
            let to = if seed % 2 == 0 { to } else { from.clone().negated() };
            Delay { name: String::new(), description: String::new(), span: None, extreme, from, to }
        });
        system.delays = delays.into();
        let graph = Graph::new(&system, &levels, &fairness);
        let expected: Vec<Steps> =
            system.delays.iter().map(|it| delay(&graph, it.extreme, [&it.from, &it.to])).collect();
        assert_eq!(
            hence_bdd::measure(&system, &Budget::unlimited()).unwrap(),
            expected,
            "seed {seed}"
        );
        finite += expected.iter().filter(|it| matches!(it, Steps::Finite(1..))).count();
    }
    assert!(finite > 5, "{finite}");
}
