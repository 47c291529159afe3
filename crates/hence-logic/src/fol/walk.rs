//! Looking through expressions, and replacing their parts.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Expr, Exprs, Op};

/// For each level of a recursion, since a circuit can be as deep as it is large.
pub fn deeper<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 16 << 20, work)
}

/// Replaces some expressions, usually variables, by others, all at once. It remembers its results.
#[derive(Clone)]
pub struct Substitution<'a> {
    exprs: &'a Exprs,
    images: FxHashMap<Expr, Expr>,
}

impl<'a> Substitution<'a> {
    pub fn new(exprs: &'a Exprs, pairs: impl IntoIterator<Item = (Expr, Expr)>) -> Self {
        Self { exprs, images: pairs.into_iter().collect() }
    }

    /// Replaces each of `from` by the one of `to` at the same position.
    pub fn zip(exprs: &'a Exprs, from: &[Expr], to: &[Expr]) -> Self {
        assert_eq!(from.len(), to.len());
        Self::new(exprs, from.iter().copied().zip(to.iter().copied()))
    }

    pub fn apply(&mut self, expr: Expr) -> Expr {
        if let Some(&image) = self.images.get(&expr) {
            return image;
        }
        let operands = deeper(|| self.all(self.exprs.operands(expr)));
        let image = self.exprs.rebuild(expr, &operands);
        self.images.insert(expr, image);
        image
    }

    pub fn all(&mut self, exprs: &[Expr]) -> Vec<Expr> {
        exprs.iter().map(|&expr| self.apply(expr)).collect()
    }
}

impl Exprs {
    /// The image of each expression under `roots`. `rule` gets it with the images of its operands, and may replace it.
    pub fn images(
        &self,
        roots: impl IntoIterator<Item = Expr>,
        mut rule: impl FnMut(Expr, &[Expr]) -> Option<Expr>,
    ) -> FxHashMap<Expr, Expr> {
        let mut images = FxHashMap::default();
        for part in self.subexpressions(roots) {
            let operands = Vec::from_iter(self.operands(part).iter().map(|it| images[it]));
            let image = rule(part, &operands).unwrap_or_else(|| self.rebuild(part, &operands));
            images.insert(part, image);
        }
        images
    }

    /// Each distinct expression under `roots`, operands before their users.
    pub fn subexpressions(&self, roots: impl IntoIterator<Item = Expr>) -> Vec<Expr> {
        let (mut seen, mut order) = (FxHashSet::default(), Vec::new());
        let mut pending: Vec<(Expr, bool)> = roots.into_iter().map(|root| (root, false)).collect();
        pending.reverse();
        while let Some((expr, is_done)) = pending.pop() {
            if is_done {
                order.push(expr);
            } else if seen.insert(expr) {
                pending.push((expr, true));
                pending.extend(self.operands(expr).iter().rev().map(|&operand| (operand, false)));
            }
        }
        order
    }

    /// The expressions under `roots` that are, or contain, one that `is_marked`.
    pub fn dependents(
        &self,
        roots: impl IntoIterator<Item = Expr>,
        is_marked: impl Fn(Expr) -> bool,
    ) -> FxHashSet<Expr> {
        let mut found = FxHashSet::default();
        for part in self.subexpressions(roots) {
            if is_marked(part) || self.operands(part).iter().any(|each| found.contains(each)) {
                found.insert(part);
            }
        }
        found
    }

    /// The variables that a quantifier binds; none for any other expression.
    pub fn bound_by(&self, expr: Expr) -> &[Expr] {
        match (self.op(expr), self.operands(expr)) {
            (Op::Forall | Op::Exists, [variables @ .., _]) => variables,
            _ => &[],
        }
    }

    /// The variables that the quantifiers among `parts` bind.
    pub fn bound_among(&self, parts: &[Expr]) -> FxHashSet<Expr> {
        parts.iter().flat_map(|&part| self.bound_by(part)).copied().collect()
    }

    /// The [subexpressions](Self::subexpressions) that have no bound variable in them.
    pub fn ground_parts(&self, roots: &[Expr]) -> Vec<Expr> {
        let mut parts = self.subexpressions(roots.iter().copied());
        let bound = self.bound_among(&parts);
        let general = self.dependents(roots.iter().copied(), |part| bound.contains(&part));
        parts.retain(|part| !general.contains(part));
        parts
    }

