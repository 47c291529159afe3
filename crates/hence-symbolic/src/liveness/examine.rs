//! What can be learnt from a path that follows a fair cycle of an abstract graph.

use hence_logic::Formula;
use hence_logic::fol::{Expr, Substitution};
use hence_model::system::liveness::{Product, Ranking};
use hence_model::system::{Command, End, Path, Step, System};
use hence_solvers::smt::{Solver, Trouble};

use super::cycle::Cycle;
use super::recurrence::{self, Search};
use super::{Task, ranks};
use crate::Engine;
use crate::abstraction::Tableau;
use crate::problem::Move;

pub(crate) enum Lesson {
    /// A counterexample.
    Run(Path),
    /// Ranks that may show that the cycle ends, and conditions that tell its two ends apart.
    Ends { ranks: Vec<Expr>, predicates: Vec<Expr> },
}

/// The moves from number `stem` on are one pass of the cycle, and `observed` has what the node at its ends tells.
pub(crate) fn examine(
    tableau: &Tableau,
    moves: &[Move],
    stem: usize,
    observed: Vec<Expr>,
    solver: &mut Solver,
) -> Result<Lesson, Trouble> {
    let (subject, (system, claim)) = (tableau.subject, tableau.judge);
    let exprs = &*subject.exprs;
    // The path in a product, whose guesses are left open.
    let lasso = |product: &Product, base: &System, origin: &dyn Fn(usize) -> usize| {
        let step = |taken: &Move, command, [own, whole]: [&Command; 2]| {
            let mut choices = taken.choices[..own.choices.len()].to_vec();
            choices.resize(whole.choices.len(), None);
            Step { command, choices }
        };
        let (first, systems) = (moves[0].edge, [base, &product.system]);
        let steps = moves[1..].iter().map(|taken| {
            let at = origin(taken.edge - subject.starts.len());
            step(taken, at, systems.map(|it| &it.transitions[at].command))
        });
        let start = step(&moves[0], first, systems.map(|it| &it.starts[first]));
        Path { start, steps: steps.collect(), end: End::Loop(stem - 1) }
    };

    let task = Task { system, claim, product: Product::of(system, claim), engine: Engine::Auto };
    let added = &task.product.system.variables[system.variables.len()..];
    let closes = exprs.and(added.iter().map(|it| exprs.equal(it.symbol, it.next)));
    let (path, mut predicates) =
        (lasso(&task.product, system, &|it| tableau.origins[it]), Vec::new());
    if let Some(mut cycle) = Cycle::of(&task.product, &path, closes, solver)? {
        match recurrence::find(&task, &mut cycle)? {
            Search::Found(path) => return Ok(Lesson::Run(path)),
            Search::Failed { hints } => {
                let mut own = Substitution::new(
                    exprs,
                    added.iter().filter_map(|it| {
                        let value = cycle.model.value(it.symbol)?;
                        Some((it.symbol, exprs.literal(&value, exprs.sort(it.symbol))?))
                    }),
                );
                predicates = own.all(&hints);
            }
        }
    }

    let mut plain = System { tasks: Vec::new(), assumptions: Vec::new(), ..subject.clone() };
    plain.transitions.iter_mut().for_each(|transition| transition.task = None);
    let (product, mut found) = (Product::of(&plain, &Formula::Constant(false)), Vec::new());
    if let Some(mut cycle) =
        Cycle::of(&product, &lasso(&product, &plain, &|it| it), Expr::TRUE, solver)?
    {
        let ranking = Ranking { same: observed, ..Ranking::default() };
        for rank in ranks::synthesise(&mut cycle, &ranking)? {
            ranks::add_rank(exprs, &mut found, rank);
        }
        predicates.extend(ranks::separators(&mut cycle, &ranking.same));
    }
    Ok(Lesson::Ends { ranks: found, predicates })
}
