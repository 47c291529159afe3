//! Replaces each event-freezing term, in discrete time, by a variable that an assumption defines.
//!
//! A prophecy variable equals the value at the next step if the event is true there, and otherwise its
//! own next value. Once the event is over for good, it keeps some value for ever: that is the default.
//! A history variable is the mirror image.
//!
//! A term is kept as a multiple of `time` and a rest, so that `time` cancels where only differences
//! matter. The variables then hold times relative to the present, and a run can repeat its states.

use hence_logic::fol::{Expr, Exprs, Op, RBig, Sort, Substitution, Tense, Timed, deeper};
use hence_logic::{Formula, Infix, Prefix};
use rustc_hash::FxHashMap;

use crate::system::{Domain, System};

/// A formula is a tree. A larger part that is used twice becomes a variable instead of a copy.
const MOST_COPIED: usize = 64;

pub(super) struct Monitors<'a> {
    exprs: &'a Exprs,
    system: &'a mut System,
    /// The time that passes until the next state.
    step: Expr,
    terms: FxHashMap<Expr, Drifting>,
    formulas: FxHashMap<Expr, Formula<Expr>>,
    /// The variables that have the value of a formula, or of a term with next values.
    names: FxHashMap<Expr, Expr>,
    time: Option<Expr>,
}

/// `drift * time + rest`.
#[derive(Clone)]
struct Drifting {
    drift: RBig,
    rest: Expr,
}

impl From<Expr> for Drifting {
    fn from(rest: Expr) -> Self {
        Self { drift: RBig::ZERO, rest }
    }
}

impl<'a> Monitors<'a> {
    pub fn new(exprs: &'a Exprs, system: &'a mut System) -> Self {
        let (step, (terms, formulas, names, time)) = (system.duration(), Default::default());
        Self { exprs, system, step, terms, formulas, names, time }
    }

    pub fn formula(&mut self, formula: Expr) -> Formula<Expr> {
        match self.formulas.get(&formula) {
            Some(known) if known.size() > MOST_COPIED => Formula::Atom(self.truth(formula)),
            _ => self.written_out(formula),
        }
    }

    fn written_out(&mut self, formula: Expr) -> Formula<Expr> {
        if let Some(known) = self.formulas.get(&formula) {
            return known.clone();
        }
        let result = deeper(|| self.translate(formula));
        self.formulas.insert(formula, result.clone());
        result
    }

    fn translate(&mut self, formula: Expr) -> Formula<Expr> {
        let (exprs, operands) = (self.exprs, self.exprs.operands(formula));
        if let &Op::Timed(operator @ (Timed::Until(tense) | Timed::StrictUntil(tense))) =
            exprs.op(formula)
        {
            let (step, eventually, until) = match tense {
                Tense::Future => (Prefix::Next, Prefix::Eventually, Infix::Until),
                Tense::Past => (Prefix::Previously, Prefix::Once, Infix::Since),
            };
            let goal = self.formula(operands[1]);
            let now = match operands[0] {
                Expr::FALSE => goal,
                Expr::TRUE => Formula::prefix(eventually, goal),
                keep => Formula::infix(until, self.formula(keep), goal),
            };
            return if operator == Timed::Until(tense) { now } else { Formula::prefix(step, now) };
        }
        if !exprs.is_connective(formula) {
            return Formula::Atom(self.term(formula));
        }
        let mut parts = Vec::from_iter(operands.iter().map(|&part| self.formula(part)));
        let atom =
            |part: &Formula<Expr>| if let Formula::Atom(it) = part { Some(*it) } else { None };
        if let Some(atoms) = parts.iter().map(atom).collect::<Option<Vec<Expr>>>() {
            return Formula::Atom(exprs.rebuild(formula, &atoms));
        }
        match exprs.op(formula) {
            Op::And => Formula::And(parts),
            Op::Or => Formula::Or(parts),
            Op::Not => Formula::prefix(Prefix::Not, parts.remove(0)),
            Op::Equal => Formula::infix(Infix::Iff, parts.remove(0), parts.remove(0)),
            _ => {
                let otherwise = Formula::Or(vec![self.formula(operands[0]), parts.remove(2)]);
                let then = Formula::infix(Infix::Implies, parts.remove(0), parts.remove(0));
                Formula::And(vec![then, otherwise])
            }
        }
    }

