//! Evidence as a script in SMT-LIB, which any solver can check without Hence.

use hence_logic::Budget;
use hence_logic::fol::Expr;
use hence_logic::smtlib::Printer;
use hence_model::system::{Claim, System};

use super::obligations::{Case, Group, Obligations};
use super::path::follow;
use super::replay::Replay;
use super::{AuditedPath, Certified};

const AUDITED: &str = "the evidence has been audited against this claim";

/// One query for each obligation, all of which are unsatisfiable.
pub fn of_certificate(system: &System, claim: &Claim, certified: &Certified) -> String {
    let exprs = &system.exprs;
    let all = Obligations::of(system, claim, certified.certificate(), &Budget::unlimited());
    let all = all.expect(AUDITED).groups;
    let premise = |group: &Group| exprs.and(group.premises.iter().copied());
    let fails = |case: &Case| exprs.not(exprs.and(case.conclusions.iter().copied()));
    let roots = all.iter().flat_map(|group| {
        group.cases.iter().flat_map(|case| [case.condition, fails(case)]).chain([premise(group)])
    });
    // The variables come first, so that it is they who keep their names.
    let roots = system.symbols().into_iter().chain(roots);
    let mut script = Script::new(system, "A proof. Every answer must be `unsat`.", roots);
    for group in &all {
        script.text += "\n(push 1)\n";
        script.assert(premise(group));
        for case in &group.cases {
            script.comment(&format!("To show: {}.", case.says));
            script.text += "(push 1)\n";
            script.assert(case.condition);
            script.assert(fails(case));
            script.text += "(check-sat)\n(pop 1)\n";
        }
        script.text += "(pop 1)\n";
    }
    script.text
}

/// One query, which is satisfiable. Of a temporal formula it checks only the values of the atoms.
pub fn of_path(system: &System, claim: &Claim, audited: &AuditedPath) -> String {
    if let Claim::Branching(formula) = claim {
        return of_path(system, &Claim::Temporal(formula.linear()), audited);
    }
    let exprs = &system.exprs;
    let mut replay = Replay::new(system, false);
    let atoms = follow(&mut replay, claim, audited.path(), &Budget::unlimited()).expect(AUDITED);
    let pairs = atoms.values().flatten().zip(audited.atoms.values().flatten());
    let atoms: Vec<Expr> = pairs.map(|(&fact, &truth)| exprs.equal(fact, truth)).collect();
    let parts = [
        ("What each step chooses and assigns. `x@3` is from step 3.", replay.definitions),
        ("Each step can be taken, and the path ends in a failure or a fair loop.", replay.doubts),
        ("The values of the atoms, from which the formula is false.", atoms),
    ];
    let roots = parts.iter().flat_map(|(_, conditions)| conditions).copied();
    let mut script = Script::new(system, "A counterexample. The answer must be `sat`.", roots);
    for (title, conditions) in parts.iter().filter(|(_, conditions)| !conditions.is_empty()) {
        script.comment(title);
        conditions.iter().for_each(|&condition| script.assert(condition));
    }
    script.text + "(check-sat)\n"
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

    fn comment(&mut self, text: &str) {
        self.text += &format!("; {}\n", text.replace(char::is_control, " "));
    }

    fn assert(&mut self, condition: Expr) {
        if condition != Expr::TRUE {
            self.text += &format!("(assert {})\n", self.printer.expr(condition));
        }
    }
}
