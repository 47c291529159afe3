//! An SMT solver as a child process, spoken to in SMT-LIB over a pipe.
//!
//! A pipe costs a little for each query. For that, limits on time and memory always hold, a crash of
//! the solver is survived, and the solver can be chosen. Whatever goes wrong is a [`Trouble`], never
//! an answer.

mod locate;
mod process;
mod session;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hence_logic::{Budget, Stop};

pub use locate::Locator;
pub use session::Solver;

/// A solver that is installed.
#[derive(Clone, Debug)]
pub struct Program {
    pub path: PathBuf,
    /// Those that make it answer SMT-LIB commands from its standard input, one by one.
    pub arguments: Vec<String>,
    /// Z3 gets options that other solvers do not know.
    pub is_z3: bool,
}

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Trouble {
    #[error(transparent)]
    Stop(#[from] Stop),
    /// The solver or an engine gives up. The session can go on.
    #[error("{0}")]
    Unknown(String),
    /// It did not start, crashed, reported an error or made no sense. The session is over.
    #[error("the solver failed: {0}")]
    Failed(String),
}

/// What one exchange with a solver took.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub time: Duration,
    /// The solver's own count of its work, which is the same in every run; 0 if it keeps none.
    pub ticks: u64,
    /// Of the commands that were sent.
    pub bytes: usize,
}

/// Lets searches take turns on fewer cores than there are searches.
pub trait Pacer: Send + Sync {
    /// Called after each exchange, and now and then during a long query. It may block.
    fn spent(&self, effort: Effort);
}

/// Starts solvers, each of which is killed when it is dropped or when the budget ends.
#[derive(Clone)]
pub struct Launcher {
    pub program: Arc<Program>,
    pub budget: Budget,
    pub pacer: Option<Arc<dyn Pacer>>,
}

impl Launcher {
    pub fn new(program: Arc<Program>, budget: Budget) -> Self {
        Self { program, budget, pacer: None }
    }
}
