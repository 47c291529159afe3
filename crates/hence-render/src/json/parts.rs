//! Obligations, and the hierarchy of parts.

use std::collections::BTreeMap;

use hence_driver::{Model, Report, composition};
use serde::Serialize;

use crate::parts::{standings, word};

#[derive(Serialize)]
pub struct Composition<'a> {
    obligations: Vec<Obligation<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    circle: &'a [String],
}

#[derive(Serialize)]
struct Obligation<'a> {
    about: &'a str,
    name: &'a str,
    description: &'a str,
    verdict: &'static str,
    reason: Option<&'a str>,
    optional: bool,
    #[serde(flatten)]
    composition: Option<Composition<'a>>,
}

#[derive(Serialize)]
pub struct Part<'a> {
    path: &'a str,
    system: &'a str,
    depth: usize,
    contracts: Vec<&'a str>,
    status: BTreeMap<&'a str, &'static str>,
}

pub fn composition(whole: &composition::Composition) -> Composition<'_> {
    let obligations = whole.obligations.iter().map(|it| Obligation {
        about: &it.about,
        name: &it.name,
        description: &it.description,
        verdict: word(it.answer()),
        reason: it.reason(),
        optional: it.is_optional,
        composition: it
            .found
            .as_ref()
            .ok()
            .and_then(|found| found.report.composition.as_deref())
            .map(composition),
    });
    Composition { obligations: obligations.collect(), circle: &whole.circle }
}

pub fn parts<'a>(model: &'a Model, reports: &'a [Report]) -> Vec<Part<'a>> {
    let components = model.hierarchy().into_iter().flat_map(|it| &it.components);
    let parts = components.map(|it| Part {
        path: &it.path,
        system: &it.system,
        depth: it.depth,
        contracts: it.contracts.iter().map(|own| &*own.name).collect(),
        status: standings(it, reports).map(|(name, answer)| (name, word(answer))).collect(),
    });
    parts.collect()
}
