//! A proof as a witness circuit for Certifaiger (Yu, Biere and Heljanko, CAV 2021).
//!
//! The witness has the inputs, latches and constraints of the model, in their order. Its property
//! implies the model's, and is inductive in one step. For a proof over k steps it also remembers the
//! last k - 1 steps, and its property says that those are a path of good states, which is either that
//! long or begins in a reset state.

use hence_logic::fol::{Expr, Substitution};
use hence_logic::{Budget, Diagnostic};
use hence_model::system::{Certificate, Failure, System};

use super::aiger;
use super::gates::Gates;
use super::machine::Machine;

/// In the copies of a circuit that a proof over several steps takes.
const MOST_TERMS: usize = 2_000_000;

/// In binary AIGER. `system` was read from AIGER, and `certificate` rules out `failures`.
pub fn witness_circuit(
    system: &System,
    failures: &[Failure],
    certificate: &Certificate,
    budget: &Budget,
) -> Result<Vec<u8>, Diagnostic> {
    let (exprs, mut machine) = (&*system.exprs, Machine::new(system));
    if !machine.constraints.is_empty() {
        return Err(Diagnostic::unlocated("a latch is reset to a function of others"));
    }
    machine.constraints = exprs.conjuncts(machine.guard);
    let is_safe = failures.iter().map(|failure| exprs.not(failure.command.guard));
    let good = exprs.and(certificate.lemmas.iter().copied().chain(is_safe));
    let resets = machine.registers.iter().filter_map(|it| Some(exprs.equal(it.symbol, it.reset?)));
    let is_reset = exprs.and(resets);
    let nexts: Vec<Expr> = machine.registers.iter().map(|register| register.next).collect();
    let leaves: Vec<Expr> =
        system.symbols().into_iter().chain(machine.inputs.keys().copied()).collect();
    let size = || exprs.subexpressions(nexts.iter().copied().chain([good])).len() + leaves.len();
    if certificate.depth > 1 && certificate.depth * size() > MOST_TERMS {
        let message = "the proof spans too many steps; `--engine ic3` finds one of a single step";
        return Err(Diagnostic::unlocated(message));
    }

    let (mut property, mut later, mut has_later) = (vec![good], leaves.clone(), Expr::TRUE);
    let mut later_is_reset = is_reset;
    for age in 1..certificate.depth {
        let mut remember = |name: &str, value| machine.flag(&format!("{name}@-{age}"), |_| value);
        let copies = leaves.iter().zip(&later).map(|(&it, &value)| remember(exprs.name(it), value));
        let earlier: Vec<Expr> = copies.collect();
        let has_earlier = remember("taken", has_later);
        let mut then = Substitution::zip(exprs, &leaves, &earlier);
        let mut step = vec![has_later, then.apply(good), then.apply(machine.guard)];
        step.extend(then.all(&nexts).into_iter().zip(&later).map(|(a, &b)| exprs.equal(a, b)));
        let is_first = exprs.implies(has_later, later_is_reset);
        property.push(exprs.ite(has_earlier, exprs.and(step), is_first));
        (later, has_later, later_is_reset) = (earlier, has_earlier, then.apply(is_reset));
    }
    machine.bad.push((String::new(), exprs.not(exprs.and(property))));
    Ok(aiger::bytes(&Gates::of(&machine, budget)?, true))
}
