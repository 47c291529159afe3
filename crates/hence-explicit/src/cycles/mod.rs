//! Finds a fair accepting cycle in a stored graph, by its strongly connected components.
//!
//! A cycle through every edge of a component meets all justice conditions that any cycle there
//! meets, so these cost one pass however many there are. Where a component fails a compassion
//! condition, the nodes that ask for it are taken out and the rest is decomposed again (Lichtenstein
//! and Pnueli, POPL 1985; Emerson and Lei, 1987).

mod acceptance;
mod components;
mod graph;
mod lasso;
mod log;

use acceptance::Summary;
pub use acceptance::{Acceptance, Need, bit};
pub use graph::Graph;
pub use log::{Log, Marks};
