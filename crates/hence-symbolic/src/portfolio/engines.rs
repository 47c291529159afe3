//! The table of engines.

use hence_solvers::smt::{Launcher, Trouble};

use crate::problem::{Answer, Problem};
use crate::{abstraction, accelerate, bmc, ic3, implicit, induction, interpolation, invariants};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Several of the others, taking turns.
    #[default]
    Auto,
    Bmc,
    KInduction,
    Interpolation,
    Ic3,
    Ic3ia,
    AbstractBmc,
    AbstractKInduction,
    Acceleration,
    Invariants,
    Abstraction,
}

impl Engine {
    pub const ALL: [Self; 11] = [
        Self::Auto,
        Self::Bmc,
        Self::KInduction,
        Self::Interpolation,
        Self::Ic3,
        Self::Ic3ia,
        Self::AbstractBmc,
        Self::AbstractKInduction,
        Self::Acceleration,
        Self::Invariants,
        Self::Abstraction,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Bmc => "bmc",
            Self::KInduction => "kind",
            Self::Interpolation => "imc",
            Self::Ic3 => "ic3",
            Self::Ic3ia => "ic3ia",
            Self::AbstractBmc => "bmc-ia",
            Self::AbstractKInduction => "kind-ia",
            Self::Acceleration => "accelerate",
            Self::Invariants => "invariants",
            Self::Abstraction => "abstraction",
        }
    }
}

/// The form in which an engine gets the question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum View {
    /// One location, whose edges are steps of the system. Only here can a depth above 1 be used.
    Steps,
    /// A location for each loop of the control flow, where that can be found.
    Blocks,
}

pub(super) struct Entry {
    pub engine: Engine,
    pub view: View,
    /// Its share of the time in the portfolio; 0 if it runs only on request.
    pub weight: u32,
    pub run: fn(&Problem, &Launcher) -> Result<Answer, Trouble>,
}

/// The first ones get the first turns.
pub(super) const ENTRIES: &[Entry] = &[
    Entry { engine: Engine::Invariants, view: View::Blocks, weight: 6, run: invariants::run },
    Entry { engine: Engine::Ic3, view: View::Blocks, weight: 8, run: ic3::with_projection },
    // What looks like a program counter may be data, and then each lemma is learnt many times.
    Entry { engine: Engine::Ic3, view: View::Steps, weight: 4, run: ic3::with_projection },
    Entry { engine: Engine::Ic3ia, view: View::Blocks, weight: 3, run: ic3::with_predicates },
    Entry { engine: Engine::KInduction, view: View::Steps, weight: 2, run: induction::run },
    Entry { engine: Engine::Acceleration, view: View::Blocks, weight: 2, run: accelerate::run },
    Entry { engine: Engine::Bmc, view: View::Blocks, weight: 0, run: bmc::run },
    Entry { engine: Engine::Interpolation, view: View::Blocks, weight: 0, run: interpolation::run },
    Entry { engine: Engine::AbstractBmc, view: View::Blocks, weight: 0, run: implicit::bmc },
    Entry {
        engine: Engine::AbstractKInduction,
        view: View::Blocks,
        weight: 0,
        run: implicit::induction,
    },
    Entry {
        engine: Engine::Abstraction,
        view: View::Blocks,
        weight: 0,
        run: abstraction::with_predicates,
    },
    Entry {
        engine: Engine::Abstraction,
        view: View::Blocks,
        weight: 0,
        run: abstraction::with_splits,
    },
];
