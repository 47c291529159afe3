//! A safety question about a finite system as a circuit, and the way back.
//!
//! Inputs pick the command. Where the initial states are more than a reset value or none for each
//! latch, the circuit takes one step more than the system: its first one is the start.

use hence_logic::Budget;
use hence_logic::fol::{Expr, Exprs};
use hence_logic::gates::{Aig, Lit, Shape, Unfit};
use hence_model::system::bits::{BitCommand, BitSystem, Encoder, Field};
use hence_model::system::{End, Failure, Path, System};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::{Circuit, Cube, Latch, replay};

/// A variable with no more values is spoken of by those, and not by its bits.
const MOST_VALUES_LISTED: usize = 64;

pub(crate) struct Encoding {
    pub circuit: Circuit,
    variables: Vec<Field>,
    starts: Vec<Picked>,
    transitions: Vec<Picked>,
    failures: Vec<Picked>,
    /// The latch that is false during the start, if that is a step.
    started: Option<Lit>,
}

struct Picked {
    index: usize,
    command: BitCommand,
    when: Lit,
}

/// Just one of them is picked.
fn pick(aig: &mut Aig, commands: impl Iterator<Item = (usize, BitCommand)>) -> Vec<Picked> {
    let (mut commands, mut is_open, mut all) = (commands.peekable(), Lit::TRUE, Vec::new());
    while let Some((index, command)) = commands.next() {
        let input = if commands.peek().is_some() { aig.leaf() } else { Lit::TRUE };
        all.push(Picked { index, command, when: aig.and(is_open, input) });
        is_open = aig.and(is_open, !input);
    }
    all
}

/// Whether the one that is picked can be taken, and the bits of each variable after it.
fn effect(aig: &mut Aig, commands: &[Picked], variables: &[Field]) -> (Lit, Vec<Lit>) {
    let mut values: Vec<Vec<Lit>> = variables.iter().map(|field| field.bits.clone()).collect();
    let mut assigned = vec![0; variables.len()];
    commands
        .iter()
        .flat_map(|it| &it.command.assignments)
        .for_each(|it| assigned[it.0.index()] += 1);
    let mut cases = Vec::new();
    for (rank, Picked { command, when, .. }) in commands.iter().enumerate() {
        cases.push(aig.and(*when, command.guard));
        for (variable, bits) in &command.assignments {
            let (value, is_default) = (
                &mut values[variable.index()],
                rank == 0 && assigned[variable.index()] == commands.len(),
            );
            *value = aig.choose(if is_default { Lit::TRUE } else { *when }, bits, value);
        }
    }
    (aig.any(&cases), values.concat())
}

impl Encoding {
    pub fn of(system: &System, failures: &[Failure], budget: &Budget) -> Result<Self, Unfit> {
        let mut encoder = Encoder::new(system, budget)?;
        let failures = failures.iter().map(|failure| encoder.command(&failure.command));
        let failures: Vec<BitCommand> = failures.collect::<Result<_, _>>()?;
        let BitSystem { mut aig, variables, starts, transitions } = encoder.finish()?;
        let state = system.symbols();
        let moves =
            |&(index, _): &(usize, _)| system.result(&system.transitions[index].command) != state;
        let transitions = pick(&mut aig, transitions.into_iter().enumerate().filter(moves));
        let starts = pick(&mut aig, starts.into_iter().enumerate());
        let failed =
            |(index, command): (usize, BitCommand)| Picked { index, when: command.guard, command };
        let failures: Vec<Picked> = failures.into_iter().enumerate().map(failed).collect();

        let (can_start, first) = effect(&mut aig, &starts, &variables);
        let (step, next) = effect(&mut aig, &transitions, &variables);
        let bad = aig.any(&failures.iter().map(|failure| failure.when).collect::<Vec<_>>());
        let (mut step, mut bad) = (aig.conjuncts(step), aig.conjuncts(bad));
        let of_bad: FxHashSet<Lit> = bad.iter().copied().collect();
        let common: Vec<Lit> = step.extract_if(.., |part| of_bad.contains(part)).collect();
        let shared: FxHashSet<Lit> = common.iter().copied().collect();
        bad.retain(|part| !shared.contains(part));
        let [constraint, step, bad] = [common, step, bad].map(|parts| aig.all(&parts));

        let bits = variables.iter().flat_map(|field| &field.bits).zip(next).zip(&first);
        let latches =
            bits.map(|((&now, next), first)| Latch { now, next, reset: first.as_constant() });
        let mut circuit = Circuit { aig, latches: latches.collect(), constraint, step, bad };
        let mut free = FxHashSet::default();
        let is_plain = |&bit: &Lit| {
            let is_leaf = !bit.is_negated() && circuit.aig.operands(bit.node()).is_none();
            bit.as_constant().is_some() || is_leaf && free.insert(bit)
        };
        let is_reset = starts.len() == 1 && can_start == Lit::TRUE && first.iter().all(is_plain);
        let started = (!is_reset).then(|| circuit.start_with_step(can_start, &first));
        Ok(Self { circuit, variables, starts, transitions, failures, started })
    }

