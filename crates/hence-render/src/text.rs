//! Small pieces of wording, and the taming of users' text.

use hence_model::{Fairness, Strength, Unit};
use indicatif::HumanCount;
use textwrap::{Options, WordSplitter};

/// The width to which prose is wrapped.
const LINE: usize = 96;
/// Of a formula or a value from the model.
pub const LONGEST_LINE: usize = 400;

/// Without colour codes.
pub fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

/// Whether a character could steer a terminal, or reorder a line.
pub fn is_unruly(c: char) -> bool {
    c.is_control() && c != '\t' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// With escapes for unruly characters.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => shown.push_str("    "),
            _ if is_unruly(c) => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown
}

/// Cut to `most` characters, with a mark where something is missing.
pub fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

/// Made [`visible`], and cut to [`LONGEST_LINE`].
pub fn shown(text: &str) -> String {
    visible(&clipped(text, LONGEST_LINE))
}

/// Made [`visible`], and broken into lines at spaces only, so that flags and names stay whole.
pub fn wrapped(text: &str) -> Vec<String> {
    let options = Options::new(LINE).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    let lines = text.lines().map(|line| textwrap::fill(&visible(line), &options));
    lines.collect::<Vec<_>>().join("\n").lines().map(Into::into).collect()
}

/// "1 step", "1,000 steps".
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(number), if number == 1 { "" } else { "s" })
}

/// At most `most` items, and how many more there are.
pub fn listed(items: impl Iterator<Item = String>, separator: &str, most: usize) -> String {
    let mut items = items.fuse();
    let mut shown: Vec<String> = items.by_ref().take(most).collect();
    match items.count() {
        0 => {}
        more => shown.push(format!("and {} more", HumanCount(more as u64))),
    }
    shown.join(separator)
}

/// The flags that ask for this fairness.
pub fn flags(fairness: Fairness) -> &'static str {
    match (fairness.strength, fairness.unit) {
        (Strength::Weak, Unit::Process) => "--fair",
        (Strength::Strong, Unit::Process) => "--strong-fair",
        (Strength::Weak, Unit::Transition) => "--fair --fair-unit transition",
        (Strength::Strong, Unit::Transition) => "--strong-fair --fair-unit transition",
    }
}
