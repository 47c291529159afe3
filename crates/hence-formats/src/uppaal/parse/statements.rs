//! The bodies of functions.

use crate::timed::parse::Cursor;
use crate::timed::syntax::{Expr, Stmt};
use crate::timed::{Result, error};

pub fn block(cursor: &mut Cursor) -> Result<Vec<Stmt>> {
    cursor.between(["{", "}"], |cursor| {
        let mut statements = Vec::new();
        while !matches!(cursor.peek(0), "}" | "") {
            let is_keyword = matches!(cursor.peek(0), "return" | "assert" | "do" | "else");
            statements.push(if !is_keyword && cursor.is_at_declaration() {
                Stmt::Declare(cursor.declaration()?)
            } else {
                statement(cursor)?
            });
        }
        Ok(statements)
    })
}

/// Expressions with commas between them, up to `end`.
pub fn effects(cursor: &mut Cursor, end: &str) -> Result<Vec<Stmt>> {
    if cursor.peek(0) == end {
        return Ok(Vec::new());
    }
    cursor.list(|cursor| cursor.expression().map(Stmt::Effect))
}

fn statement(cursor: &mut Cursor) -> Result<Stmt> {
    let inner = |cursor: &mut Cursor| cursor.nested(statement);
    let test = |cursor: &mut Cursor| cursor.between(["(", ")"], Cursor::expression);
    let span = cursor.span();
    let simple = if cursor.peek(0) == "{" {
        return block(cursor).map(Stmt::Block);
    } else if cursor.eat("if") {
        let (test, then) = (test(cursor)?, inner(cursor)?);
        let otherwise = if cursor.eat("else") { inner(cursor)? } else { Stmt::Block(Vec::new()) };
        return Ok(Stmt::If(test, [then, otherwise].into()));
    } else if cursor.eat("while") {
        let (test, body) = (test(cursor)?, inner(cursor)?.into());
        return Ok(Stmt::While { test, tests_first: true, body });
    } else if cursor.eat("for") {
        return cursor.nested(for_loop);
    } else if cursor.eat("do") {
        let body = inner(cursor)?.into();
        cursor.expect("while")?;
        Stmt::While { test: test(cursor)?, tests_first: false, body }
    } else if cursor.eat("return") {
        Stmt::Return((cursor.peek(0) != ";").then(|| cursor.expression()).transpose()?, span)
    } else if cursor.eat("assert") {
        Stmt::Assert(cursor.expression()?)
    } else if let (word @ ("break" | "continue"), ";") | (word @ "switch", "(") =
        (cursor.peek(0), cursor.peek(1))
    {
        return error(span, format!("UPPAAL's language has no `{word}`"));
    } else {
        Stmt::Block(effects(cursor, ";")?)
    };
    cursor.expect(";")?;
    Ok(simple)
}

fn for_loop(cursor: &mut Cursor) -> Result<Stmt> {
    if cursor.peek(2) == ":" {
        let binder = cursor.between(["(", ")"], Cursor::binder)?;
        return Ok(Stmt::Each(binder, statement(cursor)?.into()));
    }
    let mut statements = cursor.between(["(", ";"], |cursor| effects(cursor, ";"))?;
    let test =
        if cursor.peek(0) == ";" { Expr::number(1, cursor.span()) } else { cursor.expression()? };
    let steps = cursor.between([";", ")"], |cursor| effects(cursor, ")"))?;
    let body = Stmt::Block(vec![statement(cursor)?, Stmt::Block(steps)]).into();
    statements.push(Stmt::While { test, tests_first: true, body });
    Ok(Stmt::Block(statements))
}
