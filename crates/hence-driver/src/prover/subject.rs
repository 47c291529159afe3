//! A formula or a condition as a sequent, and the verdict on it.

use std::time::{Duration, Instant};

use hence_audit::proof::Ruling;
use hence_audit::sequent::Sequent;
use hence_deduce::scripts::{self, Doubt, Replay};
use hence_deduce::tactics::{Setback, Tactician};
use hence_deduce::{Element, GLANCE, PATIENCE, Tools};
use hence_formats::language::Question;
use hence_formats::write;
use hence_logic::fol::{Expr, Exprs};
use hence_logic::{Diagnostic, Sources};
use hence_model::system::System;
use hence_model::system::proof::Proof;
use hence_model::system::script::{LoneFormula, Script};
use hence_solvers::smt::Locator;

use super::{CounterModel, Setting, Standing, Subject, Validity};
use crate::deduction::Binding;
use crate::limits::OUT_OF_TIME;
use crate::model::load_question;
use crate::{Error, Limits, worker};

/// A subject that has been read, together with a script.
pub(super) struct Opened<'a> {
    pub system: &'a System,
    pub sources: &'a Sources,
    pub root: Sequent,
    /// The proof that it is a condition of, and its name there.
    pub origin: Option<(&'a Proof, &'a str)>,
    tools: Tools<'a>,
}

impl Setting {
    /// Runs `work` on a deep stack.
    pub(super) fn with<T: Send>(
        &self,
        question: &Question,
        limits: &Limits,
        work: impl FnOnce(&System, &Sources, Tools) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        worker::run(|| {
            let (locator, budget) = (&Locator::new(self.solver.clone()), limits.for_search());
            if self.solver.is_some() {
                locator.launcher(budget)?;
            }
            let (loaded, sources) =
                load_question(question, self.file.as_deref(), &self.options, limits)?;
            work(
                &loaded.system,
                &sources,
                Tools { locator, threads: 1, cache: None, met: &Default::default(), budget },
            )
        })
    }
}

