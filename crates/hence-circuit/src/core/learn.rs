//! What a conflict teaches: a clause, or which assumptions are to blame.

use hence_logic::gates::Lit;

use super::clauses::{Kind, Place};
use super::{Core, NO_REASON};

/// How far back to look for why a literal of a learnt clause is needless.
const DEEPEST: usize = 4;

impl Core<'_> {
    /// Learns the clause of the first unique implication point, and goes back to where it is unit.
    pub(super) fn learn(&mut self, conflict: Place) {
        self.conflicts += 1;
        let level = self.levels.len() as u32;
        let (mut clause, mut open, mut reason) = (vec![Lit::FALSE], 0, conflict);
        let mut at = self.trail.len();
        loop {
            if self.arena.kind(reason) == Kind::Learnt {
                self.arena.set_mark(reason, self.conflicts);
            }
            for &lit in self.arena.literals(reason) {
                let (variable, own) = (lit.node(), self.causes[lit.node()].0);
                if own > 0 && !std::mem::replace(&mut self.is_seen[variable], true) {
                    self.seen.push(variable);
                    self.queue.bump(variable);
                    if own == level { open += 1 } else { clause.push(lit) }
                }
            }
            let latest = self.trail[..at].iter().rposition(|lit| self.is_seen[lit.node()]);
            at = latest.expect("a conflict has a literal of the last level");
            open -= 1;
            if open == 0 {
                break;
            }
            reason = self.causes[self.trail[at].node()].1;
        }
        clause[0] = !self.trail[at];
        self.ticks += 4 * self.seen.len() as u64;

        // Of the switches only the lowest is needed, since the higher ones are on whenever it is.
        let first = self.switch(0).node();
        let lowest = clause.iter().map(|lit| lit.node()).filter(|&it| it >= first).min();
        let mut index = 0;
        clause.retain(|lit| {
            index += 1;
            index == 1
                || Some(lit.node()) == lowest
                || lit.node() < first && !self.follows(lit.node(), 0)
        });
        self.seen.drain(..).for_each(|variable| self.is_seen[variable] = false);
        self.queue.decay();

        let Some(second) = (1..clause.len()).max_by_key(|&at| self.causes[clause[at].node()].0)
        else {
            self.backtrack(0);
            return self.assign(clause[0], NO_REASON);
        };
        clause.swap(1, second);
        self.backtrack(self.causes[clause[1].node()].0 as usize);
        let kind = if clause.contains(&!self.temporary()) { Kind::Temporary } else { Kind::Learnt };
        let place = self.arena.add(&clause, kind, self.conflicts, &mut self.watches);
        match kind {
            Kind::Temporary => self.temporaries.push(place),
            _ => self.learnts += usize::from(clause.len() > 2),
        }
        self.assign(clause[0], place);
    }

    /// Whether the value of a variable is implied by those that have been seen.
    fn follows(&mut self, variable: usize, depth: usize) -> bool {
        let reason = self.causes[variable].1;
        reason != NO_REASON
            && depth < DEEPEST
            && (0..self.arena.literals(reason).len()).all(|index| {
                let other = self.arena.literals(reason)[index].node();
                if other == variable || self.is_seen[other] || self.causes[other].0 == 0 {
                    return true;
                }
                self.is_seen[other] = self.follows(other, depth + 1);
                self.seen.push(other);
                self.is_seen[other]
            })
    }

    /// Finds the assumptions that make these literals false.
    pub(super) fn blame(&mut self, mut pending: Vec<Lit>) {
        while let Some(lit) = pending.pop() {
            let (level, reason) = self.causes[lit.node()];
            if level > 0 && !std::mem::replace(&mut self.is_seen[lit.node()], true) {
                self.seen.push(lit.node());
                match reason {
                    NO_REASON => self.fail(!lit),
                    _ => pending.extend(self.arena.literals(reason)),
                }
            }
        }
        self.ticks += 2 * self.seen.len() as u64;
        self.seen.drain(..).for_each(|variable| self.is_seen[variable] = false);
    }

    pub(super) fn fail(&mut self, assumption: Lit) {
        self.is_failed[assumption.index()] = true;
        self.failed.push(assumption);
    }
}
