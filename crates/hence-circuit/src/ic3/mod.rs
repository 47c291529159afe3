//! IC3 (Bradley, VMCAI 2011) on a circuit, with the improvements of Eén, Mishchenko and Brayton,
//! "Efficient implementation of property directed reachability" (FMCAD 2011).
//!
//! Frames over-approximate the states that a few steps reach. A cube from which a bad state can be
//! reached is either blocked by a new lemma, or gives a cube of predecessors to block first. When two
//! frames are equal they are an inductive invariant.
//!
//! Lemmas are clauses over latches, so a proof that needs to compare or add wide words can take
//! exponentially many. A counterexample need not be a shortest one.
//!
//! The version for SMT in `hence-symbolic` has frames of its own: there a query takes a thousand
//! times as long, and one literal can imply another.

mod frames;
mod generalise;
mod queries;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hence_logic::Stop;
use hence_logic::gates::Lit;
use hence_solvers::portfolio::Pace;

use crate::circuit::{Answer, Circuit};
use crate::core::{FOREVER, Netlist};
use frames::{Cube, Frames, Obstacle};
use generalise::Zeal;
use queries::{Predecessors, Queries};

/// How much of an obligation's count of visits is left a level higher.
const FADING: f32 = 0.6;

/// Which lemmas are found is much a matter of luck, so two styles solve more than one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// Follows the lemmas of the frame below, and works harder only where it is stuck.
    Thrifty,
    /// Blocks counterexamples to generalisation from the start.
    Zealous,
}

pub(crate) fn run(circuit: &Circuit, style: Style, pace: &Pace) -> Result<Answer, Stop> {
    run_on(circuit, style, pace, |_| Ok(None))
}

/// After each path, `instead` may name a latch that is to be the bad one from then on.
pub(crate) fn run_on(
    circuit: &Circuit,
    style: Style,
    pace: &Pace,
    mut instead: impl FnMut(&Answer) -> Result<Option<Lit>, Stop>,
) -> Result<Answer, Stop> {
    let netlist = Netlist::of(&circuit.aig, circuit.roots(), pace)?;
    let queries = Queries::new(circuit, &netlist, pace)?;
    let (frames, obligations, queue) = Default::default();
    let mut ic3 = Ic3 { style, queries, frames, obligations, queue };
    ic3.frames.levels.push(Vec::new());
    let mut leaves = vec![Lit::FALSE; netlist.size()];
    for leaf in circuit.latches.iter().map(|latch| latch.now).chain(circuit.inputs()) {
        leaves[netlist.image(leaf).node()] = leaf;
    }
    loop {
        let answer = ic3.run()?.under(&leaves);
        let Answer::Unsafe(_) = answer else { return Ok(answer) };
        let Some(bad) = instead(&answer)? else { return Ok(answer) };
        (ic3.obligations, ic3.queue) = Default::default();
        ic3.queries.bad = netlist.image(bad);
    }
}

struct Ic3<'a> {
    style: Style,
    queries: Queries<'a>,
    frames: Frames,
    obligations: Vec<Obligation>,
    /// The lowest level first, and there the farthest from the bad states.
    queue: BinaryHeap<(Reverse<usize>, usize, usize)>,
}

/// States from which a bad one can be reached.
struct Obligation {
    cube: Cube,
    inputs: Vec<Lit>,
    /// The one that these inputs lead into, unless they make the state bad.
    next: Option<usize>,
    distance: usize,
    visits: f32,
}

