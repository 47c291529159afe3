//! Audits the paths and certificates of a [`System`](hence_model::system::System).
//!
//! # Obligations
//!
//! A *certificate* of depth k, whose lemmas together are L:
//! 1. L is a condition on the state variables alone.
//! 2. Initiation: L is true in the first k states of every path.
//! 3. Consecution: after any k states in a row in which L is true, each transition leads to L.
//!    Transitions that plainly change nothing do not lead to those states: no path needs them.
//! 4. Safety: no state in which L is true has a failure. For a temporal claim, these are the
//!    failures of its [`Invariance`].
//!
//! If it leans on its goal, "there is no failure" is part of L, and 4 is not needed. Where L is a
//! premise, that part is taken with the choices of the step that follows.
//!
//! If it names a reduction, all this is about the system and the failure that the reduction makes.
//! If it has counts, it is about the census of that system.
//! For `NonZeno`, the failure is that none of its escapes can be taken and gains their time.
//!
//! Each is built afresh from the system, and a new solver must find its negation unsatisfiable:
//! CaDiCaL where the system is finite, and else one for SMT.
//!
//! A *path*:
//! 1. Each of its commands exists, has choices of the right sorts, and can be taken.
//! 2. It ends as this table says.
//!
//! | claim | end | what the path must show |
//! |---|---|---|
//! | `Safe` | `Failure` | The last state has that failure. |
//! | `Temporal` | `Loop` | The loop ends where it starts, and is just and compassionate. The assumptions are true of the run, and the formula is false. |
//! | `Temporal` | `Recurrence` | With its guesses it is a path of the product, and ends in the set. From each state of the set, the loop with the choices of the strategy can be taken, sees every justice condition, takes at least a fixed positive time, and ends in the set. |
//! | `Temporal` | `Open` | The system is machine closed, and the formula is false whatever follows. |
//! | `NonZeno` | `Timelock` | The last state is in the set. The lemmas are a certificate that no path from the set lasts as long as the bound. |
//!
//! In a clocked system each tick of a path must be known to be a delay, and a deadlock counts only
//! where each delay is one tick. Otherwise the auditor cannot tell.
//!
//! The plain interpreter decides what it can. What it cannot goes to a new solver in one query, so
//! that one meaning of the uninterpreted functions must serve for the whole path.

mod certificate;
mod closure;
mod fairness;
mod invariance;
pub(crate) mod obligations;
mod path;
mod recurrence;
mod refusal;
mod replay;
pub(crate) mod sat;
pub mod script;
pub(crate) mod smt;
mod timelock;
mod unrolling;

pub use certificate::{Certified, audit_certificate, has_initial_state};
pub use invariance::Invariance;
pub use path::{AuditedPath, audit_path};
pub use refusal::Refusal;
