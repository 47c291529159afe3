//! Small random networks of timed automata, with every kind of construct.

use fastrand::Rng;
use hence_logic::{Arithmetic, FileId, Formula, Interval, Prefix, Span, Term};
use hence_model::automata::*;

/// No constraint has a larger constant, and no reset.
pub const LARGEST: i64 = 3;
pub const LARGEST_RESET: i64 = 1;

pub struct Generator {
    pub random: Rng,
    pub automata: Automata,
    has_diagonals: bool,
    has_copies: bool,
    has_faults: bool,
    /// A counter, a table and a scratch variable.
    variables: [VariableId; 3],
}

fn span() -> Span {
    Span::new(FileId::new(0), 0..0)
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let (mut random, mut automata) = (Rng::with_seed(seed), Automata::default());
        let kinds = [(Role::State, vec![]), (Role::State, vec![2]), (Role::Scratch, vec![])];
        let variables = kinds.map(|(role, dimensions): (_, Vec<usize>)| {
            let (range, initial) = (Interval::new(0, 2), vec![0; dimensions.iter().product()]);
            let (name, is_boolean) = (String::new(), false);
            automata.declare(Variable { name, dimensions, range, is_boolean, role, initial })
        });
        automata.clocks = vec![String::new(); random.usize(1..=3)];
        let has_priorities = random.u8(..5) == 0;
        for kind in 0..4 {
            automata.channels.push(Channel {
                name: String::new(),
                is_broadcast: kind % 2 == 1,
                is_urgent: kind >= 2,
                priority: if has_priorities { random.u32(..2) } else { 0 },
            });
        }
        let [has_diagonals, has_copies, has_faults] = [4, 6, 12].map(|odds| random.u8(..odds) == 0);
        let has_copies = has_copies && !has_diagonals;
        let mut this = Self { random, automata, has_diagonals, has_copies, has_faults, variables };
        for _ in 0..this.random.usize(1..=3) {
            let count = this.random.usize(2..=3);
            let locations = (0..count).map(|at| this.location(at, count)).collect();
            let initial = if this.one_in(8) { vec![0, 1] } else { vec![0] };
            let priority = (has_priorities && this.one_in(2)).into();
            this.automata.processes.push(Process {
                name: String::new(),
                locations,
                initial,
                priority,
            });
        }
        let part = |process| Part { process, event: 0, is_weak: false };
        let parts = (0..this.automata.processes.len()).map(part).collect();
        this.automata.vectors.push(Vector { parts });
        this
    }

    fn one_in(&mut self, odds: u8) -> bool {
        self.random.u8(..odds) == 0
    }

    fn int(&mut self, most: i64) -> Term {
        self.automata.terms.int(self.random.i64(0..=most))
    }

    fn read(&mut self, variable: usize, indices: &[Term]) -> Term {
        self.automata.terms.apply(Read::Variable(self.variables[variable]), indices)
    }

    fn modulo(&mut self, term: Term, modulus: i64) -> Term {
        let modulus = modulus + i64::from(self.has_faults && self.one_in(3));
        let modulus = self.automata.terms.int(modulus);
        self.automata.terms.arithmetic(Arithmetic::Remainder, term, modulus)
    }

    fn index(&mut self) -> Term {
        let counter = self.read(0, &[]);
        self.modulo(counter, 2)
    }

    /// From 0 to 2.
    fn data(&mut self) -> Term {
        if self.one_in(4) {
            let index = self.index();
            return self.read(1, &[index]);
        }
        self.read(0, &[])
    }

    fn test(&mut self) -> Term {
        let (data, value) = (self.data(), self.int(2));
        let equal = self.automata.terms.equal(data, value);
        if self.one_in(2) { equal } else { self.automata.terms.not(equal) }
    }

    fn clock(&mut self) -> Term {
        let count = self.automata.clocks.len() as i64;
        if count > 1 && self.one_in(10) {
            let index = self.index();
            let index = self.automata.terms.apply(Read::Index(2), [index]);
            return self.automata.terms.offset(index, 1);
        }
        self.automata.terms.int(self.random.i64(1..=count))
    }

    fn constraint(&mut self, is_upper: bool) -> Constraint {
        let (clock, zero) = (self.clock(), self.automata.terms.int(0));
        let other = if self.has_diagonals && self.one_in(3) { self.clock() } else { zero };
        let bound = if self.one_in(6) { self.data() } else { self.int(LARGEST - 1) };
        let bound = self.automata.terms.offset(bound, is_upper.into());
        let when = if self.one_in(10) { self.test() } else { Term::TRUE };
        let is_strict = self.one_in(3);
        if is_upper {
            return Constraint { when, left: clock, right: other, is_strict, bound };
        }
        let bound = self.automata.terms.arithmetic(Arithmetic::Subtract, zero, bound);
        Constraint { when, left: other, right: clock, is_strict, bound }
    }

    fn guard(&mut self, most_constraints: usize) -> Condition {
        let test = if self.one_in(4) { self.test() } else { Term::TRUE };
        let mut guard = Condition::of(test, span());
        for _ in 0..self.random.usize(..=most_constraints) {
            let is_upper = self.one_in(3);
            guard.constraints.push(self.constraint(is_upper));
        }
        guard
    }

    fn assign(&mut self, variable: usize, indices: Vec<Term>, value: Term) -> Statement {
        Statement::Assign { variable: self.variables[variable], indices, value, span: span() }
    }

    fn statement(&mut self) -> Statement {
        match self.random.u8(..12) {
            0..2 => {
                let data = self.data();
                let more = self.automata.terms.offset(data, 1);
                let value = self.modulo(more, 3);
                let indices = if self.one_in(4) { vec![self.index()] } else { Vec::new() };
                self.assign(indices.len(), indices, value)
            }
            2 => {
                let (test, then) = (self.test(), vec![self.statement()]);
                Statement::If { test, then, otherwise: Vec::new(), span: span() }
            }
            3 => {
                // Counts up to some datum, and may leave the block around it before the last statement.
                let (zero, scratch, data) = (self.int(0), self.read(2, &[]), self.data());
                let (done, more) = (
                    self.automata.terms.equal(scratch, data),
                    self.automata.terms.offset(scratch, 1),
                );
                let (then, otherwise) =
                    (vec![Statement::Leave(0)], vec![self.assign(2, Vec::new(), more)]);
                let mut round = vec![Statement::If { test: done, then, otherwise, span: span() }];
                round.extend(self.one_in(2).then_some(Statement::Leave(1)));
                let start = self.assign(2, Vec::new(), zero);
                Statement::Block(vec![start, Statement::Loop(round, span()), self.statement()])
            }
            _ => {
                let from =
                    if self.has_copies && self.one_in(3) { self.clock() } else { self.int(0) };
                let value = if self.one_in(5) { self.int(LARGEST_RESET) } else { self.int(0) };
                Statement::Reset { clock: self.clock(), from, value, span: span() }
            }
        }
    }

    fn edge(&mut self, target: usize) -> Edge {
        let channel = if self.one_in(6) { self.random.i64(2..4) } else { self.random.i64(0..2) };
        let value = if channel < 2 && self.one_in(5) {
            self.index()
        } else {
            self.automata.terms.int(channel)
        };
        let value = self.automata.terms.apply(Read::Index(4), [value]);
        let value = if self.one_in(2) { value } else { self.automata.terms.int(channel) };
        let computed = Computed { prelude: Vec::new(), value, span: span() };
        let (sync, has_clocks) = match self.random.u8(..9) {
            0 => (Sync::Send(computed), channel < 2),
            1 | 2 => (Sync::Receive(computed), channel < 2),
            3 => (Sync::Event(0), true),
            _ => (Sync::Alone, true),
        };
        let mut guard = self.guard(if has_clocks { 2 } else { 0 });
        if self.has_faults && !matches!(sync, Sync::Alone | Sync::Event(_)) {
            // A faulty index could name an urgent channel.
            guard.constraints.clear();
        }
        let body = (0..self.random.usize(..=2)).map(|_| self.statement()).collect();
        Edge { span: span(), text: String::new(), guard, sync, body, target }
    }

    fn location(&mut self, at: usize, count: usize) -> Location {
        let pace = [Pace::Urgent, Pace::Committed].get(self.random.usize(..16)).copied();
        let mut invariant = Condition::of(Term::TRUE, span());
        if self.one_in(2) {
            let is_upper = at == 0 || !self.one_in(8);
            invariant.constraints.push(self.constraint(is_upper));
        }
        if at > 0 && self.one_in(12) {
            invariant.test = self.test();
        }
        let mut edges = vec![self.edge((at + 1) % count)];
        for _ in 0..self.random.usize(..=2) {
            let target = self.random.usize(..count);
            edges.push(self.edge(target));
        }
        Location {
            name: String::new(),
            span: span(),
            pace: pace.unwrap_or(Pace::Free),
            invariant,
            edges,
        }
    }

    pub fn predicate(&mut self, depth: usize) -> Predicate {
        match self.random.u8(if depth == 0 { 3 } else { 0 }..9) {
            0 => Formula::And(vec![self.predicate(depth - 1), self.predicate(depth - 1)]),
            1 => Formula::Or(vec![self.predicate(depth - 1), self.predicate(depth - 1)]),
            2 => Formula::prefix(Prefix::Not, self.predicate(depth - 1)),
            3 if self.one_in(2) => Formula::Atom(Atom::Deadlock),
            4 | 5 => {
                let (mut condition, is_upper) = (self.guard(1), self.one_in(2));
                condition.constraints.push(self.constraint(is_upper));
                Formula::Atom(Atom::Condition(condition))
            }
            _ => {
                let process = self.random.usize(..self.automata.processes.len());
                let at = self.automata.at(process, self.random.usize(..2));
                Formula::Atom(Atom::Condition(Condition::of(at, span())))
            }
        }
    }
}
