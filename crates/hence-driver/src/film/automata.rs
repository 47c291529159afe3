//! The film of a run of timed automata. A delay at its end has a frame of its own.

use hence_logic::{Formula, Prefix};
use hence_model::automata::{Atom, Claim, End, Predicate, Query, Replay, Rules, Run};

use super::formulas::{Watch, operand};
use super::{Camera, Film, MOST_FILMED_MOVES};
use crate::Property;
use crate::story::{AutomataView, is_shown};

/// A condition on one state, with its text.
type Named = (String, Predicate);

impl<'a> AutomataView<'a> {
    pub(crate) fn film(self, run: &Run, property: Option<&Property>) -> Film<'a> {
        let (rules, mut camera) = (Rules::new(self.automata), Camera::default());
        let mut replay = Replay::start(&rules, &run.start).expect("the run is one of the automata");
        let mut watch = property
            .and_then(|it| self.formula(&self.automata.queries[it.index]))
            .map(|it| Watch::new(&it));
        let (length, mut frame) = (run.steps.len(), 0);
        let stem = if let End::Loop(stem) = run.end { Some(stem) } else { None };
        let mut loop_start = None;
        for taken in 0..=length {
            let step = taken.checked_sub(1).map(|index| &run.steps[index]);
            step.into_iter()
                .for_each(|it| replay.step(it).expect("the run is one of the automata"));
            let has_frame = step.is_none_or(|it| !it.sides.is_empty() || taken == length);
            frame += usize::from(has_frame && taken > 0);
            if taken == 0 || has_frame && is_shown(length, stem, taken - 1, MOST_FILMED_MOVES) {
                camera.shoot(frame, self.snapshot(&replay));
            }
            let Some(watch) = &mut watch else { continue };
            let rests = taken == length && matches!(run.end, End::Rest);
            if stem == Some(taken) || rests {
                loop_start = Some(watch.length());
            }
            for _ in 0..if rests { 2 } else { usize::from(has_frame || stem == Some(taken)) } {
                watch.observe(frame, |(_, predicate)| {
                    let shape = replay.interpreter.shape(predicate).ok()?;
                    Some(replay.clocks.is_in(&shape))
                });
            }
        }
        let text = |(text, _): &Named, is_operand| operand(text.clone(), is_operand);
        camera.finish(watch.map(|it| it.finish(loop_start, text)).unwrap_or_default())
    }

    /// The reader merges, copies and negates conditions, and then their spans do not quote them. So a
    /// formula is taken apart only where none of that has happened, and no delay can change an atom.
    fn formula(self, query: &Query) -> Option<Formula<Named>> {
        let whole = |predicate: Predicate| {
            let stated =
                ["A[]", "E<>", "E[]"].iter().find_map(|it| query.description.strip_prefix(it));
            let predicate =
                if query.is_negated { Formula::prefix(Prefix::Not, predicate) } else { predicate };
            Some(Formula::Atom((stated.unwrap_or(&query.description).trim().into(), predicate)))
        };
        let formula = match &query.claim {
            Claim::Invariant(predicate) => return whole(predicate.clone()),
            Claim::Temporal(formula, _) if query.is_negated => {
                return whole(formula.operands().first()?.clone());
            }
            Claim::Temporal(formula, _) => formula,
            _ => return None,
        };
        let span = |atom: &Atom| match atom {
            Atom::Condition(condition) if !atom.is_timed() => Some(condition.span),
            _ => None,
        };
        let spans = formula.atoms().into_iter().map(span).collect::<Option<Vec<_>>>()?;
        let named = |atom: &Atom| {
            Formula::Atom((
                span(atom).map(|it| self.quote(it)).unwrap_or_default(),
                Formula::Atom(atom.clone()),
            ))
        };
        spans.is_sorted_by(|a, b| a.end <= b.start).then(|| formula.substitute(&named))
    }
}
