//! A program as a transition system.
//!
//! The program is flattened for a guess at its [`Population`]. Each cell that changes becomes a
//! variable, each process gets a counter, and each path through a step becomes one transition. A step
//! with a loop or with many paths is [cut](cuts) into several, and the variable `control` keeps the
//! other processes out meanwhile. Where no transition can be taken, `halt` repeats the state.
//!
//! Starting a process that the guess does not cover violates every goal, so a proof does not rest
//! on the guess. [`Lowered::widen`] then makes a better one.
//!
//! The [observers] of never claims and automata, and [fairness], add variables and choices. So a
//! system has them only if its [`Focus`] asks for them.
//!
//! Limits: a never claim, and any formula but `always p`, is also violated by a step that was cut and
//! may never be completed.

mod back;
mod cuts;
mod fairness;
mod goals;
mod numbers;
mod observers;
mod scene;
mod steps;
mod timed;
mod variables;

use hence_logic::Term;
use hence_logic::fol::Expr;
use hence_model::system::{Claim, Command, Goal, System, Transition};
use hence_model::{Budget, Fairness, Interpreter, Move, Program, Query, Requirement};

use crate::flatten::flatten_with;
use crate::network::{Network, Watcher};
use crate::{Error, Population, optimise};
use goals::{Facts, atoms_of};
use observers::Stage;
use scene::Scene;
use steps::{Follower, Mishap, Steps};
pub use timed::{LoweredAutomata, lower_automata};
use variables::Variables;

/// An array that is indexed by a variable costs its length at each use.
const MOST_CELLS: usize = 20_000;

/// How many more random walks look for processes, at first and once one was missing.
const WALKS: usize = 4;

const OUTGROWN: &str = "the model starts a process for which its transition system has no place";

/// What a system is to have beyond the steps of its program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Focus {
    /// The properties that get their observers. Other never claims and automata are unsupported.
    pub observed: Vec<usize>,
    pub fairness: Option<Fairness>,
    /// Even the elements of arrays that never change get variables.
    pub names_all: bool,
}

/// A system that behaves as a program does, and the way back.
pub struct Lowered {
    /// Has one goal for each property of the program, in order.
    pub system: System,
    /// False between the transitions of a step that takes several, where the program has no state.
    /// Its own goals allow for that.
    pub settled: Expr,
    pub focus: Focus,
    population: Population,
    /// By transition.
    moves: Vec<Vec<Move>>,
    /// By goal, and then in the order of its failures.
    mishaps: Vec<Vec<Mishap>>,
}

/// The program must have an initial state.
pub fn lower(program: &Program, budget: &Budget) -> Result<Lowered, Error> {
    let initial = Interpreter::new(program).initial().expect("the program has an initial state");
    let mut population = Population::guess(program, initial);
    // To learn of a missing process costs a solver much more than it costs a search.
    for _ in 0..WALKS {
        budget.poll()?;
        population.learn(program, &[], 1);
    }
    lower_for(program, population, Focus::default(), budget)
}

impl Lowered {
    /// As much of an observer and of `fairness` as these goals need.
    pub fn focus_for(
        &self,
        program: &Program,
        goals: &[usize],
        fairness: Option<Fairness>,
    ) -> Focus {
        let is_observed = |&goal: &usize| {
            let requirement = &program.properties[goal].requirement;
            matches!(requirement, Requirement::Never(_) | Requirement::Automaton(_))
        };
        let is_live = |&goal: &usize| !matches!(self.system.goals[goal].claim, Claim::Safe(_));
        let observed = goals.iter().copied().filter(is_observed).collect();
        Focus {
            observed,
            fairness: fairness.filter(|_| goals.iter().any(is_live)),
            names_all: false,
        }
    }

    /// The system for the same processes and another focus.
    pub fn refocus(&self, program: &Program, focus: Focus, budget: &Budget) -> Result<Self, Error> {
        lower_for(program, self.population.clone(), focus, budget)
    }
}

