//! Tokens to syntax. Operators bind as in NuSMV.

use hence_logic::{Diagnostic, Infix, Prefix, Span};

use super::Result;
use super::syntax::*;
use crate::language::lexer::{self, Token};
use crate::language::parse::Parser;
use crate::language::syntax::{Binary, Name};

const INTERFACE: &str = "INPUT OUTPUT PARAMETER DEFINE CONTRACT REFINEMENT COMPONENT";
const REFINEMENT: &str = "SUB CONNECTION CONSTRAINT CONTRACT DEFINE COMPONENT";
const VALIDATIONS: [&str; 3] = ["CONSISTENCY", "ENTAILMENT", "POSSIBILITY"];
const UNSUPPORTED: [&str; 7] =
    ["ASSERTION", "PROVIDED", "REQUIRED", "OPERATION", "ASYNC", "SYNC", "INTERLEAVING"];
const FUNCTIONS: [&str; 7] = ["change", "der", "fall", "next", "rise", "time_since", "time_until"];

pub fn specification(tokens: Vec<Token>) -> Result<Specification> {
    let parser = &mut Parser::of(tokens);
    let mut all =
        Specification { is_discrete: None, components: Vec::new(), validations: Vec::new() };
    while parser.eat("@requires") {
        let start = parser.peek().span;
        let words = parser.separated("-", Parser::word)?;
        all.is_discrete = match &*Vec::from_iter(words.into_iter().map(|it| it.text)).join("-") {
            "discrete-time" => Some(true),
            "hybrid-time" | "timed-domain" => Some(false),
            other => {
                return Err(Diagnostic::at(
                    parser.since(start),
                    format!("`@requires {other}` is not supported"),
                ));
            }
        };
    }
    loop {
        all.components.push(component(parser, &mut all.validations)?);
        if parser.peek().kind == lexer::Kind::End {
            return Ok(all);
        }
    }
}

fn component(parser: &mut Parser, validations: &mut Vec<Name>) -> Result<Component> {
    parser.expect("COMPONENT")?;
    let name = parser.word()?;
    let is_root = parser.eat("system") || name.text == "system";
    let (ports, defines, contracts, subs, connections, constraints, refinements) =
        Default::default();
    let mut own = Component {
        name,
        is_root,
        ports,
        defines,
        contracts,
        subs,
        connections,
        constraints,
        refinements,
    };
    parser.expect("INTERFACE")?;
    let mut keywords = INTERFACE;
    while !parser.at("COMPONENT") && parser.peek().kind != lexer::Kind::End {
        let Token { text, span, .. } = parser.peek();
        if UNSUPPORTED.contains(&text) || parser.ahead(1).text == "OPERATION" {
            let what = if UNSUPPORTED.contains(&text) { text } else { "OPERATION" };
            return Err(Diagnostic::at(span, format!("`{what}` is not supported")));
        } else if VALIDATIONS.contains(&text) {
            validations.push(parser.word()?);
            while !parser.at(";") && parser.peek().kind != lexer::Kind::End {
                parser.advance();
            }
            parser.expect(";")?;
            continue;
        } else if !keywords.split(' ').any(|it| it == text) {
            let what = format!("one of `{}`", keywords.replace(' ', "`, `"));
            return Err(parser.expected_keyword(&what, keywords));
        }
        match parser.advance().text {
            "REFINEMENT" => {
                keywords = REFINEMENT;
                continue;
            }
            "INPUT" => own.ports.push(port(parser, PortKind::Input)?),
            "OUTPUT" => own.ports.push(port(parser, PortKind::Output)?),
            "PARAMETER" => own.ports.push(port(parser, PortKind::Parameter)?),
            "DEFINE" => own.defines.push((parser.closed(":=", Parser::word)?, formula(parser)?)),
            "SUB" => own.subs.push((parser.closed(":", Parser::word)?, parser.word()?)),
            "CONNECTION" => {
                own.connections.push((parser.closed(":=", name_of_port)?, formula(parser)?))
            }
            "CONSTRAINT" => own.constraints.push(formula(parser)?),
            _ if keywords == REFINEMENT => {
                own.refinements.push((
                    parser.closed("REFINEDBY", Parser::word)?,
                    parser.separated(",", name_of_port)?,
                ));
            }
            _ => {
                let name = parser.closed("assume", Parser::word)?;
                let assumption = parser.expect(":").and_then(|()| parser.closed(";", formula))?;
                let guarantee = parser
                    .expect("guarantee")
                    .and_then(|()| parser.expect(":"))
                    .and_then(|()| formula(parser))?;
                own.contracts.push(Contract { name, assumption, guarantee });
            }
        }
        parser.expect(";")?;
    }
    Ok(own)
}

