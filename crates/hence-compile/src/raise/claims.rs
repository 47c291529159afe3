//! Goals as claims about the automata. Assumptions and fairness become premises of a formula.

use hence_logic::fol::{Expr, Exprs, Op, Sort, Substitution, Tense, Timed};
use hence_logic::{Formula, Infix, Interval, Prefix};
use hence_model::Strength;
use hence_model::automata::{self, Atom, Letters, Predicate, Runs};
use hence_model::system::{Claim, Failure, FailureKind, System};
use rustc_hash::FxHashSet;

use super::pieces::{Normal, Piece, TOO_LARGE};
use super::{EFFORT, Obstacle, Raiser, Result, refuse};
use crate::ways::{Splitter, Way, demands};

/// Of a predicate or a formula, which are trees.
const MOST_PARTS: usize = 100_000;

const ELSEWHEN: &str =
    "has a bound, `time`, `next`, `strictly`, a prime or a value at another moment";

/// Tells when tasks are taken. Its variable has the place of one among `tasks`, from 1, just after
/// that is taken, and goes back to 0 before anything else happens.
pub struct Record {
    last: Expr,
    tasks: Vec<usize>,
}

impl Record {
    fn number(&self, exprs: &Exprs, task: Option<usize>) -> Option<Expr> {
        self.tasks.iter().position(|&it| Some(it) == task).map(|at| exprs.int(at + 1))
    }

    /// Makes a command of `task` keep the record.
    pub fn note(
        &self,
        exprs: &Exprs,
        task: Option<usize>,
        guard: &mut Expr,
        assignments: &mut Vec<(Expr, Expr)>,
    ) {
        if !self.tasks.is_empty() {
            *guard = exprs.and([*guard, exprs.equal(self.last, exprs.int(0))]);
            assignments.extend(self.number(exprs, task).map(|it| (self.last, it)));
        }
    }
}

/// `None` if they have too many choices.
pub fn ways_to_fail(system: &System, failures: &[Failure]) -> Option<Vec<Way>> {
    let ways = Splitter::new(system, EFFORT).split(failures.iter().map(|it| &it.command)).ok();
    ways.filter(|ways| ways.iter().all(|it| !it.is_gap))
}

fn not(formula: Formula<Atom>) -> Formula<Atom> {
    Formula::prefix(Prefix::Not, formula)
}

