//! Fairness: where a command is enabled, and between which states it is taken.

use hence_logic::fol::{Compound, Expr, Exprs, Sort, Substitution};

use super::{Choice, Command, System};
use crate::Strength;

/// A choice is replaced by each of its values if that copies no more terms. Else it is quantified.
const MOST_TERMS_COPIED: usize = 1 << 17;

/// Transitions that are treated fairly together. The task is *enabled* where one of them can be
/// taken, and *taken* by a pair of states between which one of them leads.
#[derive(Clone, Debug)]
pub struct Task {
    pub name: String,
    pub strength: Strength,
    /// If this is not 0, it is a *family*, which has a task for each way to make the first so many
    /// choices of its transitions. Those have the same sorts in all of them.
    pub indices: usize,
}

impl Task {
    pub fn new(name: impl Into<String>, strength: Strength) -> Self {
        Self { name: name.into(), strength, indices: 0 }
    }
}

impl Command {
    /// The same with these terms for the choices from number `first` on.
    #[must_use]
    pub fn with_chosen(&self, exprs: &Exprs, first: usize, terms: &[Expr]) -> Self {
        let mut choices = self.choices.clone();
        let gone: Vec<Choice> = choices.drain(first..first + terms.len()).collect();
        let fitting = gone.iter().map(|it| it.domain.contains(exprs, it.symbol));
        let guard = exprs.and(fitting.chain([self.guard]));
        let mut chosen =
            Substitution::new(exprs, gone.iter().map(|it| it.symbol).zip(terms.to_vec()));
        let assignments = self.assignments.iter().map(|&(id, it)| (id, chosen.apply(it))).collect();
        Self { choices, guard: chosen.apply(guard), assignments }
    }
}

impl System {
    pub fn commands_of(&self, task: usize) -> impl Iterator<Item = &Command> {
        self.transitions.iter().filter(move |it| it.task == Some(task)).map(|it| &it.command)
    }

    /// The choices that tell the tasks of a family apart, as its first transition has them.
    pub fn indices_of(&self, task: usize) -> &[Choice] {
        match self.tasks[task].indices {
            0 => &[],
            count => self.commands_of(task).next().map_or(&[], |it| &it.choices[..count]),
        }
    }

    pub fn has_families(&self) -> bool {
        self.tasks.iter().any(|task| task.indices > 0)
    }

    /// Whether a run has steps enough to serve all tasks.
    pub(super) fn has_countably_many_tasks(&self) -> bool {
        (0..self.tasks.len()).flat_map(|task| self.indices_of(task)).all(|index| {
            match self.exprs.sort(index.symbol) {
                Sort::Bool | Sort::Int | Sort::Bits(_) => true,
                Sort::Real => false,
                Sort::Compound(id) => matches!(self.exprs.compound(id), Compound::Opaque(_)),
            }
        })
    }

    /// The condition on a state that some choices let `command` be taken.
    pub fn is_enabled(&self, command: &Command) -> Expr {
        for_some(&self.exprs, &command.choices, self.allows(command))
    }

    /// The condition on a state and the next that `command` leads from one to the other.
    pub fn is_taken(&self, command: &Command) -> Expr {
        let (exprs, result) = (&*self.exprs, self.result(command));
        let changing = || self.variables.iter().zip(&result).filter(|it| !it.0.frozen);
        let arrives = changing().map(|(variable, &value)| exprs.equal(variable.next, value));
        let whole = exprs.and([self.allows(command)].into_iter().chain(arrives));
        // A choice that is stored can be read from the next state.
        let is_choice = |value: &Expr| command.choices.iter().any(|it| it.symbol == *value);
        let stored = changing().filter(|it| is_choice(it.1)).map(|(it, &value)| (value, it.next));
        for_some(exprs, &command.choices, Substitution::new(exprs, stored).apply(whole))
    }
}

fn for_some(exprs: &Exprs, choices: &[Choice], condition: Expr) -> Expr {
    choices.iter().fold(condition, |condition, choice| {
        let about = exprs.dependents([condition], |part| part == choice.symbol);
        let (inside, outside): (Vec<Expr>, Vec<Expr>) =
            exprs.conjuncts(condition).into_iter().partition(|&part| {
                about.contains(&part) || exprs.operands(part).iter().any(|it| about.contains(it))
            });
        let some = for_some_value(exprs, choice, exprs.and(inside), about.len());
        exprs.and(outside.into_iter().chain([some]))
    })
}

/// `size` terms of `body` mention the choice.
fn for_some_value(exprs: &Exprs, choice: &Choice, body: Expr, size: usize) -> Expr {
    let sort = exprs.sort(choice.symbol);
    let with = |value| Substitution::new(exprs, [(choice.symbol, value)]).apply(body);
    match choice.domain.values(sort, MOST_TERMS_COPIED / size.max(1)) {
        Some(values) => exprs.or(values.iter().map(|value| {
            with(exprs.literal(value, sort).expect("a domain has values of its sort"))
        })),
        None if choice.domain.low.iter().any(|low| with(exprs.int(low.clone())) == Expr::TRUE) => {
            Expr::TRUE
        }
        None => {
            let bound = exprs.copy(choice.symbol);
            exprs.exists(&[bound], with(bound))
        }
    }
}