fn port(parser: &mut Parser, kind: PortKind) -> Result<Port> {
    let kind = if parser.eat("PARAMETER") { PortKind::Parameter } else { kind };
    parser.eat("PORT");
    let (name, start) = (parser.closed(":", Parser::word)?, parser.peek().span);
    let simple = [
        ("boolean", Type::Boolean),
        ("event", Type::Event),
        ("integer", Type::Integer),
        ("real", Type::Real),
        ("continuous", Type::Continuous),
    ];
    let ty = if let Some((_, ty)) = simple.into_iter().find(|it| parser.eat(it.0)) {
        ty
    } else if parser.eat("{") {
        Type::Symbols(parser.closed("}", |it| it.separated(",", Parser::word))?)
    } else if parser.is_word(0) && parser.ahead(1).text != ".." {
        let what = "`boolean`, `event`, `integer`, `real`, `continuous`, a range or `{..}`; no other type is supported";
        return Err(parser.expected_keyword(what, "boolean continuous event integer real"));
    } else {
        Type::Range(
            parser.closed("..", |it| tighter_than(it, Level::Comparison))?,
            tighter_than(parser, Level::Comparison)?,
        )
    };
    Ok(Port { name, kind, ty, span: parser.since(start) })
}

/// Loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Any,
    Implies,
    Iff,
    Choice,
    Or,
    And,
    Until,
    Comparison,
    Sum,
    Product,
}

fn formula(parser: &mut Parser) -> Result<Formula> {
    tighter_than(parser, Level::Any)
}

fn finish(parser: &Parser, start: Span, kind: Kind) -> Formula {
    Formula { kind: kind.into(), span: parser.since(start) }
}

fn level(parser: &Parser) -> Option<Level> {
    Some(match parser.peek().text {
        "implies" | "->" => Level::Implies,
        "iff" | "<->" => Level::Iff,
        "?" => Level::Choice,
        "or" | "|" | "xor" => Level::Or,
        "and" | "&" => Level::And,
        "until" | "U" | "releases" | "since" | "triggered" => Level::Until,
        "=" | "!=" | "<" | "<=" | ">" | ">=" | "in" => Level::Comparison,
        "+" | "-" => Level::Sum,
        "*" | "/" | "mod" => Level::Product,
        _ => return None,
    })
}

fn tighter_than(parser: &mut Parser, floor: Level) -> Result<Formula> {
    parser.nested(|parser| {
        let start = parser.peek().span;
        let mut left = prefixed(parser)?;
        while let Some(level) = level(parser).filter(|&it| it > floor) {
            let kind = infixed(parser, left, level)?;
            left = finish(parser, start, kind);
        }
        Ok(left)
    })
}

fn infixed(parser: &mut Parser, mut left: Formula, level: Level) -> Result<Kind> {
    let operator = parser.advance().text;
    match (operator, &mut *left.kind) {
        ("and" | "&", Kind::And(parts)) | ("or" | "|", Kind::Or(parts)) => {
            parts.push(tighter_than(parser, level)?);
            return Ok(*left.kind);
        }
        _ => parser.deepen()?,
    }
    if operator == "in" {
        parser.expect("{")?;
        return Ok(Kind::In(left, parser.list("}", formula)?));
    } else if operator == "?" {
        return Ok(Kind::If(left, parser.closed(":", formula)?, tighter_than(parser, Level::Iff)?));
    }
    let right = tighter_than(parser, if level == Level::Implies { Level::Any } else { level })?;
    let binary = match operator {
        "and" | "&" => return Ok(Kind::And(vec![left, right])),
        "or" | "|" => return Ok(Kind::Or(vec![left, right])),
        "until" | "U" => return Ok(Kind::Infix(Infix::Until, left, right)),
        "releases" => return Ok(Kind::Infix(Infix::Release, left, right)),
        "since" => return Ok(Kind::Infix(Infix::Since, left, right)),
        "triggered" => return Ok(Kind::Infix(Infix::Trigger, left, right)),
        "xor" => {
            return Ok(Kind::Not(finish(
                parser,
                left.span,
                Kind::Binary(Binary::Iff, left, right),
            )));
        }
        "implies" | "->" => Binary::Implies,
        "iff" | "<->" => Binary::Iff,
        "=" => Binary::Equal,
        "!=" => Binary::Unequal,
        "<" => Binary::Less,
        "<=" => Binary::AtMost,
        ">" => Binary::Greater,
        ">=" => Binary::AtLeast,
        "+" => Binary::Add,
        "-" => Binary::Subtract,
        "*" => Binary::Multiply,
        "/" => Binary::Divide,
        _ => Binary::Modulo,
    };
    Ok(Kind::Binary(binary, left, right))
}

