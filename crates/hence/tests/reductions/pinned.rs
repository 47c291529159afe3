//! Asks a solver whether the monitors and the tableau of a formula have a just loop along a given run.
//! They must have one just if the formula is false of it.

use std::ops::Range;

use fastrand::Rng;
use hence_formats::{ReadOptions, language, vmt};
use hence_logic::fol::{Expr, Sort, Substitution};
use hence_logic::{Budget, Sources};
use hence_model::system::extended::Time;
use hence_model::system::liveness::Product;
use hence_model::system::{Claim, Command, System};
use hence_solvers::smt::Locator;

use crate::formula::Formula;
use crate::run::{Cell, Run};

/// The monitors of the past have settled into the loop after so many of its rounds.
const ROUNDS: usize = 5;

pub fn compare(time: Time, seeds: Range<u64>, random: fn(&mut Rng) -> Formula) {
    let (folder, locator, mut truths) =
        (tempfile::tempdir().unwrap(), Locator::default(), Vec::new());
    let launcher = locator.launcher(&Budget::unlimited()).unwrap();
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let (run, formula) = (Run::random(&mut rng, time), random(&mut rng));
        let kind = ["discrete", "dense", "super_dense"][time as usize];
        let text = format!(
            "const unit: int where unit == 1; system S in {kind} time {{ in p, q, mark: bool; in x: 0..2;
               property is_true: {formula}; property is_false: !{formula}; }}"
        );
        let path = folder.path().join("case.hence");
        std::fs::write(&path, &text).unwrap();
        let read =
            language::read(&path, &ReadOptions::default(), &mut Sources::default(), &mut vmt::read);
        let (system, truth) = (read.unwrap().system, run.satisfies(&formula));
        let has_loop = |goal: usize, cells: &[Vec<Cell>; 2]| {
            let mut solver = launcher.start(&system.exprs).unwrap();
            solver.check_afresh(just_loop(&system.plain(&[goal]), goal, cells), 0).unwrap().unwrap()
        };
        let (holding, failing) = if truth { (1, 2) } else { (2, 1) };
        let (fine, coarse) = (run.unrolled(ROUNDS), run.unrolled(ROUNDS).map(merged));
        assert!(!has_loop(holding, &fine), "seed {seed}: a false counterexample\n{text}\n{run:?}");
        assert!(
            !has_loop(holding, &coarse),
            "seed {seed}: an atom changes in an interval\n{text}\n{run:?}"
        );
        // A time that is measured from an event that never comes again has no loop.
        let is_found = has_loop(failing, &fine);
        assert!(
            is_found || text.contains("time_"),
            "seed {seed}: a lost counterexample\n{text}\n{run:?}"
        );
        truths.extend(is_found.then_some(truth));
    }
    assert!(truths.contains(&true) && truths.contains(&false));
}

/// The same signal without the points at which nothing changes.
fn merged(cells: Vec<Cell>) -> Vec<Cell> {
    let mut merged: Vec<Cell> = Vec::new();
    for cell in cells {
        match &mut merged[..] {
            [.., first, point]
                if first.is_open()
                    && cell.is_open()
                    && [first.values, point.values] == [cell.values; 2] =>
            {
                first.length += cell.length;
                merged.pop();
            }
            _ => merged.push(cell),
        }
    }
    merged
}

fn just_loop(system: &System, goal: usize, [stem, looping]: &[Vec<Cell>; 2]) -> Expr {
    let Claim::Temporal(claim) = &system.goals[goal].claim else {
        panic!("{:?}", system.goals[goal].claim)
    };
    let (exprs, Product { system, justice, .. }) = (&*system.exprs, Product::of(system, claim));
    let (symbols, mut parts) = (system.symbols(), Vec::new());
    let mut take = |command: &Command, state: &[Expr]| {
        let choices = command.choices.iter().map(|it| (it.symbol, exprs.copy(it.symbol)));
        let mut here =
            Substitution::new(exprs, symbols.iter().copied().zip(state.to_vec()).chain(choices));
        let next = Vec::from_iter(symbols.iter().map(|&it| exprs.copy(it)));
        parts.push(here.apply(system.allows(command)));
        parts.extend(
            next.iter()
                .zip(here.all(&system.result(command)))
                .map(|(&it, value)| exprs.equal(it, value)),
        );
        next
    };
    let mut states = vec![take(&system.starts[0], &symbols)];
    for _ in stem.iter().chain(looping) {
        states.push(take(&system.transitions[0].command, &states[states.len() - 1]));
    }
    let at = |state: &[Expr], term| Substitution::zip(exprs, &symbols, state).apply(term);
    let named = |name: &str| *symbols.iter().find(|&&it| exprs.name(it) == name).unwrap();
    for (cell, state) in stem.iter().chain(looping).zip(&states) {
        let (p, q, x, mark) = cell.values;
        let mut pins = vec![(named("x"), exprs.int(x))];
        pins.extend(
            [("p", p), ("q", q), ("mark", mark)].map(|(name, it)| (named(name), exprs.bool(it))),
        );
        if let Some(timeline) = &system.timeline {
            pins.push((timeline.is_open, exprs.bool(cell.is_open())));
            pins.extend(timeline.duration.map(|it| (it, exprs.number(cell.length, Sort::Real))));
        }
        parts.extend(pins.into_iter().map(|(term, value)| exprs.equal(at(state, term), value)));
    }
    let (last, inside) = states[stem.len()..].split_last().unwrap();
    parts.extend(inside[0].iter().zip(last).map(|(&a, &b)| exprs.equal(a, b)));
    parts.extend(justice.iter().map(|&it| exprs.or(inside.iter().map(|state| at(state, it)))));
    exprs.and(parts)
}