    /// For each failure, whether the state has it.
    pub fn failing(&self) -> impl Iterator<Item = Lit> {
        self.failures.iter().map(|failure| failure.when)
    }

    /// `None` if these are not the moments of a path to a bad state.
    pub fn path(&self, moments: &[Vec<Lit>]) -> Option<Path> {
        self.follow(moments, &self.failures).filter(|path| path.end != End::Open)
    }

    /// The path that takes a step at each of these moments, whether it is bad or not.
    pub fn steps(&self, moments: &[Vec<Lit>]) -> Option<Path> {
        self.follow(moments, &[])
    }

    fn follow(&self, moments: &[Vec<Lit>], failures: &[Picked]) -> Option<Path> {
        let taken = |commands: &[Picked], values: &[u64]| {
            let is_set = |lit: Lit| lit.among(values) & 1 == 1;
            let picked = commands.iter().find(|it| is_set(it.when))?;
            Some(picked.command.step(picked.index, is_set))
        };
        let mut replay = replay(&self.circuit, moments).peekable();
        let start = match self.started {
            Some(_) => taken(&self.starts, &replay.next()?)?,
            None => {
                let mut values = replay.peek()?.clone();
                for (variable, bits) in &self.starts[0].command.assignments {
                    for (bit, latch) in bits.iter().zip(&self.variables[variable.index()].bits) {
                        values[bit.node()] = if bit.node() == 0 { 0 } else { values[latch.node()] };
                    }
                }
                taken(&self.starts, &values)?
            }
        };
        let mut steps = Vec::new();
        for values in replay {
            match taken(failures, &values) {
                Some(failure) => return Some(Path { start, steps, end: End::Failure(failure) }),
                None => steps.push(taken(&self.transitions, &values)?),
            }
        }
        Some(Path { start, steps, end: End::Open })
    }

    /// Conditions on the variables, which say that the state is in none of the cubes.
    pub fn lemmas(&self, exprs: &Exprs, cubes: &[Cube]) -> Vec<Expr> {
        let mut owners = FxHashMap::default();
        for (owner, field) in self.variables.iter().enumerate() {
            owners.extend(field.bits.iter().enumerate().map(|(at, bit)| (bit.node(), (owner, at))));
        }
        let lemma = |cube: &Cube| {
            let mut bits: Vec<(usize, usize, bool)> = (cube.iter())
                .filter_map(|lit| {
                    owners.get(&lit.node()).map(|&(owner, at)| (owner, at, !lit.is_negated()))
                })
                .collect();
            bits.sort_unstable();
            let by_variable = bits.chunk_by(|a, b| a.0 == b.0);
            exprs.or(by_variable.map(|bits| differs(exprs, &self.variables[bits[0].0], bits)))
        };
        let is_started =
            |cube: &&Cube| self.started.is_none_or(|started| !cube.contains(&!started));
        cubes.iter().filter(is_started).map(lemma).filter(|&lemma| lemma != Expr::TRUE).collect()
    }
}

/// That one of these bits of a variable does not have its value.
fn differs(exprs: &Exprs, field: &Field, bits: &[(usize, usize, bool)]) -> Expr {
    if let Shape::Range(low, high) = &field.shape
        && let Ok(last @ ..MOST_VALUES_LISTED) = usize::try_from(high - low)
    {
        let matches =
            |code: &usize| bits.iter().all(|&(_, at, value)| (code >> at & 1 == 1) == value);
        let (inside, outside): (Vec<usize>, Vec<usize>) = (0..=last).partition(matches);
        let is = |&code: &usize| exprs.equal(field.symbol, exprs.int(low + code));
        return match inside.len() < outside.len() {
            true => exprs.and(inside.iter().map(|code| exprs.not(is(code)))),
            false => exprs.or(outside.iter().map(is)),
        };
    }
    let bit = |&(_, at, value): &(usize, usize, bool)| {
        exprs.equal(field.shape.bit(exprs, field.symbol, at), exprs.bool(!value))
    };
    exprs.or(bits.iter().map(bit))
}

impl Circuit {
    /// Adds a first step, which gives the latches these values. Returns the latch that is true after it.
    fn start_with_step(&mut self, can_start: Lit, first: &[Lit]) -> Lit {
        let started = self.aig.leaf();
        for (latch, &first) in self.latches.iter_mut().zip(first) {
            latch.next = self.aig.ite(started, latch.next, first);
            latch.reset.get_or_insert(false);
        }
        self.latches.push(Latch { now: started, next: Lit::TRUE, reset: Some(false) });
        self.constraint = self.aig.or(!started, self.constraint);
        self.step = self.aig.ite(started, self.step, can_start);
        self.bad = self.aig.and(started, self.bad);
        started
    }
}
