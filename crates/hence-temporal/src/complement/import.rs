//! From the user's automaton to a graph.

use std::hash::Hash;

use hence_logic::{Buchi, Formula, Infix, Prefix};

use crate::FxIndexSet;
use crate::budget::{Abandoned, Budget};
use crate::graph::{Graph, Transition, Vertex};
use crate::guard::{Guard, Guards};
use crate::nnf::Id;
use crate::set::Sets;

/// Returns a graph with the language of `automaton`, and its atoms as the guards number them.
/// Each acceptance set stands in for a formula, which the edges outside the set promise.
pub fn import<'f, A: Eq + Hash>(
    automaton: &'f Buchi<A>,
    guards: &mut Guards<'_>,
    sets: &mut Sets<'_>,
    budget: &Budget<'_>,
) -> Result<(Graph, FxIndexSet<&'f A>), Abandoned> {
    let mut reader = GuardReader { guards, budget, atoms: FxIndexSet::default() };
    // Vertex 0 does what any initial state does, so it can take the place of a lone one.
    let vertex_of = |state| if automaton.initial == [state] { 0 } else { state + 1 };
    let mut vertices = vec![Vertex { accepting: true, transitions: Vec::new() }];
    for edges in &automaton.states {
        let mut vertex = Vertex { accepting: true, transitions: Vec::new() };
        for edge in edges {
            let missed = (0..automaton.sets).filter(|set| !edge.sets.contains(set));
            let promises = sets.intern(missed.map(Id::new).collect());
            let guard = reader.guard(&edge.guard)?;
            vertex.transitions.push(Transition { target: edge.target, promises, guard });
        }
        vertex.redirect(vertex_of, reader.guards);
        vertices.push(vertex);
    }
    let initial = FxIndexSet::from_iter(&automaton.initial);
    let first_steps = initial.into_iter().flat_map(|state| &vertices[state + 1].transitions);
    vertices[0].transitions = first_steps.copied().collect();
    Ok((Graph { vertices }, reader.atoms))
}

struct GuardReader<'r, 'g, 'b, 'f, A> {
    guards: &'r mut Guards<'g>,
    budget: &'r Budget<'b>,
    atoms: FxIndexSet<&'f A>,
}

impl<'f, A: Eq + Hash> GuardReader<'_, '_, '_, 'f, A> {
    fn guard(&mut self, formula: &'f Formula<A>) -> Result<Guard, Abandoned> {
        self.budget.poll()?;
        let parts = formula.operands().iter().map(|part| self.guard(part));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        let guards = &mut *self.guards;
        Ok(match (formula, &parts[..]) {
            (Formula::Constant(value), _) => Guard::FALSE.negated_if(*value),
            (Formula::Atom(atom), _) => guards.atom(self.atoms.insert_full(atom).0),
            (Formula::And(_), _) => guards.all(parts.iter().copied()),
            (Formula::Or(_), _) => guards.any(parts.iter().copied()),
            (Formula::Prefix(Prefix::Not, _), &[a]) => !a,
            (Formula::Infix(Infix::Implies, _), &[a, b]) => !guards.and(a, !b),
            (Formula::Infix(Infix::Iff, _), &[a, b]) => {
                let (forth, back) = (!guards.and(a, !b), !guards.and(b, !a));
                guards.and(forth, back)
            }
            _ => unreachable!("a guard is not temporal"),
        })
    }
}
