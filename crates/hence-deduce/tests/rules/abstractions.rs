//! Nothing that is proved through an abstraction fails by exhaustive search.
//!
//! Each abstraction that is built must meet its conditions. It is then damaged at random, and each premise must be all
//! that stands between some damaged one and a false goal.

use std::collections::BTreeSet;

use fastrand::Rng;
use hence_audit::proof::{Context, Premises};
use hence_audit::system::audit_path;
use hence_deduce::Tools;
use hence_deduce::abstraction::{Ending, Learning, Steering, Strategy, steer};
use hence_logic::fol::{Expr, Sort};
use hence_logic::{Branching, Budget, Extreme, FileId, Formula, Paths, Span};
use hence_model::Strength;
use hence_model::system::abstraction::{Abstraction, Construction, Link, Observation, Steer};
use hence_model::system::proof::{Method, Proof, Rank};
use hence_model::system::random::{seeds, temporal};
use hence_model::system::{Claim, Domain, System, Task, Transition};
use hence_solvers::smt::Locator;

use crate::oracle;
use crate::problem::{Problem, among, table};
use crate::proofs::Kind;

const DAMAGES: usize = 60;

fn problem(rng: &mut Rng, is_branching: bool) -> Problem {
    let kinds =
        [Kind::Invariance, Kind::WaitFor, Kind::Response, Kind::Response, Kind::GeneralizedDiagram];
    let mut problem = Problem::new(rng.choice(kinds).unwrap(), rng);
    let Problem { system, .. } = &mut problem;
    if is_branching || rng.u8(..4) == 0 {
        let atoms = temporal::atoms(rng, system);
        system.goals[0].claim = match is_branching {
            true => Claim::Branching(branching(rng, &atoms[..3], 2)),
            false => Claim::Temporal(temporal::formula(rng, &atoms, 2)),
        };
        system.goals.truncate(1);
        if rng.bool() {
            system.tasks.clear();
            system.transitions.iter_mut().for_each(|it| it.task = None);
        }
        let assumption =
            Formula::recurring(Formula::Atom(atoms[rng.usize(..if is_branching { 3 } else { 4 })]));
        system.assumptions.extend((rng.u8(..5) == 0).then_some(assumption));
    }
    problem
}

fn branching(rng: &mut Rng, atoms: &[Expr], depth: u8) -> Branching<Expr> {
    use Branching::*;
    let Some(depth) = depth.checked_sub(1) else { return Atom(*rng.choice(atoms).unwrap()) };
    let [a, b] = [depth, rng.u8(..=depth)].map(|depth| branching(rng, atoms, depth));
    let paths = rng.choice([Paths::All, Paths::Some]).unwrap();
    // Only an atom is put under a fixpoint, since the variables go by their depth.
    let (atom, again) = (Atom(atoms[0]), Successors(paths, Variable(0).into()));
    match rng.u8(..10) {
        0 => a.negated(),
        1 => Or(vec![a, b]),
        2 => Iff([a, b].into()),
        3 => Next(paths, a.into()),
        4 => Eventually(paths, None, a.into()),
        5 => Always(paths, None, a.into()),
        6 => Until(paths, None, [a, b].into()),
        7 => Until(paths, None, [a, b].into()).negated(),
        8 => Fixpoint(Extreme::Least, Or(vec![atom, again]).into()),
        _ => Fixpoint(Extreme::Greatest, And(vec![atom, again]).into()),
    }
}

fn by_predicates(rng: &mut Rng, problem: &Problem) -> Proof {
    let (exprs, state, mut proof) =
        (&*problem.system.exprs, problem.state(), Proof::by(Method::Abstraction));
    proof.assertions =
        (0..rng.usize(..3)).map(|_| Formula::Atom(among(exprs, state, rng.usize(1..15)))).collect();
    let term = table(exprs, state, || rng.i64(0..3));
    let observation =
        Observation { name: "class".into(), term, domain: Domain::between(0, 2), process: None };
    proof.recipe.observations.extend((rng.u8(..3) == 0).then_some(observation));
    proof.recipe.kept.extend(rng.bool().then(|| exprs.int(rng.u8(..2))));
    proof.using =
        problem.system.goals[1..].iter().filter(|_| rng.bool()).map(|it| it.name.clone()).collect();
    proof
}

