//! The way back from a path of the system to a trace of the program.

use hence_logic::fol::Expr;
use hence_model::system::{Attempt, End, Failure, Path, Step};
use hence_model::{Budget, Interpreter, Move, Program, Requirement, Trace};

use super::goals::atoms_of;
use super::{Lowered, OUTGROWN, WALKS, lower_for};
use crate::Error;

const STALLS: &str = "an atomic sequence may never be completed, and no formula sees inside it";
const MEANINGLESS: &str = "a condition of the property has a run-time error in a reachable state; \
                           guard its indices and divisors";

impl Lowered {
    /// The moves of the program that a transition stands for.
    pub fn moves(&self, transition: usize) -> &[Move] {
        &self.moves[transition]
    }

    /// The failures of a safety goal, of which only those can occur that start a process with no
    /// place. If none is reachable, the system covers the program.
    pub fn outgrowths(&self, goal: usize) -> Vec<Failure> {
        let mut failures = Vec::new();
        for mishap in &self.mishaps[goal] {
            let mut failure = mishap.failure.clone();
            if !mishap.is_outgrown {
                failure.command.guard = Expr::FALSE;
            }
            failures.push(failure);
        }
        failures
    }

    fn along(&self, steps: &[Step]) -> Vec<Move> {
        steps.iter().flat_map(|step| self.moves(step.command)).copied().collect()
    }

    /// The moves with which a path comes to start a process that has no seat, if that is why it
    /// violates the goal.
    fn outgrowth(&self, goal: usize, path: &Path) -> Option<Vec<Move>> {
        let (system, mishaps) = (&self.system, &self.mishaps[goal]);
        if let End::Failure(last) = &path.end {
            let mishap = mishaps.get(last.command).filter(|it| it.is_outgrown)?;
            return Some([&self.along(&path.steps), &mishap.moves[..]].concat());
        }
        let steps = path.steps.iter().map(|it| (&system.transitions[it.command].command, it));
        let start = (&system.starts[path.start.command], &path.start);
        let mut state = system.no_state();
        for (length, (command, step)) in [start].into_iter().chain(steps).enumerate() {
            let Attempt::Taken(next) = system.attempt(&state, command, &step.choices) else {
                break;
            };
            state = next;
            let mut valuation = system.valuation(&state);
            let mut outgrown = mishaps.iter().filter(|it| it.is_outgrown);
            if let Some(mishap) =
                outgrown.find(|it| valuation.truth(it.failure.command.guard) == Some(true))
            {
                return Some([&self.along(&path.steps[..length]), &mishap.moves[..]].concat());
            }
        }
        None
    }

    /// If the path starts a process that this system has no place for, a system that has.
    pub fn widen(
        &self,
        program: &Program,
        goal: usize,
        path: &Path,
        budget: &Budget,
    ) -> Result<Option<Self>, Error> {
        let mut population = self.population.clone();
        match self.outgrowth(goal, path) {
            Some(moves) if population.learn(program, &moves, WALKS) => {
                lower_for(program, population, self.focus.clone(), budget).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The program's counterexample for a path that violates a goal. If the path only shows that
    /// the system does not cover the program, the reason for an unknown verdict.
    pub fn trace(&self, program: &Program, goal: usize, path: &Path) -> Result<Trace, String> {
        if self.outgrowth(goal, path).is_some() {
            return Err(OUTGROWN.into());
        }
        let (mut moves, mut loop_start) = (self.along(&path.steps), None);
        match path.end {
            End::Failure(ref last) => moves.extend(&self.mishaps[goal][last.command].moves),
            End::Timelock(_) => unreachable!("a program has no clocks"),
            End::Recurrence(_) => return Err("a run was found, but not where it repeats".into()),
            End::Loop(stem) => loop_start = Some(self.along(&path.steps[..stem]).len()),
            // Only a system in which nothing can move is machine closed.
            End::Open => loop_start = Some(moves.len()),
        }
        let (interpreter, requirement) =
            (Interpreter::new(program), &program.properties[goal].requirement);
        // A never claim goes on reading the last state of a run that has ended.
        let halt = self.system.transitions.len() - 1;
        if let (Requirement::Never(_), End::Failure(_)) = (requirement, &path.end)
            && path.steps.last().is_some_and(|step| step.command == halt)
        {
            loop_start = Some(moves.len());
        }
        let (mut state, mut at) = (self.population.initial.clone(), 0);
        let (end, atoms) = (moves.len(), atoms_of(requirement));
        loop {
            if !atoms.is_empty() && state.control.is_none() {
                let halted = interpreter.is_halted(&state);
                if atoms.iter().any(|&atom| interpreter.holds(&state, halted, atom).is_err()) {
                    return Err(MEANINGLESS.into());
                }
            }
            // A loop must start in a settled state, so it is turned until it does.
            if loop_start == Some(at) && state.control.is_some() {
                if at == end {
                    return Err(STALLS.into());
                }
                moves.push(moves[at]);
                loop_start = Some(at + 1);
            }
            let Some(&next) = moves.get(at) else { return Ok(Trace { moves, loop_start }) };
            at += 1;
            match (interpreter.apply(&state, next), requirement) {
                (Ok(effect), Requirement::Assertions) if effect.failed.is_none() => {
                    state = effect.state
                }
                // One transition may stand for several moves, of which an early one fails.
                (_, Requirement::Assertions) => moves.truncate(at),
                (Ok(effect), _) => state = effect.state,
                (Err(_), _) => return Err(STALLS.into()),
            }
        }
    }
}
