//! Compares the zone engine with the region graph, on random automata. The auditor must accept all
//! that it finds, and refuse evidence that is bent to show something false.

mod bridges;
mod generator;
mod regions;

use std::collections::BTreeSet;
use std::sync::Arc;

use hence_audit::automata::{audit_cover, audit_run};
use hence_logic::{Budget, Extreme, Formula, Infix, Prefix};
use hence_model::automata::{Atom, Claim, Limit, Measure, Outcome, Predicate, Rules, Runs};
use hence_timed::{Engine, Finding, Options};

use generator::Generator;
use regions::{Kind, LONGEST_GAP, Regions, UNIT};

struct Case<'a> {
    seed: u64,
    rules: &'a Rules<'a>,
    regions: Regions<'a>,
    engine: Engine<'a>,
    predicates: [Predicate; 2],
    /// Of each predicate, by region.
    truths: [Vec<bool>; 2],
}

/// `test` tells whether its claims hold. Enough must and enough must not, for the test to mean something.
fn each_case(count: u64, test: impl Fn(&Case) -> Vec<bool>) {
    let (mut verdicts, seeds) = (Vec::new(), hence_model::system::random::seeds(0..count));
    for seed in seeds.clone() {
        let mut generator = Generator::new(seed);
        let predicates = [(); 2].map(|()| generator.predicate(2));
        let rules = &Rules::new(&generator.automata);
        let Some(regions) = Regions::new(rules) else { continue };
        let [Some(p), Some(q)] = predicates.each_ref().map(|it| regions.truth(it)) else {
            continue;
        };
        let compile_after = if seed % 4 == 0 { 1 } else { u32::MAX };
        let engine = Engine::new(rules, Options { threads: 1, walks: true, compile_after });
        verdicts.extend(test(&Case { seed, rules, regions, engine, predicates, truths: [p, q] }));
    }
    let holding = verdicts.iter().filter(|&&it| it).count();
    assert!(
        holding.min(verdicts.len() - holding) >= seeds.count() / 12,
        "{holding} of {}",
        verdicts.len()
    );
}

fn not(formula: &Formula<Atom>) -> Formula<Atom> {
    Formula::prefix(Prefix::Not, formula.clone())
}

fn negated(truths: &[bool]) -> Vec<bool> {
    truths.iter().map(|it| !it).collect()
}

