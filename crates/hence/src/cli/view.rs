//! How much of a run is shown, and where its picture goes.

use std::path::PathBuf;

use clap::Args;
use hence_driver::story::Story;
use hence_driver::{Error, Model};
use hence_render::{self as render, Layout, json};

use super::output;

/// How a run is shown.
#[derive(Args, Default)]
pub struct ViewArguments {
    /// Do not fold a long run
    #[arg(long)]
    pub full_trace: bool,
    /// Show the steps as a message sequence chart
    #[arg(long)]
    pub chart: bool,
    /// Save a picture: the plot over time of a timed run, or else the message sequence chart
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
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
        model: &Model,
        title: &str,
        tell: impl FnOnce(usize) -> Result<Story<'a>, Error>,
    ) -> Result<(), Error> {
        let Some(path) = &self.svg else { return Ok(()) };
        output::spare(model, path)?;
        let story = tell(self.most_moves(render::MOST_MOVES_IN_PICTURE))?;
        let is_chart = story.signal.is_empty() || self.chart;
        let picture =
            if is_chart { render::chart::svg(&story, title) } else { render::plot(&story, title) };
        output::save(path, picture)
    }
}
