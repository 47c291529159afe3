//! A run of timed automata, in the user's terms.

use std::collections::BTreeSet;

use hence_formats::one_line;
use hence_logic::fol::RBig;
use hence_logic::{Sources, Span};
use hence_model::automata::{
    Automata, Claim, End, Fault, Interpreter, Process, Query, Replay, Role, Rules, Run, Side, Step,
    VariableId,
};

use super::tell::is_shown;
use super::{
    Action, Binding, Ending, Life, Place, ProcessName, Site, Snapshot, Standing, Statement, Story,
    Stretch, Value,
};

/// The signal of a run follows at most so many of each: processes, variables and clocks.
const MOST_SIGNALS: usize = 16;

/// Automata, and the text that they came from.
#[derive(Clone, Copy)]
pub(crate) struct AutomataView<'a> {
    pub automata: &'a Automata,
    pub sources: &'a Sources,
}

/// Something that has a value in each state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    Location(usize),
    Element(VariableId, usize),
    Clock(u32),
}

fn exactly<'a>(number: &RBig) -> Value<'a> {
    let whole = number.is_int().then(|| i64::try_from(number.numerator()).ok()).flatten();
    whole.map_or_else(|| Value::Name(number.to_string().into()), Value::Number)
}

impl<'a> AutomataView<'a> {
    /// The text at a place, on one line.
    pub fn quote(self, span: Span) -> String {
        let text = one_line(self.sources.text(span));
        text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    }

