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
//! Limits: no fairness, never claims or automata. A formula other than `always p` is also violated
//! by a step that was cut and may never be completed.

mod back;
mod cuts;
mod goals;
mod numbers;
mod scene;
mod steps;
mod variables;

use hence_logic::fol::Expr;
use hence_logic::{Formula, Term};
use hence_model::system::{Command, Goal, System, Transition};
use hence_model::{Budget, Interpreter, Move, Program, Query, Requirement};

use crate::flatten::flatten_with;
use crate::network::{Network, Watcher};
use crate::{Error, Population, optimise};
use goals::Facts;
use scene::Scene;
use steps::{Follower, Mishap, Steps};
use variables::Variables;

/// An array that is indexed by a variable costs its length at each use.
const MOST_CELLS: usize = 20_000;

/// How many more random walks look for processes, at first and once one was missing.
const WALKS: usize = 4;

const OUTGROWN: &str = "the model starts a process for which its transition system has no place";

/// A system that behaves as a program does, and the way back.
pub struct Lowered {
    /// Has one goal for each property of the program, in order. It knows no fairness.
    pub system: System,
    /// Some step takes several transitions, between which the program has no state. Its own goals
    /// allow for that.
    pub is_cut: bool,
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
    lower_for(program, population, budget)
}

fn lower_for(program: &Program, population: Population, budget: &Budget) -> Result<Lowered, Error> {
    let atoms = program.properties.iter().flat_map(|property| match &property.requirement {
        Requirement::Temporal(formula) => formula.atoms(),
        _ => Vec::new(),
    });
    let atoms: Vec<Term> = atoms.copied().collect();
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
    let Steps { mut transitions, mut moves, mishaps, .. } = follower.follow_all(&mut scene)?;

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

    let judge = network.slots[network.watcher(Watcher::Judge)].initial;
    let still = nobody_is_ready(&mut plain.with(Expr::TRUE, Expr::FALSE), network)?;
    let deadlock = exprs.and([timeout, still, exprs.or(plain.enabled(judge)?)]);
    let covered =
        mishaps.iter().filter(|it| it.is_outgrown).map(|it| exprs.not(it.failure.command.guard));
    let mut watched = plain.with(timeout, exprs.and(covered.chain([stuck])));
    let image = |(atom, [value, defined]): (Term, [Term; 2])| {
        Ok((atom, [watched.condition(value)?, watched.condition(defined)?]))
    };
    let atoms = atoms.into_iter().zip(images).map(image).collect::<Result<_, Error>>()?;
    let asks_halted = &|formula: &Formula<Term>| {
        let (mut asks, atoms) = (false, formula.atoms().into_iter().copied());
        program.terms.visit_symbols(atoms, |query, _| asks |= *query == Query::Halted);
        asks
    };
    let facts = Facts { exprs, settled, deadlock, atoms, asks_halted, mishaps: &mishaps };
    let (claims, mishaps): (Vec<_>, _) =
        program.properties.iter().map(|it| facts.claim(it)).unzip();
    for (property, claim) in program.properties.iter().zip(claims) {
        let (name, description) = (property.name.clone(), property.description.clone());
        system.goals.push(Goal { name, description, span: property.span, claim });
    }
    let system = System { transitions, ..system };
    Ok(Lowered { system, is_cut: settled != Expr::TRUE, population, moves, mishaps })
}

fn nobody_is_ready(scene: &mut Scene, network: &Network) -> Result<Expr, Error> {
    let exprs = scene.exprs;
    let blocked = (0..network.processes()).map(|slot| Ok(exprs.not(scene.is_ready(slot, true)?)));
    Ok(exprs.and(blocked.collect::<Result<Vec<_>, Error>>()?))
}
