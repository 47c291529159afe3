//! The successors of a packed state.

mod events;
mod explain;
mod inside;
mod interpret;
mod records;
mod routine;
mod runner;

use hence_model::{Budget, Stop};

use crate::Machine;
use crate::native::{Brancher, Library};
use crate::network::{PointId, Watcher};
use crate::reduce::Offer;
pub use events::Events;
pub use explain::Goal;
use inside::Inside;
pub(crate) use interpret::View;
pub use records::Records;
pub(crate) use routine::{Context, Kind, Status};
pub(crate) use runner::Runner;

/// One thread's way to run a [`Machine`]. The records that it is given have no notes on a step.
pub struct Stepper<'a> {
    runner: Runner<'a>,
    inside: Inside<'a>,
    scratch: Records,
    /// By process, for the state that is being expanded.
    branchers: Vec<Brancher<'a>>,
    offers: Vec<Offer>,
}

impl<'a> Stepper<'a> {
    pub(crate) fn new(machine: &'a Machine, budget: &'a Budget) -> Self {
        let stride = machine.layout.stride;
        Self {
            runner: Runner::new(machine),
            inside: Inside::new(stride, budget),
            scratch: Records::new(stride),
            branchers: vec![
                Library::brancher(machine, PointId::new(0));
                machine.network.processes()
            ],
            offers: Vec::new(),
        }
    }

    /// Appends the settled states that one step leads to, some perhaps more than once.
    pub fn successors(&mut self, state: &[u64], out: &mut Records) -> Result<Events, Stop> {
        self.look_up(state);
        for slot in 0..self.branchers.len() {
            self.expand(self.branchers[slot], state, out)?;
        }
        if !self.runner.context.events.contains(Events::ENABLED) {
            self.time_out(state, out)?;
        }
        Ok(self.runner.context.events)
    }

    #[inline]
    fn look_up(&mut self, state: &[u64]) {
        let machine = self.runner.machine;
        self.begin(Events::empty(), false);
        for (slot, brancher) in self.branchers.iter_mut().enumerate() {
            *brancher = Library::brancher(machine, machine.layout.point(slot, state));
        }
    }

    /// Like [`Self::successors`], but may append only those of a stubborn set, and says so then.
    /// The search must see to it that no process is put off for ever.
    pub fn some_successors(&mut self, state: &[u64], out: &mut Records) -> Result<Events, Stop> {
        let machine = self.runner.machine;
        let Some(stubborn) = &machine.stubborn else { return self.successors(state, out) };
        let first = out.len();
        self.look_up(state);
        self.offers.clear();
        let mut any_enabled = Events::empty();
        for slot in 0..self.branchers.len() {
            let before = out.len();
            self.expand(self.branchers[slot], state, out)?;
            let enabled = self.runner.context.events & Events::ENABLED;
            self.runner.context.events -= enabled;
            any_enabled |= enabled;
            let point = self.branchers[slot].point;
            self.offers.push(Offer {
                point,
                is_enabled: !enabled.is_empty(),
                successors: out.len() - before,
            });
        }
        self.runner.context.events |= any_enabled;
        if any_enabled.is_empty() {
            self.time_out(state, out)?;
        } else if let Some(members) = stubborn.choose(&self.offers, &machine.layout, state) {
            let (mut from, mut to) = (first, first);
            for (slot, offer) in self.offers.iter().enumerate() {
                if members >> slot & 1 == 1 {
                    out.copy_within(from..from + offer.successors, to);
                    to += offer.successors;
                }
                from += offer.successors;
            }
            out.truncate(to);
            self.runner.context.events |= Events::REDUCED;
        }
        Ok(self.runner.context.events)
    }

    #[cold]
    fn time_out(&mut self, state: &[u64], out: &mut Records) -> Result<(), Stop> {
        self.runner.context.events |= Events::TIMEOUT;
        if self.runner.machine.has_timeout {
            for slot in 0..self.branchers.len() {
                self.runner.context.timeout = 1;
                self.expand(self.branchers[slot], state, out)?;
            }
        }
        let events = self.runner.context.events;
        self.runner.context.timeout = 0;
        if !events.contains(Events::ENABLED)
            && self.ask(Watcher::Judge, state).contains(Events::ENABLED)
        {
            self.runner.context.events = events | Events::DEADLOCK;
        }
        Ok(())
    }

    /// Appends the record with the observer in each place where it can be after its step.
    /// `events` come from [`Self::successors`] of this state, and `halted` says that it had none.
    pub fn observe(
        &mut self,
        state: &[u64],
        events: Events,
        halted: bool,
        out: &mut Records,
    ) -> Result<Events, Stop> {
        self.begin(events, halted);
        self.expand(self.brancher(Watcher::Observer, state), state, out)?;
        Ok(self.runner.context.events.of_watcher())
    }

    /// Writes the labels of a state, given the same as [`Self::observe`].
    pub fn label(
        &mut self,
        state: &[u64],
        events: Events,
        halted: bool,
        labels: &mut [u64],
    ) -> Events {
        self.begin(events, halted);
        let events = self.ask(Watcher::Labeller, state);
        if !self.scratch.is_empty() {
            labels.copy_from_slice(&self.scratch.get(0)[self.runner.machine.layout.labels.clone()]);
        }
        events.of_watcher()
    }

    #[inline]
    fn brancher(&self, watcher: Watcher, state: &[u64]) -> Brancher<'a> {
        let machine = self.runner.machine;
        Library::brancher(machine, machine.layout.point(machine.network.watcher(watcher), state))
    }

    /// Runs a watcher whose steps are single commands, into `scratch`.
    fn ask(&mut self, watcher: Watcher, state: &[u64]) -> Events {
        self.scratch.clear();
        self.runner.branch(self.brancher(watcher, state), state, &mut self.scratch);
        self.runner.context.events
    }

    #[inline]
    fn begin(&mut self, earlier: Events, halted: bool) {
        let timeout = earlier.contains(Events::TIMEOUT).into();
        self.runner.context =
            Context { events: Events::empty(), timeout, halted: halted.into(), starts: 1 };
    }

    /// The steps that one slot starts.
    #[inline(always)]
    fn expand(&mut self, brancher: Brancher, state: &[u64], out: &mut Records) -> Result<(), Stop> {
        let first = out.len();
        self.runner.branch(brancher, state, out);
        if self.runner.context.events.contains(Events::UNFINISHED) {
            self.finish(brancher.point, out, first)
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    fn finish(&mut self, start: PointId, out: &mut Records, first: usize) -> Result<(), Stop> {
        let context = &mut self.runner.context;
        context.starts = 0;
        // A watcher sees one state throughout its step.
        if context.timeout != 0
            && self.runner.machine.network.point(start).slot < self.branchers.len()
        {
            context.timeout = 0;
        }
        self.inside.finish(&mut self.runner, out, first)?;
        self.runner.context.starts = 1;
        Ok(())
    }
}
