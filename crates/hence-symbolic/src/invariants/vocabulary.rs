//! What the text of a problem suggests for each location: atoms, constants and guesses.

use hence_logic::fol::{Constraint, Expr, Exprs, Linear, Op, Sort, Substitution};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::lemma::halves;
use crate::problem::{Edge, Problem};

pub type Set<T> = IndexSet<T, FxBuildHasher>;

/// The nodes of an atom, counted as a tree.
const LARGEST_ATOM: usize = 60;
const MOST_ATOMS: usize = 200;

/// The atoms are over the variables of one location, and come in the order of their promise.
#[derive(Default)]
pub struct Vocabulary {
    /// That no exit is taken from here, and the conjuncts of that.
    pub goals: Set<Expr>,
    /// STeP's local invariants: what one of the incoming edges establishes by itself.
    pub local: Set<Expr>,
    /// The atoms that decide what a step from here does.
    pub branches: Set<Expr>,
    /// The variables of the branches that are known to have few values.
    pub modes: Vec<Expr>,
    /// The atoms of all the above, and those that other locations and the hints have to offer.
    pub atoms: Set<Expr>,
}

/// The variables of an expression that is small and has no quantifier.
pub fn variables_of_small(exprs: &Exprs, expr: Expr) -> Option<Vec<Expr>> {
    let (mut pending, mut variables) = (vec![expr], Vec::new());
    for _ in 0..=LARGEST_ATOM {
        let Some(part) = pending.pop() else { return Some(variables) };
        if !exprs.bound_by(part).is_empty() {
            return None;
        }
        variables.extend(exprs.as_variable(part).map(|_| part));
        pending.extend(exprs.operands(part));
    }
    None
}

/// The constants that are written in the edges.
pub fn literals(problem: &Problem) -> Set<Expr> {
    let terms = problem.edges.iter().flat_map(|edge| edge.values.iter().chain([&edge.guard]));
    let parts = problem.exprs.subexpressions(terms.copied()).into_iter();
    parts.filter(|&part| problem.exprs.is_literal(part)).collect()
}

/// One spelling for an atom and its negation.
fn canonical(exprs: &Exprs, atom: Expr) -> Expr {
    let Some(constraint) = Constraint::of(exprs, atom) else { return atom };
    let is_negative = constraint.linear.terms.values().next().is_some_and(|it| *it < 0.into());
    let negation = constraint.clone().negated().filter(|_| is_negative);
    negation.unwrap_or(constraint).to_expr(exprs)
}

struct Scope<'a> {
    exprs: &'a Exprs,
    variables: FxHashSet<Expr>,
}

impl Scope<'_> {
    fn has_small(&self, expr: Expr) -> bool {
        variables_of_small(self.exprs, expr)
            .is_some_and(|all| !all.is_empty() && all.iter().all(|it| self.variables.contains(it)))
    }

    fn has(&self, expr: Expr) -> bool {
        self.exprs.subexpressions([expr]).into_iter().all(|part| {
            self.exprs.bound_by(part).is_empty()
                && (self.exprs.as_variable(part).is_none() || self.variables.contains(&part))
        })
    }

    fn atoms(&self, roots: impl IntoIterator<Item = Expr>) -> Vec<Expr> {
        let small = self.exprs.atoms(roots).into_iter().filter(|&atom| self.has_small(atom));
        small.map(|atom| canonical(self.exprs, atom)).filter(|&it| self.has_small(it)).collect()
    }
}

/// Conditions on the target that hold after `edge`, and other atoms of its guard in the same terms.
/// A source variable or a choice can be named afterwards if it is stored, perhaps with an offset.
fn postconditions(problem: &Problem, edge: &Edge) -> (Vec<Expr>, Vec<Expr>) {
    let exprs = &*problem.exprs;
    let pairs = || problem.variables(edge.target).iter().copied().zip(edge.values.iter().copied());
    let mut inverse = FxHashMap::default();
    for (variable, value) in pairs().filter(|pair| pair.0 == pair.1).chain(pairs()) {
        let (old, new) = match (exprs.op(value), exprs.operands(value)) {
            (Op::Add, &[old, offset]) if exprs.is_literal(offset) => {
                (old, exprs.subtract(variable, offset))
            }
            _ => (value, variable),
        };
        if exprs.as_variable(old).is_some() {
            inverse.entry(old).or_insert(new);
        }
    }
    let is_named = |expr: &Expr| {
        variables_of_small(exprs, *expr)
            .is_some_and(|all| all.iter().all(|variable| inverse.contains_key(variable)))
    };
    let mut rename = Substitution::new(exprs, inverse.clone());
    let mut renamed =
        |all: Vec<Expr>| rename.all(&Vec::from_iter(all.into_iter().filter(is_named)));
    let mut established = renamed(exprs.conjuncts(edge.guard));
    for (variable, value) in pairs() {
        established.extend(renamed(vec![value]).into_iter().map(|it| exprs.equal(variable, it)));
    }
    let mut others = renamed(exprs.atoms([edge.guard]));
    for (variable, value) in pairs().filter(|pair| exprs.sort(pair.0) != Sort::Bool) {
        let constants = cases(exprs, value).into_iter().filter(|&case| exprs.is_literal(case));
        others.extend(constants.map(|constant| exprs.equal(variable, constant)));
    }
    (established, others)
}

