//! Properties as formulas of temporal logic, over all states, of which only some are ticks.
//!
//! The core has no negation, so `disable iff` just makes true whatever is still open when its condition comes.

use hence_logic::fol::{Expr, Exprs};
use hence_logic::{Formula, Infix, Prefix};

use super::monitors::Watch;
use super::property::Property;
use super::sequences::Sequence;
use crate::verilog::elaborate::{Result, limits, unsupported};

type Ltl = Formula<Expr>;

struct Translation<'a> {
    watch: &'a Watch,
    exprs: &'a Exprs,
    size: usize,
}

/// That `property` holds from each tick where `start` is true.
pub fn whenever(start: Expr, property: &Property, watch: &Watch, exprs: &Exprs) -> Result<Ltl> {
    let formula = Translation { watch, exprs, size: 0 }.property(property)?;
    Ok(Formula::prefix(Prefix::Always, junction(false, [atom(exprs.not(start)), formula])))
}

pub fn atom(condition: Expr) -> Ltl {
    match condition {
        Expr::TRUE | Expr::FALSE => Formula::Constant(condition == Expr::TRUE),
        _ => Formula::Atom(condition),
    }
}

fn junction(is_all: bool, parts: impl IntoIterator<Item = Ltl>) -> Ltl {
    let mut parts = Vec::from_iter(parts.into_iter().filter(|it| *it != Formula::Constant(is_all)));
    match parts.len() {
        _ if parts.contains(&Formula::Constant(!is_all)) => Formula::Constant(!is_all),
        0 => Formula::Constant(is_all),
        1 => parts.remove(0),
        _ if is_all => Formula::And(parts),
        _ => Formula::Or(parts),
    }
}

impl Translation<'_> {
    fn letter(&self, letter: Expr) -> Ltl {
        atom(self.exprs.or([letter, self.watch.disabled]))
    }

    fn until(&self, is_strong: bool, holds: Ltl, ends: Ltl) -> Ltl {
        let holds = junction(false, [atom(self.exprs.not(self.watch.tick)), holds]);
        let ends = junction(
            false,
            [junction(true, [atom(self.watch.tick), ends]), atom(self.watch.disabled)],
        );
        match (holds, ends) {
            (Formula::Constant(false), ends) => ends,
            (Formula::Constant(true), ends) if is_strong => {
                Formula::prefix(Prefix::Eventually, ends)
            }
            (holds, Formula::Constant(false)) if !is_strong => {
                Formula::prefix(Prefix::Always, holds)
            }
            (holds, ends) => {
                Formula::infix(if is_strong { Infix::Until } else { Infix::WeakUntil }, holds, ends)
            }
        }
    }

    fn next(&self, is_strong: bool, later: Ltl) -> Ltl {
        let later =
            Formula::prefix(Prefix::Next, self.until(is_strong, Formula::Constant(false), later));
        junction(false, [atom(self.watch.disabled), later])
    }

    fn property(&mut self, property: &Property) -> Result<Ltl> {
        Ok(match property {
            Property::Truth(letter) => self.letter(*letter),
            Property::Both(a, b) => junction(true, [self.property(a)?, self.property(b)?]),
            Property::Either(a, b) => junction(false, [self.property(a)?, self.property(b)?]),
            Property::Until { is_strong, holds, ends } => {
                let (holds, ends) = (self.property(holds)?, self.property(ends)?);
                self.until(*is_strong, holds, ends)
            }
            &Property::After { is_each, is_strong, ref sequence, ref then } => {
                let search = Search { is_each, is_strong, sequence, then: self.property(then)? };
                let all = self.from(&sequence.first, &search, &mut Vec::new())?;
                junction(false, [atom(self.watch.disabled), all])
            }
        })
    }

    /// `trail` has the positions on the way here.
    fn from(
        &mut self,
        positions: &[usize],
        search: &Search,
        trail: &mut Vec<usize>,
    ) -> Result<Ltl> {
        let (&Search { is_each, is_strong, sequence, ref then }, mut parts) = (search, Vec::new());
        for &at in positions {
            if trail.contains(&at) {
                return Err(unsupported(
                    self.watch.span,
                    "in a liveness property, the unbounded repetition of more than one tick",
                ));
            }
            let position = &sequence.positions[at];
            self.size += if position.is_last { then.size() + 1 } else { 1 };
            limits::FORMULA.check(self.size, self.watch.span)?;
            let others = Vec::from_iter(position.next.iter().copied().filter(|&it| it != at));
            trail.push(at);
            let later =
                (!others.is_empty()).then(|| self.from(&others, search, trail)).transpose()?;
            trail.pop();
            let rest = junction(
                is_each,
                position
                    .is_last
                    .then(|| then.clone())
                    .into_iter()
                    .chain(later.map(|it| self.next(is_strong, it))),
            );
            let (is_met, is_missed) =
                (self.letter(position.letter), self.letter(self.exprs.not(position.letter)));
            parts.push(match (position.next.contains(&at), is_each) {
                (false, true) => junction(false, [is_missed, rest]),
                (false, false) => junction(true, [is_met, rest]),
                (true, true) => self.until(is_strong, rest, is_missed),
                (true, false) => {
                    self.until(is_strong, is_met.clone(), junction(true, [is_met, rest]))
                }
            });
        }
        Ok(junction(is_each, parts))
    }
}

struct Search<'a> {
    is_each: bool,
    is_strong: bool,
    sequence: &'a Sequence,
    then: Ltl,
}
