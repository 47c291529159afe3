//! `hence audit` and `hence replay`.

use std::sync::Arc;

use hence_driver::evidence::{self, Judgement};
use hence_driver::story::Story;
use hence_driver::{Error, Limits, Model};

use super::arguments::{AuditArguments, ReplayArguments};
use super::{Status, json, output};
use crate::render;

pub fn audit(arguments: &AuditArguments) -> Result<Status, Error> {
    let (_, judgement) = judge(arguments)?;
    output::text(&render::judgement(&judgement))?;
    Ok(status(&judgement))
}

pub fn replay(arguments: &ReplayArguments) -> Result<Status, Error> {
    let ReplayArguments { view, json: as_json, audit } = arguments;
    let (model, judgement) = judge(audit)?;
    let Judgement::Accepted { counterexample, reread } = &judgement else {
        if *as_json {
            output::json(&json::replay(&judgement, None))?;
        } else {
            output::text(&render::judgement(&judgement))?;
        }
        return Ok(status(&judgement));
    };
    let model = reread.as_deref().unwrap_or(&model);
    let property = model.property(counterexample.property())?;
    let tell = |most_moves| Story::tell(model, counterexample, most_moves);
    let story = tell(view.most_moves_of_counterexample(*as_json))?;
    if *as_json {
        output::json(&json::replay(&judgement, Some(&story)))?;
    } else {
        let (heading, steps) = (render::heading(property), render::story(&story, view.layout()));
        output::text(&format!("{heading}{steps}\n{}", render::judgement(&judgement)))?;
    }
    view.save_picture(&render::title(property), tell)?;
    Ok(Status::Yes)
}

fn judge(arguments: &AuditArguments) -> Result<(Model, Judgement), Error> {
    let limits = Limits::start(arguments.timeout, None, Arc::default());
    let model = arguments.model.load()?;
    let path = &arguments.evidence;
    let contents = std::fs::read(path).map_err(|cause| Error::file("read", path, &cause))?;
    let judgement = evidence::audit(&model, &contents, arguments.model.fairness(), &limits)?;
    Ok((model, judgement))
}

fn status(judgement: &Judgement) -> Status {
    match judgement {
        Judgement::Accepted { .. } => Status::Yes,
        Judgement::Refused(_) => Status::No,
        Judgement::CannotTell(_) => Status::Unknown,
    }
}
