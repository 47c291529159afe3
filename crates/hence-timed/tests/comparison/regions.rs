//! The region graph, built from single valuations. It uses no zone, no extrapolation, and nothing that
//! the interpreter works out about priorities or deadlock.

use hence_logic::{Formula, Prefix};
use hence_model::automata::{Atom, Difference, Interpreter, Moves, Predicate, Rules};
use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use crate::generator::{LARGEST, LARGEST_RESET};

/// Values are counted in this many parts of a unit: enough for a fraction between any two.
pub const UNIT: i64 = 12;
/// No constraint can tell apart two gaps between clocks that are both longer.
pub const LONGEST_GAP: i64 = (LARGEST + LARGEST_RESET + 1) * UNIT;
const MOST_NODES: usize = 12_000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Point {
    pub state: Vec<u64>,
    /// Clock 0, the clocks, and the fraction of the time since the start.
    pub clocks: Vec<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Move,
    /// From a point of time into an open interval.
    Opening,
    /// To the end of an open interval; and whether that is at a whole time.
    Closing(bool),
}

pub struct Regions<'a> {
    rules: &'a Rules<'a>,
    pub points: IndexSet<Point>,
    pub starts: usize,
    pub edges: Vec<Vec<(usize, Kind)>>,
    pub has_fault: bool,
}

fn meets(clocks: &[i64], all: &[Difference]) -> bool {
    all.iter().all(|it| {
        clocks[it.left as usize] - clocks[it.right as usize] + i64::from(it.is_strict)
            <= it.bound * UNIT
    })
}

/// The one valuation that stands for its region.
fn canonical(mut clocks: Vec<i64>) -> Vec<i64> {
    let time = clocks.len() - 1;
    clocks[time] %= UNIT;
    let mut fractions = Vec::from_iter(clocks.iter().map(|it| it % UNIT));
    fractions.sort();
    fractions.dedup();
    for clock in &mut clocks {
        *clock =
            *clock / UNIT * UNIT + 2 * fractions.partition_point(|&it| it < *clock % UNIT) as i64;
    }
    for low in 0..time {
        let floor = clocks[low];
        let next = clocks[..time].iter().copied().filter(|&it| it > floor).min();
        let excess = next.map_or(0, |next| (next - floor - LONGEST_GAP).max(0) / UNIT * UNIT);
        clocks[..time].iter_mut().filter(|it| **it > floor).for_each(|it| *it -= excess);
    }
    clocks
}

impl<'a> Regions<'a> {
    /// `None` if it is too large.
    pub fn new(rules: &'a Rules<'a>) -> Option<Self> {
        let (points, edges) = Default::default();
        let mut this = Self { rules, points, starts: 0, edges, has_fault: false };
        for locations in rules.starts() {
            let clocks = vec![0; rules.automata.clocks.len() + 2];
            let point = Point { state: rules.start(&locations), clocks };
            if this.is_state(&point)? {
                this.points.insert(point);
            }
        }
        this.starts = this.points.len();
        while let Some(point) = this.points.get_index(this.edges.len()).cloned() {
            let mut successors = this.moves(&point);
            successors.extend(this.delay(&point));
            let numbered =
                successors.into_iter().map(|(it, kind)| (this.points.insert_full(it).0, kind));
            let numbered = numbered.collect();
            this.edges.push(numbered);
            if this.points.len() > MOST_NODES {
                return None;
            }
        }
        Some(this)
    }

