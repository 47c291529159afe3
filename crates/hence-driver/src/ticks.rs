//! Some of the delays that a state of a clocked system allows, for simulations: a short one, the
//! longest, and each that ends where a guard changes.

use hence_logic::fol::{
    Constraint, Expr, Exprs, RBig, Relation, Sort, Substitution, Valuation, Value,
};
use hence_model::system::{Attempt, State, Step, System};

/// There are none only if no time can pass. `None` if it takes a solver to tell.
pub(crate) fn sample(system: &System, tick: usize, state: &State) -> Option<Vec<(Step, State)>> {
    let (exprs, command) = (&*system.exprs, &system.transitions[tick].command);
    let values = system.variables.iter().zip(state).filter_map(|(variable, value)| {
        Some((variable.symbol, exprs.literal(value.as_ref()?, exprs.sort(variable.symbol))?))
    });
    let mut here = Substitution::new(exprs, values);
    let allowed = here.apply(system.allows(command));
    let mut after = Substitution::zip(exprs, &system.symbols(), &here.all(&system.result(command)));
    let amounts = Vec::from_iter(command.choices.iter().map(|it| it.symbol));

    let others = system.transitions.iter().enumerate().filter(|it| it.0 != tick);
    let tests = exprs.atoms(others.map(|(_, it)| after.apply(it.command.guard)));
    let borders = tests.into_iter().filter_map(|test| {
        let linear = Constraint::of(exprs, test)?.linear;
        let is_about_delay = linear.terms.keys().all(|it| amounts.contains(it));
        is_about_delay.then(|| Constraint::new(linear, Relation::Equal).to_expr(exprs))
    });
    let mut ticks = Vec::new();
    for target in [Expr::TRUE].into_iter().chain(borders) {
        let condition = exprs.and([allowed, target]);
        let delays = solutions(exprs, condition, &amounts)?;
        for delay in delays.first().into_iter().chain(delays.last()) {
            let (mut rest, mut choices, mut value) = (condition, Vec::new(), delay.clone());
            for (at, &amount) in amounts.iter().enumerate() {
                if at > 0 {
                    value = solutions(exprs, rest, &amounts[at..])?.into_iter().next()?;
                }
                let number = exprs.number(value.clone(), Sort::Real);
                rest = Substitution::new(exprs, [(amount, number)]).apply(rest);
                choices.push(Some(Value::number(value.clone())));
            }
            let Attempt::Taken(next) = system.attempt(state, command, &choices) else {
                return None;
            };
            ticks.push((Step { command: tick, choices }, next));
        }
    }
    ticks.sort_by(|a, b| a.0.choices.cmp(&b.0.choices));
    ticks.dedup();
    Some(ticks)
}

/// In rising order, one value from each piece of the line on which the first of `unknowns` can meet
/// `condition`.
fn solutions(exprs: &Exprs, condition: Expr, unknowns: &[Expr]) -> Option<Vec<RBig>> {
    let (&first, others) = unknowns.split_first()?;
    let condition = others.iter().try_rfold(condition, |rest, &it| exprs.eliminate(it, rest))?;
    let root = |atom: Expr| {
        let linear = Constraint::of(exprs, atom)?.linear;
        Some(-&linear.constant / linear.terms.get(&first)?)
    };
    let mut roots = Vec::from_iter(exprs.atoms([condition]).into_iter().filter_map(root));
    roots.push(RBig::ZERO);
    roots.sort();
    let between = roots.windows(2).map(|pair| (&pair[0] + &pair[1]) / RBig::from(2));
    let beyond = [&roots[0] - RBig::ONE, &roots[roots.len() - 1] + RBig::ONE];
    let mut points = Vec::from_iter(between.chain(beyond).chain(roots.iter().cloned()));
    points.sort();
    let mut solutions = Vec::new();
    for point in points {
        let mut values = Valuation::new(exprs, [(first, Value::number(point.clone()))]);
        solutions.extend(values.truth(condition)?.then_some(point));
    }
    Some(solutions)
}
