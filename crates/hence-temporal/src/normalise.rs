//! From the user's formula to negation normal form.

use std::hash::Hash;

use hence_logic::{Formula, Infix, Prefix};
use rustc_hash::FxHashMap;

use crate::FxIndexSet;
use crate::budget::Abandoned;
use crate::nnf::{FALSE, Formulas, Id, Junction, TRUE};

/// Returns the normal form of `formula`, and its atoms as the guards number them.
pub fn normalise<'f, A: Eq + Hash>(
    formula: &'f Formula<A>,
    formulas: &mut Formulas<'_>,
) -> Result<(Id, FxIndexSet<&'f A>), Abandoned> {
    let mut normaliser =
        Normaliser { formulas, atoms: FxIndexSet::default(), known: FxHashMap::default() };
    Ok((normaliser.signed(formula, true)?, normaliser.atoms))
}

struct Normaliser<'n, 'a, 'f, A> {
    formulas: &'n mut Formulas<'a>,
    atoms: FxIndexSet<&'f A>,
    /// By address and sign, since an equivalence needs its operands with both signs.
    known: FxHashMap<(*const Formula<A>, bool), Id>,
}

impl<'f, A: Eq + Hash> Normaliser<'_, '_, 'f, A> {
    /// The normal form of `formula` if `positive`, and otherwise of its negation.
    fn signed(&mut self, formula: &'f Formula<A>, positive: bool) -> Result<Id, Abandoned> {
        self.formulas.budget.poll()?;
        let key = (std::ptr::from_ref(formula), positive);
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let result = match formula {
            Formula::Constant(value) if *value == positive => TRUE,
            Formula::Constant(_) => FALSE,
            Formula::Atom(atom) => {
                let guard = self.formulas.guards.atom(self.atoms.insert_full(atom).0);
                self.formulas.now(guard.negated_if(!positive))
            }
            Formula::And(_) => self.junction(Junction::And, formula, positive)?,
            Formula::Or(_) => self.junction(Junction::Or, formula, positive)?,
            Formula::Prefix(op, a) => self.prefix(*op, a, positive)?,
            Formula::Infix(Infix::Iff, _) => {
                let [holds, fails] = self.equivalence(&chain(formula))?;
                if positive { holds } else { fails }
            }
            Formula::Infix(op, pair) => self.infix(*op, pair, positive)?,
        };
        self.known.insert(key, result);
        Ok(result)
    }

    fn junction(
        &mut self,
        junction: Junction,
        formula: &'f Formula<A>,
        positive: bool,
    ) -> Result<Id, Abandoned> {
        let parts = chain(formula).into_iter().map(|part| self.signed(part, positive));
        let parts = parts.collect::<Result<_, _>>()?;
        Ok(self.formulas.junction(signed(junction, positive), parts))
    }

    /// A chain of equivalences, and its negation. Each level doubles the size of a guard that is
    /// written out, so the chain is balanced.
    fn equivalence(&mut self, chain: &[&'f Formula<A>]) -> Result<[Id; 2], Abandoned> {
        if let [only] = chain {
            return Ok([self.signed(only, true)?, self.signed(only, false)?]);
        }
        let (left, right) = chain.split_at(chain.len() / 2);
        let ([a, not_a], [b, not_b]) = (self.equivalence(left)?, self.equivalence(right)?);
        Ok([[[a, b], [not_a, not_b]], [[a, not_b], [not_a, b]]].map(|cases| {
            let cases = cases.map(|case| self.formulas.junction(Junction::And, case.to_vec()));
            self.formulas.junction(Junction::Or, cases.to_vec())
        }))
    }

    fn prefix(&mut self, op: Prefix, a: &'f Formula<A>, positive: bool) -> Result<Id, Abandoned> {
        use Prefix::*;
        let a = self.signed(a, positive != (op == Not))?;
        Ok(match (op, positive) {
            (Not, _) => a,
            (Next, _) => self.formulas.next(a),
            (Always, true) | (Eventually, false) => self.formulas.always(a),
            (Eventually, true) | (Always, false) => self.formulas.eventually(a),
            (Previously, true) | (WeakPreviously, false) => self.formulas.previously(a),
            (WeakPreviously, true) | (Previously, false) => self.formulas.weak_previously(a),
            (Historically, true) | (Once, false) => self.formulas.trigger(FALSE, a),
            (Once, true) | (Historically, false) => self.formulas.since(TRUE, a),
        })
    }

    fn infix(
        &mut self,
        op: Infix,
        [left, right]: &'f [Formula<A>; 2],
        positive: bool,
    ) -> Result<Id, Abandoned> {
        use Infix::*;
        let or = signed(Junction::Or, positive);
        let mut a = self.signed(left, positive != (op == Implies))?;
        let mut b = self.signed(right, positive)?;
        if matches!(op, WeakUntil | BackTo) {
            // `a W b` is `b R (a | b)`, and likewise in the past.
            (a, b) = (b, self.formulas.junction(or, vec![a, b]));
        }
        Ok(match (op, positive) {
            (Implies, _) => self.formulas.junction(or, vec![a, b]),
            (Iff, _) => unreachable!("equivalences are taken as chains"),
            (Until, true) | (Release | WeakUntil, false) => self.formulas.until(a, b),
            (Release | WeakUntil, true) | (Until, false) => self.formulas.release(a, b),
            (Since, true) | (Trigger | BackTo, false) => self.formulas.since(a, b),
            (Trigger | BackTo, true) | (Since, false) => self.formulas.trigger(a, b),
        })
    }
}

fn signed(junction: Junction, positive: bool) -> Junction {
    if positive { junction } else { junction.dual() }
}

/// The operands of a nest of one associative operator, which saves rewriting it at each link.
fn chain<A>(formula: &Formula<A>) -> Vec<&Formula<A>> {
    let (mut pending, mut operands) = (vec![formula], Vec::new());
    while let Some(part) = pending.pop() {
        match (formula, part) {
            (Formula::And(_), Formula::And(_))
            | (Formula::Or(_), Formula::Or(_))
            | (Formula::Infix(Infix::Iff, _), Formula::Infix(Infix::Iff, _)) => {
                pending.extend(part.operands().iter().rev());
            }
            _ => operands.push(part),
        }
    }
    operands
}
