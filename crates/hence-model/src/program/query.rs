//! What the terms of a program can ask about a state.

use hence_logic::{Sort, Symbol};

use super::{LocationId, Mark, TemplateId, VariableId};

/// The symbols of a program's terms. Each says what its arguments are, all of them integers.
/// A bad index, and a number that is no channel, are run-time errors.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    /// `(indices..)`: a global, or a local of the process that asks.
    Read(VariableId),
    /// `(process, indices..)`: a local of that process; 0 if it is not of the variable's template.
    Remote(VariableId),
    /// `()`: a field of the message that was just received, or 0 if it has no such field.
    Field(usize),
    /// `(channel)`: how many messages wait. A rendezvous has none.
    Length,
    /// `(channel)`: a rendezvous is never full.
    Full,
    /// `(channel, values..)`: whether a receive would find a message. There is one value for each
    /// field that is `true` in `tested`. A run-time error on a rendezvous.
    Poll { anywhere: bool, tested: Box<[bool]> },
    /// `()`: the number of the process that asks. Not for observers or formulas.
    Pid,
    /// `()`: how many processes exist.
    Processes,
    /// `()`: the lowest number of a process of this template, or -1.
    FirstOf(TemplateId),
    /// `(process)`: whether it is of this template and stands at this location.
    At(TemplateId, LocationId),
    /// `(process)`: see `Location::number`; 0 if there is no such process.
    LocationNumber,
    /// `()`: whether some process stands at a location with this mark.
    Marked(Mark),
    /// `(process)`: whether it has an enabled edge, leaving aside priorities and `provided`.
    /// A process that asks this of itself has a run-time error.
    Enabled,
    /// `(process)`: 0 if there is no such process.
    Priority,
    /// `()`: true when no process could move if it were false, and false inside a step.
    Timeout,
    /// `()`: the run has ended, because no step can be completed. Only for observers and formulas.
    Halted,
}

impl Symbol for Query {
    const TOTAL: bool = false;

    fn sort(&self) -> Sort {
        match self {
            Self::Full
            | Self::Poll { .. }
            | Self::At(..)
            | Self::Marked(_)
            | Self::Enabled
            | Self::Timeout
            | Self::Halted => Sort::Bool,
            _ => Sort::Int,
        }
    }
}
