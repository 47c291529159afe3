//! `hence invariants`.

use std::time::Duration;

use clap::Args;
use hence_driver::{Error, Limits};
use hence_render::{self as render, json};

use super::arguments::{SolverArgument, seconds};
use super::model::ModelArguments;
use super::{Status, output};

#[derive(Args)]
pub struct InvariantsArguments {
    /// For the whole command; may have a fraction
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    solver: SolverArgument,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelArguments,
}

pub fn run(arguments: &InvariantsArguments) -> Result<Status, Error> {
    let limits = Limits::start(arguments.timeout, None);
    arguments.model.refuse_fairness("invariants")?;
    let model = arguments.model.load_within(&limits)?;
    output::warnings(&model, model.warnings());
    let found = hence_driver::invariants(&model, arguments.solver.command.clone(), &limits)?;
    if arguments.json {
        output::json(&json::invariants(&found))?;
    } else {
        output::text(&render::invariants(&found))?;
    }
    Ok(if found.is_ok() { Status::Yes } else { Status::Unknown })
}
