//! Modules, their sections, and types.

use hence_logic::{Diagnostic, Extreme};

use super::expressions::SHIFT;
use super::{Parser, SECTIONS, is_reserved};
use crate::smv::Result;
use crate::smv::lexer::Kind as Token;
use crate::smv::syntax::{
    Item, Kind, Logic, Module, Node, Role, Specification, Timing, Type, TypeKind,
};
use crate::spelling;

impl<'a> Parser<'a> {
    pub fn modules(mut self) -> Result<Vec<Module<'a>>> {
        let mut modules = Vec::new();
        while modules.is_empty() || self.peek().kind != Token::End {
            self.expect("MODULE")?;
            let (name, parameters) = (self.name()?, self.arguments(Self::name)?);
            let mut items = Vec::new();
            while self.peek().kind != Token::End && !self.sees("MODULE") {
                self.section(&mut items)?;
            }
            modules.push(Module { name, parameters, items });
        }
        Ok(modules)
    }

    pub fn lone_specification(mut self, logic: Logic) -> Result<Specification<'a>> {
        let specification = self.specification(logic)?;
        self.eat(";");
        if self.peek().kind == Token::End {
            Ok(specification)
        } else {
            Err(self.expected("no more"))
        }
    }

    fn section(&mut self, items: &mut Vec<Item<'a>>) -> Result<()> {
        if !self.sees_section() {
            let error = self.expected("a section, such as `VAR` or `ASSIGN`");
            return Err(spelling::suggest(error, self.peek().text, SECTIONS.split(' ')));
        }
        let keyword = self.advance();
        let item = match keyword.text {
            "VAR" => return self.entries(items, |it| it.variable(Role::State)),
            "IVAR" => return self.entries(items, |it| it.variable(Role::Input)),
            "FROZENVAR" => return self.entries(items, |it| it.variable(Role::Frozen)),
            "DEFINE" | "MDEFINE" => return self.entries(items, Self::definition),
            "FUN" => return self.entries(items, Self::function),
            "ASSIGN" => return self.entries(items, Self::assignment),
            "CONSTANTS" if self.eat(";") => return Ok(()),
            "CONSTANTS" => {
                items.extend(self.list(";", Self::plain_name)?.into_iter().map(Item::Constant));
                return Ok(());
            }
            "ISA" => Item::Isa(self.name()?),
            "INIT" => Item::Constraint(Timing::Init, self.expression()?),
            "TRANS" => Item::Constraint(Timing::Next, self.expression()?),
            "INVAR" => Item::Constraint(Timing::Always, self.expression()?),
            "FAIRNESS" | "JUSTICE" => Item::Justice(self.expression()?),
            "COMPASSION" => {
                let [trigger, response] = self.pair("(", ",", ")")?;
                Item::Compassion(trigger, response)
            }
            "INVARSPEC" => Item::Specification(self.specification(Logic::Invariant)?),
            "SPEC" | "CTLSPEC" => Item::Specification(self.specification(Logic::Ctl)?),
            "LTLSPEC" => Item::Specification(self.specification(Logic::Ltl)?),
            "PSLSPEC" => Item::Specification(self.specification(Logic::Psl)?),
            "COMPUTE" => Item::Specification(self.specification(Logic::Compute(Extreme::Least))?),
            _ => unreachable!("the keyword starts a section"),
        };
        self.eat(";");
        items.push(item);
        Ok(())
    }

    fn entries(
        &mut self,
        items: &mut Vec<Item<'a>>,
        entry: impl Fn(&mut Self) -> Result<Item<'a>>,
    ) -> Result<()> {
        while !self.sees_section() {
            let first = self.peek().text;
            let item = entry(self).and_then(|item| self.expect(";").map(|()| item));
            items.push(item.map_err(|error| match first.len() > 2 && error.help.is_none() {
                true if first == first.to_uppercase() => {
                    spelling::suggest(error, first, SECTIONS.split(' '))
                }
                _ => error,
            })?);
        }
        Ok(())
    }

    fn variable(&mut self, role: Role) -> Result<Item<'a>> {
        let name = self.path()?;
        self.expect(":")?;
        Ok(Item::Variable(role, name, self.type_()?))
    }

    fn function(&mut self) -> Result<Item<'a>> {
        let (name, mut parameters) = (self.path()?, Vec::new());
        self.expect(":")?;
        while parameters.is_empty() || self.eat("*") {
            parameters.push(self.up_to("*", Self::type_)?);
        }
        self.expect("->")?;
        Ok(Item::Function(name, parameters, self.type_()?))
    }

    fn definition(&mut self) -> Result<Item<'a>> {
        let name = self.path()?;
        self.expect(":=")?;
        Ok(Item::Define(name, self.expression()?))
    }

    fn assignment(&mut self) -> Result<Item<'a>> {
        let timing = match (self.peek().text, self.ahead(1).text) {
            ("init", "(") => Timing::Init,
            ("next", "(") => Timing::Next,
            _ => Timing::Always,
        };
        self.at += if timing == Timing::Always { 0 } else { 2 };
        let target = self.path()?;
        if timing != Timing::Always {
            self.expect(")")?;
        }
        self.expect(":=")?;
        Ok(Item::Assign(timing, target, self.expression()?))
    }

    fn path(&mut self) -> Result<Node<'a>> {
        let name = self.name()?;
        let path = self.suffixes(Node::new(Kind::Name(name.text), name.span))?;
        if path.is_path() { Ok(path) } else { Err(Diagnostic::at(path.span, "expected a name")) }
    }

    fn plain_name(&mut self) -> Result<String> {
        let path = self.path()?;
        path.spelling().ok_or_else(|| Diagnostic::at(path.span, "expected a name"))
    }

    fn specification(&mut self, mut logic: Logic) -> Result<Specification<'a>> {
        let mut name = None;
        if self.sees("NAME") && self.ahead(1).kind == Token::Name {
            self.advance();
            name = Some(self.plain_name()?);
            self.expect(":=")?;
        }
        let (first, start) = (self.at, self.peek().span);
        let formulas = match logic {
            Logic::Compute(_) => {
                if self.eat("MAX") {
                    logic = Logic::Compute(Extreme::Greatest);
                } else if !self.eat("MIN") {
                    return Err(self.expected("`MIN` or `MAX`"));
                }
                Ok(self.pair("[", ",", "]")?.into())
            }
            Logic::Psl => self.psl_property()?.map(|formula| vec![formula]),
            _ => Ok(vec![self.expression()?]),
        };
        let (text, span) = (self.text_since(first), self.since(start));
        let context = if self.eat("IN") { Some(self.path()?) } else { None };
        Ok(Specification { logic, name, text, span, formulas, context })
    }

    pub(super) fn type_(&mut self) -> Result<Type<'a>> {
        let start = self.peek().span;
        let kind = self.nested(Self::type_kind)?;
        Ok(Type { kind, span: self.since(start) })
    }

    fn type_kind(&mut self) -> Result<TypeKind<'a>> {
        let (first, second) = (self.peek(), self.ahead(1).text);
        let is_module = match second {
            ";" => first.kind == Token::Name && !is_reserved(first.text),
            "(" => first.kind == Token::Name && self.after_brackets(1, ["(", ")"]) == ";",
            _ => false,
        };
        let simple = match (first.text, second) {
            ("boolean", _) => TypeKind::Boolean,
            ("integer" | "Integer", ";" | "," | "of" | "*" | "->") => TypeKind::Integer,
            ("real" | "Real", ";" | "," | "*" | "->") => TypeKind::Real,
            ("signed" | "unsigned", "word" | "Word") | ("word" | "Word", "[") => {
                self.at += if second == "[" { 1 } else { 2 };
                let width = self.between("[", "]")?;
                return Ok(TypeKind::Word { is_signed: first.text == "signed", width });
            }
            ("typeof", "(") => {
                self.advance();
                return Ok(TypeKind::Of(self.between("(", ")")?));
            }
            ("{", _) => {
                self.advance();
                return Ok(TypeKind::Enumeration(self.list("}", Self::expression)?));
            }
            ("array", _) => {
                self.advance();
                let unbounded = Type { kind: TypeKind::Integer, span: first.span };
                let index = if self.sees("of") { unbounded } else { self.type_()? };
                self.expect("of")?;
                return Ok(TypeKind::Array([index, self.type_()?].into()));
            }
            _ if is_module || first.text == "process" => {
                let (is_process, module) = (self.eat("process"), self.name()?);
                let arguments = self.arguments(Self::expression)?;
                return Ok(TypeKind::Instance { module, arguments, is_process });
            }
            (";" | "", _) => return Err(self.expected("a type")),
            _ => {
                let low = self.binary(SHIFT)?;
                if !self.eat("..") {
                    return Err(self.expected(if low.is_path() { "`;` or `..`" } else { "`..`" }));
                }
                return Ok(TypeKind::Range(low, self.binary(SHIFT)?));
            }
        };
        self.advance();
        Ok(simple)
    }
}