impl Ic3<'_> {
    fn run(&mut self) -> Result<Answer, Stop> {
        loop {
            let top = self.frames.top();
            loop {
                if let Some(first) = self.block()? {
                    return Ok(self.path(first));
                }
                let Some(bad) = self.queries.bad_states(top)? else { break };
                self.oblige(bad, None, top);
            }
            self.frames.levels.push(Vec::new());
            if let Some(level) = self.propagate()? {
                let lemmas = self.frames.from(level).flat_map(|(_, lemmas)| lemmas);
                let cubes = lemmas.map(|lemma| lemma.cube.literals.clone()).collect();
                return Ok(Answer::Safe { cubes, depth: None });
            }
        }
    }

    fn oblige(
        &mut self,
        Predecessors { cube, inputs }: Predecessors,
        next: Option<usize>,
        level: usize,
    ) {
        let distance = next.map_or(0, |next| self.obligations[next].distance + 1);
        self.queue.push((Reverse(level), distance, self.obligations.len()));
        self.obligations.push(Obligation {
            cube: Cube::new(cube),
            inputs,
            next,
            distance,
            visits: 0.0,
        });
    }

    /// Works off the obligations up to the top level, unless one has an initial state.
    fn block(&mut self) -> Result<Option<usize>, Stop> {
        while let Some(&(Reverse(level), distance, index)) = self.queue.peek()
            && level <= self.frames.top()
        {
            let obligation = &mut self.obligations[index];
            let mut cube = obligation.cube.literals.clone();
            if self.queries.has_initial_state(&cube) {
                return Ok(Some(index));
            }
            let proved = match self.frames.blocking_level(&obligation.cube, level) {
                Some(proved) => proved,
                None => {
                    obligation.visits += 1.0;
                    self.queries.sort(&mut cube);
                    self.queries.focus_on(&cube);
                    let Some(blocked) = self.queries.exclude(&cube, level)? else {
                        let predecessors = self.queries.predecessors(&cube);
                        self.oblige(predecessors, Some(index), level - 1);
                        continue;
                    };
                    let successors = self.chain(index).skip(1).take(3);
                    let visits = successors.map(|it| it.visits).fold(0.0, f32::max);
                    self.learn(blocked, level, Zeal::after(visits, self.style))?
                }
            };
            self.queue.pop();
            if proved != FOREVER {
                self.obligations[index].visits *= FADING.powi((proved + 1 - level) as i32);
                self.queue.push((Reverse(proved + 1), distance, index));
            }
        }
        Ok(None)
    }

    fn chain(&self, first: usize) -> impl Iterator<Item = &Obligation> {
        let indices = std::iter::successors(Some(first), |&index| self.obligations[index].next);
        indices.map(|index| &self.obligations[index])
    }

    fn path(&self, first: usize) -> Answer {
        let mut moments: Vec<Vec<Lit>> = self.chain(first).map(|it| it.inputs.clone()).collect();
        moments[0]
            .extend(self.obligations[first].cube.literals.iter().filter(|it| !it.is_negated()));
        Answer::Unsafe(moments)
    }

    /// Raises each lemma as far as it goes, and returns a level that is left with none of its own.
    fn propagate(&mut self) -> Result<Option<usize>, Stop> {
        for level in self.frames.lowest_changed.max(1)..self.frames.top() {
            let numbers: Vec<usize> =
                self.frames.levels[level].iter().map(|it| it.number).collect();
            for number in numbers {
                let lemmas = &self.frames.levels[level];
                let Ok(index) = lemmas.binary_search_by_key(&number, |it| it.number) else {
                    continue;
                };
                let mut cube = lemmas[index].cube.literals.clone();
                if self.frames.is_stuck(level, index) {
                    continue;
                }
                self.queries.sort(&mut cube);
                self.queries.focus_on(&cube);
                match self.queries.exclude(&cube, level + 1)? {
                    Some((core, proved)) => _ = self.add_lemma(core, proved),
                    None => {
                        let (false_literals, since) =
                            (self.queries.false_literals(), self.frames.clock);
                        self.frames.levels[level][index].obstacle =
                            Some(Obstacle { false_literals, since });
                    }
                }
            }
            if self.frames.levels[level].is_empty() {
                return Ok(Some(level));
            }
        }
        self.frames.lowest_changed = self.frames.top();
        Ok((1..self.frames.top()).find(|&level| self.frames.levels[level].is_empty()))
    }
}
