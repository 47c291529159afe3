//! Expressions and formulas, by precedence climbing.

use std::rc::Rc;

use hence_logic::{Arithmetic, Infix, Prefix};

use super::{Class, Cursor, Logic};
use crate::timed::syntax::{Expr, Junction, Kind, Operator, Relation};
use crate::timed::{Dialect, Result, error};

// How tightly operators bind.
const IMPLICATION: u8 = 2;
const ASSIGNMENT: u8 = 3;
const UNTIL: u8 = 7;
const EQUALITY: u8 = 11;
const ORDER: u8 = 12;
const UNARY: u8 = 18;

#[derive(Clone, Copy)]
enum Joint {
    Assign(Option<Arithmetic>),
    Conditional,
    Junction(Junction),
    Imply,
    Xor,
    LeadsTo,
    Binary(Operator),
    Infix(Infix),
}

fn arithmetic(word: &str) -> Option<(u8, Arithmetic)> {
    Some(match word {
        "|" => (8, Arithmetic::BitOr),
        "^" => (9, Arithmetic::BitXor),
        "&" => (10, Arithmetic::BitAnd),
        "<<" => (14, Arithmetic::ShiftLeft),
        ">>" => (14, Arithmetic::ShiftRight),
        "+" => (15, Arithmetic::Add),
        "-" => (15, Arithmetic::Subtract),
        "*" => (16, Arithmetic::Multiply),
        "/" => (16, Arithmetic::Quotient),
        "%" => (16, Arithmetic::Remainder),
        _ => return None,
    })
}

