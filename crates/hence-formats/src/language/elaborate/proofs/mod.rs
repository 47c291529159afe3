//! Written proofs. A mistake in a name or a type is an error here. Whether a proof is right is not.

mod nodes;
mod ranks;

use std::sync::Arc;

use hence_logic::Diagnostic;
use hence_logic::fol::Expr;
use hence_model::system::Claim;
use hence_model::system::proof::{Method, Proof, Statement};
use rustc_hash::FxHashSet;

use super::goals::unless_unsupported;
use super::values::Value;
use super::{Elaborator, Result, Scope, refuse};
use crate::language::syntax::proof::{self as syntax, Item};
use crate::language::syntax::{Binary, Binder, Member, Name, Term, TermKind};
use crate::spelling;

/// Names that stand for any values that meet the guard.
#[derive(Clone)]
struct Setting<'a> {
    scope: Scope<'a>,
    variables: Vec<Expr>,
    guard: Expr,
}

impl<'a> Elaborator<'a> {
    pub fn proofs(&mut self, members: &[&'a Member]) -> Result<()> {
        for member in members {
            let Member::Proof(written) = member else { continue };
            let name = self.goal_named(&written.property)?;
            if self.system.book.proofs.contains_key(&name) {
                return refuse(written.property.span, format!("`{name}` has a proof already"));
            }
            let setting = self.state(&name, members);
            let mut proof = Proof { span: Some(written.span), ..Proof::by(Method::Validity) };
            for lemma in &written.using {
                let is_axiom = self.system.book.axioms.iter().any(|it| it.name == lemma.text);
                let named = self.goal_named(lemma);
                if !(self.without.contains(&lemma.text) || is_axiom && named.is_err()) {
                    proof.using.push(named?);
                }
            }
            proof.method = match &written.method {
                Ok(method) => unless_unsupported(self.argument(written, &setting, &mut proof))?
                    .map(|()| *method),
                Err(method) => Err(format!("a proof by {method} is not supported yet")),
            };
            Arc::make_mut(&mut self.system.book).proofs.insert(name, proof);
        }
        if !self.system.book.proofs.is_empty() {
            Arc::make_mut(&mut self.system.book).types = self.apart(|this| Ok(this.types()))?.0;
        }
        let book = self.system.book.clone();
        for lemma in book.proofs.values().flat_map(|proof| &proof.using) {
            if !self.system.book.statements.contains_key(lemma) {
                self.state(lemma, members);
            }
        }
        Ok(())
    }

    pub fn types(&mut self) -> Vec<Expr> {
        let (exprs, mut facts) = (self.exprs, Vec::new());
        for at in 0..self.variables.len() {
            let value = self.read(at, None);
            facts.extend(exprs.conjuncts(self.fits(None, &value.ty, &value.cells)));
        }
        let known = FxHashSet::from_iter(exprs.conjuncts(self.system.is_state()));
        facts.retain(|fact| !known.contains(fact));
        facts
    }

    fn goal_named(&self, name: &Name) -> Result<String> {
        let own = self.system.aliases.get(&name.text).unwrap_or(&name.text);
        let known = self.system.goals.iter().map(|goal| &*goal.name);
        if known.clone().any(|it| it == own) {
            return Ok(own.clone());
        }
        let error = Diagnostic::at(name.span, format!("there is no property `{}`", name.text));
        Err(spelling::suggest(error, &name.text, known).into())
    }

    /// Notes the statement of a `property`, and returns its parameters.
    fn state(&mut self, name: &str, members: &[&'a Member]) -> Setting<'a> {
        let mut setting =
            Setting { scope: Scope::default(), variables: Vec::new(), guard: Expr::TRUE };
        let Some(mut term) = members.iter().find_map(|member| match member {
            Member::Property(own, term) if own.text == name => Some(term),
            _ => None,
        }) else {
            return setting;
        };
        while let Some(inner) = self.lead(term, &setting) {
            (setting, term) = inner;
        }
        let goal = self.system.goals.iter().find(|goal| goal.name == name).expect("it is stated");
        let is_plain = matches!(goal.claim, Claim::Temporal(_));
        // If a parameter stands where only a number will do, the claim serves, which has it written out.
        if (is_plain || matches!(goal.claim, Claim::Extended(_)))
            && let Ok(formula) = self.guarded_formula(term, &setting.scope, setting.guard)
            && !(is_plain && self.exprs.is_timed(formula.atoms().into_iter().copied()))
        {
            let statement =
                Statement { parameters: setting.variables.clone(), guard: setting.guard, formula };
            Arc::make_mut(&mut self.system.book).statements.insert(name.into(), statement);
        }
        setting
    }

    /// Takes off a `forall`, or a premise as in `i != j -> always p`, if no step changes what it says.
    fn lead(&mut self, term: &'a Term, outer: &Setting<'a>) -> Option<(Setting<'a>, &'a Term)> {
        let (read, rest) = match &*term.kind {
            TermKind::Quantified { universal: true, binders, body } => {
                (self.apart(|this| this.as_formula(|it| it.bind(binders, outer))), body)
            }
            TermKind::Binary(Binary::Implies, premise, rest) => {
                let read = self.apart(|this| {
                    let premise = this.as_formula(|it| it.condition(premise, &outer.scope))?;
                    Ok(Setting { guard: this.exprs.and([outer.guard, premise]), ..outer.clone() })
                });
                (read, rest)
            }
            _ => return None,
        };
        let (inner, events) = read.ok()?;
        let is_rigid = events.is_empty() && self.require_rigid(&[inner.guard], term.span).is_ok();
        is_rigid.then_some((inner, rest))
    }

    fn bind(&mut self, binders: &'a [Binder], outer: &Setting<'a>) -> Result<Setting<'a>> {
        let mut setting = outer.clone();
        for (name, written) in Self::each_bound(binders)? {
            let ty = self.value_type(written, &setting.scope)?;
            let (cells, fits) = self.unknown(&name.text, &ty);
            setting.variables.extend(&cells);
            setting.guard = self.exprs.and([setting.guard, fits]);
            setting.scope = setting.scope.with_value(name, Value::new(ty, cells));
        }
        Ok(setting)
    }

    fn argument(
        &mut self,
        written: &'a syntax::Proof,
        setting: &Setting<'a>,
        proof: &mut Proof,
    ) -> Result<()> {
        for item in &written.items {
            match item {
                Item::Assertion(term) => proof.assertions.push(self.assertion(term, setting)?),
                Item::Strengthen(times) => proof.strengthenings += times,
                Item::Show(show) => proof.shows.push(self.show(show, &proof.shows)?),
                Item::Rank(rank) => proof.rank.extend(self.rank(rank, &setting.scope)?),
                Item::Gain(term) if proof.gain.is_some() => {
                    return refuse(term.span, "the proof has a gain already");
                }
                Item::Gain(term) => proof.gain = Some(self.length_of_time(term, &setting.scope)?),
                Item::Node(_) | Item::Acceptance(_) => {}
            }
        }
        self.nodes(written, setting, proof)
    }

    fn assertion(
        &mut self,
        term: &'a Term,
        setting: &Setting<'a>,
    ) -> Result<hence_logic::Formula<Expr>> {
        self.unprimed(|this| this.guarded_formula(term, &setting.scope, setting.guard))
    }
}
