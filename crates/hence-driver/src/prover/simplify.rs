//! A shorter formula, which is shown only after its text has been read back and found equivalent.

use hence_audit::proof::Ruling;
use hence_deduce::Tools;
use hence_formats::language::{Question, length};
use hence_formats::write;
use hence_logic::fol::Expr;
use hence_model::system::System;
use hence_solvers::smt::{Launcher, Trouble};
use serde::Serialize;

use super::Setting;
use super::subject::{background, is_defined, patience, undeclared};
use crate::{Error, Limits};

/// A question that Z3 cannot answer with this much work only leaves a part as it is.
const TICKS: u64 = 300_000;

/// `--json` prints it, so add fields, but do not change them.
#[derive(Debug, Serialize)]
pub struct Simplified {
    /// The given one, if none is found that is shorter.
    pub formula: String,
    /// Why the work was cut short, or its result could not be confirmed.
    pub reason: Option<String>,
    /// The names that nothing declares, as `x: int`.
    pub undeclared: Vec<String>,
}

pub fn simplify(text: &str, setting: &Setting, limits: &Limits) -> Result<Simplified, Error> {
    let question = Question { formulas: vec![text.into()], quotes: true, ..Question::default() };
    let (given, undeclared, found) =
        setting.with(&question, limits, |system, sources, tools| {
            let given = sources.text(system.question.formulas[0].span).to_owned();
            Ok((given, undeclared(system), shorter(system, tools)))
        })?;
    let confirmed =
        found.and_then(|found| match found == given || length(&found) >= length(&given) {
            true => Ok(None),
            false => Ok(can_replace(text, &found, setting, limits)?.then_some(found)),
        });
    let reason = confirmed.clone().err().map(|why| limits.spent().unwrap_or(why));
    Ok(Simplified { formula: confirmed.ok().flatten().unwrap_or(given), reason, undeclared })
}

fn shorter(system: &System, tools: Tools) -> Result<String, String> {
    let (exprs, formula) = (&system.exprs, &system.question.formulas[0]);
    let launcher = tools.locator.launcher(tools.budget).map_err(|missing| missing.message)?;
    let launcher = Launcher { budget: tools.budget.within(patience(tools)), ..launcher };
    let simpler = launcher.start(exprs).and_then(|mut solver| {
        solver.assert(background(system));
        formula
            .quotations
            .iter()
            .for_each(|it| solver.assert(exprs.equal(it.variable, it.meaning)));
        let mut refuter = |facts: &[Expr]| {
            solver.push();
            facts.iter().for_each(|&fact| solver.assert(fact));
            let answer = solver.check_within(&[], TICKS);
            solver.pop();
            if let Err(Trouble::Unknown(_)) = answer {
                Ok(false)
            } else {
                Ok(answer? == Some(false))
            }
        };
        hence_deduce::simplify::simplify(exprs, formula.truth, &formula.quotations, &mut refuter)
    });
    let mut text = write::show(system, simpler.map_err(|trouble| trouble.to_string())?);
    for quotation in &formula.quotations {
        let (name, words) = (exprs.name(quotation.variable), &quotation.text);
        if words.contains(' ') && !words.starts_with('(') {
            text = text.replace(&format!("!{name}"), &format!("!({words})"));
        }
        text = text.replace(name, words);
    }
    Ok(text)
}

/// Whether `found` has the same truth, and no run-time error, wherever `given` has none.
fn can_replace(
    given: &str,
    found: &str,
    setting: &Setting,
    limits: &Limits,
) -> Result<bool, String> {
    let question = Question { formulas: vec![given.into(), found.into()], ..Question::default() };
    let ruling = setting.with(&question, limits, |system, _, tools| {
        let (exprs, [given, found]) = (&system.exprs, &system.question.formulas[..]) else {
            unreachable!("two were read")
        };
        let known = [background(system), is_defined(exprs, given)];
        let claims = [is_defined(exprs, found), exprs.equal(given.truth, found.truth)];
        Ok(tools.judge(system, patience(tools)).follows(&known, &claims))
    });
    match ruling {
        Ok(Ruling::Undecided(why)) => Err(format!("`{found}` could not be confirmed: {why}")),
        Ok(ruling) => Ok(ruling == Ruling::Met),
        // It speaks of how something is encoded, for which the language has no words.
        Err(Error::Input { .. }) => Ok(false),
        Err(internal) => Err(internal.to_string()),
    }
}
