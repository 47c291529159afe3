//! Specifications as goals.

use hence_logic::fol::{Expr, Sort};
use hence_logic::{Branching, Diagnostic, Formula, Span};
use hence_model::system::{Claim, Command, Delay, Domain, Failure, Goal, VariableId};

use super::faults::{Effects, and_always, and_everywhere};
use super::formulas::{function_of_formula, logics};
use super::names::Entity;
use super::{Flattener, Scope};
use crate::smv::Result;
use crate::smv::syntax::{Item, Logic, Node, Specification};

/// A failure of a goal that mentions inputs or the next state, and so waits for the transitions.
pub struct Invariant {
    pub goal: usize,
    pub failure: Failure,
}

impl<'a> Flattener<'a> {
    /// In the order of the file. A specification counts once for each instance of its module.
    pub(super) fn goals(&mut self, given: &'a [(&str, Specification)]) -> Result<Vec<Invariant>> {
        let specifications = self.items.iter().filter_map(|&(instance, item)| match item {
            Item::Specification(specification) => Some((instance, specification, None)),
            _ => None,
        });
        let (mut all, mut invariants) = (Vec::from_iter(specifications), Vec::new());
        all.sort_by_key(|(instance, specification, _)| (specification.span.start, *instance));
        all.extend(given.iter().map(|(name, specification)| (0, specification, Some(*name))));
        for (instance, specification, name) in all {
            let Specification { logic, ref formulas, span, .. } = *specification;
            let scope = self.context(specification, instance)?;
            let alias = specification.name.as_ref().map(|name| self.local(instance, name));
            let mut description = specification.text.clone();
            if scope.instance != 0 {
                description += &format!(" IN {}", self.instances[scope.instance].name);
            }
            if let Some(alias) = &alias {
                description = format!("{alias} := {description}");
            }
            self.formula_size = 0;
            let claim = match (logic, formulas.as_deref()) {
                (Logic::Compute(extreme), Ok([from, to])) => {
                    let (from, to) = (self.end(from, scope)?, self.end(to, scope)?);
                    let (name, span) = (format!("compute{}", self.system.delays.len()), Some(span));
                    self.system.delays.push(Delay { name, description, span, extreme, from, to });
                    continue;
                }
                (_, Ok(formulas)) => self.claim(logic, &formulas[0], scope, &mut invariants)?,
                (_, Err(why)) => Claim::Unsupported(why.clone()),
            };
            let name =
                name.map_or_else(|| format!("spec{}", self.system.goals.len()), String::from);
            if let Some(alias) = alias
                && self.system.aliases.insert(alias.clone(), name.clone()).is_some()
            {
                return Err(Diagnostic::at(span, format!("two properties are named `{alias}`")));
            }
            self.system.goals.push(Goal { name, description, span: Some(span), claim });
        }
        Ok(invariants)
    }

    fn context(&mut self, specification: &'a Specification, instance: usize) -> Result<Scope> {
        let Some(node) = &specification.context else { return Ok(Scope::of(instance)) };
        match self.referent(node, Scope::of(instance), true)?.and_then(|it| self.entities.get(&it))
        {
            Some(&Entity::Instance(instance)) => Ok(Scope::of(instance)),
            _ => Err(Diagnostic::at(node.span, "expected an instance of a module")),
        }
    }

    /// Of a delay. That has no verdict for a fault to spoil, so it must have none.
    fn end(&mut self, node: &'a Node, scope: Scope) -> Result<Branching<Expr>> {
        let (formula, effects) = self.apart(|it| it.branching(node, scope))?;
        effects.forbid_step("`COMPUTE`")?;
        match effects.faults.first() {
            Some(it) => {
                Err(Diagnostic::at(it.span, format!("there may be a state in which {}", it.cause)))
            }
            None => Ok(formula),
        }
    }

    /// A fault in a property violates that property alone.
    fn claim(
        &mut self,
        logic: Logic,
        node: &'a Node,
        scope: Scope,
        invariants: &mut Vec<Invariant>,
    ) -> Result<Claim> {
        if let Some(name) = function_of_formula(node).filter(|_| logic != Logic::Invariant) {
            return Ok(Claim::Unsupported(format!(
                "a temporal formula within `{name}` is not supported"
            )));
        }
        let exprs = self.exprs;
        let is_well =
            |effects: &Effects| exprs.not(exprs.or(effects.faults.iter().map(|it| it.when)));
        Ok(match (logic, logics(node)) {
            (Logic::Invariant, _) => {
                let (condition, effects) = self.whole(|it| it.condition(node, scope))?;
                let faults = effects.faults.iter().map(|it| it.failure(Command::guarded(it.when)));
                let failures = faults.chain([Failure::unless(exprs, condition, Some(node.span))]);
                if effects.input.or(effects.next).is_none() {
                    return Ok(Claim::Safe(failures.collect()));
                }
                let goal = self.system.goals.len();
                invariants.extend(failures.map(|failure| Invariant { goal, failure }));
                Claim::Safe(Vec::new())
            }
            (Logic::Psl, [true, true]) => {
                Claim::Unsupported("PSL that mixes LTL and CTL is not supported".into())
            }
            (Logic::Ctl, _) | (Logic::Psl, [_, true]) => {
                let (formula, effects) = self.whole(|it| it.branching(node, scope))?;
                effects.forbid_step("a CTL formula")?;
                Claim::Branching(match is_well(&effects) {
                    Expr::TRUE => formula,
                    is_well => and_everywhere(formula, is_well),
                })
            }
            _ => {
                let (formula, effects) = self.whole(|it| it.linear(node, scope))?;
                Claim::Temporal(match is_well(&effects) {
                    Expr::TRUE => formula,
                    is_well => and_always(formula, self.atom(is_well, effects.input)),
                })
            }
        })
    }

    /// `input` says where the condition reads one, if it does. It is then about the coming step.
    pub(super) fn atom(&mut self, condition: Expr, input: Option<Span>) -> Formula<Expr> {
        match (self.exprs.as_bool(condition), input) {
            (Some(value), _) => Formula::Constant(value),
            (_, None) => Formula::Atom(condition),
            (_, Some(span)) => {
                let record = self.record(condition, None, span);
                Formula::Atom(self.system.variable(record).next)
            }
        }
    }

    /// A variable that says whether the last step met the condition.
    pub(super) fn record(
        &mut self,
        condition: Expr,
        name: Option<String>,
        span: Span,
    ) -> VariableId {
        let name =
            format!("last {}", name.unwrap_or_else(|| format!("input {}", self.records.len())));
        *self.records.entry(condition).or_insert_with(|| {
            let id = self.system.declare(&name, Sort::Bool, Domain::default(), Some(span));
            self.system.variables[id.index()].is_record = true;
            id
        })
    }
}
