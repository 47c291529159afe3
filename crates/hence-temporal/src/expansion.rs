//! What a formula asks of the current letter and of the rest of the word (Couvreur, FM 1999).

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::budget::Abandoned;
use crate::guard::Guard;
use crate::nnf::{Id, Junction, Node};
use crate::obligation::Obligations;
use crate::set::{EMPTY, Set};

/// Longer expansions are not searched for terms that dominate one another.
const MAX_COMPARED: usize = 64;

/// One way to satisfy a formula.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    /// The obligations at the next position.
    pub next: Set,
    /// The untils whose goal is put off. A run may not put one off for ever.
    pub promises: Set,
    pub guard: Guard,
}

impl Term {
    pub fn now(guard: Guard) -> Self {
        Self { next: EMPTY, promises: EMPTY, guard }
    }
}

/// A disjunction of terms.
pub type Expansion = Rc<[Term]>;

pub struct Expander<'t, 'a> {
    pub obligations: Obligations<'t, 'a>,
    known: FxHashMap<(Id, Set), Expansion>,
}

impl<'t, 'a> Expander<'t, 'a> {
    pub fn new(obligations: Obligations<'t, 'a>) -> Self {
        Self { obligations, known: FxHashMap::default() }
    }

    /// `memory` holds the past formulas whose look one step back succeeds: see [`crate::tableau`].
    pub fn expand(&mut self, formula: Id, memory: Set) -> Result<Expansion, Abandoned> {
        let formulas = &self.obligations.formulas;
        let memory = if formulas.class(formula).has_past { memory } else { EMPTY };
        if let Some(known) = self.known.get(&(formula, memory)) {
            return Ok(known.clone());
        }
        formulas.budget.charge_entry::<[(Id, Set, Expansion); 2]>();
        formulas.budget.poll()?;
        let remembered = self.obligations.sets.contains(memory, formula);
        let expansion = match formulas.node(formula).clone() {
            Node::Now(guard) => self.simplify(vec![Term::now(guard)]),
            Node::Junction(Junction::And, parts) => self.expand_all(&parts, memory)?,
            Node::Junction(Junction::Or, parts) => self.expand_any(&parts, memory)?,
            Node::Next(a) => Rc::new([self.defer(a, EMPTY)]),
            Node::Until([a, b]) => {
                let promise = self.obligations.sets.intern(vec![formula]);
                let later = self.defer(formula, promise);
                let (a, b) = (self.expand(a, memory)?, self.expand(b, memory)?);
                let waiting = self.product(&a, &[later])?;
                self.simplify([&b[..], &waiting].concat())
            }
            Node::Release([a, b]) => {
                let later = self.defer(formula, EMPTY);
                let (a, b) = (self.expand(a, memory)?, self.expand(b, memory)?);
                let released_or_later = self.simplify([&a[..], &[later]].concat());
                self.product(&b, &released_or_later)?
            }
            Node::Previously(_) | Node::WeakPreviously(_) => {
                self.simplify(vec![Term::now(Guard::FALSE.negated_if(remembered))])
            }
            Node::Since(pair) if remembered => self.expand_any(&pair, memory)?,
            Node::Trigger(pair) if !remembered => self.expand_all(&pair, memory)?,
            Node::Since([_, b]) | Node::Trigger([_, b]) => self.expand(b, memory)?,
        };
        self.known.insert((formula, memory), expansion.clone());
        Ok(expansion)
    }

    /// By halves, so that few of the intermediate sets are large.
    pub fn expand_all(&mut self, parts: &[Id], memory: Set) -> Result<Expansion, Abandoned> {
        match parts {
            [] => Ok(Rc::new([Term::now(Guard::TRUE)])),
            [only] => self.expand(*only, memory),
            _ => {
                let (left, right) = parts.split_at(parts.len() / 2);
                let (left, right) =
                    (self.expand_all(left, memory)?, self.expand_all(right, memory)?);
                self.product(&left, &right)
            }
        }
    }

    fn expand_any(&mut self, parts: &[Id], memory: Set) -> Result<Expansion, Abandoned> {
        let mut terms = Vec::new();
        for &part in parts {
            terms.extend_from_slice(&self.expand(part, memory)?);
        }
        Ok(self.simplify(terms))
    }

    fn defer(&mut self, formula: Id, promises: Set) -> Term {
        Term { next: self.obligations.of(formula), promises, guard: Guard::TRUE }
    }

    fn product(&mut self, left: &[Term], right: &[Term]) -> Result<Expansion, Abandoned> {
        let budget = self.obligations.formulas.budget;
        budget.charge::<Term>(left.len() * right.len());
        let mut terms = Vec::new();
        for &a in left {
            for &b in right {
                budget.poll()?;
                terms.extend(self.conjoin(a, b));
            }
        }
        Ok(self.simplify(terms))
    }

    pub fn conjoin(&mut self, a: Term, b: Term) -> Option<Term> {
        let guard = self.obligations.formulas.guards.and(a.guard, b.guard);
        (guard != Guard::FALSE).then(|| Term {
            next: self.obligations.both(a.next, b.next),
            promises: self.obligations.sets.union(a.promises, b.promises),
            guard,
        })
    }

    fn simplify(&mut self, mut terms: Vec<Term>) -> Expansion {
        self.obligations.formulas.budget.charge::<Term>(terms.len());
        terms.sort_unstable();
        let guards = &mut self.obligations.formulas.guards;
        let mut terms: Vec<_> = terms
            .chunk_by(|a, b| (a.next, a.promises) == (b.next, b.promises))
            .map(|alike| Term {
                guard: guards.any(alike.iter().map(|term| term.guard)),
                ..alike[0]
            })
            .collect();
        if terms.len() <= MAX_COMPARED {
            self.prefer_dominant(&mut terms);
        }
        terms.retain(|term| term.guard != Guard::FALSE);
        terms.into()
    }

    /// Takes a letter from a term if another term allows it and asks no more of the future (Gastin
    /// and Oddoux, CAV 2001). Most of the determinism of the automaton comes from here.
    fn prefer_dominant(&mut self, terms: &mut [Term]) {
        let obligations = &mut self.obligations;
        obligations.formulas.budget.charge_steps(terms.len() * terms.len());
        for at in 0..terms.len() {
            for other in (0..terms.len()).filter(|&other| other != at) {
                let (term, rival) = (terms[at], terms[other]);
                if obligations.sets.is_subset(rival.promises, term.promises)
                    && obligations.entails(term.next, rival.next)
                {
                    terms[at].guard = obligations.formulas.guards.narrow(term.guard, rival.guard);
                }
            }
        }
    }
}
