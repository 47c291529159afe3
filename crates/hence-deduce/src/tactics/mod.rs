//! Turns the steps of a script into rules of the [kernel](hence_audit::sequent). Nothing here is
//! trusted: a mistake can only keep a proof from going through.

mod matching;
mod names;

use std::collections::BTreeSet;

use hence_audit::sequent::{Derivation, Force, Misuse, Rule, Sequent, first_bound};
use hence_logic::fol::{Expr, Exprs, Op};
use hence_model::system::System;
use hence_model::system::script::{Place, Prover, Tactic};

/// Why a step has changed nothing.
#[derive(Debug)]
pub enum Setback<Doubt> {
    /// The step does not fit the goal. This is a sentence for the user.
    Misuse(String),
    Undecided(Doubt),
}

impl<Doubt> From<String> for Setback<Doubt> {
    fn from(message: String) -> Self {
        Self::Misuse(message)
    }
}

/// A proof about the states of a system.
#[derive(Clone)]
pub struct Tactician<'a> {
    system: &'a System,
    derivation: Derivation,
    trusts: BTreeSet<Prover>,
}

/// The formulas of a sequent as people see them, each with the index of its fact.
pub fn sides(exprs: &Exprs, goal: &Sequent) -> Vec<(Place, usize, Expr)> {
    let (conclusions, hypotheses): (Vec<_>, Vec<_>) =
        goal.facts().iter().enumerate().partition(|(_, fact)| *exprs.op(**fact) == Op::Not);
    let hypotheses = (1..).zip(hypotheses).map(|(n, (at, &it))| (Place::Hypothesis(n), at, it));
    let conclusion = |(n, (at, &fact))| (Place::Conclusion(n), at, exprs.not(fact));
    hypotheses.chain((1..).zip(conclusions).map(conclusion)).collect()
}

impl<'a> Tactician<'a> {
    pub fn new(system: &'a System, sequent: Sequent) -> Self {
        let derivation = Derivation::new(&system.exprs, sequent);
        let mut tactician = Self { system, derivation, trusts: BTreeSet::new() };
        tactician.adopt_names();
        tactician.tidy_names();
        tactician
    }

    /// The sequent that `decide` would hand to a prover.
    pub fn skolemised(system: &'a System, sequent: Sequent) -> Sequent {
        let mut tactician = Self::new(system, sequent);
        // It fails only if the sequent is an axiom, and so no goal is left.
        tactician.skolemise(None, &[]).ok();
        tactician.open().first().cloned().unwrap_or(Sequent::new(&system.exprs, [Expr::FALSE]))
    }

    pub fn open(&self) -> &[Sequent] {
        self.derivation.open()
    }

    /// The outside provers that have closed a goal.
    pub fn trusts(&self) -> &BTreeSet<Prover> {
        &self.trusts
    }

    /// `decide` is trusted to object to any sequent that is not valid.
    pub fn step<Doubt>(
        &mut self,
        tactic: &Tactic,
        mut decide: impl FnMut(&Sequent, Option<Prover>) -> Result<(), Doubt>,
    ) -> Result<(), Setback<Doubt>> {
        let mut next = self.clone();
        match *tactic {
            Tactic::Decide { all, prover } => {
                self.goal()?;
                for _ in 0..if all { self.open().len() } else { 1 } {
                    // Not every prover does this itself, and a counter-model gets more values.
                    if next.skolemise(None, &[])?.is_some() {
                        let decided = next.derivation.decide(|goal| decide(goal, prover));
                        decided.map_err(Setback::Undecided)?;
                        next.trusts.extend(prover);
                    }
                }
            }
            _ => next.transform(tactic)?,
        }
        next.tidy_names();
        *self = next;
        Ok(())
    }

    fn transform(&mut self, tactic: &Tactic) -> Result<(), String> {
        let (exprs, goal) = (&*self.system.exprs, self.goal()?.clone());
        match *tactic {
            Tactic::Split(place) => {
                let has_cases = |at| goal.premises(exprs, &Rule::Split(at)).is_ok();
                self.apply(Rule::Split(self.choose(place, "has cases", has_cases)?))?;
            }
            Tactic::Instantiate(place, ref terms) => {
                let is_general =
                    |at| first_bound(exprs, goal.facts()[at], Force::Universal).is_some();
                let at = self.choose(place, "can be instantiated", is_general)?;
                let terms = terms.iter().map(|&term| self.resolved(term));
                self.apply(Rule::Instantiate(at, terms.collect::<Result<_, _>>()?))?;
            }
            Tactic::Skolemise(place, ref names) => {
                if self.skolemise(place, names)? == Some(0) {
                    return Err("there is nothing to skolemise".into());
                }
            }
            Tactic::Cut(lemma) => drop(self.apply(Rule::Cut(self.resolved(lemma)?))?),
            Tactic::Induct(ref name) => self.induct(name)?,
            Tactic::Rewrite { equation, is_reversed } => {
                self.rewrite(self.index(equation)?, is_reversed)?
            }
            Tactic::Expand(ref name) => {
                let parts = exprs.subexpressions(goal.facts().iter().copied());
                let function = parts.into_iter().find_map(|part| {
                    let &Op::Apply(id) = exprs.op(part) else { return None };
                    let symbol = exprs.symbol(id);
                    (symbol.name == *name && symbol.definition.get().is_some()).then_some(id)
                });
                let missing = || format!("the goal calls no recursive function `{name}`");
                self.apply(Rule::Expand(function.ok_or_else(missing)?))?;
            }
            Tactic::Hide(ref places) => {
                let hidden = places.iter().map(|&place| self.index(place));
                for at in hidden.collect::<Result<BTreeSet<_>, _>>()?.into_iter().rev() {
                    if self.apply(Rule::Hide(at))? == 0 {
                        break;
                    }
                }
            }
            Tactic::Decide { .. } => unreachable!("it transforms nothing"),
        }
        Ok(())
    }

