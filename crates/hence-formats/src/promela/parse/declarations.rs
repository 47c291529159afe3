//! Variables, channels, `typedef` and `mtype`.

use super::Parser;
use crate::promela::Result;
use crate::promela::syntax::{Declaration, Declarator, Global, Initialiser, Name, Type};

pub const TYPE_WORDS: [&str; 9] =
    ["bit", "bool", "byte", "chan", "int", "mtype", "pid", "short", "unsigned"];

/// Hints to SPIN's simulator and optimiser. Every variable is part of the state all the same.
const VISIBILITIES: [&str; 3] = ["hidden", "show", "local"];

impl Parser<'_> {
    pub(super) fn at_declaration(&self) -> bool {
        self.is_type(&self.peek().text) || VISIBILITIES.contains(&&*self.peek().text)
    }

    fn is_type(&self, word: &str) -> bool {
        TYPE_WORDS.contains(&word) || self.typedefs.contains(word)
    }

    pub(super) fn at_mtype_definition(&self) -> bool {
        let after = self.ahead(if self.ahead(1).is(":") { 3 } else { 1 });
        self.at("mtype") && (after.is("=") || after.is("{"))
    }

    pub(super) fn mtype_definition(&mut self) -> Result<()> {
        self.advance();
        let set = self.mtype_set()?;
        self.eat("=");
        self.expect("{")?;
        let mut members = Vec::new();
        while !self.eat("}") {
            members.push(self.name("a name for the mtype")?);
            while self.eat(",") {}
        }
        self.global_names.extend(members.iter().map(|member| member.text.clone()));
        self.globals.push(Global::Mtype { set, members });
        Ok(())
    }

    fn mtype_set(&mut self) -> Result<Option<Name>> {
        self.eat(":").then(|| self.name("the name of an mtype")).transpose()
    }

    pub(super) fn typedef(&mut self) -> Result<()> {
        self.advance();
        let name = self.name("the name of a type")?;
        let fields = self.enclosed("{", "}", |parser| parser.declarations("}"))?;
        self.typedefs.insert(name.text.clone());
        self.globals.push(Global::Typedef { name, fields });
        Ok(())
    }

    /// Parameters or fields, up to `close`.
    pub(super) fn declarations(&mut self, close: &str) -> Result<Vec<Declaration>> {
        let mut declarations = Vec::new();
        while !self.at(close) {
            declarations.push(self.declaration()?);
            while self.eat(";") || self.eat(",") {}
        }
        Ok(declarations)
    }

    pub(super) fn declaration(&mut self) -> Result<Declaration> {
        if VISIBILITIES.contains(&&*self.peek().text) {
            self.advance();
        }
        let base = self.base_type()?;
        let mut declarators = vec![self.phrase(Self::declarator)?];
        while !self.is_type(&self.ahead(1).text) && self.eat(",") {
            declarators.push(self.phrase(Self::declarator)?);
        }
        Ok(Declaration { base, declarators })
    }

    fn base_type(&mut self) -> Result<Type> {
        if !self.is_type(&self.peek().text) {
            return Err(self.suggest_word(self.expected("a type"), &self.peek().text, &[]));
        }
        let name = self.word();
        Ok(match &*name.text {
            "bit" => Type::Bit,
            "bool" => Type::Bool,
            "byte" | "pid" => Type::Byte,
            "short" => Type::Short,
            "int" => Type::Int,
            "unsigned" => Type::Unsigned,
            "chan" => Type::Channel,
            "mtype" => Type::Mtype(self.mtype_set()?),
            _ => Type::Record(name),
        })
    }

    fn declarator(&mut self) -> Result<Declarator> {
        let name = self.name("the name of a variable")?;
        let length = self.index()?;
        let width = self.eat(":").then(|| self.unary()).transpose()?;
        let initialiser = self.eat("=").then(|| self.initialiser()).transpose()?;
        Ok(Declarator { name, length, width, initialiser })
    }

    fn initialiser(&mut self) -> Result<Initialiser> {
        if self.at("{") {
            let values = self.enclosed("{", "}", |parser| parser.list(Self::expression))?;
            return Ok(Initialiser::List(values));
        }
        let Some(capacity) = self.index()? else {
            return Ok(Initialiser::Value(self.expression()?));
        };
        self.expect("of")?;
        let fields = self.enclosed("{", "}", |parser| parser.list(Self::base_type))?;
        Ok(Initialiser::Channel { capacity, fields })
    }
}
