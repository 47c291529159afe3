//! Hence answers one question: does this reactive system have this temporal property?
//!
//! This library does what the `hence` command does: it [loads](Model::load) a model,
//! [checks](Model::check) its properties, and [audits](Model::audit) saved evidence.
//!
//! ```
//! use hence::{Audit, CheckOptions, Model, Verdict};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("booking.pml");
//! let text = "
//!     byte sold;
//!     active [2] proctype clerk() { end: sold == 0 -> sold++ }
//!     ltl not_oversold { [] (sold <= 1) }";
//! std::fs::write(&path, text)?;
//! let model = Model::load(&path)?;
//!
//! let mut options = CheckOptions::default();
//! options.properties.push("not_oversold".into());
//! let reports = model.check(&options)?;
//!
//! let Verdict::Violated(counterexample) = &reports[0].verdict else {
//!     panic!("both clerks can see that the seat is free");
//! };
//! println!("{counterexample}");
//!
//! // Evidence can be kept, and checked later with no search.
//! let evidence = counterexample.evidence()?;
//! assert_eq!(model.audit(&evidence)?, Audit::Accepted);
//! # Ok(())
//! # }
//! ```

#![warn(missing_docs)]

// Public only so that the binary can call it.
#[doc(hidden)]
pub mod cli;
mod library;

pub use library::model::Model;
pub use library::options::{CheckOptions, Fairness, LoadOptions};
pub use library::results::{Audit, Counterexample, Error, Proof, Report, Verdict};
