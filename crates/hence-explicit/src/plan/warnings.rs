//! Signs that a property holds for a poor reason.

use std::collections::{BTreeSet, HashSet};

use hence_compile::Events;
use hence_logic::{Diagnostic, Formula, Prefix, Term};
use hence_model::{
    Action, Budget, Edge, LocationId, Outcome, Premise, Program, Statement, Template, TemplateId,
};
use rustc_hash::FxHashSet;

use super::portfolio::{Portfolio, Stage};
use super::refutation::Refutation;
use super::specification::Specification;
use crate::search::Report;

const MOST_UNREACHABLE: usize = 5;

/// What a search that found no violation has to add.
pub fn of_search(report: &mut Report, portfolio: &Portfolio) -> Vec<Diagnostic> {
    let mut warnings = Vec::from_iter(
        report.fault.as_ref().and_then(|moves| portfolio.replay.fault_warning(moves)),
    );
    if report.events.contains(Events::DIVERGED) {
        let warning = Diagnostic::unlocated("an atomic sequence or a `d_step` can loop for ever");
        warnings.push(
            warning.with_help("that is no deadlock, although no other process moves meanwhile"),
        );
    }
    warnings
        .extend(report.taken.take().iter().flat_map(|taken| unreachable(portfolio.program, taken)));
    warnings
}

/// A warning if no fair run satisfies the premise, and that can be shown with this effort.
pub fn vacuity(
    premise: &Premise,
    portfolio: &mut Portfolio,
    effort: u64,
    budget: &Budget,
) -> Option<Diagnostic> {
    let never = Formula::prefix(Prefix::Not, premise.formula.clone());
    let mut refutation = Refutation::new(Specification::Formula(&never));
    let mut outcomes = [Stage::Glance, Stage::Check(effort)]
        .into_iter()
        .map(|stage| refutation.run(portfolio, stage, budget).outcome(0));
    let Some(Outcome::Exhausted) = outcomes.find(|outcome| !matches!(outcome, Outcome::Unknown(_)))
    else {
        return None;
    };
    let mut is_liveness = false;
    premise
        .formula
        .visit(&mut |part| is_liveness |= matches!(part, Formula::Prefix(Prefix::Always, _)));
    let message = if is_liveness {
        "no fair run at all meets this assumption"
    } else {
        "this premise is never true"
    };
    Some(
        Diagnostic::at(premise.span, message)
            .with_help("so the property says nothing about what follows from it"),
    )
}

/// Warnings for the statements at which the unreachable parts of a program begin, given all the
/// edges that can be taken.
fn unreachable(
    program: &Program,
    taken: &FxHashSet<(TemplateId, LocationId, usize)>,
) -> Vec<Diagnostic> {
    let place = |edge: &Edge| (edge.span.file, edge.span.start);
    let edge = |&(template, location, index): &(TemplateId, LocationId, usize)| {
        &program.template(template).location(location).edges[index]
    };
    // A statement in a macro or an inline is of use if any of its copies is.
    let mut known: HashSet<_> = taken.iter().map(|it| place(edge(it))).collect();
    let mut reached: BTreeSet<(TemplateId, LocationId)> =
        taken.iter().map(|it| (it.0, edge(it).target)).collect();
    let spawned = taken.iter().filter_map(|it| {
        if let Action::Spawn(spawn) = &edge(it).action { Some(spawn) } else { None }
    });
    let started = spawned.chain(&program.initial).map(|spawn| spawn.template);
    reached.extend(started.map(|id| (id, program.template(id).start)));

    let mut warnings = Vec::new();
    for (template, location) in reached {
        let template: &Template = program.template(template);
        for edge in &template.location(location).edges {
            if !is_meant_to_be_dead(template, edge) && known.insert(place(edge)) {
                warnings.push(Diagnostic::at(
                    edge.span,
                    format!("no process ever executes this statement of `{}`", template.name),
                ));
            }
        }
    }
    let more = warnings.len().saturating_sub(MOST_UNREACHABLE);
    warnings.truncate(MOST_UNREACHABLE);
    if let Some(last) = warnings.last_mut().filter(|_| more > 0) {
        last.help = Some(format!("the same goes for {more} more"));
    }
    warnings
}

/// `false`, a way into `assert(false)`, and the end of a process that waits for younger ones.
fn is_meant_to_be_dead(template: &Template, edge: &Edge) -> bool {
    let refutes = |edge: &Edge| {
        edge.body.iter().any(|statement| matches!(statement, Statement::Assert(Term::FALSE)))
    };
    let sequels =
        std::iter::successors(Some(edge), |edge| match &template.location(edge.target).edges[..] {
            [only] => Some(only),
            _ => None,
        });
    edge.guard == Term::FALSE || matches!(edge.action, Action::Exit) || sequels.take(4).any(refutes)
}
