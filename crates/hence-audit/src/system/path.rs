//! The obligations of a path.

use std::collections::BTreeMap;

use hence_logic::fol::{Expr, Sort, Value};
use hence_logic::{Budget, Formula, Prefix, Word};
use hence_model::system::{Claim, End, Path, System};
use hence_solvers::smt::Locator;

use super::Refusal;
use super::certificate::meet;
use super::closure::Closure;
use super::fairness::Fairness;
use super::replay::Replay;
use super::smt::new_solver;

/// How many ways to make the undecided atoms true or false are tried.
const MOST_GUESSES: usize = 64;

const UNCONFIRMED: &str = "it cannot be confirmed, since it follows a flow whose rate varies, and \
    that is only bounded";
const LONGER_DELAY: &str = "it cannot be confirmed, since a step may be enabled after a delay that is \
    not one straight line";

/// A fact about each atom at each position.
pub(super) type Facts = BTreeMap<Expr, Vec<Expr>>;

/// A counterexample that has met every obligation. Only [`audit_path`] makes one.
#[derive(Clone, Debug)]
pub struct AuditedPath {
    path: Path,
    /// All are `TRUE` or `FALSE`.
    pub(super) atoms: Facts,
    solved: BTreeMap<(usize, usize), Value>,
}

impl AuditedPath {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What the solver makes of a value that a step assigns and the interpreter cannot work out.
    /// The start is step 0.
    pub fn solved(&self, step: usize, variable: usize) -> Option<&Value> {
        self.solved.get(&(step, variable))
    }
}

/// Accepts `path` if it is a counterexample to `claim`. Most paths need no solver.
pub fn audit_path(
    system: &System,
    claim: &Claim,
    path: Path,
    locator: &Locator,
    budget: &Budget,
) -> Result<AuditedPath, Refusal> {
    if let Claim::Branching(formula) = claim {
        return audit_path(system, &Claim::Temporal(formula.linear()), path, locator, budget);
    }
    if let (Claim::Temporal(_), Some(why)) = (claim, &system.looseness) {
        return Err(Refusal::Undecided(why.clone()));
    }
    // Approximate ticks must not lead into a timelock, but they must all be unable to leave it.
    if let Some(exact) = system.without_approximation()
        && !matches!(path.end, End::Timelock(_))
    {
        return audit_path(&exact, claim, path, locator, budget).map_err(|refusal| match refusal {
            Refusal::NotEnabled(_) | Refusal::NoInterpretation | Refusal::Unmet(_) => {
                Refusal::Undecided(UNCONFIRMED.into())
            }
            other => other,
        });
    }
    if let (Claim::Safe(failures), End::Failure(step)) = (claim, &path.end)
        && failures.get(step.command).is_some_and(|it| !system.is_exact(it))
    {
        return Err(Refusal::Undecided(LONGER_DELAY.into()));
    }
    if let Some(Closure { system, avoids, arrival, obligations, set }) =
        Closure::of(system, claim, &path)?
    {
        let arrived = audit_path(&system, &avoids, arrival, locator, budget).map_err(
            |refusal| match refusal {
                Refusal::NothingFails => Refusal::Unmet("the path ends in the set".into()),
                other => other,
            },
        )?;
        meet(&system, &obligations, &set, locator, budget)?;
        return Ok(AuditedPath { path, ..arrived });
    }
    let exprs = &system.exprs;
    let mut replay = Replay::new(system, true);
    let mut atoms = follow(&mut replay, claim, &path, budget)?;
    let mut guesses = Vec::new();
    for fact in atoms.values_mut().flatten().filter(|fact| !exprs.is_literal(**fact)) {
        let guess = exprs.variable("atom", Sort::Bool);
        replay.definitions.push(exprs.equal(guess, std::mem::replace(fact, guess)));
        guesses.push(guess);
    }
    if replay.doubts.is_empty() && guesses.is_empty() {
        falsifies(system, claim, &path, &atoms)?;
        return Ok(AuditedPath { path, atoms, solved: BTreeMap::new() });
    }

    let mut solver = new_solver(system, locator, budget)?;
    solver.assert(exprs.and(replay.definitions.iter().chain(&replay.doubts).copied()));
    let unknowns: Vec<Expr> = replay.unknowns.values().copied().collect();
    solver.declare(&[&unknowns[..], &guesses].concat());
    for _ in 0..MOST_GUESSES {
        if !solver.check(&[])? {
            return Err(Refusal::NoInterpretation);
        }
        let mut model = solver.model(exprs, &guesses)?;
        let (mut guessed, mut guess) = (atoms.clone(), Vec::new());
        for fact in guessed.values_mut().flatten() {
            let no_value = || Refusal::Undecided("the solver gave no value to a condition".into());
            let truth = exprs.bool(model.truth(*fact).ok_or_else(no_value)?);
            guess.push(exprs.equal(std::mem::replace(fact, truth), truth));
        }
        if falsifies(system, claim, &path, &guessed).is_ok() {
            let values = replay.unknowns.keys().zip(solver.values(&unknowns)?);
            let solved = values.filter_map(|(&place, value)| Some((place, value?))).collect();
            return Ok(AuditedPath { path, atoms: guessed, solved });
        }
        solver.assert(exprs.not(exprs.and(guess)));
    }
    Err(Refusal::Undecided("the formula has too many possible meanings on this run".into()))
}

