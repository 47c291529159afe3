//! The two routines of each point, which the interpreter and compiled code both provide.
//!
//! *Branch* copies a record once for each enabled command, and runs the command on the copy.
//! *Advance* carries a record that is in the middle of a step as far as it can in place, which is
//! while exactly one command is enabled.

use super::Events;
use crate::network::PointId;

/// What routines read and write besides records.
#[derive(Debug, Default)]
#[repr(C)]
pub(crate) struct Context {
    pub events: Events,
    /// These three are 0 or 1.
    pub timeout: u64,
    pub halted: u64,
    /// The command starts a step.
    pub starts: u64,
}

/// Where a record stands after a routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Settled,
    /// The step is not taken.
    Dropped,
    Advance(PointId),
    /// Several commands may be enabled at this point, or none.
    Branch(PointId),
}

impl Status {
    pub fn after(next: Option<PointId>) -> Self {
        next.map_or(Self::Settled, Self::Advance)
    }

    pub fn encode(self) -> u64 {
        match self {
            Self::Settled => 0,
            Self::Dropped => 1,
            Self::Advance(point) => 2 * point.index() as u64 + 2,
            Self::Branch(point) => 2 * point.index() as u64 + 3,
        }
    }

    #[inline]
    pub fn decode(code: u64) -> Self {
        match (code / 2, code % 2) {
            (0, 0) => Self::Settled,
            (0, _) => Self::Dropped,
            (point, 0) => Self::Advance(PointId::new(point as usize - 1)),
            (point, _) => Self::Branch(PointId::new(point as usize - 1)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Branch,
    Advance,
}
