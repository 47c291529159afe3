//! Whether there is a fair accepting cycle, by "one way catch them young" (Fisler, Fraer, Kamhi, Vardi and Yang,
//! TACAS 2001; distributed by Černá and Pelánek, SPIN 2003), with compassion as in Kesten, Pnueli and Raviv (ICALP 1998).
//!
//! It takes out of a set of nodes, again and again:
//! 1. those that no path inside the set reaches from an edge that supplies a need which they have;
//! 2. those that have no predecessor in the set.
//!
//! No node of a fair cycle is ever taken out. And if some nodes are left, each strongly connected component of them that
//! no other leads to has a fair cycle, since whatever reaches its nodes lies in it.
//!
//! All it does is go forwards along edges, which it computes anew. So it stores no edge, and takes 15 bytes for each node.

use std::collections::VecDeque;

use hence_model::{Reservation, Stop};

use super::layers::Layers;
use super::round::{Exchange, Hand, SLICE};
use crate::cycles::{Acceptance, Need, bit};
use crate::search::{Halt, Search};
use crate::store::Id;

const BYTES_FOR_NODE: usize = 15;

/// One rank's share of the set.
pub struct Core<'a> {
    search: Search<'a>,
    pub acceptance: &'a Acceptance,
    /// The nearest to the start first.
    pub members: Vec<Id>,
    /// By node. What a value means is up to each pass.
    pub is_member: Vec<bool>,
    pub values: Vec<u32>,
    _memory: Reservation,
}

/// What is left of the nodes on the first so many `levels`, unless that is nothing.
pub fn fair_core<'a>(
    exchange: &mut Exchange<'a>,
    layers: &Layers,
    levels: usize,
    acceptance: &'a Acceptance,
) -> Result<Option<Core<'a>>, Halt> {
    let (search, bound) = (exchange.search, exchange.nodes.table().bound());
    let mut memory = search.budget.reservation();
    exchange.trouble = memory.resize(BYTES_FOR_NODE * bound).err();
    exchange.total(0)?;
    let members = layers.runs(0..levels).into_iter().flatten().collect();
    let mut core = Core {
        search,
        acceptance,
        members,
        is_member: vec![false; bound],
        values: vec![0; bound],
        _memory: memory,
    };
    core.members.iter().for_each(|&id| core.is_member[id as usize] = true);
    let mut size =
        core.sift(exchange, |_| true, |core, _, _, record| Ok(core.component(record).is_some()))?;
    let conditions = acceptance.conditions();
    loop {
        let before = size;
        for some in conditions.chunks(u32::BITS as usize) {
            size = if size == 0 { 0 } else { core.keep_supplied(exchange, some)? };
        }
        size = if size == 0 { 0 } else { core.keep_preceded(exchange)? };
        if size == 0 || size == before {
            return Ok((size > 0).then_some(core));
        }
    }
}

