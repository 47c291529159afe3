//! What is true, by trying everything.

use hence_audit::proof::Condition;
use hence_explicit::{Options, Storage};
use hence_logic::Budget;
use hence_logic::fol::{Expr, Exprs, Op, Sort};
use hence_model::system::{Claim, Goal, Outcome, System, Transition};
use rustc_hash::FxHashMap;

use crate::problem::VALUES;

pub fn holds(system: &System, claim: &Claim) -> bool {
    let goal =
        Goal { name: String::new(), description: String::new(), span: None, claim: claim.clone() };
    let options = Options { threads: 1, reduce: false, fairness: None, storage: Storage::Whole };
    let (system, budget) = (&without_families(system), &Budget::unlimited());
    let mut findings = match claim {
        Claim::Branching(_) => {
            hence_bdd::check(system, &[goal], &Default::default(), budget).unwrap()
        }
        _ => hence_explicit::check_system(system, &[&goal], &options, budget),
    };
    match findings.remove(0).outcome {
        Outcome::Exhausted => true,
        Outcome::Violated { .. } | Outcome::Refuted => false,
        other => panic!("{other:?}"),
    }
}

/// Each family has two tasks.
pub fn without_families(system: &System) -> System {
    let mut plain = system.clone();
    for transition in std::mem::take(&mut plain.transitions) {
        let Some(family) = transition.task.filter(|&it| system.tasks[it].indices > 0) else {
            plain.transitions.push(transition);
            continue;
        };
        plain.tasks[family].indices = 0;
        plain.tasks.push(plain.tasks[family].clone());
        for (index, task) in [family, plain.tasks.len() - 1].into_iter().enumerate() {
            let command =
                transition.command.with_chosen(&system.exprs, 0, &[system.exprs.int(index)]);
            plain.transitions.push(Transition { command, task: Some(task), ..transition.clone() });
        }
    }
    plain
}

/// Every integer variable is guarded to be one of the few values.
pub fn is_met(exprs: &Exprs, condition: &Condition) -> bool {
    let [given, shown] =
        [&condition.hypotheses, &condition.conclusions].map(|it| exprs.and(it.iter().copied()));
    let claim = exprs.implies(given, shown);
    Evaluator { exprs, values: FxHashMap::default() }.is_always(
        &exprs.free_variables([claim]),
        claim,
        1,
    )
}

/// Truth values are 0 and 1.
struct Evaluator<'a> {
    exprs: &'a Exprs,
    values: FxHashMap<Expr, i64>,
}

impl Evaluator<'_> {
    fn is_always(&mut self, variables: &[Expr], term: Expr, wanted: i64) -> bool {
        let Some((&first, others)) = variables.split_first() else {
            return self.value(term) == wanted;
        };
        (0..if self.exprs.sort(first) == Sort::Bool { 2 } else { VALUES as i64 }).all(|value| {
            self.values.insert(first, value);
            self.is_always(others, term, wanted)
        })
    }

    fn value(&mut self, term: Expr) -> i64 {
        let exprs = self.exprs;
        match (exprs.op(term), exprs.operands(term)) {
            (&Op::Bool(truth), _) => truth.into(),
            (Op::Number(number), _) => number.numerator().try_into().unwrap(),
            (Op::Apply(_), _) => self.values[&term],
            (Op::Not, &[a]) => 1 - self.value(a),
            (Op::And, parts) => parts.iter().all(|&it| self.value(it) == 1).into(),
            (Op::Or, parts) => parts.iter().any(|&it| self.value(it) == 1).into(),
            (Op::Ite, &[test, a, _]) if self.value(test) == 1 => self.value(a),
            (Op::Ite, &[_, _, b]) => self.value(b),
            (Op::Equal, &[a, b]) => (self.value(a) == self.value(b)).into(),
            (Op::Less, &[a, b]) => (self.value(a) < self.value(b)).into(),
            (Op::AtMost, &[a, b]) => (self.value(a) <= self.value(b)).into(),
            (Op::Add, parts) => parts.iter().map(|&it| self.value(it)).sum(),
            (Op::Multiply, parts) => parts.iter().map(|&it| self.value(it)).product(),
            (Op::Forall, [variables @ .., body]) => self.is_always(variables, *body, 1).into(),
            (Op::Exists, [variables @ .., body]) => (!self.is_always(variables, *body, 0)).into(),
            (other, _) => panic!("{other:?}"),
        }
    }
}
