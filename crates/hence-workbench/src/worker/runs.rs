//! Counterexamples and simulations, with all that it takes to step through them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hence_driver::film::{Film, MOST_FILMED_MOVES};
use hence_driver::graph::{self, Label, Role};
use hence_driver::story::{Binding, Place, Story, Stretch};
use hence_driver::{Choice, Model};
use hence_logic::Diagnostic;
use hence_render::{self as render, chart::ChartData};
use serde::Serialize;
use serde_json::value::RawValue;

use super::{Answer, Context, answer};

/// A larger automaton is not drawn.
const MOST_LOCATIONS: usize = 300;

#[derive(Serialize)]
struct Run<'a> {
    steps: usize,
    is_failure: bool,
    /// What there is to say of fairness, and of the choices that fail.
    remarks: Vec<String>,
    constants: &'a [Binding<'a>],
    chart: ChartData<'a>,
    film: &'a Film<'a>,
    signal: &'a [Stretch<'a>],
    automata: Vec<Automaton>,
    /// The files, by the names that places give them.
    paths: BTreeMap<&'a str, PathBuf>,
}

#[derive(Serialize)]
struct Automaton {
    name: String,
    locations: Vec<Vec<String>>,
    initial: Vec<usize>,
    edges: Vec<Edge>,
}

#[derive(Serialize)]
struct Edge {
    source: usize,
    target: usize,
    label: String,
    /// The step goes on after it.
    is_inside: bool,
}

#[derive(Serialize)]
struct Simulated<'a> {
    run: Box<RawValue>,
    taken: Vec<usize>,
    choices: Vec<Offer<'a>>,
}

#[derive(Serialize)]
struct Offer<'a> {
    process: String,
    text: String,
    place: Option<Place<'a>>,
}

pub fn run(context: &Context, model: &Model, story: &Story, film: &Film) -> Answer {
    let paths = model
        .sources()
        .files()
        .iter()
        .filter_map(|it| Some((&*it.name, context.path_of(&it.name)?)));
    answer(&Run {
        steps: story.steps,
        is_failure: story.ending.is_failure(),
        remarks: render::remarks(story),
        constants: &story.constants,
        chart: render::chart::data(story),
        film,
        signal: &story.signal,
        automata: graph::processes(model, None)
            .into_iter()
            .flat_map(|it| it.parts)
            .filter_map(automaton)
            .collect(),
        paths: paths.collect(),
    })
}

fn automaton(part: graph::Part) -> Option<Automaton> {
    let lines =
        |node: graph::Node| if let Label::Lines(lines) = node.label { lines } else { Vec::new() };
    let edge = |it: graph::Link| Edge {
        source: it.source,
        target: it.target,
        label: it.label.join(" "),
        is_inside: it.role == Role::Inside,
    };
    (part.nodes.len() <= MOST_LOCATIONS).then(|| Automaton {
        name: part.title.concat(),
        locations: part.nodes.into_iter().map(lines).collect(),
        initial: part.initial,
        edges: part.links.into_iter().map(edge).collect(),
    })
}

pub fn simulate(
    context: &Context,
    seed: u64,
    mut taken: Vec<usize>,
    wander: usize,
    property: Option<String>,
) -> Answer {
    let model = &context.load()?;
    let property = property.map(|name| model.property(&name)).transpose()?;
    hence_driver::simulate(model, seed, |simulation| {
        for &choice in &taken {
            let stale =
                || Diagnostic::unlocated("the model has changed, so the run must start again");
            simulation.take(choice)?.ok_or_else(stale)?;
        }
        let mut random = fastrand::Rng::new();
        for _ in 0..wander.min(MOST_FILMED_MOVES.saturating_sub(taken.len())) {
            let Some(choice) = random.choice(0..simulation.choices().len()) else { break };
            simulation.take(choice)?;
            taken.push(choice);
        }
        let run =
            run(context, model, &simulation.story(MOST_FILMED_MOVES), &simulation.film(property))?;
        answer(&Simulated { run, taken, choices: simulation.choices().iter().map(offer).collect() })
    })
}

fn offer<'a>(Choice { statements, values }: &Choice<'a>) -> Offer<'a> {
    let texts = Vec::from_iter(statements.iter().map(|it| it.text)).join(" and ");
    let values =
        Vec::from_iter(values.iter().map(|it| format!("{} = {}", it.name, it.value))).join(", ");
    Offer {
        process: Vec::from_iter(statements.iter().map(|it| it.process.to_string())).join(", "),
        text: if values.is_empty() { texts } else { format!("{texts} with {values}") },
        place: statements.first().map(|it| it.place),
    }
}
