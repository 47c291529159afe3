//! The way back from a packed step to the moves of the program.

use hence_model::{Move, Stop};
use rustc_hash::FxHashSet;

use super::routine::Status;
use super::{Events, Stepper};
use crate::network::{Command, PointId};

/// Which step to look for.
#[derive(Clone, Copy)]
pub enum Goal<'a> {
    /// One that ends in a record that passes this test.
    Reach(&'a dyn Fn(&[u64]) -> bool),
    /// One that causes any of these events, as far as the command that does.
    Cause(Events),
}

/// A state inside the step.
struct Inner<'a> {
    record: Vec<u64>,
    point: PointId,
    /// The inner state before, and the command from there.
    way: Option<(usize, &'a Command)>,
}

impl<'a> Stepper<'a> {
    /// The moves of a step from `state` that meets the goal, by as few commands as any.
    pub fn explain(&mut self, state: &[u64], goal: Goal) -> Result<Option<Vec<Move>>, Stop> {
        let machine = self.runner.machine;
        let start = |slot| Inner {
            record: state.to_vec(),
            point: machine.layout.point(slot, state),
            way: None,
        };
        let mut tree: Vec<Inner> = (0..machine.network.processes()).map(start).collect();
        self.begin(Events::empty(), false);
        let runner = &mut self.runner;
        let timeout = tree.iter().all(|root| {
            runner.interpreter.enabled(root.point, state, &mut runner.context).is_empty()
        });
        let meets = |settled: Option<&[u64]>, events: Events| match goal {
            Goal::Reach(test) => settled.is_some_and(test),
            Goal::Cause(wanted) => events.intersects(wanted),
        };
        let moves = |tree: &[Inner<'a>], last: Option<(usize, &'a Command)>| {
            let commands: Vec<_> =
                std::iter::successors(last, |&(before, _)| tree[before].way).collect();
            let crossings = commands.into_iter().rev().flat_map(|(_, command)| &command.moves);
            Some(crossings.map(|&crossing| machine.network.as_move(crossing)).collect())
        };

        let mut seen = FxHashSet::default();
        let mut memory = self.inside.budget.reservation();
        let mut at = 0;
        while let Some(&Inner { point, way, .. }) = tree.get(at) {
            if at % 256 == 255 {
                self.inside.budget.poll()?;
                memory.resize(tree.len() * (16 * state.len() + 160))?;
            }
            let source = std::mem::take(&mut tree[at].record);
            (runner.context.starts, runner.context.timeout) =
                (way.is_none().into(), (way.is_none() && timeout).into());
            let enabled = runner.interpreter.enabled(point, &source, &mut runner.context);
            let point = machine.network.point(point);
            let blocked = way.is_some() && enabled.is_empty();
            if blocked
                && if point.indivisible {
                    meets(None, Events::FAULTED)
                } else {
                    meets(Some(&source), Events::empty())
                }
            {
                return Ok(moves(&tree, way));
            }
            for command in enabled.into_iter().map(|index| &point.commands[index]) {
                let (mut record, way) = (source.clone(), Some((at, command)));
                runner.context.events = Events::empty();
                let status = runner.interpreter.execute(command, &mut record, &mut runner.context);
                if meets((status == Status::Settled).then_some(&record), runner.context.events) {
                    return Ok(moves(&tree, way));
                }
                if let Status::Advance(point) = status
                    && seen.insert((point, record.clone()))
                {
                    tree.push(Inner { record, point, way });
                }
            }
            at += 1;
        }
        Ok(None)
    }
}
