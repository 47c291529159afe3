//! Bounded model checking (Biere, Cimatti, Clarke and Zhu, TACAS 1999): ask CaDiCaL for a path to a
//! bad state of each length in turn. It finds a shortest one, and proves nothing.

use hence_logic::Stop;
use hence_logic::gates::Lit;
use hence_solvers::portfolio::Pace;

use crate::circuit::{Answer, Circuit};
use crate::unroll::Unrolling;

const FIRST_LEAP: usize = 12;
/// After so many conflicts it leaps on without an answer.
const FIRST_PATIENCE: i32 = 8_000;

pub(crate) fn run(circuit: &Circuit, pace: &Pace) -> Result<Answer, Stop> {
    up_to(circuit, usize::MAX, pace)?.ok_or(Stop::Memory)
}

/// Asks about many lengths at once. Finding a long path is often far easier than showing that there is
/// no shorter one. It misses paths that cannot go on to the end of a leap.
pub(crate) fn in_leaps(circuit: &Circuit, pace: &Pace) -> Result<Answer, Stop> {
    let (mut paths, mut length) = (Unrolling::new(circuit, true, pace), 0);
    let (mut is_bad, mut patience) = (Lit::FALSE, FIRST_PATIENCE);
    loop {
        for _ in 0..FIRST_LEAP.max(length / 2) {
            let now = paths.extend()?;
            paths.assert(circuit.constraint.under(&now));
            paths.assert(circuit.step.under(&now));
            is_bad = paths.aig.or(is_bad, circuit.bad.under(&now));
            length += 1;
        }
        match paths.sat.check_within(&paths.aig, &[is_bad], patience)? {
            Some(true) => return Ok(Answer::Unsafe(paths.moments())),
            Some(false) => paths.assert(!std::mem::take(&mut is_bad)),
            None => patience = patience.saturating_mul(4),
        }
    }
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
