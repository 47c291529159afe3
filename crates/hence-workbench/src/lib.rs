//! The workbench and the language server.
//!
//! Internal to Hence: nothing here is a stable interface.
//!
//! ```text
//! page --HTTP--> server --+
//!                         +-- jobs --> worker (a process for each job) --> hence-driver
//! editor --LSP--> lsp ----+
//! ```
//!
//! Neither server loads a model itself. So a check can crash, run out of memory or be cancelled, and take
//! nothing with it. Nor do they keep any state that matters: each job comes with the texts that are not saved yet.

mod jobs;
mod lsp;
mod positions;
mod server;
mod worker;

pub use jobs::WORKER_COMMAND;
pub use lsp::lsp;
pub use server::Server;
pub use worker::work;
