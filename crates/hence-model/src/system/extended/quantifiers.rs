//! Removes the quantifiers that bind a variable under a temporal operator.
//!
//! A counterexample must meet the assumptions and falsify the claim. Where it needs "there is a value"
//! at one moment only, the value becomes a constant (Skolem). Other quantifiers are moved inwards. One
//! that stays is weakened: "for all values" to the constants, and "there is one" to nothing. Every
//! counterexample is then still one, but not the other way round, so the system is marked as loose.

use hence_logic::fol::{Expr, Exprs, Op, Sort, Substitution, Timed, deeper};
use rustc_hash::FxHashMap;

use crate::system::{Domain, System};

const MOST_WORK: usize = 200_000;

const LOOSE: &str = "a quantifier over an open type, or a bound that is a point or has two open ends, \
    was weakened where it is needed for many values or at many moments; `-D` fixes a constant";

pub(super) struct Grounder<'a> {
    exprs: &'a Exprs,
    system: &'a mut System,
    stuck: FxHashMap<Expr, bool>,
    work: usize,
}

/// The truth value that a counterexample needs of a formula, and whether at one moment only.
#[derive(Clone, Copy)]
struct Need {
    sign: bool,
    is_once: bool,
}

impl Need {
    fn negated(self) -> Self {
        Self { sign: !self.sign, ..self }
    }
}

impl<'a> Grounder<'a> {
    pub fn new(exprs: &'a Exprs, system: &'a mut System) -> Self {
        Self { exprs, system, stuck: FxHashMap::default(), work: 0 }
    }

    /// Where `formula` has the value `sign` at the start, some constants give it to the result too.
    pub fn ground(&mut self, formula: Expr, sign: bool) -> Result<Expr, String> {
        self.formula(formula, Need { sign, is_once: true })
    }

    fn formula(&mut self, formula: Expr, need: Need) -> Result<Expr, String> {
        if !self.has_stuck_quantifier(formula) {
            return Ok(formula);
        }
        self.work += 1;
        if self.work > MOST_WORK {
            return Err("the formula has too many quantifiers around temporal operators".into());
        }
        let exprs = self.exprs;
        let cases = |test, a, b| exprs.or([exprs.and([test, a]), exprs.and([exprs.not(test), b])]);
        deeper(|| match (exprs.op(formula), exprs.operands(formula)) {
            (Op::Not, &[inner]) => Ok(exprs.not(self.formula(inner, need.negated())?)),
            (Op::And | Op::Or, parts) => {
                let parts = parts.iter().map(|&part| self.formula(part, need));
                Ok(exprs.rebuild(formula, &parts.collect::<Result<Vec<_>, _>>()?))
            }
            (Op::Ite, &[test, a, b]) => self.formula(cases(test, a, b), need),
            (Op::Equal, &[a, b]) if exprs.sort(a) == Sort::Bool => {
                self.formula(cases(a, b, exprs.not(b)), need)
            }
            (Op::Timed(Timed::Until(_) | Timed::StrictUntil(_)), &[keep, goal]) => {
                let is_once = need.is_once && (need.sign || keep == Expr::FALSE);
                let keep = self.formula(keep, Need { is_once: false, ..need })?;
                Ok(exprs.rebuild(formula, &[keep, self.formula(goal, Need { is_once, ..need })?]))
            }
            (Op::Exists, [variables @ .., body]) => self.exists(variables, *body, need),
            (Op::Forall, [variables @ .., body]) => {
                Ok(exprs.not(self.exists(variables, exprs.not(*body), need.negated())?))
            }
            _ => Err(
                "inside a term, a quantifier over an open type cannot have a temporal operator \
                under it, nor can a bound be a point or have two open ends"
                    .into(),
            ),
        })
    }

