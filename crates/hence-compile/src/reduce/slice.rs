//! Slicing of assertions and of whole processes. That of variables is part of [`super::liveness`].

use super::footprint::{Footprint, Footprints};
use crate::network::{Check, Network, Read, Update};

pub fn drop_assertions(network: &mut Network) {
    let processes = network.processes();
    for point in network.points.iter_mut().filter(|point| point.slot < processes) {
        for command in &mut point.commands {
            command.updates.retain(|update| !matches!(update, Update::Check(Check::Assert, _)));
        }
    }
}

/// Keeps the slots in which a check can fail, and those that can influence them. The others never
/// move. Returns whether there were any.
pub fn stop_bystanders(network: &mut Network, footprints: &Footprints) -> bool {
    let slots = 0..network.processes();
    let points = |slot: usize| &network.points[network.slots[slot].points.clone()];
    let can_fail = |&slot: &usize| {
        let updates = points(slot)
            .iter()
            .flat_map(|point| &point.commands)
            .flat_map(|command| &command.updates);
        updates.into_iter().any(|update| matches!(update, Update::Check(..)))
    };
    let mut pending: Vec<usize> = slots.clone().filter(can_fail).collect();
    let stuck =
        network.commands().filter_map(|command| command.next).map(|next| network.point(next));
    pending.extend(
        stuck.filter(|point| point.indivisible && point.may_block()).map(|point| point.slot),
    );

    let mut companions = vec![Vec::new(); slots.len()];
    for command in network.commands().filter(|command| command.jumps.len() > 1) {
        let [first, second] = [0, 1].map(|jump| network.point(command.jumps[jump].0).slot);
        companions[first].push(second);
        companions[second].push(first);
    }
    // Unlike a stubborn set, a slice must also have whoever enables its sends, receives and exits.
    let needs = |slot: usize| {
        let mut needs = Footprint::default();
        footprints.strict[network.slots[slot].points.clone()]
            .iter()
            .for_each(|step| _ = needs.absorb(step));
        needs
    };
    let mut matters = vec![false; slots.len()];
    while let Some(slot) = pending.pop() {
        if !std::mem::replace(&mut matters[slot], true) {
            // A timeout waits for everyone.
            let waits = network
                .mentions(points(slot).iter().flat_map(|point| point.terms()), |read| {
                    read == Read::Timeout
                });
            let needs = needs(slot);
            pending.extend(
                slots.clone().filter(|&other| waits || needs.conflicts(&footprints.totals[other])),
            );
            pending.extend(&companions[slot]);
        }
    }
    let bystanders =
        network.points.iter_mut().filter(|point| matters.get(point.slot) == Some(&false));
    bystanders.map(|point| std::mem::take(&mut point.commands).len()).sum::<usize>() > 0
}
