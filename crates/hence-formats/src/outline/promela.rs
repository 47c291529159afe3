//! The outline of a Promela file, before its macros and inlines are expanded.

use rustc_hash::FxHashSet;

use super::scanner::{FILE, Scanner, Token};
use super::{Kind, Outline};
use crate::promela::{lexer, token};

const TYPES: [&str; 9] =
    ["bit", "bool", "byte", "chan", "int", "mtype", "pid", "short", "unsigned"];

pub fn outline(text: &str) -> Outline {
    let mut scanner = Scanner::new(text, |text| {
        let token =
            |it: token::Token| Token::new(text, &it.text, it.span, it.kind == token::Kind::Word);
        Ok(lexer::tokenize(text, FILE)?.into_iter().map(token).collect())
    });
    let (mut at, mut types) = (0, FxHashSet::from_iter(TYPES.map(String::from)));
    while at < scanner.count() {
        if scanner.text(at) == "typedef" {
            types.insert(scanner.text(at + 1).into());
        }
        at = match scanner.text(at) {
            "#" if scanner.starts_line(at) => directive(&mut scanner, at),
            word if types.contains(word) || is_foreign_type(&scanner, at) => {
                variables(&mut scanner, at)
            }
            _ => unit(&mut scanner, at),
        };
    }
    scanner.finish(&[".", "@"])
}

/// A `typedef` may be in another file, but only a declaration starts with two names on one line.
fn is_foreign_type(scanner: &Scanner, at: usize) -> bool {
    let keywords = ["goto", "return", "run", "xr", "xs", "assert", "printm", "else", "od", "fi"];
    scanner.starts_line(at)
        && (scanner.is_word(at) && scanner.is_word(at + 1) && !scanner.starts_line(at + 1))
        && [";", ",", "["].contains(&scanner.text(at + 2))
        && !keywords.contains(&scanner.text(at))
}

/// Each function returns the token to go on with.
fn directive(scanner: &mut Scanner, at: usize) -> usize {
    let last = scanner.line_end(at);
    match scanner.text(at + 1) {
        "include" => scanner.import(at + 2),
        "define" => _ = scanner.declare(Kind::Constant, at + 2, [at, last]),
        _ => {}
    }
    last + 1
}

fn unit(scanner: &mut Scanner, at: usize) -> usize {
    let named = if scanner.is_word(at + 1) { at + 1 } else { at };
    let (kind, name) = match scanner.text(at) {
        "proctype" | "D_proctype" => (Kind::Process, at + 1),
        "init" => (Kind::Process, at),
        "inline" => (Kind::Function, at + 1),
        "typedef" => (Kind::Type, at + 1),
        "ltl" | "never" | "trace" | "notrace" => (Kind::Property, named),
        _ => {
            let starts = scanner.starts_line(at)
                || [";", "{", "::", "->", ":"].contains(&scanner.before(at));
            if starts && scanner.text(at + 1) == ":" {
                scanner.declare(Kind::Label, at, [at, scanner.line_end(at)]);
            }
            return at + 1;
        }
    };
    scanner.enter(kind, name, [at, scanner.block_end(at)]);
    if kind == Kind::Function {
        scanner.declare_list(Kind::Parameter, name + 1);
    }
    name + 1
}

fn variables(scanner: &mut Scanner, keyword: usize) -> usize {
    // `mtype:fruit` is one type.
    let mut at = keyword + if scanner.text(keyword + 1) == ":" { 3 } else { 1 };
    let list = at + usize::from(scanner.text(at) == "=");
    if scanner.text(keyword) == "mtype" && scanner.text(list) == "{" {
        scanner.declare_list(Kind::Member, list);
        return scanner.after(list);
    }
    let end = scanner.statement_end(keyword);
    while at <= end && scanner.is_word(at) && !TYPES.contains(&scanner.text(at)) {
        let name = at;
        at += 1;
        while at <= end && scanner.text(at) != "," && !scanner.starts_line(at) {
            at = scanner.after(at);
        }
        let symbol = scanner.declare(Kind::Variable, name, [keyword, at - 1]);
        scanner.liken(symbol, keyword);
        if scanner.text(at) != "," {
            break;
        }
        at += 1;
    }
    at
}
