//! Carries records that are in the middle of a step to its ends.
//!
//! Most steps are a short line, and finish in place. One that forks or goes on for long is searched
//! depth first, and past some dozens of inner states these are remembered, so that a step with a
//! loop ends and one that can loop for ever is noticed.

use hence_model::{Budget, Reservation, Stop};
use rustc_hash::FxHashMap;

use super::routine::Status;
use super::runner::Runner;
use super::{Events, Records};
use crate::native::Library;

const ADVANCES_IN_PLACE: usize = 16;
const FORGOTTEN_STATES: usize = 64;

enum Task {
    /// Go on with the record on top of the stack.
    Resume(Status),
    /// Everything after this remembered state is done.
    Leave(usize),
}

pub(super) struct Inside<'a> {
    pub budget: &'a Budget,
    tasks: Vec<Task>,
    stack: Records,
    /// A record followed by its status.
    current: Vec<u64>,
    /// Maps inner states to their indices in `on_path`.
    seen: FxHashMap<Box<[u64]>, usize>,
    on_path: Vec<bool>,
    memory: Reservation,
}

impl<'a> Inside<'a> {
    pub fn new(stride: usize, budget: &'a Budget) -> Self {
        Self {
            budget,
            tasks: Vec::new(),
            stack: Records::new(stride),
            current: vec![0; stride + 1],
            seen: FxHashMap::default(),
            on_path: Vec::new(),
            memory: budget.reservation(),
        }
    }

    /// Replaces the records that the last branch made, from `first` on, by settled ones.
    pub fn finish(
        &mut self,
        runner: &mut Runner,
        out: &mut Records,
        first: usize,
    ) -> Result<(), Stop> {
        self.settle(runner, out, first);
        if self.tasks.is_empty() {
            return Ok(());
        }
        let result = self.search(runner, out);
        self.tasks.clear();
        self.stack.clear();
        if !self.on_path.is_empty() {
            self.seen = FxHashMap::default();
            self.on_path.clear();
            self.memory.resize(0)?;
        }
        result
    }

    /// Moves the records that do not settle soon from `out` to the stack.
    #[inline]
    fn settle(&mut self, runner: &mut Runner, out: &mut Records, first: usize) {
        runner.context.events.remove(Events::UNFINISHED);
        for index in (first..out.len()).rev() {
            let mut status = Status::decode(runner.statuses[index - first]);
            for _ in 0..ADVANCES_IN_PLACE {
                let Status::Advance(point) = status else { break };
                status = runner.advance(point, out.get_mut(index));
            }
            if let Status::Advance(_) | Status::Branch(_) = status {
                self.stack.push(out.get(index));
                self.tasks.push(Task::Resume(status));
            }
            if status != Status::Settled {
                out.swap_remove(index);
            }
        }
    }

    fn search(&mut self, runner: &mut Runner, out: &mut Records) -> Result<(), Stop> {
        let stride = self.stack.stride();
        let mut visited = 0;
        while let Some(task) = self.tasks.pop() {
            let status = match task {
                Task::Resume(status) => status,
                Task::Leave(index) => {
                    self.on_path[index] = false;
                    continue;
                }
            };
            let top = self.stack.len() - 1;
            self.current[..stride].copy_from_slice(self.stack.get(top));
            self.current[stride] = status.encode();
            self.stack.truncate(top);
            visited += 1;
            let is_long = visited > FORGOTTEN_STATES || matches!(status, Status::Advance(_));
            if is_long && !self.remember(runner, visited)? {
                continue;
            }
            let (record, first) = (&self.current[..stride], out.len());
            if let Status::Branch(point) = status {
                runner.context.events.remove(Events::ENABLED);
                runner.branch(Library::brancher(runner.machine, point), record, out);
                let blocked = !runner.context.events.contains(Events::ENABLED);
                runner.context.events.insert(Events::ENABLED);
                let (network, point) =
                    (&runner.machine.network, runner.machine.network.point(point));
                if blocked && point.indivisible {
                    runner.context.events |= Events::FAULTED;
                } else if blocked && point.slot < network.processes() {
                    out.push(record);
                }
                if !runner.context.events.contains(Events::UNFINISHED) {
                    continue;
                }
            } else {
                out.push(record);
                runner.statuses[0] = status.encode();
            }
            self.settle(runner, out, first);
        }
        Ok(())
    }

    /// Returns whether the current inner state is new.
    fn remember(&mut self, runner: &mut Runner, visited: usize) -> Result<bool, Stop> {
        if visited.is_multiple_of(64) {
            self.budget.poll()?;
            // The map, the stack and the results may each hold a copy of every state.
            self.memory.resize(self.on_path.len() * (32 * self.current.len() + 96))?;
        }
        if let Some(&index) = self.seen.get(&self.current[..]) {
            if self.on_path[index] {
                runner.context.events |= Events::DIVERGED;
            }
            return Ok(false);
        }
        self.seen.insert(self.current.as_slice().into(), self.on_path.len());
        self.tasks.push(Task::Leave(self.on_path.len()));
        self.on_path.push(true);
        Ok(true)
    }
}
