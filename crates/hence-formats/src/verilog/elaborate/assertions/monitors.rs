//! Registers that follow all attempts of a property at once.
//!
//! Attempts that have come to the same place fare alike from there, so one bit stands for them all. Where each match
//! counts, a place is a position. Where one match is enough, it is the set of positions that an attempt can still be at.

use hence_logic::fol::{Expr, Exprs};
use hence_logic::{Formula, Span};
use indexmap::{IndexMap, IndexSet};

use super::formulas;
use super::property::{Property, fitting};
use super::sequences::Sequence;
use crate::verilog::elaborate::cells::CellId;
use crate::verilog::elaborate::{Elaborator, Result, limits};

/// What the parts of one assertion share, and what they come to.
pub struct Watch {
    pub tick: Expr,
    pub disabled: Expr,
    pub span: Span,
    pub failures: Vec<Expr>,
    pub formulas: Vec<Formula<Expr>>,
}

impl Watch {
    fn at_tick(&self, condition: Expr, exprs: &Exprs) -> Expr {
        exprs.and([self.tick, exprs.not(self.disabled), condition])
    }
}

impl Elaborator<'_> {
    /// An attempt begins at each tick where `start` is true.
    pub(super) fn watch(
        &mut self,
        property: &Property,
        start: Expr,
        watch: &mut Watch,
    ) -> Result<()> {
        let exprs = self.exprs;
        // A bounded search ends by itself, if the clock cannot stop.
        let is_safe = |is_strong: bool, sequence: &Sequence| {
            !is_strong || watch.tick == Expr::TRUE && !sequence.has_loop()
        };
        let fails = match (property, as_sequence(property, &is_safe, exprs)) {
            (Property::Both(a, b), _) => {
                return self.watch(a, start, watch).and_then(|()| self.watch(b, start, watch));
            }
            (_, Some(sequence)) => self.dead_ends(&sequence, start, watch)?,
            (Property::After { is_each: true, is_strong, sequence, then }, _)
                if is_safe(*is_strong, sequence) =>
            {
                let matched = self.matched(sequence, start, watch)?;
                return self.watch(then, matched, watch);
            }
            (Property::Either(a, b), _)
                if let Some((letter, other)) =
                    [(a, b), (b, a)].iter().find_map(|it| Some((truth(it.0, exprs)?, it.1))) =>
            {
                return self.watch(other, exprs.and([start, exprs.not(letter)]), watch);
            }
            (Property::Until { is_strong: false, holds, ends }, _)
                if let Some(letter) = truth(ends, exprs) =>
            {
                let before =
                    fitting(Sequence::letter(exprs.not(letter)).repeated(1, None), watch.span)?;
                let matched = self.matched(&before, start, watch)?;
                return self.watch(holds, matched, watch);
            }
            _ => {
                let formula =
                    formulas::whenever(watch.at_tick(start, exprs), property, watch, exprs)?;
                watch.formulas.push(formula);
                return Ok(());
            }
        };
        watch.failures.push(watch.at_tick(fails, exprs));
        Ok(())
    }

    /// Whether it is a sequence, whose matches are then the failures.
    pub(super) fn watch_cover(
        &mut self,
        property: &Property,
        start: Expr,
        watch: &mut Watch,
    ) -> Result<bool> {
        let Some(sequence) = as_sequence(property, &|_, _| true, self.exprs) else {
            return Ok(false);
        };
        let matched = self.matched(&sequence, start, watch)?;
        watch.failures.push(watch.at_tick(matched, self.exprs));
        Ok(true)
    }

    /// Has at each tick what [`Self::hand_on`] gave it at the one before.
    fn add_token(&mut self, watch: &Watch) -> Result<(CellId, Expr)> {
        self.add_monitor("attempt", self.exprs.int(1), Some(Expr::FALSE), watch.span)
            .map(|it| (it.0, it.1.term))
    }

    fn hand_on(
        &mut self,
        (cell, own): (CellId, Expr),
        reasons: Vec<Expr>,
        watch: &Watch,
    ) -> Result<()> {
        let exprs = self.exprs;
        self.drive_monitor(
            cell,
            exprs.and([exprs.not(watch.disabled), exprs.ite(watch.tick, exprs.or(reasons), own)]),
        )
    }

    /// That a match ends at this tick.
    fn matched(&mut self, sequence: &Sequence, start: Expr, watch: &Watch) -> Result<Expr> {
        let (exprs, mut reasons) = (self.exprs, vec![Vec::new(); sequence.positions.len()]);
        sequence.first.iter().for_each(|&it| reasons[it].push(start));
        let tokens = sequence
            .positions
            .iter()
            .map(|it| (!it.next.is_empty()).then(|| self.add_token(watch)).transpose());
        let tokens = tokens.collect::<Result<Vec<_>>>()?;
        for (position, token) in sequence.positions.iter().zip(&tokens) {
            position.next.iter().for_each(|&it| reasons[it].extend(token.map(|it| it.1)));
        }
        let mut ends = Vec::new();
        for ((position, token), reasons) in sequence.positions.iter().zip(tokens).zip(reasons) {
            let is_here = exprs.and([position.letter, exprs.or(reasons)]);
            token.map_or(Ok(()), |it| self.hand_on(it, vec![is_here], watch))?;
            ends.extend(position.is_last.then_some(is_here));
        }
        Ok(exprs.or(ends))
    }

    /// That an attempt which has had no match can no longer have one.
    fn dead_ends(&mut self, sequence: &Sequence, start: Expr, watch: &Watch) -> Result<Expr> {
        let (exprs, mut failures) = (self.exprs, Vec::new());
        // Each set of positions with its token, and the reasons to set that.
        let mut places = IndexMap::<Vec<usize>, ((CellId, Expr), Vec<Expr>)>::new();
        let (mut present, mut done) = (Some((sequence.first.clone(), start)), 0);
        while let Some((set, is_here)) = present {
            let (last, others): (Vec<_>, Vec<_>) =
                set.iter().map(|&it| &sequence.positions[it]).partition(|it| it.is_last);
            let mut cases = vec![(
                exprs.and([is_here, exprs.not(exprs.or(last.iter().map(|it| it.letter)))]),
                Vec::new(),
            )];
            for letter in IndexSet::<Expr>::from_iter(others.iter().map(|it| it.letter)) {
                let next = others.iter().filter(|it| it.letter == letter).flat_map(|it| &it.next);
                let split = |(guard, set): (Expr, Vec<usize>)| {
                    let more = set.iter().copied().chain(next.clone().copied()).collect();
                    [
                        (exprs.and([guard, letter]), more),
                        (exprs.and([guard, exprs.not(letter)]), set),
                    ]
                };
                cases =
                    cases.into_iter().flat_map(split).filter(|it| it.0 != Expr::FALSE).collect();
                limits::POSITIONS.check(cases.len(), watch.span)?;
            }
            self.spend(cases.len() * set.len(), watch.span)?;
            for (guard, mut set) in cases {
                set.sort_unstable();
                set.dedup();
                if set.is_empty() {
                    failures.push(guard);
                } else if let Some(place) = places.get_mut(&set) {
                    place.1.push(guard);
                } else {
                    places.insert(set, (self.add_token(watch)?, vec![guard]));
                    limits::POSITIONS.check(places.len(), watch.span)?;
                }
            }
            present =
                places.get_index(done).map(|(set, ((_, is_here), _))| (set.clone(), *is_here));
            done += 1;
        }
        places
            .into_values()
            .try_for_each(|(token, reasons)| self.hand_on(token, reasons, watch))?;
        Ok(exprs.or(failures))
    }
}

