//! Whether time can always go on: from every reachable state, one more unit must be able to pass
//! (Henzinger, Nicollin, Sifakis and Yovine, 1994; Tripakis, 1999).
//!
//! The states from which the stopwatch can reach 1 are found backwards, within the zones that a search
//! has found. Going backwards needs no extrapolation. Once all the zones of a discrete state are known
//! to be among them, the whole state counts, which keeps the sets simple.

use std::collections::VecDeque;
use std::sync::Arc;

use hence_logic::Reservation;
use hence_model::automata::{Cover, Difference, End, Outcome, Reset, Shape};
use rustc_hash::FxHashMap;

use crate::graph::{
    Abstraction, Dbm, Departure, Explorer, Graph, Needs, Node, Profile, is_within, refining,
};
use crate::search::{NodeId, Search};
use crate::timing::Leg;
use crate::{Flow, Job};

/// About what it takes to keep a node or a move.
const OVERHEAD: usize = 200;

/// A discrete state.
#[derive(Default)]
struct Place {
    nodes: Vec<(NodeId, Node)>,
    /// The moves into it: from which place, with which guard and which resets.
    entries: Vec<(usize, Vec<Difference>, Vec<Reset>)>,
    /// Zones with the stopwatch, from which that can reach 1.
    hopeful: Vec<Dbm>,
    is_settled: bool,
}

/// A node, its discrete state, and a part of it from which less than a unit of time can pass.
type Stuck = (NodeId, Vec<u64>, Vec<Difference>);

struct Fixpoint<'a> {
    job: Job<'a>,
    departure: Departure<'a>,
    /// That of the departure, with the stopwatch.
    profile: Profile,
    timed: &'a Abstraction,
    places: Vec<Place>,
    /// New hopeful zones, each with its place.
    pending: VecDeque<(usize, Vec<Difference>)>,
    reservation: Reservation,
}

pub fn check(job: Job, states: &mut u64) -> Flow<Outcome> {
    let stopwatch = job.rules.automata.stopwatch();
    let timed = Needs { ceilings: vec![(stopwatch, [1, 1])], is_exact: true, ..Needs::default() };
    let stuck = refining(job, &Needs::default(), |abstraction| {
        let search = Search::complete(job, || Explorer::new(job, abstraction), states)?;
        let stuck = refining(job, &timed, |timed| {
            Fixpoint::new(job, abstraction, timed, &search)?.solve()
        })?;
        let Some((id, state, zone)) = stuck else { return Ok(None) };
        let mut course = Explorer::new(job, abstraction).follow(&search.store.choices(id))?;
        course.legs.push(Leg::until(zone.clone()));
        Ok(Some((course.run(job.rules, End::Stop, job.budget)?, state, zone)))
    })?;
    let Some((mut run, state, mut zone)) = stuck else { return Ok(Outcome::Exhausted(None)) };
    zone.push(Difference { left: stopwatch, right: 0, bound: 0, is_strict: false });
    let cover = refining(job, &timed, |timed| {
        let explorer = || Explorer { origin: Some((&state, &zone)), ..Explorer::new(job, timed) };
        Ok(Search::complete(job, explorer, &mut 0)?.store.into_cover(job.rules, timed))
    })?;
    run.end = End::Timelock(Arc::new(cover));
    Ok(Outcome::Violated(run))
}

impl<'a> Fixpoint<'a> {
    fn new(
        job: Job<'a>,
        abstraction: &'a Abstraction,
        timed: &'a Abstraction,
        search: &Search,
    ) -> Flow<Self> {
        let (mut places, mut numbers) = (Vec::<Place>::new(), FxHashMap::default());
        let mut reservation = job.budget.reservation();
        search.store.each(|id, node| {
            reservation.grow(OVERHEAD + 2 * size_of_val(&node.state[..]))?;
            let number = *numbers.entry(node.state.clone()).or_insert(places.len());
            places.resize_with(numbers.len(), Place::default);
            places[number].nodes.push((id, node.clone()));
            job.budget.poll()
        })?;
        let Explorer { mut departure, mut arrival, .. } = Explorer::new(job, abstraction);
        for source in 0..places.len() {
            job.budget.poll()?;
            let mut entries = Vec::new();
            for (_, node) in &places[source].nodes {
                departure.open(node)?;
                departure.each_move(None, &mut arrival, |arrival, edge| {
                    let target = numbers[arrival.interpreter.state()];
                    let entry = (target, (source, edge.guards.concat(), arrival.resets.clone()));
                    entries.extend((!entries.contains(&entry)).then_some(entry));
                    Ok(())
                })?;
            }
            reservation.grow(OVERHEAD * entries.len())?;
            entries.into_iter().for_each(|(target, entry)| places[target].entries.push(entry));
        }
        Ok(Self {
            job,
            departure,
            profile: Profile::new(timed),
            timed,
            places,
            pending: VecDeque::new(),
            reservation,
        })
    }

