//! Actions, and the arrays that actions and processes come in.

use std::rc::Rc;

use hence_logic::Span;
use hence_logic::fol::{Expr, Substitution};
use hence_model::Strength;
use hence_model::system::Task;

use super::commands::Case;
use super::composition::Label;
use super::moves::Mover;
use crate::language::elaborate::values::{Map, Type, Value, require_values};
use crate::language::elaborate::{Elaborator, Result, Scope, distinct, refuse, refuse_with};
use crate::language::syntax::{self, Action, Effect, Name, Term};
use crate::spelling;

/// One action or process of an array, or the only one.
#[derive(Clone)]
pub struct Instance {
    pub name: String,
    pub index: Index,
}

#[derive(Clone)]
pub enum Index {
    None,
    /// With its place among the indices.
    Fixed(Value, usize),
    /// They cannot be listed, so each step chooses one.
    Open(Type),
}

impl Instance {
    /// How many choices, the first of each of its steps, make its index.
    pub fn choices(&self) -> usize {
        if let Index::Open(ty) = &self.index { ty.width() } else { 0 }
    }

    pub fn task(&self, name: &str, strength: Strength) -> Task {
        Task { indices: self.choices(), ..Task::new(name, strength) }
    }
}

impl<'a> Elaborator<'a> {
    /// A map from the indices of an array.
    pub fn family(&mut self, index: Option<&'a (Name, syntax::Type)>) -> Result<Option<Rc<Map>>> {
        let Some((_, written)) = index else { return Ok(None) };
        let key = self.constant_type(written)?;
        self.require_storable(&key, written.span)?;
        Ok(Some(self.map_type(key, Type::Bool, false)))
    }

    pub fn instances_of(&self, name: &str, family: Option<&Map>) -> Vec<Instance> {
        let only = |index| vec![Instance { name: name.into(), index }];
        let Some(family) = family else { return only(Index::None) };
        let Some(keys) = &family.keys else { return only(Index::Open(family.key.clone())) };
        let instance = |(place, key): (usize, &Vec<Expr>)| Instance {
            name: format!("{name}{}", self.subscript(&family.key, key)),
            index: Index::Fixed(Value::new(family.key.clone(), key.clone()), place),
        };
        keys.iter().enumerate().map(instance).collect()
    }

    /// The index in the current step.
    pub(super) fn index_of(
        &mut self,
        instance: &Instance,
        written: Option<&(Name, syntax::Type)>,
    ) -> Option<Value> {
        match &instance.index {
            Index::None => None,
            Index::Fixed(value, _) => Some(value.clone()),
            Index::Open(ty) => Some(self.choose(&written?.0.text, ty)),
        }
    }

    pub fn action(&mut self, action: &'a Action, outer: &Scope<'a>) -> Result<()> {
        let family = self.family(action.index.as_ref())?;
        self.require_no_fault()?;
        let name = self.qualified(&action.name.text);
        for instance in self.instances_of(&name, family.as_deref()) {
            let mut parameters = Vec::new();
            let ((), step) = self.new_step(|this| {
                let index =
                    action.index.as_ref().zip(this.index_of(&instance, action.index.as_ref()));
                let scope = index.map(|(written, value)| outer.with_value(&written.0, value));
                let scope = scope.unwrap_or(outer.clone());
                let scope =
                    this.unprimed(|this| this.enter_action(action, scope, &mut parameters))?;
                match &action.effect {
                    Effect::Statements(body) => this.unprimed(|this| this.run_block(body, &scope)),
                    Effect::Relation { changes, relation } => {
                        this.relate(changes, relation, &scope)
                    }
                }
            })?;
            let task = action.fairness.map(|strength| instance.task(&instance.name, strength));
            let case = Case { step, text: self.action_text(action), actors: Vec::new() };
            let pieces = self.add_pieces(&instance.name, action.span, task, vec![case])?;
            self.urge(action.urgency, pieces.clone())?;
            let label = Label {
                module: self.module,
                action: action.name.text.clone(),
                instance: instance.name,
                parameters,
            };
            self.pieces[pieces.start].labels.push(label);
            self.note_move(Mover::Action(name.clone()), instance.index, 0, pieces);
        }
        Ok(())
    }

    fn action_text(&self, action: &Action) -> String {
        let span = match &action.effect {
            Effect::Relation { relation, .. } => relation.span,
            Effect::Statements(body) => match body.first().zip(body.last()) {
                Some((first, last)) => Span { end: last.span.end, ..first.span },
                None => return String::new(),
            },
        };
        spelling::one_line(self.sources.text(span))
    }

    fn enter_action(
        &mut self,
        action: &'a Action,
        mut scope: Scope<'a>,
        parameters: &mut Vec<Value>,
    ) -> Result<Scope<'a>> {
        for (name, written) in Self::each_bound(&action.parameters)? {
            let ty = self.value_type(written, &scope)?;
            parameters.push(self.choose(&name.text, &ty));
            scope = scope.with_value(name, parameters[parameters.len() - 1].clone());
        }
        if let Some(guard) = &action.guard {
            let guard = self.condition(guard, &scope)?;
            self.wait_for(guard);
        }
        Ok(scope)
    }

    fn relate(&mut self, changes: &'a [Name], relation: &'a Term, scope: &Scope<'a>) -> Result<()> {
        distinct(changes)?;
        let mut variables = Vec::new();
        for name in changes {
            let place = self.named_place(name, scope)?;
            require_values(&place.ty, name.span)?;
            if !place.path.is_empty() {
                return refuse(
                    name.span,
                    "`changes` needs a port that is connected to a whole variable",
                );
            }
            variables.push((&*name.text, place.variable));
        }
        let (next, mark) = (self.choose_next(&variables), self.step.events.len());
        let (truth, connections) = self.tracking(|this| this.condition(relation, scope))?;
        if connections.iter().any(|it| it.is_primed && !it.is_shared) {
            return refuse_with(
                relation.span,
                "an action cannot speak of the next value of a connected input",
                "an `out let` follows its inputs with no delay",
            );
        }
        self.wait_for(truth);
        let mut inputs = self.primed_since(mark);
        inputs.retain(|it| !next.contains_key(it));
        if let Some(&kept) = inputs.iter().find(|it| !self.environment.next.contains_key(it)) {
            let message = format!(
                "this speaks of `{}`, which the action does not change",
                self.exprs.name(kept)
            );
            return refuse_with(relation.span, message, "name the variable after `changes`");
        }
        if !inputs.is_empty() {
            let events = self.step.events.split_off(mark);
            self.step.choices.extend_from_slice(&self.environment.command.choices);
            self.wait_for(self.environment.command.guard);
            self.step.events.extend(events);
        }
        let pairs = next.iter().chain(&self.environment.next).map(|(&next, &value)| (next, value));
        let mut substitution = Substitution::new(self.exprs, pairs);
        self.substitute_since(mark, &mut [], &mut substitution);
        self.write_next(&next);
        Ok(())
    }
}
