//! Properties that are settled by a [`Plan`]: by questions about parts and levels of a system, each of which
//! is read as a model of its own. The answers come from the engines, or in an audit from saved evidence, and
//! the same code puts them together.

mod answers;
mod circles;
mod lemmas;

use std::sync::Arc;

use hence_logic::{Budget, Diagnostic, Span};
use hence_model::system::hierarchy::{Component, Plan, Reasoning, Subject};

use crate::{Counterexample, Error, Model, Property, Report, Verdict};
pub(crate) use answers::{Memory, Source};

/// What has become of a plan.
#[derive(Debug)]
pub struct Composition {
    pub(crate) property: String,
    /// As `obligations` or `induction`.
    pub method: &'static str,
    pub answer: Option<bool>,
    pub obligations: Vec<Obligation>,
    /// Duties that would each be done if the next were, and the last if the first were.
    pub circle: Vec<String>,
}

/// One goal of one question.
#[derive(Clone, Debug)]
pub struct Obligation {
    /// The path of the component, or the name of the system; and the case, if there are several.
    pub about: String,
    pub name: String,
    pub description: String,
    /// Or why there is no model to check.
    pub found: Result<Arc<Found>, String>,
    /// It was tried as a lemma, and the proof can do without it.
    pub is_optional: bool,
    /// What saved evidence calls it.
    pub(crate) key: String,
    path: String,
    subject: Subject,
}

#[derive(Debug)]
pub struct Found {
    pub model: Arc<Model>,
    pub report: Report,
}

#[derive(Clone, Copy)]
pub(crate) struct Composer<'a> {
    pub model: &'a Model,
    pub source: Source<'a>,
    pub budget: &'a Budget,
}

impl Found {
    pub fn property(&self) -> &Property {
        self.model.property(&self.report.property).expect("it has been checked")
    }
}

impl Obligation {
    pub fn answer(&self) -> Option<bool> {
        self.found.as_ref().ok().and_then(|it| it.report.verdict.answer(it.property()))
    }

    /// Why it has no answer.
    pub fn reason(&self) -> Option<&str> {
        match self.found.as_ref().map(|it| &it.report.verdict) {
            Err(reason) | Ok(Verdict::Unknown(reason)) => Some(reason),
            Ok(_) => None,
        }
    }

    pub fn title(&self) -> String {
        format!("`{}` of `{}`", self.name, self.about)
    }

    /// Whether it is about this part, or one that is alike.
    pub fn concerns(&self, component: &Component) -> bool {
        self.path == component.path || self.subject == component.subject
    }

    fn complaint(&self) -> String {
        match self.reason() {
            Some(reason) => format!("{} is unknown: {reason}", self.title()),
            None if self.path.is_empty() => format!("{} does not follow", self.title()),
            None => format!("{} is false of that part alone", self.title()),
        }
    }
}

impl Composition {
    /// Those that the answer rests on.
    pub(crate) fn decisive(&self) -> impl Iterator<Item = (&Obligation, &Found)> {
        let agreeing = self
            .obligations
            .iter()
            .filter(|it| self.answer.is_some() && it.answer() == self.answer);
        let most = if self.answer == Some(true) { usize::MAX } else { 1 };
        agreeing.take(most).filter_map(|it| Some((it, &**it.found.as_ref().ok()?)))
    }

    pub(crate) fn has_evidence(&self) -> bool {
        self.decisive().all(|it| it.1.report.verdict.evidence().is_some())
    }

    pub fn is_audited(&self) -> bool {
        self.decisive().all(|it| it.1.report.verdict.is_audited())
    }

    /// The first obligation that is in the way and has a run against it, with that run and its model.
    pub fn counterexample(&self) -> Option<(&Obligation, &Arc<Model>, &Counterexample)> {
        let failed = self
            .obligations
            .iter()
            .filter(|it| self.answer != Some(true) && it.answer() != Some(true));
        let mut failed = Vec::from_iter(failed);
        failed.sort_by_key(|it| it.is_optional);
        failed.into_iter().find_map(|obligation| {
            let Found { model, report } = &**obligation.found.as_ref().ok()?;
            match &report.composition {
                Some(inner) => inner.counterexample(),
                None => Some((obligation, model, report.verdict.counterexample()?)),
            }
        })
    }
}

