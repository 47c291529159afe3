//! A lone formula of linear temporal logic with past, which `docs/sat.md` describes.
//!
//! The result is a system whose variables are the atoms, and which has every run. Its one goal claims
//! the negation of the formula. So a counterexample is a witness, and a proof shows that there is none.

mod build;
mod lexer;
mod parse;

use std::path::Path;

use hence_logic::fol::{Expr, Sort};
use hence_logic::{Diagnostic, Formula, Sources};
use hence_model::system::{Choice, Claim, Command, Domain, Goal, System, Transition};

use crate::script::mind_options;
use crate::{LoadedSystem, ReadOptions, file, spelling};

type Result<T> = std::result::Result<T, Diagnostic>;

/// The name of the goal.
pub const FORMULA: &str = "formula";

/// Reads a formula. Its text goes into `sources`, also when reading fails.
///
/// The calling thread needs a stack of [`hence_logic::STACK_BYTES`].
pub fn read(path: &Path, options: &ReadOptions, sources: &mut Sources) -> Result<LoadedSystem> {
    let warnings = mind_options(options, "a lone formula")?;
    for (flag, text) in [("--ltl", &options.ltl), ("--invariant", &options.invariant)] {
        if text.is_some() {
            let message = format!("`{flag}` does not apply to a lone formula");
            return Err(Diagnostic::unlocated(message));
        }
    }
    let file = file::load(path, None, sources)?;
    let parse::Parsed { formula, atoms, span } = parse::formula(&sources.file(file).text, file)?;

    let mut system = System { name: file::stem(path), ..System::default() };
    let mut command = Command::guarded(Expr::TRUE);
    for (name, span) in atoms {
        let id = system.declare(name, Sort::Bool, Domain::default(), Some(span));
        let symbol = system.exprs.variable(name, Sort::Bool);
        command.choices.push(Choice { symbol, domain: Domain::default() });
        command.assignments.push((id, symbol));
    }
    system.starts.push(command.clone());
    system.transitions.push(Transition { name: "step".into(), command, ..Transition::idle() });
    let formula = formula.substitute(&|&atom| Formula::Atom(system.variables[atom].symbol));
    system.goals.push(Goal {
        name: FORMULA.into(),
        description: spelling::one_line(sources.text(span)),
        span: Some(span),
        claim: Claim::Temporal(build::not(formula)),
    });
    Ok(LoadedSystem { system, warnings })
}
