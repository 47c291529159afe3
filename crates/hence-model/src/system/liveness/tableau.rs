//! The symbolic tableau of linear temporal logic with past (Clarke, Grumberg and Hamaguchi, CAV 1994;
//! Kesten, Pnueli and Raviv, ICALP 1998).
//!
//! A position of a run is a step, so that an atom can speak of the next state. Negations are pushed to
//! the atoms on the way. Each subformula then becomes a condition on the step, which implies it on a
//! just run, and which the right guesses make equal to it. A future operator guesses whether to make a
//! *promise* about the next position, and a past one remembers the last.
//!
//! What is asked of the whole run needs less: `always p` is a guard, `always eventually p` is a justice
//! condition, and compassion takes one variable.

use hence_logic::fol::Expr;
use hence_logic::{Formula, Infix, Prefix};
use rustc_hash::FxHashMap;

use super::Monitor;

/// A formula, or with `false` its negation.
type Signed<'f> = (&'f Formula<Expr>, bool);

/// Makes the just runs those that satisfy all of `wanted`.
pub(super) fn justice<'f>(
    monitor: &mut Monitor,
    wanted: impl Iterator<Item = Signed<'f>>,
) -> Vec<Expr> {
    let (justice, at_first, values, operators) = Default::default();
    let mut tableau = Tableau { monitor, justice, at_first, values, operators };
    wanted.for_each(|formula| tableau.require(formula));
    let Tableau { monitor, justice, at_first, .. } = tableau;
    let at_first = monitor.exprs.and(at_first);
    if at_first != Expr::TRUE {
        let (id, is_first) = monitor.flag("first", true);
        monitor.update(id, Expr::FALSE);
        monitor.require(monitor.exprs.implies(is_first, at_first));
    }
    justice
}

struct Tableau<'m, 'a> {
    monitor: &'m mut Monitor<'a>,
    justice: Vec<Expr>,
    /// Conditions on the first step.
    at_first: Vec<Expr>,
    /// Both sides of an equivalence are needed with both signs, which would double at each level.
    values: FxHashMap<(*const Formula<Expr>, bool), Expr>,
    operators: FxHashMap<Operator, Expr>,
}

/// The weak forms are true where `keep` lasts to the end of time, or back to its beginning.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operator {
    Next(Expr),
    Previously { operand: Expr, is_weak: bool },
    Until { keep: Expr, goal: Expr, is_weak: bool },
    Since { keep: Expr, goal: Expr, is_weak: bool },
}