    fn term(&mut self, term: Expr) -> Expr {
        let parts = self.drifting(term);
        self.whole(parts)
    }

    fn whole(&mut self, Drifting { drift, rest }: Drifting) -> Expr {
        if drift.is_zero() {
            return rest;
        }
        let (exprs, sort) = (self.exprs, self.exprs.sort(self.step));
        let time = self.time.unwrap_or_else(|| {
            let [now, next] = self.system.add_monitor("time", sort, Domain::default());
            self.system.assumptions.push(Formula::Atom(exprs.equal(now, exprs.number(0, sort))));
            self.require(exprs.equal(next, exprs.add(now, self.step)));
            *self.time.insert(now)
        });
        exprs.add(self.times(&drift, time, rest), rest)
    }

    /// `factor * time`, in the sort of `like`.
    fn times(&self, factor: &RBig, time: Expr, like: Expr) -> Expr {
        let is_real = self.exprs.sort(like) == Sort::Real;
        self.exprs.scale(factor.clone(), if is_real { self.exprs.real(time) } else { time })
    }

    fn drifting(&mut self, term: Expr) -> Drifting {
        if let Some(known) = self.terms.get(&term) {
            return known.clone();
        }
        let result = deeper(|| self.split(term));
        self.terms.insert(term, result.clone());
        result
    }

    fn split(&mut self, term: Expr) -> Drifting {
        let (exprs, operands) = (self.exprs, self.exprs.operands(term));
        match *exprs.op(term) {
            Op::Timed(Timed::StrictUntil(tense)) if operands[0] == Expr::FALSE => {
                return self.adjacent(tense, operands[1]).into();
            }
            Op::Timed(Timed::Until(_) | Timed::StrictUntil(_)) => return self.truth(term).into(),
            Op::Timed(Timed::Freeze(tense)) => return self.freeze(tense, operands),
            Op::Timed(Timed::Distance(tense)) => return self.distance(tense, operands).into(),
            Op::Timed(Timed::Time(sort)) => {
                return Drifting { drift: RBig::ONE, rest: exprs.number(0, sort) };
            }
            _ => {}
        }
        let mut parts = Vec::from_iter(operands.iter().map(|&part| self.drifting(part)));
        let drift = match (exprs.op(term), &mut parts[..]) {
            (Op::Add | Op::ToReal, parts) => {
                parts.iter_mut().fold(RBig::ZERO, |sum, it| sum + std::mem::take(&mut it.drift))
            }
            (Op::Multiply, [_, part]) if let Some(factor) = exprs.as_number(operands[0]) => {
                std::mem::take(&mut part.drift) * factor
            }
            (Op::Ite, [_, a, b]) if a.drift == b.drift => {
                b.drift = RBig::ZERO;
                std::mem::take(&mut a.drift)
            }
            (Op::Equal | Op::Less | Op::AtMost, [a, b]) => {
                a.drift -= std::mem::take(&mut b.drift);
                RBig::ZERO
            }
            _ => RBig::ZERO,
        };
        let parts = Vec::from_iter(parts.into_iter().map(|part| self.whole(part)));
        Drifting { drift, rest: exprs.rebuild(term, &parts) }
    }

