//! What an edge prints. It is never a run-time error, since engines do not look at it.

use super::query::Frame;
use crate::{Piece, Spelling};

impl Frame<'_> {
    pub(super) fn print(&self, piece: &Piece) -> String {
        match *piece {
            Piece::Text(ref text) => text.clone(),
            Piece::Value { term, spelling, width } => {
                let text = self.value(term).map_or("?".into(), |value| self.spell(value, spelling));
                format!("{text:>width$}")
            }
        }
    }

    fn spell(&self, value: i64, spelling: Spelling) -> String {
        match spelling {
            Spelling::Signed => value.to_string(),
            Spelling::Unsigned => (value as u32).to_string(),
            Spelling::Octal => format!("{:o}", value as u32),
            Spelling::Hexadecimal => format!("{:x}", value as u32),
            Spelling::Character => char::from(value as u8).into(),
            Spelling::Member(enumeration) => {
                let members = &self.interpreter.program.enumerations[enumeration].members;
                let member = members.iter().find(|member| member.0 == value);
                member.map_or_else(|| value.to_string(), |(_, name)| name.clone())
            }
        }
    }
}
