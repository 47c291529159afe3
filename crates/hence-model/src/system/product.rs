//! Steps that are taken together.
//!
//! To pair each transition of one system with each of another would multiply their numbers. Instead all of
//! a system's become one command, whose first choice selects among them. A transition that is fair or urgent
//! is paired with that once more, on its own. This adds no step, and fairness speaks only of steps.

use hence_logic::fol::{Expr, Exprs, Sort};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{Choice, Command, Domain, System, Transition, VariableId};

impl Command {
    /// Both at once. They may share choices, but assign no variable in common.
    #[must_use]
    pub fn with(&self, exprs: &Exprs, other: &Self) -> Self {
        let shared: FxHashSet<Expr> = self.choices.iter().map(|choice| choice.symbol).collect();
        let more = other.choices.iter().filter(|choice| !shared.contains(&choice.symbol));
        Self {
            choices: self.choices.iter().chain(more).cloned().collect(),
            guard: exprs.and([self.guard, other.guard]),
            assignments: [&self.assignments[..], &other.assignments].concat(),
        }
    }
}

impl System {
    /// Any one of `transitions`. Also returns the condition on its choices that it is the first.
    pub fn any_of(&self, name: &str, transitions: &[&Transition]) -> (Command, Expr) {
        let exprs = &*self.exprs;
        match transitions {
            [] => return (Command::guarded(Expr::FALSE), Expr::FALSE),
            [only] => return (only.command.clone(), Expr::TRUE),
            _ => {}
        }
        let (symbol, own) = (exprs.variable(name, Sort::Int), format!("{name}."));
        let short = |it: &&Transition| it.name.strip_prefix(&own).unwrap_or(&it.name).to_owned();
        let members = (0..).zip(transitions.iter().map(short)).collect();
        let domain = Domain { members, ..Domain::between(0, transitions.len() - 1) };
        let mut choices = IndexMap::from([(symbol, Choice { symbol, domain })]);
        let (mut guards, mut values) = (Vec::new(), IndexMap::<VariableId, Expr>::new());
        let is_selected = |at: usize| exprs.equal(symbol, exprs.int(at));
        for (at, Transition { command, .. }) in transitions.iter().enumerate() {
            choices.extend(command.choices.iter().map(|it| (it.symbol, it.clone())));
            guards.push(exprs.and([is_selected(at), command.guard]));
            for &(id, value) in &command.assignments {
                let otherwise = values.entry(id).or_insert(self.variable(id).symbol);
                *otherwise = exprs.ite(is_selected(at), value, *otherwise);
            }
        }
        let (choices, assignments) =
            (choices.into_values().collect(), values.into_iter().collect());
        (Command { choices, guard: exprs.or(guards), assignments }, is_selected(0))
    }
}
