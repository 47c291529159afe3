//! Types, and the declarations of variables and of names for types.

use super::{Class, Cursor};
use crate::timed::Result;
use crate::timed::syntax::{
    Base, Binder, Declaration, Declarator, Dimension, Initialiser, TypeName,
};

const STARTS: [&str; 15] = [
    "int",
    "bool",
    "clock",
    "chan",
    "double",
    "string",
    "void",
    "scalar",
    "struct",
    "const",
    "meta",
    "urgent",
    "broadcast",
    "hybrid",
    "typedef",
];

impl Cursor<'_> {
    /// Whether the token so far ahead is a keyword that starts a type or its definition.
    pub fn is_type_word(&self, ahead: usize) -> bool {
        STARTS.contains(&self.peek(ahead))
    }

    pub fn is_at_declaration(&self) -> bool {
        self.is_type_word(0)
            || self.is(0, Class::Name)
                && self.is(1, Class::Name)
                && self.peek(0) != "not"
                && !matches!(self.peek(1), "and" | "or" | "xor" | "imply")
    }

    pub fn binder(&mut self) -> Result<Binder> {
        let name = self.name()?;
        self.expect(":")?;
        Ok(Binder { name, ty: self.type_name()? })
    }

    pub fn type_name(&mut self) -> Result<TypeName> {
        let mut ty = TypeName::plain(Base::Void, self.span());
        loop {
            match self.peek(0) {
                "const" => ty.is_constant = true,
                "urgent" => ty.is_urgent = true,
                "broadcast" => ty.is_broadcast = true,
                "meta" => {}
                _ => break,
            }
            self.advance();
        }
        if !self.is(0, Class::Name) {
            return self.expected("a type");
        }
        let name = self.name()?;
        ty.base = match &*name.text {
            "int" if self.peek(0) == "[" => {
                Base::Int(Some(self.between(["[", "]"], |cursor| {
                    let low = cursor.expression()?;
                    cursor.expect(",")?;
                    Ok([low, cursor.expression()?])
                })?))
            }
            "int" => Base::Int(None),
            "scalar" => Base::Scalar(self.between(["[", "]"], Self::expression)?),
            "bool" => Base::Bool,
            "clock" => Base::Clock,
            "chan" => Base::Channel,
            "double" | "string" => Base::Real,
            "hybrid" if self.eat("clock") => Base::Real,
            "void" => Base::Void,
            "struct" => Base::Record(self.between(["{", "}"], |cursor| {
                let mut fields = vec![cursor.declaration()?];
                while cursor.peek(0) != "}" {
                    fields.push(cursor.declaration()?);
                }
                Ok(fields)
            })?),
            _ => Base::Named(name),
        };
        ty.span = self.since(ty.span);
        Ok(ty)
    }

    pub fn declaration(&mut self) -> Result<Declaration> {
        let is_typedef = self.eat("typedef");
        let ty = self.type_name()?;
        self.declaration_of(is_typedef, ty)
    }

    /// What follows the type.
    pub fn declaration_of(&mut self, is_typedef: bool, ty: TypeName) -> Result<Declaration> {
        let declarators = self.list(|cursor| {
            let mut declarator = cursor.declarator()?;
            if !is_typedef && (cursor.eat("=") || cursor.eat(":=")) {
                declarator.initial = Some(cursor.initialiser()?);
            }
            Ok(declarator)
        })?;
        self.expect(";")?;
        Ok(Declaration { is_typedef, ty, declarators })
    }

    /// A name with its dimensions.
    pub fn declarator(&mut self) -> Result<Declarator> {
        if self.is_type_word(0) {
            return self.expected("a name");
        }
        let name = self.name()?;
        let mut dimensions = Vec::new();
        while self.peek(0) == "[" {
            dimensions.push(self.between(["[", "]"], |cursor| {
                Ok(match cursor.peek(0) {
                    "int" | "scalar" => Dimension::Type(cursor.type_name()?),
                    _ => Dimension::Expr(cursor.expression()?),
                })
            })?);
        }
        Ok(Declarator { name, dimensions, initial: None })
    }

    pub fn initialiser(&mut self) -> Result<Initialiser> {
        if self.peek(0) != "{" {
            return Ok(Initialiser::Expr(self.expression()?));
        }
        let start = self.span();
        let parts = self.between(["{", "}"], |cursor| cursor.list(Self::initialiser))?;
        Ok(Initialiser::List(parts, self.since(start)))
    }
}
