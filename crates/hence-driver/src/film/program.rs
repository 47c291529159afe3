//! The film of a trace of a program.

use hence_logic::{Formula, Node, Prefix, Term};
use hence_model::{Interpreter, Requirement, Trace};

use super::formulas::{Watch, operand, unfolded};
use super::{Camera, Film, MOST_FILMED_MOVES};
use crate::Property;
use crate::graph::spell;
use crate::model::ProgramView;
use crate::story::{Narrator, full_snapshot, is_shown};

impl<'a> ProgramView<'a> {
    pub(crate) fn film(self, trace: &Trace, property: Option<&Property>) -> Film<'a> {
        let (mut camera, mut narrator) = (Camera::default(), Narrator::new(self));
        let (interpreter, length) = (Interpreter::new(self.program), trace.moves.len());
        let mut watch = property.and_then(|it| self.formula(it)).map(|it| Watch::new(&it));
        let mut loop_start = None;
        for frame in 0..=length {
            if let Some(index) = frame.checked_sub(1) {
                narrator.play(trace.moves[index], false);
            }
            let state = &narrator.state;
            if frame == 0 || is_shown(length, trace.loop_start, frame - 1, MOST_FILMED_MOVES) {
                camera.shoot(frame, full_snapshot(self, state));
            }
            // A formula sees only the states between steps.
            let Some(watch) = watch.as_mut().filter(|_| state.control.is_none()) else { continue };
            let halted = frame == length && interpreter.is_halted(state);
            if trace.loop_start == Some(frame) || halted {
                loop_start = Some(watch.length());
            }
            // A run that has ended repeats its last state.
            for _ in 0..=usize::from(halted) {
                watch.observe(frame, |&atom| interpreter.holds(state, halted, atom).ok());
            }
        }
        let text = |&atom: &Term, is_operand| {
            operand(spell(self.program, &Formula::Atom(atom)), is_operand)
        };
        camera.finish(watch.map(|it| it.finish(loop_start, text)).unwrap_or_default())
    }

    fn formula(self, property: &Property) -> Option<Formula<Term>> {
        let Requirement::Temporal(formula) = &self.program.properties[property.index].requirement
        else {
            return None;
        };
        let atoms = |parts: &[Term]| parts.iter().copied().map(Formula::Atom).collect();
        let node = |term| self.program.terms.node(term);
        Some(unfolded(formula, &|&term| match node(term) {
            Node::And(parts) => Some(Formula::And(atoms(parts))),
            Node::Or(parts) => Some(Formula::Or(atoms(parts))),
            &Node::Not(inner) if matches!(node(inner), Node::And(_) | Node::Or(_)) => {
                Some(Formula::prefix(Prefix::Not, Formula::Atom(inner)))
            }
            _ => None,
        }))
    }
}
