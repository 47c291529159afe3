//! What is known of the values of terms inside one command, as intervals.

use hence_logic::{Arithmetic, Comparison, Interval, Node, Term, Terms};
use smallvec::SmallVec;

use crate::network::{Array, Place, Read};

/// `None` where no value was ever stored, so that whatever is read there cannot matter.
pub type Bounds = Option<Interval>;

pub fn join(a: Bounds, b: Bounds) -> Bounds {
    a.zip(b).map(|(a, b)| a.join(b)).or(a).or(b)
}

pub struct Knowledge {
    /// By cell: covers every value that it ever has.
    pub anywhere: Vec<Bounds>,
    /// By cell, then by temporary: what is known at this place in the command.
    here: Vec<Option<Bounds>>,
    trail: Vec<(usize, Option<Bounds>)>,
}

impl Knowledge {
    pub fn new(anywhere: Vec<Bounds>, temporaries: usize) -> Self {
        Self { here: vec![None; anywhere.len() + temporaries], anywhere, trail: Vec::new() }
    }

    pub fn checkpoint(&self) -> usize {
        self.trail.len()
    }

    pub fn restore(&mut self, checkpoint: usize) {
        for (index, old) in self.trail.drain(checkpoint..).rev() {
            self.here[index] = old;
        }
    }

    pub fn get(&self, index: usize) -> Bounds {
        self.here[index].unwrap_or_else(|| self.anywhere.get(index).copied().flatten())
    }

    pub fn set(&mut self, index: usize, bounds: Bounds) {
        self.trail.push((index, self.here[index].replace(bounds)));
    }

    pub fn temporary(&self, number: usize) -> usize {
        self.anywhere.len() + number
    }

    fn index_of(&self, node: &Node<Read>) -> Option<usize> {
        match *node {
            Node::Apply(Read::Cell(cell), _) => Some(cell.index()),
            Node::Apply(Read::Temporary(number), _) => Some(self.temporary(number)),
            _ => None,
        }
    }

    pub fn hull(&self, array: Array) -> Bounds {
        array.indices().map(|cell| self.get(cell)).fold(None, join)
    }

    pub fn bounds(&self, terms: &Terms<Read>, term: Term) -> Bounds {
        let node = terms.node(term);
        let operands: SmallVec<[Bounds; 3]> =
            node.operands().iter().map(|&it| self.bounds(terms, it)).collect();
        self.combine(node, &operands)
    }

    fn combine(&self, node: &Node<Read>, operands: &[Bounds]) -> Bounds {
        if let Some(index) = self.index_of(node) {
            return self.get(index);
        }
        let truth = |index: usize| operands[index].unwrap_or(Interval::BIT);
        let junction = |pick: fn(i64, i64) -> i64| {
            (0..operands.len())
                .map(truth)
                .reduce(|a, b| Interval::new(pick(a.low, b.low), pick(a.high, b.high)))
        };
        match *node {
            Node::Bool(value) => Some(Interval::point(value.into())),
            Node::Int(value) => Some(Interval::point(value)),
            Node::Apply(Read::Element(array), _) => self.hull(reach(array, operands[0]).0),
            Node::Apply(..) => Some(Interval::BIT),
            Node::Not(_) => Some(Interval::new(1 - truth(0).high, 1 - truth(0).low)),
            Node::And(_) => junction(i64::min),
            Node::Or(_) => junction(i64::max),
            Node::Ite(_) => match truth(0).as_point() {
                Some(0) => operands[2],
                Some(_) => operands[1],
                None => join(operands[1], operands[2]),
            },
            Node::Compare(op, _) => {
                let decided = operands[0].zip(operands[1]).and_then(|(a, b)| a.compare(op, b));
                Some(decided.map_or(Interval::BIT, |value| Interval::point(value.into())))
            }
            Node::Arithmetic(op, _) => Some(operands[0]?.apply(op, operands[1]?)),
            Node::Wrap(range, _) => operands[0].map(|inner| match inner.as_point() {
                Some(value) => Interval::point(range.wrap(value)),
                None if range.includes(inner) => inner,
                None => range,
            }),
        }
    }

