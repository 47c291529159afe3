//! The flags that say which model to load, and how.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use hence_driver::{Addition, Error, GivenProperties, Limits, Model, ModelOptions, Steering};
use hence_logic::Diagnostic;
use hence_model::{Fairness, Strength, Unit};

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

    /// With a proof by abstraction for one property, whose name it returns. It does not catch Ctrl-C.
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
