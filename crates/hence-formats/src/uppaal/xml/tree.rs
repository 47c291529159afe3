//! From text to an XML tree. No DTD is ever fetched.

use hence_logic::{FileId, Span};
use roxmltree::{Document, Error, ParsingOptions};

use super::text::tag_length;
use crate::limit::Limit;
use crate::timed::{Result, error};

/// The parser is recursive, and UPPAAL needs six levels.
const DEPTH: Limit = Limit { whole: "model", most: 100, what: "levels of XML elements" };

/// `text` stands at offset `start` of `file`.
pub fn parse(text: &str, file: FileId, start: usize) -> Result<Document<'_>> {
    let at = |offset: usize| Span::new(file, start + offset..start + offset);
    check_depth(text, at)?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).or_else(|cause| {
        let position = cause.pos();
        let lines = text.split_inclusive('\n').take(position.row as usize - 1);
        let line: usize = lines.map(str::len).sum();
        let column = text[line..].char_indices().nth(position.col as usize - 1);
        let offset = match (&cause, column) {
            (Error::UnclosedRootNode | Error::UnexpectedEndOfStream, _) | (_, None) => text.len(),
            (_, Some((column, _))) => line + column,
        };
        let cause = cause.to_string().replace(&format!(" at {position}"), "");
        error(at(offset), format!("this is not well-formed XML: {cause}"))
    })
}

fn check_depth(text: &str, at: impl Fn(usize) -> Span) -> Result<()> {
    let (mut depth, mut rest) = (0_usize, text);
    while let Some(open) = rest.find('<') {
        rest = &rest[open..];
        let past = |end: &str| rest.find(end).map(|offset| offset + end.len());
        let length = match rest.as_bytes()[1..] {
            [b'!', b'-', b'-', ..] => past("-->"),
            [b'!', b'[', ..] => past("]]>"),
            [b'?', ..] => past("?>"),
            [b'!', ..] => Some(1),
            [b'/', ..] => {
                depth = depth.saturating_sub(1);
                Some(1)
            }
            _ => tag_length(rest).inspect(|&n| depth += usize::from(!rest[..n].ends_with("/>"))),
        };
        DEPTH.check(depth, at(text.len() - rest.len()))?;
        rest = &rest[length.unwrap_or(rest.len())..];
    }
    Ok(())
}
