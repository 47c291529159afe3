//! The readers of TChecker and UPPAAL: what they build, and what they refuse. What models mean is
//! tested by their verdicts, in `crates/hence/tests/verdicts`.

mod damage;
mod errors;
mod expansion;
mod limits;
mod queries;
mod support;
mod tchecker;
mod xml;
