//! Bounded model checking (Biere, Cimatti, Clarke and Zhu, TACAS 1999): ask CaDiCaL for a path to a
//! bad state of each length in turn. It finds a shortest one, and proves nothing.

use hence_logic::Stop;
use hence_solvers::portfolio::Pace;

use crate::circuit::{Answer, Circuit};
use crate::unroll::Unrolling;

pub(crate) fn run(circuit: &Circuit, pace: &Pace) -> Result<Answer, Stop> {
    up_to(circuit, usize::MAX, pace)?.ok_or(Stop::Memory)
}

/// A path of at most so many moments.
pub(crate) fn up_to(
    circuit: &Circuit,
    moments: usize,
    pace: &Pace,
) -> Result<Option<Answer>, Stop> {
    let mut paths = Unrolling::new(circuit, true, pace);
    for _ in 0..moments {
        let now = paths.extend()?;
        paths.assert(circuit.constraint.under(&now));
        if paths.check(circuit.bad.under(&now))? {
            return Ok(Some(Answer::Unsafe(paths.moments())));
        }
        paths.assert(!circuit.bad.under(&now));
        paths.assert(circuit.step.under(&now));
    }
    Ok(None)
}