/// The branches of a conditional term, or else the term.
pub fn cases(exprs: &Exprs, term: Expr) -> Vec<Expr> {
    let mut all = Set::from_iter([term]);
    let mut next = 0;
    while let Some(&part) = all.get_index(next) {
        if *exprs.op(part) == Op::Ite {
            all.extend(&exprs.operands(part)[1..]);
        }
        next += 1;
    }
    all.into_iter().filter(|&part| *exprs.op(part) != Op::Ite).collect()
}

impl Vocabulary {
    pub fn of_each_location(problem: &Problem) -> Vec<Self> {
        let exprs = &*problem.exprs;
        let scope =
            |at| Scope { exprs, variables: problem.variables(at).iter().copied().collect() };
        let mut all: Vec<Self> = problem.locations.iter().map(|_| Self::default()).collect();
        let mut pool = Set::default();
        for edge in &problem.edges {
            if let Some(source) = edge.source {
                let (scope, words) = (scope(edge.source), &mut all[source]);
                let atoms = scope.atoms(edge.values.iter().copied().chain([edge.guard]));
                pool.extend(&atoms);
                if edge.target.is_some() {
                    words.branches.extend(atoms);
                } else {
                    let parts = exprs.conjuncts(edge.guard).into_iter();
                    let goal = exprs.not(exprs.and(parts.filter(|&part| scope.has(part))));
                    words.goals.extend(exprs.conjuncts(goal));
                    words.atoms.extend(atoms);
                }
            }
            if let Some(target) = edge.target {
                let (established, others) = postconditions(problem, edge);
                pool.extend(scope(edge.target).atoms(established.iter().copied().chain(others)));
                all[target].local.extend(established);
            }
        }
        pool.extend(exprs.atoms(problem.hints.clone()).into_iter().map(|it| canonical(exprs, it)));
        for (location, words) in all.iter_mut().enumerate() {
            let scope = scope(Some(location));
            words.modes = words.tested(exprs, |sort| sort == Sort::Bool);
            words.atoms.extend(&words.branches);
            words.atoms.extend(scope.atoms(words.local.iter().copied()));
            words.atoms.extend(pool.iter().filter(|&&atom| scope.has_small(atom)));
            words.atoms.truncate(MOST_ATOMS);
            words.local.truncate(MOST_ATOMS);
            words.goals.extend(problem.hints.iter().filter(|&&hint| scope.has_small(hint)));
        }
        all
    }

    /// The variables of the branches that have such a sort.
    pub fn tested(&self, exprs: &Exprs, is_wanted: impl Fn(Sort) -> bool) -> Vec<Expr> {
        let mut variables = exprs.free_variables(self.branches.iter().copied());
        variables.retain(|&variable| is_wanted(exprs.sort(variable)));
        variables.sort();
        variables
    }

    /// The goals and the local invariants, and each atom and its negation.
    pub fn guesses(&self, exprs: &Exprs) -> Vec<Expr> {
        let literals = self.atoms.iter().flat_map(|&atom| [atom, exprs.not(atom)]);
        let whole = self.goals.iter().chain(&self.local).copied().chain(literals);
        let all = whole.flat_map(|guess| [vec![guess], halves(exprs, guess)].concat());
        Set::from_iter(all.chain([Expr::FALSE])).into_iter().collect()
    }

    /// The linear forms that the atoms compare with 0, if their leaves are all variables.
    pub fn forms(&self, exprs: &Exprs) -> Vec<Linear> {
        let all = self.atoms.iter().filter_map(|&atom| Some(Constraint::of(exprs, atom)?.linear));
        all.filter(|form| form.terms.keys().all(|&leaf| exprs.as_variable(leaf).is_some()))
            .collect()
    }
}
