//! Sequences as position automata (Glushkov, 1961), whose letters are conditions on a tick.

use hence_logic::fol::{Expr, Exprs};
use indexmap::IndexSet;

use crate::verilog::limits::POSITIONS;

/// A match is a path from a first position to a last one, each of whose letters is true at its tick.
#[derive(Clone, Default)]
pub struct Sequence {
    pub positions: Vec<Position>,
    pub first: Vec<usize>,
    /// It matches no ticks at all, too.
    pub is_nullable: bool,
}

#[derive(Clone)]
pub struct Position {
    pub letter: Expr,
    pub is_last: bool,
    pub next: Vec<usize>,
}

/// Each operation gives `None` if the result would be too large.
impl Sequence {
    pub fn letter(letter: Expr) -> Self {
        Self {
            positions: vec![Position { letter, is_last: true, next: Vec::new() }],
            first: vec![0],
            is_nullable: false,
        }
    }

    pub fn as_letter(&self) -> Option<Expr> {
        if let [Position { letter, is_last: true, next }] = &self.positions[..] {
            next.is_empty().then_some(*letter)
        } else {
            None
        }
    }

    /// So many ticks of anything.
    pub fn any(least: usize, most: Option<usize>) -> Option<Self> {
        Self::letter(Expr::TRUE).repeated(least, most)
    }

