//! One safety goal, for the forward search to meet or for a backward search of its own.

use hence_model::system::bits::BitCommand;
use hence_model::system::{End, Outcome};

use super::Arena;
use crate::diagram::{Bdd, Result};
use crate::machine::{Direction, Machine, Part, Relation, Search, Trail};

pub struct Safety<'a> {
    failures: &'a [BitCommand],
    parts: Vec<Part>,
    /// The states that have each failure.
    failing: Vec<Bdd>,
    bad: Bdd,
    /// The forward rings that are known to have no bad state.
    cleared: usize,
    backward: Option<Search>,
}

impl<'a> Safety<'a> {
    pub fn new(machine: &Machine, failures: &'a [BitCommand]) -> Result<Self> {
        let (parts, all) = (machine.parts(failures)?, machine.manager.constant(true));
        let failing: Vec<Bdd> = parts.iter().map(|it| it.preimage(&all)).collect::<Result<_>>()?;
        let bad = machine.manager.any(&failing)?;
        Ok(Self { failures, parts, failing, bad, cleared: 0, backward: None })
    }

    /// A shortest counterexample, if the forward search has met a bad state.
    pub fn violation(
        &mut self,
        machine: &Machine,
        relation: &Relation,
        forward: &Search,
    ) -> Result<Option<Outcome>> {
        while let Some(ring) = forward.rings.get(self.cleared) {
            if let Some(state) = ring.and(&self.bad)?.pick() {
                let trail = forward.trail(relation, self.cleared, state)?;
                return self.violated(machine, relation, &trail).map(Some);
            }
            self.cleared += 1;
        }
        Ok(None)
    }

    pub fn search_backward(&mut self, machine: &Machine, arena: &Arena) -> Result<Outcome> {
        let start = self.bad.and(&arena.states)?;
        let new = || Search::new(Direction::Backward, &start, &arena.states);
        match self.backward.get_or_insert_with(new).find(&arena.relation, &machine.initial)? {
            Some(trail) => self.violated(machine, &arena.relation, &trail),
            None => Ok(Outcome::Exhausted),
        }
    }

    fn violated(&self, machine: &Machine, relation: &Relation, trail: &Trail) -> Result<Outcome> {
        let last = trail.end();
        let index = self.failing.iter().position(|it| it.is_true_of(last)).expect("it is bad");
        let end = End::Failure(machine.step(&self.parts, self.failures, index, last, last)?);
        Ok(Outcome::Violated { path: machine.path(relation, trail, end)?, shortest: true })
    }
}
