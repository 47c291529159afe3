//! Samples the views of an instance, by short random walks from states that had a new view.
//!
//! A lemma is wrong where the samples miss a rare case. So walks start from rare views, and most let
//! one process run for a while, or keep to the Booleans that they have chosen.

use hence_logic::fol::{Expr, Exprs, RBig, Sort, Value};
use hence_logic::{Budget, Stop};
use hence_model::system::{Choice, Command, Failure, State};
use rustc_hash::FxHashMap;

use super::instance::Instance;
use super::viewer::{Reader, Viewer};
use super::views::{Samples, View};
use crate::project::definition;

const STEPS_IN_A_WALK: usize = 24;
const STARTS_TRIED: usize = 64;
/// Sampling ends once this part of its steps in a row has shown nothing new.
const PATIENCE: usize = 8;
/// Of so many origins, a walk takes one that is rare in so many features.
const CANDIDATES: usize = 64;
const CRITERIA: usize = 6;
/// A walk has one of these chances, in 16, to keep to its process and to its Booleans at each step.
const LOYALTIES: [u8; 3] = [8, 13, 15];

pub(super) struct Walker<'a> {
    /// The guard of each transition, and last the condition that there is a failure.
    guards: Reader<'a>,
    starts: Vec<Move<'a>>,
    transitions: Vec<Move<'a>>,
    /// The index with which each transition is taken, if any.
    actors: Vec<Option<Expr>>,
    variables: usize,
    /// States with the view that each was the first to have.
    origins: Vec<(State, View)>,
    dice: Dice<'a>,
}

/// A command, with what reads its values and last whether it can be taken.
struct Move<'a>(Command, Reader<'a>);

struct Dice<'a> {
    exprs: &'a Exprs,
    random: fastrand::Rng,
    loyalty: u8,
    /// The values that Boolean choices last had in a step.
    habits: FxHashMap<Expr, Value>,
}

/// A walk has come to a state with a failure.
pub(super) struct Failed;

impl<'a> Walker<'a> {
    pub fn new(exprs: &'a Exprs, instance: &Instance, failures: &[Failure]) -> Self {
        let system = &instance.system;
        let compiled = |command: &Command| {
            let command = &with_reals_solved(exprs, command);
            let roots = command.assignments.iter().map(|it| it.1).chain([system.allows(command)]);
            let choices = command.choices.iter().map(|it| it.symbol);
            let symbols = system.symbols().into_iter().chain(choices);
            Move(command.clone(), Reader::new(exprs, &Vec::from_iter(roots), symbols))
        };
        let all = system.transitions.iter().map(|it| &it.command).zip(instance.actors());
        let (commands, actors): (Vec<&Command>, _) = all.filter(|it| !it.0.is_idle()).unzip();
        let fails = exprs.or(failures.iter().map(|it| system.allows(&it.command)));
        let guards = Vec::from_iter(commands.iter().map(|it| it.guard).chain([fails]));
        let random = fastrand::Rng::with_seed(0);
        Self {
            guards: Reader::new(exprs, &guards, system.symbols().into_iter()),
            starts: system.starts.iter().map(compiled).collect(),
            transitions: commands.into_iter().map(compiled).collect(),
            actors,
            variables: system.variables.len(),
            origins: Vec::new(),
            dice: Dice { exprs, random, loyalty: 0, habits: FxHashMap::default() },
        }
    }

    /// Some initial states, if any is easy to hit on.
    pub fn starts(&mut self) -> Vec<State> {
        let (blank, mut states) = (vec![None; self.variables], Vec::new());
        for start in &mut self.starts {
            states.extend((0..STARTS_TRIED).filter_map(|_| self.dice.take(start, &blank)));
        }
        states.sort();
        states.dedup();
        states
    }

    /// Adds the views of `states`, and of those that up to so many steps lead to. Half of the walks go
    /// on from what earlier calls have found.
    pub fn explore(
        &mut self,
        states: Vec<State>,
        steps: usize,
        viewer: &mut Viewer,
        samples: &mut Samples,
        budget: &Budget,
    ) -> Result<Result<(), Failed>, Stop> {
        let earlier = self.origins.len();
        for state in states {
            let views = viewer.views(&state);
            self.origins.push((state, samples.add(&views).unwrap_or(views[0])));
        }
        let (mut taken, mut last_find) = (0, 0);
        while earlier < self.origins.len() && taken < steps && taken - last_find < steps / PATIENCE
        {
            budget.poll()?;
            let least = if self.dice.random.bool() { earlier } else { 0 };
            let (mut state, mut actor) = (self.origin(least, viewer.features()), None);
            self.dice.loyalty = LOYALTIES[self.dice.random.usize(..LOYALTIES.len())];
            for _ in 0..STEPS_IN_A_WALK {
                taken += 1;
                let mut guards = self.guards.read(&state, &[]);
                if guards.pop() == Some(Some(true.into())) {
                    return Ok(Err(Failed));
                }
                let Some(next) = self.step(&state, &guards, &mut actor) else { break };
                state = next;
                if let Some(view) = samples.add(&viewer.views(&state)) {
                    self.origins.push((state.clone(), view));
                    last_find = taken;
                }
            }
        }
        Ok(Ok(()))
    }

