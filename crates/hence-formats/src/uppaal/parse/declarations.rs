//! Variables, functions and parameters.

use std::rc::Rc;

use super::statements;
use crate::timed::parse::{Class, Cursor};
use crate::timed::syntax::{Base, Declaration, Declarator, Function, Parameter, TypeName};
use crate::timed::{Result, unsupported};
use crate::uppaal::document::{Definition, Document};

/// The type of `const N 3`.
fn untyped_constant(cursor: &mut Cursor) -> TypeName {
    TypeName { is_constant: true, ..TypeName::plain(Base::Int(None), cursor.advance()) }
}

impl Document {
    pub fn definition(&mut self, cursor: &mut Cursor) -> Result<Definition> {
        let is_typed = cursor.is_type_word(1)
            || cursor.is(2, Class::Name) && matches!(cursor.peek(3), "=" | ":=" | "[" | "(");
        if cursor.peek(0) == "const" && !is_typed {
            return Ok(Definition::Data(self.old_constants(cursor)?.into()));
        }
        if !cursor.is_at_declaration() {
            return cursor.expected("a declaration");
        }
        let is_typedef = cursor.eat("typedef");
        let ty = cursor.type_name()?;
        let is_function = !is_typedef && cursor.peek(1) == "(";
        self.has_new_syntax |= is_typedef || is_function || ty.is_constant;
        if !is_function {
            return Ok(Definition::Data(cursor.declaration_of(is_typedef, ty)?.into()));
        }
        let name = cursor.name()?;
        if matches!(&*name.text, "__ON_CONSTRUCT__" | "__ON_BEGIN__") {
            return unsupported(name.span, "functions that run before the search");
        }
        let parameters = self.enclosed_parameters(cursor)?;
        let body = statements::block(cursor)?;
        Ok(Definition::Function(Function { name, result: ty, parameters, body }.into()))
    }

    /// `const N 3, M 4;`
    fn old_constants(&mut self, cursor: &mut Cursor) -> Result<Declaration> {
        self.has_old_syntax = true;
        let ty = untyped_constant(cursor);
        let declarators = cursor.list(|cursor| {
            let declarator = cursor.declarator()?;
            Ok(Declarator { initial: Some(cursor.initialiser()?), ..declarator })
        })?;
        cursor.expect(";")?;
        Ok(Declaration { is_typedef: false, ty, declarators })
    }

    pub(super) fn enclosed_parameters(&mut self, cursor: &mut Cursor) -> Result<Vec<Parameter>> {
        cursor.between(["(", ")"], |cursor| self.parameters(cursor))
    }

    /// `int &a, const int b`, or in the old syntax `int a, b; const c`.
    pub fn parameters(&mut self, cursor: &mut Cursor) -> Result<Vec<Parameter>> {
        let mut parameters: Vec<Parameter> = Vec::new();
        while !matches!(cursor.peek(0), "" | ")") {
            let follows_comma = !parameters.is_empty() && !cursor.eat(";");
            if follows_comma {
                cursor.expect(",")?;
            }
            let is_bare = |ahead| {
                !cursor.is_type_word(ahead)
                    && matches!(cursor.peek(ahead + 1), "," | ";" | ")" | "[" | "")
            };
            let ty = if let Some(last) = parameters.last().filter(|_| follows_comma && is_bare(0)) {
                self.has_old_syntax = true;
                last.ty.clone()
            } else if cursor.peek(0) == "const" && is_bare(1) {
                self.has_old_syntax = true;
                Rc::new(untyped_constant(cursor))
            } else {
                let ty = cursor.type_name()?;
                self.has_old_syntax |= !parameters.is_empty() && !follows_comma;
                self.has_new_syntax |= follows_comma || ty.is_constant;
                Rc::new(ty)
            };
            let is_reference = cursor.eat("&");
            self.has_new_syntax |= is_reference;
            self.has_old_syntax |= !is_reference && matches!(ty.base, Base::Clock | Base::Channel);
            parameters.push(Parameter { ty, is_reference, declarator: cursor.declarator()? });
        }
        Ok(parameters)
    }
}
