//! Abstract graphs that can be shown, and their refinement.
//!
//! A [`Graph`] has a node for each set of states that it tells apart, and every path of the problem is one of
//! the graph. `explore` builds it from predicates (Graf and Saïdi, CAV 1997). `refine` has the one loop: find
//! a suspect, replay it, and if it is spurious, add predicates (Clarke, Grumberg, Jha, Lu and Veith, CAV
//! 2000) or split nodes and exclude arcs (Kang, 2005). For a temporal claim, `tableau` finds the suspects, which
//! makes that deductive model checking (Sipma, Uribe and Manna, 1999).
//!
//! Limits: refinement need not end, and often does not where a proof needs a relation that no short path
//! suggests. A graph is explicit, so it suits neither many flags nor many processes.

mod explore;
mod graph;
mod images;
mod probe;
mod queues;
mod refine;
mod steer;
mod streett;
mod tableau;

use hence_logic::fol::Expr;
use hence_solvers::smt::{Launcher, Trouble};

use crate::problem::{Answer, Problem};
pub use explore::Successors;
pub use graph::{Arc, Fact, Graph, Node, Suspect};
pub use probe::Probe;
pub use refine::{Event, Learning, Refinement, Round, Strategy};
pub use tableau::{Change, FairTask, Tableau};

/// The engine that adds predicates, each only at its location.
pub(crate) fn with_predicates(problem: &Problem, launcher: &Launcher) -> Result<Answer, Trouble> {
    decide(problem, Strategy::Predicates, launcher)
}

/// The engine that splits nodes.
pub(crate) fn with_splits(problem: &Problem, launcher: &Launcher) -> Result<Answer, Trouble> {
    decide(problem, Strategy::Splitting, launcher)
}

fn decide(problem: &Problem, strategy: Strategy, launcher: &Launcher) -> Result<Answer, Trouble> {
    let exprs = &*problem.exprs;
    // Splitting starts with one node for each location.
    let tested = |location| {
        let own = problem.edges.iter().filter(|it| it.source == Some(location));
        let mut atoms = exprs.atoms(own.map(|it| it.guard).chain(problem.hints.iter().copied()));
        atoms.retain(|&atom| problem.is_about(location, atom) && !exprs.has_quantifier(atom));
        if strategy == Strategy::Predicates { atoms } else { Vec::new() }
    };
    let basis = (0..problem.locations.len()).map(tested).collect();
    let successors =
        if strategy == Strategy::Predicates { Successors::Covering } else { Successors::Monomial };
    let mut refinement = Refinement::new(problem, basis, successors, launcher)?;
    refinement.strategy = strategy;
    refinement.explore(usize::MAX)?;
    loop {
        match refinement.round(None)? {
            Round::Proved => {
                let reached = |location| vec![refinement.graph.reached(exprs, location)];
                let lemmas: Vec<Vec<Expr>> = (0..problem.locations.len()).map(reached).collect();
                return Ok(Answer::Safe { lemmas, depth: 1 });
            }
            Round::Real(moves) => return Ok(Answer::Unsafe(moves)),
            Round::Refined => {}
            Round::Run(_) => unreachable!("there is no tableau"),
        }
    }
}
