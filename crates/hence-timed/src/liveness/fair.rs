//! Fair cycles of a graph that is written out.

use std::collections::VecDeque;

use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy)]
pub struct Link {
    pub target: usize,
    pub marks: u64,
    /// Which successor it is.
    pub choice: u32,
}

/// What the marks of a cycle must be, all its links taken together.
pub struct Conditions {
    pub required: u64,
    /// If it has the first, it needs the second.
    pub pairs: Vec<[u64; 2]>,
}

impl Conditions {
    /// The first marks of the pairs that `marks` do not meet.
    fn unanswered(&self, marks: u64) -> u64 {
        self.pairs.iter().filter(|it| marks & it[1] == 0).fold(0, |all, it| all | it[0] & marks)
    }

    pub fn are_met(&self, marks: u64) -> bool {
        marks & self.required == self.required && self.unanswered(marks) == 0
    }

    /// A fair cycle among the nodes from `first` on, and the node where it starts.
    pub fn cycle(&self, links: &[Vec<Link>], first: usize) -> Option<(usize, Vec<Link>)> {
        let mut candidates = vec![(FxHashSet::from_iter(first..links.len()), 0)];
        while let Some((nodes, banned)) = candidates.pop() {
            let inner = |nodes: &FxHashSet<usize>, link: &Link| {
                nodes.contains(&link.target) && link.marks & banned == 0
            };
            let all = nodes.iter().flat_map(|&from| links[from].iter().map(move |it| (from, it)));
            let edges = all.filter(|it| inner(&nodes, it.1)).map(|(from, it)| (from, it.target));
            for members in petgraph::algo::kosaraju_scc(&DiGraphMap::<_, ()>::from_edges(edges)) {
                let nodes = FxHashSet::from_iter(members.iter().copied());
                let own = members.iter().flat_map(|&it| &links[it]).filter(|it| inner(&nodes, it));
                let marks = own.fold(0, |all, link| all | link.marks);
                if self.are_met(marks) {
                    let knot = members.into_iter().min()?;
                    let wanted =
                        self.pairs.iter().fold(self.required, |all, it| all | it[1]) & marks;
                    return Some((knot, tour(links, knot, wanted, |it| inner(&nodes, it))));
                } else if marks & self.required == self.required {
                    candidates.push((nodes, banned | self.unanswered(marks)));
                }
            }
        }
        None
    }
}

/// A cycle from `knot` that has all the `wanted` marks.
fn tour(
    links: &[Vec<Link>],
    knot: usize,
    mut wanted: u64,
    allowed: impl Fn(&Link) -> bool,
) -> Vec<Link> {
    let (mut cycle, mut at) = (Vec::new(), knot);
    while wanted != 0 || at != knot {
        let ends =
            |link: &Link| if wanted == 0 { link.target == knot } else { link.marks & wanted != 0 };
        for link in path(links, at, &allowed, ends) {
            (wanted, at) = (wanted & !link.marks, link.target);
            cycle.push(link);
        }
    }
    cycle
}

/// A shortest path whose last link `ends` it. There must be one.
pub fn path(
    links: &[Vec<Link>],
    start: usize,
    allowed: impl Fn(&Link) -> bool,
    ends: impl Fn(&Link) -> bool,
) -> Vec<Link> {
    let (mut ways, mut queue) = (FxHashMap::from_iter([(start, None)]), VecDeque::from([start]));
    while let Some(from) = queue.pop_front() {
        for link in links[from].iter().filter(|it| allowed(it)) {
            if ends(link) {
                let back = std::iter::successors(Some((from, *link)), |(from, _)| ways[from]);
                let mut path = Vec::from_iter(back.map(|(_, link)| link));
                path.reverse();
                return path;
            }
            ways.entry(link.target).or_insert_with(|| {
                queue.push_back(link.target);
                Some((from, *link))
            });
        }
    }
    unreachable!("there is such a path")
}
