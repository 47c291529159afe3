//! The values of open constants for which a counterexample exists (Cimatti, Griggio, Mover and Tonetta,
//! FMCAD 2013).
//!
//! The steps of one counterexample are taken with any constants and any choices, and the choices are projected
//! away. Each value in what is left has a counterexample with those steps. For a temporal claim its atoms keep
//! their truth values, and a loop must close and be fair. Where that cannot be said, only the one value is left.

use hence_logic::fol::{Constraint, Expr, Exprs, Relation, Substitution, Valuation, Value};
use hence_model::Strength;
use hence_model::system::{Claim, Command, End, Path, Step, System};
use hence_solvers::smt::{Launcher, Solver, Trouble};
use rustc_hash::FxHashSet;

use crate::project::{observables, project};

/// A conjunction of literals.
pub type Cube = Vec<Expr>;

/// From one path. If it has more cases, another round finds them.
const MOST_CUBES: usize = 16;

/// A path with unknowns for its choices.
struct Unrolled<'a> {
    system: &'a System,
    states: Vec<Vec<Expr>>,
    conditions: Vec<Expr>,
    /// Those of the counterexample.
    values: Vec<(Expr, Value)>,
}

/// Cubes over `constants` in which `claim` is violated, of which one has the values of `path`. There are none if
/// those cannot be written down.
pub fn violating_values(
    system: &System,
    claim: &Claim,
    path: &Path,
    constants: &[Expr],
    launcher: &Launcher,
) -> Result<Vec<Cube>, Trouble> {
    let (exprs, exact) = (&system.exprs, system.without_approximation());
    let system = exact.as_ref().unwrap_or(system);
    let mut run = Unrolled {
        system,
        states: vec![system.symbols()],
        conditions: Vec::new(),
        values: Vec::new(),
    };
    run.take(&system.starts[path.start.command], &path.start);
    run.states.remove(0);
    path.steps.iter().for_each(|step| run.take(&system.transitions[step.command].command, step));
    let first = Vec::from_iter(constants.iter().map(|&it| (it, run.at(0, it))));
    let ending = run.ending(claim, &path.end);
    let mut model = Valuation::new(exprs, run.values.clone());
    let point = first.iter().map(|&(constant, value)| {
        Some(exprs.equal(constant, exprs.literal(&model.value(value)?, exprs.sort(constant))?))
    });
    let Some(point) = point.collect::<Option<Cube>>() else { return Ok(Vec::new()) };
    let Some(ending) = ending else { return Ok(vec![point]) };

    let formula = exprs
        .and(first.iter().map(|it| exprs.equal(it.0, it.1)).chain(run.conditions).chain([ending]));
    let (wanted, kept) =
        (observables(exprs, [formula]), FxHashSet::from_iter(constants.iter().copied()));
    let (mut solver, mut cubes) = (launcher.start(exprs)?, Vec::new());
    solver.declare(&wanted);
    solver.assert(formula);
    let mut assumptions = point.clone();
    while cubes.len() < MOST_CUBES && solver.check(&assumptions)? {
        let cube = project(exprs, formula, &kept, &mut solver.model(exprs, &wanted)?);
        let Some(cube) =
            cube.filter(|it| observables(exprs, it.clone()).iter().all(|it| kept.contains(it)))
        else {
            break;
        };
        assumptions = Vec::new();
        solver.assert(exprs.not(exprs.and(cube.clone())));
        cubes.push(cube);
    }
    Ok(if cubes.is_empty() { vec![point] } else { cubes })
}

