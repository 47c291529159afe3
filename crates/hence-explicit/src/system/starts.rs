//! The initial states, as products.
//!
//! Variables that start with any value would make a way for each combination. So the choices of a
//! start command that have nothing to do with each other are split apart, into *factors*, and a search
//! takes one way of each factor in turn.

use std::collections::BTreeMap;

use hence_compile::ways::{Draft, Splitter, TooMany, Way};
use hence_logic::fol::{Expr, Exprs};
use hence_model::system::System;
use rustc_hash::FxHashMap;

/// Factors are multiplied out as long as they have no more ways than this.
const FEW_WAYS: usize = 16;

pub struct Starts {
    /// By command that can be taken, its factors. All have the same number, and none is empty.
    pub products: Vec<Vec<Vec<Way>>>,
}

impl Starts {
    pub fn new(system: &System, splitter: &mut Splitter) -> Result<Self, TooMany> {
        let exprs = &*system.exprs;
        let mut products = Vec::new();
        for (index, command) in system.starts.iter().enumerate() {
            let draft = splitter.draft(index, command, true);
            let nothing = Way { guard: Expr::TRUE, assignments: Vec::new(), ..draft.way.clone() };
            let (mut factors, mut sampled) = (vec![vec![nothing.clone()]], 0);
            for part in independent_parts(exprs, draft) {
                let ways = splitter.ways(Draft { sampled, ..part })?;
                sampled += usize::from(ways.iter().any(|way| way.is_gap));
                let is_small = |other: &&mut Vec<Way>| {
                    other.len().min(ways.len()) == 1 || other.len() * ways.len() <= FEW_WAYS
                };
                match factors.last_mut().filter(is_small) {
                    Some(other) => *other = product(exprs, other, &ways).collect(),
                    None => factors.push(ways),
                }
            }
            products.extend(factors.iter().all(|it| !it.is_empty()).then_some((factors, nothing)));
        }
        let length = products.iter().map(|(factors, _)| factors.len()).max().unwrap_or(0);
        let pad = |(mut factors, nothing): (Vec<_>, Way)| {
            factors.resize(length, vec![nothing]);
            factors
        };
        Ok(Self { products: products.into_iter().map(pad).collect() })
    }

    /// Those of all factors.
    pub fn ways(&self) -> impl Iterator<Item = &Way> + Clone {
        self.products.iter().flatten().flatten()
    }

    /// How many factors each command has; 1 if there is no command.
    pub fn length(&self) -> usize {
        self.products.first().map_or(1, Vec::len)
    }

    /// How many ways there are through the first `length` factors.
    pub fn count(&self, length: usize) -> u64 {
        let size = |ways: &Vec<Way>| ways.iter().filter(|way| !way.is_gap).count() as u64;
        let counts = self
            .products
            .iter()
            .map(|it| it[..length].iter().map(size).fold(1, u64::saturating_mul));
        counts.fold(0, u64::saturating_add)
    }

    /// Whole ways to start, `most` of them at most for each command.
    pub fn multiplied(&self, exprs: &Exprs, most: usize) -> Vec<Way> {
        let multiply = |factors: &Vec<Vec<Way>>| {
            let times = |all: Vec<Way>, ways: &Vec<Way>| {
                let mut all: Vec<Way> = product(exprs, &all, ways).take(most + 1).collect();
                if let Some(rest) = all.get_mut(most) {
                    (rest.guard, rest.is_gap) = (Expr::TRUE, true);
                }
                all
            };
            factors[1..].iter().fold(factors[0].clone(), times)
        };
        self.products.iter().flat_map(multiply).collect()
    }
}

fn product<'a>(exprs: &'a Exprs, left: &'a [Way], right: &'a [Way]) -> impl Iterator<Item = Way> {
    left.iter().flat_map(move |a| right.iter().map(move |b| a.and(exprs, b)))
}

/// Drafts that share the conditions, the assignments and the choices of this one among them.
fn independent_parts<'c>(exprs: &Exprs, Draft { way, open, .. }: Draft<'c>) -> Vec<Draft<'c>> {
    let conjuncts = exprs.conjuncts(way.guard);
    let values = way.assignments.iter().map(|&(_, value)| value);
    // Choices that meet in an expression get one leader. Each expression knows one of its choices.
    let mut leaders: Vec<usize> = (0..open.len()).collect();
    let leader = |leaders: &[usize], choice: usize| {
        std::iter::successors(Some(choice), |&at| Some(leaders[at]).filter(|&it| it != at)).last()
    };
    let mut mentioned: FxHashMap<Expr, usize> =
        open.iter().enumerate().map(|(at, choice)| (choice.symbol, at)).collect();
    for part in exprs.subexpressions(conjuncts.iter().copied().chain(values)) {
        let inside =
            exprs.operands(part).iter().filter_map(|it| leader(&leaders, *mentioned.get(it)?));
        let inside: Vec<usize> = inside.collect();
        if let Some(&first) = inside.iter().min() {
            inside.iter().for_each(|&other| leaders[other] = first);
            mentioned.insert(part, first);
        }
    }
    let key = |expr: Expr| leader(&leaders, *mentioned.get(&expr)?);
    let mut parts = BTreeMap::<_, (Vec<_>, Vec<_>, Vec<_>)>::new();
    conjuncts.into_iter().for_each(|it| parts.entry(key(it)).or_default().0.push(it));
    way.assignments.iter().for_each(|&it| parts.entry(key(it.1)).or_default().1.push(it));
    open.into_iter().for_each(|it| parts.entry(key(it.symbol)).or_default().2.push(it));
    let draft = |(guard, assignments, open)| {
        let way = Way { guard: exprs.and(guard), assignments, choices: way.choices.clone(), ..way };
        Draft { way, open, sampled: 0 }
    };
    parts.into_values().map(draft).collect()
}
