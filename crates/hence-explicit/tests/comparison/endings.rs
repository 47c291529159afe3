//! A sharper test for the reductions that reorder steps: in a model without loops, nearly every
//! order that matters ends in a state of its own, and all of those must still be reached.

use std::collections::HashSet;

use hence_compile::{COMPILE_AFTER, Events, Machine, Population, Records, Reductions, Settings};
use hence_model::{Budget, Interpreter, Program};

use crate::generator::Generator;
use crate::{MOST_STATES, read, seeds};

/// How many states there are, and how many of them end a run. `None` if there are too many, or the
/// population was guessed too small.
fn count(
    program: &Program,
    population: &Population,
    reductions: Reductions,
) -> Option<(usize, usize)> {
    let budget = Budget::unlimited();
    let settings = Settings {
        duties: None,
        watch: None,
        tasks: None,
        optimise: true,
        reductions,
        compile_after: COMPILE_AFTER,
    };
    let machine = Machine::new(program, population, &settings, &budget).unwrap();
    let (mut stepper, mut steps) =
        (machine.stepper(&budget), Records::new(machine.layout().stride));
    let (mut seen, mut pending, mut endings) =
        (HashSet::from([machine.initial()]), vec![machine.initial()], 0);
    while let Some(state) = pending.pop() {
        steps.clear();
        let events = stepper.some_successors(&state, &mut steps).unwrap();
        if events.contains(Events::OUTGROWN) || seen.len() > 10 * MOST_STATES {
            return None;
        }
        endings += usize::from(steps.is_empty());
        pending.extend(steps.iter().map(<[u64]>::to_vec).filter(|step| seen.insert(step.clone())));
    }
    Some((seen.len(), endings))
}

#[test]
fn reordering_keeps_every_state_in_which_a_run_ends() {
    let (mut before, mut after) = (0, 0);
    for seed in seeds(0..400) {
        let text = Generator::without_loops(seed);
        let program = read(&text);
        let mut population =
            Population::guess(&program, Interpreter::new(&program).initial().unwrap());
        population.learn(&program, &[], 4);
        let Some((states, endings)) = count(&program, &population, Reductions::empty()) else {
            continue;
        };
        for reductions in
            [Reductions::MERGE, Reductions::STUBBORN, Reductions::MERGE | Reductions::STUBBORN]
        {
            let reduced = count(&program, &population, reductions).unwrap();
            assert_eq!(reduced.1, endings, "seed {seed}, {reductions:?}\n{text}");
            (before, after) = (before + states, after + reduced.0);
        }
    }
    assert!(
        after < before / 4 * 3,
        "the reductions did little: {after} of {before} states are left"
    );
}
