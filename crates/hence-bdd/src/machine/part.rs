//! The relation of one command: a conjunction of clusters, with early quantification (Burch, Clarke and
//! Long, VLSI 1991; Ranjan and others, IWLS 1995).
//!
//! It says nothing of the bits that the command leaves alone. An image neither renames nor quantifies
//! those, so they keep their values without a frame condition.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagram::{Bdd, Bit, Manager, Result, Values, Var};

/// Conjuncts are joined until they have this many nodes.
const CLUSTER_NODES: usize = 1000;

#[derive(Clone)]
pub struct Part {
    pub written: Vec<Bit>,
    /// The variables that are neither of this state nor of the next.
    inputs: FxHashSet<Var>,
    /// The conjuncts that mention them, as they were before any was quantified.
    about_inputs: Rc<[Bdd]>,
    clusters: Vec<Cluster>,
    forward: Schedule,
    backward: Schedule,
    /// Cubes of the written bits.
    now: Bdd,
    next: Bdd,
}

#[derive(Clone)]
struct Cluster {
    diagram: Bdd,
    size: usize,
    support: Vec<Var>,
    /// Whether to try joining it to its neighbour.
    may_grow: bool,
}

/// Each cluster in turn, with the variables that no later one has.
type Schedule = Vec<(Bdd, Bdd)>;

impl Part {
    /// `state` has the variables of the present state.
    pub fn new(
        manager: &Manager,
        conjuncts: Vec<Bdd>,
        written: Vec<Bit>,
        state: &FxHashSet<Var>,
    ) -> Result<Self> {
        let mut clusters: Vec<Cluster> = conjuncts.into_iter().map(Cluster::new).collect();
        let next: FxHashSet<Var> = written.iter().map(|bit| bit.next()).collect();
        let used = clusters.iter().flat_map(|cluster| &cluster.support).copied();
        let inputs: FxHashSet<Var> =
            used.filter(|var| !state.contains(var) && !next.contains(var)).collect();
        let about = clusters.iter().filter(|it| it.support.iter().any(|var| inputs.contains(var)));
        let about_inputs = about.map(|cluster| cluster.diagram.clone()).collect();
        // Neighbours in the order of the bits make small clusters.
        clusters.sort_by_cached_key(|cluster| {
            let lowest = |only_next: bool| {
                let vars = cluster.support.iter().filter(|var| var.is_next() || !only_next);
                vars.map(|&var| manager.level(var)).max()
            };
            lowest(true).or_else(|| lowest(false))
        });
        Self::of(manager, clusters, written, inputs, about_inputs)
    }

    fn of(
        manager: &Manager,
        clusters: Vec<Cluster>,
        written: Vec<Bit>,
        inputs: FxHashSet<Var>,
        about_inputs: Rc<[Bdd]>,
    ) -> Result<Self> {
        let clusters = join(manager, clusters, &inputs)?;
        let schedule = |side: fn(Bit) -> Var| {
            let gone = written.iter().map(|&bit| side(bit)).chain(inputs.iter().copied());
            schedule(manager, &clusters, &gone.collect(), &inputs)
        };
        let (forward, backward) = (schedule(Bit::now), schedule(Bit::next));
        let now = manager.cube(written.iter().map(|bit| bit.now()));
        let next = manager.cube(written.iter().map(|bit| bit.next()));
        Ok(Self { written, inputs, about_inputs, clusters, forward, backward, now, next })
    }

    /// The same from the states of `care`, and anything from others.
    pub fn narrowed(&self, care: &Bdd) -> Result<Self> {
        let clusters = self.clusters.iter().map(|it| it.diagram.simplified(care).map(Cluster::new));
        let (clusters, inputs) = (clusters.collect::<Result<_>>()?, self.inputs.clone());
        Self::of(care.manager(), clusters, self.written.clone(), inputs, self.about_inputs.clone())
    }

    /// With a step of more `bits`, whose `conjuncts` have `guesses`, and may read the next value of
    /// any bit.
    pub fn extended(&self, conjuncts: &[Bdd], bits: &[Bit], guesses: &[Var]) -> Result<Self> {
        let (manager, written) = (self.now.manager(), [&self.written, bits].concat());
        let mut clusters = self.clusters.clone();
        for mut conjunct in conjuncts.iter().cloned() {
            for var in conjunct.support() {
                if var.is_next() && !written.contains(&var.bit()) {
                    let (next, now) = (manager.var(var), manager.var(var.bit().now()));
                    conjunct = conjunct.and_exists(&next.iff(&now)?, &next)?;
                }
            }
            clusters.push(Cluster::new(conjunct));
        }
        let inputs = self.inputs.iter().chain(guesses).copied().collect();
        Self::of(manager, clusters, written, inputs, self.about_inputs.clone())
    }

