//! Systems as circuits in AIGER and BTOR2, and evidence in the formats of hardware checkers.
//!
//! `machine` gives a system the form of a circuit, and `gates` takes that down to single bits.

mod aiger;
mod btor2;
mod gates;
mod machine;
mod proof;
mod witness;

use hence_logic::{Budget, Diagnostic};
use hence_model::system::{Goal, System};

use super::Written;
pub(super) use btor2::symbol;
use gates::Gates;
use machine::Machine;
pub use proof::witness_circuit;
pub(super) use witness::binary;
pub use witness::{aiger_witness, btor2_witness};

/// The bytes of the file, and warnings about what is left out.
pub fn aiger(
    system: &System,
    goals: &[&Goal],
    is_binary: bool,
    budget: &Budget,
) -> Result<(Vec<u8>, Vec<Diagnostic>), Diagnostic> {
    let (machine, warnings) = Machine::of(system, goals)?;
    Ok((aiger::bytes(&Gates::of(&machine, budget)?, is_binary), warnings))
}

/// Keeps words and arrays whole, unless the system has integers too.
pub fn btor2(system: &System, goals: &[&Goal], budget: &Budget) -> Result<Written, Diagnostic> {
    let (machine, warnings) = Machine::of(system, goals)?;
    let text = match btor2::words(&machine) {
        Some(text) => text,
        None => btor2::bits(&Gates::of(&machine, budget)?),
    };
    Ok(Written { text, warnings })
}
