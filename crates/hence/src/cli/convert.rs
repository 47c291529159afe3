//! `hence convert`.

use hence_driver::Error;

use super::arguments::ConvertArguments;
use super::{Status, output};

pub fn run(arguments: &ConvertArguments) -> Result<Status, Error> {
    let model = arguments.model.load()?;
    arguments.output.iter().try_for_each(|path| output::spare(&model, path))?;
    let properties = model.select(&arguments.properties)?;
    let (fairness, destination) = (arguments.model.fairness(), arguments.output.as_deref());
    let (bytes, warnings) =
        hence_driver::convert(&model, &properties, fairness, &arguments.to, destination)?;
    output::warnings(&model, model.warnings().iter().chain(&warnings));
    match &arguments.output {
        Some(path) => std::fs::write(path, bytes).map_err(|it| Error::file("write", path, &it))?,
        None => output::text(&String::from_utf8_lossy(&bytes))?,
    }
    Ok(Status::Yes)
}
