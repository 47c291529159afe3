//! Temporal formulas in the Hence language.

use hence_logic::fol::Expr;
use hence_logic::{Formula, Infix, Prefix};

use crate::write::notation::{Level, Notation};

pub fn text(notation: &mut Notation, whole: &Formula<Expr>) -> String {
    formula(whole, &mut |&atom, is_operand| {
        notation.text(atom, if is_operand { Level::Comparison } else { Level::Binder })
    })
}

/// `atom` is told whether it spells an operand.
pub fn formula<A>(whole: &Formula<A>, atom: &mut dyn FnMut(&A, bool) -> String) -> String {
    let operand = |part: &Formula<A>| match part {
        Formula::Atom(it) => atom(it, true),
        Formula::Constant(_) | Formula::Prefix(..) => formula(part, atom),
        _ => format!("({})", formula(part, atom)),
    };
    let parts: Vec<String> = whole.operands().iter().map(operand).collect();
    match *whole {
        Formula::Constant(value) => value.to_string(),
        Formula::Atom(ref it) => atom(it, false),
        Formula::And(_) if parts.is_empty() => "true".into(),
        Formula::Or(_) if parts.is_empty() => "false".into(),
        Formula::And(_) => parts.join(" && "),
        Formula::Or(_) => parts.join(" || "),
        Formula::Prefix(op, _) => {
            let word = match op {
                Prefix::Not => "!",
                Prefix::Next => "next ",
                Prefix::Always => "always ",
                Prefix::Eventually => "eventually ",
                Prefix::Previously => "previously ",
                Prefix::WeakPreviously => "!previously !",
                Prefix::Historically => "historically ",
                Prefix::Once => "once ",
            };
            format!("{word}{}", parts[0])
        }
        Formula::Infix(op, _) => parts.join(match op {
            Infix::Implies => " -> ",
            Infix::Iff => " <-> ",
            Infix::Until => " until ",
            Infix::WeakUntil => " unless ",
            Infix::Release => " releases ",
            Infix::Since => " since ",
            Infix::BackTo => " backto ",
            Infix::Trigger => return format!("!(!{} since !{})", parts[0], parts[1]),
        }),
    }
}
