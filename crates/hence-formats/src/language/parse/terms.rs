//! Expressions and formulas, by precedence climbing.

use hence_logic::fol::{IBig, RBig, Tense, UBig};
use hence_logic::{Diagnostic, Extreme, Infix, Paths, Prefix, Span};

use super::Parser;
use crate::language::lexer::{self, Kind};
use crate::language::syntax::{Binary, Bound, Modality, Name, Term, TermKind, Window};
use crate::language::{Result, limits};

/// Loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Any,
    LeadsTo,
    Iff,
    Implies,
    Or,
    And,
    Until,
    Comparison,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
}

enum Operator {
    LeadsTo,
    Junction,
    Temporal(Infix),
    Binary(Binary),
    Is,
}

impl Parser<'_> {
    pub(super) fn term(&mut self) -> Result<Term> {
        self.tighter_than(Level::Any)
    }

    /// An end of a range.
    pub(super) fn sum(&mut self) -> Result<Term> {
        self.tighter_than(Level::Shift)
    }

    /// A name, with indices and fields.
    pub(super) fn target(&mut self) -> Result<Term> {
        self.nested(|parser| {
            let name = parser.name()?;
            parser.suffixes(parser.finish(name.span, TermKind::Name(name)))
        })
    }

    fn finish(&self, start: Span, kind: TermKind) -> Term {
        Term { kind: Box::new(kind), span: self.since(start) }
    }

    fn is_short_spelling(&self, text: &str) -> bool {
        self.is_name.is_some_and(|is_name| !is_name(text))
    }

    fn operator(&self) -> Option<(Operator, Level)> {
        let binary = |operator, level| (Operator::Binary(operator), level);
        let temporal = |operator| (Operator::Temporal(operator), Level::Until);
        let strictly = self.at("strictly");
        Some(match self.ahead(strictly.into()).text {
            "until" => temporal(Infix::Until),
            "unless" => temporal(Infix::WeakUntil),
            "releases" => temporal(Infix::Release),
            "since" => temporal(Infix::Since),
            "backto" => temporal(Infix::BackTo),
            _ if strictly => return None,
            "U" if self.is_name.is_some() => temporal(Infix::Until),
            "W" if self.is_name.is_some() => temporal(Infix::WeakUntil),
            "R" if self.is_name.is_some() => temporal(Infix::Release),
            "~>" => (Operator::LeadsTo, Level::LeadsTo),
            "<->" => binary(Binary::Iff, Level::Iff),
            "->" => binary(Binary::Implies, Level::Implies),
            "||" => (Operator::Junction, Level::Or),
            "&&" => (Operator::Junction, Level::And),
            "==" => binary(Binary::Equal, Level::Comparison),
            "!=" => binary(Binary::Unequal, Level::Comparison),
            "<" => binary(Binary::Less, Level::Comparison),
            "<=" => binary(Binary::AtMost, Level::Comparison),
            ">" => binary(Binary::Greater, Level::Comparison),
            ">=" => binary(Binary::AtLeast, Level::Comparison),
            "in" => binary(Binary::In, Level::Comparison),
            "is" => (Operator::Is, Level::Comparison),
            "|" => binary(Binary::BitOr, Level::BitOr),
            "^" => binary(Binary::BitXor, Level::BitXor),
            "&" => binary(Binary::BitAnd, Level::BitAnd),
            "<<" => binary(Binary::ShiftLeft, Level::Shift),
            ">>" => binary(Binary::ShiftRight, Level::Shift),
            "+" => binary(Binary::Add, Level::Sum),
            "-" => binary(Binary::Subtract, Level::Sum),
            "++" => binary(Binary::Concatenate, Level::Sum),
            "*" => binary(Binary::Multiply, Level::Product),
            "/" => binary(Binary::Divide, Level::Product),
            "%" => binary(Binary::Modulo, Level::Product),
            _ => return None,
        })
    }

    fn tighter_than(&mut self, floor: Level) -> Result<Term> {
        self.nested(|parser| {
            let start = parser.peek().span;
            let mut left = parser.prefixed()?;
            while let Some((operator, level)) = parser.operator().filter(|found| found.1 > floor) {
                parser.deepen()?;
                let kind = parser.infixed(left, operator, level)?;
                left = parser.finish(start, kind);
                if level == Level::Comparison && parser.operator().is_some_and(|it| it.1 == level) {
                    let error = Diagnostic::at(parser.peek().span, "comparisons do not chain");
                    return Err(error.with_help("join them with `&&`, or use brackets"));
                }
            }
            Ok(left)
        })
    }

    fn infixed(&mut self, left: Term, operator: Operator, level: Level) -> Result<TermKind> {
        let strictly = self.eat("strictly");
        let spelling = self.advance().text;
        Ok(match operator {
            Operator::LeadsTo => TermKind::LeadsTo(left, self.term()?),
            Operator::Junction => {
                let mut parts = self.separated(spelling, |parser| parser.tighter_than(level))?;
                parts.insert(0, left);
                if level == Level::And { TermKind::And(parts) } else { TermKind::Or(parts) }
            }
            Operator::Temporal(operator) => {
                let window = self.window(strictly)?;
                TermKind::Infix(operator, window, left, self.tighter_than(Level::And)?)
            }
            Operator::Is => TermKind::Is(left, self.name()?),
            Operator::Binary(operator) => {
                let floor = if operator == Binary::Implies { Level::Iff } else { level };
                let right = self.tighter_than(floor)?;
                if operator == Binary::In && self.eat("..") {
                    return Ok(TermKind::Within(left, right, self.sum()?));
                }
                TermKind::Binary(operator, left, right)
            }
        })
    }

    pub(super) fn window(&mut self, strictly: bool) -> Result<Window> {
        let mut window = Window { strictly, ..Window::default() };
        if !self.at("[") || self.ahead(1).text == "]" {
            return Ok(window);
        }
        self.advance();
        let relation = ["<", "<=", ">", ">=", "=="].into_iter().find(|relation| self.eat(relation));
        let is_included = !matches!(relation, Some("<" | ">"));
        let bound = Some(Bound { distance: self.term()?, is_included });
        match relation {
            Some("<" | "<=") => {
                window.to = bound;
                window.times = self.after(",", |parser| parser.closed("times", Self::term))?;
            }
            Some("==") => (window.to, window.is_point) = (bound, true),
            Some(_) => window.from = bound,
            None => {
                self.expect(",")?;
                (window.from, window.to) =
                    (bound, Some(Bound { distance: self.term()?, is_included }));
            }
        }
        self.expect("]")?;
        Ok(window)
    }

    fn temporal_prefix(&mut self) -> Option<Prefix> {
        let operator = match self.peek().text {
            "always" => Prefix::Always,
            "eventually" => Prefix::Eventually,
            "next" => Prefix::Next,
            "historically" => Prefix::Historically,
            "once" => Prefix::Once,
            "previously" => Prefix::Previously,
            other if !self.is_short_spelling(other) => return None,
            "G" => Prefix::Always,
            "F" | "<>" => Prefix::Eventually,
            "X" => Prefix::Next,
            "[" if self.ahead(1).text == "]" && !self.follows_comparison() => {
                self.advance();
                Prefix::Always
            }
            _ => return None,
        };
        self.advance();
        Some(operator)
    }

    /// There `[]` is the empty sequence.
    fn follows_comparison(&self) -> bool {
        self.position > 0 && ["==", "!="].contains(&self.tokens[self.position - 1].text)
    }

    /// With how far its operand reaches. Its words are names anywhere else.
    fn modality(&mut self) -> Result<Option<(Modality, Level)>> {
        let found = match [0, 1, 2].map(|distance| self.ahead(distance).text) {
            ["on", "all", "paths"] => (Modality::Paths(Paths::All), Level::And),
            ["on", "some", "path"] => (Modality::Paths(Paths::Some), Level::And),
            ["on", "all", "steps"] => (Modality::Steps(Paths::All), Level::Until),
            ["on", "some", "step"] => (Modality::Steps(Paths::Some), Level::Until),
            [word @ ("least" | "greatest"), _, "::"] if self.is_word(1) => {
                let extreme = if word == "least" { Extreme::Least } else { Extreme::Greatest };
                self.advance();
                let name = self.closed("::", Self::name)?;
                return Ok(Some((Modality::Fixpoint(extreme, name), Level::Any)));
            }
            _ => return Ok(None),
        };
        self.position += 2;
        self.advance();
        Ok(Some(found))
    }

    fn prefixed(&mut self) -> Result<Term> {
        let start = self.peek().span;
        let strictly = self.eat("strictly");
        let kind = if let Some(operator) = self.temporal_prefix() {
            let is_one_step = matches!(operator, Prefix::Next | Prefix::Previously);
            if is_one_step && strictly {
                return Err(Diagnostic::at(self.since(start), "this operator is strict already"));
            }
            let window = self.window(strictly)?;
            if let Some(times) = window.times.as_ref().filter(|_| is_one_step) {
                return Err(Diagnostic::at(times.span, "only `eventually` and `once` can count"));
            }
            TermKind::Prefix(operator, window, self.tighter_than(Level::Until)?)
        } else if strictly {
            return Err(self.expected("a temporal operator"));
        } else if self.at("immediately") && ["after", "before"].contains(&self.ahead(1).text) {
            self.advance();
            let tense = if self.advance().text == "after" { Tense::Future } else { Tense::Past };
            TermKind::Immediately(tense, self.tighter_than(Level::Until)?)
        } else if let Some((modality, floor)) = self.modality()? {
            TermKind::Modal(modality, self.tighter_than(floor)?)
        } else if self.eat("!") {
            TermKind::Not(self.tighter_than(Level::Until)?)
        } else if self.eat("-") {
            TermKind::Negate(self.tighter_than(Level::Product)?)
        } else if self.eat("~") {
            TermKind::Complement(self.tighter_than(Level::Product)?)
        } else if self.eat("if") {
            let condition = self.closed("then", Self::term)?;
            TermKind::If(condition, self.closed("else", Self::term)?, self.term()?)
        } else if self.eat("let") {
            let definitions = self.closed("::", |it| it.separated(",", Self::definition))?;
            TermKind::Let(definitions, self.term()?)
        } else if self.at("forall") || self.at("exists") {
            let universal = self.advance().text == "forall";
            let binders = self.closed("::", |parser| parser.separated(",", Self::binder))?;
            TermKind::Quantified { universal, binders, body: self.term()? }
        } else {
            let primary = match self.after("(", |parser| parser.closed(")", Self::term))? {
                Some(inner) => *inner.kind,
                None => self.primary()?,
            };
            return self.suffixes(self.finish(start, primary));
        };
        Ok(self.finish(start, kind))
    }

    pub(super) fn definition(&mut self) -> Result<(Name, Term)> {
        Ok((self.closed("=", Self::name)?, self.term()?))
    }

    fn primary(&mut self) -> Result<TermKind> {
        let token = self.peek();
        if token.kind == Kind::Number {
            return number(self.advance().text, token.span);
        } else if self.is_word(0) && !lexer::is_reserved(token.text) {
            let name = self.name()?;
            return Ok(match self.after("(", |parser| parser.list(")", Self::term))? {
                Some(arguments) => TermKind::Call(name, arguments),
                None => TermKind::Name(name),
            });
        } else if !["true", "false", "bits", "[", "{"].contains(&token.text) {
            return Err(self.expected("an expression"));
        }
        self.advance();
        Ok(match (token.text, self.ahead(1).text) {
            ("true" | "false", _) => TermKind::Bool(token.text == "true"),
            ("bits", _) => {
                self.expect("[")?;
                let width = self.closed("]", Self::term)?;
                self.expect("(")?;
                TermKind::ToBits(width, self.closed(")", Self::term)?)
            }
            (open, ":") if self.is_word(0) => {
                let (name, ty) = (self.closed(":", Self::name)?, self.closed("::", Self::ty)?);
                let body = self.closed(if open == "[" { "]" } else { "}" }, Self::term)?;
                TermKind::Comprehension { is_set: open == "{", name, ty, body }
            }
            ("[", _) => TermKind::List(self.list("]", Self::term)?),
            (_, "=") => TermKind::Record(self.list("}", Self::definition)?),
            _ => TermKind::Set(self.list("}", Self::term)?),
        })
    }

    fn suffixes(&mut self, mut term: Term) -> Result<Term> {
        let start = term.span;
        loop {
            let kind = if self.eat("'") {
                TermKind::Prime(term)
            } else if self.eat(".") {
                TermKind::Field(term, self.word()?)
            } else if self.eat("@") {
                let several = self.after("(", |parser| {
                    parser.closed(")", |parser| parser.separated("|", Self::word))
                })?;
                TermKind::At(term, several.map_or_else(|| self.word().map(|it| vec![it]), Ok)?)
            } else if self.eat("[") {
                let key = self.term()?;
                match self.closed("]", |parser| parser.after(":=", Self::term))? {
                    Some(value) => TermKind::Update(term, key, value),
                    None => TermKind::Index(term, key),
                }
            } else {
                return Ok(term);
            };
            self.deepen()?;
            term = self.finish(start, kind);
        }
    }
}

pub fn number(text: &str, span: Span) -> Result<TermKind> {
    limits::DIGITS.check(text.len(), span)?;
    let digits = text.replace('_', "");
    let kind = match digits.split_once('.') {
        Some((whole, fraction)) => format!("{whole}{fraction}")
            .parse::<IBig>()
            .map(|all| TermKind::Real(RBig::from_parts(all, UBig::from(10u8).pow(fraction.len())))),
        None => IBig::from_str_with_radix_prefix(&digits).map(|it| TermKind::Integer(it.0.into())),
    };
    kind.map_err(|_| Diagnostic::at(span, "this is not a number"))
}
