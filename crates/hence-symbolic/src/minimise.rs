//! Keeps only the lemmas that a proof needs, after Ivrii, Gurfinkel and Belov, "Small inductive safe
//! invariants" (FMCAD 2014). Cores say which lemmas rule out the exit and which ones those rest on;
//! then each that is left is tried without. The effort is bounded, so the result need not be minimal.

use hence_logic::fol::{Expr, Sort};
use hence_solvers::smt::{Launcher, Solver, Trouble};

use crate::problem::Problem;
use crate::unroll::{Frame, Naming};

/// What a query is taken to cost beside the solver's own count, in ticks.
const COST_OF_QUERY: u64 = 1_000;

/// The share of the remaining time that may go into a shorter proof.
const SHARE_OF_TIME: u32 = 5;

/// Conditions, each on a location.
pub(crate) type Lemmas = Vec<(usize, Expr)>;

pub(crate) struct Proof<'a> {
    pub problem: &'a Problem,
    /// Invariants that cost nothing.
    pub given: &'a [(usize, Expr)],
    pub depth: usize,
}

impl Proof<'_> {
    /// `lemmas` must be invariants, which with the given ones are inductive and rule out the exit.
    pub fn minimise(
        &self,
        mut lemmas: Lemmas,
        ticks: u64,
        launcher: &Launcher,
    ) -> Result<Lemmas, Trouble> {
        let exprs = &self.problem.exprs;
        lemmas.retain(|lemma| !self.given.contains(lemma));
        if lemmas.len() <= 1 {
            return Ok(lemmas);
        }
        lemmas.sort_by_cached_key(|lemma| exprs.subexpressions([lemma.1]).len());
        let time = launcher.budget.remaining().map(|time| time / SHARE_OF_TIME);
        let budget = time.map_or(launcher.budget.clone(), |time| launcher.budget.within(time));
        let mut kept: Vec<usize> = (0..lemmas.len()).collect();
        // Whatever stops this leaves a proof behind.
        let solver = Launcher { budget, ..launcher.clone() }.start(exprs);
        drop(
            solver
                .and_then(|solver| Questions::new(self, &lemmas, solver, ticks).shrink(&mut kept)),
        );
        launcher.budget.poll()?;
        Ok(kept.into_iter().map(|index| lemmas[index]).collect())
    }
}

struct Questions {
    solver: Solver,
    ticks_left: u64,
    /// For each lemma, that it is assumed.
    switches: Vec<Expr>,
    /// For each lemma, that it is false at the end of a path of assumed states.
    breaks: Vec<Expr>,
    exit: Expr,
}

impl Questions {
    fn new(proof: &Proof, lemmas: &[(usize, Expr)], mut solver: Solver, ticks_left: u64) -> Self {
        let Proof { problem, given, depth } = *proof;
        let exprs = &*problem.exprs;
        let switches: Vec<Expr> =
            lemmas.iter().map(|_| exprs.variable("assumed", Sort::Bool)).collect();
        let switched = lemmas.iter().zip(&switches);
        let switched = switched.map(|(&(at, lemma), &switch)| (at, exprs.implies(switch, lemma)));
        let known: Lemmas = given.iter().copied().chain(switched).collect();

        let mut frame = Frame::anywhere(problem, 0..problem.locations.len());
        solver.assert(frame.meets(exprs, &known));
        let exit = frame.step(problem, problem.exits(), Naming::Folded).formula;
        let walked = exprs.variable("walked", Sort::Bool);
        for index in 1..=depth {
            let step = frame.step(problem, problem.onward(), Naming::Folded);
            frame = step.after;
            let assumed = frame.meets(exprs, if index < depth { &known } else { given });
            solver.assert(exprs.implies(walked, exprs.and([step.formula, assumed])));
        }
        let breaks = |lemma| exprs.and([walked, exprs.not(frame.meets(exprs, &[lemma]))]);
        let breaks = lemmas.iter().copied().map(breaks).collect();
        Self { solver, ticks_left, switches, breaks, exit }
    }

    fn shrink(mut self, kept: &mut Vec<usize>) -> Result<(), Trouble> {
        let Some(needed) = self.support(kept.clone())? else { return Ok(()) };
        *kept = needed;
        self.ticks_left /= 4;
        for doubted in kept.clone().into_iter().rev() {
            let others: Vec<usize> = kept.iter().copied().filter(|&each| each != doubted).collect();
            if others.len() < kept.len()
                && let Some(needed) = self.support(others)?
            {
                *kept = needed;
            }
        }
        Ok(())
    }

    /// Some of `allowed` that make a proof, if there are such.
    fn support(&mut self, mut allowed: Vec<usize>) -> Result<Option<Vec<usize>>, Trouble> {
        'again: loop {
            let Some(mut needed) = self.refute(self.exit, &allowed)? else { return Ok(None) };
            let mut done = 0;
            while let Some(&lemma) = needed.get(done) {
                done += 1;
                if self.refute(self.breaks[lemma], &needed)?.is_some() {
                    continue;
                }
                let Some(mut more) = self.refute(self.breaks[lemma], &allowed)? else {
                    allowed.retain(|&each| each != lemma);
                    continue 'again;
                };
                more.retain(|each| !needed.contains(each));
                needed.extend(more);
            }
            needed.sort_unstable();
            return Ok(Some(needed));
        }
    }

    /// Enough of `lemmas` to contradict `mishap`, if they do.
    fn refute(&mut self, mishap: Expr, lemmas: &[usize]) -> Result<Option<Vec<usize>>, Trouble> {
        let spent = || Trouble::Unknown("the effort is spent".into());
        let switches = lemmas.iter().map(|&lemma| self.switches[lemma]);
        let assumptions: Vec<Expr> = [mishap].into_iter().chain(switches).collect();
        let before = self.solver.ticks();
        let limit = self.ticks_left.checked_sub(COST_OF_QUERY).filter(|&left| left > 0);
        let answer = self.solver.check_within(&assumptions, limit.ok_or_else(spent)?)?;
        self.ticks_left =
            self.ticks_left.saturating_sub(COST_OF_QUERY + self.solver.ticks() - before);
        if answer.ok_or_else(spent)? {
            return Ok(None);
        }
        let core = self.solver.core()?;
        Ok(Some(
            lemmas.iter().copied().filter(|&each| core.contains(&self.switches[each])).collect(),
        ))
    }
}
