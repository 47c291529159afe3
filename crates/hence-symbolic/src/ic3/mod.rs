//! IC3 (Bradley, VMCAI 2011) modulo theories, on a control-flow graph.
//!
//! Frames over-approximate the states that a few edges reach. A cube from which the exit can be
//! reached is either blocked by a new lemma, or gives a cube of predecessors to block first. When two
//! frames are equal they are an inductive invariant. There are two ways to make the cubes:
//! - by model-based projection, as in Spacer (Komuravelli, Gurfinkel and Chaki, CAV 2014), with the
//!   `guidance` that keeps it from learning the same lemma with ever new constants;
//! - over `predicates`, which interpolants refine: IC3IA (Cimatti, Griggio, Mover and Tonetta, TACAS
//!   2014).
//!
//! Limits: lemmas have no quantifiers, and beyond linear arithmetic projection goes value by value.
//!
//! `hence-circuit` has an IC3 of its own, and only the outline is the same. Here a query goes to another
//! process, so it pays to think between queries: a literal can imply another, lemmas belong to locations,
//! and a path may be spurious. There a query takes microseconds, and the frames are built for that.

mod frames;
mod guidance;
mod obligations;
mod predicates;
mod queries;

use hence_logic::fol::Expr;
use hence_solvers::smt::{Launcher, Trouble};
use rustc_hash::FxHashMap;

use crate::generalise::{Generaliser, loosen};
use crate::problem::{Answer, Move, Problem};
use crate::project::{observables, project};
use crate::unroll::{Refutation, Refuter};
use frames::FOREVER;
use guidance::Guidance;
use obligations::{Obligation, Obligations};
use predicates::Predicates;
use queries::{Queries, Successors};

/// So many literals in a row may fail to be dropped from a lemma.
const PATIENCE: usize = 6;

/// A lemma gets more effort once so many earlier ones differ from it only in their constants.
const SIBLINGS: usize = 2;

pub(crate) fn with_projection(problem: &Problem, launcher: &Launcher) -> Result<Answer, Trouble> {
    Ic3::new(problem, launcher, None).run()
}

pub(crate) fn with_predicates(problem: &Problem, launcher: &Launcher) -> Result<Answer, Trouble> {
    Ic3::new(problem, launcher, Some(Predicates::new(problem))).run()
}

/// Goes through problems whose exits get ever harder to reach, until one is safe. They have the same
/// other edges, so each starts with the frames and the predicates of the one before.
pub(crate) fn rising(
    problem: impl Fn(usize) -> Problem,
    has_predicates: bool,
    launcher: &Launcher,
) -> Result<(usize, Answer), Trouble> {
    let (mut bound, mut top, mut lemmas) = (0, 0, Vec::new());
    let mut predicates = has_predicates.then(|| Predicates::new(&problem(0)));
    loop {
        let problem = problem(bound);
        predicates.iter_mut().for_each(|known| known.add_exits(&problem));
        let mut ic3 = Ic3 { top, ..Ic3::new(&problem, launcher, predicates) };
        lemmas.into_iter().for_each(|(at, cube, level)| ic3.queries.frames.add(at, cube, level));
        if let safe @ Answer::Safe { .. } = ic3.run()? {
            return Ok((bound, safe));
        }
        lemmas = ic3
            .queries
            .frames
            .active()
            .map(|it| (it.location, it.cube.clone(), it.level))
            .collect();
        (bound, top, predicates) = (bound + 1 + bound / 4, ic3.top - 1, ic3.predicates);
    }
}

struct Ic3<'a> {
    problem: &'a Problem,
    launcher: &'a Launcher,
    queries: Queries<'a>,
    obligations: Obligations,
    predicates: Option<Predicates>,
    guidance: Guidance,
    refuter: Option<Refuter<'a>>,
    /// The frame in which the exit is being blocked.
    top: usize,
    /// How many lemmas each literal has been in.
    activity: FxHashMap<Expr, usize>,
}

impl<'a> Ic3<'a> {
    fn new(problem: &'a Problem, launcher: &'a Launcher, predicates: Option<Predicates>) -> Self {
        let (obligations, guidance, refuter, top, activity) = Default::default();
        let queries = Queries::new(problem, launcher);
        Self {
            problem,
            launcher,
            queries,
            obligations,
            predicates,
            guidance,
            refuter,
            top,
            activity,
        }
    }

