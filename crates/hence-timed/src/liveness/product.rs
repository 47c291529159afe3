//! The zone graph together with an automaton that reads every moment of a run.
//!
//! Each zone lies in one cell. Passing into the next is an edge of its own, so the automaton sees
//! each change.

use hence_logic::{Formula, Prefix};
use hence_model::automata::{Atom, Difference, Fault, Letter, Predicate, Reset, Shape};
use hence_temporal::Streett;
use petgraph::graph::DiGraph;

use super::cells::{Cell, cells};
use super::fair::Conditions;
use crate::graph::{Abstraction, Arrival, Dbm, Edge, Explorer, Graph, Node, Sink};
use crate::search::{NodeId, Worker};
use crate::{Flow, Halt, Job};

/// The marks of an edge: time has advanced; the automaton accepts; and then the fairness conditions.
const ADVANCES: u64 = 1;
const ACCEPTS: u64 = 2;

/// Which infinite paths count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// All, and a run may stay for ever where time can pass without end, or in a deadlock.
    Maximal,
    /// The same, but not in a deadlock that stops time.
    Hoped,
    /// Those that restart the stopwatch again and again.
    Ticks,
}

pub struct Observer<'a> {
    case: &'a Streett<Letter>,
    predicates: &'a [Predicate],
    /// By state of the automaton: its component, if that has an accepting state.
    pub components: Vec<Option<usize>>,
    pub conditions: Conditions,
}

impl<'a> Observer<'a> {
    pub fn new(case: &'a Streett<Letter>, predicates: &'a [Predicate]) -> Flow<Self> {
        let (states, justice) = (&case.automaton.states, case.justice.len() + 2);
        if justice + 2 * case.compassion.len() >= 64 {
            return Err(Halt::Unknown("the formula has more than 61 fairness conditions".into()));
        }
        let edges = (0..)
            .zip(states)
            .flat_map(|(from, it)| it.edges.iter().map(move |it| (from, it.target as u32)));
        let mut components = vec![None; states.len()];
        for (number, members) in
            petgraph::algo::kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges)).iter().enumerate()
        {
            if members.iter().any(|it| states[it.index()].accepting) {
                members.iter().for_each(|it| components[it.index()] = Some(number));
            }
        }
        let pairs =
            (0..case.compassion.len()).map(|it| [0, 1].map(|side| 1 << (justice + 2 * it + side)));
        let conditions = Conditions { required: (1 << justice) - 1, pairs: pairs.collect() };
        Ok(Self { case, predicates, components, conditions })
    }

    /// Splits the zone of `arrival` by cells, lets time pass in each, and has the automaton read it.
    fn enter(
        &self,
        arrival: &mut Arrival,
        edge: &Edge,
        is_open: bool,
        sink: &mut impl Sink,
    ) -> Flow {
        let shapes = self.predicates.iter().map(|it| arrival.interpreter.shape(it));
        let shapes: Vec<Shape> = shapes.collect::<Result<_, _>>()?;
        shapes.iter().try_for_each(|it| arrival.abstraction.allow_shape(it))?;
        for Cell { zone, borders: cell, truths } in cells(&arrival.profile, &arrival.zone, &shapes)
        {
            let letter = |letter: &Letter| match *letter {
                Letter::Open => is_open,
                Letter::Is(predicate) => truths[predicate],
            };
            let fairness = self.case.justice.iter().chain(self.case.compassion.iter().flatten());
            let marks =
                fairness.enumerate().map(|(at, it)| u64::from(holds(it, &letter)) << (at + 2));
            let marks = marks.fold(edge.marks, |all, mark| all | mark);
            let before = cell.iter().map(|it| it.before(&arrival.resets));
            let guard = Vec::from_iter(before.chain(edge.guards[2].iter().copied()));
            let guards = [edge.guards[0], edge.guards[1], &guard];
            let states = &self.case.automaton.states;
            for step in
                states[edge.tag as usize].edges.iter().filter(|it| holds(&it.guard, &letter))
            {
                let marks = marks | if states[step.target].accepting { ACCEPTS } else { 0 };
                arrival.zone.copy(&zone);
                arrival.elapse(&cell);
                arrival.deliver(&Edge { guards, tag: step.target as u32, marks, ..*edge }, sink)?;
            }
        }
        Ok(())
    }
}

