//! Timed automata as a clocked system, so that solvers and written proofs work on them.
//!
//! Each element of a variable, each clock and each process has a variable. The invariants of locations
//! are constraints on states, so they bound the tick and forbid the moves that would break them. A move
//! with a run-time error is not taken, and the errors are listed apart. `P(1)` is called `P[1]`, which our
//! language can spell.
//!
//! | file | its job |
//! |---|---|
//! | `scene` | terms and statements, run on expressions |
//! | `offers` | what each edge asks, and which edges may move together |
//! | `moves` | transitions, with committed locations and priorities |
//! | `claims` | queries as goals |
//! | `back` | a path as a run of the automata |
//!
//! Limit: the work is bounded by a count, and does not look at the clock.

mod back;
mod claims;
mod moves;
mod offers;
mod scene;

use std::cell::Cell;

use hence_logic::fol::{Expr, Exprs, Sort};
use hence_logic::{Diagnostic, Interval, Span};
use hence_model::automata::{Automata, Role};
use hence_model::system::timing::{Dynamics, Law};
use hence_model::system::{
    Choice, Claim, Command, Domain, Failure, FailureKind, Location, Process, System, Transition,
    VariableId,
};
use rustc_hash::FxHashSet;

use super::numbers::Calculator;
use super::variables::{Register, unique};
use back::Seat;
use scene::Scene;

/// How many terms, elements and merged values may be worked out.
const EFFORT: usize = 4_000_000;
const MOST_VARIABLES: usize = 20_000;

type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Debug)]
pub struct LoweredAutomata {
    /// It has a goal for each query, with the claim of that: so the opposite of a negated one.
    pub system: System,
    /// By goal: the run-time errors that leave it without a meaning.
    pub errors: Vec<Vec<Failure>>,
    /// By process.
    starts: Vec<Seat>,
    /// By transition that is a move: its processes in order, each with its edges.
    moves: Vec<Vec<(usize, Seat)>>,
}

/// What the parts of a state of the automata are in the system.
struct Frame<'a> {
    automata: &'a Automata,
    exprs: &'a Exprs,
    counters: Vec<Register>,
    /// By variable and element.
    elements: Vec<Vec<Register>>,
    /// From clock 1 on.
    clocks: Vec<(VariableId, Expr)>,
    effort: Cell<usize>,
}

/// Only the queries at these places get a claim.
pub fn lower_automata(automata: &Automata, queries: &[usize]) -> Result<LoweredAutomata> {
    let mut system = System { name: "Automata".into(), ..System::default() };
    let exprs = &*system.exprs.clone();
    let (frame, starts) = Frame::declare(automata, exprs, &mut system)?;
    let error_of_invariants = frame.add_invariants(&mut system)?;
    let offers = frame.offers()?;
    let (drafts, mut errors) = frame.drafts(&offers)?;
    let moves = frame.moves(&system, drafts, error_of_invariants)?;
    for it in &moves {
        system.transitions.push(it.transition(exprs));
        errors.extend(it.error(exprs));
    }
    system.transitions.push(Transition::idle());
    let laws =
        frame.haste(&offers).into_iter().map(|it| Law { condition: exprs.not(it), span: None });
    let clocks = frame.clocks.iter().map(|it| it.0).collect();
    system.add_tick(Dynamics { clocks, progress: laws.collect(), ..Dynamics::default() })?;
    let (goals, errors) = frame.goals(&system, &moves, &errors, queries)?;
    system.goals = goals;
    let moves = moves.into_iter().map(|it| it.seats).collect();
    Ok(LoweredAutomata { system, errors, starts, moves })
}

impl LoweredAutomata {
    /// The system in which a run-time error is one more failure of each claim of safety.
    pub fn minding_errors(&self) -> System {
        let mut system = self.system.clone();
        for (goal, errors) in system.goals.iter_mut().zip(&self.errors) {
            if let Claim::Safe(failures) = &mut goal.claim {
                failures.extend_from_slice(errors);
            }
        }
        system
    }
}

fn spelled(name: &str) -> String {
    name.replace('(', "[").replace(',', "][").replace(')', "]")
}

fn error(guard: Expr, choices: &[Choice], span: Span) -> Option<Failure> {
    (guard != Expr::FALSE).then(|| Failure {
        command: Command { choices: choices.into(), ..Command::guarded(guard) },
        kind: FailureKind::Fault,
        message: "a value or an index is out of range, a divisor is 0, or an assertion fails"
            .into(),
        span: Some(span),
    })
}

