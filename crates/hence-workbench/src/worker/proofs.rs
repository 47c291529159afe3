//! The conditions of a written proof, steps on one of them, and changes to its text.

use hence_driver::editing::{self, Change};
use hence_driver::prover::{Goal, Setting, Stage, Subject};
use hence_driver::{CheckOptions, deduction, document};
use serde_json::json;

use super::{Answer, Context, answer};

pub fn review(context: &Context, property: &str) -> Answer {
    let (model, options) =
        (context.load()?, CheckOptions { cache: context.cache.clone(), ..Default::default() });
    answer(&deduction::review(&model, model.property(property)?, &options, &context.limits)?)
}

/// The page could send any stage. No harm comes of that, since a script counts only when it is replayed from the file.
pub fn sequent(
    context: &Context,
    property: String,
    condition: String,
    stage: Option<Stage>,
    line: &str,
) -> Answer {
    let subject = Subject::Condition { property, name: Some(condition) };
    let setting = Setting {
        file: Some(context.file.clone()),
        options: context.model_options(),
        solver: None,
    };
    let stage = match stage {
        Some(stage) => stage.then(line, &subject, &setting, &context.limits)?,
        None => Some(Stage::first(&subject, &setting, &context.limits)?),
    };
    let goal = |goal: &Goal| {
        Vec::from_iter(
            goal.formulas
                .iter()
                .map(|(place, text)| json!({"place": place.to_string(), "text": text})),
        )
    };
    answer(&stage.map(
        |stage| json!({"goals": Vec::from_iter(stage.goals.iter().map(goal)), "stage": stage}),
    ))
}

pub fn change(context: &Context, property: &str, change: Change) -> Answer {
    let changed = editing::change(
        &context.file,
        &context.model_options(),
        property,
        change,
        &context.limits,
    )?;
    answer(&json!({"file": context.path_of(&changed.file), "text": document::unix(&changed.text)}))
}
