//! The parts of evidence that say whether time can diverge.

use hence_logic::fol::{Expr, Sort};
use hence_logic::smtlib::{Printer, Scope};
use hence_model::system::timing::{Escapes, Timelock};
use hence_model::system::{Claim, System};
use serde::{Deserialize, Serialize};

use super::terms::{printer, scope, term};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SavedEscapes {
    gain: String,
    ways: Vec<Vec<SavedMove>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedMove {
    command: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    choices: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SavedTimelock {
    set: Vec<String>,
    bound: String,
    lemmas: Vec<String>,
    depth: usize,
}

fn texts(printer: &mut Printer, terms: &[Expr]) -> Vec<String> {
    terms.iter().map(|&it| printer.expr(it)).collect()
}

impl SavedEscapes {
    pub fn new(Escapes { gain, ways }: &Escapes, printer: &mut Printer) -> Self {
        let mut save = |(command, terms): &(usize, Vec<Expr>)| SavedMove {
            command: *command,
            choices: texts(printer, terms),
        };
        let ways = ways.iter().map(|way| way.iter().map(&mut save).collect()).collect();
        Self { gain: printer.expr(*gain), ways }
    }

    /// Whether the steps fit the system is for the auditor to say.
    pub fn read(&self, system: &System, scope: &mut Scope) -> Result<Escapes, String> {
        let mut read = |&SavedMove { command, ref choices }: &SavedMove| {
            let own = system.transitions.get(command).map_or(&[][..], |it| &it.command.choices);
            let sort = |at: usize| own.get(at).map(|it| system.exprs.sort(it.symbol));
            let terms = choices.iter().enumerate().map(|(at, text)| term(scope, text, sort(at)));
            Ok((command, terms.collect::<Result<_, String>>()?))
        };
        let ways = self.ways.iter().map(|way| way.iter().map(&mut read).collect());
        let ways = ways.collect::<Result<_, String>>()?;
        Ok(Escapes { gain: term(scope, &self.gain, Some(Sort::Real))?, ways })
    }
}

impl SavedTimelock {
    pub fn new(timelock: &Timelock, printer: &mut Printer) -> Self {
        printer.declarations([timelock.stopwatch]);
        Self {
            set: texts(printer, &timelock.set),
            bound: printer.expr(timelock.bound),
            lemmas: texts(printer, &timelock.lemmas),
            depth: timelock.depth,
        }
    }

    pub fn read(&self, system: &System, claim: &Claim) -> Result<Timelock, String> {
        let mut printer = printer(system, claim);
        let stopwatch = system.exprs.variable(system.stopwatch_name(), Sort::Real);
        printer.declarations([stopwatch]);
        let mut scope = scope(system, &printer);
        let bound = term(&mut scope, &self.bound, Some(Sort::Real))?;
        let mut conditions = |texts: &[String]| {
            texts.iter().map(|it| term(&mut scope, it, Some(Sort::Bool))).collect::<Result<_, _>>()
        };
        let (set, lemmas) = (conditions(&self.set)?, conditions(&self.lemmas)?);
        Ok(Timelock { set, bound, stopwatch, lemmas, depth: self.depth })
    }
}
