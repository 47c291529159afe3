//! Whole steps, and what formulas and observers make of the settled states between them.

use std::collections::HashSet;

use hence_logic::{Span, Term};

use super::execute::Execution;
use super::query::Frame;
use super::{Fault, FaultKind, Interpreter, Move, Process, State};
use crate::{Mark, Task, TemplateId, Unit};

/// A way from one settled state to the next.
#[derive(Clone, Debug)]
pub struct Step {
    pub moves: Vec<Move>,
    pub target: State,
}

/// What an observer does in one state.
#[derive(Clone, Debug, Default)]
pub struct Observed {
    /// Where it can be after its step.
    pub next: Vec<Process>,
    /// An edge by which it fails an assertion, has a run-time error, or reaches its end.
    pub violation: Option<Span>,
}

impl Interpreter<'_> {
    /// The steps that can be completed from a settled state: for each first move, one way to each
    /// state that it can lead to.
    pub fn steps(&self, state: &State) -> Vec<Step> {
        let mut steps = Vec::new();
        for first in self.moves(state) {
            // A tree of the states inside the step, each with its parent and the move from there.
            let mut tree: Vec<(State, Option<usize>, Move)> = Vec::new();
            let mut seen = HashSet::new();
            tree.extend(self.apply(state, first).map(|effect| (effect.state, None, first)));
            let mut at = 0;
            while let Some((here, ..)) = tree.get(at).cloned() {
                if here.control.is_none() {
                    let path = std::iter::successors(Some(at), |&node| tree[node].1);
                    let mut moves: Vec<Move> = path.map(|node| tree[node].2).collect();
                    moves.reverse();
                    steps.push(Step { moves, target: here });
                } else {
                    for next in self.moves(&here) {
                        if let Ok(effect) = self.apply(&here, next)
                            && seen.insert(effect.state.clone())
                        {
                            tree.push((effect.state, Some(at), next));
                        }
                    }
                }
                at += 1;
            }
        }
        steps
    }

    /// Whether the run ends in this settled state.
    pub fn is_halted(&self, state: &State) -> bool {
        self.steps(state).is_empty()
    }

    /// The tasks that are enabled in a settled state, in order.
    pub fn enabled_tasks(&self, state: &State, unit: Unit) -> Vec<Task> {
        let mut tasks: Vec<Task> = self
            .steps(state)
            .iter()
            .map(|step| self.task(state, step.moves[0].actor, unit))
            .collect();
        tasks.dedup();
        tasks
    }

    /// The truth of a formula's atom in a settled state, of which `halted` is [`Self::is_halted`].
    pub fn holds(&self, state: &State, halted: bool, atom: Term) -> Result<bool, FaultKind> {
        Frame { timeout: self.times_out(state), halted, ..self.frame(state) }.test(atom)
    }

    /// An observer as it starts, given the initial state.
    pub fn observer(&self, initial: &State, id: TemplateId) -> Result<Process, Fault> {
        let template = self.program.template(id);
        let mut execution = self.execution(initial.clone());
        execution.observer = vec![0; template.locals.size];
        execution
            .run(None, &[], &template.locals.setup)
            .map_err(|kind| Fault { kind, span: Some(template.span) })?;
        Ok(Process {
            template: id,
            location: template.start,
            priority: 1,
            locals: execution.observer,
        })
    }

    /// The step of an observer in a settled state, of which `halted` is [`Self::is_halted`].
    /// An observer that blocks while it keeps control has no step that way.
    pub fn observe(&self, state: &State, halted: bool, observer: &Process) -> Observed {
        let mut execution =
            Execution { timeout: self.times_out(state), halted, ..self.execution(state.clone()) };
        let mut observed = Observed::default();
        if self.location(observer).marks.contains(&Mark::End) {
            observed.violation = Some(self.location(observer).span);
        }
        let mut seen = HashSet::new();
        let mut pending = vec![observer.clone()];
        while let Some(here) = pending.pop() {
            let location = self.location(&here);
            let mut first = None;
            for (index, edge) in location.edges.iter().enumerate() {
                execution.observer.clone_from(&here.locals);
                let guard = execution.frame(None, &[]).test(edge.guard);
                if first.is_some_and(|first| first < edge.yields_to) || guard == Ok(false) {
                    continue;
                }
                first.get_or_insert(index);
                execution.failed = false;
                let result = guard.and_then(|_| execution.run(None, &[], &edge.body));
                let next =
                    Process { location: edge.target, locals: execution.observer.clone(), ..here };
                let target = self.location(&next);
                if result.is_err() || execution.failed || target.marks.contains(&Mark::End) {
                    observed.violation.get_or_insert(edge.span);
                } else if !edge.keeps_control && !target.indivisible {
                    observed.next.push(next);
                } else if seen.insert(next.clone()) {
                    pending.push(next);
                }
            }
            if location.indivisible && first.is_none() {
                observed.violation.get_or_insert(location.span);
            }
        }
        observed
    }
}
