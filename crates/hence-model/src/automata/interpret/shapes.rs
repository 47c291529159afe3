//! The conditions on clocks that need not be convex: priorities, deadlock, and predicates.

use std::collections::{BTreeMap, BTreeSet};

use hence_logic::{Formula, Infix, Prefix};

use super::moves::Priority;
use super::{Fault, Interpreter, Move, Moves, Shortcut};
use crate::automata::{Atom, Difference, Predicate, Shape};

/// For each priority among the moves of a state, where no move of a higher one can be taken.
pub struct Unrivalled(BTreeMap<Priority, Shape>);

impl Unrivalled {
    #[inline]
    pub fn of(&self, it: Move) -> &Shape {
        static EVERYWHERE: Shape = Shape::TRUE;
        if self.0.is_empty() { &EVERYWHERE } else { &self.0[&it.priority] }
    }
}

impl<S: Shortcut> Interpreter<'_, S> {
    /// Where a move can be taken, priorities aside; `None` if nowhere. One with a run-time error
    /// counts wherever its guard is true, so that the error never passes for a deadlock.
    pub(crate) fn enabling(&mut self, it: Move) -> Option<Vec<Difference>> {
        let (source, mut resets, mut invariant) = (self.state().to_vec(), Vec::new(), Vec::new());
        let fired = self.fire(&source, it.sides, &mut resets);
        let is_state = fired.and_then(|()| self.invariant(&mut invariant));
        self.load(&source);
        let after = invariant.iter().filter(|_| is_state.is_ok()).map(|it| it.before(&resets));
        (is_state != Ok(false)).then(|| it.guard.iter().copied().chain(after).collect())
    }

    #[inline]
    pub fn unrivalled(&mut self, moves: &Moves) -> Unrivalled {
        Unrivalled(if self.rules.has_priorities { self.rivalries(moves) } else { BTreeMap::new() })
    }

    fn rivalries(&mut self, moves: &Moves) -> BTreeMap<Priority, Shape> {
        let lowest = moves.iter().map(|it| it.priority).min();
        let rivals = moves.iter().filter(|it| Some(it.priority) > lowest);
        let rivals = rivals.filter_map(|it| Some((it.priority, Shape::convex(self.enabling(it)?))));
        let rivals = Vec::from_iter(rivals);
        let unrivalled = |priority| {
            let higher = rivals.iter().filter(|rival| rival.0 > priority);
            (priority, Shape::all(higher.map(|rival| rival.1.negated())))
        };
        BTreeSet::from_iter(moves.iter().map(|it| it.priority))
            .into_iter()
            .map(unrivalled)
            .collect()
    }

    /// Where, within the invariant, no move can be taken now or after a delay. Priorities have no
    /// bearing on this: if some move can be taken, so can one that has no rival.
    pub fn deadlock(&mut self) -> Result<Shape, Fault> {
        let (mut moves, mut invariant, may_delay) =
            (Moves::default(), Vec::new(), self.may_delay()?);
        self.moves(&mut moves)?;
        self.invariant(&mut invariant)?;
        invariant.retain(|it| it.is_upper());
        let disabled = moves.iter().filter_map(|it| {
            let mut enabling = self.enabling(it)?;
            enabling.retain(|it| !invariant.contains(it));
            if !may_delay || !enabling.iter().any(|it| it.is_lower()) {
                return Some(Shape::convex(enabling).negated());
            }
            enabling.extend(&invariant);
            Some(Shape::eventually(&enabling).negated())
        });
        Ok(Shape::all(disabled))
    }

    /// Where, within the invariant, `predicate` is true.
    pub fn shape(&mut self, predicate: &Predicate) -> Result<Shape, Fault> {
        Ok(match predicate {
            Formula::Constant(truth) => Shape::constant(*truth),
            Formula::Atom(Atom::Deadlock) => self.deadlock()?,
            Formula::Atom(Atom::Condition(condition)) => {
                let mut differences = Vec::new();
                let is_true = self.condition(condition, &mut differences)?;
                if is_true { Shape::convex(differences) } else { Shape::FALSE }
            }
            Formula::And(parts) | Formula::Or(parts) => {
                let mut fault = None;
                let parts = parts.iter().map(|part| self.shape(part));
                let parts = parts.map_while(|it| it.map_err(|it| fault = Some(it)).ok());
                let shape = Shape::join(matches!(predicate, Formula::And(_)), parts);
                return fault.map_or(Ok(shape), Err);
            }
            Formula::Prefix(Prefix::Not, inner) => self.shape(inner)?.negated(),
            Formula::Infix(Infix::Implies, pair) => match self.shape(&pair[0])? {
                premise if premise == Shape::FALSE => Shape::TRUE,
                premise => Shape::any([premise.negated(), self.shape(&pair[1])?]),
            },
            Formula::Infix(Infix::Iff, pair) => {
                let (a, b) = (self.shape(&pair[0])?, self.shape(&pair[1])?);
                Shape::any([Shape::all([a.negated(), b.negated()]), Shape::all([a, b])])
            }
            Formula::Prefix(..) | Formula::Infix(..) => unreachable!("a predicate is not temporal"),
        })
    }
}
