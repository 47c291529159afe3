//! The values of the open constants for which a property holds. Each counterexample takes away the values that
//! have one like it, until the property is proved for the rest.

use std::time::Duration;

use hence_formats::write;
use hence_logic::fol::{Constraint, Expr, Exprs, Linear, RBig, Relation};
use hence_logic::{Budget, Diagnostic};
use hence_model::system::{Claim, System};
use hence_solvers::smt::{Launcher, Locator};
use hence_symbolic::synthesis::{Cube, bounds, merged, violating_values};
use serde::Serialize;

use crate::check::{Check, with_check};
use crate::plan::{Answer, Planner};
use crate::{CheckOptions, Error, Limits, Model, Property};

/// With more, there is likely no end of them.
const MOST_ROUNDS: usize = 60;
/// How many simple regions are tried after that, and for how long each if there is no timeout.
const MOST_GUESSES: usize = 8;
const PATIENCE: Duration = Duration::from_secs(5);

/// `--json` prints it, so add fields, but do not change them.
#[derive(Debug, Serialize)]
pub struct Region {
    pub property: String,
    pub constants: Vec<String>,
    /// These two are conditions on the constants. They take the types and each `where` for granted.
    pub holds: String,
    pub violated: String,
    /// Whether they leave no value out.
    pub exact: bool,
    /// Why they may.
    pub reason: Option<String>,
}

/// With no `names`, of all open constants. The property must hold for every value of the others.
pub fn synthesize(
    model: &Model,
    properties: &[&Property],
    names: &[String],
    options: &CheckOptions,
    limits: &Limits,
) -> Result<Vec<Region>, Error> {
    let (system, mut constants) = (model.flattened()?, Vec::new());
    let open = Vec::from_iter(
        system.iter().flat_map(|it| &it.variables).filter(|it| it.frozen).map(|it| it.symbol),
    );
    let Some(system) = system.filter(|_| !open.is_empty()) else {
        return Err(Diagnostic::unlocated("the model has no open constant")
            .with_help("declare one without a value, as `const d: real;`")
            .into());
    };
    for name in names {
        let is_meant = |it: &&Expr| {
            system
                .exprs
                .name(**it)
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        if !open.iter().any(|it| is_meant(&it)) {
            let known =
                Vec::from_iter(open.iter().map(|&it| format!("`{}`", system.exprs.name(it))))
                    .join(", ");
            return Err(Diagnostic::unlocated(format!("there is no open constant `{name}`"))
                .with_help(format!("the model has {known}"))
                .into());
        }
        constants.extend(open.iter().filter(is_meant));
    }
    // One witness speaks for some value of the other constants, and not for all of them.
    let leaves_others = !names.is_empty() && open.iter().any(|it| !constants.contains(it));
    if let Some(Property { name, .. }) = properties.iter().find(|it| it.is_negated && leaves_others)
    {
        let message = format!("`{name}` asks for a run, so all open constants must be sought");
        return Err(Diagnostic::unlocated(message).with_help("leave out `--constant`").into());
    }
    let constants = if names.is_empty() { open } else { constants };
    Planner::require_solver(&Locator::new(options.solver.clone()), limits)?;
    with_check(model, properties, options, limits, |check| {
        let each = properties.iter().enumerate().map(|(done, property)| {
            let budget = &check.budget.share(properties.len() - done);
            Synthesis { check: Check { budget, ..check }, system, property, constants: &constants }
                .region()
        });
        each.collect()
    })
}

struct Synthesis<'a> {
    check: Check<'a>,
    system: &'a System,
    property: &'a Property,
    constants: &'a [Expr],
}

