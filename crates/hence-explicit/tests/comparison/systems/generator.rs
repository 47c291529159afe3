//! Gives random systems fairness, assumptions and temporal goals.

use fastrand::Rng;
use hence_logic::fol::{Expr, Sort};
use hence_logic::{Formula, Infix, Prefix};
use hence_model::Strength;
use hence_model::system::random::{self, Sorts};
use hence_model::system::{Choice, Claim, Goal, System, Task, Transition};

pub fn temporal(seed: u64) -> System {
    let mut system = random::system(seed, Sorts { reals: false, bits: seed.is_multiple_of(7) });
    let rng = &mut Rng::with_seed(!seed);
    if rng.bool() {
        system.transitions.push(Transition::idle());
    }
    for index in 0..rng.usize(..5) {
        let strength = if rng.u8(..3) == 0 { Strength::Strong } else { Strength::Weak };
        system.tasks.push(Task::new(format!("task{index}"), strength));
    }
    for transition in &mut system.transitions {
        let is_fair = rng.u8(..8) > if transition.command.is_idle() { 6 } else { 0 };
        transition.task = rng.choice(0..system.tasks.len()).filter(|_| is_fair);
    }
    if rng.u8(..4) == 0 {
        system.assumptions.push(formula(&system, rng, 1));
    }
    for index in 0..4 {
        let claim = Claim::Temporal(formula(&system, rng, 1 + index % 2));
        let (name, description) = (format!("formula{index}"), String::new());
        system.goals.push(Goal { name, description, span: None, claim });
    }
    system
}

/// Lets some of the integers of each start have any value.
pub fn open_starts(system: &mut System, seed: u64) {
    let (exprs, mut rng) = (&system.exprs, Rng::with_seed(seed));
    for start in &mut system.starts {
        for (id, value) in &mut start.assignments {
            let variable = &system.variables[id.index()];
            if exprs.sort(variable.symbol) == Sort::Int
                && start.choices.len() < 3
                && rng.u8(..4) > 0
            {
                *value = exprs.variable("any", Sort::Int);
                start.choices.push(Choice { symbol: *value, domain: variable.domain.clone() });
            }
        }
    }
}

fn formula(system: &System, rng: &mut Rng, depth: u32) -> Formula<Expr> {
    use {Infix::*, Prefix::*};
    if depth == 0 {
        return Formula::Atom(atom(system, rng));
    }
    let [a, b] = [depth - 1, 0].map(|depth| formula(system, rng, depth));
    match rng.u8(..10) {
        0 | 1 => Formula::recurring(a),
        2 => Formula::prefix(Eventually, Formula::prefix(Always, a)),
        3 => Formula::prefix(Always, Formula::infix(Implies, b, Formula::prefix(Eventually, a))),
        4 | 5 => Formula::prefix(if rng.bool() { Always } else { Eventually }, a),
        6 | 7 => {
            let ops = [Not, Next, Previously, WeakPreviously, Historically, Once];
            Formula::prefix(rng.choice(ops).unwrap(), a)
        }
        _ => {
            let ops = [Implies, Iff, Until, WeakUntil, Release, Since, BackTo, Trigger];
            Formula::infix(rng.choice(ops).unwrap(), a, b)
        }
    }
}

fn atom(system: &System, rng: &mut Rng) -> Expr {
    let (exprs, variable) = (&system.exprs, rng.choice(&system.variables).unwrap());
    let atom = match exprs.sort(variable.symbol) {
        _ if rng.u8(..6) == 0 => exprs.equal(variable.symbol, variable.next),
        Sort::Bool => variable.symbol,
        Sort::Int if rng.bool() => exprs.less(variable.symbol, exprs.int(rng.u8(1..4))),
        sort => exprs.equal(variable.symbol, exprs.number(rng.u8(..3), sort)),
    };
    if rng.bool() { exprs.not(atom) } else { atom }
}