impl Case<'_> {
    fn find(&self, claim: &Claim) -> Finding {
        self.engine.check(&[claim], &Budget::unlimited()).remove(0)
    }

    fn is_accepted(&self, claim: &Claim, outcome: &Outcome) -> bool {
        let budget = &Budget::unlimited();
        match outcome {
            Outcome::Proved(cover) => {
                audit_cover(self.rules, &[claim], cover.clone(), 1, budget).is_ok()
            }
            Outcome::Violated(run) => audit_run(self.rules, claim, run.clone(), budget).is_ok(),
            _ => false,
        }
    }

    /// With a run-time error, the regions say nothing of any other claim, which must then not hold.
    fn expect(&self, claim: &Claim, holds: bool) -> Option<bool> {
        let (outcome, seed) = (self.find(claim).outcome, self.seed);
        let is_open = self.regions.has_fault && !matches!(claim, Claim::Faultless);
        let is_right = match &outcome {
            Outcome::Proved(_) => holds && !is_open && self.is_accepted(claim, &outcome),
            Outcome::Exhausted(_) => holds || is_open,
            Outcome::Violated(_) => (!holds || is_open) && self.is_accepted(claim, &outcome),
            _ => is_open,
        };
        assert!(is_right, "seed {seed}: {claim:?} holds: {holds}; but {outcome:?}");
        (!is_open).then_some(holds)
    }

    fn starts_in(&self, nodes: &[bool]) -> bool {
        nodes[..self.regions.starts].contains(&true)
    }

    /// Formulas, each with whether it holds.
    fn formulas(&self, runs: Runs) -> Vec<(Claim, bool)> {
        use {Infix::*, Prefix::*};
        let ([p, q], [is_p, is_q], regions) =
            (self.predicates.clone(), &self.truths, &self.regions);
        let (nodes, anywhere) = (0..is_p.len(), vec![true; is_p.len()]);
        let lasting = |within: &[bool], often: &[bool]| {
            regions.lasting(within, often, runs == Runs::Divergent)
        };
        let (never_q, goes_on) =
            (lasting(&negated(is_q), &anywhere), lasting(&anywhere, &anywhere));
        let waits = Vec::from_iter(nodes.clone().map(|at| is_p[at] && !is_q[at]));
        let slips = |at: usize| {
            let opens =
                |&(to, kind): &(usize, Kind)| kind == Kind::Opening && !is_p[to] && goes_on[to];
            !is_q[at] && if is_p[at] { regions.edges[at].iter().any(opens) } else { goes_on[at] }
        };
        let breaks =
            regions.leading_to(&Vec::from_iter(nodes.clone().map(slips)), |from, _| waits[from]);
        let eventually = |it: &Formula<Atom>| Formula::prefix(Eventually, it.clone());
        let often = |it| Formula::prefix(Always, eventually(it));
        let all = [
            (eventually(&q), !self.starts_in(&never_q)),
            (
                Formula::prefix(Always, Formula::infix(Implies, p.clone(), eventually(&q))),
                !nodes.clone().any(|at| is_p[at] && never_q[at]),
            ),
            (
                Formula::infix(Implies, often(&p), often(&q)),
                !lasting(&negated(is_q), is_p).contains(&true),
            ),
            (Formula::infix(WeakUntil, p.clone(), q.clone()), !self.starts_in(&breaks)),
            (Formula::infix(Until, p, q), !self.starts_in(&breaks) && !self.starts_in(&never_q)),
        ];
        all.into_iter().map(|(formula, holds)| (Claim::Temporal(formula, runs), holds)).collect()
    }
}

#[test]
fn invariants_faults_and_counts_are_those_of_the_regions() {
    each_case(250, |case| {
        let ([p, q], [is_p, is_q]) = (case.predicates.clone(), &case.truths);
        if case.expect(&Claim::Faultless, !case.regions.has_fault) == Some(true) {
            let states = BTreeSet::from_iter(case.regions.points.iter().map(|it| &it.state));
            assert_eq!(
                case.find(&Claim::Faultless).states,
                states.len() as u64,
                "seed {}",
                case.seed
            );
        }
        let deadlock = Formula::Atom(Atom::Deadlock);
        let is_live = !case.regions.truth(&deadlock).unwrap().contains(&true);
        let claims = [
            (Formula::And(vec![p, q]), !is_p.iter().zip(is_q).any(|(p, q)| *p && *q)),
            (deadlock, is_live),
        ];
        claims
            .iter()
            .filter_map(|(bad, holds)| case.expect(&Claim::Invariant(not(bad)), *holds))
            .collect()
    });
}

#[test]
fn formulas_over_maximal_runs() {
    each_case(100, |case| {
        case.formulas(Runs::Maximal).iter().filter_map(|it| case.expect(&it.0, it.1)).collect()
    });
}

#[test]
fn formulas_over_runs_where_time_diverges() {
    each_case(100, |case| {
        case.formulas(Runs::Divergent).iter().filter_map(|it| case.expect(&it.0, it.1)).collect()
    });
}

#[test]
fn timelocks() {
    each_case(150, |case| {
        let anywhere = vec![true; case.regions.points.len()];
        let holds = !case.regions.lasting(&anywhere, &anywhere, true).contains(&false);
        case.expect(&Claim::NonZeno, holds).into_iter().collect()
    });
}

