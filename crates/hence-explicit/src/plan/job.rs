//! The properties that one search, or one series of searches, decides.

use std::time::Instant;

use hence_compile::Events;
use hence_logic::{Formula, Prefix, Term};
use hence_model::{Budget, Finding, Outcome, Program, Property, Requirement, Stop};
use hence_temporal::{Abandoned, Streett};

use super::portfolio::{Portfolio, Stage};
use super::question::Question;
use super::replay::Replay;
use crate::search::{Halt, Report, Witness};

pub struct Job<'a> {
    program: &'a Program,
    replay: &'a Replay<'a>,
    /// The built-in safety properties, or any one other; each with its place in the caller's list.
    pub entries: Vec<Entry<'a>>,
    /// For a formula, the parts of its negation that may yet have a run.
    negation: Option<Vec<Streett<Term>>>,
}

pub struct Entry<'a> {
    pub place: usize,
    pub property: &'a Property,
    pub finding: Finding,
    /// More effort or more time could change the finding.
    pub is_open: bool,
}

impl<'a> Job<'a> {
    pub fn new(
        program: &'a Program,
        replay: &'a Replay,
        properties: impl IntoIterator<Item = (usize, &'a Property)>,
    ) -> Self {
        let finding = Finding {
            outcome: Outcome::Unknown(String::new()),
            states: 0,
            seconds: 0.0,
            warnings: Vec::new(),
        };
        let entry =
            |(place, property)| Entry { place, property, finding: finding.clone(), is_open: true };
        Self {
            program,
            replay,
            entries: properties.into_iter().map(entry).collect(),
            negation: None,
        }
    }

    pub fn is_open(&self) -> bool {
        self.entries.iter().any(|entry| entry.is_open)
    }

    pub fn run(&mut self, portfolio: &mut Portfolio, stage: Stage, budget: &Budget) {
        let start = Instant::now();
        let open: Vec<usize> =
            (0..self.entries.len()).filter(|&index| self.entries[index].is_open).collect();
        let names: Vec<&str> =
            open.iter().map(|&index| &*self.entries[index].property.name).collect();
        if let Ok(mut subject) = budget.progress().subject.lock() {
            *subject = names.join(", ");
        }
        let (mut report, result) = match &self.entries[0].property.requirement {
            Requirement::Temporal(formula) => self.refute(formula, portfolio, stage, budget),
            Requirement::Never(observer) => {
                portfolio.answer(&Question::claim(self.program, *observer), stage, budget)
            }
            Requirement::Assertions | Requirement::NoDeadlock => {
                let requirements =
                    open.iter().map(|&index| &self.entries[index].property.requirement);
                portfolio.answer(&Question::safety(self.program, requirements), stage, budget)
            }
        };
        for (index, witness) in open.into_iter().zip(std::mem::take(&mut report.witnesses)) {
            let requirement = &self.entries[index].property.requirement;
            let is_open =
                witness.is_none() && matches!(result, Err(Halt::Effort | Halt::Stop(Stop::Time)));
            let outcome = self.outcome(requirement, witness, &report, &result);
            let entry = &mut self.entries[index];
            if matches!(outcome, Outcome::Exhausted) {
                entry.finding.warnings.extend(
                    report.fault.as_ref().and_then(|moves| self.replay.fault_warning(moves)),
                );
            }
            (entry.is_open, entry.finding.outcome, entry.finding.states) =
                (is_open, outcome, report.states);
            entry.finding.seconds += start.elapsed().as_secs_f64();
        }
    }

    fn refute(
        &mut self,
        formula: &Formula<Term>,
        portfolio: &mut Portfolio,
        stage: Stage,
        budget: &Budget,
    ) -> (Report, Result<(), Halt>) {
        let mut total = Report::new(1);
        let translate = || {
            hence_temporal::translate(&Formula::prefix(Prefix::Not, formula.clone()), &|| {
                budget.poll().is_err()
            })
        };
        let mut parts = match self.negation.take().map_or_else(translate, Ok) {
            Ok(parts) => parts,
            Err(Abandoned::Interrupted) => {
                return (total, Err(budget.poll().err().unwrap_or(Stop::Time).into()));
            }
            Err(reason) => {
                return (
                    total,
                    Err(Halt::Refused(format!(
                        "{reason}; try splitting it into several properties"
                    ))),
                );
            }
        };
        let (mut index, mut finite) = (0, true);
        let mut result = Ok(());
        while index < parts.len() && !total.is_complete() {
            let question = Question::automaton(self.program, formula, &parts[index], finite);
            let (report, ending) =
                portfolio.answer(&question, stage, &budget.share(parts.len() - index));
            if let Some(witness) = &report.witnesses[0] {
                match self.replay.satisfies(&witness.trace, formula) {
                    // The automaton saw the violation coming before the states show it.
                    Ok(None) if finite => {
                        finite = false;
                        continue;
                    }
                    Err(_) => total.events |= Events::MEANINGLESS,
                    Ok(_) => total.witnesses[0] = Some(witness.clone()),
                }
            }
            total.events |= report.events;
            total.states += report.states;
            total.fault = total.fault.or(report.fault);
            if ending.is_ok() && !report.events.intersects(Events::MEANINGLESS | Events::DIVERGED) {
                parts.remove(index);
            } else {
                (index, result) = (index + 1, result.and(ending));
            }
        }
        self.negation = Some(parts);
        (total, result)
    }

    fn outcome(
        &self,
        requirement: &Requirement,
        witness: Option<Witness>,
        report: &Report,
        result: &Result<(), Halt>,
    ) -> Outcome {
        let is_safety = matches!(requirement, Requirement::Assertions | Requirement::NoDeadlock);
        let after = format!("after {} states", report.states);
        Outcome::Unknown(match (witness, result) {
            (_, Err(Halt::Internal(message))) => return Outcome::Internal((*message).into()),
            (Some(Witness { mut trace, shortest }), _) => {
                if matches!(requirement, Requirement::Assertions) {
                    self.replay.cut_at_failure(&mut trace.moves);
                }
                return Outcome::Violated { trace, shortest };
            }
            (None, Ok(())) if report.events.contains(Events::MEANINGLESS) => {
                "a condition in the formula has a run-time error in a reachable state; guard its indices and divisors".into()
            }
            (None, Ok(())) if report.events.contains(Events::DIVERGED) && !is_safety => {
                "an atomic sequence can loop for ever, and no formula or claim sees inside it; bound the loop, or make it block".into()
            }
            (None, Ok(())) => return Outcome::Exhausted,
            (None, Err(Halt::Refused(reason))) => reason.clone(),
            (None, Err(Halt::Stop(Stop::Interrupted))) => format!("interrupted {after}"),
            (None, Err(Halt::Stop(Stop::Memory))) => format!("out of memory {after}; try a larger --memory, or a smaller model"),
            (None, Err(Halt::Stop(Stop::Time) | Halt::Effort | Halt::Outgrown(_))) => {
                format!("out of time {after}; try a longer --timeout, or a smaller model")
            }
        })
    }
}
