//! Replays a run, and reads its formula off every moment of it.

use hence_logic::Word;
use hence_logic::fol::RBig;
use hence_model::Budget;
use hence_model::automata::{
    Claim, Difference, End, Letter, Letters, Replay, Reset, Rules, Run, Runs, Shape,
};

use super::cover::Index;
use super::{AuditedRun, Refusal};

/// Accepts `run` if it refutes `claim`.
pub fn audit_run(
    rules: &Rules,
    claim: &Claim,
    run: Run,
    budget: &Budget,
) -> Result<AuditedRun, Refusal> {
    let mut replay = Replay::start(rules, &run.start).map_err(Refusal::Start)?;
    if let Claim::Temporal(formula, runs) = claim {
        let letters = Letters::of(formula).map_err(Refusal::Unsupported)?;
        Reader { replay, letters: &letters, word: Vec::new() }.refute(&run, *runs, budget)?;
        return Ok(AuditedRun(run));
    }
    for (index, step) in run.steps.iter().enumerate() {
        budget.poll()?;
        replay.step(step).map_err(|illegal| Refusal::Step(index + 1, illegal))?;
    }
    let fails = match (claim, &run.end) {
        (Claim::Invariant(predicate), End::Stop) => {
            !replay.clocks.is_in(&replay.interpreter.shape(predicate)?)
        }
        (Claim::Faultless, End::Stop) => replay.fault().is_some_and(|it| !it.is_limit),
        (Claim::NonZeno, End::Timelock(cover)) => {
            let (index, clock) = (Index::new(rules, cover, budget), rules.automata.stopwatch());
            replay.clocks.reset(&[Reset { clock, from: 0, value: 0 }]);
            index.must_have(&replay)?;
            index.check(&[], &Shape::Is(Difference::at_least(clock, 1)), 1)?;
            true
        }
        _ => return Err(Refusal::Mismatch),
    };
    if fails { Ok(AuditedRun(run)) } else { Err(Refusal::NothingFails) }
}

struct Reader<'a> {
    replay: Replay<'a>,
    letters: &'a Letters,
    /// For each point or open interval so far: whether it is open, and the truth of each predicate.
    word: Vec<(bool, Vec<bool>)>,
}

impl Reader<'_> {
    fn refute(mut self, run: &Run, runs: Runs, budget: &Budget) -> Result<(), Refusal> {
        let mut knot = None;
        for (index, step) in run.steps.iter().enumerate() {
            budget.poll()?;
            if matches!(run.end, End::Loop(stem) if stem == index) {
                self.replay.forget_notes();
                let state = self.replay.interpreter.state().to_vec();
                knot = Some((self.word.len(), state, self.replay.clocks.clone()));
            }
            self.read(Some(&step.delay))?;
            self.replay.step(step).map_err(|illegal| Refusal::Step(index + 1, illegal))?;
        }
        let loop_start = match (&run.end, knot) {
            (&End::Loop(stem), Some((position, state, clocks))) => {
                let replay = &self.replay;
                if run.steps[stem..].iter().all(|step| step.sides.is_empty())
                    || state != replay.interpreter.state()
                    || replay.region(&clocks) != replay.region(&replay.clocks)
                {
                    return Err(Refusal::LoopOpen);
                } else if runs == Runs::Divergent && &replay.clocks.now - clocks.now < RBig::ONE {
                    return Err(Refusal::Zeno);
                }
                position
            }
            (End::Loop(_), None) => return Err(Refusal::LoopOpen),
            (End::Rest, _) => {
                self.rest(runs)?;
                self.word.len() - 1
            }
            _ => return Err(Refusal::Mismatch),
        };
        let truth = |letter: &Letter, at: usize| match *letter {
            Letter::Open => self.word[at].0,
            Letter::Is(predicate) => self.word[at].1[predicate],
        };
        let word = Word { length: self.word.len(), loop_start: Some(loop_start) };
        let is_refuted = word.satisfies(&self.letters.formula, &truth) == Some(false);
        if is_refuted { Ok(()) } else { Err(Refusal::Satisfied) }
    }

    /// Reads all the time that can still pass.
    fn rest(&mut self, runs: Runs) -> Result<(), Refusal> {
        let Replay { interpreter, clocks, invariant, .. } = &mut self.replay;
        let uppers = invariant.iter().filter(|it| it.is_upper());
        let end = match interpreter.may_delay()? {
            true => uppers.map(|&it| (clocks.slack(it), !it.is_strict)).min(),
            false => Some((RBig::ZERO, true)),
        };
        let Some((longest, is_attained)) = end else { return self.read(None) };
        if runs == Runs::Divergent {
            return Err(Refusal::Zeno);
        } else if !clocks.is_in(&interpreter.deadlock()?) {
            return Err(Refusal::NotAtRest);
        }
        self.read(Some(&longest))?;
        if !is_attained {
            self.word.pop();
        }
        Ok(())
    }

    /// Adds the letters of a delay, with both its ends; `None` is an endless one.
    fn read(&mut self, delay: Option<&RBig>) -> Result<(), Refusal> {
        let shapes = self.letters.predicates.iter().map(|it| self.replay.interpreter.shape(it));
        let shapes: Vec<Shape> = shapes.collect::<Result<_, _>>()?;
        shapes.iter().for_each(|shape| self.replay.note(shape));
        for moment in self.replay.clocks.moments(&shapes, delay) {
            let clocks = self.replay.clocks.after(&moment.delay);
            self.word.push((moment.is_open, shapes.iter().map(|it| clocks.is_in(it)).collect()));
        }
        Ok(())
    }
}
