//! The parts of evidence that speak of the product of a system and a temporal claim.

use hence_audit::system::Refusal;
use hence_logic::fol::{Expr, RBig, Sort};
use hence_logic::smtlib::Printer;
use hence_model::system::liveness::{Method, Product, Ranking, Recurrence};
use hence_model::system::{Claim, Range, Reduction, System};
use serde::{Deserialize, Serialize};

use super::terms::{printer, scope, term};

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "method", rename_all = "snake_case")]
pub(super) enum SavedReduction {
    KLiveness {
        rounds: usize,
    },
    LivenessToSafety,
    Tally {
        rounds: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        pace: Option<String>,
    },
    Sweeps {
        rounds: usize,
        first: String,
        last: String,
    },
    Ranks {
        same: Vec<String>,
        ranks: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pace: Option<String>,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SavedRecurrence {
    /// For each step, a `0` or a `1` for each guess.
    guesses: Vec<String>,
    set: Vec<String>,
    strategy: Vec<Vec<String>>,
    least_duration: String,
}

impl SavedReduction {
    pub fn new(method: &Method, printer: &mut Printer) -> Self {
        let mut texts = |terms: &[Expr]| Vec::from_iter(terms.iter().map(|&it| printer.expr(it)));
        match *method {
            Method::Rounds(rounds) => Self::KLiveness { rounds },
            Method::Loops => Self::LivenessToSafety,
            Method::Tally { most, pace } => {
                Self::Tally { rounds: most, pace: texts(pace.as_slice()).pop() }
            }
            Method::Sweeps { most, range } => Self::Sweeps {
                rounds: most,
                first: printer.expr(range.first),
                last: printer.expr(range.last),
            },
            Method::Ranks(Ranking { ref same, ref ranks, pace }) => Self::Ranks {
                same: texts(same),
                ranks: texts(ranks),
                pace: texts(pace.as_slice()).pop(),
            },
        }
    }

    pub fn read(&self, system: &System, claim: &Claim) -> Result<Reduction, String> {
        let (product, printer) = product(system, claim)?;
        let mut scope = scope(system, &printer);
        let mut terms = |texts: &[String], sort| {
            texts.iter().map(|text| term(&mut scope, text, sort)).collect::<Result<Vec<_>, _>>()
        };
        let time = Some(system.exprs.sort(system.duration()));
        let method = match self {
            &Self::KLiveness { rounds } => Method::Rounds(rounds),
            Self::LivenessToSafety => Method::Loops,
            Self::Tally { rounds, pace } => {
                Method::Tally { most: *rounds, pace: terms(pace.as_slice(), time)?.pop() }
            }
            Self::Sweeps { rounds, first, last } => {
                let ends = terms(&[first.clone(), last.clone()], Some(Sort::Int))?;
                Method::Sweeps { most: *rounds, range: Range { first: ends[0], last: ends[1] } }
            }
            Self::Ranks { same, ranks, pace } => Method::Ranks(Ranking {
                same: terms(same, None)?,
                ranks: terms(ranks, None)?,
                pace: terms(pace.as_slice(), time)?.pop(),
            }),
        };
        let product = match (&method, claim) {
            (Method::Sweeps { .. }, Claim::Temporal(it)) => {
                Product::for_method(system, it, &method)
            }
            _ => product,
        };
        let reduced =
            product.reduce(&method).map_err(|why| Refusal::BadReduction(why).to_string())?;
        Ok(Reduction::new(system, method, &reduced))
    }
}

impl SavedRecurrence {
    pub fn new(recurrence: &Recurrence, printer: &mut Printer) -> Self {
        printer.declarations(recurrence.added.iter().copied());
        let mut texts = |terms: &Vec<Expr>| terms.iter().map(|&it| printer.expr(it)).collect();
        let digits =
            |guesses: &Vec<bool>| guesses.iter().map(|&it| if it { '1' } else { '0' }).collect();
        Self {
            guesses: recurrence.guesses.iter().map(digits).collect(),
            set: texts(&recurrence.set),
            strategy: recurrence.strategy.iter().map(texts).collect(),
            least_duration: recurrence.least_duration.to_string(),
        }
    }

    /// `commands` has the transitions of the loop.
    pub fn read(
        &self,
        system: &System,
        claim: &Claim,
        stem: usize,
        commands: impl Iterator<Item = usize>,
    ) -> Result<Recurrence, String> {
        let (product, printer) = product(system, claim)?;
        let (mut scope, mut strategy) = (scope(system, &printer), Vec::new());
        let malformed = || Refusal::BadRecurrence.to_string();
        for (texts, command) in self.strategy.iter().zip(commands) {
            let choices =
                &product.system.transitions.get(command).ok_or_else(malformed)?.command.choices;
            let sort = |at: usize| choices.get(at).map(|it| system.exprs.sort(it.symbol));
            let terms = texts.iter().enumerate().map(|(at, text)| term(&mut scope, text, sort(at)));
            strategy.push(terms.collect::<Result<_, _>>()?);
        }
        let set = self.set.iter().map(|text| term(&mut scope, text, Some(Sort::Bool)));
        Ok(Recurrence {
            stem,
            guesses: self
                .guesses
                .iter()
                .map(|it| it.chars().map(|digit| digit == '1').collect())
                .collect(),
            added: product.system.symbols().split_off(system.variables.len()),
            set: set.collect::<Result<_, _>>()?,
            strategy,
            least_duration: self.least_duration.parse::<RBig>().map_err(|_| malformed())?,
        })
    }
}

/// With a printer that has named its variables.
fn product(system: &System, claim: &Claim) -> Result<(Product, Printer), String> {
    let Claim::Temporal(formula) = claim else { return Err(Refusal::WrongKind.to_string()) };
    let (product, mut printer) = (Product::of(system, formula), printer(system, claim));
    printer.declarations(product.system.symbols());
    Ok((product, printer))
}
