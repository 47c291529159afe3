//! The properties that one search, or one series of searches, decides.

use std::time::Instant;

use hence_compile::Events;
use hence_model::{Budget, Finding, Outcome, Property, Requirement, Stop};

use super::portfolio::{Portfolio, Stage};
use super::question::Question;
use super::refutation::Refutation;
use super::specification::Specification;
use super::warnings;
use crate::search::Halt;

pub struct Job<'a> {
    /// The built-in safety properties, or any one other.
    pub entries: Vec<Entry<'a>>,
    refutation: Option<Refutation<'a>>,
}

pub struct Entry<'a> {
    /// Where the property is in the caller's list.
    pub place: usize,
    pub property: &'a Property,
    pub finding: Finding,
    /// More effort or more time could change the finding.
    is_open: bool,
}

impl<'a> Job<'a> {
    pub fn new(properties: impl IntoIterator<Item = (usize, &'a Property)>) -> Self {
        let outcome = Outcome::Unknown(String::new());
        let finding = Finding { outcome, states: 0, seconds: 0.0, warnings: Vec::new() };
        let entry =
            |(place, property)| Entry { place, property, finding: finding.clone(), is_open: true };
        let entries: Vec<Entry> = properties.into_iter().map(entry).collect();
        let specification = entries.first().and_then(|entry| match &entry.property.requirement {
            Requirement::Temporal(formula) => Some(Specification::Formula(formula)),
            Requirement::Automaton(automaton) => Some(Specification::Automaton(automaton)),
            Requirement::Assertions | Requirement::NoDeadlock | Requirement::Never(_) => None,
        });
        Self { entries, refutation: specification.map(Refutation::new) }
    }

    pub fn is_open(&self) -> bool {
        self.entries.iter().any(|entry| entry.is_open)
    }

    pub fn run(&mut self, portfolio: &mut Portfolio, stage: Stage, budget: &Budget) {
        let (start, program) = (Instant::now(), portfolio.program);
        let open: Vec<&mut Entry> = self.entries.iter_mut().filter(|entry| entry.is_open).collect();
        budget.progress().announce(open.iter().map(|entry| &*entry.property.name));
        let mut answer = match (&mut self.refutation, &open[0].property.requirement) {
            (Some(refutation), _) => refutation.run(portfolio, stage, budget),
            (None, &Requirement::Never(observer)) => {
                portfolio.answer(&Question::claim(program, observer), stage, budget)
            }
            (None, _) => {
                let goal = |entry: &&mut Entry| match entry.property.requirement {
                    Requirement::NoDeadlock => Events::DEADLOCK,
                    _ if portfolio.rules.is_some() => Events::alarm(entry.place),
                    _ => Events::FAILED | Events::FAULTED,
                };
                let question = Question::safety(program, open.iter().map(goal).collect());
                portfolio.answer(&question, stage, budget)
            }
        };
        for (goal, entry) in open.into_iter().enumerate() {
            let finding = &mut entry.finding;
            finding.outcome = answer.outcome(goal);
            match (&mut finding.outcome, &entry.property.requirement) {
                (Outcome::Violated { trace, .. }, Requirement::Assertions) => {
                    portfolio.replay.cut_at_failure(&mut trace.moves)
                }
                (Outcome::Exhausted, _) if portfolio.rules.is_none() => {
                    finding.warnings = warnings::of_search(&mut answer.report, portfolio);
                }
                _ => {}
            }
            let may_change = matches!(answer.ending, Err(Halt::Effort | Halt::Stop(Stop::Time)));
            entry.is_open = may_change && matches!(finding.outcome, Outcome::Unknown(_));
            finding.states = answer.report.states;
            finding.seconds += start.elapsed().as_secs_f64();
        }
    }

    /// Warns of the premises that are never true, at about the cost of the property for each.
    pub fn check_premises(&mut self, portfolio: &mut Portfolio, budget: &Budget) {
        for Entry { property, finding, .. } in &mut self.entries {
            if matches!(finding.outcome, Outcome::Exhausted) {
                let vacuity =
                    |premise| warnings::vacuity(premise, portfolio, 2 * finding.states, budget);
                finding.warnings.extend(property.premises.iter().filter_map(vacuity));
            }
        }
    }
}
