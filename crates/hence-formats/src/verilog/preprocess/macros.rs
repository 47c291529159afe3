//! Defining and expanding macros.

use std::rc::Rc;

use hence_logic::{Diagnostic, Span};

use super::Preprocessor;
use crate::spelling;
use crate::verilog::lexer::{Gap, Kind, Token, tokenize};
use crate::verilog::{Result, limits, refuse};

/// A name, and its default.
type Parameter = (Rc<str>, Option<Vec<Token>>);

pub struct Macro {
    parameters: Option<Vec<Parameter>>,
    body: Vec<Token>,
}

impl Preprocessor<'_> {
    pub(super) fn define(&mut self, directive: &Token) -> Result<()> {
        let mut line = self.rest_of_line().into_iter().peekable();
        let Some(name) = line.next().filter(Token::is_name) else {
            return refuse(directive.span, "expected the name of a macro");
        };
        let parameter = |tokens: Vec<Token>| match &tokens[..] {
            [name] if name.is_name() => Ok((name.text.clone(), None)),
            [name, sign, rest @ ..] if sign.is("=") => Ok((name.text.clone(), Some(rest.into()))),
            _ => refuse(name.span, "expected the names of its parameters"),
        };
        let parameters = match line.next_if(|it| it.is("(") && it.gap == Gap::None) {
            Some(open) => {
                let listed =
                    arguments(&mut line, open.span)?.into_iter().filter(|it| !it.is_empty());
                Some(listed.map(parameter).collect::<Result<_>>()?)
            }
            None => None,
        };
        self.macros.insert(name.text, Rc::new(Macro { parameters, body: line.collect() }));
        Ok(())
    }

    pub(super) fn expand(&mut self, call: &Token, depth: usize) -> Result<()> {
        let (name, place) = (&call.text[1..], self.sources.position(call.span));
        let built_in = match name {
            "__LINE__" => Some((Kind::Decimal, place.line.to_string())),
            "__FILE__" => Some((Kind::Text, format!("{:?}", place.file))),
            _ => None,
        };
        if let Some((kind, text)) = built_in {
            return self.put_back(
                vec![Token { kind, text: text.into(), ..*call }],
                depth,
                call.span,
            );
        }
        let Some(definition) = self.macros.get(name).cloned() else {
            let error = Diagnostic::at(call.span, format!("the macro `{name}` is not defined"));
            return Err(spelling::suggest(error, name, self.macros.keys().map(|it| &**it)));
        };
        let values = self.values_for(&definition, call)?;
        let expansion = Some(self.sources.add_expansion(format!("macro `{name}`"), call.span));
        let mut tokens = Vec::new();
        for token in &definition.body {
            let start = tokens.len();
            match values.iter().find(|it| token.is(&it.0)) {
                Some((_, value)) => tokens.extend(
                    value.iter().map(|it| Token { gap: it.gap.min(Gap::Space), ..it.clone() }),
                ),
                None => {
                    tokens.push(Token { span: Span { expansion, ..token.span }, ..token.clone() })
                }
            }
            tokens.get_mut(start).into_iter().for_each(|it| it.gap = token.gap);
            limits::TOKENS.check(self.tokens_made + tokens.len(), call.span)?;
        }
        let mut tokens = joined(tokens)?;
        tokens.first_mut().into_iter().for_each(|it| it.gap = call.gap);
        self.put_back(tokens, depth + 1, call.span)
    }

    fn values_for(
        &mut self,
        definition: &Macro,
        call: &Token,
    ) -> Result<Vec<(Rc<str>, Vec<Token>)>> {
        let Some(parameters) = &definition.parameters else { return Ok(Vec::new()) };
        let wanted =
            || format!("this macro takes {}", spelling::count(parameters.len(), "argument"));
        let mut rest = std::iter::from_fn(|| self.pending.pop().map(|it| it.0));
        let Some(open) = rest.next().filter(|it| it.is("(")) else {
            return refuse(call.span, wanted());
        };
        let given = arguments(&mut rest, open.span)?;
        if given.iter().skip(parameters.len()).any(|it| !it.is_empty()) {
            return refuse(call.span, wanted());
        }
        let value = |(at, (name, default)): (usize, &Parameter)| {
            let own = given.get(at);
            match own.filter(|it| !it.is_empty()).or(default.as_ref()).or(own) {
                Some(value) => Ok((name.clone(), value.clone())),
                None => refuse(call.span, wanted()),
            }
        };
        parameters.iter().enumerate().map(value).collect()
    }
}

/// What lies between the commas, up to the parenthesis that closes `open`.
fn arguments(tokens: &mut impl Iterator<Item = Token>, open: Span) -> Result<Vec<Vec<Token>>> {
    let (mut all, mut last, mut depth) = (Vec::new(), Vec::new(), 0);
    for token in tokens {
        depth += token.bracket();
        if depth < 0 || depth == 0 && token.is(",") {
            all.push(std::mem::take(&mut last));
        } else {
            last.push(token);
        }
        if depth < 0 {
            return Ok(all);
        }
    }
    refuse(open, "this is never closed")
}

/// Makes the strings and pastes the names that the body of a macro asks for.
fn joined(tokens: Vec<Token>) -> Result<Vec<Token>> {
    let (mut done, mut rest) = (Vec::<Token>::new(), tokens.into_iter().peekable());
    while let Some(token) = rest.next() {
        if token.is("`\"") {
            let inside = rest.by_ref().take_while(|it| !it.is("`\"")).filter(|it| !it.is("``"));
            let words = inside.map(|it| {
                if it.gap == Gap::None { it.text.to_string() } else { format!(" {}", it.text) }
            });
            let text = format!("{:?}", String::from_iter(words));
            limits::TOKEN_BYTES.check(text.len(), token.span)?;
            done.push(Token { kind: Kind::Text, text: text.into(), ..token });
        } else if !token.is("``") {
            done.push(token);
        } else if token.gap == Gap::None
            && let Some(right) = rest.next_if(|it| it.gap == Gap::None && !it.is("``"))
        {
            let left = done.pop().unwrap_or(Token { text: "".into(), ..token });
            let pasted = tokenize(&format!("{}{}", left.text, right.text), left.span.file);
            let pasted = pasted.map_err(|error| Diagnostic { span: Some(left.span), ..error })?;
            let gap = |it: &Token| if it.gap == Gap::Break { left.gap } else { it.gap };
            done.extend(pasted.into_iter().map(|it| Token {
                span: left.span,
                gap: gap(&it),
                ..it
            }));
        }
    }
    Ok(done)
}
