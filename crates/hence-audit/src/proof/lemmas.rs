//! What a proof may take for granted.

use hence_logic::fol::Expr;
use hence_logic::{Formula, Infix};
use hence_model::system::proof::{Method, Statement};
use hence_model::system::{Claim, Failure, System};

use super::context::{for_all, statement};
use super::past::{History, StepFlags};
use super::{Misfit, Shape};

pub(super) enum Lemma<'a> {
    Safe(&'a [Failure]),
    /// With no name, it is an assumption of the system.
    Temporal(Option<&'a str>, Statement),
}

pub(super) struct Knowledge {
    pub of_states: Expr,
    /// It mentions next values.
    pub of_steps: Expr,
    pub responses: Vec<Response>,
    /// The formulas with no parameters that are no invariants.
    pub of_runs: Vec<Formula<Expr>>,
}

/// For all parameters, `trigger ~> outcome`.
pub(super) struct Response {
    pub lemma: Option<String>,
    pub parameters: Vec<Expr>,
    pub trigger: Expr,
    pub outcome: Expr,
}

impl<'a> Lemma<'a> {
    /// A goal that is `about_runs` is so only about those that meet the assumptions.
    pub fn all(
        system: &'a System,
        using: &'a [String],
        about_runs: bool,
    ) -> Result<Vec<Self>, Misfit> {
        let assumptions =
            system.assumptions.iter().chain(&system.book.assumptions).filter(|_| about_runs);
        let assumptions =
            assumptions.map(|it| Ok(Self::Temporal(None, Statement::plain(it.clone()))));
        let named = using.iter().map(|name| {
            let goal = system.goals.iter().find(|goal| goal.name == *name);
            let goal = goal.ok_or_else(|| format!("there is no property `{name}`"))?;
            if let Claim::Safe(failures) = &goal.claim {
                return Ok(Self::Safe(failures));
            } else if let Claim::NonZeno = goal.claim {
                return Err(format!("`{name}` is of no use as a lemma"));
            }
            if !about_runs && !system.is_machine_closed() {
                return Err(format!(
                    "`{name}` speaks only of fair infinite runs, and in this model a reachable \
                     state need not lie on one"
                ));
            }
            let stated = statement(system, goal, false);
            let stated = stated.map_err(|why| format!("`{name}` cannot be used: {why}"))?;
            Ok(Self::Temporal(Some(name), stated.expect("it is temporal")))
        });
        named.chain(assumptions).collect()
    }

    /// An invariant of steps serves better as it is.
    pub fn replace_steps(&mut self, steps: &mut StepFlags) {
        let Self::Temporal(_, Statement { parameters, formula, .. }) = self else { return };
        let replaced = |part: &Formula<Expr>| match part.as_invariant(steps.exprs()) {
            None if parameters.is_empty() => steps.replaced(part),
            _ => part.clone(),
        };
        *formula = Formula::And(conjuncts(formula).into_iter().map(replaced).collect());
    }

    pub fn statement(&self) -> Option<&Statement> {
        if let Self::Temporal(_, statement) = self { Some(statement) } else { None }
    }
}

impl Knowledge {
    pub fn of(
        system: &System,
        history: &History,
        lemmas: &[Lemma],
        about_runs: bool,
        method: Method,
    ) -> Result<Self, Misfit> {
        let exprs = &*system.exprs;
        let (mut facts, mut responses, mut of_runs) =
            (system.book.types.clone(), Vec::new(), Vec::new());
        let takes_any = about_runs
            && matches!(
                method,
                Method::Validity
                    | Method::GeneralizedDiagram
                    | Method::PredicateDiagram
                    | Method::Abstraction
            );
        for lemma in lemmas {
            let (name, Statement { parameters, guard, formula }) = match lemma {
                Lemma::Safe(failures) => {
                    facts.extend(failures.iter().map(|it| exprs.not(happens(system, it))));
                    continue;
                }
                Lemma::Temporal(name, statement) => (name, statement),
            };
            let mut is_used = false;
            for part in conjuncts(formula) {
                let flat = history.flattened(exprs, part).ok();
                if let Some(fact) = flat.as_ref().and_then(|it| it.as_invariant(exprs)) {
                    facts.push(for_all(exprs, parameters, exprs.implies(*guard, fact)));
                    is_used = true;
                    continue;
                }
                if part.atoms().into_iter().any(|&atom| system.mentions_next(atom)) {
                    continue;
                }
                if parameters.is_empty() && *guard == Expr::TRUE {
                    of_runs.push(part.clone());
                    is_used |= takes_any;
                }
                if let Some(Shape::Response { trigger, goal, .. }) =
                    flat.map(|it| Shape::of(exprs, &it))
                    && trigger.is_always
                {
                    responses.push(Response {
                        lemma: name.map(Into::into),
                        parameters: parameters.clone(),
                        trigger: exprs.and([*guard, trigger.condition]),
                        outcome: goal,
                    });
                    is_used |= about_runs;
                }
            }
            if let Some(name) = name.filter(|_| !is_used) {
                return Err(format!(
                    "`{name}` has a form that `{}` cannot use: a lemma says `always p`, or `p ~> q` \
                     where it makes a node progress",
                    method.name()
                ));
            }
        }
        let (of_steps, of_states): (Vec<Expr>, Vec<Expr>) =
            facts.into_iter().partition(|&fact| system.mentions_next(fact));
        Ok(Self {
            of_states: exprs.and(of_states),
            of_steps: exprs.and(of_steps),
            responses,
            of_runs,
        })
    }
}

/// The states that have `failure`.
pub(super) fn happens(system: &System, failure: &Failure) -> Expr {
    match failure.command.choices[..] {
        [] => failure.command.guard,
        _ => system.is_enabled(&failure.command),
    }
}

pub(super) fn conjuncts(formula: &Formula<Expr>) -> Vec<&Formula<Expr>> {
    match formula {
        Formula::And(parts) => parts.iter().flat_map(conjuncts).collect(),
        // A `forall` over few values leaves these where it had a premise.
        Formula::Infix(Infix::Implies, pair) if let Formula::Constant(applies) = pair[0] => {
            if applies {
                conjuncts(&pair[1])
            } else {
                Vec::new()
            }
        }
        _ => vec![formula],
    }
}
