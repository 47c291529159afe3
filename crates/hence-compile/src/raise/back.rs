//! A run of the automata as steps of the system.

use hence_logic::fol::{RBig, Value};
use hence_model::automata::{self, Replay, Rules, Run};
use hence_model::system::{Attempt, End, Failure, Path, State, Step, System};

use super::claims::ways_to_fail;
use super::{Origin, Raised};

/// Steps that the system can take.
pub struct Course {
    pub start: Step,
    pub steps: Vec<Step>,
    /// For an infinite run, how many of them come before those that repeat, perhaps with other delays.
    pub stem: Option<usize>,
    state: State,
}

impl Course {
    fn take(&mut self, system: &System, step: Step) -> Option<()> {
        let command = &system.transitions[step.command].command;
        let Attempt::Taken(next) = system.attempt(&self.state, command, &step.choices) else {
            return None;
        };
        self.state = next;
        self.steps.push(step);
        Some(())
    }

    fn wait(&mut self, system: &System, delay: RBig) -> Option<()> {
        if delay.is_zero() {
            return Some(());
        }
        let (command, choices) = (system.timing.as_ref()?.tick, vec![Some(Value::number(delay))]);
        self.take(system, Step { command, choices })
    }

    /// If its last state has one of `failures`.
    pub fn into_path(self, system: &System, failures: &[Failure]) -> Option<Path> {
        let (ways, mut last) = (ways_to_fail(system, failures)?, system.valuation(&self.state));
        let way = ways.iter().find(|it| last.truth(it.guard) == Some(true))?;
        let end = End::Failure(way.take(system, &self.state).0);
        Some(Path { start: self.start, steps: self.steps, end })
    }
}

impl Raised {
    /// `None` if the automata or the system cannot take the steps.
    pub fn course(&self, system: &System, run: &Run) -> Option<Course> {
        let rules = Rules::new(&self.automata);
        let mut replay = Replay::start(&rules, &run.start).ok()?;
        let begin = |way: usize| {
            let (start, state) = self.starts[way].take(system, &system.no_state());
            Course { start, steps: Vec::new(), stem: None, state }
        };
        // If time cannot diverge from any start, the run may end before it has taken one.
        let (mut course, mut delay) = (begin(0), RBig::ZERO);
        for (index, step) in run.steps.iter().enumerate() {
            if matches!(run.end, automata::End::Loop(stem) if stem == index) {
                course.wait(system, std::mem::take(&mut delay))?;
                course.stem = Some(course.steps.len());
            }
            delay += &step.delay / RBig::from(self.scale);
            let origin = step.sides.first().map(|side| {
                let process = side.process as usize;
                self.origins[process][replay.interpreter.position(process)][side.edge as usize]
            });
            replay.step(step).ok()?;
            match origin {
                Some(Origin::Start(way)) => course = begin(way),
                Some(Origin::Step(way)) => {
                    course.wait(system, std::mem::take(&mut delay))?;
                    course.take(system, self.steps[way].take(system, &course.state).0)?;
                }
                Some(Origin::Nothing) | None => {}
            }
        }
        course.wait(system, delay)?;
        if let automata::End::Rest = run.end {
            course.stem = Some(course.steps.len());
        }
        Some(course)
    }
}
