//! Temporal formulas in the Hence language.

use hence_logic::fol::Expr;
use hence_logic::{Formula, Infix, Prefix};

use crate::write::notation::{Level, Notation};

pub fn text(notation: &mut Notation, formula: &Formula<Expr>) -> String {
    let operand = |part: &Formula<Expr>| match part {
        Formula::Atom(atom) => notation.text(*atom, Level::Comparison),
        Formula::Constant(_) | Formula::Prefix(..) => text(notation, part),
        _ => format!("({})", text(notation, part)),
    };
    let parts: Vec<String> = formula.operands().iter().map(operand).collect();
    match *formula {
        Formula::Constant(value) => value.to_string(),
        Formula::Atom(atom) => notation.text(atom, Level::Binder),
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
