//! The design as a simulator can read it: with macros expanded, every scope named, and nothing formal.

use std::cmp::Reverse;
use std::ops::Range;

use crate::verilog::lexer::{Gap, Token};

#[derive(Default)]
pub(super) struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    /// An edit inside another is dropped.
    pub fn replace(&mut self, tokens: Range<usize>, text: &str) {
        self.0.push((tokens, text.into()));
    }

    pub fn write(mut self, tokens: &[Token], out: &mut String) {
        self.0.sort_by_key(|(range, _)| (range.start, !range.is_empty(), Reverse(range.end)));
        let mut at = 0;
        for (range, text) in self.0.into_iter().chain([(tokens.len()..tokens.len(), "\n".into())]) {
            if range.start < at {
                continue;
            }
            for token in &tokens[at..range.start] {
                out.push_str(blank(token.gap));
                token.write(out);
            }
            let gap = tokens[range.clone()].first().map_or(Gap::Space, |it| it.gap.max(Gap::Space));
            out.extend([blank(gap), &text, " "]);
            at = range.end;
        }
    }
}

fn blank(gap: Gap) -> &'static str {
    match gap {
        Gap::None => "",
        Gap::Space => " ",
        Gap::Break => "\n",
    }
}
