//! What names stand for. Arguments are passed by name, so a parameter is a definition whose body
//! stands in the parent.

use std::ops::Range;
use std::rc::Rc;

use hence_logic::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::faults::Effects;
use super::functions::Function;
use super::values::Value;
use super::{Flattener, Scope};
use crate::smv::syntax::{Kind, Node};
use crate::smv::{Result, limits};
use crate::spelling;

/// From this depth on, a definition is worked out first, and its user tried again.
const MOST_DEPTH: usize = 500;

#[derive(Clone)]
pub enum Entity {
    /// One cell, or an array of them.
    Variable {
        now: Value,
        next: Value,
        is_input: bool,
        cells: Range<usize>,
    },
    Definition(usize),
    Instance(usize),
    Function(Rc<Function>),
}

struct Definition<'a> {
    name: String,
    body: &'a Node<'a>,
    instance: usize,
    is_parameter: bool,
}

/// A definition, and whether it is read in the next state.
type Use = (usize, bool);

#[derive(Default)]
pub struct Definitions<'a> {
    all: Vec<Definition<'a>>,
    meanings: FxHashMap<Use, (Value, Effects)>,
    open: FxHashSet<Use>,
    postponed: Option<Use>,
}

fn member(whole: &str, name: &str) -> String {
    if whole.is_empty() { name.into() } else { format!("{whole}.{name}") }
}

fn circular(name: &str, span: Span) -> Diagnostic {
    Diagnostic::at(span, format!("`{name}` is defined in terms of itself"))
}

impl<'a> Flattener<'a> {
    pub(super) fn local(&self, instance: usize, name: &str) -> String {
        member(&self.instances[instance].name, name)
    }

    pub(super) fn add(&mut self, name: String, entity: Entity, span: Span) -> Result<()> {
        if self.entities.contains_key(&name) {
            return Err(Diagnostic::at(span, format!("`{name}` is declared twice")));
        }
        self.spend(name.len() / 64, span)?;
        self.entities.insert(name, entity);
        limits::NAMES.check(self.entities.len(), span)
    }

    pub(super) fn define(&mut self, name: &'a Node, body: &'a Node, instance: usize) -> Result<()> {
        let full = self.constant_path(name, instance)?;
        self.add_definition(
            Definition { name: full, body, instance, is_parameter: false },
            name.span,
        )
    }

    pub(super) fn bind(
        &mut self,
        name: String,
        body: &'a Node,
        at: usize,
        span: Span,
    ) -> Result<()> {
        self.add_definition(Definition { name, body, instance: at, is_parameter: true }, span)
    }

    fn add_definition(&mut self, definition: Definition<'a>, span: Span) -> Result<()> {
        self.add(definition.name.clone(), Entity::Definition(self.definitions.all.len()), span)?;
        self.definitions.all.push(definition);
        Ok(())
    }

    /// Finds the mistakes in definitions that nothing uses. A mere name may be an instance.
    pub(super) fn check_definitions(&mut self) -> Result<()> {
        for index in 0..self.definitions.all.len() {
            let Definition { body, is_parameter, .. } = self.definitions.all[index];
            if !is_parameter && !body.is_path() {
                self.settle((index, false), body.span)?;
            }
        }
        Ok(())
    }

    /// The full name that `node` spells, declared or not. `None` if it is no name, or has an index
    /// that is not constant.
    pub(super) fn path(&mut self, node: &'a Node, scope: Scope) -> Result<Option<String>> {
        Ok(match &node.kind {
            Kind::Name("self") => Some(self.instances[scope.instance].name.clone()),
            Kind::Name(name) => Some(self.local(scope.instance, name)),
            Kind::Member(whole, name) => {
                self.referent(whole, scope, true)?.map(|it| member(&it, name))
            }
            Kind::Index(pair) => {
                let Some(whole) = self.referent(&pair[0], scope, true)? else { return Ok(None) };
                let index = self.integer(&pair[1], scope)?;
                self.exprs.as_number(index).map(|index| format!("{whole}[{index}]"))
            }
            _ => None,
        })
    }

    /// The same through parameters, and if `is_through_all`, through other definitions too.
    pub(super) fn referent(
        &mut self,
        node: &'a Node,
        scope: Scope,
        is_through_all: bool,
    ) -> Result<Option<String>> {
        let Some(name) = self.path(node, scope)? else { return Ok(None) };
        let Some(&Entity::Definition(index)) = self.entities.get(&name) else {
            return Ok(Some(name));
        };
        let Definition { body, instance, is_parameter, .. } = self.definitions.all[index];
        if !body.is_path() || !is_parameter && !is_through_all {
            return Ok(Some(name));
        }
        self.spend(1, node.span)?;
        if self.depth > 3 * limits::NESTING.most {
            return Err(circular(&name, node.span));
        }
        self.depth += body.height + 1;
        // A `forall` around the use of a name binds nothing in its definition.
        let bound = std::mem::take(&mut self.bound);
        let referent = self.referent(body, Scope { instance, ..scope }, is_through_all);
        self.bound = bound;
        self.depth -= body.height + 1;
        referent
    }

    pub(super) fn constant_path(&mut self, node: &'a Node, instance: usize) -> Result<String> {
        let path = self.path(node, Scope::of(instance))?;
        path.ok_or_else(|| Diagnostic::at(node.span, "an index in this name is not constant"))
    }

