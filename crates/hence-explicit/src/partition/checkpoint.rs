//! What a search saves, and how it goes on from there on any number of ranks.
//!
//! Stored states never change, so a segment has only the levels that are new. A part is a row of nodes, each as its level
//! and its words. This is a stored format, and so is the choice of successors: a change to either needs a new version.

use std::io::{self, BufRead, Read};

use hence_cluster::Crew;
use hence_compile::Events;
use hence_model::Move;
use serde::{Deserialize, Serialize};

use super::Partition;
use super::round::SLICE;
use crate::search::{Halt, Report, Search, Witness};

/// What a search has found so far.
#[derive(Serialize, Deserialize)]
pub struct Tidings {
    pub states: u64,
    witnesses: Vec<Option<Witness>>,
    fault: Option<Vec<Move>>,
    events: u64,
    /// See [`Machine::coverage`](hence_compile::Machine::coverage).
    coverage: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
struct Summary {
    /// The last of them is not expanded. It is empty if no node is left to expand.
    levels: usize,
    expanded: u64,
    tidings: Tidings,
}

impl Tidings {
    /// Not collective.
    pub fn of(search: Search, report: &Report) -> Self {
        let Report { states, witnesses, fault, events, .. } = report.clone();
        Self {
            states,
            witnesses,
            fault,
            events: events.bits(),
            coverage: search.machine.coverage(),
        }
    }

    /// For a report that all ranks have. They then know the same of which commands have run.
    pub fn gather(search: Search, crew: &Crew, report: &Report) -> Self {
        crew.gather(Some(&search.machine.coverage()))
            .iter()
            .for_each(|it| search.machine.cover(it));
        Self::of(search, report)
    }

    /// Not collective.
    pub fn enter(self, search: Search, report: &mut Report) {
        report.adopt(self.witnesses);
        report.fault = report.fault.take().or(self.fault);
        report.states = report.states.max(self.states);
        report.events |= Events::from_bits_retain(self.events);
        search.machine.cover(&self.coverage);
    }
}

impl Partition<'_> {
    /// Saves the levels that are whole.
    pub(super) fn save(&mut self, report: &Report) {
        let levels = self.depth + 1;
        let Some(journal) = self.journal.as_mut().filter(|_| self.saved < levels) else { return };
        let tidings = Tidings {
            states: self.whole,
            ..Tidings::gather(self.search, &self.cluster.crew, report)
        };
        let (hand, runs) = (&mut self.exchange.hands[0], self.layers.slice(self.saved..levels));
        let is_saved =
            journal.append(&Summary { levels, expanded: self.expanded, tidings }, |out| {
                let (identity, mut bytes) = (hand.walker.identity(), Vec::new());
                for (level, run) in runs {
                    for ids in Vec::from_iter(run.clone()).chunks(SLICE) {
                        hand.shelf.load(ids);
                        let records = hand.shelf.handle.loaded.iter();
                        let words = records.flat_map(|it| {
                            [*level as u64].into_iter().chain(it[identity.clone()].iter().copied())
                        });
                        bytes.clear();
                        words.for_each(|word| bytes.extend(word.to_le_bytes()));
                        out.write_all(&bytes)?;
                    }
                }
                Ok(())
            });
        self.saved = if is_saved { levels } else { self.saved };
    }

    /// Returns whether there is a checkpoint. Each rank reads some of its parts, and sends the nodes to their owners.
    pub(super) fn resume(&mut self, report: &mut Report) -> Result<bool, Halt> {
        let Some(Summary { levels, expanded, tidings }) =
            self.journal.as_mut().and_then(|it| it.recover())
        else {
            return Ok(false);
        };
        let mut parts = self.journal.iter().flat_map(|it| it.parts());
        let (mut part, mut has_more, mut has_failed) = (None, true, false);
        let mut bytes = vec![0; 8 * (1 + self.exchange.hands[0].walker.identity().len())];
        let mut record = Vec::new();
        while self.exchange.total(has_more.into())? > 0 {
            let outbox = &mut self.exchange.hands[0].outbox;
            while has_more && !outbox.is_full() {
                has_more = next_row(&mut part, &mut parts, &mut bytes)
                    .inspect_err(|_| has_failed = true)
                    .unwrap_or(false);
                if has_more {
                    record.clear();
                    record.extend(bytes.as_chunks().0.iter().map(|&it| u64::from_le_bytes(it)));
                    outbox.post(&record[1..], Some(record[0]));
                }
            }
            self.exchange.trouble = self.search.budget.poll().err();
            self.exchange.deliver(true);
            for (&id, &level) in
                self.exchange.hands.iter().flat_map(|hand| hand.arrived.iter().zip(&hand.notes))
            {
                self.exchange.trouble =
                    self.exchange.trouble.or(self.layers.add(level as usize, &[id]).err());
            }
        }
        self.layers.sort();
        let count = self.exchange.total(self.exchange.nodes.table().count())?;
        if self.cluster.crew.any(has_failed) || count != tidings.states {
            return Err(Halt::Refused(
                "the checkpoint has changed while it was read; run the command again".into(),
            ));
        }
        self.cluster.tell(&format!("resuming from a checkpoint with {count} states"));
        (self.saved, self.depth, self.expanded, self.whole) = (levels, levels - 1, expanded, count);
        tidings.enter(self.search, report);
        Ok(true)
    }
}

/// Returns false at the end of the last part.
fn next_row<R: BufRead>(
    part: &mut Option<R>,
    rest: &mut impl Iterator<Item = io::Result<R>>,
    row: &mut [u8],
) -> io::Result<bool> {
    loop {
        if let Some(reader) = part
            && !reader.fill_buf()?.is_empty()
        {
            return Read::read_exact(reader, row).map(|()| true);
        }
        *part = rest.next().transpose()?;
        if part.is_none() {
            return Ok(false);
        }
    }
}
