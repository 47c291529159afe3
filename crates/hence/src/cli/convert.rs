//! `hence convert`.

use std::path::PathBuf;

use clap::Args;
use hence_driver::Error;

use super::model::ModelArguments;
use super::{Status, output};

#[derive(Args)]
pub struct ConvertArguments {
    /// The format to write
    #[arg(long, value_name = "FORMAT", value_parser = ["smv", "aiger", "btor2", "vmt", "horn", "hence"])]
    to: String,
    /// Write this file; AIGER is binary if it ends in .aig [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write only this property (may be repeated)
    #[arg(long = "property", value_name = "NAME")]
    properties: Vec<String>,
    #[command(flatten)]
    model: ModelArguments,
}

pub fn run(arguments: &ConvertArguments) -> Result<Status, Error> {
    let model = arguments.model.load()?;
    arguments.output.iter().try_for_each(|path| output::spare(&model, path))?;
    let properties = model.select(&arguments.properties)?;
    let (fairness, destination) = (arguments.model.fairness(), arguments.output.as_deref());
    let (bytes, warnings) =
        hence_driver::convert(&model, &properties, fairness, &arguments.to, destination)?;
    output::warnings(&model, model.warnings().iter().chain(&warnings));
    match &arguments.output {
        Some(path) => output::save(path, bytes)?,
        None => output::text(&String::from_utf8_lossy(&bytes))?,
    }
    Ok(Status::Yes)
}
