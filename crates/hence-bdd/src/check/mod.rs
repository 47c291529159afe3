//! The algorithms, and the set of states that they work in.

mod branching;
mod fair;
mod plan;
mod safety;

use std::cell::OnceCell;

use hence_model::system::{End, Path};

use crate::diagram::{Bdd, Result};
use crate::encode::Tester;
use crate::machine::{Machine, Relation, Search};
pub use branching::Evaluator;
use fair::{Duty, Fair};
pub use plan::{Answer, Plan};

pub struct Arena {
    /// Has every reachable state.
    states: Bdd,
    /// Whether it has no others, but for the bits that are forgotten.
    is_exact: bool,
    /// Is right from `states`.
    relation: Relation,
    duties: OnceCell<Vec<Duty>>,
    fair_states: OnceCell<Bdd>,
}

impl Arena {
    fn new(relation: &Relation, states: Bdd, is_exact: bool) -> Result<Self> {
        let (duties, fair_states) = Default::default();
        Ok(Self { relation: relation.narrowed(&states)?, states, is_exact, duties, fair_states })
    }

    pub fn reachable(machine: &Machine) -> Result<Self> {
        let relation = machine.relation()?;
        let mut search = Search::forgetting(&machine.initial, &machine.layout.forgotten)?;
        while search.advance(&relation)? {
            search.rings.clear();
        }
        Self::new(&relation, search.seen, true)
    }

    fn fair(&self, machine: &Machine) -> Result<Fair<'_>> {
        let duties = once(&self.duties, || Duty::all(machine, &self.relation))?;
        Ok(Fair { relation: &self.relation, duties })
    }

    fn fair_states(&self, machine: &Machine) -> Result<&Bdd> {
        once(&self.fair_states, || self.fair(machine)?.always(&self.states))
    }

    /// A fair run that `tester` accepts. Its loop is one only for the cone of influence.
    fn accepted(&self, machine: &Machine, tester: &Tester) -> Result<Option<Path>> {
        let product = machine.product(&self.relation, tester)?;
        let beacon = product.justice.last().cloned().unwrap_or(machine.manager.constant(true));
        let mut duties: Vec<Duty> = product.justice.into_iter().map(Duty::justice).collect();
        duties.extend_from_slice(self.fair(machine)?.duties);
        let fair = Fair { relation: &product.relation, duties: &duties };
        let within = self.fair_states.get().unwrap_or(&self.states);
        let lasso = fair.lasso(&product.initial, within, &beacon)?;
        lasso.map(|(trail, stem)| machine.path(&self.relation, &trail, End::Loop(stem))).transpose()
    }
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(made) = cell.get() {
        return Ok(made);
    }
    let made = make()?;
    Ok(cell.get_or_init(|| made))
}