    fn freeze(&mut self, tense: Tense, operands: &[Expr]) -> Drifting {
        let (exprs, event) = (self.exprs, self.term(operands[1]));
        let end = |at| Some(exprs.as_number(*operands.get(at)?)?.numerator().clone());
        let domain = Domain { low: end(2), high: end(3), ..Domain::default() };
        let Drifting { drift, rest: value } = match operands.get(2) {
            None => self.drifting(operands[0]),
            // After a run-time error the value may lie outside, which must not rule the run out.
            Some(&low) => {
                let value = self.term(operands[0]);
                exprs.ite(domain.contains(exprs, value), value, low).into()
            }
        };
        let moved = |this: &Self, term, sign: i8| match drift.is_zero() {
            true => term,
            false => exprs.add(term, this.times(&(&drift * RBig::from(sign)), this.step, term)),
        };
        if (tense, event) == (Tense::Future, Expr::TRUE) {
            let next = self.primed(value);
            return Drifting { rest: moved(self, next, 1), drift };
        }
        let role = if tense == Tense::Future { "at_next" } else { "at_last" };
        let [now, next] = self.system.add_monitor(role, exprs.sort(value), domain);
        let definition = match tense {
            Tense::Future => {
                let ahead = exprs.ite(self.primed(event), self.primed(value), next);
                exprs.equal(now, moved(self, ahead, 1))
            }
            Tense::Past => exprs.equal(next, moved(self, exprs.ite(event, value, now), -1)),
        };
        self.require(definition);
        Drifting { drift, rest: now }
    }

    /// A prophecy that stays below its cap for ever would come to be negative, since time diverges.
    fn distance(&mut self, tense: Tense, operands: &[Expr]) -> Expr {
        let exprs = self.exprs;
        let [event, cap, beyond] = [0, 1, 2].map(|at| self.term(operands[at]));
        let sort = exprs.sort(cap);
        let domain = match exprs.as_number(cap) {
            Some(cap) if sort == Sort::Int => Domain::between(0, cap.numerator().clone()),
            _ => Domain::default(),
        };
        let [now, next] = self.system.add_monitor("distance", sort, domain);
        let (defined, rest) = match tense {
            Tense::Future => (now, exprs.ite(self.primed(event), self.primed(beyond), next)),
            Tense::Past => {
                self.system.assumptions.push(Formula::Atom(exprs.equal(now, cap)));
                (next, exprs.ite(event, beyond, now))
            }
        };
        let sum = exprs.add(self.step, rest);
        self.require(exprs.equal(defined, exprs.ite(exprs.less(sum, cap), sum, cap)));
        self.require(exprs.at_most(exprs.number(0, sort), now));
        now
    }

    /// "Next" and "previously" need no tableau.
    fn adjacent(&mut self, tense: Tense, condition: Expr) -> Expr {
        let (exprs, condition) = (self.exprs, self.term(condition));
        if tense == Tense::Future {
            return self.primed(condition);
        }
        let [was, next] = self.system.add_monitor("was", Sort::Bool, Domain::default());
        self.system.assumptions.push(Formula::Atom(exprs.not(was)));
        self.require(exprs.equal(next, condition));
        was
    }

    /// The value of a plain term in the next state.
    fn primed(&mut self, mut term: Expr) -> Expr {
        let exprs = self.exprs;
        if self.system.mentions_next(term) {
            term = self.named(term, "value", |_, name| Formula::Atom(exprs.equal(name, term)));
        }
        let changing = self.system.variables.iter().filter(|it| !it.frozen);
        Substitution::new(exprs, changing.map(|it| (it.symbol, it.next))).apply(term)
    }

    fn truth(&mut self, formula: Expr) -> Expr {
        self.named(formula, "truth", |this, name| {
            Formula::infix(Infix::Iff, Formula::Atom(name), this.written_out(formula))
        })
    }

    fn named(
        &mut self,
        term: Expr,
        role: &str,
        definition: impl FnOnce(&mut Self, Expr) -> Formula<Expr>,
    ) -> Expr {
        if let Some(&known) = self.names.get(&term) {
            return known;
        }
        let [name, _] = self.system.add_monitor(role, self.exprs.sort(term), Domain::default());
        self.names.insert(term, name);
        let always = Formula::prefix(Prefix::Always, definition(self, name));
        self.system.assumptions.push(always);
        name
    }

    fn require(&mut self, condition: Expr) {
        self.system.assumptions.push(Formula::prefix(Prefix::Always, Formula::Atom(condition)));
    }
}