/// If it is about one tick.
fn truth(property: &Property, exprs: &Exprs) -> Option<Expr> {
    match property {
        Property::Truth(letter) => Some(*letter),
        Property::Both(a, b) => Some(exprs.and([truth(a, exprs)?, truth(b, exprs)?])),
        Property::Either(a, b) => Some(exprs.or([truth(a, exprs)?, truth(b, exprs)?])),
        Property::After { .. } | Property::Until { .. } => None,
    }
}

/// If it asks for no more than a match. `is_safe` says which sequences need not be seen to end.
fn as_sequence(
    property: &Property,
    is_safe: &dyn Fn(bool, &Sequence) -> bool,
    exprs: &Exprs,
) -> Option<Sequence> {
    let inner = |it| as_sequence(it, is_safe, exprs);
    match property {
        _ if let Some(letter) = truth(property, exprs) => Some(Sequence::letter(letter)),
        Property::After { is_each: false, is_strong, sequence, then }
            if is_safe(*is_strong, sequence) =>
        {
            Sequence::clone(sequence).fused(&inner(then)?, exprs)
        }
        Property::Either(a, b) => inner(a)?.or(&inner(b)?),
        Property::Both(a, b) => inner(a)?.and(inner(b)?, exprs),
        _ => None,
    }
}
