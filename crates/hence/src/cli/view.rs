//! What the flags for showing a run come to, in each command that shows one.

use hence_driver::Error;
use hence_driver::story::Story;

use super::arguments::ViewArguments;
use super::json;
use crate::render::{self, Layout};

/// A longer run is folded in a picture, unless all of it is asked for.
const MOST_MOVES_IN_PICTURE: usize = 1000;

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

    /// Saves the chart, if that is asked for. `tell` is given the length above which to fold.
    pub fn save_picture<'a>(
        &self,
        title: &str,
        tell: impl FnOnce(usize) -> Result<Story<'a>, Error>,
    ) -> Result<(), Error> {
        let Some(path) = &self.svg else { return Ok(()) };
        let picture = render::chart::svg(&tell(self.most_moves(MOST_MOVES_IN_PICTURE))?, title);
        std::fs::write(path, picture).map_err(|cause| Error::file("write", path, &cause))
    }
}
