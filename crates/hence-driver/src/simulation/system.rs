//! The simulation of a transition system whose steps have few choices and need no solver.

use hence_logic::Diagnostic;
use hence_logic::fol::{IBig, Sort};
use hence_model::system::{Claim, Command, Failure, FailureKind, State, Step, System};

use super::{Choice, MOST_SIMULATED_MOVES, Simulation, pick};
use crate::story::{Action, Ending, Snapshot, Story, SystemView};

const MOST_WAYS: usize = 1 << 14;

/// An integer without bounds starts as one of this many small values.
const SMALL_VALUES: i64 = 8;

pub(super) struct Run<'a> {
    view: SystemView<'a>,
    start: Step,
    steps: Vec<Step>,
    /// One more than the steps.
    states: Vec<State>,
    failure: Option<&'a Failure>,
    enabled: Vec<(Step, State)>,
}

/// Each way to take each of `commands`, whose names are for a refusal.
pub(crate) fn ways<'a>(
    system: &System,
    state: &State,
    commands: impl Iterator<Item = (&'a str, &'a Command)>,
) -> Result<Vec<(Step, State)>, Diagnostic> {
    let mut all = Vec::new();
    for (command, (name, each)) in commands.enumerate() {
        let ways = system.successors(state, each, MOST_WAYS).ok_or_else(|| {
            Diagnostic::unlocated(format!("cannot list the ways to take `{name}`"))
                .with_help(format!("there are more than {MOST_WAYS}, or they take a solver"))
        })?;
        all.extend(ways.into_iter().map(|(choices, next)| (Step { command, choices }, next)));
    }
    Ok(all)
}

/// The steps from `state`, other than idling.
pub(crate) fn moves(system: &System, state: &State) -> Result<Vec<(Step, State)>, Diagnostic> {
    let commands = system.transitions.iter().map(|each| (each.name.as_str(), &each.command));
    let mut moves = ways(system, state, commands)?;
    let is_idling = |step: &Step| {
        let transition = &system.transitions[step.command];
        transition.command.is_idle() && transition.actors.is_empty()
    };
    moves.retain(|(step, _)| !is_idling(step));
    Ok(moves)
}

/// An assertion that fails, a run-time error or a deadlock.
pub(crate) fn failure<'a>(
    system: &'a System,
    state: &State,
) -> Result<Option<&'a Failure>, Diagnostic> {
    for goal in &system.goals {
        let Claim::Safe(failures) = &goal.claim else { continue };
        for failure in failures.iter().filter(|failure| failure.kind != FailureKind::Condition) {
            if !ways(system, state, [(goal.name.as_str(), &failure.command)].into_iter())?
                .is_empty()
            {
                return Ok(Some(failure));
            }
        }
    }
    Ok(None)
}

impl<'a> Run<'a> {
    pub fn new(view: SystemView<'a>, seed: u64) -> Result<Self, Diagnostic> {
        let system = view.system;
        let starts: Vec<Command> = system.starts.iter().map(|it| narrowed(system, it)).collect();
        let mut starts = ways(system, &system.no_state(), starts.iter().map(|it| ("init", it)))?;
        if starts.is_empty() {
            return Err(Diagnostic::unlocated("found no initial state with small values"));
        }
        let chosen = pick(&mut fastrand::Rng::with_seed(seed), starts.len());
        let (start, state) = starts.swap_remove(chosen);
        let (steps, failure, enabled) = Default::default();
        let mut run = Self { view, start, steps, states: vec![state], failure, enabled };
        run.look_around()?;
        Ok(run)
    }

    fn state(&self) -> &State {
        &self.states[self.steps.len()]
    }

    fn look_around(&mut self) -> Result<(), Diagnostic> {
        self.failure = failure(self.view.system, self.state())?;
        self.enabled = match self.failure {
            Some(_) => Vec::new(),
            None => moves(self.view.system, self.state())?,
        };
        Ok(())
    }

    fn advance(&mut self, choice: usize) -> Result<(), Diagnostic> {
        let (step, state) = self.enabled.swap_remove(choice);
        self.steps.push(step);
        self.states.push(state);
        self.look_around()
    }

    fn action(&self, (step, next): &(Step, State)) -> Action<'a> {
        self.view.action(self.steps.len() + 1, step, self.state(), next)
    }
}

fn narrowed(system: &System, start: &Command) -> Command {
    let mut start = start.clone();
    for choice in start.choices.iter_mut().filter(|it| system.exprs.sort(it.symbol) == Sort::Int) {
        let domain = &mut choice.domain;
        let top = domain.high.clone().map(|high| high - SMALL_VALUES);
        let low = domain.low.get_or_insert(top.unwrap_or(IBig::from(-SMALL_VALUES / 2))).clone();
        domain.high.get_or_insert(low + SMALL_VALUES);
    }
    start
}

impl<'a> Simulation<'a> for Run<'a> {
    fn choices(&self) -> Vec<Choice<'a>> {
        let choice = |way: &(Step, State)| {
            let Action { statement, mut choices, changes, .. } = self.action(way);
            if !way.0.choices.is_empty() {
                choices.extend(changes);
            }
            Choice { statements: vec![statement], values: choices }
        };
        self.enabled.iter().map(choice).collect()
    }

    fn take(&mut self, choice: usize) -> Result<Option<Vec<Action<'a>>>, Diagnostic> {
        let Some(way) = self.enabled.get(choice) else { return Ok(None) };
        let action = self.action(way);
        self.advance(choice)?;
        Ok(Some(vec![action]))
    }

    fn undo(&mut self) -> Result<bool, Diagnostic> {
        let undone = self.steps.pop().is_some();
        self.states.truncate(self.steps.len() + 1);
        self.look_around()?;
        Ok(undone)
    }

    fn wander(&mut self, seed: u64, steps: usize) -> Result<(), Diagnostic> {
        let mut random = fastrand::Rng::with_seed(seed);
        while self.moves() < steps.min(MOST_SIMULATED_MOVES) && !self.enabled.is_empty() {
            self.advance(pick(&mut random, self.enabled.len()))?;
        }
        Ok(())
    }

    fn moves(&self) -> usize {
        self.steps.len()
    }

    fn snapshot(&self) -> Snapshot<'a> {
        self.view.snapshot(self.state())
    }

    fn ending(&self) -> Ending<'a> {
        match self.failure {
            Some(failure) => self.view.ending(failure),
            None if self.enabled.is_empty() => Ending::AtRest,
            None => Ending::Unfinished,
        }
    }

    fn story(&self, most_moves: usize) -> Story<'a> {
        let (story, _) = self.view.replay(&self.start, &self.steps, None, most_moves, |_, _| None);
        Story { ending: self.ending(), ..story }
    }
}
