//! Checks that zones are closed under delays and moves.

use std::hash::BuildHasher;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::HashTable;
use hence_logic::in_parallel;
use hence_model::Budget;
use hence_model::automata::{
    Claim, Cover, Difference, Illegal, Interpreter, Moves, Predicate, Replay, Reset, Rules, Shape,
};
use rustc_hash::FxBuildHasher;

use super::zone::Zone;
use super::{AuditedCover, Refusal};

/// How many discrete states a thread takes at a time.
const BATCH: usize = 256;

/// Accepts `cover` if it proves all of `claims`. Its states must be packed as `rules` has them, and
/// its matrices be square, with entries between `-UNBOUNDED` and `UNBOUNDED`.
pub fn audit_cover(
    rules: &Rules,
    claims: &[&Claim],
    cover: Arc<Cover>,
    threads: usize,
    budget: &Budget,
) -> Result<AuditedCover, Refusal> {
    let mut invariants = Vec::new();
    for claim in claims {
        match claim {
            Claim::Invariant(predicate) => invariants.push(predicate),
            Claim::Faultless => {}
            _ => return Err(Refusal::Mismatch),
        }
    }
    let index = Index::new(rules, &cover, budget);
    for locations in rules.starts() {
        budget.poll()?;
        match Replay::start(rules, &locations) {
            Ok(start) => index.must_have(&start)?,
            Err(Illegal::Invariant) => {}
            Err(illegal) => return Err(Refusal::Start(illegal)),
        }
    }
    index.check(&invariants, &Shape::FALSE, threads)?;
    Ok(AuditedCover(cover))
}

/// A cover, whose states can be looked up.
pub(super) struct Index<'a> {
    rules: &'a Rules<'a>,
    cover: &'a Cover,
    table: HashTable<u32>,
    budget: &'a Budget,
}

impl<'a> Index<'a> {
    pub fn new(rules: &'a Rules<'a>, cover: &'a Cover, budget: &'a Budget) -> Self {
        let mut table = HashTable::with_capacity(cover.count());
        let hash = |&index: &u32| FxBuildHasher.hash_one(cover.state(index as usize, rules.words));
        for index in 0..cover.count() as u32 {
            table.insert_unique(hash(&index), index, hash);
        }
        Self { rules, cover, table, budget }
    }

    #[inline]
    fn find(&self, state: &[u64]) -> Option<usize> {
        let is_it = |&it: &u32| self.cover.state(it as usize, state.len()).iter().eq(state);
        self.table.find(FxBuildHasher.hash_one(state), is_it).map(|&index| index as usize)
    }

    /// The zones of a discrete state, as a condition on the clocks before `resets`.
    fn shape(&self, state: Option<usize>, resets: &[Reset]) -> Shape {
        let zones = state.into_iter().flat_map(|state| {
            let differences = move |zone| Cover::differences(&self.cover.clocks[state], zone);
            self.cover.zones_of(state).iter().map(move |zone| differences(zone))
        });
        Shape::any(zones.map(|zone| Shape::convex(zone.map(|it| it.before(resets)))))
    }

    pub fn must_have(&self, replay: &Replay) -> Result<(), Refusal> {
        let zones = self.shape(self.find(replay.interpreter.state()), &[]);
        if replay.clocks.is_in(&zones) { Ok(()) } else { Err(Refusal::NotInitial) }
    }

    /// Obligations 2 to 4, and that no zone meets `forbidden`.
    pub fn check(
        &self,
        invariants: &[&Predicate],
        forbidden: &Shape,
        threads: usize,
    ) -> Result<(), Refusal> {
        let (taken, count) = (AtomicUsize::new(0), self.cover.count());
        let result = in_parallel(&mut vec![(); threads.min(count.div_ceil(BATCH))], |()| {
            let mut checker = Checker::new(self);
            loop {
                let first = taken.fetch_add(BATCH, Relaxed);
                if first >= count {
                    return Ok(());
                }
                self.budget.poll()?;
                for state in first..count.min(first + BATCH) {
                    checker.state(state, invariants, forbidden)?;
                }
            }
        });
        self.budget.poll()?;
        result
    }

    /// Whether `zone` may have a valuation in `shape`.
    fn meets(&self, zone: &Zone, shape: &Shape) -> Result<bool, Refusal> {
        if let Some(truth) = shape.as_constant() {
            return Ok(truth);
        }
        let search = shape.pieces(zone.clone(), &mut |piece| match (piece, self.budget.poll()) {
            (Some(_), _) => Break(Ok(true)),
            (None, Err(stop)) => Break(Err(stop.into())),
            (None, Ok(())) => Continue(()),
        });
        search.break_value().unwrap_or(Ok(false))
    }
}