fn by_relation(rng: &mut Rng, problem: &Problem) -> Proof {
    let (exprs, mut proof) = (&*problem.system.exprs, Proof::by(Method::Abstraction));
    let mut owner = System { exprs: problem.system.exprs.clone(), ..System::default() };
    let id = owner.declare("a", Sort::Int, Domain::between(0, 3), None);
    // Each state has one abstract value, and now and then a second.
    let cases = (0..4).map(|state| {
        let values = 1 << rng.usize(..4) | usize::from(rng.u8(..5) == 0) << rng.usize(..4);
        exprs.and([
            among(exprs, problem.state(), 1 << state),
            among(exprs, owner.variable(id).symbol, values),
        ])
    });
    (proof.recipe.relations, proof.recipe.related) = (vec![exprs.or(cases)], owner.variables);
    proof
}

/// The premises that are not met, and whether the abstraction satisfies its claim.
fn judged(context: &Context, proof: &Proof) -> Option<(BTreeSet<&'static str>, bool)> {
    let Premises { conditions, finite_check } = context.premises(proof).ok()?;
    let unmet = conditions.iter().filter(|it| !oracle::is_met(context.exprs(), it));
    let holds = finite_check.is_none_or(|check| oracle::holds(&check.system, &check.claim));
    Some((unmet.map(|it| it.premise.name()).collect(), holds))
}

fn damage(rng: &mut Rng, concrete: &System, abstraction: &mut Abstraction) {
    let Abstraction { system, links, invariant, matches, duties, uppers, musts } = abstraction;
    let exprs = &*concrete.exprs;
    let some = system.variables.get(rng.usize(..system.variables.len().max(1))).map_or(
        Expr::FALSE,
        |it| {
            if exprs.sort(it.symbol) == Sort::Bool {
                exprs.signed(it.symbol, rng.bool())
            } else {
                among(exprs, it.symbol, rng.usize(..16))
            }
        },
    );
    let (step, origin) = (rng.usize(..system.transitions.len().max(1)), rng.usize(..matches.len()));
    let task = concrete.transitions[origin]
        .task
        .map(|task| (task, vec![exprs.int(0); concrete.tasks[task].indices]));
    match (rng.u8(..14), system.transitions.get_mut(step)) {
        (0, _) => rng.choice(&mut system.starts).unwrap().guard = Expr::FALSE,
        (1, Some(transition)) => {
            transition.command.guard = exprs.and([transition.command.guard, some])
        }
        (2, _) => uppers.iter_mut().for_each(|it| it.1 = exprs.and([it.1, some])),
        (3, _) => system.tasks.iter_mut().for_each(|it| it.strength = Strength::Strong),
        (4 | 5, _) if let Some(duty) = task => {
            // The steps of one transition are made fair, in the name of the same one or of another.
            let steps = &matches[if rng.bool() { origin } else { rng.usize(..matches.len()) }];
            steps.iter().for_each(|&it| system.transitions[it].task = Some(duties.len()));
            system.tasks.push(Task::new("forged", concrete.tasks[duty.0].strength));
            duties.push(duty);
        }
        (6, _) => musts.extend(
            matches[origin].iter().map(|&it| (origin, system.transitions[it].command.clone())),
        ),
        (7, _) => {
            for link in links {
                if let Link::Relation(_, relation) = link {
                    *relation = Expr::FALSE;
                    system.starts.iter_mut().for_each(|start| start.guard = Expr::FALSE);
                }
            }
        }
        (8 | 9, Some(transition)) if transition.task.is_some() => {
            let mut eager = transition.clone();
            eager.command.guard = Expr::TRUE;
            system.transitions.push(eager);
        }
        (10..13, Some(&mut Transition { task: own @ Some(_), .. })) => {
            // Fairness then asks for this very step, where any of its task would do.
            let others = system.transitions.iter_mut().enumerate().filter(|it| it.0 != step);
            others.filter(|it| it.1.task == own).for_each(|it| it.1.task = None);
        }
        _ => *invariant = exprs.and([*invariant, some]),
    }
}

fn with_tools(test: impl FnOnce(Tools)) {
    test(Tools {
        locator: &Locator::default(),
        threads: 1,
        cache: None,
        met: &Default::default(),
        budget: &Budget::unlimited(),
    });
}

