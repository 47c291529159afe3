//! The declarations of a file, and the members of a system.

use hence_model::Strength;
use hence_model::system::extended::Time;

use super::Parser;
use crate::language::Result;
use crate::language::lexer::{Kind, Token};
use crate::language::syntax::*;

const DECLARATIONS: &str =
    "axiom codata const data extend fn import operation synchronous system type";
const MEMBERS: &str = "action assume clock compassionate continuous contract diagnosis fault flow in \
    init invariant just let out part process progress proof propagation property rely shared sync \
    transient urgent var";

impl Parser<'_> {
    pub(super) fn declaration(&mut self) -> Result<Declaration> {
        if !DECLARATIONS.split(' ').any(|word| self.at(word)) {
            return Err(self.expected_keyword("a declaration, such as `system`", DECLARATIONS));
        }
        let declaration = match self.advance().text {
            "import" => {
                if self.peek().kind != Kind::String {
                    return Err(self.expected("a file name in quotes"));
                }
                let token = self.advance();
                let path = Name { text: token.text.trim_matches('"').into(), span: token.span };
                Declaration::Import { path, alias: self.after("as", Self::name)? }
            }
            "const" => Declaration::Constant(self.constant()?),
            "type" => Declaration::Type(self.name()?, self.after("=", Self::ty)?),
            "data" => self.data(false)?,
            "codata" => self.data(true)?,
            "fn" => Declaration::Function(Function {
                name: self.closed("(", Self::name)?,
                parameters: self.list(")", Self::binder)?,
                result: self.expect(":").and_then(|()| self.ty())?,
                measure: self.after("decreases", Self::term)?,
                body: self.after("=", Self::term)?,
            }),
            "axiom" => {
                let name = (self.ahead(1).text == ":").then(|| self.closed(":", Self::name));
                Declaration::Axiom(name.transpose()?, self.term()?)
            }
            "operation" => Declaration::Operation(
                self.name()?,
                self.closed(":", Self::parameters)?,
                self.term()?,
            ),
            "extend" => {
                let name = self.closed("{", Self::name)?;
                return Ok(Declaration::Extension(name, self.until_brace(Self::member)?));
            }
            "synchronous" => return self.expect("system").and_then(|()| self.system(true)),
            _ => return self.system(false),
        };
        self.expect(";")?;
        Ok(declaration)
    }

    fn constant(&mut self) -> Result<Constant> {
        let (name, ty) = (self.name()?, self.after(":", Self::ty)?);
        let value = self.after("=", Self::term)?;
        let condition = self.after("where", Self::term)?;
        let value = if value.is_none() { self.after("=", Self::term)? } else { value };
        Ok(Constant { name, ty, value, condition })
    }

    fn data(&mut self, coinductive: bool) -> Result<Declaration> {
        let name = self.closed("=", Self::name)?;
        let constructors =
            self.separated("|", |parser| Ok((parser.name()?, parser.parameters()?)))?;
        Ok(Declaration::Data(Data { name, coinductive, constructors }))
    }

    fn parameters(&mut self) -> Result<Vec<Binder>> {
        Ok(self.after("(", |parser| parser.list(")", Self::binder))?.unwrap_or_default())
    }

    fn system(&mut self, synchronous: bool) -> Result<Declaration> {
        let name = self.name()?;
        let parameters = self.after("(", |it| it.list(")", Self::constant))?.unwrap_or_default();
        let time = self.after("in", |parser| {
            let kinds = [
                ("discrete", Time::Discrete),
                ("dense", Time::Dense),
                ("super_dense", Time::SuperDense),
            ];
            let kind = kinds.into_iter().find(|(word, _)| parser.eat(word));
            let (_, time) =
                kind.ok_or_else(|| parser.expected("`discrete`, `dense` or `super_dense`"))?;
            parser.expect("time").map(|()| time)
        })?;
        self.expect("{")?;
        let (time, members) = (time.unwrap_or_default(), self.until_brace(Self::member)?);
        Ok(Declaration::System(System { name, synchronous, time, parameters, members }))
    }

    pub(super) fn member(&mut self) -> Result<Member> {
        if !self.at("if") && !MEMBERS.split(' ').any(|word| self.at(word)) {
            let what = "a member of a system, such as `var`, `action` or `invariant`";
            return Err(self.expected_keyword(what, MEMBERS));
        }
        let keyword = self.advance();
        let member = match keyword.text {
            "var" => Member::Variables(self.variables(Role::Own)?),
            "out" => Member::Variables(self.output()?),
            "in" if self.at_continuous() => {
                let keyword = self.advance();
                Member::Variables(Variables { role: Role::Signal, ..self.reals(keyword)? })
            }
            "in" => Member::Variables(self.variables(Role::Input)?),
            "shared" => Member::Variables(self.variables(Role::Shared)?),
            "clock" | "continuous" => Member::Variables(self.reals(keyword)?),
            "flow" | "progress" => Member::Law(self.law(keyword)?),
            "let" => Member::Abbreviation(self.closed("=", Self::name)?, self.term()?),
            "init" => Member::Init(self.term()?),
            "rely" => Member::Rely(self.term()?),
            "assume" => Member::Assume(self.term()?),
            "invariant" => Member::Invariant(self.closed(":", Self::word)?, self.term()?),
            "property" => Member::Property(self.closed(":", Self::word)?, self.term()?),
            "action" | "just" | "compassionate" | "urgent" => return self.action(keyword),
            "process" => return self.process(),
            "proof" => return self.proof(keyword.span),
            "part" => return self.part(),
            "if" => return self.conditional(),
            "contract" => return self.contract(),
            "propagation" => return self.propagation(),
            "sync" => self.sync(keyword.span)?,
            "diagnosis" => self.diagnosis()?,
            "transient" => self.expect("fault").and_then(|()| self.fault(true))?,
            _ => self.fault(false)?,
        };
        self.expect(";")?;
        Ok(member)
    }

    fn at_continuous(&self) -> bool {
        self.at("continuous") && self.is_word(1)
    }

    fn output(&mut self) -> Result<Variables> {
        let is_definition = self.eat("let");
        let variables = match self.at_continuous().then(|| self.advance()) {
            Some(keyword) => self.reals(keyword)?,
            None => self.variables(Role::Own)?,
        };
        if is_definition && variables.value.is_none() {
            return Err(self.expected("`=`"));
        }
        Ok(Variables { is_output: true, is_definition, ..variables })
    }

    fn variables(&mut self, role: Role) -> Result<Variables> {
        Ok(Variables::new(role, self.binder()?, self.after("=", Self::term)?))
    }

    /// What follows `clock` or `continuous`. A clock starts at 0, unless it says otherwise.
    fn reals(&mut self, Token { text, span, .. }: Token) -> Result<Variables> {
        let binder =
            Binder { names: self.separated(",", Self::name)?, ty: Type::named("real", span) };
        let value = self.after("=", Self::term)?;
        if text == "continuous" {
            return Ok(Variables::new(Role::Continuous, binder, value));
        }
        let zero = Term { kind: TermKind::Real(0.into()).into(), span };
        Ok(Variables::new(Role::Clock, binder, value.or(Some(zero))))
    }

    fn law(&mut self, keyword: Token) -> Result<Law> {
        Ok(Law { is_flow: keyword.text == "flow", condition: self.term()? })
    }

    pub(super) fn index(&mut self) -> Result<Option<(Name, Type)>> {
        self.after("[", |it| Ok((it.closed(":", Self::name)?, it.closed("]", Self::ty)?)))
    }

    /// What follows the `first` word of `urgent just action`, where any but the last may be missing.
    fn action(&mut self, first: Token) -> Result<Member> {
        let (start, urgency) = (first.span, (first.text == "urgent").then_some(first.span));
        let kinds = [("just", Strength::Weak), ("compassionate", Strength::Strong)];
        let mut is_said = |word| first.text == word || urgency.is_some() && self.eat(word);
        let fairness = kinds.into_iter().find(|it| is_said(it.0)).map(|it| it.1);
        if first.text != "action" {
            self.expect("action")?;
        }
        let (name, index, parameters) = (self.word()?, self.index()?, self.parameters()?);
        let guard = self.after("when", Self::term)?;
        let changes = self.after("changes", |parser| parser.separated(",", Self::name))?;
        let effect = if changes.is_some() || self.at(":") {
            self.expect(":")?;
            let relation = self.closed(";", Self::term)?;
            Effect::Relation { changes: changes.unwrap_or_default(), relation }
        } else {
            Effect::Statements(self.block()?)
        };
        let span = self.since(start);
        Ok(Member::Action(Action {
            name,
            fairness,
            urgency,
            index,
            parameters,
            guard,
            effect,
            span,
        }))
    }

    fn process(&mut self) -> Result<Member> {
        let (name, index) = (self.name()?, self.closed("{", Self::index)?);
        let (mut variables, mut laws) = (Vec::new(), Vec::new());
        while !self.at_assignment() && self.ahead(1).text != ":" {
            if self.eat("var") {
                variables.push(self.closed(";", |parser| parser.variables(Role::Own))?);
            } else if self.at("clock") || self.at("continuous") {
                let keyword = self.advance();
                variables.push(self.closed(";", |parser| parser.reals(keyword))?);
            } else if self.at("flow") || self.at("progress") {
                let keyword = self.advance();
                laws.push(self.closed(";", |parser| parser.law(keyword))?);
            } else {
                break;
            }
        }
        let body = self.until_brace(Self::statement)?;
        Ok(Member::Process(Process { name, index, variables, laws, body }))
    }
}
