//! How much of a run is shown, and where its picture goes.

use hence_driver::story::Story;
use hence_driver::{Error, Model};
use hence_render::{self as render, Layout, json};

use super::arguments::ViewArguments;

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
        model: &Model,
        title: &str,
        tell: impl FnOnce(usize) -> Result<Story<'a>, Error>,
    ) -> Result<(), Error> {
        let Some(path) = &self.svg else { return Ok(()) };
        super::output::spare(model, path)?;
        let story = tell(self.most_moves(render::MOST_MOVES_IN_PICTURE))?;
        let is_chart = story.signal.is_empty() || self.chart;
        let picture =
            if is_chart { render::chart::svg(&story, title) } else { render::plot(&story, title) };
        std::fs::write(path, picture).map_err(|cause| Error::file("write", path, &cause))
    }
}
