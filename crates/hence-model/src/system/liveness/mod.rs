//! Temporal claims, reduced in two stages to questions that are easier to ask.
//!
//! 1. The [`Product`] of a system and the symbolic tableau of a claim (`tableau`, `tasks`) has a just
//!    run exactly if the claim has a counterexample.
//! 2. A [`Method`] makes of that a system with a failure (`safety`, `sweeps`). If no path leads to the failure,
//!    the product has no just run. A [`Recurrence`] shows that it has one.
//!
//! Each stage only adds variables, choices and guards, after those that are there. Commands keep
//! their numbers, so the way back for a path is to forget the choices that were added.
//!
//! The auditor trusts these constructions, and saved certificates name the variables that they add.
//! So to change what one of them builds is to change the format of evidence.

mod monitor;
mod recurrence;
mod safety;
mod sweeps;
mod tableau;
mod tasks;

use hence_logic::Formula;
use hence_logic::fol::Expr;

use super::{Command, End, Path, Step, System};
use monitor::Monitor;
pub use recurrence::{Recurrence, Round};
pub use safety::{MOST_ROUNDS, Method, Ranking, Reduced};
use sweeps::Duty;

#[derive(Clone, Debug)]
pub struct Product {
    /// Has no tasks, assumptions or goals.
    pub system: System,
    /// Conditions on its variables. A run is *just* if each is true again and again. There may be
    /// none, and then every run is just.
    pub justice: Vec<Expr>,
    /// If not, a just run may be unfair to some tasks of a family.
    pub is_exact: bool,
    /// The fairness of tasks, where that is left to [`Method::Sweeps`].
    duties: Vec<Duty>,
}

impl Product {
    /// Its just runs are the fair runs of `system` that satisfy the assumptions and falsify `claim`.
    /// With `Formula::Constant(false)` they are all the runs that count.
    pub fn of(system: &System, claim: &Formula<Expr>) -> Self {
        let mut monitor = Monitor::new(system);
        let (justice, is_exact) = tasks::justice(&mut monitor);
        Self { is_exact, ..Self::with_tableau(monitor, justice, claim) }
    }

    /// The one that `method` is to reduce.
    pub fn for_method(system: &System, claim: &Formula<Expr>, method: &Method) -> Self {
        let Method::Sweeps { .. } = method else { return Self::of(system, claim) };
        let mut monitor = Monitor::new(system);
        let duties = sweeps::duties(&mut monitor, claim);
        Self { duties, ..Self::with_tableau(monitor, Vec::new(), claim) }
    }

    fn with_tableau(mut monitor: Monitor, mut justice: Vec<Expr>, claim: &Formula<Expr>) -> Self {
        let wanted = monitor.base.assumptions.iter().map(|it| (it, true)).chain([(claim, false)]);
        justice.extend(tableau::justice(&mut monitor, wanted));
        let mut seen = rustc_hash::FxHashSet::default();
        justice.retain(|&condition| condition != Expr::TRUE && seen.insert(condition));
        Self { system: monitor.finish(), justice, is_exact: false, duties: Vec::new() }
    }
}

impl System {
    /// The lasso of this system that a path of its [`Product`] stands for, if the steps after the
    /// first `stem` are a just loop there.
    pub fn lasso(&self, start: &Step, steps: &[Step], stem: usize) -> Path {
        let own = |step: &Step, command: &Command| Step {
            command: step.command,
            choices: step.choices[..command.choices.len()].to_vec(),
        };
        let steps = steps.iter().map(|step| own(step, &self.transitions[step.command].command));
        let start = own(start, &self.starts[start.command]);
        Path { start, steps: steps.collect(), end: End::Loop(stem) }
    }
}
