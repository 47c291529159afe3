//! Small states that break a condition.

use hence_audit::proof::{Clue, Condition, Context};
use hence_logic::fol::{Expr, Exprs, Op, Substitution, Value};
use hence_solvers::smt::{Launcher, Solver, Trouble};

use crate::{GLANCE, Tools};

/// Each number is given the first of these bounds that it can keep.
const BOUNDS: [i32; 6] = [0, 1, 2, 3, 10, 100];
const MOST_NUMBERS: usize = 40;
const TICKS: u64 = 200_000;
/// Of a system with more, only the variables are shown that the step or the conclusion mentions.
const FEW_VARIABLES: usize = 12;

pub struct Explanation {
    /// Each variable with its value, in each state of the condition.
    pub states: Vec<Vec<(Expr, Value)>>,
    /// Those of parameters, indices and choices, and where a `forall` fails.
    pub others: Vec<(Expr, Value)>,
    /// Those that are false.
    pub clues: Vec<Clue>,
}

/// `None` if the solver does not find them quickly.
pub fn explain(context: &Context, condition: &Condition, tools: Tools) -> Option<Explanation> {
    let launcher = tools.locator.launcher(tools.budget).ok()?;
    let launcher = Launcher { budget: tools.budget.within(2 * GLANCE), ..launcher };
    search(context, condition, launcher.start(&context.system.exprs).ok()?).ok()?
}

fn search(
    context: &Context,
    condition: &Condition,
    mut solver: Solver,
) -> Result<Option<Explanation>, Trouble> {
    let (exprs, symbols) = (context.exprs(), context.system.symbols());
    solver.declare(&condition.states.concat());
    solver.declare(&Vec::from_iter(condition.clues.iter().map(|clue| clue.term)));
    condition.hypotheses.iter().for_each(|&hypothesis| solver.assert(hypothesis));
    for conclusion in condition.open_conclusions(exprs) {
        let fails = exprs.not(instance(exprs, conclusion));
        if !solver.check(&[fails])? {
            continue;
        }
        solver.assert(fails);
        let mut others = exprs.free_variables(condition.hypotheses.iter().copied().chain([fails]));
        // The copies of the variables are about states that lemmas promise.
        let names: Vec<&str> = symbols.iter().map(|&it| exprs.name(it)).collect();
        others.retain(|&it| !names.contains(&exprs.name(it)));
        let shown = shown(context, condition);
        let first = shown.iter().map(|&at| condition.states[0][at]);
        shrink(exprs, &mut solver, &Vec::from_iter(first.chain(others.iter().copied())))?;

        let mut values = |named: Vec<(Expr, Expr)>| -> Result<Vec<(Expr, Value)>, Trouble> {
            let named = Vec::from_iter(named.into_iter().filter(|it| !exprs.has_quantifier(it.1)));
            let values = solver.values(&Vec::from_iter(named.iter().map(|it| it.1)))?;
            Ok(named.iter().zip(values).filter_map(|(it, value)| Some((it.0, value?))).collect())
        };
        let states = condition.states.iter();
        let states =
            states.map(|state| values(shown.iter().map(|&at| (symbols[at], state[at])).collect()));
        let states = states.collect::<Result<_, _>>()?;
        let others = values(others.iter().map(|&it| (it, it)).collect())?;
        let mut clues =
            Vec::from_iter(condition.clues.iter().filter(|it| it.term == conclusion).cloned());
        if clues.is_empty() {
            let truths = values(condition.clues.iter().map(|it| (it.term, it.term)).collect())?;
            let is_false = |clue: &&Clue| truths.contains(&(clue.term, Value::Bool(false)));
            clues.extend(condition.clues.iter().filter(is_false).cloned());
            // Where only a rank is at fault, it is no news that the other nodes are missed.
            if clues.iter().any(|clue| clue.conjunct.is_none()) {
                clues.retain(|clue| clue.conjunct.is_none());
            }
        }
        return Ok(Some(Explanation { states, others, clues }));
    }
    Ok(None)
}

/// With new variables for those that a leading `forall` binds.
fn instance(exprs: &Exprs, term: Expr) -> Expr {
    match (exprs.op(term), exprs.operands(term)) {
        (Op::Forall, [variables @ .., body]) => {
            let copies = variables.iter().map(|&it| (it, exprs.copy(it)));
            instance(exprs, Substitution::new(exprs, copies).apply(*body))
        }
        (Op::Or, parts) => exprs.or(parts.iter().map(|&part| instance(exprs, part))),
        _ => term,
    }
}

/// The places of the variables that are worth showing, the constants first.
fn shown(context: &Context, condition: &Condition) -> Vec<usize> {
    let (system, mut roots) = (&context.system, condition.conclusions.clone());
    roots.extend(condition.clues.iter().filter_map(|clue| clue.conjunct));
    roots
        .extend(condition.transition.iter().flat_map(|&at| system.transitions[at].command.exprs()));
    let (mentioned, variables) = (system.exprs.free_variables(roots), &system.variables);
    let mut places = Vec::from_iter(0..variables.len());
    places.retain(|&at| {
        variables.len() <= FEW_VARIABLES || mentioned.contains(&variables[at].symbol)
    });
    places.sort_by_key(|&at| !variables[at].frozen);
    places
}

/// Leaves the solver with a model.
pub(crate) fn shrink(exprs: &Exprs, solver: &mut Solver, terms: &[Expr]) -> Result<(), Trouble> {
    for &term in terms.iter().filter(|&&it| exprs.sort(it).is_numeric()).take(MOST_NUMBERS) {
        for bound in BOUNDS {
            let [low, high] = [-bound, bound].map(|it| exprs.number(it, exprs.sort(term)));
            let is_small = exprs.and([exprs.at_most(low, term), exprs.at_most(term, high)]);
            if solver.check_within(&[is_small], TICKS) == Ok(Some(true)) {
                solver.assert(is_small);
                break;
            }
        }
    }
    solver.check(&[]).map(drop)
}
