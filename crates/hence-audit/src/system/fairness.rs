//! Whether a loop is just and compassionate.

use std::collections::BTreeSet;

use hence_logic::fol::Expr;
use hence_model::Strength;
use hence_model::system::{Command, Path, System};

use super::Refusal;
use super::replay::{Frame, Replay};

/// For each family, and each task that no step of the loop belongs to, what the loop has shown of it.
pub(super) struct Fairness(Vec<Watch>);

#[derive(Default)]
struct Watch {
    task: usize,
    /// Stands for any task of a family.
    index: Vec<Expr>,
    commands: Vec<Command>,
    /// For the states of the loop, the facts that the task is enabled.
    enabled: BTreeSet<Expr>,
    /// For its steps, the facts that a transition of the task has the same effect.
    taken: BTreeSet<Expr>,
}

impl Fairness {
    pub fn new(system: &System, path: &Path, stem: usize) -> Self {
        let Some(looping) = path.steps.get(stem..) else { return Self(Vec::new()) };
        let served: BTreeSet<usize> =
            looping.iter().filter_map(|step| system.transitions.get(step.command)?.task).collect();
        let exprs = &system.exprs;
        let watch = |task| {
            let index =
                Vec::from_iter(system.indices_of(task).iter().map(|it| exprs.copy(it.symbol)));
            let commands = system.commands_of(task).map(|it| it.with_chosen(exprs, 0, &index));
            Watch { task, commands: commands.collect(), index, ..Watch::default() }
        };
        let is_in_doubt = |task: &usize| !served.contains(task) || system.tasks[*task].indices > 0;
        Self((0..system.tasks.len()).filter(is_in_doubt).map(watch).collect())
    }

    pub fn observe(&mut self, replay: &Replay, frame: &Frame, next: &Frame) {
        let exprs = &replay.system.exprs;
        for watch in &mut self.0 {
            let can_take = |target| {
                exprs.or(watch.commands.iter().map(|it| replay.can_take(it, frame, target)))
            };
            let enabled = can_take(None);
            if enabled != Expr::FALSE {
                watch.taken.insert(can_take(Some(next)));
            }
            watch.enabled.insert(enabled);
        }
    }

    pub fn require(self, replay: &mut Replay) -> Result<(), Refusal> {
        let (exprs, tasks) = (&replay.system.exprs, &replay.system.tasks);
        for Watch { task, index, enabled, taken, .. } in self.0 {
            let is_owed = match tasks[task].strength {
                Strength::Weak => exprs.and(enabled),
                Strength::Strong => exprs.or(enabled),
            };
            let is_fair = exprs.forall(&index, exprs.implies(is_owed, exprs.or(taken)));
            replay.require(is_fair, Refusal::Unfair(tasks[task].name.clone()))?;
        }
        Ok(())
    }
}
