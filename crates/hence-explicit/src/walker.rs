//! The graph that searches walk, one record at a time: the settled states of the program, paired
//! with the places of the observer if there is one.
//!
//! The observer moves on the state that the program leaves, and a program that has halted stays.

use std::ops::Range;

use hence_compile::{Events, Goal, Layout, Records, Stepper};
use hence_model::{Stop, Trace};

use crate::search::{FATAL, Halt, Report, Search, Witness};

/// How many states [`Walker::soon_expands_fully`] expands along one path, and along all. More would
/// cost more time than the states that it saves.
const LOOK_AHEAD: usize = 32;
const LOOK_AROUND: usize = 1;

pub struct Walker<'a> {
    search: Search<'a>,
    pub layout: &'a Layout,
    stepper: Stepper<'a>,
    /// After [`Self::expand`], where the observer can be next.
    pub places: Records,
    /// After [`Self::expand`], the labels of the state and then the tasks that are enabled there.
    pub mark: Vec<u64>,
    steps: Records,
    pending: Records,
    current: Vec<u64>,
}

impl<'a> Walker<'a> {
    pub fn new(search: Search<'a>) -> Self {
        let layout = search.machine.layout();
        Self {
            search,
            layout,
            stepper: search.machine.stepper(search.budget),
            places: Records::new(layout.stride),
            mark: vec![0; layout.labels.len() + layout.started.len()],
            steps: Records::new(layout.stride),
            pending: Records::new(layout.stride),
            current: vec![0; layout.stride],
        }
    }

    /// The words of a record that say which node it is.
    pub fn identity(&self) -> Range<usize> {
        0..self.layout.observer.end
    }

    /// Appends the successors of the program, or none if the observer cannot follow. With `reduce`,
    /// perhaps only those of a stubborn set.
    #[inline]
    pub fn expand(
        &mut self,
        node: &[u64],
        reduce: bool,
        out: &mut Records,
    ) -> Result<Events, Stop> {
        let first = out.len();
        let events = if reduce {
            self.stepper.some_successors(node, out)?
        } else {
            self.stepper.successors(node, out)?
        };
        if self.layout.observer.is_empty() {
            Ok(events)
        } else {
            self.watch(node, events, out, first)
        }
    }

    fn watch(
        &mut self,
        node: &[u64],
        events: Events,
        out: &mut Records,
        first: usize,
    ) -> Result<Events, Stop> {
        let halted = out.len() == first;
        self.places.clear();
        let (labels, enabled) = self.mark.split_at_mut(self.layout.labels.len());
        let seen = self.stepper.observe(node, events, halted, &mut self.places)?
            | self.stepper.label(node, events, halted, labels);
        for (word, enabled) in self.layout.started.clone().zip(enabled) {
            *enabled = (first..out.len()).fold(0, |all, step| all | out.get(step)[word]);
        }
        if self.search.is_raised && events.contains(Events::FAULTED) {
            // The step that was left out may be any task's.
            self.mark[self.layout.labels.len()..].fill(u64::MAX);
        }
        if self.places.is_empty() {
            out.truncate(first);
        } else if halted && !self.search.is_raised {
            out.push(node);
        }
        // To loop for ever inside the only steps there are looks the same as to halt.
        Ok(if halted { events - Events::DIVERGED } else { events } | seen)
    }

    /// Appends the successors of a node, each with the notes on its step.
    pub fn successors(&mut self, node: &[u64], out: &mut Records) -> Result<Events, Stop> {
        self.paired(out, |this, steps| this.expand(node, false, steps))
    }

    /// The same, but perhaps only those of a stubborn set. The proviso is that of [`breadth`](crate::breadth), with
    /// states in the order of their words rather than their numbers, so it depends on nothing but the node.
    pub fn ample_successors(&mut self, node: &[u64], out: &mut Records) -> Result<Events, Stop> {
        let (state, is_observed) = (self.layout.state, !self.layout.observer.is_empty());
        self.paired(out, |this, steps| {
            let first = steps.len();
            let events = this.expand(node, true, steps)?;
            let rises = |step: &&[u64]| step[..state].iter().rev().gt(node[..state].iter().rev());
            let own = || steps.iter().skip(first);
            if events.contains(Events::REDUCED)
                && (is_observed || !own().any(|it| rises(&it)))
                && !this.soon_expands_fully(own().filter(|it| !rises(it)), is_observed)?
            {
                steps.truncate(first);
                this.expand(node, false, steps)?;
            }
            Ok(events)
        })
    }

    /// Appends each step that `expand` gives, with each place of the observer.
    #[inline]
    fn paired(
        &mut self,
        out: &mut Records,
        expand: impl FnOnce(&mut Self, &mut Records) -> Result<Events, Stop>,
    ) -> Result<Events, Stop> {
        let observer = self.layout.observer.clone();
        if observer.is_empty() {
            return expand(self, out);
        }
        let mut steps = std::mem::replace(&mut self.steps, Records::new(0));
        steps.clear();
        let events = expand(self, &mut steps);
        for (place, step) in
            self.places.iter().flat_map(|place| steps.iter().map(move |step| (place, step)))
        {
            out.push(step);
            out.get_mut(out.len() - 1)[observer.clone()].copy_from_slice(&place[observer.clone()]);
        }
        self.steps = steps;
        events
    }

