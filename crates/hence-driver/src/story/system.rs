//! A path of a transition system, as a story.

use std::collections::HashSet;

use hence_audit::system::AuditedPath;
use hence_formats::write;
use hence_logic::fol::{self, Expr, RBig};
use hence_logic::{Sources, Span};
use hence_model::system::{
    Attempt, Claim, Command, Domain, End, Failure, FailureKind, Location, Replayer, State, Step,
    System, Transition,
};

use super::ending::site;
use super::signal::Signal;
use super::tell::is_shown;
use super::{
    Action, Binding, Ending, Life, Place, ProcessName, Snapshot, Standing, Statement, Story, Value,
};

/// A system, and the text that it came from.
#[derive(Clone, Copy)]
pub(crate) struct SystemView<'a> {
    pub system: &'a System,
    pub sources: &'a Sources,
}

impl<'a> SystemView<'a> {
    pub fn tell(self, claim: &Claim, audited: &AuditedPath, most_moves: usize) -> Story<'a> {
        let path = audited.path();
        let (ending, loop_start) = match (claim, &path.end) {
            (Claim::Safe(failures), End::Failure(step)) => {
                (self.ending(&failures[step.command]), None)
            }
            (_, End::Timelock(_)) => (Ending::Timelock, None),
            (_, end) => (Ending::Formula, end.stem()),
        };
        let solved = |step, variable| audited.solved(step, variable).cloned();
        let (mut story, state) =
            self.replay(&path.start, &path.steps, loop_start, most_moves, solved);
        if let (Claim::Safe(failures), End::Failure(step)) = (claim, &path.end) {
            let command = &failures[step.command].command;
            story.failing_choices = self.choices(command, step, &state);
        }
        if let End::Recurrence(recurrence) = &path.end {
            story.recurrent_set = Some(self.about_the_model(&recurrence.set));
        }
        Story { ending, ..story }
    }

    /// Those of `conditions` that mention only the user's variables.
    fn about_the_model(self, conditions: &[Expr]) -> Vec<String> {
        let own = self.system.variables.iter().filter(|it| !it.is_monitor && !it.is_record);
        let own: HashSet<Expr> = own.map(|variable| variable.symbol).collect();
        let is_plain =
            |&it: &Expr| self.system.exprs.free_variables([it]).iter().all(|it| own.contains(it));
        write::show_all(self.system, &Vec::from_iter(conditions.iter().copied().filter(is_plain)))
    }

    /// The state after the start, and after each step. `solved` knows some of the values that the
    /// interpreter cannot work out, by step and variable.
    pub fn states<'p, S: Fn(usize, usize) -> Option<fol::Value>>(
        self,
        start: &'p Step,
        steps: &'p [Step],
        solved: S,
    ) -> impl Iterator<Item = State> + use<'a, 'p, S> {
        let system = self.system;
        let (mut replayer, mut state) = (Replayer::new(system), system.no_state());
        let later = steps.iter().map(|step| (&system.transitions[step.command].command, step));
        let all = [(&system.starts[start.command], start)].into_iter().chain(later);
        all.enumerate().map(move |(number, (command, step))| {
            let (Attempt::Taken(mut next) | Attempt::Undecided(mut next)) =
                replayer.attempt(&state, command, &step.choices)
            else {
                panic!("step {number} of an audited path is not possible");
            };
            for &(id, _) in &command.assignments {
                next[id.index()] = next[id.index()].take().or_else(|| solved(number, id.index()));
            }
            state.clone_from(&next);
            next
        })
    }

    /// How many of `steps` are moves of a story. The step into an interval changes nothing of the model.
    pub fn told(self, steps: &[Step]) -> usize {
        let entry = self.system.timeline.as_ref().and_then(|it| it.entry);
        steps.iter().filter(|it| entry != Some(it.command)).count()
    }

    /// What the steps alone can tell, and the state that they lead to.
    pub fn replay(
        self,
        start: &Step,
        steps: &[Step],
        loop_start: Option<usize>,
        most_moves: usize,
        solved: impl Fn(usize, usize) -> Option<fol::Value>,
    ) -> (Story<'a>, State) {
        let system = self.system;
        let mut states = self.states(start, steps, solved);
        let mut state = states.next().expect("a path has a start");
        let constants = self.bindings(&state, |index| system.variables[index].frozen);
        let initial = self.snapshot(&state).globals;
        let is_told = |step: &Step| self.told(std::slice::from_ref(step)) == 1;
        let (length, loop_start) =
            (self.told(steps), loop_start.map(|stem| self.told(&steps[..stem])));
        let (mut actions, mut signal) = (Vec::new(), Signal::new(self));
        let time = |signal: &Signal| system.timing.as_ref().map(|_| signal.now());
        for (index, (step, next)) in steps.iter().zip(states).filter(|it| is_told(it.0)).enumerate()
        {
            signal.follow(&state, step, &next, loop_start == Some(index));
            if is_shown(length, loop_start, index, most_moves) {
                let action = self.action(index + 1, step, &state, &next);
                actions.push(Action { time: time(&signal), ..action });
            }
            state = next;
        }
        let mut lanes: Vec<ProcessName> =
            (0..system.processes.len()).map(|pid| self.process(pid)).collect();
        lanes.extend(self.members(&state).into_iter().map(|member| member.0));
        lanes.extend(actions.iter().map(|action| action.statement.process));
        lanes.sort_by_key(|lane| lane.pid);
        lanes.dedup_by_key(|lane| lane.pid);
        let story = Story {
            steps: length,
            shortest: false,
            loop_start,
            recurrent_set: None,
            time: time(&signal),
            signal: signal.finish(loop_start.is_none().then_some(&state)),
            folded: length > most_moves,
            constants,
            initial,
            actions,
            ending: Ending::Unfinished,
            failing_choices: Vec::new(),
            last_state: self.snapshot(&state),
            scheduling: None,
            lives: lanes.into_iter().map(|process| Life { process, start: 0, end: None }).collect(),
            passages: Vec::new(),
        };
        (story, state)
    }

    pub fn action(self, number: usize, step: &Step, before: &State, after: &State) -> Action<'a> {
        let command = &self.system.transitions[step.command].command;
        let is_assigned = |index| command.assignments.iter().any(|(id, _)| id.index() == index);
        let is_changed = |index| {
            !self.is_counter(index, after)
                && (before[index] != after[index] || after[index].is_none() && is_assigned(index))
        };
        let changes = self.news(Some(before), after, is_changed);
        let delay = self.delay(step).map(RBig::to_string);
        let mut choices =
            if delay.is_some() { Vec::new() } else { self.choices(command, step, after) };
        let mut statement = self.statement(step.command, before);
        if let Some((process, index)) = self.member_in(step, before) {
            let name = self.system.exprs.name(command.choices[index].symbol);
            if let Some(at) = choices.iter().position(|it| it.name == name) {
                choices.remove(at);
            }
            statement.process = process;
        }
        Action {
            step: number,
            number,
            time: None,
            delay,
            statement,
            message: None,
            choices,
            changes,
            started: None,
            ended: false,
            output: String::new(),
        }
    }

    /// A transition that belongs to no process stands for itself, with a number after theirs.
    fn statement(self, index: usize, state: &State) -> Statement<'a> {
        let System { transitions, processes, .. } = self.system;
        let Transition { name, text, span, actors, .. } = &transitions[index];
        let process = match actors.first() {
            Some(&(process, _)) => self.process(process),
            None => {
                let first = transitions.iter().position(|other| other.name == *name);
                let taken = processes.len() + self.members(state).len();
                ProcessName::alone(name, taken + first.unwrap_or(index))
            }
        };
        Statement { process, place: self.place(*span), text }
    }

    pub fn ending(self, failure: &Failure) -> Ending<'a> {
        let (at, message) =
            (failure.span.map(|it| site(self.sources, it)), failure.message.clone());
        match (failure.kind, at) {
            (FailureKind::Assertion, Some(at)) => Ending::Assertion { at },
            (FailureKind::Fault, at) => Ending::RunTimeError { at, message },
            (FailureKind::Deadlock, _) => Ending::Deadlock,
            (FailureKind::Condition | FailureKind::Assertion, at) => {
                Ending::Condition { at, message }
            }
        }
    }

    pub fn snapshot(self, state: &State) -> Snapshot<'a> {
        let system = self.system;
        let standings = system.processes.iter().enumerate().filter_map(|(pid, process)| {
            let counter = state[process.counter.index()].as_ref()?.as_number()?;
            let location = usize::try_from(counter.numerator()).ok()?;
            let leaving =
                system.transitions.iter().filter(|it| it.actors.contains(&(pid, location)));
            Some(self.standing(
                self.process(pid),
                (location, process.locations.get(location)?),
                leaving,
            ))
        });
        let processes = Vec::from_iter(standings.chain(self.standings_of_members(state)));
        Snapshot {
            globals: self
                .bindings(state, |at| !system.variables[at].frozen && !self.is_counter(at, state)),
            channels: Vec::new(),
            has_processes: !system.processes.is_empty() || !processes.is_empty(),
            processes,
        }
    }

    pub(super) fn standing(
        self,
        process: ProcessName<'a>,
        (node, location): (usize, &'a Location),
        leaving: impl Iterator<Item = &'a Transition>,
    ) -> Standing<'a> {
        let mut next: Vec<&str> = leaving.map(|it| it.text.as_str()).collect();
        next.dedup();
        Standing {
            process,
            place: self.place(location.span),
            location: Some(&location.name),
            is_named: false,
            node,
            valid_end: next.is_empty(),
            next,
            locals: Vec::new(),
        }
    }

    /// Those that the new values of the variables do not show anyway.
    pub fn choices(self, command: &Command, step: &Step, after: &State) -> Vec<Binding<'a>> {
        let shown = command.assignments.iter().filter(|&&(id, _)| {
            let variable = self.system.variable(id);
            variable.is_monitor || after[id.index()].is_some() && !variable.is_record
        });
        let stored: HashSet<Expr> = shown.map(|&(_, value)| value).collect();
        let pairs = command.choices.iter().zip(&step.choices);
        let shown = pairs.filter(|(choice, _)| !stored.contains(&choice.symbol));
        shown.map(|(choice, value)| self.binding(choice.symbol, &choice.domain, value)).collect()
    }

    fn process(self, pid: usize) -> ProcessName<'a> {
        ProcessName::alone(&self.system.processes[pid].name, pid)
    }

    pub(super) fn is_counter(self, variable: usize, state: &State) -> bool {
        self.system.processes.iter().any(|process| process.counter.index() == variable)
            || self.elements(variable, state).is_some_and(|it| !it.0.locations.is_empty())
    }

    /// What has no place of its own, such as idling, has line 0.
    fn place(self, span: Option<Span>) -> Place<'a> {
        span.map_or(Place { file: "", line: 0 }, |span| Place::of(self.sources, span))
    }

    pub(super) fn bindings(
        self,
        state: &State,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<Binding<'a>> {
        self.news(None, state, wanted)
    }

    /// The same, less the elements of open maps that were so `before`.
    fn news(
        self,
        before: Option<&State>,
        state: &State,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<Binding<'a>> {
        let mut bindings = Vec::new();
        let variables = self.system.variables.iter().enumerate();
        for (at, variable) in
            variables.filter(|(at, it)| !it.is_record && !it.is_monitor && wanted(*at))
        {
            let Some((ty, elements)) = self.elements(at, state) else {
                bindings.push(self.binding(variable.symbol, &variable.domain, &state[at]));
                continue;
            };
            let old = before.and_then(|it| self.elements(at, it)).map_or(Vec::new(), |it| it.1);
            let new = elements.iter().enumerate().filter(|&(place, it)| old.get(place) != Some(it));
            bindings.extend(new.map(|(_, (keys, value))| {
                let whole = self.binding(variable.symbol, &ty.domain, value);
                Binding { name: ty.element_name(&whole.name, keys), ..whole }
            }));
        }
        bindings
    }

    fn binding(self, symbol: Expr, domain: &Domain, value: &Option<fol::Value>) -> Binding<'a> {
        let exprs = &self.system.exprs;
        let keys = vec![exprs.int(0); self.system.open_type(symbol).map_or(0, |it| it.keys.len())];
        let is_plain =
            exprs.sort(exprs.select(symbol, &keys)).is_numeric() && domain.members.is_empty();
        let whole =
            value.as_ref().and_then(fol::Value::as_number).filter(|it| is_plain && it.is_int());
        let value = match (value, whole.and_then(|it| it.numerator().try_into().ok())) {
            (None, _) => Value::Name("?".into()),
            (_, Some(number)) => Value::Number(number),
            (Some(fol::Value::Bool(truth)), _) => Value::Boolean(*truth),
            (Some(value), _) => Value::Name(write::show_value(self.system, symbol, value).into()),
        };
        Binding { name: exprs.name(symbol).into(), value }
    }
}
