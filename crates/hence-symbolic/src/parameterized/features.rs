//! Draws the features of a vocabulary from the model's own variables and terms.

use hence_logic::fol::{Constraint, Expr, Exprs, Op, RBig, Relation, Sort, Substitution};
use hence_model::system::{Command, Domain, Failure, System};
use indexmap::IndexSet;

use super::kinds::Kinds;
use super::sizes::ranges;
use super::views::{MOST_FEATURES, MOST_VALUES};
use super::vocabulary::{Feature, Shape, Vocabulary};

const MOST_INDICES: usize = 4;
/// The numbers between constants that are no further apart are constants too.
const WIDEST_GAP: i64 = 4;

impl Vocabulary {
    pub fn new(system: &System, failures: &[Failure], shape: Shape) -> Self {
        let (exprs, ranges) = (&*system.exprs, ranges(system));
        let wanted = (0..shape.indices).flat_map(|_| &ranges).take(MOST_INDICES.max(ranges.len()));
        let names = ["i", "j", "k", "l", "m", "n"].into_iter();
        let is_free =
            |name: &&str| system.variables.iter().all(|it| exprs.name(it.symbol) != *name);
        let names = names.filter(is_free).chain(std::iter::repeat("index"));
        let indices =
            wanted.zip(names).map(|(&range, name)| (exprs.variable(name, Sort::Int), range));
        let mut this =
            Self { indices: indices.collect(), terms: IndexSet::new(), features: Vec::new() };

        let steps = system.transitions.iter().map(|it| &it.command);
        let steps = Vec::from_iter(steps.chain(failures.iter().map(|it| &it.command)));
        let commands = Vec::from_iter(steps.iter().copied().chain(&system.starts));
        let sizes = exprs.free_variables(ranges.iter().flat_map(|it| [it.first, it.last]));
        let kinds = Kinds::of(system, &commands, &sizes, this.indices[0].0);
        for &hint in &system.hints {
            this.add_value(exprs, hint, &Domain::default());
        }
        let mut numbers = Vec::new();
        for (term, domain) in this.elements(system, &steps, &sizes) {
            let is_finite = this.add_value(exprs, term, &domain);
            if exprs.sort(term).is_numeric() && domain.members.is_empty() {
                numbers.extend(kinds.kind(term).map(|kind| (term, kind, is_finite)));
            }
        }
        let (keys, atoms) = this.computed(system, &steps, &kinds);
        let keys = this.indices.iter().map(|it| it.0).chain(keys);
        numbers.splice(0..0, Vec::from_iter(keys.map(|key| (key, kinds.of_keys(), false))));
        this.add_comparisons(exprs, &numbers, &kinds);
        for atom in atoms {
            this.add_value(exprs, atom, &Domain::default());
        }
        for range in ranges {
            this.add_value(exprs, exprs.at_most(range.first, range.last), &Domain::default());
        }
        this.features.truncate(MOST_FEATURES);
        this.add_witnesses(exprs, shape.traits);
        this.features.truncate(MOST_FEATURES);
        this
    }