    /// Whether a few reduced steps lead from `starts` to a state where nothing can be left out: on
    /// the first path, or on `every_path`.
    pub fn soon_expands_fully<'r>(
        &mut self,
        starts: impl Iterator<Item = &'r [u64]>,
        every_path: bool,
    ) -> Result<bool, Stop> {
        let (pending, current) = (&mut self.pending, &mut self.current);
        pending.clear();
        starts.for_each(|start| pending.push(start));
        for _ in 0..if every_path { LOOK_AROUND } else { LOOK_AHEAD } {
            let Some(last) = pending.len().checked_sub(1) else { return Ok(true) };
            current.copy_from_slice(pending.get(last));
            let kept = if every_path { last } else { 0 };
            pending.truncate(kept);
            if !self.stepper.some_successors(current, pending)?.contains(Events::REDUCED) {
                pending.truncate(kept);
            }
        }
        Ok(pending.is_empty())
    }

    /// A record as the source of steps.
    pub fn without_notes(&self, record: &[u64]) -> Vec<u64> {
        let mut node = record[self.identity()].to_vec();
        node.resize(self.layout.stride, 0);
        node
    }

    /// The trace along a path of records. Where a record notes tasks, its step is one with those.
    fn trace(&mut self, path: &[Vec<u64>]) -> Result<Trace, Halt> {
        let (state, taken) = (0..self.layout.state, self.layout.taken.clone());
        let mut trace = Trace::default();
        for pair in path.windows(2) {
            let (source, target) = (self.without_notes(&pair[0]), &pair[1]);
            let any_tasks = target[taken.clone()].iter().all(|&word| word == 0);
            let same = |record: &[u64], words: &Range<usize>| {
                record[words.clone()] == target[words.clone()]
            };
            let arrives =
                |record: &[u64]| same(record, &state) && (any_tasks || same(record, &taken));
            match self.stepper.explain(&source, Goal::Reach(&arrives))? {
                Some(step) => trace.moves.extend(step),
                // Only the observer goes on, after the run has ended.
                None if same(&source, &state) => trace.loop_start = Some(trace.moves.len()),
                None => return Err(Halt::internal("a stored step cannot be taken again")),
            }
        }
        Ok(trace)
    }

    /// The trace to the end of a path, and on to one of `events` if they happen in a step.
    fn trace_to(&mut self, path: &[Vec<u64>], events: Events) -> Result<Trace, Halt> {
        let mut trace = self.trace(path)?;
        let in_step =
            events & (Events::FAILED | Events::FAULTED | Events::OUTGROWN | Events::ALARMS);
        if !in_step.is_empty() {
            let step = self
                .stepper
                .explain(&self.without_notes(&path[path.len() - 1]), Goal::Cause(in_step))?;
            trace
                .moves
                .extend(step.ok_or(Halt::internal("a step that failed does not fail again"))?);
        }
        Ok(trace)
    }

    /// The events that [`Self::report`] would make something of.
    pub fn unreported(&self, report: &Report) -> Events {
        let open = self
            .search
            .goals
            .iter()
            .zip(&report.witnesses)
            .filter(|(_, witness)| witness.is_none());
        let wants_fault = report.fault.is_none() && !self.search.is_raised;
        let fault = if wants_fault { Events::FAULTED } else { Events::empty() };
        open.fold(FATAL | fault, |all, (&goal, _)| all | goal)
    }

    /// Enters the events at the end of a path in the report.
    pub fn report(
        &mut self,
        report: &mut Report,
        path: &[Vec<u64>],
        events: Events,
        shortest: bool,
    ) -> Result<(), Halt> {
        if events.contains(Events::OVERFLOWED) {
            return Err(Halt::internal("a value does not fit the range that was inferred for it"));
        } else if events.contains(Events::CIRCULAR) {
            return Err(Halt::Refused(
                "whether a process is enabled depends on itself; `enabled` must not go in circles"
                    .into(),
            ));
        } else if events.contains(Events::OUTGROWN) {
            return Err(Halt::Outgrown(self.trace_to(path, Events::OUTGROWN)?.moves));
        }
        if (events & self.unreported(report)).contains(Events::FAULTED) && report.fault.is_none() {
            report.fault = Some(self.trace_to(path, Events::FAULTED)?.moves);
        }
        for (&goal, witness) in self.search.goals.iter().zip(&mut report.witnesses) {
            if witness.is_none() && goal.intersects(events) {
                let trace = self.trace_to(path, goal & events)?;
                *witness = Some(Witness { trace, shortest });
            }
        }
        Ok(())
    }

    /// A lasso, given a path to a node and a path from there back to it.
    pub fn lasso(&mut self, stem: &[Vec<u64>], cycle: &[Vec<u64>]) -> Result<Witness, Halt> {
        let mut moves = self.trace(stem)?.moves;
        let loop_start = Some(moves.len());
        moves.extend(self.trace(cycle)?.moves);
        Ok(Witness { trace: Trace { moves, loop_start }, shortest: false })
    }
}
