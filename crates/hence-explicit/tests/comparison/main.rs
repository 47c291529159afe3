//! Every way that the engine can take must agree with the plain interpreter on random models.
//!
//! `HENCE_SEEDS=1000..50000` runs other seeds than the usual few.

mod endings;
mod generator;
mod graph;
mod lowering;
mod ranks;
mod reference;
mod systems;
mod threads;

use std::ops::Range;

use hence_explicit::{Options, Reductions, Storage, Tuning};
use hence_formats::ReadOptions;
use hence_logic::Sources;
use hence_model::system::random::seeds;
use hence_model::{Budget, Fairness, Outcome, Program, Property, Strength, Unit};

use generator::Generator;
use reference::Reference;

const MOST_STATES: usize = 1500;

fn read(text: &str) -> Program {
    read_with(text, &ReadOptions::default())
}

fn read_with(text: &str, options: &ReadOptions) -> Program {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let loaded = hence_formats::promela::read(file.path(), options, &mut Sources::default());
    loaded.unwrap_or_else(|error| panic!("{error:?} in\n{text}")).program
}

/// Checks each property of each model under the options and tuning that its seed chooses.
fn compare(usual: Range<u64>, choose: impl Fn(u64) -> (Options, Tuning)) {
    compare_on(usual, |_| 0, choose);
}

/// The same on so many [`ranks::on`].
fn compare_on(
    usual: Range<u64>,
    ranks: fn(u64) -> usize,
    choose: impl Fn(u64) -> (Options, Tuning),
) {
    let (mut held, mut violated, mut unknown) = (0, 0, 0);
    for seed in seeds(usual) {
        let text = Generator::model(seed);
        let program = read(&text);
        let Some(reference) = Reference::new(&program, MOST_STATES) else { continue };
        let (options, tuning) = choose(seed);
        let all: Vec<&Property> = program.properties.iter().collect();
        // A safety property that is checked alone may get reductions of its own.
        for properties in [&all[..], &all[..1], &all[1..2]] {
            let findings = ranks::on(ranks(seed), |cluster| {
                hence_explicit::check_tuned(
                    &program,
                    properties,
                    &options,
                    &tuning,
                    cluster,
                    &Budget::unlimited(),
                )
            });
            for (property, finding) in properties.iter().zip(findings) {
                let context =
                    || format!("seed {seed}, `{}`, {options:?}, {tuning:?}\n{text}", property.name);
                match finding.outcome {
                    Outcome::Exhausted => {
                        assert!(
                            reference.holds(&property.requirement, options.fairness),
                            "wrongly holds: {}",
                            context()
                        );
                        if !options.reduce && ["assertions", "deadlock"].contains(&&*property.name)
                        {
                            assert_eq!(
                                finding.states,
                                reference.states.len() as u64,
                                "{}",
                                context()
                            );
                        }
                        held += 1;
                    }
                    Outcome::Violated { trace, .. } => {
                        if let Err(refusal) = hence_audit::audit(
                            &program,
                            property,
                            options.fairness,
                            trace,
                            &Budget::unlimited(),
                        ) {
                            panic!("{refusal:?}: {}", context());
                        }
                        violated += 1;
                    }
                    Outcome::Unknown(_) => unknown += 1,
                    Outcome::Internal(message) => panic!("{message}: {}", context()),
                }
            }
        }
    }
    println!("{held} hold, {violated} are violated, {unknown} are unknown");
    assert!(held.min(violated) > 4 * unknown.max(10), "the models test too little");
}

fn fairness(seed: u64) -> Fairness {
    let strength = if seed.is_multiple_of(2) { Strength::Weak } else { Strength::Strong };
    Fairness {
        strength,
        unit: if seed.is_multiple_of(3) { Unit::Transition } else { Unit::Process },
    }
}

const PLAIN: Options =
    Options { threads: 1, reduce: false, fairness: None, storage: Storage::Auto };

/// Goes straight to what large models get.
fn thorough() -> Tuning {
    Tuning { glance: 0, ..Tuning::default() }
}

#[test]
fn interpreted_commands() {
    compare(0..150, |_| (PLAIN, Tuning::default()));
}

#[test]
fn inferred_ranges_and_compressed_states() {
    compare(200..350, |_| (Options { threads: 2, ..PLAIN }, thorough()));
}

#[test]
fn compiled_code() {
    compare(400..440, |seed| {
        let fairness = seed.is_multiple_of(5).then(|| fairness(seed));
        (
            Options { fairness, ..PLAIN },
            Tuning { compile_after: 0, glance: seed % 2 * 10_000, ..thorough() },
        )
    });
}

#[test]
fn fair_components() {
    compare(600..750, |seed| (Options { fairness: Some(fairness(seed)), ..PLAIN }, thorough()));
}

#[test]
fn nested_depth_first_search() {
    compare(800..950, |seed| {
        let fairness = (seed % 7 < 3).then(|| fairness(seed));
        (Options { fairness, ..PLAIN }, Tuning { depth_first: true, ..thorough() })
    });
}

/// Each alone, and then all together.
#[test]
fn reductions() {
    let kinds: Vec<Reductions> = Reductions::all().iter().chain([Reductions::all(); 3]).collect();
    compare(1000..1900, |seed| {
        let reductions = kinds[seed as usize % kinds.len()];
        let compile_after = if seed.is_multiple_of(31) { 0 } else { thorough().compile_after };
        (Options { reduce: true, ..PLAIN }, Tuning { reductions, compile_after, ..thorough() })
    });
}

#[test]
fn reductions_under_fairness() {
    compare(2000..2300, |seed| {
        let seed = if seed % 4 < 2 { 2 } else { seed };
        (Options { reduce: true, fairness: Some(fairness(seed)), ..PLAIN }, thorough())
    });
}

#[test]
fn exact_storage() {
    compare(2400..2500, |seed| {
        let storage = [Storage::Whole, Storage::Tree, Storage::Automaton][seed as usize % 3];
        (Options { storage, reduce: seed.is_multiple_of(2), ..PLAIN }, Tuning::default())
    });
}