    pub fn image(&self, states: &Bdd) -> Result<Bdd> {
        product(states.clone(), &self.forward)?.renamed(&self.next)
    }

    pub fn preimage(&self, states: &Bdd) -> Result<Bdd> {
        product(states.renamed(&self.now)?, &self.backward)
    }

    /// The same as a preimage and then a conjunction, but quicker for a single `state`.
    pub fn sources(&self, state: &Bdd, among: &Bdd) -> Result<Bdd> {
        product(state.renamed(&self.now)?.and(among)?, &self.backward)
    }

    /// Values of all variables in a step that this part can take from one state to another.
    pub fn explain(&self, state: &[Bit], from: &Values, to: &Values) -> Result<Option<Values>> {
        let now = state.iter().map(|bit| (bit.now(), from.get(bit.now())));
        let next = self.written.iter().map(|bit| (bit.next(), to.get(bit.now())));
        let step = self.now.manager().term(now.chain(next));
        Ok(self.about_inputs.iter().try_fold(step, |step, conjunct| step.and(conjunct))?.pick())
    }
}

impl Cluster {
    fn new(diagram: Bdd) -> Self {
        Self { size: diagram.size(), support: diagram.support(), diagram, may_grow: true }
    }
}

fn product(mut product: Bdd, schedule: &Schedule) -> Result<Bdd> {
    for (cluster, cube) in schedule {
        product = product.and_exists(cluster, cube)?;
    }
    Ok(product)
}

fn occurrences<'a>(clusters: impl IntoIterator<Item = &'a Cluster>) -> FxHashMap<Var, usize> {
    let mut counts = FxHashMap::default();
    for &var in clusters.into_iter().flat_map(|cluster| &cluster.support) {
        *counts.entry(var).or_default() += 1;
    }
    counts
}

/// Joins neighbours, round after round, and quantifies each input that only one cluster has.
fn join(
    manager: &Manager,
    mut clusters: Vec<Cluster>,
    inputs: &FxHashSet<Var>,
) -> Result<Vec<Cluster>> {
    loop {
        let counts = occurrences(clusters.iter().filter(|_| !inputs.is_empty()));
        for cluster in &mut clusters {
            let is_local = |var: &Var| inputs.contains(var) && counts[var] == 1;
            let local = manager.cube(cluster.support.iter().copied().filter(is_local));
            if !local.is_true() {
                *cluster = Cluster::new(cluster.diagram.exists(&local)?);
            }
        }
        let count = clusters.len();
        let mut rest = std::mem::take(&mut clusters).into_iter().peekable();
        while let Some(mut cluster) = rest.next() {
            let fits =
                |other: &&Cluster| cluster.may_grow && cluster.size + other.size <= CLUSTER_NODES;
            if let Some(other) = rest.peek().filter(fits) {
                let both = || cluster.diagram.and(&other.diagram);
                match manager.attempt(3 * CLUSTER_NODES as u64, both)?.map(Cluster::new) {
                    Some(both) if both.size <= CLUSTER_NODES => {
                        cluster = both;
                        rest.next();
                    }
                    _ => cluster.may_grow = false,
                }
            }
            clusters.push(cluster);
        }
        if clusters.len() == count {
            return Ok(clusters);
        }
    }
}

/// Takes next the cluster that lets the most variables go, and brings in the fewest.
fn schedule(
    manager: &Manager,
    clusters: &[Cluster],
    gone: &FxHashSet<Var>,
    inputs: &FxHashSet<Var>,
) -> Schedule {
    let mut counts = occurrences(clusters);
    let mut present: FxHashSet<Var> = gone.difference(inputs).copied().collect();
    let mut unused: Vec<Var> =
        present.iter().copied().filter(|it| !counts.contains_key(it)).collect();
    let (mut rest, mut schedule): (Vec<&Cluster>, _) = (clusters.iter().collect(), Vec::new());
    while !rest.is_empty() {
        let cost = |&at: &usize| -> i64 {
            let cost = |var: &Var| match (gone.contains(var), present.contains(var)) {
                (true, true) => -120 / (counts[var] * counts[var]) as i64,
                (true, false) if counts[var] == 1 => 0,
                (_, false) => 60,
                (false, true) => 0,
            };
            rest[at].support.iter().map(cost).sum()
        };
        // The window keeps this from being quadratic.
        let cluster = rest.remove((0..rest.len().min(256)).min_by_key(cost).unwrap_or(0));
        for &var in &cluster.support {
            present.insert(var);
            let count = counts.entry(var).or_default();
            *count -= 1;
            unused.extend((*count == 0 && gone.contains(&var)).then_some(var));
        }
        schedule.push((cluster.diagram.clone(), manager.cube(unused.drain(..))));
    }
    if schedule.is_empty() {
        schedule.push((manager.constant(true), manager.cube(unused)));
    }
    schedule
}
