//! Invariants and run-time errors: one search serves several claims, and random runs help it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use hence_model::automata::{Claim, End, Fault, Outcome, Predicate};

use crate::graph::{Abstraction, Explorer, Graph, Needs, Node, Sink, refining};
use crate::search::{NodeId, Search, Worker};
use crate::timing::{Course, Leg};
use crate::walk::Walker;
use crate::{Finding, Flow, Halt, Job};

/// Effort is counted in units of roughly a nanosecond. The first of it is the search's alone, since
/// that finds shorter paths. Then random runs get a small share, and in the end an equal one.
const SEARCH_ALONE: u64 = 20_000_000;
const SMALL_SHARE: u64 = 16;
const EQUAL_SHARES_AFTER: u64 = 1_000_000_000;

/// The claims of a search, and what has become of them.
pub struct Goals<'a> {
    job: Job<'a>,
    /// `None` for the claim that there is no run-time error.
    predicates: Vec<Option<&'a Predicate>>,
    outcomes: Vec<OnceLock<Outcome>>,
    unsettled: AtomicUsize,
    fault: OnceLock<Fault>,
}

impl<'a> Goals<'a> {
    /// The invariants that are still in question, each with its index.
    pub fn invariants(&self) -> impl Iterator<Item = (usize, &'a Predicate)> {
        let all = self.predicates.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?)));
        all.filter(|&(at, _)| self.outcomes[at].get().is_none())
    }

    /// Ends the search if this was the last.
    fn settle(&self, index: usize, outcome: Outcome) -> Flow {
        let is_new = self.outcomes[index].set(outcome).is_ok();
        if is_new && self.unsettled.fetch_sub(1, Relaxed) == 1 { Err(Halt::Found) } else { Ok(()) }
    }

    pub fn refute(&self, index: usize, course: &Course) -> Flow {
        let run = self.job.in_time(course.run(self.job.rules, End::Stop, self.job.budget))?;
        self.settle(index, Outcome::Violated(run))
    }
}

pub fn check(job: Job, claims: &[&Claim]) -> Vec<Finding> {
    let predicates = Vec::from_iter(claims.iter().map(|claim| match claim {
        Claim::Invariant(predicate) => Some(predicate),
        Claim::Faultless => None,
        _ => unreachable!("other claims come alone"),
    }));
    let needs = Needs {
        predicates: predicates.iter().flatten().map(|&it| (it, true)).collect(),
        ..Needs::default()
    };
    let (outcomes, unsettled) = (vec![OnceLock::new(); claims.len()], claims.len().into());
    let (goals, mut states) =
        (Goals { job, predicates, outcomes, unsettled, fault: OnceLock::new() }, 0);
    let cover = refining(job, &needs, |abstraction| {
        let search = Search::new(job, &mut Explorer::new(job, abstraction))?;
        let hunter = |seed| Hunter::new(&goals, &search, abstraction, seed as u64);
        let result =
            search.run(&mut Vec::from_iter((0..job.options.threads).map(hunter)), u64::MAX);
        states = search.store.states();
        result?;
        goals.fault.get().map_or(Ok(()), |fault| Err(fault.clone()))?;
        Ok(Arc::new(search.store.into_cover(job.rules, abstraction)))
    });
    let cover = job.in_time(cover);
    let finding = |outcome: OnceLock<Outcome>| {
        let otherwise = || cover.clone().map_or_else(Outcome::from, Outcome::Proved);
        Finding { outcome: outcome.into_inner().unwrap_or_else(otherwise), states }
    };
    goals.outcomes.into_iter().map(finding).collect()
}

struct Hunter<'a> {
    goals: &'a Goals<'a>,
    search: &'a Search<'a>,
    explorer: Explorer<'a>,
    walker: Option<Walker<'a>>,
    effort: u64,
}

impl<'a> Hunter<'a> {
    fn new(goals: &'a Goals, search: &'a Search, abstraction: &'a Abstraction, seed: u64) -> Self {
        let can_fail = |(_, it): (usize, &Predicate)| !it.atoms().is_empty();
        let walks = goals.job.options.walks && goals.invariants().any(can_fail);
        let walker = walks.then(|| Walker::new(goals.job, abstraction.cap, seed));
        Self { goals, search, explorer: Explorer::new(goals.job, abstraction), walker, effort: 0 }
    }

    fn course(&mut self, id: NodeId, last: Leg) -> Flow<Course> {
        let abstraction = self.explorer.arrival.abstraction;
        let mut course =
            Explorer::new(self.goals.job, abstraction).follow(&self.search.store.choices(id))?;
        course.legs.push(last);
        Ok(course)
    }
}

impl Graph for Hunter<'_> {
    fn starts(&mut self, sink: &mut impl Sink) -> Flow {
        self.explorer.starts(sink)
    }

    #[inline]
    fn successors(&mut self, node: &Node, sink: &mut impl Sink) -> Flow {
        self.explorer.successors(node, sink)
    }
}

impl Worker for Hunter<'_> {
    fn inspect(&mut self, id: NodeId) -> Flow {
        let goals = self.goals;
        for (index, predicate) in goals.invariants() {
            let departure = &mut self.explorer.departure;
            let bad = match departure.shape(predicate) {
                Err(Halt::Fault(fault)) if !fault.is_limit => {
                    goals.settle(index, Halt::Fault(fault).into())?;
                    continue;
                }
                shape => shape?.negated(),
            };
            if let Some(guard) =
                departure.profile.meeting(&departure.zone, &bad, goals.job.budget)?
            {
                goals.refute(index, &self.course(id, Leg::until(guard))?)?;
            }
        }
        if let Some((fault, guard)) =
            self.explorer.departure.fault.take().filter(|_| goals.fault.get().is_none())
        {
            let course = self.course(id, Leg::until(guard))?;
            course.delays(goals.job.rules, goals.job.budget)?;
            goals.fault.get_or_init(|| fault);
            let mut faultless =
                (0..goals.predicates.len()).filter(|&it| goals.predicates[it].is_none());
            faultless.try_for_each(|index| goals.refute(index, &course))?;
        }
        let Some(walker) = &mut self.walker else { return Ok(()) };
        let (departure, processes) = (&self.explorer.departure, goals.job.rules.counters.len());
        let each = departure.zone.entries().len() + 5 * processes + 100;
        self.effort += ((departure.moves.len() + 1) * each) as u64;
        let share = self.effort.saturating_sub(SEARCH_ALONE) / SMALL_SHARE
            + self.effort.saturating_sub(EQUAL_SHARES_AFTER);
        walker.hunt(goals, share)
    }
}
