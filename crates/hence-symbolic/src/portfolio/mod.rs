//! Runs engines side by side until one answers. They share nothing but proved invariants.

mod engines;
mod views;

use hence_logic::fol::Expr;
use hence_solvers::portfolio;
use hence_solvers::smt::{Launcher, Trouble};

use crate::problem::{Answer, Problem};
use crate::{Options, ic3};
pub use engines::Engine;
use engines::{ENTRIES, Entry, View};
use views::Views;

/// The bound for an engine that cannot raise one.
const GENEROUS: usize = 1_000_000;

/// Answers a problem with one location, in which `counters` are program counters.
pub(crate) fn solve(
    original: &Problem,
    counters: &[Expr],
    options: &Options,
    launcher: &Launcher,
) -> Result<(Engine, Answer), Trouble> {
    let views = Views::of(original, counters, launcher)?;
    let run = |entry: &Entry, view, own: &Launcher| (entry.run)(&views.get(view).problem, own);
    let (engine, view, answer) = compete(&views, |_| true, options, launcher, run)?;
    let answer = match answer {
        Answer::Unsafe(moves) => Answer::Unsafe(views.get(view).path(original, &moves)),
        Answer::Safe { lemmas, depth } => Answer::Safe {
            lemmas: vec![views.lemmas(original, view, lemmas, depth, launcher)?],
            depth,
        },
    };
    Ok((engine, answer))
}

/// A value for `bound` with which the problem is safe, and an inductive invariant. Only the edges to the
/// exit may mention it, and a larger value must not make them easier to take.
pub(crate) fn find_bound(
    original: &Problem,
    bound: Expr,
    counters: &[Expr],
    options: &Options,
    launcher: &Launcher,
) -> Result<(Engine, usize, Vec<Expr>), Trouble> {
    let (views, exprs) = (Views::of(original, counters, launcher)?, &original.exprs);
    let can = |engine| matches!(engine, Engine::Ic3 | Engine::Ic3ia | Engine::Invariants);
    let run = |entry: &Entry, view, own: &Launcher| {
        let problem = |most: usize| views.get(view).problem.with(bound, exprs.int(most));
        match entry.engine {
            Engine::Invariants => Ok((GENEROUS, (entry.run)(&problem(GENEROUS), own)?)),
            engine => ic3::rising(problem, engine == Engine::Ic3ia, own),
        }
    };
    let (engine, view, (most, answer)) = compete(&views, can, options, launcher, run)?;
    let Answer::Safe { lemmas, .. } = answer else { unreachable!("these give no path") };
    let (views, original) =
        (views.with(bound, exprs.int(most)), original.with(bound, exprs.int(most)));
    Ok((engine, most, views.lemmas(&original, view, lemmas, 1, launcher)?))
}

/// Races the engines that are asked for and `can` do the job.
fn compete<T: Send + Sync>(
    views: &Views,
    can: impl Fn(Engine) -> bool,
    options: &Options,
    launcher: &Launcher,
    run: impl Fn(&Entry, View, &Launcher) -> Result<T, Trouble> + Sync,
) -> Result<(Engine, View, T), Trouble> {
    let is_chosen = |entry: &&Entry| match options.engine {
        Engine::Auto => entry.weight > 0 && can(entry.engine),
        chosen => entry.engine == chosen,
    };
    let mut runners: Vec<(&Entry, View)> = Vec::new();
    for entry in ENTRIES.iter().filter(is_chosen) {
        let view = views.offer(entry.view);
        // An engine runs once in each view, unless it has several forms for the same one.
        let is_repeated = |other: &(&Entry, View)| {
            (other.0.engine, other.1) == (entry.engine, view) && other.0.view != entry.view
        };
        if !runners.iter().any(is_repeated) {
            runners.push((entry, view));
        }
    }
    let weights: Vec<u32> = runners.iter().map(|(entry, _)| entry.weight.max(1)).collect();
    let search = |index: usize, own: &Launcher| run(runners[index].0, runners[index].1, own);
    let (winner, answer) = race(&weights, options.threads, launcher, search)?;
    Ok((runners[winner].0.engine, runners[winner].1, answer))
}

/// The first answer, and who gave it; else the trouble that says most.
pub(crate) fn race<T: Send + Sync>(
    weights: &[u32],
    cores: usize,
    launcher: &Launcher,
    search: impl Fn(usize, &Launcher) -> Result<T, Trouble> + Sync,
) -> Result<(usize, T), Trouble> {
    let search = |index: usize, pace| search(index, &launcher.at(pace));
    portfolio::race(weights, cores, &launcher.budget, search).map_err(|troubles| {
        let rank = |trouble: &Trouble| match trouble {
            Trouble::Stop(_) => 0,
            Trouble::Failed(_) => 1,
            Trouble::Unknown(_) => 2,
        };
        // The searches with the most weight are the most general, so their reasons say most.
        let troubles = troubles.into_iter().zip(weights);
        let best = troubles.min_by_key(|(it, weight)| (rank(it), std::cmp::Reverse(**weight)));
        best.expect("a search ran").0
    })
}
