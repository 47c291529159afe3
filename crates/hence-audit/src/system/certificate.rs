//! The obligations of a certificate.

use std::collections::HashSet;

use hence_logic::Budget;
use hence_logic::fol::{Expr, Sort, Substitution};
use hence_model::system::{Certificate, Claim, Command, Failure, System};
use hence_solvers::smt::{Locator, Solver, Trouble};

use super::{Invariance, Refusal};

const DEEPEST: usize = 10_000;

/// The solver is asked about all the lemmas at once, in two ways, and then about them one by one.
const TICKS_AT_FIRST: u64 = 1_000_000;
const TICKS_AFRESH: u64 = 30_000_000;

/// A certificate that has met every obligation. Only [`audit_certificate`] makes one.
#[derive(Clone, Debug)]
pub struct Certified(Certificate);

impl Certified {
    pub fn certificate(&self) -> &Certificate {
        &self.0
    }
}

/// Obligations that have the same premise.
pub(super) struct Obligations {
    pub premise: Expr,
    pub cases: Vec<Case>,
}

/// The premise and the condition imply each of the conclusions.
pub(super) struct Case {
    pub says: String,
    pub condition: Expr,
    pub conclusions: Vec<Expr>,
}

/// A command, in terms of the variables and its choices.
pub(super) struct Effect {
    /// The choices are in their domains, the guard is true, and the result is a state.
    pub taken: Expr,
    pub result: Vec<Expr>,
}

impl Effect {
    pub fn of(system: &System, command: &Command) -> Self {
        let exprs = &*system.exprs;
        let result = system.result(command);
        let chosen = command.choices.iter().map(|each| each.domain.contains(exprs, each.symbol));
        let assigned = command.assignments.iter();
        let fitting =
            assigned.map(|&(id, value)| system.variable(id).domain.contains(exprs, value));
        let constraints =
            Substitution::zip(exprs, &system.symbols(), &result).all(&system.constraints);
        let taken = exprs.and(chosen.chain([command.guard]).chain(fitting).chain(constraints));
        Self { taken, result }
    }
}

/// Accepts `certificate` if it proves `claim`.
pub fn audit_certificate(
    system: &System,
    claim: &Claim,
    certificate: Certificate,
    locator: &Locator,
    budget: &Budget,
) -> Result<Certified, Refusal> {
    let all = obligations(system, claim, &certificate, budget)?;
    let mut solver = new_solver(system, locator, budget)?;
    for Obligations { premise, cases } in all {
        solver.push();
        solver.assert(premise);
        for Case { says, condition, conclusions } in cases {
            solver.push();
            solver.assert(condition);
            if !follow(system, &mut solver, &conclusions)? {
                return Err(Refusal::Unmet(says));
            }
            solver.pop();
        }
        solver.pop();
    }
    Ok(Certified(certificate))
}

pub fn has_initial_state(
    system: &System,
    locator: &Locator,
    budget: &Budget,
) -> Result<bool, Refusal> {
    let starts = system.starts.iter().map(|start| Effect::of(system, start).taken);
    let mut solver = new_solver(system, locator, budget)?;
    solver.assert(system.exprs.or(starts));
    Ok(solver.check(&[])?)
}

/// One that gives the same answer to everything would accept anything, so it is tried first.
pub(super) fn new_solver(
    system: &System,
    locator: &Locator,
    budget: &Budget,
) -> Result<Solver, Refusal> {
    let mut solver = locator.launcher(budget)?.start(&system.exprs)?;
    if !solver.check(&[])? || solver.check(&[Expr::FALSE])? {
        return Err(Trouble::Failed("it gave a wrong answer to a trivial question".into()).into());
    }
    Ok(solver)
}

/// Whether each of `conclusions` follows from what the solver has been told.
fn follow(system: &System, solver: &mut Solver, conclusions: &[Expr]) -> Result<bool, Trouble> {
    let exprs = &system.exprs;
    let one_fails = exprs.not(exprs.and(conclusions.iter().copied()));
    let lenient = |answer| if let Err(Trouble::Unknown(_)) = answer { Ok(None) } else { answer };
    let mut can_fail = lenient(solver.check_within(&[one_fails], TICKS_AT_FIRST))?;
    if can_fail.is_none() {
        can_fail = lenient(solver.check_afresh(one_fails, TICKS_AFRESH))?;
    }
    if let Some(can_fail) = can_fail {
        return Ok(!can_fail);
    }
    for &conclusion in conclusions {
        if solver.check(&[exprs.not(conclusion)])? {
            return Ok(false);
        }
    }
    Ok(true)
}

