//! UPPAAL's queries.

use hence_logic::{Diagnostic, Extreme, Formula, Prefix, Span};
use hence_model::automata::{Claim, Query, Runs};

use crate::timed::build::Builder;
use crate::timed::parse::{Cursor, Logic, Token, spell};
use crate::timed::syntax::Expr;
use crate::timed::{Dialect, Refusal, Result, queries, unsupported};

pub struct Written {
    text: String,
    span: Span,
    question: Result<Question>,
}

enum Question {
    Invariant {
        of: Expr,
        is_negated: bool,
    },
    /// Of all maximal runs.
    Temporal {
        of: Expr,
        is_negated: bool,
    },
    Bounds {
        extreme: Extreme,
        within: Option<Expr>,
        measures: Vec<(String, Expr)>,
    },
}

/// A query file has one query on each line that is not empty.
pub fn lines(tokens: &[Token]) -> Vec<Written> {
    tokens.chunk_by(|_, next| !next.starts_line).filter_map(Written::new).collect()
}

/// Splits an XTA file into its model and the `query { .. }` blocks at its end.
pub fn blocks<'a>(tokens: &'a [Token<'a>]) -> (&'a [Token<'a>], Vec<Written>) {
    let (mut model, mut queries) = (tokens, Vec::new());
    while let [before @ .., Token { text: "}", .. }] = model {
        let mut open = 1;
        let start = before.iter().rposition(|token| {
            open += i32::from(token.text == "}") - i32::from(token.text == "{");
            open == 0
        });
        let Some(start) = start.filter(|&start| start > 0 && before[start - 1].text == "query")
        else {
            break;
        };
        queries.extend(Written::new(&before[start + 1..]));
        model = &before[..start - 1];
    }
    queries.reverse();
    (model, queries)
}

impl Written {
    pub fn new(tokens: &[Token]) -> Option<Self> {
        let span = Span { end: tokens.last()?.span.end, ..tokens[0].span };
        let question =
            question(&mut Cursor::new(tokens, span, Dialect::Uppaal, Logic::Model), span);
        Some(Self { text: spell(tokens), span, question })
    }

    pub fn unreadable(span: Span, why: Refusal) -> Self {
        Self { text: String::new(), span, question: Err(why) }
    }

    /// A query that fails to translate is kept as one that cannot be checked.
    pub fn translate(self, number: usize, builder: &mut Builder) -> Query {
        let name = format!("query{number}");
        let claim = self.question.and_then(|question| question.claim(builder));
        let (claim, is_negated) = claim.unwrap_or_else(|refusal| {
            let why = match refusal {
                Refusal::Unsupported(..) => Diagnostic::from(refusal).message,
                Refusal::Error(mut error) => {
                    let why = format!("the query has an error: {}", error.message);
                    error.message = format!("`{name}` is not checked: {}", error.message);
                    builder.warn(error);
                    why
                }
            };
            (Claim::Unsupported(why), false)
        });
        Query { is_negated, ..queries::query(&name, &self.text, Some(self.span), claim) }
    }

    pub fn refuse(self, number: usize, claim: Claim) -> Query {
        queries::query(&format!("query{number}"), &self.text, Some(self.span), claim)
    }
}

fn question(cursor: &mut Cursor, span: Span) -> Result<Question> {
    let has =
        |words: [&str; 2]| cursor.rest().windows(2).any(|it| [it[0].text, it[1].text] == words);
    let is_subjected =
        matches!(cursor.rest(), [.., before, Token { text: "under", .. }, _] if before.text != ".");
    match [0, 1, 2].map(|ahead| cursor.peek(ahead)) {
        ["Pr" | "Pmax" | "simulate", ..] => return unsupported(span, "statistical queries"),
        ["E", "[", next] if next != "]" => return unsupported(span, "statistical queries"),
        ["A", "[", next] if next != "]" && cursor.rest().iter().all(|it| it.text != "-->") => {
            return unsupported(span, "queries with `U` or `W`");
        }
        ["strategy" | "control_t" | "minE" | "maxE" | "minPr" | "maxPr", ..]
        | ["saveStrategy" | "loadStrategy", ..] => return unsupported(span, "strategy queries"),
        _ if has(["control", ":"]) || is_subjected => return unsupported(span, "strategy queries"),
        ["sat", ":", _] => return unsupported(span, "live sequence charts"),
        ["bounds", ":" | "{", _] => return unsupported(span, "`bounds` queries"),
        _ => {}
    }
    let question = if cursor.eat_all(&["A", "[", "]"]) {
        Question::Invariant { of: cursor.expression()?, is_negated: false }
    } else if cursor.eat_all(&["E", "<>"]) {
        Question::Invariant { of: cursor.expression()?.negated(), is_negated: true }
    } else if cursor.eat_all(&["A", "<>"]) {
        Question::Temporal { of: cursor.expression()?.under(Prefix::Eventually), is_negated: false }
    } else if cursor.eat_all(&["E", "[", "]"]) {
        let of = cursor.expression()?.negated().under(Prefix::Eventually);
        Question::Temporal { of, is_negated: true }
    } else if let (word @ ("sup" | "inf"), ":" | "{") = (cursor.peek(0), cursor.peek(1)) {
        cursor.advance();
        bounds(cursor, if word == "sup" { Extreme::Greatest } else { Extreme::Least })?
    } else {
        let cause = cursor.expression()?;
        if !cursor.eat("-->") {
            return cursor.expected("`-->`, or else `A[]`, `E<>`, `A<>` or `E[]` at the start");
        }
        Question::Temporal { of: cause.leads_to(cursor.expression()?), is_negated: false }
    };
    cursor.finish()?;
    Ok(question)
}

fn bounds(cursor: &mut Cursor, extreme: Extreme) -> Result<Question> {
    let within = (cursor.peek(0) == "{").then(|| cursor.between(["{", "}"], Cursor::expression));
    let within = within.transpose()?;
    cursor.expect(":")?;
    let measures = cursor.list(|cursor| {
        let (tokens, measure) = (cursor.rest(), cursor.expression()?);
        Ok((spell(&tokens[..tokens.len() - cursor.rest().len()]), measure))
    })?;
    Ok(Question::Bounds { extreme, within, measures })
}

impl Question {
    /// The claim, and whether the query is its negation.
    fn claim(self, builder: &mut Builder) -> Result<(Claim, bool)> {
        Ok(match self {
            Self::Invariant { of, is_negated } => {
                (Claim::Invariant(builder.formula(&of)?), is_negated)
            }
            Self::Temporal { of, is_negated } => {
                (Claim::Temporal(builder.formula(&of)?, Runs::Maximal), is_negated)
            }
            Self::Bounds { extreme, within, measures } => {
                let within =
                    within.map_or(Ok(Formula::Constant(true)), |it| builder.formula(&it))?;
                let measures =
                    measures.into_iter().map(|(text, it)| Ok((text, builder.measure(&it)?)));
                let measures = measures.collect::<Result<_>>()?;
                (Claim::Bounds { extreme, within, measures }, false)
            }
        })
    }
}
