//! The command line. See `docs/cli.md`.

mod abstraction;
mod arguments;
mod check;
mod cluster;
mod convert;
mod design;
mod evidence;
mod graph;
mod installing;
mod interrupt;
mod invariants;
mod list;
mod model;
#[cfg(feature = "mpi")]
mod mpi;
mod output;
mod overrun;
mod progress;
mod prove;
mod reports;
mod simulate;
mod view;
mod watch;
mod workbench;

use std::process::ExitCode;

use clap::Parser;
use hence_driver::Error;
use hence_render as render;

use arguments::Command;

/// The exit statuses.
#[derive(Clone, Copy)]
enum Status {
    /// All properties hold, satisfiability is decided, the evidence is accepted, or nothing fails in a simulation.
    Yes = 0,
    /// A property is violated, the evidence is refused, or a simulation fails.
    No = 1,
    BadInput = 2,
    Unknown = 3,
    Internal = 4,
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let command = Command::parse();
    // A panic on any thread ends the command at once. Other threads could be waiting for that one.
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or("a thread panicked");
        let place = panic.location().map(|place| format!(" ({place})")).unwrap_or_default();
        let status = report(&Error::Internal(format!("{message}{place}")));
        std::process::exit(status as i32);
    }));
    let result = match command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Sat(arguments) => check::sat(&arguments),
        Command::List(arguments) => list::run(&arguments),
        Command::Audit(arguments) => evidence::audit(&arguments),
        Command::Replay(arguments) => evidence::replay(&arguments),
        Command::Simulate(arguments) => simulate::run(&arguments),
        Command::Graph(arguments) => graph::run(&arguments),
        Command::Invariants(arguments) => invariants::run(&arguments),
        Command::Abstract(arguments) => abstraction::run(&arguments),
        Command::Synthesize(arguments) => design::synthesize(&arguments),
        Command::Faults(arguments) => design::faults(&arguments),
        Command::Prove(arguments) => prove::prove(&arguments),
        Command::Simplify(arguments) => prove::simplify(&arguments),
        Command::Convert(arguments) => convert::run(&arguments),
        Command::Serve(arguments) => workbench::serve(&arguments),
        Command::Lsp(_) => workbench::lsp(),
        Command::Worker => hence_workbench::work(),
        Command::Setup => installing::setup(),
        Command::Completions { shell } => installing::completions(shell),
        Command::Man { folder } => installing::man(&folder),
    };
    ExitCode::from(result.unwrap_or_else(|error| report(&error)) as u8)
}

fn report(error: &Error) -> Status {
    output::diagnostic(&render::error(error));
    match error {
        Error::Input { .. } => Status::BadInput,
        Error::Internal(_) => Status::Internal,
    }
}
