//! The wording of messages: help for misspelt names, and plurals.

use hence_logic::Diagnostic;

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
