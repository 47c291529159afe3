//! Reads the model of each question, and has its goals decided.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hence_logic::Budget;
use hence_model::system::hierarchy::{Focus, Question};
use serde_json::value::RawValue;

use super::{Composer, Found, Obligation};
use crate::check::Check;
use crate::evidence::{self, Judgement};
use crate::limits::OUT_OF_TIME;
use crate::plan::in_turns;
use crate::{Error, Limits, Model, Property, Report, Verdict};

/// For each question at first, so that a hard one does not hide a violation in another.
const GLANCE: Duration = Duration::from_secs(2);
/// For all others, once one is violated.
const AFTERMATH: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Engines(Check<'a>),
    Evidence {
        saved: &'a BTreeMap<String, Box<RawValue>>,
        solver: &'a Option<String>,
        limits: &'a Limits,
        /// The first that is no acceptance.
        doubt: &'a Mutex<Option<Judgement>>,
    },
}

/// A model, or why it cannot be stated.
type Reading = Result<Arc<Model>, String>;

/// What one command has read and decided, so that it is done once.
#[derive(Default)]
pub(crate) struct Memory {
    models: Mutex<Vec<(Focus, Reading)>>,
    decided: Mutex<Vec<(Focus, Arc<Found>)>>,
}

impl Composer<'_> {
    /// Or why there is none.
    pub fn model_for(&self, focus: &Focus) -> Result<Result<Arc<Model>, String>, Error> {
        let check = match self.source {
            Source::Engines(check) => check,
            Source::Evidence { limits, .. } => return self.model.focused(focus, limits),
        };
        let models = || check.memory.models.lock().expect("no panic is survived");
        if let Some(known) = models().iter().find(|it| it.0 == *focus) {
            return Ok(known.1.clone());
        } else if let Some(reason) = check.limits.spent_by_planner() {
            return Ok(Err(reason));
        }
        let model = self.model.focused(focus, check.limits)?;
        models().push((focus.clone(), model.clone()));
        Ok(model)
    }

    /// The obligations of each question.
    pub(super) fn ask(&self, questions: &[Question]) -> Result<Vec<Vec<Obligation>>, Error> {
        let (mut all, mut models) = (Vec::new(), Vec::new());
        for question in questions {
            let model = self.model_for(&question.focus)?;
            all.push(RefCell::new(self.obligations(question, &model)));
            models.push(model);
        }
        let is_open = |at: usize| {
            models[at].is_ok() && all[at].borrow().iter().any(|it| it.answer().is_none())
        };
        let is_violated =
            || all.iter().any(|own| own.borrow().iter().any(|it| it.answer() == Some(false)));
        let decide = |at: usize, budget: &Budget| match &models[at] {
            Ok(model) => {
                self.decide(&questions[at].focus, model, &mut all[at].borrow_mut(), budget)
            }
            Err(_) => Ok(()),
        };
        let (aftermath, mut unfinished) = (Cell::new(None::<Budget>), Vec::new());
        let is_lone = matches!(&all[..], [only] if only.borrow().len() == 1);
        for at in (0..questions.len()).filter(|&it| is_open(it)) {
            let rest =
                aftermath.take().or_else(|| is_violated().then(|| self.budget.within(AFTERMATH)));
            let budget = rest.as_ref().unwrap_or(self.budget);
            let turn = if is_lone || matches!(self.source, Source::Evidence { .. }) {
                budget.clone()
            } else {
                budget.share(2).within(GLANCE)
            };
            decide(at, &turn)?;
            unfinished.extend((!is_lone && turn.poll().is_err()).then_some(at));
            aftermath.set(rest);
        }
        if let Source::Engines(_) = self.source {
            in_turns(&unfinished, self.budget, |at| is_open(at) && !is_violated(), decide)?;
        }
        Ok(all.into_iter().map(RefCell::into_inner).collect())
    }

    /// With no answers yet.
    fn obligations(
        &self,
        question: &Question,
        model: &Result<Arc<Model>, String>,
    ) -> Vec<Obligation> {
        let Question { about: path, case, focus, goals, is_lenient } = question;
        let about = self.about(path)
            + &if case.is_empty() { String::new() } else { format!(", where {case}") };
        let obligation = |name: &str, description: &str, reason: &str| Obligation {
            about: about.clone(),
            name: name.into(),
            description: description.into(),
            found: Err(reason.into()),
            is_optional: false,
            key: format!("{path} [{case}] {name} {}", focus.granted.len()),
            path: path.clone(),
            subject: focus.subject.clone(),
        };
        let stated =
            |property: &Property| obligation(&property.name, &property.description, OUT_OF_TIME);
        match model {
            Err(why) if goals.is_empty() => vec![obligation("obligations", "", why)],
            Err(why) => goals.iter().map(|it| obligation(it, "", why)).collect(),
            Ok(model) if goals.is_empty() => {
                model.properties().iter().filter(|it| !it.is_optional).map(stated).collect()
            }
            Ok(model) => {
                Vec::from_iter(goals.iter().filter_map(|name| match model.property(name) {
                    Ok(property) => Some(stated(property)),
                    Err(missing) => (!is_lenient).then(|| obligation(name, "", &missing.message)),
                }))
            }
        }
    }

    fn decide(
        &self,
        focus: &Focus,
        model: &Arc<Model>,
        obligations: &mut [Obligation],
        budget: &Budget,
    ) -> Result<(), Error> {
        let open = obligations
            .iter_mut()
            .filter(|it| it.answer().is_none() && model.property(&it.name).is_ok());
        let check = match self.source {
            Source::Engines(check) => check,
            Source::Evidence { .. } => {
                return open.into_iter().try_for_each(|it| self.audit(model, it));
            }
        };
        let (decided, mut unknown) =
            (|| check.memory.decided.lock().expect("no panic is survived"), Vec::new());
        for obligation in open {
            match decided()
                .iter()
                .find(|it| it.0 == *focus && it.1.report.property == obligation.name)
            {
                Some(known) => obligation.found = Ok(known.1.clone()),
                None => unknown.push(obligation),
            }
        }
        if unknown.is_empty() || budget.poll().is_err() {
            return Ok(());
        }
        let properties =
            &unknown.iter().map(|it| model.property(&it.name)).collect::<Result<Vec<_>, _>>()?;
        let reports = Check { properties, budget, style: model.style(), assumed: &[], ..check }
            .model(model)?;
        for (obligation, report) in unknown.into_iter().zip(reports) {
            let found = Arc::new(Found { model: model.clone(), report });
            obligation.found = Ok(found.clone());
            decided().extend(obligation.answer().map(|_| (focus.clone(), found)));
        }
        Ok(())
    }

    fn audit(&self, model: &Arc<Model>, obligation: &mut Obligation) -> Result<(), Error> {
        let Source::Evidence { saved, solver, limits, doubt } = self.source else {
            unreachable!("it is an audit")
        };
        obligation.found = Err("the evidence has nothing for it".into());
        let Some(text) = saved.get(&obligation.key) else { return Ok(()) };
        let judgement =
            match evidence::audit(model, text.get().as_bytes(), None, solver.clone(), limits)? {
                Judgement::Accepted { verdict, reread: None }
                    if verdict.evidence().is_some_and(|it| it.property() == obligation.name) =>
                {
                    let composition =
                        if let Verdict::Composed(it) = &verdict { Some(it.clone()) } else { None };
                    let report =
                        Report { composition, ..Report::new(&obligation.name, "audit", verdict) };
                    obligation.found = Ok(Arc::new(Found { model: model.clone(), report }));
                    return Ok(());
                }
                Judgement::Accepted { .. } => Judgement::Refused(format!(
                    "the evidence for {} is for another property",
                    obligation.title()
                )),
                Judgement::Refused(why) => {
                    Judgement::Refused(format!("for {}, {why}", obligation.title()))
                }
                Judgement::CannotTell(why) => {
                    Judgement::CannotTell(format!("for {}, {why}", obligation.title()))
                }
            };
        doubt.lock().expect("no panic is survived").get_or_insert(judgement);
        Ok(())
    }
}
