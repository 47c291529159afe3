//! Everything before `--BODY--`.

use hence_logic::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::acceptance::Acceptance;
use super::cursor::{Cursor, Number};
use super::label::Labels;
use super::lexer::Kind;
use super::{Quoted, Result, limits};
use crate::spelling;

/// The headers that bear on the meaning and may be given only once.
const SINGLE: [&str; 4] = ["HOA:", "States:", "AP:", "Acceptance:"];
const REPEATABLE: [&str; 2] = ["Start:", "Alias:"];

pub struct Header {
    pub name: Option<String>,
    pub states: Option<usize>,
    pub initial: Vec<Number>,
    pub propositions: Vec<Quoted>,
    pub acceptance: Acceptance,
}

impl Header {
    pub fn read<'a>(cursor: &mut Cursor<'a>, labels: &mut Labels<'a>) -> Result<Self> {
        version(cursor)?;
        let (mut name, mut states, mut acceptance) = (None, None, None);
        let (mut initial, mut propositions) = (Vec::new(), Vec::new());
        let mut seen = FxHashSet::from_iter(["HOA:"]);
        while cursor.peek().kind == Kind::HeaderName && cursor.word() != "State:" {
            let (header, span) = (cursor.word(), cursor.advance());
            if SINGLE.contains(&header) && !seen.insert(header) {
                return Err(Diagnostic::at(span, format!("`{header}` is given twice")));
            }
            match header {
                "States:" => {
                    let count = cursor.number("the number of states")?;
                    limits::STATES.check(count.value, count.span)?;
                    states = Some(count.value);
                }
                "Start:" => initial.push(cursor.destination()?),
                "AP:" => propositions = read_propositions(cursor)?,
                "Alias:" => labels.define_alias(cursor)?,
                "Acceptance:" => acceptance = Some(Acceptance::read(cursor)?),
                "name:" => name = cursor.string().map(|quoted| quoted.text),
                _ => skip(header, span, cursor)?,
            }
        }
        let end =
            cursor.eat("--BODY--").ok_or_else(|| cursor.expected("a header or `--BODY--`"))?;
        let acceptance = acceptance.ok_or_else(|| {
            Diagnostic::at(end, "the header has no `Acceptance:`")
                .with_help("for a Büchi automaton, write `Acceptance: 1 Inf(0)`")
        })?;
        Ok(Self { name, states, initial, propositions, acceptance })
    }
}

fn version(cursor: &mut Cursor) -> Result<()> {
    cursor.expect("HOA:")?;
    cursor.eat("v1").map(drop).ok_or_else(|| cursor.expected("the version `v1`"))
}

fn read_propositions(cursor: &mut Cursor) -> Result<Vec<Quoted>> {
    let Number { value: count, span } = cursor.number("the number of atomic propositions")?;
    limits::PROPOSITIONS.check(count, span)?;
    let mut propositions = Vec::with_capacity(count);
    while propositions.len() < count {
        let what = format!("atomic proposition {} in quotes", propositions.len());
        propositions.push(cursor.string().ok_or_else(|| cursor.expected(&what))?);
    }
    match cursor.string() {
        None => Ok(propositions),
        Some(_) => Err(Diagnostic::at(span, "more atomic propositions follow than this number")),
    }
}

/// A header may be ignored unless it starts with a capital.
fn skip(header: &str, span: Span, cursor: &mut Cursor) -> Result<()> {
    if header.starts_with(|first: char| first.is_ascii_uppercase()) {
        let error = Diagnostic::at(span, format!("the header `{header}` is not supported"));
        return Err(spelling::suggest(error, header, SINGLE.into_iter().chain(REPEATABLE)));
    }
    while matches!(cursor.peek().kind, Kind::Identifier | Kind::Integer | Kind::String) {
        cursor.advance();
    }
    Ok(())
}
