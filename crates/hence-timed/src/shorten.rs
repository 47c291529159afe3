//! Takes out of a random run what it does not need, by delta debugging (Zeller and Hildebrandt, 2002).
//!
//! Stretches of moves are left out, halving in length. Later moves that have then become impossible go
//! with them. A try succeeds if what is left reaches the goal, and still has delays that fit.

use hence_model::automata::{Interpreter, Moves, Predicate, Shape, Side};

use crate::Job;
use crate::timing::{Course, Leg};

/// Counted in processes and moves that are looked at.
const MOST_EFFORT: usize = 10_000_000;

/// A move, and where each of its processes stood.
type Plan = Vec<(Vec<Side>, Vec<usize>)>;

struct Shortener<'a> {
    job: Job<'a>,
    start: Vec<usize>,
    predicate: &'a Predicate,
    /// Where the predicate is true in the last state, and the delay that leads out of that.
    goal: (Shape, Leg),
    interpreter: Interpreter<'a>,
    effort: usize,
}

/// The last leg of `course` is a delay up to where `predicate` is false.
pub fn shorten(job: Job, mut course: Course, predicate: &Predicate) -> Course {
    let (mut interpreter, mut plan) = (Interpreter::new(job.rules), Plan::new());
    interpreter.load(&job.rules.start(&course.start));
    for Leg { sides, .. } in course.legs.iter().filter(|leg| !leg.sides.is_empty()) {
        plan.push((sides.clone(), sources(&interpreter, sides)));
        _ = interpreter.fire(&Vec::from(interpreter.state()), sides, &mut Vec::new());
    }
    // With priorities, a move needs more than its guard.
    let (Ok(shape), Some(last), false) =
        (interpreter.shape(predicate), course.legs.last(), job.rules.has_priorities)
    else {
        return course;
    };
    let (start, goal) = (course.start.clone(), (shape, last.clone()));
    let mut shortener = Shortener { job, start, predicate, goal, interpreter, effort: 0 };
    let (mut length, mut at) = (plan.len().div_ceil(2), 0);
    while length > 0 && shortener.effort < MOST_EFFORT && job.budget.poll().is_ok() {
        let rest = plan[..at].iter().chain(plan.iter().skip(at + length));
        match shortener.attempt(rest) {
            Some(shorter) => (plan, course) = shorter,
            None => at += length,
        }
        if at >= plan.len() {
            (length, at) = (length.min(plan.len()) / 2, 0);
        }
    }
    course
}

fn sources(state: &Interpreter, sides: &[Side]) -> Vec<usize> {
    sides.iter().map(|side| state.position(side.process as usize)).collect()
}

impl Shortener<'_> {
    fn attempt<'p>(
        &mut self,
        mut wanted: impl Iterator<Item = &'p (Vec<Side>, Vec<usize>)>,
    ) -> Option<(Plan, Course)> {
        let (Job { rules, budget, .. }, interpreter) = (self.job, &mut self.interpreter);
        let (mut plan, mut legs, mut moves) = (Plan::new(), Vec::new(), Moves::default());
        interpreter.load(&rules.start(&self.start));
        let mut end = None;
        loop {
            if interpreter.shape(self.predicate).ok()? == self.goal.0 {
                end = Some(legs.len());
            }
            interpreter.moves(&mut moves).ok()?;
            self.effort += moves.len() + rules.counters.len() + 20;
            let next = wanted.find_map(|step| {
                (sources(interpreter, &step.0) == step.1).then_some(())?;
                Some((step, moves.iter().find(|it| it.sides == step.0)?.guard.to_vec()))
            });
            let Some((step, guard)) = next else { break };
            interpreter.fire(&Vec::from(interpreter.state()), &step.0, &mut Vec::new()).ok()?;
            interpreter.invariant(&mut Vec::new()).ok()?.then_some(())?;
            legs.push(Leg { sides: step.0.clone(), guard, ticks: false });
            plan.push(step.clone());
        }
        plan.truncate(end?);
        legs.truncate(end?);
        legs.push(self.goal.1.clone());
        let course = Course { start: self.start.clone(), legs };
        course.delays(rules, budget).is_ok().then_some((plan, course))
    }
}
