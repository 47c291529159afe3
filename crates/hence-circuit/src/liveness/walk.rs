//! A depth-first walk through the product, with one small SAT query for each step (after Li, Zhu, Pu
//! and Vardi, "SAT-based explicit LTL reasoning", HVC 2015). It finds the lassos of thousands of steps
//! that counters force, which are beyond any unrolling.
//!
//! Each step meets as many as it can of the justice conditions that the round still lacks. A dead end
//! is generalised by its unsatisfiable core, and never entered again. Neither is a state to which the
//! walk has come back with nothing gained. That loses runs, so it proves nothing, and it can give up.

use fixedbitset::FixedBitSet;
use hence_logic::Stop;
use hence_logic::gates::{Lit, Unfit};
use hence_model::system::{Failure, Outcome};
use hence_solvers::portfolio::Pace;
use hence_solvers::sat::Sat;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Task;
use crate::circuit::Circuit;
use crate::encode::Encoding;
use crate::unroll::Unrolling;

/// The same state should get the same successor, or the walk would be slow to repeat itself.
const OPTIONS: [(&str, i32); 3] = [("forcephase", 1), ("phase", 0), ("elim", 0)];
const BYTES_PER_VISIT: usize = 200;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    /// The latches that are true.
    state: FixedBitSet,
    /// The justice conditions that this round has not met yet.
    lacking: FixedBitSet,
}

struct Visit {
    /// The leaves that are true in the step that leads here.
    moment: Vec<Lit>,
    rounds: usize,
}

pub(super) fn run(task: &Task, pace: &Pace) -> Result<Outcome, Unfit> {
    let (system, exprs) = (&task.product.system, &*task.system.exprs);
    let reached = |&condition: &_| Failure::unless(exprs, exprs.not(condition), None);
    let justice = Vec::from_iter(task.product.justice.iter().map(reached));
    let encoding = Encoding::of(system, &justice, &pace.budget)?;
    let mut steps = Steps::new(&encoding.circuit, encoding.failing(), pace)?;
    let all = FixedBitSet::from_iter(0..justice.len());
    let mut path = IndexMap::<Position, Visit, FxBuildHasher>::default();
    let (mut memory, mut largest) = (pace.budget.reservation(), 0);
    loop {
        memory.resize(path.len() * largest)?;
        let (lacking, rounds) = path.last().map_or((&all, 0), |it| (&it.0.lacking, it.1.rounds));
        let state = path.last().map(|it| &it.0.state);
        let Some((moment, mut next)) = steps.take(state, lacking)? else {
            path.pop().ok_or(Unfit::Has("no loop that a walk can find"))?;
            continue;
        };
        let ends_round = next.lacking.is_clear();
        if ends_round {
            next.lacking.clone_from(&all);
        }
        let rounds = rounds + usize::from(ends_round);
        match path.get_full(&next) {
            // Between two equal positions, the end of one round and the start of the next make a whole.
            Some((first, _, earlier)) if earlier.rounds < rounds => {
                let length = path.len() - first;
                let moments = path.into_values().map(|visit| visit.moment).chain([moment]);
                let Some(path) = encoding.steps(&Vec::from_iter(moments)) else {
                    return Ok(Outcome::Internal("a walk took a step that is none".into()));
                };
                let path = task.system.lasso(&path.start, &path.steps, path.steps.len() - length);
                return Ok(Outcome::Violated { path, shortest: false });
            }
            Some(_) => steps.avoid((0..steps.next.len()).map(|at| (at, next.state[at]))),
            None => {
                let bits = next.state.len() + next.lacking.len();
                largest = largest.max(BYTES_PER_VISIT + bits / 8 + size_of_val(&moment[..]));
                path.insert(next, Visit { moment, rounds });
            }
        }
    }
}

/// One step of a circuit, from any state.
struct Steps<'a> {
    circuit: &'a Circuit,
    unrolling: Unrolling<'a>,
    now: Vec<Lit>,
    next: Vec<Lit>,
    /// After the step.
    justice: Vec<Lit>,
}

impl<'a> Steps<'a> {
    fn new(
        circuit: &'a Circuit,
        justice: impl Iterator<Item = Lit>,
        pace: &'a Pace,
    ) -> Result<Self, Stop> {
        let mut unrolling = Unrolling::new(circuit, false, pace);
        unrolling.sat = Sat::tuned(pace, &OPTIONS);
        let (now, before) = (unrolling.state.clone(), unrolling.extend()?);
        unrolling.assert(circuit.constraint.under(&before));
        unrolling.assert(circuit.step.under(&before));
        let (next, after) = (unrolling.state.clone(), unrolling.extend()?);
        let justice = Vec::from_iter(justice.map(|it| it.under(&after)));
        // Only a gate that has been mentioned gets a value.
        for &lit in next.iter().chain(&justice) {
            unrolling.sat.add_clause(&unrolling.aig, &[lit, !lit]);
        }
        Ok(Self { circuit, unrolling, now, next, justice })
    }

    /// From `state`, or else from an initial one. A state without a step is avoided from then on.
    fn take(
        &mut self,
        state: Option<&FixedBitSet>,
        lacking: &FixedBitSet,
    ) -> Result<Option<(Vec<Lit>, Position)>, Stop> {
        let value = |at: usize| state.map(|it| it[at]).or(self.circuit.latches[at].reset);
        let cube = Vec::from_iter((0..self.now.len()).filter_map(|at| Some((at, value(at)?))));
        let literal = |&(at, value): &(usize, bool)| self.now[at].negated_if(!value);
        let wishes = lacking.ones().map(|at| self.justice[at]);
        let mut assumptions = Vec::from_iter(cube.iter().map(literal).chain(wishes));
        let Unrolling { sat, aig, .. } = &mut self.unrolling;
        while !sat.check(aig, &assumptions)? {
            match (cube.len()..assumptions.len()).rfind(|&at| sat.has_failed(assumptions[at])) {
                Some(wish) => _ = assumptions.remove(wish),
                None => {
                    let core = cube.iter().copied().filter(|it| sat.has_failed(literal(it)));
                    let core = Vec::from_iter(core);
                    self.avoid(core.into_iter());
                    return Ok(None);
                }
            }
        }
        let mut next = Position {
            state: FixedBitSet::with_capacity(self.next.len()),
            lacking: lacking.clone(),
        };
        next.state.extend((0..self.next.len()).filter(|&at| sat.is_true(self.next[at])));
        lacking.ones().for_each(|at| next.lacking.set(at, !sat.is_true(self.justice[at])));
        Ok(Some((self.unrolling.moments().swap_remove(0), next)))
    }

    /// No later step leads to a state in which these latches have these values.
    fn avoid(&mut self, cube: impl Iterator<Item = (usize, bool)>) {
        let clause = Vec::from_iter(cube.map(|(at, value)| self.next[at].negated_if(value)));
        self.unrolling.sat.add_clause(&self.unrolling.aig, &clause);
    }
}
