//! Seeded random systems with finitely many states, and a plain search of them, for tests.

pub mod temporal;

use std::collections::HashSet;
use std::ops::Range;

use fastrand::Rng;
use hence_logic::fol::{BitOp, Expr, Exprs, Op, RBig, Sort};

use super::{
    Choice, Claim, Command, Domain, Failure, Goal, Location, Process, State, System, Transition,
    VariableId,
};

/// No command of a random system has more ways to make its choices.
pub const MOST_WAYS: usize = 4096;

const BITS: Sort = Sort::Bits(3);

/// The sorts to use beside Booleans and bounded integers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sorts {
    /// Their values are halves, which guards keep in a small range.
    pub reals: bool,
    pub bits: bool,
}

/// The seeds of a test: its usual ones, or those of `HENCE_SEEDS=start..end`.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    std::env::var("HENCE_SEEDS").map_or(usual, |text| {
        let (start, end) = text.split_once("..").expect("HENCE_SEEDS is a range");
        start.parse().expect("a first seed")..end.parse().expect("an end of the seeds")
    })
}

/// A system with three safety goals: a random one, one that fails only in a state far from the
/// start, and one that rules out a state next to a reachable one.
pub fn system(seed: u64, sorts: Sorts) -> System {
    let system = System { name: format!("random{seed}"), ..System::default() };
    let exprs = system.exprs.clone();
    let rng = Rng::with_seed(seed);
    let mut generator = Generator { exprs: &exprs, rng, system, data: vec![], scope: vec![] };
    generator.variables(sorts);
    generator.commands();
    generator.goals();
    generator.system
}

/// The reachable states of a random system, by their distance from the initial ones.
pub fn levels(system: &System) -> Vec<Vec<State>> {
    let (mut seen, mut levels) = (HashSet::new(), Vec::new());
    let starts = system.starts.iter();
    let mut level: Vec<_> = starts.flat_map(|c| results(system, &system.no_state(), c)).collect();
    loop {
        level.retain(|state| seen.insert(state.clone()));
        if level.is_empty() {
            return levels;
        }
        let next = level.iter().flat_map(|state| successors(system, state)).collect();
        levels.push(std::mem::replace(&mut level, next));
    }
}

/// The results of all transitions.
pub fn successors(system: &System, state: &State) -> Vec<State> {
    system.transitions.iter().flat_map(|each| results(system, state, &each.command)).collect()
}

pub fn fails(system: &System, state: &State, failures: &[Failure]) -> bool {
    failures.iter().any(|failure| !results(system, state, &failure.command).is_empty())
}

fn results(system: &System, state: &State, command: &Command) -> Vec<State> {
    let ways = system.successors(state, command, MOST_WAYS).expect("a finite command");
    ways.into_iter().map(|(_, next)| next).collect()
}

struct Generator<'a> {
    exprs: &'a Exprs,
    rng: Rng,
    system: System,
    /// The variables that are no program counters.
    data: Vec<VariableId>,
    /// What expressions may mention.
    scope: Vec<Expr>,
}

