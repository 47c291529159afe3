//! Which leaves matter, and the variable of the diagrams that each becomes.

use hence_logic::gates::Lit;
use hence_logic::{Budget, Stop};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Design, order};
use crate::diagram::{Bit, Manager, Var};

/// Leaves are given by their nodes.
pub struct Layout {
    /// For the leaves in the cone of influence.
    pub vars: FxHashMap<usize, Var>,
    /// The bits of the variables in the cone.
    pub state: Vec<Bit>,
    /// Those of them on which neither the future nor any question about a state depends.
    pub forgotten: Vec<Bit>,
    /// Whether the cone has every bit of every variable.
    pub is_whole: bool,
}

impl Layout {
    pub fn new(
        design: &Design,
        reduce: bool,
        manager: &Manager,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let variables = &design.bits.variables;
        let is_needed = cone(design, reduce);
        let twins = twins(design, &is_needed);
        let mut vars = FxHashMap::default();
        let mut families = FxHashMap::default();
        for (field, leaf) in order::leaves(design, &is_needed, &twins, budget)? {
            let bit = manager.add_bit(None, families.get(&field).copied());
            families.entry(field).or_insert(bit);
            vars.insert(leaf, bit.now());
        }
        for (&choice, leaf) in &twins {
            vars.insert(choice, vars[leaf].bit().next());
        }
        let leaves = || variables.iter().flat_map(|field| &field.bits);
        let bit = |leaf: &Lit| vars.get(&leaf.node()).map(|var| var.bit());
        let state: Vec<Bit> = leaves().filter_map(bit).collect();
        let forgotten = forgotten(design, &is_needed, reduce).iter().filter_map(bit).collect();
        Ok(Self { is_whole: state.len() == leaves().count(), vars, state, forgotten })
    }
}

/// What is asked about single states.
fn observed(design: &Design) -> impl Iterator<Item = Lit> {
    design.failures().map(|failure| failure.guard).chain(design.atoms.values().copied())
}

/// Whether each node has an influence on a question. Every guard has, for it can end a path.
fn cone(design: &Design, reduce: bool) -> Vec<bool> {
    let (aig, variables) = (&design.bits.aig, &design.bits.variables);
    let mut sources: FxHashMap<usize, Vec<Lit>> = FxHashMap::default();
    for (leaf, value) in design.commands().flat_map(|command| design.updates(command)) {
        sources.entry(leaf.node()).or_default().push(value);
    }
    let mut pending: Vec<Lit> = design.commands().map(|command| command.guard).collect();
    pending.extend(observed(design).chain(design.fairness.values().copied()));
    for tester in design.testers() {
        pending.extend(tester.gates());
        pending.extend(tester.ahead.iter().flat_map(|(id, _)| &variables[id.index()].bits));
    }
    pending.extend(variables.iter().filter(|_| !reduce).flat_map(|field| &field.bits));
    let mut is_needed = vec![false; aig.size()];
    while let Some(node) = pending.pop().map(Lit::node) {
        if !std::mem::replace(&mut is_needed[node], true) {
            match aig.operands(node) {
                Some(pair) => pending.extend(pair),
                None => pending.extend(sources.get(&node).into_iter().flatten()),
            }
        }
    }
    is_needed
}

/// The leaves of choices that are just the next value of a bit, in every command that makes them.
fn twins(design: &Design, is_needed: &[bool]) -> FxHashMap<usize, usize> {
    let mut twins: FxHashMap<usize, Option<usize>> = FxHashMap::default();
    for command in design.commands() {
        let mut targets = FxHashMap::default();
        for (leaf, value) in design.updates(command).filter(|it| is_needed[it.0.node()]) {
            targets.entry(value).or_insert(leaf.node());
        }
        for choice in command.choices.iter().flat_map(|field| &field.bits) {
            let target = targets.get(choice).copied();
            let twin = twins.entry(choice.node()).or_insert(target);
            *twin = target.filter(|_| *twin == target);
        }
    }
    for failure in design.failures() {
        let mut taken = FxHashSet::default();
        for choice in failure.choices.iter().flat_map(|field| &field.bits) {
            if let Some(twin) = twins.get_mut(&choice.node()) {
                *twin = twin.filter(|&leaf| taken.insert(leaf));
            }
        }
    }
    twins.into_iter().filter_map(|(choice, twin)| Some((choice, twin?))).collect()
}

/// The leaves of bits that every transition assigns and that nothing reads but fairness and testers.
fn forgotten(design: &Design, is_needed: &[bool], reduce: bool) -> Vec<Lit> {
    let transitions = &design.bits.transitions;
    let mut roots: Vec<Lit> = observed(design).collect();
    let mut assigned = vec![0; design.bits.variables.len()];
    for command in transitions {
        let updates = design.updates(command).filter(|it| is_needed[it.0.node()]);
        roots.extend(updates.map(|it| it.1).chain([command.guard]));
        command.assignments.iter().for_each(|(id, _)| assigned[id.index()] += 1);
    }
    let is_read = design.bits.aig.cone(roots);
    let may_go = |&at: &usize| {
        assigned[at] == transitions.len() && (reduce || design.system.variables[at].is_record)
    };
    let leaves = (0..assigned.len()).filter(may_go).flat_map(|at| &design.bits.variables[at].bits);
    leaves.copied().filter(|leaf| !is_read[leaf.node()]).collect()
}
