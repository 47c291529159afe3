//! The fixpoint of an abstract domain, with a solver for the images: while some step leaves the
//! abstract value, the domain absorbs that step (Reps, Sagiv and Yorsh 2004).
//!
//! Each location is split into *cells* by a partition, and each cell that is reached has a value of
//! its own. Without splitters a location is one cell.

use hence_logic::fol::{Expr, Valuation};
use hence_solvers::smt::Trouble;
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::partition::Partition;
use super::steps::{Reply, Steps, give_up};

/// Beyond one for each location.
const MOST_CELLS: usize = 150;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cell {
    pub location: usize,
    /// One for each splitter.
    pub literals: Vec<Expr>,
}

pub type Cells = IndexSet<Cell, rustc_hash::FxBuildHasher>;

/// A step that left the abstract value. The solver still has its model.
pub struct Escape<'a, 'b> {
    pub edge: usize,
    pub cells: &'b Cells,
    /// The cell at which it arrives, which may be the newest and have no value yet.
    pub target: usize,
    pub state: Valuation<'a>,
}

pub trait Domain {
    /// Whether chains of values are short, so that steps may start from a value as soon as it has
    /// grown. Otherwise they do so only after [`Domain::settle`].
    const IS_SHORT: bool;

    /// Whether a step into another cell may start from any state that the known invariants allow.
    fn enters_from_anywhere(&self) -> bool {
        false
    }

    fn absorb(&mut self, steps: &mut Steps, escape: Escape) -> Result<(), Trouble>;

    /// Called when no step escapes any more. It may change any value.
    fn settle(&mut self, _: &mut Steps) -> Result<(), Trouble> {
        Ok(())
    }

    /// The value of a cell, as a conjunction.
    fn lemmas(&self, cell: usize) -> Vec<Expr>;

    /// Stronger ones that are worth a try.
    fn guesses(&self, _cell: usize) -> Vec<Expr> {
        Vec::new()
    }
}

struct Search<'a, D> {
    domain: D,
    partition: &'a Partition,
    cells: Cells,
    /// For each cell: its literals and lemmas, as steps start from them, and as they are now.
    premises: Vec<Expr>,
    claims: Vec<Expr>,
    /// Edges, each with a premise from which it does not escape.
    closed: FxHashSet<(usize, Expr)>,
    /// From how many cells at once a step is looked for.
    batch: usize,
}

/// Candidates for each location, which are inductive unless a domain errs.
pub fn explore<D: Domain>(
    steps: &mut Steps,
    partition: &Partition,
    domain: D,
) -> Result<Vec<Vec<Expr>>, Trouble> {
    let (cells, premises, claims, closed) = Default::default();
    let mut search =
        Search { domain, partition, cells, premises, claims, closed, batch: usize::MAX };
    loop {
        while search.sweep(steps)? {}
        if D::IS_SHORT || search.premises == search.claims {
            return Ok(search.candidates(steps));
        }
        search.domain.settle(steps)?;
        search.claims = (0..search.cells.len()).map(|cell| search.claim(steps, cell)).collect();
        search.premises.clone_from(&search.claims);
        search.closed.clear();
    }
}

impl<D: Domain> Search<'_, D> {
    /// Closes each edge once, and says whether any step escaped.
    fn sweep(&mut self, steps: &mut Steps) -> Result<bool, Trouble> {
        let (exprs, mut has_escaped) = (steps.exprs, false);
        for (index, edge) in steps.problem.edges.iter().enumerate() {
            let Some(target) = edge.target else { continue };
            loop {
                let mut premises = match edge.source {
                    Some(source) => self.at(source).map(|cell| self.premises[cell]).collect(),
                    None => vec![Expr::TRUE],
                };
                if self.domain.enters_from_anywhere() && edge.source.is_some() {
                    premises.push(match edge.source == edge.target {
                        true => self.partition.is_left(exprs, target, |it| steps.prime(it)),
                        false => Expr::TRUE,
                    });
                }
                premises.retain(|&premise| !self.closed.contains(&(index, premise)));
                if premises.is_empty() {
                    break;
                }
                premises.truncate(self.batch);
                let claim = exprs.or(self.at(target).map(|cell| self.claims[cell]));
                match steps.escapes(index, exprs.or(premises.iter().copied()), claim)? {
                    Reply::Yes => {
                        self.absorb(steps, index, target)?;
                        has_escaped = true;
                    }
                    Reply::Hard if premises.len() > 1 => self.batch = 1,
                    // A query is mostly hard because there is no such step, and Houdini checks.
                    Reply::No | Reply::Hard => {
                        self.closed.extend(premises.into_iter().map(|premise| (index, premise)));
                    }
                }
            }
        }
        Ok(has_escaped)
    }

    fn at(&self, location: usize) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(move |&cell| self.cells[cell].location == location)
    }

    fn claim(&self, steps: &Steps, cell: usize) -> Expr {
        steps.exprs.and(self.cells[cell].literals.iter().copied().chain(self.domain.lemmas(cell)))
    }

    fn absorb(&mut self, steps: &mut Steps, edge: usize, location: usize) -> Result<(), Trouble> {
        let mut state = steps.arrival(steps.problem.variables(Some(location)))?;
        let Some(literals) = self.partition.locate(steps.exprs, location, &mut state) else {
            return give_up("a state without a cell");
        };
        let (target, is_new) = self.cells.insert_full(Cell { location, literals });
        if self.cells.len() > MOST_CELLS + steps.problem.locations.len() {
            return give_up("too many cells");
        }
        self.domain.absorb(steps, Escape { edge, cells: &self.cells, target, state })?;
        let claim = self.claim(steps, target);
        if is_new {
            self.premises.push(claim);
            self.claims.push(claim);
        } else if std::mem::replace(&mut self.claims[target], claim) == claim {
            return give_up("a step that the domain cannot absorb");
        } else if D::IS_SHORT {
            self.premises[target] = claim;
        }
        Ok(())
    }

    /// Clauses: a cell implies its lemmas, and each splitter takes one of the ways that it took.
    fn candidates(&self, steps: &Steps) -> Vec<Vec<Expr>> {
        let exprs = steps.exprs;
        let clause = |premises: &[Expr], conclusion| {
            exprs.or(premises.iter().map(|&premise| exprs.not(premise)).chain([conclusion]))
        };
        let of_location = |location| {
            let cells: Vec<&[Expr]> =
                self.at(location).map(|it| &self.cells[it].literals[..]).collect();
            let mut clauses = IndexSet::<Expr>::from_iter(cells.is_empty().then_some(Expr::FALSE));
            for (cell, literals) in self.at(location).zip(&cells) {
                for length in 0..literals.len() {
                    let siblings =
                        cells.iter().filter(|other| other[..length] == literals[..length]);
                    let ways = exprs.or(siblings.map(|other| other[length]));
                    clauses.insert(clause(&literals[..length], ways));
                }
                let lemmas = self.domain.lemmas(cell).into_iter().chain(self.domain.guesses(cell));
                clauses.extend(lemmas.map(|lemma| clause(literals, lemma)));
            }
            clauses.into_iter().collect()
        };
        (0..steps.problem.locations.len()).map(of_location).collect()
    }
}
