//! Random models are too small to keep two threads busy. This one is not.

use hence_cluster::Cluster;
use hence_explicit::{Options, Storage, Tuning};
use hence_model::{Budget, Fairness, Finding, Outcome, Strength, Unit};

use crate::{PLAIN, ranks, read};

/// Five dials of eight positions turn freely. Only the last can stop, and only where all show 7.
const DIALS: &str = "
    byte dial[5]; int wide[4] = -1; bit stopped;
    active [4] proctype turner() { do :: d_step { dial[_pid] = (dial[_pid] + 1) % 8; wide[_pid] = dial[_pid] << 28 } od }
    active proctype last() {
      end: do
      :: dial[4] = (dial[4] + 1) % 8
      :: atomic { dial[0] + dial[1] + dial[2] + dial[3] + dial[4] == 35 && wide[0] != 0 -> stopped = 1 }; false
      od
    }
    ltl runs { [] !stopped }
    ltl turns { [] <> (dial[0] == 3) }
    ltl stops_or_turns { ([] <> (dial[4] == 2)) || <> stopped }";

/// For each property, the states if it holds; and if not, the moves of a shortest counterexample.
fn results(options: &Options, cluster: Option<&Cluster>) -> Vec<Result<u64, Option<usize>>> {
    let (program, budget) = (read(DIALS), Budget::unlimited());
    let properties: Vec<_> = program.properties.iter().collect();
    let findings = hence_explicit::check_tuned(
        &program,
        &properties,
        options,
        &Tuning::default(),
        cluster,
        &budget,
    );
    let result = |(property, finding): (_, Finding)| match finding.outcome {
        Outcome::Exhausted => Ok(finding.states),
        Outcome::Violated { trace, shortest } => {
            let moves = trace.moves.len();
            hence_audit::audit(&program, property, options.fairness, trace, &budget).unwrap();
            Err(shortest.then_some(moves))
        }
        other => panic!("{other:?}"),
    };
    properties.into_iter().zip(findings).map(result).collect()
}

#[test]
fn more_threads_or_ranks_change_no_verdict_count_or_length() {
    let weak = Fairness { strength: Strength::Weak, unit: Unit::Process };
    for (fairness, storage) in [(None, Storage::Whole), (Some(weak), Storage::Tree)] {
        let options = Options { fairness, storage, ..PLAIN };
        let alone = results(&options, None);
        assert!(alone[0].is_ok_and(|states| states > 1 << 15));
        assert_eq!(alone[2], Err(Some(37)));
        assert_eq!((alone[3].is_ok(), alone[4].is_ok()), (fairness.is_some(), fairness.is_some()));
        assert_eq!(results(&Options { threads: 4, ..options }, None), alone);
        assert_eq!(ranks::on(3, |it| results(&Options { threads: 2, ..options }, it)), alone);
    }
}