    fn solve(mut self) -> Flow<Option<Stuck>> {
        let goal = [Difference::at_least(self.job.rules.automata.stopwatch(), 1)];
        (0..self.places.len()).try_for_each(|place| self.add(place, goal.into_iter()))?;
        while let Some((place, zone)) = self.pending.pop_front() {
            let entries = std::mem::take(&mut self.places[place].entries);
            for (source, guard, resets) in &entries {
                let before = zone.iter().map(|it| it.before(resets));
                self.add(*source, before.chain(guard.iter().copied()))?;
            }
            self.places[place].entries = entries;
        }
        let Some(place) = self.places.iter().position(|it| !it.is_settled) else { return Ok(None) };
        self.open(place)?;
        let state = self.places[place].nodes[0].1.state.clone();
        Ok(self.hopeless(place)?.map(|(id, zone)| (id, state, zone)))
    }

    fn open(&mut self, place: usize) -> Flow {
        self.departure.open(&self.places[place].nodes[0].1)?;
        self.profile.load(self.timed, &self.departure.interpreter);
        Ok(())
    }

    /// Notes as hopeful all that leads by a delay to where `differences` are true.
    fn add(&mut self, place: usize, differences: impl Iterator<Item = Difference>) -> Flow {
        if self.places[place].is_settled {
            return Ok(());
        }
        self.job.budget.poll()?;
        self.open(place)?;
        let (profile, invariant) = (&self.profile, self.departure.invariant.clone());
        let mut zone = Dbm::universe(profile.size());
        if !zone.constrain_many(
            differences.chain(invariant.iter().copied()).map(|it| profile.entry(it)),
        ) {
            return Ok(());
        } else if self.departure.interpreter.may_delay()? {
            zone.rewind();
            profile.constrain(&mut zone, &invariant);
        }
        let hopeful = &mut self.places[place].hopeful;
        if hopeful.iter().any(|known| is_within(zone.entries(), known.entries())) {
            return Ok(());
        }
        let differences = Vec::from_iter(Cover::differences(&profile.clocks, zone.entries()));
        self.reservation.grow(size_of_val(zone.entries()) + size_of_val(&differences[..]))?;
        hopeful.retain(|known| !is_within(known.entries(), zone.entries()));
        hopeful.push(zone);
        if self.hopeless(place)?.is_some() {
            self.pending.push_back((place, differences));
        } else {
            self.places[place] = Place {
                is_settled: true,
                hopeful: Vec::new(),
                ..std::mem::take(&mut self.places[place])
            };
            self.pending.push_front((place, invariant));
        }
        Ok(())
    }

    /// A part of a node of the open place that is in no hopeful zone when the stopwatch starts.
    fn hopeless(&mut self, place: usize) -> Flow<Option<(NodeId, Vec<Difference>)>> {
        let start = [Reset { clock: self.job.rules.automata.stopwatch(), from: 0, value: 0 }];
        let zones = self.places[place].hopeful.iter().map(|zone| {
            Shape::convex(
                Cover::differences(&self.profile.clocks, zone.entries())
                    .map(|it| it.before(&start)),
            )
        });
        let (outside, departure) = (Shape::any(zones).negated(), &mut self.departure);
        for (id, node) in &self.places[place].nodes {
            departure.open(node)?;
            if let Some(mut part) =
                departure.profile.meeting(&departure.zone, &outside, self.job.budget)?
            {
                part.extend(Cover::differences(
                    &departure.profile.clocks,
                    departure.zone.entries(),
                ));
                return Ok(Some((*id, part)));
            }
        }
        Ok(None)
    }
}
