//! `hence convert`.

use hence_driver::Error;

use super::arguments::ConvertArguments;
use super::{Status, output};

pub fn run(arguments: &ConvertArguments) -> Result<Status, Error> {
    arguments.model.refuse_fairness("convert")?;
    let model = arguments.model.load()?;
    let properties = model.select(&arguments.properties)?;
    let (text, warnings) = hence_driver::convert(&model, &properties, &arguments.to)?;
    output::warnings(&model, model.warnings().iter().chain(&warnings));
    match &arguments.output {
        Some(path) => std::fs::write(path, text).map_err(|it| Error::file("write", path, &it))?,
        None => output::text(&text)?,
    }
    Ok(Status::Yes)
}
