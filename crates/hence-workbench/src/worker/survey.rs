//! What a model has, and what is wrong with its text.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hence_driver::editing::{self, ProofText, Written};
use hence_driver::{Error, Format};
use hence_formats::disk::{Disk, Sight};
use hence_logic::Sources;
use hence_render::json;
use serde::Serialize;

use super::{Answer, Context, Places, answer};
use crate::jobs::protocol::{Place, Problem, Stated};

#[derive(Default, Serialize)]
struct Survey<'a> {
    problems: Vec<Problem>,
    /// `None` if the model cannot be loaded.
    properties: Option<Vec<Stated>>,
    parts: Vec<json::Part<'a>>,
    /// All that it reads.
    files: Vec<PathBuf>,
    /// With the places where a new file would change the model.
    looks: BTreeMap<PathBuf, Sight>,
    /// For a file in the Hence language that can be parsed.
    book: Option<Book<'a>>,
}

#[derive(Serialize)]
struct Book<'a> {
    systems: &'a [String],
    top: &'a str,
    axioms: Vec<Axiom<'a>>,
    proofs: Vec<Proof<'a>>,
}

#[derive(Serialize)]
struct Axiom<'a> {
    name: Option<&'a str>,
    text: String,
    place: Option<Place>,
}

#[derive(Serialize)]
struct Proof<'a> {
    #[serde(flatten)]
    text: &'a ProofText,
    place: Option<Place>,
}

pub fn survey(context: &Context) -> Answer {
    let is_ours = Format::of(&context.file).is_ok_and(|it| it == Format::Hence);
    let written =
        is_ours.then(|| editing::written(&context.file, &context.model_options()).ok()).flatten();
    let mut survey =
        Survey { book: written.as_ref().map(|it| book(context, it)), ..Survey::default() };
    let files = |sources: &Sources| {
        sources.files().iter().filter_map(|it| context.path_of(&it.name)).collect()
    };
    let loaded = context.load();
    match &loaded {
        Ok(model) => {
            let places = Places::new(context, model.sources());
            let properties = model.properties().iter().map(|it| Stated {
                name: it.name.clone(),
                description: it.description.clone(),
                place: it.span.and_then(|span| places.place(span)),
                is_optional: it.is_optional,
            });
            (survey.properties, survey.problems) =
                (Some(properties.collect()), places.warnings(model.warnings()));
            (survey.parts, survey.files) = (json::parts(model, &[]), files(model.sources()));
        }
        Err(error) => {
            survey.problems.push(context.problem(error));
            if let Error::Input { sources, .. } = error {
                survey.files = files(sources);
            }
        }
    }
    answer(&Survey { looks: Disk::looks(), ..survey })
}

fn book<'a>(
    context: &Context,
    Written { systems, top, axioms, proofs, sources }: &'a Written,
) -> Book<'a> {
    let places = Places::new(context, sources);
    let axioms = axioms.iter().map(|(name, span)| Axiom {
        name: name.as_deref(),
        text: hence_formats::one_line(sources.text(*span)),
        place: places.place(*span),
    });
    let proofs = proofs.iter().map(|text| Proof { text, place: places.place(text.span) });
    Book { systems, top, axioms: axioms.collect(), proofs: proofs.collect() }
}
