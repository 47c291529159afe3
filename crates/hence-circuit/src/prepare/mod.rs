//! Makes a circuit smaller before any engine sees it: latches that are always equal are merged, and so
//! are gates with the same function, and what cannot bear on the question is dropped.

mod correspondence;
mod sweep;

use hence_logic::Stop;
use hence_logic::gates::{Aig, Lit};
use hence_solvers::portfolio::Pace;

use crate::circuit::{Answer, Circuit, Cube, Latch};

/// The effort of each reduction, in ticks.
const TICKS_PER_NODE: u64 = 1_000;
const MOST_TICKS: u64 = 40_000_000;

pub(crate) struct Prepared {
    pub circuit: Circuit,
    /// For each leaf, the one of the original circuit.
    origins: Vec<Lit>,
    /// What the merging of latches rests on, in the original's latches.
    cubes: Vec<Cube>,
}

impl Prepared {
    pub fn untouched(original: &Circuit) -> Self {
        Self { circuit: original.clone(), origins: identity(&original.aig), cubes: Vec::new() }
    }

    /// Only the cone of influence.
    pub fn cone(original: &Circuit) -> Self {
        let mut prepared = Self::untouched(original);
        prepared.keep_cone();
        prepared
    }

    pub fn of(original: &Circuit, pace: &Pace) -> Result<Self, Stop> {
        let mut prepared = Self::cone(original);
        let effort =
            |circuit: &Circuit| (circuit.aig.size() as u64 * TICKS_PER_NODE).min(MOST_TICKS);

        let circuit = &prepared.circuit;
        let twins = correspondence::twins(circuit, &mut effort(circuit), pace)?;
        for now in
            circuit.latches.iter().map(|latch| latch.now).filter(|&it| it.under(&twins) != it)
        {
            let [own, twin] = [now, now.under(&twins)].map(|it| it.under(&prepared.origins));
            let cubes = [[own, !twin], [!own, twin]].into_iter().filter(|it| it[1] != Lit::FALSE);
            prepared
                .cubes
                .extend(cubes.map(|it| it.into_iter().filter(|&it| it != Lit::TRUE).collect()));
        }
        prepared.replace(&twins);

        let circuit = &prepared.circuit;
        let nodes = identity(&circuit.aig);
        prepared.replace(&sweep::equals(&circuit.aig, &nodes, &mut effort(circuit), pace)?);
        Ok(prepared)
    }

    /// The same answer for the original circuit.
    pub fn answer(&self, answer: Answer) -> Answer {
        let mut answer = answer.under(&self.origins);
        if let Answer::Safe { cubes, .. } = &mut answer {
            cubes.extend(self.cubes.iter().cloned());
        }
        answer
    }

    fn replace(&mut self, replacements: &[Lit]) {
        self.rebuild(replacements, &vec![true; replacements.len()]);
        self.keep_cone();
    }

    fn keep_cone(&mut self) {
        let circuit = &self.circuit;
        let mut nexts = vec![Lit::FALSE; circuit.aig.size()];
        circuit.latches.iter().for_each(|latch| nexts[latch.now.node()] = latch.next);
        let mut is_used = vec![false; circuit.aig.size()];
        let mut pending = vec![circuit.constraint, circuit.step, circuit.bad];
        while let Some(node) = pending.pop().map(Lit::node) {
            if !std::mem::replace(&mut is_used[node], true) {
                pending.extend(circuit.aig.operands(node).unwrap_or([nexts[node]; 2]));
            }
        }
        self.rebuild(&identity(&circuit.aig), &is_used);
    }

    fn rebuild(&mut self, replacements: &[Lit], is_used: &[bool]) {
        let old = &self.circuit;
        let (aig, images) = copy(&old.aig, replacements, is_used);
        let is_kept = |node: usize| is_used[node] && replacements[node].node() == node;
        let mut origins = vec![Lit::FALSE; aig.size()];
        for node in
            (1..images.len()).filter(|&node| is_kept(node) && old.aig.operands(node).is_none())
        {
            origins[images[node].node()] = self.origins[node];
        }
        let moved =
            |it: &Latch| Latch { now: it.now.under(&images), next: it.next.under(&images), ..*it };
        let latches = old.latches.iter().filter(|it| is_kept(it.now.node())).map(moved).collect();
        let [constraint, step, bad] =
            [old.constraint, old.step, old.bad].map(|it| it.under(&images));
        (self.circuit, self.origins) = (Circuit { aig, latches, constraint, step, bad }, origins);
    }
}

fn identity(aig: &Aig) -> Vec<Lit> {
    (0..aig.size()).map(|node| Lit::new(node, false)).collect()
}

/// A new graph, and the image of each node that is used. A replacement is the node itself, or an
/// earlier one.
fn copy(old: &Aig, replacements: &[Lit], is_used: &[bool]) -> (Aig, Vec<Lit>) {
    let (mut aig, mut images) = (Aig::default(), vec![Lit::FALSE; old.size()]);
    for node in (1..old.size()).filter(|&node| is_used[node]) {
        images[node] = match old.operands(node) {
            _ if replacements[node].node() != node => replacements[node].under(&images),
            Some([a, b]) => aig.and(a.under(&images), b.under(&images)),
            None => aig.leaf(),
        };
    }
    (aig, images)
}