fn lower_for(
    program: &Program,
    population: Population,
    focus: Focus,
    budget: &Budget,
) -> Result<Lowered, Error> {
    let atoms = Vec::from_iter(program.properties.iter().flat_map(|it| atoms_of(&it.requirement)));
    let (mut network, images) = flatten_with(program, &population, None, &atoms, budget)?;
    if network.cells.len() > MOST_CELLS {
        return Err(Error::TooLarge("more than 20,000 values in a state"));
    }
    optimise::fuse(&mut network);
    let (network, cuts) = (&network, &cuts::cuts(&network));
    let mut system = System::default();
    let variables = &Variables::declare(&mut system, program, network, cuts.contains(&true));
    let exprs = &system.exprs.clone();

    let mut plain = Scene::new(exprs, network, variables);
    let (settled, timeout) = (plain.has_control(None), nobody_is_ready(&mut plain, network)?);
    let mut scene = plain.with(timeout, Expr::FALSE);
    let follower = Follower {
        system: &system,
        program,
        network,
        variables,
        cuts,
        budget,
        steps: Steps::default(),
    };
    let Steps { mut transitions, mut moves, mut shares, mishaps, .. } =
        follower.follow_all(&mut scene)?;

    let stuck = exprs.and(transitions.iter().map(|it| exprs.not(it.command.guard)));
    transitions.push(Transition {
        name: "halt".into(),
        text: String::new(),
        span: None,
        command: Command::guarded(stuck),
        actors: Vec::new(),
        task: None,
    });
    moves.push(Vec::new());
    shares.push(Default::default());
    system.transitions = transitions;

    let judge = network.slots[network.watcher(Watcher::Judge)].initial;
    let still = nobody_is_ready(&mut plain.with(Expr::TRUE, Expr::FALSE), network)?;
    let deadlock = exprs.and([timeout, still, exprs.or(plain.enabled(judge)?)]);
    let covered =
        mishaps.iter().filter(|it| it.is_outgrown).map(|it| exprs.not(it.failure.command.guard));
    let halted = exprs.and(covered.chain([stuck]));
    let mut watched = plain.with(timeout, halted);
    let image = |(atom, [value, defined]): (Term, [Term; 2])| {
        Ok((atom, [watched.condition(value)?, watched.condition(defined)?]))
    };
    let atoms = atoms.into_iter().zip(images).map(image).collect::<Result<_, Error>>()?;
    let asks_halted = &|atoms: &[Term]| {
        let mut asks = false;
        program.terms.visit_symbols(atoms.to_vec(), |query, _| asks |= *query == Query::Halted);
        asks
    };
    let facts = Facts { exprs, settled, deadlock, atoms, asks_halted, mishaps: &mishaps };
    let (atoms, mut mishaps) = (&facts.atoms, Vec::new());
    let stage = Stage {
        program,
        population: &population,
        variables,
        settled,
        timeout,
        halted,
        atoms,
        budget,
    };
    if focus.names_all {
        variables.name_constants(&mut system, program, network);
    }
    for (index, property) in program.properties.iter().enumerate() {
        let observer = match (&property.requirement, focus.observed.contains(&index)) {
            (&Requirement::Never(template), true) => stage.never(&mut system, template)?,
            (Requirement::Automaton(automaton), true) => stage.automaton(&mut system, automaton)?,
            _ => Err("a never claim or an automaton"),
        };
        let (claim, own) = facts.claim(property, observer);
        let (name, description) = (property.name.clone(), property.description.clone());
        system.goals.push(Goal { name, description, span: property.span, claim });
        mishaps.push(own);
    }
    if let Some(fairness) = focus.fairness {
        fairness::impose(&mut system, network, &shares, settled, fairness);
    }
    Ok(Lowered { system, settled, focus, population, moves, mishaps })
}

fn nobody_is_ready(scene: &mut Scene, network: &Network) -> Result<Expr, Error> {
    let exprs = scene.exprs;
    let blocked = (0..network.processes()).map(|slot| Ok(exprs.not(scene.is_ready(slot, true)?)));
    Ok(exprs.and(blocked.collect::<Result<Vec<_>, Error>>()?))
}
