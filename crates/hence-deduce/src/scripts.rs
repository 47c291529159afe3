//! Replays scripts. Like `discharge` this is trusted, to close a goal only on a prover's word.

use std::collections::HashSet;
use std::time::Duration;

use hence_audit::outside;
use hence_audit::proof::{Condition, Judge, Misfit, Ruling};
use hence_audit::sequent::Sequent;
use hence_logic::fol::Expr;
use hence_model::system::System;
use hence_model::system::script::{Prover, Script, Show, Step};
use hence_solvers::smt::Trouble;

use crate::tactics::{Setback, Tactician};
use crate::{GLANCE, Standing, Tools};

/// Why `decide` has not closed a goal.
#[derive(Debug)]
pub enum Doubt {
    /// The solver says that this goal is not valid.
    Invalid(Sequent),
    Open(String),
}

/// A script, as far as it has got.
pub struct Replay<'a> {
    pub tactician: Tactician<'a>,
    /// The step that has failed, after which none was tried.
    pub setback: Option<(&'a Step, Setback<Doubt>)>,
}

/// Without the types of the variables that nothing else mentions.
pub fn sequent(system: &System, hypotheses: &[Expr], conclusions: &[Expr]) -> Sequent {
    let exprs = &*system.exprs;
    let ranges = system.variables.iter().map(|it| it.domain.contains(exprs, it.symbol));
    let ranges = HashSet::<Expr>::from_iter(ranges.flat_map(|range| exprs.conjuncts(range)));
    let mut facts = Vec::from_iter(hypotheses.iter().flat_map(|&it| exprs.conjuncts(it)));
    let denial = exprs.not(exprs.and(conclusions.iter().copied()));
    let others = facts.iter().copied().filter(|fact| !ranges.contains(fact));
    let mentioned = HashSet::<Expr>::from_iter(exprs.subexpressions(others.chain([denial])));
    facts.retain(|fact| {
        !ranges.contains(fact)
            || exprs.free_variables([*fact]).iter().any(|it| mentioned.contains(it))
    });
    Sequent::new(exprs, facts.into_iter().chain([denial]))
}

pub fn sequent_of(system: &System, condition: &Condition) -> Sequent {
    sequent(system, &condition.hypotheses, &condition.open_conclusions(&system.exprs))
}

/// `patience` is for each `decide`. The first `settled` steps have gone through before, and no
/// prover is asked about them. So unless it is 0, the result proves nothing.
pub fn replay<'a>(
    system: &'a System,
    goal: Sequent,
    script: &'a Script,
    settled: usize,
    tools: Tools,
    patience: Duration,
) -> Replay<'a> {
    let (mut tactician, mut judge) = (Tactician::new(system, goal), tools.judge(system, patience));
    for (at, step) in script.steps.iter().enumerate() {
        // One script may serve conditions of which some need less of it.
        if tactician.open().is_empty() {
            break;
        }
        let decide = |goal: &Sequent, prover| match prover {
            _ if at < settled => Ok(()),
            Some(prover) => ask_outside(system, goal, prover, tools, patience),
            None => ask_solver(&mut judge, goal, tools),
        };
        if let Err(setback) = tactician.step(&step.tactic, decide) {
            return Replay { tactician, setback: Some((step, setback)) };
        }
    }
    Replay { tactician, setback: None }
}

fn ask_solver(judge: &mut Judge, goal: &Sequent, tools: Tools) -> Result<(), Doubt> {
    match judge.decide_sequent(goal) {
        Ruling::Met => Ok(()),
        Ruling::Broken => Err(Doubt::Invalid(goal.clone())),
        Ruling::Undecided(why) => {
            Err(Doubt::Open(tools.budget.poll().map_or_else(|stop| stop.to_string(), |()| why)))
        }
    }
}

fn ask_outside(
    system: &System,
    goal: &Sequent,
    prover: Prover,
    tools: Tools,
    patience: Duration,
) -> Result<(), Doubt> {
    let answer = outside::prove(&system.exprs, goal, prover, &tools.budget.within(patience));
    answer.map_err(|trouble| match trouble {
        Trouble::Stop(_) if tools.budget.poll().is_ok() => {
            Doubt::Open(format!("{} took too long", prover.name()))
        }
        other => Doubt::Open(other.to_string()),
    })
}

impl Replay<'_> {
    /// Why it is no proof, if it is none.
    pub fn shortfall(&self) -> Option<String> {
        match (&self.setback, self.tactician.open().len()) {
            (Some((_, Setback::Misuse(why) | Setback::Undecided(Doubt::Open(why)))), _) => {
                Some(why.clone())
            }
            (Some(_), _) => Some("the goal is not valid".into()),
            (None, 0) => None,
            (None, 1) => Some("a goal is left open".into()),
            (None, count) => Some(format!("{count} goals are left open")),
        }
    }
}

/// The script that a proof gives to the condition of this name.
pub fn script_for<'a>(shows: &'a [Show], condition: &str) -> Option<&'a Script> {
    let naming = |name| shows.iter().find(|show| show.condition.as_deref() == name);
    naming(Some(condition)).or(naming(None)).map(|show| &show.script)
}

/// The error says which there are.
pub fn condition_named<'a>(
    conditions: &'a [Condition],
    name: &str,
) -> Result<&'a Condition, Misfit> {
    conditions.iter().find(|it| it.name == name).ok_or_else(|| {
        let likeness = |it: &&Condition| strsim::jaro(&it.name, name);
        let closest = conditions.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let hint = closest.map(|it| format!("; the closest is `{}`", it.name)).unwrap_or_default();
        format!("it has no condition `{name}`{hint}")
    })
}

pub(crate) fn standing(
    system: &System,
    condition: &Condition,
    script: &Script,
    tools: Tools,
    patience: Duration,
) -> Standing {
    let replay = replay(system, sequent_of(system, condition), script, 0, tools, patience);
    match (replay.shortfall(), &replay.setback) {
        (None, _) if replay.tactician.trusts().is_empty() => Standing::Met,
        (None, _) => Standing::Vouched(replay.tactician.trusts().clone()),
        // No script would do, and the user should see why.
        _ if tools.judge(system, GLANCE).decide(condition) == Ruling::Broken => Standing::Broken,
        (Some(why), Some((step, _))) => Standing::Undecided(format!("at `{}`, {why}", step.text)),
        (Some(why), None) => Standing::Undecided(format!("after its script, {why}")),
    }
}
