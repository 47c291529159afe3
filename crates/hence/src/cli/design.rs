//! `hence synthesize` and `hence faults`, which ask the engines one question after another.

use std::num::NonZeroU16;
use std::time::Duration;

use clap::Args;
use hence_driver::faults::{Analysis, Scope, analyse, drawing};
use hence_driver::{CheckOptions, Error, Limits, Model, Property, Region};
use hence_logic::Diagnostic;
use hence_model::system::hierarchy::Lens;
use hence_render::{self as render, Results, json};
use serde::Serialize;

use super::arguments::{SolverArgument, seconds, threads};
use super::model::ModelArguments;
use super::view::ViewArguments;
use super::{Status, check, output, progress};

#[derive(Args)]
pub struct SynthesizeArguments {
    /// Seek values for this open constant; the others may have any (may be repeated) [default: all]
    #[arg(long = "constant", value_name = "NAME")]
    constants: Vec<String>,
    #[command(flatten)]
    common: CommonArguments,
}

#[derive(Args)]
pub struct FaultsArguments {
    /// Let the contracts of parts fail, even if the model declares faults
    #[arg(long)]
    contracts: bool,
    /// Seek no cut set with more faults than this, at any one level
    #[arg(long, value_name = "N")]
    order: Option<usize>,
    /// Print the fault trees as a graph, in DOT
    #[arg(long, conflicts_with = "json")]
    dot: bool,
    #[command(flatten)]
    common: CommonArguments,
}

#[derive(Args)]
struct CommonArguments {
    /// Only for this property (may be repeated) [default: all that the model states]
    #[arg(long = "property", value_name = "NAME")]
    properties: Vec<String>,
    #[command(flatten)]
    solver: SolverArgument,
    /// With 1, a run is reproducible [default: all cores]
    #[arg(long, value_name = "N", value_parser = threads)]
    threads: Option<NonZeroU16>,
    /// For the whole command; may have a fraction
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelArguments,
}

impl CommonArguments {
    fn begin(&self) -> Result<(Model, CheckOptions, Limits), Error> {
        let limits = Limits::start(self.timeout, None);
        let model = self.model.load_within(&limits)?;
        output::warnings(&model, model.warnings());
        let (solver, threads) = (self.solver.command.clone(), self.threads.map(Into::into));
        Ok((
            model,
            CheckOptions {
                solver,
                threads,
                fairness: self.model.fairness(),
                ..CheckOptions::default()
            },
            limits,
        ))
    }
}

pub fn synthesize(
    SynthesizeArguments { constants, common }: &SynthesizeArguments,
) -> Result<Status, Error> {
    #[derive(Serialize)]
    struct Synthesized<'a> {
        regions: &'a [Region],
    }
    let (model, options, limits) = common.begin()?;
    let mut properties = model.select(&common.properties)?;
    properties.retain(|it| it.span.is_some() || !common.properties.is_empty());
    if properties.is_empty() {
        return Err(nothing_stated());
    }
    let regions = &progress::show(&limits, || {
        hence_driver::synthesize(&model, &properties, constants, &options, &limits)
    })?;
    match common.json {
        true => output::json(&json::versioned(&Synthesized { regions }))?,
        false => output::text(&Vec::from_iter(regions.iter().map(render::region)).join("\n"))?,
    }
    Ok(if regions.iter().all(|it| it.exact) { Status::Yes } else { Status::Unknown })
}

pub fn faults(
    FaultsArguments { contracts, order, dot, common }: &FaultsArguments,
) -> Result<Status, Error> {
    #[derive(Serialize)]
    struct Analysed<'a> {
        #[serde(flatten)]
        checked: json::Checked<'a>,
        analyses: &'a [Analysis],
    }
    let (model, options, limits) = common.begin()?;
    let is_asked = |it: &&Property| {
        !dot && is_about_faults(&model, it)
            && (common.properties.is_empty() || common.properties.contains(&it.name))
    };
    let properties = Vec::from_iter(model.properties().iter().filter(is_asked));
    let names = &Vec::from_iter(
        common
            .properties
            .iter()
            .filter(|name| properties.iter().all(|it| it.name != **name))
            .cloned(),
    );
    let has_faults = model.hierarchy().is_some_and(|it| !it.faults.is_empty());
    let wants_trees = properties.is_empty()
        || !names.is_empty()
        || common.properties.is_empty() && (has_faults || *contracts);
    let (scope, mut reports, mut analyses) = (
        Scope { names, by_contracts: *contracts, order: order.unwrap_or(usize::MAX) },
        Vec::new(),
        Vec::new(),
    );
    progress::show(&limits, || {
        if !properties.is_empty() {
            reports = hence_driver::check(&model, &properties, &options, &limits)?;
        }
        if wants_trees {
            analyses = analyse(&model, scope, &options, &limits)?;
        }
        Ok::<_, Error>(())
    })?;
    if properties.is_empty() && analyses.is_empty() {
        return Err(nothing_stated());
    }
    let status = check::status(&properties, &reports);
    let results = Results::new(properties, reports);
    let view = ViewArguments::default();
    let (exhibits, _) = render::exhibits(
        &model,
        &results.reports,
        usize::MAX,
        view.most_moves_of_counterexample(common.json),
    )?;
    let (saved, warnings) = (
        vec![None; exhibits.len()],
        Vec::from_iter(results.reports.iter().flat_map(|it| &it.warnings)),
    );
    output::warnings(&model, warnings.iter().copied());
    if common.json {
        let checked = json::check(&model, &results, &exhibits, &saved, None, &warnings);
        output::json(&Analysed { checked, analyses: &analyses })?;
    } else if *dot {
        output::text(&render::dot(&drawing(&analyses)))?;
    } else {
        output::text(&String::from_iter(analyses.iter().map(render::faults::analysis)))?;
        output::text(&String::from_iter(
            results
                .properties
                .iter()
                .zip(&exhibits)
                .map(|(it, exhibit)| exhibit.text(it, view.layout(), view.full_trace)),
        ))?;
        if !exhibits.is_empty() {
            output::text(&render::summary(&results.properties, &results.reports, &saved, None))?;
        }
    }
    Ok(if matches!(status, Status::Yes) && analyses.iter().any(|it| !it.complete) {
        Status::Unknown
    } else {
        status
    })
}

/// Whether it is a `diagnosis` or a `propagation`.
fn is_about_faults(model: &Model, property: &Property) -> bool {
    let mut questions = model
        .hierarchy()
        .and_then(|it| it.plans.get(&property.name))
        .into_iter()
        .flat_map(|it| &it.questions);
    questions.any(|it| matches!(it.focus.lens, Lens::Twin(_) | Lens::Propagation(_)))
}

fn nothing_stated() -> Error {
    Diagnostic::unlocated("the model states no property")
        .with_help(
            "name a built-in one with `--property`, or give one with `--invariant` or `--ltl`",
        )
        .into()
}
