//! Joins the straight parts of a step into one command, and drops the points that this bypasses.

use hence_logic::Term;

use crate::network::{Command, Network, Origin, Read, Role, Update};

/// Bounds the code that is copied, and the unrolling of a loop without a test.
const MOST_UPDATES: usize = 200;

pub fn fuse(network: &mut Network) {
    let mut reached = vec![false; network.points.len()];
    let mut pending: Vec<_> = network.slots.iter().map(|slot| slot.initial).collect();
    while let Some(point) = pending.pop() {
        if std::mem::replace(&mut reached[point.index()], true) {
            continue;
        }
        let mut commands = std::mem::take(&mut network.points[point.index()].commands);
        for command in &mut commands {
            while let Some(sequel) = sequel(network, command) {
                append(network, command, sequel);
            }
            pending.extend(command.jumps.iter().map(|&(_, to)| to));
        }
        network.points[point.index()].commands = commands;
    }
    for (point, _) in network.points.iter_mut().zip(reached).filter(|(_, reached)| !reached) {
        point.commands.clear();
    }
}

/// The command that always follows in the same step, if there is one.
fn sequel<'a>(network: &'a Network, command: &Command) -> Option<&'a Command> {
    let point = network.point(command.next?);
    let [sequel] = &point.commands[..] else { return None };
    let certain = point.is_unconditional() && sequel.guard == Term::TRUE && sequel.jumps.len() == 1;
    let fits = command.updates.len() + sequel.updates.len() + command.moves.len() <= MOST_UPDATES;
    // `timeout` is false after the first move of a step, and whether another process is enabled may
    // depend on this one standing at the point.
    let needs_point = |read| matches!(read, Read::Timeout | Read::Enabled { .. });
    (certain && fits && !network.mentions(sequel.terms(), needs_point)).then_some(sequel)
}

fn append(network: &Network, command: &mut Command, sequel: &Command) {
    let (from, to) = sequel.jumps[0];
    let looks = network.mentions(sequel.terms(), |read| matches!(read, Read::At { .. }));
    if !looks && command.updates.last() == Some(&Update::Jump(from)) {
        command.updates.pop();
    }
    let mut arrays: Vec<_> = sequel.updates.iter().filter_map(Update::target).collect();
    network.terms.visit_symbols(sequel.terms(), |read, _| arrays.extend(read.cells()));
    if arrays
        .iter()
        .any(|array| !matches!(network.cells[array.first.index()].origin, Origin::Variable(_)))
    {
        command.role = Role::Plain;
    }
    command.updates.extend(&sequel.updates);
    command.moves.extend_from_slice(&sequel.moves);
    command.jumps.iter_mut().filter(|jump| jump.1 == from).for_each(|jump| jump.1 = to);
    command.next = sequel.next;
}
