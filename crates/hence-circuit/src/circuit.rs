//! A safety question about latches and gates, and its answers.

use hence_logic::gates::{Aig, Lit};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Latch {
    /// A leaf.
    pub now: Lit,
    pub next: Lit,
    /// `None` if it may start with either value.
    pub reset: Option<bool>,
}

/// Is there a path to a moment at which `bad` is true? The leaves that are no latches are inputs.
#[derive(Clone, Debug)]
pub(crate) struct Circuit {
    pub aig: Aig,
    pub latches: Vec<Latch>,
    /// True at every moment of a path.
    pub constraint: Lit,
    /// True at every moment but the last.
    pub step: Lit,
    pub bad: Lit,
}

/// Some literals of latches, which are not all true.
pub(crate) type Cube = Vec<Lit>;

#[derive(Clone, Debug)]
pub(crate) enum Answer {
    /// No reachable state is in one of the cubes. That is inductive, and keeps `bad` false; or, if
    /// there is a depth, the two together are inductive at that depth.
    Safe { cubes: Vec<Cube>, depth: Option<usize> },
    /// For each moment, the inputs that are true; for the first, also such latches without a reset.
    Unsafe(Vec<Vec<Lit>>),
}

impl Circuit {
    pub fn roots(&self) -> impl Iterator<Item = Lit> + Clone {
        self.latches.iter().map(|latch| latch.next).chain([self.constraint, self.step, self.bad])
    }

    pub fn inputs(&self) -> Vec<Lit> {
        let mut is_input: Vec<bool> = (0..self.aig.size())
            .map(|node| node > 0 && self.aig.operands(node).is_none())
            .collect();
        self.latches.iter().for_each(|latch| is_input[latch.now.node()] = false);
        (0..is_input.len())
            .filter(|&node| is_input[node])
            .map(|node| Lit::new(node, false))
            .collect()
    }
}

/// The value of each node at each moment of a path.
pub(crate) fn replay<'a>(
    circuit: &'a Circuit,
    moments: &'a [Vec<Lit>],
) -> impl Iterator<Item = Vec<u64>> {
    let mut state: Vec<bool> = circuit.latches.iter().map(|it| it.reset == Some(true)).collect();
    moments.iter().map(move |leaves| {
        let mut values = vec![0; circuit.aig.size()];
        circuit
            .latches
            .iter()
            .zip(&state)
            .for_each(|(it, &value)| values[it.now.node()] = value.into());
        leaves.iter().for_each(|leaf| values[leaf.node()] = 1);
        circuit.aig.simulate(&mut values);
        state = circuit.latches.iter().map(|latch| latch.next.among(&values) & 1 == 1).collect();
        values
    })
}

impl Answer {
    /// The same for a circuit in which each node of this one has its image.
    #[must_use]
    pub fn under(mut self, images: &[Lit]) -> Self {
        let (Self::Safe { cubes: lists, .. } | Self::Unsafe(lists)) = &mut self;
        lists.iter_mut().flatten().for_each(|lit| *lit = lit.under(images));
        self
    }
}