    /// One after the first so many. Each value of a feature is as likely, however few have it.
    fn origin(&mut self, least: usize, features: usize) -> State {
        let (origins, random) = (&self.origins, &mut self.dice.random);
        let mut candidates =
            Vec::from_iter((0..CANDIDATES).map(|_| &origins[random.usize(least..origins.len())]));
        for _ in 0..CRITERIA.min(features) {
            let feature = random.usize(..features);
            let mut values = Vec::from_iter(candidates.iter().map(|it| it.1.get(feature)));
            values.sort_unstable();
            values.dedup();
            let value = random.choice(values);
            candidates.retain(|it| Some(it.1.get(feature)) == value);
        }
        candidates[0].0.clone()
    }

    /// To another state. `actor` is that of the last step.
    fn step(
        &mut self,
        state: &State,
        guards: &[Option<Value>],
        actor: &mut Option<Expr>,
    ) -> Option<State> {
        let mut open =
            Vec::from_iter((0..guards.len()).filter(|&at| guards[at] != Some(false.into())));
        self.dice.random.shuffle(&mut open);
        if self.dice.is_loyal() {
            open.sort_by_key(|&at| self.actors[at] != *actor);
        }
        // Other choices may do better.
        open.iter().chain(&open).find_map(|&at| {
            let next = self.dice.take(&mut self.transitions[at], state).filter(|it| it != state)?;
            *actor = self.actors[at];
            Some(next)
        })
    }
}

/// No throw of the dice would meet an equation between reals, such as those for the clocks in a tick.
fn with_reals_solved(exprs: &Exprs, command: &Command) -> Command {
    (0..command.choices.len()).rfold(command.clone(), |command, at| {
        let (choice, parts) = (command.choices[at].symbol, exprs.conjuncts(command.guard));
        let mut terms = parts.into_iter().filter_map(|it| definition(exprs, it, choice));
        match (exprs.sort(choice) == Sort::Real).then(|| terms.next()).flatten() {
            Some(term) => command.with_chosen(exprs, at, &[term]),
            None => command,
        }
    })
}

impl Dice<'_> {
    fn is_loyal(&mut self) -> bool {
        self.random.u8(..16) < self.loyalty
    }

    fn take(&mut self, Move(command, reader): &mut Move, state: &State) -> Option<State> {
        let choices = Vec::from_iter(command.choices.iter().map(|it| self.pick(it, state)));
        let mut values = reader.read(state, &choices);
        if values.pop()? != Some(true.into()) {
            return None;
        }
        for (choice, value) in command.choices.iter().zip(choices) {
            self.habits
                .extend(value.filter(|it| it.as_bool().is_some()).map(|it| (choice.symbol, it)));
        }
        let mut next = state.clone();
        command.assignments.iter().zip(values).for_each(|((id, _), it)| next[id.index()] = it);
        Some(next)
    }

    /// A number without bounds is small, or close to one that the state has.
    fn pick(&mut self, Choice { symbol, domain }: &Choice, state: &State) -> Option<Value> {
        let habit = self.habits.get(symbol).cloned().filter(|_| self.is_loyal());
        let [low, high] = [&domain.low, &domain.high].map(|end| i64::try_from(end.as_ref()?).ok());
        let random = &mut self.random;
        Some(match (self.exprs.sort(*symbol), low, high) {
            (Sort::Bool, ..) => habit.unwrap_or_else(|| random.bool().into()),
            (Sort::Bits(width), ..) => Value::number(random.u64(..1 << width.min(8))),
            (Sort::Compound(_), ..) => return None,
            (Sort::Real, ..) if random.bool() => {
                Value::number(RBig::from(random.u8(1..=4)) / RBig::from(2))
            }
            (_, Some(low), Some(high)) => Value::number(random.i64(low..=high.max(low))),
            _ => {
                let near =
                    random.choice(state).and_then(|it| Some(it.as_ref()?.as_number()?.floor()));
                Value::number(near.unwrap_or(low.or(high).unwrap_or(0).into()) + random.i8(-1..=3))
            }
        })
    }
}