#[test]
fn suprema_and_infima_of_a_clock() {
    each_case(100, |case| {
        let counted = case.regions.points.iter().zip(&case.truths[0]).filter(|it| *it.1);
        let values = BTreeSet::from_iter(counted.map(|it| it.0.clocks[1]));
        let ends =
            [(Extreme::Least, values.first(), 0), (Extreme::Greatest, values.last(), UNIT - 1)];
        let are_small = ends.into_iter().filter(|_| !case.regions.has_fault).filter_map(
            |(extreme, end, up)| {
                let (within, measures) =
                    (case.predicates[0].clone(), vec![(String::new(), Measure::Clock(1))]);
                let limit = match case.find(&Claim::Bounds { extreme, within, measures }).outcome {
                    Outcome::Measured(limits) => limits[0],
                    Outcome::Unknown(why, _) if why.contains("set from another") => return None,
                    other => panic!("seed {}: {other:?}", case.seed),
                };
                let is_right = match (end, limit) {
                    (None, Limit::Nothing) => true,
                    (Some(&end), Limit::Finite { value, is_attained }) if end < LONGEST_GAP => {
                        (value, is_attained) == ((end + up) / UNIT, end % UNIT == 0)
                    }
                    (Some(_), Limit::Finite { value, .. }) => value * UNIT >= LONGEST_GAP,
                    (Some(&end), Limit::Infinite) => end >= LONGEST_GAP,
                    _ => false,
                };
                assert!(
                    is_right,
                    "seed {}: {extreme:?} is {end:?} twelfths, not {limit:?}",
                    case.seed
                );
                Some(limit != Limit::Infinite)
            },
        );
        are_small.collect()
    });
}

/// Evidence for one claim is offered for another that it cannot show, as it is and with small changes.
#[test]
fn the_auditor_accepts_nothing_false() {
    each_case(100, |case| {
        let mut claims = [case.formulas(Runs::Maximal), case.formulas(Runs::Divergent)].concat();
        let invariants = case.predicates.iter().zip(&case.truths);
        claims.extend(
            invariants.map(|(it, truth)| (Claim::Invariant(not(it)), !truth.contains(&true))),
        );
        claims.retain(|_| !case.regions.has_fault);
        let mut random = fastrand::Rng::with_seed(case.seed);
        let found = claims
            .iter()
            .map(|it| &it.0)
            .chain([&Claim::Faultless])
            .map(|it| case.find(it).outcome);
        for outcome in found {
            for change in 0..6 {
                let outcome = bent(outcome.clone(), change > 0, &mut random);
                let is_proof = matches!(outcome, Outcome::Proved(_));
                for (claim, _) in claims.iter().filter(|it| it.1 != is_proof) {
                    assert!(
                        !case.is_accepted(claim, &outcome),
                        "seed {}: {claim:?} by {outcome:?}",
                        case.seed
                    );
                }
            }
        }
        claims.into_iter().map(|it| it.1).collect()
    });
}

fn bent(mut outcome: Outcome, is_changed: bool, random: &mut fastrand::Rng) -> Outcome {
    use hence_model::automata::End;
    match &mut outcome {
        Outcome::Proved(cover) if is_changed && !cover.zones.is_empty() => {
            let zones = &mut Arc::make_mut(cover).zones;
            for _ in 0..random.usize(1..=zones.len()) {
                let at = random.usize(..zones.len());
                let zone = Arc::make_mut(&mut zones[at]);
                zone[random.usize(..zone.len())] = random.i32(-6..6);
            }
        }
        Outcome::Violated(run) if is_changed => match (random.u8(..4), run.steps.len()) {
            (0, count @ 1..) => run.steps[random.usize(..count)].delay = random.u8(..4).into(),
            (1, count @ 1..) => run.steps.truncate(random.usize(..count)),
            (2, count @ 1..) => run.end = End::Loop(random.usize(..count)),
            _ => run.end = if random.bool() { End::Rest } else { End::Stop },
        },
        _ => {}
    }
    outcome
}
