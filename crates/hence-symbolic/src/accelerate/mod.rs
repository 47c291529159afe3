//! Accelerated bounded model checking (Frohn and Giesl, "Integrating loop acceleration into bounded
//! model checking", FM 2024), for counterexamples that go round loops thousands of times.
//!
//! At each depth it looks at a few paths, of which it asks that they end in a way not seen before. A
//! path that ends with a cycle (`cycle`) gives a shortcut for any number of its rounds (`shortcut`),
//! which later steps offer as one more edge. Blocking clauses keep the solver from walking where it
//! could take the shortcut (`graph`). Cycles may contain shortcuts, so loops may be nested.
//!
//! A shortcut covers only rounds that add constants, so a sum of a counter, a bit vector that counts
//! or an array that is filled is unrolled as usual. The counterexample is written out in full, up to
//! [`graph::MOST_MOVES`] edges, and need not be a shortest one. The engine proves nothing.

mod cycle;
mod graph;
mod shortcut;

use hence_logic::fol::{Expr, Valuation, Value};
use hence_solvers::smt::{Launcher, Solver, Trouble};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::bmc::nothing_found;
use crate::problem::{Answer, Move, Problem};
use crate::project::observables;
use crate::unroll::{Branch, Frame, Naming, Step, Unrolling, trace};
use cycle::{Cycle, Leg};
use graph::Graph;
use shortcut::Shortcut;

const LONGEST_CYCLE: usize = 32;
/// A step offers the shortcuts that were last seen to be of use, this many.
const MOST_OFFERED: usize = 16;
const SAMPLES_PER_DEPTH: usize = 6;
const TICKS_PER_SAMPLE: u64 = 500_000;
/// The same cycle can have other strides in other states.
const MOST_SHORTCUTS_PER_CYCLE: usize = 4;

type Set<T> = IndexSet<T, FxBuildHasher>;

pub(crate) fn run(problem: &Problem, launcher: &Launcher) -> Result<Answer, Trouble> {
    let (legs, endings, tried, useful, offered) = Default::default();
    let mut search = Search {
        problem,
        paths: Unrolling::new(problem, launcher, Frame::entry())?,
        helper: launcher.start(&problem.exprs)?,
        graph: Graph::new(problem),
        legs,
        endings,
        tried,
        useful,
        offered,
    };
    loop {
        launcher.budget.poll()?;
        search.paths.learn();
        if let Some(exit) = search.paths.exit()? {
            let mut path = Vec::new();
            for taken in search.modest_path(&exit)? {
                search.graph.expand(taken, &mut path, &launcher.budget)?;
            }
            return Ok(Answer::Unsafe(path));
        }
        search.extend();
        search.sample()?;
    }
}

struct Search<'a> {
    problem: &'a Problem,
    paths: Unrolling<'a>,
    /// Finds strides.
    helper: Solver,
    graph: Graph<'a>,
    legs: Set<Leg>,
    /// The last two legs of each path that was looked at.
    endings: Set<[usize; 2]>,
    /// For each cycle of legs, in its least rotation, what each search for a shortcut gave.
    tried: FxHashMap<Vec<usize>, Vec<Option<usize>>>,
    /// Edges of shortcuts, the latest last.
    useful: Set<usize>,
    /// Those that the last step offered.
    offered: Vec<usize>,
}

