//! The acceptance condition, and the marks on states and edges.

use hence_logic::{Diagnostic, Span};

use super::cursor::Cursor;
use super::{Result, limits};

/// One bit for each declared set.
pub type Marks = u64;

const _: () = assert!(limits::SETS.most <= Marks::BITS as usize);

/// A conjunction. Each conjunct becomes one acceptance set of the Büchi automaton.
pub struct Acceptance {
    declared: usize,
    conjuncts: Vec<Conjunct>,
}

#[derive(Clone, Copy, PartialEq)]
enum Conjunct {
    /// `Inf(set)`, or `Inf(!set)`.
    Inf {
        set: usize,
        negated: bool,
    },
    False,
}

impl Acceptance {
    /// Reads what follows `Acceptance:`.
    pub fn read(cursor: &mut Cursor) -> Result<Self> {
        let count = cursor.number("the number of acceptance sets")?;
        limits::SETS.check(count.value, count.span)?;
        let mut acceptance = Self { declared: count.value, conjuncts: Vec::new() };
        acceptance.condition(cursor, 0)?;
        Ok(acceptance)
    }

    pub fn sets(&self) -> usize {
        self.conjuncts.len()
    }

    /// The sets that an edge with these marks is in.
    pub fn sets_of(&self, marks: Marks) -> Vec<usize> {
        let meets = |&index: &usize| match self.conjuncts[index] {
            Conjunct::Inf { set, negated } => (marks >> set & 1 == 1) != negated,
            Conjunct::False => false,
        };
        (0..self.sets()).filter(meets).collect()
    }

    /// Reads marks in braces, if they come next.
    pub fn marks(&self, cursor: &mut Cursor) -> Result<Marks> {
        let mut marks = 0;
        if cursor.eat("{").is_some() {
            while cursor.eat("}").is_none() {
                marks |= 1 << self.set(cursor)?;
            }
        }
        Ok(marks)
    }

    fn set(&self, cursor: &mut Cursor) -> Result<usize> {
        let number = cursor.number("the number of an acceptance set")?;
        number.below(self.declared, "acceptance set", "Acceptance:")
    }

    fn condition(&mut self, cursor: &mut Cursor, depth: usize) -> Result<()> {
        limits::NESTING.check(depth, cursor.peek().span)?;
        self.operand(cursor, depth)?;
        while cursor.eat("&").is_some() {
            self.operand(cursor, depth)?;
        }
        cursor.eat("|").map_or(Ok(()), |span| Err(unsupported("|", span)))
    }

    fn operand(&mut self, cursor: &mut Cursor, depth: usize) -> Result<()> {
        let word = cursor.word();
        if !matches!(word, "t" | "f" | "(" | "Inf" | "Fin") {
            return Err(cursor.expected("an acceptance condition such as `Inf(0)`"));
        }
        let span = cursor.advance();
        match word {
            "t" => {}
            "f" => self.add(Conjunct::False),
            "(" => {
                self.condition(cursor, depth + 1)?;
                cursor.expect(")")?;
            }
            "Inf" => {
                cursor.expect("(")?;
                let negated = cursor.eat("!").is_some();
                self.add(Conjunct::Inf { set: self.set(cursor)?, negated });
                cursor.expect(")")?;
            }
            _ => return Err(unsupported(word, span)),
        }
        Ok(())
    }

    fn add(&mut self, conjunct: Conjunct) {
        if !self.conjuncts.contains(&conjunct) {
            self.conjuncts.push(conjunct);
        }
    }
}

fn unsupported(word: &str, span: Span) -> Diagnostic {
    Diagnostic::at(span, format!("an acceptance condition with `{word}` is not supported"))
        .with_help("convert it to Büchi or generalised Büchi acceptance, such as `Inf(0) & Inf(1)`")
}