impl Cursor<'_> {
    pub fn expression(&mut self) -> Result<Expr> {
        self.above(0)
    }

    /// An expression with no infix operator outside brackets.
    pub fn operand(&mut self) -> Result<Expr> {
        self.above(UNARY)
    }

    pub fn arguments(&mut self) -> Result<Vec<Expr>> {
        if self.eat_all(&["(", ")"]) {
            return Ok(Vec::new());
        }
        self.between(["(", ")"], |cursor| cursor.list(Self::expression))
    }

    fn joint(&self) -> Option<(u8, Joint)> {
        let relation = |level, relation| (level, Joint::Binary(Operator::Relation(relation)));
        let (is_formula, is_temporal) = (self.logic >= Logic::State, self.logic == Logic::Temporal);
        Some(match self.peek(0) {
            "~>" | "-->" if is_temporal => (0, Joint::LeadsTo),
            "<->" if is_formula => (1, Joint::Infix(Infix::Iff)),
            "->" if is_formula => (IMPLICATION, Joint::Imply),
            "=" | ":=" => (ASSIGNMENT, Joint::Assign(None)),
            "?" => (4, Joint::Conditional),
            "||" | "or" => (5, Joint::Junction(Junction::Any)),
            "imply" => (5, Joint::Imply),
            "xor" => (5, Joint::Xor),
            "&&" | "and" => (6, Joint::Junction(Junction::All)),
            "U" | "until" if is_temporal => (UNTIL, Joint::Infix(Infix::Until)),
            "W" | "unless" if is_temporal => (UNTIL, Joint::Infix(Infix::WeakUntil)),
            "R" | "releases" if is_temporal => (UNTIL, Joint::Infix(Infix::Release)),
            "==" => relation(EQUALITY, Relation::Equal),
            "!=" => relation(EQUALITY, Relation::Unequal),
            "<" => relation(ORDER, Relation::Less),
            "<=" | "=<" => relation(ORDER, Relation::AtMost),
            ">=" | "=>" => relation(ORDER, Relation::AtLeast),
            ">" => relation(ORDER, Relation::Greater),
            "<?" => (13, Joint::Binary(Operator::Minimum)),
            ">?" => (13, Joint::Binary(Operator::Maximum)),
            "**" => (17, Joint::Binary(Operator::Power)),
            word => match word.strip_suffix('=') {
                Some(word) => (ASSIGNMENT, Joint::Assign(Some(arithmetic(word)?.1))),
                None => {
                    let (level, op) = arithmetic(word)?;
                    (level, Joint::Binary(Operator::Arithmetic(op)))
                }
            },
        })
    }

    fn above(&mut self, least: u8) -> Result<Expr> {
        self.nested(|cursor| {
            let start = cursor.span();
            let mut left = cursor.prefixed()?;
            while let Some((level, joint)) = cursor.joint().filter(|&(level, _)| level >= least) {
                // Version 3 spells `>=` so, and other tools an implication.
                if cursor.peek(0) == "=>"
                    && !cursor.peek(1).starts_with(|it: char| it.is_ascii_digit())
                {
                    return error(cursor.span(), "`=>` is ambiguous: write `>=` or `imply`");
                }
                cursor.advance();
                let is_bare = left.span.start == start.start;
                let mut kind = cursor.joined(left, level, joint)?;
                if cursor.dialect == Dialect::TChecker && level == ORDER && is_bare {
                    kind = unchained(kind);
                }
                left = Expr { kind, span: cursor.since(start) };
            }
            Ok(left)
        })
    }

    fn joined(&mut self, left: Expr, level: u8, joint: Joint) -> Result<Kind> {
        if !matches!((joint, &left.kind), (Joint::Junction(a), Kind::Junction(b, _)) if a == *b) {
            self.deepen()?;
        }
        let groups_right = level <= ASSIGNMENT || level == UNTIL;
        let is_conditional = matches!(joint, Joint::Conditional);
        let right = self.above(if is_conditional { 0 } else { level + u8::from(!groups_right) })?;
        Ok(match joint {
            Joint::Assign(op) => Kind::Assign(op, Rc::new([left, right])),
            Joint::Conditional => {
                self.expect(":")?;
                Kind::Conditional(Rc::new([left, right, self.above(ASSIGNMENT)?]))
            }
            Joint::Junction(junction) => left.joined(junction, right).kind,
            Joint::Imply => left.negated().joined(Junction::Any, right).kind,
            Joint::Xor => Kind::Infix(Infix::Iff, Rc::new([left.negated(), right])),
            Joint::LeadsTo => left.leads_to(right).kind,
            Joint::Infix(op) => Kind::Infix(op, Rc::new([left, right])),
            Joint::Binary(op) => Kind::Binary(op, Rc::new([left, right])),
        })
    }

    fn prefixed(&mut self) -> Result<Expr> {
        let span = self.span();
        let is_uppaal = self.dialect == Dialect::Uppaal;
        let kind = if let Some(op) = self.temporal_prefix() {
            Kind::Prefix(op, self.above(UNTIL + 1)?.into())
        } else if self.eat("!") || is_uppaal && self.eat("not") {
            // In TChecker `!a == b` denies the comparison.
            Kind::Not(self.above(if is_uppaal { UNARY } else { EQUALITY })?.into())
        } else if self.eat_all(&["-", "2147483648"]) {
            Kind::Number(i32::MIN.into())
        } else if let Some(op) = self.sign(["+", "-"]) {
            let operands = [Expr::number(0, span), self.operand()?];
            Kind::Binary(Operator::Arithmetic(op), operands.into())
        } else if let Some(op) = self.sign(["++", "--"]) {
            Kind::Assign(Some(op), [self.operand()?, Expr::number(1, span)].into())
        } else if is_uppaal
            && let word @ ("forall" | "exists" | "sum") = self.peek(0)
            && (self.peek(1), self.peek(3)) == ("(", ":")
        {
            self.advance();
            let junction = if word == "forall" { Junction::All } else { Junction::Any };
            let binder = self.between(["(", ")"], Self::binder)?;
            let body = self.above(IMPLICATION)?;
            Kind::Quantified((word != "sum").then_some(junction), binder.into(), body.into())
        } else {
            return self.suffixed();
        };
        Ok(Expr { kind, span: self.since(span) })
    }

    fn sign(&mut self, [plus, minus]: [&str; 2]) -> Option<Arithmetic> {
        let signs = [(plus, Arithmetic::Add), (minus, Arithmetic::Subtract)];
        signs.into_iter().find(|(word, _)| self.eat(word)).map(|(_, op)| op)
    }

    fn temporal_prefix(&mut self) -> Option<Prefix> {
        if self.logic != Logic::Temporal {
            return None;
        }
        let op = match self.peek(0) {
            "[" => return self.eat_all(&["[", "]"]).then_some(Prefix::Always),
            "<>" => Prefix::Eventually,
            "G" | "always" if self.is_before_operand() => Prefix::Always,
            "F" | "eventually" if self.is_before_operand() => Prefix::Eventually,
            _ => return None,
        };
        self.advance();
        Some(op)
    }

    /// Tells the operator `F` from a variable or a process of that name.
    fn is_before_operand(&self) -> bool {
        match self.peek(1) {
            "!" | "<>" => true,
            "[" => self.peek(2) == "]",
            "(" => {
                let mut open = 0;
                let close = self.rest()[1..].iter().position(|token| {
                    open += i32::from(token.text == "(") - i32::from(token.text == ")");
                    open == 0
                });
                close.is_none_or(|close| self.peek(close + 2) != ".")
            }
            "and" | "or" | "imply" | "until" | "unless" | "releases" => false,
            _ => self.is(1, Class::Name) || self.is(1, Class::Integer),
        }
    }

    fn suffixed(&mut self) -> Result<Expr> {
        let start = self.span();
        let mut expr = self.primary()?;
        loop {
            let kind = if self.peek(0) == "[" {
                Kind::Index([expr, self.between(["[", "]"], Self::expression)?].into())
            } else if self.dialect == Dialect::TChecker {
                return Ok(expr);
            } else if self.peek(0) == "(" {
                Kind::Call(expr.into(), self.arguments()?)
            } else if self.eat(".") {
                Kind::Member(expr.into(), self.name()?)
            } else if self.eat("'") {
                Kind::Rate(expr.into())
            } else if let Some(op) = self.sign(["++", "--"]) {
                Kind::Step(op, expr.into())
            } else {
                return Ok(expr);
            };
            self.deepen()?;
            expr = Expr { kind, span: self.since(start) };
        }
    }

    fn primary(&mut self) -> Result<Expr> {
        let (word, span) = (self.peek(0), self.span());
        let kind = if self.dialect == Dialect::TChecker && self.eat_all(&["(", "if"]) {
            let mut part = |end| self.expression().and_then(|it| self.expect(end).map(|()| it));
            let parts = [part("then")?, part("else")?, part(")")?];
            return Ok(Expr { kind: Kind::Conditional(parts.into()), span: self.since(span) });
        } else if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        } else if self.is(0, Class::Integer) {
            let Ok(value) = word.parse::<i32>() else {
                return error(span, "this number does not fit in 32 bits");
            };
            Kind::Number(value.into())
        } else if self.is(0, Class::Real) && self.dialect == Dialect::Uppaal {
            Kind::Real
        } else if self.is(0, Class::Name) {
            Kind::Name(word.into())
        } else {
            return self.expected("an expression");
        };
        self.advance();
        Ok(Expr { kind, span })
    }
}

/// In TChecker `a < x < b` bounds `x` on both sides.
fn unchained(kind: Kind) -> Kind {
    if let Kind::Binary(op @ Operator::Relation(_), pair) = &kind
        && let [left, right] = &**pair
        && let Kind::Binary(Operator::Relation(_), inner) = &left.kind
    {
        let second = Kind::Binary(*op, [inner[1].clone(), right.clone()].into());
        return left.clone().joined(Junction::All, Expr { kind: second, span: right.span }).kind;
    }
    kind
}
