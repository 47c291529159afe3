//! Latch correspondence (van Eijk, DATE 1998): the coarsest classes of latches such that, if those of
//! each class are equal, they are so after any step. Constant latches are in the class of false.

use std::hash::Hash;

use fastrand::Rng;
use hence_logic::Stop;
use hence_logic::gates::Lit;
use hence_solvers::portfolio::Pace;
use rustc_hash::FxHashMap;

use super::{copy, identity, sweep};
use crate::circuit::Circuit;

/// Simulation ends after so many steps in a row that split no class.
const PATIENCE: usize = 8;

/// For each node, itself or, for a latch, an earlier one or a constant that it always equals.
pub(super) fn twins(circuit: &Circuit, effort: &mut u64, pace: &Pace) -> Result<Vec<Lit>, Stop> {
    let aig = &circuit.aig;
    let mut classes = Classes { members: vec![(Lit::FALSE, Lit::FALSE)], twins: identity(aig) };
    for (latch, reset) in circuit.latches.iter().filter_map(|latch| Some((latch, latch.reset?))) {
        classes.members.push((latch.now.negated_if(reset), latch.next.negated_if(reset)));
        classes.twins[latch.now.node()] = Lit::constant(reset);
    }
    classes.members.sort_unstable();
    // Once the solver's effort is spent, latches can still be equal by their structure.
    let (mut rng, mut spare) = (Rng::with_seed(0), *effort);
    loop {
        let steps = classes.simulate(circuit, &mut rng, pace)?;
        let (merged, images) = copy(aig, &classes.twins, &vec![true; aig.size()]);
        let mut nexts: Vec<Lit> = classes.members.iter().map(|it| it.1.under(&images)).collect();
        if *effort > 0 {
            nexts = sweep::equals(&merged, &nexts, effort, pace)?;
        }
        if !classes.split(nexts) {
            return Ok(classes.twins);
        }
        let cost = aig.size() as u64 * (4 + steps as u64 / 4);
        pace.spend(cost)?;
        *effort = effort.saturating_sub(3 * cost);
        let Some(left) = spare.checked_sub(cost) else { return Ok(identity(aig)) };
        spare = left;
    }
}

struct Classes {
    /// Each latch and its next value, negated if that makes it false at the reset.
    members: Vec<(Lit, Lit)>,
    twins: Vec<Lit>,
}

impl Classes {
    /// By a key for each member. Says whether a class was split.
    fn split<K: Hash + Eq>(&mut self, keys: Vec<K>) -> bool {
        let (mut firsts, mut has_split) = (FxHashMap::default(), false);
        for (&(member, _), key) in self.members.iter().zip(keys) {
            let old = member.under(&self.twins);
            let new = *firsts.entry((old, key)).or_insert(member);
            self.twins[member.node()] = new.negated_if(member.is_negated());
            has_split |= new != old;
        }
        has_split
    }

    /// From random states in which the classes hold, so that no true class is split. Returns how
    /// many steps it took.
    fn simulate(&mut self, circuit: &Circuit, rng: &mut Rng, pace: &Pace) -> Result<usize, Stop> {
        let mut values = vec![0; circuit.aig.size()];
        let leaves = circuit.latches.iter().map(|latch| latch.now.node());
        leaves.clone().for_each(|node| values[node] = rng.u64(..));
        leaves.for_each(|node| values[node] = self.twins[node].among(&values));
        let (inputs, mut steps, mut calm) = (circuit.inputs(), 0, 0);
        while calm < PATIENCE && steps < 32 * PATIENCE {
            inputs.iter().for_each(|input| values[input.node()] = rng.u64(..));
            pace.budget.poll()?;
            circuit.aig.simulate(&mut values);
            let has_split = self.split(self.members.iter().map(|it| it.1.among(&values)).collect());
            let state: Vec<u64> = circuit.latches.iter().map(|it| it.next.among(&values)).collect();
            circuit.latches.iter().zip(state).for_each(|(it, value)| values[it.now.node()] = value);
            (steps, calm) = (steps + 1, if has_split { 0 } else { calm + 1 });
        }
        Ok(steps)
    }
}
