//! Systems, expressions and values as text.
//!
//! A writer keeps the verdict of each goal that it writes. It warns of a goal that it leaves out,
//! and refuses a system that the format cannot express.

mod circuit;
mod commands;
mod horn;
mod language;
mod notation;
mod proof;
mod sharing;
mod smv;
mod tables;
mod vmt;
mod waveform;

use hence_logic::Diagnostic;
use hence_logic::fol::{Expr, Exprs};
use hence_model::system::{Claim, Goal, System};

pub use circuit::{aiger, aiger_witness, btor2, btor2_witness, witness_circuit};
pub use horn::horn;
pub use language::formulas::formula;
pub use language::language;
pub use notation::{show, show_all, show_sort, show_value, show_with_history};
pub use proof::{Spelling, invariant, proof};
pub use smv::smv;
pub use vmt::vmt;
pub use waveform::waveform;

#[derive(Debug)]
pub struct Written {
    pub text: String,
    pub warnings: Vec<Diagnostic>,
}

const EXTENDED: &str = "its formula needs variables of its own";
const NONZENO: &str = "a conversion has no time of its own";
const FAMILIES: &str = "this format has no fairness for a large or open number of tasks";

/// Whether the verdict depends on which tasks of a family are treated fairly.
fn minds_families(system: &System, claim: &Claim) -> bool {
    system.has_families()
        && match claim {
            Claim::Temporal(formula) => {
                !system.is_machine_closed() || formula.as_invariant(&system.exprs).is_none()
            }
            other => matches!(other, Claim::Branching(_)),
        }
}

/// The warning that the readers of SMT-LIB will refuse a text with these terms.
fn unreadable(exprs: &Exprs, roots: &[Expr]) -> Option<Diagnostic> {
    let name = &exprs.symbol(tables::definitions(exprs, roots).first()?.0).name;
    let message = format!("Hence cannot read the conversion back, since `{name}` is recursive");
    Some(Diagnostic::unlocated(message).with_help("`--to hence` keeps recursive functions"))
}

fn left_out(goal: &Goal, why: &str) -> Diagnostic {
    let message = format!("the property `{}` is left out: {why}", goal.name);
    Diagnostic { message, span: goal.span, help: None }
}

/// One line, whatever `text` holds.
pub fn comment(sign: &str, text: &str) -> String {
    format!("{sign} {}\n", printable(text))
}

fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { '_' } else { c }).collect()
}
