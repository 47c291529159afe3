//! The expressions and statements in attributes.

use hence_logic::{Interval, Span};

use super::lines::Field;
use crate::timed::build::INT32;
use crate::timed::parse::{Cursor, Logic, tokenize};
use crate::timed::syntax::{
    Base, Declaration, Declarator, Expr, Initialiser, Junction, Kind, Stmt, TypeName,
};
use crate::timed::{Dialect, Result, error};

fn parse<T>(field: Field, rule: impl FnOnce(&mut Cursor) -> Result<T>) -> Result<T> {
    let (Span { file, .. }, at) = (field.span, field.span.start as usize);
    let locate = |bytes: std::ops::Range<usize>| Span::new(file, at + bytes.start..at + bytes.end);
    let tokens = tokenize(field.text, Dialect::TChecker, locate)?;
    let mut cursor = Cursor::new(&tokens, field.span, Dialect::TChecker, Logic::Model);
    let result = rule(&mut cursor)?;
    cursor.finish()?;
    Ok(result)
}

/// All of the `fields`, since an attribute may be repeated. With none it is true.
pub fn conjunction(fields: &[Field], owner: Span) -> Result<Expr> {
    let mut parts = fields.iter().map(|&field| parse(field, |cursor| cursor.expression()));
    let first = parts.next().unwrap_or(Ok(Expr::number(1, owner)))?;
    parts.try_fold(first, |all, next| Ok(all.joined(Junction::All, next?)))
}

pub fn update(fields: &[Field]) -> Result<Vec<Stmt>> {
    let parts = fields.iter().map(|&field| parse(field, sequence));
    Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

pub fn integer(range: Interval, span: Span) -> TypeName {
    TypeName::plain(Base::Int(Some([range.low, range.high].map(|n| Expr::number(n, span)))), span)
}

pub fn declaration(ty: TypeName, declarator: Declarator) -> Declaration {
    Declaration { is_typedef: false, ty, declarators: vec![declarator] }
}

fn sequence(cursor: &mut Cursor) -> Result<Vec<Stmt>> {
    let mut statements = vec![cursor.nested(statement)?];
    while cursor.eat(";") && !matches!(cursor.peek(0), "" | "end" | "else") {
        statements.push(cursor.nested(statement)?);
    }
    Ok(statements)
}

fn statement(cursor: &mut Cursor) -> Result<Stmt> {
    let span = cursor.span();
    if cursor.eat("nop") {
        Ok(Stmt::Block(Vec::new()))
    } else if cursor.eat("if") {
        let test = cursor.expression()?;
        cursor.expect("then")?;
        let then = sequence(cursor)?;
        let otherwise = if cursor.eat("else") { sequence(cursor)? } else { Vec::new() };
        cursor.expect("end")?;
        Ok(Stmt::If(test, [then, otherwise].map(Stmt::Block).into()))
    } else if cursor.eat("while") {
        let test = cursor.expression()?;
        let body = Stmt::Block(cursor.between(["do", "end"], sequence)?).into();
        Ok(Stmt::While { test, tests_first: true, body })
    } else if cursor.eat("local") {
        let mut declarator = cursor.declarator()?;
        if cursor.eat("=") {
            declarator.initial = Some(Initialiser::Expr(cursor.expression()?));
        }
        Ok(Stmt::Declare(declaration(integer(INT32, span), declarator)))
    } else {
        match cursor.expression()? {
            expr @ Expr { kind: Kind::Assign(..), .. } => Ok(Stmt::Effect(expr)),
            other => error(other.span, "expected a statement"),
        }
    }
}