    /// The variables that can bear on a guard, with the indices as the keys of maps. A program
    /// counter has its locations as members.
    fn elements(&self, system: &System, steps: &[&Command], sizes: &[Expr]) -> Vec<(Expr, Domain)> {
        let exprs = &*system.exprs;
        let guards = steps.iter().map(|it| it.guard).chain(system.constraints.iter().copied());
        let (mut cone, mut next) = (IndexSet::<Expr>::from_iter(exprs.free_variables(guards)), 0);
        while let Some(&symbol) = cone.get_index(next) {
            let assignments = steps.iter().flat_map(|it| &it.assignments);
            let values = assignments.filter(|it| system.variable(it.0).symbol == symbol);
            cone.extend(exprs.free_variables(values.map(|it| it.1)));
            next += 1;
        }
        let mut elements = Vec::new();
        for variable in system
            .variables
            .iter()
            .filter(|it| cone.contains(&it.symbol) && !sizes.contains(&it.symbol))
        {
            let ty = system.open_type(variable.symbol);
            let mut domain = ty.map_or(&variable.domain, |it| &it.domain).clone();
            let own = system
                .processes
                .iter()
                .find(|it| system.variable(it.counter).symbol == variable.symbol);
            let locations = own.map(|it| &it.locations).or(ty.map(|it| &it.locations));
            if let Some(locations) = locations.filter(|it| !it.is_empty()) {
                domain.members = (0..).zip(locations.iter().map(|it| it.name.clone())).collect();
            }
            let terms =
                ty.iter().flat_map(|it| &it.keys).fold(vec![variable.symbol], |arrays, range| {
                    let keys = || self.indices.iter().filter(|it| it.1 == *range);
                    arrays
                        .into_iter()
                        .flat_map(|it| keys().map(move |key| exprs.select(it, &[key.0])))
                        .collect()
                });
            elements.extend(terms.into_iter().map(|term| (term, domain.clone())));
        }
        elements
    }

    /// The keys that the model works out, as `i % N + 1`, and the conditions that are more than
    /// comparisons of two variables. Indices stand in for its choices and bound variables.
    fn computed(
        &self,
        system: &System,
        steps: &[&Command],
        kinds: &Kinds,
    ) -> (IndexSet<Expr>, IndexSet<Expr>) {
        let (exprs, symbols) = (&*system.exprs, system.symbols());
        let is_plain = |term: Expr| exprs.as_variable(exprs.as_selection(term).0).is_some();
        let with_indices = |term: Expr| {
            let mut others = exprs.free_variables([term]);
            others.retain(|it| !symbols.contains(it));
            let is_key =
                |&it: &Expr| exprs.sort(it) == Sort::Int && kinds.kind(it) == Some(kinds.of_keys());
            let is_fit = others.len() <= self.indices.len()
                && others.iter().all(is_key)
                && exprs.subexpressions([term]).iter().all(|&it| match exprs.op(it) {
                    Op::Apply(_) => exprs.operands(it).is_empty(),
                    op => !matches!(op, Op::Forall | Op::Exists | Op::Store),
                });
            others.iter().fold(Vec::from_iter(is_fit.then_some(term)), |terms, &other| {
                let with = |term| {
                    self.indices
                        .iter()
                        .map(move |it| Substitution::new(exprs, [(other, it.0)]).apply(term))
                };
                terms.into_iter().flat_map(with).filter(|&it| !kinds.is_constant(it)).collect()
            })
        };
        let (mut keys, mut atoms) = (IndexSet::new(), IndexSet::new());
        for part in exprs.subexpressions(steps.iter().flat_map(|it| it.exprs())) {
            match (exprs.op(part), exprs.operands(part)) {
                (Op::Select | Op::Store, &[_, key, ..])
                    if exprs.sort(key) == Sort::Int
                        && !is_plain(key)
                        && !kinds.is_constant(key) =>
                {
                    keys.extend(with_indices(key));
                }
                _ => {}
            }
            let is_atom = exprs.sort(part) == Sort::Bool && !exprs.is_connective(part);
            if is_atom && !is_plain(part) && !is_comparison(exprs, part, is_plain) {
                atoms.extend(with_indices(part));
            }
        }
        (keys, atoms)
    }

    /// Returns whether `term` has few enough values.
    fn add_value(&mut self, exprs: &Exprs, term: Expr, domain: &Domain) -> bool {
        let sort = Some(exprs.sort(term)).filter(|it| matches!(it, Sort::Bool | Sort::Int));
        let count = sort.and_then(|sort| domain.values(sort, MOST_VALUES)).map(|all| all.len());
        let least = domain.low.as_ref().map_or(Some(0), |low| i64::try_from(low).ok());
        let Some((count, least)) = count.zip(least) else { return false };
        self.features.push(Feature::Value { term: self.terms.insert_full(term).0, least, count });
        true
    }

