//! Bounded model checking for lassos (Biere, Heljanko, Junttila, Latvala and Schuppan, LMCS 2006). One
//! copy of the variables stands for the state where the loop starts, so the formula grows linearly.
//!
//! It proves nothing: an infinite system can have a just run and no lasso.

use hence_logic::fol::{Expr, Sort};
use hence_model::system::liveness::Product;
use hence_model::system::{Command, Failure, Outcome, Step, VariableId};
use hence_solvers::smt::{Launcher, Trouble};

use super::{Found, Task};
use crate::bmc::nothing_found;
use crate::problem::{Move, Problem};
use crate::unroll::{Frame, Unrolling, moves, trace};
use crate::{Engine, Options, decide};

pub(super) fn run(task: &Task, launcher: &Launcher) -> Found {
    let (start, steps, stem) = find(&task.product, launcher)?;
    Ok(violation(task, &start, &steps, stem))
}

/// For `always p`: a path to where `p` is false, and then a lasso from there. Two short searches are much
/// quicker than one long one.
pub(super) fn after_a_failure(task: &Task, launcher: &Launcher) -> Found {
    let (system, exprs) = (&task.product.system, &*task.system.exprs);
    let condition = task.claim.as_invariant(exprs).filter(|&it| !system.mentions_next(it));
    let failure = Failure::unless(exprs, condition.ok_or_else(nothing_found)?, None);
    let options = Options { engine: Engine::Ic3, threads: 1 };
    let (_, Outcome::Violated { path, .. }) = decide(system, &[failure], &options, launcher)?
    else {
        return Err(nothing_found());
    };
    let state = system.last_state(&path).ok_or_else(nothing_found)?;
    let values = system.variables.iter().zip(&state).enumerate().map(|(at, (it, value))| {
        Some((VariableId::new(at), exprs.literal(value.as_ref()?, exprs.sort(it.symbol))?))
    });
    let assignments = values.collect::<Option<_>>().ok_or_else(nothing_found)?;
    let mut onwards = task.product.clone();
    onwards.system.starts = vec![Command { assignments, ..Command::guarded(Expr::TRUE) }];
    let (_, steps, stem) = find(&onwards, launcher)?;
    Ok(violation(task, &path.start, &[&path.steps[..], &steps].concat(), path.steps.len() + stem))
}

fn violation(task: &Task, start: &Step, steps: &[Step], stem: usize) -> (Engine, Outcome) {
    (
        Engine::Bmc,
        Outcome::Violated { path: task.system.lasso(start, steps, stem), shortest: false },
    )
}

/// The start, the steps, and how many of those come before the loop.
fn find(product: &Product, launcher: &Launcher) -> Result<(Step, Vec<Step>, usize), Trouble> {
    let exprs = &*product.system.exprs;
    let problem = Problem::of(&product.system, &[]);
    let mut paths = Unrolling::new(&problem, launcher, Frame::entry())?;
    let saved = Vec::from_iter(
        product.system.changing_variables().map(|it| (it.symbol, exprs.copy(it.symbol))),
    );
    // For each state, that the loop starts there. Then that it has started, and what it has seen.
    let (mut marks, mut so_far) = (Vec::new(), vec![Expr::FALSE; 1 + product.justice.len()]);
    loop {
        launcher.budget.poll()?;
        paths.learn();
        paths.extend();
        if paths.has_ended()? {
            return Err(nothing_found());
        }
        let mut here = paths.last().instance(exprs);
        let is_saved =
            exprs.and(saved.iter().map(|&(symbol, copy)| exprs.equal(here.apply(symbol), copy)));
        if paths.solver.check(&[exprs.and(so_far.iter().copied().chain([is_saved]))])? {
            break;
        }
        let mark = exprs.variable("mark", Sort::Bool);
        paths.solver.assert(exprs.implies(mark, is_saved));
        paths.solver.declare(&[mark]);
        marks.push(mark);
        let has_started = exprs.or([so_far[0], mark]);
        for (flag, &condition) in
            so_far.iter_mut().zip([&Expr::TRUE].into_iter().chain(&product.justice))
        {
            let now = exprs.or([*flag, exprs.and([has_started, here.apply(condition)])]);
            *flag = exprs.variable("seen", Sort::Bool);
            paths.solver.assert(exprs.implies(*flag, now));
        }
    }
    let stem = paths.solver.values(&marks)?.iter().position(|it| *it == Some(true.into()));
    let branches = trace(&mut paths.solver, &Vec::from_iter(&paths.steps))?;
    let mut moves = moves(&mut paths.solver, &branches)?.into_iter();
    let step = |Move { edge, choices }, first: usize| Step { command: edge - first, choices };
    let start = step(moves.next().expect("a path has a start"), 0);
    let steps: Vec<Step> = moves.map(|it| step(it, product.system.starts.len())).collect();
    let stem = stem.ok_or_else(|| {
        Trouble::Unknown("the solver's model has a loop that never starts".into())
    })?;
    Ok((start, steps, stem))
}
