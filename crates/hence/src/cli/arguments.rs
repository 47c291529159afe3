//! The commands, and the flags and values that several of them take. Each has its own flags in its
//! module. The doc comments on commands and flags are the text of `--help`.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser};

use super::abstraction::AbstractArguments;
use super::check::{CheckArguments, SearchArguments};
use super::convert::ConvertArguments;
use super::design::{FaultsArguments, SynthesizeArguments};
use super::evidence::{AuditArguments, ReplayArguments};
use super::graph::GraphArguments;
use super::invariants::InvariantsArguments;
use super::list::ListArguments;
use super::prove::{ProveArguments, SimplifyArguments};
use super::simulate::SimulateArguments;
use super::workbench::{LspArguments, ServeArguments};

const MOST_THREADS: u16 = 1024;

/// Does this reactive system have this temporal property?
#[derive(Parser)]
#[command(name = "hence", version)]
pub enum Command {
    /// Check the properties of a model
    #[command(after_help = "Exit status: 0 all hold, 1 one is violated, 2 bad input, \
                            3 none is violated but one is unknown, 4 an internal error.")]
    Check(CheckArguments),
    /// Tell whether a lone formula, or the `assume`s of a system, can be satisfied
    #[command(after_help = "Exit status: 0 decided either way, 2 bad input, 3 unknown, \
                            4 an internal error.")]
    Sat(SearchArguments),
    /// Load a model and print its properties
    List(ListArguments),
    /// Check a saved counterexample or proof against a model, with no search
    #[command(after_help = "Exit status: 0 accepted, 1 refused, 2 bad input, 3 cannot tell, \
                            4 an internal error.")]
    Audit(AuditArguments),
    /// Audit a saved counterexample or proof, and show it
    #[command(after_help = "Exit status: 0 accepted, 1 refused, 2 bad input, 3 cannot tell, \
                            4 an internal error.")]
    Replay(ReplayArguments),
    /// Follow one run of a model, at random or by hand
    #[command(after_help = "Exit status: 0 nothing has failed in this run, 1 a failed assertion, \
                            run-time error or deadlock, 2 bad input, 4 an internal error.")]
    Simulate(SimulateArguments),
    /// Print the processes, a property or the states as a graph, in DOT
    Graph(GraphArguments),
    /// Find invariants of a model, with no property to guide the search
    #[command(after_help = "Exit status: 0 done, 2 bad input, 3 the search was cut short, \
                            4 an internal error.")]
    Invariants(InvariantsArguments),
    /// Build a finite abstraction of a model, refine it, and show it
    #[command(after_help = "Exit status: 0 the property holds, 1 it is violated, 2 bad input, \
                            3 it is unknown or nothing is written, 4 an internal error.")]
    Abstract(AbstractArguments),
    /// Find the values of the open constants for which a property holds
    #[command(after_help = "Exit status: 0 exact, 2 bad input, 3 partial, 4 an internal error.")]
    Synthesize(SynthesizeArguments),
    /// Find minimal cut sets and fault trees, and check diagnoses and propagation graphs
    #[command(
        after_help = "Exit status: 0 done, 1 a diagnosis or a graph is violated, 2 bad input, \
                            3 something is incomplete or unknown, 4 an internal error."
    )]
    Faults(FaultsArguments),
    /// Tell whether a first-order formula, or a condition of a written proof, is valid
    #[command(
        override_usage = "hence prove [OPTIONS] <FORMULA> [FILE]\n       \
                          hence prove [OPTIONS] <FILE> --property <NAME> --condition <NAME>",
        after_help = "Exit status: 0 valid, 1 invalid, 2 bad input, 3 unknown, 4 an internal error."
    )]
    Prove(ProveArguments),
    /// Rewrite a first-order formula to a shorter one that means the same
    #[command(after_help = "Exit status: 0 done, 2 bad input, 3 the work was cut short, \
                            4 an internal error.")]
    Simplify(SimplifyArguments),
    /// Write a model in another format
    Convert(ConvertArguments),
    /// Open the workbench for a folder in your browser
    Serve(ServeArguments),
    /// Serve an editor, over the Language Server Protocol on standard input and output
    Lsp(LspArguments),
    #[command(name = hence_workbench::WORKER_COMMAND, hide = true)]
    Worker,
    /// Install the SMT solver Z3 into your data folder, with Python's pip
    Setup,
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    Man { folder: PathBuf },
}

#[derive(Args)]
pub struct SolverArgument {
    /// `z3`, `cvc5`, or the path or command line of another SMT-LIB solver [default: z3]
    #[arg(long = "solver", value_name = "COMMAND", help_heading = None)]
    pub command: Option<String>,
}

pub fn threads(text: &str) -> Result<NonZeroU16, String> {
    let number = text.parse().ok().filter(|number: &NonZeroU16| number.get() <= MOST_THREADS);
    number.ok_or_else(|| format!("expected a number from 1 to {MOST_THREADS}"))
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a number of seconds, such as 30 or 0.5")
}
