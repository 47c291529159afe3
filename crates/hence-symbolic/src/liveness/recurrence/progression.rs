//! Runs on which each variable and each choice moves by a fixed amount from one round to the next.
//!
//! A linear literal stays true along such a line just if it is true at first and the direction does not
//! work against it. So one linear query finds the start, the choices and the direction together.

use hence_logic::fol::{Constraint, Expr, Exprs, Linear, Op, RBig, Relation, Sort, Valuation};
use hence_solvers::smt::Trouble;
use indexmap::IndexMap;

use super::Guess;
use crate::liveness::cycle::Cycle;

struct Directions<'a> {
    exprs: &'a Exprs,
    /// For each number, how far it moves in a round.
    of: IndexMap<Expr, Expr>,
    conditions: Vec<Expr>,
}

impl Directions<'_> {
    fn linear(&mut self, linear: &Linear) -> Linear {
        let terms = linear.terms.iter().map(|(&leaf, factor)| (self.leaf(leaf), factor.clone()));
        Linear { terms: terms.collect(), constant: RBig::ZERO }
    }

    fn leaf(&mut self, leaf: Expr) -> Expr {
        if let Some(&known) = self.of.get(&leaf) {
            return known;
        }
        let (exprs, sort) = (self.exprs, self.exprs.sort(leaf));
        let (direction, zero) = (exprs.variable("direction", sort), exprs.number(0, sort));
        self.of.insert(leaf, direction);
        match (exprs.op(leaf), exprs.operands(leaf)) {
            _ if exprs.as_variable(leaf).is_some() => {}
            // The remainder stays as it is.
            (op @ (Op::Quotient | Op::Modulo), &[dividend, divisor])
                if exprs.is_literal(divisor) =>
            {
                let moved = self.linear(&Linear::of(exprs, dividend)).to_expr(exprs, sort);
                let times = exprs.variable("times", sort);
                self.conditions.push(exprs.equal(moved, exprs.multiply(divisor, times)));
                self.conditions
                    .push(exprs.equal(direction, if *op == Op::Modulo { zero } else { times }));
            }
            _ => {
                self.conditions.push(exprs.equal(direction, zero));
                self.hold_still(leaf);
            }
        }
        direction
    }

    fn hold_still(&mut self, term: Expr) {
        let exprs = self.exprs;
        for number in
            exprs.free_variables([term]).into_iter().filter(|&it| exprs.sort(it).is_numeric())
        {
            let is_still = exprs.equal(self.leaf(number), exprs.number(0, exprs.sort(number)));
            self.conditions.push(is_still);
        }
    }
}

pub(super) fn guess(cycle: &mut Cycle) -> Result<Option<Guess>, Trouble> {
    let exprs = cycle.exprs;
    let mut directions = Directions { exprs, of: IndexMap::new(), conditions: Vec::new() };
    for &literal in &cycle.literals {
        match Constraint::of(exprs, literal) {
            Some(Constraint { linear, relation }) => {
                let keeps =
                    Constraint::new(directions.linear(&linear), relation.min(Relation::AtMost));
                directions.conditions.push(keeps.to_expr(exprs));
            }
            None => directions.hold_still(literal),
        }
    }
    for (&before, &after) in cycle.before.iter().zip(&cycle.after) {
        let condition = match exprs.sort(before).is_numeric() {
            true => exprs.and(
                [before, after]
                    .map(|end| exprs.equal(directions.leaf(end), exprs.subtract(after, before))),
            ),
            false => exprs.equal(before, after),
        };
        directions.conditions.push(condition);
    }
    let choices = Vec::from_iter(cycle.loop_steps.iter().flat_map(|step| &step.1).copied());
    let moving =
        directions.of.iter().filter(|it| exprs.as_variable(*it.0).is_some()).map(|it| *it.1);
    let wanted = Vec::from_iter(
        cycle.before.iter().chain(&choices).copied().chain(moving).chain([cycle.round.duration]),
    );
    cycle.solver.declare(&wanted);
    let query = directions.conditions.iter().chain(&cycle.literals).copied().chain([cycle.stem]);
    if !cycle.may_be(Vec::from_iter(query))? {
        return Ok(None);
    }
    let model = cycle.solver.model(exprs, &wanted)?;
    Ok(Line { exprs, model, directions: directions.of }.guess(
        &cycle.before,
        &choices,
        cycle.round.duration,
    ))
}

struct Line<'a> {
    exprs: &'a Exprs,
    model: Valuation<'a>,
    directions: IndexMap<Expr, Expr>,
}

impl Line<'_> {
    fn direction(&mut self, variable: Expr) -> RBig {
        self.directions.get(&variable).and_then(|&it| self.model.number(it)).unwrap_or_default()
    }

    fn first(&mut self, variable: Expr) -> Option<Expr> {
        self.exprs.literal(&self.model.value(variable)?, self.exprs.sort(variable))
    }

    /// One variable that moves, the pivot, tells how many rounds have passed.
    fn guess(mut self, variables: &[Expr], choices: &[Expr], duration: Expr) -> Option<Guess> {
        use dashu_base::Abs;
        let exprs = self.exprs;
        let speeds = variables.iter().map(|&it| (exprs.sort(it), self.direction(it).abs(), it));
        let pivot = speeds.filter(|it| !it.1.is_zero()).min()?.2;
        let (step, sort) = (self.direction(pivot), exprs.sort(pivot));
        let moved = exprs.subtract(pivot, self.first(pivot)?);
        let rounds = Linear::of(exprs, moved) * &(RBig::ONE / &step);
        let mut set = vec![Constraint::new(-rounds.clone(), Relation::AtMost).to_expr(exprs)];
        if sort == Sort::Int {
            let remainder = exprs.apply(Op::Modulo, &[moved, exprs.int(step.clone().abs())]);
            set.extend(
                (!step.clone().abs().is_one()).then(|| exprs.equal(remainder, exprs.int(0))),
            );
        }
        let along = |this: &mut Self, variable: Expr| {
            let (first, direction) = (this.first(variable)?, this.direction(variable));
            if direction.is_zero() {
                return Some(first);
            }
            let line = rounds.clone() * &direction + &Linear::of(exprs, first);
            let is_whole =
                sort == Sort::Int && line.terms.values().chain([&line.constant]).all(RBig::is_int);
            Some(match exprs.sort(variable) {
                Sort::Int if !is_whole => {
                    exprs.apply(Op::Floor, &[line.to_expr(exprs, Sort::Real)])
                }
                own => line.to_expr(exprs, own),
            })
        };
        let others = variables.iter().filter(|&&it| it != pivot);
        set.extend(others.filter_map(|&it| Some(exprs.equal(it, along(&mut self, it)?))));
        let choices =
            choices.iter().map(|&it| Some((it, along(&mut self, it)?))).collect::<Option<_>>()?;
        Some(Guess { set, choices, least_duration: self.model.number(duration)? })
    }
}
