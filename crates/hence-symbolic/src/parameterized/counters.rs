//! Guesses which variables keep count of the processes that are in some places.
//!
//! Each value of a map gets a *level*: what has been added to the variable by the steps that lead an
//! element from its first value to that one. With one level beside 0, the variable is a count.
//! Failing that, it may count the flags that are flipped with it, by turns the true and the false.

use hence_logic::fol::{Expr, Linear, Op, RBig, Sort, Substitution};
use hence_model::system::{Command, Count, OpenType, System, VariableId};
use indexmap::IndexMap;

const MOST_COUNTS: usize = 4;

/// The system with variables for the counts, and with the likely equations as its hints.
pub(super) fn census(system: &System) -> Option<(System, Vec<Count>)> {
    let (exprs, start) = (&*system.exprs, system.starts.first()?);
    let is_number = |at: &usize| exprs.sort(system.variables[*at].symbol) == Sort::Int;
    let numbers = (0..system.variables.len()).filter(is_number).map(VariableId::new);
    let mut maps = Vec::from_iter(system.open_types.iter().filter(|it| it.keys.len() == 1));
    maps.sort_by_key(|map| map.locations.is_empty());
    let guess = |number| {
        let by_levels = maps.iter().find_map(|map| counted(system, start, number, map));
        let by_levels = by_levels.map(|(count, level)| (count, Some(level)));
        Some((
            number,
            by_levels.or_else(|| {
                Some((maps.iter().find_map(|map| flipped(system, number, map))?, None))
            })?,
        ))
    };
    let guesses = Vec::from_iter(numbers.filter_map(guess).take(MOST_COUNTS));
    let mut counts = Vec::from_iter(guesses.iter().map(|(_, (count, _))| count.clone()));
    let mut census = system.census(&counts).ok().filter(|_| !counts.is_empty())?;

    let first = system.result(start);
    let constants = system.variables.iter().zip(&first).filter(|it| it.0.frozen);
    let mut as_constants =
        Substitution::new(exprs, constants.map(|(it, &value)| (value, it.symbol)));
    for (at, (number, (_, level))) in guesses.into_iter().enumerate() {
        counts[at].symbol = census.variables[system.variables.len() + at].symbol;
        let Count { symbol: count, range, .. } = counts[at];
        let changes = match level {
            Some(level) => vec![exprs.scale(level, count)],
            None => vec![count, exprs.subtract(range.size(exprs), count)],
        };
        let (first, number) =
            (as_constants.apply(first[number.index()]), system.variable(number).symbol);
        for equation in
            changes.into_iter().map(|change| exprs.equal(number, exprs.add(first, change)))
        {
            census.hints.extend(census.are_about_states([equation]).then_some(equation));
        }
    }
    Some((census, counts))
}

/// What `number` seems to count, and how much each adds to it.
fn counted(
    system: &System,
    start: &Command,
    number: VariableId,
    map: &OpenType,
) -> Option<(Count, RBig)> {
    let (exprs, array) = (&*system.exprs, system.variable(map.variable).symbol);
    let filled = system.result(start)[map.variable.index()];
    let (Op::Constant(_), &[first]) = (exprs.op(filled), exprs.operands(filled)) else {
        return None;
    };
    let edge = |command: &Command| {
        let result = system.result(command);
        let stored = result[map.variable.index()];
        let (Op::Store, &[_, key, to]) = (exprs.op(stored), exprs.operands(stored)) else {
            return None;
        };
        let element = exprs.select(array, &[key]);
        let from = exprs.conjuncts(command.guard).into_iter().find_map(|test| {
            match exprs.operands(test) {
                _ if test == element => Some(Expr::TRUE),
                &[left, value] if left == element && *exprs.op(test) == Op::Equal => Some(value),
                _ => (exprs.sort(element) == Sort::Bool && test == exprs.not(element))
                    .then_some(Expr::FALSE),
            }
        })?;
        let change = Linear::of(
            exprs,
            exprs.subtract(result[number.index()], system.variable(number).symbol),
        );
        change.terms.is_empty().then_some((from, to, change.constant))
    };
    let edges = Vec::from_iter(system.transitions.iter().filter_map(|it| edge(&it.command)));
    let (mut levels, mut next) = (IndexMap::from([(first, RBig::ZERO)]), 0);
    while let Some((&value, level)) = levels.get_index(next) {
        let level = level.clone();
        for (_, to, change) in edges.iter().filter(|it| it.0 == value) {
            levels.entry(*to).or_insert(&level + change);
        }
        next += 1;
    }
    levels.retain(|_, level| !level.is_zero());
    let level = levels.first()?.1.clone();
    let is_count = levels.iter().all(|(&value, own)| *own == level && exprs.is_literal(value));
    is_count.then(|| (Count::new(system, array, levels.into_keys().collect(), map.keys[0]), level))
}

/// The count of true flags, if some step flips one and also changes `number`.
fn flipped(system: &System, number: VariableId, map: &OpenType) -> Option<Count> {
    let (exprs, array) = (&*system.exprs, system.variable(map.variable).symbol);
    let is_flip =
        |&(id, stored): &(VariableId, Expr)| match (exprs.op(stored), exprs.operands(stored)) {
            (Op::Store, &[_, key, new]) if id == map.variable && exprs.sort(new) == Sort::Bool => {
                new == exprs.not(exprs.select(array, &[key]))
            }
            _ => false,
        };
    let mut steps = system.transitions.iter().map(|it| &it.command.assignments);
    let is_kept =
        steps.any(|step| step.iter().any(is_flip) && step.iter().any(|it| it.0 == number));
    is_kept.then(|| Count::new(system, array, vec![Expr::TRUE], map.keys[0]))
}
