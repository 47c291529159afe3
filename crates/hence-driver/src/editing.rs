//! The text of written proofs, and changes to it. Nothing here writes a file.

use std::path::Path;

use hence_formats::ReadOptions;
use hence_formats::language::editing::Manuscript;
pub use hence_formats::language::editing::{Change, Changed, EdgeText, NodeText, ProofText};
use hence_logic::{Diagnostic, Sources, Span};

use crate::check::with_check;
use crate::{Addition, CheckOptions, Error, Format, Limits, Model, ModelOptions, worker};

/// What a file in the Hence language says about proving, even if it has mistakes of meaning.
pub struct Written {
    pub systems: Vec<String>,
    pub top: String,
    /// Each with its name, if it has one.
    pub axioms: Vec<(Option<String>, Span)>,
    pub proofs: Vec<ProofText>,
    pub sources: Sources,
}

/// This needs a deep stack.
pub(crate) fn manuscript(
    path: &Path,
    options: &ModelOptions,
) -> Result<(Manuscript, Sources), Error> {
    let format = Format::of(path)?;
    if format != Format::Hence {
        return Err(Diagnostic::unlocated(format!("{format} has no written proofs"))
            .with_help("a `.hence` file can import it and extend it")
            .into());
    }
    let (include_dirs, top) = (options.include_dirs.clone(), options.top.clone());
    let mut sources = Sources::default();
    match Manuscript::read(
        path,
        &ReadOptions { include_dirs, top, ..Default::default() },
        &mut sources,
    ) {
        Ok(manuscript) => Ok((manuscript, sources)),
        Err(diagnostic) => Err(Error::input(diagnostic, sources)),
    }
}

pub fn written(path: &Path, options: &ModelOptions) -> Result<Written, Error> {
    worker::run(|| {
        let (manuscript, sources) = manuscript(path, options)?;
        Ok(Written {
            systems: manuscript.systems(),
            top: manuscript.top_name().into(),
            axioms: manuscript.axioms().map(|(name, span)| (name.map(Into::into), span)).collect(),
            proofs: manuscript.proofs(),
            sources,
        })
    })
}

/// A split leaves out the edges that no step can follow.
pub fn change(
    path: &Path,
    options: &ModelOptions,
    property: &str,
    mut change: Change,
    limits: &Limits,
) -> Result<Changed, Error> {
    worker::run(|| {
        let (manuscript, _) = manuscript(path, options)?;
        let changed = manuscript.change(property, &change)?;
        let Change::Split { name, dead, .. } = &mut change else { return Ok(changed) };
        let addition = Some(Addition { members: changed.proof, steering: None });
        let model = Model::load_within(path, ModelOptions { addition, ..options.clone() }, limits)?;
        *dead = dead_edges(&model, property, name, limits)?;
        Ok(manuscript.change(property, &change)?)
    })
}

/// Those of the node `name` and of the one after it, which is its other half.
fn dead_edges(
    model: &Model,
    property: &str,
    name: &str,
    limits: &Limits,
) -> Result<Vec<(String, String)>, Error> {
    let (property, system) = (&model.property(property)?.name, model.flattened()?);
    let Some((system, proof)) = system.and_then(|it| Some((it, it.book.proofs.get(property)?)))
    else {
        return Ok(Vec::new());
    };
    let Some(first) = proof.nodes.iter().position(|it| it.name == name) else {
        return Ok(Vec::new());
    };
    with_check(model, &[], &CheckOptions::default(), limits, |check| {
        let deducer = check.deducer(system);
        let (goal, tools) = (deducer.goal(property), deducer.tools(check.budget));
        let dead = hence_deduce::dead_edges(system, goal, proof, first..first + 2, tools);
        let name = |node: Option<usize>| node.map_or("goal", |at| &proof.nodes[at].name).to_owned();
        Ok(dead.into_iter().map(|(source, target)| (name(Some(source)), name(target))).collect())
    })
}
