//! The commands and their flags. The doc comments here are the text of `--help`.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::{Args, Parser, ValueEnum};
use hence_driver::{Addition, Error, GivenProperties, Limits, Model, ModelOptions, Steering};
use hence_logic::Diagnostic;
use hence_model::{Fairness, Strength, Unit};

use super::abstraction::AbstractArguments;
use super::cluster::ClusterArguments;
use super::design::{FaultsArguments, SynthesizeArguments};
use super::prove::{ProveArguments, SimplifyArguments};
use super::reports::ReportArguments;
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
pub struct CheckArguments {
    /// Check only this property (may be repeated)
    #[arg(long = "property", value_name = "NAME")]
    pub properties: Vec<String>,
    /// Remember in this folder which conditions of written proofs are met, and skip those
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    /// Do not prove this lemma; what rests on it stays unknown (may be repeated)
    #[arg(long = "assume", value_name = "NAME")]
    pub assumed: Vec<String>,
    /// Write a .hence file that extends the model with a written proof of each property that holds
    #[arg(long, value_name = "FILE")]
    pub proofs: Option<PathBuf>,
    #[command(flatten)]
    pub reports: ReportArguments,
    #[command(flatten)]
    pub cluster: ClusterArguments,
    #[command(flatten)]
    pub search: SearchArguments,
}

#[derive(Args)]
pub struct SearchArguments {
    /// auto, explicit, bdd, symbolic, bmc, kind, imc, ic3, ic3ia, bmc-ia, kind-ia, accelerate, invariants, abstraction or zones
    #[arg(long, value_name = "NAME", default_value = "auto")]
    pub engine: String,
    #[command(flatten)]
    pub solver: SolverArgument,
    /// Turn off every state-space reduction
    #[arg(long)]
    pub no_reduce: bool,
    /// How visited states are remembered
    #[arg(long, value_name = "KIND", default_value = "auto")]
    pub storage: Storage,
    /// With 1, a run is reproducible [default: all cores]
    #[arg(long, value_name = "N", value_parser = threads)]
    pub threads: Option<NonZeroU16>,
    /// For the whole command; may have a fraction
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Such as 500MB or 8GiB [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    pub memory: Option<u64>,
    /// Save the evidence for each verdict in this folder, for `hence audit` and other tools
    #[arg(long, value_name = "DIR")]
    pub evidence: Option<PathBuf>,
    #[command(flatten)]
    pub view: ViewArguments,
    /// Print one JSON object
    #[arg(long, conflicts_with = "chart")]
    pub json: bool,
    #[command(flatten)]
    pub model: ModelArguments,
}

#[derive(Args)]
pub struct ListArguments {
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub model: ModelArguments,
}

#[derive(Args)]
pub struct AuditArguments {
    #[command(flatten)]
    pub model: ModelArguments,
    /// A file that `--evidence` has saved
    #[arg(help_heading = None)]
    pub evidence: PathBuf,
    /// For the whole command; may have a fraction
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = None)]
    pub timeout: Option<Duration>,
    #[command(flatten)]
    pub solver: SolverArgument,
}

#[derive(Args)]
pub struct InvariantsArguments {
    /// For the whole command; may have a fraction
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    #[command(flatten)]
    pub solver: SolverArgument,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub model: ModelArguments,
}

#[derive(Args)]
pub struct ConvertArguments {
    /// The format to write
    #[arg(long, value_name = "FORMAT", value_parser = ["smv", "aiger", "btor2", "vmt", "horn", "hence"])]
    pub to: String,
    /// Write this file; AIGER is binary if it ends in .aig [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write only this property (may be repeated)
    #[arg(long = "property", value_name = "NAME")]
    pub properties: Vec<String>,
    #[command(flatten)]
    pub model: ModelArguments,
}

#[derive(Args)]
pub struct SolverArgument {
    /// `z3`, `cvc5`, or the path or command line of another SMT-LIB solver [default: z3]
    #[arg(long = "solver", value_name = "COMMAND", help_heading = None)]
    pub command: Option<String>,
}

#[derive(Args)]
pub struct ReplayArguments {
    #[command(flatten)]
    pub view: ViewArguments,
    /// Print one JSON object
    #[arg(long, conflicts_with = "chart")]
    pub json: bool,
    #[command(flatten)]
    pub audit: AuditArguments,
}

#[derive(Args)]
pub struct SimulateArguments {
    /// The same seed gives the same run [default: a new one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Stop after this many steps
    #[arg(long, value_name = "N", default_value_t = 1000)]
    pub steps: usize,
    /// Choose each move from a menu
    #[arg(long, conflicts_with_all = ["seed", "steps"])]
    pub interactive: bool,
    /// Show what the model prints, in place of the steps
    #[arg(long, conflicts_with_all = ["interactive", "chart"])]
    pub output_only: bool,
    #[command(flatten)]
    pub view: ViewArguments,
    #[command(flatten)]
    pub model: ModelArguments,
}