impl Opened<'_> {
    pub fn with<T: Send>(
        subject: &Subject,
        setting: &Setting,
        script: &str,
        limits: &Limits,
        work: impl FnOnce(Opened) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let mut question = Question { script: script.into(), ..Question::default() };
        if let Subject::Formula(text) = subject {
            question.formulas.push(text.clone());
        }
        setting.with(&question, limits, |system, sources, tools| {
            let Subject::Condition { property, name } = subject else {
                let formula = &system.question.formulas[0];
                let claims = [is_defined(&system.exprs, formula), formula.truth];
                let root = scripts::sequent(system, &[background(system)], &claims);
                return work(Opened { system, sources, root, origin: None, tools });
            };
            let property = system.aliases.get(property).unwrap_or(property);
            let goal = system.goals.iter().find(|goal| goal.name == *property);
            let (goal, proof) = goal.zip(system.book.proofs.get(property)).ok_or_else(|| {
                Diagnostic::unlocated(format!("the model has no written proof of `{property}`"))
                    .with_help(format!("one may be as short as `proof {property} by invariance;`"))
            })?;
            let misfit = |why| {
                let message = format!("in the proof of `{property}`: {why}");
                Error::input(Diagnostic { message, span: proof.span, help: None }, sources.clone())
            };
            let (context, _, premises) =
                hence_deduce::premises(system, goal, proof, tools).map_err(misfit)?;
            let Some(name) = name else {
                let names =
                    Vec::from_iter(premises.conditions.iter().map(|it| format!("`{}`", it.name)));
                return Err(Diagnostic::unlocated(
                    "`--condition` must name a condition of the proof",
                )
                .with_help(format!("they are {}", names.join(", ")))
                .into());
            };
            let condition = scripts::condition_named(&premises.conditions, name).map_err(misfit)?;
            let (system, origin) = (&context.system, Some((proof, name.as_str())));
            work(Opened {
                system,
                sources,
                root: scripts::sequent_of(system, condition),
                origin,
                tools,
            })
        })
    }

    pub fn saved_script(&self) -> Option<&Script> {
        self.origin.and_then(|(proof, name)| scripts::script_for(&proof.shows, name))
    }

    /// With no `script`, that of the question.
    pub fn replay<'s>(&'s self, script: Option<&'s Script>, settled: usize) -> Replay<'s> {
        let script = script.unwrap_or(&self.system.question.script);
        scripts::replay(
            self.system,
            self.root.clone(),
            script,
            settled,
            self.tools,
            patience(self.tools),
        )
    }

    pub fn conclude(&self, script: Option<&Script>, start: Instant) -> Validity {
        let replay = self.replay(script, 0);
        let (mut reason, mut counter_model, mut warnings) = (replay.shortfall(), None, Vec::new());
        let mut verdict = if reason.is_none() { Standing::Valid } else { Standing::Unknown };
        if reason.is_some() {
            // A step may lead from what is valid to what is not, so only the root can be refuted.
            let is_likely =
                matches!(replay.setback, Some((_, Setback::Undecided(Doubt::Invalid(_)))));
            match self.refutation(if is_likely { patience(self.tools) } else { GLANCE }) {
                Some(Ok(found)) => {
                    (verdict, reason, counter_model) = (Standing::Invalid, None, Some(found))
                }
                Some(Err(why)) => reason = Some(format!("it seems to be invalid, but {why}")),
                None if self.tools.budget.poll() == Err(hence_logic::Stop::Time) => {
                    reason = Some(OUT_OF_TIME.into());
                }
                None => {}
            }
        } else if let Some(axioms) = hence_deduce::contradiction(self.system, self.tools) {
            let names = Vec::from_iter(axioms.iter().map(|axiom| format!("`{}`", axiom.name)));
            warnings.push(format!("the axioms cannot all be true: {}", names.join(", ")));
        }
        let trusts = replay.tactician.trusts().iter().filter(|_| verdict == Standing::Valid);
        let (trusts, undeclared) = (trusts.map(|it| it.name()).collect(), undeclared(self.system));
        let seconds = start.elapsed().as_secs_f64();
        Validity { verdict, reason, counter_model, trusts, undeclared, warnings, seconds }
    }

    /// Rather one where the formula is false than one where it has an error.
    fn refutation(&self, patience: Duration) -> Option<Result<CounterModel, String>> {
        let (system, exprs) = (self.system, &self.system.exprs);
        let mut ways = vec![(self.root.clone(), None)];
        if let [formula] = &system.question.formulas[..] {
            let known = [background(system), is_defined(exprs, formula)];
            ways = vec![(scripts::sequent(system, &known, &[formula.truth]), None)];
            ways.extend(formula.faults.iter().map(|(fault, message)| {
                (scripts::sequent(system, &known[..1], &[exprs.not(*fault)]), Some(message.clone()))
            }));
        }
        let mut judge = self.tools.judge(system, patience);
        ways.into_iter().find_map(|(goal, error)| {
            let goal = Tactician::skolemised(system, goal);
            let is_broken = judge.follows(goal.facts(), &[Expr::FALSE]) == Ruling::Broken;
            is_broken.then(|| Ok(CounterModel { error, ..self.counter_model(&goal)? }))
        })
    }

    pub fn counter_model(&self, goal: &Sequent) -> Result<CounterModel, String> {
        let found = hence_deduce::counter_model(self.system, goal, self.tools)?;
        let binding = |(term, element): (Expr, Element)| Binding {
            name: self.show(goal, term),
            value: match element {
                Element::Value(value) => write::show_value(self.system, term, &value),
                Element::Opaque(name, number) => format!("{name}#{number}"),
            },
        };
        let values = found.values.into_iter().map(binding).collect();
        Ok(CounterModel { values, error: None, audited: found.is_audited })
    }

    /// The free variables of the goal keep their names, even where a bound one is called the same.
    pub fn show(&self, goal: &Sequent, term: Expr) -> String {
        let mut terms = self.system.exprs.free_variables(goal.facts().iter().copied());
        terms.push(term);
        write::show_all(self.system, &terms).pop().expect("it has the term")
    }
}

/// All the time that is left, since there is but one thing to do.
pub(super) fn patience(tools: Tools) -> Duration {
    tools.budget.remaining().unwrap_or(PATIENCE)
}

/// What the types and the axioms say.
pub(super) fn background(system: &System) -> Expr {
    system.exprs.and([system.is_state()].into_iter().chain(system.book.types.iter().copied()))
}

/// That working it out is no run-time error.
pub(super) fn is_defined(exprs: &Exprs, formula: &LoneFormula) -> Expr {
    exprs.and(formula.faults.iter().map(|fault| exprs.not(fault.0)))
}

pub(super) fn undeclared(system: &System) -> Vec<String> {
    let (exprs, formulas) = (&system.exprs, system.question.formulas.iter());
    let typed =
        |&it: &Expr| format!("{}: {}", exprs.name(it), write::show_sort(exprs, exprs.sort(it)));
    formulas.flat_map(|formula| &formula.undeclared).map(typed).collect()
}
