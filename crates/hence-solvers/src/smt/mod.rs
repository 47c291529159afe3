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

use hence_logic::{Budget, Stop};

use crate::portfolio::{Pace, Ticket};
pub use locate::Locator;
pub use session::Solver;

const MICROSECONDS_PER_EXCHANGE: u64 = 100;
const BYTES_PER_MICROSECOND: u64 = 4;
const TICKS_PER_MICROSECOND: u64 = 2;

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

/// Starts solvers, each of which is killed when it is dropped or when the budget ends.
#[derive(Clone)]
pub struct Launcher {
    pub program: Arc<Program>,
    pub budget: Budget,
    /// For each race that it is in, from the outermost.
    pub tickets: Vec<Arc<Ticket>>,
}

impl Launcher {
    pub fn new(program: Arc<Program>, budget: Budget) -> Self {
        Self { program, budget, tickets: Vec::new() }
    }

    /// The same solver for one search of a race.
    #[must_use]
    pub fn at(&self, pace: Pace) -> Self {
        let tickets = self.tickets.iter().cloned().chain(pace.ticket).collect();
        Self { program: self.program.clone(), budget: pace.budget, tickets }
    }

    /// Counts an exchange, for which Z3 counted so many ticks. It may wait for the next turn.
    pub fn spent(&self, ticks: u64, bytes: usize) {
        let estimate = ticks / TICKS_PER_MICROSECOND + bytes as u64 / BYTES_PER_MICROSECOND;
        self.tickets.iter().for_each(|ticket| ticket.spent(MICROSECONDS_PER_EXCHANGE + estimate));
    }
}