fn holds(guard: &Formula<Letter>, letter: &impl Fn(&Letter) -> bool) -> bool {
    match guard {
        Formula::Constant(truth) => *truth,
        Formula::Atom(atom) => letter(atom),
        Formula::And(parts) => parts.iter().all(|it| holds(it, letter)),
        Formula::Or(parts) => parts.iter().any(|it| holds(it, letter)),
        Formula::Prefix(Prefix::Not, inner) => !holds(inner, letter),
        _ => unreachable!("a guard has no other operator"),
    }
}

pub struct Product<'a> {
    job: Job<'a>,
    pub explorer: Explorer<'a>,
    pub observer: &'a Observer<'a>,
    progress: Progress,
    /// The first run-time error that it has met in a move.
    pub fault: Option<Fault>,
}

impl<'a> Product<'a> {
    pub(crate) fn new(
        job: Job<'a>,
        abstraction: &'a Abstraction,
        observer: &'a Observer,
        progress: Progress,
    ) -> Self {
        Self { job, explorer: Explorer::new(job, abstraction), observer, progress, fault: None }
    }

    /// An edge without a move, from the part of `zone` where its first guard is true.
    fn pass(&mut self, zone: &Dbm, edge: &Edge, sink: &mut impl Sink) -> Flow {
        let Explorer { departure, arrival, .. } = &mut self.explorer;
        let (profile, mut zone) = (&departure.profile, zone.clone());
        let clock = self.job.rules.automata.stopwatch();
        let resets = Vec::from_iter(edge.ticks.then_some(Reset { clock, from: 0, value: 0 }));
        if profile.constrain(&mut zone, edge.guards[0])
            && arrival.stay(departure.interpreter.state(), &resets, profile, &zone)?
        {
            self.observer.enter(arrival, edge, !edge.border.is_empty(), sink)?;
        }
        Ok(())
    }

    /// Into the cells that follow in time.
    fn cross(&mut self, zone: &Dbm, cell: &[Difference], edge: Edge, sink: &mut impl Sink) -> Flow {
        let uppers = cell.iter().copied().filter(|it| it.is_upper());
        let (strict, weak): (Vec<_>, Vec<_>) = uppers.clone().partition(|it| it.is_strict);
        let elapsed = |zone: &Dbm| {
            let mut zone = zone.clone();
            zone.elapse(&[]);
            zone
        };
        // The next cell has a first moment, which is on the edge of this one.
        let closure = Vec::from_iter(uppers.map(|it| Difference { is_strict: false, ..it }));
        for border in &strict {
            let guard = [&closure[..], &[border.negated()]].concat();
            self.pass(&elapsed(zone), &Edge { guards: [&guard, &[], &[]], ..edge }, sink)?;
        }
        // This cell has a last moment, after which the bounds that it meets exactly are false.
        let short = Vec::from_iter(weak.iter().map(|&it| Difference { is_strict: true, ..it }));
        for (last, sides) in self.explorer.departure.profile.split(zone, &short) {
            if sides != short {
                let after = weak
                    .iter()
                    .zip(&sides)
                    .map(|(it, side)| if side.is_upper() { *it } else { it.negated() });
                let guard = Vec::from_iter(after.chain(strict.iter().copied()));
                let border = &[cell, &sides].concat();
                self.pass(
                    &elapsed(&last),
                    &Edge { border, guards: [&guard, &[], &[]], ..edge },
                    sink,
                )?;
            }
        }
        Ok(())
    }

