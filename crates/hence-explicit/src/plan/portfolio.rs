//! Answers one question: chooses reductions, builds a machine, and runs searches on that.

use hence_cluster::Cluster;
use hence_compile::{Events, Machine, Population, Records, Reductions, Settings};
use hence_model::{Budget, Fairness, Program, Stop, Strength, Unit};

use super::question::Question;
use super::replay::Replay;
use super::{Rules, Tuning};
use crate::search::{Halt, Report, Search, Witness};
use crate::store::{Automaton, Exact, Visited};
use crate::{Options, Storage, breadth, depth, partition};

/// After a search of this size has outgrown its population, another restart would be costly.
const CHEAP_RESTART: u64 = 20_000;
const EXACT_GUESSES: usize = 24;
/// The least effort that goes into making a witness of a reduced search a shortest one.
const SHORTENING: u64 = 500_000;

/// These leave out orders of steps, or make several steps one.
const REORDERING: Reductions =
    Reductions::MERGE.union(Reductions::MERGE_FAIRLY).union(Reductions::STUBBORN);

pub struct Portfolio<'a> {
    pub program: &'a Program,
    pub replay: Replay<'a>,
    pub options: &'a Options,
    pub tuning: &'a Tuning,
    pub rules: Option<&'a Rules>,
    /// What one search learns of it serves the next.
    pub population: Population,
    pub cluster: Option<&'a Cluster>,
}

/// How hard to try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Most models are small. They are done before an analysis would be.
    Glance,
    /// Up to this many states, for something less than a verdict.
    Check(u64),
    Full,
}

#[derive(Clone, Copy)]
struct Plan {
    stage: Stage,
    reductions: Reductions,
    fairness: Option<Fairness>,
}

pub struct Answer {
    pub report: Report,
    /// With `Ok`, the goals that have no witness cannot be met.
    pub ending: Result<(), Halt>,
}