    fn run(&mut self) -> Result<Answer, Trouble> {
        loop {
            self.top += 1;
            if let Some(moves) = self.block_exit()? {
                return Ok(Answer::Unsafe(moves));
            }
            let converged = self.propagate()?;
            let invariants = self.queries.frames.active().filter(|it| it.level == FOREVER);
            self.problem.publish(invariants.map(|lemma| (lemma.location, lemma.clause)));
            if let Some(level) = converged {
                let lemmas = self.queries.frames.active().filter(|it| it.level > level);
                return Ok(self.problem.safe(lemmas.map(|it| (it.location, it.clause)), 1));
            }
        }
    }

    /// Strengthens the frames until the top one has no edge to the exit, or finds a path there.
    fn block_exit(&mut self) -> Result<Option<Vec<Move>>, Trouble> {
        self.obligations = Obligations::default();
        loop {
            let Some((index, level)) = self.obligations.pop(self.top) else {
                if self.queries.exclude(None, &[], self.top + 1)?.is_some() {
                    return Ok(None);
                }
                let exit = Obligation {
                    location: None,
                    cube: Vec::new(),
                    next: None,
                    guess: None,
                    distance: 0,
                };
                self.obligations.all.push(exit);
                match self.go_back(self.obligations.all.len() - 1, self.top + 1)? {
                    Some(moves) => return Ok(Some(moves)),
                    None => continue,
                }
            };
            self.launcher.budget.poll()?;
            let Obligation { location, cube, guess, .. } = self.obligations.all[index].clone();
            let location = location.expect("the exit is never queued");
            if guess.is_some_and(|guess| !self.guidance.may_go_on(guess)) {
                continue;
            }
            if self.queries.frames.blocks(location, &cube, level) {
                self.postpone(index, level + 1);
            } else if let Some((core, proved)) =
                self.queries.exclude(Some(location), &cube, level)?
            {
                let proved = self.learn(index, core, level, proved)?;
                if proved != FOREVER {
                    self.postpone(index, proved + 1);
                }
            } else {
                self.obligations.retry(index, level);
                if let Some(moves) = self.go_back(index, level)? {
                    return Ok(Some(moves));
                }
            }
        }
    }

    /// Blocks an obligation at a higher level too, which finds paths that are longer than there are
    /// frames. Without a limit on their length, one frame could take for ever.
    fn postpone(&mut self, index: usize, level: usize) {
        if level + self.obligations.all[index].distance <= 2 * self.top + 4 {
            self.obligations.retry(index, level);
        }
    }

    /// Follows the step into an obligation that the solver has just found.
    fn go_back(&mut self, index: usize, level: usize) -> Result<Option<Vec<Move>>, Trouble> {
        let problem = self.problem;
        let exprs = &*problem.exprs;
        let Obligation { location, cube, guess, .. } = self.obligations.all[index].clone();
        let image = self.queries.image(location);
        let edge = &problem.edges[image.edge(location)?];
        let Some(source) = edge.source else {
            let Some(guess) = guess else { return self.concretise(index) };
            self.guidance.give_up(guess);
            return Ok(None);
        };
        let cube = match &self.predicates {
            Some(predicates) => predicates.cube(exprs, source, &mut image.solver)?,
            None => {
                let step = exprs.and([edge.guard, problem.preimage(edge).apply(exprs.and(cube))]);
                let mut model = image.solver.model(exprs, &observables(exprs, [step]))?;
                let keep = problem.locations[source].variables.iter().copied().collect();
                let cube = project(exprs, step, &keep, &mut model);
                let why = || Trouble::Unknown("a step is beyond what IC3 can project".into());
                loosen(exprs, &cube.ok_or_else(why)?)
            }
        };
        let distance = self.obligations.all[index].distance + 1;
        let predecessor =
            Obligation { location: Some(source), cube, next: Some(index), guess, distance };
        self.obligations.add(predecessor, level - 1);
        Ok(None)
    }

