//! Learns an invariant whose lemmas have one shape.
//!
//! A state that breaks the induction in an instance is ruled out by a lemma that all samples meet. If
//! there is none, every invariant of the shape allows that state, and so the state after it too. That
//! becomes a sample, and the lemmas that it breaks are dropped.

use hence_logic::fol::{Expr, Sort};
use hence_model::system::{Claim, Failure, State, System};
use hence_solvers::smt::{Launcher, Trouble};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::induction::{Checker, Reply, holds_for_all};
use super::instance::Instance;
use super::sizes::{MOST_KEYS, Size};
use super::viewer::Viewer;
use super::views::{Cube, Samples};
use super::vocabulary::{Shape, Vocabulary};
use super::walk::{Failed, Walker};

/// The steps that are sampled from the start of each instance. Each wrong guess is a sign that more
/// are needed, so ever more follow a state that is added later.
const FIRST_STEPS: usize = 4_000;
const MORE_STEPS: usize = 500;
const MOST_STEPS: usize = 8_000;
const WRONG_GUESSES_IN_A_TURN: usize = 16;
const MOST_TUPLES: usize = 2_000;
/// How many more indices than a lemma has are tried, at first and at most.
const LEAST_SPARE: usize = 1;
const MOST_SPARE: usize = 3;
/// For each question about the open system, times the spare indices.
const TICKS: u64 = 3_000_000;

/// All that it has learnt outlasts a budget, so it can go on where it was stopped.
pub(super) struct Learner {
    vocabulary: Vocabulary,
    samples: Samples,
    /// No sample is in any of their cubes.
    lemmas: IndexMap<Expr, Cube>,
    /// For an instance, and a lemma or else the goal, the lemmas with which it has been shown there.
    supports: FxHashMap<(usize, Option<Expr>), Vec<Expr>>,
    sizes: Vec<Size>,
    /// How many of them have been sampled.
    sampled: usize,
    wrong_guesses: usize,
    indices: usize,
    spare: usize,
}

pub(super) enum Lesson {
    Invariant(Vec<Expr>),
    /// A failure can be reached in this instance.
    Unsafe(Size),
    /// The shape has no invariant that could be proved for all sizes.
    Nothing,
    /// So many guesses were wrong that another shape may do better.
    Pause,
}

/// The tools for one instance.
struct Bench<'a> {
    viewer: Viewer<'a>,
    walker: Walker<'a>,
    checker: Checker<'a>,
}

impl Learner {
    pub fn new(system: &System, failures: &[Failure], shape: Shape) -> Self {
        let (samples, lemmas, supports) = Default::default();
        let sizes = Size::ladder(system);
        let (vocabulary, indices) = (Vocabulary::new(system, failures, shape), shape.indices);
        Self {
            vocabulary,
            samples,
            lemmas,
            supports,
            sizes,
            sampled: 0,
            wrong_guesses: 0,
            indices,
            spare: LEAST_SPARE,
        }
    }

    /// The system and the failures must be those that it was made for.
    pub fn run(
        &mut self,
        system: &System,
        failures: &[Failure],
        launcher: &Launcher,
    ) -> Result<Lesson, Trouble> {
        let types = system.open_types.iter().map(|it| it.condition(system));
        let types = Vec::from_iter(types.filter(|&it| it != Expr::TRUE));
        if self.sampled == 0 && holds_for_all(system, failures, &[], TICKS / 10, launcher)? {
            return Ok(Lesson::Invariant(Vec::new()));
        }
        let mut benches = Vec::new();
        while self.spare <= MOST_SPARE {
            let is_enough = |size: &Size| size.width >= self.indices + self.spare;
            let count = self.sizes.iter().position(is_enough).map_or(self.sizes.len(), |at| at + 1);
            for size in &self.sizes[benches.len()..count] {
                benches.extend(self.bench(system, failures, size, launcher)?);
            }
            self.sizes.drain(benches.len()..count);
            for Bench { viewer, walker, .. } in benches.iter_mut().skip(self.sampled) {
                let starts = walker.starts();
                if let Err(Failed) = self.explore(starts, FIRST_STEPS, walker, viewer, launcher)? {
                    return Ok(Lesson::Unsafe(self.sizes[self.sampled].clone()));
                }
                self.sampled += 1;
            }
            let learnt = match self.strengthen(system, &mut benches, launcher)? {
                Lesson::Invariant(lemmas) => lemmas,
                other => return Ok(other),
            };
            let lemmas = [&types[..], &learnt].concat();
            if holds_for_all(system, failures, &lemmas, TICKS * self.spare as u64, launcher)? {
                return Ok(Lesson::Invariant(lemmas));
            }
            self.spare += 1;
        }
        Ok(Lesson::Nothing)
    }

