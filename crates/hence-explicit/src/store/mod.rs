//! Ways to remember which states have been seen.

mod automaton;
mod lossy;
mod nodes;
mod pages;
mod table;
mod tree;
mod visited;

pub use automaton::Automaton;
pub use lossy::{Bitstate, Fingerprints, Lossy};
pub use nodes::{Nodes, Shelf};
pub use pages::prefetch;
pub use table::{Keys, Table};
pub use tree::{Handle, Tree};
pub use visited::{Exact, Visited};

/// The number of a key in a [`Table`].
pub type Id = u32;

/// Multiplies and folds, word by word. Different seeds give unrelated functions.
#[inline]
pub fn hash(words: impl Iterator<Item = u64>, seed: u64) -> u64 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    let start = seed.wrapping_mul(0xA076_1D64_78BD_642F) ^ 0x2D35_8DCC_AA6C_78A5;
    fold(
        words.fold(start, |hash, word| fold(hash ^ word, 0x9E37_79B9_7F4A_7C15)),
        0xD6E8_FEB8_6659_FD93,
    )
}