fn too_large(what: &str, span: Option<Span>) -> Diagnostic {
    let message = format!("cannot make a transition system of the model: it has {what}");
    Diagnostic { message, span, help: Some("`--engine zones` checks it as it is".into()) }
}

impl<'a> Frame<'a> {
    /// Gives `system` its variables, its processes and its start.
    fn declare(
        automata: &'a Automata,
        exprs: &'a Exprs,
        system: &mut System,
    ) -> Result<(Self, Vec<Seat>)> {
        let stored = automata.variables.iter().filter(|it| it.role == Role::State);
        if stored.map(|it| it.size()).sum::<usize>() > MOST_VARIABLES {
            return Err(too_large("more than 20,000 elements of variables", None));
        }
        let (calculator, mut taken) = (Calculator(exprs), FxHashSet::default());
        let mut start = Command::guarded(Expr::TRUE);
        let mut declare = |name: &str, first: Expr, range: Interval| {
            let (name, sort) = (unique(&mut taken, spelled(name)), exprs.sort(first));
            let domain = (sort == Sort::Int).then(|| Domain::between(range.low, range.high));
            let id = system.declare(&name, sort, domain.unwrap_or_default(), None);
            start.assignments.push((id, first));
            (id, system.variable(id).symbol)
        };
        let mut elements = Vec::new();
        for variable in &automata.variables {
            let is_bool = variable.is_boolean && variable.range == Interval::BIT;
            let own = variable.initial.iter().enumerate().map(|(at, &value)| {
                if variable.role != Role::State {
                    return Register::constant(exprs, value);
                }
                let first = if is_bool { exprs.bool(value != 0) } else { exprs.int(value) };
                let (id, symbol) = declare(&variable.element_name(at), first, variable.range);
                Register::of(exprs, id, symbol, variable.range)
            });
            elements.push(own.collect());
        }
        let zero = exprs.number(0, Sort::Real);
        let clocks = automata.clocks.iter().map(|it| declare(it, zero, Interval::ALL)).collect();
        let (mut counters, mut seats, mut choices) = (Vec::new(), Vec::new(), Vec::new());
        for process in &automata.processes {
            let name = || exprs.variable(format!("start of {}", spelled(&process.name)), Sort::Int);
            let (seat, pick) = Seat::new(exprs, process.initial.clone(), false, name, &mut choices);
            let places = Interval::new(0, process.initial.len() as i64 - 1);
            let place = |at| calculator.constant(process.initial[at as usize] as i64);
            let range = Interval::new(0, process.locations.len() as i64 - 1);
            let first = calculator.select(pick, places, place).expr;
            let (id, symbol) = declare(&format!("{}.pc", process.name), first, range);
            counters.push(Register::of(exprs, id, symbol, range));
            seats.push(seat);
        }
        system.starts.push(Command { choices, ..start });
        for (process, counter) in automata.processes.iter().zip(&counters) {
            let locations = process.locations.iter().map(|it| Location {
                name: it.name.clone(),
                labels: vec![it.name.clone()],
                template: None,
                span: Some(it.span),
            });
            let (name, counter) =
                (spelled(&process.name), counter.variable.expect("it is declared"));
            system.processes.push(Process { name, counter, locations: locations.collect() });
        }
        Ok((Self { automata, exprs, counters, elements, clocks, effort: EFFORT.into() }, seats))
    }

    fn spend(&self, amount: usize) -> Result<()> {
        let left = self.effort.get().checked_sub(amount);
        self.effort.set(left.ok_or_else(|| too_large("too much code to write out", None))?);
        Ok(())
    }

    fn stands(&self, process: usize, location: usize) -> Expr {
        Calculator(self.exprs).is(self.counters[process].value, location as i64)
    }

    /// Returns where working them out, process by process until a test is false, has an error.
    fn add_invariants(&self, system: &mut System) -> Result<Expr> {
        let (exprs, mut passed, mut errors) = (self.exprs, Expr::TRUE, Vec::new());
        for (index, process) in self.automata.processes.iter().enumerate() {
            let mut tests = vec![passed];
            for (at, location) in process.locations.iter().enumerate() {
                let (here, it) =
                    (self.stands(index, at), Scene::new(self).condition(&location.invariant)?);
                let constraint = exprs.implies(here, it.truth(exprs));
                system.constraints.extend((constraint != Expr::TRUE).then_some(constraint));
                errors.push(exprs.and([passed, here, it.error]));
                tests.push(exprs.implies(here, it.test));
            }
            passed = exprs.and(tests);
        }
        Ok(exprs.or(errors))
    }
}
