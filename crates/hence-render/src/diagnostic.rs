//! Errors and warnings in the style of rustc, traced through macros, inlines and includes.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use hence_driver::Error;
use hence_logic::{Diagnostic, Sources, Span};

use super::text::{clipped, is_unruly, visible, wrapped};

/// How many characters of a long line are kept in the marked part, and after it.
const CONTEXT: usize = 80;
const LONGEST_MESSAGE: usize = 2000;
/// A longer chain of expansions and includes loses its middle.
const MOST_NOTES: usize = 8;

pub fn error(error: &Error) -> String {
    match error {
        Error::Input { diagnostic, sources } => render(Level::ERROR, diagnostic, sources),
        Error::Internal(_) => {
            let help = "this is a bug in Hence, and says nothing about the model";
            let diagnostic = Diagnostic::unlocated(error.to_string()).with_help(help);
            render(Level::ERROR, &diagnostic, &Sources::default())
        }
    }
}

pub fn warning(warning: &Diagnostic, sources: &Sources) -> String {
    render(Level::WARNING, warning, sources)
}

fn render(level: Level, diagnostic: &Diagnostic, sources: &Sources) -> String {
    // An error is short unless it quotes the user, but a warning may list many things.
    let wraps = level == Level::WARNING;
    let tame = |text| {
        let text = clipped(text, LONGEST_MESSAGE);
        if wraps { wrapped(&text).join("\n") } else { visible(&text) }
    };
    let mut main = Group::with_title(level.primary_title(tame(&diagnostic.message)));
    let mut notes = Vec::new();
    if let Some(span) = diagnostic.span {
        main = main.element(excerpt(sources, span, AnnotationKind::Primary));
        for (title, span) in origins(sources, span) {
            let note = Group::with_title(Level::NOTE.secondary_title(visible(&title)));
            notes.push(note.element(excerpt(sources, span, AnnotationKind::Context)));
        }
    }
    let help = diagnostic.help.iter().flat_map(|help| help.lines());
    main = main.elements(help.map(|line| Level::HELP.message(tame(line))));
    notes.insert(0, main);
    Renderer::styled().render(&notes)
}

/// How the text at `span` got into the model, innermost first.
pub fn origins(sources: &Sources, span: Span) -> Vec<(String, Span)> {
    let outer = |span: Span| match span.expansion.map(|id| sources.expansion(id)) {
        Some(expansion) => Some((format!("in {}, used here", expansion.what), expansion.call)),
        None => {
            sources.file(span.file).included_at.map(|at| ("in the file included here".into(), at))
        }
    };
    let mut chain: Vec<_> = std::iter::successors(outer(span), |&(_, span)| outer(span)).collect();
    if chain.len() > MOST_NOTES {
        let dropped = chain.drain(MOST_NOTES / 2..chain.len() - MOST_NOTES / 2).count();
        chain[MOST_NOTES / 2].0 += &format!(" ({dropped} more in between)");
    }
    chain
}

/// The first line of `span`. The renderer counts the column and trims the left of a long line, so
/// what comes before the mark keeps its length.
fn excerpt<'a>(sources: &Sources, span: Span, kind: AnnotationKind) -> Snippet<'a, Annotation<'a>> {
    let text = &sources.file(span.file).text;
    let (before, rest) = text.split_at(text.floor_char_boundary(span.start as usize));
    let before = before.rsplit('\n').next().unwrap_or_default();
    let rest = rest.split(['\r', '\n']).next().unwrap_or_default();
    let (marked, after) = rest.split_at(rest.floor_char_boundary(span.bytes().len()));

    let tame = |text: &str| text.replace(is_unruly, "\u{fffd}");
    let mut line = tame(before);
    let mark_start = line.len();
    line += &tame(&clipped(marked, CONTEXT));
    let mark = kind.span(mark_start..line.len());
    if marked.chars().count() <= CONTEXT {
        line += &tame(&clipped(after, CONTEXT));
    }
    let position = sources.position(span);
    Snippet::source(line).path(visible(position.file)).line_start(position.line).annotation(mark)
}
