//! Minimal cut sets, order by order (Bozzano, Cimatti, Griggio and Mattarei, CAV 2015).
//!
//! Each fault gets a switch, without which it cannot occur. The engines are asked for a violation with at most so
//! many switches on, and with no known cut set among them. Once the lower orders are complete, any is minimal.

use hence_logic::fol::{Expr, Exprs, Sort, Tense};
use hence_logic::{Formula, Prefix};
use hence_model::system::{Attempt, Claim, Replayer, System};

use crate::check::Check;
use crate::plan::Answer;
use crate::{Error, Property};

pub struct Cuts {
    /// Each has places among the faults of the system.
    pub sets: Vec<Vec<usize>>,
    /// Why there may be more.
    pub reason: Option<String>,
}

pub fn find(
    check: Check,
    own: &System,
    property: &Property,
    highest_order: usize,
) -> Result<Cuts, Error> {
    let (goal, mut cuts) = (property.index, Cuts { sets: Vec::new(), reason: None });
    if property.is_negated || matches!(own.goals[goal].claim, Claim::Branching(_) | Claim::NonZeno)
    {
        return Ok(Cuts {
            reason: Some("more faults need not make such a property any worse".into()),
            ..cuts
        });
    }
    let (exprs, (base, switches)) = (&*own.exprs, with_switches(own, goal));
    // The switches that are on in a violation with at most `order` of them.
    let seek = |sets: &[Vec<usize>], order: usize| {
        let mut system = base.clone();
        let is_new =
            sets.iter().map(|set| exprs.not(exprs.and(set.iter().map(|&it| switches[it]))));
        system.constraints.push(exprs.and(is_new.chain([at_most(exprs, order, &switches)])));
        let path = match check.planner(&system).answer(&system.goals[goal], check.budget)? {
            Answer::Exhausted | Answer::Proved(_) => return Ok(Ok(None)),
            Answer::Unknown(why) => return Ok(Err(why)),
            Answer::Refuted => return Ok(Err("it is violated, and no run shows it".into())),
            Answer::Violated { audited, .. } => audited.path().start.clone(),
        };
        let (Attempt::Taken(state) | Attempt::Undecided(state)) = Replayer::new(&system).attempt(
            &system.no_state(),
            &system.starts[path.command],
            &path.choices,
        ) else {
            return Err(Error::Internal("an audited path has no start".into()));
        };
        let value = |switch: &Expr| {
            state[system.variables.iter().position(|it| it.symbol == *switch)?].as_ref()?.as_bool()
        };
        let values: Option<Vec<bool>> = switches.iter().map(value).collect();
        let on = values.map(|all| Vec::from_iter((0..all.len()).filter(|&it| all[it])));
        Ok(on
            .map(Some)
            .ok_or_else(|| "a counterexample does not say which faults it has".to_owned()))
    };
    for order in 0..=switches.len() {
        if order > highest_order {
            return Ok(Cuts {
                reason: Some(format!("there may be some with more than {highest_order} faults")),
                ..cuts
            });
        }
        loop {
            match seek(&cuts.sets, order)? {
                Ok(Some(set)) => cuts.sets.push(set),
                Ok(None) => break,
                Err(why) => {
                    return Ok(Cuts { reason: Some(format!("at order {order}, {why}")), ..cuts });
                }
            }
        }
        if order == switches.len() || seek(&cuts.sets, switches.len())? == Ok(None) {
            break;
        }
    }
    cuts.sets.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    Ok(cuts)
}

/// The system in which `goal` is plain, and the switch of each fault.
fn with_switches(own: &System, goal: usize) -> (System, Vec<Expr>) {
    let (exprs, mut system, mut switches) = (&*own.exprs, own.clone(), Vec::new());
    for fault in &own.hierarchy.faults {
        if own.constants(Sort::Bool).contains(&fault.condition) {
            switches.push(fault.condition);
            continue;
        }
        let switch = system.add_switch(&format!("{} may occur", fault.name));
        let is_allowed = exprs.implies(fault.condition, switch);
        // A constraint would disable the fair steps that lead to the fault, and so excuse them.
        match own.goals[goal].claim {
            Claim::Temporal(_) => {
                system.assumptions.push(Formula::prefix(Prefix::Always, Formula::Atom(is_allowed)))
            }
            Claim::Extended(_) => {
                system.extension.assumptions.push(exprs.always(Tense::Future, is_allowed))
            }
            _ => system.constraints.push(is_allowed),
        }
        switches.push(switch);
    }
    (system.plain(&[goal]), switches)
}

fn at_most(exprs: &Exprs, most: usize, conditions: &[Expr]) -> Expr {
    // Whether more than so many of those so far are true.
    let mut exceeds = vec![Expr::FALSE; most + 1];
    for &condition in conditions {
        for count in (0..=most).rev() {
            let before = if count == 0 { Expr::TRUE } else { exceeds[count - 1] };
            exceeds[count] = exprs.or([exceeds[count], exprs.gate(before, condition)]);
        }
    }
    exprs.not(exceeds[most])
}
