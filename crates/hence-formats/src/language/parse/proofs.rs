//! Written proofs.

use hence_logic::{Diagnostic, Span};
use hence_model::system::proof::Method;

use super::Parser;
use crate::language::Result;
use crate::language::lexer::Kind;
use crate::language::syntax::abstraction::Part;
use crate::language::syntax::parts::ModularProof;
use crate::language::syntax::proof::*;
use crate::language::syntax::{Member, Name};
use crate::spelling;

const MODULAR: [&str; 2] = ["composition", "induction"];
pub const ATTRIBUTES: &str = "helpful initial phase rank to within";

impl Parser<'_> {
    /// What follows the `keyword`.
    pub(super) fn proof(&mut self, keyword: Span) -> Result<Member> {
        let (property, start) = (self.closed("by", Self::property_name)?, self.peek().span);
        let ((method, parameter), written) = (self.method()?, self.since(start));
        let using =
            self.after("using", |it| it.separated(",", Self::property_name))?.unwrap_or_default();
        let lemmas = self.since(Span { start: written.end, ..written });
        let heading =
            |this: &Self| Heading { method: written, using: lemmas, whole: this.since(keyword) };
        let Some(method) = method else {
            self.expect(";")?;
            return Ok(Member::ModularProof(ModularProof {
                property,
                parameter,
                using,
                heading: heading(self),
            }));
        };
        let mut items = Vec::new();
        if self.eat("{") {
            items = self.until_brace(|parser| {
                let start = parser.peek().span;
                Ok((parser.proof_item(method)?, parser.since(start)))
            })?;
        } else {
            self.expect(";")?;
        }
        let (span, heading) = (self.since(property.span), heading(self));
        Ok(Member::Proof(Proof { property, method, using, items, span, heading }))
    }

    /// `None` for a modular one, which may have a parameter.
    pub(super) fn method(&mut self) -> Result<(Option<Method>, Option<Name>)> {
        let written = self.word()?;
        let method = Method::NAMES.iter().find(|it| it.0 == written.text).map(|it| it.1);
        if method.is_none() && !MODULAR.contains(&&*written.text) {
            let error =
                Diagnostic::at(written.span, format!("there is no method `{}`", written.text));
            let known = Method::NAMES.map(|it| it.0).into_iter().chain(MODULAR);
            return Err(spelling::suggest(error, &written.text, known));
        }
        Ok((method, (written.text == "induction").then(|| self.name()).transpose()?))
    }

    pub(super) fn proof_item(&mut self, method: Method) -> Result<Item> {
        use Method::*;
        match method {
            _ if self.at_show() => self.show().map(Item::Show),
            _ if self.at("decreases") && self.is_operand(1) => {
                self.advance();
                self.closed(";", Self::term).map(Item::Decreases)
            }
            Abstraction => match self.abstraction_item()? {
                item @ Item::Part(Part::StandIn(_)) => Ok(item),
                item => self.expect(";").map(|()| item),
            },
            GeneralizedDiagram if self.eat("acceptance") => {
                self.expect("{")?;
                self.until_brace(|parser| parser.closed(";", Self::clause)).map(Item::Acceptance)
            }
            Diagram | GeneralizedDiagram | PredicateDiagram => {
                self.node().map(|it| Item::Node(it.into()))
            }
            Response | Chain | WellFounded if self.at("node") && self.is_word(1) => {
                self.node().map(|it| Item::Node(it.into()))
            }
            Response | Chain | WellFounded => {
                let mut node = Node::named(Name { text: String::new(), span: self.peek().span });
                if self.at("helpful") && self.is_word(1) || self.at("within") && self.is_operand(1)
                {
                    self.attribute(&mut node)?;
                } else {
                    node.assertion = Some(self.term()?);
                }
                self.attributes(&mut node)?;
                self.expect(";").map(|()| Item::Node(node.into()))
            }
            Escape if self.eat("rank") => self.closed(";", Self::rank).map(Item::Rank),
            Escape if self.eat("gain") => self.closed(";", Self::term).map(Item::Gain),
            Escape => Err(self.expected_keyword("`rank` or `gain`", "gain rank")),
            Validity => Err(self
                .expected("`}`")
                .with_help("`validity` takes only lemmas, `decreases` and `show`")),
            Invariance if self.at("strengthen") && self.ahead(1).kind == Kind::Number => {
                self.advance();
                self.closed(";", Self::count).map(Item::Strengthen)
            }
            Invariance | WaitFor | BackTo | Causality => {
                self.closed(";", Self::term).map(Item::Assertion)
            }
        }
    }

    /// Whether a term starts so many tokens ahead, so that the word before it is a keyword.
    fn is_operand(&self, distance: usize) -> bool {
        let token = self.ahead(distance);
        self.is_word(distance) || token.kind == Kind::Number || token.text == "("
    }

    pub(super) fn count(&mut self) -> Result<usize> {
        let count = self.peek().text.parse().ok().filter(|it| (1..=100).contains(it));
        let count = count.ok_or_else(|| self.expected("a number from 1 to 100"))?;
        self.advance();
        Ok(count)
    }

    fn node(&mut self) -> Result<Node> {
        let start = self.peek().span;
        self.expect("node")?;
        let mut node = Node::named(self.word()?);
        node.indices = self.after("[", |it| it.list("]", Self::binder))?.unwrap_or_default();
        node.layout.title = self.since(node.name.span);
        if self.eat(":") {
            let start = self.peek().span;
            (node.assertion, node.layout.assertion) = (Some(self.term()?), Some(self.since(start)));
        }
        self.attributes(&mut node)?;
        if self.eat("{") {
            node.inner = self.until_brace(Self::node)?;
        } else {
            self.expect(";")?;
        }
        node.layout.whole = self.since(start);
        Ok(node)
    }

    fn attributes(&mut self, node: &mut Node) -> Result<()> {
        while self.eat(",") {
            self.attribute(node)?;
        }
        Ok(())
    }

    fn attribute(&mut self, node: &mut Node) -> Result<()> {
        let is_attribute = |word: &str| ATTRIBUTES.split(' ').any(|it| it == word);
        let mut start = self.peek().span;
        let is_delay = self.ahead(1).text == "to" && self.eat("delay");
        let Some(word) = ATTRIBUTES.split(' ').find(|it| self.at(it)) else {
            let what = "`rank`, `helpful`, `within`, `to`, `initial` or `phase`";
            return Err(self.expected_keyword(what, ATTRIBUTES));
        };
        let keyword = self.advance();
        let is_repeated = match keyword.text {
            "helpful" => node.helpful.replace(self.target()?).is_some(),
            "within" => node.deadline.replace(self.term()?).is_some(),
            "initial" => std::mem::replace(&mut node.is_initial, true),
            "phase" => node.phase.replace(self.count()?).is_some(),
            "rank" => node.rank.replace(self.rank()?).is_some(),
            _ => loop {
                node.edges.push(self.edge(is_delay)?);
                node.layout.clauses.push((word, self.since(start)));
                if is_attribute(self.ahead(1).text) || self.ahead(2).text == "to" || !self.eat(",")
                {
                    return Ok(());
                }
                start = self.peek().span;
            },
        };
        node.layout.clauses.push((word, self.since(start)));
        match is_repeated {
            true => Err(Diagnostic::at(
                keyword.span,
                format!("the node has `{}` already", keyword.text),
            )),
            false => Ok(()),
        }
    }

    fn edge(&mut self, is_delay: bool) -> Result<Edge> {
        Ok(Edge { target: self.word()?, step: self.after("by", Self::target)?, is_delay })
    }

    pub(super) fn rank(&mut self) -> Result<Rank> {
        let start = self.peek().span;
        let component = |it: &mut Self| Ok((it.term()?, it.after("by", Self::term)?));
        let components = match self.at_tuple() {
            true => self.expect("(").and_then(|()| self.list(")", component))?,
            false => vec![component(self)?],
        };
        Ok(Rank { components, span: self.since(start) })
    }

    /// Whether a parenthesis opens here that has a comma of its own.
    fn at_tuple(&self) -> bool {
        let mut depth = 0;
        for token in self.tokens.iter().skip(self.position).take_while(|_| self.at("(")) {
            match token.text {
                "," if depth == 1 => return true,
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" if depth == 1 => break,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
        }
        false
    }

    fn clause(&mut self) -> Result<Clause> {
        let edges = |parser: &mut Self| {
            parser.separated(",", |it| Ok((it.closed("->", Self::word)?, it.edge(false)?)))
        };
        if self.eat("bad") {
            edges(self).map(Clause::Bad)
        } else if self.eat("good") {
            edges(self).map(Clause::Good)
        } else if self.eat("rank") {
            let is_for_some = self.is_word(0) && [":", ","].contains(&self.ahead(1).text);
            let nodes = is_for_some.then(|| self.closed(":", |it| it.separated(",", Self::word)));
            Ok(Clause::Rank(nodes.transpose()?.unwrap_or_default(), self.rank()?))
        } else {
            Err(self.expected_keyword("`bad`, `good` or `rank`", "bad good rank"))
        }
    }
}