#[derive(Args)]
pub struct GraphArguments {
    /// Draw only this process type [default: all]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["property", "states"])]
    pub process: Option<String>,
    /// Draw the automaton of this formula or claim, or the diagram of its written proof
    #[arg(long, value_name = "NAME", conflicts_with = "states")]
    pub property: Option<String>,
    /// Draw the reachable states
    #[arg(long)]
    pub states: bool,
    /// Refuse a model that has more states
    #[arg(long, value_name = "N", default_value_t = 200, requires = "states")]
    pub max_states: usize,
    #[command(flatten)]
    pub model: ModelArguments,
}

/// How a run is shown.
#[derive(Args)]
pub struct ViewArguments {
    /// Do not fold a long run
    #[arg(long)]
    pub full_trace: bool,
    /// Show the steps as a message sequence chart
    #[arg(long)]
    pub chart: bool,
    /// Save a picture: the plot over time of a timed run, or else the message sequence chart
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Model flags")]
pub struct ModelArguments {
    /// The model
    #[arg(help_heading = None)]
    pub file: PathBuf,
    /// Add a temporal formula, as the property `ltl`
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    ltl: Option<String>,
    /// Add a condition on every state, as the property `invariant`
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    invariant: Option<String>,
    /// Add a Büchi automaton of the good runs, in HOA format, as the property `automaton`
    #[arg(long, value_name = "FILE")]
    automaton: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadingArguments,
    /// Read the file as `hence`, `promela`, `smv`, `aiger`, `btor2`, `verilog`, `vmt`, `horn`, `uppaal`, `tchecker`, `ocra` or `ltl`, whatever its extension
    #[arg(long, value_name = "NAME")]
    format: Option<String>,
    /// Weak fairness: what stays enabled is taken in the end
    #[arg(long, group = "strength")]
    fair: bool,
    /// Strong fairness: what is enabled again and again is taken in the end
    #[arg(long, group = "strength")]
    strong_fair: bool,
    /// What is treated fairly [default: process]
    #[arg(long, value_name = "UNIT", requires = "strength")]
    fair_unit: Option<FairUnit>,