    pub fn has_loop(&self) -> bool {
        let edges = self
            .positions
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.next.iter().map(move |&next| (at as u32, next as u32)));
        petgraph::algo::is_cyclic_directed(&petgraph::graph::DiGraph::<(), ()>::from_edges(edges))
    }

    fn last(&self) -> Vec<usize> {
        (0..self.positions.len()).filter(|&it| self.positions[it].is_last).collect()
    }

    /// Adds the positions of `other`, and says which are its first.
    fn adopt(&mut self, other: &Self) -> Option<Vec<usize>> {
        let shift = |all: &[usize]| Vec::from_iter(all.iter().map(|it| it + self.positions.len()));
        let (first, new) = (
            shift(&other.first),
            Vec::from_iter(
                other.positions.iter().map(|it| Position { next: shift(&it.next), ..*it }),
            ),
        );
        self.positions.extend(new);
        (self.positions.len() <= POSITIONS.most).then_some(first)
    }

    fn link(&mut self, from: &[usize], to: &[usize]) -> Option<()> {
        from.iter().try_for_each(|&it| {
            self.positions[it].next.extend(to);
            (self.positions[it].next.len() * from.len() <= 16 * POSITIONS.most).then_some(())
        })
    }

    pub fn or(mut self, other: &Self) -> Option<Self> {
        let first = self.adopt(other)?;
        self.first.extend(first);
        Some(Self { is_nullable: self.is_nullable || other.is_nullable, ..self })
    }

    /// `##1`.
    pub fn then(mut self, other: &Self) -> Option<Self> {
        let (last, first) = (self.last(), self.adopt(other)?);
        self.link(&last, &first)?;
        last.iter().for_each(|&it| self.positions[it].is_last = other.is_nullable);
        self.first.extend(first.iter().filter(|_| self.is_nullable));
        Some(Self { is_nullable: self.is_nullable && other.is_nullable, ..self })
    }

    /// `##0`.
    pub fn fused(mut self, other: &Self, exprs: &Exprs) -> Option<Self> {
        let (last, own, first) = (self.last(), self.positions.len(), self.adopt(other)?);
        for &end in &last {
            let start = self.positions.len();
            let both =
                Vec::from_iter(first.iter().map(|&it| &self.positions[it]).map(|it| Position {
                    letter: exprs.and([self.positions[end].letter, it.letter]),
                    ..it.clone()
                }));
            self.positions.extend(both);
            let new = Vec::from_iter(
                (self.positions.len() <= POSITIONS.most).then_some(start..self.positions.len())?,
            );
            self.link(
                &Vec::from_iter((0..own).filter(|&it| self.positions[it].next.contains(&end))),
                &new,
            )?;
            self.first.extend(if self.first.contains(&end) { &new[..] } else { &[] });
            self.positions[end].is_last = false;
        }
        Some(Self { is_nullable: false, ..self }.trimmed())
    }

    pub fn repeated(&self, least: usize, most: Option<usize>) -> Option<Self> {
        // Empty rounds can fill up the count.
        let least = if self.is_nullable { 0 } else { least };
        let (mut all, mut ends) = (Self { is_nullable: least == 0, ..Self::default() }, Vec::new());
        let copies = most.unwrap_or(least.max(1));
        for copy in 1..=(copies <= POSITIONS.most).then_some(copies)? {
            let (start, first) = (all.positions.len(), all.adopt(self)?);
            all.link(&ends, &first)?;
            ends = self.last().iter().map(|it| it + start).collect();
            ends.iter().for_each(|&it| all.positions[it].is_last = copy >= least);
            if most.is_none() && copy == copies {
                all.link(&ends, &first)?;
            }
            all.first.extend(first.iter().filter(|_| copy == 1));
        }
        Some(all)
    }

    pub fn intersected(&self, other: &Self, exprs: &Exprs) -> Option<Self> {
        let mut pairs = IndexSet::new();
        let number = |pairs: &mut IndexSet<_>, own: &[usize], others: &[usize]| {
            (own.len() * others.len() <= POSITIONS.most && pairs.len() <= POSITIONS.most).then(
                || {
                    Vec::from_iter(
                        own.iter()
                            .flat_map(|&a| others.iter().map(move |&b| (a, b)))
                            .map(|it| pairs.insert_full(it).0),
                    )
                },
            )
        };
        let (first, mut positions) = (number(&mut pairs, &self.first, &other.first)?, Vec::new());
        while let Some(&(a, b)) = pairs.get_index(positions.len()) {
            let (a, b): (&Position, &Position) = (&self.positions[a], &other.positions[b]);
            let next = number(&mut pairs, &a.next, &b.next)?;
            positions.push(Position {
                letter: exprs.and([a.letter, b.letter]),
                is_last: a.is_last && b.is_last,
                next,
            });
        }
        Some(
            Self { positions, first, is_nullable: self.is_nullable && other.is_nullable }.trimmed(),
        )
    }

    /// Both match from the same tick, and it ends with the later.
    pub fn and(self, other: Self, exprs: &Exprs) -> Option<Self> {
        let rest = Self::any(0, None)?;
        let earlier = self.clone().then(&rest)?.intersected(&other, exprs)?;
        earlier.or(&other.then(&rest)?.intersected(&self, exprs)?)
    }

    /// Without the positions that lie on no match.
    fn trimmed(self) -> Self {
        let mut before = vec![Vec::new(); self.positions.len()];
        self.positions
            .iter()
            .enumerate()
            .for_each(|(at, it)| it.next.iter().for_each(|&next| before[next].push(at)));
        let closure = |start: Vec<usize>, step: &dyn Fn(usize) -> Vec<usize>| {
            let (mut found, mut done) = (IndexSet::<usize>::from_iter(start), 0);
            while let Some(&at) = found.get_index(done) {
                found.extend(step(at));
                done += 1;
            }
            found
        };
        let useful = closure(self.last(), &|at| before[at].clone());
        let mut kept = closure(self.first.clone(), &|at| self.positions[at].next.clone());
        kept.retain(|it| useful.contains(it));
        let renamed = |all: &[usize]| all.iter().filter_map(|it| kept.get_index_of(it)).collect();
        let positions = kept
            .iter()
            .map(|&it| &self.positions[it])
            .map(|it| Position { next: renamed(&it.next), ..*it })
            .collect();
        Self { positions, first: renamed(&self.first), ..self }
    }
}
