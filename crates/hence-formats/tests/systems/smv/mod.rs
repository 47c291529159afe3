//! The SMV reader, judged by the plain interpreter.

mod errors;
mod expressions;
mod faults;
mod formulas;
mod steps;
mod writer;

use hence_logic::fol::Value;
use hence_model::system::{Claim, State, System, Variable, random};

use crate::support::Format;

/// `body` is that of `main`, and further modules may follow.
#[track_caller]
fn model(body: &str) -> System {
    Format::Smv.read(format!("MODULE main {body}")).system()
}

#[track_caller]
fn refusal(body: &str) -> String {
    Format::Smv.read(format!("MODULE main {body}")).error()
}

fn show(system: &System, state: &State) -> String {
    let shown = |(variable, value): (&Variable, &Option<Value>)| match value {
        _ if variable.is_record => None,
        Some(Value::Bool(value)) => Some(u8::from(*value).to_string()),
        Some(Value::Number(number)) => {
            let mut members = variable.domain.members.iter();
            let member = members.find(|it| *number == it.0.into());
            Some(member.map_or_else(|| number.to_string(), |it| it.1.clone()))
        }
        _ => Some("?".into()),
    };
    system.variables.iter().zip(state).filter_map(shown).collect::<Vec<_>>().join(",")
}

/// The reachable states by their distance from the initial ones: `0,a 1,a; 2,b`.
fn levels(system: &System) -> String {
    let level = |states: &Vec<State>| {
        let all = std::collections::BTreeSet::from_iter(states.iter().map(|it| show(system, it)));
        Vec::from_iter(all).join(" ")
    };
    random::levels(system).iter().map(level).collect::<Vec<_>>().join("; ")
}

/// The goals about safety that fail.
fn violated(system: &System) -> String {
    let states = random::levels(system).concat();
    let fails = |claim: &Claim| match claim {
        Claim::Safe(failures) => states.iter().any(|it| random::fails(system, it, failures)),
        _ => false,
    };
    let goals = system.goals.iter().filter(|goal| fails(&goal.claim));
    goals.map(|goal| goal.name.as_str()).collect::<Vec<_>>().join(" ")
}
