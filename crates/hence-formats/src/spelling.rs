//! The wording of messages: help for misspelt names, plurals, excerpts and made-up names.

use hence_logic::Diagnostic;
use rustc_hash::FxHashSet;

/// The most characters that are shown of a statement or formula.
const LONGEST_LINE: usize = 120;

/// Adds "did you mean" to `error`, if one of the `known` names is close to `name`.
pub(crate) fn suggest<'a>(
    error: Diagnostic,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    /// Comparing takes quadratic time, and nobody types a longer name.
    const LONGEST: usize = 100;
    let lowercase = name.to_lowercase();
    let closest = known
        .into_iter()
        .filter(|&other| other != name && other.len().max(name.len()) <= LONGEST)
        .map(|other| (strsim::osa_distance(&lowercase, &other.to_lowercase()), other))
        .filter(|&(distance, _)| distance <= (name.len() + 1) / 3)
        .min();
    match closest {
        Some((_, other)) => error.with_help(format!("did you mean `{other}`?")),
        None => error,
    }
}

/// "1 argument", "2 arguments".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `text` on one line of limited length.
pub fn one_line(text: &str) -> String {
    let words = text.split_whitespace().filter(|&word| word != "\\");
    let mut characters = words.flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut line: String = characters.by_ref().take(LONGEST_LINE).collect();
    if characters.next().is_some() {
        line.push_str("...");
    }
    line
}

/// `wanted`, with a number after it if that is `taken`. The result is then taken too.
pub(crate) fn unused(wanted: &str, taken: &mut FxHashSet<String>) -> String {
    let (mut name, mut copy) = (wanted.to_owned(), 1);
    while !taken.insert(name.clone()) {
        // Jumping ahead keeps many copies of one name from taking quadratic time.
        copy = if copy < 20 { copy + 1 } else { taken.len().max(copy + 1) };
        name = format!("{wanted}_{copy}");
    }
    name
}
