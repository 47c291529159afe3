//! Any number of rounds of a cycle as one edge.
//!
//! The *coordinates* of a round are the numbers among its variables and choices, and its quotients by
//! constants. A shortcut covers the runs in which each coordinate grows by a constant *stride* from
//! round to round. Those rounds lie on a line, and the literals of the cycle are convex along it,
//! since whatever occurs in anything but linear arithmetic has stride 0. So if the first round and the
//! last are possible, so are all between them.

use dashu_base::Abs;
use hence_logic::fol::{Constraint, Expr, Exprs, Op, RBig, Sort, Substitution, Value};
use hence_solvers::smt::{Solver, Trouble};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::cycle::{Cycle, division};
use crate::attempt;
use crate::problem::{Edge, Problem};

/// A cycle that cannot go round this often is as well unrolled.
const FEWEST_ROUNDS: u32 = 6;
/// For a cycle that is a shortcut itself, so that the new one goes further than the old.
const FEWEST_STRETCHES: u32 = 1000;
const MOST_TICKS: u64 = 300_000;

pub(super) struct Shortcut {
    pub cycle: Cycle,
    /// For each coordinate, a term of its sort: a number, once the shortcut is found.
    pub strides: Vec<(Expr, Expr)>,
    /// That a round is possible, and moves the variables by their strides.
    pub round: Expr,
}

impl Shortcut {
    /// One that moves some variable, and if possible applies where the variables have the values
    /// `near`.
    pub fn find(
        problem: &Problem,
        cycle: Cycle,
        near: &[Option<Value>],
        solver: &mut Solver,
    ) -> Result<Option<Self>, Trouble> {
        let exprs = &*problem.exprs;
        let variables = problem.variables(Some(cycle.location));
        let (coordinates, guard) = coordinates(exprs, variables, &cycle);
        let unknown = |&each: &Expr| (each, exprs.variable("stride", exprs.sort(each)));
        let strides = coordinates.iter().map(unknown).collect();
        let mut shortcut = Self { cycle, strides, round: guard };
        let moved = shortcut.shift(exprs, exprs.int(1)).all(variables);
        let arrives = shortcut.cycle.values.iter().zip(moved).map(|(&a, b)| exprs.equal(a, b));
        shortcut.round = exprs.and(arrives.chain([guard]));

        solver.push();
        let values = shortcut.solve(problem, near, solver);
        solver.pop();
        let Some(values) = values? else { return Ok(None) };
        let unknowns: Vec<Expr> = shortcut.strides.iter().map(|&(_, stride)| stride).collect();
        shortcut.round = Substitution::zip(exprs, &unknowns, &values).apply(shortcut.round);
        shortcut.strides = coordinates.into_iter().zip(values).collect();
        Ok(Some(shortcut))
    }

    /// Values for the strides.
    fn solve(
        &self,
        problem: &Problem,
        near: &[Option<Value>],
        solver: &mut Solver,
    ) -> Result<Option<Vec<Expr>>, Trouble> {
        let exprs = &*problem.exprs;
        let variables = problem.variables(Some(self.cycle.location));
        let rests = |stride: Expr| exprs.equal(stride, exprs.number(0, exprs.sort(stride)));
        let (state, others): (Vec<_>, Vec<_>) =
            self.strides.iter().partition(|(coordinate, _)| variables.contains(coordinate));
        solver.assert(exprs.or(state.iter().map(|&(_, stride)| exprs.not(rests(stride)))));
        solver.assert(self.round);
        let rounds = match self.cycle.edges[..] {
            [(only, _)] if only >= problem.edges.len() => FEWEST_STRETCHES,
            _ => FEWEST_ROUNDS,
        };
        solver.assert(self.shift(exprs, exprs.int(rounds - 1)).apply(self.round));

        let strides: Vec<Expr> = self.strides.iter().map(|&(_, stride)| stride).collect();
        solver.declare(&strides);
        let pin = |(&variable, value): (&Expr, &Option<Value>)| {
            Some(exprs.equal(variable, exprs.literal(value.as_ref()?, exprs.sort(variable))?))
        };
        // Wishes, which are given up as they get in the way: first that choices stay as they are.
        let mut wishes: [Vec<Expr>; 2] = [
            others.iter().map(|&(_, stride)| rests(stride)).collect(),
            variables.iter().zip(near).filter_map(pin).collect(),
        ];
        loop {
            match attempt(solver.check_within(&wishes.concat(), MOST_TICKS))?.flatten() {
                Some(true) => break,
                Some(false) => {}
                None => return Ok(None),
            }
            let core = solver.core()?;
            match wishes.iter_mut().find(|kind| kind.iter().any(|wish| core.contains(wish))) {
                Some(kind) => kind.retain(|wish| !core.contains(wish)),
                None => return Ok(None),
            }
        }
        let values = solver.values(&strides)?.into_iter().zip(&strides);
        Ok(values.map(|(value, &stride)| exprs.literal(&value?, exprs.sort(stride))).collect())
    }

