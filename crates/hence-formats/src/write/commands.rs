//! Commands in the shapes that the formats want.

use hence_logic::fol::{Expr, Exprs, Op, Sort, Substitution};
use hence_model::system::{Choice, Command, Domain, Failure, System, VariableId};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most ways of making the choices of a fair transition, which are listed to say when it is enabled.
const MOST_WAYS: usize = 1_024;

/// That the choices of `command` are in their domains.
pub fn choices_fit(exprs: &Exprs, command: &Command) -> Expr {
    exprs.and(command.choices.iter().map(|each| each.domain.contains(exprs, each.symbol)))
}

/// That `command`, if it is taken from a state, leads to one.
pub fn result_fits(system: &System, command: &Command) -> Expr {
    let exprs = &*system.exprs;
    let chosen: FxHashMap<Expr, &Domain> =
        command.choices.iter().map(|choice| (choice.symbol, &choice.domain)).collect();
    let domains = command.assignments.iter().filter_map(|&(id, value)| {
        let domain = &system.variable(id).domain;
        (chosen.get(&value) != Some(&domain)).then(|| domain.contains(exprs, value))
    });
    let pairs = command.assignments.iter().map(|&(id, value)| (system.variable(id).symbol, value));
    let after = Substitution::new(exprs, pairs).all(&system.constraints);
    let changed = after.into_iter().zip(&system.constraints).filter(|(new, old)| new != *old);
    exprs.and(domains.chain(changed.map(|pair| pair.0)))
}

/// That `command` can be taken. If its choices are too many to list, the error says so with a quantifier.
pub fn enabled(system: &System, command: &Command) -> Result<Expr, Expr> {
    let exprs = &*system.exprs;
    let guard = exprs.and([command.guard, result_fits(system, command)]);
    let (used, mut choices) = (exprs.free_variables([guard]), command.choices.clone());
    choices.retain(|it| used.contains(&it.symbol) || it.domain.is_empty());
    let Some(ways) = system.all_choices(&choices, MOST_WAYS) else {
        let test = Command { choices, ..Command::guarded(guard) };
        return Err(Condition::any(system, [&test]).closed(exprs));
    };
    let case = |way: Vec<Option<_>>| {
        let literal = |(it, value): (&Choice, Option<_>)| {
            Some((it.symbol, exprs.literal(&value?, exprs.sort(it.symbol))?))
        };
        Substitution::new(exprs, choices.iter().zip(way).filter_map(literal)).apply(guard)
    };
    Ok(exprs.or(ways.into_iter().map(case)))
}

/// The same command, which assigns `term` where it chose a next value and demanded `value = term`.
pub fn with_functions(system: &System, command: &Command) -> Command {
    let exprs = &*system.exprs;
    let values: FxHashSet<Expr> = command.assignments.iter().map(|&(_, value)| value).collect();
    let symbols = command.choices.iter().map(|choice| choice.symbol);
    let stored: FxHashSet<Expr> = symbols.filter(|symbol| values.contains(symbol)).collect();
    let dependent = exprs.dependents([command.guard], |part| stored.contains(&part));
    let mut terms = IndexMap::new();
    for part in exprs.conjuncts(command.guard) {
        let (choice, term) = match (exprs.op(part), exprs.operands(part)) {
            (Op::Equal, &[a, b]) if stored.contains(&a) => (a, b),
            (Op::Equal, &[a, b]) => (b, a),
            (Op::Not, &[inner]) => (inner, Expr::FALSE),
            _ => (part, Expr::TRUE),
        };
        if stored.contains(&choice) && !dependent.contains(&term) {
            terms.entry(choice).or_insert(term);
        }
    }
    let (gone, choices): (Vec<Choice>, _) =
        command.choices.iter().cloned().partition(|choice| terms.contains_key(&choice.symbol));
    let fitting = gone.iter().map(|choice| choice.domain.contains(exprs, choice.symbol));
    let mut inline = Substitution::new(exprs, terms);
    let guard = inline.apply(exprs.and([command.guard].into_iter().chain(fitting)));
    let assignments = command.assignments.iter().map(|&(id, value)| (id, inline.apply(value)));
    Command { choices, guard, assignments: assignments.collect() }
}

