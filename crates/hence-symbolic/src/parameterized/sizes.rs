//! The values of the constants that say how many processes and keys there are.

use std::fmt;

use hence_logic::fol::{Expr, Valuation, Value};
use hence_model::system::{Range, System};
use indexmap::IndexSet;

/// The most keys in one range, and the most ways to fix the constants that are looked at.
pub(super) const MOST_KEYS: usize = 32;
const MOST_TRIED: usize = 4_096;
const MOST_ELEMENTS: usize = 512;
/// A ladder has all of the first sizes, and is drawn from so many.
const FIRST_RUNGS: usize = 4;
const MOST_RUNGS: usize = 256;

#[derive(Clone, Debug)]
pub struct Size {
    constants: Vec<(Expr, String, i64)>,
    /// The fewest keys that any range has.
    pub(super) width: usize,
}

impl Size {
    /// The smallest that the constraints do not plainly rule out, in rising order.
    pub fn smallest(system: &System, count: usize) -> Vec<Self> {
        let (exprs, ranges) = (&*system.exprs, ranges(system));
        let open = exprs.free_variables(ranges.iter().flat_map(|it| [it.first, it.last]));
        let fits =
            |base: &usize| base.checked_pow(open.len() as u32).is_some_and(|it| it <= MOST_TRIED);
        let base = (1..=MOST_KEYS).rfind(fits).unwrap_or(1);
        let digits = |number: usize| {
            Vec::from_iter((0..open.len()).map(|at| (number / base.pow(at as u32) % base) as i64))
        };
        let mut ways = Vec::from_iter((0..base.pow(open.len() as u32)).map(digits));
        ways.sort_by_key(|way| (way.iter().max().copied(), way.iter().sum::<i64>()));
        let is_state = system.is_state();
        let size = |way: Vec<i64>| {
            let named = open.iter().zip(way).map(|(&it, value)| (it, exprs.name(it).into(), value));
            let size = Self { constants: named.collect(), width: 0 };
            let values = &mut size.valuation(system);
            let widths = ranges.iter().map(|it| Some(it.values(values, MOST_KEYS)?.len()));
            let width = widths.min()??;
            let is_small =
                system.open_types.iter().all(|it| it.all_keys(values, MOST_ELEMENTS).is_some());
            (is_small && values.truth(is_state) != Some(false)).then_some(Self { width, ..size })
        };
        ways.into_iter().filter_map(size).take(count).collect()
    }

    /// Enough to learn from: the very smallest, and then one of each width.
    pub(super) fn ladder(system: &System) -> Vec<Self> {
        let mut ladder = Vec::<Self>::new();
        for size in Self::smallest(system, MOST_RUNGS) {
            if ladder.len() < FIRST_RUNGS || ladder.iter().all(|it| it.width < size.width) {
                ladder.push(size);
            }
        }
        ladder
    }

    pub(super) fn values(&self) -> impl Iterator<Item = (Expr, i64)> {
        self.constants.iter().map(|it| (it.0, it.2))
    }

    pub(super) fn valuation<'a>(&self, system: &'a System) -> Valuation<'a> {
        Valuation::new(&system.exprs, self.values().map(|(it, value)| (it, Value::number(value))))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.constants.iter().map(|(_, name, value)| format!("{name} = {value}"));
        f.write_str(&Vec::from_iter(parts).join(", "))
    }
}

/// Those that the keys of some map have, each once.
pub(super) fn ranges(system: &System) -> Vec<Range> {
    let all = system.open_types.iter().flat_map(|it| it.keys.iter().copied());
    IndexSet::<Range>::from_iter(all).into_iter().collect()
}
