//! Written proofs. A mistake in a name or a type is an error here. Whether a proof is right is not.

mod abstract_state;
mod abstractions;
mod nodes;
mod ranks;

use std::sync::Arc;

use hence_logic::fol::Expr;
use hence_logic::{Diagnostic, Formula, Span};
use hence_model::system::proof::{Method, Proof, Statement};
use hence_model::system::{Claim, Goal};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::goals::unless_unsupported;
use super::values::Value;
use super::{Elaborator, Result, Scope, refuse};
use crate::language::syntax::abstraction::{Part, Steering};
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

/// The formula of each `property`, with its module.
pub type Stated<'a> = FxHashMap<String, (usize, &'a Term)>;

impl Default for Setting<'_> {
    fn default() -> Self {
        Self { scope: Scope::default(), variables: Vec::new(), guard: Expr::TRUE }
    }
}

impl<'a> Elaborator<'a> {
    pub fn proofs(&mut self, stated: &Stated<'a>) -> Result<()> {
        self.wiring.sees_all = true;
        let mut steered =
            self.top.steering.map(|it| self.steered_goal(it).map(|name| (name, it))).transpose()?;
        for member in self.members() {
            let Member::Proof(written) = member else { continue };
            let name = self.goal_named(&written.property)?;
            if self.system.book.proofs.contains_key(&name) {
                return refuse(written.property.span, format!("`{name}` has a proof already"));
            }
            let setting = self.state(&name, stated);
            let mut proof = Proof { span: Some(written.span), ..Proof::by(Method::Validity) };
            proof.using = self.lemmas(&written.using)?;
            let steering = steered.take_if(|it| it.0 == name).map(|it| it.1);
            // Its items are read together with those of the steering.
            let is_continued = steering.is_some() && written.method == Method::Abstraction;
            proof.method = match is_continued {
                true => Ok(Method::Abstraction),
                false => unless_unsupported(self.argument(written, &setting, &mut proof))?
                    .map(|()| written.method),
            };
            if let Some(steering) = steering {
                let items = if is_continued { &written.items[..] } else { &[] };
                proof = self.steered(&proof, items, steering, &setting)?;
            }
            Arc::make_mut(&mut self.system.book).proofs.insert(name, proof);
        }
        if let Some((name, steering)) = steered {
            let setting = self.state(&name, stated);
            let proof = self.steered(&Proof::by(Method::Abstraction), &[], steering, &setting)?;
            Arc::make_mut(&mut self.system.book).proofs.insert(name, proof);
        }
        if !self.system.book.proofs.is_empty() {
            Arc::make_mut(&mut self.system.book).types = self.apart(|this| Ok(this.types()))?.0;
        }
        let book = self.system.book.clone();
        for lemma in book.proofs.values().flat_map(|proof| &proof.using) {
            if !self.system.book.statements.contains_key(lemma) {
                self.state(lemma, stated);
            }
        }
        Ok(())
    }

    fn lemmas(&self, names: &[Name]) -> Result<Vec<String>> {
        let mut lemmas = Vec::new();
        for lemma in names {
            let is_axiom = self.system.book.axioms.iter().any(|it| it.name == lemma.text);
            let named = self.goal_named(lemma);
            if !(self.without.contains(&lemma.text) || is_axiom && named.is_err()) {
                lemmas.push(named?);
            }
        }
        Ok(lemmas)
    }

    fn steered_goal(&mut self, steering: &Steering) -> Result<String> {
        if let Some(name) = &steering.property {
            return self.goal_named(name);
        }
        let (name, claim) = (crate::language::Steering::ANY, Claim::Safe(Vec::new()));
        self.system.goals.push(Goal {
            name: name.into(),
            description: String::new(),
            span: None,
            claim,
        });
        Ok(name.into())
    }

