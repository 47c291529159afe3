//! The values that a search gives each variable room for.

use hence_compile::ways::{MACHINE, Obstacle, Way};
use hence_logic::Interval;
use hence_logic::fol::{IBig, Sort};
use hence_model::system::System;

#[derive(Clone)]
pub struct Window {
    /// By variable.
    pub ranges: Vec<Interval>,
    /// No variable can have a value outside its range.
    pub is_whole: bool,
}

impl Window {
    /// An integer without a bound may stray `margin` beyond the constants that it is given.
    pub fn new<'a>(
        system: &System,
        ways: impl Iterator<Item = &'a Way>,
        margin: i64,
    ) -> Result<Self, Obstacle> {
        // Half the machine's range leaves room for any margin.
        let small = |number: &IBig| {
            i64::try_from(number).ok().filter(|&it| MACHINE.contains(it.saturating_mul(2)))
        };
        let mut given = vec![Interval::point(0); system.variables.len()];
        for &(id, value) in ways.flat_map(|way| &way.assignments) {
            if let Some(value) = system.exprs.as_number(value).and_then(|it| small(it.numerator()))
            {
                given[id.index()] = given[id.index()].join(Interval::point(value));
            }
        }
        let mut window = Self { ranges: Vec::new(), is_whole: true };
        for (variable, given) in system.variables.iter().zip(given) {
            let [low, high] =
                [&variable.domain.low, &variable.domain.high].map(|it| it.as_ref().and_then(small));
            let given =
                [low, high].into_iter().flatten().map(Interval::point).fold(given, Interval::join);
            window.ranges.push(match system.exprs.sort(variable.symbol) {
                Sort::Bool => Interval::BIT,
                Sort::Bits(width @ ..=60) => Interval::unsigned(width),
                Sort::Bits(_) => return Err(Obstacle::Overflow),
                Sort::Real | Sort::Compound(_) => return Err(Obstacle::Theory),
                Sort::Int => {
                    window.is_whole &= low.is_some() && high.is_some();
                    let low = low.unwrap_or(given.low - margin);
                    Interval::new(low, high.unwrap_or(given.high + margin).max(low))
                }
            });
        }
        Ok(window)
    }
}
