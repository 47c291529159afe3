//! The reductions of extended formulas, against their definitions.
//!
//! Each case is one run and a random formula, whose truth `run` works out with no monitor or automaton.

mod formula;
mod pinned;
mod run;

use fastrand::Rng;
use formula::Formula;
use hence::{CheckOptions, Model, Verdict};
use hence_model::system::extended::Time;
use hence_model::system::random::seeds;
use run::Run;

const FORMULAS: usize = 6;

/// The run is the only one of a model, so this tests the engines and the auditor too.
#[test]
fn verdicts_on_lassos() {
    let (folder, mut truths) = (tempfile::tempdir().unwrap(), Vec::new());
    for seed in seeds(0..12) {
        let mut rng = Rng::with_seed(seed);
        let run = Run::random(&mut rng, Time::Discrete);
        let formulas = Vec::from_iter((0..FORMULAS).map(|_| Formula::random(&mut rng, 3, false)));
        let properties =
            formulas.iter().enumerate().map(|(at, it)| format!("property f{at}: {it};\n"));
        let text = run.model(&properties.collect::<String>());
        let path = folder.path().join("case.hence");
        std::fs::write(&path, &text).unwrap();
        let mut options = CheckOptions::default();
        options.properties.extend((0..FORMULAS).map(|at| format!("f{at}")));
        let model = Model::load(&path).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let reports = model.check(&options).unwrap_or_else(|error| panic!("{error}\n{text}"));
        for (at, (formula, report)) in formulas.iter().zip(reports).enumerate() {
            let holds = match report.verdict {
                Verdict::Unknown(why) => panic!("seed {seed}, f{at}: {why}\n{text}"),
                verdict => matches!(verdict, Verdict::Holds),
            };
            assert_eq!(holds, run.satisfies(formula), "seed {seed}, f{at}\n{text}");
            truths.push(holds);
        }
    }
    assert!(truths.contains(&true) && truths.contains(&false));
}

#[test]
fn monitors_on_lassos() {
    pinned::compare(Time::Discrete, seeds(0..20), anywhere);
}

#[test]
fn monitors_on_signals() {
    pinned::compare(Time::Dense, seeds(0..30), anywhere);
}

#[test]
fn monitors_on_signals_with_steps() {
    pinned::compare(Time::SuperDense, seeds(100..130), anywhere);
}

#[test]
fn stopwatches_on_signals() {
    pinned::compare(Time::Dense, seeds(0..60), Formula::deadline);
    pinned::compare(Time::SuperDense, seeds(100..160), Formula::deadline);
}

/// At the first moment, the past is dull.
fn anywhere(rng: &mut Rng) -> Formula {
    Formula::at_mark(Formula::random(rng, 2, true))
}
