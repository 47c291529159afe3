//! A proof by hand.
//!
//! A session is only the text of its script. After each command that text is read with the model and
//! replayed, as `hence check` will do, so what is saved is what was seen. Only the provers are not
//! asked twice, until the end.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Instant;

use hence_deduce::scripts::{Doubt, Replay};
use hence_deduce::tactics::{Setback, sides};
use hence_formats::{language, write};
use hence_logic::Diagnostic;
use hence_model::system::proof::Proof;
use hence_model::system::script::Place;
use serde::{Deserialize, Serialize};

use super::subject::Opened;
use super::{Setting, Standing, Subject, Validity};
use crate::document::{Document, Unsaved, unix};
use crate::editing::{Change, ProofText, manuscript};
use crate::{Error, Limits};

const MOST_VALUES: usize = 20;

pub struct Session<'a> {
    subject: &'a Subject,
    setting: &'a Setting,
    /// The first is where nothing has been done yet.
    stages: Vec<Stage>,
}

/// A script so far. The workbench keeps these in its page.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Stage {
    pub lines: Vec<String>,
    /// How many steps the lines have.
    steps: usize,
    #[serde(skip)]
    pub goals: Vec<Goal>,
    /// The variables of the first goal that the model does not declare, with their types.
    variables: Vec<(String, String)>,
    /// The types that the lines give to such names.
    declared: HashMap<String, String>,
}

/// The hypotheses imply one of the conclusions.
#[derive(Clone)]
pub struct Goal {
    pub formulas: Vec<(Place, String)>,
}

impl Stage {
    pub fn first(subject: &Subject, setting: &Setting, limits: &Limits) -> Result<Self, Error> {
        Self::default().reach(subject, setting, limits)
    }

    /// What a line of commands leads to, unless it is empty.
    pub fn then(
        &self,
        line: &str,
        subject: &Subject,
        setting: &Setting,
        limits: &Limits,
    ) -> Result<Option<Self>, Error> {
        let Some(line) = language::terminated(line) else { return Ok(None) };
        let mut stage = self.clone();
        let words = Vec::from_iter(line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
        let has_term = words.contains(&"instantiate") || words.contains(&"cut");
        for (name, ty) in stage.variables.iter().filter(|it| has_term && words.contains(&&*it.0)) {
            let before = stage.declared.insert(name.clone(), ty.clone());
            if before.as_deref().unwrap_or("int") != ty {
                stage.lines.push(format!("var {}: {ty};", language::quote(name)));
            }
        }
        stage.lines.push(line);
        stage.reach(subject, setting, limits).map(Some)
    }

    fn reach(self, subject: &Subject, setting: &Setting, limits: &Limits) -> Result<Self, Error> {
        let text = self.lines.join("\n");
        Opened::with(subject, setting, &text, limits, |opened| {
            let (exprs, replay) = (&opened.system.exprs, opened.replay(None, self.steps));
            if let Some(complaint) = complaint(&opened, &replay) {
                return Err(Error::input(complaint, opened.sources.clone()));
            }
            let goals = replay.tactician.open().iter().map(|goal| {
                let formulas = sides(exprs, goal).into_iter();
                Goal { formulas: formulas.map(|it| (it.0, opened.show(goal, it.2))).collect() }
            });
            let typed = |it| (exprs.name(it).into(), write::show_sort(exprs, exprs.sort(it)));
            let variables = replay.tactician.own_variables().into_iter().map(typed).collect();
            let steps = opened.system.question.script.steps.len();
            Ok(Self { steps, goals: goals.collect(), variables, ..self })
        })
    }
}

impl<'a> Session<'a> {
    pub fn start(
        subject: &'a Subject,
        setting: &'a Setting,
        limits: &Limits,
    ) -> Result<Self, Error> {
        Ok(Self { subject, setting, stages: vec![Stage::first(subject, setting, limits)?] })
    }

    fn stage(&self) -> &Stage {
        self.stages.last().expect("the first is never undone")
    }

    pub fn goals(&self) -> &[Goal] {
        &self.stage().goals
    }

    pub fn script(&self) -> &[String] {
        &self.stage().lines
    }

    /// Takes a line of commands. If one fails, nothing changes.
    pub fn enter(&mut self, line: &str, limits: &Limits) -> Result<(), Error> {
        let stage = self.stage().then(line, self.subject, self.setting, limits)?;
        self.stages.extend(stage);
        Ok(())
    }

    /// Takes back the last line, if there is one.
    pub fn undo(&mut self) -> bool {
        self.stages.len() > 1 && self.stages.pop().is_some()
    }

    /// Checks the whole script afresh. If it proves a condition, it is saved in the file whose path
    /// is returned. The verdict stands even if that fails.
    pub fn finish(
        &self,
        limits: &Limits,
    ) -> Result<(Validity, Option<Result<PathBuf, Error>>), Error> {
        let start = Instant::now();
        Opened::with(self.subject, self.setting, &self.script().join("\n"), limits, |opened| {
            let validity = opened.conclude(None, start);
            let origin = opened
                .origin
                .filter(|_| validity.verdict == Standing::Valid && !self.script().is_empty());
            let saved = origin.map(|(proof, name)| self.save(&opened, proof, name));
            Ok((validity, saved))
        })
    }

    fn save(&self, opened: &Opened, proof: &Proof, condition: &str) -> Result<PathBuf, Error> {
        let span = proof.span.expect("a proof that is read has a place");
        let (file, model) =
            (opened.sources.file(span.file), self.setting.file.as_ref().expect("it has a proof"));
        let refuse = |why: Unsaved| {
            Diagnostic::unlocated(format!("cannot write `{}`: {why}", file.name))
                .with_help("the script is not saved; paste it into the proof")
        };
        let mut document = Document::open(file.name.as_ref()).map_err(|it| refuse(it.into()))?;
        let (manuscript, sources) = manuscript(model, &self.setting.options)?;
        let is_own = |it: &ProofText| {
            it.span.end == span.end && sources.file(it.span.file).name == file.name
        };
        let written = manuscript
            .proofs()
            .into_iter()
            .find(is_own)
            .filter(|_| document.text() == unix(&file.text));
        let property = written.ok_or_else(|| refuse(Unsaved::Changed))?.property;
        let change = Change::Script { condition: condition.into(), lines: self.script().into() };
        document.save(&manuscript.change(&property, &change)?.text).map_err(refuse)?;
        Ok(file.name.clone().into())
    }
}

fn complaint(opened: &Opened, replay: &Replay) -> Option<Diagnostic> {
    let (step, setback) = replay.setback.as_ref()?;
    let complaint = Diagnostic::at(step.span, replay.shortfall()?);
    let Setback::Undecided(Doubt::Invalid(goal)) = setback else { return Some(complaint) };
    let values = opened.counter_model(goal).map(|it| it.values).unwrap_or_default();
    let values = values.iter().take(MOST_VALUES).map(|it| format!("{} = {}", it.name, it.value));
    Some(match Vec::from_iter(values).join(", ") {
        values if values.is_empty() => complaint,
        values => complaint.with_help(format!("it is false for {values}")),
    })
}