/// The outermost operator, once negations are pushed inwards.
enum Outline<'f> {
    All(Vec<Signed<'f>>),
    Any(Vec<Signed<'f>>),
    Always(Signed<'f>),
    Eventually(Signed<'f>),
    Other,
}

fn outline((formula, sign): Signed) -> Outline {
    let junction = |is_all, parts| if is_all { Outline::All(parts) } else { Outline::Any(parts) };
    match formula {
        Formula::Prefix(Prefix::Not, operand) => outline((operand, !sign)),
        Formula::And(parts) | Formula::Or(parts) if parts.len() == 1 => outline((&parts[0], sign)),
        Formula::And(parts) => junction(sign, parts.iter().map(|it| (it, sign)).collect()),
        Formula::Or(parts) => junction(!sign, parts.iter().map(|it| (it, sign)).collect()),
        Formula::Infix(Infix::Implies, pair) => {
            junction(!sign, vec![(&pair[0], !sign), (&pair[1], sign)])
        }
        Formula::Prefix(op @ (Prefix::Always | Prefix::Eventually), operand) => {
            match (*op == Prefix::Always) == sign {
                true => Outline::Always((operand, sign)),
                false => Outline::Eventually((operand, sign)),
            }
        }
        _ => Outline::Other,
    }
}

/// A disjunction of formulas `always eventually p` and `eventually always q`.
#[derive(Default)]
struct Fairness<'f> {
    recurring: Vec<Signed<'f>>,
    persisting: Vec<Signed<'f>>,
}

impl<'f> Fairness<'f> {
    fn or(mut self, formula: Signed<'f>) -> Option<Self> {
        match outline(formula) {
            Outline::Any(parts) => return parts.into_iter().try_fold(self, Self::or),
            Outline::Always(inner) => match outline(inner) {
                Outline::Eventually(operand) => self.recurring.push(operand),
                _ => return None,
            },
            Outline::Eventually(inner) => match outline(inner) {
                Outline::Always(operand) => self.persisting.push(operand),
                _ => return None,
            },
            Outline::All(_) | Outline::Other => return None,
        }
        Some(self)
    }
}

impl Tableau<'_, '_> {
    /// At the first position.
    fn require(&mut self, formula: Signed) {
        if let Some(fairness) = Fairness::default().or(formula) {
            return self.require_fairness(fairness);
        }
        match outline(formula) {
            Outline::All(parts) => parts.into_iter().for_each(|part| self.require(part)),
            Outline::Always(operand) => self.require_always(operand),
            Outline::Eventually(operand) => {
                let (exprs, now) = (self.monitor.exprs, self.value(operand));
                let (id, is_met) = self.monitor.flag("met", false);
                self.monitor.update(id, exprs.or([is_met, now]));
                self.justice.push(is_met);
            }
            Outline::Any(_) | Outline::Other => {
                let value = self.value(formula);
                self.at_first.push(value);
            }
        }
    }

    fn require_always(&mut self, formula: Signed) {
        if let Some(fairness) = Fairness::default().or(formula) {
            return self.require_fairness(fairness);
        }
        match outline(formula) {
            Outline::All(parts) => parts.into_iter().for_each(|part| self.require_always(part)),
            Outline::Always(operand) => self.require_always(operand),
            Outline::Eventually(operand) => {
                self.require_fairness(Fairness { recurring: vec![operand], persisting: vec![] });
            }
            Outline::Any(_) | Outline::Other => {
                let value = self.value(formula);
                self.monitor.require(value);
            }
        }
    }

    fn require_fairness(&mut self, Fairness { recurring, persisting }: Fairness) {
        let exprs = self.monitor.exprs;
        let recurs = exprs.or(recurring.into_iter().map(|it| self.value(it)));
        let mut cases = vec![self.monitor.recurring(recurs)];
        for formula in persisting {
            let value = self.value(formula);
            cases.push(self.monitor.settled(value));
        }
        self.justice.push(exprs.or(cases));
    }

    fn value(&mut self, (formula, sign): Signed) -> Expr {
        if let Some(&known) = self.values.get(&(formula, sign)) {
            return known;
        }
        let exprs = self.monitor.exprs;
        let value = match formula {
            Formula::Constant(value) => exprs.bool(*value == sign),
            &Formula::Atom(atom) => exprs.signed(atom, sign),
            Formula::And(parts) | Formula::Or(parts) => {
                let is_all = matches!(formula, Formula::And(_)) == sign;
                let parts = parts.iter().map(|part| self.value((part, sign)));
                if is_all { exprs.and(parts) } else { exprs.or(parts) }
            }
            Formula::Prefix(op, operand) => self.prefix(*op, operand, sign),
            Formula::Infix(op, pair) => self.infix(*op, pair, sign),
        };
        self.values.insert((formula, sign), value);
        value
    }

    fn prefix(&mut self, op: Prefix, operand: &Formula<Expr>, sign: bool) -> Expr {
        use Prefix::*;
        let operand = self.value((operand, sign != (op == Not)));
        let is_weak = matches!(op, WeakPreviously | Always | Historically) == sign;
        let (keep, goal) = if is_weak { (operand, Expr::FALSE) } else { (Expr::TRUE, operand) };
        self.operator(match op {
            Not => return operand,
            Next => Operator::Next(operand),
            Previously | WeakPreviously => Operator::Previously { operand, is_weak },
            Always | Eventually => Operator::Until { keep, goal, is_weak },
            Historically | Once => Operator::Since { keep, goal, is_weak },
        })
    }

    fn infix(&mut self, op: Infix, [left, right]: &[Formula<Expr>; 2], sign: bool) -> Expr {
        use Infix::*;
        let exprs = self.monitor.exprs;
        if op == Iff {
            return exprs.or([true, false].map(|side| {
                exprs.and([self.value((left, side)), self.value((right, side == sign))])
            }));
        }
        let (a, b) = (self.value((left, sign != (op == Implies))), self.value((right, sign)));
        // `a` releases `b` if `b` lasts until both are true.
        let is_release = matches!(op, Release | Trigger) == sign;
        let (keep, goal) = if is_release { (b, exprs.and([a, b])) } else { (a, b) };
        let is_weak = matches!(op, Until | Since) != sign;
        match op {
            Implies if sign => exprs.or([a, b]),
            Implies | Iff => exprs.and([a, b]),
            Until | WeakUntil | Release => self.operator(Operator::Until { keep, goal, is_weak }),
            Since | BackTo | Trigger => self.operator(Operator::Since { keep, goal, is_weak }),
        }
    }

    fn operator(&mut self, operator: Operator) -> Expr {
        if let Some(&known) = self.operators.get(&operator) {
            return known;
        }
        let (exprs, monitor) = (self.monitor.exprs, &mut *self.monitor);
        let value = match operator {
            Operator::Next(operand) => {
                let ((id, promised), promise) = (monitor.flag("promised", false), monitor.guess());
                monitor.update(id, promise);
                monitor.require(exprs.implies(promised, operand));
                promise
            }
            Operator::Until { keep, goal, is_weak } => {
                let ((id, promised), promise) = (monitor.flag("promised", false), monitor.guess());
                let value = exprs.or([goal, exprs.and([keep, promise])]);
                monitor.update(id, promise);
                monitor.require(exprs.implies(promised, value));
                // No promise is needed where the goal is met, so one that never ends is broken.
                self.justice.extend((!is_weak).then(|| exprs.not(promised)));
                value
            }
            Operator::Previously { operand, is_weak } => {
                let (id, was) = monitor.flag("was", is_weak);
                monitor.update(id, operand);
                was
            }
            Operator::Since { keep, goal, is_weak } => {
                let (id, was) = monitor.flag("was", is_weak);
                let value = exprs.or([goal, exprs.and([keep, was])]);
                monitor.update(id, value);
                value
            }
        };
        self.operators.insert(operator, value);
        value
    }
}
