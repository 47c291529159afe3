//! For each location, the largest constants that a clock may be compared with before it is reset
//! (Behrmann, Bouyer, Fleury and Larsen, 2003).

use std::collections::BTreeMap;

use hence_logic::{Budget, Formula, Infix, Interval, Node, Prefix, Stop, Term};
use hence_model::automata::{
    Atom, Automata, Condition, Difference, Edge, Predicate, Process, Read, Statement, Sync,
};
use rustc_hash::FxHashMap;

/// By clock: the largest constants that bound it from below and from above, or -1.
pub type Ceilings = BTreeMap<u32, [i64; 2]>;

pub fn raise(ceilings: &mut Ceilings, clock: u32, by: [i64; 2]) -> bool {
    let old = ceilings.get(&clock).copied();
    let new = old.map_or(by, |[lower, upper]| [lower.max(by[0]), upper.max(by[1])]);
    ceilings.insert(clock, new);
    old != Some(new)
}

/// Whether a search tests a condition as it is, and whether negated.
#[derive(Clone, Copy)]
pub struct Signs(pub bool, pub bool);

impl Signs {
    pub const BOTH: Self = Self(true, true);
}

/// Reads the constraints of a model, and notes what else there is to know of them.
pub struct Survey<'a> {
    automata: &'a Automata,
    /// Stands for any larger value of a bound that depends on data.
    cap: i64,
    ranges: FxHashMap<Term, Interval>,
    pub diagonals: Vec<Difference>,
    /// Whether some constraint, and some diagonal one, depends on data.
    pub has_open_bounds: bool,
    pub has_open_diagonals: bool,
    /// Of the constants that are written out.
    pub largest: i64,
    largest_reset: i64,
    /// The clocks that others may be set from.
    pub copied: Vec<u32>,
}

impl<'a> Survey<'a> {
    pub fn new(automata: &'a Automata, cap: i64) -> Self {
        let (ranges, diagonals, copied) = Default::default();
        let (has_open_bounds, has_open_diagonals, largest, largest_reset) = (false, false, 0, 0);
        let mut survey = Self {
            automata,
            cap,
            ranges,
            diagonals,
            has_open_bounds,
            has_open_diagonals,
            largest,
            largest_reset,
            copied,
        };
        for edge in automata.edges() {
            Statement::visit(&edge.body, &mut |statement| {
                if let &Statement::Reset { from, value, .. } = statement {
                    let (sources, value) = (survey.clocks(from), survey.bound(value));
                    survey.copied.extend(sources.filter(|&clock| clock != 0));
                    survey.largest_reset = survey.largest_reset.max(value.high);
                }
            });
        }
        survey
    }

    fn range(&mut self, term: Term) -> Interval {
        if let Some(&known) = self.ranges.get(&term) {
            return known;
        }
        let range = match *self.automata.terms.node(term) {
            Node::Int(value) => Interval::point(value),
            Node::Apply(Read::Variable(id), _) => self.automata.variable(id).range,
            Node::Apply(Read::Index(length), _) => Interval::new(0, length as i64 - 1),
            Node::Ite([_, a, b]) => self.range(a).join(self.range(b)),
            Node::Arithmetic(op, [a, b]) => self.range(a).apply(op, self.range(b)),
            Node::Wrap(range, _) => range,
            _ => Interval::BIT,
        };
        self.ranges.insert(term, range);
        range
    }

    fn clocks(&mut self, number: Term) -> impl Iterator<Item = u32> + Clone + use<> {
        let range = self.range(number);
        (range.low.max(0)..=range.high.min(self.automata.clocks.len() as i64)).map(|it| it as u32)
    }

    fn bound(&mut self, term: Term) -> Interval {
        if let Some(value) = self.automata.terms.constant(term) {
            self.largest = self.largest.max(value.saturating_abs());
            return Interval::point(value.max(-i64::MAX));
        }
        self.has_open_bounds = true;
        let range = self.range(term);
        Interval::new(range.low.clamp(-self.cap, self.cap), range.high.clamp(-self.cap, self.cap))
    }