    /// Learns that a condition has this truth. Returns false if it cannot have it.
    pub fn assume(&mut self, terms: &Terms<Read>, term: Term, truth: bool) -> bool {
        match (terms.node(term), truth) {
            (&Node::Not(inner), _) => self.assume(terms, inner, !truth),
            (Node::And(parts), true) | (Node::Or(parts), false) => {
                parts.iter().all(|&part| self.assume(terms, part, truth))
            }
            (&Node::Compare(op, [a, b]), _) => {
                let (Some(x), Some(y)) = (self.bounds(terms, a), self.bounds(terms, b)) else {
                    return true;
                };
                let Some((x, y)) = refine(op, truth, x, y) else { return false };
                for (term, bounds) in [(a, x), (b, y)] {
                    if let Some(index) = self.index_of(terms.node(term)) {
                        self.set(index, Some(bounds));
                    }
                }
                true
            }
            _ => self.bounds(terms, term) != Some(Interval::point((!truth).into())),
        }
    }

    /// A term with the same value, given what is known.
    pub fn simplify(&mut self, terms: &mut Terms<Read>, term: Term) -> (Term, Bounds) {
        let node = terms.node(term).clone();
        let checkpoint = self.checkpoint();
        let (mut operands, mut bounds) = (Vec::new(), Vec::new());
        for (position, &operand) in node.operands().iter().enumerate() {
            if let (Node::Ite(_), 1 | 2) = (&node, position) {
                self.restore(checkpoint);
                self.assume(terms, operands[0], position == 1);
            }
            let (simple, range) = self.simplify(terms, operand);
            operands.push(simple);
            bounds.push(range);
            // A later operand matters only if the earlier ones left the question open.
            let conjunction = matches!(node, Node::And(_));
            if matches!(node, Node::And(_) | Node::Or(_))
                && !self.assume(terms, simple, conjunction)
            {
                self.restore(checkpoint);
                return (terms.bool(!conjunction), Some(Interval::point((!conjunction).into())));
            }
        }
        self.restore(checkpoint);
        let result = self.combine(&node, &bounds);
        let simple = match (result.and_then(Interval::as_point), &node) {
            (Some(value), _) if terms.sort(term) == hence_logic::Sort::Bool => {
                terms.bool(value != 0)
            }
            (Some(value), _) => terms.int(value),
            (_, &Node::Apply(Read::Element(array), _)) => {
                narrow_place(terms, array, operands[0], bounds[0]).read(terms)
            }
            (_, Node::Apply(..)) => term,
            (_, Node::Wrap(range, _)) if bounds[0].is_some_and(|inner| range.includes(inner)) => {
                operands[0]
            }
            _ => terms.rebuild(&node, &operands),
        };
        (simple, result)
    }

    pub fn simplify_place(&mut self, terms: &mut Terms<Read>, place: Place) -> Place {
        if place.as_cell().is_some() {
            return place;
        }
        let (index, bounds) = self.simplify(terms, place.index);
        narrow_place(terms, place.array, index, bounds)
    }
}

/// The part of an array that an index can select, and where that starts.
pub fn reach(array: Array, index: Bounds) -> (Array, i64) {
    let whole = Interval::new(0, array.length as i64 - 1);
    let part = index.and_then(|index| index.meet(whole)).unwrap_or(whole);
    (array.part(part.low as usize, (part.high - part.low + 1) as usize), part.low)
}

fn narrow_place(terms: &mut Terms<Read>, array: Array, index: Term, bounds: Bounds) -> Place {
    let (part, start) = reach(array, bounds);
    let start = terms.int(start);
    let index = terms.arithmetic(Arithmetic::Subtract, index, start);
    Place::new(terms, part, index)
}

/// The members of `x` and `y` for which the comparison can have this truth.
fn refine(op: Comparison, truth: bool, x: Interval, y: Interval) -> Option<(Interval, Interval)> {
    let up_to = |high: i64| Interval::new(i64::MIN, high);
    let from = |low: i64| Interval::new(low, i64::MAX);
    let without = |x: Interval, y: Interval| match y.as_point() {
        Some(value) if value == x.low => x.meet(from(value.checked_add(1)?)),
        Some(value) if value == x.high => x.meet(up_to(value - 1)),
        _ => Some(x),
    };
    match (op, truth) {
        (Comparison::Equal, true) => x.meet(y).map(|both| (both, both)),
        (Comparison::Equal, false) => without(x, y).zip(without(y, x)),
        (Comparison::Less, true) => {
            x.meet(up_to(y.high.checked_sub(1)?)).zip(y.meet(from(x.low.checked_add(1)?)))
        }
        (Comparison::Less, false) => x.meet(from(y.low)).zip(y.meet(up_to(x.high))),
    }
}
