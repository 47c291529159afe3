//! The outline of an SMV file.

use super::scanner::{FILE, Scanner, Token};
use super::{Kind, Outline};
use crate::smv::{is_section, lexer};

pub fn outline(text: &str) -> Outline {
    let mut scanner = Scanner::new(text, |text| {
        let token =
            |it: lexer::Token| Token::new(text, it.text, it.span, it.kind == lexer::Kind::Name);
        Ok(lexer::tokenize(text, FILE)?.into_iter().map(token).collect())
    });
    let mut starts =
        Vec::from_iter((0..scanner.count()).filter(|&at| is_section(scanner.text(at))));
    starts.push(scanner.count());
    for (number, pair) in starts.windows(2).enumerate() {
        let (first, last) = (pair[0], pair[1] - 1);
        match scanner.text(first) {
            "MODULE" => {
                let next = starts[number + 1..]
                    .iter()
                    .find(|&&it| ["MODULE", ""].contains(&scanner.text(it)));
                scanner.enter(Kind::System, first + 1, [first, next.expect("the text ends") - 1]);
                scanner.declare_list(Kind::Parameter, first + 2);
            }
            "VAR" | "IVAR" | "FROZENVAR" | "FUN" => {
                entries(&mut scanner, Kind::Variable, first, last)
            }
            "DEFINE" | "MDEFINE" => entries(&mut scanner, Kind::Function, first, last),
            "CONSTANTS" => {
                (first + 1..=last).for_each(|at| _ = scanner.declare(Kind::Member, at, [at, at]))
            }
            keyword if keyword.ends_with("SPEC") || keyword == "COMPUTE" => {
                let name = if scanner.text(first + 1) == "NAME" { first + 2 } else { first };
                scanner.declare(Kind::Property, name, [first, last]);
            }
            _ => {}
        }
    }
    scanner.finish(&["."])
}

/// Those of the section from token `first` to `last`.
fn entries(scanner: &mut Scanner, kind: Kind, first: usize, last: usize) {
    let mut name = first + 1;
    while name <= last {
        let (mut end, mut cases, mut members) = (name, 0, None);
        // The arms of a `case` end with `;` too.
        while end < last && (scanner.text(end) != ";" || cases > 0) {
            cases +=
                i32::from(scanner.text(end) == "case") - i32::from(scanner.text(end) == "esac");
            members =
                members.or((scanner.text(end) == "{" && kind == Kind::Variable).then_some(end));
            end += 1;
        }
        let symbol = scanner.declare(kind, name, [name, end]);
        if kind == Kind::Variable {
            scanner.liken(symbol, name + if scanner.text(name + 2) == "process" { 3 } else { 2 });
        }
        members.into_iter().for_each(|start| scanner.declare_list(Kind::Member, start));
        name = end + 1;
    }
}
