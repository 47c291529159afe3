//! Sequents, scripts, and the verdicts of `hence prove`.

use hence_driver::prover::{Goal, Standing, Validity};
use hence_model::system::script::Place;

use super::text::{count, visible};
use super::{ACCENT, BAD, FAINT, GOOD, OPEN};

pub const COMMANDS: &str = "\
A command works on the first goal. F is one of its formulas, such as h1 or c2.
  split [F]                      one goal for each case of F
  instantiate [F] with t, ..     adds an instance of F
  skolemise [F] [as k, ..]       gives names to quantified values
  cut p                          first prove p, then use it
  induct x                       on an integer, a sequence or data
  rewrite F [backwards]          uses an equation in the other formulas
  expand f                       unfolds a recursive function once
  hide F, ..                     drops formulas
  decide [all] [by PROVER]       asks the solver, or cvc5, eprover or mona
  undo, goals, script, quit
";

pub fn first_goal(goals: &[Goal]) -> String {
    goals.first().map_or("no goal is left\n".into(), |first| goal(first, 1, goals.len()))
}

pub fn all_goals(goals: &[Goal]) -> String {
    (1..).zip(goals).map(|(number, each)| goal(each, number, goals.len())).collect()
}

fn goal(goal: &Goal, number: usize, total: usize) -> String {
    let side = |is_left: bool| -> String {
        let formulas =
            goal.formulas.iter().filter(|it| matches!(it.0, Place::Hypothesis(_)) == is_left);
        let line = |(place, text): &(Place, String)| {
            format!("  {ACCENT}{:<3}{ACCENT:#} {}\n", place.to_string(), visible(text))
        };
        formulas.map(line).collect()
    };
    format!("goal {number} of {total}\n{}  {FAINT}|-------{FAINT:#}\n{}", side(true), side(false))
}

pub fn script(lines: &[String]) -> String {
    let body: String = lines.iter().map(|line| format!("  {}\n", visible(line))).collect();
    format!("the script has {}\n{body}", count(lines.len() as u64, "line"))
}

pub fn validity(validity: &Validity) -> String {
    let mut lines = vec![match validity.verdict {
        Standing::Valid => format!("{GOOD}valid{GOOD:#}"),
        Standing::Invalid => format!("{BAD}invalid{BAD:#}"),
        Standing::Unknown => format!("{OPEN}unknown{OPEN:#}"),
    }];
    let mut details = Vec::from_iter(validity.reason.clone());
    if validity.verdict == Standing::Valid && !validity.undeclared.is_empty() {
        details.push(format!("for all {}", validity.undeclared.join(", ")));
    }
    details.extend(validity.trusts.iter().map(|prover| format!("it trusts {prover}")));
    if let Some(model) = &validity.counter_model {
        details.extend(model.error.iter().map(|error| format!("it has a run-time error: {error}")));
        details.extend((!model.values.is_empty()).then(|| "counter-model:".into()));
        details.extend(model.values.iter().map(|it| format!("  {} = {}", it.name, it.value)));
    }
    lines.extend(details.iter().map(|line| format!("  {}", visible(line))));
    lines.join("\n") + "\n"
}