    fn goal(&self) -> Result<&Sequent, String> {
        self.open().first().ok_or_else(|| Misuse::NoGoal.to_string())
    }

    fn apply(&mut self, rule: Rule) -> Result<usize, String> {
        self.derivation.apply(&self.system.exprs, &rule).map_err(|misuse| misuse.to_string())
    }

    fn index(&self, place: Place) -> Result<usize, String> {
        let found = sides(&self.system.exprs, self.goal()?).into_iter().find(|it| it.0 == place);
        found.map(|it| it.1).ok_or_else(|| format!("the goal has no formula `{place}`"))
    }

    /// With no `place`, the first conclusion that will do, or else the first such hypothesis.
    fn choose(
        &self,
        place: Option<Place>,
        what: &str,
        will_do: impl Fn(usize) -> bool,
    ) -> Result<usize, String> {
        if let Some(place) = place {
            return self.index(place);
        }
        let mut all = sides(&self.system.exprs, self.goal()?);
        all.sort_by_key(|it| matches!(it.0, Place::Hypothesis(_)));
        let found = all.into_iter().map(|it| it.1).find(|&at| will_do(at));
        found.ok_or_else(|| format!("no formula of the goal {what}"))
    }

    /// How many variables are new, or `None` if that has closed the goal.
    fn skolemise(
        &mut self,
        place: Option<Place>,
        names: &[String],
    ) -> Result<Option<usize>, String> {
        let exprs = &*self.system.exprs;
        // A fact may fall into several, so it is the others that are remembered.
        let mut others = Vec::new();
        if let Some(place) = place {
            others = self.goal()?.facts().to_vec();
            others.remove(self.index(place)?);
        }
        for count in 0.. {
            let facts = self.goal()?.facts().to_vec();
            let variable = |at: usize| {
                first_bound(exprs, facts[at], Force::Existential)
                    .filter(|_| !others.contains(&facts[at]))
            };
            let found = self.choose(None, "can be skolemised", |at| variable(at).is_some());
            let (at, name) = match (found, names.get(count)) {
                (found, Some(name)) => (found?, self.require_unused(name)?),
                (Ok(at), None) if names.is_empty() => {
                    (at, self.unused(exprs.name(variable(at).expect("it was chosen"))))
                }
                _ => return Ok(Some(count)),
            };
            if self.apply(Rule::Skolemise(at, name))? == 0 {
                break;
            }
        }
        Ok(None)
    }

    /// A bound variable is skolemised first. Those inside it stay general.
    fn induct(&mut self, name: &str) -> Result<(), String> {
        let (exprs, facts) = (&*self.system.exprs, self.goal()?.facts().to_vec());
        let binds = |at: usize| {
            first_bound(exprs, facts[at], Force::Existential)
                .is_some_and(|it| exprs.name(it) == name)
        };
        let mut name = name.to_owned();
        if self.variable(&name).is_none() {
            let at = self.choose(None, &format!("has `{name}` free, or binds it first"), binds)?;
            name = self.unused(&name);
            if self.apply(Rule::Skolemise(at, name.clone()))? == 0 {
                return Ok(());
            }
        }
        let variable = self.variable(&name).ok_or_else(|| Misuse::NoVariable.to_string())?;
        self.apply(Rule::Induct(variable)).map(drop)
    }

    /// A general equation is used where it first matches. If it has conditions, they become a goal.
    fn rewrite(&mut self, fact: usize, is_reversed: bool) -> Result<(), String> {
        let (exprs, facts) = (&*self.system.exprs, self.goal()?.facts());
        if exprs.bound_by(facts[fact]).is_empty() {
            return self.apply(Rule::Rewrite { fact, is_reversed }).map(drop);
        }
        let found = matching::instance(exprs, facts, fact, is_reversed)?;
        let equation = exprs.equal(found.from, found.to);
        if self.apply(Rule::Instantiate(fact, found.terms))? == 0
            || self.apply(Rule::Cut(exprs.not(equation)))? == 0
        {
            return Ok(());
        }
        let position = |this: &Self| this.open()[0].facts().iter().position(|&it| it == equation);
        let Some(fact) = position(self) else { return Ok(()) };
        let is_reversed = exprs.operands(equation).first() != Some(&found.from);
        if self.apply(Rule::Rewrite { fact, is_reversed })? > 0
            && let Some(used) = position(self)
        {
            self.apply(Rule::Hide(used))?;
        }
        Ok(())
    }
}
