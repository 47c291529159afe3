//! Bounded model checking (Biere, Cimatti, Clarke and Zhu, TACAS 1999): ask one incremental solver
//! for a path to the exit of each length in turn.
//!
//! It finds a path with the fewest edges, and proves nothing: that all paths end is no certificate.

use hence_solvers::smt::{Launcher, Trouble};

use crate::problem::{Answer, Problem};
use crate::unroll::{Frame, Unrolling};

pub(crate) fn run(problem: &Problem, launcher: &Launcher) -> Result<Answer, Trouble> {
    let mut paths = Unrolling::new(problem, launcher, Frame::entry())?;
    loop {
        launcher.budget.poll()?;
        paths.learn();
        if let Some(exit) = paths.exit()? {
            return Ok(Answer::Unsafe(paths.moves(&exit)?));
        }
        if paths.has_ended()? {
            return Err(nothing_found());
        }
        paths.extend();
    }
}

/// What a search for counterexamples says when there are none.
pub(crate) fn nothing_found() -> Trouble {
    Trouble::Unknown("this engine found no counterexample, and gives no proofs".into())
}
