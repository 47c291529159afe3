//! Random systems are written and read back, and must keep their steps and failures.

use std::collections::BTreeSet;

use hence_model::Strength;
use hence_model::system::random::{self, Sorts};
use hence_model::system::{Claim, Goal, System, Task};

use crate::support::{Explorer, Format, State, z3};

const SEEDS: u64 = 30;
/// Of each system, so many states are compared, spread over all that are reachable.
const MOST_STATES: usize = 25;

fn system(seed: u64) -> System {
    let mut system = random::system(seed, Sorts { reals: seed % 4 == 1, bits: seed % 5 == 2 });
    if seed.is_multiple_of(3) {
        system.tasks.push(Task::new("fair", Strength::Weak));
        system.transitions.iter_mut().step_by(2).for_each(|each| each.task = Some(0));
    }
    system
}

fn plain(states: impl IntoIterator<Item = hence_model::system::State>) -> BTreeSet<State> {
    states.into_iter().map(|state| state.into_iter().map(Option::unwrap).collect()).collect()
}

fn fails(system: &System, state: &hence_model::system::State, goal: &Goal) -> bool {
    let Claim::Safe(failures) = &goal.claim else { unreachable!() };
    random::fails(system, state, failures)
}

fn compare(format: Format, seed: u64) {
    let system = system(seed);
    let goals: Vec<&Goal> = match format {
        Format::Horn => vec![&system.goals[seed as usize % 3]],
        _ => system.goals.iter().collect(),
    };
    let text = format.write(&system, &goals).unwrap().text;
    let copy = format.read(&text).system();
    let levels = random::levels(&system);
    let mut explorer = Explorer::new(&copy, system.variables.len().min(copy.variables.len()));
    assert_eq!(explorer.initial(), plain(levels.first().cloned().unwrap_or_default()), "{text}");
    let (built_in, own): (Vec<&Goal>, Vec<&Goal>) =
        copy.goals.iter().partition(|it| it.name == "assertions");
    assert_eq!(own.len(), goals.len());
    let states = levels.concat();
    for state in states.iter().rev().step_by(states.len() / MOST_STATES + 1) {
        let known: State = state.iter().flatten().cloned().collect();
        let mut successors =
            [explorer.successors(&known), plain(random::successors(&system, state))];
        if format == Format::Horn {
            successors.iter_mut().for_each(|set| set.retain(|next| *next != known));
        }
        assert_eq!(successors[0], successors[1], "{known:?}\n{text}");
        for (goal, copied) in goals.iter().zip(&own) {
            assert_eq!(
                explorer.fails(&known, copied),
                fails(&system, state, goal),
                "{known:?}\n{text}"
            );
        }
        assert!(!built_in.iter().any(|goal| explorer.fails(&known, goal)), "{known:?}\n{text}");
    }
}

#[test]
fn through_vmt() {
    (0..SEEDS).for_each(|seed| compare(Format::Vmt, seed));
}

#[test]
fn through_horn_clauses() {
    (0..SEEDS).for_each(|seed| compare(Format::Horn, seed));
}

#[test]
fn through_smv() {
    (0..SEEDS).for_each(|seed| compare(Format::Smv, seed));
}

#[test]
fn through_the_language() {
    (0..SEEDS).for_each(|seed| compare(Format::Hence, seed));
}

#[test]
fn z3_reads_what_is_written_and_agrees() {
    let mut answers = Vec::new();
    for seed in 0..SEEDS {
        let system = system(seed);
        let output = z3(&Format::Vmt.write_all(&system).unwrap().text);
        assert!(!output.contains("error"), "{output}");
        let goal = &system.goals[seed as usize % 3];
        let is_violated =
            random::levels(&system).concat().iter().any(|it| fails(&system, it, goal));
        let answer = z3(&Format::Horn.write(&system, &[goal]).unwrap().text);
        if answer != "unknown" && !answer.contains("resource limit") {
            assert_eq!(answer, if is_violated { "unsat" } else { "sat" }, "seed {seed}");
            answers.push(is_violated);
        }
    }
    assert!(answers.len() > 20 && answers.contains(&true) && answers.contains(&false));
}
