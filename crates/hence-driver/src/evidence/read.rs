//! Audits a saved counterexample.

use hence_audit::Schedule;
use hence_logic::Diagnostic;
use hence_model::{Budget, Fairness, Trace};

use super::file::{File, Identity, SavedMove, VERSION, Version, automaton_sha256};
use crate::{Counterexample, Error, Limits, Model, ModelOptions, worker};

/// What the auditor makes of an evidence file.
#[derive(Debug)]
pub enum Judgement {
    Accepted {
        counterexample: Box<Counterexample>,
        /// The model that it belongs to, if that had to be read again with the file's property.
        reread: Option<Box<Model>>,
    },
    Refused(String),
    CannotTell(String),
}

/// Audits the contents of an evidence file, under `fairness` if given and else under the file's.
pub fn audit(
    model: &Model,
    contents: &[u8],
    fairness: Option<Fairness>,
    limits: &Limits,
) -> Result<Judgement, Error> {
    let file = parse(contents)?;
    if file.automaton_sha256.is_some() && model.options.automaton.is_none() {
        let missing = Diagnostic::unlocated("the evidence is for an automaton, and none is given");
        return Err(missing.with_help("name its file with `--automaton`").into());
    }
    if let Some(difference) = difference(model, &file) {
        return Ok(Judgement::Refused(difference));
    }
    let fairness = fairness.or(file.fairness);
    if model.options.given.only(&file.property) == file.given {
        return replay(model, file, fairness, limits.for_search());
    }
    // The property is in the file alone, so the model is read again with it.
    let options = ModelOptions { given: file.given.clone(), ..model.options.clone() };
    let model = Model::load(&model.path, options)?;
    if let Some(difference) = difference(&model, &file) {
        return Ok(Judgement::Refused(difference));
    }
    let mut judgement = replay(&model, file, fairness, limits.for_search())?;
    if let Judgement::Accepted { reread, .. } = &mut judgement {
        *reread = Some(Box::new(model));
    }
    Ok(judgement)
}

fn parse(contents: &[u8]) -> Result<File<Vec<SavedMove>>, Diagnostic> {
    let malformed = |cause: serde_json::Error| {
        Diagnostic::unlocated(format!("this is not an evidence file of Hence: {cause}"))
    };
    let Version { hence_evidence } = serde_json::from_slice(contents).map_err(malformed)?;
    if hence_evidence != VERSION {
        let message = format!("the evidence file has format version {hence_evidence}");
        return Err(Diagnostic::unlocated(message)
            .with_help(format!("this version of Hence reads format version {VERSION}")));
    }
    serde_json::from_slice(contents).map_err(malformed)
}

/// How the question that the file answers differs from the one that is asked.
fn difference(model: &Model, file: &File<Vec<SavedMove>>) -> Option<String> {
    let identity = Identity::of(model);
    let given = model.options.given.only(&file.property);
    if identity.defines != file.model.defines {
        let flags = file.model.defines.iter().map(|(name, value)| format!("`-D{name}={value}`"));
        let flags = flags.reduce(|all, flag| format!("{all} {flag}")).unwrap_or("none".into());
        Some(format!("the evidence was made with other `-D` values: {flags}"))
    } else if identity.sha256 != file.model.sha256 {
        Some("the evidence is for another model, or the model has changed since".into())
    } else if !given.is_empty() && given != file.given {
        Some(format!("the evidence is not for the `--{}` that is given", file.property))
    } else if automaton_sha256(model, &file.property) != file.automaton_sha256 {
        Some("the evidence is for another automaton, or the automaton has changed since".into())
    } else {
        None
    }
}

fn replay(
    model: &Model,
    file: File<Vec<SavedMove>>,
    fairness: Option<Fairness>,
    budget: &Budget,
) -> Result<Judgement, Error> {
    let property = match model.property(&file.property) {
        Ok(property) => property,
        Err(missing) => return Ok(Judgement::Refused(missing.message)),
    };
    let moves = file.moves.into_iter().map(Into::into).collect();
    let trace = Trace { moves, loop_start: file.loop_start };
    worker::run(|| {
        Ok(match hence_audit::audit(&model.program, property, fairness, trace, budget) {
            Ok(audited) => {
                let schedule = Schedule::of(&model.program, audited.trace(), budget).ok();
                let found =
                    Counterexample { property: file.property, audited, shortest: false, schedule };
                Judgement::Accepted { counterexample: Box::new(found), reread: None }
            }
            Err(refusal) if refusal.is_conclusive() => Judgement::Refused(refusal.to_string()),
            Err(doubt) => Judgement::CannotTell(doubt.to_string()),
        })
    })
}
