//! LTL, CTL, and the sequences of PSL as LTL.

use hence_logic::fol::Expr;
use hence_logic::{Branching, Diagnostic, Formula, Infix, Paths, Prefix, Span, Window};

use super::sets::Set;
use super::{Flattener, Scope};
use crate::smv::syntax::{Bounds, Kind, Node, Sequence};
use crate::smv::{Result, limits};

type Linear = Formula<Expr>;

/// Whether a formula has operators of LTL, and whether it has any of CTL.
pub fn logics(node: &Node) -> [bool; 2] {
    let (own, parts) = match &node.kind {
        Kind::Temporal(operator, _, parts) => {
            ([operator.len() == 1, operator.len() > 1], &parts[..])
        }
        Kind::Match { then, .. } => ([true, false], std::slice::from_ref(&**then)),
        Kind::Operator(_, parts) if node.is_temporal => ([false; 2], &parts[..]),
        Kind::Replicated(_, _, pair) => ([false; 2], &pair[1..]),
        _ => return [false; 2],
    };
    parts.iter().map(logics).fold(own, |[a, b], [c, d]| [a || c, b || d])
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

fn can_be_empty(sequence: &Sequence) -> bool {
    match sequence {
        Sequence::Once(_) | Sequence::Goto(_) | Sequence::Fusion(_) => false,
        Sequence::Star(_) => true,
        Sequence::Repeat(part, bounds) => bounds.first == 0 || can_be_empty(part),
        Sequence::Concatenation(parts) => parts.iter().all(can_be_empty),
        Sequence::Union(parts) => parts.iter().any(can_be_empty),
    }
}

impl<'a> Flattener<'a> {
    fn grow(&mut self, size: usize, span: Span) -> Result<()> {
        self.formula_size += size;
        limits::FORMULA.check(self.formula_size, span)
    }

    fn copy(&mut self, formula: &Linear, span: Span) -> Result<Linear> {
        let mut size = 0;
        formula.visit(&mut |_| size += 1);
        self.grow(size, span).map(|()| formula.clone())
    }

    fn replicate<T>(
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
            Kind::Operator("case", _) | Kind::Match { .. } => return Err(misplaced(node, "CTL")),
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
            "<->" | "xnor" => Branching::Iff(both(parts)),
            "xor" => Branching::Iff(both(parts)).negated(),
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
                return self.bounded(operator, *bounds, &operand, node.span);
            }
            Kind::Operator("case", _) => return Err(misplaced(node, "LTL")),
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
            "<->" | "xnor" => infix(Infix::Iff),
            "xor" => Formula::prefix(Prefix::Not, infix(Infix::Iff)),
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

    fn proposition(&mut self, node: &'a Node, scope: Scope) -> Result<Linear> {
        let (condition, effects) = self.apart(|it| it.condition(node, scope))?;
        self.effects.include(&effects, node.span);
        Ok(self.atom(condition, effects.input))
    }

    fn bounded(
        &mut self,
        operator: &str,
        bounds: Bounds,
        operand: &Linear,
        span: Span,
    ) -> Result<Linear> {
        limits::ROUNDS.check(bounds.last.try_into().unwrap_or(usize::MAX), span)?;
        let step = match operator {
            "H" => Prefix::WeakPreviously,
            "O" => Prefix::Previously,
            _ => Prefix::Next,
        };
        let join = if matches!(operator, "G" | "H") { Formula::And } else { Formula::Or };
        self.grow(2 * bounds.last as usize, span)?;
        let mut formula = operand.clone();
        for position in (0..bounds.last).rev() {
            formula = Formula::prefix(step, formula);
            if position >= bounds.first {
                formula = join(vec![self.copy(operand, span)?, formula]);
            }
        }
        Ok(formula)
    }

    /// That a match which is not empty starts here, and that `then` holds in its last state.
    fn matches(
        &mut self,
        sequence: &'a Sequence,
        then: Linear,
        until: Infix,
        scope: Scope,
        span: Span,
    ) -> Result<Linear> {
        self.grow(3, span)?;
        let next = |formula| Formula::prefix(Prefix::Next, formula);
        Ok(match sequence {
            Sequence::Once(node) => Formula::And(vec![self.proposition(node, scope)?, then]),
            Sequence::Star(node) | Sequence::Goto(node) => {
                let condition = self.proposition(node, scope)?;
                let before = match sequence {
                    Sequence::Star(_) => condition.clone(),
                    _ => Formula::prefix(Prefix::Not, condition.clone()),
                };
                Formula::infix(until, before, Formula::And(vec![condition, then]))
            }
            Sequence::Union(parts) => {
                let mut ways = Vec::new();
                for part in parts {
                    let then = self.copy(&then, span)?;
                    ways.push(self.matches(part, then, until, scope, span)?);
                }
                Formula::Or(ways)
            }
            Sequence::Fusion(parts) => {
                let mut parts = parts.iter().rev();
                parts.try_fold(then, |then, part| self.matches(part, then, until, scope, span))?
            }
            Sequence::Repeat(part, Bounds { first, last }) => {
                limits::ROUNDS.check((*last).try_into().unwrap_or(usize::MAX), span)?;
                let mut rest = None;
                for round in (1..=*last).rev() {
                    let mut ways = Vec::from_iter(rest.map(next));
                    if round >= *first || can_be_empty(part) {
                        ways.push(self.copy(&then, span)?);
                    }
                    rest = Some(self.matches(part, any(ways), until, scope, span)?);
                }
                rest.unwrap_or(Formula::Constant(false))
            }
            Sequence::Concatenation(parts) => {
                let (mut rest, mut may_end) = (None, true);
                for part in parts.iter().rev() {
                    let skipped = rest.as_ref().filter(|_| can_be_empty(part));
                    let skipped = skipped.map(|rest| self.copy(rest, span)).transpose()?;
                    let mut ways = Vec::from_iter(rest.map(next));
                    if may_end {
                        ways.push(self.copy(&then, span)?);
                    }
                    let taken = self.matches(part, any(ways), until, scope, span)?;
                    rest = Some(any(skipped.into_iter().chain([taken]).collect()));
                    may_end &= can_be_empty(part);
                }
                rest.expect("a concatenation has parts")
            }
        })
    }
}

fn any(mut ways: Vec<Linear>) -> Linear {
    if ways.len() == 1 { ways.remove(0) } else { Formula::Or(ways) }
}
