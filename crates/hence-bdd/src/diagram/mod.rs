//! Binary decision diagrams with complement edges (Brace, Rudell and Bryant, DAC 1990).
//!
//! The package is our own because a search must be able to stop any one operation, for its budget or
//! to reorder, and must start small. OxiDD has no way to stop an operation, fixes its capacity and
//! starts threads when a manager is made, and has a swap of levels that is `unsafe` and that aborts
//! the process when the capacity runs out.
//!
//! Variables come in twins, for the value of a [`Bit`] now and next, which stay side by side.

mod apply;
mod inspect;
mod sift;
mod store;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::ops::Not;
use std::rc::Rc;

use hence_logic::{Budget, Stop};

pub use inspect::Values;
use store::{Break, Edge, FALSE, Store, TRUE, Table, index};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bit(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(u32);

impl Bit {
    pub fn now(self) -> Var {
        Var(2 * self.0)
    }

    pub fn next(self) -> Var {
        Var(2 * self.0 + 1)
    }
}

impl Var {
    pub fn bit(self) -> Bit {
        Bit(self.0 / 2)
    }

    pub fn is_next(self) -> bool {
        self.0 % 2 == 1
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Why there is no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Stop(Stop),
    /// Only inside [`Manager::attempt`].
    Effort,
}

impl Halt {
    pub fn unfit(self) -> hence_logic::gates::Unfit {
        hence_logic::gates::Unfit::Stop(if let Self::Stop(stop) = self {
            stop
        } else {
            Stop::Interrupted
        })
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

pub type Result<T, E = Halt> = std::result::Result<T, E>;

#[derive(Clone)]
pub struct Manager(Rc<RefCell<Store>>);

/// A Boolean function. Its nodes live for as long as it does.
pub struct Bdd {
    manager: Manager,
    edge: Edge,
}

impl Manager {
    pub fn new(budget: &Budget) -> Self {
        Self(Rc::new(RefCell::new(Store::new(budget))))
    }

    /// A new bit, just above another or else below all. Sifting prefers to keep a `family` together.
    pub fn add_bit(&self, above: Option<Bit>, family: Option<Bit>) -> Bit {
        let store = &mut *self.0.borrow_mut();
        let bit = Bit(store.tables.len() as u32 / 2);
        let level = above.map_or(store.order.len(), |it| store.levels[it.now().index()] as usize);
        store.order.splice(level..level, [bit.now().0, bit.next().0]);
        store.tables.extend([Table::new(), Table::new()]);
        store.levels.extend([0, 0]);
        for level in level..store.order.len() {
            store.levels[store.order[level] as usize] = level as u32;
        }
        store.sifting.families.push(family.unwrap_or(bit).0 as usize);
        bit
    }

    pub fn level(&self, var: Var) -> u32 {
        self.0.borrow().levels[var.index()]
    }

    pub fn top_bit(&self) -> Option<Bit> {
        self.0.borrow().order.first().map(|&var| Var(var).bit())
    }

    pub fn constant(&self, value: bool) -> Bdd {
        self.handle(if value { TRUE } else { FALSE })
    }

    pub fn var(&self, var: Var) -> Bdd {
        self.cube([var])
    }

    /// That all of `vars` are true, which is how a set of variables is given to an operation.
    pub fn cube(&self, vars: impl IntoIterator<Item = Var>) -> Bdd {
        self.term(vars.into_iter().map(|var| (var, true)))
    }

    /// That each variable has its value.
    pub fn term(&self, literals: impl IntoIterator<Item = (Var, bool)>) -> Bdd {
        let mut literals: Vec<(Var, bool)> = literals.into_iter().collect();
        let mut store = self.0.borrow_mut();
        literals.sort_unstable_by_key(|(var, _)| store.levels[var.index()]);
        literals.dedup();
        let edge = literals.iter().rev().fold(TRUE, |rest, &(var, value)| match value {
            true => store.make(var.0, FALSE, rest),
            false => store.make(var.0, rest, FALSE),
        });
        drop(store);
        self.handle(edge)
    }

    pub fn any<'a>(&self, parts: impl IntoIterator<Item = &'a Bdd>) -> Result<Bdd> {
        parts.into_iter().try_fold(self.constant(false), |any, part| any.or(part))
    }

    /// `None` if `job` needs more than `effort`, which counts the steps of operations.
    pub fn attempt<T>(&self, effort: u64, job: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        let outer = self.0.borrow().most_work;
        let own = self.0.borrow().work.saturating_add(effort);
        self.0.borrow_mut().most_work = own.min(outer);
        let result = job();
        self.0.borrow_mut().most_work = outer;
        match result {
            Err(Halt::Effort) if own < outer => Ok(None),
            other => other.map(Some),
        }
    }

    /// The effort spent so far.
    pub fn work(&self) -> u64 {
        self.0.borrow().work
    }

    fn handle(&self, edge: Edge) -> Bdd {
        self.0.borrow_mut().handles[index(edge)] += 1;
        Bdd { manager: self.clone(), edge }
    }

    fn run(&self, operation: impl Fn(&mut Store) -> Result<Edge, Break>) -> Result<Bdd> {
        let mut store = self.0.borrow_mut();
        let mut has_made_room = false;
        let edge = loop {
            if store.count > store.collect_at {
                store.collect();
                store.sift_if_due()?;
            }
            // It counts even if the cache has the result, so that no loop escapes the budget.
            match store.count_step().and_then(|()| operation(&mut store)) {
                Ok(edge) => break edge,
                Err(Break::Crowded) => store.crowded_at *= 3,
                Err(Break::Stop(Stop::Memory)) if !has_made_room => {
                    has_made_room = true;
                    store.make_room();
                }
                Err(Break::Stop(stop)) => return Err(stop.into()),
                Err(Break::Effort) => return Err(Halt::Effort),
            }
        };
        drop(store);
        Ok(self.handle(edge))
    }
}

impl Bdd {
    pub fn manager(&self) -> &Manager {
        &self.manager
    }

    /// The same for equal functions, for as long as one of them lives.
    pub fn identity(&self) -> u32 {
        self.edge
    }

    pub fn is_true(&self) -> bool {
        self.edge == TRUE
    }

    pub fn is_false(&self) -> bool {
        self.edge == FALSE
    }

    #[must_use]
    pub fn negated_if(&self, condition: bool) -> Self {
        self.manager.handle(self.edge ^ u32::from(condition))
    }

    pub fn and(&self, other: &Self) -> Result<Self> {
        self.manager.run(|store| store.and(self.edge, other.edge))
    }

    pub fn or(&self, other: &Self) -> Result<Self> {
        self.manager.run(|store| Ok(store.and(self.edge ^ 1, other.edge ^ 1)? ^ 1))
    }

    pub fn without(&self, other: &Self) -> Result<Self> {
        self.manager.run(|store| store.and(self.edge, other.edge ^ 1))
    }

    pub fn iff(&self, other: &Self) -> Result<Self> {
        self.manager.run(|store| store.ite(self.edge, other.edge, other.edge ^ 1))
    }

    pub fn ite(&self, then: &Self, otherwise: &Self) -> Result<Self> {
        self.manager.run(|store| store.ite(self.edge, then.edge, otherwise.edge))
    }

    pub fn meets(&self, other: &Self) -> Result<bool> {
        Ok(!self.and(other)?.is_false())
    }

    pub fn exists(&self, cube: &Self) -> Result<Self> {
        self.manager.run(|store| store.and_exists(TRUE, self.edge, cube.edge))
    }

    pub fn and_exists(&self, other: &Self, cube: &Self) -> Result<Self> {
        self.manager.run(|store| store.and_exists(self.edge, other.edge, cube.edge))
    }

    /// A function that is no larger, and the same wherever `care` is true.
    pub fn simplified(&self, care: &Self) -> Result<Self> {
        let restricted = self.manager.run(|store| store.restrict(self.edge, care.edge))?;
        Ok(if restricted.size() < self.size() { restricted } else { self.clone() })
    }

    /// With its twin for each variable of `cube`. It must not depend on those twins.
    pub fn renamed(&self, cube: &Self) -> Result<Self> {
        self.manager.run(|store| store.rename(self.edge, cube.edge))
    }
}

impl Not for &Bdd {
    type Output = Bdd;

    fn not(self) -> Bdd {
        self.negated_if(true)
    }
}

impl PartialEq for Bdd {
    fn eq(&self, other: &Self) -> bool {
        self.edge == other.edge
    }
}

impl Clone for Bdd {
    fn clone(&self) -> Self {
        self.manager.handle(self.edge)
    }
}

impl Drop for Bdd {
    fn drop(&mut self) {
        // The store is in use only if an operation has panicked.
        if let Ok(mut store) = self.manager.0.try_borrow_mut() {
            store.handles[index(self.edge)] -= 1;
        }
    }
}