impl Synthesis<'_> {
    fn region(&self) -> Result<Region, Error> {
        let (exprs, mut bad) = (&*self.system.exprs, Vec::new());
        let reason = self.exclude(
            &mut bad,
            &self
                .check
                .budget
                .within(self.check.budget.remaining().map_or(Duration::MAX, |it| it - it / 3)),
        )?;
        let bad = self.tidied(bad);
        let good = match reason {
            None => self.outside(&bad),
            Some(_) => exprs.or(self.guesses(&bad)?),
        };
        let bad = exprs.or(bad.iter().map(|it| with_equations(exprs, it)));
        let (holds, violated) = if self.property.is_negated { (bad, good) } else { (good, bad) };
        Ok(Region {
            property: self.property.name.clone(),
            constants: self.constants.iter().map(|&it| exprs.name(it).into()).collect(),
            holds: write::show(self.system, holds),
            violated: write::show(self.system, violated),
            exact: reason.is_none(),
            reason,
        })
    }

    /// Adds to `bad` until the rest is proved. Returns why it has given up, if it has.
    fn exclude(&self, bad: &mut Vec<Cube>, budget: &Budget) -> Result<Option<String>, Error> {
        for _ in 0..MOST_ROUNDS {
            let system = &self.within(self.outside(bad));
            let audited = match self.answer(system, budget)? {
                Answer::Exhausted | Answer::Proved(_) => return Ok(None),
                Answer::Unknown(why) => return Ok(Some(why)),
                Answer::Refuted => {
                    return Ok(Some(
                        "it is violated for some values, and no run shows which".into(),
                    ));
                }
                Answer::Violated { audited, .. } => audited,
            };
            let (claim, launcher) =
                (&system.goals[self.property.index].claim, &self.launcher(budget)?);
            // A formula of branching time is about other paths too.
            let claim = if let Claim::Branching(_) = claim { &Claim::NonZeno } else { claim };
            match violating_values(system, claim, audited.path(), self.constants, launcher) {
                Ok(cubes) if cubes.is_empty() => {
                    return Ok(Some(
                        "the values of a counterexample cannot be written down".into(),
                    ));
                }
                Ok(cubes) => bad.extend(cubes),
                Err(trouble) => return Ok(Some(trouble.to_string())),
            }
            *bad = self.tidied(std::mem::take(bad));
        }
        Ok(Some(format!("each of {MOST_ROUNDS} counterexamples has left values with another")))
    }

    /// The regions of one bound each, beyond what is `bad`, in which the property is proved.
    fn guesses(&self, bad: &[Cube]) -> Result<Vec<Expr>, Error> {
        let (exprs, mut proved) = (&*self.system.exprs, Vec::new());
        let literals = bad.iter().flatten().flat_map(|&it| bounds(exprs, it));
        let all = indexmap::IndexSet::<Expr>::from_iter(literals.map(|it| self.negated(it)));
        let Ok(mut solver) = self.launcher(self.check.budget)?.start(&self.system.exprs) else {
            return Ok(proved);
        };
        solver.assert(self.background());
        let is_bad = exprs.not(self.outside(bad));
        let is_worthwhile = |&guess: &Expr| {
            solver.check(&[guess, is_bad]) == Ok(false) && solver.check(&[guess]) == Ok(true)
        };
        let guesses = Vec::from_iter(all.into_iter().filter(is_worthwhile).take(MOST_GUESSES));
        for (done, &guess) in guesses.iter().enumerate() {
            let share = self.check.budget.share(guesses.len() - done);
            let budget = &share.within(share.remaining().unwrap_or(PATIENCE));
            proved.extend(self.answer(&self.within(guess), budget)?.holds().then_some(guess));
        }
        Ok(proved)
    }

    fn answer(&self, system: &System, budget: &Budget) -> Result<Answer, Error> {
        self.check.planner(system).answer(&system.goals[self.property.index], budget)
    }

    /// The system in which the claim is plain, for these values alone.
    fn within(&self, region: Expr) -> System {
        let mut system = self.property.system(self.system).clone();
        system.constraints.extend((region != Expr::TRUE).then_some(region));
        system
    }

    fn outside(&self, cubes: &[Cube]) -> Expr {
        let exprs = &*self.system.exprs;
        exprs.and(cubes.iter().map(|cube| exprs.or(cube.iter().map(|&it| self.negated(it)))))
    }

    fn negated(&self, literal: Expr) -> Expr {
        let exprs = &*self.system.exprs;
        Constraint::of(exprs, literal)
            .and_then(Constraint::negated)
            .map_or(exprs.not(literal), |it| it.to_expr(exprs))
    }

    /// What the types and the conditions say of the constants alone.
    fn background(&self) -> Expr {
        let exprs = &*self.system.exprs;
        let is_theirs = |&part: &Expr| {
            exprs.free_variables([part]).iter().all(|it| self.constants.contains(it))
        };
        exprs.and(exprs.conjuncts(self.system.is_state()).into_iter().filter(is_theirs))
    }

    fn tidied(&self, cubes: Vec<Cube>) -> Vec<Cube> {
        let launcher = self.launcher(&self.check.budget.within(PATIENCE)).ok();
        launcher
            .and_then(|it| merged(self.system, &cubes, self.background(), &it).ok())
            .unwrap_or(cubes)
    }

    fn launcher(&self, budget: &Budget) -> Result<Launcher, Error> {
        Ok(self.check.planner(self.system).launcher(budget)?)
    }
}

/// The conjunction, with an equation in place of two bounds that meet.
fn with_equations(exprs: &Exprs, cube: &Cube) -> Expr {
    exprs.and(cube.iter().map(|&literal| {
        let bound = |it| Constraint::of(exprs, it).filter(|it| it.relation == Relation::AtMost);
        let meets = |&&other: &&Expr| {
            bound(literal).zip(bound(other)).is_some_and(|(mut sum, other)| {
                sum.linear.add_scaled(&RBig::ONE, &other.linear);
                sum.linear == Linear::default()
            })
        };
        match cube.iter().find(meets).map(|&other| exprs.operands(literal.min(other))) {
            Some(&[a, b]) => exprs.equal(a, b),
            _ => literal,
        }
    }))
}
