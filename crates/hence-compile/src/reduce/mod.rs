//! Reductions: rewrites of a network, and a choice among its steps, that leave fewer states.
//!
//! Each says what it preserves, and the planner asks only for those that suit its question. All of
//! them preserve which run-time errors can happen, and whether the population is outgrown.

mod footprint;
mod liveness;
mod merge;
mod slice;
mod stubborn;

use hence_model::{Budget, Stop};

use crate::network::{Network, Read};
use crate::optimise;
use footprint::Footprints;
pub use stubborn::{Offer, Stubborn};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Reductions: u8 {
        /// Clears variables that will be written before they are read. Preserves everything.
        const DEAD_VARIABLES = 1;
        /// Drops variables that nothing watched depends on. Preserves everything, but a loop of the
        /// reduced network may take many rounds to close in the program.
        const SLICE_VARIABLES = 1 << 1;
        /// Drops the assertions of processes. Preserves everything but them.
        const SLICE_ASSERTIONS = 1 << 2;
        /// Stops the processes that no assertion depends on. Preserves only assertions.
        const SLICE_PROCESSES = 1 << 3;
        /// Takes private steps at once. Preserves assertions, deadlock, and what an observer sees up
        /// to stuttering; but neither fairness nor the length of a path.
        const MERGE = 1 << 4;
        /// Merges only where no private step can change whether another process is enabled, and so
        /// preserves weak process fairness as well.
        const MERGE_FAIRLY = 1 << 5;
        /// Offers stubborn sets. Preserves what `MERGE` does, if the search adds a proviso.
        const STUBBORN = 1 << 6;
    }
}

/// Past this many pairs of a point and a cell, the analyses would cost too much.
const MOST_PAIRS: usize = 1 << 27;

/// Returns the reductions that changed something, and the means to choose stubborn sets.
pub fn reduce(
    network: &mut Network,
    wanted: Reductions,
    budget: &Budget,
) -> Result<(Reductions, Option<Stubborn>), Stop> {
    let mut done = Reductions::empty();
    if wanted.is_empty()
        || network.points.len() * (network.cells.len() + network.points.len() / 8) > MOST_PAIRS
    {
        return Ok((done, None));
    }
    if wanted.contains(Reductions::SLICE_ASSERTIONS) {
        slice::drop_assertions(network);
    }
    // Whether a process is enabled depends on where it stands and on all that its guards read.
    let is_entangled =
        network.mentions(network.all_terms(), |read| matches!(read, Read::Enabled { .. }));
    if wanted.intersects(Reductions::DEAD_VARIABLES | Reductions::SLICE_VARIABLES) {
        let slices = wanted.contains(Reductions::SLICE_VARIABLES);
        liveness::clear_dead_cells(network, slices, is_entangled, budget)?;
        done |= wanted & (Reductions::DEAD_VARIABLES | Reductions::SLICE_VARIABLES);
    }
    if is_entangled {
        return Ok((done, None));
    }
    if wanted.contains(Reductions::SLICE_PROCESSES) {
        let footprints = Footprints::new(network, budget)?;
        done.set(Reductions::SLICE_PROCESSES, slice::stop_bystanders(network, &footprints));
    }
    // A sender waits for its receiver's private steps, and a timeout for everyone's.
    let is_independent = network.commands().all(|command| command.partner.is_none())
        && !network.mentions(network.all_terms(), |read| read == Read::Timeout);
    let merges = wanted.contains(Reductions::MERGE)
        || wanted.contains(Reductions::MERGE_FAIRLY) && is_independent;
    // The second round is for the other side of a handshake.
    for _ in 0..if merges { 2 } else { 0 } {
        let footprints = Footprints::new(network, budget)?;
        if !merge::merge_private_steps(network, &footprints) {
            break;
        }
        done |= Reductions::MERGE;
        optimise::fuse(network);
    }
    let stubborn =
        if wanted.contains(Reductions::STUBBORN) { Stubborn::new(network, budget)? } else { None };
    done.set(Reductions::STUBBORN, stubborn.is_some());
    Ok((done, stubborn))
}