    fn exists(&mut self, variables: &[Expr], body: Expr, need: Need) -> Result<Expr, String> {
        let exprs = self.exprs;
        // If just one value will do, "there is one" and "for all" are the same.
        let witnessed = match variables {
            _ if need.sign => Some(body),
            &[variable] => self.definition(variable, body).map(|it| exprs.implies(it, body)),
            _ => None,
        };
        if let Some(body) = witnessed.filter(|_| need.is_once) {
            let mut constant = |&it: &Expr| {
                self.system.add_free(exprs.name(it), exprs.sort(it), Domain::default(), true).symbol
            };
            let constants: Vec<Expr> = variables.iter().map(&mut constant).collect();
            let body = Substitution::zip(exprs, variables, &constants).apply(body);
            // So "for every process, always" stays an invariant.
            return self.formula(self.with_rigid_inside(&[], body).unwrap_or(body), need);
        }
        if let Some(moved) = self.inwards(variables, body) {
            return self.formula(moved, need);
        }
        self.system.looseness = Some(LOOSE.into());
        if need.sign {
            return Ok(Expr::TRUE);
        }
        let (first, inner) = (variables[0], exprs.exists(&variables[1..], body));
        let instances = self.system.constants(exprs.sort(first)).into_iter().map(|constant| {
            self.formula(Substitution::new(exprs, [(first, constant)]).apply(inner), need)
        });
        Ok(exprs.or(instances.collect::<Result<Vec<_>, _>>()?))
    }

    /// A conjunct of `body` that fixes the value of `variable`.
    fn definition(&self, variable: Expr, body: Expr) -> Option<Expr> {
        let exprs = self.exprs;
        exprs.conjuncts(body).into_iter().find(|&part| {
            match (exprs.op(part), exprs.operands(part)) {
                (Op::Equal, &[a, b]) => [(a, b), (b, a)]
                    .iter()
                    .any(|&(side, other)| side == variable && !exprs.mentions(other, &[variable])),
                _ => false,
            }
        })
    }

    /// The same as "there are `variables` for which `body`", with less under the quantifier.
    fn inwards(&self, variables: &[Expr], body: Expr) -> Option<Expr> {
        let exprs = self.exprs;
        let (inside, outside): (Vec<Expr>, Vec<Expr>) =
            exprs.conjuncts(body).into_iter().partition(|&it| exprs.mentions(it, variables));
        if !outside.is_empty() {
            return Some(
                exprs.and([exprs.and(outside), exprs.exists(variables, exprs.and(inside))]),
            );
        }
        self.with_rigid_inside(variables, body)
    }

    /// Moves the quantifier, and the conjuncts that never change, into the only other conjunct.
    fn with_rigid_inside(&self, variables: &[Expr], body: Expr) -> Option<Expr> {
        let exprs = self.exprs;
        let (rigid, others): (Vec<Expr>, Vec<Expr>) =
            exprs.conjuncts(body).into_iter().partition(|&part| self.is_rigid(part));
        let (rigid, &[only]) = (exprs.and(rigid), &others[..]) else { return None };
        let some = |part| exprs.exists(variables, exprs.and([rigid, part]));
        match (exprs.op(only), exprs.operands(only)) {
            (Op::Timed(Timed::Until(_) | Timed::StrictUntil(_)), &[keep, goal]) => {
                (!exprs.mentions(keep, variables)).then(|| exprs.rebuild(only, &[keep, some(goal)]))
            }
            _ => {
                let cases = exprs.disjuncts(only);
                (cases.len() > 1).then(|| exprs.or(cases.into_iter().map(some)))
            }
        }
    }

    fn is_rigid(&self, term: Expr) -> bool {
        let changing = self.system.variables.iter().filter(|it| !it.frozen);
        let symbols = Vec::from_iter(changing.flat_map(|it| [it.symbol, it.next]));
        !self.exprs.is_timed([term]) && !self.exprs.mentions(term, &symbols)
    }

    fn has_stuck_quantifier(&mut self, term: Expr) -> bool {
        if let Some(&known) = self.stuck.get(&term) {
            return known;
        }
        let (exprs, bound) = (self.exprs, self.exprs.bound_by(term));
        let is_timed = |part: &Expr| matches!(exprs.op(*part), Op::Timed(_));
        let is_stuck = !bound.is_empty()
            && exprs.dependents([term], |part| bound.contains(&part)).iter().any(is_timed)
            || deeper(|| exprs.operands(term).iter().any(|&it| self.has_stuck_quantifier(it)));
        self.stuck.insert(term, is_stuck);
        is_stuck
    }
}
