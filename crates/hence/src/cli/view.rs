//! How evidence is shown, in each command that shows some.

use hence_driver::composition::{Composition, Obligation};
use hence_driver::deduction::Deduction;
use hence_driver::story::Story;
use hence_driver::{Error, Model, Property, Verdict};

use super::arguments::ViewArguments;
use super::json;
use crate::render::{self, Layout};

/// A longer run is folded in a picture, unless all of it is asked for.
const MOST_MOVES_IN_PICTURE: usize = 1000;

/// The evidence for a verdict, in the user's terms.
pub enum Exhibit<'a> {
    Nothing,
    Story(Box<Story<'a>>),
    Invariant(json::Invariant),
    Deduction(&'a Deduction),
    /// A written proof that has not succeeded.
    Attempt(&'a Deduction),
    /// With the run against one obligation, if there is one.
    Composition(&'a Composition, Option<(&'a Obligation, Box<Story<'a>>)>),
}

impl<'a> Exhibit<'a> {
    pub fn of(model: &'a Model, verdict: &'a Verdict, most_moves: usize) -> Result<Self, Error> {
        Ok(match verdict {
            Verdict::Violated(found) => Self::Story(Story::tell(model, found, most_moves)?.into()),
            Verdict::Holds(Some(proof)) => Self::Invariant(json::Invariant {
                lemmas: proof.lemmas(model)?,
                depth: proof.depth(),
                leans_on_goal: proof.leans_on_goal(),
                reduction: proof.reduction(),
                ranks: proof.ranks(model)?,
                escapes: proof.escapes(model),
            }),
            Verdict::Deduced(deduction) => Self::Deduction(deduction),
            Verdict::Composed(composition) => Self::composed(composition, most_moves)?,
            Verdict::Holds(None)
            | Verdict::Covered(_)
            | Verdict::Measured(_)
            | Verdict::Refuted
            | Verdict::Unknown(_) => Self::Nothing,
        })
    }

    pub fn composed(composition: &'a Composition, most_moves: usize) -> Result<Self, Error> {
        let tell = |(obligation, model, run): (_, &'a std::sync::Arc<Model>, _)| {
            Story::tell(model, run, most_moves).map(|it| (obligation, it.into()))
        };
        Ok(Self::Composition(composition, composition.counterexample().map(tell).transpose()?))
    }

    pub fn text(&self, property: &Property, view: &ViewArguments) -> String {
        match self {
            Self::Nothing => String::new(),
            Self::Deduction(it) => {
                format!("{}{}\n", render::heading(property, false), render::deduction(it))
            }
            Self::Attempt(it) => {
                format!("{}{}\n", render::unproved(property), render::deduction(it))
            }
            Self::Composition(composition, run) => {
                let heading = composition.answer.map_or_else(
                    || render::unproved(property),
                    |it| render::heading(property, !it),
                );
                let run = run
                    .as_ref()
                    .map(|it| render::parts::against(it.0) + &render::story(&it.1, view.layout()));
                format!(
                    "{heading}{}{}\n",
                    render::parts::obligations(composition, view.full_trace),
                    run.unwrap_or_default()
                )
            }
            Self::Story(story) => {
                format!(
                    "{}{}\n",
                    render::heading(property, true),
                    render::story(story, view.layout())
                )
            }
            Self::Invariant(json::Invariant {
                lemmas,
                depth,
                leans_on_goal,
                reduction,
                ranks,
                escapes,
            }) => {
                let proof = render::proof(
                    lemmas,
                    *depth,
                    *leans_on_goal,
                    *reduction,
                    ranks,
                    escapes,
                    view.full_trace,
                );
                format!("{}{proof}\n", render::heading(property, false))
            }
        }
    }

    pub fn story(&self) -> Option<&Story<'a>> {
        match self {
            Self::Story(story) | Self::Composition(_, Some((_, story))) => Some(story),
            _ => None,
        }
    }

    pub fn deduction(&self) -> Option<&'a Deduction> {
        if let Self::Deduction(it) | Self::Attempt(it) = self { Some(it) } else { None }
    }

    pub fn invariant(&self) -> Option<&json::Invariant> {
        if let Self::Invariant(invariant) = self { Some(invariant) } else { None }
    }
}

impl ViewArguments {
    pub fn layout(&self) -> Layout {
        if self.chart { Layout::Chart } else { Layout::Table }
    }

    /// The length above which a run is folded.
    pub fn most_moves(&self, usually: usize) -> usize {
        if self.full_trace { usize::MAX } else { usually }
    }

    pub fn most_moves_of_counterexample(&self, as_json: bool) -> usize {
        self.most_moves(if as_json { json::MOST_MOVES } else { render::MOST_MOVES })
    }

    /// Saves the plot of a timed run, or else the chart, if that is asked for. `tell` is given the length above which to fold.
    pub fn save_picture<'a>(
        &self,
        title: &str,
        tell: impl FnOnce(usize) -> Result<Story<'a>, Error>,
    ) -> Result<(), Error> {
        let Some(path) = &self.svg else { return Ok(()) };
        let story = tell(self.most_moves(MOST_MOVES_IN_PICTURE))?;
        let is_chart = story.signal.is_empty() || self.chart;
        let picture =
            if is_chart { render::chart::svg(&story, title) } else { render::plot(&story, title) };
        std::fs::write(path, picture).map_err(|cause| Error::file("write", path, &cause))
    }
}
