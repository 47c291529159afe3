//! Automatic invariants for each location, as in STeP (Bjørner, Browne and Manna 1997).
//!
//! The work is done in rounds, the cheap ones first, and each round builds on what the earlier ones
//! proved. A round proposes candidates: guesses from the text (`vocabulary`), or the fixpoint
//! (`explore`) of an abstract domain (`sampled`, `polyhedra`), perhaps on a `partition` of the
//! locations. Only what then passes `houdini` is published, so a fault in a domain can lose
//! invariants but cannot make one up. People are shown only the `readable` ones.
//!
//! Limits: each round has a fixed effort, in the solver's ticks, and one that runs out of it yields
//! nothing. Arrays, bit vectors and data occur only in guesses. No violation is ever found.

mod explore;
mod houdini;
mod partition;
mod polyhedra;
mod readable;
mod rounds;
mod sampled;
mod steps;
mod tidy;
mod vocabulary;

use hence_logic::fol::Expr;
use hence_solvers::smt::{Launcher, Trouble};

use crate::attempt;
use crate::problem::{Answer, Problem};
use rounds::{ROUNDS, Round};
use steps::{Reply, Steps};
use vocabulary::Vocabulary;

/// The ticks for proposing in one round, and again for pruning.
const EFFORT: u64 = 4_000_000;

/// Beyond this many for each location, invariants would slow the other engines more than help them.
const MOST_SHARED: usize = 120;

/// Where even the cheap rounds run out of effort, the others are not tried.
const MOST_ARREARS: isize = 2;

type Facts = Vec<(usize, Expr)>;

struct Generator<'a> {
    steps: Steps<'a>,
    words: Vec<Vocabulary>,
    /// Proved, and not yet published.
    withheld: Facts,
    /// The jobs that were given up, less those that were finished.
    arrears: isize,
}

/// Publishes invariants for people to read: the plain ones that it finds with bounded effort.
pub fn generate(problem: &Problem, launcher: &Launcher) -> Result<(), Trouble> {
    let mut generator = Generator::new(problem, launcher)?;
    ROUNDS
        .into_iter()
        .filter(|round| round.reads_well())
        .try_for_each(|round| generator.play(round))?;
    generator.select()?;
    generator.tidy(4 * EFFORT)?;
    generator.steps.allow(EFFORT);
    let repeated = attempt(readable::spread(&mut generator.steps, &generator.withheld))?;
    problem.publish(generator.withheld.into_iter().chain(repeated.unwrap_or_default()));
    Ok(())
}

/// Publishes invariants as it finds them, until they rule out the exits or the rounds are over.
pub fn run(problem: &Problem, launcher: &Launcher) -> Result<Answer, Trouble> {
    let mut generator = Generator::new(problem, launcher)?;
    for round in ROUNDS {
        let count = generator.withheld.len();
        generator.play(round)?;
        if (round == ROUNDS[0] || generator.withheld.len() > count) && generator.is_safe()? {
            return Ok(problem.safe(generator.withheld, 1));
        }
        if generator.withheld.len() > count {
            generator.tidy(EFFORT / 4)?;
            if generator.withheld.len() <= MOST_SHARED * problem.locations.len() {
                problem.publish(generator.withheld.drain(..));
            }
        }
    }
    Err(Trouble::Unknown("the automatic invariants do not imply the property".into()))
}

fn at(facts: &Facts, location: usize) -> Vec<Expr> {
    facts.iter().filter(|fact| fact.0 == location).map(|fact| fact.1).collect()
}

impl<'a> Generator<'a> {
    fn new(problem: &'a Problem, launcher: &'a Launcher) -> Result<Self, Trouble> {
        let steps = Steps::new(problem, launcher)?;
        Ok(Self {
            steps,
            words: Vocabulary::of_each_location(problem),
            withheld: Vec::new(),
            arrears: 0,
        })
    }

    fn play(&mut self, round: Round) -> Result<(), Trouble> {
        self.steps.learn(&self.steps.problem.facts(0));
        for job in round.jobs(self.steps.problem, &self.words) {
            if self.arrears >= MOST_ARREARS {
                break;
            }
            self.arrears += 1;
            self.steps.allow(EFFORT);
            let proposal = attempt(job.propose(&mut self.steps, &self.words))?;
            round.review(self.steps.exprs, proposal.as_deref(), &mut self.words);
            let Some(mut candidates) = proposal else { continue };
            for (location, candidates) in candidates.iter_mut().enumerate() {
                candidates.extend(&self.words[location].goals);
                let known = self.steps.known(location);
                candidates.retain(|it| *it != Expr::TRUE && !known.contains(it));
            }
            if self.prove(candidates, EFFORT)? {
                self.arrears -= 2;
            }
        }
        Ok(())
    }

    /// Adds the inductive ones among `candidates` to what is withheld, unless that takes too long.
    fn prove(&mut self, candidates: Vec<Vec<Expr>>, effort: u64) -> Result<bool, Trouble> {
        self.steps.allow(effort);
        let Some(proved) = attempt(houdini::prune(&mut self.steps, candidates))? else {
            return Ok(false);
        };
        let exprs = self.steps.exprs;
        let of_location = |(at, all)| tidy::weed(exprs, all).into_iter().map(move |it| (at, it));
        let proved: Facts = proved.into_iter().enumerate().flat_map(of_location).collect();
        self.steps.learn(&proved);
        self.withheld.extend(proved);
        Ok(true)
    }

    /// Keeps the plain ones of what is withheld, as far as they are inductive without the others.
    fn select(&mut self) -> Result<(), Trouble> {
        let (problem, exprs) = (self.steps.problem, self.steps.exprs);
        let (published, written) = (problem.facts(0), vocabulary::literals(problem));
        let (all, mut plain) = (std::mem::take(&mut self.withheld), Vec::new());
        self.steps.allow(4 * EFFORT);
        for location in 0..self.words.len() {
            let (known, lemmas) = (at(&published, location), at(&all, location));
            let short = attempt(tidy::shortened(&mut self.steps, &known, &lemmas))?;
            let mut short = short.unwrap_or(lemmas);
            short.retain(|&lemma| readable::is_plain(exprs, lemma, &written));
            plain.push(short);
        }
        self.steps.forget();
        self.steps.learn(&published);
        if !self.prove(plain, 4 * EFFORT)? {
            self.withheld = all;
        }
        Ok(())
    }

    fn is_safe(&mut self) -> Result<bool, Trouble> {
        for (exit, _) in self.steps.problem.exits() {
            self.steps.allow(EFFORT);
            let reply = attempt(self.steps.escapes(exit, Expr::TRUE, Expr::FALSE))?;
            if !matches!(reply, Some(Reply::No)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Tidies what is withheld, as far as the effort goes.
    fn tidy(&mut self, effort: u64) -> Result<(), Trouble> {
        let published = self.steps.problem.facts(0);
        self.steps.allow(effort);
        let mut tidied = Vec::new();
        for location in 0..self.words.len() {
            let (known, lemmas) = (at(&published, location), at(&self.withheld, location));
            let lemmas = attempt(tidy::tidy(&mut self.steps, &known, &lemmas))?.unwrap_or(lemmas);
            tidied.extend(lemmas.into_iter().map(|lemma| (location, lemma)));
        }
        self.steps.forget();
        self.steps.learn(&[published, tidied.clone()].concat());
        self.withheld = tidied;
        Ok(())
    }
}
