//! Breadth-first search with the states spread over ranks by a hash (Stern and Dill, CAV 1997).
//!
//! The ranks work in bulk-synchronous [rounds](round), so no buffer can grow, and the search has ended when a level
//! is empty on all of them. A level is also a consistent cut, so [checkpoints](checkpoint) are taken between levels,
//! and have nothing but each level's states. No state has a pointer to its parent: a path is recovered
//! by expanding the earlier levels again. [`owcty`] finds fair cycles, and [`lasso`] puts one together.
//!
//! The successors of a node depend on nothing else. So the graph is the same on any number of ranks, with stubborn sets too.
//!
//! All functions here are collective unless they say otherwise, and give the same result on every rank.
//!
//! Limits: a rank holds at most three billion nodes. Each level takes a few messages' latency, which
//! tells in a graph that is deep and narrow.

mod checkpoint;
mod lasso;
mod layers;
mod owcty;
mod paths;
mod round;
mod swarm;

use std::io::Write;
use std::sync::atomic::Ordering::Relaxed;

use hence_cluster::{Cluster, Journal};
use hence_compile::{Events, Records};
use sha2::{Digest, Sha256};

use crate::course::{self, Levelled};
use crate::search::{Halt, Report, Search};
use crate::store::Nodes;
use checkpoint::Tidings;
use layers::Layers;
use round::{Exchange, Hand};
pub use swarm::hunt;

struct Partition<'a> {
    search: Search<'a>,
    cluster: &'a Cluster,
    exchange: Exchange<'a>,
    layers: Layers,
    /// How many levels are expanded. The one of this number is whole, and the next may be begun.
    depth: usize,
    /// On all ranks together: the nodes in the levels that are expanded, and in those and the next.
    expanded: u64,
    whole: u64,
    journal: Option<Journal<'a>>,
    /// How many levels the journal has.
    saved: usize,
}

/// If it is stopped, it leaves some of this rank's nodes in `sample`.
pub fn search(
    search: Search,
    cluster: &Cluster,
    report: &mut Report,
    sample: &mut Records,
) -> Result<(), Halt> {
    let journal = Journal::open(cluster, &fingerprint(search, cluster)?);
    if let Some((tidings, ending)) = journal.as_ref().and_then(Journal::conclusion::<(Tidings, _)>)
    {
        cluster.tell(&format!(
            "the checkpoint has the result of a search of {} states",
            tidings.states
        ));
        tidings.enter(search, report);
        return ending;
    }
    let nodes = Nodes::new(search.machine.layout(), search.storage, search.threads, search.budget);
    let nodes = &cluster.crew.agree(nodes.map_err(Halt::from))?;
    let (exchange, layers) =
        (Exchange::new(search, &cluster.crew, nodes), Layers::new(search.budget));
    let mut partition = Partition {
        search,
        cluster,
        exchange,
        layers,
        depth: 0,
        expanded: 0,
        whole: 0,
        journal,
        saved: 0,
    };
    partition.start(report)?;
    let ending = course::run(&mut partition, search, report);
    let tidings = Tidings::gather(search, &cluster.crew, report);
    match (&ending, &partition.journal) {
        (Ok(()) | Err(Halt::Outgrown(_)), Some(journal)) => journal.conclude(&(tidings, &ending)),
        (Err(Halt::Stop(_)), _) => {
            partition.save(report);
            let shelf = &mut partition.exchange.hands[0].shelf;
            partition.layers.sample().for_each(|id| sample.push(&shelf.record(id)));
        }
        _ => {}
    }
    partition.tell_traffic(report);
    ending
}

/// Of all that decides which nodes there are, and what a result means. All ranks must have the same.
fn fingerprint(search: Search, cluster: &Cluster) -> Result<[u8; 32], Halt> {
    let (Search { machine, goals, acceptance, is_raised, .. }, mut hash) = (search, Sha256::new());
    write!(hash, "{machine:?} {goals:?} {acceptance:?} {is_raised}").expect("a hash has room");
    let own: [u8; 32] = hash.finalize().into();
    let all = cluster.crew.figures([u64::from_le_bytes(own.as_chunks().0[0])]);
    if all.iter().all(|it| *it == all[0]) {
        Ok(own)
    } else {
        Err(Halt::internal("the ranks have compiled different searches"))
    }
}

