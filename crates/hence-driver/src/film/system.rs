//! The film of a path of a transition system.

use hence_formats::write;
use hence_logic::fol::{Expr, Op};
use hence_logic::{Formula, Prefix};
use hence_model::system::{Claim, FailureKind, Replayer, State, Step, Variable};

use super::formulas::{Watch, operand, unfolded};
use super::{Camera, Film, MOST_FILMED_MOVES};
use crate::Property;
use crate::story::{Binding, SystemView, is_shown};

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
        let errors = property.map(|it| self.errors(it)).unwrap_or_default();
        for index in 0..=steps.len() {
            let state = states.next().expect("each step has one");
            let is_told = index > 0 && self.told(&steps[index - 1..index]) == 1;
            frame += usize::from(is_told);
            if index == 0 || is_told && is_shown(length, stem, frame - 1, MOST_FILMED_MOVES) {
                let mut snapshot = self.snapshot(&state);
                let coming = steps.get(index).zip(states.peek());
                snapshot.globals.extend(coming.into_iter().flat_map(|it| self.inputs(it.0, it.1)));
                camera.shoot(frame, snapshot);
            }
            let (Some(watch), unknown) = (&mut watch, system.no_state()) else { continue };
            let next = states.peek().unwrap_or(&unknown);
            let mut truth = |atom| {
                replayer.truth(atom, &state, next).or_else(|| system.valuation(&state).truth(atom))
            };
            let is_defined = errors.iter().all(|&it| truth(it) == Some(false));
            watch.observe(frame, |&atom| truth(atom).filter(|_| is_defined));
        }
        let text = |&atom: &Expr, is_operand| {
            operand(write::show(system, self.recorded(atom).unwrap_or(atom)), is_operand)
        };
        camera.finish(watch.map(|it| it.finish(exact, text)).unwrap_or_default())
    }

    /// The choices of a step, in a system that is more like a circuit than a program.
    fn inputs(self, step: &Step, after: &State) -> Vec<Binding<'a>> {
        let system = self.system;
        let mut choices = self.choices(&system.transitions[step.command].command, step, after);
        choices.retain(|_| system.processes.is_empty() && system.timing.is_none());
        choices.iter_mut().for_each(|it| it.name += " (input)");
        choices
    }

    /// The condition on the coming step that `atom` stands for.
    fn recorded(self, atom: Expr) -> Option<Expr> {
        let mut assignments = self.system.transitions.first()?.command.assignments.iter();
        let stands_for = |it: &Variable| it.is_record && it.next == atom;
        assignments.find(|it| stands_for(self.system.variable(it.0))).map(|it| it.1)
    }

    /// The conditions under which an invariant has no value.
    fn errors(self, property: &Property) -> Vec<Expr> {
        let Some(Claim::Safe(failures)) = self.system.goals.get(property.index).map(|it| &it.claim)
        else {
            return Vec::new();
        };
        let own = failures
            .iter()
            .filter(|it| it.kind == FailureKind::Fault && it.command.choices.is_empty());
        own.map(|it| it.command.guard).collect()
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
