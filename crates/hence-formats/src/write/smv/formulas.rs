//! LTL and CTL as SMV text.

use hence_logic::fol::Expr;
use hence_logic::{Branching, Formula, Infix, Paths, Prefix, Window};
use hence_model::system::System;

use super::terms::Terms;

/// The `p` of "always eventually `p`", if it is about one state.
pub fn as_often(system: &System, formula: &Formula<Expr>) -> Option<Expr> {
    let Formula::Prefix(Prefix::Always, inner) = formula else { return None };
    let Formula::Prefix(Prefix::Eventually, inner) = &**inner else { return None };
    let condition = inner.as_condition(&system.exprs)?;
    (!system.mentions_next(condition)).then_some(condition)
}

fn joined(parts: &[String], operator: &str, neutral: &str) -> String {
    if parts.is_empty() { neutral.into() } else { format!("({})", parts.join(operator)) }
}

impl Terms<'_> {
    pub fn linear(&mut self, formula: &Formula<Expr>) -> String {
        let parts: Vec<String> = formula.operands().iter().map(|it| self.linear(it)).collect();
        // A weak operator is spelt with one operand twice. Taking the shorter keeps the text small.
        let weak = |strong: &str, for_ever: &str, release: &str| match &parts[..] {
            [a, b] if a.len() < b.len() => format!("(({a} {strong} {b}) | {for_ever} {a})"),
            _ => format!("({1} {release} ({0} | {1}))", parts[0], parts[1]),
        };
        match formula {
            &Formula::Constant(value) => self.text(if value { Expr::TRUE } else { Expr::FALSE }),
            &Formula::Atom(atom) => self.text(atom),
            Formula::And(_) => joined(&parts, " & ", "TRUE"),
            Formula::Or(_) => joined(&parts, " | ", "FALSE"),
            Formula::Prefix(op, _) => {
                let operator = match op {
                    Prefix::Not => "!",
                    Prefix::Next => "X ",
                    Prefix::Always => "G ",
                    Prefix::Eventually => "F ",
                    Prefix::Previously => "Y ",
                    Prefix::WeakPreviously => "Z ",
                    Prefix::Historically => "H ",
                    Prefix::Once => "O ",
                };
                format!("({operator}{})", parts[0])
            }
            Formula::Infix(op, _) => {
                let operator = match op {
                    Infix::WeakUntil => return weak("U", "G", "V"),
                    Infix::BackTo => return weak("S", "H", "T"),
                    Infix::Implies => " -> ",
                    Infix::Iff => " <-> ",
                    Infix::Until => " U ",
                    Infix::Release => " V ",
                    Infix::Since => " S ",
                    Infix::Trigger => " T ",
                };
                format!("({})", parts.join(operator))
            }
        }
    }

    /// For CTL alone.
    pub fn branching(&mut self, formula: &Branching<Expr>) -> String {
        let parts: Vec<String> = formula.operands().iter().map(|it| self.branching(it)).collect();
        let letter = |paths: &Paths| if *paths == Paths::All { "A" } else { "E" };
        let within = |operator: &str, window: &Option<Window>| match window {
            Some(Window { first, last }) => format!("B{operator} {first}..{last}"),
            None => operator.into(),
        };
        let prefix =
            |paths, operator: String| format!("({}{operator} {})", letter(paths), parts[0]);
        match formula {
            &Branching::Constant(value) => self.text(if value { Expr::TRUE } else { Expr::FALSE }),
            &Branching::Atom(atom) => self.text(atom),
            Branching::Not(_) => format!("(!{})", parts[0]),
            Branching::And(_) => joined(&parts, " & ", "TRUE"),
            Branching::Or(_) => joined(&parts, " | ", "FALSE"),
            Branching::Iff(_) => format!("({})", parts.join(" <-> ")),
            Branching::Next(paths, _) => prefix(paths, "X".into()),
            Branching::Eventually(paths, window, _) => prefix(paths, within("F", window)),
            Branching::Always(paths, window, _) => prefix(paths, within("G", window)),
            Branching::Until(paths, window, _) => {
                format!("({} [{} {} {}])", letter(paths), parts[0], within("U", window), parts[1])
            }
            _ => unreachable!("the formula is CTL"),
        }
    }
}