    fn at(&self, point: &Point) -> Interpreter<'a> {
        let mut interpreter = Interpreter::new(self.rules);
        interpreter.load(&point.state);
        interpreter
    }

    /// `None` on a run-time error.
    fn is_state(&self, point: &Point) -> Option<bool> {
        let mut invariant = Vec::new();
        Some(self.at(point).invariant(&mut invariant).ok()? && meets(&point.clocks, &invariant))
    }

    fn delay(&self, point: &Point) -> Option<(Point, Kind)> {
        let fractions = point.clocks[1..].iter().map(|it| it % UNIT);
        let is_point = fractions.clone().any(|it| it == 0);
        let delay = if is_point { 1 } else { UNIT - fractions.max()? };
        let clocks = [0].into_iter().chain(point.clocks[1..].iter().map(|it| it + delay));
        let next = Point { state: point.state.clone(), clocks: canonical(clocks.collect()) };
        let kind =
            if is_point { Kind::Opening } else { Kind::Closing(next.clocks.last() == Some(&0)) };
        (self.at(point).may_delay().ok()? && self.is_state(&next)?).then_some((next, kind))
    }

    fn moves(&mut self, point: &Point) -> Vec<(Point, Kind)> {
        let (mut interpreter, mut moves, mut resets) =
            (self.at(point), Moves::default(), Vec::new());
        if interpreter.moves(&mut moves).is_err() {
            self.has_fault = true;
            return Vec::new();
        }
        let results = moves.iter().filter(|it| meets(&point.clocks, it.guard)).filter_map(|it| {
            if interpreter.fire(&point.state, it.sides, &mut resets).is_err() {
                return Some((it.priority, None));
            }
            let mut clocks = point.clocks.clone();
            for reset in &resets {
                clocks[reset.clock as usize] =
                    point.clocks[reset.from as usize] + reset.value * UNIT;
            }
            let next = Point { state: interpreter.state().into(), clocks: canonical(clocks) };
            match self.is_state(&next) {
                Some(is_state) => is_state.then_some((it.priority, Some(next))),
                None => Some((it.priority, None)),
            }
        });
        let mut results = Vec::from_iter(results);
        let highest = results.iter().map(|it| it.0).max();
        results.retain(|it| Some(it.0) == highest);
        self.has_fault |= results.iter().any(|it| it.1.is_none());
        results.into_iter().filter_map(|it| Some((it.1?, Kind::Move))).collect()
    }

    /// By node; `None` on a run-time error.
    pub fn truth(&self, predicate: &Predicate) -> Option<Vec<bool>> {
        let parts = predicate.operands().iter().map(|it| self.truth(it));
        let (parts, nodes): (Vec<_>, _) = (parts.collect::<Option<_>>()?, 0..self.points.len());
        Some(match predicate {
            Formula::Constant(truth) => vec![*truth; nodes.len()],
            Formula::Atom(Atom::Deadlock) => {
                let moves = Vec::from_iter(
                    self.edges.iter().map(|all| all.iter().any(|it| it.1 == Kind::Move)),
                );
                self.leading_to(&moves, |_, kind| kind != Kind::Move)
                    .into_iter()
                    .map(|it| !it)
                    .collect()
            }
            Formula::Atom(_) => {
                let holds = |it: &Point| {
                    Some(self.at(it).shape(predicate).ok()?.holds(&|d| meets(&it.clocks, &[d])))
                };
                self.points.iter().map(holds).collect::<Option<_>>()?
            }
            Formula::And(_) => nodes.map(|at| parts.iter().all(|it| it[at])).collect(),
            Formula::Or(_) => nodes.map(|at| parts.iter().any(|it| it[at])).collect(),
            Formula::Prefix(Prefix::Not, _) => parts[0].iter().map(|it| !it).collect(),
            _ => unreachable!("no other is generated"),
        })
    }

    /// The nodes that reach a `goal` by edges that are `allowed` by their source and their kind.
    pub fn leading_to(&self, goal: &[bool], allowed: impl Fn(usize, Kind) -> bool) -> Vec<bool> {
        let (mut leads, mut sources) = (goal.to_vec(), vec![Vec::new(); goal.len()]);
        for (from, edges) in self.edges.iter().enumerate() {
            edges.iter().filter(|it| allowed(from, it.1)).for_each(|it| sources[it.0].push(from));
        }
        let mut pending = Vec::from_iter((0..goal.len()).filter(|&at| goal[at]));
        while let Some(at) = pending.pop() {
            pending.extend(
                sources[at].iter().filter(|&&from| !std::mem::replace(&mut leads[from], true)),
            );
        }
        leads
    }

    /// The nodes from which a whole run stays `within`, and is `often` in some more nodes.
    pub fn lasting(&self, within: &[bool], often: &[bool], must_diverge: bool) -> Vec<bool> {
        let all = self
            .edges
            .iter()
            .enumerate()
            .flat_map(|(from, all)| all.iter().map(move |it| (from, it.0, it.1)));
        let inner = Vec::from_iter(all.filter(|it| within[it.0] && within[it.1]));
        let (mut component, nodes) = (vec![usize::MAX; within.len()], 0..within.len());
        let components =
            kosaraju_scc(&DiGraphMap::<_, ()>::from_edges(inner.iter().map(|it| (it.0, it.1))));
        for (number, members) in components.iter().enumerate() {
            members.iter().for_each(|&it| component[it] = number);
        }
        let visits =
            Vec::from_iter(components.iter().map(|members| members.iter().any(|&it| often[it])));
        let ends =
            nodes.map(|at| !must_diverge && within[at] && often[at] && self.edges[at].is_empty());
        let mut ends = Vec::from_iter(ends);
        for &(from, to, kind) in &inner {
            let counts = !must_diverge || kind == Kind::Closing(true);
            ends[from] |= counts && component[from] == component[to] && visits[component[from]];
        }
        self.leading_to(&ends, |from, _| within[from])
    }
}
