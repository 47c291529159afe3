//! Has workers load and check a document. An answer counts only if nothing has changed since the question.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hence_driver::Format;
use hence_formats::disk::identity;
use lsp_types::Url;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{Server, USUAL_TIMEOUT};
use crate::jobs::Running;
use crate::jobs::protocol::{Event, Finding, Flags, Problem, Stated};

#[derive(Default)]
pub struct Analysis {
    pub problems: Vec<Problem>,
    pub properties: Vec<Stated>,
    pub findings: Vec<Finding>,
    /// All that the model reads, or would if it were there.
    pub files: Vec<PathBuf>,
    pub stage: Stage,
    job: Option<(i32, Running)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    Idle,
    Loading {
        then_check: bool,
    },
    Checking,
}

/// The number of a job, and how it has ended.
pub type Answer = (i32, Event);

/// What matters here of a survey or a check.
#[derive(Default, Deserialize)]
#[serde(default)]
struct News {
    problems: Vec<Problem>,
    properties: Option<Vec<Stated>>,
    looks: BTreeMap<PathBuf, IgnoredAny>,
    findings: Vec<Finding>,
}

impl Server<'_> {
    pub(super) fn analyse(&mut self, uri: &Url, then_check: bool) {
        let Some(document) =
            self.documents.get_mut(uri).filter(|it| Format::of(&it.text.path).is_ok())
        else {
            return;
        };
        // A verdict is about the text that was checked, so it goes at once.
        let files = std::mem::take(&mut document.analysis.files);
        let old =
            std::mem::replace(&mut document.analysis, Analysis { files, ..Analysis::default() });
        self.start(uri, Stage::Loading { then_check }, json!({"kind": "survey"}));
        if !old.findings.is_empty() {
            self.publish(uri);
        }
    }

    fn start(&mut self, uri: &Url, stage: Stage, job: Value) {
        let (number, answers) = (self.number(), self.answers.clone());
        let timeout = self.settings.flags.timeout.or(Some(USUAL_TIMEOUT));
        let mut flags = Flags { timeout, ..self.settings.flags.clone() };
        let text = &self.documents[uri].text;
        let file = &text.path;
        // One setting serves all files, but other formats refuse these.
        if Format::of(file).ok() != Some(Format::Promela) {
            flags.fairness = None;
            let names = self.names(text);
            flags.defines.retain(|it| names.mention(it.split(['=', '(']).next().unwrap_or(it)));
        }
        let drafts =
            self.documents.values().map(|it| (it.text.path.to_string_lossy(), &it.text.text));
        let order = json!({"file": file.to_string_lossy(), "drafts": BTreeMap::from_iter(drafts), "flags": flags, "job": job});
        let running = self.workers.start(order, move |event| {
            if !matches!(event, Event::Progress { .. }) {
                answers.send((number, event)).ok();
            }
        });
        let analysis = &mut self.documents.get_mut(uri).expect("it is open").analysis;
        (analysis.stage, analysis.job) = (stage, Some((number, running)));
    }

    pub(super) fn receive(&mut self, (number, event): Answer) {
        let is_asked = |it: &Analysis| it.job.as_ref().is_some_and(|it| it.0 == number);
        let Some((uri, document)) = self.documents.iter_mut().find(|it| is_asked(&it.1.analysis))
        else {
            return;
        };
        let (uri, analysis) = (uri.clone(), &mut document.analysis);
        let news = match event {
            Event::Done(result) => {
                serde_json::from_str(result.get()).expect("a worker is this program")
            }
            Event::Failed(problem) => News { problems: vec![problem], ..News::default() },
            Event::Progress { .. } => unreachable!("it is not passed on"),
        };
        analysis.job = None;
        analysis.problems.extend(news.problems);
        match std::mem::take(&mut analysis.stage) {
            Stage::Loading { then_check } => {
                analysis.properties = news.properties.unwrap_or_default();
                analysis.files =
                    news.looks.into_keys().flat_map(|it| [identity(&it), it]).collect();
                if then_check && analysis.properties.iter().any(|it| !it.is_optional) {
                    self.start(
                        &uri,
                        Stage::Checking,
                        json!({"kind": "check", "properties": [], "with_runs": false}),
                    );
                }
            }
            _ => analysis.findings = news.findings,
        }
        self.publish(&uri);
    }
}
