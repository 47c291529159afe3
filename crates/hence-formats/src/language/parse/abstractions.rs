//! The items of a proof by abstraction, and the steps of a refinement.

use hence_logic::{FileId, Sources, Span};
use hence_model::system::abstraction::Construction;

use super::Parser;
use crate::language::Result;
use crate::language::lexer::Kind;
use crate::language::syntax::Member;
use crate::language::syntax::abstraction::*;
use crate::language::syntax::proof::Item;

/// One from the command line.
pub fn item(sources: &Sources, file: FileId) -> Result<(Item, Span)> {
    Parser::new(sources, file)?.alone(Parser::abstraction_item)
}

pub fn step(sources: &Sources, file: FileId) -> Result<(Step, Span)> {
    Parser::new(sources, file)?.alone(Parser::step)
}

impl Parser<'_> {
    fn alone<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Span)> {
        let (start, parsed) = (self.peek().span, parse(self)?);
        let span = self.since(start);
        self.eat(";");
        if self.peek().kind == Kind::End {
            Ok((parsed, span))
        } else {
            Err(self.expected("the end"))
        }
    }

    /// Takes `keyword` unless what follows shows it to be a name.
    fn eat_before_term(&mut self, keyword: &str) -> bool {
        let next = self.ahead(1);
        let starts_term = self.is_word(1) && !["as", "in", "is"].contains(&next.text)
            || next.kind == Kind::Number
            || ["(", "!", "{"].contains(&next.text);
        starts_term && self.eat(keyword)
    }

    /// Without its `;`.
    pub(super) fn abstraction_item(&mut self) -> Result<Item> {
        let terms = |parser: &mut Self| parser.separated(",", Self::term);
        let part = if self.eat_before_term("rank") {
            return self.rank().map(Item::Rank);
        } else if self.eat_before_term("hide") {
            Part::Hide(terms(self)?)
        } else if self.eat_before_term("keep") {
            Part::Keep(terms(self)?)
        } else if self.eat_before_term("relate") {
            Part::Relate(self.term()?)
        } else if self.eat_before_term("var") {
            Part::Variables(self.binder()?)
        } else if self.eat_before_term("process") {
            Part::StandIn(self.stand_in()?)
        } else if self.eat_before_term("stop") {
            self.expect("after")?;
            Part::MostNodes(self.positive()?)
        } else if self.eat_before_term("method") {
            let known = Construction::NAMES.into_iter().find(|it| self.eat(it.0));
            let what = "`states`, `monomials` or `transitions`";
            Part::Construction(
                known.ok_or_else(|| self.expected_keyword(what, "states monomials transitions"))?.1,
            )
        } else if self.eat_before_term("type") {
            let replaced = Replaced::Type(self.closed("as", Self::ty)?);
            self.abstraction_function(replaced)?
        } else if let Some(named) = self.named_observation() {
            named
        } else {
            let mut all = terms(self)?;
            if all.len() == 1 && !self.at("as") {
                return Ok(Item::Assertion(all.remove(0)));
            }
            self.expect("as")?;
            self.abstraction_function(Replaced::Terms(all))?
        };
        Ok(Item::Part(part))
    }

    /// `let a = e`, unless a term goes on from there.
    fn named_observation(&mut self) -> Option<Part> {
        let before = (self.position, self.end);
        let named =
            self.after("let", |it| Ok(Part::Named(it.closed("=", Self::name)?, it.term()?)));
        let named = named.ok().flatten().filter(|_| !self.at("::") && !self.at(","));
        if named.is_none() {
            (self.position, self.end) = before;
        }
        named
    }

    fn abstraction_function(&mut self, replaced: Replaced) -> Result<Part> {
        let name = self.name()?;
        Ok(Part::As(
            replaced,
            name,
            self.after("(", |it| it.list(")", Self::term))?.unwrap_or_default(),
        ))
    }

    fn stand_in(&mut self) -> Result<StandIn> {
        let (name, family) = (self.closed("for", Self::name)?, self.closed("{", Self::name)?);
        let mut stand_in = StandIn { name, family, variables: Vec::new(), actions: Vec::new() };
        let member = |parser: &mut Self| match parser.at("var") || parser.at("action") {
            true => parser.member(),
            false => Err(parser
                .expected("`var` or `action`")
                .with_help("it has no statements, and is not fair")),
        };
        for member in self.until_brace(member)? {
            match member {
                Member::Variables(variables) => stand_in.variables.push(variables),
                Member::Action(action) => stand_in.actions.push(action),
                _ => unreachable!("it starts as one of these"),
            }
        }
        Ok(stand_in)
    }

    fn positive(&mut self) -> Result<usize> {
        let number = self.peek().text.parse().ok().filter(|&it| it > 0);
        number.ok_or_else(|| self.expected("a positive number")).inspect(|_| _ = self.advance())
    }

    fn node_number(&mut self) -> Result<usize> {
        let number = self.peek().text.strip_prefix('n').and_then(|it| it.parse().ok());
        number.ok_or_else(|| self.expected("a node, such as `n3`")).inspect(|_| _ = self.advance())
    }

    fn step(&mut self) -> Result<Step> {
        if self.eat("rank") {
            return self.term().map(Step::Rank);
        } else if self.eat("refine") {
            return (self.peek().kind == Kind::Number)
                .then(|| self.positive())
                .transpose()
                .map(Step::Refine);
        } else if !self.eat("split") {
            return Err(self.expected_keyword("`split`, `rank` or `refine`", "split rank refine"));
        }
        let node = (!self.eat("all")).then(|| self.node_number()).transpose()?;
        let divider = if self.eat("before") {
            Divider::Before(self.node_number()?)
        } else if self.eat("after") {
            Divider::After(self.node_number()?)
        } else if !self.eat("by") {
            return Err(self.expected("`by`, `before` or `after`"));
        } else if self.eat_before_term("enabled") {
            Divider::Enabled(self.target()?)
        } else {
            Divider::Condition(self.term()?)
        };
        Ok(Step::Split(node, divider))
    }
}
