//! A system and the questions about it as gates, and the bits of a diagram for their leaves.

mod fairness;
mod layout;
mod order;
mod tester;

use hence_logic::fol::Expr;
use hence_logic::gates::{Lit, Unfit};
use hence_logic::{Branching, Budget, Formula};
use hence_model::system::bits::{BitCommand, BitSystem, Encoder};
use hence_model::system::{Claim, System};
use rustc_hash::FxHashMap;

pub use fairness::Assumptions;
pub use layout::Layout;
pub use tester::Tester;

pub enum Question<'a> {
    Safe(Vec<BitCommand>),
    /// The runs that the tester accepts are counterexamples.
    Linear(Tester),
    /// With a tester for the violations that one path shows.
    Branching(&'a Branching<Expr>, Tester),
    /// Why it cannot be asked.
    Refused(String),
}

pub struct Design<'a> {
    pub system: &'a System,
    pub assumptions: &'a Assumptions,
    pub bits: BitSystem,
    pub questions: Vec<Question<'a>>,
    /// The atoms of the branching formulas.
    pub atoms: FxHashMap<Expr, Lit>,
    /// The conditions of justice and compassion.
    pub fairness: FxHashMap<Expr, Lit>,
    /// Those of the system that have gates.
    pub constraints: Vec<Lit>,
}

impl<'a> Design<'a> {
    /// `formulas` are to be evaluated beside the claims.
    pub fn new(
        system: &'a System,
        assumptions: &'a Assumptions,
        claims: &[&'a Claim],
        formulas: &[&Branching<Expr>],
        budget: &'a Budget,
    ) -> Result<Self, Unfit> {
        let mut encoder = Encoder::new(system, budget)?;
        let (mut atoms, mut fairness) = Default::default();
        let mut questions = Vec::new();
        for claim in claims {
            questions.push(match question(system, assumptions, claim, &mut encoder, &mut atoms) {
                Err(unfit @ Unfit::Has(_)) => Question::Refused(unfit.to_string()),
                other => other?,
            });
        }
        let more = formulas.iter().flat_map(|formula| formula.atoms()).copied();
        encode_all(more, &mut encoder, &mut atoms)?;
        if !formulas.is_empty() || claims.iter().any(|claim| !matches!(claim, Claim::Safe(_))) {
            encode_all(assumptions.conditions(), &mut encoder, &mut fairness)?;
        }
        let constraints =
            system.constraints.iter().filter_map(|&it| encoder.condition(it).ok()).collect();
        let bits = encoder.finish()?;
        Ok(Self { system, assumptions, bits, questions, atoms, fairness, constraints })
    }

    pub fn failures(&self) -> impl Iterator<Item = &BitCommand> {
        self.questions.iter().flat_map(|question| match question {
            Question::Safe(failures) => &failures[..],
            _ => &[],
        })
    }

    pub fn testers(&self) -> impl Iterator<Item = &Tester> {
        self.questions.iter().filter_map(|question| match question {
            Question::Linear(tester) | Question::Branching(_, tester) => Some(tester),
            _ => None,
        })
    }

    /// The starts and the transitions.
    pub fn commands(&self) -> impl Iterator<Item = &BitCommand> {
        self.bits.starts.iter().chain(&self.bits.transitions)
    }

    /// The leaf of each bit that `command` assigns, with its value.
    pub fn updates(&self, command: &BitCommand) -> impl Iterator<Item = (Lit, Lit)> {
        command.assignments.iter().flat_map(|(id, value)| {
            self.bits.variables[id.index()].bits.iter().copied().zip(value.iter().copied())
        })
    }
}

fn question<'a>(
    system: &System,
    assumptions: &Assumptions,
    claim: &'a Claim,
    encoder: &mut Encoder,
    atoms: &mut FxHashMap<Expr, Lit>,
) -> Result<Question<'a>, Unfit> {
    let mut tester =
        |claim: &Formula<Expr>| Tester::new(system, &assumptions.others, claim, encoder);
    Ok(match claim {
        Claim::Safe(failures) => {
            let commands = failures.iter().map(|failure| encoder.command(&failure.command));
            Question::Safe(commands.collect::<Result<_, _>>()?)
        }
        Claim::Temporal(_) | Claim::Branching(_) if system.has_families() => Question::Refused(
            "diagrams have no fairness for a large or open number of tasks".into(),
        ),
        Claim::Extended(_) => unreachable!("the claim has been made plain"),
        Claim::NonZeno => unreachable!("a delay is not made of bits"),
        Claim::Temporal(formula) => Question::Linear(tester(formula)?),
        Claim::Branching(formula) => {
            assumptions.require_fairness()?;
            let tester = tester(&formula.linear())?;
            encode_all(formula.atoms().into_iter().copied(), encoder, atoms)?;
            Question::Branching(formula, tester)
        }
        Claim::Unsupported(why) => Question::Refused(why.clone()),
    })
}

fn encode_all(
    conditions: impl Iterator<Item = Expr>,
    encoder: &mut Encoder,
    gates: &mut FxHashMap<Expr, Lit>,
) -> Result<(), Unfit> {
    for condition in conditions {
        gates.insert(condition, encoder.condition(condition)?);
    }
    Ok(())
}