impl Portfolio<'_> {
    /// For work that each rank does by itself, and that may be stopped on some.
    pub fn agree<T>(&self, own: Result<T, Halt>) -> Result<T, Halt> {
        match self.cluster {
            Some(cluster) => cluster.crew.agree(own),
            None => own,
        }
    }

    fn hunt(&self, search: Search, report: &mut Report) -> Result<(), Halt> {
        match self.cluster {
            Some(cluster) => partition::hunt(search, &cluster.crew, report),
            None => depth::hunt(search, 0, report),
        }
    }

    pub fn answer(&mut self, question: &Question, stage: Stage, budget: &Budget) -> Answer {
        let fairness = self.options.fairness.filter(|_| question.is_liveness());
        let reduces = self.options.reduce && stage != Stage::Glance;
        let mut reductions = if reduces {
            question.reductions & self.tuning.reductions
        } else {
            Reductions::empty()
        };
        if self.rules.is_some() && question.is_liveness() {
            reductions -= REORDERING;
        }
        let mut plan = Plan { stage, reductions, fairness };
        // Reordering changes who is enabled when.
        plan.reductions -= match fairness {
            None => Reductions::empty(),
            Some(Fairness { strength: Strength::Weak, unit: Unit::Process }) => {
                REORDERING - Reductions::MERGE_FAIRLY
            }
            Some(_) => REORDERING,
        };
        if plan.reductions != reductions && self.options.storage == Storage::Auto {
            // What holds of all runs holds of the fair ones, and where it does not, an unfair cycle
            // is usually near.
            let effort = match stage {
                Stage::Check(effort) => effort,
                _ => u64::MAX,
            };
            let unfair = Plan { stage: Stage::Check(effort), reductions, fairness: None };
            let (answer, _) = self.populate(question, unfair, &budget.share(2));
            if answer.ending.is_ok() && !answer.report.is_complete() {
                return answer;
            }
        }
        let atoms = question.watch.as_ref().map_or(&[][..], |watch| &watch.atoms);
        let atoms = self.rules.map_or(atoms, |rules| &rules.variables);
        let (mut answer, used) = loop {
            let (mut answer, used) = self.populate(question, plan, budget);
            let is_closed =
                |witness: &mut Witness| self.replay.close_loop(&mut witness.trace, atoms);
            if used.is_empty() || answer.report.witnesses.iter_mut().flatten().all(is_closed) {
                break (answer, used);
            }
            // A sliced variable goes round too slowly. With it in the state, another loop may do.
            plan.reductions -= if used.contains(Reductions::SLICE_VARIABLES) {
                Reductions::SLICE_VARIABLES
            } else {
                Reductions::all()
            };
        };
        if used.intersects(REORDERING) {
            answer
                .report
                .witnesses
                .iter_mut()
                .flatten()
                .for_each(|witness| witness.shortest = false);
            if stage == Stage::Full {
                self.shorten(question, plan.reductions - REORDERING, &mut answer.report, budget);
            }
        }
        answer
    }

    /// Replaces finite witnesses by shortest ones, if that is not much more work.
    fn shorten(
        &mut self,
        question: &Question,
        reductions: Reductions,
        report: &mut Report,
        budget: &Budget,
    ) {
        let finite = report
            .witnesses
            .iter_mut()
            .enumerate()
            .filter_map(|(goal, witness)| Some((goal, witness.as_mut()?)));
        let (goals, witnesses): (Vec<usize>, Vec<_>) =
            finite.filter(|(_, witness)| witness.trace.loop_start.is_none()).unzip();
        if !goals.is_empty() {
            let plan = Plan {
                stage: Stage::Check(SHORTENING + report.states),
                reductions,
                fairness: None,
            };
            let (answer, _) = self.populate(&question.only_finite(&goals), plan, &budget.share(4));
            for (witness, shorter) in witnesses.into_iter().zip(answer.report.witnesses) {
                if let Some(shorter) = shorter.filter(|shorter| shorter.shortest) {
                    *witness = shorter;
                }
            }
        }
    }

    /// Searches until the population is large enough. Also returns the reductions that were used.
    fn populate(
        &mut self,
        question: &Question,
        plan: Plan,
        budget: &Budget,
    ) -> (Answer, Reductions) {
        let settings = Settings {
            watch: question.watch.clone(),
            tasks: plan.fairness.map(|fairness| fairness.unit),
            duties: self.rules.map(|rules| rules.duties_for(question)),
            optimise: plan.stage != Stage::Glance,
            reductions: plan.reductions,
            compile_after: self.tuning.compile_after,
        };
        if self.cluster.is_some() {
            // So that a checkpoint does not depend on how far other searches have got.
            self.population = Population::guess(self.program, self.replay.initial.clone());
        }
        let mut guesses = 0;
        loop {
            // A search that lacked some steps may have missed shorter witnesses, so none is kept.
            let mut report = Report::new(question.goals.len());
            let machine = Machine::new(&question.program, &self.population, &settings, budget);
            let machine = self.agree(machine.map_err(Halt::from));
            let used = machine.as_ref().map_or(Reductions::empty(), Machine::reductions);
            let ending = machine
                .and_then(|machine| self.attempt(question, &machine, plan, budget, &mut report));
            let Err(Halt::Outgrown(moves)) = ending else {
                return (Answer { report, ending }, used);
            };
            guesses += 1;
            if !self.population.learn(self.program, &moves, guesses.min(8)) {
                return (
                    Answer {
                        report,
                        ending: Err(Halt::internal("a process has a seat and yet finds none")),
                    },
                    used,
                );
            }
            if report.states > CHEAP_RESTART || guesses > EXACT_GUESSES {
                self.population.loosen(self.program);
            }
        }
    }

    fn attempt(
        &self,
        question: &Question,
        machine: &Machine,
        plan: Plan,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<(), Halt> {
        let strengths = match (self.rules, plan.fairness) {
            (Some(rules), _) => rules.strengths.clone(),
            (_, Some(fairness)) => vec![fairness.strength; machine.tasks()],
            (None, None) => Vec::new(),
        };
        let acceptance = question.acceptance(machine, strengths);
        let most = self.rules.map_or(u64::MAX, |rules| rules.effort);
        let stage = plan.stage;
        let (threads, effort, storage) = match stage {
            Stage::Glance => (1, self.tuning.glance, Storage::Whole),
            Stage::Check(effort) => (self.options.threads, effort, Storage::Auto),
            Stage::Full => (self.options.threads, most, self.options.storage),
        };
        let search = Search {
            machine,
            goals: &question.goals,
            acceptance: acceptance.as_ref(),
            threads,
            effort,
            storage,
            is_raised: self.rules.is_some(),
            budget,
        };
        let mut sample = Records::new(machine.layout().stride);
        let width = depth::key_width(machine);
        let mut ending = match storage {
            Storage::Bitstate | Storage::HashCompaction => {
                self.hunt(search, report).and(Err(Halt::Lossy))
            }
            _ if let Some(cluster) = self.cluster => {
                partition::search(search, cluster, report, &mut sample)
            }
            Storage::Automaton => exhaust(search, Automaton::new(width, budget)?, report),
            _ if self.tuning.depth_first => exhaust(search, Exact::new(width, budget)?, report),
            _ => breadth::search(search, report, &mut sample),
        };
        let is_full = |ending: &Result<(), Halt>| matches!(ending, Err(Halt::Stop(Stop::Memory)));
        if is_full(&ending)
            && stage == Stage::Full
            && storage != Storage::Automaton
            && acceptance.is_some()
            && self.cluster.is_none()
        {
            // Nested depth-first search keeps no edges, so it may fit where the graph did not.
            ending = match exhaust(search, Exact::new(width, budget)?, report) {
                Err(Halt::Refused(_)) => ending,
                other => other,
            };
        }
        if is_full(&ending) && stage == Stage::Full && storage == Storage::Auto {
            // With no deadline, the hunt ends after several times the work that came before it.
            let effort = if budget.remaining().is_some() { u64::MAX } else { 4 * report.states };
            ending = self
                .hunt(Search { effort, storage: Storage::Bitstate, ..search }, report)
                .and(ending);
        }
        report.variety = machine.variety(&question.program, &sample);
        report.may_stall = acceptance.is_some() && report.events.contains(Events::DIVERGED);
        if let Some(rules) = self.rules {
            ending = rules.judge(report, ending, stage);
        }
        if report.is_complete() {
            return Ok(());
        }
        if question.watch.is_none() {
            let saw_all =
                ending.is_ok() && !machine.reductions().contains(Reductions::SLICE_PROCESSES);
            report.taken = saw_all.then(|| machine.taken_edges());
        }
        ending
    }
}

fn exhaust(search: Search, mut visited: impl Visited, report: &mut Report) -> Result<(), Halt> {
    depth::search(search, &mut visited, 0, report)
}
