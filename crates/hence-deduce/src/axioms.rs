//! Axioms that contradict each other prove anything.

use hence_audit::proof::Ruling;
use hence_logic::fol::Expr;
use hence_model::system::System;
use hence_model::system::proof::Axiom;

use crate::{GLANCE, Tools};

/// Axioms that are found to have no model, alone or else with the types. That there is one cannot always be
/// decided, so `None` promises nothing.
pub fn contradiction<'a>(system: &'a System, tools: Tools) -> Option<Vec<&'a Axiom>> {
    let (mut judge, mut needed) =
        (tools.judge(system, GLANCE), Vec::from_iter(&system.book.axioms));
    let mut is_absurd = |known: &[Expr]| judge.follows(known, &[Expr::FALSE]) == Ruling::Met;
    if needed.is_empty() || !is_absurd(&[system.is_state()]) {
        return None;
    }
    for at in (0..needed.len()).rev() {
        let axiom = needed.remove(at);
        if !is_absurd(&Vec::from_iter(needed.iter().map(|it| it.condition))) {
            needed.insert(at, axiom);
        }
    }
    Some(needed)
}
