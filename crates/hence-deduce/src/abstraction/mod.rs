//! Builds abstractions, which the auditor then checks. Nothing here is trusted.
//!
//! `basis` chooses the abstract variables, and `subject` states the concrete system as its steps are to be abstracted.
//! One of three constructions gives each step a relation, and `assemble` makes a system of those.
//!
//! | file | construction | its cost follows |
//! |---|---|---|
//! | `states` | the abstract state graph (Graf and Saïdi, CAV 1997) | the abstract states that are reached |
//! | `transitions` | each transition on its own (Colón and Uribe, CAV 1998) | the text |
//! | `relation` | by a relation, with decision diagrams (Graf and Loiseaux, CAV 1993) | the variables of each command |
//!
//! `session` refines a graph, `picture` shows it, and `diagram` turns it into a proof.

mod assemble;
mod basis;
mod diagram;
mod picture;
mod relation;
mod session;
mod states;
mod subject;
mod transitions;

use hence_audit::proof::{Context, Misfit};
use hence_logic::fol::Expr;
use hence_model::system::abstraction::{Abstraction, Construction};
use hence_model::system::proof::Proof;
use hence_solvers::smt::{Launcher, Trouble};
use hence_symbolic::abstraction::Probe;

use crate::Tools;
use basis::Basis;
pub use hence_symbolic::abstraction::{Event, Learning, Strategy};
pub use picture::{Hop, Picture, Shown};
pub use session::{Ending, Refusal, Session, Steering, steer};
use subject::Subject;

/// Unless the recipe says otherwise.
const MOST_NODES: usize = 20_000;

/// What a construction gives, as conditions on abstract states.
trait Abstractor {
    /// For the start, or a transition of the subject. It has the next value of each variable that may change.
    fn relation(&mut self, step: Option<usize>) -> Result<Expr, Trouble>;

    /// True wherever the subject's `condition` may be.
    fn upper(&mut self, condition: Expr) -> Result<Expr, Trouble>;

    fn invariant(&self) -> Expr {
        Expr::TRUE
    }

    /// The pairs of states that a transition of the subject is sure to be able to follow.
    fn must(&mut self, _step: usize) -> Result<Expr, Trouble> {
        Ok(Expr::FALSE)
    }
}

pub(crate) fn build(context: &Context, proof: &Proof, tools: Tools) -> Result<Abstraction, Misfit> {
    let (basis, launcher) = (Basis::new(context, proof)?, launcher(tools)?);
    let subject = Subject::new(context, &proof.recipe, &basis);
    let work = || {
        let mut probe = Probe::new(&context.system.exprs, &launcher)?;
        let mut abstractor: Box<dyn Abstractor> = match proof.recipe.construction {
            _ if basis.has_relation() => {
                Box::new(relation::Oscar::new(&subject, &basis, tools.budget))
            }
            Construction::Transitions => {
                Box::new(transitions::Rewriter::new(&subject, &basis, &launcher)?)
            }
            _ => Box::new(states::Table::new(&subject, &basis, &proof.recipe, &launcher)?),
        };
        assemble::assemble(context, &subject, &basis, &mut *abstractor, &mut probe)
    };
    work().map_err(|trouble: Trouble| trouble.to_string())
}

fn launcher(tools: Tools) -> Result<Launcher, Misfit> {
    let launcher = tools.locator.launcher(tools.budget).map_err(|missing| missing.message)?;
    Ok(Launcher { budget: tools.budget.clone(), ..launcher })
}
