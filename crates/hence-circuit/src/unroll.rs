//! The paths of a circuit as gates, which grow by a moment at a time.

use hence_logic::Stop;
use hence_logic::gates::{Aig, Lit};
use hence_solvers::portfolio::Pace;
use hence_solvers::sat::Sat;

use crate::circuit::Circuit;

const BYTES_PER_NODE: usize = 40;

pub(crate) struct Unrolling<'a> {
    circuit: &'a Circuit,
    pace: &'a Pace,
    pub aig: Aig,
    pub sat: Sat,
    /// The value of each latch at the next moment.
    pub state: Vec<Lit>,
    /// For each moment, the leaves of the circuit that are free then, and their copies.
    free: Vec<Vec<(Lit, Lit)>>,
    inputs: Vec<Lit>,
    memory: hence_logic::Reservation,
}

impl<'a> Unrolling<'a> {
    /// From the initial states, or from all.
    pub fn new(circuit: &'a Circuit, is_initial: bool, pace: &'a Pace) -> Self {
        let mut aig = Aig::default();
        let first = |reset: Option<bool>| reset.filter(|_| is_initial).map(Lit::constant);
        let state = circuit
            .latches
            .iter()
            .map(|it| first(it.reset).unwrap_or_else(|| aig.leaf()))
            .collect();
        let (sat, inputs, memory) = (Sat::new(pace), circuit.inputs(), pace.budget.reservation());
        Self { circuit, pace, aig, sat, state, free: Vec::new(), inputs, memory }
    }

    /// Adds a moment, and returns the copy of each node at it. Nothing is asserted.
    pub fn extend(&mut self) -> Result<Vec<Lit>, Stop> {
        let circuit = self.circuit;
        self.pace.spend(5 * circuit.aig.size() as u64)?;
        self.memory.resize(self.aig.size() * BYTES_PER_NODE)?;
        let mut images = vec![Lit::FALSE; circuit.aig.size()];
        let latches = circuit.latches.iter().map(|latch| latch.now).zip(self.state.iter().copied());
        let mut free: Vec<(Lit, Lit)> =
            self.inputs.iter().map(|&it| (it, self.aig.leaf())).collect();
        free.iter()
            .copied()
            .chain(latches.clone())
            .for_each(|(leaf, copy)| images[leaf.node()] = copy);
        free.extend(latches.filter(|_| self.free.is_empty()));
        self.free.push(free);
        for node in 1..images.len() {
            if let Some([a, b]) = circuit.aig.operands(node) {
                images[node] = self.aig.and(a.under(&images), b.under(&images));
            }
        }
        self.state = circuit.latches.iter().map(|latch| latch.next.under(&images)).collect();
        Ok(images)
    }

    pub fn assert(&mut self, condition: Lit) {
        self.sat.assert(&self.aig, condition);
    }

    pub fn check(&mut self, condition: Lit) -> Result<bool, Stop> {
        Ok(condition != Lit::FALSE && self.sat.check(&self.aig, &[condition])?)
    }

    /// After a satisfiable check, the leaves that are true at each moment.
    pub fn moments(&mut self) -> Vec<Vec<Lit>> {
        let sat = &mut self.sat;
        let moment = |free: &Vec<(Lit, Lit)>| {
            free.iter().filter(|it| sat.is_true(it.1)).map(|it| it.0).collect()
        };
        self.free.iter().map(moment).collect()
    }
}
