//! Runs the routines of a point: interpreted while it is cold, and compiled once it is hot.

use super::Records;
use super::interpret::Interpreter;
use super::routine::{Context, Kind, Status};
use crate::Machine;
use crate::native::{Brancher, Library};
use crate::network::PointId;

pub(crate) struct Runner<'a> {
    pub machine: &'a Machine,
    pub context: Context,
    pub(super) interpreter: Interpreter<'a>,
    /// The encoded status of each record that the last branch made.
    pub statuses: Vec<u64>,
    /// By point and kind of routine: how often this thread has interpreted it.
    heat: Vec<[u32; 2]>,
}

impl<'a> Runner<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        let points = &machine.network.points;
        Self {
            machine,
            context: Context::default(),
            interpreter: Interpreter::new(machine),
            statuses: vec![0; points.iter().map(|point| point.commands.len()).max().unwrap_or(0)],
            heat: vec![[0; 2]; points.len()],
        }
    }

    /// Appends to `out` the result of each enabled command.
    #[inline(always)]
    pub fn branch(&mut self, brancher: Brancher, source: &[u64], out: &mut Records) {
        if !brancher.run(source, out, &mut self.statuses, &mut self.context) {
            self.interpret_branch(brancher.point, source, out);
        }
    }

    #[inline(never)]
    fn interpret_branch(&mut self, point: PointId, source: &[u64], out: &mut Records) {
        self.warm(point, Kind::Branch);
        let room = out.spare(self.machine.network.point(point).commands.len());
        let count =
            self.interpreter.branch(point, source, room, &mut self.statuses, &mut self.context);
        out.commit(count);
    }

    #[inline]
    pub fn advance(&mut self, point: PointId, record: &mut [u64]) -> Status {
        Library::advance(self.machine, point, record, &mut self.context).unwrap_or_else(|| {
            self.warm(point, Kind::Advance);
            self.interpreter.advance(point, record, &mut self.context)
        })
    }

    fn warm(&mut self, point: PointId, kind: Kind) {
        let threshold = self.machine.compile_after;
        let heat = &mut self.heat[point.index()][kind as usize];
        *heat += 1;
        if *heat >= threshold {
            // Each batch takes whole pages, so it takes along whatever is getting warm.
            let mut batch = Vec::new();
            for (index, heats) in self.heat.iter_mut().enumerate() {
                for (heat, kind) in heats.iter_mut().zip([Kind::Branch, Kind::Advance]) {
                    if *heat > threshold / 3 {
                        *heat = 0;
                        batch.push((PointId::new(index), kind));
                    }
                }
            }
            Library::compile(self.machine, &batch);
        }
    }
}