    /// Turns what is said of a round into the same of the one that comes `rounds` later.
    pub fn shift<'a>(&self, exprs: &'a Exprs, rounds: Expr) -> Substitution<'a> {
        let later = |&(coordinate, stride): &(Expr, Expr)| {
            let rounds = if exprs.sort(stride) == Sort::Real { exprs.real(rounds) } else { rounds };
            (coordinate, exprs.add(coordinate, exprs.multiply(stride, rounds)))
        };
        Substitution::new(exprs, self.strides.iter().map(later))
    }

    /// Its choices are the number of rounds, and then those of the first round.
    pub fn edge(&self, problem: &Problem) -> Edge {
        let exprs = &*problem.exprs;
        let (rounds, place) = (exprs.variable("rounds", Sort::Int), Some(self.cycle.location));
        let last = self.shift(exprs, exprs.add(rounds, exprs.int(-1))).apply(self.round);
        Edge {
            source: place,
            target: place,
            choices: [&[rounds], &self.cycle.choices[..]].concat(),
            guard: exprs.and([exprs.at_most(exprs.int(1), rounds), self.round, last]),
            values: self.shift(exprs, rounds).all(problem.variables(place)),
        }
    }

    /// Whether both add the same to each variable that they have in common.
    pub fn moves_like(&self, other: &Self, problem: &Problem) -> bool {
        let exprs = &*problem.exprs;
        problem.variables(Some(self.cycle.location)).iter().all(|&variable| {
            let both = self.stride(exprs, variable).zip(other.stride(exprs, variable));
            both.is_none_or(|(mine, theirs)| mine == theirs)
        })
    }

    pub fn stride<'a>(&self, exprs: &'a Exprs, coordinate: Expr) -> Option<&'a RBig> {
        exprs.as_number(self.strides.iter().find(|pair| pair.0 == coordinate)?.1)
    }
}

/// The coordinates that may move, and the guard of the cycle with the bounds that define quotients.
fn coordinates(exprs: &Exprs, variables: &[Expr], cycle: &Cycle) -> (Vec<Expr>, Expr) {
    let mut moving: IndexSet<Expr, FxBuildHasher> =
        variables.iter().chain(&cycle.choices).copied().collect();
    let (mut fixed, mut guard) = (FxHashSet::default(), vec![cycle.guard]);
    let mut pending = exprs.conjuncts(cycle.guard);
    pending.extend(variables.iter().zip(&cycle.values).map(|(&a, &b)| exprs.equal(a, b)));
    while let Some(literal) = pending.pop() {
        let leaves = Constraint::of(exprs, literal).map(|each| each.linear.terms.into_keys());
        for leaf in leaves.map_or(vec![literal], Vec::from_iter) {
            match division(exprs, leaf, &Op::Quotient) {
                Some((dividend, divisor)) if moving.insert(leaf) => {
                    let rest = exprs.subtract(dividend, exprs.scale(divisor.clone(), leaf));
                    let bounds = [
                        exprs.at_most(exprs.int(0), rest),
                        exprs.less(rest, exprs.int(divisor.clone().abs())),
                    ];
                    pending.extend(bounds);
                    guard.extend(bounds);
                }
                None if exprs.as_variable(leaf).is_none() => {
                    fixed.extend(exprs.free_variables([leaf]));
                }
                _ => {}
            }
        }
    }
    moving.retain(|&each| exprs.sort(each).is_numeric() && !fixed.contains(&each));
    (moving.into_iter().collect(), exprs.and(guard))
}