    /// `None` if the instance is too large.
    fn bench<'a>(
        &self,
        open: &'a System,
        failures: &[Failure],
        size: &Size,
        launcher: &Launcher,
    ) -> Result<Option<Bench<'a>>, Trouble> {
        let (exprs, values) = (&*open.exprs, &mut size.valuation(open));
        let ranges = self.vocabulary.indices.iter().filter_map(|it| it.1.values(values, MOST_KEYS));
        let ranges = Vec::from_iter(ranges);
        if ranges.iter().fold(1, |tuples: usize, it| tuples.saturating_mul(it.len())) > MOST_TUPLES
        {
            return Ok(None);
        }
        let (instance, mut expander) = Instance::with_expander(
            open,
            &Claim::Safe(failures.into()),
            size,
            open.constants(Sort::Int),
        );
        let Instance { system, claim: Claim::Safe(failures), .. } = &instance else {
            unreachable!("a claim keeps its kind")
        };
        Ok(Some(Bench {
            viewer: Viewer::new(exprs, system, &mut expander, &self.vocabulary, &ranges),
            walker: Walker::new(exprs, &instance, failures),
            checker: Checker::new(exprs, system, failures, expander, launcher)?,
        }))
    }

    /// Lemmas that are inductive in each instance and rule out the failures, if the shape has any.
    fn strengthen(
        &mut self,
        system: &System,
        benches: &mut [Bench],
        launcher: &Launcher,
    ) -> Result<Lesson, Trouble> {
        let counts = Vec::from_iter(self.vocabulary.features.iter().map(|it| it.count()));
        loop {
            let (at, claim) = match self.needed(benches.len()) {
                Ok(lemmas) => return self.pruned(lemmas, benches).map(Lesson::Invariant),
                Err(unproved) => unproved,
            };
            let Bench { viewer, walker, checker } = &mut benches[at];
            let lemmas = Vec::from_iter(self.lemmas.keys().copied());
            let (before, after) = match checker.ask(claim, &lemmas)? {
                Reply::Kept(support) => {
                    self.supports.insert((at, claim), support);
                    continue;
                }
                Reply::Broken { before, after } => (before, after),
            };
            let cube =
                before.and_then(|state| self.samples.separate(&viewer.targets(&state), &counts));
            let is_wrong = cube.is_none();
            // A term without a value can make the views disagree with the solver. Then nothing changes.
            let has_learnt = match (cube, after.zip(claim)) {
                (Some(cube), _) => {
                    self.lemmas.insert(self.vocabulary.lemma(&system.exprs, &cube), cube).is_none()
                }
                (None, Some((state, lemma))) => {
                    self.wrong_guesses += 1;
                    let steps = MOST_STEPS.min(self.wrong_guesses * MORE_STEPS);
                    self.explore(vec![state], steps, walker, viewer, launcher)?.is_ok()
                        && !self.lemmas.contains_key(&lemma)
                }
                (None, None) => false,
            };
            if !has_learnt {
                return Ok(Lesson::Nothing);
            }
            if is_wrong && self.wrong_guesses.is_multiple_of(WRONG_GUESSES_IN_A_TURN) {
                return Ok(Lesson::Pause);
            }
        }
    }

    /// Drops each of the `needed` lemmas that the others can do without, the longest first.
    fn pruned(
        &mut self,
        mut needed: Vec<Expr>,
        benches: &mut [Bench],
    ) -> Result<Vec<Expr>, Trouble> {
        let mut candidates = needed.clone();
        candidates.sort_by_key(|lemma| self.lemmas[lemma].len());
        'candidates: for lemma in candidates.into_iter().rev() {
            let others = Vec::from_iter(needed.iter().copied().filter(|&it| it != lemma));
            for (at, bench) in benches.iter_mut().enumerate().rev() {
                for claim in others.iter().copied().map(Some).chain([None]) {
                    if self.supports[&(at, claim)].contains(&lemma) {
                        let Reply::Kept(support) = bench.checker.ask(claim, &others)? else {
                            continue 'candidates;
                        };
                        self.supports.insert((at, claim), support);
                    }
                }
            }
            needed = self.needed(benches.len()).expect("each claim still has its support");
        }
        Ok(needed)
    }

    /// The lemmas that the goal rests on. Or else what is to be shown next, and in which instance.
    fn needed(&self, instances: usize) -> Result<Vec<Expr>, (usize, Option<Expr>)> {
        let mut claims = IndexSet::from([None]);
        // A wrong guess is cheapest to refute in a small instance.
        for count in 1..=instances {
            let mut next = 0;
            while let Some(&claim) = claims.get_index(next) {
                for at in 0..count {
                    claims.extend(
                        self.supports
                            .get(&(at, claim))
                            .ok_or((at, claim))?
                            .iter()
                            .copied()
                            .map(Some),
                    );
                }
                next += 1;
            }
        }
        Ok(claims.into_iter().flatten().collect())
    }

    /// Adds samples, and drops the lemmas that they refute.
    fn explore(
        &mut self,
        origins: Vec<State>,
        steps: usize,
        walker: &mut Walker,
        viewer: &mut Viewer,
        launcher: &Launcher,
    ) -> Result<Result<(), Failed>, Trouble> {
        let Self { samples, lemmas, supports, .. } = self;
        let earlier = samples.len();
        let result = walker.explore(origins, steps, viewer, samples, &launcher.budget);
        lemmas.retain(|_, cube| !samples.meet(earlier, cube));
        supports.retain(|(_, claim), support| {
            claim.iter().chain(&*support).all(|it| lemmas.contains_key(it))
        });
        Ok(result?)
    }
}
