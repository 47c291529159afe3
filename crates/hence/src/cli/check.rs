//! `hence check` and `hence sat`.

use std::fs::{self, File};
use std::io::BufWriter;
use std::num::{NonZeroU16, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::thread::available_parallelism;
use std::time::Duration;

use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use hence_driver::abstraction::written_proofs;
use hence_driver::story::Story;
use hence_driver::{
    CheckOptions, Engine, Error, Export, Limits, Model, Property, Report, Verdict, default_memory,
    evidence,
};
use hence_logic::Diagnostic;
use hence_render::report::Checked;
use hence_render::{self as render, Results, distinct, exhibits, json, run_against};

use super::arguments::{SolverArgument, seconds, threads};
use super::cluster::{ClusterArguments, Launch};
use super::model::ModelArguments;
use super::reports::ReportArguments;
use super::view::ViewArguments;
use super::{Status, output, overrun, progress};

/// So many counterexamples and proofs are printed, unless all are asked for.
const MOST_EXHIBITS: usize = 16;

#[derive(Args)]
pub struct CheckArguments {
    /// Check only this property (may be repeated)
    #[arg(long = "property", value_name = "NAME")]
    properties: Vec<String>,
    /// Remember in this folder which conditions of written proofs are met, and skip those
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Do not prove this lemma; what rests on it stays unknown (may be repeated)
    #[arg(long = "assume", value_name = "NAME")]
    assumed: Vec<String>,
    /// Write a .hence file that extends the model with a written proof of each property that holds
    #[arg(long, value_name = "FILE")]
    proofs: Option<PathBuf>,
    #[command(flatten)]
    reports: ReportArguments,
    #[command(flatten)]
    cluster: ClusterArguments,
    #[command(flatten)]
    search: SearchArguments,
}

#[derive(Args)]
pub struct SearchArguments {
    /// auto, explicit, bdd, symbolic, bmc, kind, imc, ic3, ic3ia, bmc-ia, kind-ia, accelerate, invariants, abstraction or zones
    #[arg(long, value_name = "NAME", default_value = "auto")]
    engine: String,
    #[command(flatten)]
    solver: SolverArgument,
    /// Turn off every state-space reduction
    #[arg(long)]
    no_reduce: bool,
    /// How visited states are remembered
    #[arg(long, value_name = "KIND", default_value = "auto")]
    storage: Storage,
    /// With 1, a run is reproducible [default: all cores]
    #[arg(long, value_name = "N", value_parser = threads)]
    threads: Option<NonZeroU16>,
    /// For the whole command; may have a fraction
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Such as 500MB or 8GiB [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    memory: Option<u64>,
    /// Save the evidence for each verdict in this folder, for `hence audit` and other tools
    #[arg(long, value_name = "DIR")]
    evidence: Option<PathBuf>,
    #[command(flatten)]
    view: ViewArguments,
    /// Print one JSON object
    #[arg(long, conflicts_with = "chart")]
    json: bool,
    #[command(flatten)]
    model: ModelArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum Storage {
    /// Whole or tree, by the size of a state; bitstate once memory has run out
    Auto,
    /// Each state as it is
    Whole,
    /// Tree compression
    Tree,
    /// A minimised automaton: slow, and small for regular sets of states
    Automaton,
    /// A few bits for each state: finds violations, and never proves
    Bitstate,
    /// A hash for each state: finds violations, and never proves
    HashCompaction,
}

impl From<Storage> for hence_driver::Storage {
    fn from(storage: Storage) -> Self {
        match storage {
            Storage::Auto => Self::Auto,
            Storage::Whole => Self::Whole,
            Storage::Tree => Self::Tree,
            Storage::Automaton => Self::Automaton,
            Storage::Bitstate => Self::Bitstate,
            Storage::HashCompaction => Self::HashCompaction,
        }
    }
}

pub fn run(arguments: &CheckArguments) -> Result<Status, Error> {
    check(arguments).inspect_err(|error| {
        // The first error is the one to tell.
        let _ = arguments.reports.write_error(&arguments.search.model.file, error);
    })
}

/// What rank 0 has when the search is over.
struct Searched {
    model: Model,
    limits: Limits,
    options: CheckOptions,
    reports: Vec<Report>,
}

/// `None` on a rank that has nothing to say.
fn search(
    arguments: &CheckArguments,
    Launch { mut cluster, neighbours }: Launch,
) -> Result<Option<Searched>, Error> {
    let CheckArguments {
        properties: names, cache, assumed, proofs, reports: files, search, ..
    } = arguments;
    let leads = cluster.crew.leads();
    let prepare = || -> Result<_, Error> {
        let (limits, options) = settings(search, neighbours)?;
        let model = search.model.load_within(&limits)?;
        model.select(names)?;
        if leads {
            begin(&model, search)?;
            proofs.iter().try_for_each(|path| output::spare(&model, path))?;
            files.prepare(&model)?;
            cache.iter().try_for_each(|folder| create(folder))?;
        }
        let options = CheckOptions { cache: cache.clone(), assumed: assumed.clone(), ..options };
        Ok((arguments.cluster.checkpoints(&model, leads)?, model, limits, options))
    };
    let Some((checkpoints, model, limits, options)) = cluster.crew.proceed(prepare())? else {
        return Ok(None);
    };
    #[cfg(unix)]
    checkpoints.iter().for_each(|_| super::interrupt::catch_termination(&limits));
    cluster.checkpoints = checkpoints;
    let properties = &model.select(names)?;
    let give_up = || {
        let reports = properties.iter().map(|it| Report::out_of_time(&it.name)).collect();
        let told = tell(arguments, &model, &Results::new(properties.clone(), reports), &options);
        told.map_or_else(|error| super::report(&error), |()| Status::Unknown)
    };
    let alone = || hence_driver::check(&model, properties, &options, &limits);
    let work = || match arguments.cluster.is_used() {
        true => hence_driver::check_on(&cluster, &model, properties, &options, &limits),
        false => overrun::guard(&limits, give_up, alone).map(Some),
    };
    let reports = if leads { progress::show(&limits, work) } else { work() }?;
    Ok(reports.map(|reports| Searched { model, limits, options, reports }))
}

fn check(arguments: &CheckArguments) -> Result<Status, Error> {
    // A launcher's status is the first that is not 0.
    let Some(Searched { model, limits, options, reports }) =
        arguments.cluster.launch(|it| search(arguments, it))?
    else {
        return Ok(Status::Yes);
    };
    let CheckArguments { properties: names, proofs, .. } = arguments;
    let properties = model.select(names)?;
    let is_whole_model = names.is_empty() && model.given_properties().count() == 0;
    let delays = if is_whole_model { hence_driver::delays(&model, &limits)? } else { Vec::new() };
    let status = status(&properties, &reports);
    let results = Results { properties, reports, delays, conflict: None };
    tell(arguments, &model, &results, &options)?;
    if let Some(path) = proofs {
        let (text, warnings) = written_proofs(&model, &results.reports, path, &options, &limits)?;
        output::warnings(&model, &warnings);
        output::save(path, text)?;
    }
    Ok(status)
}

/// On the terminal, and in the reports that are asked for.
fn tell(
    CheckArguments { reports: files, search, .. }: &CheckArguments,
    model: &Model,
    results: &Results,
    options: &CheckOptions,
) -> Result<(), Error> {
    present(model, results, search)?;
    let (warnings, most_moves) =
        (&all_warnings(model, results), search.view.most_moves(render::MOST_MOVES_IN_PICTURE));
    let checked = Checked { model, results, fairness: options.fairness, warnings, most_moves };
    files.write(&search.model.file, Ok(&checked))
}

pub fn sat(search: &SearchArguments) -> Result<Status, Error> {
    let (limits, options) = settings(search, 1)?;
    let model = search.model.load_question(&limits)?;
    let question = model.properties().iter().find(|it| it.seeks_witness).expect("it is loaded");
    begin(&model, search)?;
    let (report, conflict) =
        progress::show(&limits, || hence_driver::satisfy(&model, question, &options, &limits))?;
    let is_unknown = matches!(report.verdict, Verdict::Unknown(_));
    let (properties, reports) = (vec![question], vec![report]);
    present(&model, &Results { properties, reports, delays: Vec::new(), conflict }, search)?;
    Ok(if is_unknown { Status::Unknown } else { Status::Yes })
}

/// By default, the `neighbours` get equal shares of the machine.
fn settings(
    arguments: &SearchArguments,
    neighbours: usize,
) -> Result<(Limits, CheckOptions), Error> {
    let cores = || NonZeroUsize::new((available_parallelism().ok()?.get() / neighbours).max(1));
    let memory = arguments.memory.or_else(|| Some(default_memory()? / neighbours as u64));
    let options = CheckOptions {
        engine: Engine::named(&arguments.engine)?,
        solver: arguments.solver.command.clone(),
        certify: arguments.evidence.is_some(),
        threads: arguments.threads.map(Into::into).or_else(cores),
        reduce: !arguments.no_reduce,
        fairness: arguments.model.fairness(),
        storage: arguments.storage.into(),
        ..CheckOptions::default()
    };
    Ok((Limits::start(arguments.timeout, memory), options))
}

fn begin(model: &Model, arguments: &SearchArguments) -> Result<(), Error> {
    // Better to fail now than after an hour's search.
    arguments.evidence.iter().try_for_each(|folder| create(folder))?;
    output::warnings(model, distinct(model.warnings()));
    Ok(())
}

fn create(folder: &Path) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(|cause| Error::file("create", folder, &cause))
}

fn all_warnings<'a>(model: &'a Model, results: &'a Results) -> Vec<&'a Diagnostic> {
    distinct(model.warnings().iter().chain(results.reports.iter().flat_map(|it| &it.warnings)))
}

fn present(model: &Model, results: &Results, arguments: &SearchArguments) -> Result<(), Error> {
    let (Results { properties, reports, delays, conflict }, fairness) =
        (results, arguments.model.fairness());
    let warnings = all_warnings(model, results);
    output::warnings(model, warnings.iter().copied().filter(|it| !model.warnings().contains(it)));

    // The verdicts are printed even if their evidence cannot be saved.
    let mut unsaved = None;
    let mut saved = vec![None; reports.len()];
    if let Some(folder) = &arguments.evidence {
        for (report, path) in reports.iter().zip(&mut saved) {
            *path = save(model, report, folder).unwrap_or_else(|error| {
                unsaved.get_or_insert(error);
                None
            });
        }
    }

    let most_moves = arguments.view.most_moves_of_counterexample(arguments.json);
    let most = if arguments.json || arguments.view.full_trace { usize::MAX } else { MOST_EXHIBITS };
    let (exhibits, hidden) = exhibits(model, reports, most, most_moves)?;
    if arguments.json {
        output::json(&json::check(model, results, &exhibits, &saved, fairness, &warnings))?;
    } else {
        for (property, exhibit) in properties.iter().zip(&exhibits) {
            output::text(&exhibit.text(
                property,
                arguments.view.layout(),
                arguments.view.full_trace,
            ))?;
        }
        if hidden > 0 {
            let more = render::count(hidden as u64, "more result");
            output::text(&format!(
                "the evidence for {more} is shown by `--property` or `--full-trace`\n\n"
            ))?;
        }
        output::text(&render::delays(delays))?;
        if let Some(conflict) = conflict {
            output::text(&render::conflict(model, conflict))?;
        }
        if reports.iter().any(|it| it.composition.is_some()) {
            output::text(&render::parts::tree(model, reports))?;
        }
        if !reports.is_empty() {
            output::text(&render::summary(properties, reports, &saved, fairness))?;
        }
    }
    if arguments.view.svg.is_some() {
        save_picture(model, reports, &arguments.view)?;
    }
    unsaved.map_or(Ok(()), Err)
}

fn save(model: &Model, report: &Report, folder: &Path) -> Result<Option<PathBuf>, Error> {
    let Some(found) = report.verdict.evidence() else { return Ok(None) };
    let path = folder.join(evidence::file_name(&report.property));
    let failed = |cause| Error::file("write", &path, &cause);
    let file = File::create(&path).map_err(failed)?;
    evidence::write(model, found, BufWriter::new(file))?.map_err(failed)?;
    for Export { extension, contents } in hence_driver::exports(model, found)? {
        let path = path.with_extension(extension);
        if model.is_file(&path) {
            let message = format!("writing `{}` would replace the model", path.display());
            return Err(Diagnostic::unlocated(message).with_help("name another folder").into());
        }
        match contents {
            Ok(bytes) => output::save(&path, bytes)?,
            Err(why) => output::warnings(model, [&why]),
        }
    }
    Ok(Some(path))
}

/// A picture has room for one counterexample, which is the first.
fn save_picture(model: &Model, reports: &[Report], view: &ViewArguments) -> Result<(), Error> {
    let mut counterexamples = reports
        .iter()
        .filter_map(|report| Some((&report.property, run_against(model, &report.verdict)?)));
    let Some((name, (own, first))) = counterexamples.next() else {
        let seeks_witness = model.properties().iter().any(|it| it.seeks_witness);
        let run = if seeks_witness { "witness" } else { "counterexample" };
        let nothing = Diagnostic::unlocated(format!("there is no {run}, so no chart is saved"));
        output::warnings(model, [&nothing]);
        return Ok(());
    };
    if counterexamples.next().is_some() {
        let only = Diagnostic::unlocated(format!("the saved chart shows only `{name}`"));
        output::warnings(model, [&only.with_help("choose another with `--property`")]);
    }
    let title = render::title(model.property(name)?);
    view.save_picture(model, &title, |most_moves| Story::tell(own, first, most_moves))
}

pub fn status(properties: &[&Property], reports: &[Report]) -> Status {
    let answers = || properties.iter().zip(reports).map(|(it, report)| report.verdict.answer(it));
    if answers().any(|it| it == Some(false)) {
        Status::No
    } else if answers().all(|it| it.is_some()) {
        Status::Yes
    } else {
        Status::Unknown
    }
}

fn bytes(text: &str) -> Result<u64, &'static str> {
    let bytes = text.parse().ok().map(|size: ByteSize| size.as_u64());
    bytes.filter(|&bytes| bytes > 0).ok_or("expected a size, such as 500MB or 8GiB")
}
