//! Scripts and lone formulas, which may use names that nothing declares.

use std::sync::Arc;

use hence_logic::fol::{Expr, Op, Sort};
use hence_model::system::script::{LoneFormula, Question, Quotation, Script, Show, Step, Tactic};
use indexmap::IndexMap;

use super::steps::EventKind;
use super::values::{Type, Value};
use super::{Elaborator, Meaning, Result, Scope, refuse};
use crate::language::question::{Asked, length};
use crate::language::syntax::{self, Name, ScriptItem, Term, TermKind};
use crate::spelling;

/// The names that have been met, where they need no declaration.
pub type Undeclared = IndexMap<String, Value>;

impl<'a> Elaborator<'a> {
    pub fn question(&mut self, asked: &'a Asked) -> Result<Question> {
        Arc::make_mut(&mut self.system.book).types = self.apart(|this| Ok(this.types()))?.0;
        let formulas = asked.formulas.iter().map(|term| self.lone_formula(term, asked));
        Ok(Question {
            formulas: formulas.collect::<Result<_>>()?,
            script: self.script(&asked.script)?,
        })
    }

    fn lone_formula(&mut self, term: &'a Term, asked: &Asked) -> Result<LoneFormula> {
        // Beside a model, a name that is not declared is likely a misspelling.
        self.undeclared = asked.is_alone.then(Undeclared::new);
        self.quotations = asked.quotes.then(Vec::new);
        let (truth, events) =
            self.apart(|this| this.unprimed(|this| this.condition(term, &Scope::default())))?;
        self.require_one_moment(&[truth], term)?;
        let faults = events.into_iter().filter_map(|event| match event.kind {
            EventKind::Fault(message, _) => Some((event.condition, message.to_string())),
            _ => None,
        });
        let mut undeclared = Vec::new();
        for (name, value) in self.undeclared.take().unwrap_or_default() {
            undeclared.extend(&value.cells);
            self.names.insert(name, Meaning::Value(value));
        }
        let quotations = self.quotations.take().unwrap_or_default();
        Ok(LoneFormula { truth, faults: faults.collect(), undeclared, quotations, span: term.span })
    }

    /// What stands for `term`, whose truth is `meaning`: a quotation, if they are wanted and
    /// `meaning` would not print as plainly.
    pub fn quoted(&mut self, term: &Term, scope: &Scope<'a>, meaning: Expr) -> Expr {
        use TermKind::*;
        let exprs = self.exprs;
        let Some(quotations) = self.quotations.as_mut().filter(|_| scope.is_empty()) else {
            return meaning;
        };
        let text = match *term.kind {
            Not(_) | And(_) | Or(_) | Binary(syntax::Binary::Implies | syntax::Binary::Iff, ..) => {
                return meaning;
            }
            Quantified { .. } | Let(..) | If(..) => format!("({})", self.sources.text(term.span)),
            _ => self.sources.text(term.span).to_owned(),
        };
        let (parts, length) = (exprs.subexpressions([meaning]), length(&text));
        let is_encoded = |&part: &Expr| matches!(exprs.op(part), Op::Select | Op::Ite);
        let is_compound = exprs.is_connective(meaning) && *exprs.op(meaning) != Op::Not;
        let is_plain = parts.len() <= length && !is_compound && !parts.iter().any(is_encoded);
        if is_plain || exprs.is_literal(meaning) {
            return meaning;
        }
        let variable = exprs.variable(format!("#{}#", quotations.len()), Sort::Bool);
        quotations.push(Quotation { variable, meaning, text, length });
        variable
    }

    /// `others` are the earlier ones of the same proof.
    pub fn show(&mut self, written: &'a syntax::proof::Show, others: &[Show]) -> Result<Show> {
        let (condition, span) = (written.condition.clone(), written.span);
        if others.iter().any(|other| other.condition == condition) {
            return refuse(span, "the proof has a script for this already");
        }
        Ok(Show { condition, script: self.script(&written.script)?, span })
    }

    fn script(&mut self, items: &'a [ScriptItem]) -> Result<Script> {
        let (mut scope, mut steps) = (Scope::default(), Vec::new());
        for item in items {
            match item {
                ScriptItem::Variables(binder) => {
                    let ty = self.value_type(&binder.ty, &scope)?;
                    for name in &binder.names {
                        let cells = self.unknown(&name.text, &ty).0;
                        scope = scope.with_value(name, Value::new(ty.clone(), cells));
                    }
                }
                &ScriptItem::Step(ref tactic, span) => {
                    let text = spelling::one_line(self.sources.text(span));
                    steps.push(Step { tactic: self.tactic(tactic, &scope)?, text, span });
                }
            }
        }
        Ok(Script { steps })
    }

    fn tactic(&mut self, tactic: &'a Tactic<Term>, scope: &Scope<'a>) -> Result<Tactic> {
        Ok(match *tactic {
            Tactic::Instantiate(place, ref terms) => {
                let mut cells = Vec::new();
                for term in terms {
                    cells.extend(self.loosely(term, |it| Ok(it.term(term, scope, None)?.cells))?);
                }
                Tactic::Instantiate(place, cells)
            }
            Tactic::Cut(ref term) => {
                Tactic::Cut(self.loosely(term, |it| Ok(vec![it.condition(term, scope)?]))?[0])
            }
            Tactic::Split(place) => Tactic::Split(place),
            Tactic::Skolemise(place, ref names) => Tactic::Skolemise(place, names.clone()),
            Tactic::Induct(ref name) => Tactic::Induct(name.clone()),
            Tactic::Rewrite { equation, is_reversed } => Tactic::Rewrite { equation, is_reversed },
            Tactic::Expand(ref name) => Tactic::Expand(name.clone()),
            Tactic::Hide(ref places) => Tactic::Hide(places.clone()),
            Tactic::Decide { all, prover } => Tactic::Decide { all, prover },
        })
    }

    /// A rule is sound for any term, so run-time errors do not matter here.
    fn loosely(
        &mut self,
        term: &Term,
        build: impl FnOnce(&mut Self) -> Result<Vec<Expr>>,
    ) -> Result<Vec<Expr>> {
        let primed = self.primed;
        self.undeclared = Some(Undeclared::new());
        let built = self.apart(build);
        (self.undeclared, self.primed) = (None, primed);
        let cells = built?.0;
        self.require_one_moment(&cells, term).map(|()| cells)
    }

    pub fn require_one_moment(&self, cells: &[Expr], term: &Term) -> Result<()> {
        if self.exprs.is_timed(cells.iter().copied()) {
            return refuse(term.span, "only a `property` or an `assume` can look at other moments");
        }
        Ok(())
    }

    /// The value of `name`, if it is not declared and need not be. Its first use gives it the type `ty`.
    pub fn undeclared(&mut self, name: &Name, scope: &Scope<'a>, ty: Type) -> Option<Value> {
        if self.undeclared.is_none() || self.find(&name.text, scope).is_some() {
            return None;
        } else if !self.undeclared.as_ref()?.contains_key(&name.text) {
            let cells = self.unknown(&name.text, &ty).0;
            self.undeclared.as_mut()?.insert(name.text.clone(), Value::new(ty, cells));
        }
        self.undeclared.as_ref()?.get(&name.text).cloned()
    }
}
