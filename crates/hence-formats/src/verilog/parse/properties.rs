//! Sequences and properties (IEEE 1800, tables 16-1 and 16-3), and the assertions that have them.

use super::Cursor;
use crate::verilog::Result;
use crate::verilog::syntax::{
    Abbreviation, Connective, Count, Event, Repetition, Temporal, Term, TermKind,
};

/// From the loosest to the tightest, each with whether it groups to the right.
const LEVELS: [(&[&str], bool); 9] = [
    (&["|->", "|=>", "#-#", "#=#"], true),
    (&["until", "s_until", "until_with", "s_until_with", "implies"], true),
    (&["iff"], true),
    (&["or"], false),
    (&["and"], false),
    (&["intersect"], false),
    (&["within"], false),
    (&["throughout"], true),
    (&["##"], false),
];
/// What `not` and `nexttime` apply to.
const SEQUENCE: usize = 5;

impl Cursor<'_> {
    pub(super) fn property(&mut self) -> Result<Term> {
        self.property_from(0)
    }

    fn property_from(&mut self, loosest: usize) -> Result<Term> {
        let (start, depth) = (self.at, self.depth);
        self.deepen()?;
        let mut left = self.prefixed()?;
        while let Some(level) = (loosest..LEVELS.len()).find(|&it| self.is_ahead(0, LEVELS[it].0)) {
            self.deepen()?;
            let (word, tighter) = (&*self.advance()?.text, level + usize::from(!LEVELS[level].1));
            let temporal = match word {
                "##" => Temporal::Delay(Some(left), self.cycles()?, self.property_from(tighter)?),
                _ => Temporal::Infix(connective(word), left, self.property_from(tighter)?),
            };
            left = Term::new(TermKind::Temporal(temporal), self.since(start));
        }
        self.depth = depth;
        Ok(left)
    }

    fn prefixed(&mut self) -> Result<Term> {
        let (start, token) = (self.at, self.peek(0).ok_or_else(|| self.expected("a value"))?);
        let word = if token.is(&token.text) { &*token.text } else { "" };
        let (is_strong, inner) =
            (word.starts_with("s_"), |it: &mut Self| it.within("(", Self::property, ")"));
        let counted = |this: &mut Self, least: u32, is_exact: bool| {
            let least = Term::integer(least, token.span);
            let usual = Count { most: is_exact.then(|| least.clone()), least };
            if this.is_at("[") { this.within("[", Self::count, "]") } else { Ok(usual) }
        };
        self.at += 1;
        let temporal = match word {
            "@" => Temporal::Clocked(self.events()?, self.property()?),
            "disable" => {
                self.expect("iff")?;
                Temporal::Disabled(inner(self)?, self.property()?)
            }
            "##" => Temporal::Delay(None, self.cycles()?, self.property_from(LEVELS.len())?),
            "not" => Temporal::Not(self.property_from(SEQUENCE)?),
            "nexttime" | "s_nexttime" => Temporal::Always {
                is_strong,
                count: counted(self, 1, true)?,
                body: self.property_from(SEQUENCE)?,
            },
            "always" | "s_always" => Temporal::Always {
                is_strong,
                count: counted(self, 0, false)?,
                body: self.property()?,
            },
            "eventually" | "s_eventually" => Temporal::Eventually {
                is_strong,
                count: counted(self, 0, false)?,
                body: self.property()?,
            },
            "if" => {
                Temporal::If(inner(self)?, self.property()?, self.after("else", Self::property)?)
            }
            "strong" | "weak" => Temporal::Strength(word == "strong", inner(self)?),
            "first_match" => Temporal::FirstMatch(inner(self)?),
            "accept_on" | "reject_on" | "sync_accept_on" | "sync_reject_on" | "case" => {
                self.at = start;
                return Err(self.expected("another operator"));
            }
            _ => {
                self.at = start;
                let term = self.term()?;
                if !self.is_at("[") {
                    return Ok(term);
                }
                let (repetition, count) = self.within("[", Self::repetition, "]")?;
                Temporal::Repeat(repetition, term, count)
            }
        };
        Ok(Term::new(TermKind::Temporal(temporal), self.since(start)))
    }

    fn repetition(&mut self) -> Result<(Repetition, Count)> {
        let repetition = match () {
            _ if self.eat("->") => Repetition::Goto,
            _ if self.eat("=") => Repetition::Scattered,
            _ => Repetition::Consecutive,
        };
        if self.is_at("*") && !self.is_ahead(1, &["]"]) {
            self.at += 1;
        }
        Ok((repetition, self.count()?))
    }

    /// After `##`.
    fn cycles(&mut self) -> Result<Count> {
        if self.is_at("[") {
            return self.within("[", Self::count, "]");
        }
        let least = self.primary()?;
        Ok(Count { most: Some(least.clone()), least })
    }

    fn count(&mut self) -> Result<Count> {
        if self.is_ahead(1, &["]"])
            && let Some(sign) = self.eat_any(&["*", "+"])
        {
            return Ok(Count {
                least: Term::integer((sign == "+").into(), self.since(self.at - 1)),
                most: None,
            });
        }
        let least = self.term()?;
        Ok(Count {
            most: self.after(":", Self::bound)?.unwrap_or_else(|| Some(least.clone())),
            least,
        })
    }

    /// After `@`.
    pub(super) fn events(&mut self) -> Result<Vec<Event>> {
        if !self.eat("(") {
            let mut signal = self.primary()?;
            while let Some(name) = self.after(".", Self::name)? {
                let span = name.span;
                signal = Term::new(TermKind::Field(signal, name), span);
            }
            return Ok(vec![Event { edge: None, signal }]);
        }
        let mut all = Vec::new();
        while all.is_empty() || self.eat_any(&["or", ","]).is_some() {
            if self.is_at("(") && self.is_ahead(1, &["posedge", "negedge"]) {
                all.extend(self.events()?);
                continue;
            }
            let edges: &[_] = match self.eat_any(&["posedge", "negedge", "edge"]) {
                Some("edge") => &[Some(true), Some(false)],
                Some(word) => &[Some(word == "posedge")],
                None => &[None],
            };
            let signal = self.term()?;
            all.extend(edges.iter().map(|&edge| Event { edge, signal: signal.clone() }));
        }
        self.expect(")").map(|()| all)
    }

    /// A `property`, a `sequence` or a `let`.
    pub(super) fn abbreviation(&mut self) -> Result<Abbreviation> {
        self.advance()?;
        let name = self.name()?;
        let parameters = if self.is_at("(") { self.ports()? } else { Vec::new() };
        self.eat_any(&[";", "="]);
        if self.is_at_declaration() {
            return Err(self.expected("a property without local variables"));
        }
        let body = self.property()?;
        self.eat(";");
        if self.at < self.end && !self.is_ahead(0, &["endproperty", "endsequence"]) {
            return Err(self.expected("the end"));
        }
        Ok(Abbreviation { name, parameters, body })
    }
}

fn connective(word: &str) -> Connective {
    match word {
        "and" => Connective::And,
        "or" => Connective::Or,
        "intersect" => Connective::Intersect,
        "within" => Connective::Within,
        "throughout" => Connective::Throughout,
        "implies" => Connective::Implies,
        "iff" => Connective::Iff,
        _ if word.contains("until") => Connective::Until {
            is_strong: word.starts_with("s_"),
            is_inclusive: word.ends_with("with"),
        },
        _ => Connective::Suffix { is_late: word.contains('='), is_followed: word.contains('#') },
    }
}
