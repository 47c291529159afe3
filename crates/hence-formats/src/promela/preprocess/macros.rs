//! Macro definitions.

use std::cell::Cell;
use std::rc::Rc;

use hence_logic::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::promela::Result;
use crate::promela::token::{Gap, Kind, Token};

pub struct Macro {
    pub name: Rc<str>,
    /// `None` for a macro that is used without parentheses.
    pub parameters: Option<Vec<Rc<str>>>,
    /// The last parameter takes all the remaining arguments.
    pub variadic: bool,
    pub body: Vec<Token>,
    pub from_option: bool,
    /// Its replacement is being scanned.
    pub open: Cell<bool>,
}

#[derive(Default)]
pub struct Macros(FxHashMap<Rc<str>, Rc<Macro>>);

impl Macros {
    pub fn get(&self, name: &str) -> Option<&Rc<Macro>> {
        self.0.get(name)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn define(&mut self, definition: Macro) {
        self.0.insert(definition.name.clone(), Rc::new(definition));
    }

    pub fn undefine(&mut self, name: &str) {
        self.0.remove(name);
    }
}

/// The name with which the operand of a directive starts.
pub fn name(operand: &[Token], directive: Span) -> Result<&Token> {
    let first = operand.first().filter(|first| first.kind == Kind::Word);
    first.ok_or_else(|| Diagnostic::at(directive, "expected the name of a macro"))
}

impl Macro {
    /// Reads what follows `#define`.
    pub fn parse(tokens: &[Token], directive: Span) -> Result<Self> {
        let name = name(tokens, directive)?.text.clone();
        let mut definition = Self {
            name,
            parameters: None,
            variadic: false,
            body: Vec::new(),
            from_option: false,
            open: Cell::new(false),
        };
        let mut body = &tokens[1..];
        if body.first().is_some_and(|open| open.is("(") && open.gap == Gap::None) {
            let Some(close) = body.iter().position(|token| token.is(")")) else {
                return Err(Diagnostic::at(body[0].span, "this parameter list is never closed"));
            };
            definition.parse_parameters(&body[1..close], body[close].span)?;
            body = &body[close + 1..];
        }
        if let Some(paste) = body.first().into_iter().chain(body.last()).find(|end| end.is("##")) {
            return Err(Diagnostic::at(paste.span, "`##` needs a token on each side"));
        }
        let on_one_line = |token: &Token| Token { gap: token.gap.min(Gap::Space), ..token.clone() };
        definition.body = body.iter().map(on_one_line).collect();
        Ok(definition)
    }

    fn parse_parameters(&mut self, list: &[Token], close: Span) -> Result<()> {
        let mut names: Vec<Rc<str>> = Vec::new();
        for parameter in list.split(|token| token.is(",")).filter(|_| !list.is_empty()) {
            let span = parameter.first().map_or(close, |first| first.span);
            let (name, variadic) = match parameter {
                _ if self.variadic => return Err(Diagnostic::at(span, "`...` must come last")),
                [dots] if dots.is("...") => ("__VA_ARGS__".into(), true),
                [name] if name.kind == Kind::Word => (name.text.clone(), false),
                [name, dots] if name.kind == Kind::Word && dots.is("...") => {
                    (name.text.clone(), true)
                }
                _ => return Err(Diagnostic::at(span, "expected the name of a parameter")),
            };
            if names.contains(&name) {
                return Err(Diagnostic::at(span, format!("two parameters are called `{name}`")));
            }
            names.push(name);
            self.variadic = variadic;
        }
        self.parameters = Some(names);
        Ok(())
    }

    /// The position of the parameter that `token` names.
    pub fn parameter(&self, token: &Token) -> Option<usize> {
        self.parameters.as_ref()?.iter().position(|name| *name == token.text)
    }

    pub fn same_body(&self, other: &Self) -> bool {
        self.body.iter().map(|token| &token.text).eq(other.body.iter().map(|token| &token.text))
    }
}
