//! The results of a check as files: a page for people, and JUnit's XML for a CI server.
//!
//! `maud` escapes all that goes into them, and [`tame`] takes out what XML has no place for.

mod html;
mod junit;

use hence_driver::{Error, Model};
use hence_logic::Diagnostic;
use hence_model::Fairness;

use crate::{Results, plain, visible};
pub use html::html;
pub use junit::junit;

pub struct Checked<'a> {
    pub model: &'a Model,
    pub results: &'a Results<'a>,
    pub fairness: Option<Fairness>,
    pub warnings: &'a [&'a Diagnostic],
    /// The length above which a run is folded.
    pub most_moves: usize,
}

/// A check that ends in an error has a report too, so that none from an earlier run is taken for it.
pub type Outcome<'a> = Result<&'a Checked<'a>, &'a Error>;

/// Without colour codes, and with escapes for control characters.
fn tame(text: &str) -> String {
    let lines = Vec::from_iter(plain(text).trim_end().lines().map(visible));
    lines.join("\n").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// Whether a file is empty, or looks as if one of these had written it.
pub fn is_report(bytes: &[u8]) -> bool {
    bytes.is_empty()
        || ["<!DOCTYPE html>", junit::START].iter().any(|it| bytes.starts_with(it.as_bytes()))
}
