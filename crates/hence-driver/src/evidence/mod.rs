//! Evidence files: saving a counterexample or a proof, and auditing a saved one. See
//! `docs/evidence.md`.

mod automata;
mod composition;
mod deduction;
mod divergence;
mod file;
mod liveness;
mod read;
mod terms;
mod write;

pub use file::identity;
pub use read::{Judgement, audit};
pub(crate) use terms::SavedPath;
pub use write::{file_name, script, text, write};
