//! Constructors that simplify, with rules from Somenzi and Bloem (CAV 2000), Etessami and Holzmann
//! (CONCUR 2000) and Babiak, Křetínský, Řehák and Strejček (TACAS 2012).
//!
//! The rules are not self-dual. `G` is distributed over "and" while `F` is gathered over "or", so
//! that one state waits for many events; and suspendable formulas move outwards, where they can
//! be recognised as fairness.

use crate::guard::Guard;
use crate::nnf::Junction::{self, And, Or};
use crate::nnf::{Class, FALSE, Formulas, Id, Node, TRUE};

/// Wider junctions are not searched for operands that imply one another.
const MAX_ABSORBING: usize = 8;

impl Formulas<'_> {
    pub fn now(&mut self, guard: Guard) -> Id {
        let guard = self.guards.abbreviate(guard);
        self.intern(Node::Now(guard))
    }

    pub fn junction(&mut self, junction: Junction, parts: Vec<Id>) -> Id {
        let mut parts = self.flatten(junction, parts);
        if parts.len() > 1 {
            self.gather_temporal(junction, &mut parts);
            parts = self.flatten(junction, parts);
            self.gather_guards(junction, &mut parts);
            parts = self.flatten(junction, parts);
            self.absorb(junction, &mut parts);
        }
        match parts[..] {
            [] => junction.unit(),
            [only] => only,
            _ if parts.contains(&junction.dual().unit()) => junction.dual().unit(),
            _ => self.intern(Node::Junction(junction, parts)),
        }
    }

    fn flatten(&self, junction: Junction, parts: Vec<Id>) -> Vec<Id> {
        let mut flat: Vec<_> = parts.into_iter().flat_map(|a| self.parts(junction, a)).collect();
        flat.sort_unstable();
        flat.dedup();
        flat
    }

    fn gather_guards(&mut self, junction: Junction, parts: &mut Vec<Id>) {
        if let Some(guards) = take_several(parts, |a| self.as_guard(a)) {
            let guard = match junction {
                And => self.guards.all(guards.into_iter()),
                Or => self.guards.any(guards.into_iter()),
            };
            parts.push(self.now(guard));
        }
    }

    fn gather_temporal(&mut self, junction: Junction, parts: &mut Vec<Id>) {
        type Unwrap<'a> = fn(&Formulas<'a>, Id) -> Option<Id>;
        type Admit<'a> = fn(&Formulas<'a>, Id) -> bool;
        type Wrap<'a> = fn(&mut Formulas<'a>, Id) -> Id;
        let propositional: Admit = |this, a| this.as_guard(a).is_some();
        // Alternatives that stay apart need not remember each other's past.
        let future: Admit = |this, a| !this.class(a).has_past;
        let rules: &[(Unwrap, Admit, Wrap)] = match junction {
            And => &[
                (Self::under_always, propositional, Self::always),
                (Self::under_persistence, propositional, Self::persistence),
            ],
            Or => &[
                (Self::under_recurrence, propositional, Self::recurrence),
                (Self::under_eventually, future, Self::plain_eventually),
                (Self::under_next, future, Self::next),
            ],
        };
        for (unwrap, admit, wrap) in rules {
            if let Some(bodies) =
                take_several(parts, |a| unwrap(self, a).filter(|&body| admit(self, body)))
            {
                let body = self.junction(junction, bodies);
                parts.push(wrap(self, body));
            }
        }
    }

    fn absorb(&mut self, junction: Junction, parts: &mut Vec<Id>) {
        if parts.len() > MAX_ABSORBING {
            return;
        }
        for at in (0..parts.len()).rev() {
            let a = parts[at];
            let mut absorbs = |b| match junction {
                And => self.implies(b, a),
                Or => self.implies(a, b),
            };
            if parts.iter().any(|&b| b != a && absorbs(b)) {
                parts.remove(at);
            }
        }
    }

    pub fn next(&mut self, a: Id) -> Id {
        match *self.node(a) {
            _ if self.class(a).suspendable() => a,
            Node::Previously(b) | Node::WeakPreviously(b) => b,
            _ => self
                .extract(a, Class::suspendable, Self::next)
                .unwrap_or_else(|| self.intern(Node::Next(a))),
        }
    }

    pub fn until(&mut self, a: Id, b: Id) -> Id {
        match (self.node(a).clone(), self.node(b).clone()) {
            _ if a == TRUE => self.eventually(b),
            _ if b == FALSE || self.class(b).eventual => b,
            (Node::Until([_, goal]), _) if goal == b => a,
            (_, Node::Until([keep, _])) if keep == a => b,
            _ if self.implies(a, b) => b,
            _ => self.intern(Node::Until([a, b])),
        }
    }

    pub fn release(&mut self, a: Id, b: Id) -> Id {
        match (self.node(a).clone(), self.node(b).clone()) {
            _ if a == FALSE => self.always(b),
            _ if b == TRUE || self.class(b).universal => b,
            (Node::Release([_, keep]), _) if keep == b => a,
            (_, Node::Release([end, _])) if end == a => b,
            _ if self.implies(b, a) => b,
            _ => self.intern(Node::Release([a, b])),
        }
    }

    pub fn always(&mut self, a: Id) -> Id {
        self.rewrite_once(Node::Release([FALSE, a]), |this| match *this.node(a) {
            _ if this.class(a).universal => Some(a),
            Node::Junction(And, _) => Some(this.distribute(And, a, Self::always)),
            Node::Junction(Or, _) => this.extract(a, Class::suspendable, Self::always),
            Node::Next(b) => {
                let always = this.always(b);
                Some(this.next(always))
            }
            Node::Release([_, b]) => Some(this.always(b)),
            Node::Until([TRUE, b]) => match this.under_next(b) {
                Some(c) => Some(this.recurrence(c)),
                None => this.extract(b, Class::monotone, Self::recurrence),
            },
            _ => None,
        })
    }

    pub fn eventually(&mut self, a: Id) -> Id {
        self.rewrite_once(Node::Until([TRUE, a]), |this| match *this.node(a) {
            _ if this.class(a).eventual => Some(a),
            // The disjunction gathers again what it should.
            Node::Junction(Or, _) => Some(this.distribute(Or, a, Self::eventually)),
            Node::Junction(And, _) => this.extract(a, Class::suspendable, Self::eventually),
            Node::Next(b) if this.class(b).universal => Some(this.eventually(b)),
            Node::Until([_, b]) => Some(this.eventually(b)),
            Node::Release([FALSE, b]) => this.extract(b, Class::monotone, Self::persistence),
            _ => None,
        })
    }

    fn plain_eventually(&mut self, a: Id) -> Id {
        if self.class(a).eventual { a } else { self.intern(Node::Until([TRUE, a])) }
    }

    fn recurrence(&mut self, a: Id) -> Id {
        let eventually = self.eventually(a);
        self.always(eventually)
    }

    fn persistence(&mut self, a: Id) -> Id {
        let always = self.always(a);
        self.eventually(always)
    }

    /// Remembers what `rule` makes of `node`, or shared subformulas would take exponential time.
    fn rewrite_once(&mut self, node: Node, rule: impl FnOnce(&mut Self) -> Option<Id>) -> Id {
        if let Some(&known) = self.rewritten.get(&node) {
            return known;
        }
        let result = rule(self).unwrap_or_else(|| self.intern(node.clone()));
        self.budget.charge_entry::<(Node, Id)>();
        self.rewritten.insert(node, result);
        result
    }

    fn distribute(&mut self, junction: Junction, a: Id, operator: fn(&mut Self, Id) -> Id) -> Id {
        let parts = self.parts(junction, a).into_iter().map(|b| operator(self, b)).collect();
        self.junction(junction, parts)
    }

    /// Applies `operator` to a junction `a` by taking out the operands that are `steady`, if any.
    /// They must be constant wherever `operator` looks, and are replaced by their final value.
    fn extract(
        &mut self,
        a: Id,
        steady: fn(Class) -> bool,
        operator: fn(&mut Self, Id) -> Id,
    ) -> Option<Id> {
        let &Node::Junction(junction, ref parts) = self.node(a) else { return None };
        let (mut outside, inside): (Vec<_>, _) =
            parts.iter().partition(|&&b| steady(self.class(b)));
        if outside.is_empty() {
            return None;
        }
        for b in &mut outside {
            *b = if self.class(*b).eventual { self.always(*b) } else { self.eventually(*b) };
        }
        let inside = self.junction(junction, inside);
        outside.push(operator(self, inside));
        Some(self.junction(junction, outside))
    }

    pub fn previously(&mut self, a: Id) -> Id {
        if a == FALSE { a } else { self.intern(Node::Previously(a)) }
    }

    pub fn weak_previously(&mut self, a: Id) -> Id {
        if a == TRUE { a } else { self.intern(Node::WeakPreviously(a)) }
    }

    pub fn since(&mut self, a: Id, b: Id) -> Id {
        match self.node(b).clone() {
            Node::Since([keep, _]) if keep == a || keep == TRUE => b,
            _ if self.class(b).suspendable() || self.implies(a, b) => b,
            _ => self.intern(Node::Since([a, b])),
        }
    }

    pub fn trigger(&mut self, a: Id, b: Id) -> Id {
        match self.node(b).clone() {
            Node::Trigger([start, _]) if start == a || start == FALSE => b,
            _ if self.class(b).suspendable() || self.implies(b, a) => b,
            _ => self.intern(Node::Trigger([a, b])),
        }
    }
}

/// Removes the parts that `select` accepts and returns their images, if there are two or more.
fn take_several<T>(parts: &mut Vec<Id>, select: impl Fn(Id) -> Option<T>) -> Option<Vec<T>> {
    let selected: Vec<_> = parts.iter().filter_map(|&a| select(a)).collect();
    (selected.len() > 1).then(|| {
        parts.retain(|&a| select(a).is_none());
        selected
    })
}
