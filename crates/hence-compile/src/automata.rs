//! The guards and bodies of timed automata as points of a [`Network`], so that they are compiled
//! once they are hot. Records are those of the plain interpreter, which keeps the clocks, the
//! synchronisation, and the wording of run-time errors.

use hence_logic::{Arithmetic, Interval, Node, Term, Terms};
use hence_model::automata::{self, Rules, Shortcut, Statement, VariableId};
use rustc_hash::FxHashMap;

use crate::layout::Field;
use crate::network::{
    Array, Cell, CellId, Check, Command, Network, Origin, Place, Point, PointId, Read, Slot,
    Update, definedness,
};
use crate::step::{Events, Runner, Status};
use crate::{Layout, Machine};

/// A longer run is left to the interpreter, which can tell that it is endless.
const MOST_ROUNDS: usize = 1 << 12;

/// What all threads of a search share.
pub struct EdgeCode {
    machine: Machine,
    /// By edge: where its guard and its body start, if they have anything to do.
    entries: Vec<[Option<PointId>; 2]>,
}

/// One thread's way to run [`EdgeCode`].
pub struct EdgeRunner<'a> {
    entries: &'a [[Option<PointId>; 2]],
    runner: Runner<'a>,
}

impl EdgeCode {
    pub fn new(rules: &Rules, compile_after: u32) -> Self {
        let (mut cells, mut fields, mut arrays) = (Vec::new(), Vec::new(), Vec::new());
        for (variable, first) in rules.automata.variables.iter().zip(&rules.variables) {
            let (range, length, origin) = (variable.range, variable.size(), Origin::Bookkeeping);
            arrays.push(Array { first: CellId::new(cells.len()), length });
            cells.extend(vec![Cell { range, initial: None, seat: None, origin }; length]);
            fields.extend((0..length).map(|element| first.nth(element)));
        }
        let (terms, known, points) = Default::default();
        let mut builder = Builder { automata: rules.automata, arrays, terms, known, points };
        let entries = rules.automata.edges().map(|edge| {
            let test = builder.test(edge.guard.test);
            let guard = builder.sequence(&edge.guard.prelude, test, &mut Vec::new());
            [guard, builder.sequence(&edge.body, None, &mut Vec::new())]
        });
        let entries = entries.collect();
        let Builder { terms, points, .. } = builder;
        let slots = vec![Slot { points: 0..points.len(), initial: PointId::new(0) }];
        let network = Network { terms, cells, points, seats: Vec::new(), slots, labels: 0 };
        let stride = rules.record.len();
        let layout = Layout {
            cells: fields,
            counters: vec![Field::default()],
            state: rules.words,
            observer: stride..stride,
            started: stride..stride,
            taken: stride..stride,
            labels: stride..stride,
            stride,
        };
        Self { machine: Machine::plain(network, layout, compile_after), entries }
    }

    pub fn runner(&self) -> EdgeRunner<'_> {
        EdgeRunner { entries: &self.entries, runner: Runner::new(&self.machine) }
    }
}

impl EdgeRunner<'_> {
    /// Whether no assertion has failed, unless there was a run-time error.
    #[inline]
    fn follow(&mut self, entry: Option<PointId>, record: &mut [u64]) -> Option<bool> {
        self.runner.context.events = Events::empty();
        let mut status = Status::after(entry);
        for _ in 0..MOST_ROUNDS {
            status = match status {
                Status::Advance(point) => self.runner.advance(point, record),
                Status::Settled => {
                    return Some(!self.runner.context.events.contains(Events::FAILED));
                }
                Status::Dropped | Status::Branch(_) => break,
            };
        }
        None
    }
}

impl Shortcut for EdgeRunner<'_> {
    #[inline]
    fn test(&mut self, edge: usize, record: &mut [u64]) -> Option<bool> {
        self.follow(self.entries[edge][0], record)
    }

    #[inline]
    fn run(&mut self, edge: usize, record: &mut [u64]) -> bool {
        self.follow(self.entries[edge][1], record).is_some()
    }
}

struct Builder<'a> {
    automata: &'a automata::Automata,
    /// By variable.
    arrays: Vec<Array>,
    terms: Terms<Read>,
    known: FxHashMap<Term, (Term, Term)>,
    points: Vec<Point>,
}

/// Where to go on; `None` at the end.
type Next = Option<PointId>;

