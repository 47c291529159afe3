//! Evidence as a script in SMT-LIB, which any solver can check without Hence.

use hence_logic::Budget;
use hence_logic::fol::{Expr, Exprs};
use hence_logic::smtlib::Printer;
use hence_model::system::{Claim, End, Path, System};

use super::closure::Closure;
use super::obligations::{Case, Group, Obligations};
use super::path::{Facts, follow};
use super::replay::Replay;
use super::{AuditedPath, Certified};
use crate::proof::Condition;

const AUDITED: &str = "the evidence has been audited against this claim";

/// One query for each obligation, all of which are unsatisfiable.
pub fn of_certificate(system: &System, claim: &Claim, certified: &Certified) -> String {
    let all = Obligations::of(system, claim, certified.certificate(), &Budget::unlimited());
    of_obligations(system, &all.expect(AUDITED))
}

/// The same for the conditions of a written proof.
pub fn of_conditions(system: &System, conditions: &[Condition]) -> String {
    let groups = conditions.iter().map(|it| {
        let (says, conclusions) = (format!("{} ({})", it.says, it.name), it.conclusions.clone());
        let cases = vec![Case { says, condition: Expr::TRUE, conclusions }];
        Group { premises: it.hypotheses.clone(), cases }
    });
    of_obligations(system, &Obligations { groups: groups.collect(), unknowns: Vec::new() })
}

fn of_obligations(system: &System, all: &Obligations) -> String {
    // The variables come first, so that it is they who keep their names.
    let roots = system.symbols().into_iter().chain(terms(&system.exprs, all));
    let mut script = Script::new(system, "A proof. Every answer must be `unsat`.", roots);
    script.refute(&system.exprs, all);
    script.text
}

fn premise(exprs: &Exprs, group: &Group) -> Expr {
    exprs.and(group.premises.iter().copied())
}

fn fails(exprs: &Exprs, case: &Case) -> Expr {
    exprs.not(exprs.and(case.conclusions.iter().copied()))
}

fn terms(exprs: &Exprs, obligations: &Obligations) -> impl Iterator<Item = Expr> {
    obligations.groups.iter().flat_map(|group| {
        let cases = group.cases.iter().flat_map(|case| [case.condition, fails(exprs, case)]);
        cases.chain([premise(exprs, group)])
    })
}

/// One query, which is satisfiable. Of a temporal formula it checks only the values of the atoms. For a
/// recurrent set or a timelock, unsatisfiable ones follow.
pub fn of_path(system: &System, claim: &Claim, audited: &AuditedPath) -> String {
    let path = audited.path();
    match (claim, &path.end) {
        (Claim::Branching(formula), _) => {
            of_path(system, &Claim::Temporal(formula.linear()), audited)
        }
        (_, end @ (End::Recurrence(_) | End::Timelock(_))) => {
            let Closure { system, avoids, arrival, obligations, .. } =
                Closure::of(system, claim, path).ok().flatten().expect(AUDITED);
            let what = if end.stem().is_some() { "A run that never ends" } else { "A timelock" };
            let title = &format!("{what}. The first answer must be `sat`, and the others `unsat`.");
            let mut script = followed(&system, &avoids, &arrival, &audited.atoms, title);
            script.text += &script.printer.declarations(terms(&system.exprs, &obligations));
            script.refute(&system.exprs, &obligations);
            script.text
        }
        _ => {
            followed(
                system,
                claim,
                path,
                &audited.atoms,
                "A counterexample. The answer must be `sat`.",
            )
            .text
        }
    }
}

fn followed(system: &System, claim: &Claim, path: &Path, truths: &Facts, title: &str) -> Script {
    let exprs = &system.exprs;
    let mut replay = Replay::new(system, false);
    let atoms = follow(&mut replay, claim, path, &Budget::unlimited()).expect(AUDITED);
    let pairs = atoms.values().flatten().zip(truths.values().flatten());
    let atoms: Vec<Expr> = pairs.map(|(&fact, &truth)| exprs.equal(fact, truth)).collect();
    let parts = [
        ("What each step chooses and assigns. `x@3` is from step 3.", replay.definitions),
        (
            "Each step can be taken, and the path ends in a failure, a fair loop or its set.",
            replay.doubts,
        ),
        ("The values of the atoms, from which the formula is false.", atoms),
    ];
    let roots = parts.iter().flat_map(|(_, conditions)| conditions).copied();
    let mut script = Script::new(system, title, roots);
    script.text += "(push 1)\n";
    for (title, conditions) in parts.iter().filter(|(_, conditions)| !conditions.is_empty()) {
        script.comment(title);
        conditions.iter().for_each(|&condition| script.assert(condition));
    }
    script.text += "(check-sat)\n(pop 1)\n";
    script
}

struct Script {
    printer: Printer,
    text: String,
}

impl Script {
    fn new(system: &System, title: &str, roots: impl Iterator<Item = Expr>) -> Self {
        let mut printer = Printer::readable(system.exprs.clone());
        let text = format!("; {title}\n(set-logic ALL)\n{}", printer.declarations(roots));
        Self { printer, text }
    }

    fn refute(&mut self, exprs: &Exprs, obligations: &Obligations) {
        for group in &obligations.groups {
            self.text += "\n(push 1)\n";
            self.assert(premise(exprs, group));
            for case in &group.cases {
                self.comment(&format!("To show: {}.", case.says));
                self.text += "(push 1)\n";
                self.assert(case.condition);
                let fails = exprs.one_fails(&case.conclusions);
                self.text += &self.printer.declarations([fails]);
                self.assert(fails);
                self.text += "(check-sat)\n(pop 1)\n";
            }
            self.text += "(pop 1)\n";
        }
    }

    fn comment(&mut self, text: &str) {
        self.text += &format!("; {}\n", text.replace(char::is_control, " "));
    }

    fn assert(&mut self, condition: Expr) {
        if condition != Expr::TRUE {
            self.text += &format!("(assert {})\n", self.printer.expr(condition));
        }
    }
}
