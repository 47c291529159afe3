//! What IC3 asks of the solver. Literals here are those of the netlist.

use fixedbitset::FixedBitSet;
use hence_logic::Stop;
use hence_logic::gates::Lit;
use hence_solvers::portfolio::Pace;

use crate::circuit::Circuit;
use crate::core::{Core, FOREVER, Netlist, Query};

/// One query polls the budget after fewer conflicts, the larger the circuit is.
const CONFLICTS_TIMES_GATES: usize = 40_000_000;

pub(super) struct Queries<'a> {
    pub core: Core<'a>,
    pace: &'a Pace,
    /// For each variable that is a latch, its next value and its reset.
    latches: Vec<Option<(Lit, Option<bool>)>>,
    constraint: Lit,
    step: Lit,
    pub bad: Lit,
    /// For each variable, how much it has been in lemmas lately.
    activity: Vec<f32>,
    increment: f32,
    /// For each variable in focus, the highest cost of a latch that its value needs.
    costs: Vec<f32>,
    is_needed: Vec<bool>,
}

/// States that all take one step with the same inputs.
pub(super) struct Predecessors {
    pub cube: Vec<Lit>,
    /// Those that are true.
    pub inputs: Vec<Lit>,
}

impl<'a> Queries<'a> {
    pub fn new(circuit: &Circuit, netlist: &'a Netlist, pace: &'a Pace) -> Result<Self, Stop> {
        let (mut core, size) = (Core::new(netlist, pace)?, netlist.size());
        let mut latches = vec![None; size];
        for latch in &circuit.latches {
            let now = netlist.image(latch.now);
            latches[now.node()] = Some((netlist.image(latch.next), latch.reset));
            latch.reset.iter().for_each(|&value| core.add_reset(now.negated_if(!value)));
        }
        let [constraint, step, bad] =
            [circuit.constraint, circuit.step, circuit.bad].map(|it| netlist.image(it));
        core.add_lemma(&[constraint], FOREVER);
        core.pin(step);
        let (activity, costs, is_needed) = (vec![0.0; size], vec![0.0; size], vec![false; size]);
        Ok(Self {
            core,
            pace,
            latches,
            constraint,
            step,
            bad,
            activity,
            increment: 1.0,
            costs,
            is_needed,
        })
    }

    fn next(&self, lit: Lit) -> Lit {
        self.latches[lit.node()].expect("cubes are of latches").0.negated_if(lit.is_negated())
    }

    fn is_against_reset(&self, lit: Lit) -> bool {
        self.latches[lit.node()].is_some_and(|(_, reset)| reset == Some(lit.is_negated()))
    }

    pub fn has_initial_state(&self, cube: &[Lit]) -> bool {
        !cube.iter().any(|&lit| self.is_against_reset(lit))
    }

    pub fn bump(&mut self, cube: &[Lit]) {
        cube.iter().for_each(|lit| self.activity[lit.node()] += self.increment);
        self.increment *= 1.01;
        if self.increment > 1e30 {
            self.activity.iter_mut().chain([&mut self.increment]).for_each(|it| *it *= 1e-30);
        }
    }

    /// The most active come first.
    pub fn sort(&self, cube: &mut [Lit]) {
        cube.sort_by(|a, b| self.activity[b.node()].total_cmp(&self.activity[a.node()]));
    }

    fn solve(&mut self, level: usize, assumptions: &[Lit], excluded: &[Lit]) -> Result<bool, Stop> {
        let most_conflicts = (CONFLICTS_TIMES_GATES / self.latches.len()).clamp(50, 2000);
        let mut query = Query { level, assumptions, excluded, most_conflicts };
        loop {
            let answer = self.core.solve(&query);
            self.pace.spend(std::mem::take(&mut self.core.ticks))?;
            match answer {
                Some(answer) => return Ok(answer),
                // What was learnt from the temporary clause is lost, so each try must be longer.
                None if !excluded.is_empty() => query.most_conflicts += query.most_conflicts / 4,
                None => {}
            }
        }
    }

    pub fn bad_states(&mut self, level: usize) -> Result<Option<Predecessors>, Stop> {
        self.core.focus_on([self.bad]);
        Ok(self.solve(level, &[self.bad], &[])?.then(|| self.lift(vec![self.bad])))
    }

