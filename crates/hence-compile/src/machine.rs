//! A program ready to run: what all threads of a search share.

use std::fmt;
use std::sync::atomic::AtomicU8;

use hence_model::{Budget, LocationId, Program, Stop};

use crate::flatten::flatten;
use crate::native::Library;
use crate::network::{Network, Read, Watcher};
use crate::reduce::{Reductions, Stubborn, reduce};
use crate::{Error, Layout, Population, Records, Settings, Stepper, optimise};

const MOST_NODES: usize = 10_000_000;
const TRIAL_STEPS: u32 = 1000;
const LEAST_SPARED: f64 = 0.05;

pub struct Machine {
    pub(crate) network: Network,
    pub(crate) layout: Layout,
    pub(crate) library: Library,
    pub(crate) compile_after: u32,
    pub(crate) temporaries: usize,
    pub(crate) has_timeout: bool,
    pub(crate) stubborn: Option<Stubborn>,
    /// By command: 1 once it has run.
    pub(crate) covered: Box<[AtomicU8]>,
    tasks: usize,
    reductions: Reductions,
}

/// It shows all that decides which states there are and how they are packed, and nothing that running changes.
/// Checkpoints are named after it.
impl fmt::Debug for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {:?} {:?}", self.network, self.layout, self.reductions)
    }
}

impl Machine {
    pub fn new(
        program: &Program,
        population: &Population,
        settings: &Settings,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let mut network = flatten(program, population, settings.watch.as_ref(), budget)?;
        if network.largest_tree() > MOST_NODES {
            return Err(Error::TooLarge("an expression of more than ten million operations"));
        }
        let declared = settings.duties.as_ref().map_or(0, |duties| duties.assign(&mut network));
        optimise::fuse(&mut network);
        if settings.optimise {
            optimise::narrow(&mut network, budget)?;
            optimise::fuse(&mut network);
        }
        let (reductions, stubborn) = reduce(&mut network, settings.reductions, budget)?;
        let tasks = settings.tasks.map_or(declared, |unit| network.number_tasks(unit));
        let layout = Layout::new(&network, tasks);
        let mut machine = Self::plain(network, layout, settings.compile_after);
        (machine.stubborn, machine.tasks, machine.reductions) = (stubborn, tasks, reductions);
        if machine.stubborn.is_some() && !machine.stubborn_sets_pay(budget)? {
            (machine.stubborn, machine.reductions) = (None, reductions - Reductions::STUBBORN);
        }
        Ok(machine)
    }

    /// One with no tasks and no reductions.
    pub(crate) fn plain(mut network: Network, layout: Layout, compile_after: u32) -> Self {
        let commands = network.points.iter_mut().flat_map(|point| &mut point.commands);
        let covered = commands.enumerate().map(|(number, command)| {
            command.number = number;
            AtomicU8::new(0)
        });
        Self {
            covered: covered.collect(),
            layout,
            library: Library::new(&network),
            compile_after,
            temporaries: network.temporaries(),
            has_timeout: network.mentions(network.all_terms(), |read| read == Read::Timeout),
            stubborn: None,
            tasks: 0,
            reductions: Reductions::empty(),
            network,
        }
    }

    /// Choosing a set takes about a fifth of a search's time. This tries on a random walk whether
    /// it leaves out enough steps to make up for that.
    fn stubborn_sets_pay(&self, budget: &Budget) -> Result<bool, Stop> {
        let (mut stepper, mut random) = (self.stepper(budget), fastrand::Rng::with_seed(0));
        let (mut state, mut steps) = (self.initial(), Records::new(self.layout.stride));
        let mut spared = 0.0;
        for _ in 0..TRIAL_STEPS {
            budget.poll()?;
            steps.clear();
            stepper.some_successors(&state, &mut steps)?;
            let some = steps.len();
            steps.clear();
            stepper.successors(&state, &mut steps)?;
            spared += 1.0 - some.max(1) as f64 / steps.len().max(1) as f64;
            state = random.choice(steps.iter()).map_or_else(|| self.initial(), <[u64]>::to_vec);
        }
        Ok(spared >= LEAST_SPARED * f64::from(TRIAL_STEPS))
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Those of the reductions asked for that had something to do.
    pub fn reductions(&self) -> Reductions {
        self.reductions
    }

    /// How many tasks the notes on a step tell apart.
    pub fn tasks(&self) -> usize {
        self.tasks
    }

    /// The record of the initial state.
    pub fn initial(&self) -> Vec<u64> {
        self.layout.initial(&self.network)
    }

    /// Where the observer stands, if there is one.
    #[inline]
    pub fn observer_location(&self, record: &[u64]) -> Option<LocationId> {
        let point = self.layout.point(self.network.watcher(Watcher::Observer), record);
        self.network.location(point).map(|(_, location)| location)
    }

    pub fn stepper<'a>(&'a self, budget: &'a Budget) -> Stepper<'a> {
        Stepper::new(self, budget)
    }
}
