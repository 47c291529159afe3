//! Has conditions decided, on all threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use hence_audit::proof::{Condition, Judge, Ruling};
use hence_model::system::System;

use crate::cache::Entry;
use crate::{GLANCE, Tools};

/// For a hard condition, where no limit is set on the whole.
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Met,
    /// It was met in an earlier run.
    Cached,
    Broken,
    /// And why.
    Undecided(String),
}

impl Standing {
    pub fn is_met(&self) -> bool {
        matches!(self, Self::Met | Self::Cached)
    }
}

/// One standing for each condition. Hard ones get their time only if none of the easy ones is broken.
pub(crate) fn discharge(system: &System, conditions: &[Condition], tools: Tools) -> Vec<Standing> {
    let mut standings = round(system, &Vec::from_iter(conditions), tools, GLANCE);
    let hard: Vec<usize> = (0..conditions.len()).filter(|&at| !standings[at].is_met()).collect();
    if !hard.is_empty() && !standings.contains(&Standing::Broken) {
        let turns = hard.len().div_ceil(tools.threads) as u32;
        let patience = tools.budget.remaining().map_or(PATIENCE, |left| left / turns / 2);
        let again =
            round(system, &Vec::from_iter(hard.iter().map(|&at| &conditions[at])), tools, patience);
        hard.into_iter().zip(again).for_each(|(at, standing)| standings[at] = standing);
    }
    standings
}

pub(crate) fn round(
    system: &System,
    conditions: &[&Condition],
    tools: Tools,
    patience: Duration,
) -> Vec<Standing> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut judge = tools.judge(system, patience);
        let mine = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .take_while(|&at| at < conditions.len());
        Vec::from_iter(mine.map(|at| (at, decide(system, conditions[at], &mut judge, tools))))
    };
    let mut standings = thread::scope(|scope| {
        let start = |_| {
            thread::Builder::new()
                .stack_size(hence_logic::STACK_BYTES)
                .spawn_scoped(scope, work)
                .ok()
        };
        let helpers: Vec<_> = (1..tools.threads.min(conditions.len())).filter_map(start).collect();
        let mut all = work();
        all.extend(helpers.into_iter().flat_map(|it| it.join().expect("deciding does not panic")));
        all
    });
    standings.sort_by_key(|it| it.0);
    standings.into_iter().map(|it| it.1).collect()
}

fn decide(system: &System, condition: &Condition, judge: &mut Judge, tools: Tools) -> Standing {
    if condition.open_conclusions(&system.exprs).is_empty() {
        return Standing::Met;
    }
    let entry = tools.cache.map(|folder| Entry::of(folder, &system.exprs, condition));
    if entry.as_ref().is_some_and(Entry::exists) {
        return Standing::Cached;
    }
    match judge.decide(condition) {
        Ruling::Met => {
            entry.iter().for_each(Entry::store);
            Standing::Met
        }
        Ruling::Broken => Standing::Broken,
        Ruling::Undecided(why) => Standing::Undecided(why),
    }
}