    /// For a TChecker model: the labels that no state may have together, with commas between them
    #[arg(long, value_name = "LABELS")]
    reach: Option<String>,
    /// For a UPPAAL model: the file with its queries
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
}

/// The model flags that bear on what its names mean.
#[derive(Args)]
pub struct ReadingArguments {
    /// Check this system of a .hence file [default: the last], or this Verilog module
    #[arg(long, value_name = "NAME")]
    top: Option<String>,
    /// Switch off this axiom, or this lemma in every written proof (may be repeated)
    #[arg(long, value_name = "NAME")]
    without: Vec<String>,
    /// Define a macro, or fix an open constant
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Look for included files here too
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// For Verilog: read this file too (may be repeated)
    #[arg(long = "source", value_name = "FILE")]
    sources: Vec<PathBuf>,
    /// For Verilog: set a parameter of the top module, or leave it open with `NAME` or `NAME=LEAST..`
    #[arg(short = 'P', value_name = "NAME[=VALUE]")]
    parameters: Vec<String>,
    /// For Verilog: an input that is high in the first cycle, or `!NAME` for one that is low
    #[arg(long, value_name = "SIGNAL")]
    reset: Option<String>,
    /// For Verilog: what a step is [default: the first that can honour the design]
    #[arg(long, value_name = "KIND")]
    scheduling: Option<Scheduling>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Scheduling {
    /// A cycle of the one clock
    Cycles,
    /// A change of the inputs, of which several may be clocks
    Edges,
    /// A turn of a process in a simulator, in any order that the standard allows
    Events,
}

impl From<Scheduling> for hence_driver::Scheduling {
    fn from(scheduling: Scheduling) -> Self {
        match scheduling {
            Scheduling::Cycles => Self::Cycles,
            Scheduling::Edges => Self::Edges,
            Scheduling::Events => Self::Events,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum FairUnit {
    Process,
    Transition,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Storage {
    /// Whole or tree, by the size of a state; bitstate once memory has run out
    Auto,
    /// Each state as it is
    Whole,
    /// Tree compression
    Tree,
    /// A minimised automaton: slow, and small for regular sets of states
    Automaton,
    /// A few bits for each state: finds violations, and never proves
    Bitstate,
    /// A hash for each state: finds violations, and never proves
    HashCompaction,
}

impl From<Storage> for hence_driver::Storage {
    fn from(storage: Storage) -> Self {
        match storage {
            Storage::Auto => Self::Auto,
            Storage::Whole => Self::Whole,
            Storage::Tree => Self::Tree,
            Storage::Automaton => Self::Automaton,
            Storage::Bitstate => Self::Bitstate,
            Storage::HashCompaction => Self::HashCompaction,
        }
    }
}

impl ReadingArguments {
    pub fn options(&self) -> ModelOptions {
        ModelOptions {
            defines: self.defines.clone(),
            include_dirs: self.include_dirs.clone(),
            top: self.top.clone(),
            design: hence_driver::DesignOptions {
                top: None,
                sources: self.sources.clone(),
                parameters: self.parameters.clone(),
                reset: self.reset.clone(),
                scheduling: self.scheduling.map(Into::into),
            },
            without: self.without.clone(),
            ..ModelOptions::default()
        }
    }
}

impl ModelArguments {
    pub fn load(&self) -> Result<Model, Error> {
        Model::load(&self.file, self.options())
    }

    /// An import may take a search, so Ctrl-C is caught from here on.
    pub fn load_within(&self, limits: &Limits) -> Result<Model, Error> {
        super::interrupt::catch(limits);
        Model::load_within(&self.file, self.options(), limits)
    }

    /// The same, with the question of `hence sat` as a property.
    pub fn load_question(&self, limits: &Limits) -> Result<Model, Error> {
        for (flag, text) in [("--ltl", &self.ltl), ("--invariant", &self.invariant)] {
            if text.is_some() {
                let message = format!("`{flag}` does not apply to `hence sat`");
                return Err(Diagnostic::unlocated(message).into());
            }
        }
        let given = GivenProperties { consistency: true, ..GivenProperties::default() };
        super::interrupt::catch(limits);
        Model::load_within(&self.file, ModelOptions { given, ..self.options() }, limits)
    }

    /// The same as `load_within`, with a proof by abstraction for one property, whose name it returns.
    pub fn load_steered(
        &self,
        named: &Option<String>,
        using: &[String],
        items: Vec<String>,
        steps: &[String],
        limits: &Limits,
    ) -> Result<(Model, String), Error> {
        let given = [("ltl", &self.ltl), ("invariant", &self.invariant)].into_iter();
        let property = match (named, &Vec::from_iter(given.filter(|it| it.1.is_some()))[..]) {
            (None, [_, _]) => {
                return Err(Diagnostic::unlocated("an abstraction is for one property").into());
            }
            (_, given) => named.clone().or(given.first().map(|it| it.0.into())),
        };
        let name = property.clone().unwrap_or(Steering::ANY.into());
        let steering = Some(Steering { property, using: using.into(), items, steps: steps.into() });
        let addition = Some(Addition { steering, ..Addition::default() });
        Ok((
            Model::load_within(&self.file, ModelOptions { addition, ..self.options() }, limits)?,
            name,
        ))
    }

    fn options(&self) -> ModelOptions {
        let (ltl, invariant) = (self.ltl.clone(), self.invariant.clone());
        ModelOptions {
            format: self.format.clone(),
            given: GivenProperties { ltl, invariant, consistency: false },
            automaton: self.automaton.clone(),
            reach: self.reach.clone(),
            queries: self.queries.clone(),
            ..self.reading.options()
        }
    }

    /// For a command that fairness has no bearing on.
    pub fn refuse_fairness(&self, command: &str) -> Result<(), Diagnostic> {
        let message = format!("fairness does not apply to `hence {command}`");
        self.fairness().map_or(Ok(()), |_| Err(Diagnostic::unlocated(message)))
    }

    pub fn fairness(&self) -> Option<Fairness> {
        let strength = if self.strong_fair { Strength::Strong } else { Strength::Weak };
        let unit = match self.fair_unit {
            None | Some(FairUnit::Process) => Unit::Process,
            Some(FairUnit::Transition) => Unit::Transition,
        };
        (self.fair || self.strong_fair).then_some(Fairness { strength, unit })
    }
}

pub fn threads(text: &str) -> Result<NonZeroU16, String> {
    let number = text.parse().ok().filter(|number: &NonZeroU16| number.get() <= MOST_THREADS);
    number.ok_or_else(|| format!("expected a number from 1 to {MOST_THREADS}"))
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a number of seconds, such as 30 or 0.5")
}

fn bytes(text: &str) -> Result<u64, &'static str> {
    let bytes = text.parse().ok().map(|size: ByteSize| size.as_u64());
    bytes.filter(|&bytes| bytes > 0).ok_or("expected a size, such as 500MB or 8GiB")
}
