//! `hence audit` and `hence replay`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use hence_driver::evidence::{self, Judgement};
use hence_driver::story::Story;
use hence_driver::{Error, Limits, Model};
use hence_logic::Diagnostic;
use hence_render::{self as render, Exhibit, json};

use super::arguments::{SolverArgument, seconds};
use super::model::ModelArguments;
use super::view::ViewArguments;
use super::{Status, output};

#[derive(Args)]
pub struct AuditArguments {
    #[command(flatten)]
    model: ModelArguments,
    /// A file that `--evidence` has saved
    #[arg(help_heading = None)]
    evidence: PathBuf,
    /// For the whole command; may have a fraction
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = None)]
    timeout: Option<Duration>,
    #[command(flatten)]
    solver: SolverArgument,
}

#[derive(Args)]
pub struct ReplayArguments {
    #[command(flatten)]
    view: ViewArguments,
    /// Print one JSON object
    #[arg(long, conflicts_with = "chart")]
    json: bool,
    #[command(flatten)]
    audit: AuditArguments,
}

pub fn audit(arguments: &AuditArguments) -> Result<Status, Error> {
    let (model, judgement) = judge(arguments)?;
    output::text(&render::judgement(&model, &judgement))?;
    Ok(status(&judgement))
}

pub fn replay(arguments: &ReplayArguments) -> Result<Status, Error> {
    let ReplayArguments { view, json: as_json, audit } = arguments;
    let (model, judgement) = judge(audit)?;
    let Judgement::Accepted { verdict, reread } = &judgement else {
        if *as_json {
            output::json(&json::replay(&judgement, &Exhibit::Nothing))?;
        } else {
            output::text(&render::judgement(&model, &judgement))?;
        }
        return Ok(status(&judgement));
    };
    let model = reread.as_deref().unwrap_or(&model);
    let property = model.property(verdict.evidence().expect("it is accepted").property())?;
    let exhibit = Exhibit::of(model, verdict, view.most_moves_of_counterexample(*as_json))?;
    if *as_json {
        output::json(&json::replay(&judgement, &exhibit))?;
    } else {
        output::text(
            &(exhibit.text(property, view.layout(), view.full_trace)
                + &render::judgement(model, &judgement)),
        )?;
    }
    if let Some((own, found)) = render::run_against(model, verdict) {
        view.save_picture(model, &render::title(property), |most| Story::tell(own, found, most))?;
    } else if view.svg.is_some() {
        output::warnings(model, [&Diagnostic::unlocated("a proof has no chart, so none is saved")]);
    }
    Ok(Status::Yes)
}

fn judge(arguments: &AuditArguments) -> Result<(Model, Judgement), Error> {
    let limits = Limits::start(arguments.timeout, None);
    let model = arguments.model.load_within(&limits)?;
    let path = &arguments.evidence;
    let contents = std::fs::read(path).map_err(|cause| Error::file("read", path, &cause))?;
    let (fairness, solver) = (arguments.model.fairness(), arguments.solver.command.clone());
    let judgement = evidence::audit(&model, &contents, fairness, solver, &limits)?;
    Ok((model, judgement))
}

fn status(judgement: &Judgement) -> Status {
    match judgement {
        Judgement::Accepted { .. } => Status::Yes,
        Judgement::Refused(_) => Status::No,
        Judgement::CannotTell(_) => Status::Unknown,
    }
}
