//! Paths across ranks, found backwards: each rank expands the nodes that may come before, until one has the edge.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Partition;
use super::round::{Exchange, Hand, SLICE};
use crate::search::Halt;
use crate::store::Id;

/// How many nodes a rank tries, before it asks whether another has had more luck.
const STINT: usize = 128 * SLICE;
/// What a search has found is worth this much past its time.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Serialize, Deserialize)]
pub struct Edge {
    pub source: Vec<u64>,
    /// That of the source.
    pub mark: Vec<u64>,
    /// With the notes on its step.
    pub target: Vec<u64>,
}

impl Exchange<'_> {
    /// An edge to `target` from one of the `sources` of any rank, which `is_wanted`. That is given the
    /// hand that has expanded the source, the source, and the successor.
    pub fn edge_to(
        &mut self,
        target: &[u64],
        mut sources: impl Iterator<Item = Id>,
        is_wanted: impl Fn(&Hand, &[u64], &[u64]) -> bool,
    ) -> Result<Edge, Halt> {
        let target = &target[self.hands[0].walker.identity()];
        loop {
            let (stint, mut found) = (Vec::from_iter(sources.by_ref().take(STINT)), None);
            for ids in stint.chunks(SLICE) {
                let tried = self.hands[0].visit(ids, |hand, _, source| {
                    hand.expand(source)?;
                    let mut edges = hand
                        .successors
                        .iter()
                        .filter(|it| it.starts_with(target) && is_wanted(hand, source, it));
                    if let Some(successor) = edges.next().filter(|_| found.is_none()) {
                        found = Some(Edge {
                            source: source.into(),
                            mark: hand.walker.mark.clone(),
                            target: successor.into(),
                        });
                    }
                    Ok(())
                });
                // A small level is not worth giving up on.
                self.trouble = tried
                    .and_then(
                        |()| if stint.len() == STINT { self.search.budget.poll() } else { Ok(()) },
                    )
                    .err();
                if found.is_some() || self.trouble.is_some() {
                    break;
                }
            }
            if let Some(edge) = self.crew.first(found.as_ref()) {
                self.trouble = None;
                return Ok(edge);
            } else if self.total(stint.len())? == 0 {
                return Err(Halt::internal("a stored state has no parent"));
            }
        }
    }
}

impl Partition<'_> {
    /// A shortest one, from the initial node to `record`, which lies on this level.
    pub(super) fn path_to(
        &mut self,
        record: Vec<u64>,
        level: usize,
    ) -> Result<Vec<Vec<u64>>, Halt> {
        let (mut path, mut overdue) = (vec![record], None);
        for earlier in (0..level).rev() {
            if earlier % 256 == 255 {
                let stop = self.search.budget.poll().err();
                self.exchange.trouble =
                    stop.filter(|_| overdue.get_or_insert_with(Instant::now).elapsed() > GRACE);
                self.exchange.total(0)?;
            }
            let sources = self.layers.runs(earlier..earlier + 1).into_iter().flatten();
            path.push(
                self.exchange.edge_to(&path[path.len() - 1], sources, |_, _, _| true)?.source,
            );
        }
        path.reverse();
        Ok(path)
    }

    /// The same for a node on any level.
    pub(super) fn stem_to(&mut self, record: Vec<u64>) -> Result<Vec<Vec<u64>>, Halt> {
        let own = self.exchange.locate(&record)?.map_or(0, |id| self.layers.level_of(id));
        self.path_to(record, self.cluster.crew.sum(own as u64) as usize)
    }
}