impl Unrolled<'_> {
    /// `term` at this position, with the next for its primes.
    fn at(&self, position: usize, term: Expr) -> Expr {
        let (now, next) = (&self.states[position], self.states.get(position + 1));
        let variables = self.system.variables.iter();
        let pairs = variables
            .clone()
            .map(|it| it.symbol)
            .zip(now)
            .chain(variables.map(|it| it.next).zip(next.into_iter().flatten()));
        Substitution::new(&self.system.exprs, pairs.map(|(symbol, &value)| (symbol, value)))
            .apply(term)
    }

    fn take(&mut self, command: &Command, step: &Step) {
        let (system, exprs) = (self.system, &*self.system.exprs);
        let copies = Vec::from_iter(command.choices.iter().map(|it| exprs.copy(it.symbol)));
        self.values.extend(
            copies.iter().zip(&step.choices).filter_map(|(&it, value)| Some((it, value.clone()?))),
        );
        let unknowns =
            [system.symbols(), command.choices.iter().map(|it| it.symbol).collect()].concat();
        let mut here = Substitution::zip(
            exprs,
            &unknowns,
            &[&self.states[self.states.len() - 1][..], &copies].concat(),
        );
        self.conditions.push(here.apply(system.allows(command)));
        self.states.push(here.all(&system.result(command)));
    }

    /// What makes the path a counterexample.
    fn ending(&mut self, claim: &Claim, end: &End) -> Option<Expr> {
        let (system, exprs, last) = (self.system, &*self.system.exprs, self.states.len() - 1);
        let (formula, stem) = match (claim, end) {
            (Claim::Safe(failures), End::Failure(step)) => {
                self.take(&failures[step.command].command, step);
                return Some(Expr::TRUE);
            }
            (Claim::Temporal(formula), End::Open) => (formula, None),
            (Claim::Temporal(formula), &End::Loop(stem)) if !system.has_families() => {
                (formula, Some(stem))
            }
            _ => return None,
        };
        let (mut model, mut parts) = (Valuation::new(exprs, self.values.clone()), Vec::new());
        for &atom in system.assumptions.iter().chain([formula]).flat_map(|it| it.atoms()) {
            for position in 0..last + usize::from(stem.is_none() && !system.mentions_next(atom)) {
                let instance = self.at(position, atom);
                parts.push(exprs.signed(instance, model.truth(instance)?));
            }
        }
        let Some(stem) = stem else { return Some(exprs.and(parts)) };
        parts.extend(
            self.states[stem].iter().zip(&self.states[last]).map(|(&a, &b)| exprs.equal(a, b)),
        );
        let sometimes = |condition| exprs.or((stem..last).map(|it| self.at(it, condition)));
        parts.push(sometimes(
            exprs.less(exprs.number(0, exprs.sort(system.duration())), system.duration()),
        ));
        for (at, task) in system.tasks.iter().enumerate() {
            let is_enabled = exprs.or(system.commands_of(at).map(|it| system.is_enabled(it)));
            let is_excused = match task.strength {
                Strength::Weak => sometimes(exprs.not(is_enabled)),
                Strength::Strong => exprs.not(sometimes(is_enabled)),
            };
            parts.push(exprs.or([
                is_excused,
                sometimes(exprs.or(system.commands_of(at).map(|it| system.is_taken(it)))),
            ]));
        }
        Some(exprs.and(parts))
    }
}

/// The same set with fewer and wider cubes, wherever `background` is true.
pub fn merged(
    system: &System,
    cubes: &[Cube],
    background: Expr,
    launcher: &Launcher,
) -> Result<Vec<Cube>, Trouble> {
    let (exprs, solver) = (&*system.exprs, &mut launcher.start(&system.exprs)?);
    solver.assert(background);
    let is_covered = |solver: &mut Solver, cube: &[Expr], by: &[Cube]| {
        let outside = exprs.not(exprs.or(by.iter().map(|it| exprs.and(it.clone()))));
        solver.check(&[exprs.and(cube.to_vec()), outside]).map(|it| !it)
    };
    let mut wide: Vec<Cube> = Vec::new();
    for cube in cubes {
        if is_covered(solver, cube, &wide)? {
            continue;
        }
        let mut cube = Vec::from_iter(cube.iter().flat_map(|&it| bounds(exprs, it)));
        for at in (0..cube.len()).rev() {
            for weaker in [Some(Expr::TRUE), closure(exprs, cube[at])].into_iter().flatten() {
                let trial = [&cube[..at], &[weaker], &cube[at + 1..]].concat();
                if is_covered(solver, &trial, cubes)? {
                    cube = trial;
                    break;
                }
            }
        }
        wide.push(cube.into_iter().filter(|&it| it != Expr::TRUE).collect());
    }
    for at in (0..wide.len()).rev() {
        let cube = wide.remove(at);
        if !is_covered(solver, &cube, &wide)? {
            wide.insert(at, cube);
        }
    }
    Ok(wide)
}

/// An equation between numbers as two bounds, and any other literal as itself.
pub fn bounds(exprs: &Exprs, literal: Expr) -> Vec<Expr> {
    match (Constraint::of(exprs, literal), exprs.operands(literal)) {
        (Some(it), &[a, b]) if it.relation == Relation::Equal => {
            vec![exprs.at_most(a, b), exprs.at_most(b, a)]
        }
        _ => vec![literal],
    }
}

fn closure(exprs: &Exprs, literal: Expr) -> Option<Expr> {
    let strict = Constraint::of(exprs, literal).filter(|it| it.relation == Relation::Less)?;
    Some(Constraint::new(strict.linear, Relation::AtMost).to_expr(exprs))
}