    /// The following queries may be about any part of `cube`.
    pub fn focus_on(&mut self, cube: &[Lit]) {
        let roots: Vec<Lit> = cube.iter().flat_map(|&lit| [lit, self.next(lit)]).collect();
        self.core.focus_on(roots);
    }

    /// If no step from the frame below `level` enters `cube` from outside it: enough of the cube
    /// for that, still without an initial state, and the highest level for which the argument works.
    pub fn exclude(
        &mut self,
        cube: &[Lit],
        level: usize,
    ) -> Result<Option<(Vec<Lit>, usize)>, Stop> {
        let after = cube.iter().map(|&lit| self.next(lit));
        let assumptions: Vec<Lit> = [self.step].into_iter().chain(after).collect();
        if self.solve(level - 1, &assumptions, cube)? {
            return Ok(None);
        }
        let is_needed = |lit: Lit| self.core.has_failed(self.next(lit));
        let against = cube.iter().copied().filter(|&lit| self.is_against_reset(lit));
        let anchor = against.clone().find(|&lit| is_needed(lit)).or(against.clone().next());
        let core = cube.iter().copied().filter(|&lit| is_needed(lit) || Some(lit) == anchor);
        Ok(Some((core.collect(), self.core.level_needed().saturating_add(1))))
    }

    /// After a step into `cube` was found.
    pub fn predecessors(&mut self, cube: &[Lit]) -> Predecessors {
        self.lift(cube.iter().map(|&lit| self.next(lit)).chain([self.step]).collect())
    }

    /// After a step was found, the literals of latches that are false before it.
    pub fn false_literals(&self) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(2 * self.latches.len());
        let latches = self
            .core
            .focus()
            .iter()
            .map(|&it| it as usize)
            .filter(|&it| self.latches[it].is_some());
        set.extend(latches.map(|latch| (!self.true_literal(latch)).index()));
        set
    }

    fn true_literal(&self, variable: usize) -> Lit {
        Lit::new(variable, !self.core.is_true(Lit::new(variable, false)))
    }

    /// Enough of the model to make `goals` and the constraint true. Where a gate has several causes,
    /// it takes one that needs only inputs and active latches.
    fn lift(&mut self, mut goals: Vec<Lit>) -> Predecessors {
        let (netlist, core) = (self.core.netlist, &self.core);
        let causes =
            |lit| netlist.causes(lit).filter(|cause| cause.clone().all(|it| core.is_true(it)));
        for variable in core.focus().iter().map(|&it| it as usize) {
            self.costs[variable] = match self.latches[variable] {
                Some(_) => 1.0 / (self.activity[variable] / self.increment + 1e-20),
                None if netlist.is_leaf(variable) => 0.0,
                None => causes(self.true_literal(variable))
                    .map(|cause| cause.map(|it| self.costs[it.node()]).fold(0.0, f32::max))
                    .fold(f32::INFINITY, f32::min),
            };
        }
        goals.push(self.constraint);
        goals.iter().for_each(|goal| self.is_needed[goal.node()] = true);
        let (mut cube, mut inputs) = (Vec::new(), Vec::new());
        for variable in core.focus().iter().rev().map(|&it| it as usize) {
            if !std::mem::take(&mut self.is_needed[variable]) || variable == 0 {
                continue;
            }
            let lit = self.true_literal(variable);
            if self.latches[variable].is_some() {
                cube.push(lit);
            } else if netlist.is_leaf(variable) {
                inputs.extend((!lit.is_negated()).then_some(lit));
            } else {
                let cost =
                    |it: Lit| if self.is_needed[it.node()] { 0.0 } else { self.costs[it.node()] };
                let priced =
                    causes(lit).map(|cause| (cause.clone().map(cost).fold(0.0, f32::max), cause));
                let cheapest =
                    priced.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a model is complete").1;
                cheapest.for_each(|it| self.is_needed[it.node()] = true);
            }
        }
        self.core.ticks += 4 * self.core.focus().len() as u64;
        Predecessors { cube, inputs }
    }
}
