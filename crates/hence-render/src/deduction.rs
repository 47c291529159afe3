//! Written proofs.

use hence_driver::Property;
use hence_driver::deduction::{Binding, Deduction, Failure};

use super::summary::description;
use super::text::{count, listed, shown, visible};
use super::{ACCENT, FAINT, OPEN};

const MOST_FINDINGS: usize = 8;
const MOST_VALUES: usize = 40;

/// What stands above a proof that has not succeeded.
pub fn unproved(property: &Property) -> String {
    let (name, description) = (visible(&property.name), visible(&description(property)));
    format!("{OPEN}`{name}` is not proved{OPEN:#}\n  it requires: {description}\n")
}

pub fn deduction(deduction: &Deduction) -> String {
    let number =
        |standing| deduction.conditions.iter().filter(|it| it.standing == standing).count();
    let all = count(deduction.conditions.len() as u64, "condition");
    let mut lines = vec![format!("proof: by {}, with {all}", deduction.method)];
    for (standing, words) in
        [("cached", "from the cache"), ("broken", "broken"), ("undecided", "undecided")]
    {
        if number(standing) > 0 {
            lines[0] += &format!(", {} {words}", number(standing));
        }
    }
    lines.extend(deduction.failures.iter().flat_map(failure));
    if !deduction.weakest_preconditions.is_empty() {
        lines.push(
            "if it holds, so do these weakest preconditions, which the proof can add:".into(),
        );
        let conjuncts = deduction.weakest_preconditions.iter();
        lines.extend(
            conjuncts.take(MOST_FINDINGS).map(|it| format!("  {ACCENT}{};{ACCENT:#}", shown(it))),
        );
    }
    lines.extend(deduction.strengthen.map(|rounds| {
        format!("help: with `{{ strengthen {rounds}; }}` it adds enough of them by itself")
    }));
    for support in &deduction.rests_on {
        let standing =
            support.standing.as_ref().map(|it| format!(" {FAINT}({}){FAINT:#}", shown(it)));
        let (kind, name) = (support.kind, shown(&support.name));
        lines.push(format!("it rests on the {kind} `{name}`{}", standing.unwrap_or_default()));
    }
    lines.extend(deduction.trusts.iter().map(|prover| format!("it trusts {}", shown(prover))));
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

fn failure(failure: &Failure) -> Vec<String> {
    let place = failure
        .at
        .as_ref()
        .map(|it| format!(" {FAINT}({}){FAINT:#}", shown(it)))
        .unwrap_or_default();
    let standing = failure
        .doubt
        .as_ref()
        .map_or("is broken".into(), |it| format!("is undecided: {}", shown(it)));
    let mut lines = vec![
        format!("{OPEN}`{}` {standing}{OPEN:#}{place}", shown(&failure.condition)),
        format!("  to show: {}", shown(&failure.says)),
    ];
    if !failure.with.is_empty() {
        lines.push(format!("  with:    {}", values(failure.with.iter())));
    }
    match &failure.states[..] {
        [state] => lines.push(format!("  state:   {}", values(state.iter()))),
        [before, after] => {
            let changes = values(after.iter().filter(|it| !before.contains(it)));
            lines.push(format!("  before:  {}", values(before.iter())));
            lines.push(format!(
                "  after:   {}",
                if changes.is_empty() { "the same" } else { &changes }
            ));
        }
        _ => {}
    }
    lines.extend(
        failure.findings.iter().take(MOST_FINDINGS).map(|it| format!("  but {}", shown(it))),
    );
    lines
}

fn values<'a>(bindings: impl Iterator<Item = &'a Binding>) -> String {
    listed(
        bindings.map(|it| format!("{} = {}", shown(&it.name), shown(&it.value))),
        ", ",
        MOST_VALUES,
    )
}
