//! The simulation of timed automata. Each move is offered as early and as late as it can be taken.

use hence_logic::Diagnostic;
use hence_model::automata::{self, End, Replay, Rules, Side, Step};

use super::{Choice, MOST_SIMULATED_MOVES, Simulation, pick};
use crate::Property;
use crate::film::Film;
use crate::story::{Action, AutomataView, Binding, Ending, Snapshot, Story, Value};

pub(super) struct Run<'a, 'r> {
    view: AutomataView<'a>,
    replay: Replay<'r>,
    run: automata::Run,
    /// The steps that can follow.
    options: Vec<Step>,
    ending: Outlook,
}

enum Outlook {
    Open,
    Deadlock,
    Fault(automata::Fault),
}

impl<'a, 'r> Run<'a, 'r> {
    pub fn new(view: AutomataView<'a>, rules: &'r Rules<'r>, seed: u64) -> Self {
        let starts = rules.starts().filter_map(|it| Some((Replay::start(rules, &it).ok()?, it)));
        let mut starts = Vec::from_iter(starts.take(1000));
        let (replay, start) =
            starts.swap_remove(pick(&mut fastrand::Rng::with_seed(seed), starts.len()));
        let run = automata::Run { start, steps: Vec::new(), end: End::Stop };
        let mut this = Self { view, replay, run, options: Vec::new(), ending: Outlook::Open };
        this.look_ahead();
        this
    }

    fn look_ahead(&mut self) {
        (self.options, self.ending) = match self.replay.options() {
            Ok(options) if options.is_empty() => (options, Outlook::Deadlock),
            Ok(options) => (options, Outlook::Open),
            Err(fault) => (Vec::new(), Outlook::Fault(fault)),
        };
    }

    /// A move with a run-time error ends the run after its delay.
    fn go(&mut self, choice: usize, is_told: bool) -> Vec<Action<'a>> {
        let (mut step, mut actions) = (self.options.swap_remove(choice), Vec::new());
        let fault = self.replay.fault_of(&step.sides);
        if fault.is_some() {
            step.sides.clear();
        }
        if is_told {
            actions = self.view.play(&mut self.replay, &step, self.run.steps.len() + 1);
        } else {
            self.replay.step(&step).expect("it is an option");
        }
        self.run.steps.push(step);
        match fault {
            Some(fault) => (self.options, self.ending) = (Vec::new(), Outlook::Fault(fault)),
            None => self.look_ahead(),
        }
        actions
    }
}

impl<'a> Simulation<'a> for Run<'a, '_> {
    fn choices(&self) -> Vec<Choice<'a>> {
        let statement = |side: &Side| self.view.statement(&self.replay.interpreter, *side);
        let choice = |step: &Step| Choice {
            statements: step.sides.iter().map(statement).collect(),
            values: vec![Binding {
                name: "delay".into(),
                value: Value::Name(step.delay.to_string().into()),
            }],
        };
        self.options.iter().map(choice).collect()
    }

    fn take(&mut self, choice: usize) -> Result<Option<Vec<Action<'a>>>, Diagnostic> {
        Ok((choice < self.options.len()).then(|| self.go(choice, true)))
    }

    fn undo(&mut self) -> Result<bool, Diagnostic> {
        let undone = self.run.steps.pop().is_some();
        self.replay = Replay::start(self.replay.interpreter.rules(), &self.run.start)
            .expect("it has started");
        self.run.steps.iter().for_each(|step| self.replay.step(step).expect("it was taken"));
        self.look_ahead();
        Ok(undone)
    }

    fn wander(&mut self, seed: u64, steps: usize) -> Result<(), Diagnostic> {
        let mut random = fastrand::Rng::with_seed(seed);
        while self.moves() < steps.min(MOST_SIMULATED_MOVES) && !self.options.is_empty() {
            self.go(pick(&mut random, self.options.len()), false);
        }
        Ok(())
    }

    fn moves(&self) -> usize {
        self.run.steps.len()
    }

    fn snapshot(&self) -> Snapshot<'a> {
        self.view.snapshot(&self.replay)
    }

    fn ending(&self) -> Ending<'a> {
        match &self.ending {
            Outlook::Open => Ending::Unfinished,
            Outlook::Deadlock => {
                let message = "deadlock: no move is possible, now or after a delay".into();
                Ending::Condition { at: None, message }
            }
            Outlook::Fault(fault) => self.view.error(fault.clone()),
        }
    }

    fn film(&self, property: Option<&Property>) -> Film<'a> {
        self.view.film(&self.run, property)
    }

    fn story(&self, most_moves: usize) -> Story<'a> {
        self.view.story(&self.run, most_moves, |_| self.ending())
    }
}
