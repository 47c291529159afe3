//! A clocked system as timed automata, so that zones work on it.
//!
//! Each way of a transition becomes edges, and each program counter whose values are written out
//! becomes a process, so that a clock is minded only where it may still be read. Time is counted in a
//! unit that makes all constants whole. What the automata need besides is added as more variables and
//! commands, whose moves leave the state of the system as it is.
//!
//! | file | its job |
//! |---|---|
//! | `pieces` | conditions as unions of convex pieces |
//! | `code` | terms and statements |
//! | `edges` | variables, processes, and the edges of a command |
//! | `delays` | progress conditions and urgency |
//! | `claims` | goals, with fairness |
//! | `back` | a run as steps of the system |
//!
//! Saved evidence is about these automata. So to change what is built is to change its format.
//!
//! Limit: the work is bounded by counts, and does not look at the clock.

mod back;
mod claims;
mod code;
mod delays;
mod edges;
mod pieces;

use hence_logic::fol::{Expr, Exprs, RBig, Sort, Substitution};
use hence_logic::{FileId, Interval, Span};
use hence_model::automata::{self, Automata, Query, Read};
use hence_model::system::{Claim, Command, System, Variable};
use rustc_hash::FxHashMap;

use crate::ways::{Splitter, Translator, Way};
pub use back::Course;

/// How many parts of expressions may be copied, to write out the choices.
const EFFORT: usize = 2_000_000;
const MOST_WAYS: usize = 50_000;
/// The unit of time is at least one in so many.
const FINEST: i64 = 1 << 24;

#[derive(Debug)]
pub struct Raised {
    /// They have a query for each goal of the system.
    pub automata: Automata,
    /// How many of their units make one unit of time.
    scale: i64,
    starts: Vec<Way>,
    steps: Vec<Way>,
    /// By process, location and edge.
    origins: Vec<Vec<Vec<Origin>>>,
}

/// What the first edge of a move stands for.
#[derive(Clone, Copy, Debug)]
enum Origin {
    Start(usize),
    Step(usize),
    Nothing,
}

enum Obstacle {
    /// As a clause.
    Refusal(String),
    /// A constant is whole only if the scale is so many times larger.
    Scale(RBig),
}

type Result<T> = std::result::Result<T, Obstacle>;

fn refuse<T>(why: impl Into<String>) -> Result<T> {
    Err(Obstacle::Refusal(why.into()))
}

struct Raiser<'a> {
    system: &'a System,
    exprs: &'a Exprs,
    starts: &'a [Way],
    steps: &'a [Way],
    scale: i64,
    translator: Translator<'a, Read>,
    automata: Automata,
    origins: Vec<Vec<Vec<Origin>>>,
    /// By process. The last that belongs to the system has one location, for what has no other.
    counters: Vec<Expr>,
    others: usize,
    /// In the order of their numbers.
    clocks: Vec<Expr>,
    stores: FxHashMap<Expr, automata::VariableId>,
    /// For a variable, where its next value can wait.
    scratch: FxHashMap<Expr, automata::VariableId>,
    /// The automata stand in a state of the system.
    started: Expr,
    /// They may have a move where the system has no step.
    stutters: bool,
    /// Of what is being added.
    span: Span,
}

/// Automata with the claims of `goals`, or why there are none. A goal that has no such claim is
/// unsupported. Goals that are [about data](Raised::is_about_data) get the same automata, alone or together.
pub fn raise(system: &System, goals: &[usize]) -> std::result::Result<Raised, String> {
    let clocks = clocks(system)?;
    let mut splitter = Splitter::new(system, EFFORT);
    let mut split = |commands: Vec<(usize, &Command)>, is_start: bool| {
        let mut ways = Vec::new();
        for (index, command) in commands {
            let own = splitter.ways(splitter.draft(index, command, is_start)).ok();
            let own = own.filter(|own| own.iter().all(|it| !it.is_gap));
            let own = own.and_then(|own| decided(&system.exprs, &clocks, own));
            let Some(own) = own.filter(|own| ways.len() + own.len() <= MOST_WAYS) else {
                let name = || format!("`{}` has too many choices", system.transitions[index].name);
                return Err(if is_start {
                    "it has too many initial states".into()
                } else {
                    name()
                });
            };
            ways.extend(own);
        }
        Ok(ways)
    };
    let starts = split(system.starts.iter().enumerate().collect(), true)?;
    if starts.is_empty() {
        return Err("it has no initial state".into());
    }
    let commands = system.transitions.iter().map(|it| &it.command).enumerate();
    let steps = split(commands.filter(|it| system.delay_of(it.0).is_none()).collect(), false)?;
    let mut scale = 1;
    loop {
        match Raiser::new(system, &clocks, &starts, &steps, scale).build(goals) {
            Ok((automata, origins)) => {
                return Ok(Raised { automata, scale, starts, steps, origins });
            }
            Err(Obstacle::Refusal(why)) => return Err(why),
            Err(Obstacle::Scale(factor)) => {
                let finer = i64::try_from((factor * RBig::from(scale)).numerator()).ok();
                scale = finer.filter(|&it| it <= FINEST).ok_or("its constants are too fine")?;
            }
        }
    }
}

impl Raised {
    /// Whether it is a claim of safety that speaks of no clock.
    pub fn is_about_data(system: &System, claim: &Claim) -> bool {
        matches!(claim, Claim::Safe(all) if !all.iter().any(|it| system.varies(it.command.guard)))
    }
}

