//! Statement merging (Holzmann, SPIN 1999).
//!
//! A point is *private* if the steps from it commute with all that any other slot ever does, and
//! can neither be dropped nor go on for ever. A process that arrives there may as well go on at
//! once. Each loop of private points keeps one place to stop, so that no process hogs a run.

use super::footprint::{Footprint, Footprints};
use crate::network::{Check, Command, Network, Update, Watcher};

/// Returns whether anything was merged.
pub fn merge_private_steps(network: &mut Network, footprints: &Footprints) -> bool {
    let judge = network.watcher(Watcher::Judge);
    let totals = &footprints.totals;
    let mut private = vec![false; network.points.len()];
    for slot in 0..network.processes() {
        let mut others = Footprint::default();
        for (_, total) in
            totals.iter().enumerate().filter(|&(other, _)| other != slot && other != judge)
        {
            others.absorb(total);
        }
        for index in network.slots[slot].points.clone().rev() {
            let point = &network.points[index];
            let is_safe = |command: &Command| {
                let can_drop = |update: &Update| matches!(update, Update::Check(check, _) if *check != Check::Assert);
                // Points at or before this one are not marked yet, so a step with a loop is never safe.
                command.jumps.len() == 1
                    && !command.updates.iter().any(can_drop)
                    && command.next.is_none_or(|next| private[next.index()])
            };
            private[index] = !point.commands.is_empty()
                && point.is_unconditional()
                && !(point.indivisible && point.may_block())
                && point.commands.iter().all(is_safe)
                && !footprints.strict[index].conflicts(&others);
        }
    }
    let processes = network.processes();
    let mut merged = false;
    for point in network.points.iter_mut().filter(|point| point.slot < processes) {
        for command in point.commands.iter_mut().filter(|command| command.next.is_none()) {
            let closes_loop = |from: usize, to: usize| private[from] && to <= from;
            let jump = command
                .jumps
                .iter()
                .find(|(from, to)| private[to.index()] && !closes_loop(from.index(), to.index()));
            command.next = jump.map(|&(_, to)| to);
            merged |= jump.is_some();
        }
    }
    merged
}
