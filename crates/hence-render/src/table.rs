//! Columns that line up. Every cell is made [`visible`], so it may hold users' text.

use anstyle::Style;

use super::visible;

/// A wider cell pushes the rest of its own row aside, and leaves its column narrow.
const WIDEST_COLUMN: usize = 48;
const GAP: usize = 2;

#[derive(Default)]
pub struct Table {
    rows: Vec<Vec<(Style, String)>>,
}

impl Table {
    /// The last cell of a row takes no part in the widths, so a short row can hold a long remark.
    pub fn row<const N: usize>(&mut self, cells: [(Style, &str); N]) {
        self.rows.push(cells.iter().map(|&(style, text)| (style, visible(text))).collect());
    }

    pub fn lay_out(&self, indent: usize) -> String {
        let widths = self.widths();
        let mut out = String::new();
        for row in &self.rows {
            let mut padding = indent;
            for ((style, text), width) in row.iter().zip(&widths) {
                if !text.is_empty() {
                    out += &format!("{:padding$}{style}{text}{style:#}", "");
                    padding = 0;
                }
                padding += width.saturating_sub(text.chars().count()) + GAP;
            }
            out.push('\n');
        }
        out
    }

    fn widths(&self) -> Vec<usize> {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.rows {
            for (width, (_, text)) in widths.iter_mut().zip(&row[..row.len().saturating_sub(1)]) {
                let length = text.chars().count();
                if length <= WIDEST_COLUMN {
                    *width = length.max(*width);
                }
            }
        }
        widths
    }
}