    /// A condition that is satisfiable just if one of `claims` can be false. Those that start with
    /// `forall` share new constants for its variables, so a solver has few terms to instantiate with.
    pub fn one_fails(&self, claims: &[Expr]) -> Expr {
        let mut constants = FxHashMap::default();
        let mut opened = |claim: Expr| {
            let (Op::Forall, [variables @ .., body]) = (self.op(claim), self.operands(claim))
            else {
                return claim;
            };
            let pairs = variables.iter().enumerate().map(|(at, &it)| {
                (it, *constants.entry((at, self.sort(it))).or_insert_with(|| self.copy(it)))
            });
            Substitution::new(self, pairs).apply(*body)
        };
        self.not(self.and(claims.iter().map(|&claim| opened(claim))))
    }

    /// The array and the keys from which [`Self::select`] makes `expr`. There may be no keys.
    pub fn as_selection(&self, mut expr: Expr) -> (Expr, Vec<Expr>) {
        let mut keys = Vec::new();
        while let (Op::Select, &[array, key]) = (self.op(expr), self.operands(expr)) {
            keys.insert(0, key);
            expr = array;
        }
        (expr, keys)
    }

    /// In the order in which they first occur.
    pub fn free_variables(&self, roots: impl IntoIterator<Item = Expr>) -> Vec<Expr> {
        let mut all = self.subexpressions(roots);
        let bound = self.bound_among(&all);
        all.retain(|expr| self.as_variable(*expr).is_some() && !bound.contains(expr));
        all
    }

    /// Whether one of `variables` is free in `term`.
    pub fn mentions(&self, term: Expr, variables: &[Expr]) -> bool {
        self.free_variables([term]).iter().any(|it| variables.contains(it))
    }

    /// The terms for all of `variables` that make `pattern` into `term`, as they are written.
    pub fn matching(&self, pattern: Expr, variables: &[Expr], term: Expr) -> Option<Vec<Expr>> {
        let (mut images, mut pending) = (FxHashMap::default(), vec![(pattern, term)]);
        while let Some((pattern, term)) = pending.pop() {
            let (wanted, given) = (self.node(pattern), self.node(term));
            match images.insert(pattern, term) {
                _ if wanted.sort != given.sort => return None,
                Some(known) => (known == term).then_some(())?,
                None if variables.contains(&pattern) => {}
                None if (&wanted.op, wanted.operands.len())
                    == (&given.op, given.operands.len()) =>
                {
                    pending.extend(
                        wanted.operands.iter().copied().zip(given.operands.iter().copied()),
                    );
                }
                None => return None,
            }
        }
        variables.iter().map(|it| images.get(it).copied()).collect()
    }

    /// The parts of a disjunction, through nested ones and negated conjunctions.
    pub fn disjuncts(&self, expr: Expr) -> Vec<Expr> {
        self.conjuncts(self.not(expr)).into_iter().map(|part| self.not(part)).collect()
    }

    pub fn has_quantifier(&self, expr: Expr) -> bool {
        self.subexpressions([expr]).into_iter().any(|part| !self.bound_by(part).is_empty())
    }

    /// The parts of a conjunction, through nested ones and negated disjunctions.
    pub fn conjuncts(&self, expr: Expr) -> Vec<Expr> {
        let (mut seen, mut parts) = (FxHashSet::default(), Vec::new());
        let mut pending = vec![expr];
        while let Some(part) = pending.pop() {
            match (self.op(part), self.operands(part)) {
                _ if part == Expr::TRUE || !seen.insert(part) => {}
                (Op::And, inner) => pending.extend(inner.iter().rev()),
                (Op::Not, &[inner]) if *self.op(inner) == Op::Or => {
                    pending.extend(self.operands(inner).iter().rev().map(|&each| self.not(each)));
                }
                _ => parts.push(part),
            }
        }
        parts
    }

    /// Whether a condition is a Boolean combination of others.
    pub fn is_connective(&self, expr: Expr) -> bool {
        let is_bool = |&expr: &Expr| self.sort(expr) == super::Sort::Bool;
        matches!(self.op(expr), Op::Bool(_) | Op::Not | Op::And | Op::Or | Op::Ite | Op::Equal)
            && self.operands(expr).iter().all(is_bool)
    }

    /// The same as [`Self::atoms`], but for those inside a quantifier.
    pub fn outer_atoms(&self, roots: impl IntoIterator<Item = Expr>) -> Vec<Expr> {
        let roots = Vec::from_iter(roots);
        let bound = self.bound_among(&self.subexpressions(roots.iter().copied()));
        let mut atoms = self.atoms(roots);
        atoms.retain(|&atom| {
            bound.is_empty() || self.free_variables([atom]).iter().all(|it| !bound.contains(it))
        });
        atoms
    }

    /// The conditions under `roots` that are no Boolean combinations of others.
    pub fn atoms(&self, roots: impl IntoIterator<Item = Expr>) -> Vec<Expr> {
        let mut all = self.subexpressions(roots);
        all.retain(|&expr| self.sort(expr) == super::Sort::Bool && !self.is_connective(expr));
        all
    }
}
