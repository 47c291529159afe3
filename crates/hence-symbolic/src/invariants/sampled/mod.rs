//! Domains whose chains are short, so that they can grow by one state at a time and need no
//! widening. They reach the best invariant that they can express, whatever the edges are made of.

mod affine;
mod bounds;
mod implications;
mod values;

use hence_logic::fol::{Expr, Exprs, Valuation};
use hence_solvers::smt::Trouble;

use super::explore::{Domain, Escape};
use super::steps::Steps;
pub use affine::{Affine, period};
pub use bounds::Bounds;
pub use implications::Implications;
pub use values::Values;

/// A set of states, which is empty at first. What has no value in a state may have any.
pub trait Summary {
    fn add(&mut self, state: &mut Valuation);

    /// Only once a state has been added.
    fn lemmas(&self, exprs: &Exprs) -> Vec<Expr>;
}

pub type Product<'a> = Vec<Box<dyn Summary + 'a>>;

pub struct Sampled<'a, 'b, F> {
    exprs: &'b Exprs,
    /// Makes the empty value for a cell of a location.
    empty: F,
    values: Vec<Product<'a>>,
}

impl<'a, 'b, F: Fn(usize) -> Product<'a>> Sampled<'a, 'b, F> {
    pub fn new(exprs: &'b Exprs, empty: F) -> Self {
        Self { exprs, empty, values: Vec::new() }
    }
}

impl<'a, F: Fn(usize) -> Product<'a>> Domain for Sampled<'a, '_, F> {
    const IS_SHORT: bool = true;

    fn absorb(&mut self, _: &mut Steps, mut escape: Escape) -> Result<(), Trouble> {
        if escape.target == self.values.len() {
            self.values.push((self.empty)(escape.cells[escape.target].location));
        }
        self.values[escape.target].iter_mut().for_each(|part| part.add(&mut escape.state));
        Ok(())
    }

    fn lemmas(&self, cell: usize) -> Vec<Expr> {
        self.values[cell].iter().flat_map(|part| part.lemmas(self.exprs)).collect()
    }
}
