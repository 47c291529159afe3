//! Propagation, decisions and the life of one query.

use hence_logic::gates::Lit;

use super::clauses::{Kind, Place};
use super::{Core, NO_REASON, Query, Truth};

const FIRST_RESTART: usize = 100;

impl Core<'_> {
    /// Whether the query is satisfiable; `None` if that takes more conflicts than it allows. What it
    /// mentions must be in focus, and so must the lemmas that were added since the last change of it.
    pub fn solve(&mut self, query: &Query) -> Option<bool> {
        self.backtrack(0);
        self.failed.drain(..).for_each(|lit| self.is_failed[lit.index()] = false);
        self.forget_temporaries();
        self.tidy();
        let (temporary, first) = (self.temporary(), self.switch(0).node());
        let lowest = query.level.min(self.switches);
        (self.lowest_switch..lowest)
            .for_each(|it| self.turn(first + it, Truth::Open, Truth::Hidden));
        (lowest..self.switches).for_each(|it| self.turn(first + it, Truth::Hidden, Truth::Open));
        self.lowest_switch = lowest;
        self.turn(temporary.node(), Truth::Hidden, Truth::Open);
        if !query.excluded.is_empty() {
            let negated = query.excluded.iter().map(|&lit| !lit).chain([!temporary]);
            let place = self.add(&negated.collect::<Vec<_>>(), Kind::Temporary, 0);
            self.temporaries.extend(place);
        }

        let last = self.conflicts.saturating_add(query.most_conflicts);
        let (mut restart, mut interval) = (self.conflicts + FIRST_RESTART, FIRST_RESTART);
        while !self.is_contradictory {
            if let Some(conflict) = self.propagate() {
                match self.levels.len() {
                    0 => self.is_contradictory = true,
                    1 => {
                        self.blame(self.arena.literals(conflict).to_vec());
                        break;
                    }
                    _ => self.learn(conflict),
                }
            } else if self.levels.is_empty() {
                if !self.assume(query) {
                    break;
                }
            } else if self.conflicts >= last {
                return None;
            } else if self.conflicts >= restart {
                interval += interval / 4;
                restart = self.conflicts + interval;
                self.backtrack(usize::from(self.learnts <= self.most_learnts));
                if self.levels.is_empty() {
                    self.tidy();
                }
            } else if !self.decide() {
                return Some(true);
            }
        }
        Some(false)
    }

    /// Makes the first decision level. `false` if it is contradictory.
    fn assume(&mut self, query: &Query) -> bool {
        self.levels.push(self.trail.len());
        let switches = (query.level.min(self.switches)..self.switches).rev();
        let first = self.switch(0).node();
        let context =
            switches.map(|level| Lit::new(first + level, false)).chain([self.temporary()]);
        for lit in context.chain(query.assumptions.iter().copied()) {
            match self.truth[lit.index()] {
                Truth::True => {}
                Truth::Open => {
                    self.assign(lit, NO_REASON);
                    if let Some(conflict) = self.propagate() {
                        self.blame(self.arena.literals(conflict).to_vec());
                        return false;
                    }
                }
                Truth::False => {
                    self.blame(vec![lit]);
                    self.fail(lit);
                    return false;
                }
                Truth::Hidden => unreachable!("an assumption is in focus"),
            }
        }
        true
    }

    fn decide(&mut self) -> bool {
        if !self.queue.is_ready() {
            self.ticks += self.focus.len() as u64;
            let all = self.focus.iter().map(|&variable| variable as usize);
            self.queue.fill(all.filter(|&variable| self.truth[2 * variable] == Truth::Open));
        }
        while let Some(variable) = self.queue.pop() {
            if self.truth[2 * variable] == Truth::Open {
                self.levels.push(self.trail.len());
                self.assign(Lit::new(variable, !self.phases[variable]), NO_REASON);
                return true;
            }
        }
        false
    }

    #[inline]
    pub(super) fn assign(&mut self, lit: Lit, reason: Place) {
        self.truth[lit.index()] = Truth::True;
        self.truth[(!lit).index()] = Truth::False;
        self.causes[lit.node()] = (self.levels.len() as u32, reason);
        self.trail.push(lit);
    }

    pub(super) fn backtrack(&mut self, level: usize) {
        let Some(&start) = self.levels.get(level) else { return };
        for lit in self.trail.drain(start..) {
            self.truth[2 * lit.node()..2 * lit.node() + 2].fill(Truth::Open);
            if let Some(phase) = self.phases.get_mut(lit.node()) {
                *phase = !lit.is_negated();
                self.queue.push(lit.node());
            }
        }
        self.levels.truncate(level);
        self.propagated = start;
    }

    /// Returns a clause that is false, if it comes to one.
    fn propagate(&mut self) -> Option<Place> {
        while let Some(&lit) = self.trail.get(self.propagated) {
            self.propagated += 1;
            let falsified = !lit;
            let mut watches = std::mem::take(&mut self.watches[falsified.index()]);
            self.ticks += 2 + watches.len() as u64 / 2;
            let (mut index, mut conflict) = (0, None);
            while let Some(&watch) = watches.get(index) {
                index += 1;
                let (mut other, mut truth) = (watch.blocker, self.truth[watch.blocker.index()]);
                if truth >= Truth::True {
                    continue;
                }
                if !watch.is_binary() {
                    let [first, second, rest @ ..] = self.arena.literals_mut(watch.place()) else {
                        unreachable!("a clause has two literals");
                    };
                    other = if *first == falsified { *second } else { *first };
                    truth = self.truth[other.index()];
                    watches[index - 1].blocker = other;
                    if truth >= Truth::True {
                        continue;
                    }
                    if let Some(heir) =
                        rest.iter_mut().find(|it| self.truth[it.index()] != Truth::False)
                    {
                        (*first, *second, *heir) = (other, *heir, falsified);
                        self.watches[second.index()].push(watch.blocked_by(other));
                        index -= 1;
                        watches.swap_remove(index);
                        continue;
                    }
                }
                if truth == Truth::False {
                    conflict = Some(watch.place());
                    break;
                }
                self.assign(other, watch.place());
            }
            self.watches[falsified.index()] = watches;
            if conflict.is_some() {
                return conflict;
            }
        }
        None
    }

    fn forget_temporaries(&mut self) {
        for place in self.temporaries.drain(..) {
            self.wasted += self.arena.remove(place, &mut self.watches);
        }
        // It occurs only negated, so that being false has had no consequences.
        let temporary = self.temporary();
        if self.is_true(!temporary) {
            let at = self.trail.iter().rposition(|&lit| lit == !temporary).expect("it has a value");
            self.trail.remove(at);
            (self.propagated, self.settled) = (self.propagated.min(at), self.settled.min(at));
            self.truth[2 * temporary.node()..2 * temporary.node() + 2].fill(Truth::Open);
        }
    }

    /// Propagates new facts through hidden clauses too, whose watches they would else leave false.
    /// Then drops old learnt clauses, if there are many.
    fn tidy(&mut self) {
        let is_cluttered =
            self.learnts > self.most_learnts || self.wasted > 100_000 + self.arena.size() / 2;
        if self.settled < self.trail.len() && !self.is_contradictory {
            let all = 0..self.causes.len();
            let hidden: Vec<usize> =
                all.filter(|&it| self.truth[2 * it] == Truth::Hidden).collect();
            self.ticks += self.causes.len() as u64 / 4;
            hidden.iter().for_each(|&it| self.turn(it, Truth::Hidden, Truth::Open));
            self.propagated = self.settled;
            self.is_contradictory = self.propagate().is_some();
            self.settled = self.trail.len();
            hidden.iter().for_each(|&it| self.turn(it, Truth::Open, Truth::Hidden));
        }
        if is_cluttered && !self.is_contradictory {
            self.collect();
        }
    }

    fn collect(&mut self) {
        let old = std::mem::take(&mut self.arena);
        self.ticks += old.size() as u64;
        let is_doubtful =
            |&place: &Place| old.kind(place) == Kind::Learnt && old.literals(place).len() > 2;
        let mut uses: Vec<usize> =
            old.places().filter(is_doubtful).map(|it| old.mark(it)).collect();
        uses.sort_unstable();
        let is_crowded = self.learnts > self.most_learnts;
        let oldest =
            uses.get(uses.len() / 2).filter(|_| is_crowded).map_or(0, |&median| median + 1);
        self.most_learnts += if is_crowded { 50 } else { 0 };
        self.watches.iter_mut().for_each(Vec::clear);
        self.temporaries.clear();
        (self.learnts, self.wasted) = (0, 0);
        for place in old.places() {
            let (kind, mark) = (old.kind(place), old.mark(place));
            if kind != Kind::Dead && !(is_doubtful(&place) && mark < oldest) {
                let new = self.add(old.literals(place), kind, mark);
                match kind {
                    Kind::Lemma => self.lemmas[mark] = new,
                    Kind::Temporary => self.temporaries.extend(new),
                    _ => self.learnts += usize::from(new.is_some() && is_doubtful(&place)),
                }
            }
        }
    }
}
