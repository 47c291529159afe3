//! Takes fairness conditions out of a formula. An engine checks them in polynomial time (Emerson
//! and Lei, 1987), where each of them could double the work of building an automaton.

use crate::FxIndexMap;
use crate::budget::Abandoned;
use crate::guard::Guard;
use crate::nnf::Junction::{And, Or};
use crate::nnf::{Formulas, Id};

/// A disjunct with heavier fairness gets an automaton of its own, and so costs one more search.
const MAX_INLINE_WEIGHT: usize = 3;

/// How many alternations of "and" and "or" are searched for fairness.
const MAX_DEPTH: usize = 3;

#[derive(Default, PartialEq, Eq, Hash)]
pub struct Fairness {
    pub justice: Vec<Guard>,
    pub compassion: Vec<[Guard; 2]>,
}

/// Cases whose disjunction is `formula`. Each is fairness, and a formula that holds as well.
pub fn cases(formula: Id, formulas: &mut Formulas<'_>) -> Result<Vec<(Fairness, Id)>, Abandoned> {
    let mut cases = FxIndexMap::<Fairness, Vec<Id>>::default();
    let mut pending = vec![formula];
    while let Some(formula) = pending.pop() {
        formulas.budget.poll()?;
        let mut conjuncts = formulas.parts(And, formula);
        let split = (0..conjuncts.len()).find_map(|at| Some((at, split(conjuncts[at], formulas)?)));
        if let Some((at, alternatives)) = split {
            for alternative in alternatives.into_iter().rev() {
                formulas.budget.poll()?;
                conjuncts[at] = alternative;
                formulas.budget.charge::<Id>(conjuncts.len());
                pending.push(formulas.junction(And, conjuncts.clone()));
            }
        } else {
            let fairness = take_fairness(&mut conjuncts, formulas);
            cases.entry(fairness).or_default().push(formulas.junction(And, conjuncts));
        }
    }
    Ok(cases
        .into_iter()
        .map(|(fairness, rests)| (fairness, formulas.junction(Or, rests)))
        .collect())
}

/// If `formula` is a disjunction with heavy disjuncts: each of those, and then the others as one.
fn split(formula: Id, formulas: &mut Formulas<'_>) -> Option<Vec<Id>> {
    let disjuncts = formulas.parts(Or, formula);
    let (mut heavy, light): (Vec<_>, _) =
        disjuncts.iter().partition(|&&a| weight(a, MAX_DEPTH, formulas) > MAX_INLINE_WEIGHT);
    (disjuncts.len() > 1 && !heavy.is_empty()).then(|| {
        if !light.is_empty() {
            heavy.push(formulas.junction(Or, light));
        }
        heavy
    })
}

/// About the logarithm of what the fairness conjuncts of `formula` would cost in a tableau.
fn weight(formula: Id, depth: usize, formulas: &Formulas<'_>) -> usize {
    let mut conjuncts = formulas.parts(And, formula);
    let fairness = take_fairness(&mut conjuncts, formulas);
    let disjuncts = conjuncts.iter().filter(|_| depth > 0).flat_map(|&a| formulas.parts(Or, a));
    let nested = disjuncts.map(|a| weight(a, depth - 1, formulas)).max().unwrap_or(0);
    fairness.justice.len() + 2 * fairness.compassion.len() + nested
}

fn take_fairness(conjuncts: &mut Vec<Id>, formulas: &Formulas<'_>) -> Fairness {
    let recurring = |a| formulas.as_guard(formulas.under_recurrence(a)?);
    let persisting = |a| formulas.as_guard(formulas.under_persistence(a)?);
    let pair = |a, b| Some([!persisting(a)?, recurring(b)?]);
    let mut fairness = Fairness::default();
    conjuncts.retain(|&conjunct| {
        if let Some(justice) = recurring(conjunct) {
            fairness.justice.push(justice);
        } else if let [a, b] = formulas.parts(Or, conjunct)[..]
            && let Some(compassion) = pair(a, b).or_else(|| pair(b, a))
        {
            fairness.compassion.push(compassion);
        } else {
            return true;
        }
        false
    });
    fairness
}
