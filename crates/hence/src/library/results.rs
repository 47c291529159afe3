//! What the library hands back.

use std::fmt;
use std::sync::Arc;

use hence_driver::story::Story;
use hence_driver::{self as driver, Evidence, evidence};
use hence_render as render;

/// What is known about one property.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// The property's name.
    pub property: String,
    /// Whether it holds.
    pub verdict: Verdict,
    /// That no run violates the property, or that none satisfies a query such as `E<> p`. An
    /// exhaustive search may leave none.
    pub proof: Option<Proof>,
    /// The run that satisfies a query such as `E<> p`.
    pub witness: Option<Counterexample>,
    /// The answers to a `sup` or `inf` query, laid out for people.
    pub bounds: Vec<String>,
    /// What to know before relying on the verdict, laid out for people.
    pub warnings: Vec<String>,
}

/// Whether a property holds.
#[derive(Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// Proved. A search that was cut short never says this.
    Holds,
    /// Refuted, by a counterexample that the auditor has accepted.
    Violated(Counterexample),
    /// It is violated, and no single run shows it, as with branching time or contracts that contradict each other.
    Refuted,
    /// Neither. The text says why, and what to try.
    Unknown(String),
}

/// A run that violates a property. It is displayed as `hence check` shows it.
pub struct Counterexample {
    model: Arc<driver::Model>,
    /// It has evidence.
    found: driver::Verdict,
    text: String,
}

impl Counterexample {
    pub(super) fn new(
        model: Arc<driver::Model>,
        found: Box<driver::Counterexample>,
    ) -> Result<Self, Error> {
        Ok(Self { text: told(&model, &found)?, model, found: driver::Verdict::Violated(found) })
    }

    /// The run against the first obligation that is violated, if that has one.
    pub(super) fn among(
        model: Arc<driver::Model>,
        found: Arc<driver::composition::Composition>,
    ) -> Result<Option<Self>, Error> {
        let Some((obligation, own, run)) = found.counterexample() else { return Ok(None) };
        let text =
            format!("  {} is violated\n{}", render::visible(&obligation.title()), told(own, run)?);
        let found = driver::Verdict::Composed(found);
        Ok(found.evidence().is_some().then_some(Self { model, found, text }))
    }

    /// The text of its evidence file, for [`Model::audit`](crate::Model::audit) or `hence audit`.
    pub fn evidence(&self) -> Result<String, Error> {
        file_text(&self.model, &self.found)
    }
}

fn told(model: &driver::Model, found: &driver::Counterexample) -> Result<String, Error> {
    let story = Story::tell(model, found, render::MOST_MOVES).map_err(Error)?;
    Ok(render::plain(&render::story(&story, render::Layout::Table)))
}

fn file_text(model: &driver::Model, found: &driver::Verdict) -> Result<String, Error> {
    evidence::text(model, found.evidence().expect("it is audited")).map_err(Error)
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Counterexample").field(&self.text).finish()
    }
}

/// An invariant that implies a property, or a written proof of it, that the auditor has accepted.
pub struct Proof {
    model: Arc<driver::Model>,
    /// It has evidence.
    found: driver::Verdict,
    lemmas: Vec<String>,
}

impl Proof {
    pub(super) fn new(
        model: Arc<driver::Model>,
        found: driver::Verdict,
    ) -> Result<Option<Self>, Error> {
        let lemmas = match found.evidence() {
            None => return Ok(None),
            Some(Evidence::Proof(proof)) => proof.lemmas(&model).map_err(Error)?,
            Some(_) => Vec::new(),
        };
        Ok(Some(Self { model, found, lemmas }))
    }

    /// The parts of the invariant, as conditions in the Hence language. Zones and written proofs have none.
    pub fn lemmas(&self) -> &[String] {
        &self.lemmas
    }

    /// The text of its evidence file, for [`Model::audit`](crate::Model::audit) or `hence audit`.
    pub fn evidence(&self) -> Result<String, Error> {
        file_text(&self.model, &self.found)
    }
}

impl fmt::Debug for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Proof").field(&self.lemmas).finish()
    }
}

/// What the auditor makes of saved evidence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audit {
    /// It shows what it claims to show.
    Accepted,
    /// It is wrong, or it is for another model. The text says why.
    Refused(String),
    /// It is not shown to be right or wrong. The text says why.
    CannotTell(String),
}

/// Bad input, or a fault of Hence. It is displayed as the command shows it, with an excerpt.
pub struct Error(pub(super) driver::Error);

impl Error {
    /// Whether the fault lies with Hence, and not with the input.
    pub fn is_internal(&self) -> bool {
        matches!(self.0, driver::Error::Internal(_))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&render::plain(&render::error(&self.0)))
    }
}

/// The same as `Display`, because this is what `unwrap` and `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
