//! Deduction, as in STeP (Manna and others, 1994): the user gives the idea of a proof, and solvers check
//! its conditions.
//!
//! Internal to Hence: nothing here is a stable interface.
//!
//! `complete` fills in what a proof leaves unsaid, which may be a whole `abstraction`, the auditor makes its conditions, and `discharge` has
//! them decided. Where one fails, `explain` finds small states that break it, and `strengthen` looks for
//! what an invariant lacks. A condition may have a script instead: `scripts` replays it, and
//! `tactics` turns its steps into rules of the auditor. Of all this only `discharge`, its `cache` and
//! `scripts` must be trusted.

pub mod abstraction;
mod axioms;
mod cache;
mod complete;
mod counter_model;
mod discharge;
mod edges;
mod explain;
mod labels;
pub mod scripts;
pub mod simplify;
mod strengthen;
pub mod tactics;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use hence_audit::proof::{Condition, Context, FiniteCheck, Judge, Misfit, Premises};
use hence_logic::Budget;
use hence_model::system::proof::Proof;
use hence_model::system::{Goal, System};
use hence_solvers::smt::Locator;

pub use axioms::contradiction;
pub use complete::complete;
pub use counter_model::{CounterModel, Element, counter_model};
pub use discharge::{PATIENCE, Standing};
pub use edges::{dead_edges, strays};
pub use explain::{Explanation, explain};
pub use strengthen::{Offer, offer};

/// For a question whose answer only saves the user some work.
pub const GLANCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Tools<'a> {
    pub locator: &'a Locator,
    pub threads: usize,
    /// A folder that remembers which conditions are met.
    pub cache: Option<&'a Path>,
    /// What the ranks of this run have returned from [`share`].
    pub met: &'a BTreeSet<String>,
    pub budget: &'a Budget,
}

/// A proof, and how its conditions stand.
pub struct Attempt {
    pub context: Context,
    /// With nothing left unsaid.
    pub proof: Proof,
    pub conditions: Vec<Condition>,
    /// One for each condition.
    pub standings: Vec<Standing>,
    pub finite_check: Option<FiniteCheck>,
}

/// Says nothing of the lemmas, and does not run the finite check.
pub fn attempt(
    system: &System,
    goal: &Goal,
    proof: &Proof,
    tools: Tools,
) -> Result<Attempt, Misfit> {
    let (context, proof, Premises { conditions, finite_check }) =
        premises(system, goal, proof, tools)?;
    for name in proof.shows.iter().filter_map(|show| show.condition.as_ref()) {
        scripts::condition_named(&conditions, name)?;
    }
    let standings = discharge::discharge(&context.system, &conditions, &proof.shows, tools);
    Ok(Attempt { context, proof, conditions, standings, finite_check })
}

/// Decides the conditions of a proof that are this rank's own, and names those that are met by their content.
pub fn share(
    system: &System,
    goal: &Goal,
    proof: &Proof,
    tools: Tools,
    mut is_own: impl FnMut() -> bool,
) -> Vec<String> {
    let Ok((context, proof, Premises { mut conditions, .. })) =
        premises(system, goal, proof, tools)
    else {
        return Vec::new();
    };
    conditions.retain(|_| is_own());
    let standings = discharge::discharge(&context.system, &conditions, &proof.shows, tools);
    let met = conditions.iter().zip(standings).filter(|it| it.1 == Standing::Met);
    met.map(|it| cache::Entry::of(&context.system.exprs, it.0).0).collect()
}

/// What a proof must show, and the proof with nothing left unsaid.
pub fn premises(
    system: &System,
    goal: &Goal,
    proof: &Proof,
    tools: Tools,
) -> Result<(Context, Proof, Premises), Misfit> {
    let context = Context::new(system, goal, proof)?;
    let proof = complete(&context, proof, tools)?;
    let premises = context.premises(&proof)?;
    Ok((context, proof, premises))
}

impl Attempt {
    /// The conditions that are not known to be met, the broken ones first.
    pub fn unmet(&self) -> Vec<(&Condition, &Standing)> {
        let mut unmet = Vec::from_iter(self.conditions.iter().zip(&self.standings));
        unmet.retain(|(_, standing)| !standing.is_met());
        unmet.sort_by_key(|(_, standing)| **standing != Standing::Broken);
        unmet
    }
}

impl<'a> Tools<'a> {
    pub fn judge(self, system: &'a System, patience: Duration) -> Judge<'a> {
        Judge::new(system, self.locator, self.budget, patience)
    }
}
