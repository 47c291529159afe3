//! `hence graph`.

use hence_driver::{Error, graph};
use hence_logic::Diagnostic;
use hence_render as render;

use super::arguments::GraphArguments;
use super::{Status, output};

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
