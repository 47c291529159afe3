//! The properties of a program, as claims about its system.

use hence_logic::fol::{Expr, Exprs};
use hence_logic::{Formula, Prefix, Term};
use hence_model::system::{Claim, Command, Failure, FailureKind};
use hence_model::{Property, Requirement};
use rustc_hash::FxHashMap;

use super::fairness::recurs;
use super::observers::Observer;
use super::steps::Mishap;

pub const ENDINGS: &str = "where runs end, if an atomic sequence is long or has a loop";

/// Conditions on a state of the system.
pub struct Facts<'a> {
    pub exprs: &'a Exprs,
    pub settled: Expr,
    pub deadlock: Expr,
    /// For each atom of a formula its value, and that it has no run-time error.
    pub atoms: FxHashMap<Term, [Expr; 2]>,
    /// Some atom asks whether the run has ended.
    pub asks_halted: &'a dyn Fn(&[Term]) -> bool,
    pub mishaps: &'a [Mishap],
}

pub fn atoms_of(requirement: &Requirement) -> Vec<Term> {
    let atoms = match requirement {
        Requirement::Temporal(formula) => formula.atoms(),
        Requirement::Automaton(automaton) => automaton.atoms(),
        _ => Vec::new(),
    };
    atoms.into_iter().copied().collect()
}

impl Facts<'_> {
    /// With the mishaps that are the failures of a safety claim, and that falsify a temporal one.
    /// `observer` is the property's own, or else what could not be lowered.
    pub fn claim(
        &self,
        property: &Property,
        observer: Result<Observer, &str>,
    ) -> (Claim, Vec<Mishap>) {
        let exprs = self.exprs;
        let counts = |it: &&Mishap| {
            it.is_outgrown || matches!(property.requirement, Requirement::Assertions)
        };
        let mut mishaps: Vec<Mishap> = self.mishaps.iter().filter(counts).cloned().collect();
        let unsupported = |what: &str| {
            let reason = format!("only the explicit search of the program can check {what}");
            (Claim::Unsupported(reason), Vec::new())
        };
        let mut add = |condition: Expr, kind, message: &str| {
            let command = Command::guarded(exprs.and([self.settled, condition]));
            let failure = Failure { command, kind, message: message.into(), span: property.span };
            if failure.command.guard != Expr::FALSE {
                mishaps.push(Mishap { failure, moves: Vec::new(), is_outgrown: false });
            }
        };
        let atoms = atoms_of(&property.requirement);
        // In the middle of a step it is not yet known whether the step can be completed.
        if self.settled != Expr::TRUE && (self.asks_halted)(&atoms) {
            return unsupported(ENDINGS);
        }
        let defined = exprs.and(atoms.iter().map(|atom| self.atoms[atom][1]));
        add(exprs.not(defined), FailureKind::Fault, "the formula has a run-time error");
        match &property.requirement {
            Requirement::Assertions => {}
            Requirement::NoDeadlock => {
                add(self.deadlock, FailureKind::Deadlock, "no process can move")
            }
            Requirement::Never(_) | Requirement::Automaton(_) => {
                let Observer { alarm, rejection } = match observer {
                    Ok(observer) => observer,
                    Err(what) => return unsupported(what),
                };
                add(alarm, FailureKind::Condition, "the never claim is matched");
                // If a step cannot be completed, the claim may go on reading the state before it,
                // while the observer waits for the step to end. So no invariant proves the claim.
                let may_wait = self.settled != Expr::TRUE && alarm != Expr::FALSE;
                if let Some(formula) = rejection.or(may_wait.then_some(Formula::Constant(true))) {
                    return (Claim::Temporal(self.on_runs(formula, &mishaps)), mishaps);
                }
            }
            Requirement::Temporal(formula) => {
                let formula = formula.substitute(&|atom| Formula::Atom(self.atoms[atom][0]));
                // Each path of a program is the start of a run, so `always p` is an invariant.
                match formula.as_invariant(exprs) {
                    Some(good) => {
                        add(exprs.not(good), FailureKind::Condition, "the invariant is false")
                    }
                    None => return (Claim::Temporal(self.on_runs(formula, &mishaps)), mishaps),
                }
            }
        }
        (Claim::Safe(mishaps.iter().map(|it| it.failure.clone()).collect()), mishaps)
    }

    /// Also false of the runs that show the system to differ from the program.
    fn on_runs(&self, formula: Formula<Expr>, mishaps: &[Mishap]) -> Formula<Expr> {
        let always = |formula| Formula::prefix(Prefix::Always, formula);
        let mut parts = if self.settled == Expr::TRUE {
            vec![formula]
        } else {
            let settled = Formula::Atom(self.settled);
            vec![formula.sampled(&settled, &settled), recurs(self.settled)]
        };
        let trouble = self.exprs.or(mishaps.iter().map(|it| it.failure.command.guard));
        parts.extend(
            (trouble != Expr::FALSE).then(|| always(Formula::Atom(self.exprs.not(trouble)))),
        );
        if parts.len() == 1 { parts.remove(0) } else { Formula::And(parts) }
    }
}
