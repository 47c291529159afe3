//! Outside provers: a sequent as their input, and what they make of it.
//!
//! A translation need not be exact, but if the facts have a model then so must its result. So only
//! the answer that there is no model counts.

mod mona;
mod tptp;

use std::sync::Arc;

use hence_logic::Budget;
use hence_logic::fol::{Expr, Exprs, Sort, deeper};
use hence_logic::smtlib::Printer;
use hence_model::system::script::Prover;
use hence_solvers::smt::{Program, Trouble};

use crate::sequent::Sequent;

/// Neither TPTP nor MONA has `let` for formulas, so what is shared is written again and again.
const MOST_BYTES: usize = 4 << 20;

/// The input that asks `prover` for a model of the facts, or what of them it cannot be told.
pub fn export(exprs: &Arc<Exprs>, goal: &Sequent, prover: Prover) -> Result<String, String> {
    let text = match prover {
        Prover::Cvc5 => Ok(smtlib(exprs, goal.facts())),
        Prover::E => tptp::problem(exprs, goal.facts()),
        Prover::Mona => mona::program(exprs, goal.facts()),
    };
    text.map_err(|Untranslatable(what)| format!("{} cannot be given {what}", prover.name()))
}

/// Succeeds only if `prover` says that the sequent is valid.
pub fn prove(
    exprs: &Arc<Exprs>,
    goal: &Sequent,
    prover: Prover,
    budget: &Budget,
) -> Result<(), Trouble> {
    let (name, input) = (prover.name(), export(exprs, goal, prover).map_err(Trouble::Unknown)?);
    let program = Program::outside(name, arguments(prover)).map_err(Trouble::Unknown)?;
    let ask = |input: &str| {
        let output = program.run(input, budget);
        budget.poll()?;
        let answer =
            output.map_err(|cause| cause.to_string()).and_then(|it| is_refuted(prover, &it));
        answer.map_err(|why| Trouble::Unknown(format!("{name} failed: {why}")))
    };
    if !ask(&input)? {
        return Err(Trouble::Unknown(format!("{name} found no proof")));
    }
    // One that refutes everything would prove anything.
    let harmless = Sequent::new(exprs, [exprs.variable("p", Sort::Bool)]);
    match ask(&export(exprs, &harmless, prover).map_err(Trouble::Unknown)?)? {
        true => Err(Trouble::Unknown(format!("{name} gave a wrong answer to a trivial question"))),
        false => Ok(()),
    }
}

fn arguments(prover: Prover) -> &'static [&'static str] {
    match prover {
        Prover::Cvc5 => &["--lang=smt2", "--strings-exp", "--full-saturate-quant"],
        Prover::E => &["--auto", "--silent", "--tstp-format"],
        Prover::Mona => &["-q"],
    }
}

/// Whether the output says that there is no model. The error is for output that is no answer.
fn is_refuted(prover: Prover, output: &str) -> Result<bool, String> {
    let lines: Vec<&str> = output.lines().map(str::trim).filter(|it| !it.is_empty()).collect();
    let statuses: Vec<&str> = (lines.iter())
        // E starts a comment with `#`, and TPTP with `%`.
        .filter_map(|line| line.strip_prefix(['#', '%'])?.strip_prefix(" SZS status "))
        .collect();
    match (prover, &lines[..], &statuses[..]) {
        (Prover::Cvc5, ["unsat"], _)
        | (Prover::E, _, ["Unsatisfiable"])
        | (Prover::Mona, ["Formula is unsatisfiable", ..], _) => Ok(true),
        (Prover::Cvc5, ["sat" | "unknown"], _)
        | (Prover::E, _, ["Satisfiable" | "GaveUp" | "ResourceOut"]) => Ok(false),
        (Prover::Mona, ..) if output.contains("A satisfying example") => Ok(false),
        (_, [], _) => Err("it ended without an answer".into()),
        _ => Err(format!("it answered `{}`", String::from_iter(lines.join(" ").chars().take(200)))),
    }
}

fn smtlib(exprs: &Arc<Exprs>, facts: &[Expr]) -> String {
    let mut printer = Printer::readable(exprs.clone());
    let mut text = format!("(set-logic ALL)\n{}", printer.declarations(facts.iter().copied()));
    for &fact in facts {
        text += &format!("(assert {})\n", printer.expr(fact));
    }
    text + "(check-sat)\n"
}

/// Names what a format lacks.
struct Untranslatable(String);

type Translated<T> = Result<T, Untranslatable>;

fn refuse<T>(what: impl Into<String>) -> Translated<T> {
    Err(Untranslatable(what.into()))
}

fn moderate(text: String) -> Translated<String> {
    if text.len() > MOST_BYTES { refuse("a formula of this size") } else { Ok(text) }
}

/// The texts of one or more `parts`, with `sign` between them.
fn bracketed(
    parts: &[Expr],
    sign: &str,
    mut write: impl FnMut(Expr) -> Translated<String>,
) -> Translated<String> {
    let mut text = String::new();
    for (at, &part) in parts.iter().enumerate() {
        text += if at == 0 { "(" } else { sign };
        text = moderate(text + &deeper(|| write(part))?)?;
    }
    Ok(text + ")")
}

/// A word that recalls the user's `name`. Its start keeps it apart from keywords and other words.
fn identifier(initial: char, number: usize, name: &str) -> String {
    let letters = name.chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    format!("{initial}{number}_{}", String::from_iter(letters))
}
