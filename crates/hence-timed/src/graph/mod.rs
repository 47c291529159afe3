//! The zone graph: from a node, each move and then all the time that may pass.

mod abstraction;
mod arrival;
mod ceilings;
mod dbm;
mod departure;
mod profile;

use std::sync::Arc;

use hence_model::automata::{Difference, Side};

pub use abstraction::{Abstraction, Needs, refining, upright};
pub use arrival::Arrival;
pub use dbm::{Dbm, is_within};
pub use departure::Departure;
pub use profile::Profile;

use crate::timing::{Course, Leg};
use crate::{Flow, Halt, Job};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Node {
    pub state: Vec<u64>,
    /// In a product, the state of the automaton.
    pub tag: u32,
    pub zone: Arc<[i32]>,
}

/// How a successor is reached.
#[derive(Clone, Copy, Default)]
pub struct Edge<'a> {
    /// If the edge starts with a delay up to a border: what is true there.
    pub border: &'a [Difference],
    /// None if time only passes.
    pub sides: &'a [Side],
    /// All of these are true just before the move.
    pub guards: [&'a [Difference]; 3],
    /// The stopwatch starts again.
    pub ticks: bool,
    /// The target's [`Node::tag`].
    pub tag: u32,
    /// The acceptance conditions that it meets.
    pub marks: u64,
}

/// Takes successors, whose zones have not been widened yet.
pub trait Sink: FnMut(&mut Arrival, &Edge) -> Flow {}

impl<F: FnMut(&mut Arrival, &Edge) -> Flow> Sink for F {}

/// One thread's way through a graph. Successors always come in the same order.
pub trait Graph {
    fn starts(&mut self, sink: &mut impl Sink) -> Flow;

    fn successors(&mut self, node: &Node, sink: &mut impl Sink) -> Flow;

    /// The path that takes the start, and then the successors, with these numbers.
    fn follow(&mut self, choices: &[u32]) -> Flow<Course> {
        let (mut course, mut node) = (Course::default(), None);
        for &choice in choices {
            node = Some(self.step(node.as_ref(), choice, &mut course)?);
        }
        Ok(course)
    }

    /// Adds one edge to `course`.
    fn step(&mut self, from: Option<&Node>, choice: u32, course: &mut Course) -> Flow<Node> {
        let (mut count, mut found) = (0, None);
        let mut sink = |arrival: &mut Arrival, edge: &Edge| {
            count += 1;
            if count <= choice {
                return Ok(());
            } else if from.is_none() {
                course.start = arrival.locations();
            } else {
                course
                    .legs
                    .extend((!edge.border.is_empty()).then(|| Leg::until(edge.border.into())));
                let (sides, guard) = (edge.sides.into(), edge.guards.concat());
                course.legs.push(Leg { sides, guard, ticks: edge.ticks });
            }
            found = Some(arrival.node(edge.tag));
            Err(Halt::Found)
        };
        let result = match from {
            Some(node) => self.successors(node, &mut sink),
            None => self.starts(&mut sink),
        };
        found.ok_or_else(|| result.expect_err("the search has taken this edge before"))
    }
}

/// The plain zone graph.
pub struct Explorer<'a> {
    pub departure: Departure<'a>,
    pub arrival: Arrival<'a>,
    /// A discrete state and its zone, instead of the initial states.
    pub origin: Option<(&'a [u64], &'a [Difference])>,
}

impl<'a> Explorer<'a> {
    pub fn new(job: Job<'a>, abstraction: &'a Abstraction) -> Self {
        let (departure, arrival) =
            (Departure::new(job, abstraction), Arrival::new(job, abstraction));
        Self { departure, arrival, origin: None }
    }
}

impl Graph for Explorer<'_> {
    fn starts(&mut self, sink: &mut impl Sink) -> Flow {
        self.arrival.each_start(self.origin, |arrival| {
            arrival.elapse(&[]);
            arrival.deliver(&Edge::default(), sink)
        })
    }

    #[inline]
    fn successors(&mut self, node: &Node, sink: &mut impl Sink) -> Flow {
        self.departure.open(node)?;
        self.departure.each_move(None, &mut self.arrival, |arrival, edge| {
            arrival.elapse(&[]);
            arrival.deliver(edge, sink)
        })
    }
}
