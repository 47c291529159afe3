//! The numbers that a model asks for, such as SMV's `COMPUTE`. They have no verdict.

use crate::{Error, Limits, Model, worker};

pub struct Delay {
    pub name: String,
    pub description: String,
    /// A number, `infinity` or `undefined`; or why it is not known.
    pub steps: Result<String, String>,
}

impl Model {
    pub fn has_delays(&self) -> bool {
        self.system().is_some_and(|it| !it.delays.is_empty())
    }
}

pub fn delays(model: &Model, limits: &Limits) -> Result<Vec<Delay>, Error> {
    let Some(system) = model.system().filter(|_| model.has_delays()) else { return Ok(Vec::new()) };
    let all = worker::run(|| Ok(hence_bdd::measure(system, &limits.for_planner())))?;
    let delays = system.delays.iter().enumerate().map(|(index, delay)| Delay {
        name: delay.name.clone(),
        description: delay.description.clone(),
        steps: all.as_ref().map(|all| all[index].to_string()).map_err(ToString::to_string),
    });
    Ok(delays.collect())
}
