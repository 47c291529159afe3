//! Runs engines side by side until one answers. They share nothing but proved invariants.

mod engines;

use hence_logic::fol::Expr;
use hence_solvers::portfolio;
use hence_solvers::smt::{Launcher, Trouble};
use rustc_hash::FxHashSet;

use crate::Options;
use crate::minimise::Proof;
use crate::problem::{Answer, Problem};
use crate::reduce::{Graph, Reduced};
pub use engines::Engine;
use engines::{ENTRIES, Entry, View};

const TICKS_TO_MINIMISE: u64 = 2_000_000;

/// A product of processes with no more nodes is not fused: that gains little, and blurs the proof.
const FEW_NODES: usize = 100;
const FEW_LEMMAS: usize = 60;

/// Answers a problem with one location, in which `counters` are program counters.
pub(crate) fn solve(
    original: &Problem,
    counters: &[Expr],
    options: &Options,
    launcher: &Launcher,
) -> Result<(Engine, Answer), Trouble> {
    let mut steps = Graph::of(original, launcher)?;
    steps.slice();
    let mut blocks = steps.split(counters, &launcher.budget)?;
    let is_plain = counters.len() > 1 && blocks.as_ref().is_some_and(|it| it.size() <= FEW_NODES);
    for graph in blocks.iter_mut().filter(|_| !is_plain) {
        graph.fuse(&launcher.budget)?;
    }
    let (steps, blocks) = (steps.finish(original), blocks.map(|graph| graph.finish(original)));

    let is_chosen = |entry: &&Entry| match options.engine {
        Engine::Auto => entry.weight > 0,
        chosen => entry.engine == chosen,
    };
    let mut runners: Vec<(&Entry, &Reduced)> = Vec::new();
    for entry in ENTRIES.iter().filter(is_chosen) {
        let view = blocks.as_ref().filter(|_| entry.view == View::Blocks).unwrap_or(&steps);
        let is_same = |other: &(&Entry, &Reduced)| {
            other.0.engine == entry.engine && std::ptr::eq(other.1, view)
        };
        if !runners.iter().any(is_same) {
            runners.push((entry, view));
        }
    }
    let (winner, answer) = race(&runners, options.threads, launcher)?;
    let (entry, view) = runners[winner];
    let (lemmas, depth) = match answer {
        Answer::Unsafe(moves) => {
            return Ok((entry.engine, Answer::Unsafe(view.path(original, &moves))));
        }
        Answer::Safe { lemmas, depth } => (lemmas, depth),
    };
    let minimise = |view: &Reduced, lemmas, ticks| {
        Proof { problem: &view.problem, given: &view.bounds, depth }
            .minimise(lemmas, ticks, launcher)
    };
    let placed = |(at, all): (usize, Vec<Expr>)| all.into_iter().map(move |lemma| (at, lemma));
    let all = lemmas.into_iter().enumerate().flat_map(placed).chain(view.problem.facts(0));
    let mut all: Vec<_> = all.filter(|lemma| !view.bounds.contains(lemma)).collect();
    let is_lifted = !std::ptr::eq(view, &steps);
    // A lemma reads best if it keeps all its locations, so a short proof is cut only once it is lifted.
    let is_short =
        is_plain && all.iter().map(|it| it.1).collect::<FxHashSet<_>>().len() <= FEW_LEMMAS;
    if !is_lifted || !is_short {
        all = minimise(view, all, TICKS_TO_MINIMISE)?;
    }
    let mut lemmas = view.lemmas(original, &all, launcher)?;
    if is_lifted {
        let ticks = if is_short { TICKS_TO_MINIMISE } else { TICKS_TO_MINIMISE / 4 };
        let needed = minimise(&steps, placed((0, lemmas)).collect(), ticks)?;
        lemmas = needed.into_iter().map(|(_, lemma)| lemma).collect();
    }
    Ok((entry.engine, Answer::Safe { lemmas: vec![lemmas], depth }))
}

/// The first answer, and who gave it; else the trouble that says most.
fn race(
    runners: &[(&Entry, &Reduced)],
    cores: usize,
    launcher: &Launcher,
) -> Result<(usize, Answer), Trouble> {
    let weights: Vec<u32> = runners.iter().map(|(entry, _)| entry.weight).collect();
    let search = |index: usize, pace| {
        let (entry, view) = runners[index];
        (entry.run)(&view.problem, &launcher.at(pace))
    };
    let troubles = match portfolio::race(&weights, cores, &launcher.budget, search) {
        Ok(answer) => return Ok(answer),
        Err(troubles) => troubles,
    };
    let rank = |trouble: &Trouble| match trouble {
        Trouble::Stop(_) => 0,
        Trouble::Failed(_) => 1,
        Trouble::Unknown(_) => 2,
    };
    // The engines with the most weight are the most general, so their reasons say most.
    let troubles = troubles.into_iter().zip(runners);
    let best = troubles.min_by_key(|(it, (entry, _))| (rank(it), std::cmp::Reverse(entry.weight)));
    Err(best.expect("an engine ran").0)
}
