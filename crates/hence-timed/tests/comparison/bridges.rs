//! The automata as a clocked system, for a solver; and that system as automata again, for zones.

use std::sync::LazyLock;
use std::time::Duration;

use hence_audit::automata::audit_run;
use hence_audit::system::{audit_certificate, audit_path};
use hence_compile::{LoweredAutomata, lower_automata, raise};
use hence_logic::{Budget, Formula};
use hence_model::automata::{Atom, Automata, Claim, Outcome, Query, Rules, Runs};
use hence_model::system;
use hence_solvers::smt::Locator;
use hence_timed::{Engine, Options};

use super::{Case, each_case, not};

/// It only keeps a hard case from holding the test up.
const PATIENCE: Duration = Duration::from_secs(2);

static SOLVER: LazyLock<Locator> = LazyLock::new(Locator::default);

impl Case<'_> {
    /// Claims of safety, each with whether it holds. With a run-time error only that is known.
    fn safety(&self) -> Vec<(Claim, bool)> {
        let mut claims = vec![(Claim::Faultless, !self.regions.has_fault)];
        if !self.regions.has_fault {
            let deadlock = Formula::Atom(Atom::Deadlock);
            let is_stuck = self.regions.truth(&deadlock).unwrap();
            let bad = [(&self.predicates[0], &self.truths[0]), (&deadlock, &is_stuck)];
            claims
                .extend(bad.map(|(it, truth)| (Claim::Invariant(not(it)), !truth.contains(&true))));
        }
        claims
    }

    fn lowered(&self, claim: &Claim) -> LoweredAutomata {
        let (name, description, claim) = (String::new(), String::new(), claim.clone());
        let query =
            Query { name, description, span: None, claim, is_negated: false, is_built_in: false };
        let automata = Automata { queries: vec![query], ..self.rules.automata.clone() };
        let lowered = lower_automata(&automata, &[0]).unwrap();
        lowered.minding_errors().validate().unwrap();
        lowered
    }

    fn by_solver(&self, claim: &Claim) -> Option<bool> {
        let (lowered, unlimited, seed) = (self.lowered(claim), &Budget::unlimited(), self.seed);
        let system = &lowered.minding_errors();
        let own @ system::Claim::Safe(failures) = &system.goals[0].claim else { unreachable!() };
        let mut launcher = SOLVER.launcher(unlimited).unwrap();
        launcher.budget = unlimited.within(PATIENCE);
        let options = &hence_symbolic::Options { engine: hence_symbolic::Engine::Auto, threads: 1 };
        match hence_symbolic::check(system, failures, options, &launcher).outcome {
            system::Outcome::Proved(proof) => {
                audit_certificate(system, own, proof, &SOLVER, unlimited).unwrap();
                Some(true)
            }
            system::Outcome::Violated { path, .. } => {
                let audited = audit_run(self.rules, claim, lowered.run(&path).unwrap(), unlimited);
                assert!(audited.is_ok(), "seed {seed}: {audited:?} for {path:?}");
                Some(false)
            }
            _ => None,
        }
    }

    fn there_and_back(&self, claim: &Claim) -> Option<bool> {
        let (system, unlimited) = (&self.lowered(claim).minding_errors(), &Budget::unlimited());
        let raised = raise(system, &[0]).ok()?;
        let rules = &Rules::new(&raised.automata);
        let engine = Engine::new(rules, Options { threads: 1, walks: true, compile_after: 50 });
        match engine.check(&[&raised.automata.queries[0].claim], unlimited).remove(0).outcome {
            Outcome::Proved(_) | Outcome::Exhausted(_) => Some(true),
            Outcome::Violated(run) => {
                let course =
                    raised.course(system, &run).unwrap_or_else(|| panic!("seed {}", self.seed));
                if let own @ system::Claim::Safe(failures) = &system.goals[0].claim {
                    let path = course.into_path(system, failures).unwrap();
                    audit_path(system, own, path, &SOLVER, unlimited).unwrap();
                }
                Some(false)
            }
            _ => None,
        }
    }

    fn compare(
        &self,
        claims: &[(Claim, bool)],
        check: fn(&Self, &Claim) -> Option<bool>,
    ) -> Vec<bool> {
        let answers = claims.iter().filter_map(|(claim, holds)| {
            let answer = check(self, claim)?;
            assert_eq!(answer, *holds, "seed {}: {claim:?}", self.seed);
            Some(answer)
        });
        answers.collect()
    }
}

#[test]
fn a_solver_agrees_on_the_lowered_system() {
    each_case(12, |case| case.compare(&case.safety(), Case::by_solver));
}

#[test]
fn lowering_and_raising_keep_every_verdict() {
    each_case(70, |case| {
        let mut claims = case.safety();
        if !case.regions.has_fault {
            let anywhere = vec![true; case.regions.points.len()];
            let diverges = !case.regions.lasting(&anywhere, &anywhere, true).contains(&false);
            claims.push((Claim::NonZeno, diverges));
            claims.extend(case.formulas(Runs::Divergent));
        }
        case.compare(&claims, Case::there_and_back)
    });
}