    /// The path from the entry through this obligation, unless it exists only in the abstraction.
    fn concretise(&mut self, first: usize) -> Result<Option<Vec<Move>>, Trouble> {
        let exprs = &self.problem.exprs;
        let state = |(at, cube): (usize, &[Expr])| (at, exprs.and(cube.iter().copied()));
        let path: Vec<(usize, Expr)> = self.obligations.path(first).map(state).collect();
        let refuter = match &mut self.refuter {
            Some(started) => started,
            None => self.refuter.insert(Refuter::new(self.problem, self.launcher)?),
        };
        match refuter.refute(&path)? {
            Refutation::Real(moves) => Ok(Some(moves)),
            Refutation::Spurious(reasons) => {
                self.obligations = Obligations::default();
                let refine =
                    |predicates: &mut Predicates| predicates.refine(self.problem, &reasons);
                let why = || Trouble::Unknown("IC3 cannot rule out a path that is not real".into());
                self.predicates.as_mut().is_some_and(refine).then_some(None).ok_or_else(why)
            }
        }
    }

    /// Generalises the core of a blocked obligation into a lemma, and returns its level.
    fn learn(
        &mut self,
        index: usize,
        mut core: Vec<Expr>,
        level: usize,
        proved: usize,
    ) -> Result<usize, Trouble> {
        let exprs = &*self.problem.exprs;
        let location = self.obligations.all[index].location.expect("the exit has no lemmas");
        core.sort_by_key(|literal| self.activity.get(literal));
        let mut oracle = Successors { queries: &mut self.queries, location, level, proved };
        let mut generaliser = Generaliser::new(exprs, &mut oracle, core);
        generaliser.drop_literals(PATIENCE)?;
        let mut cube = generaliser.cube;
        let mut guesses = Vec::new();
        if self.predicates.is_none() {
            let siblings = self.guidance.siblings(&mut oracle.queries.frames, location, &cube);
            if siblings.len() >= SIBLINGS {
                let mut generaliser = Generaliser::new(exprs, &mut oracle, cube.clone());
                generaliser.add_inequalities()?;
                let sum = generaliser.cube;
                let obligation = &self.obligations.all[index];
                guesses = guidance::guesses(exprs, &cube, &siblings, &obligation.cube);
                cube = sum;
            }
        }
        let mut proved = oracle.proved;
        while proved < self.top
            && let Some((core, higher)) = self.queries.exclude(Some(location), &cube, proved + 1)?
        {
            (cube, proved) = (core, higher);
        }
        cube.iter().for_each(|&literal| *self.activity.entry(literal).or_default() += 1);
        self.queries.frames.add(location, cube, proved);
        for cube in guesses {
            if let Some(guess) = self.guidance.admit(location, &cube) {
                let guess = Obligation {
                    location: Some(location),
                    cube,
                    next: None,
                    guess: Some(guess),
                    distance: self.top - level,
                };
                self.obligations.add(guess, level);
            }
        }
        Ok(proved)
    }

    /// Raises each lemma as far as it goes, and returns a level that is left with none of its own.
    fn propagate(&mut self) -> Result<Option<usize>, Trouble> {
        for level in 1..=self.top {
            for index in 0..self.queries.frames.lemmas.len() {
                let lemma = &self.queries.frames.lemmas[index];
                if lemma.level != level || lemma.is_subsumed || !self.may_rise(index) {
                    continue;
                }
                let (location, cube) = (lemma.location, lemma.cube.clone());
                let answer = self.queries.exclude(Some(location), &cube, level + 1)?;
                let frames = &mut self.queries.frames;
                match answer {
                    Some((core, higher)) if core.len() < cube.len() => {
                        frames.add(location, core, higher)
                    }
                    Some((_, higher)) => frames.raise(index, higher),
                    None => frames.lemmas[index].stuck_at = Some(frames.log.len()),
                }
            }
            if self.queries.frames.active().all(|lemma| lemma.level != level) {
                return Ok(Some(level));
            }
        }
        Ok(None)
    }

    /// Whether a frame that a lemma depends on has changed since it last failed to rise.
    fn may_rise(&self, index: usize) -> bool {
        let frames = &self.queries.frames;
        let lemma = &frames.lemmas[index];
        let Some(since) = lemma.stuck_at else { return true };
        let entering = self.problem.edges.iter().filter(|edge| edge.target == Some(lemma.location));
        let sources: Vec<usize> = entering.filter_map(|edge| edge.source).collect();
        let helps = |&(other, level): &(usize, usize)| {
            level >= lemma.level && sources.contains(&frames.lemmas[other].location)
        };
        frames.log[since..].iter().any(helps)
    }
}
