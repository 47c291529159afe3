//! The outline of a file in the Hence language.

use super::scanner::{FILE, Scanner, Token};
use super::{Kind, Outline};
use crate::language::lexer;

pub fn outline(text: &str) -> Outline {
    let mut scanner = Scanner::new(text, |text| {
        let token = |it: lexer::Token| match it.kind {
            lexer::Kind::Quoted => {
                Token::new(text, &it.text[1..it.text.len() - 1].replace("``", "`"), it.span, true)
            }
            kind => Token::new(text, it.text, it.span, kind == lexer::Kind::Word),
        };
        Ok(lexer::tokenize(text, FILE)?.into_iter().map(token).collect())
    });
    let mut at = 0;
    while at < scanner.count() {
        at = declaration(&mut scanner, at).unwrap_or_else(|| binder(&mut scanner, at));
    }
    scanner.finish(&[".", "@"])
}

/// If a keyword at `at` declares something, the token to go on with.
fn declaration(scanner: &mut Scanner, at: usize) -> Option<usize> {
    let name = at + 1;
    let is_in_data = scanner.around(at).is_some_and(|it| it.like.as_deref() == Some("data"));
    match scanner.text(at) {
        "import" => {
            scanner.import(name);
            if scanner.text(at + 2) == "as" {
                scanner.declare(Kind::System, at + 3, [at, at + 3]);
            }
            return Some(name);
        }
        "enum" if scanner.text(name) == "{" => {
            scanner.declare_list(Kind::Member, name);
            return Some(scanner.after(name));
        }
        "|" | "=" if is_in_data => {
            return scanner.declare(Kind::Member, name, [name, name]).map(|_| name + 1);
        }
        _ if !scanner.is_word(name) || [".", "@"].contains(&scanner.before(at)) => return None,
        _ => {}
    }
    let follows = scanner.text(name + 1);
    let (kind, has_block) = match scanner.text(at) {
        "system" => (Kind::System, true),
        "extend" => (Kind::Extension, true),
        "process" => (Kind::Process, true),
        "action" => (Kind::Action, true),
        "proof" => (Kind::Proof, true),
        "node" => (Kind::Node, true),
        "contract" | "propagation" => (Kind::Property, true),
        "invariant" | "property" | "axiom" | "diagnosis" if follows == ":" => {
            (Kind::Property, false)
        }
        "const" => (Kind::Constant, false),
        "type" | "data" | "codata" => (Kind::Type, false),
        "fn" | "operation" | "let" => (Kind::Function, false),
        "part" => (Kind::Part, false),
        "fault" => (Kind::Variable, false),
        "clock" | "continuous" => return Some(names(scanner, Kind::Variable, at, name)),
        _ => return None,
    };
    let last = if has_block { scanner.block_end(at) } else { scanner.statement_end(at) };
    let colon = if follows == "[" { scanner.after(name + 1) } else { name + 1 };
    let symbol = scanner.enter(kind, name, [at, last]);
    match kind {
        Kind::Extension => scanner.liken(symbol, name),
        Kind::Part | Kind::Constant => scanner.liken(symbol, colon + 1),
        Kind::Type if scanner.text(at) == "data" => scanner.liken(symbol, at),
        _ => {}
    }
    Some(name + 1)
}

/// `a, b: T`, or a label. Returns the token to go on with.
fn binder(scanner: &mut Scanner, at: usize) -> usize {
    let mut last = at;
    while scanner.is_word(last) && scanner.text(last + 1) == "," && scanner.is_word(last + 2) {
        last += 2;
    }
    if !scanner.is_word(at) || scanner.text(last + 1) != ":" {
        return last + 1;
    }
    let around = scanner.around(at).map(|it| it.kind);
    let kind = match (scanner.before(at), around) {
        ("var" | "in" | "out" | "shared" | "let", _) => Kind::Variable,
        ("{" | ",", Some(Kind::Type)) => Kind::Variable,
        ("forall" | "exists" | "(" | "[" | ",", _) => Kind::Parameter,
        (";" | "{" | "}" | ":" | "urgent", Some(Kind::Process)) => {
            scanner.declare(Kind::Label, at, [at, scanner.block_end(at)]);
            return at + 1;
        }
        ("{", _) => Kind::Parameter,
        _ => return last + 1,
    };
    names(scanner, kind, at.saturating_sub(1), at)
}

/// Declares the list that starts at `name`.
fn names(scanner: &mut Scanner, kind: Kind, keyword: usize, mut name: usize) -> usize {
    let (extent, mut symbols) = ([keyword, scanner.statement_end(name)], Vec::new());
    loop {
        symbols.push(scanner.declare(kind, name, extent));
        if scanner.text(name + 1) != "," {
            break;
        }
        name += 2;
    }
    symbols.into_iter().for_each(|it| scanner.liken(it, name + 2));
    name + 1
}