impl Builder<'_> {
    /// A total term, and the condition under which it has no run-time error.
    fn term(&mut self, term: Term) -> (Term, Term) {
        if let Some(&known) = self.known.get(&term) {
            return known;
        }
        let result = match self.automata.terms.node(term) {
            Node::Apply(automata::Read::Variable(variable), indices) => {
                let (place, defined) = self.place(*variable, indices);
                (place.read(&mut self.terms), defined)
            }
            Node::Apply(automata::Read::Index(length), index) => self.index(index, &[*length]),
            // The interpreter is asked instead.
            Node::Apply(automata::Read::At { .. }, _) => (Term::FALSE, Term::FALSE),
            node => {
                let parts = Vec::from_iter(node.operands().iter().map(|&it| self.term(it)));
                let total = self.terms.rebuild(node, &Vec::from_iter(parts.iter().map(|it| it.0)));
                (total, definedness(&mut self.terms, node, &parts))
            }
        };
        self.known.insert(term, result);
        result
    }

    /// The number of an element, in row-major order.
    fn index(&mut self, indices: &[Term], dimensions: &[usize]) -> (Term, Term) {
        let (mut element, mut defined) = (self.terms.int(0), Term::TRUE);
        for (&index, &length) in indices.iter().zip(dimensions) {
            let ((index, is_defined), terms) = (self.term(index), &mut self.terms);
            let fits = terms.within(index, Interval::new(0, length as i64 - 1));
            let length = terms.int(length as i64);
            element = terms.arithmetic(Arithmetic::Multiply, element, length);
            element = terms.arithmetic(Arithmetic::Add, element, index);
            defined = terms.and([defined, is_defined, fits]);
        }
        (element, defined)
    }

    fn place(&mut self, variable: VariableId, indices: &[Term]) -> (Place, Term) {
        let (element, defined) = self.index(indices, &self.automata.variable(variable).dimensions);
        (Place::new(&mut self.terms, self.arrays[variable.index()], element), defined)
    }

    /// Of `commands`, the first whose guard is true is run.
    fn point(&mut self, commands: Vec<(Term, Vec<Update>, Next)>) -> Next {
        let command = |(rank, (guard, mut updates, next)): (usize, (Term, Vec<Update>, Next))| {
            updates.retain(|update| !matches!(update, Update::Check(_, Term::TRUE)));
            Command { rank, yields_to: rank, next, ..Command::new(guard, updates) }
        };
        self.points.push(Point {
            slot: 0,
            seat: None,
            indivisible: true,
            provided: Term::TRUE,
            unrivalled: Term::TRUE,
            commands: commands.into_iter().enumerate().map(command).collect(),
        });
        Some(PointId::new(self.points.len() - 1))
    }

    /// A false test shows as a failed assertion.
    fn test(&mut self, test: Term) -> Next {
        let (test, defined) = self.term(test);
        let checks = [(Check::Require, defined), (Check::Assert, test)];
        let checks = checks.map(|(check, term)| Update::Check(check, term)).into();
        if (test, defined) == (Term::TRUE, Term::TRUE) {
            None
        } else {
            self.point(vec![(Term::TRUE, checks, None)])
        }
    }

    /// Is built from its end. `exits` has what follows each block around it, the innermost last.
    fn sequence(
        &mut self,
        statements: &[Statement],
        mut next: Next,
        exits: &mut Vec<Next>,
    ) -> Next {
        let is_straight =
            |it: &Statement| matches!(it, Statement::Assign { .. } | Statement::Reset { .. });
        for run in statements.chunk_by(|a, b| is_straight(a) && is_straight(b)).rev() {
            next = match &run[0] {
                Statement::Assign { .. } | Statement::Reset { .. } => self.assignments(run, next),
                Statement::If { test, then, otherwise, .. } => {
                    let (test, defined) = self.term(*test);
                    let cases = [(test, then), (Term::TRUE, otherwise)].map(|(guard, branch)| {
                        let checks = vec![Update::Check(Check::Require, defined)];
                        (guard, checks, self.sequence(branch, next, exits))
                    });
                    self.point(cases.into())
                }
                statement @ (Statement::Block(inner) | Statement::Loop(inner, _)) => {
                    let is_loop = matches!(statement, Statement::Loop(..));
                    let end = if is_loop {
                        self.point(vec![(Term::TRUE, Vec::new(), None)])
                    } else {
                        next
                    };
                    exits.push(next);
                    let start = self.sequence(inner, end, exits);
                    exits.pop();
                    if let Some(end) = end.filter(|_| is_loop) {
                        self.points[end.index()].commands[0].next = start;
                    }
                    start
                }
                Statement::Leave(depth) => exits[exits.len() - 1 - depth],
                Statement::Fail(..) => {
                    let fails = Update::Check(Check::Require, Term::FALSE);
                    self.point(vec![(Term::TRUE, vec![fails], None)])
                }
            };
        }
        next
    }

    fn assignments(&mut self, statements: &[Statement], next: Next) -> Next {
        let mut updates = Vec::new();
        for statement in statements {
            if let &Statement::Assign { variable, ref indices, value, .. } = statement {
                let (place, exists) = self.place(variable, indices);
                let (value, defined) = self.term(value);
                let fits = self.terms.within(value, self.automata.variable(variable).range);
                let works = self.terms.and([exists, defined, fits]);
                updates.extend([Update::Check(Check::Require, works), Update::Set(place, value)]);
            }
        }
        if updates.is_empty() { next } else { self.point(vec![(Term::TRUE, updates, next)]) }
    }
}
