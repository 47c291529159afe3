//! Expressions, by precedence climbing (IEEE 1800, table 11-2).

use hence_logic::Span;

use super::Cursor;
use crate::verilog::Result;
use crate::verilog::lexer::{Gap, Kind};
use crate::verilog::syntax::{Argument, Binary, Name, Slicing, Term, TermKind, Unary};

/// From the loosest to the tightest. All but the first two group to the left.
const LEVELS: [&[&str]; 13] = [
    &["->", "<->"],
    &["?"],
    &["||"],
    &["&&"],
    &["|"],
    &["^", "~^", "^~"],
    &["&"],
    &["==", "!=", "===", "!==", "==?", "!=?"],
    &["<", "<=", ">", ">=", "inside"],
    &["<<", ">>", "<<<", ">>>"],
    &["+", "-"],
    &["*", "/", "%"],
    &["**"],
];

/// What only a verifier can work out.
const FORMAL_FUNCTIONS: [&str; 8] =
    ["$past", "$stable", "$changed", "$rose", "$fell", "$initstate", "$anyseq", "$anyconst"];

impl Cursor<'_> {
    pub(super) fn term(&mut self) -> Result<Term> {
        self.term_from(0)
    }

    fn term_from(&mut self, loosest: usize) -> Result<Term> {
        let (start, depth) = (self.at, self.depth);
        self.deepen()?;
        let mut left = self.operand()?;
        while let Some(level) = (loosest..LEVELS.len()).find(|&it| self.is_ahead(0, LEVELS[it])) {
            self.deepen()?;
            left = match &*self.advance()?.text {
                "?" => {
                    let then = self.term()?;
                    self.expect(":")?;
                    Term::new(
                        TermKind::Conditional(left, then, self.term_from(level)?),
                        self.since(start),
                    )
                }
                "inside" => {
                    let members = self.within("{", |it| it.list(Self::member), "}")?;
                    Term::new(TermKind::Inside(left, members), self.since(start))
                }
                operator => {
                    let right = self.term_from(level + usize::from(level > 0))?;
                    binary(operator, left, right, self.since(start))
                }
            };
        }
        self.depth = depth;
        Ok(left)
    }

    /// Of a set: a value or a range.
    pub(super) fn member(&mut self) -> Result<Term> {
        let start = self.at;
        if !self.eat("[") {
            return self.term();
        }
        let low = self.bound()?;
        let high = self.within(":", Self::bound, "]")?;
        Ok(Term::new(TermKind::Between(low, high), self.since(start)))
    }

    /// `None` for `$`.
    pub(super) fn bound(&mut self) -> Result<Option<Term>> {
        (!self.eat("$")).then(|| self.term()).transpose()
    }

    fn operand(&mut self) -> Result<Term> {
        let start = self.at;
        let Some(sign) = self.eat_any(&["+", "-", "~", "!", "&", "|", "^", "~&", "~|", "~^", "^~"])
        else {
            return self.selection();
        };
        self.deepen()?;
        let (operand, span) = (self.operand()?, self.since(start));
        let operator = match sign {
            "+" => Unary::Plus,
            "-" => Unary::Minus,
            "~" => Unary::Invert,
            "!" => Unary::Not,
            "&" | "~&" => Unary::All,
            "|" | "~|" => Unary::Any,
            _ => Unary::Parity,
        };
        let plain = unary(operator, operand, span);
        Ok(if sign.len() > 1 { unary(Unary::Not, plain, span) } else { plain })
    }

    /// A primary with what follows it. This is all that the target of an assignment can be.
    pub(super) fn selection(&mut self) -> Result<Term> {
        let (start, depth) = (self.at, self.depth);
        let mut term = self.primary()?;
        loop {
            let is_named = matches!(
                *term.kind,
                TermKind::Name(_) | TermKind::InPackage(..) | TermKind::Field(..)
            );
            let kind = if self.is_at("[") && !self.is_at_repetition() {
                self.within("[", |it| it.subscript(term), "]")?
            } else if self.eat(".") {
                TermKind::Field(term, self.name()?)
            } else if self.is_at("(") && is_named {
                TermKind::Call(term, self.arguments()?)
            } else if self.eat("'") {
                TermKind::Cast(
                    term,
                    if self.is_at("{") {
                        self.pattern()?
                    } else {
                        self.within("(", Self::term, ")")?
                    },
                )
            } else {
                self.depth = depth;
                return Ok(term);
            };
            self.deepen()?;
            term = Term::new(kind, self.since(start));
        }
    }

    fn subscript(&mut self, owner: Term) -> Result<TermKind> {
        let first = self.term()?;
        let slicing = match self.eat_any(&[":", "+:", "-:"]) {
            None => return Ok(TermKind::Index(owner, first)),
            Some(":") => Slicing::Ends,
            Some("+:") => Slicing::Upwards,
            Some(_) => Slicing::Downwards,
        };
        Ok(TermKind::Slice(owner, slicing, first, self.term()?))
    }

    /// A name, a number or something in brackets, with no selection after it.
    pub(super) fn primary(&mut self) -> Result<Term> {
        let (start, token) = (self.at, self.peek(0).ok_or_else(|| self.expected("a value"))?);
        let kind = match token.kind {
            Kind::Decimal | Kind::Real | Kind::Based | Kind::Fill | Kind::Text => self.literal()?,
            _ if token.is("$unit") || token.is_name() && self.is_ahead(1, &["::"]) => {
                let package = Name { text: self.advance()?.text.clone(), span: token.span };
                self.expect("::")?;
                TermKind::InPackage(package, self.name()?)
            }
            Kind::System => self.system_call()?,
            _ if self.is_at_type_keyword() => TermKind::Type(self.data_type()?),
            Kind::Word | Kind::Escaped => TermKind::Name(self.name()?),
            // The same parentheses serve a sequence or a property.
            _ if token.is("(") => return self.within("(", Self::property, ")"),
            _ if token.is("{") && self.is_ahead(1, &["<<", ">>"]) => {
                self.skip_brackets()?;
                TermKind::Refused("a streaming operator".into())
            }
            _ if token.is("{") => self.within("{", Self::braced, "}")?,
            _ if token.is("'") && self.is_ahead(1, &["{"]) => {
                self.at += 1;
                return self.pattern();
            }
            _ => return Err(self.expected("a value")),
        };
        Ok(Term::new(kind, self.since(start)))
    }

    fn system_call(&mut self) -> Result<TermKind> {
        let (start, token) = (self.at, self.advance()?);
        let arguments = if self.is_at("(") { self.arguments()? } else { Vec::new() };
        let mut edits = self.text.edits.borrow_mut();
        match &*token.text {
            name if FORMAL_FUNCTIONS.contains(&name) => edits.replace(start..self.at, "1'bx"),
            "$global_clock" => edits.replace(start..self.at, "hence_testbench.global_clock"),
            "$sampled" => edits.replace(start..start + 1, ""),
            _ => {}
        }
        Ok(TermKind::System(Name { text: token.text.clone(), span: token.span }, arguments))
    }

    fn braced(&mut self) -> Result<TermKind> {
        let mut parts = self.list(Self::term)?;
        Ok(match parts.len() {
            1 if self.is_at("{") => TermKind::Replication(parts.remove(0), self.selection()?),
            _ => TermKind::Concatenation(parts),
        })
    }

    fn pattern(&mut self) -> Result<Term> {
        let start = self.at - 1;
        let element = |this: &mut Self| {
            let first = this.term()?;
            Ok(match this.after(":", Self::term)? {
                Some(value) => (Some(first), value),
                None => (None, first),
            })
        };
        let read = |this: &mut Self| {
            let mut elements = this.list(element)?;
            Ok(match elements[..] {
                [(None, _)] if this.is_at("{") => {
                    let at = this.at;
                    let repeated =
                        TermKind::Pattern(this.within("{", |it| it.list(element), "}")?);
                    TermKind::Replication(elements.remove(0).1, Term::new(repeated, this.since(at)))
                }
                _ => TermKind::Pattern(elements),
            })
        };
        Ok(Term::new(self.within("{", read, "}")?, self.since(start)))
    }

    /// In parentheses. `.*` is an argument with the name `*`, and `.name` stands for `.name(name)`.
    pub(super) fn arguments(&mut self) -> Result<Vec<Argument>> {
        let value =
            |this: &mut Self| (!this.is_ahead(0, &[",", ")"])).then(|| this.property()).transpose();
        let argument = |this: &mut Self| {
            let start = this.at;
            let (name, value) = if this.eat(".*") {
                (Some(Name { text: "*".into(), span: this.since(start) }), None)
            } else if let Some(name) = this.after(".", Self::name)? {
                let value = if this.is_at("(") {
                    this.within("(", value, ")")?
                } else {
                    Some(Term::named(&name))
                };
                (Some(name), value)
            } else {
                (None, value(this)?)
            };
            Ok(Argument { name, value, span: this.since(start) })
        };
        self.within("(", |it| if it.is_at(")") { Ok(Vec::new()) } else { it.list(argument) }, ")")
    }

    fn is_at_repetition(&self) -> bool {
        let is_plus = self.is_ahead(1, &["+"])
            && self.peek(2).is_some_and(|it| it.is("]") && it.gap == Gap::None);
        is_plus || self.is_ahead(1, &["*", "=", "->"])
    }
}

