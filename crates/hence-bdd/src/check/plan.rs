//! Shares the effort between the forward search and the goals, in rounds that allow ever more.
//!
//! Goals are best decided among the reachable states. For as long as those are not known, each also
//! gets a small share to work backward among the states that the domains and constraints allow.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use hence_logic::Budget;
use hence_model::system::{Certificate, Outcome};

use super::safety::Safety;
use super::{Arena, Evaluator};
use crate::Options;
use crate::diagram::{Halt, Result};
use crate::encode::{Question, Tester};
use crate::machine::{Machine, Relation, Search};

/// Of the forward search in the first round: about a tenth of a second.
const FIRST_EFFORT: u64 = 1 << 21;
/// A larger set of states is too much for the auditor's solver.
const MOST_CERTIFIED_NODES: usize = 2000;

#[derive(Default)]
pub struct Answer {
    pub outcome: Option<Outcome>,
    /// When it was found.
    pub time: Option<Instant>,
    /// The claim is false, but its lasso does not close outside the cone of influence.
    pub needs_whole: bool,
}

pub struct Plan<'a> {
    machine: &'a Machine<'a>,
    options: &'a Options,
    budget: &'a Budget,
    relation: Relation,
    forward: Search,
    /// For each question, once it has been needed.
    safety: Vec<Option<Safety<'a>>>,
    answers: &'a mut [Answer],
}

impl Answer {
    fn is_open(&self) -> bool {
        self.outcome.is_none() && !self.needs_whole
    }

    fn give(&mut self, outcome: Option<Outcome>) {
        if outcome.is_some() {
            (self.outcome, self.time) = (outcome, Some(Instant::now()));
        }
    }
}

impl<'a> Plan<'a> {
    pub fn new(
        machine: &'a Machine<'a>,
        options: &'a Options,
        budget: &'a Budget,
        answers: &'a mut [Answer],
    ) -> Result<Self> {
        let forward = Search::forgetting(&machine.initial, &machine.layout.forgotten)?;
        let safety = answers.iter().map(|_| None).collect();
        Ok(Self {
            machine,
            options,
            budget,
            relation: machine.relation()?,
            forward,
            safety,
            answers,
        })
    }

    /// Answers every question, and sets `states` if they are to be counted.
    pub fn run(mut self, states: &mut Option<u64>) -> Result<()> {
        let (machine, manager) = (self.machine, &self.machine.manager);
        let (mut effort, mut known) = (self.options.first_effort.unwrap_or(FIRST_EFFORT), None);
        let is_complete = loop {
            if let Some(is_complete) = manager.attempt(effort, || self.search_forward())? {
                break is_complete;
            }
            let arena = match &known {
                Some(arena) => arena,
                None => known.insert(Arena::new(&self.relation, machine.known()?, false)?),
            };
            let open = self.open();
            for &at in &open {
                manager.attempt(effort / 6 / open.len() as u64, || self.decide(at, arena))?;
            }
            effort = effort.saturating_mul(3);
        };
        drop(known);
        if !is_complete {
            return Ok(());
        }
        let reached = self.forward.seen.clone();
        if !self.options.reduce {
            *states = machine.count(&reached)?.try_into().ok();
        }
        let is_certified = self.options.certify && reached.size() <= MOST_CERTIFIED_NODES;
        let lemma = is_certified.then(|| machine.condition(&reached));
        for at in self.open() {
            if let Question::Safe(_) = machine.design.questions[at] {
                let proof = lemma.map(|lemma| Outcome::Proved(Certificate::new(vec![lemma], 1)));
                self.answers[at].give(proof.or(Some(Outcome::Exhausted)));
            }
        }
        if self.open().is_empty() {
            return Ok(());
        }
        let arena = Arena::new(&self.relation, reached, true)?;
        // What is not needed any more should have no say in sifting.
        self.forward.rings.clear();
        self.relation.parts.clear();
        self.safety.clear();
        while let open @ [_, others @ ..] = &self.open()[..] {
            effort = if others.is_empty() { u64::MAX } else { effort.saturating_mul(8) };
            for &at in open {
                manager.attempt(effort, || self.decide(at, &arena))?;
            }
        }
        Ok(())
    }

    fn open(&self) -> Vec<usize> {
        (0..self.answers.len()).filter(|&at| self.answers[at].is_open()).collect()
    }

    /// Whether it went to the end. It stops when nothing is left to find out.
    fn search_forward(&mut self) -> Result<bool> {
        let machine = self.machine;
        loop {
            for at in self.open() {
                if let Some(safety) = safety(&mut self.safety, machine, at)? {
                    self.answers[at].give(safety.violation(
                        machine,
                        &self.relation,
                        &self.forward,
                    )?);
                }
            }
            self.budget.progress().depth.store(self.forward.rings.len() as u64, Relaxed);
            if self.options.reduce && !self.answers.iter().any(Answer::is_open) {
                return Ok(false);
            } else if !self.forward.advance(&self.relation)? {
                return Ok(true);
            }
        }
    }

    fn decide(&mut self, at: usize, arena: &Arena) -> Result<()> {
        let machine = self.machine;
        match &machine.design.questions[at] {
            Question::Safe(_) => {
                let safety = safety(&mut self.safety, machine, at)?.expect("it is of safety");
                self.answers[at].give(Some(safety.search_backward(machine, arena)?));
            }
            Question::Linear(tester) => {
                if !self.find_lasso(at, arena, tester)? {
                    self.answers[at].give(Some(Outcome::Exhausted));
                }
            }
            Question::Branching(formula, _) if Evaluator::new(machine, arena).holds(formula)? => {
                self.answers[at].give(Some(Outcome::Exhausted));
            }
            Question::Branching(_, tester) => {
                let effort = 16 * machine.manager.work().max(FIRST_EFFORT);
                let search = machine.manager.attempt(effort, || self.find_lasso(at, arena, tester));
                // The verdict stands without a path, unless a later round will look for one again.
                if self.answers[at].outcome.is_none() && search != Err(Halt::Effort) {
                    self.answers[at].give(Some(Outcome::Refuted));
                }
                search?;
            }
            Question::Refused(why) => self.answers[at].give(Some(Outcome::Unknown(why.clone()))),
        }
        Ok(())
    }

    fn find_lasso(&mut self, at: usize, arena: &Arena, tester: &Tester) -> Result<bool> {
        let Some(path) = arena.accepted(self.machine, tester)? else { return Ok(false) };
        let path = self.machine.closed(path);
        self.answers[at].needs_whole = path.is_none();
        self.answers[at].give(path.map(|path| Outcome::Violated { path, shortest: false }));
        Ok(true)
    }
}

fn safety<'a, 's>(
    all: &'s mut [Option<Safety<'a>>],
    machine: &'a Machine<'a>,
    at: usize,
) -> Result<Option<&'s mut Safety<'a>>> {
    if let (None, Question::Safe(failures)) = (&all[at], &machine.design.questions[at]) {
        all[at] = Some(Safety::new(machine, failures)?);
    }
    Ok(all[at].as_mut())
}