/// One thread's room for the work.
struct Checker<'a> {
    index: &'a Index<'a>,
    source: Interpreter<'a>,
    target: Interpreter<'a>,
    moves: Moves,
    invariant: Vec<Difference>,
    target_invariant: Vec<Difference>,
    resets: Vec<Reset>,
    sources: Vec<(usize, i64)>,
    zone: Zone<'a>,
    next: Zone<'a>,
    spent: usize,
}

impl<'a> Checker<'a> {
    fn new(index: &'a Index<'a>) -> Self {
        let (moves, invariant, target_invariant, resets, sources, zone, next) = Default::default();
        let [source, target] = [(); 2].map(|()| Interpreter::new(index.rules).within(index.budget));
        Self {
            index,
            source,
            target,
            moves,
            invariant,
            target_invariant,
            resets,
            sources,
            zone,
            next,
            spent: 0,
        }
    }

    fn state(
        &mut self,
        state: usize,
        invariants: &[&Predicate],
        forbidden: &Shape,
    ) -> Result<(), Refusal> {
        let Index { rules, cover, .. } = *self.index;
        self.source.load(cover.state(state, rules.words));
        if !self.source.invariant(&mut self.invariant)? {
            return Ok(());
        }
        let mut bad = forbidden.clone();
        for predicate in invariants {
            bad = Shape::any([bad, self.source.shape(predicate)?.negated()]);
        }
        let (may_delay, mut moves) = (self.source.may_delay()?, std::mem::take(&mut self.moves));
        self.source.moves(&mut moves)?;
        let unrivalled = self.source.unrivalled(&moves);
        for entries in cover.zones_of(state) {
            self.spend((moves.len() + 1) * entries.len())?;
            self.zone.load(&cover.clocks[state], entries);
            if !self.zone.constrain_all(self.invariant.iter().copied()) {
                continue;
            } else if self.index.meets(&self.zone, &bad)? {
                return Err(Refusal::Unsafe);
            } else if may_delay && !self.delays_stay(state, entries)? {
                return Err(Refusal::DelayEscapes);
            }
            for it in moves.iter() {
                self.next.load(self.zone.clocks, &self.zone.entries);
                let unrivalled = unrivalled.of(it);
                if self.next.constrain_all(it.guard.iter().copied())
                    && self.index.meets(&self.next, unrivalled)?
                {
                    self.target.fire(self.source.state(), it.sides, &mut self.resets)?;
                    if !self.move_stays(unrivalled)? {
                        return Err(Refusal::MoveEscapes);
                    }
                }
            }
        }
        self.moves = moves;
        Ok(())
    }

    /// Looks at the budget after so many entries of matrices.
    fn spend(&mut self, entries: usize) -> Result<(), Refusal> {
        self.spent += entries;
        if self.spent > 1 << 14 {
            self.spent = 0;
            self.index.budget.poll()?;
        }
        Ok(())
    }

    fn delays_stay(&mut self, state: usize, own: &[i32]) -> Result<bool, Refusal> {
        self.next.load(self.zone.clocks, &self.zone.entries);
        self.next.elapse();
        Ok(!self.next.constrain_all(self.invariant.iter().copied())
            || self.next.entries.iter().zip(own).fold(true, |all, (new, old)| all & (new <= old))
            || !self.index.meets(&self.next, &self.index.shape(Some(state), &[]).negated())?)
    }

    /// Whether the move that was fired leads from `next`, where it is `unrivalled`, into the cover.
    /// The quick tests come first.
    fn move_stays(&mut self, unrivalled: &Shape) -> Result<bool, Refusal> {
        let state = self.index.find(self.target.state());
        if self.is_plainly_in(state) || !self.target.invariant(&mut self.target_invariant)? {
            return Ok(true);
        }
        let invariant = self.target_invariant.iter().map(|it| it.before(&self.resets));
        if !self.next.constrain_all(invariant) || self.is_plainly_in(state) {
            return Ok(true);
        }
        let outside = self.index.shape(state, &self.resets).negated();
        Ok(!self.index.meets(&self.next, &Shape::all([unrivalled.clone(), outside]))?)
    }

    fn is_plainly_in(&mut self, state: Option<usize>) -> bool {
        let (Some(state), cover) = (state, self.index.cover) else { return false };
        self.sources.clear();
        for &clock in &*cover.clocks[state] {
            let Reset { from, value, .. } = Reset::of(clock, &self.resets);
            let (Some(from), Ok(value)) = (self.next.index(from), i32::try_from(value)) else {
                return false;
            };
            self.sources.push((from, 2 * i64::from(value)));
        }
        cover.zones_of(state).iter().any(|zone| self.next.is_within(zone, &self.sources))
    }
}
