//! Bounded model checking for lassos (Biere, Heljanko, Junttila, Latvala and Schuppan, LMCS 2006). One
//! copy of the variables stands for the state where the loop starts, so the formula grows linearly.
//!
//! It proves nothing: an infinite system can have a just run and no lasso.

use hence_logic::fol::{Expr, Sort};
use hence_model::system::{Outcome, Step};
use hence_solvers::smt::Launcher;

use super::{Found, Task};
use crate::Engine;
use crate::bmc::nothing_found;
use crate::problem::{Move, Problem};
use crate::unroll::{Frame, Unrolling, moves, trace};

pub(super) fn run(task: &Task, launcher: &Launcher) -> Found {
    let (product, exprs) = (&task.product, &*task.system.exprs);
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
    let outcome = match stem {
        Some(stem) => {
            Outcome::Violated { path: task.system.lasso(&start, &steps, stem), shortest: false }
        }
        None => Outcome::Unknown("the solver's model has a loop that never starts".into()),
    };
    Ok((Engine::Bmc, outcome))
}