impl Core<'_> {
    /// Only edges that stay in one count.
    fn component(&self, record: &[u64]) -> Option<u32> {
        self.acceptance.component(self.search.machine, record)
    }

    /// Whether an edge from the node that `hand` has expanded supplies `need`.
    pub fn supplies(&self, need: Need, hand: &Hand, successor: &[u64]) -> bool {
        self.acceptance.supplies(
            need,
            &hand.walker.mark,
            &successor[hand.walker.layout.taken.clone()],
            false,
        )
    }

    pub fn stays(&self, source: &[u64], successor: &[u64]) -> bool {
        self.component(source) == self.component(successor)
    }

    /// Sends a `note` along each edge from the nodes in `queue`, unless it is 0, until that is empty on all ranks. The members
    /// that get one `receive` it. That says whether they are to send too.
    pub fn flood(
        &mut self,
        exchange: &mut Exchange,
        mut queue: VecDeque<Id>,
        note: impl Fn(&Self, &Hand, Id, &[u64]) -> u32 + Sync,
        mut receive: impl FnMut(&mut Self, Id, u32) -> bool,
    ) -> Result<(), Halt> {
        let mut is_queued = vec![false; self.values.len()];
        queue.iter().for_each(|&id| is_queued[id as usize] = true);
        while exchange.total(queue.len())? > 0 {
            let mut pending = std::iter::from_fn(|| {
                queue.pop_front().inspect(|&id| is_queued[id as usize] = false)
            });
            exchange.round(&mut pending, true, |hand, id, record| {
                hand.expand(record)?;
                for successor in hand.successors.iter().filter(|it| self.stays(record, it)) {
                    match note(self, hand, id, successor) {
                        0 => {}
                        note => hand.outbox.post(successor, Some(note.into())),
                    }
                }
                Ok(())
            });
            for (&id, &note) in
                exchange.hands.iter().flat_map(|hand| hand.arrived.iter().zip(&hand.notes))
            {
                let is_member = self.is_member.get(id as usize) == Some(&true);
                if is_member
                    && receive(self, id, note as u32)
                    && !std::mem::replace(&mut is_queued[id as usize], true)
                {
                    queue.push_back(id);
                }
            }
        }
        Ok(())
    }

    /// Of the members whose value `is_doubtful`, keeps those that pass the `test`. Returns how many are left on all ranks.
    fn sift(
        &mut self,
        exchange: &mut Exchange,
        is_doubtful: impl Fn(u32) -> bool,
        test: impl Fn(&Self, &mut Hand, Id, &[u64]) -> Result<bool, Stop>,
    ) -> Result<u64, Halt> {
        let mut members = std::mem::take(&mut self.members);
        let tested = members.chunks(SLICE).try_for_each(|ids| {
            let is_open =
                |&id: &Id| self.is_member[id as usize] && is_doubtful(self.values[id as usize]);
            let ids = Vec::from_iter(ids.iter().copied().filter(is_open));
            if ids.is_empty() {
                return Ok(());
            }
            self.search.budget.poll()?;
            exchange.hands[0].visit(&ids, |hand, id, record| {
                test(self, hand, id, record).map(|it| self.is_member[id as usize] = it)
            })
        });
        members.retain(|&id| self.is_member[id as usize]);
        (self.members, exchange.trouble) = (members, tested.err());
        exchange.total(self.members.len())
    }

    /// A value has a bit for each of `conditions` whose need is supplied on the way to its node.
    fn keep_supplied(
        &mut self,
        exchange: &mut Exchange,
        conditions: &[(Need, Option<usize>)],
    ) -> Result<u64, Halt> {
        let bits = |is_set: &dyn Fn(Need, Option<usize>) -> bool| {
            conditions
                .iter()
                .enumerate()
                .fold(0_u32, |all, (at, it)| all | u32::from(is_set(it.0, it.1)) << at)
        };
        let note = |core: &Self, hand: &Hand, id: Id, successor: &[u64]| {
            let supplied = conditions
                .iter()
                .enumerate()
                .map(|(at, it)| u32::from(core.supplies(it.0, hand, successor)) << at);
            supplied.fold(core.values[id as usize], |all, it| all | it)
        };
        self.values.fill(0);
        self.flood(exchange, self.members.clone().into(), note, |core, id, note| {
            let value = &mut core.values[id as usize];
            std::mem::replace(value, *value | note) & note != note
        })?;
        let (all, of_every_node) = (bits(&|_, _| true), bits(&|_, asks| asks.is_none()));
        self.members.iter().for_each(|&id| {
            self.is_member[id as usize] = of_every_node & !self.values[id as usize] == 0
        });
        self.sift(
            exchange,
            |value| value != all,
            |core, hand, id, record| {
                hand.expand(record)?;
                Ok(bits(&|_, asks| asks.is_some_and(|it| bit(&hand.walker.mark, it)))
                    & !core.values[id as usize]
                    == 0)
            },
        )
    }

    /// A value counts the edges to its node.
    fn keep_preceded(&mut self, exchange: &mut Exchange) -> Result<u64, Halt> {
        self.values.fill(0);
        self.flood(
            exchange,
            self.members.clone().into(),
            |_, _, _, _| 1,
            |core, id, _| {
                // A count that would overflow stays as it is, and its node is kept for now.
                core.values[id as usize] = core.values[id as usize].saturating_add(1);
                false
            },
        )?;
        let orphans = VecDeque::from_iter(
            self.members.iter().copied().filter(|&id| self.values[id as usize] == 0),
        );
        self.flood(
            exchange,
            orphans,
            |_, _, _, _| 1,
            |core, id, _| {
                core.values[id as usize] -= u32::from(core.values[id as usize] != u32::MAX);
                core.values[id as usize] == 0
            },
        )?;
        self.members
            .iter()
            .for_each(|&id| self.is_member[id as usize] = self.values[id as usize] > 0);
        self.members.retain(|&id| self.is_member[id as usize]);
        exchange.total(self.members.len())
    }
}
