//! Systems, expressions and values as text.
//!
//! A writer keeps the reachable states and the verdict of each property that it writes. It warns of
//! a property that it leaves out, and refuses a system that the format cannot express.

mod notation;
mod sharing;

pub use notation::{show, show_value};
