//! The operations of abstract types.
//!
//! A solver cannot work with a recursive function of an unbounded value. So where operations speak of one,
//! it is made opaque, and only their instances say what it does. That can only lose proofs.

use hence_logic::fol::{Compound, Expr, Exprs, Op, Substitution, SymbolId};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

/// An operation may have instances without end.
const MOST_APPLICATIONS: usize = 400;

/// The fact is true for all values of the parameters, once that is proved.
#[derive(Clone, Debug)]
pub struct Operation {
    pub name: String,
    pub parameters: Vec<Expr>,
    pub fact: Expr,
}

#[derive(Clone, Debug, Default)]
pub struct Operations {
    /// Each may use the earlier ones.
    pub all: Vec<Operation>,
    /// Each recursive function that they mention, with one of which nothing is known.
    twins: FxHashMap<SymbolId, SymbolId>,
}

impl Operations {
    pub fn add(&mut self, exprs: &Exprs, operation: Operation) {
        for part in exprs.subexpressions([operation.fact]) {
            if let Op::Apply(function) = *exprs.op(part)
                && let symbol = exprs.symbol(function)
                && symbol.definition.get().is_some()
            {
                let twin = || exprs.declare(&symbol.name, symbol.parameters.clone(), symbol.sort);
                self.twins.entry(function).or_insert_with(twin);
            }
        }
        self.all.push(operation);
    }

    pub fn are_used_in(&self, exprs: &Exprs, terms: &[Expr]) -> bool {
        !self.applications(exprs, terms).is_empty()
    }

    /// `term` with the twin of each function.
    pub fn opaque(&self, exprs: &Exprs, term: Expr) -> Expr {
        if self.twins.is_empty() {
            return term;
        }
        let images = exprs.images([term], |part, operands| {
            let Op::Apply(function) = exprs.op(part) else { return None };
            Some(exprs.apply(Op::Apply(*self.twins.get(function)?), operands))
        });
        images[&term]
    }

    /// What follows from `hypotheses` and the first `count` operations, for the applications in them and
    /// in `others`. An operation applies where its largest application that has all its parameters does. So
    /// does a `forall` among the hypotheses, such as a lemma about each queue of a map or a step that
    /// extends them all. Its instances replace it, as a solver that is left with it can confirm no step.
    pub fn instantiated(
        &self,
        exprs: &Exprs,
        count: usize,
        hypotheses: &[Expr],
        others: &[Expr],
    ) -> Vec<Expr> {
        let mut met = self.applications(exprs, &[hypotheses, others].concat());
        if met.is_empty() {
            return hypotheses.into();
        }
        let mut rules = Vec::from_iter(
            self.all[..count].iter().map(|it| self.rule(exprs, &it.parameters, it.fact)),
        );
        let mut known = IndexSet::new();
        for part in hypotheses.iter().flat_map(|&it| exprs.conjuncts(it)) {
            match (exprs.op(part), exprs.operands(part)) {
                (Op::Forall, [variables @ .., body])
                    if let rule = self.rule(exprs, variables, *body)
                        && !rule.patterns.is_empty() =>
                {
                    rules.push(rule)
                }
                _ => _ = known.insert(part),
            }
        }
        let mut done = 0;
        while let Some(&term) = met.get_index(done).filter(|_| done < MOST_APPLICATIONS) {
            done += 1;
            let mut instances = Vec::new();
            for &place in [term].iter().chain(exprs.operands(term)) {
                instances.extend(rules.iter().flat_map(|rule| rule.instances(exprs, place)));
            }
            met.extend(variants(exprs, term, &instances));
            met.extend(self.applications(exprs, &instances));
            known.extend(instances);
        }
        known.into_iter().collect()
    }

