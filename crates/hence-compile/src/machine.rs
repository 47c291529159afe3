//! A program ready to run: what all threads of a search share.

use std::sync::atomic::AtomicU8;

use hence_model::{Budget, LocationId, Program};

use crate::flatten::flatten;
use crate::native::Library;
use crate::network::{Network, Read, Watcher};
use crate::reduce::{Reductions, Stubborn, reduce};
use crate::{Error, Layout, Population, Settings, Stepper, optimise};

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

impl Machine {
    pub fn new(
        program: &Program,
        population: &Population,
        settings: &Settings,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let mut network = flatten(program, population, settings.watch.as_ref(), budget)?;
        optimise::fuse(&mut network);
        if settings.optimise {
            optimise::narrow(&mut network, budget)?;
            optimise::fuse(&mut network);
        }
        let (reductions, stubborn) = reduce(&mut network, settings.reductions, budget)?;
        let commands = network.points.iter_mut().flat_map(|point| &mut point.commands);
        let covered = commands.enumerate().map(|(number, command)| {
            command.number = number;
            AtomicU8::new(0)
        });
        let covered = covered.collect();
        let tasks = settings.tasks.map_or(0, |unit| network.number_tasks(unit));
        Ok(Self {
            layout: Layout::new(&network, tasks),
            library: Library::new(&network),
            compile_after: settings.compile_after,
            temporaries: network.temporaries(),
            has_timeout: network.mentions(network.all_terms(), |read| read == Read::Timeout),
            stubborn,
            covered,
            tasks,
            reductions,
            network,
        })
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