impl Partition<'_> {
    fn start(&mut self, report: &mut Report) -> Result<(), Halt> {
        if !self.resume(report)? {
            let own = self.exchange.locate(&self.search.machine.initial())?;
            let added = self.layers.add(0, own.as_slice());
            self.cluster.crew.agree(added.map_err(Halt::from))?;
            self.whole = 1;
        }
        Ok(())
    }

    /// Reports one thing that has happened, with the path to it. Returns false if there is none.
    fn raise_alarm(&mut self, report: &mut Report) -> Result<bool, Halt> {
        let wanted = self.exchange.hands[0].walker.unreported(report);
        let alarms = self.exchange.hands.iter().flat_map(|hand| &hand.alarms);
        let own = alarms
            .filter(|it| it.0.intersects(wanted))
            .map(|(events, record)| (events.bits(), record.clone()))
            .next();
        let Some((events, record)) = self.cluster.crew.first(own.as_ref()) else {
            return Ok(false);
        };
        let path = self.path_to(record, self.depth)?;
        // Each rank works it out, and it counts only if none is stopped halfway.
        let mut entered = report.clone();
        let result = self.exchange.hands[0].walker.report(
            &mut entered,
            &path,
            Events::from_bits_retain(events),
            true,
        );
        self.cluster.crew.agree(result).map(|()| *report = entered)?;
        Ok(true)
    }

    fn tell_traffic(&self, report: &Report) {
        let (crew, budget) = (&self.cluster.crew, self.search.budget);
        let [sent, stored] =
            [8 * self.exchange.sent, budget.memory_used() as u64].map(|it| crew.sum(it));
        if crew.size() > 1 && report.states >= 1_000_000 {
            let [sent, stored] = [sent, stored].map(|it| it as f64 / report.states as f64);
            let states = report.states;
            self.cluster.tell(&format!(
                "for each of {states} states, the ranks stored {stored:.1} bytes and sent {sent:.1}"
            ));
        }
    }
}

impl Levelled for Partition<'_> {
    fn level(&mut self, report: &mut Report, effort: u64) -> Result<(), Halt> {
        let (next, frontier) = (self.depth + 1, self.layers.runs(self.depth..self.depth + 1));
        let mut frontier = frontier.into_iter().flatten().peekable();
        let is_due = loop {
            let wanted = self.exchange.hands[0].walker.unreported(report);
            self.exchange.round(&mut frontier, false, |hand: &mut Hand, _, record| {
                hand.send_successors(record, wanted)
            });
            for hand in &self.exchange.hands {
                let added = self.layers.add(next, &hand.fresh);
                self.exchange.trouble = self.exchange.trouble.or(added.err());
            }
            let events = self.exchange.hands.iter().fold(0, |all, hand| all | hand.events.bits());
            let is_due = self.journal.as_ref().is_some_and(Journal::is_due);
            let count = self.exchange.nodes.table().count() as u64;
            let (all, trouble) = self.exchange.meet([
                frontier.peek().is_some().into(),
                is_due.into(),
                events,
                count,
            ]);
            report.states = all.iter().map(|it| it[3]).sum();
            report.events |=
                Events::from_bits_retain(all.iter().fold(0, |events, it| events | it[2]));
            self.search.budget.progress().states.store(report.states, Relaxed);
            while all.iter().any(|it| it[2] & wanted.bits() != 0) && self.raise_alarm(report)? {}
            if report.is_complete() {
                return Ok(());
            }
            trouble?;
            if all.iter().all(|it| it[0] == 0) {
                break all[0][1] == 1;
            } else if report.states > effort {
                return Err(Halt::Effort);
            }
        };
        (self.depth, self.expanded, self.whole) = (next, self.whole, report.states);
        // The search for cycles may take long, and has no checkpoints of its own.
        if is_due || self.is_exhausted() && self.search.acceptance.is_some() {
            self.save(report);
        }
        if report.states > effort && !self.is_exhausted() { Err(Halt::Effort) } else { Ok(()) }
    }

    fn depth(&self) -> usize {
        self.depth
    }

    fn is_exhausted(&self) -> bool {
        self.expanded == self.whole
    }

    fn graph_size(&self) -> usize {
        self.expanded as usize
    }

    fn find_cycle(&mut self, report: &mut Report) -> Result<(), Halt> {
        if let Some(acceptance) = self.search.acceptance.filter(|_| !report.is_complete())
            && let Some(core) =
                owcty::fair_core(&mut self.exchange, &self.layers, self.depth, acceptance)?
        {
            let cycle = core.fair_cycle(&mut self.exchange, &self.layers)?;
            let stem = self.stem_to(cycle[0].clone())?;
            let lasso = self.exchange.hands[0].walker.lasso(&stem, &cycle);
            report.witnesses[0] = Some(self.cluster.crew.agree(lasso)?);
        }
        Ok(())
    }

    fn probe(&mut self, effort: u64, probed: &mut Report) -> Result<(), Halt> {
        swarm::probe(
            Search { effort, ..self.search },
            &self.cluster.crew,
            self.depth as u64,
            probed,
        )
    }
}
