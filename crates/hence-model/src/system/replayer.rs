//! The interpreter for long paths through large systems.

use hence_logic::fol::{Expr, Tape, Value};
use rustc_hash::FxHashMap;

use super::{Attempt, Command, System};

/// A command is left to [`System::attempt`] so many times, before a tape is worth making.
const PLAIN_ATTEMPTS: usize = 8;

/// Answers as the plain interpreter does, and asks that wherever a value is missing.
pub struct Replayer<'a> {
    system: &'a System,
    /// By the address of a command, how often it was tried, and then its tape.
    commands: FxHashMap<usize, (usize, Option<Bound<'a>>)>,
    conditions: FxHashMap<Expr, Option<Bound<'a>>>,
}

/// A tape, with the place of each of its variables in a state followed by other values.
struct Bound<'a>(Tape<'a>, Vec<usize>);

impl<'a> Bound<'a> {
    fn new(system: &'a System, roots: &[Expr], others: impl Iterator<Item = Expr>) -> Option<Self> {
        let tape = Tape::new(&system.exprs, roots)?;
        let all: FxHashMap<Expr, usize> =
            system.symbols().into_iter().chain(others).zip(0..).collect();
        let places = tape.variables().map(|it| all.get(&it).copied()).collect::<Option<_>>()?;
        Some(Self(tape, places))
    }

    fn run(&mut self, state: &[Option<Value>], others: &[Option<Value>]) -> Vec<Option<Value>> {
        let value =
            |&at: &usize| state.get(at).unwrap_or_else(|| &others[at - state.len()]).clone();
        self.0.run(self.1.iter().map(value))
    }
}

impl<'a> Replayer<'a> {
    pub fn new(system: &'a System) -> Self {
        Self { system, commands: FxHashMap::default(), conditions: FxHashMap::default() }
    }

    /// As [`System::attempt`].
    pub fn attempt(
        &mut self,
        state: &[Option<Value>],
        command: &'a Command,
        choices: &[Option<Value>],
    ) -> Attempt {
        let system = self.system;
        let (count, tape) = self.commands.entry(std::ptr::from_ref(command).addr()).or_default();
        *count += 1;
        if *count == PLAIN_ATTEMPTS + 1 {
            let assigned = command.assignments.iter().map(|&(_, value)| value);
            let roots: Vec<Expr> = assigned.chain([system.allows(command)]).collect();
            *tape = Bound::new(system, &roots, command.choices.iter().map(|it| it.symbol));
        }
        let mut values = tape.as_mut().map(|tape| tape.run(state, choices)).unwrap_or_default();
        if values.pop() != Some(Some(Value::Bool(true))) || values.contains(&None) {
            return system.attempt(state, command, choices);
        }
        let mut next = state.to_vec();
        command.assignments.iter().zip(values).for_each(|((id, _), it)| next[id.index()] = it);
        Attempt::Taken(next)
    }

    /// The truth of a condition on a step; `None` if it has functions or quantifiers, or no value.
    pub fn truth(
        &mut self,
        condition: Expr,
        state: &[Option<Value>],
        next: &[Option<Value>],
    ) -> Option<bool> {
        let system = self.system;
        let tape = self.conditions.entry(condition).or_insert_with(|| {
            Bound::new(system, &[condition], system.variables.iter().map(|it| it.next))
        });
        tape.as_mut()?.run(state, next).pop()??.as_bool()
    }
}