pub(super) fn unary(operator: Unary, operand: Term, span: Span) -> Term {
    Term::new(TermKind::Unary(operator, operand), span)
}

/// In terms of the fewest operators.
pub(super) fn binary(operator: &str, left: Term, right: Term, span: Span) -> Term {
    let not = |term| unary(Unary::Not, term, span);
    let operator = match operator {
        ">" => return binary("<", right, left, span),
        ">=" => return not(binary("<", left, right, span)),
        "<=" => return not(binary("<", right, left, span)),
        "!=" | "!==" | "!=?" => return not(binary(&operator.replace('!', "="), left, right, span)),
        "~^" | "^~" => return unary(Unary::Invert, binary("^", left, right, span), span),
        "->" => return binary("||", not(left), right, span),
        "<->" => return binary("==", not(left), not(right), span),
        "+" => Binary::Add,
        "-" => Binary::Subtract,
        "*" => Binary::Multiply,
        "/" => Binary::Divide,
        "%" => Binary::Remainder,
        "**" => Binary::Power,
        "&" => Binary::BitAnd,
        "|" => Binary::BitOr,
        "^" => Binary::BitXor,
        "<<" | "<<<" => Binary::ShiftLeft,
        ">>" => Binary::ShiftRight,
        ">>>" => Binary::SignedShiftRight,
        "<" => Binary::Less,
        "==" => Binary::Equal,
        "===" => Binary::Identical,
        "==?" => Binary::Matches,
        "&&" => Binary::And,
        "||" => Binary::Or,
        other => unreachable!("`{other}` is no operator"),
    };
    Term::new(TermKind::Binary(operator, left, right), span)
}
