//! k-liveness (Claessen and Sörensson, FMCAD 2012) on IC3, which keeps its frames as k rises.
//!
//! Where the claim measures time, a round must outlast what it measures (K-Zeno: Cimatti, Griggio, Mover
//! and Tonetta, CAV 2014). Otherwise ever shorter steps would fit any number of rounds before a deadline.
//!
//! It never refutes, and it never ends if the number of rounds depends on unbounded data.

use hence_logic::fol::Sort;
use hence_model::system::Certificate;
use hence_model::system::liveness::Method;
use hence_solvers::smt::{Launcher, Trouble};

use super::{Found, Task};
use crate::problem::Problem;
use crate::{counters, portfolio};

pub(super) fn run(task: &Task, launcher: &Launcher) -> Found {
    let (bound, pace) = (task.system.exprs.variable("most", Sort::Int), task.system.time_scale);
    let reduced = task.product.tally(bound, pace).map_err(Trouble::Unknown)?;
    let problem = Problem::of(&reduced.system, std::slice::from_ref(&reduced.failure));
    let (engine, most, lemmas) =
        portfolio::find_bound(&problem, bound, &counters(task.system), &task.options(), launcher)?;
    Ok((engine, task.proved(Method::Tally { most, pace }, &reduced, Certificate::new(lemmas, 1))))
}
