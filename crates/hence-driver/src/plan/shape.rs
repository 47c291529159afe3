//! What the planner wants to know of a system, and can tell without looking at its terms.

use hence_logic::fol::{Expr, Sort};
use hence_logic::gates::Unfit;
use hence_model::system::{Domain, System};

use crate::Format;

/// What kind of thing the models of a format usually are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// Many bits and wide inputs.
    Circuit,
    /// Few bits, which all change at once.
    Synchronous,
    Processes,
    /// Free variables, and all the work in one temporal claim.
    Formula,
}

impl Style {
    pub fn of(format: Format) -> Self {
        match format {
            Format::Aiger | Format::Btor2 | Format::Verilog => Self::Circuit,
            Format::Ltl | Format::Ocra => Self::Formula,
            Format::Smv => Self::Synchronous,
            Format::Promela
            | Format::Hence
            | Format::Vmt
            | Format::Horn
            | Format::Uppaal
            | Format::TChecker => Self::Processes,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Size {
    /// Of a state.
    pub bits: usize,
    pub has_arrays: bool,
}

impl Size {
    /// Or why the variables and choices are not all made of bits.
    pub fn of(system: &System) -> Result<Self, Unfit> {
        let exprs = &*system.exprs;
        let mut has_arrays = false;
        let mut width = |symbol: Expr, domain: &Domain| {
            has_arrays |= matches!(exprs.sort(symbol), Sort::Compound(_));
            domain.shape(exprs, symbol).map(|shape| shape.width())
        };
        let commands = system.commands();
        for choice in commands.flat_map(|command| &command.choices) {
            width(choice.symbol, &choice.domain)?;
        }
        let widths = system.variables.iter().map(|it| width(it.symbol, &it.domain));
        Ok(Self { bits: widths.sum::<Result<_, _>>()?, has_arrays })
    }
}
