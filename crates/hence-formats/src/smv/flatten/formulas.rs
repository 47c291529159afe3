//! LTL and CTL.

use hence_logic::fol::Expr;
use hence_logic::{Branching, Diagnostic, Formula, Infix, Paths, Prefix, Span, Window};

use super::sets::Set;
use super::{Flattener, Scope};
use crate::smv::syntax::{Bounds, Kind, Node};
use crate::smv::{Result, limits};

pub type Linear = Formula<Expr>;

/// Whether a formula has operators of LTL, and whether it has any of CTL.
pub fn logics(node: &Node) -> [bool; 2] {
    let (own, parts) = match &node.kind {
        Kind::Temporal(operator, _, parts) => {
            ([operator.len() == 1, operator.len() > 1], &parts[..])
        }
        Kind::Windowed(_, _, parts) => ([true, false], &parts[..]),
        Kind::Match { then, .. } => ([true, false], std::slice::from_ref(&**then)),
        Kind::Operator(_, parts) if node.is_temporal => ([false; 2], &parts[..]),
        Kind::Replicated(_, _, pair) => ([false; 2], &pair[1..]),
        _ => return [false; 2],
    };
    parts.iter().map(logics).fold(own, |[a, b], [c, d]| [a || c, b || d])
}

/// The function, if any, that has a temporal formula among its arguments.
pub fn function_of_formula<'a>(node: &Node<'a>) -> Option<&'a str> {
    match &node.kind {
        Kind::Call(name, parts) if parts.iter().any(|it| it.is_temporal) => Some(name),
        Kind::Call(_, parts)
        | Kind::Operator(_, parts)
        | Kind::Temporal(_, _, parts)
        | Kind::Windowed(_, _, parts) => parts.iter().find_map(function_of_formula),
        _ => None,
    }
}

fn misplaced(node: &Node, logic: &str) -> Diagnostic {
    let message = match node.kind {
        Kind::Operator(operator, _) => {
            format!("a temporal formula cannot stand under `{operator}`")
        }
        _ => format!("this is no operator of {logic}"),
    };
    Diagnostic::at(node.span, message)
}

impl<'a> Flattener<'a> {
    pub(super) fn grow(&mut self, size: usize, span: Span) -> Result<()> {
        self.formula_size += size;
        limits::FORMULA.check(self.formula_size, span)
    }

    pub(super) fn copy(&mut self, formula: &Linear, span: Span) -> Result<Linear> {
        self.grow(formula.size(), span).map(|()| formula.clone())
    }

    pub(super) fn replicate<T>(
        &mut self,
        name: &'a str,
        [set, body]: &'a [Node; 2],
        scope: Scope,
        translate: fn(&mut Self, &'a Node<'a>, Scope) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut copies = Vec::new();
        for value in Set::list(self.exprs, &self.value(set, scope)?, set.span)? {
            self.bound.push((name, value));
            copies.push(translate(self, body, scope)?);
            self.bound.pop();
        }
        Ok(copies)
    }

    pub(super) fn branching(&mut self, node: &'a Node, scope: Scope) -> Result<Branching<Expr>> {
        self.grow(1, node.span)?;
        let (operator, bounds, parts) = match &node.kind {
            _ if !node.is_temporal => return self.condition(node, scope).map(Branching::Atom),
            Kind::Replicated(junction, name, pair) => {
                (*junction, None, self.replicate(name, pair, scope, Self::branching)?)
            }
            Kind::Match { .. } | Kind::Windowed(..) => return Err(misplaced(node, "CTL")),
            Kind::Operator("case", parts) => {
                self.require_a_branch(parts, scope, node.span)?;
                return parts.chunks(2).try_rfold(Branching::Constant(false), |rest, pair| {
                    let failed = self.branching(&pair[0], scope)?.negated();
                    let taken =
                        vec![self.branching(&pair[0], scope)?, self.branching(&pair[1], scope)?];
                    Ok(Branching::Or(vec![
                        Branching::And(taken),
                        Branching::And(vec![failed, rest]),
                    ]))
                });
            }
            Kind::Operator(operator, parts) | Kind::Temporal(operator, _, parts) => {
                let bounds =
                    if let Kind::Temporal(_, bounds, _) = node.kind { bounds } else { None };
                let parts = parts.iter().map(|part| self.branching(part, scope));
                (*operator, bounds, parts.collect::<Result<_>>()?)
            }
            _ => unreachable!("nothing else is temporal"),
        };
        let paths = if operator.starts_with('A') { Paths::All } else { Paths::Some };
        let window = bounds.map(|Bounds { first, last }| Window { first, last });
        let only = |mut parts: Vec<_>| Box::new(parts.remove(0));
        let both = |mut parts: Vec<_>| Box::new([parts.remove(0), parts.remove(0)]);
        Ok(match operator {
            "&" => Branching::And(parts),
            "|" => Branching::Or(parts),
            "!" => Branching::Not(only(parts)),
            "->" => {
                let [premise, conclusion] = *both(parts);
                Branching::implies(premise, conclusion)
            }
            "<->" | "xnor" | "=" => Branching::Iff(both(parts)),
            "xor" | "!=" => Branching::Iff(both(parts)).negated(),
            "AX" | "EX" => Branching::Next(paths, only(parts)),
            "AF" | "EF" | "ABF" | "EBF" => Branching::Eventually(paths, window, only(parts)),
            "AG" | "EG" | "ABG" | "EBG" => Branching::Always(paths, window, only(parts)),
            "AU" | "EU" => Branching::Until(paths, window, both(parts)),
            _ => return Err(misplaced(node, "CTL")),
        })
    }

