//! The film of a path of a transition system.

use hence_formats::write;
use hence_logic::fol::{Expr, Op};
use hence_logic::{Formula, Prefix};
use hence_model::system::{Claim, FailureKind, Replayer, State, Step};

use super::formulas::{Watch, operand, unfolded};
use super::{Camera, Film, MOST_FILMED_MOVES};
use crate::Property;
use crate::story::{SystemView, is_shown};

impl<'a> SystemView<'a> {
    /// There is one more of the `states` than of the `steps`. After `stem` steps there is a loop, and after
    /// `exact` one that comes back to the very same state.
    pub(crate) fn film(
        self,
        states: impl Iterator<Item = State>,
        steps: &[Step],
        [stem, exact]: [Option<usize>; 2],
        property: Option<&Property>,
    ) -> Film<'a> {
        let (system, mut camera) = (self.system, Camera::default());
        let (length, stem) = (self.told(steps), stem.map(|it| self.told(&steps[..it])));
        let mut watch = property.and_then(|it| self.formula(it)).map(|it| Watch::new(&it));
        let (mut replayer, mut states, mut frame) = (Replayer::new(system), states.peekable(), 0);
        for index in 0..=steps.len() {
            let state = states.next().expect("each step has one");
            let is_told = index > 0 && self.told(&steps[index - 1..index]) == 1;
            frame += usize::from(is_told);
            if index == 0 || is_told && is_shown(length, stem, frame - 1, MOST_FILMED_MOVES) {
                camera.shoot(frame, self.snapshot(&state));
            }
            let (Some(watch), unknown) = (&mut watch, system.no_state()) else { continue };
            let next = states.peek().unwrap_or(&unknown);
            watch.observe(frame, |&atom| {
                replayer.truth(atom, &state, next).or_else(|| system.valuation(&state).truth(atom))
            });
        }
        let text = |&atom: &Expr, is_operand| operand(write::show(system, atom), is_operand);
        camera.finish(watch.map(|it| it.finish(exact, text)).unwrap_or_default())
    }

    fn formula(self, property: &Property) -> Option<Formula<Expr>> {
        let exprs = &self.system.exprs;
        let formula = match &self.system.goals.get(property.index)?.claim {
            // That of an extended claim speaks of monitors.
            Claim::Temporal(formula) if !property.is_reduced() => formula.clone(),
            Claim::Branching(formula) => formula.linear(),
            Claim::Safe(failures) => {
                let stated = failures.iter().filter(|it| {
                    it.kind == FailureKind::Condition && it.command.choices.is_empty()
                });
                let bad = stated.map(|it| it.command.guard).reduce(|a, b| exprs.or([a, b]))?;
                Formula::Atom(exprs.not(bad))
            }
            _ => return None,
        };
        let atoms = |term| exprs.operands(term).iter().copied().map(Formula::Atom).collect();
        Some(unfolded(&formula, &|&term| match (exprs.op(term), exprs.operands(term)) {
            (Op::And, _) => Some(Formula::And(atoms(term))),
            (Op::Or, _) => Some(Formula::Or(atoms(term))),
            (Op::Not, &[inner]) if matches!(exprs.op(inner), Op::And | Op::Or) => {
                Some(Formula::prefix(Prefix::Not, Formula::Atom(inner)))
            }
            _ => None,
        }))
    }
}
