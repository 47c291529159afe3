//! Variables that count the elements of a map, so that lemmas can speak of how many there are.
//!
//! A run of a system is one of its census too, with the true counts: each command updates them exactly,
//! and the new constraints are true of any finite set. The auditor trusts this.

use hence_logic::fol::{Compound, Expr, Exprs, Op, Sort, Substitution, deeper};
use rustc_hash::FxHashMap;

use super::{Domain, Range, System};

/// So many different members of a set are said to add to its size.
const MOST_TOLD_APART: usize = 3;

/// The number of keys in `range` at which `map` has one of `values`.
#[derive(Clone, Debug)]
pub struct Count {
    /// What lemmas call it.
    pub symbol: Expr,
    pub map: Expr,
    pub values: Vec<Expr>,
    pub range: Range,
}

impl Count {
    /// With a new symbol, which is named after what it counts. `map` must be a variable.
    pub fn new(system: &System, map: Expr, values: Vec<Expr>, range: Range) -> Self {
        let (exprs, ty) = (&system.exprs, system.open_type(map));
        let label = |&value: &Expr| {
            let Some(number) = exprs.as_number(value) else {
                return (value == Expr::TRUE).to_string();
            };
            let named = ty.zip(usize::try_from(number.numerator()).ok()).and_then(|(ty, at)| {
                ty.locations.get(at).map(|it| &it.name).or(ty
                    .domain
                    .members
                    .get(at)
                    .map(|it| &it.1))
            });
            named.cloned().unwrap_or_else(|| number.to_string())
        };
        let labels = Vec::from_iter(values.iter().map(label)).join(", ");
        let name = match ty.filter(|it| !it.locations.is_empty()).and_then(|it| it.family.as_ref())
        {
            Some(family) => format!("number of {family} at {labels}"),
            None => format!("number of {} with {labels}", exprs.name(map)),
        };
        Self { symbol: exprs.variable(name, Sort::Int), map, values, range }
    }

    fn has(&self, exprs: &Exprs, element: Expr) -> Expr {
        exprs.or(self.values.iter().map(|&value| exprs.equal(element, value)))
    }

    /// The count for `array`, given those that are `known`. `None` if it is not made from them.
    fn of(&self, exprs: &Exprs, array: Expr, known: &mut FxHashMap<Expr, Expr>) -> Option<Expr> {
        if let Some(&count) = known.get(&array) {
            return Some(count);
        }
        let if_counted =
            |element, number| exprs.ite(self.has(exprs, element), number, exprs.int(0));
        let count = deeper(|| match (exprs.op(array), exprs.operands(array)) {
            (Op::Constant(_), &[element]) => Some(if_counted(element, self.range.size(exprs))),
            (Op::Ite, &[test, a, b]) => {
                Some(exprs.ite(test, self.of(exprs, a, known)?, self.of(exprs, b, known)?))
            }
            (Op::Store, &[rest, key, element]) => {
                let [new, old] =
                    [element, exprs.select(rest, &[key])].map(|it| if_counted(it, exprs.int(1)));
                let change = exprs.ite(
                    self.range.contains(exprs, key),
                    exprs.subtract(new, old),
                    exprs.int(0),
                );
                Some(exprs.add(self.of(exprs, rest, known)?, change))
            }
            _ => None,
        })?;
        known.insert(array, count);
        Some(count)
    }

    /// What is true of the keys that `count` counts, and of the others.
    fn facts(&self, exprs: &Exprs, count: Expr) -> Vec<Expr> {
        let mut facts = Vec::new();
        for (is_inside, count) in
            [(true, count), (false, exprs.subtract(self.range.size(exprs), count))]
        {
            let new_keys =
                |number| Vec::from_iter((0..number).map(|_| exprs.variable("key", Sort::Int)));
            let are_members = |keys: &[Expr]| {
                let members = keys.iter().flat_map(|&key| {
                    let has = self.has(exprs, exprs.select(self.map, &[key]));
                    [self.range.contains(exprs, key), exprs.equal(has, exprs.bool(is_inside))]
                });
                exprs.and(members.chain(keys.windows(2).map(|pair| exprs.less(pair[0], pair[1]))))
            };
            for keys in (0..=MOST_TOLD_APART).map(new_keys) {
                let enough = exprs.at_most(exprs.int(keys.len()), count);
                facts.push(exprs.forall(&keys, exprs.implies(are_members(&keys), enough)));
            }
            let key = new_keys(1);
            facts.push(
                exprs.implies(
                    exprs.less(exprs.int(0), count),
                    exprs.exists(&key, are_members(&key)),
                ),
            );
        }
        facts
    }
}

impl System {
    /// The same with one more variable for each of `counts`. An error says why there can be none.
    pub fn census(&self, counts: &[Count]) -> Result<Self, String> {
        let (exprs, mut census) = (&*self.exprs, self.clone());
        for count in counts {
            let is_element = |&value: &Expr| {
                let sort = Compound::Array { index: Sort::Int, element: exprs.sort(value) };
                exprs.is_literal(value) && exprs.as_compound(exprs.sort(count.map)) == Some(&sort)
            };
            let place = self.symbols().iter().position(|&it| it == count.map);
            let place =
                place.filter(|_| !count.values.is_empty() && count.values.iter().all(is_element));
            let place = place.ok_or("what is counted is no values of a map")?;
            self.require_constant(count.range)?;
            let id = census.declare(exprs.name(count.symbol), Sort::Int, Domain::default(), None);
            let symbol = census.variable(id).symbol;
            let after = |array, known: &[(Expr, Expr)]| {
                let count = count.of(exprs, array, &mut known.iter().copied().collect());
                count.ok_or("a map that is counted gets a value that is not known by its elements")
            };
            for (start, own) in census.starts.iter_mut().zip(&self.starts) {
                let result = self.result(own);
                let first = after(result[place], &[])?;
                start
                    .assignments
                    .push((id, Substitution::zip(exprs, &self.symbols(), &result).apply(first)));
            }
            for (transition, own) in census.transitions.iter_mut().zip(&self.transitions) {
                let value = after(self.result(&own.command)[place], &[(count.map, symbol)])?;
                transition.command.assignments.extend((value != symbol).then_some((id, value)));
            }
            census.constraints.extend(count.facts(exprs, symbol));
        }
        Ok(census)
    }
}