    pub(super) fn linear(&mut self, node: &'a Node, scope: Scope) -> Result<Linear> {
        self.grow(1, node.span)?;
        let (operator, mut parts) = match &node.kind {
            _ if !node.is_temporal => return self.proposition(node, scope),
            Kind::Match { sequence, then, is_weak } => {
                let then = self.linear(then, scope)?;
                let until = if *is_weak { Infix::WeakUntil } else { Infix::Until };
                return self.matches(sequence, then, until, scope, node.span);
            }
            Kind::Replicated(junction, name, pair) => {
                (*junction, self.replicate(name, pair, scope, Self::linear)?)
            }
            Kind::Temporal(operator @ ("G" | "F" | "H" | "O"), Some(bounds), parts) => {
                let operand = self.linear(&parts[0], scope)?;
                return self.bounded(operator, *bounds, None, &operand, node.span);
            }
            Kind::Windowed(operator, ends, parts) => {
                return self.windowed(operator, ends, parts, scope, node.span);
            }
            Kind::Operator("case", parts) => {
                self.require_a_branch(parts, scope, node.span)?;
                return parts.chunks(2).try_rfold(Formula::Constant(false), |rest, pair| {
                    let test = self.linear(&pair[0], scope)?;
                    let failed = Formula::prefix(Prefix::Not, self.copy(&test, node.span)?);
                    let taken = Formula::And(vec![test, self.linear(&pair[1], scope)?]);
                    Ok(Formula::Or(vec![taken, Formula::And(vec![failed, rest])]))
                });
            }
            Kind::Operator(operator, parts) | Kind::Temporal(operator, _, parts) => (
                *operator,
                parts.iter().map(|part| self.linear(part, scope)).collect::<Result<_>>()?,
            ),
            _ => unreachable!("nothing else is temporal"),
        };
        let prefix = |op, mut parts: Vec<_>| Formula::prefix(op, parts.remove(0));
        let mut infix = |op| Formula::infix(op, parts.remove(0), parts.remove(0));
        Ok(match operator {
            "->" => infix(Infix::Implies),
            "<->" | "xnor" | "=" => infix(Infix::Iff),
            "xor" | "!=" => Formula::prefix(Prefix::Not, infix(Infix::Iff)),
            "U" => infix(Infix::Until),
            "W" => infix(Infix::WeakUntil),
            "V" => infix(Infix::Release),
            "S" => infix(Infix::Since),
            "T" => infix(Infix::Trigger),
            "&" => Formula::And(parts),
            "|" => Formula::Or(parts),
            "!" => prefix(Prefix::Not, parts),
            "X" => prefix(Prefix::Next, parts),
            "G" => prefix(Prefix::Always, parts),
            "F" => prefix(Prefix::Eventually, parts),
            "Y" => prefix(Prefix::Previously, parts),
            "Z" => prefix(Prefix::WeakPreviously, parts),
            "H" => prefix(Prefix::Historically, parts),
            "O" => prefix(Prefix::Once, parts),
            _ => return Err(misplaced(node, "LTL")),
        })
    }

    pub(super) fn proposition(&mut self, node: &'a Node, scope: Scope) -> Result<Linear> {
        let (condition, effects) = self.apart(|it| it.condition(node, scope))?;
        self.effects.include(&effects, node.span);
        Ok(self.atom(condition, effects.input))
    }

    /// A `case` over formulas has no value to fall back on, so its plain conditions must be enough.
    fn require_a_branch(&mut self, parts: &'a [Node], scope: Scope, span: Span) -> Result<()> {
        limits::NESTING.check(parts.len(), span)?;
        let plain = parts.iter().step_by(2).filter(|it| !it.is_temporal);
        let tests = plain.map(|it| self.condition(it, scope)).collect::<Result<Vec<_>>>()?;
        if self.oracle.is_possible(self.exprs.not(self.exprs.or(tests))) {
            return Err(Diagnostic::at(span, "this `case` needs a last branch `TRUE : ..`"));
        }
        Ok(())
    }
}
