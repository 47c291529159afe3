//! The public library. It stays compatible, so it exposes no type of an internal crate, and each of
//! its types is opaque or open to additions.

pub mod model;
pub mod options;
pub mod results;
