//! The reductions of extended formulas, against their definitions.
//!
//! Each case is a model that has just one run, and a random formula. Its verdict must be the truth of
//! the formula on that run, which `run` works out with no monitor or automaton.

mod formula;
mod run;

use fastrand::Rng;
use formula::Formula;
use hence::{CheckOptions, Model, Verdict};
use run::Run;

const FORMULAS: usize = 6;

#[test]
fn on_lassos() {
    compare(hence_model::system::random::seeds(0..12));
}

fn compare(seeds: impl Iterator<Item = u64>) {
    let (folder, mut truths) = (tempfile::tempdir().unwrap(), Vec::new());
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let run = Run::random(&mut rng);
        let formulas = Vec::from_iter((0..FORMULAS).map(|_| Formula::random(&mut rng, 3)));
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
