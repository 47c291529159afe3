//! Answers one question: builds a machine for it, and runs searches on that.

use hence_compile::{Machine, Population, Settings};
use hence_model::{Budget, Stop};

use super::Tuning;
use super::question::Question;
use crate::search::{Halt, Report, Search};
use crate::store::Exact;
use crate::{Options, breadth, depth};

/// After a search of this size has outgrown its population, another restart would be costly.
const CHEAP_RESTART: u64 = 20_000;
const EXACT_GUESSES: usize = 24;

pub struct Portfolio<'a> {
    pub options: &'a Options,
    pub tuning: &'a Tuning,
    /// What one search learns of it serves the next.
    pub population: Population,
}

/// How hard to try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Most models are small. They are done before an analysis would be.
    Glance,
    Full,
}

impl Portfolio<'_> {
    /// With `Ok`, either every goal has a witness or those without one cannot be met.
    pub fn answer(
        &mut self,
        question: &Question,
        stage: Stage,
        budget: &Budget,
    ) -> (Report, Result<(), Halt>) {
        let mut report = Report::new(question.goals.len());
        for guess in 1.. {
            match self.attempt(question, stage, budget, &mut report) {
                Err(Halt::Outgrown(moves)) => {
                    if !self.population.learn(&question.program, &moves, guess.min(8)) {
                        return (
                            report,
                            Err(Halt::Internal("a process has a seat and yet finds none")),
                        );
                    }
                    if report.states > CHEAP_RESTART || guess > EXACT_GUESSES {
                        self.population.loosen(&question.program);
                    }
                    // A search that lacked some steps may have missed shorter witnesses.
                    report = Report::new(question.goals.len());
                }
                result => return (report, result),
            }
        }
        unreachable!("the population cannot grow for ever")
    }

    fn attempt(
        &self,
        question: &Question,
        stage: Stage,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<(), Halt> {
        let fairness = self.options.fairness.filter(|_| question.is_liveness());
        let settings = Settings {
            watch: question.watch.clone(),
            tasks: fairness.map(|fairness| fairness.unit),
            optimise: stage == Stage::Full,
            compile_after: self.tuning.compile_after,
        };
        let machine = &Machine::new(&question.program, &self.population, &settings, budget)?;
        let acceptance = question.acceptance(machine, fairness.map(|fairness| fairness.strength));
        let (threads, effort) = match stage {
            Stage::Glance => (1, self.tuning.glance),
            Stage::Full => (self.options.threads, u64::MAX),
        };
        let search = Search {
            machine,
            goals: &question.goals,
            acceptance: acceptance.as_ref(),
            threads,
            effort,
            budget,
        };
        let result = if self.tuning.depth_first {
            Err(Halt::Stop(Stop::Memory))
        } else {
            breadth::search(search, report)
        };
        match result {
            // Nested depth-first search keeps no edges, so it may fit where the graph did not.
            Err(Halt::Stop(Stop::Memory)) if self.tuning.depth_first || acceptance.is_some() => {
                let mut visited = Exact::new(machine.layout().observer.end + 1, budget)?;
                match depth::search(search, &mut visited, 0, report) {
                    Err(Halt::Effort) if stage == Stage::Full => result,
                    other => other,
                }
            }
            other => other,
        }
    }
}
