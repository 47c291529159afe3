//! Expressions, with the operators of LTL and CTL, by precedence climbing.

use hence_logic::{Diagnostic, Span};

use super::{Parser, is_reserved, literals};
use crate::smv::lexer::Kind as Token;
use crate::smv::syntax::{Bounds, FUNCTIONS, Kind, Node};
use crate::smv::{Result, limits};

/// Of `in` and `union` in PSL.
pub const MEMBERSHIP: u8 = 5;
pub const CONDITIONAL: u8 = 6;
const RELATION: u8 = 14;
pub const SHIFT: u8 = 18;

fn is_built_in(name: &str) -> bool {
    matches!(name, "count" | "init") || FUNCTIONS.iter().any(|it| it.0 == name)
}

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Result<Node<'a>> {
        self.up_to("", |it| it.binary(0))
    }

    pub(super) fn between(&mut self, open: &str, close: &str) -> Result<Node<'a>> {
        self.expect(open)?;
        let node = self.expression()?;
        self.expect(close).map(|()| node)
    }

    pub(super) fn pair(&mut self, open: &str, middle: &str, close: &str) -> Result<[Node<'a>; 2]> {
        let pair = [self.between(open, middle)?, self.expression()?];
        self.expect(close).map(|()| pair)
    }

    pub(super) fn node(&self, kind: Kind<'a>, start: Span) -> Node<'a> {
        Node::new(kind, self.since(start))
    }

    /// How tightly the next token binds, if it is an infix operator.
    fn precedence(&self) -> Option<u8> {
        Some(match (self.peek().text, self.is_psl) {
            ("->", _) | ("<->", true) => 1,
            ("<->", false) => 2,
            ("before" | "before_", true) => 3,
            ("until" | "until_" | "abort", true) => 4,
            // The PSL of NuSMV has no sets in braces, so with one they can bind as usual.
            ("in" | "union", true) if self.ahead(1).text != "{" => MEMBERSHIP,
            ("?", _) => CONDITIONAL,
            ("||", true) => 7,
            ("&&", true) => 8,
            ("|", _) | ("xor" | "xnor", false) => 9,
            ("xor" | "xnor" | "^", true) => 10,
            ("&", _) => 11,
            ("U" | "V" | "S" | "T", false) if self.terminator != "U" => 12,
            ("=" | "==" | "!=", true) => 13,
            ("=" | "!=" | "<" | "<=" | ">" | ">=", _) => RELATION,
            ("in", _) => 15,
            ("union", _) => 16,
            ("..", _) => 17,
            ("<<" | ">>", _) => SHIFT,
            ("+" | "-", _) => 19,
            ("*", _) if self.terminator == "*" => return None,
            ("*" | "/" | "mod", _) | ("::", true) => 20,
            ("::", false) => 21,
            _ => return None,
        })
    }

    /// An expression whose infix operators bind at least as tightly as `least`.
    pub(super) fn binary(&mut self, least: u8) -> Result<Node<'a>> {
        self.nested(|it| {
            let start = it.peek().span;
            let mut left = it.unary()?;
            while let Some(level) = it.precedence().filter(|&level| level >= least) {
                limits::NESTING.check(left.height, start)?;
                let kind = it.infix(left, level)?;
                left = it.node(kind, start);
            }
            Ok(left)
        })
    }

    fn infix(&mut self, left: Node<'a>, level: u8) -> Result<Kind<'a>> {
        let token = self.advance();
        Ok(match token.text {
            "&" | "&&" | "|" | "||" => {
                let mut parts = vec![left, self.binary(level + 1)?];
                while self.eat(token.text) {
                    parts.push(self.binary(level + 1)?);
                }
                Kind::Operator(&token.text[..1], parts)
            }
            "?" => {
                let then = self.expression()?;
                self.expect(":")?;
                let otherwise = Node::new(Kind::Bool(true), token.span);
                Kind::Operator("case", vec![left, then, otherwise, self.binary(level)?])
            }
            "U" | "S" if self.sees("[") => {
                Kind::Windowed(token.text, self.window()?, vec![left, self.binary(level + 1)?])
            }
            "U" | "V" | "S" | "T" => {
                Kind::Temporal(token.text, None, vec![left, self.binary(level + 1)?])
            }
            "before" | "before_" | "until" | "until_" | "abort" => {
                self.psl_infix(token, left, level)?
            }
            "->" if !self.is_psl => Kind::Operator("->", vec![left, self.binary(level)?]),
            "==" => Kind::Operator("=", vec![left, self.binary(level + 1)?]),
            "^" => Kind::Operator("xor", vec![left, self.binary(level + 1)?]),
            operator => Kind::Operator(operator, vec![left, self.binary(level + 1)?]),
        })
    }

    fn unary(&mut self) -> Result<Node<'a>> {
        let token = self.peek();
        if self.is_psl
            && let Some(kind) = self.psl_prefix()?
        {
            return Ok(self.node(kind, token.span));
        }
        let kind = match token.text {
            "!" | "-" | "+" => {
                self.advance();
                match (token.text, self.nested(Self::unary)?) {
                    ("-", Node { kind: Kind::Integer(value), .. }) => Kind::Integer(-value),
                    (operator, operand) => Kind::Operator(operator, vec![operand]),
                }
            }
            "X" | "Y" | "Z" | "G" | "F" | "H" | "O" | "AX" | "AF" | "AG" | "EX" | "EF" | "EG"
            | "ABF" | "ABG" | "EBF" | "EBG" | "A" | "E" => self.temporal()?,
            _ => return self.primary().and_then(|node| self.suffixes(node)),
        };
        Ok(self.node(kind, token.span))
    }

    fn temporal(&mut self) -> Result<Kind<'a>> {
        let operator = self.advance().text;
        let bounds = match operator {
            "A" | "E" => {
                self.expect("[")?;
                let left = self.up_to("U", |it| it.binary(0))?;
                let bounds = match self.eat("BU") {
                    true => Some(self.bounds()?),
                    false => self.expect("U").map(|()| None)?,
                };
                let operands = vec![left, self.expression()?];
                self.expect("]")?;
                let operator = if operator == "A" { "AU" } else { "EU" };
                return Ok(Kind::Temporal(operator, bounds, operands));
            }
            "ABF" | "ABG" | "EBF" | "EBG" => Some(self.bounds()?),
            "G" | "F" | "H" | "O" if self.sees("[") => {
                return Ok(Kind::Windowed(operator, self.window()?, vec![self.binary(RELATION)?]));
            }
            _ => None,
        };
        let least = if self.is_psl { MEMBERSHIP } else { RELATION };
        Ok(Kind::Temporal(operator, bounds, vec![self.binary(least)?]))
    }

    /// The ends in `[first, last]`, or the one in `[first, +oo)`.
    fn window(&mut self) -> Result<Vec<Node<'a>>> {
        let first = self.between("[", ",")?;
        if self.ahead(1).text == "oo" && self.eat("+") {
            self.advance();
            return self.expect(")").map(|()| vec![first]);
        }
        let last = self.expression()?;
        self.expect("]").map(|()| vec![first, last])
    }

    fn bounds(&mut self) -> Result<Bounds> {
        let (start, first) = (self.peek().span, self.steps()?);
        self.expect("..")?;
        let last = self.steps()?;
        self.ordered(first, last, start)
    }

    pub(super) fn ordered(&self, first: u64, last: u64, start: Span) -> Result<Bounds> {
        let complaint = || Diagnostic::at(self.since(start), "this range is empty");
        if first <= last { Ok(Bounds { first, last }) } else { Err(complaint()) }
    }

    pub(super) fn steps(&mut self) -> Result<u64> {
        self.eat("+");
        let steps = self.peek().text.parse().map_err(|_| self.expected("a number of steps"))?;
        self.advance();
        Ok(steps)
    }

    fn primary(&mut self) -> Result<Node<'a>> {
        let token = self.peek();
        let is_value = matches!(token.text, "TRUE" | "FALSE" | "case" | "(" | "{" | "[")
            || !matches!(token.kind, Token::Punctuation | Token::End) && !is_reserved(token.text);
        if !is_value {
            return Err(self.expected("an expression"));
        }
        self.advance();
        let kind = match (token.kind, token.text) {
            (Token::Integer, digits) => Kind::Integer(literals::integer(digits)),
            (Token::Real, _) => Kind::Real(literals::real(token)?),
            (Token::Word, _) => literals::word(token)?,
            (_, "TRUE" | "FALSE") => Kind::Bool(token.text == "TRUE"),
            (_, "(") => {
                let inner = self.expression()?;
                self.expect(")")?;
                return Ok(Node { span: self.since(token.span), ..inner });
            }
            (_, "{") => Kind::Operator("{}", self.list("}", Self::expression)?),
            (_, "[") => Kind::Operator("[]", self.list("]", Self::expression)?),
            (_, "case") => Kind::Operator("case", self.branches()?),
            (_, "CONSTARRAY") if self.eat("(") => {
                let type_ = self.type_()?;
                Kind::ConstantArray((type_, self.between(",", ")")?).into())
            }
            (_, sign @ ("signed" | "unsigned")) if self.eat("word") => {
                let width = self.between("[", "]")?;
                let function = if sign == "signed" { "signed word" } else { "unsigned word" };
                Kind::Call(function, vec![self.between("(", ")")?, width])
            }
            (_, "select") if self.is_psl && self.eat("(") => {
                let word = self.expression()?;
                let [high, low] = self.pair(",", ",", ")")?;
                Kind::Operator("[:]", vec![word, high, low])
            }
            (_, function) if is_built_in(function) && self.eat("(") => {
                Kind::Call(function, self.list(")", Self::expression)?)
            }
            (_, name) => Kind::Name(name),
        };
        Ok(self.node(kind, token.span))
    }

    fn branches(&mut self) -> Result<Vec<Node<'a>>> {
        let mut parts = Vec::new();
        while parts.is_empty() || !self.eat("esac") {
            if !parts.is_empty() && (self.sees_section() || self.sees(";")) {
                return Err(self.expected("`esac`"));
            }
            parts.push(self.expression()?);
            parts.push(self.between(":", ";")?);
        }
        Ok(parts)
    }

    /// Members, indices, arguments and selections of bits.
    pub(super) fn suffixes(&mut self, mut node: Node<'a>) -> Result<Node<'a>> {
        loop {
            let (start, height) = (node.span, node.height);
            let kind = if self.eat(".") {
                let is_number = self.peek().kind == Token::Integer;
                let member = if is_number { self.advance().text } else { self.name()?.text };
                Kind::Member(node.into(), member)
            } else if !self.sees_repetition() && self.eat("[") {
                let index = self.expression()?;
                let kind = match self.eat(":") {
                    true => Kind::Operator("[:]", vec![node, index, self.expression()?]),
                    false => Kind::Index([node, index].into()),
                };
                self.expect("]").map(|()| kind)?
            } else if node.is_path() && self.eat("(") {
                let arguments = self.list(")", Self::expression)?;
                Kind::Apply([node].into_iter().chain(arguments).collect())
            } else {
                return Ok(node);
            };
            limits::NESTING.check(height, start)?;
            node = self.node(kind, start);
        }
    }
}
