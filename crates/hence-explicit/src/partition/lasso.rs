//! A fair cycle in what [`owcty`](super::owcty) has left.
//!
//! A path grows backwards, since every need is supplied somewhere before each node. When it lacks nothing, its end must
//! lead to its start. If that fails, its start lies in an earlier component, and all begins again from there.

use std::collections::VecDeque;

use super::layers::Layers;
use super::owcty::Core;
use super::paths::Edge;
use super::round::{Exchange, Hand};
use crate::cycles::Need;
use crate::search::Halt;
use crate::store::Id;

impl Core<'_> {
    /// From a node back to it, with the notes on each step.
    pub fn fair_cycle(
        mut self,
        exchange: &mut Exchange,
        layers: &Layers,
    ) -> Result<Vec<Vec<u64>>, Halt> {
        let nearest = self
            .members
            .first()
            .map(|&id| (layers.level_of(id), exchange.hands[0].shelf.record(id)));
        let (_, mut head) = exchange
            .crew
            .gather(nearest.as_ref())
            .into_iter()
            .min()
            .expect("some rank has a member");
        let (layout, mut path) = (exchange.hands[0].walker.layout, VecDeque::<Edge>::new());
        loop {
            let mut summary = self.acceptance.empty_summary();
            for Edge { mark, target, .. } in &path {
                summary.add_node(mark);
                summary.add_edge(&target[layout.taken.clone()]);
            }
            let need = self.acceptance.unmet(&summary).next().map(|it| it.0);
            let sources = match (need, path.back()) {
                (None, Some(last))
                    if last.target[..layout.observer.end] == head[..layout.observer.end] =>
                {
                    return Ok([head]
                        .into_iter()
                        .chain(path.into_iter().map(|it| it.target))
                        .collect());
                }
                (None, Some(last)) => Vec::from_iter(exchange.locate(&last.target)?),
                _ => self.members.clone(),
            };
            match self.approach(exchange, &sources, need, &head)? {
                Some(edges) => edges.into_iter().for_each(|it| path.push_front(it)),
                None if path.is_empty() => {
                    return Err(Halt::internal("a fair core has no fair cycle"));
                }
                None => path.clear(),
            }
            head = path.front().map_or(head, |it| it.source.clone());
        }
    }

    /// The edges of a shortest path to `head`, the last first. It starts at one of `sources`, and supplies `need` at once.
    fn approach(
        &mut self,
        exchange: &mut Exchange,
        sources: &[Id],
        need: Option<Need>,
        head: &[u64],
    ) -> Result<Option<Vec<Edge>>, Halt> {
        let is_wanted = |core: &Self, is_first: bool, hand: &Hand, successor: &[u64]| {
            need.filter(|_| is_first).is_none_or(|need| core.supplies(need, hand, successor))
        };
        // By their distance. A value says whether its node is among them.
        let (goal, mut rings) = (exchange.locate(head)?, Vec::<Vec<Id>>::new());
        self.values.fill(0);
        while exchange.total(goal.map_or(0, |id| self.values[id as usize] as usize))? == 0 {
            let (inner, is_first, mut ring) =
                (rings.last().map_or(sources, |it| it), rings.is_empty(), Vec::new());
            if exchange.total(inner.len())? == 0 {
                return Ok(None);
            }
            let note = |core: &Self, hand: &Hand, _, successor: &[u64]| {
                is_wanted(core, is_first, hand, successor).into()
            };
            self.flood(exchange, inner.iter().copied().collect(), note, |core, id, _| {
                ring.extend(
                    (std::mem::replace(&mut core.values[id as usize], 1) == 0).then_some(id),
                );
                false
            })?;
            rings.push(ring);
        }
        let mut edges: Vec<Edge> = Vec::new();
        while rings.pop().is_some() {
            let (inner, target) =
                (rings.last().map_or(sources, |it| it), edges.last().map_or(head, |it| &it.source));
            let edge =
                exchange.edge_to(target, inner.iter().copied(), |hand, source, successor| {
                    self.stays(source, successor)
                        && is_wanted(self, rings.is_empty(), hand, successor)
                });
            edges.push(edge?);
        }
        Ok(Some(edges))
    }
}
