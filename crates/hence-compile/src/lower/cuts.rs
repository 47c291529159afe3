//! Where a step is cut into several transitions: on each of its loops, and wherever the paths through
//! it would be too many.

use crate::network::{Network, PointId};

/// The most paths from a point inside a step that are spelt out for each way to get there.
const MOST_PATHS: usize = 16;

#[derive(Clone, Copy)]
enum Visit {
    Not,
    Open,
    /// With so many paths to a cut or to the end of the step.
    Done(usize),
}

/// By point.
pub fn cuts(network: &Network) -> Vec<bool> {
    let count = network.points.len();
    let (mut visits, mut cuts) = (vec![Visit::Not; count], vec![false; count]);
    for next in network.commands().filter_map(|command| command.next) {
        paths(network, next, &mut visits, &mut cuts);
    }
    cuts
}

fn paths(network: &Network, id: PointId, visits: &mut [Visit], cuts: &mut [bool]) -> usize {
    let (index, point) = (id.index(), network.point(id));
    match visits[index] {
        Visit::Done(count) => return count,
        Visit::Open => {
            cuts[index] = true;
            return 1;
        }
        Visit::Not => visits[index] = Visit::Open,
    }
    let onward =
        point.commands.iter().map(|it| it.next.map_or(1, |to| paths(network, to, visits, cuts)));
    let count = onward.sum::<usize>() + usize::from(point.may_block());
    cuts[index] |= count > MOST_PATHS;
    let count = if cuts[index] { 1 } else { count };
    visits[index] = Visit::Done(count);
    count
}
