//! What a machine can tell the user about a search, in the program's own names.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use hence_model::{LocationId, Program, TemplateId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::network::{Origin, SeatId};
use crate::{Machine, Records};

impl Machine {
    /// A bit for each command that any stepper has run.
    pub fn coverage(&self) -> Vec<u64> {
        let word = |flags: &[AtomicU8]| {
            flags.iter().rfold(0, |word, it| word << 1 | u64::from(it.load(Relaxed) != 0))
        };
        self.covered.chunks(64).map(word).collect()
    }

    /// Adds the `coverage` of another machine that is like this one.
    pub fn cover(&self, coverage: &[u64]) {
        for (flags, word) in self.covered.chunks(64).zip(coverage) {
            flags
                .iter()
                .enumerate()
                .filter(|it| word >> it.0 & 1 == 1)
                .for_each(|it| it.1.store(1, Relaxed));
        }
    }

    /// The edges that any stepper has taken, each as a location and an index there.
    pub fn taken_edges(&self) -> FxHashSet<(TemplateId, LocationId, usize)> {
        let commands = self
            .network
            .commands()
            .filter(|command| self.covered[command.number].load(Relaxed) != 0);
        let sides =
            commands.flat_map(|command| &command.moves).flat_map(|crossing| crossing.sides());
        sides
            .filter_map(|(point, edge)| {
                self.network.location(point).map(|(template, at)| (template, at, edge))
            })
            .collect()
    }

    /// For each variable and channel, how many values it has among `states`, the most first. The
    /// copies of a local, and the elements of an array, count as one variable.
    pub fn variety(&self, program: &Program, states: &Records) -> Vec<(String, usize)> {
        let mut values: FxHashMap<Origin, FxHashSet<Vec<i64>>> = FxHashMap::default();
        let mut first = 0;
        for cells in self.network.cells.chunk_by(|a, b| (a.origin, a.seat) == (b.origin, b.seat)) {
            let fields = &self.layout.cells[first..][..cells.len()];
            first += cells.len();
            let is_present = |state: &&[u64]| {
                let slot = |seat: SeatId| self.network.seats[seat.index()].slot;
                cells[0].seat.is_none_or(|seat| {
                    self.network.point(self.layout.point(slot(seat), state)).seat == Some(seat)
                })
            };
            let seen = states
                .iter()
                .filter(is_present)
                .map(|state| fields.iter().map(|field| field.get(state)).collect());
            values.entry(cells[0].origin).or_default().extend(seen);
        }
        let describe = |(origin, values): (Origin, FxHashSet<_>)| {
            let (kind, id) = match origin {
                Origin::Variable(id) => ("", id),
                Origin::Queue(id) => ("channel ", id),
                Origin::Bookkeeping => return None,
            };
            let variable = program.variable(id);
            let owner = variable
                .owner
                .map_or(String::new(), |owner| format!("{}:", program.template(owner).name));
            Some((format!("{kind}`{owner}{}`", variable.name), values.len()))
        };
        let mut variety: Vec<_> = values.into_iter().filter_map(describe).collect();
        variety.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        variety
    }
}