impl Search<'_> {
    fn extend(&mut self) {
        self.offered = self.useful.iter().rev().take(MOST_OFFERED).copied().collect();
        let offered = self.offered.iter();
        let edges = self.problem.onward().chain(offered.map(|&at| (at, &self.graph.edges[at])));
        let step = self.paths.last().step(self.problem, edges, Naming::Folded);
        let next = step.after.clone();
        self.paths.push(step, next);
        for clause in self.graph.blocking_clauses(&self.paths.frames, &self.paths.steps) {
            self.paths.solver.assert(clause);
        }
    }

    /// Learns from some paths of the present length.
    fn sample(&mut self) -> Result<(), Trouble> {
        for taken in 0..SAMPLES_PER_DEPTH {
            let (novelty, known) = (self.novelty(), self.endings.len());
            match self.paths.solver.check_within(&[novelty], TICKS_PER_SAMPLE)? {
                Some(true) => self.study()?,
                Some(false) if taken == 0 => {
                    match self.paths.solver.check_within(&[], TICKS_PER_SAMPLE)? {
                        Some(true) => self.study()?,
                        Some(false) => return Err(nothing_found()),
                        None => {}
                    }
                }
                _ => {}
            }
            if self.endings.len() == known {
                break;
            }
        }
        Ok(())
    }

    /// That the path has none of the endings that were seen.
    fn novelty(&self) -> Expr {
        let exprs = &*self.problem.exprs;
        let Some(start) = self.paths.steps.len().checked_sub(2) else { return Expr::TRUE };
        let mut known = FxHashMap::default();
        let mut takes = |time: usize, leg: usize| {
            *known.entry((time, leg)).or_insert_with(|| {
                let leg = &self.legs[leg];
                self.paths.steps[time].branch(leg.edge).map_or(Expr::FALSE, |branch| {
                    let mut instance = self.graph.instance(&self.paths.frames[time], branch);
                    exprs.and([branch.taken, instance.apply(leg.guard)])
                })
            })
        };
        let latest = self.endings.iter().rev().take(200);
        exprs.not(exprs.or(latest.map(|&[a, b]| exprs.and([takes(start, a), takes(start + 1, b)]))))
    }

    /// Accelerates the shortest cycle at the end of the model's path that allows it.
    fn study(&mut self) -> Result<(), Trouble> {
        let depth = self.paths.steps.len();
        let start = depth.saturating_sub(LONGEST_CYCLE);
        let steps: Vec<&Step> = self.paths.steps[start..].iter().collect();
        let path: Vec<Branch> =
            trace(&mut self.paths.solver, &steps)?.into_iter().cloned().collect();
        let Some(end) = path.last().and_then(|last| last.target) else { return Ok(()) };
        let variables = self.problem.variables(Some(end));
        let terms = self.paths.last().instance(&self.problem.exprs).all(variables);
        let state = self.paths.solver.values(&terms)?;

        // A shortcut is a cycle itself, but worth another only if one stretch of it was not enough.
        let last = path[path.len() - 1].edge;
        let is_repeated = path.iter().rev().nth(1).is_some_and(|before| before.edge == last);
        let mut is_done = self.graph.shortcut(last).is_some() && !is_repeated;
        let mut legs = Vec::new();
        for (branch, time) in path.iter().zip(start..depth).rev() {
            let Some(leg) = self.leg(time, branch)? else { break };
            legs.insert(0, leg);
            if let [a, b] = legs[..] {
                self.endings.insert([a, b]);
            }
            if !is_done && branch.source == Some(end) {
                is_done = self.accelerate(&legs, &state)?;
            }
            if is_done && legs.len() >= 2 {
                break;
            }
        }
        Ok(())
    }

    /// The number of the leg that the model takes at this time.
    fn leg(&mut self, time: usize, branch: &Branch) -> Result<Option<usize>, Trouble> {
        let (exprs, edge) = (&*self.problem.exprs, &self.graph.edges[branch.edge]);
        let wanted = observables(exprs, edge.values.iter().copied().chain([edge.guard]));
        let terms = self.graph.instance(&self.paths.frames[time], branch).all(&wanted);
        let pairs = wanted.into_iter().zip(self.paths.solver.values(&terms)?);
        let mut model = Valuation::new(exprs, pairs.filter_map(|(key, value)| Some((key, value?))));
        Ok(Leg::of(exprs, branch.edge, edge, &mut model).map(|leg| self.legs.insert_full(leg).0))
    }

    /// Says whether the cycle has a shortcut. `state` is where it ends.
    fn accelerate(&mut self, cycle: &[usize], state: &[Option<Value>]) -> Result<bool, Trouble> {
        let legs: Vec<&Leg> = cycle.iter().map(|&leg| &self.legs[leg]).collect();
        let rotations = (0..cycle.len()).map(|at| [&cycle[at..], &cycle[..at]].concat());
        let tried = self.tried.entry(rotations.min().unwrap_or_default()).or_default();
        // A single leg is blocked where its shortcuts apply, so the ones on offer are of no use here.
        let is_of_use = |edge: &usize| cycle.len() > 1 || !self.offered.contains(edge);
        if tried.len() < MOST_SHORTCUTS_PER_CYCLE && !tried.contains(&None) {
            let found = match Cycle::compose(self.problem, &self.graph.edges, &legs) {
                Some(cycle) => Shortcut::find(self.problem, cycle, state, &mut self.helper)?,
                None => None,
            };
            tried.push(found.map(|new| {
                let is_same = |&edge: &usize| {
                    self.graph.shortcut(edge).is_some_and(|old| old.moves_like(&new, self.problem))
                };
                let same = tried.iter().flatten().copied().find(is_same);
                same.unwrap_or_else(|| self.graph.add(new))
            }));
        }
        for edge in tried.iter().flatten() {
            self.useful.shift_remove(edge);
            self.useful.insert(*edge);
        }
        Ok(tried.iter().flatten().any(is_of_use))
    }

    /// A path to `exit`, on which shortcuts have about as few rounds as they can.
    fn modest_path(&mut self, exit: &Step) -> Result<Vec<Move>, Trouble> {
        let exprs = &*self.problem.exprs;
        let any = self.paths.moves(exit)?;
        let branches = self.paths.steps.iter().flat_map(|step| &step.branches);
        let counters: Vec<Expr> =
            branches.flat_map(|branch| self.graph.counters(branch.edge, &branch.choices)).collect();
        let bounds = std::iter::successors(Some(4), |bound| Some(bound * 4));
        for bound in bounds.take_while(|&bound| bound <= graph::MOST_MOVES && !counters.is_empty())
        {
            let small = counters.iter().map(|&counter| exprs.at_most(counter, exprs.int(bound)));
            let wanted = [exit.formula, exprs.and(small)];
            if self.paths.solver.check_within(&wanted, TICKS_PER_SAMPLE)? == Some(true) {
                return self.paths.moves(exit);
            }
        }
        Ok(any)
    }
}