/// Meets, or leaves as doubts, all obligations but those on formulas.
pub(super) fn follow<'a>(
    replay: &mut Replay<'a>,
    claim: &'a Claim,
    path: &Path,
    budget: &Budget,
) -> Result<Facts, Refusal> {
    let system = replay.system;
    let (formula, stem) = match (claim, &path.end) {
        (Claim::Safe(_), End::Failure(_)) => (None, usize::MAX),
        (Claim::Temporal(_), &End::Loop(stem)) if stem >= path.steps.len() => {
            return Err(Refusal::EmptyLoop);
        }
        (Claim::Temporal(formula), &End::Loop(stem)) => (Some(formula), stem),
        (Claim::Temporal(formula), End::Open) if system.is_machine_closed() => {
            (Some(formula), usize::MAX)
        }
        (Claim::Temporal(_), End::Open) => return Err(Refusal::MayNotGoOn),
        _ => return Err(Refusal::WrongKind),
    };
    let formulas = formula.into_iter().flat_map(|own| system.assumptions.iter().chain([own]));
    let mut atoms: Facts = formulas.flat_map(Formula::atoms).map(|&it| (it, vec![])).collect();
    let mut fairness = Fairness::new(system, path, stem);

    let start = system.starts.get(path.start.command);
    let mut frame = replay.take(&replay.before_start(), start, &path.start, 0)?;
    let mut loop_start = None;
    for (index, step) in path.steps.iter().enumerate() {
        budget.poll()?;
        let command = system.transitions.get(step.command).map(|each| &each.command);
        let next = replay.take(&frame, command, step, index + 1)?;
        atoms.iter_mut().for_each(|(&atom, facts)| facts.push(replay.atom(atom, &frame, &next)));
        if index >= stem {
            fairness.observe(replay, &frame, &next);
            loop_start.get_or_insert(frame);
        }
        frame = next;
    }

    match (claim, &path.end, loop_start) {
        (Claim::Safe(failures), End::Failure(step), _) => {
            let command = failures.get(step.command).map(|failure| &failure.command);
            let failing = replay.take(&frame, command, step, path.steps.len() + 1);
            failing.map_err(|_| Refusal::NothingFails)?;
        }
        (.., Some(loop_start)) => {
            replay.require(replay.same(&frame, &loop_start), Refusal::LoopOpen)?;
            fairness.require(replay)?;
        }
        _ => {
            for (&atom, facts) in atoms.iter_mut().filter(|it| !system.mentions_next(*it.0)) {
                facts.push(replay.fact(atom, &frame, &frame));
            }
        }
    }
    Ok(atoms)
}

/// That the assumptions are true of the run, and the formula false.
fn falsifies(system: &System, claim: &Claim, path: &Path, atoms: &Facts) -> Result<(), Refusal> {
    let Claim::Temporal(formula) = claim else { return Ok(()) };
    let steps = path.steps.len();
    let truth = if let End::Loop(stem) = path.end {
        let word = Word { length: steps, loop_start: Some(stem) };
        let truth = |formula| word.satisfies(formula, &|atom, at| atoms[atom][at] == Expr::TRUE);
        if system.assumptions.iter().any(|assumption| truth(assumption) != Some(true)) {
            return Err(Refusal::Unassumed);
        }
        truth(formula)
    } else {
        // An atom about the next state is read from there, so that it is unknown in the last one.
        let looking_back = formula.substitute(&|&atom| match system.mentions_next(atom) {
            true => Formula::prefix(Prefix::Next, Formula::Atom((atom, 1))),
            false => Formula::Atom((atom, 0)),
        });
        let word = Word { length: steps + 1, loop_start: None };
        word.satisfies(&looking_back, &|&(atom, back), at| {
            at.checked_sub(back).is_some_and(|at| atoms[&atom][at] == Expr::TRUE)
        })
    };
    match truth {
        Some(false) => Ok(()),
        Some(true) => Err(Refusal::Satisfied),
        None => Err(Refusal::NoBadPrefix),
    }
}
