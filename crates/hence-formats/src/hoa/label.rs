//! Labels: Boolean formulas over the numbers of atomic propositions.

use hence_logic::{Diagnostic, Formula, Prefix, Span};
use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Number};
use super::lexer::Kind;
use super::{Result, limits};
use crate::spelling;

pub type Label = Formula<usize>;

#[derive(Default)]
pub struct Labels<'a> {
    aliases: FxHashMap<&'a str, Label>,
    /// The highest proposition so far. An alias may come before `AP:`, so it is checked last.
    highest: Option<Number>,
    /// How much of [`limits::SYMBOLS`] is used up.
    spent: usize,
}

impl<'a> Labels<'a> {
    /// Reads what follows `Alias:`.
    pub fn define_alias(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        if cursor.peek().kind != Kind::Alias {
            return Err(cursor.expected("a name that starts with `@`"));
        }
        let (name, span) = (cursor.word(), cursor.advance());
        let label = self.disjunction(cursor, 0)?;
        limits::NESTING.check(height(&label), span)?;
        match self.aliases.insert(name, label) {
            None => Ok(()),
            Some(_) => Err(Diagnostic::at(span, format!("`{name}` is defined twice"))),
        }
    }

    /// Reads a label in brackets, if one comes next.
    pub fn bracketed(&mut self, cursor: &mut Cursor<'a>) -> Result<Option<Label>> {
        if cursor.eat("[").is_none() {
            return Ok(None);
        }
        let label = self.disjunction(cursor, 0)?;
        cursor.expect("]").map(|_| Some(label))
    }

    /// The label that is true of one letter, in which bit `i` is the value of proposition `i`.
    pub fn implicit(letter: usize, propositions: usize) -> Label {
        let literal = |i: usize| match letter >> i & 1 {
            0 => Formula::prefix(Prefix::Not, Formula::Atom(i)),
            _ => Formula::Atom(i),
        };
        Formula::And((0..propositions).map(literal).collect())
    }

    /// Accounts for a label that is not written out where it is used.
    pub fn charge(&mut self, label: &Label, span: Span) -> Result<()> {
        label.visit(&mut |_| self.spent += 1);
        limits::SYMBOLS.check(self.spent, span)
    }

    pub fn check_propositions(&self, count: usize) -> Result<()> {
        self.highest.map_or(Ok(0), |it| it.below(count, "atomic proposition", "AP:")).map(drop)
    }

    fn disjunction(&mut self, cursor: &mut Cursor<'a>, depth: usize) -> Result<Label> {
        chain(cursor, "|", Formula::Or, |cursor| {
            chain(cursor, "&", Formula::And, |cursor| self.operand(cursor, depth))
        })
    }

    fn operand(&mut self, cursor: &mut Cursor<'a>, depth: usize) -> Result<Label> {
        let (word, span) = (cursor.word(), cursor.peek().span);
        self.spent += 1;
        limits::SYMBOLS.check(self.spent, span)?;
        limits::NESTING.check(depth, span)?;
        if cursor.eat("!").is_some() {
            Ok(Formula::prefix(Prefix::Not, self.operand(cursor, depth + 1)?))
        } else if cursor.eat("(").is_some() {
            let inner = self.disjunction(cursor, depth + 1)?;
            cursor.expect(")").map(|_| inner)
        } else if matches!(word, "t" | "f") {
            cursor.advance();
            Ok(Formula::Constant(word == "t"))
        } else if cursor.peek().kind == Kind::Alias {
            self.expand(word, cursor.advance())
        } else {
            let number = cursor.number("the number of an atomic proposition, or an alias")?;
            if self.highest.is_none_or(|highest| highest.value < number.value) {
                self.highest = Some(number);
            }
            Ok(Formula::Atom(number.value))
        }
    }

    fn expand(&mut self, alias: &str, span: Span) -> Result<Label> {
        let Some(label) = self.aliases.get(alias).cloned() else {
            let error = Diagnostic::at(span, format!("no earlier `Alias:` defines `{alias}`"));
            return Err(spelling::suggest(error, alias, self.aliases.keys().copied()));
        };
        self.charge(&label, span).map(|()| label)
    }
}

/// One or more operands with `operator` between them.
fn chain<'a>(
    cursor: &mut Cursor<'a>,
    operator: &str,
    join: fn(Vec<Label>) -> Label,
    mut operand: impl FnMut(&mut Cursor<'a>) -> Result<Label>,
) -> Result<Label> {
    let mut parts = vec![operand(cursor)?];
    while cursor.eat(operator).is_some() {
        parts.push(operand(cursor)?);
    }
    Ok(if parts.len() == 1 { parts.swap_remove(0) } else { join(parts) })
}

fn height(label: &Label) -> usize {
    label.operands().iter().map(|operand| height(operand) + 1).max().unwrap_or(0)
}
