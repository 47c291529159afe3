//! The states that satisfy a formula of fair CTL or the mu-calculus, by fixpoints (Burch, Clarke,
//! McMillan, Dill and Hwang, LICS 1990); and delays (Campos and others, RTSS 1994).

use hence_logic::fol::Expr;
use hence_logic::{Branching, Extreme, Paths, Window};
use hence_model::system::Delay;
use rustc_hash::FxHashMap;

use super::Arena;
use crate::Steps;
use crate::diagram::{Bdd, Result};
use crate::machine::{Direction, Machine, Search};

type Formula = Branching<Expr>;

/// Every set here is a part of the arena's states.
pub struct Evaluator<'a> {
    machine: &'a Machine<'a>,
    arena: &'a Arena,
    /// The values of the enclosing fixpoints' variables.
    bound: Vec<Bdd>,
    /// The values of formulas without free variables, inside fixpoints.
    closed: FxHashMap<*const Formula, Bdd>,
    /// The outermost variable that the formula in hand has read.
    outermost: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(machine: &'a Machine<'a>, arena: &'a Arena) -> Self {
        Self {
            machine,
            arena,
            bound: Vec::new(),
            closed: FxHashMap::default(),
            outermost: usize::MAX,
        }
    }

    pub fn holds(&mut self, formula: &Formula) -> Result<bool> {
        let initial = &self.machine.initial;
        if formula.is_ctl() {
            self.holds_if_fair(formula)
        } else {
            Ok(initial.without(&self.states(formula)?)?.is_false())
        }
    }

    fn holds_if_fair(&mut self, formula: &Formula) -> Result<bool> {
        let failing = match formula {
            Branching::And(parts) => {
                return parts
                    .iter()
                    .try_fold(true, |all, part| Ok(all && self.holds_if_fair(part)?));
            }
            // The way to a fair state is through fair states.
            Branching::Always(Paths::All, None, operand) if self.arena.is_exact => {
                self.arena.states.without(&self.states(operand)?)?
            }
            _ => self.machine.initial.without(&self.states(formula)?)?,
        };
        Ok(failing.is_false() || self.fair(&failing)?.is_false())
    }

    /// The arena must be exact.
    pub fn delay(&mut self, delay: &Delay) -> Result<Steps> {
        let (from, to) = (self.states(&delay.from)?, self.states(&delay.to)?);
        let (from, to, fair) = (self.fair(&from)?, self.fair(&to)?, self.fair(&self.arena.states)?);
        if delay.extreme == Extreme::Least {
            let mut search = Search::new(Direction::Forward, &from, &fair);
            while !search.last_ring().meets(&to)? {
                if !search.advance(&self.arena.relation)? {
                    return Ok(Steps::Infinite);
                }
            }
            return Ok(Steps::Finite(search.rings.len() as u64 - 1));
        } else if from.is_false() || to.is_false() {
            return Ok(Steps::Undefined);
        }
        let (mut waiting, mut steps) = (fair.without(&to)?, 0);
        while waiting.meets(&from)? {
            let longer = self.arena.relation.before(&waiting, &waiting)?;
            if longer == waiting {
                return Ok(Steps::Infinite);
            }
            (waiting, steps) = (longer, steps + 1);
        }
        Ok(Steps::Finite(steps))
    }

    fn states(&mut self, formula: &Formula) -> Result<Bdd> {
        if let Some(known) = self.closed.get(&std::ptr::from_ref(formula)) {
            return Ok(known.clone());
        }
        let outer = std::mem::replace(&mut self.outermost, usize::MAX);
        let states = self.work_out(formula)?;
        if self.outermost >= self.bound.len() && !self.bound.is_empty() {
            self.closed.insert(formula, states.clone());
        }
        self.outermost = self.outermost.min(outer);
        Ok(states)
    }

    fn work_out(&mut self, formula: &Formula) -> Result<Bdd> {
        use {Branching::*, Paths::*};
        let (machine, all) = (self.machine, &self.arena.states);
        if let Fixpoint(extreme, body) = formula {
            return self.fixpoint(*extreme, body);
        }
        let operands = formula.operands().iter().map(|operand| self.states(operand));
        let operands = operands.collect::<Result<Vec<Bdd>>>()?;
        let not = |states: &Bdd| all.without(states);
        match (formula, &operands[..]) {
            (Constant(value), _) => all.and(&machine.manager.constant(*value)),
            (Atom(atom), _) => all.and(&machine.diagram(machine.design.atoms[atom])?),
            (Not(_), [a]) => not(a),
            (And(_), parts) => parts.iter().try_fold(all.clone(), |both, part| both.and(part)),
            (Or(_), parts) => machine.manager.any(parts),
            (Iff(_), [a, b]) => all.and(&a.iff(b)?),
            (Next(Some, _), [a]) => self.next(a),
            (Next(All, _), [a]) => not(&self.next(&not(a)?)?),
            (&Eventually(Some, window, _), [a]) => self.until(window, all, a),
            (&Eventually(All, window, _), [a]) => not(&self.always(window, &not(a)?)?),
            (&Always(Some, window, _), [a]) => self.always(window, a),
            (&Always(All, window, _), [a]) => not(&self.until(window, all, &not(a)?)?),
            (&Until(Some, window, _), [a, b]) => self.until(window, a, b),
            (&Until(All, window, _), [a, b]) => not(&self.release(window, &not(a)?, &not(b)?)?),
            (Successors(Some, _), [a]) => self.arena.relation.before(a, all),
            (Successors(All, _), [a]) => not(&self.arena.relation.before(&not(a)?, all)?),
            (&Variable(index), _) => {
                self.outermost = self.outermost.min(index);
                Ok(self.bound[index].clone())
            }
            _ => unreachable!("an operator has its operands"),
        }
    }

    fn fixpoint(&mut self, extreme: Extreme, body: &Formula) -> Result<Bdd> {
        let mut value = match extreme {
            Extreme::Least => self.machine.manager.constant(false),
            Extreme::Greatest => self.arena.states.clone(),
        };
        loop {
            self.bound.push(value);
            value = self.states(body)?;
            if self.bound.pop().as_ref() == Some(&value) {
                return Ok(value);
            }
        }
    }

    fn fair(&self, states: &Bdd) -> Result<Bdd> {
        states.and(self.arena.fair_states(self.machine)?)
    }

    fn next(&self, states: &Bdd) -> Result<Bdd> {
        self.arena.relation.before(&self.fair(states)?, &self.arena.states)
    }

    fn until(&self, window: Option<Window>, keep: &Bdd, goal: &Bdd) -> Result<Bdd> {
        let goal = self.fair(goal)?;
        let Some(Window { first, last }) = window else {
            return self.arena.relation.until(keep, &goal);
        };
        let Some(length) = last.checked_sub(first) else {
            return Ok(goal.manager().constant(false));
        };
        let inside = repeat(length, goal.clone(), |later| self.next(later)?.and(keep)?.or(&goal))?;
        repeat(first, inside, |later| self.next(later)?.and(keep))
    }

    fn always(&self, window: Option<Window>, keep: &Bdd) -> Result<Bdd> {
        match window {
            None => self.arena.fair(self.machine)?.always(keep),
            Some(_) => self.release(window, &keep.manager().constant(false), keep),
        }
    }

    /// On some path `keep` is true at each position of the window that has no `end` before it.
    fn release(&self, window: Option<Window>, end: &Bdd, keep: &Bdd) -> Result<Bdd> {
        let Some(Window { first, last }) = window else {
            return self.until(None, keep, &keep.and(end)?)?.or(&self.always(None, keep)?);
        };
        let Some(length) = last.checked_sub(first) else { return self.fair(&self.arena.states) };
        let end = self.fair(end)?;
        let inside =
            repeat(length, self.fair(keep)?, |later| self.next(later)?.or(&end)?.and(keep))?;
        repeat(first, inside, |later| self.next(later)?.or(&end))
    }
}

fn repeat(times: u64, mut states: Bdd, step: impl Fn(&Bdd) -> Result<Bdd>) -> Result<Bdd> {
    for _ in 0..times {
        let next = step(&states)?;
        if next == states {
            break;
        }
        states = next;
    }
    Ok(states)
}
