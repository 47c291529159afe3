//! Syntactic implication (Somenzi and Bloem, CAV 2000): sound, and far from complete.

use crate::nnf::{FALSE, Formulas, Id, Junction, Node, TRUE};

/// How many pairs of subformulas one question may look at.
const FUEL: usize = 128;

impl Formulas<'_> {
    pub fn implies(&mut self, a: Id, b: Id) -> bool {
        let mut proof = Proof { formulas: self, fuel: FUEL };
        let answer = proof.implies(a, b);
        let steps = FUEL - proof.fuel;
        self.budget.charge_steps(steps + 1);
        // Questions are asked from the inside out, so a deep one rests on an earlier answer.
        if steps > 0 {
            self.budget.charge::<[(Id, Id, bool); 2]>(1);
            self.implications.insert((a, b), answer);
        }
        answer
    }
}

struct Proof<'f, 'a> {
    formulas: &'f mut Formulas<'a>,
    fuel: usize,
}

impl Proof<'_, '_> {
    fn implies(&mut self, a: Id, b: Id) -> bool {
        if a == b || a == FALSE || b == TRUE {
            return true;
        }
        if self.fuel == 0 || a == TRUE || b == FALSE {
            return false;
        }
        if let Some(&known) = self.formulas.implications.get(&(a, b)) {
            return known;
        }
        self.fuel -= 1;
        self.by_both(a, b) || self.by_conclusion(a, b) || self.by_premise(a, b)
    }

    fn by_both(&mut self, a: Id, b: Id) -> bool {
        match (self.formulas.node(a), self.formulas.node(b)) {
            (&Node::Now(a), &Node::Now(b)) => self.formulas.guards.implies(a, b),
            (&Node::Next(a), &Node::Next(b)) => self.implies(a, b),
            (&Node::Until([a1, a2]), &Node::Until([b1, _])) => {
                self.implies(a1, b1) && self.implies(a2, b)
            }
            (&Node::Release([a1, _]), &Node::Release([b1, b2])) => {
                self.implies(a1, b1) && self.implies(a, b2)
            }
            _ => false,
        }
    }

    fn by_conclusion(&mut self, a: Id, b: Id) -> bool {
        let lasts = self.formulas.class(a).universal;
        match self.formulas.node(b).clone() {
            Node::Junction(Junction::And, parts) => parts.iter().all(|&b| self.implies(a, b)),
            Node::Junction(Junction::Or, parts) => parts.iter().any(|&b| self.implies(a, b)),
            Node::Next(b) => lasts && self.implies(a, b),
            Node::Until([_, b2]) => self.implies(a, b2),
            Node::Release([b1, b2]) => (lasts || self.implies(a, b1)) && self.implies(a, b2),
            _ => false,
        }
    }

    fn by_premise(&mut self, a: Id, b: Id) -> bool {
        let can_wait = self.formulas.class(b).eventual;
        match self.formulas.node(a).clone() {
            Node::Junction(Junction::And, parts) => parts.iter().any(|&a| self.implies(a, b)),
            Node::Junction(Junction::Or, parts) => parts.iter().all(|&a| self.implies(a, b)),
            Node::Next(a) => can_wait && self.implies(a, b),
            Node::Until([a1, a2]) => (can_wait || self.implies(a1, b)) && self.implies(a2, b),
            Node::Release([_, a2]) => self.implies(a2, b),
            _ => false,
        }
    }
}