    /// Each of `numbers` comes with its kind, and with whether it is a feature itself.
    fn add_comparisons(&mut self, exprs: &Exprs, numbers: &[(Expr, usize, bool)], kinds: &Kinds) {
        let mut pairs = IndexSet::new();
        for (at, &(term, kind, is_finite)) in numbers.iter().enumerate() {
            let others = numbers[..at].iter().filter(|it| it.1 == kind);
            pairs.extend(
                others.map(|it| (it.0, term, kinds.is_ordered(kind) && !(is_finite && it.2))),
            );
        }
        for &(term, kind, _) in numbers.iter().filter(|it| !it.2) {
            // The bounds of a range tell no process from another, unless the model counts with them.
            let is_symmetric =
                !kinds.is_ordered(kind) && self.indices.iter().any(|it| it.0 == term);
            let constants = kinds.constants(kind).filter(|it| !(is_symmetric && it.1));
            let constants = with_gaps_filled(exprs, constants.map(|it| it.0).collect());
            pairs.extend(constants.into_iter().map(|it| (term, it, !is_symmetric)));
        }
        for (a, b, is_ordered) in pairs {
            let is_mixed = exprs.sort(a) != exprs.sort(b);
            let [a, b] = [a, b]
                .map(|it| self.terms.insert_full(if is_mixed { exprs.real(it) } else { it }).0);
            self.features.push(if is_ordered {
                Feature::Order(a, b)
            } else {
                Feature::Equality(a, b)
            });
        }
    }

    fn add_witnesses(&mut self, exprs: &Exprs, most_traits: usize) {
        let mut traits = Vec::new();
        for feature in 0..self.features.len() {
            let [index] = self.indices_of(exprs, feature)[..] else {
                continue;
            };
            let is_first = self.indices[..index].iter().all(|it| it.1 != self.indices[index].1);
            let is_about_index = matches!(self.features[feature],
                Feature::Equality(a, _) | Feature::Order(a, _) if self.terms[a] == self.indices[index].0);
            if is_first && !is_about_index {
                traits.extend(
                    (0..self.features[feature].count()).map(|value| (index, (feature, value))),
                );
            }
        }
        let singles = traits.iter().map(|it| (it, it)).filter(|_| most_traits >= 1);
        let pairs = traits.iter().flat_map(|a| traits.iter().map(move |b| (a, b)));
        let pairs = pairs.filter(|(a, b)| most_traits >= 2 && a.0 == b.0 && a.1.0 < b.1.0);
        let witness =
            |(a, b): (&(_, _), &(_, _))| Feature::Witness { traits: [a.1, b.1], index: a.0 };
        self.features.extend(singles.chain(pairs).map(witness));
    }
}

/// Whether `atom` compares a term that `is_plain` with another, or with a number.
fn is_comparison(exprs: &Exprs, atom: Expr, is_plain: impl Fn(Expr) -> bool) -> bool {
    let Some(Constraint { linear, relation }) =
        Constraint::of(exprs, atom).map(|it| it.normalised(exprs))
    else {
        return false;
    };
    let is_tight =
        linear.constant.is_zero() || linear.constant.is_one() && relation == Relation::AtMost;
    linear.terms.keys().all(|&it| is_plain(it))
        && match Vec::from_iter(linear.terms.values())[..] {
            [] | [_] => true,
            [a, b] => a + b == RBig::ZERO && is_tight,
            _ => false,
        }
}

fn with_gaps_filled(exprs: &Exprs, mut constants: IndexSet<Expr>) -> IndexSet<Expr> {
    let numbers =
        constants.iter().filter_map(|&it| i64::try_from(exprs.as_number(it)?.numerator()).ok());
    let mut numbers = Vec::from_iter(numbers);
    numbers.sort_unstable();
    let gaps = numbers.windows(2).filter(|pair| pair[1].saturating_sub(pair[0]) <= WIDEST_GAP);
    constants.extend(gaps.flat_map(|pair| pair[0]..pair[1]).map(|it| exprs.int(it)));
    constants
}
