//! Simplifies one block: solves its choices, and uses what its guard says.

use hence_logic::fol::{Constraint, Expr, Exprs, Op, Relation, Substitution};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Block, Instruction};
use crate::project::definition;

/// Each round goes over the whole block, and a chain of definitions may need one for each link.
const MOST_ROUNDS: usize = 200;

/// A longer clause is not taken for one case of a definition.
const LONGEST_CASE: usize = 8;

impl Block {
    /// `None` if it can never be taken.
    pub(super) fn simplified(mut self, exprs: &Exprs) -> Option<Self> {
        for _ in 0..MOST_ROUNDS {
            let before = self.edge.guard;
            if !self.solve(exprs) && !self.join_cases(exprs) {
                self.propagate(exprs)?;
                if self.edge.guard == before {
                    break;
                }
            }
        }
        self.forget_unused_choices(exprs);
        (self.edge.guard != Expr::FALSE).then_some(self)
    }

    pub(super) fn forget_unused_choices(&mut self, exprs: &Exprs) {
        let roots = self.edge.values.iter().copied().chain([self.edge.guard]);
        let used: FxHashSet<Expr> = exprs.free_variables(roots).into_iter().collect();
        self.edge.choices.retain(|choice| used.contains(choice));
    }

    /// Replaces some choices by terms that they must equal, and says whether there were any.
    fn solve(&mut self, exprs: &Exprs) -> bool {
        let mut open: FxHashSet<Expr> = self.edge.choices.iter().copied().collect();
        let mut solved = FxHashMap::default();
        let mut binds = Vec::new();
        for literal in implied(exprs, self.edge.guard, &mut FxHashMap::default()) {
            let solution = unknowns(exprs, literal).into_iter().find_map(|choice| {
                let term = open.contains(&choice).then(|| definition(exprs, literal, choice))??;
                let needs = exprs.free_variables([term]);
                (!needs.iter().any(|v| solved.contains_key(v))).then_some((choice, term, needs))
            });
            if let Some((choice, term, needs)) = solution {
                needs.iter().chain([&choice]).for_each(|each| _ = open.remove(each));
                solved.insert(choice, term);
                binds.push(Instruction::Bind(choice, term));
            }
        }
        if solved.is_empty() {
            return false;
        }
        self.edge.choices.retain(|choice| !solved.contains_key(choice));
        *self = self.map(&mut Substitution::new(exprs, solved));
        self.origin.splice(0..0, binds);
        true
    }

    /// Turns `c -> x = a` and `!c -> x = b` into one equation for the choice `x`, and says whether
    /// there was such a pair.
    fn join_cases(&mut self, exprs: &Exprs) -> bool {
        let open: FxHashSet<Expr> = self.edge.choices.iter().copied().collect();
        let mut parts = exprs.conjuncts(self.edge.guard);
        // By the choice and what lets it off, the clause and the value.
        let mut halves = FxHashMap::<(Expr, Expr), (usize, Expr)>::default();
        let mut has_joined = false;
        for index in 0..parts.len() {
            let literals = exprs.operands(parts[index]);
            if *exprs.op(parts[index]) != Op::Or || literals.len() > LONGEST_CASE {
                continue;
            }
            let cases = literals.iter().flat_map(|&literal| {
                let choices = unknowns(exprs, literal).into_iter().filter(|it| open.contains(it));
                choices.filter_map(move |it| Some((literal, it, definition(exprs, literal, it)?)))
            });
            for (literal, choice, value) in cases {
                let unless = exprs.or(literals.iter().copied().filter(|&each| each != literal));
                if let Some((other, then)) = halves.remove(&(choice, exprs.not(unless)))
                    && other != index
                    && !exprs.subexpressions([unless]).contains(&choice)
                {
                    let joined = exprs.equal(choice, exprs.ite(unless, then, value));
                    halves.retain(|_, half| half.0 != index && half.0 != other);
                    (parts[other], parts[index], has_joined) = (Expr::TRUE, joined, true);
                    break;
                }
                halves.insert((choice, unless), (index, value));
            }
        }
        if has_joined {
            self.edge.guard = exprs.and(parts);
        }
        has_joined
    }

    /// Uses each conjunct of the guard in the others, and in the values.
    fn propagate(&mut self, exprs: &Exprs) -> Option<()> {
        let mut parts = IndexSet::new();
        for part in exprs.conjuncts(self.edge.guard) {
            match Constraint::of(exprs, part).filter(|each| each.linear.terms.is_empty()) {
                Some(constant) => constant.admits(&constant.linear.constant).then_some(())?,
                None => drop(parts.insert(part)),
            }
        }
        let signed = |part: Expr| match (exprs.op(part), exprs.operands(part)) {
            (Op::Not, &[inner]) => (inner, Expr::FALSE),
            _ => (part, Expr::TRUE),
        };
        let mut known = Substitution::new(exprs, parts.iter().map(|&part| signed(part)));
        self.edge.values = known.all(&self.edge.values);
        self.edge.guard = exprs.and(parts.iter().map(|&part| {
            let (atom, truth) = signed(part);
            exprs.equal(exprs.rebuild(atom, &known.all(exprs.operands(atom))), truth)
        }));
        (self.edge.guard != Expr::FALSE).then_some(())
    }
}

/// The conjuncts of a condition, and those that all cases of a disjunction among them share.
fn implied(
    exprs: &Exprs,
    condition: Expr,
    known: &mut FxHashMap<Expr, IndexSet<Expr>>,
) -> IndexSet<Expr> {
    if let Some(found) = known.get(&condition) {
        return found.clone();
    }
    let mut all = IndexSet::new();
    for part in exprs.conjuncts(condition) {
        match (exprs.op(part), exprs.operands(part)) {
            (Op::Or, [first, others @ ..]) => {
                let mut common = implied(exprs, *first, known);
                for &other in others {
                    if !common.is_empty() {
                        let theirs = implied(exprs, other, known);
                        common.retain(|each| theirs.contains(each));
                    }
                }
                all.extend(common);
            }
            _ => drop(all.insert(part)),
        }
    }
    known.insert(condition, all.clone());
    all
}

/// What a literal might be solved for.
fn unknowns(exprs: &Exprs, literal: Expr) -> Vec<Expr> {
    match (exprs.op(literal), Constraint::of(exprs, literal)) {
        (_, Some(found)) if found.relation == Relation::Equal => {
            found.linear.terms.into_keys().rev().collect()
        }
        (Op::Equal, _) => exprs.operands(literal).to_vec(),
        (Op::Not, _) => unknowns(exprs, exprs.operands(literal)[0]),
        _ => vec![literal],
    }
}