    fn condition(&mut self, condition: &Condition, signs: Signs, out: &mut Ceilings) {
        for it in &condition.constraints {
            let (lefts, rights, bound) =
                (self.clocks(it.left), self.clocks(it.right), self.bound(it.bound));
            let mut note = |clock, constant: i64, Signs(below, above)| {
                raise(out, clock, [below, above].map(|is| if is { constant.max(0) } else { -1 }));
            };
            let [lefts, rights] = [lefts, rights].map(Vec::from_iter);
            if lefts.iter().any(|&it| it != 0) && rights.iter().any(|&it| it != 0) {
                // A reset of either clock makes this a bound on the other.
                let constant = bound.high.max(-bound.low).saturating_add(self.largest_reset);
                lefts.iter().chain(&rights).for_each(|&clock| note(clock, constant, Signs::BOTH));
                match (&lefts[..], &rights[..], self.automata.terms.constant(it.bound)) {
                    (&[left], &[right], Some(bound)) => self.diagonals.push(Difference {
                        left,
                        right,
                        bound,
                        is_strict: it.is_strict,
                    }),
                    _ => self.has_open_diagonals = true,
                }
            } else {
                let above = Signs(signs.1, signs.0);
                lefts.iter().filter(|&&it| it != 0).for_each(|&it| note(it, bound.high, above));
                rights.iter().filter(|&&it| it != 0).for_each(|&it| note(it, -bound.low, signs));
            }
        }
    }

    pub fn predicate(&mut self, predicate: &Predicate, signs: Signs, out: &mut Ceilings) {
        let flipped = Signs(signs.1, signs.0);
        match predicate {
            Formula::Atom(Atom::Condition(condition)) => self.condition(condition, signs, out),
            Formula::Prefix(Prefix::Not, inner) => self.predicate(inner, flipped, out),
            Formula::Infix(Infix::Implies, pair) => {
                self.predicate(&pair[0], flipped, out);
                self.predicate(&pair[1], signs, out);
            }
            Formula::Infix(_, pair) => {
                pair.iter().for_each(|it| self.predicate(it, Signs::BOTH, out))
            }
            _ => predicate.operands().iter().for_each(|it| self.predicate(it, signs, out)),
        }
    }

    /// By location.
    pub fn process(&mut self, process: &Process, budget: &Budget) -> Result<Vec<Ceilings>, Stop> {
        let mut all = vec![Ceilings::new(); process.locations.len()];
        let mut incoming = vec![Vec::new(); all.len()];
        for (at, location) in process.locations.iter().enumerate() {
            self.condition(&location.invariant, Signs(true, false), &mut all[at]);
            for edge in &location.edges {
                let signs = Signs(true, self.may_stay_out(edge));
                self.condition(&edge.guard, signs, &mut all[at]);
                let mut reset = Vec::new();
                self.surely_reset(&edge.body, &mut reset);
                incoming[edge.target].push((at, reset));
            }
        }
        let mut pending = Vec::from_iter(0..all.len());
        while let Some(target) = pending.pop() {
            let onwards = all[target].clone();
            for (source, reset) in incoming[target].iter().filter(|it| it.0 != target) {
                budget.poll()?;
                let kept = onwards.iter().filter(|(clock, _)| !reset.contains(clock));
                if kept.filter(|&(&clock, &by)| raise(&mut all[*source], clock, by)).count() > 0 {
                    pending.push(*source);
                }
            }
        }
        Ok(all)
    }

    /// A broadcast goes without a receiver where its guard is false.
    fn may_stay_out(&mut self, edge: &Edge) -> bool {
        let Sync::Receive(channel) = &edge.sync else { return false };
        let (range, channels) = (self.range(channel.value), &self.automata.channels);
        let mut possible = range.low.max(0)..=range.high.min(channels.len() as i64 - 1);
        !edge.guard.constraints.is_empty() && possible.any(|it| channels[it as usize].is_broadcast)
    }

    /// Returns whether the end of `statements` is sure to be reached.
    fn surely_reset(&self, statements: &[Statement], out: &mut Vec<u32>) -> bool {
        statements.iter().all(|statement| match statement {
            Statement::Reset { clock, .. } => {
                out.extend(self.automata.terms.constant(*clock).map(|it| it as u32));
                true
            }
            Statement::Block(inner) if self.surely_reset(inner, out) => true,
            _ => !leaves(std::slice::from_ref(statement), 0),
        })
    }
}

/// Whether one of `statements`, which lie in so many blocks, may leave more than those.
fn leaves(statements: &[Statement], depth: usize) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::Leave(count) => *count >= depth,
        Statement::If { then, otherwise, .. } => leaves(then, depth) || leaves(otherwise, depth),
        Statement::Block(inner) | Statement::Loop(inner, _) => leaves(inner, depth + 1),
        _ => false,
    })
}
