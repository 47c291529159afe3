//! The conditions that are not met, in the user's terms.

use hence_audit::proof::{Clue, Condition, Context};
use hence_deduce::{Attempt, Explanation, Standing, Tools};
use hence_formats::write;
use hence_logic::Sources;
use hence_logic::fol::{Expr, Value};
use serde::Serialize;

use super::Deduction;
use crate::story::SystemView;

const MOST_FAILURES: usize = 3;

#[derive(Debug, Default, Serialize)]
pub struct Failure {
    pub condition: String,
    /// What it asks.
    pub says: String,
    pub node: Option<String>,
    pub step: Option<String>,
    /// The file and the line of the step, or else of the node or the proof.
    pub at: Option<String>,
    /// Why it is undecided. With none, it is broken.
    pub doubt: Option<String>,
    /// Which conjuncts are false in the last state, and what else is wrong.
    pub findings: Vec<String>,
    /// One, or those before and after the step. They need not be reachable.
    pub states: Vec<Vec<Binding>>,
    /// Parameters, indices and choices.
    pub with: Vec<Binding>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Binding {
    pub name: String,
    pub value: String,
}

pub(super) fn describe(
    attempt: &Attempt,
    sources: &Sources,
    tools: Tools,
    deduction: &mut Deduction,
) {
    let unmet = attempt.unmet().into_iter().take(MOST_FAILURES);
    deduction.failures = unmet.map(|it| failure(attempt, it.0, it.1, sources, tools)).collect();
    (deduction.weakest_preconditions, deduction.strengthen) =
        offer(attempt, tools).unwrap_or_default();
}

/// Weakest preconditions, and in how many rounds `strengthen` adds enough of them.
pub(super) fn offer(attempt: &Attempt, tools: Tools) -> Option<(Vec<String>, Option<usize>)> {
    let offer = hence_deduce::offer(attempt, tools)?;
    Some((offer.conjuncts.iter().map(|&it| show(&attempt.context, it)).collect(), offer.rounds))
}

pub(super) fn failure(
    Attempt { context, proof, .. }: &Attempt,
    condition: &Condition,
    standing: &Standing,
    sources: &Sources,
    tools: Tools,
) -> Failure {
    let node = condition.node.map(|at| &proof.nodes[at]);
    let step = condition.transition.map(|at| &context.system.transitions[at]);
    let span = step.and_then(|it| it.span).or(node.and_then(|it| it.span)).or(proof.span);
    let mut failure = Failure {
        condition: condition.name.clone(),
        says: condition.says.clone(),
        node: node.map(|it| it.name.clone()),
        step: step.map(|it| it.name.clone()),
        at: span.map(|it| sources.position(it)).map(|it| format!("{}:{}", it.file, it.line)),
        ..Failure::default()
    };
    if let Standing::Undecided(why) = standing {
        failure.doubt = Some(why.clone());
    } else if let Some(Explanation { states, others, clues }) =
        hence_deduce::explain(context, condition, tools)
    {
        failure.states = states.iter().map(|state| by_element(context, sources, state)).collect();
        // The index of a step often has the name and the value of a variable of the property.
        for binding in bindings(context, &others) {
            failure.with.extend((!failure.with.contains(&binding)).then_some(binding));
        }
        for finding in clues.iter().map(|clue| finding(context, clue)) {
            failure.findings.extend((!failure.findings.contains(&finding)).then_some(finding));
        }
    }
    failure
}

fn finding(context: &Context, Clue { about, conjunct, .. }: &Clue) -> String {
    conjunct.map_or(about.clone(), |it| format!("{about} needs `{}`", show(context, it)))
}

fn bindings(context: &Context, values: &[(Expr, Value)]) -> Vec<Binding> {
    let binding = |(symbol, value): &(Expr, Value)| Binding {
        name: show(context, *symbol),
        value: write::show_value(&context.system, *symbol, value),
    };
    values.iter().map(binding).collect()
}

/// The same for a state. Of a map over an open range it has the elements in that range, and not what the solver says of the rest.
fn by_element(context: &Context, sources: &Sources, values: &[(Expr, Value)]) -> Vec<Binding> {
    let (system, view) = (&context.system, SystemView { system: &context.system, sources });
    let value_of = |symbol| values.iter().find(|it| it.0 == symbol).map(|it| it.1.clone());
    let state = system.variables.iter().map(|it| value_of(it.symbol)).collect();
    let expand = |pair: &(Expr, Value)| {
        let place = system.variables.iter().position(|it| it.symbol == pair.0);
        let Some((ty, elements)) = place.and_then(|at| view.elements(at, &state)) else {
            return bindings(context, std::slice::from_ref(pair));
        };
        let element = |(keys, value): (Vec<i64>, Option<Value>)| {
            let value = value?;
            let location = value
                .as_number()
                .and_then(|it| ty.locations.get(usize::try_from(it.numerator()).ok()?));
            let value = location
                .map_or_else(|| write::show_value(system, pair.0, &value), |it| it.name.clone());
            Some(Binding { name: ty.element_name(&show(context, pair.0), &keys), value })
        };
        elements.into_iter().filter_map(element).collect()
    };
    values.iter().flat_map(expand).collect()
}

fn show(context: &Context, term: Expr) -> String {
    write::show_with_history(&context.system, context.remembered(), term)
}
