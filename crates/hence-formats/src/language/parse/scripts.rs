//! Scripts for the sequent prover, and the questions of `hence prove` and `hence simplify`.

use hence_logic::{Diagnostic, FileId, Sources};
use hence_model::system::script::{Place, Prover, Tactic};

use super::Parser;
use crate::language::Result;
use crate::language::lexer::Kind;
use crate::language::syntax::proof::Show;
use crate::language::syntax::{Declaration, ScriptItem, Term};

const COMMANDS: &str = "cut decide expand hide induct instantiate rewrite skolemise split var";

/// A formula, and the declarations before it.
pub fn formula(sources: &Sources, file: FileId) -> Result<(Vec<Declaration>, Term)> {
    let (mut parser, mut declarations) = (Parser::new(sources, file)?, Vec::new());
    while parser.at_declaration() {
        declarations.push(parser.declaration()?);
    }
    Ok((declarations, parser.last_term()?))
}

/// A script without its braces.
pub fn script(sources: &Sources, file: FileId) -> Result<Vec<ScriptItem>> {
    let (mut parser, mut items) = (Parser::new(sources, file)?, Vec::new());
    while parser.peek().kind != Kind::End {
        if !parser.eat(";") {
            items.push(parser.script_item()?);
        }
    }
    Ok(items)
}

impl Parser<'_> {
    /// These words are not reserved, but no term has a name after one.
    fn at_declaration(&self) -> bool {
        let is_keyword = ["const", "type", "data", "codata", "fn"].iter().any(|it| self.at(it));
        self.at("axiom") || is_keyword && self.is_word(1)
    }

    /// `show` is not reserved, but no term has a name or a string after it.
    pub(super) fn at_show(&self) -> bool {
        let next = self.ahead(1);
        self.at("show") && (next.text == "all" || [Kind::String, Kind::Quoted].contains(&next.kind))
    }

    pub(super) fn show(&mut self) -> Result<Show> {
        let start = self.advance().span;
        let condition = match self.peek().kind {
            Kind::String => Some(self.advance().text.trim_matches('"').into()),
            _ if self.eat("all") => None,
            _ => Some(self.word()?.text),
        };
        let by = self.peek().span;
        let script = if self.eat("{") {
            self.until_brace(Self::script_item)?
        } else if self.eat("by") {
            let decide = Tactic::Decide { all: false, prover: Some(self.prover()?) };
            let step = ScriptItem::Step(decide, self.since(by));
            self.expect(";").map(|()| vec![step])?
        } else {
            return Err(self.expected("`{` or `by`"));
        };
        Ok(Show { condition, script, span: self.since(start) })
    }

    fn script_item(&mut self) -> Result<ScriptItem> {
        if !self.at("skolemize") && !COMMANDS.split(' ').any(|word| self.at(word)) {
            return Err(self.expected_keyword("a command, such as `split` or `decide`", COMMANDS));
        }
        let word = |parser: &mut Self| parser.word().map(|name| name.text);
        let keyword = self.advance();
        let tactic = match keyword.text {
            "var" => return self.closed(";", Self::binder).map(ScriptItem::Variables),
            "split" => Tactic::Split(self.optional_place()?),
            "instantiate" => {
                let place = self.closed("with", Self::optional_place)?;
                Tactic::Instantiate(place, self.separated(",", Self::term)?)
            }
            "skolemise" | "skolemize" => {
                let place = self.optional_place()?;
                let names = self.after("as", |parser| parser.separated(",", Self::name))?;
                Tactic::Skolemise(place, names.into_iter().flatten().map(|it| it.text).collect())
            }
            "cut" => Tactic::Cut(self.term()?),
            "induct" => Tactic::Induct(word(self)?),
            "rewrite" => {
                Tactic::Rewrite { equation: self.place()?, is_reversed: self.eat("backwards") }
            }
            "expand" => Tactic::Expand(word(self)?),
            "hide" => Tactic::Hide(self.separated(",", Self::place)?),
            _ => Tactic::Decide { all: self.eat("all"), prover: self.after("by", Self::prover)? },
        };
        let span = self.since(keyword.span);
        self.expect(";").map(|()| ScriptItem::Step(tactic, span))
    }

    fn optional_place(&mut self) -> Result<Option<Place>> {
        let is_left_out = [";", "with", "as"].iter().any(|word| self.at(word));
        (!is_left_out).then(|| self.place()).transpose()
    }

    fn place(&mut self) -> Result<Place> {
        let text = self.peek().text;
        let number = |side| text.strip_prefix(side)?.parse().ok();
        let place = number('h').map(Place::Hypothesis).or(number('c').map(Place::Conclusion));
        let place =
            place.ok_or_else(|| self.expected("a formula of the goal, such as `h1` or `c2`"))?;
        self.advance();
        Ok(place)
    }

    fn prover(&mut self) -> Result<Prover> {
        let name = self.word()?;
        Prover::named(&name.text).ok_or_else(|| {
            Diagnostic::at(name.span, format!("there is no prover `{}`", name.text))
                .with_help("the outside provers are `cvc5`, `eprover` and `mona`")
        })
    }
}