    /// A proof by abstraction with the lemmas of `written`, the atoms of what that asserts, and `items`.
    fn steered(
        &mut self,
        written: &Proof,
        items: &'a [(Item, Span)],
        steering: &'a Steering,
        setting: &Setting<'a>,
    ) -> Result<Proof> {
        let mut proof = Proof { span: written.span, ..Proof::by(Method::Abstraction) };
        let using = written.using.iter().cloned().chain(self.lemmas(&steering.using)?);
        proof.using = IndexSet::<String>::from_iter(using).into_iter().collect();
        self.items(Method::Abstraction, items.iter().chain(&steering.items), setting, &mut proof)?;
        let nodes = written.nodes.iter().filter(|it| it.indices.is_empty()).map(|it| &it.assertion);
        let atoms = written.assertions.iter().chain(nodes).flat_map(Formula::atoms).copied();
        proof.assertions.extend(self.exprs.outer_atoms(atoms).into_iter().map(Formula::Atom));
        for (step, span) in &steering.steps {
            proof.recipe.steps.push((self.steer(step, &setting.scope)?, *span));
        }
        Ok(proof)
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

    pub fn goal_named(&self, name: &Name) -> Result<String> {
        let own = self.system.aliases.get(&name.text).unwrap_or(&name.text);
        let known = self.system.goals.iter().map(|goal| &*goal.name);
        if known.clone().any(|it| it == own) {
            return Ok(own.clone());
        }
        let error = Diagnostic::at(name.span, format!("there is no property `{}`", name.text));
        Err(spelling::suggest(error, &name.text, known).into())
    }

    /// Notes the statement of a `property`, and returns its parameters.
    fn state(&mut self, name: &str, stated: &Stated<'a>) -> Setting<'a> {
        let Some(&(module, term)) = stated.get(name) else { return Setting::default() };
        self.within(module, |this| this.state_formula(name, term))
    }

    fn state_formula(&mut self, name: &str, mut term: &'a Term) -> Setting<'a> {
        let mut setting = Setting::default();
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
        self.items(written.method, written.items.iter(), setting, proof)?;
        self.nodes(written, setting, proof)
    }

    /// All but the nodes.
    fn items(
        &mut self,
        method: Method,
        items: impl Iterator<Item = &'a (Item, Span)>,
        setting: &Setting<'a>,
        proof: &mut Proof,
    ) -> Result<()> {
        let (is_abstraction, mut parts) = (method == Method::Abstraction, Vec::new());
        for (item, span) in items {
            if is_abstraction {
                let text = self.sources.text(*span);
                let is_closed = text.ends_with(';')
                    || matches!(item, Item::Part(Part::StandIn(_)) | Item::Show(_));
                proof.recipe.texts.push(format!("{text}{}", if is_closed { "" } else { ";" }));
            }
            match item {
                Item::Part(part) => {
                    self.recipe_part(part, &setting.scope, &mut proof.recipe)?;
                    parts.push(part);
                }
                Item::Assertion(term) if is_abstraction => self.predicate(term, setting, proof)?,
                Item::Assertion(term) => proof.assertions.push(self.assertion(term, setting)?),
                Item::Strengthen(times) => proof.strengthenings += times,
                Item::Decreases(term) if proof.measure.is_some() => {
                    return refuse(term.span, "the proof has `decreases` already");
                }
                Item::Decreases(term) => {
                    let read =
                        |this: &mut Self| this.unprimed(|it| it.integer(term, &setting.scope));
                    proof.measure = Some(self.apart(read)?.0);
                }
                Item::Show(show) => proof.shows.push(self.show(show, &proof.shows)?),
                Item::Rank(rank) => proof.rank.extend(self.rank(rank, &setting.scope)?),
                Item::Gain(term) if proof.gain.is_some() => {
                    return refuse(term.span, "the proof has a gain already");
                }
                Item::Gain(term) => proof.gain = Some(self.length_of_time(term, &setting.scope)?),
                Item::Node(_) | Item::Acceptance(_) => {}
            }
        }
        if is_abstraction {
            proof.recipe.given = [proof.assertions.len(), proof.rank.len()];
            proof.recipe.operations = self.operations.clone();
        }
        self.abstract_state(&parts, &setting.scope, &mut proof.recipe)
    }

    fn assertion(&mut self, term: &'a Term, setting: &Setting<'a>) -> Result<Formula<Expr>> {
        self.unprimed(|this| this.guarded_formula(term, &setting.scope, setting.guard))
    }
}
