//! Traces that end in a failed assertion, a run-time error or a deadlock.

use crate::{Refusal, Replay, Violation};

pub(crate) fn failure(mut replay: Replay) -> Result<Violation, Refusal> {
    let last = length(&replay)?.checked_sub(1).ok_or(Refusal::NothingFails)?;
    replay.advance(last, |_, _| Ok(()))?;
    match replay.next_effect()? {
        Ok(effect) => effect.failed.map(Violation::Assertion).ok_or(Refusal::NothingFails),
        Err(fault) => Ok(Violation::Fault(fault)),
    }
}

pub(crate) fn deadlock(mut replay: Replay) -> Result<Violation, Refusal> {
    replay.advance(length(&replay)?, |_, _| Ok(()))?;
    let stuck = replay.interpreter.is_deadlock(&replay.state);
    if stuck { Ok(Violation::Deadlock) } else { Err(Refusal::NoDeadlock) }
}

/// The length of a trace that must have no loop.
fn length(replay: &Replay) -> Result<usize, Refusal> {
    match replay.trace.loop_start {
        None => Ok(replay.trace.moves.len()),
        Some(_) => Err(Refusal::NeedlessLoop),
    }
}
