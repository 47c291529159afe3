//! Has conditions decided, on all threads.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use hence_audit::proof::{Condition, Ruling};
use hence_logic::in_parallel;
use hence_model::system::System;
use hence_model::system::script::{Prover, Show};

use crate::cache::Entry;
use crate::scripts::{self, script_for};
use crate::{GLANCE, Tools};

/// For a hard condition, where no limit is set on the whole.
pub const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Met,
    /// It was met in an earlier run.
    Cached,
    /// It is met on the word of these outside provers. The cache would forget that, and is not told.
    Vouched(BTreeSet<Prover>),
    Broken,
    /// And why.
    Undecided(String),
}

impl Standing {
    /// As a script reads it.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Met | Self::Vouched(_) => "met",
            Self::Cached => "cached",
            Self::Broken => "broken",
            Self::Undecided(_) => "undecided",
        }
    }

    pub fn is_met(&self) -> bool {
        matches!(self, Self::Met | Self::Cached | Self::Vouched(_))
    }
}

/// One standing for each condition. Hard ones get their time only if none of the easy ones is broken.
/// One with a script is tried once, as a hard one, but in any case.
pub(crate) fn discharge(
    system: &System,
    conditions: &[Condition],
    shows: &[Show],
    tools: Tools,
) -> Vec<Standing> {
    let run = |chosen: &[usize], patience| {
        let listed = Vec::from_iter(chosen.iter().map(|&at| &conditions[at]));
        Vec::from_iter(chosen.iter().copied().zip(round(system, &listed, shows, tools, patience)))
    };
    let (mut hard, easy): (Vec<usize>, Vec<usize>) =
        (0..conditions.len()).partition(|&at| script_for(shows, &conditions[at].name).is_some());
    let mut standings = BTreeMap::from_iter(run(&easy, GLANCE));
    if standings.values().all(|standing| *standing != Standing::Broken) {
        hard.extend(easy.iter().filter(|at| !standings[at].is_met()));
    }
    let turns = hard.len().div_ceil(tools.threads).max(1) as u32;
    standings
        .extend(run(&hard, tools.budget.remaining().map_or(PATIENCE, |left| left / turns / 2)));
    standings.into_values().collect()
}

pub(crate) fn round(
    system: &System,
    conditions: &[&Condition],
    shows: &[Show],
    tools: Tools,
    patience: Duration,
) -> Vec<Standing> {
    let next = AtomicUsize::new(0);
    let mut by_thread = vec![Vec::new(); tools.threads.min(conditions.len()).max(1)];
    let Ok(()) = in_parallel(&mut by_thread, |found| {
        let mut judge = tools.judge(system, patience);
        let mine = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .take_while(|&at| at < conditions.len());
        let mut decide = |condition: &Condition| match script_for(shows, &condition.name) {
            Some(script) => scripts::standing(system, condition, script, tools, patience),
            None => match judge.decide(condition) {
                Ruling::Met => Standing::Met,
                Ruling::Broken => Standing::Broken,
                Ruling::Undecided(why) => Standing::Undecided(why),
            },
        };
        found.extend(mine.map(|at| (at, remembering(system, conditions[at], tools, &mut decide))));
        Ok::<(), Infallible>(())
    });
    BTreeMap::<usize, Standing>::from_iter(by_thread.into_iter().flatten()).into_values().collect()
}

fn remembering(
    system: &System,
    condition: &Condition,
    tools: Tools,
    decide: impl FnOnce(&Condition) -> Standing,
) -> Standing {
    if condition.open_conclusions(&system.exprs).is_empty() {
        return Standing::Met;
    }
    if tools.cache.is_none() && tools.met.is_empty() {
        return decide(condition);
    }
    let entry = Entry::of(&system.exprs, condition);
    // What a rank has just found is in the cache too, but it is no word of an earlier run.
    if tools.met.contains(&entry.0) {
        return Standing::Met;
    } else if tools.cache.is_some_and(|folder| entry.exists(folder)) {
        return Standing::Cached;
    }
    let standing = decide(condition);
    tools.cache.filter(|_| standing == Standing::Met).inspect(|folder| entry.store(folder));
    standing
}
