//! SAT sweeping (Kuehlmann, ICCAD 2004): gates that random simulation cannot tell apart are compared
//! by the solver, earlier ones first, so that what it proves helps with the later ones.

use fastrand::Rng;
use hence_logic::Stop;
use hence_logic::gates::{Aig, Lit};
use hence_solvers::portfolio::Pace;
use rustc_hash::FxHashMap;

use crate::core::{Core, FOREVER, Netlist, Query};

const RANDOM_ROUNDS: usize = 12;
const MOST_CONFLICTS: usize = 100;
/// So many counterexamples are simulated at once.
const BATCH: usize = 16;

/// For each of `candidates`, one that it is shown to equal: itself, or else the lowest such or the
/// negation of that. Takes what it spends from `effort`.
pub(super) fn equals(
    aig: &Aig,
    candidates: &[Lit],
    effort: &mut u64,
    pace: &Pace,
) -> Result<Vec<Lit>, Stop> {
    let mut nodes: Vec<usize> = candidates.iter().map(|it| it.node()).chain([0]).collect();
    nodes.sort_unstable();
    nodes.dedup();
    let mut classes = Classes::new(aig, nodes);
    for round in 0..RANDOM_ROUNDS {
        pace.spend(aig.size() as u64)?;
        classes.refine_at_random(round);
    }
    let mut equals = super::identity(aig);
    if *effort > 0 && !classes.members.is_empty() {
        let members = classes.members.clone();
        let netlist = Netlist::of(aig, members.iter().copied(), pace)?;
        let mut sources = vec![0; netlist.size()];
        (0..aig.size()).filter(|&it| aig.operands(it).is_none()).for_each(|leaf| {
            sources[netlist.image(Lit::new(leaf, false)).node()] = leaf;
        });
        let (mut core, mut lanes) = (Core::new(&netlist, pace)?, 0);
        *effort = effort.saturating_sub(50 * netlist.size() as u64);
        for member in members {
            let leader = classes.leaders[member.node()];
            if leader == member || *effort == 0 {
                continue;
            }
            let pair = [member, leader].map(|it| netlist.image(it));
            match differ(&mut core, pair) {
                Some(false) => equals[member.node()] = leader.negated_if(member.is_negated()),
                Some(true) => {
                    for variable in
                        core.focus().iter().map(|&it| it as usize).filter(|&it| netlist.is_leaf(it))
                    {
                        let value = &mut classes.values[sources[variable]];
                        *value = *value & !(1 << lanes)
                            | u64::from(core.is_true(Lit::new(variable, false))) << lanes;
                    }
                    lanes = (lanes + 1) % BATCH;
                    if lanes == 0 {
                        classes.refine();
                        core.ticks += aig.size() as u64;
                    }
                }
                None => {}
            }
            *effort = effort.saturating_sub(core.ticks);
            pace.spend(std::mem::take(&mut core.ticks))?;
        }
    }
    Ok(candidates.iter().map(|it| it.under(&equals)).collect())
}

/// `None` if it is too hard to tell.
fn differ(core: &mut Core, [a, b]: [Lit; 2]) -> Option<bool> {
    core.focus_on([a, b]);
    for assumptions in [[!b, a], [b, !a]] {
        let query = Query {
            level: FOREVER,
            assumptions: &assumptions,
            excluded: &[],
            most_conflicts: MOST_CONFLICTS,
        };
        if core.solve(&query)? {
            return Some(true);
        }
        core.add_consequence(&assumptions.map(|it| !it));
    }
    Some(false)
}

/// Literals that have had the same values in all simulations so far.
struct Classes<'a> {
    aig: &'a Aig,
    rng: Rng,
    values: Vec<u64>,
    /// Those that are not alone, in order. Each is false where all leaves are.
    members: Vec<Lit>,
    /// For the node of each, the first of its class.
    leaders: Vec<Lit>,
}

impl<'a> Classes<'a> {
    fn new(aig: &'a Aig, nodes: Vec<usize>) -> Self {
        let mut values = vec![0; aig.size()];
        aig.simulate(&mut values);
        let members = nodes.into_iter().map(|node| Lit::new(node, values[node] != 0)).collect();
        Self { aig, rng: Rng::with_seed(0), values, members, leaders: vec![Lit::FALSE; aig.size()] }
    }

    /// Some rounds have mostly zeros or mostly ones, which wide comparisons need.
    fn refine_at_random(&mut self, round: usize) {
        for node in (1..self.aig.size()).filter(|&node| self.aig.operands(node).is_none()) {
            let word = (0..=round / 2 % 4).fold(!0, |word, _| word & self.rng.u64(..));
            self.values[node] = if round.is_multiple_of(2) { word } else { !word };
        }
        self.refine();
    }

    fn refine(&mut self) {
        self.aig.simulate(&mut self.values);
        let mut firsts = FxHashMap::default();
        let mut is_followed = vec![false; self.aig.size()];
        for &member in &self.members {
            let leader = &mut self.leaders[member.node()];
            *leader = *firsts.entry((*leader, member.among(&self.values))).or_insert(member);
            is_followed[leader.node()] |= *leader != member;
        }
        self.members.retain(|it| is_followed[self.leaders[it.node()].node()]);
    }
}