    /// With no application to go by, it applies to the elements of maps that an application may take.
    fn rule<'a>(&self, exprs: &Exprs, variables: &'a [Expr], fact: Expr) -> Rule<'a> {
        let has_all = |it: &Expr| {
            let free = exprs.free_variables([*it]);
            variables.iter().all(|variable| free.contains(variable))
        };
        let candidates = self.applications(exprs, &[fact]).into_iter().rev().filter(has_all);
        let is_element = |it: &Expr| {
            let sort = exprs.sort(*it);
            *exprs.op(*it) == Op::Select
                && exprs.as_compound(sort).is_some()
                && self
                    .twins
                    .keys()
                    .any(|&function| exprs.symbol(function).parameters.contains(&sort))
                && has_all(it)
        };
        let patterns = match candidates.max_by_key(|it| exprs.subexpressions([*it]).len()) {
            Some(largest) => vec![largest],
            None => exprs.subexpressions([fact]).into_iter().filter(is_element).collect(),
        };
        Rule { variables, fact, patterns }
    }

    /// What may be assumed in proving `operation`: the definitions of its functions, and that it is true
    /// of the tail of its first sequence.
    pub fn induction(&self, exprs: &Exprs, operation: &Operation) -> Vec<Expr> {
        let unfolded = |application: Expr| {
            let &Op::Apply(function) = exprs.op(application) else { unreachable!("it is one") };
            let definition = exprs.symbol(function).definition.get().expect("it is recursive");
            let arguments = exprs.operands(application);
            let body =
                Substitution::zip(exprs, &definition.parameters, arguments).apply(definition.body);
            exprs.equal(application, body)
        };
        let is_sequence =
            |it: &&Expr| matches!(exprs.as_compound(exprs.sort(**it)), Some(Compound::Sequence(_)));
        let hypothesis = operation.parameters.iter().find(is_sequence).map(|&sequence| {
            let shorter =
                Substitution::new(exprs, [(sequence, tail(exprs, sequence))]).apply(operation.fact);
            exprs.implies(exprs.less(exprs.int(0), exprs.apply(Op::Length, &[sequence])), shorter)
        });
        let applications = self.applications(exprs, &[operation.fact]);
        applications.into_iter().map(unfolded).chain(hypothesis).collect()
    }

    /// Those that no quantifier reaches into.
    fn applications(&self, exprs: &Exprs, terms: &[Expr]) -> IndexSet<Expr> {
        if self.twins.is_empty() {
            return IndexSet::new();
        }
        let is_wanted = |it: &Expr| match exprs.op(*it) {
            Op::Apply(function) => self.twins.contains_key(function),
            _ => false,
        };
        exprs.ground_parts(terms).into_iter().filter(is_wanted).collect()
    }
}

/// A fact for all values of its variables, with the terms that call for an instance.
struct Rule<'a> {
    variables: &'a [Expr],
    fact: Expr,
    patterns: Vec<Expr>,
}

impl Rule<'_> {
    fn instances(&self, exprs: &Exprs, term: Expr) -> impl Iterator<Item = Expr> {
        let matches =
            self.patterns.iter().filter_map(move |&it| exprs.matching(it, self.variables, term));
        matches.map(|values| Substitution::zip(exprs, self.variables, &values).apply(self.fact))
    }
}

/// Applications that `application` equals in some cases, by itself or by an equation in `facts`, and that
/// a pattern may fit better.
fn variants(exprs: &Exprs, application: Expr, facts: &[Expr]) -> Vec<Expr> {
    let (arguments, mut all) = (exprs.operands(application), Vec::new());
    for (at, &argument) in arguments.iter().enumerate() {
        let cases = match (exprs.op(argument), exprs.operands(argument)) {
            (Op::Ite, &[_, then, otherwise]) => vec![then, otherwise],
            (Op::Select, &[map, key]) => match (exprs.op(map), exprs.operands(map)) {
                (Op::Store, &[rest, _, element]) => {
                    vec![element, exprs.apply(Op::Select, &[rest, key])]
                }
                (Op::Ite, [_, maps @ ..]) => {
                    maps.iter().map(|&it| exprs.apply(Op::Select, &[it, key])).collect()
                }
                _ => equals(exprs, argument, facts),
            },
            (Op::Slice, &[whole, ..]) if *exprs.op(whole) == Op::Concatenate => {
                let parts = exprs.operands(whole);
                vec![exprs.apply(Op::Concatenate, &[tail(exprs, parts[0]), parts[1]])]
            }
            _ => Vec::new(),
        };
        let with = |case| [&arguments[..at], &[case], &arguments[at + 1..]].concat();
        all.extend(cases.into_iter().map(|case| exprs.rebuild(application, &with(case))));
    }
    all
}

/// The other sides of the equations in `facts` that have `term` on one. An instance would capture a bound variable.
fn equals(exprs: &Exprs, term: Expr, facts: &[Expr]) -> Vec<Expr> {
    let other = |part| match (exprs.op(part), exprs.operands(part)) {
        (Op::Equal, &[one, other] | &[other, one]) if one == term => Some(other),
        _ => None,
    };
    exprs.ground_parts(facts).into_iter().filter_map(other).collect()
}

fn tail(exprs: &Exprs, sequence: Expr) -> Expr {
    let rest = exprs.add(exprs.apply(Op::Length, &[sequence]), exprs.int(-1));
    exprs.apply(Op::Slice, &[sequence, exprs.int(1), rest])
}
