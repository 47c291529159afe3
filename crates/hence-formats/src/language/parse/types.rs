//! Types.

use super::Parser;
use crate::language::Result;
use crate::language::syntax::{Binder, TermKind, Type, TypeKind};

impl Parser<'_> {
    pub(super) fn binder(&mut self) -> Result<Binder> {
        let names = self.closed(":", |parser| parser.separated(",", Self::name))?;
        Ok(Binder { names, ty: self.ty()? })
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        let start = self.peek().span;
        let kind = Box::new(self.nested(Self::type_kind)?);
        Ok(Type { kind, span: self.since(start) })
    }

    fn type_kind(&mut self) -> Result<TypeKind> {
        let keyword = self.peek().text;
        Ok(match (keyword, self.ahead(1).text) {
            ("[", _) => {
                self.advance();
                TypeKind::Map(self.closed("->", Self::ty)?, self.closed("]", Self::ty)?)
            }
            ("{", _) | ("record", "{") => {
                self.eat("record");
                self.advance();
                TypeKind::Record(self.list("}", Self::binder)?)
            }
            ("enum", "{") => {
                self.position += 2;
                TypeKind::Enum(self.list("}", Self::name)?)
            }
            ("bits", _) => {
                self.advance();
                self.expect("[")?;
                TypeKind::Bits(self.closed("]", Self::term)?)
            }
            ("set", "<") => TypeKind::Set(self.type_argument()?),
            ("seq", "<") => TypeKind::Sequence(self.type_argument()?),
            ("chan", "<") | ("lossy", "chan") => {
                let lossy = self.eat("lossy");
                let message = self.type_argument()?;
                let capacity = self.after("[", |parser| parser.closed("]", Self::term))?;
                TypeKind::Channel { message, capacity, lossy: self.eat("lossy") || lossy }
            }
            (";" | "=" | ")" | "]" | "}" | "::" | ",", _) => return Err(self.expected("a type")),
            _ => {
                let low = self.sum()?;
                if self.eat("..") {
                    return Ok(TypeKind::Range(low, self.sum()?));
                }
                let TermKind::Name(name) = *low.kind else { return Err(self.expected("`..`")) };
                TypeKind::Named(name)
            }
        })
    }

    /// `keyword<T>`.
    fn type_argument(&mut self) -> Result<Type> {
        self.advance();
        self.expect("<")?;
        let ty = self.ty()?;
        if self.at(">>") || self.at(">=") {
            let token = &mut self.tokens[self.position];
            token.text = &token.text[1..];
            token.span.start += 1;
            self.end = token.span.start;
        } else {
            self.expect(">")?;
        }
        Ok(ty)
    }
}
