//! Runs that need never repeat a state (Gupta, Henzinger, Majumdar, Rybalchenko and Xu, POPL 2008).

use hence_logic::fol::{Expr, RBig};

use super::Product;
use crate::system::{End, Path, Step, System};

/// How a path goes on for ever. In the product its last state is in the set, and from each state of the
/// set the commands of its loop can be taken again, make a round, and lead back into the set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recurrence {
    /// How many steps come before the loop, which has at least one.
    pub stem: usize,
    /// For each step, the choices that the product adds.
    pub guesses: Vec<Vec<bool>>,
    /// What the terms below call the variables that the product adds, in their order.
    pub added: Vec<Expr>,
    pub set: Vec<Expr>,
    /// For each step of the loop, its choices in the product, in terms of the state at the loop's start.
    pub strategy: Vec<Vec<Expr>>,
    /// A positive time that each round takes at least, so that time diverges.
    pub least_duration: RBig,
}

/// Some steps in a row, in terms of the state before the first and of their choices.
pub struct Round {
    /// Each can be taken, and each justice condition is true before one of them.
    pub conditions: Vec<Expr>,
    pub result: Vec<Expr>,
    pub duration: Expr,
}

impl Product {
    /// `steps` has transitions, each with a term for each of its choices.
    pub fn round<'t>(&self, steps: impl IntoIterator<Item = (usize, &'t [Expr])>) -> Round {
        let (system, exprs) = (&self.system, &*self.system.exprs);
        let mut seen = vec![Vec::new(); self.justice.len()];
        let mut duration = exprs.number(0, exprs.sort(system.duration()));
        let (mut conditions, result) = system.in_a_row(steps, |_, here| {
            seen.iter_mut().zip(&self.justice).for_each(|(all, &it)| all.push(here.apply(it)));
            duration = exprs.add(duration, here.apply(system.duration()));
        });
        conditions.extend(seen.into_iter().map(|times| exprs.or(times)));
        Round { conditions, result, duration }
    }

    /// The path of `system` that one of its product stands for. `recurrence` lacks only the guesses.
    pub fn recurrent_path(
        &self,
        system: &System,
        start: &Step,
        steps: &[Step],
        mut recurrence: Recurrence,
    ) -> Path {
        let path = system.lasso(start, steps, recurrence.stem);
        let guesses = steps.iter().zip(&path.steps).map(|(whole, own)| {
            whole.choices[own.choices.len()..].iter().map(|it| *it == Some(true.into())).collect()
        });
        recurrence.guesses = guesses.collect();
        recurrence.added = self.system.symbols().split_off(system.variables.len());
        Path { end: End::Recurrence(recurrence.into()), ..path }
    }
}
