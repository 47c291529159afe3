//! `hence list`.

use clap::Args;
use hence_driver::Error;
use hence_render::{self as render, json};

use super::model::ModelArguments;
use super::{Status, output};

#[derive(Args)]
pub struct ListArguments {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelArguments,
}

pub fn run(arguments: &ListArguments) -> Result<Status, Error> {
    let model = arguments.model.load()?;
    output::warnings(&model, model.warnings());
    if arguments.json {
        output::json(&json::list(&model))?;
    } else {
        output::text(
            &(render::parts::tree(&model, &[]) + &render::properties(model.properties())),
        )?;
    }
    Ok(Status::Yes)
}
