//! Expressions, by precedence climbing.

use hence_logic::{Arithmetic, Diagnostic, Infix, Interval};

use super::{Mode, Parser};
use crate::promela::syntax::{
    Binary, Expression, Field, Operation, Part, Probe, Question, Receive, Reference, Remote, Run,
    Unary,
};
use crate::promela::token::Kind;
use crate::promela::{Result, lexer, limits};

/// From the loosest to the tightest. Every operator groups to the left.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Lowest,
    Implication,
    Or,
    And,
    Until,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Order,
    Shift,
    Sum,
    Product,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    And,
    Or,
    Binary(Binary),
    Infix(Infix),
}

/// An operator that comes next, and how many tokens spell it.
pub struct Upcoming {
    pub operator: Operator,
    pub precedence: Precedence,
    pub tokens: usize,
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        self.tighter_than(Precedence::Lowest)
    }

    pub(super) fn tighter_than(&mut self, floor: Precedence) -> Result<Expression> {
        let start = self.position();
        let mut left = self.unary()?;
        while let Some(first) = self.operator().filter(|upcoming| upcoming.precedence > floor) {
            let right = self.right_operand(&first)?;
            let operation = match first.operator {
                Operator::Binary(operator) => Operation::Binary(operator, [left, right]),
                Operator::Infix(operator) => Operation::Infix(operator, [left, right]),
                Operator::And => Operation::And(self.chain(Operator::And, vec![left, right])?),
                Operator::Or => Operation::Or(self.chain(Operator::Or, vec![left, right])?),
            };
            left = self.node(start, operation)?;
        }
        Ok(left)
    }

    fn right_operand(&mut self, upcoming: &Upcoming) -> Result<Expression> {
        (0..upcoming.tokens).for_each(|_| self.advance());
        self.tighter_than(upcoming.precedence)
    }

    /// A chain of `&&` or `||` is one node, so that its length is no depth.
    fn chain(
        &mut self,
        operator: Operator,
        mut operands: Vec<Expression>,
    ) -> Result<Vec<Expression>> {
        while let Some(next) = self.operator().filter(|next| next.operator == operator) {
            operands.push(self.right_operand(&next)?);
        }
        Ok(operands)
    }

    fn operator(&self) -> Option<Upcoming> {
        use {Arithmetic::*, Precedence as Level};
        if let Some(upcoming) = self.formula_operator() {
            return Some(upcoming);
        }
        let arithmetic = |operator| Operator::Binary(Binary::Arithmetic(operator));
        let (operator, precedence) = match &*self.peek().text {
            "||" => (Operator::Or, Level::Or),
            "&&" => (Operator::And, Level::And),
            "|" => (arithmetic(BitOr), Level::BitOr),
            "^" => (arithmetic(BitXor), Level::BitXor),
            "&" => (arithmetic(BitAnd), Level::BitAnd),
            "==" => (Operator::Binary(Binary::Equal), Level::Equality),
            "!=" => (Operator::Binary(Binary::NotEqual), Level::Equality),
            "<" => (Operator::Binary(Binary::Less), Level::Order),
            "<=" => (Operator::Binary(Binary::AtMost), Level::Order),
            ">" => (Operator::Binary(Binary::Greater), Level::Order),
            ">=" => (Operator::Binary(Binary::AtLeast), Level::Order),
            "<<" => (arithmetic(ShiftLeft), Level::Shift),
            ">>" => (arithmetic(ShiftRight), Level::Shift),
            "+" => (arithmetic(Add), Level::Sum),
            "-" if !self.at_separating_line() => (arithmetic(Subtract), Level::Sum),
            "*" => (arithmetic(Multiply), Level::Product),
            "/" => (arithmetic(Quotient), Level::Product),
            "%" => (arithmetic(Remainder), Level::Product),
            _ => return None,
        };
        Some(Upcoming { operator, precedence, tokens: 1 })
    }

    /// The expression that was read since the position `start`.
    fn node(&self, start: usize, operation: Operation) -> Result<Expression> {
        let expression = Expression::new(operation, self.span_since(start));
        limits::NESTING.check(expression.depth, expression.span)?;
        Ok(expression)
    }

    pub(super) fn unary(&mut self) -> Result<Expression> {
        self.nested(|parser| {
            let start = parser.position();
            let operation = if let Some(operator) = parser.eat_temporal_prefix() {
                // `[] x == 1` can only mean `[] (x == 1)`.
                Operation::Prefix(operator, parser.tighter_than(Precedence::Until)?)
            } else if parser.eat("!") {
                Operation::Unary(Unary::Not, parser.unary()?)
            } else if parser.eat("!!") {
                let inner = Operation::Unary(Unary::Not, parser.unary()?);
                Operation::Unary(Unary::Not, parser.node(start, inner)?)
            } else if parser.eat("-") {
                Operation::Unary(Unary::Negate, parser.unary()?)
            } else if parser.eat("~") {
                Operation::Unary(Unary::Complement, parser.unary()?)
            } else if parser.at("(") {
                return parser.enclosed("(", ")", Self::parenthesised);
            } else {
                parser.primary()?
            };
            parser.node(start, operation)
        })
    }

    fn parenthesised(&mut self) -> Result<Expression> {
        let start = self.position();
        let inner = self.expression()?;
        let [condition, then] = match *inner.kind {
            // In a formula the arrow has been taken for an implication.
            Operation::Infix(Infix::Implies, pair) if self.at(":") => pair,
            _ if self.eat("->") => [inner, self.expression()?],
            _ => return Ok(inner),
        };
        self.expect(":")?;
        let otherwise = self.expression()?;
        self.node(start, Operation::Conditional([condition, then, otherwise]))
    }

    fn primary(&mut self) -> Result<Operation> {
        let operation = match (self.peek().kind, &*self.peek().text) {
            (Kind::Number, _) => Operation::Number(self.number()?),
            (Kind::Character, text) => Operation::Number(lexer::character_value(text)),
            (_, "true" | "skip") => Operation::Number(1),
            (_, "false") => Operation::Number(0),
            (_, "timeout") => Operation::Timeout,
            (_, "np_") => Operation::NonProgress,
            (_, "len") => return self.probe(Probe::Length),
            (_, "empty") => return self.probe(Probe::Empty),
            (_, "nempty") => return self.probe(Probe::NotEmpty),
            (_, "full") => return self.probe(Probe::Full),
            (_, "nfull") => return self.probe(Probe::NotFull),
            (_, "enabled") => return self.question(Question::Enabled),
            (_, "pc_value") => return self.question(Question::Location),
            (_, "get_priority") => return self.question(Question::Priority),
            (_, "run") => return self.run(),
            _ if self.at_inline_call() => {
                let message = format!("inline {} is used as a value", self.peek().describe());
                return Err(Diagnostic::at(self.peek().span, message)
                    .with_help("call it as a statement, or as `x = name(..)`"));
            }
            _ if self.at_name() => return self.named(),
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(operation)
    }

    /// The value of the next token. Literals from 2^31 stand for the `int` with the same bits.
    fn number(&self) -> Result<i64> {
        let token = self.peek();
        let (radix, digits) =
            token.text.strip_prefix("0x").map_or((10, &*token.text), |hex| (16, hex));
        let problem = match u32::from_str_radix(digits, radix) {
            Ok(value) => return Ok(Interval::signed(32).wrap(value.into())),
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
                "does not fit in 32 bits"
            }
            Err(_) => "is not a number",
        };
        Err(Diagnostic::at(token.span, format!("{} {problem}", token.describe())))
    }

    fn probe(&mut self, probe: Probe) -> Result<Operation> {
        self.advance();
        Ok(Operation::Probe(probe, self.enclosed("(", ")", Self::reference)?))
    }

    fn question(&mut self, question: Question) -> Result<Operation> {
        self.advance();
        Ok(Operation::Ask(question, self.enclosed("(", ")", Self::expression)?))
    }

    fn run(&mut self) -> Result<Operation> {
        self.advance();
        let proctype = self.name("the name of a proctype")?;
        let arguments = self.arguments(Self::expression)?;
        Ok(Operation::Run(Run { proctype, arguments, priority: self.priority()? }))
    }

    pub(super) fn priority(&mut self) -> Result<Option<Expression>> {
        self.eat("priority").then(|| self.unary()).transpose()
    }

    /// A variable, a poll, or a remote reference.
    fn named(&mut self) -> Result<Operation> {
        let mut reference = self.reference()?;
        if (self.at("?") || self.at("??")) && self.ahead(1).is("[") {
            return Ok(Operation::Poll(self.receive(reference)?));
        }
        // In a process, a local variable before the `:` of a conditional may have the name of a
        // proctype further down.
        let is_proctype = |name: &str| {
            self.proctypes.get(name).is_some_and(|&reached| reached || self.mode != Mode::Process)
        };
        let remote = self.at("@") || self.at(":") && is_proctype(&reference.parts[0].name.text);
        if !remote || reference.parts.len() > 1 {
            return Ok(Operation::Reference(reference));
        }
        let Part { name: proctype, index: pid } = reference.parts.remove(0);
        if self.eat(":") {
            return Ok(Operation::RemoteVariable(Remote { proctype, pid }, self.reference()?));
        }
        self.advance();
        let label = self.name("a label")?;
        self.remote_labels.push((proctype.clone(), label.clone()));
        Ok(Operation::RemoteLabel(Remote { proctype, pid }, label))
    }

    pub(super) fn reference(&mut self) -> Result<Reference> {
        let start = self.position();
        let mut parts = vec![Part { name: self.name("a variable")?, index: self.index()? }];
        while self.eat(".") {
            parts.push(Part { name: self.name("the name of a field")?, index: self.index()? });
        }
        Ok(Reference { parts, span: self.span_since(start) })
    }

    /// An expression in square brackets, if one follows.
    pub(super) fn index(&mut self) -> Result<Option<Expression>> {
        self.at("[").then(|| self.enclosed("[", "]", Self::expression)).transpose()
    }

    /// From the `?` or `??` on, with the brackets of a poll or of a receive that keeps.
    pub(super) fn receive(&mut self, channel: Reference) -> Result<Receive> {
        let anywhere = self.at("??");
        self.advance();
        let fields = match &*self.peek().text {
            "[" => self.enclosed("[", "]", Self::fields)?,
            "<" => self.enclosed("<", ">", Self::fields)?,
            _ => self.fields()?,
        };
        Ok(Receive { channel, fields, anywhere })
    }

    /// Parentheses only group: `a(b, c)` is `a, b, c`.
    fn fields(&mut self) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        loop {
            if self.at("(") {
                fields.extend(self.nested(|parser| parser.enclosed("(", ")", Self::fields))?);
            } else if self.eat("eval") {
                let values = self.enclosed("(", ")", |parser| parser.list(Self::expression))?;
                fields.extend(values.into_iter().map(Field::Match));
            } else if self.at_name() {
                fields.push(Field::Named(self.reference()?));
            } else {
                fields.push(Field::Match(self.unary()?));
            }
            if !self.eat(",") && !self.continues_with("(") {
                return Ok(fields);
            }
        }
    }
}