/// The temporal operator that starts here, and its number of words. A letter may be a name too.
fn temporal(parser: &Parser) -> Option<(Prefix, usize)> {
    let has_operand = parser.ahead(1).text == "("
        || parser.ahead(1).text == "!"
        || parser.is_word(1) && !is_infix(parser.ahead(1).text);
    Some(match [0, 1, 2].map(|it| parser.ahead(it).text) {
        ["always" | "never", ..] => (Prefix::Always, 1),
        ["in", "the", "future"] => (Prefix::Eventually, 3),
        ["in", "the", "past"] => (Prefix::Once, 3),
        ["then", ..] => (Prefix::Next, 1),
        ["previously", ..] => (Prefix::Previously, 1),
        ["historically", ..] => (Prefix::Historically, 1),
        ["G", ..] if has_operand => (Prefix::Always, 1),
        ["F", ..] if has_operand => (Prefix::Eventually, 1),
        ["X", ..] if has_operand => (Prefix::Next, 1),
        _ => return None,
    })
}

fn is_infix(word: &str) -> bool {
    "and iff implies mod or releases since triggered U until xor".split(' ').any(|it| it == word)
}

fn prefixed(parser: &mut Parser) -> Result<Formula> {
    let Token { kind, text, span } = parser.peek();
    let kind = if let Some((operator, words)) = temporal(parser) {
        (0..words).for_each(|_| _ = parser.advance());
        let operand = tighter_than(parser, Level::Until)?;
        Kind::Prefix(
            operator,
            if text == "never" { finish(parser, span, Kind::Not(operand)) } else { operand },
        )
    } else if parser.eat("not") || parser.eat("!") {
        // Only a truth value can be negated, and `!a = b` is then the same either way.
        Kind::Not(tighter_than(parser, Level::Until)?)
    } else if parser.eat("-") {
        Kind::Negate(tighter_than(parser, Level::Product)?)
    } else if parser.eat("(") {
        return parser
            .closed(")", formula)
            .map(|inner| Formula { span: parser.since(span), ..inner });
    } else if parser.eat("case") {
        return cases(parser);
    } else if kind == lexer::Kind::Number {
        Kind::Number(parser.advance().text.into())
    } else if ["true", "TRUE", "false", "FALSE"].contains(&text) {
        Kind::Bool(parser.advance().text.eq_ignore_ascii_case("true"))
    } else if kind == lexer::Kind::Word && parser.ahead(1).text == "(" {
        if !FUNCTIONS.contains(&text) {
            return Err(Diagnostic::at(span, format!("the function `{text}` is not supported")));
        }
        Kind::Call(parser.closed("(", Parser::word)?, parser.closed(")", formula)?)
    } else if kind == lexer::Kind::Word {
        return name_of_port(parser);
    } else {
        return Err(parser.expected("a formula"));
    };
    Ok(finish(parser, span, kind))
}

fn cases(parser: &mut Parser) -> Result<Formula> {
    let (condition, value) = (parser.closed(":", formula)?, parser.closed(";", formula)?);
    if !parser.eat("esac") {
        let (start, rest) = (condition.span, parser.nested(cases)?);
        return Ok(finish(parser, start, Kind::If(condition, value, rest)));
    }
    match *condition.kind {
        Kind::Bool(true) => Ok(value),
        _ => Err(Diagnostic::at(condition.span, "the last condition of a `case` must be `TRUE`")),
    }
}

fn name_of_port(parser: &mut Parser) -> Result<Formula> {
    let first = parser.word()?;
    let start = first.span;
    let kind = match parser.after(".", Parser::word)? {
        Some(second) => Kind::Name(Some(first), second),
        None => Kind::Name(None, first),
    };
    Ok(finish(parser, start, kind))
}
