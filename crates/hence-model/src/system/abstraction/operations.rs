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
        let mut images = FxHashMap::<Expr, Expr>::default();
        for part in exprs.subexpressions([term]) {
            let operands = Vec::from_iter(exprs.operands(part).iter().map(|it| images[it]));
            let image = match exprs.op(part) {
                Op::Apply(function) if let Some(&twin) = self.twins.get(function) => {
                    exprs.apply(Op::Apply(twin), &operands)
                }
                _ => exprs.rebuild(part, &operands),
            };
            images.insert(part, image);
        }
        images[&term]
    }

    /// Of the first `count` operations, for the applications in `terms`. An operation applies where its
    /// largest application that has all its parameters does.
    pub fn instances(&self, exprs: &Exprs, count: usize, terms: &[Expr]) -> Vec<Expr> {
        let patterns = self.all[..count].iter().filter_map(|operation| {
            let has_all = |it: &Expr| {
                let free = exprs.free_variables([*it]);
                operation.parameters.iter().all(|parameter| free.contains(parameter))
            };
            let candidates = self.applications(exprs, &[operation.fact]).into_iter().rev();
            let size = |it: &Expr| exprs.subexpressions([*it]).len();
            Some((operation, candidates.filter(has_all).max_by_key(size)?))
        });
        let patterns = Vec::from_iter(patterns);
        let (mut met, mut instances) = (self.applications(exprs, terms), IndexSet::new());
        let mut done = 0;
        while let Some(&term) = met.get_index(done).filter(|_| done < MOST_APPLICATIONS) {
            done += 1;
            met.extend(variants(exprs, term));
            for &(Operation { parameters, fact, .. }, pattern) in &patterns {
                if let Some(values) = exprs.matching(pattern, parameters, term) {
                    let instance = Substitution::zip(exprs, parameters, &values).apply(*fact);
                    met.extend(self.applications(exprs, &[instance]));
                    instances.insert(instance);
                }
            }
        }
        instances.into_iter().collect()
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

/// Applications that `application` equals in some cases, and that a pattern may fit better.
fn variants(exprs: &Exprs, application: Expr) -> Vec<Expr> {
    let (arguments, mut all) = (exprs.operands(application), Vec::new());
    for (at, &argument) in arguments.iter().enumerate() {
        let cases = match (exprs.op(argument), exprs.operands(argument)) {
            (Op::Ite, &[_, then, otherwise]) => vec![then, otherwise],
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

fn tail(exprs: &Exprs, sequence: Expr) -> Expr {
    let rest = exprs.add(exprs.apply(Op::Length, &[sequence]), exprs.int(-1));
    exprs.apply(Op::Slice, &[sequence, exprs.int(1), rest])
}
