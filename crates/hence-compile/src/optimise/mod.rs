//! Rewrites of a network that change neither its settled states nor the steps between them.

mod bounds;
mod fuse;
mod ranges;

pub use fuse::fuse;
pub use ranges::narrow;
