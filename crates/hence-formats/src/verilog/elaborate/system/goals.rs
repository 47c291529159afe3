//! The properties of a design, and its assumptions.

use std::sync::Arc;

use hence_logic::fol::{Expr, Substitution};
use hence_logic::{Diagnostic, Formula, Prefix};
use hence_model::system::hierarchy::{Focus, Plan, Question, Reasoning};
use hence_model::system::{Choice, Claim, Command, Domain, Failure, FailureKind, Goal};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Builder, Result};
use crate::spelling;
use crate::verilog::ASSERTIONS;
use crate::verilog::elaborate::assertions::Check;
use crate::verilog::syntax::Role;

/// The parts of the assertions that can fail in finite time, if there are others.
const SAFETY: &str = "safety";
const SETTLES: &str = "settles";

pub fn again_and_again(condition: Expr) -> Formula<Expr> {
    Formula::recurring(Formula::Atom(condition))
}

impl Builder<'_, '_> {
    pub(super) fn add_goals(&mut self) -> Result<()> {
        let (design, exprs) = (self.design, self.design.exprs);
        let mut taken = FxHashSet::from_iter(
            [ASSERTIONS, SAFETY, SETTLES, "ltl", "invariant"].map(String::from),
        );
        let (mut all, mut live, mut goals) = (Vec::new(), Vec::new(), Vec::new());
        for check in design.checks.values() {
            let fails = self.need(exprs.or(check.failures.iter().copied()))?;
            let formulas =
                check.formulas.iter().map(|it| self.formula(it)).collect::<Result<Vec<_>>>()?;
            if check.role == Role::Assume {
                let holds = exprs.not(fails);
                self.system.constraints.push(
                    check
                        .family
                        .map_or(holds, |it| design.values.for_all(it.index, it.range, holds)),
                );
                self.system.assumptions.extend(formulas);
                continue;
            }
            let (name, failure) =
                (spelling::unused(&check.name, &mut taken), self.failure(check, fails));
            let goal = |name: &String, claim| Goal {
                name: name.clone(),
                description: check.description.clone(),
                span: Some(check.span),
                claim,
            };
            let hierarchy = Arc::make_mut(&mut self.system.hierarchy);
            if check.role == Role::Cover {
                let why = "only a sequence can be covered, and this is a property";
                goals.push(goal(
                    &name,
                    if check.is_unsupported {
                        Claim::Unsupported(why.into())
                    } else {
                        Claim::Safe(vec![failure])
                    },
                ));
                Arc::make_mut(&mut self.system.design).covers.push(name);
                continue;
            }
            hierarchy.optional.insert(name.clone());
            let claim = match formulas.len() {
                0 => Claim::Safe(vec![failure.clone()]),
                _ => {
                    let never = (fails != Expr::FALSE)
                        .then(|| Formula::prefix(Prefix::Always, Formula::Atom(exprs.not(fails))));
                    let mut parts = Vec::from_iter(formulas.into_iter().chain(never));
                    live.push(name.clone());
                    Claim::Temporal(if parts.len() == 1 {
                        parts.remove(0)
                    } else {
                        Formula::And(parts)
                    })
                }
            };
            all.extend((fails != Expr::FALSE).then_some(failure));
            goals.push(goal(&name, claim));
        }
        if design.checks.values().all(|it| it.role != Role::Assert)
            && design.request.expects_assertions
        {
            self.warnings.push(
                Diagnostic::at(design.request.top.name.span, "this design has no assertions")
                    .with_help("`--ltl` and `--invariant` state properties of its signals"),
            );
        }
        self.add_summary(all, live);
        self.system.goals.extend(goals);
        self.add_settling()
    }

    fn formula(&mut self, formula: &Formula<Expr>) -> Result<Formula<Expr>> {
        let images = formula
            .atoms()
            .into_iter()
            .map(|&it| Ok((it, self.need(it)?)))
            .collect::<Result<FxHashMap<_, _>>>()?;
        Ok(formula.substitute(&|it| Formula::Atom(images[it])))
    }

    /// In a family, it picks the member.
    fn failure(&self, check: &Check, fails: Expr) -> Failure {
        let (exprs, mut command) = (self.design.exprs, Command::guarded(fails));
        if let Some(family) = check.family {
            let symbol = exprs.copy(family.index);
            command.guard = exprs.and([
                family.range.contains(exprs, symbol),
                Substitution::new(exprs, [(family.index, symbol)]).apply(fails),
            ]);
            command.choices.push(Choice { symbol, domain: Domain::default() });
        }
        let outcome = if check.role == Role::Cover { "is reached" } else { "fails" };
        Failure {
            command,
            kind: FailureKind::Condition,
            message: format!("`{}` {outcome}", check.name),
            span: Some(check.span),
        }
    }

    /// All assertions together. Those about liveness are checked one by one.
    fn add_summary(&mut self, failures: Vec<Failure>, mut live: Vec<String>) {
        let goal = |name: &str, description: &str, claim| Goal {
            name: name.into(),
            description: description.into(),
            span: None,
            claim,
        };
        let everything = "every assertion holds";
        if live.is_empty() {
            return self.system.goals.push(goal(ASSERTIONS, everything, Claim::Safe(failures)));
        }
        let (hierarchy, why) = (
            Arc::make_mut(&mut self.system.hierarchy),
            "it is made of several properties; name one of them",
        );
        self.system.goals.push(goal(ASSERTIONS, everything, Claim::Unsupported(why.into())));
        if !failures.is_empty() {
            self.system.goals.push(goal(
                SAFETY,
                "no assertion fails in finite time",
                Claim::Safe(failures),
            ));
            hierarchy.optional.insert(SAFETY.into());
            live.insert(0, SAFETY.into());
        }
        let questions = vec![Question::new("", Focus::default(), live)];
        hierarchy
            .plans
            .insert(ASSERTIONS.into(), Plan { reasoning: Reasoning::Obligations, questions });
    }

    /// Where time cannot pass, no assertion can fail.
    fn add_settling(&mut self) -> Result<()> {
        let design = self.design;
        if let Some(settled) = design.scheduler.settled {
            let rests = design.exprs.or([settled]
                .into_iter()
                .chain(design.scheduler.finished)
                .map(|it| design.cells[it].now));
            let (claim, description) = (
                Claim::Temporal(again_and_again(self.need(rests)?)),
                "the design never runs for ever at one time".into(),
            );
            self.system.goals.push(Goal { name: SETTLES.into(), description, span: None, claim });
        }
        Ok(())
    }
}
