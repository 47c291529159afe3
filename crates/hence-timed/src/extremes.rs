//! The supremum or the infimum of an integer or a clock, over the reachable states of some kind.
//!
//! Exact zones are true to a clock up to its largest constant, which is doubled until the answer lies
//! below it. That would not end for a clock without a bound. Such a clock has a cycle that takes time
//! and leads to one of those states, all without a reset.

use hence_logic::{Extreme, Formula};
use hence_model::automata::{Limit, Measure, Outcome, Predicate};
use hence_temporal::{Automaton, State, Streett};
use petgraph::graph::DiGraph;
use petgraph::visit::{Dfs, Reversed};
use rustc_hash::FxHashMap;

use crate::graph::{Arrival, Departure, Edge, Explorer, Graph, Needs, Node, refining};
use crate::liveness::{Observer, Product, Progress};
use crate::search::Search;
use crate::{Flow, Halt, Job};

pub fn measure(
    job: Job,
    extreme: Extreme,
    within: &Predicate,
    measures: &[(String, Measure)],
    states: &mut u64,
) -> Flow<Outcome> {
    let needs = Needs { predicates: vec![(within, false)], is_exact: true, ..Needs::default() };
    let mut question = Question {
        job,
        sign: if extreme == Extreme::Greatest { 1 } else { -1 },
        within,
        needs,
        states,
    };
    let limits = measures.iter().map(|(_, measure)| question.limit(measure));
    Ok(Outcome::Measured(limits.collect::<Flow<_>>()?))
}

struct Question<'a> {
    job: Job<'a>,
    /// An infimum is the negative of the supremum of the negative.
    sign: i64,
    within: &'a Predicate,
    needs: Needs<'a>,
    states: &'a mut u64,
}

impl Question<'_> {
    fn limit(&mut self, measure: &Measure) -> Flow<Limit> {
        let mut ceiling = refining(self.job, &self.needs, |it| Ok(it.cap + 1))?;
        let mut is_bounded = self.sign < 0;
        loop {
            let Some(entry) = self.greatest(measure, ceiling)? else { return Ok(Limit::Nothing) };
            let (value, is_attained) = (self.sign * (entry >> 1), entry & 1 == 1);
            match *measure {
                Measure::Clock(clock) if value >= ceiling => {
                    if !std::mem::replace(&mut is_bounded, true)
                        && self.is_unbounded(clock as u32)?
                    {
                        return Ok(Limit::Infinite);
                    }
                    ceiling *= 2;
                }
                _ => return Ok(Limit::Finite { value, is_attained }),
            }
        }
    }

    /// Of the measure times the sign, written as an entry of a matrix.
    fn greatest(&mut self, measure: &Measure, ceiling: i64) -> Flow<Option<i64>> {
        let (job, mut needs) = (self.job, self.needs.clone());
        if let &Measure::Clock(clock) = measure {
            needs.ceilings.push((clock as u32, [ceiling; 2]));
        }
        refining(job, &needs, |abstraction| {
            let search = Search::complete(job, || Explorer::new(job, abstraction), self.states)?;
            let (mut departure, mut greatest) = (Departure::new(job, abstraction), None);
            search.store.each(|_, node| {
                job.budget.poll()?;
                departure.open(node)?;
                let shape = departure.shape(self.within)?;
                let Departure { interpreter, profile, zone, .. } = &mut departure;
                profile.pieces(zone, &shape, job.budget, |zone, _| {
                    greatest = greatest.max(Some(match measure {
                        Measure::Integer(term) => 2 * self.sign * interpreter.compute(term)? + 1,
                        &Measure::Clock(clock) if self.sign < 0 => {
                            zone.get(0, profile.place(clock as u32)).into()
                        }
                        &Measure::Clock(clock) => zone.get(profile.place(clock as u32), 0).into(),
                    }));
                    Ok(())
                })
            })?;
            Ok(greatest)
        })
    }

    fn is_unbounded(&self, clock: u32) -> Flow<bool> {
        let (job, mut needs) = (self.job, self.needs.clone());
        needs.ceilings.push((job.rules.automata.stopwatch(), [1, 1]));
        let edges = vec![hence_temporal::Edge { guard: Formula::Constant(true), target: 0 }];
        let automaton =
            Automaton { states: vec![State { accepting: true, universal: true, edges }] };
        let any_run = Streett { automaton, justice: Vec::new(), compassion: Vec::new() };
        let observer = Observer::new(&any_run, &[])?;
        refining(job, &needs, |abstraction| {
            let mut product = Product::new(job, abstraction, &observer, Progress::Ticks);
            // Its edges keep the clock, and say whether they tick. Node 0 follows the states that count.
            let mut graph = DiGraph::<(), bool>::new();
            let (goal, mut reservation) = (graph.add_node(()), job.budget.reservation());
            let (mut numbers, mut pending) = (FxHashMap::default(), vec![None]);
            while let Some(from) = pending.pop() {
                job.budget.poll()?;
                let mut sink = |arrival: &mut Arrival, edge: &Edge| {
                    let reset = arrival.resets.iter().find(|it| it.clock == clock).copied();
                    if reset.is_some_and(|it| it.from != 0) {
                        return Err(Halt::Unknown(
                            "the clock is set from another, and may have no bound".into(),
                        ));
                    }
                    reservation.grow(size_of_val(arrival.zone.entries()) + 100)?;
                    let to = *numbers.entry(arrival.node(0)).or_insert_with_key(|node: &Node| {
                        let number = graph.add_node(());
                        pending.push(Some((number, node.clone())));
                        number
                    });
                    from.iter()
                        .filter(|_| reset.is_none())
                        .for_each(|it| _ = graph.add_edge(it.0, to, edge.ticks));
                    Ok(())
                };
                let Some((number, node)) = &from else {
                    product.starts(&mut sink)?;
                    continue;
                };
                product.successors(node, &mut sink)?;
                let departure = &mut product.explorer.departure;
                let shape = departure.shape(self.within)?;
                if departure.profile.meeting(&departure.zone, &shape, job.budget)?.is_some() {
                    graph.add_edge(*number, goal, false);
                }
            }
            let mut leading = Dfs::new(Reversed(&graph), goal);
            while leading.next(Reversed(&graph)).is_some() {}
            let mut components = vec![0; graph.node_count()];
            for (number, members) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
                members.iter().for_each(|it| components[it.index()] = number);
            }
            Ok(graph.raw_edges().iter().any(|it| {
                let (from, to) = (it.source().index(), it.target().index());
                it.weight && components[from] == components[to] && leading.discovered.contains(from)
            }))
        })
    }
}
