//! The premises of a formula: the left side of each implication in positive position. One that is
//! never true makes its implication say nothing (Beatty and Bryant, DAC 1994).

use hence_logic::{Formula, Infix, Prefix, Term};
use hence_model::Premise;

use super::Lowerer;
use crate::promela::Result;
use crate::promela::syntax::{Expression, Operation, Unary};

/// Each premise costs a search.
const MOST_PREMISES: usize = 16;

/// Where in a run a part of a formula is evaluated.
#[derive(Clone, Copy)]
pub enum Moment {
    First,
    Any,
}

/// An operand that is evaluated earlier in the same atom, and the value that lets evaluation go on.
type Guard<'e> = (&'e Expression, bool);

struct Found<'e> {
    premise: &'e Expression,
    guards: Vec<Guard<'e>>,
    moment: Moment,
}

#[derive(Default)]
struct Finder<'e> {
    guards: Vec<Guard<'e>>,
    found: Vec<Found<'e>>,
}

impl Lowerer<'_> {
    pub(super) fn premises(&mut self, formula: &Expression, at: Moment) -> Result<Vec<Premise>> {
        let mut finder = Finder::default();
        finder.visit(formula, true, at);
        let mut premises: Vec<Premise> = Vec::new();
        for Found { premise, guards, moment } in finder.found {
            let formula = match (self.guarded(premise, &guards)?, moment) {
                (Formula::Constant(true), _) => continue,
                (formula, Moment::First) => formula,
                (formula, Moment::Any) => Formula::prefix(Prefix::Eventually, formula),
            };
            if premises.iter().all(|earlier| earlier.formula != formula) {
                premises.push(Premise { formula, span: premise.span });
            }
        }
        Ok(premises)
    }

    fn guarded(&mut self, premise: &Expression, guards: &[Guard]) -> Result<Formula<Term>> {
        if premise.temporal {
            return self.formula(premise);
        }
        let mut conditions = Vec::with_capacity(guards.len() + 1);
        for &(operand, value) in guards.iter().chain([&(premise, true)]) {
            let condition = self.condition(operand)?;
            conditions.push(if value { condition } else { self.program.terms.not(condition) });
        }
        let condition = self.program.terms.and(conditions);
        Ok(self.atom(condition))
    }
}

impl<'e> Finder<'e> {
    fn visit(&mut self, expression: &'e Expression, positive: bool, moment: Moment) {
        let outer_guards = self.guards.len();
        match &*expression.kind {
            Operation::Unary(Unary::Not, operand) => self.visit(operand, !positive, moment),
            Operation::And(operands) => self.junction(true, operands, positive, moment),
            Operation::Or(operands) => self.junction(false, operands, positive, moment),
            Operation::Infix(Infix::Implies, [premise, conclusion]) => {
                if positive && self.found.len() < MOST_PREMISES {
                    self.found.push(Found { premise, guards: self.guards.clone(), moment });
                }
                self.visit(premise, !positive, moment);
                self.guards.extend((!expression.temporal).then_some((premise, true)));
                self.visit(conclusion, positive, moment);
            }
            // The sides of an equivalence are neither positive nor negative.
            Operation::Infix(Infix::Iff, _) => {}
            Operation::Infix(_, sides) => {
                sides.iter().for_each(|side| self.visit(side, positive, Moment::Any));
            }
            Operation::Prefix(_, operand) => self.visit(operand, positive, Moment::Any),
            _ => {}
        }
        self.guards.truncate(outer_guards);
    }

    /// The operands without a temporal operator make one atom, in which each guards the next.
    fn junction(&mut self, all: bool, operands: &'e [Expression], positive: bool, moment: Moment) {
        for operand in operands.iter().filter(|operand| operand.temporal) {
            self.visit(operand, positive, moment);
        }
        for operand in operands.iter().filter(|operand| !operand.temporal) {
            self.visit(operand, positive, moment);
            self.guards.push((operand, all));
        }
    }
}