    fn name(self, process: usize) -> ProcessName<'a> {
        ProcessName::alone(&self.automata.processes[process].name, process)
    }

    pub fn statement(self, state: &Interpreter, side: Side) -> Statement<'a> {
        let process = side.process as usize;
        let location = &self.automata.processes[process].locations[state.position(process)];
        let edge = &location.edges[side.edge as usize];
        Statement {
            process: self.name(process),
            place: Place::of(self.sources, edge.span),
            text: &edge.text,
        }
    }

    fn elements(self) -> impl Iterator<Item = Item> {
        let all = self.automata.variables.iter().enumerate().filter(|it| it.1.role == Role::State);
        all.flat_map(|(id, it)| {
            (0..it.size()).map(move |at| Item::Element(VariableId::new(id), at))
        })
    }

    fn binding(self, replay: &Replay, item: Item) -> Binding<'a> {
        match item {
            Item::Location(at) => {
                let process = &self.automata.processes[at];
                let location = &process.locations[replay.interpreter.position(at)];
                Binding { name: process.name.clone(), value: Value::Name((&location.name).into()) }
            }
            Item::Element(id, at) => {
                let (variable, value) =
                    (self.automata.variable(id), replay.interpreter.element(id, at));
                let value = if variable.is_boolean {
                    Value::Boolean(value != 0)
                } else {
                    Value::Number(value)
                };
                Binding { name: variable.element_name(at), value }
            }
            Item::Clock(clock) => Binding {
                name: self.automata.clocks[clock as usize - 1].clone(),
                value: exactly(&replay.clocks.value(clock)),
            },
        }
    }

    /// Takes a step, and tells what it has changed besides locations.
    fn changes(self, replay: &mut Replay, step: &Step) -> Vec<Item> {
        let mut before = Interpreter::new(replay.interpreter.rules());
        before.load(replay.interpreter.state());
        replay.step(step).expect("the run is one of the automata");
        let differs = |item: &Item| matches!(*item, Item::Element(id, at) if before.element(id, at) != replay.interpreter.element(id, at));
        self.elements()
            .filter(differs)
            .chain(replay.resets.iter().map(|it| Item::Clock(it.clock)))
            .collect()
    }

    /// Takes the step of this `number`.
    pub fn play(self, replay: &mut Replay, step: &Step, number: usize) -> Vec<Action<'a>> {
        let statements =
            Vec::from_iter(step.sides.iter().map(|&it| self.statement(&replay.interpreter, it)));
        let mut changes = self.changes(replay, step);
        let actions = statements.into_iter().rev().map(|statement| {
            let items =
                [Item::Location(statement.process.pid)].into_iter().chain(changes.drain(..));
            Action {
                step: number,
                number,
                time: Some(replay.clocks.now.to_string()),
                delay: None,
                statement,
                message: None,
                choices: Vec::new(),
                changes: items.map(|it| self.binding(replay, it)).collect(),
                started: None,
                ended: false,
                output: String::new(),
            }
        });
        let mut actions = Vec::from_iter(actions);
        actions.reverse();
        actions
    }

    pub fn snapshot(self, replay: &Replay) -> Snapshot<'a> {
        let items = self.elements().chain((1..self.automata.stopwatch()).map(Item::Clock));
        let mut globals = Vec::new();
        let standing = |(at, process): (usize, &'a Process)| {
            let location = &process.locations[replay.interpreter.position(at)];
            Standing {
                process: self.name(at),
                place: Place::of(self.sources, location.span),
                location: Some(&location.name),
                next: location.edges.iter().map(|edge| &*edge.text).collect(),
                valid_end: false,
                locals: Vec::new(),
                is_named: true,
                node: replay.interpreter.position(at),
            }
        };
        let mut processes =
            Vec::from_iter(self.automata.processes.iter().enumerate().map(standing));
        for binding in items.map(|item| self.binding(replay, item)) {
            let owner = binding.name.split_once('.').map(|it| it.0);
            match processes.iter_mut().find(|it| Some(it.process.template) == owner) {
                Some(standing) => standing.locals.push(binding),
                None => globals.push(binding),
            }
        }
        Snapshot { globals, channels: Vec::new(), processes, has_processes: true }
    }

    pub fn error(self, fault: Fault) -> Ending<'a> {
        let at = Site { place: Place::of(self.sources, fault.span), within: Vec::new() };
        Ending::RunTimeError { at: Some(at), message: fault.message.into() }
    }

    pub fn tell(self, query: &Query, run: &Run, most_moves: usize) -> Story<'a> {
        let condition = |message: &str| Ending::Condition { at: None, message: message.into() };
        self.story(run, most_moves, |replay| match (&query.claim, &run.end) {
            (Claim::Faultless, _) => self.error(replay.fault().expect("it is audited")),
            (Claim::NonZeno, _) => Ending::Timelock,
            (Claim::Temporal(..), _) => Ending::Formula,
            _ if replay.interpreter.deadlock().is_ok_and(|it| replay.clocks.is_in(&it)) => {
                condition("the property is false here, in a deadlock")
            }
            _ => condition("the property is false here"),
        })
    }

    pub fn story(
        self,
        run: &Run,
        most_moves: usize,
        ending: impl FnOnce(&mut Replay) -> Ending<'a>,
    ) -> Story<'a> {
        let rules = Rules::new(self.automata);
        let mut replay = Replay::start(&rules, &run.start).expect("the run is one of the automata");
        let steps = run.steps.iter().filter(|step| !step.sides.is_empty()).count();
        let stem = if let End::Loop(stem) = run.end { Some(stem) } else { None };
        let (mut actions, mut number) = (Vec::new(), 0);
        for (index, step) in run.steps.iter().enumerate() {
            number += usize::from(!step.sides.is_empty());
            if is_shown(run.steps.len(), stem, index, most_moves) {
                actions.extend(self.play(&mut replay, step, number));
            } else {
                replay.step(step).expect("the run is one of the automata");
            }
        }
        let (folded, life) = (run.steps.len() > most_moves, |at| Life {
            process: self.name(at),
            start: 0,
            end: None,
        });
        Story {
            steps,
            shortest: false,
            loop_start: stem.or(matches!(run.end, End::Rest).then_some(steps)),
            recurrent_set: None,
            time: Some(replay.clocks.now.to_string()),
            signal: if folded { Vec::new() } else { self.signal(&rules, run) },
            folded,
            constants: Vec::new(),
            initial: Vec::new(),
            actions,
            ending: ending(&mut replay),
            failing_choices: Vec::new(),
            last_state: self.snapshot(&replay),
            scheduling: None,
            lives: (0..self.automata.processes.len()).map(life).collect(),
            passages: Vec::new(),
        }
    }

    /// What the run changes, and the clocks.
    fn followed(self, rules: &Rules, run: &Run) -> Vec<Item> {
        let mut replay = Replay::start(rules, &run.start).expect("the run is one of the automata");
        let mut items = BTreeSet::new();
        for step in &run.steps {
            items.extend(step.sides.iter().map(|side| Item::Location(side.process as usize)));
            items.extend(self.changes(&mut replay, step));
        }
        if self.automata.clocks.len() <= MOST_SIGNALS {
            items.extend((1..self.automata.stopwatch()).map(Item::Clock));
        }
        let items = Vec::from_iter(items);
        let kinds = items.chunk_by(|a, b| std::mem::discriminant(a) == std::mem::discriminant(b));
        kinds.flat_map(|kind| kind.iter().copied().take(MOST_SIGNALS)).collect()
    }

    /// One stretch for each discrete state.
    fn signal(self, rules: &Rules, run: &Run) -> Vec<Stretch<'a>> {
        let (items, mut stretches) = (self.followed(rules, run), Vec::new());
        let mut replay = Replay::start(rules, &run.start).expect("the run is one of the automata");
        let has_moved = run.steps.last().is_none_or(|step| !step.sides.is_empty());
        let last = (has_moved && !matches!(run.end, End::Loop(_)))
            .then_some(Step { delay: RBig::ZERO, sides: Vec::new() });
        for (index, step) in run.steps.iter().chain(&last).enumerate() {
            let from = replay.clocks.now.to_string();
            let values = items.iter().map(|&it| self.binding(&replay, it)).collect();
            replay.delay(&step.delay).expect("the run is one of the automata");
            let running =
                items.iter().filter(|it| matches!(it, Item::Clock(_)) && step.delay != RBig::ZERO);
            stretches.push(Stretch {
                from,
                to: replay.clocks.now.to_string(),
                includes_from: true,
                includes_to: true,
                starts_loop: matches!(run.end, End::Loop(stem) if stem == index),
                values,
                final_values: running.map(|&it| self.binding(&replay, it)).collect(),
            });
            replay.take(&step.sides).expect("the run is one of the automata");
        }
        stretches
    }
}
