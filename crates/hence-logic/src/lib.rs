//! The vocabulary of every other crate: the [`Term`]s of programs and the expressions of systems
//! ([`fol`]), also as [`smtlib`] text and as [`gates`]; temporal formulas and their meaning; source
//! spans; and budgets.
//!
//! Internal to Hence: nothing here is a stable interface.

mod branching;
mod buchi;
mod budget;
pub mod fol;
mod formula;
pub mod gates;
mod interval;
pub mod smtlib;
mod source;
mod term;
mod threads;
mod word;

pub use branching::{Branching, Extreme, Paths, Window};
pub use buchi::{Buchi, Transition};
pub use budget::{Budget, Cancel, Progress, Reservation, Stop};
pub use formula::{Formula, Infix, Prefix};
pub use interval::Interval;
pub use source::{Diagnostic, Expansion, ExpansionId, FileId, Position, SourceFile, Sources, Span};
pub use term::{Arithmetic, Comparison, Environment, Node, Sort, Symbol, Term, Terms};
pub use threads::in_parallel;
pub use word::Word;

/// The stack for any thread that walks terms or formulas, which is done by recursion. Readers
/// limit nesting so that this is enough. Only the part in use takes memory.
pub const STACK_BYTES: usize = 256 << 20;

/// Declares a `u32` newtype that indexes a vector.
#[macro_export]
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            #[inline]
            pub const fn new(index: usize) -> Self {
                assert!(index <= u32::MAX as usize);
                Self(index as u32)
            }

            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
