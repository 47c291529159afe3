//! From a formula to a transition-based generalised Büchi automaton.
//!
//! A state is a set of obligations and a *memory*. Each past formula looks one step back at one
//! formula: `Y a` at `a`, and `a S b` at itself. The memory holds the past formulas for which that
//! look succeeds, so a step that puts one there takes on the expansion of what it will look at.
//! Where that depends on the future it is a guess. A guess of "false" needs no check, since in
//! negation normal form it can only make obligations harder to meet.

use rustc_hash::FxHashMap;

use crate::FxIndexSet;
use crate::budget::Abandoned;
use crate::expansion::{Expander, Term};
use crate::graph::{Graph, Transition, Vertex};
use crate::nnf::{Formulas, Id, Node};
use crate::obligation::Obligations;
use crate::set::{EMPTY, Set, Sets};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    obligations: Set,
    memory: Set,
}

pub fn tableau<'a>(
    formula: Id,
    formulas: &mut Formulas<'a>,
    sets: &mut Sets<'a>,
) -> Result<Graph, Abandoned> {
    let budget = formulas.budget;
    let expander = Expander::new(Obligations::new(formulas, sets));
    let mut tableau = Tableau { expander, past: FxHashMap::default() };
    let mut states = FxIndexSet::from_iter([tableau.initial(formula)]);
    let mut vertices = Vec::new();
    while let Some(&State { obligations, memory }) = states.get_index(vertices.len()) {
        let obligations = tableau.expander.obligations.sets[obligations].to_vec();
        let mut transitions = Vec::new();
        for &term in tableau.expander.expand_all(&obligations, memory)?.iter() {
            for (Term { next, promises, guard }, memory) in tableau.remember(term, memory)? {
                let target = states.insert_full(State { obligations: next, memory }).0;
                transitions.push(Transition { target, promises, guard });
            }
        }
        budget.charge_entry::<(State, Vertex)>();
        budget.charge::<Transition>(transitions.len());
        budget.poll()?;
        vertices.push(Vertex { accepting: true, transitions });
    }
    Ok(Graph { vertices })
}

struct Tableau<'t, 'a> {
    expander: Expander<'t, 'a>,
    past: FxHashMap<Id, Set>,
}

impl Tableau<'_, '_> {
    fn initial(&mut self, formula: Id) -> State {
        let past = self.past_within(&[formula]);
        let obligations = &mut self.expander.obligations;
        let weak = past.into_iter().filter(|&a| {
            matches!(obligations.formulas.node(a), Node::WeakPreviously(_) | Node::Trigger(_))
        });
        let memory = obligations.sets.intern(weak.collect());
        State { obligations: obligations.of(formula), memory }
    }

    /// Splits `term` by the next memory. That covers only what the obligations of `term` can still
    /// ask about, which includes all that a guess can add.
    fn remember(&mut self, term: Term, memory: Set) -> Result<Vec<(Term, Set)>, Abandoned> {
        let budget = self.expander.obligations.formulas.budget;
        let next = self.expander.obligations.sets[term.next].to_vec();
        let mut cases = vec![(term, Vec::new())];
        for past in self.past_within(&next) {
            let looked_at = match *self.expander.obligations.formulas.node(past) {
                Node::Previously(a) | Node::WeakPreviously(a) => a,
                _ => past,
            };
            let ways = self.expander.expand(looked_at, memory)?;
            let certain = ways.iter().filter(|way| way.next == EMPTY).map(|way| way.guard);
            let doubt = Term::now(!self.expander.obligations.formulas.guards.any(certain));
            let mut outcomes = Vec::new();
            for (term, held) in std::mem::take(&mut cases) {
                budget.charge_steps(ways.len() + 1);
                budget.poll()?;
                for (&way, holds) in ways.iter().map(|way| (way, true)).chain([(&doubt, false)]) {
                    outcomes.extend(self.expander.conjoin(term, way).map(|term| (term, holds)));
                }
                let copies = outcomes.len().saturating_sub(1);
                budget.charge::<(Term, Vec<Id>)>(copies);
                budget.charge::<Id>(copies * held.len());
                let helds = std::iter::repeat_n(held, outcomes.len());
                for ((term, holds), mut held) in outcomes.drain(..).zip(helds) {
                    held.extend(holds.then_some(past));
                    cases.push((term, held));
                }
            }
        }
        let sets = &mut self.expander.obligations.sets;
        Ok(cases.into_iter().map(|(term, held)| (term, sets.intern(held))).collect())
    }

    /// The past formulas among `formulas` and their subformulas, in order.
    fn past_within(&mut self, formulas: &[Id]) -> Vec<Id> {
        let mut all = Vec::new();
        for &formula in formulas {
            let past = self.past_of(formula);
            all.extend(&self.expander.obligations.sets[past]);
        }
        all.sort();
        all.dedup();
        all
    }

    fn past_of(&mut self, formula: Id) -> Set {
        let formulas = &self.expander.obligations.formulas;
        if !formulas.class(formula).has_past {
            return EMPTY;
        }
        if let Some(&known) = self.past.get(&formula) {
            return known;
        }
        let node = formulas.node(formula).clone();
        let mut members = self.past_within(node.operands());
        members.extend(node.is_past().then_some(formula));
        let past = self.expander.obligations.sets.intern(members);
        self.past.insert(formula, past);
        past
    }
}
