//! Evidence files: saving a counterexample, and auditing a saved one. See `docs/evidence.md`.

mod file;
mod read;
mod write;

pub use read::{Judgement, audit};
pub use write::{file_name, write};