    /// The value of a name, which may have dots.
    pub(super) fn named(&mut self, node: &'a Node, scope: Scope) -> Result<Value> {
        if let Kind::Name(name) = node.kind
            && let Some((_, value)) = self.bound.iter().rfind(|it| it.0 == name)
        {
            return Ok(value.clone());
        }
        let Some(full) = self.path(node, scope)? else {
            let message = "only an instance, named with constant indices, has members";
            return Err(Diagnostic::at(node.span, message));
        };
        let symbol = node.spelling().and_then(|it| self.symbols.get_index_of(&it));
        let meaning = match self.entity(&full, scope, node.span)? {
            None => self.running(&full, symbol.is_some(), scope, node.span)?,
            meaning => meaning,
        };
        match (meaning, symbol.map(|it| Value::symbol(self.exprs, it))) {
            (Some(value), Some(symbol)) if value != symbol => {
                let message = format!("this may mean `{full}` or the constant of that name");
                Err(Diagnostic::at(node.span, message).with_help("rename one of them"))
            }
            (Some(value), _) | (_, Some(value)) => Ok(value),
            (None, None) => Err(self.undeclared(&full, node)),
        }
    }

    /// `running`, which in a plain instance is that of its process unless a constant is so called.
    fn running(
        &mut self,
        full: &str,
        is_symbol: bool,
        scope: Scope,
        span: Span,
    ) -> Result<Option<Value>> {
        let (owner, last) = full.rsplit_once('.').unwrap_or(("", full));
        let is_running = last == "running" && self.processes.len() > 1;
        let Some(&Entity::Instance(owner)) = self.entities.get(owner).filter(|_| is_running) else {
            return Ok(None);
        };
        let process = self.instances[owner].process;
        if is_symbol && self.processes[process] != owner {
            return Ok(None);
        }
        self.read_input(full, scope, span)?;
        Ok(Some(Value::Bool(self.exprs.equal(self.selector, self.exprs.int(process)))))
    }

    pub(super) fn undeclared(&self, full: &str, node: &Node) -> Diagnostic {
        let error = Diagnostic::at(node.span, format!("`{full}` is not declared"));
        let (owner, last) = full.rsplit_once('.').unwrap_or(("", full));
        if let Some((left, right)) = last.split_once('-')
            && self.entities.contains_key(&member(owner, left))
        {
            return error.with_help(format!("a name may contain `-`; write `{left} - {right}`"));
        }
        let siblings = self.entities.keys().map(|it| it.rsplit_once('.').unwrap_or(("", it)));
        let siblings = siblings.filter(|it| it.0 == owner).map(|it| it.1);
        let symbols = self.symbols.iter().map(String::as_str);
        spelling::suggest(error, last, siblings.chain(symbols).chain(["TRUE", "FALSE"]))
    }

    fn read_input(&mut self, name: &str, scope: Scope, span: Span) -> Result<()> {
        if scope.is_next {
            return Err(Diagnostic::at(span, format!("`{name}` is an input, and has no `next`")));
        }
        self.effects.input.get_or_insert(span);
        Ok(())
    }

    pub(super) fn entity(&mut self, name: &str, scope: Scope, span: Span) -> Result<Option<Value>> {
        Ok(Some(match self.entities.get(name).cloned() {
            None => return Ok(None),
            Some(Entity::Variable { now, next, is_input, .. }) => {
                if is_input {
                    self.read_input(name, scope, span)?;
                }
                if scope.is_next { next } else { now }
            }
            Some(Entity::Definition(index)) => {
                self.settle((index, scope.is_next), span)?;
                let (value, effects) = &self.definitions.meanings[&(index, scope.is_next)];
                self.effects.include(effects, span);
                value.clone()
            }
            Some(Entity::Function(_)) => {
                return Err(Diagnostic::at(span, format!("the function `{name}` needs arguments")));
            }
            Some(Entity::Instance(_)) => {
                return Err(Diagnostic::at(span, "an instance of a module has no value"));
            }
        }))
    }

    /// Gives a definition its meaning. However long a chain is, the stack stays shallow.
    fn settle(&mut self, wanted: Use, span: Span) -> Result<()> {
        let definitions = &mut self.definitions;
        if definitions.meanings.contains_key(&wanted) {
            return Ok(());
        } else if definitions.open.contains(&wanted) {
            return Err(circular(&definitions.all[wanted.0].name, span));
        } else if !definitions.open.is_empty() && self.depth > MOST_DEPTH {
            definitions.postponed = Some(wanted);
            return Err(Diagnostic::at(span, "postponed"));
        } else if !definitions.open.is_empty() {
            return self.work_out(wanted);
        }
        let mut waiting = vec![wanted];
        while let Some(next) = waiting.pop() {
            match (self.work_out(next), self.definitions.postponed.take()) {
                (_, Some(first)) => {
                    self.definitions.open.insert(next);
                    waiting.extend([next, first]);
                }
                (result, None) => result?,
            }
        }
        Ok(())
    }

    fn work_out(&mut self, wanted: Use) -> Result<()> {
        let Definition { body, instance, .. } = self.definitions.all[wanted.0];
        self.definitions.open.insert(wanted);
        let bound = std::mem::take(&mut self.bound);
        let meaning = self.apart(|it| it.value(body, Scope { instance, is_next: wanted.1 }));
        self.bound = bound;
        self.definitions.open.remove(&wanted);
        self.definitions.meanings.insert(wanted, meaning?);
        Ok(())
    }
}
