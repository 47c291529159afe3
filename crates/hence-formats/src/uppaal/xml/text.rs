//! The text of an element, with the way back from each of its bytes to the file.
//!
//! The XML parser gives only the decoded text, so the content is decoded here a second time.

use std::ops::Range;

use hence_logic::Span;
use roxmltree::Node;

use crate::timed::parse::{Token, tokenize};
use crate::timed::{Dialect, Result};

pub struct Text {
    decoded: String,
    /// Offsets in the decoded text and in the content from which both go on alike. There are none
    /// if the element uses entities that the file itself defines.
    anchors: Vec<(usize, usize)>,
    /// The content, or the element if it has none.
    pub span: Span,
}

impl Text {
    /// `raw` is the whole element as it stands at `span`.
    pub fn of(element: Node, raw: &str, span: Span) -> Self {
        let (Some(start), Some(end)) = (tag_length(raw), raw.rfind("</")) else {
            return Self { decoded: String::new(), anchors: Vec::new(), span };
        };
        let at = span.start as usize;
        let span = Span::new(span.file, at + start..at + end);
        let (decoded, anchors) = decode(&raw[start..end]).unwrap_or_else(|| {
            let pieces = element.children().filter(Node::is_text).filter_map(|it| it.text());
            (pieces.collect(), Vec::new())
        });
        Self { decoded, anchors, span }
    }

    pub fn tokens(&self) -> Result<Vec<Token<'_>>> {
        tokenize(&self.decoded, Dialect::Uppaal, |bytes| self.locate(bytes))
    }

    fn locate(&self, bytes: Range<usize>) -> Span {
        let in_file = |offset: usize| {
            let passed = self.anchors.partition_point(|&(decoded, _)| decoded <= offset);
            let (decoded, raw) = self.anchors[..passed].last()?;
            Some(self.span.start as usize + raw + offset - decoded)
        };
        let ends = in_file(bytes.start).zip(in_file(bytes.end));
        ends.map_or(self.span, |(start, end)| Span::new(self.span.file, start..end))
    }
}

/// The length of the tag at the start of `raw`, whose attributes may hold `>`.
pub fn tag_length(raw: &str) -> Option<usize> {
    let mut quote = None;
    let end = raw.bytes().position(|byte| {
        match (quote, byte) {
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
        quote.is_none() && byte == b'>'
    });
    end.map(|end| end + 1)
}

fn decode(content: &str) -> Option<(String, Vec<(usize, usize)>)> {
    let (mut decoded, mut anchors, mut rest) = (String::new(), vec![(0, 0)], content);
    while let Some(at) = rest.find(['&', '<']) {
        decoded.push_str(&rest[..at]);
        rest = &rest[at..];
        if let Some(inside) = rest.strip_prefix("<![CDATA[") {
            anchors.push((decoded.len(), content.len() - inside.len()));
            let (data, after) = inside.split_once("]]>")?;
            decoded.push_str(data);
            rest = after;
        } else if let Some(inside) = rest.strip_prefix("<!--") {
            rest = inside.split_once("-->")?.1;
        } else {
            let (entity, after) = rest.strip_prefix('&')?.split_once(';')?;
            decoded.push(character(entity)?);
            rest = after;
        }
        anchors.push((decoded.len(), content.len() - rest.len()));
    }
    decoded.push_str(rest);
    Some((decoded, anchors))
}

fn character(entity: &str) -> Option<char> {
    Some(match entity {
        "lt" => '<',
        "gt" => '>',
        "amp" => '&',
        "quot" => '"',
        "apos" => '\'',
        _ => char::from_u32(match entity.strip_prefix("#x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => entity.strip_prefix('#')?.parse().ok()?,
        })?,
    })
}
