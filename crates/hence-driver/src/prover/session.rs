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
use hence_model::system::script::Place;

use super::subject::Opened;
use super::{Setting, Standing, Subject, Validity, save};
use crate::{Error, Limits};

const MOST_VALUES: usize = 20;

pub struct Session<'a> {
    subject: &'a Subject,
    setting: &'a Setting,
    /// The first is where nothing has been done yet.
    stages: Vec<Stage>,
}

#[derive(Clone, Default)]
struct Stage {
    lines: Vec<String>,
    /// How many steps the lines have.
    steps: usize,
    goals: Vec<Goal>,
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

impl<'a> Session<'a> {
    pub fn start(
        subject: &'a Subject,
        setting: &'a Setting,
        limits: &Limits,
    ) -> Result<Self, Error> {
        let mut session = Self { subject, setting, stages: Vec::new() };
        session.reach(Stage::default(), limits)?;
        Ok(session)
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
        let Some(line) = language::terminated(line) else { return Ok(()) };
        let mut stage = self.stage().clone();
        let words = Vec::from_iter(line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
        let has_term = words.contains(&"instantiate") || words.contains(&"cut");
        for (name, ty) in stage.variables.iter().filter(|it| has_term && words.contains(&&*it.0)) {
            let before = stage.declared.insert(name.clone(), ty.clone());
            if before.as_deref().unwrap_or("int") != ty {
                stage.lines.push(format!("var {}: {ty};", language::quote(name)));
            }
        }
        stage.lines.push(line);
        self.reach(stage, limits)
    }

    /// Takes back the last line, if there is one.
    pub fn undo(&mut self) -> bool {
        self.stages.len() > 1 && self.stages.pop().is_some()
    }

    fn reach(&mut self, stage: Stage, limits: &Limits) -> Result<(), Error> {
        let text = stage.lines.join("\n");
        let stage = Opened::with(self.subject, self.setting, &text, limits, |opened| {
            let (exprs, replay) = (&opened.system.exprs, opened.replay(None, stage.steps));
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
            Ok(Stage { steps, goals: goals.collect(), variables, ..stage })
        })?;
        self.stages.push(stage);
        Ok(())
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
            let saved =
                origin.map(|(proof, name)| save::save(opened.sources, proof, name, self.script()));
            Ok((validity, saved))
        })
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