/// One command that does what any of `commands` does. If there are several, its first choice is
/// the position of the one to take.
pub fn merge(system: &System, commands: &[&Command]) -> Command {
    let exprs = &*system.exprs;
    match commands {
        [] => return Command::guarded(Expr::FALSE),
        [only] => return (*only).clone(),
        _ => {}
    }
    let case = exprs.variable("case", Sort::Int);
    let mut domains = IndexMap::from([(case, Domain::between(0, commands.len() - 1))]);
    let (mut guards, mut values) = (Vec::new(), IndexMap::<VariableId, Expr>::new());
    for (position, command) in commands.iter().enumerate() {
        let is_taken = exprs.equal(case, exprs.int(position));
        guards.push(exprs.and([is_taken, choices_fit(exprs, command), command.guard]));
        for Choice { symbol, domain } in &command.choices {
            let known = domains.entry(*symbol).or_insert_with(|| domain.clone());
            // The guard has the true domain. This one must not block the other cases.
            if known != domain || domain.is_empty() {
                *known = Domain::default();
            }
        }
        for &(id, value) in &command.assignments {
            // Where every case assigns it, the first needs no test.
            let is_always =
                || commands.iter().all(|it| it.assignments.iter().any(|own| own.0 == id));
            let other = values
                .entry(id)
                .or_insert_with(|| if is_always() { value } else { system.variable(id).symbol });
            *other = exprs.ite(is_taken, value, *other);
        }
    }
    values.sort_keys();
    Command {
        choices: domains.into_iter().map(|(symbol, domain)| Choice { symbol, domain }).collect(),
        guard: exprs.or(guards),
        assignments: values.into_iter().collect(),
    }
}

/// A condition that is true of a state if some values of `witnesses` make it so.
pub struct Condition {
    pub formula: Expr,
    /// New variables.
    pub witnesses: Vec<Expr>,
}

impl Condition {
    /// The initial states, but for the domains of the variables and the constraints.
    pub fn initial(system: &System) -> Self {
        Self::any(system, &system.starts)
    }

    pub fn failing(system: &System, failures: &[Failure]) -> Self {
        Self::any(system, failures.iter().map(|failure| &failure.command))
    }

    /// That the guard of one of `commands` is true, and the variables have the values it assigns.
    pub fn any<'a>(system: &System, commands: impl IntoIterator<Item = &'a Command>) -> Self {
        let exprs = &*system.exprs;
        let (mut cases, mut witnesses) = (Vec::new(), IndexMap::new());
        for command in commands {
            let mut open: FxHashSet<Expr> = command.choices.iter().map(|it| it.symbol).collect();
            let (mut images, mut parts) = (Vec::new(), Vec::new());
            for &(id, value) in &command.assignments {
                let symbol = system.variable(id).symbol;
                if open.remove(&value) {
                    images.push((value, symbol));
                } else {
                    parts.push(exprs.equal(symbol, value));
                }
            }
            let case =
                exprs.and(parts.into_iter().chain([choices_fit(exprs, command), command.guard]));
            if !open.is_empty() {
                for choice in
                    exprs.free_variables([case]).into_iter().filter(|it| open.contains(it))
                {
                    let witness = witnesses.entry(choice).or_insert_with(|| exprs.copy(choice));
                    images.push((choice, *witness));
                }
            }
            let is_same = images.is_empty();
            cases.push(if is_same { case } else { Substitution::new(exprs, images).apply(case) });
        }
        Self { formula: exprs.or(cases), witnesses: witnesses.into_values().collect() }
    }

    pub fn closed(&self, exprs: &Exprs) -> Expr {
        exprs.exists(&self.witnesses, self.formula)
    }
}
