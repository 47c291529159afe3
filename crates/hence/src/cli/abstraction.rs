//! `hence abstract`.

use std::time::Duration;

use clap::{Args, ValueEnum};
use hence_driver::abstraction::{Abstracted, Learning, Product, Steering, Strategy, abstracted};
use hence_driver::{CheckOptions, Error, Limits, Model};
use hence_logic::Diagnostic;
use hence_render::{self as render, Exhibit, Results, json};

use super::arguments::{SolverArgument, seconds};
use super::model::ModelArguments;
use super::view::ViewArguments;
use super::{Status, check, output};

const COMMANDS: &str = "\
split NODE by CONDITION      NODE may be `all`
split NODE by enabled STEP
split NODE before OTHER      by the precondition of the edges to OTHER
split NODE after OTHER       by the postcondition of the edges from OTHER
rank TERM                    drop what lowers this number and cannot raise it
refine [ROUNDS]              go on automatically
undo, quit
";

#[derive(Args)]
pub struct AbstractArguments {
    /// Abstract for this property, starting from its written proof if it has one
    #[arg(long, value_name = "NAME")]
    property: Option<String>,
    /// A predicate, or any other item of a proof by abstraction (may be repeated) [default: the guards]
    #[arg(long = "predicate", value_name = "ITEM", allow_hyphen_values = true)]
    predicates: Vec<String>,
    /// Take this property as a lemma (may be repeated)
    #[arg(long, value_name = "NAME")]
    using: Vec<String>,
    /// How it is built [default: states]
    #[arg(long, value_name = "NAME", value_parser = ["states", "monomials", "transitions"])]
    method: Option<String>,
    /// Refine by hand, as in "split n3 by x > 0", "rank x" or "refine 2" (may be repeated)
    #[arg(long = "step", value_name = "STEP")]
    steps: Vec<String>,
    /// Refine until the property is proved or a counterexample is real
    #[arg(long)]
    refine: bool,
    /// What refinement changes [default: predicates for an invariant without clocks, else nodes]
    #[arg(long, value_name = "WHAT")]
    by: Option<By>,
    /// What refinement learns from a spurious counterexample
    #[arg(long, value_name = "WHAT", default_value = "interpolants")]
    learn: Learn,
    /// Read steps from standard input, and show the graph after each
    #[arg(long, conflicts_with_all = ["json", "to"])]
    interactive: bool,
    /// Print the abstraction in this form, and nothing else
    #[arg(long, value_name = "FORM")]
    to: Option<Form>,
    /// For the whole command, or for each step of a session; may have a fraction
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    solver: SolverArgument,
    /// Do not fold a large graph or a long run
    #[arg(long)]
    full_trace: bool,
    /// Print one JSON object
    #[arg(long, conflicts_with = "to")]
    json: bool,
    #[command(flatten)]
    model: ModelArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum By {
    /// Add predicates, and build the graph again
    Predicates,
    /// Split nodes, and exclude edges
    Nodes,
}

#[derive(Clone, Copy, ValueEnum)]
enum Learn {
    Interpolants,
    Preconditions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Form {
    /// A drawing, for Graphviz
    Dot,
    /// A finite model in the Hence language
    Hence,
    /// The same in SMV
    Smv,
    /// The same in VMT
    Vmt,
    /// A written proof of the property
    Proof,
    /// The same as a diagram
    Diagram,
    /// Its reachable states as a lemma, with a proof
    Invariant,
}

pub fn run(arguments: &AbstractArguments) -> Result<Status, Error> {
    arguments.model.refuse_fairness("abstract")?;
    let mut steps = arguments.steps.clone();
    steps.extend(arguments.refine.then(|| "refine".into()));
    let mut status = once(arguments, &steps)?;
    if !arguments.interactive {
        return Ok(status);
    }
    output::text("`help` lists the steps\n")?;
    while matches!(status, Status::Unknown)
        && let Some(line) = output::ask()?
    {
        let mut tried = steps.clone();
        match line.trim_end_matches(';') {
            "q" | "quit" => break,
            "" | "help" | "?" => {
                output::text(COMMANDS)?;
                continue;
            }
            "u" | "undo" => drop(tried.pop()),
            step => tried.push(step.into()),
        }
        match once(arguments, &tried) {
            Ok(new) => (status, steps) = (new, tried),
            Err(mistake @ Error::Input { .. }) => output::text(&(render::error(&mistake) + "\n"))?,
            Err(internal) => return Err(internal),
        }
    }
    output::text(&render::abstraction::steps(&steps))?;
    Ok(status)
}

/// Each run starts from the model, so a session is no more than its steps.
fn once(arguments: &AbstractArguments, steps: &[String]) -> Result<Status, Error> {
    let limits = Limits::start(arguments.timeout, None);
    // In a session, Ctrl-C ends it all.
    if !arguments.interactive {
        super::interrupt::catch(&limits);
    }
    let method = arguments.method.iter().map(|it| format!("method {it}"));
    let items = arguments.predicates.iter().cloned().chain(method).collect();
    let (model, name) = arguments.model.load_steered(
        &arguments.property,
        &arguments.using,
        items,
        steps,
        &limits,
    )?;
    output::warnings(&model, model.warnings());
    let property = model.property(&name)?;
    let steering = Steering {
        strategy: arguments
            .by
            .map(|it| if let By::Nodes = it { Strategy::Splitting } else { Strategy::Predicates }),
        learning: if let Learn::Preconditions = arguments.learn {
            Learning::Preconditions
        } else {
            Learning::Interpolants
        },
    };
    let product = arguments.to.and_then(|form| match form {
        Form::Dot => None,
        Form::Hence => Some(Product::Hence),
        Form::Smv => Some(Product::Smv),
        Form::Vmt => Some(Product::Vmt),
        Form::Proof => Some(Product::Proof),
        Form::Diagram => Some(Product::Diagram),
        Form::Invariant => Some(Product::Invariant),
    });
    if matches!(product, Some(Product::Proof | Product::Diagram)) && !model.is_stated(property) {
        return Err(Diagnostic::unlocated("a proof needs a `--property`").into());
    }
    let options =
        CheckOptions { solver: arguments.solver.command.clone(), ..CheckOptions::default() };
    let Abstracted { graph, report, product } =
        abstracted(&model, property, (steering, product), &options, &limits)?;
    output::warnings(&model, &report.warnings);
    let results = Results::new(vec![property], vec![report]);
    let status = check::status(&results.properties, &results.reports);
    let (summary, is_stated) = (
        render::summary(&results.properties, &results.reports, &[None], None),
        model.is_stated(property),
    );
    let tells = is_stated || matches!(status, Status::Unknown);
    if arguments.to.is_some() {
        let title = is_stated.then(|| format!("{}: {}", property.name, property.description));
        let drawing = graph.map(|it| render::dot(&it.drawing(title.unwrap_or_default())));
        let text = product.unwrap_or_else(|| drawing.ok_or("there is no graph".into()));
        return finish(&model, text, tells.then_some(&summary), status);
    }
    let view = ViewArguments { full_trace: arguments.full_trace, ..ViewArguments::default() };
    let exhibit = match &results.reports[0].attempt {
        Some(attempt) if !attempt.failures.is_empty() => Exhibit::Attempt(attempt),
        _ => Exhibit::of(
            &model,
            &results.reports[0].verdict,
            view.most_moves_of_counterexample(arguments.json),
        )?,
    };
    if arguments.json {
        let warnings = Vec::from_iter(model.warnings().iter().chain(&results.reports[0].warnings));
        let exhibits = [exhibit];
        let checked = json::check(&model, &results, &exhibits, &[None], None, &warnings);
        output::json(&json::Abstracted { checked, graph: graph.as_ref() })?;
    } else {
        graph.iter().try_for_each(|it| {
            output::text(&render::abstraction::graph(it, arguments.full_trace))
        })?;
        if tells {
            output::text(&(exhibit.text(property, view.layout(), view.full_trace) + &summary))?;
        }
    }
    Ok(status)
}

/// The verdict goes to standard error, so that the product can be saved as it is.
fn finish(
    model: &Model,
    text: Result<String, String>,
    summary: Option<&String>,
    status: Status,
) -> Result<Status, Error> {
    summary.iter().for_each(|it| output::diagnostic(it.trim_end()));
    match text {
        Ok(text) => output::text(&text).map(|()| status),
        Err(why) => {
            output::warnings(model, [&Diagnostic::unlocated(format!("nothing is written: {why}"))]);
            Ok(if matches!(status, Status::No) { status } else { Status::Unknown })
        }
    }
}