impl Raiser<'_> {
    /// Justice to a task that disables itself needs no record: it is disabled again and again.
    pub(super) fn record_for(&mut self, minds_fairness: bool) -> Result<Record> {
        let (system, exprs) = (self.system, self.exprs);
        let is_recorded = |&task: &usize| {
            let is_enabled = self.is_enabled(task);
            system.tasks[task].strength == Strength::Strong
                || self.ways_of(task).any(|way| {
                    let after = Substitution::new(exprs, self.assignments(way)).apply(is_enabled);
                    Substitution::new(exprs, demands(exprs, way.guard)).apply(after) != Expr::FALSE
                })
        };
        let tasks = (0..system.tasks.len()).filter(|_| minds_fairness).filter(is_recorded);
        let (last, tasks) = (exprs.variable("last task", Sort::Int), Vec::from_iter(tasks));
        if !tasks.is_empty() {
            self.add_variable(last, Interval::new(0, tasks.len() as i64), 0);
            self.add_urgent(exprs.less(exprs.int(0), last), &[(last, exprs.int(0))])?;
        }
        Ok(Record { last, tasks })
    }

    fn ways_of(&self, task: usize) -> impl Iterator<Item = &Way> {
        self.steps.iter().filter(move |it| self.system.transitions[it.command].task == Some(task))
    }

    fn is_enabled(&self, task: usize) -> Expr {
        self.exprs.or(self.ways_of(task).map(|it| it.guard))
    }

    pub(super) fn claim(&mut self, claim: &Claim, record: &Record) -> Result<automata::Claim> {
        let raised = match claim {
            Claim::Safe(failures) => self.invariant(failures),
            Claim::Extended(formula) => self.temporal(*formula, record),
            Claim::NonZeno => Ok(automata::Claim::NonZeno),
            Claim::Temporal(_) | Claim::Branching(_) => refuse("is not about dense time"),
            Claim::Unsupported(why) => return refuse(why),
        };
        raised.map_err(|it| it.within("zones cannot check the property: it"))
    }

    fn invariant(&mut self, failures: &[Failure]) -> Result<automata::Claim> {
        if let [Failure { kind: FailureKind::Deadlock, command, .. }] = failures
            && self.has_the_same_deadlocks()
        {
            // Written out, it has many differences of clocks, each of which would split all zones.
            let mut data = self.exprs.conjuncts(command.guard);
            data.retain(|&it| !self.system.varies(it));
            let data = self.predicate(self.exprs.and(data), &mut { MOST_PARTS })?;
            let is_stuck = Formula::And(vec![data, Formula::Atom(Atom::Deadlock)]);
            return Ok(automata::Claim::Invariant(not(is_stuck)));
        }
        let Some(ways) = ways_to_fail(self.system, failures) else {
            return refuse("has too many ways to fail");
        };
        let fails = self.exprs.and([self.started, self.exprs.or(ways.iter().map(|it| it.guard))]);
        Ok(automata::Claim::Invariant(not(self.predicate(fails, &mut { MOST_PARTS })?)))
    }

    /// Whether there is a move just where there is a step that counts against a deadlock. Those of idling
    /// and of the environment do not, and have no place in the text.
    fn has_the_same_deadlocks(&self) -> bool {
        let counts = |way: &Way| self.system.transitions[way.command].span.is_some();
        !self.stutters
            && self.system.constraints.is_empty()
            && self.steps.iter().all(|way| counts(way) != way.assignments.is_empty())
    }

    fn temporal(&mut self, claim: Expr, record: &Record) -> Result<automata::Claim> {
        let (system, exprs, effort) = (self.system, self.exprs, &mut { MOST_PARTS });
        if system.has_families() {
            return refuse("is under fairness for a large family of tasks");
        }
        let assumed = system.assumptions.iter().map(|it| it.as_term(exprs));
        let assumed = exprs.and(assumed.chain(system.extension.assumptions.iter().copied()));
        let mut formula = self.formula(exprs.implies(assumed, claim), effort)?;
        if self.started != Expr::TRUE {
            let started = self.predicate(self.started, effort)?;
            let later = formula.sampled(&Formula::Constant(true), &started);
            let first = Formula::And(vec![started.clone(), later]);
            formula = Formula::infix(Infix::Until, not(started), first);
        }
        let mut premises = Vec::new();
        for (at, task) in system.tasks.iter().enumerate() {
            let number = record.number(exprs, Some(at));
            let is_taken = number.map_or(Expr::FALSE, |it| exprs.equal(record.last, it));
            let is_enabled = self.is_enabled(at);
            premises.push(match task.strength {
                Strength::Weak => {
                    Formula::recurring(self.predicate(exprs.implies(is_enabled, is_taken), effort)?)
                }
                Strength::Strong => {
                    let is_enabled = Formula::recurring(self.predicate(is_enabled, effort)?);
                    Formula::infix(
                        Infix::Implies,
                        is_enabled,
                        Formula::recurring(self.predicate(is_taken, effort)?),
                    )
                }
            });
        }
        if !premises.is_empty() {
            formula = Formula::infix(Infix::Implies, Formula::And(premises), formula);
        }
        Letters::of(&formula).map_err(|why| Obstacle::Refusal(format!("needs more: {why}")))?;
        Ok(automata::Claim::Temporal(formula, Runs::Divergent))
    }

    fn formula(&mut self, term: Expr, effort: &mut usize) -> Result<Formula<Atom>> {
        let exprs = self.exprs;
        if !exprs.is_timed([term]) {
            let is_primed = self.system.mentions_next(term);
            return if is_primed { refuse(ELSEWHEN) } else { self.predicate(term, effort) };
        } else if !exprs.is_connective(term)
            && !matches!(exprs.op(term), Op::Timed(Timed::Until(_)))
        {
            return refuse(ELSEWHEN);
        }
        let parts = exprs.operands(term).iter().map(|&it| self.formula(it, effort));
        let mut parts = parts.collect::<Result<Vec<_>>>()?;
        Ok(match exprs.op(term) {
            Op::And => Formula::And(parts),
            Op::Or => Formula::Or(parts),
            Op::Not => not(parts.remove(0)),
            Op::Ite => either(parts.remove(0), parts.remove(0), parts.remove(0)),
            Op::Timed(Timed::Until(tense)) => match (tense, parts.remove(0), parts.remove(0)) {
                (Tense::Future, Formula::Constant(true), goal) => {
                    Formula::prefix(Prefix::Eventually, goal)
                }
                (Tense::Future, keep, goal) => Formula::infix(Infix::Until, keep, goal),
                (Tense::Past, keep, goal) => Formula::infix(Infix::Since, keep, goal),
            },
            _ => Formula::infix(Infix::Iff, parts.remove(0), parts.remove(0)),
        })
    }

    fn predicate(&mut self, condition: Expr, effort: &mut usize) -> Result<Predicate> {
        let Normal { root, varying } = self.normal(condition)?;
        self.predicate_of(root, &varying, effort)
    }

    fn predicate_of(
        &mut self,
        part: Expr,
        varying: &FxHashSet<Expr>,
        effort: &mut usize,
    ) -> Result<Predicate> {
        let exprs = self.exprs;
        let Some(left) = effort.checked_sub(1) else { return refuse(TOO_LARGE) };
        *effort = left;
        let op = exprs.op(part);
        if let Some(truth) = exprs.as_bool(part) {
            return Ok(Formula::Constant(truth));
        } else if !varying.contains(&part) || !matches!(op, Op::And | Op::Or | Op::Ite) {
            let pieces = self.pieces_of(part, varying, effort)?;
            let atom = |it: &Piece| Ok(Formula::Atom(Atom::Condition(self.condition(it)?)));
            let mut atoms = pieces.iter().map(atom).collect::<Result<Vec<_>>>()?;
            return Ok(if atoms.len() == 1 { atoms.remove(0) } else { Formula::Or(atoms) });
        }
        let mut operands = exprs.operands(part).to_vec();
        if *op != Op::Ite {
            // The data come first, and mostly settle it.
            let data = Vec::from_iter(operands.extract_if(.., |it| !varying.contains(it)));
            operands.insert(0, exprs.apply(op.clone(), &data));
        }
        let parts = operands.into_iter().map(|it| self.predicate_of(it, varying, effort));
        let mut parts = parts.collect::<Result<Vec<_>>>()?;
        Ok(match op {
            Op::And => Formula::And(parts),
            Op::Or => Formula::Or(parts),
            _ => either(parts.remove(0), parts.remove(0), parts.remove(0)),
        })
    }
}

fn either(test: Formula<Atom>, then: Formula<Atom>, otherwise: Formula<Atom>) -> Formula<Atom> {
    let other = Formula::And(vec![not(test.clone()), otherwise]);
    Formula::Or(vec![Formula::And(vec![test, then]), other])
}
