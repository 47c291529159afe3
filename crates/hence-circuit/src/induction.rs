//! k-induction (Sheeran, Singh and Stålmarck, FMCAD 2000): no state is bad if none of the first k of
//! a path is, and none after any k that are not.
//!
//! Paths are not required to be simple, so that the answer can be checked by plain induction. The
//! price is that a loop among unreachable states can defeat every k. The first k states are looked at
//! only once the step has worked, so finding bugs is left to `bmc`.

use hence_logic::Stop;
use hence_solvers::portfolio::Pace;

use crate::bmc;
use crate::circuit::{Answer, Circuit};
use crate::unroll::Unrolling;

pub(crate) fn run(circuit: &Circuit, pace: &Pace) -> Result<Answer, Stop> {
    let (mut paths, mut depth) = (Unrolling::new(circuit, false, pace), 0);
    loop {
        let now = paths.extend()?;
        paths.assert(circuit.constraint.under(&now));
        if !paths.check(circuit.bad.under(&now))? {
            let proof = Answer::Safe { cubes: Vec::new(), depth: Some(depth).filter(|&it| it > 0) };
            return Ok(bmc::up_to(circuit, depth, pace)?.unwrap_or(proof));
        }
        paths.assert(!circuit.bad.under(&now));
        paths.assert(circuit.step.under(&now));
        depth += 1;
    }
}