impl Generator<'_> {
    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    fn variables(&mut self, sorts: Sorts) {
        let most = if sorts.reals || sorts.bits { 2 } else { 3 };
        let mut wanted = vec![Sort::Int; self.rng.usize(1..=most)];
        wanted.extend(vec![Sort::Bool; self.rng.usize(0..=2)]);
        wanted.extend(sorts.reals.then_some(Sort::Real));
        wanted.extend(sorts.bits.then_some(BITS));
        for (index, sort) in wanted.into_iter().enumerate() {
            let domain = self.domain(sort, if index == 0 { 10 } else { 3 });
            let id = self.system.declare(&format!("v{index}"), sort, domain, None);
            self.system.variables[id.index()].frozen = index > 0 && self.one_in(10);
            self.data.push(id);
        }
        for index in 0..self.rng.usize(0..=2) {
            let count = self.rng.usize(2..=4);
            let domain = Domain::between(0, count - 1);
            let counter = self.system.declare(&format!("pc{index}"), Sort::Int, domain, None);
            let location = |at| Location { name: format!("l{at}"), ..Location::default() };
            let locations = (0..count).map(location).collect();
            self.system.processes.push(Process { name: format!("P{index}"), counter, locations });
        }
    }

    fn domain(&mut self, sort: Sort, most_high: i32) -> Domain {
        match sort {
            Sort::Int => Domain::between(self.rng.i32(-2..=1).min(0), self.rng.i32(1..=most_high)),
            _ => Domain::default(),
        }
    }

    fn commands(&mut self) {
        for _ in 0..if self.one_in(4) { 2 } else { 1 } {
            let start = self.start();
            self.system.starts.push(start);
        }
        for (process, count) in self.location_counts().into_iter().enumerate() {
            for at in (0..count).chain((0..self.rng.usize(..3)).map(|extra| extra % count)) {
                if !self.one_in(12) {
                    self.transition(Some((process, at)));
                }
            }
        }
        for _ in 0..self.rng.usize(0..=2) + if self.system.processes.is_empty() { 2 } else { 0 } {
            self.transition(None);
        }
        if self.one_in(5) {
            self.add_transition(Command::guarded(Expr::TRUE), Vec::new());
        }
        if self.one_in(6) {
            self.reset_scope();
            let constraint = self.exprs.or([self.condition(1), self.condition(0)]);
            self.system.constraints.push(constraint);
        }
    }

    fn location_counts(&self) -> Vec<usize> {
        self.system.processes.iter().map(|process| process.locations.len()).collect()
    }

    fn reset_scope(&mut self) {
        self.scope = self.data.iter().map(|&id| self.system.variable(id).symbol).collect();
    }

    fn choose(&mut self, command: &mut Command, sort: Sort, domain: Domain) -> Expr {
        let symbol = self.exprs.variable(format!("c{}", command.choices.len()), sort);
        command.choices.push(Choice { symbol, domain });
        self.scope.push(symbol);
        symbol
    }

    fn start(&mut self) -> Command {
        self.scope.clear();
        let mut command = Command::guarded(Expr::TRUE);
        for (index, variable) in self.system.variables.clone().into_iter().enumerate() {
            let (id, sort) = (VariableId::new(index), self.exprs.sort(variable.symbol));
            let is_open = variable.frozen || self.data.contains(&id) && self.one_in(5);
            let value = match sort {
                Sort::Real => self.constant(sort),
                _ if is_open => self.choose(&mut command, sort, variable.domain),
                Sort::Int => self.exprs.int(u8::from(self.one_in(5))),
                _ => self.constant(sort),
            };
            command.assignments.push((id, value));
        }
        if !command.choices.is_empty() && self.one_in(2) {
            command.guard = self.exprs.or([self.condition(0), self.condition(0)]);
        }
        command
    }

    fn transition(&mut self, actor: Option<(usize, usize)>) {
        let exprs = self.exprs;
        self.reset_scope();
        let (mut command, mut guard) = (Command::guarded(Expr::TRUE), Vec::new());
        if let Some((process, at)) = actor {
            let (counter, count) =
                (self.system.processes[process].counter, self.location_counts()[process]);
            let target = if self.one_in(4) { self.rng.usize(..count) } else { (at + 1) % count };
            guard.push(exprs.equal(self.system.variable(counter).symbol, exprs.int(at)));
            command.assignments.push((counter, exprs.int(target)));
        }
        if self.one_in(4) {
            let sort = if self.one_in(2) { Sort::Bool } else { Sort::Int };
            let domain = self.domain(sort, 2);
            self.choose(&mut command, sort, domain);
        }
        if self.one_in(3) {
            guard.push(self.condition(1));
        }
        for id in self.data.clone() {
            let variable = self.system.variable(id).clone();
            if variable.frozen || self.one_in(2) {
                continue;
            }
            let (old, sort) = (variable.symbol, exprs.sort(variable.symbol));
            let mut value = match sort {
                Sort::Int if !self.one_in(3) => {
                    exprs.add(old, exprs.int([1, 1, 1, 2, -1][self.rng.usize(..5)]))
                }
                _ => self.term(sort, 2),
            };
            if sort == Sort::Real {
                guard.push(exprs.at_most(exprs.number(-1, sort), value));
                guard.push(exprs.at_most(value, exprs.number(2, sort)));
            } else if command.choices.len() < 2 && self.one_in(6) {
                // A relation between the old value and the new one.
                let new = self.choose(&mut command, sort, variable.domain);
                let other = if self.one_in(2) { exprs.equal(new, old) } else { Expr::FALSE };
                guard.push(exprs.or([exprs.equal(new, value), other]));
                value = new;
            }
            command.assignments.push((id, value));
        }
        command.guard = exprs.and(guard);
        self.add_transition(command, actor.into_iter().collect());
    }

    fn add_transition(&mut self, command: Command, actors: Vec<(usize, usize)>) {
        let name = format!("t{}", self.system.transitions.len());
        self.system.transitions.push(Transition { name, command, actors, ..Transition::idle() });
    }

    fn goals(&mut self) {
        let exprs = self.exprs;
        let random = (0..self.rng.usize(1..=2)).map(|_| self.failure()).collect();
        let levels = levels(&self.system);
        let last = levels.last().map_or_else(|| self.system.no_state(), |level| level[0].clone());
        let has_value = |(symbol, value): (Expr, Option<_>)| {
            Some(exprs.equal(symbol, exprs.literal(&value?, exprs.sort(symbol))?))
        };
        let pairs = self.system.symbols().into_iter().zip(last);
        let mut cube: Vec<Expr> = pairs.filter_map(has_value).collect();
        let avoid = |cube: &[Expr]| {
            vec![Failure::unless(exprs, exprs.not(exprs.and(cube.iter().copied())), None)]
        };
        let far = avoid(&cube);
        if !cube.is_empty() {
            let at = self.rng.usize(..cube.len());
            cube[at] = exprs.not(cube[at]);
        }
        for (name, failures) in [("random", random), ("far", far), ("near", avoid(&cube))] {
            let (name, description, claim) = (name.into(), String::new(), Claim::Safe(failures));
            self.system.goals.push(Goal { name, description, span: None, claim });
        }
    }

    fn failure(&mut self) -> Failure {
        self.scope = self.system.symbols();
        let mut failure = Failure::unless(self.exprs, Expr::TRUE, None);
        if self.one_in(4) {
            self.choose(&mut failure.command, Sort::Int, Domain::between(0, 2));
        }
        failure.command.guard = self.exprs.and([self.condition(1), self.condition(0)]);
        failure
    }

    fn constant(&mut self, sort: Sort) -> Expr {
        match sort {
            Sort::Bool => self.exprs.bool(self.rng.bool()),
            Sort::Int => self.exprs.int(self.rng.i32(-1..=4)),
            Sort::Real => self.exprs.number(RBig::from(self.rng.i32(-1..=3)) / RBig::from(2), sort),
            _ => self.exprs.number(self.rng.u8(..8), sort),
        }
    }

    fn leaf(&mut self, sort: Sort) -> Expr {
        let fitting: Vec<_> = self.scope.iter().filter(|&&v| self.exprs.sort(v) == sort).collect();
        self.rng.choice(fitting).copied().unwrap_or_else(|| self.constant(sort))
    }

    fn term(&mut self, sort: Sort, depth: u32) -> Expr {
        let exprs = self.exprs;
        if sort == Sort::Bool {
            return self.condition(depth.saturating_sub(1));
        }
        if depth == 0 {
            return if self.one_in(3) { self.constant(sort) } else { self.leaf(sort) };
        }
        let (a, b) = (self.leaf(sort), self.term(sort, depth - 1));
        let small = exprs.int([2, 2, 3, -2][self.rng.usize(..4)]);
        match (self.rng.u32(..10), sort) {
            (0..=2, _) => self.term(sort, 0),
            (3, _) => exprs.ite(self.condition(0), a, b),
            (4, Sort::Int) => exprs.apply(Op::Modulo, &[exprs.add(a, b), small]),
            (5, Sort::Int) => exprs.apply(Op::Quotient, &[b, small]),
            (6, Sort::Int) => exprs.add(exprs.multiply(small, a), b),
            (4, Sort::Real) => exprs.real(self.leaf(Sort::Int)),
            (7, Sort::Int | Sort::Real) => exprs.subtract(a, b),
            (_, Sort::Int | Sort::Real) => exprs.add(a, b),
            (pick, _) => {
                let ops = [BitOp::Add, BitOp::Xor, BitOp::ShiftLeft, BitOp::Subtract, BitOp::Or];
                exprs.apply(Op::Bits(ops[pick as usize % ops.len()]), &[a, b])
            }
        }
    }

    fn condition(&mut self, depth: u32) -> Expr {
        let exprs = self.exprs;
        if depth > 0 && self.one_in(2) {
            let (a, b) = (self.condition(depth - 1), self.condition(depth - 1));
            return [exprs.and([a, b]), exprs.or([a, b]), exprs.equal(a, b)][self.rng.usize(..3)];
        }
        let Some(&left) = self.rng.choice(&self.scope) else { return Expr::TRUE };
        let sort = exprs.sort(left);
        let atom = if sort == Sort::Bool {
            left
        } else {
            let right = if self.one_in(2) { self.constant(sort) } else { self.term(sort, 1) };
            match sort {
                _ if self.one_in(3) => exprs.equal(left, right),
                Sort::Bits(_) => exprs.apply(Op::Bits(BitOp::Less), &[left, right]),
                _ if self.one_in(2) => exprs.less(left, right),
                _ => exprs.at_most(left, right),
            }
        };
        if self.one_in(3) { exprs.not(atom) } else { atom }
    }
}

#[test]
fn systems_are_well_formed_and_their_goals_go_both_ways() {
    let (mut held, mut violated, mut deep) = (0, 0, 0);
    for seed in 0..50 {
        let system = system(seed, Sorts { reals: seed % 4 == 0, bits: seed % 5 == 0 });
        system.validate().unwrap();
        let levels = levels(&system);
        deep += usize::from(levels.len() > 5);
        for goal in &system.goals {
            let Claim::Safe(failures) = &goal.claim else { unreachable!() };
            let is_violated = levels.iter().flatten().any(|state| fails(&system, state, failures));
            *(if is_violated { &mut violated } else { &mut held }) += 1;
        }
    }
    assert!(held > 30 && violated > 30 && deep > 15, "{held} {violated} {deep}");
}
