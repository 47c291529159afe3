//! Works out terms, and from those the views, in the states of an instance.

use hence_logic::fol::{Expr, Exprs, Substitution, Tape, Value};
use hence_model::system::{State, System};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::expand::Expander;
use super::views::{Features, View};
use super::vocabulary::{Feature, Vocabulary};

/// A tape, with the place of each of its variables in a state that is followed by choices.
pub(super) struct Reader<'a>(Tape<'a>, Vec<Option<usize>>);

pub(super) struct Viewer<'a> {
    terms: Reader<'a>,
    /// For each choice of the indices, the place of each term of the vocabulary among those.
    tuples: Vec<Vec<usize>>,
    /// Whether each has its indices in rising order. The others only have them swapped.
    is_sorted: Vec<bool>,
    features: Vec<Feature>,
    /// Whether each has an index of an empty range. It then has no value.
    is_void: Vec<bool>,
}

impl<'a> Reader<'a> {
    /// A root with a function or a quantifier has no value.
    pub fn new(exprs: &'a Exprs, roots: &[Expr], symbols: impl Iterator<Item = Expr>) -> Self {
        let tape = Tape::new(exprs, roots).unwrap_or_else(|| {
            let readable = |&root: &Expr| match Tape::new(exprs, &[root]) {
                Some(_) => root,
                None => exprs.variable("unknown", exprs.sort(root)),
            };
            Tape::new(exprs, &Vec::from_iter(roots.iter().map(readable)))
                .expect("each root has a tape")
        });
        let places = FxHashMap::from_iter(symbols.zip(0..));
        let places = tape.variables().map(|it| places.get(&it).copied()).collect();
        Self(tape, places)
    }

    pub fn read(&mut self, state: &State, choices: &[Option<Value>]) -> Vec<Option<Value>> {
        let value = |at: usize| state.get(at).unwrap_or_else(|| &choices[at - state.len()]).clone();
        self.0.run(self.1.iter().map(|&place| value(place?)))
    }
}

impl<'a> Viewer<'a> {
    /// `ranges` has the values of each index.
    pub fn new(
        exprs: &'a Exprs,
        instance: &System,
        expander: &mut Expander,
        vocabulary: &Vocabulary,
        ranges: &[Vec<i64>],
    ) -> Self {
        let is_void = |at| vocabulary.indices_of(exprs, at).iter().any(|&it| ranges[it].is_empty());
        let is_void = (0..vocabulary.features.len()).map(is_void).collect();
        // The other features still need a view.
        let ranges = ranges.iter().map(|range| if range.is_empty() { &[0][..] } else { range });
        let tuples = ranges.fold(vec![Vec::new()], |heads: Vec<Vec<i64>>, range| {
            heads
                .iter()
                .flat_map(|head| range.iter().map(|&it| [&head[..], &[it]].concat()))
                .collect()
        });
        let (indices, mut terms) = (&vocabulary.indices, IndexSet::new());
        let is_sorted = |tuple: &Vec<i64>| {
            (0..tuple.len())
                .all(|b| (0..b).all(|a| indices[a].1 != indices[b].1 || tuple[a] <= tuple[b]))
        };
        let is_sorted = tuples.iter().map(is_sorted).collect();
        let places = |tuple: Vec<i64>| {
            let numbers = indices.iter().zip(tuple).map(|(index, it)| (index.0, exprs.int(it)));
            let mut here = Substitution::new(exprs, numbers);
            let own = vocabulary.terms.iter().map(|&term| expander.term(here.apply(term)));
            own.map(|term| terms.insert_full(term).0).collect()
        };
        let tuples = tuples.into_iter().map(places).collect();
        let terms = Reader::new(exprs, &Vec::from_iter(terms), instance.symbols().into_iter());
        Self { terms, tuples, is_sorted, features: vocabulary.features.clone(), is_void }
    }

    pub fn features(&self) -> usize {
        self.features.len()
    }

    /// One for each choice of the indices. What has no value counts as 0.
    pub fn views(&mut self, state: &State) -> Vec<View> {
        let number = |value: &Option<Value>| match value {
            &Some(Value::Bool(truth)) => truth.into(),
            Some(Value::Number(number)) => i64::try_from(number.numerator()).unwrap_or(i64::MAX),
            _ => 0,
        };
        let values = self.terms.read(state, &[]);
        let numbers = Vec::from_iter(values.iter().map(number));
        let has_fractions =
            values.iter().flatten().filter_map(Value::as_number).any(|it| !it.is_int());
        let order = |a: usize, b: usize| match (&values[a], &values[b]) {
            (Some(a), Some(b)) if has_fractions => a.cmp(b),
            _ => numbers[a].cmp(&numbers[b]),
        };
        let mut views = vec![View::default(); self.tuples.len()];
        for (at, &feature) in self.features.iter().enumerate() {
            let has_witness = matches!(feature, Feature::Witness { traits, .. }
                if !self.is_void[traits[0].0] && views.iter().any(|view| traits.iter().all(|&(at, it)| view.get(at) == it)));
            for (view, places) in views.iter_mut().zip(&self.tuples).filter(|_| !self.is_void[at]) {
                let value = match feature {
                    Feature::Value { term, least, count } => {
                        numbers[places[term]].saturating_sub(least).clamp(0, count as i64 - 1)
                            as usize
                    }
                    Feature::Equality(a, b) => order(places[a], places[b]).is_eq().into(),
                    Feature::Order(a, b) => (order(places[a], places[b]) as i8 + 1) as usize,
                    Feature::Witness { .. } => has_witness.into(),
                };
                view.set(at, value);
            }
        }
        views
    }

    /// The views of `state` that differ by more than a swap, each with the features that a cube may
    /// have. A lemma only says that there is a witness, never that there is none.
    pub fn targets(&mut self, state: &State) -> Vec<(View, Features)> {
        let sorted = self.views(state).into_iter().zip(&self.is_sorted).filter(|it| *it.1);
        let target = |view: View| {
            let is_usable = |&at: &usize| {
                !self.is_void[at]
                    && (!matches!(self.features[at], Feature::Witness { .. }) || view.get(at) == 0)
            };
            (view, (0..self.features.len()).filter(is_usable).fold(0, |all, at| all | 1 << at))
        };
        sorted.map(|it| target(it.0)).collect()
    }
}