pub(super) fn obligations(
    system: &System,
    claim: &Claim,
    certificate: &Certificate,
    budget: &Budget,
) -> Result<Vec<Obligations>, Refusal> {
    let Certificate { lemmas, depth, .. } = certificate;
    let (exprs, state) = (&*system.exprs, system.symbols());
    let failures = Invariance::of(system, claim).ok_or(Refusal::WrongKind)?.failures;
    if !are_conditions_on_states(system, &failures, lemmas) {
        return Err(Refusal::StrayLemma);
    }
    if !(1..=DEEPEST).contains(depth) {
        return Err(Refusal::BadDepth(DEEPEST));
    }
    let leads_to_lemmas = |says: String, command: &Command| {
        let Effect { taken, result } = Effect::of(system, command);
        let conclusions = Substitution::zip(exprs, &state, &result).all(lemmas);
        Case { says, condition: taken, conclusions }
    };
    let transitions = |when: &str| -> Result<Vec<Case>, Refusal> {
        let cases = system.transitions.iter().map(|each| {
            budget.poll()?;
            Ok(leads_to_lemmas(format!("`{}` keeps the lemmas{when}", each.name), &each.command))
        });
        cases.collect()
    };
    let good = exprs.and(lemmas.iter().copied().chain([system.is_state()]));

    let starts = system.starts.iter();
    let starts = starts.map(|start| leads_to_lemmas("the lemmas hold at the start".into(), start));
    let mut all = vec![Obligations { premise: Expr::TRUE, cases: starts.collect() }];

    // Paths grow backwards, so that their last state is always in the variables themselves.
    let (mut path, mut first) = (vec![good], state.clone());
    for step in 1..*depth {
        let initial = comes_from(system, &system.starts.iter().collect::<Vec<_>>(), &state, &first);
        let premise = exprs.and(path.iter().copied().chain([initial]));
        all.push(Obligations { premise, cases: transitions(&format!(" as step {step}"))? });

        let copy = |&each: &Expr| {
            exprs.variable(format!("{}@-{step}", exprs.name(each)), exprs.sort(each))
        };
        let earlier: Vec<Expr> = state.iter().map(copy).collect();
        let commands = system.transitions.iter().map(|each| &each.command);
        let commands: Vec<_> = commands.filter(|each| system.result(each) != state).collect();
        path.push(comes_from(system, &commands, &earlier, &first));
        path.push(Substitution::zip(exprs, &state, &earlier).apply(good));
        first = earlier;
    }
    all.push(Obligations { premise: exprs.and(path), cases: transitions("")? });

    let safety = failures.iter().map(|failure| Case {
        says: format!("the lemmas rule out \"{}\"", failure.message),
        condition: Expr::TRUE,
        conclusions: vec![exprs.not(Effect::of(system, &failure.command).taken)],
    });
    all.push(Obligations { premise: good, cases: safety.collect() });
    Ok(all)
}

/// A quantifier over a variable or a choice of the system would capture it.
fn are_conditions_on_states(system: &System, failures: &[Failure], lemmas: &[Expr]) -> bool {
    let (exprs, roots) = (&*system.exprs, lemmas.iter().copied());
    let state: HashSet<Expr> = system.symbols().into_iter().collect();
    let parts = exprs.subexpressions(roots.clone());
    let bound: HashSet<Expr> = parts.iter().flat_map(|&it| exprs.bound_by(it)).copied().collect();
    let commands = (system.starts.iter())
        .chain(system.transitions.iter().map(|transition| &transition.command))
        .chain(failures.iter().map(|failure| &failure.command));
    roots.clone().all(|lemma| exprs.sort(lemma) == Sort::Bool)
        && exprs.free_variables(roots).iter().all(|free| state.contains(free))
        && bound.is_disjoint(&state)
        && commands.flat_map(|it| &it.choices).all(|choice| !bound.contains(&choice.symbol))
}

/// That one of `commands` leads from `before` to `after`, with choices of its own.
fn comes_from(system: &System, commands: &[&Command], before: &[Expr], after: &[Expr]) -> Expr {
    let exprs = &*system.exprs;
    exprs.or(commands.iter().map(|command| {
        let Effect { taken, result } = Effect::of(system, command);
        let choices = command.choices.iter().map(|each| (each.symbol, exprs.copy(each.symbol)));
        let variables = system.symbols().into_iter().zip(before.iter().copied());
        let mut renaming = Substitution::new(exprs, variables.chain(choices));
        let result = renaming.all(&result);
        let arrives = after.iter().zip(result).map(|(&after, value)| exprs.equal(after, value));
        exprs.and(arrives.chain([renaming.apply(taken)]))
    }))
}
