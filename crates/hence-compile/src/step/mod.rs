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
use crate::network::Watcher;
use crate::reduce::Offer;
pub use events::Events;
pub use explain::Goal;
use inside::Inside;
pub(crate) use interpret::View;
pub use records::Records;
pub(crate) use routine::{Context, Kind, Status};
use runner::Runner;

/// One thread's way to run a [`Machine`]. The records that it is given have no notes on a step.
pub struct Stepper<'a> {
    runner: Runner<'a>,
    inside: Inside<'a>,
    scratch: Records,
    offers: Vec<Offer>,
}

impl<'a> Stepper<'a> {
    pub(crate) fn new(machine: &'a Machine, budget: &'a Budget) -> Self {
        let stride = machine.layout.stride;
        Self {
            runner: Runner::new(machine),
            inside: Inside::new(stride, budget),
            scratch: Records::new(stride),
            offers: Vec::new(),
        }
    }

    /// Appends the settled states that one step leads to, some perhaps more than once.
    pub fn successors(&mut self, state: &[u64], out: &mut Records) -> Result<Events, Stop> {
        let processes = self.runner.machine.network.processes();
        self.begin(Events::empty(), false);
        for slot in 0..processes {
            self.expand(slot, state, out)?;
        }
        if !self.runner.context.events.contains(Events::ENABLED) {
            self.time_out(state, out)?;
        }
        Ok(self.runner.context.events)
    }

    /// Like [`Self::successors`], but may append only those of a stubborn set, and says so then.
    /// The search must see to it that no process is put off for ever.
    pub fn some_successors(&mut self, state: &[u64], out: &mut Records) -> Result<Events, Stop> {
        let machine = self.runner.machine;
        let Some(stubborn) = &machine.stubborn else { return self.successors(state, out) };
        let first = out.len();
        self.begin(Events::empty(), false);
        self.offers.clear();
        let mut any_enabled = Events::empty();
        for slot in 0..machine.network.processes() {
            let before = out.len();
            self.expand(slot, state, out)?;
            let enabled = self.runner.context.events & Events::ENABLED;
            self.runner.context.events -= enabled;
            any_enabled |= enabled;
            let point = machine.layout.point(slot, state);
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
            for slot in 0..self.runner.machine.network.processes() {
                self.runner.context.timeout = 1;
                self.expand(slot, state, out)?;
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
        self.expand(self.runner.machine.network.watcher(Watcher::Observer), state, out)?;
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

    /// Runs a watcher that has a single point, into `scratch`.
    fn ask(&mut self, watcher: Watcher, state: &[u64]) -> Events {
        let machine = self.runner.machine;
        self.scratch.clear();
        self.runner.branch(
            machine.network.slots[machine.network.watcher(watcher)].initial,
            state,
            &mut self.scratch,
        );
        self.runner.context.events
    }

    #[inline]
    fn begin(&mut self, earlier: Events, halted: bool) {
        let timeout = earlier.contains(Events::TIMEOUT).into();
        self.runner.context =
            Context { events: Events::empty(), timeout, halted: halted.into(), starts: 1 };
    }

    /// The steps that one slot starts.
    #[inline]
    fn expand(&mut self, slot: usize, state: &[u64], out: &mut Records) -> Result<(), Stop> {
        let first = out.len();
        self.runner.branch(self.runner.machine.layout.point(slot, state), state, out);
        if self.runner.context.events.contains(Events::UNFINISHED) {
            let context = &mut self.runner.context;
            context.starts = 0;
            // A watcher sees one state throughout its step.
            if slot < self.runner.machine.network.processes() {
                context.timeout = 0;
            }
            self.inside.finish(&mut self.runner, out, first)?;
            self.runner.context.starts = 1;
        }
        Ok(())
    }
}