    /// Edges that stand for the end of a run, from where `rest` is true.
    fn stay(&mut self, zone: &Dbm, rest: &Shape, edge: &Edge, sink: &mut impl Sink) -> Flow {
        let (profile, ticks, mut guards) =
            (&self.explorer.departure.profile, self.progress == Progress::Ticks, Vec::new());
        // One long delay takes every clock past its constants, where ticks would get there one by one.
        let ceilings = (1..profile.size())
            .map(|at| (profile.clocks[at], profile.lower[at].max(profile.upper[at])));
        let beyond = ceilings
            .filter(|_| ticks)
            .map(|(clock, most)| Difference::at_least(clock, i64::from(most) + 1));
        if *rest != Shape::FALSE {
            profile.pieces(zone, rest, self.job.budget, |_, cuts| {
                guards.push(Vec::from_iter(cuts.iter().copied().chain(beyond.clone())));
                Ok(())
            })?;
        }
        guards.iter().try_for_each(|guard| {
            self.pass(zone, &Edge { guards: [guard, edge.guards[1], &[]], ticks, ..*edge }, sink)
        })
    }

    /// Where a run may end: all the time that can pass does so within the cell.
    fn rest(&mut self, cell: &[Difference], may_delay: bool) -> Flow<Shape> {
        let departure = &mut self.explorer.departure;
        let uppers =
            |all: &[Difference]| Vec::from_iter(all.iter().copied().filter(|it| it.is_upper()));
        let (invariant, borders) = (uppers(&departure.invariant), uppers(cell));
        if may_delay && invariant.is_empty() {
            return Ok(Shape::constant(borders.is_empty()));
        } else if self.progress != Progress::Maximal {
            return Ok(Shape::FALSE);
        }
        let leaves = |border: &Difference| {
            Shape::eventually(&[&invariant[..], &[border.negated()]].concat())
        };
        let stays = borders.iter().filter(|_| may_delay).map(|it| leaves(it).negated());
        Ok(Shape::all(stays.chain([departure.shape(&Formula::Atom(Atom::Deadlock))?])))
    }
}

impl Graph for Product<'_> {
    fn starts(&mut self, sink: &mut impl Sink) -> Flow {
        let observer = self.observer;
        self.explorer
            .arrival
            .each_start(None, |it| observer.enter(it, &Edge::default(), false, sink))
    }

    fn successors(&mut self, node: &Node, sink: &mut impl Sink) -> Flow {
        let (observer, departure) = (self.observer, &mut self.explorer.departure);
        departure.open(node)?;
        let shapes = observer.predicates.iter().map(|it| departure.shape(it));
        let shapes = shapes.collect::<Flow<Vec<_>>>()?;
        let has_ticks = self.progress == Progress::Ticks;
        let unit = Difference::at_least(self.job.rules.automata.stopwatch(), 1);
        let marks = if has_ticks { 0 } else { ADVANCES };
        let plain = Edge { tag: node.tag, marks, ..Edge::default() };
        for Cell { zone, borders: cell, .. } in cells(&departure.profile, &departure.zone, &shapes)
        {
            let Explorer { departure, arrival, .. } = &mut self.explorer;
            departure.each_move(Some(&zone), arrival, |arrival, edge| {
                let guards = [edge.guards[0], edge.guards[1], &cell];
                let edge = Edge { sides: edge.sides, guards, ..plain };
                let zone = has_ticks.then(|| arrival.zone.clone());
                observer.enter(arrival, &edge, false, sink)?;
                let Some(zone) = zone else { return Ok(()) };
                arrival.zone = zone;
                if arrival.tick(unit) {
                    let guards = [guards[0], guards[1], &[&cell[..], &[unit]].concat()];
                    observer.enter(
                        arrival,
                        &Edge { guards, ticks: true, marks: ADVANCES, ..edge },
                        false,
                        sink,
                    )?;
                }
                Ok(())
            })?;
            if let Some((fault, _)) = departure.fault.take() {
                self.fault.get_or_insert(fault);
                continue;
            }
            let may_delay = departure.interpreter.may_delay()?;
            if may_delay {
                self.cross(&zone, &cell, plain, sink)?;
            }
            let rest = self.rest(&cell, may_delay)?;
            self.stay(
                &zone,
                &rest,
                &Edge { guards: [&[], &cell, &[]], marks: ADVANCES, ..plain },
                sink,
            )?;
        }
        Ok(())
    }
}

impl Worker for Product<'_> {
    fn inspect(&mut self, _: NodeId) -> Flow {
        Ok(())
    }
}
