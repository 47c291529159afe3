//! The formulas of one moment and of one step.

use hence_logic::fol::{Expr, Exprs, Op, Sort, Substitution};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::problem::{Edge, Problem};

type Ordered<K, V> = IndexMap<K, V, FxBuildHasher>;

/// One moment of a path.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    /// The places where the path may be, each with the condition that it is there. Several may be
    /// true at once, and then there is a path to each.
    pub places: Ordered<Option<usize>, Expr>,
    /// What stands for each variable of those places.
    pub terms: Ordered<Expr, Expr>,
}

/// What stands for a variable after a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Naming {
    /// A new variable, so that a formula about the frame is one about the problem's variables.
    Fresh,
    /// Its value, where that is short and the same on all edges.
    Folded,
}

/// The ways from one frame to the next.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// That one of the branches is taken.
    pub formula: Expr,
    pub branches: Vec<Branch>,
    pub after: Frame,
}

/// An edge at one moment.
#[derive(Clone, Debug)]
pub(crate) struct Branch {
    pub edge: usize,
    pub source: Option<usize>,
    pub target: Option<usize>,
    pub taken: Expr,
    pub choices: Vec<Expr>,
}

impl Frame {
    pub fn entry() -> Self {
        Self { places: [(None, Expr::TRUE)].into_iter().collect(), terms: Ordered::default() }
    }

    /// Any state at any of these locations.
    pub fn anywhere(problem: &Problem, locations: impl Iterator<Item = usize>) -> Self {
        let mut frame = Self::at(&problem.exprs, locations.map(Some));
        for &variable in frame.places.keys().flat_map(|&place| problem.variables(place)) {
            frame.terms.entry(variable).or_insert_with(|| problem.exprs.copy(variable));
        }
        frame
    }

    fn at(exprs: &Exprs, places: impl Iterator<Item = Option<usize>>) -> Self {
        let mut places: Ordered<_, _> = places.map(|place| (place, Expr::TRUE)).collect();
        if places.len() > 1 {
            places.values_mut().for_each(|here| *here = exprs.variable("at", Sort::Bool));
        }
        Self { places, terms: Ordered::default() }
    }

    pub fn is_at(&self, place: Option<usize>) -> Expr {
        self.places.get(&place).copied().unwrap_or(Expr::FALSE)
    }

    /// Turns a condition on the problem's variables into one on this moment.
    pub fn instance<'a>(&self, exprs: &'a Exprs) -> Substitution<'a> {
        self.instance_with(exprs, [])
    }

    /// The same, which also replaces some choices.
    pub fn instance_with<'a>(
        &self,
        exprs: &'a Exprs,
        choices: impl IntoIterator<Item = (Expr, Expr)>,
    ) -> Substitution<'a> {
        let variables = self.terms.iter().map(|(&variable, &term)| (variable, term));
        Substitution::new(exprs, variables.chain(choices))
    }

    /// The way back, for a frame of fresh variables.
    pub fn original<'a>(&self, exprs: &'a Exprs) -> Substitution<'a> {
        Substitution::new(exprs, self.terms.iter().map(|(&variable, &term)| (term, variable)))
    }

    /// That each condition is true if the path is at its location.
    pub fn meets(&self, exprs: &Exprs, conditions: &[(usize, Expr)]) -> Expr {
        let mut instance = self.instance(exprs);
        exprs.and(conditions.iter().filter_map(|&(location, condition)| {
            Some(exprs.implies(*self.places.get(&Some(location))?, instance.apply(condition)))
        }))
    }

    /// By one of these edges, which come with their numbers.
    pub fn step<'a>(
        &self,
        problem: &Problem,
        edges: impl IntoIterator<Item = (usize, &'a Edge)>,
        naming: Naming,
    ) -> Step {
        let exprs = &*problem.exprs;
        let edges: Vec<_> =
            edges.into_iter().filter(|(_, edge)| self.places.contains_key(&edge.source)).collect();
        let mut copies = FxHashMap::default();
        for &choice in edges.iter().flat_map(|(_, edge)| &edge.choices) {
            copies.entry(choice).or_insert_with(|| exprs.copy(choice));
        }
        let mut instance = self.instance_with(exprs, copies);
        let mut guarded: Vec<_> = edges
            .into_iter()
            .map(|(index, edge)| {
                (index, edge, exprs.and([self.is_at(edge.source), instance.apply(edge.guard)]))
            })
            .collect();
        guarded.retain(|&(.., guard)| guard != Expr::FALSE);

        let (mut parts, mut branches) = (Vec::new(), Vec::new());
        // For each variable and each of its new values, the branches that give it that.
        let mut updates = Ordered::<Expr, Ordered<Expr, Vec<Expr>>>::default();
        for &(index, edge, guard) in &guarded {
            let taken =
                if guarded.len() == 1 { Expr::TRUE } else { exprs.variable("taken", Sort::Bool) };
            parts.push(exprs.implies(taken, guard));
            for (&variable, &value) in problem.variables(edge.target).iter().zip(&edge.values) {
                let cases = updates.entry(variable).or_default();
                cases.entry(instance.apply(value)).or_default().push(taken);
            }
            let choices = instance.all(&edge.choices);
            let Edge { source, target, .. } = *edge;
            branches.push(Branch { edge: index, source, target, taken, choices });
        }

        let mut after = Self::at(exprs, branches.iter().map(|branch| branch.target));
        parts.push(exprs.or(after.places.values().copied()));
        for (&place, &here) in &after.places {
            let arrivals = branches.iter().filter(|branch| branch.target == place);
            parts.push(exprs.implies(here, exprs.or(arrivals.map(|branch| branch.taken))));
        }
        for (variable, cases) in updates {
            let only = cases.keys().next().copied().filter(|_| cases.len() == 1);
            let folded = only.filter(|&value| naming == Naming::Folded && is_short(exprs, value));
            let term = folded.unwrap_or_else(|| exprs.copy(variable));
            for (value, takers) in cases {
                let applies = if only.is_some() { Expr::TRUE } else { exprs.or(takers) };
                parts.push(exprs.implies(applies, exprs.equal(term, value)));
            }
            after.terms.insert(variable, term);
        }
        Step { formula: exprs.and(parts), branches, after }
    }
}

impl Step {
    pub fn branch(&self, edge: usize) -> Option<&Branch> {
        self.branches.iter().find(|branch| branch.edge == edge)
    }

    /// What a path is read from.
    pub fn unknowns(&self) -> Vec<Expr> {
        let each = self.branches.iter();
        each.flat_map(|branch| branch.choices.iter().chain([&branch.taken])).copied().collect()
    }
}

/// Whether folding it into the next step leaves that step as small as it was.
fn is_short(exprs: &Exprs, value: Expr) -> bool {
    match (exprs.op(value), exprs.operands(value)) {
        (_, []) => true,
        (Op::Not, &[inner]) => exprs.as_variable(inner).is_some(),
        (Op::Add, &[a, b]) => exprs.as_variable(a).is_some() && exprs.is_literal(b),
        _ => false,
    }
}