/// The values of a variable, if automata can store them.
fn range(exprs: &Exprs, variable: &Variable) -> Option<Interval> {
    let [low, high] = [&variable.domain.low, &variable.domain.high]
        .map(|end| i32::try_from(end.as_ref()?).ok().map(i64::from));
    match exprs.sort(variable.symbol) {
        Sort::Bool => Some(Interval::BIT),
        Sort::Bits(width @ ..32) => Some(Interval::unsigned(width)),
        Sort::Int => low.zip(high).filter(|it| it.0 <= it.1).map(|it| Interval::new(it.0, it.1)),
        _ => None,
    }
}

/// The clocks, if all other variables have a range.
fn clocks(system: &System) -> std::result::Result<Vec<Expr>, String> {
    let (exprs, timing) = (&*system.exprs, system.timing.as_ref().ok_or("it has no clocks")?);
    if let Some(&id) = timing.dynamics.continuous.first() {
        return Err(format!("`{}` is continuous", exprs.name(system.variable(id).symbol)));
    }
    let mut clocks = system.flowing();
    clocks.retain(|&it| exprs.sort(it) == Sort::Real);
    let mut data = system.variables.iter().filter(|it| !clocks.contains(&it.symbol));
    match data.find(|it| range(exprs, it).is_none()).map(|it| (it.frozen, exprs.name(it.symbol))) {
        Some((true, name)) => Err(format!("the constant `{name}` is open; `-D` fixes it")),
        Some((false, name)) => Err(format!("`{name}` has no range of at most 32 bits")),
        None if !timing.dynamics.flows.is_empty() => Err("it has a flow".into()),
        None if !timing.is_whole => Err("it does not say linearly when time may pass".into()),
        None => Ok(clocks),
    }
}

/// Splits `ways` until their assignments test no clock. `None` if that makes too many.
fn decided(exprs: &Exprs, clocks: &[Expr], mut pending: Vec<Way>) -> Option<Vec<Way>> {
    let mut ways = Vec::new();
    while let Some(way) = pending.pop() {
        let values = || way.assignments.iter().map(|it| it.1);
        let varying = exprs.dependents(values(), |it| clocks.contains(&it));
        let Some(atom) = exprs.atoms(values()).into_iter().find(|it| varying.contains(it)) else {
            ways.push(way);
            (ways.len() <= MOST_WAYS).then_some(())?;
            continue;
        };
        for sign in [true, false] {
            let mut case = way.clone();
            let mut known = Substitution::new(exprs, [(atom, exprs.bool(sign))]);
            case.assignments.iter_mut().for_each(|it| it.1 = known.apply(it.1));
            case.guard = exprs.and([way.guard, exprs.signed(atom, sign)]);
            pending.extend((case.guard != Expr::FALSE).then_some(case));
        }
    }
    ways.reverse();
    Some(ways)
}

impl<'a> Raiser<'a> {
    fn new(
        system: &'a System,
        clocks: &[Expr],
        starts: &'a [Way],
        steps: &'a [Way],
        scale: i64,
    ) -> Self {
        let exprs = &*system.exprs;
        let names = clocks.iter().map(|&it| exprs.name(it).into()).collect();
        Self {
            system,
            exprs,
            starts,
            steps,
            scale,
            translator: Translator::new(exprs),
            automata: Automata { clocks: names, ..Automata::default() },
            origins: Vec::new(),
            counters: Vec::new(),
            others: 0,
            clocks: clocks.into(),
            stores: FxHashMap::default(),
            scratch: FxHashMap::default(),
            started: Expr::TRUE,
            stutters: false,
            span: Span::new(FileId::new(0), 0..0),
        }
    }

    fn build(mut self, goals: &[usize]) -> Result<(Automata, Vec<Vec<Vec<Origin>>>)> {
        let system = self.system;
        let first_values = self.declare_state();
        self.add_delays(&first_values)?;
        let is_temporal = |&at: &usize| matches!(system.goals[at].claim, Claim::Extended(_));
        let record = self.record_for(goals.iter().any(is_temporal))?;
        for (index, way) in self.steps.iter().enumerate() {
            let transition = &system.transitions[way.command];
            self.span = transition.span.unwrap_or(self.span);
            let (mut guard, mut assignments) = (way.guard, self.assignments(way));
            record.note(self.exprs, transition.task, &mut guard, &mut assignments);
            if !assignments.is_empty() {
                let added = self.add_command(guard, &assignments, Origin::Step(index));
                added.map_err(|it| it.within(&format!("`{}`", transition.name)))?;
            }
        }
        for (index, goal) in system.goals.iter().enumerate() {
            self.span = goal.span.unwrap_or(self.span);
            let claim = match goals.contains(&index).then(|| self.claim(&goal.claim, &record)) {
                Some(Ok(claim)) => claim,
                Some(Err(Obstacle::Refusal(why))) => automata::Claim::Unsupported(why),
                Some(Err(scale)) => return Err(scale),
                None => automata::Claim::Unsupported("it was not asked for".into()),
            };
            self.automata.queries.push(Query {
                name: goal.name.clone(),
                description: goal.description.clone(),
                span: goal.span,
                claim,
                is_negated: false,
                is_built_in: false,
            });
        }
        Ok((Automata { terms: self.translator.terms, ..self.automata }, self.origins))
    }

    /// By symbol.
    fn assignments(&self, way: &Way) -> Vec<(Expr, Expr)> {
        way.assignments.iter().map(|&(id, it)| (self.system.variable(id).symbol, it)).collect()
    }
}

impl Obstacle {
    fn within(self, place: &str) -> Self {
        match self {
            Self::Refusal(why) => Self::Refusal(format!("{place} {why}")),
            scale => scale,
        }
    }
}
