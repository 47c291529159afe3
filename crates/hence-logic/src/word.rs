//! The meaning of a temporal formula, read directly off a sequence of states.
//!
//! No automaton is involved, so this is what the auditor and the tests of the translation trust.
//! A formula with `d` nested past operators is periodic after `d` rounds of a loop (Laroussinie,
//! Markey and Schnoebelen, LICS 2002), so the loop is unrolled that often.

use crate::{Formula, Infix, Prefix};

/// The shape of a sequence of `length` states, which must be at least one.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub length: usize,
    /// The position that follows the last. With `None` nothing is known of what follows.
    pub loop_start: Option<usize>,
}

/// Kleene's truth values, ordered so that `min` is "and" and `max` is "or".
type Truth = i8;
const FALSE: Truth = -1;
const UNKNOWN: Truth = 0;
const TRUE: Truth = 1;

impl Word {
    /// The truth of `formula` at the first position, given that of each atom at each position.
    /// `None` only for a word without a loop, when its states alone do not show the answer.
    pub fn satisfies<A>(
        self,
        formula: &Formula<A>,
        atom: &impl Fn(&A, usize) -> bool,
    ) -> Option<bool> {
        self.truths(formula, &|a, at| Some(atom(a, at)))[0]
    }

    /// The same at each position, in the first round of the loop. An atom may be unknown too.
    pub fn truths<A>(
        self,
        formula: &Formula<A>,
        atom: &impl Fn(&A, usize) -> Option<bool>,
    ) -> Vec<Option<bool>> {
        let period = self.loop_start.map_or(0, |start| self.length - start);
        let extra = period * past_depth(formula);
        let unrolled = Self {
            length: self.length + extra,
            loop_start: self.loop_start.map(|start| start + extra),
        };
        let fold = |at: usize| match self.loop_start {
            Some(start) if at >= start => start + (at - start) % period,
            _ => at,
        };
        let values = unrolled.values(formula, &|a, at| atom(a, fold(at)));
        values[..self.length].iter().map(|&it| (it != UNKNOWN).then_some(it == TRUE)).collect()
    }

    fn values<A>(
        self,
        formula: &Formula<A>,
        atom: &impl Fn(&A, usize) -> Option<bool>,
    ) -> Vec<Truth> {
        let truth = |value| if value { TRUE } else { FALSE };
        let all = |value| vec![value; self.length];
        let of = |operand| self.values(operand, atom);
        match formula {
            Formula::Constant(value) => all(truth(*value)),
            Formula::Atom(a) => {
                (0..self.length).map(|at| atom(a, at).map_or(UNKNOWN, truth)).collect()
            }
            Formula::And(parts) => parts.iter().fold(all(TRUE), |a, b| zip(a, &of(b), Truth::min)),
            Formula::Or(parts) => parts.iter().fold(all(FALSE), |a, b| zip(a, &of(b), Truth::max)),
            Formula::Prefix(op, operand) => {
                let a = of(operand);
                let last = self.length - 1;
                match op {
                    Prefix::Not => negate(a),
                    Prefix::Next => {
                        [&a[1..], &[self.loop_start.map_or(UNKNOWN, |at| a[at])]].concat()
                    }
                    Prefix::Always => self.until(&a, all(FALSE), TRUE),
                    Prefix::Eventually => self.until(&all(TRUE), a, FALSE),
                    Prefix::Previously => [&[FALSE], &a[..last]].concat(),
                    Prefix::WeakPreviously => [&[TRUE], &a[..last]].concat(),
                    Prefix::Historically => since(&a, all(FALSE), TRUE),
                    Prefix::Once => since(&all(TRUE), a, FALSE),
                }
            }
            Formula::Infix(op, pair) => {
                let (a, b) = (of(&pair[0]), of(&pair[1]));
                match op {
                    Infix::Implies => zip(negate(a), &b, Truth::max),
                    Infix::Iff => zip(a, &b, |a, b| a * b),
                    Infix::Until => self.until(&a, b, FALSE),
                    Infix::WeakUntil => self.until(&a, b, TRUE),
                    Infix::Release => negate(self.until(&negate(a), negate(b), FALSE)),
                    Infix::Since => since(&a, b, FALSE),
                    Infix::BackTo => since(&a, b, TRUE),
                    Infix::Trigger => negate(since(&negate(a), negate(b), FALSE)),
                }
            }
        }
    }

    /// `keep` until `goal`, which is `forever` where `keep` lasts and `goal` never comes.
    fn until(self, keep: &[Truth], mut goal: Vec<Truth>, forever: Truth) -> Vec<Truth> {
        let mut later = self.loop_start.map_or(UNKNOWN, |start| {
            (start..self.length).rev().fold(forever, |later, at| goal[at].max(keep[at].min(later)))
        });
        for at in (0..self.length).rev() {
            later = goal[at].max(keep[at].min(later));
            goal[at] = later;
        }
        goal
    }
}

fn since(keep: &[Truth], mut origin: Vec<Truth>, mut earlier: Truth) -> Vec<Truth> {
    for (value, keep) in origin.iter_mut().zip(keep) {
        earlier = (*value).max(earlier.min(*keep));
        *value = earlier;
    }
    origin
}

fn zip(a: Vec<Truth>, b: &[Truth], combine: fn(Truth, Truth) -> Truth) -> Vec<Truth> {
    a.into_iter().zip(b).map(|(a, &b)| combine(a, b)).collect()
}

fn negate(values: Vec<Truth>) -> Vec<Truth> {
    values.into_iter().map(|value| -value).collect()
}

fn past_depth<A>(formula: &Formula<A>) -> usize {
    let inner = formula.operands().iter().map(past_depth).max().unwrap_or(0);
    inner + usize::from(formula.is_past())
}

#[cfg(test)]
mod tests {
    use super::*;
    use Prefix::*;

    fn check(letters: &str, loop_start: Option<usize>, ops: &[Prefix], letter: u8) -> Option<bool> {
        let formula = ops.iter().rfold(Formula::Atom(letter), |f, &op| Formula::prefix(op, f));
        let word = Word { length: letters.len(), loop_start };
        word.satisfies(&formula, &|&letter, at| letters.as_bytes()[at] == letter)
    }

    #[test]
    fn a_loop_repeats_and_a_stem_does_not() {
        assert_eq!(check("abc", Some(1), &[Always, Eventually], b'b'), Some(true));
        assert_eq!(check("abc", Some(1), &[Always, Eventually], b'a'), Some(false));
    }

    #[test]
    fn the_past_differs_between_rounds_of_the_loop() {
        assert_eq!(check("ab", Some(1), &[Always, Eventually, Previously], b'a'), Some(false));
        assert_eq!(check("ab", Some(0), &[Eventually, Always, Once], b'b'), Some(true));
    }

    #[test]
    fn a_prefix_decides_only_what_it_shows() {
        assert_eq!(check("ab", None, &[Always], b'a'), Some(false));
        assert_eq!(check("aa", None, &[Always], b'a'), None);
        assert_eq!(check("aa", None, &[Eventually], b'b'), None);
    }
}
