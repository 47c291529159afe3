//! Places in a text as editors count them: lines from 0, and columns in UTF-16 units.

use std::ops;

use line_index::{LineIndex, TextSize, WideEncoding::Utf16, WideLineCol};
use lsp_types::{Position, Range};

pub struct Lines(LineIndex);

impl Lines {
    pub fn of(text: &str) -> Self {
        Self(LineIndex::new(text))
    }

    pub fn range(&self, bytes: ops::Range<usize>) -> Range {
        let position = |at: usize| {
            let wide = self.0.to_wide(Utf16, self.0.try_line_col(TextSize::new(at as u32))?)?;
            Some(Position::new(wide.line, wide.col))
        };
        let start = position(bytes.start).unwrap_or_default();
        Range::new(start, position(bytes.end).unwrap_or(start))
    }

    /// A column beyond its line is the end of that.
    pub fn offset(&self, Position { line, character }: Position) -> Option<usize> {
        let bytes = self.0.line(line)?;
        let col = character.min(bytes.len().into());
        let narrow = self.0.to_utf8(Utf16, WideLineCol { line, col })?;
        Some(self.0.offset(narrow)?.min(bytes.end()).into())
    }
}
