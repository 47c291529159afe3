//! Where each cell lies in a packed state.
//!
//! A *record* is a row of words: the state of the program, then that of the observer, then notes on
//! the step that led here. A cell holds its value less the low end of its range, so a cleared cell
//! is all zeros. No cell straddles two words, and the seats of one slot share their bits.

use std::ops::Range;

use hence_logic::Interval;
pub use hence_model::Field;

use crate::network::{Array, CellId, Network, PointId, SeatId, Watcher};

/// The observer leaves this many bits of its first word free, for the number of a stored state.
pub const OBSERVER_SHIFT: u32 = 32;

#[derive(Clone, Debug)]
pub struct Layout {
    /// By cell. Cells that are indexed together have equal fields, side by side.
    pub(crate) cells: Vec<Field>,
    /// By slot: the index of the point where it stands.
    pub(crate) counters: Vec<Field>,
    /// The words of the program's state, which come first.
    pub state: usize,
    pub observer: Range<usize>,
    /// One bit for each task: it started the step.
    pub started: Range<usize>,
    /// One bit for each task: it had a part in the step.
    pub taken: Range<usize>,
    /// One bit for each label, in what the labeller returns.
    pub labels: Range<usize>,
    /// The words of a record.
    pub stride: usize,
}

impl Layout {
    pub(crate) fn new(network: &Network, tasks: usize) -> Self {
        let mut packer =
            Packer { network, cells: vec![Field::default(); network.cells.len()], offset: 0 };
        let blocks = blocks(network);
        let of_seat = |seat: Option<SeatId>| {
            let start =
                blocks.partition_point(|block| network.cells[block.first.index()].seat < seat);
            blocks[start..]
                .iter()
                .take_while(move |block| network.cells[block.first.index()].seat == seat)
        };
        of_seat(None).for_each(|&block| packer.place(block));
        let mut counters = Vec::new();
        let mut state = 0;
        for (index, slot) in network.slots.iter().enumerate() {
            if index == network.watcher(Watcher::Observer) {
                state = packer.offset.div_ceil(64).max(1);
                packer.offset =
                    64 * state + if slot.points.len() > 1 { OBSERVER_SHIFT as usize } else { 0 };
            }
            let range = Interval::new(slot.points.start as i64, slot.points.end as i64 - 1);
            counters.push(Field::place(&mut packer.offset, range, 1));
            let start = packer.offset;
            let mut end = start;
            for (seat, _) in network.seats.iter().enumerate().filter(|(_, seat)| seat.slot == index)
            {
                packer.offset = start;
                of_seat(Some(SeatId::new(seat))).for_each(|&block| packer.place(block));
                end = end.max(packer.offset);
            }
            packer.offset = end;
        }
        let observer = state..packer.offset.div_ceil(64);
        let after = |before: &Range<usize>, bits: usize| before.end..before.end + bits.div_ceil(64);
        let started = after(&observer, tasks);
        let taken = after(&started, tasks);
        let labels = after(&taken, network.labels);
        Self {
            cells: packer.cells,
            counters,
            state,
            stride: labels.end,
            observer,
            started,
            taken,
            labels,
        }
    }

    #[inline]
    pub(crate) fn point(&self, slot: usize, record: &[u64]) -> PointId {
        PointId::new(self.counters[slot].get(record) as usize)
    }

    pub(crate) fn initial(&self, network: &Network) -> Vec<u64> {
        let mut record = vec![0; self.stride];
        for (cell, field) in network.cells.iter().zip(&self.cells) {
            cell.initial.map(|value| field.set(&mut record, value));
        }
        for (slot, field) in network.slots.iter().zip(&self.counters) {
            field.set(&mut record, slot.initial.index() as i64);
        }
        record
    }
}

struct Packer<'a> {
    network: &'a Network,
    cells: Vec<Field>,
    offset: usize,
}

impl Packer<'_> {
    fn place(&mut self, block: Array) {
        let ranges = self.network.cells[block.indices()].iter().map(|cell| cell.range);
        let range = ranges.reduce(Interval::join).expect("a block has cells");
        let first = Field::place(&mut self.offset, range, block.length);
        for (index, field) in self.cells[block.indices()].iter_mut().enumerate() {
            *field = first.nth(index);
        }
    }
}

/// Splits the cells into runs, so that whatever is indexed at run time lies within one.
fn blocks(network: &Network) -> Vec<Array> {
    let updates = network.commands().flat_map(|command| &command.updates);
    let mut arrays: Vec<Array> = updates.filter_map(|update| update.target()).collect();
    network.terms.visit_symbols(network.all_terms(), |read, _| arrays.extend(read.cells()));
    let mut reach: Vec<usize> = (1..=network.cells.len()).collect();
    for cells in arrays.into_iter().map(Array::indices) {
        reach[cells.start] = reach[cells.start].max(cells.end);
    }
    let mut blocks: Vec<Array> = Vec::new();
    for (cell, end) in reach.into_iter().enumerate() {
        match blocks.last_mut().filter(|block| block.indices().contains(&cell)) {
            Some(block) => block.length = block.length.max(end - block.first.index()),
            None => blocks.push(Array { first: CellId::new(cell), length: end - cell }),
        }
    }
    blocks
}
