//! Strengthening by weakest preconditions (Graf and Saïdi, the Invariant Checker).
//!
//! If a step can break a conjunct of an invariant, then the states from which it does are unreachable too.
//! That can be added without loss, but need never come to an end.

use std::time::Duration;

use hence_audit::proof::{Condition, Context, Misfit, Premise, Ruling};
use hence_logic::Formula;
use hence_logic::fol::Expr;
use hence_model::system::Command;
use hence_model::system::proof::{Method, Proof};

use crate::discharge::round;
use crate::{Attempt, GLANCE, Standing, Tools};

const MOST_ROUNDS: usize = 6;
const PATIENCE: Duration = Duration::from_secs(3);

/// What to add to a proof by invariance that has failed.
pub struct Offer {
    /// The weakest preconditions of the conjuncts that are broken.
    pub conjuncts: Vec<Expr>,
    /// With how many rounds in all the proof succeeds, if it is known to.
    pub rounds: Option<usize>,
}

pub fn offer(Attempt { context, proof, .. }: &Attempt, tools: Tools) -> Option<Offer> {
    if proof.method != Ok(Method::Invariance) {
        return None;
    }
    let (mut proof, tools) =
        (proof.clone(), Tools { budget: &tools.budget.within(PATIENCE), ..tools });
    let conjuncts = Some(step(context, &mut proof, tools).ok()?).filter(|it| !it.is_empty())?;
    for rounds in 1..=MOST_ROUNDS {
        if step(context, &mut proof, tools).ok()?.is_empty() {
            let conditions = context.premises(&proof).ok()?.conditions;
            let standings =
                round(&context.system, &Vec::from_iter(&conditions), &[], tools, GLANCE);
            let rounds =
                standings.iter().all(Standing::is_met).then_some(proof.strengthenings + rounds);
            return Some(Offer { conjuncts, rounds });
        }
    }
    Some(Offer { conjuncts, rounds: None })
}

/// One round. It returns what it adds to the assertions, which is nothing if they fail at the start.
pub(crate) fn step(
    context: &Context,
    proof: &mut Proof,
    tools: Tools,
) -> Result<Vec<Expr>, Misfit> {
    let conditions = context.premises(proof)?.conditions;
    let standings = round(&context.system, &Vec::from_iter(&conditions), &[], tools, GLANCE);
    let (mut judge, mut added) = (tools.judge(&context.system, GLANCE), Vec::new());
    for (condition, _) in conditions.iter().zip(standings).filter(|it| it.1 == Standing::Broken) {
        if condition.premise == Premise::Initiation {
            return Ok(Vec::new());
        }
        for conclusion in condition.open_conclusions(context.exprs()) {
            if judge.follows(&condition.hypotheses, &[conclusion]) == Ruling::Broken {
                added.extend(weakest_precondition(context, condition, conclusion));
            }
        }
    }
    proof.assertions.extend(added.iter().copied().map(Formula::Atom));
    Ok(added)
}

/// That the step of `condition` cannot make `conclusion` false.
fn weakest_precondition(
    context: &Context,
    condition: &Condition,
    conclusion: Expr,
) -> Option<Expr> {
    let (system, exprs) = (&context.system, context.exprs());
    let command = &system.transitions[condition.transition?].command;
    let guard = exprs.and([command.guard, exprs.not(conclusion)]);
    let mut breaks = exprs.conjuncts(system.is_enabled(&Command { guard, ..command.clone() }));
    // The types say some of this already, and it would only be in the reader's way.
    let known = exprs.conjuncts(system.is_state());
    breaks.retain(|part| !known.contains(part));
    Some(exprs.not(exprs.and(breaks)))
}