impl Composer<'_> {
    pub fn settle(&self, property: &str, plan: &Plan) -> Result<Report, Error> {
        let (start, method) = (std::time::Instant::now(), plan.reasoning.name());
        let mut composition = Composition {
            property: property.into(),
            method,
            answer: None,
            obligations: Vec::new(),
            circle: Vec::new(),
        };
        let mut is_refuted = false;
        match plan.reasoning {
            Reasoning::Obligations | Reasoning::Inheritance | Reasoning::Receptiveness => {
                let answers = self.ask(&plan.questions)?;
                for (question, own) in plan.questions.iter().zip(&answers) {
                    if composition.circle.is_empty() && plan.reasoning == Reasoning::Obligations {
                        composition.circle = self.circle(question, own)?;
                    }
                }
                composition.obligations = answers.concat();
                is_refuted = plan.reasoning == Reasoning::Obligations
                    && composition.obligations.iter().any(|it| it.answer() == Some(false));
            }
            Reasoning::Composition | Reasoning::Induction | Reasoning::Automatic => {
                for (done, question) in plan.questions.iter().enumerate() {
                    let budget = &self.budget.share(plan.questions.len() - done);
                    let is_real =
                        Composer { budget, ..*self }.by_lemmas(question, &mut composition)?;
                    if is_real && plan.reasoning == Reasoning::Automatic {
                        composition.obligations.drain(..composition.obligations.len() - 1);
                        is_refuted = true;
                        break;
                    }
                }
            }
        }
        let open =
            composition.obligations.iter().find(|it| !it.is_optional && it.answer() != Some(true));
        let reason = open.filter(|_| !is_refuted).map(|open| match &composition.circle[..] {
            _ if plan.reasoning == Reasoning::Obligations => open.complaint(),
            [] => format!("the proof by {method} fails, since {}", open.complaint()),
            circle => format!("the proof by {method} goes in a circle: {}", in_a_circle(circle)),
        });
        composition.answer = reason.is_none().then_some(!is_refuted);
        let (warnings, composition) = (self.warnings(&composition), Arc::new(composition));
        let verdict =
            reason.map_or_else(|| Verdict::Composed(composition.clone()), Verdict::Unknown);
        let seconds = start.elapsed().as_secs_f64();
        let report = Report::new(property, method, verdict);
        Ok(Report { composition: Some(composition), seconds, warnings, ..report })
    }

    /// A model that is read for a question has the same files first, and then perhaps others.
    fn warnings(&self, composition: &Composition) -> Vec<Diagnostic> {
        let mut all = Vec::new();
        for (obligation, Found { model, report }) in composition.decisive() {
            let name = |model: &Model, span: Span| {
                model.sources().files().get(span.file.index()).map(|it| it.name.clone())
            };
            for warning in report
                .warnings
                .iter()
                .filter(|_| !model.property(&report.property).is_ok_and(|it| it.is_negated))
            {
                let span = warning.span.filter(|&it| name(model, it) == name(self.model, it));
                let own = Diagnostic {
                    message: format!("in `{}`, {}", obligation.about, warning.message),
                    span,
                    help: warning.help.clone(),
                };
                all.extend((!all.contains(&own)).then_some(own));
            }
        }
        all
    }

    /// What a component is called in a report.
    fn about(&self, path: &str) -> String {
        match path {
            "" => self.model.system_name().into(),
            _ => path.into(),
        }
    }
}

pub fn in_a_circle(names: &[String]) -> String {
    Vec::from_iter(names.iter().chain(names.first()).map(|it| format!("`{it}`"))).join(" needs ")
}
