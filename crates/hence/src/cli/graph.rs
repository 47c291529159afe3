//! `hence graph`.

use clap::Args;
use hence_driver::{Error, graph};
use hence_logic::Diagnostic;
use hence_render as render;

use super::model::ModelArguments;
use super::{Status, output};

#[derive(Args)]
pub struct GraphArguments {
    /// Draw only this process type [default: all]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["property", "states"])]
    process: Option<String>,
    /// Draw the automaton of this formula or claim, or the diagram of its written proof
    #[arg(long, value_name = "NAME", conflicts_with = "states")]
    property: Option<String>,
    /// Draw the reachable states
    #[arg(long)]
    states: bool,
    /// Refuse a model that has more states
    #[arg(long, value_name = "N", default_value_t = 200, requires = "states")]
    max_states: usize,
    #[command(flatten)]
    model: ModelArguments,
}

pub fn run(arguments: &GraphArguments) -> Result<Status, Error> {
    arguments.model.refuse_fairness("graph")?;
    let model = arguments.model.load()?;
    output::warnings(&model, model.warnings());
    let properties = match &arguments.property {
        Some(name) => vec![model.property(name)?],
        None => model.given_properties().collect(),
    };
    let graph = match (&properties[..], arguments.states, arguments.process.as_deref()) {
        ([], false, process) => graph::processes(&model, process)?,
        ([], true, _) => graph::states(&model, arguments.max_states)?,
        ([property], false, None) => graph::property(&model, property)?,
        _ => {
            let several = Diagnostic::unlocated("the flags ask for more than one graph");
            return Err(several.with_help("ask for processes, one property, or `--states`").into());
        }
    };
    output::text(&render::dot(&graph))?;
    Ok(Status::Yes)
}