/// Returns the premises that were needed.
fn compare(
    usual: std::ops::Range<u64>,
    make: impl Fn(&mut Rng) -> (Problem, Proof),
) -> BTreeSet<&'static str> {
    let (mut proved, mut needed) = (0, BTreeSet::new());
    with_tools(|tools| {
        for seed in seeds(usual) {
            let rng = &mut Rng::with_seed(seed);
            let (problem, proof) = make(rng);
            let Ok((context, proof, _)) =
                hence_deduce::premises(&problem.system, problem.goal(), &proof, tools)
            else {
                continue;
            };
            let holds = oracle::holds(&problem.system, &problem.goal().claim);
            let (unmet, is_proved) = judged(&context, &proof).unwrap();
            assert!(unmet.is_empty(), "seed {seed}: what is built does not meet {unmet:?}");
            assert!(holds || !is_proved, "seed {seed}: a false goal is proved");
            proved += usize::from(is_proved);
            for _ in (0..DAMAGES).filter(|_| !holds) {
                let mut damaged = proof.clone();
                damage(rng, &problem.system, damaged.abstraction.as_mut().unwrap());
                if let Some((unmet, true)) = judged(&context, &damaged) {
                    assert!(
                        !unmet.is_empty(),
                        "seed {seed}: a damaged abstraction proves a false goal"
                    );
                    needed.extend(unmet.first().filter(|_| unmet.len() == 1));
                }
            }
        }
    });
    assert!(proved >= 10, "only {proved} goals are proved");
    needed
}

#[test]
fn predicates() {
    let needed = compare(0..120, |rng| {
        let is_branching = rng.u8(..5) == 0;
        let problem = problem(rng, is_branching);
        let (exprs, mut proof) = (&*problem.system.exprs, by_predicates(rng, &problem));
        proof.recipe.construction = rng.choice(Construction::NAMES).unwrap().1;
        proof.recipe.most_nodes = (rng.u8(..4) == 0).then(|| rng.usize(1..3));
        let value = table(exprs, problem.state(), || rng.i64(-1..3));
        proof
            .rank
            .extend((rng.u8(..4) == 0).then_some(Rank::Number { value, least_drop: exprs.int(1) }));
        (problem, proof)
    });
    assert_eq!(
        Vec::from_iter(needed),
        ["consecution", "enabled", "helpful", "initiation", "labelling"]
    );
}

#[test]
fn relations() {
    let needed = compare(0..150, |rng| {
        let is_branching = rng.u8(..4) > 0;
        let problem = problem(rng, is_branching);
        let proof = by_relation(rng, &problem);
        (problem, proof)
    });
    assert!(needed.contains("existence") && needed.contains("totality"), "{needed:?}");
}

/// On a finite system it ends in a proof that is accepted, or in a counterexample that is.
#[test]
fn refinement() {
    let (mut proved, mut refuted, mut open) = (0, 0, 0);
    with_tools(|tools| {
        for seed in seeds(0..80) {
            let rng = &mut Rng::with_seed(seed);
            let mut problem = problem(rng, false);
            problem.system = oracle::without_families(&problem.system);
            let mut proof = by_predicates(rng, &problem);
            // With a predicate that says nothing, it does not start from the guards.
            proof.assertions.push(Formula::Constant(true));
            proof.recipe.steps.push((Steer::Refine(None), Span::new(FileId::new(0), 0..0)));
            let steering = Steering {
                strategy: rng.choice([Strategy::Predicates, Strategy::Splitting]),
                learning: rng.choice([Learning::Interpolants, Learning::Preconditions]).unwrap(),
            };
            let (system, goal) = (&problem.system, problem.goal());
            let Ok(session) = steer(system, goal, &proof, steering, tools) else { continue };
            match session.ending {
                Ending::Unchallenged => {
                    assert!(
                        oracle::holds(system, &goal.claim),
                        "seed {seed}: a false goal has no suspect"
                    );
                    let found = session.diagram.unwrap_or(session.abstraction);
                    let (context, found, _) =
                        hence_deduce::premises(system, goal, &found, tools).unwrap();
                    assert_eq!(
                        judged(&context, &found),
                        Some((BTreeSet::new(), true)),
                        "seed {seed}"
                    );
                    proved += 1;
                }
                Ending::Real(path) => {
                    let audited =
                        audit_path(system, &goal.claim, path, tools.locator, tools.budget);
                    assert!(audited.is_ok(), "seed {seed}: {audited:?}");
                    refuted += 1;
                }
                Ending::Followed | Ending::Open(_) => open += 1,
            }
        }
    });
    assert!(
        proved >= 15 && refuted >= 15 && open * 10 <= proved + refuted,
        "{proved}, {refuted}, {open}"
    );
}
