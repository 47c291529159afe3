//! A temporal formula about every moment of a run, as one about a sequence of letters.
//!
//! A letter stands for a stretch of the run on which each predicate keeps its truth. The formula
//! cannot count stretches, but `until` can tell whether one has a first moment: `x == 0 until x > 0`
//! is false, since `x == 0` fails before any moment at which `x > 0`.

use hence_logic::{Formula, Infix, Prefix};

use super::{Atom, Predicate};

/// With clocks, each `until` doubles what is inside it.
const MOST_DOUBLED: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Letter {
    /// The predicate of this index is true.
    Is(usize),
    /// The stretch has no first moment.
    Open,
}

#[derive(Clone, Debug)]
pub struct Letters {
    pub formula: Formula<Letter>,
    pub predicates: Vec<Predicate>,
}

impl Atom {
    /// Whether a delay can change its truth.
    pub fn is_timed(&self) -> bool {
        !matches!(self, Self::Condition(it) if it.constraints.is_empty())
    }
}

impl Letters {
    /// Or why the formula has no such form.
    pub fn of(formula: &Formula<Atom>) -> Result<Self, String> {
        let is_timed = formula.atoms().into_iter().any(Atom::is_timed);
        let mut predicates = Vec::new();
        Ok(Self { formula: spell(formula, is_timed, &mut predicates)?, predicates })
    }
}

fn is_predicate(formula: &Formula<Atom>) -> bool {
    match formula {
        Formula::Prefix(op, _) if *op != Prefix::Not => false,
        Formula::Infix(op, _) if !matches!(op, Infix::Implies | Infix::Iff) => false,
        _ => formula.operands().iter().all(is_predicate),
    }
}

fn spell(
    formula: &Formula<Atom>,
    is_timed: bool,
    predicates: &mut Vec<Predicate>,
) -> Result<Formula<Letter>, String> {
    use {Infix::*, Prefix::*};
    if is_predicate(formula) {
        let index = predicates.iter().position(|it| it == formula).unwrap_or_else(|| {
            predicates.push(formula.clone());
            predicates.len() - 1
        });
        return Ok(Formula::Atom(Letter::Is(index)));
    }
    let parts = formula.operands().iter().map(|it| spell(it, is_timed, predicates));
    let mut parts = parts.collect::<Result<Vec<_>, _>>()?;
    let not = |it| Formula::prefix(Not, it);
    let until = |keep: Formula<Letter>, goal: Formula<Letter>| {
        let lasts = Formula::infix(Implies, Formula::Atom(Letter::Open), keep.clone());
        let onwards = Formula::infix(Until, keep, Formula::And(vec![goal.clone(), lasts]));
        Formula::Or(vec![goal, onwards])
    };
    Ok(match *formula {
        Formula::Prefix(Next | Previously | WeakPreviously, _) => {
            return Err("timed automata have no next or previous moment".into());
        }
        _ if is_timed && formula.is_past() => {
            return Err("past operators cannot be used together with clocks or `deadlock`".into());
        }
        Formula::Infix(Until | Release | WeakUntil, _)
            if is_timed && parts.iter().map(Formula::size).sum::<usize>() > MOST_DOUBLED =>
        {
            return Err("with clocks or `deadlock`, `until` cannot be nested this deeply".into());
        }
        Formula::Prefix(op, _) => Formula::prefix(op, parts.remove(0)),
        Formula::Infix(op, _) => match (op, parts.remove(0), parts.remove(0)) {
            (Until, a, b) if is_timed => until(a, b),
            (Release, a, b) if is_timed => not(until(not(a), not(b))),
            (WeakUntil, a, b) if is_timed => {
                Formula::Or(vec![until(a.clone(), b), Formula::prefix(Always, a)])
            }
            (_, a, b) => Formula::infix(op, a, b),
        },
        Formula::And(_) => Formula::And(parts),
        _ => Formula::Or(parts),
    })
}

#[test]
fn a_formula_that_would_not_fit_in_memory_is_refused() {
    let stuck = || Formula::Atom(Atom::Deadlock);
    let nested = |depth: usize| {
        (0..depth).fold(stuck(), |goal, _| Formula::infix(Infix::Until, stuck(), goal))
    };
    assert!(Letters::of(&nested(8)).is_ok());
    assert!(Letters::of(&nested(64)).is_err());
}
