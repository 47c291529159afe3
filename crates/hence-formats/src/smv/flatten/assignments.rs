//! What the sections of all instances say about initial states, steps and fairness.

use std::ops::Range;

use hence_logic::fol::Expr;
use hence_logic::{Diagnostic, Formula, Infix, Prefix, Span};
use hence_model::system::VariableId;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::faults::{Cause, Effects, Fault};
use super::names::Entity;
use super::values::Value;
use super::{Flattener, Scope};
use crate::smv::Result;
use crate::smv::syntax::{Item, Node, Role, Timing};

/// What a start or a step must do.
#[derive(Default)]
pub struct Rules {
    pub assignments: IndexMap<VariableId, (Expr, Span)>,
    /// Each is true where it has a fault, so that it hides none.
    pub constraints: Vec<Expr>,
    pub faults: Vec<Fault>,
}

#[derive(Default)]
pub struct Behaviour {
    pub start: Rules,
    /// For the steps of all processes.
    pub shared: Rules,
    /// For those of each.
    pub own: Vec<Rules>,
}

impl<'a> Flattener<'a> {
    pub(super) fn behaviour(&mut self) -> Result<Behaviour> {
        let own = self.processes.iter().map(|_| Rules::default()).collect();
        let (mut all, mut timings) =
            (Behaviour { own, ..Behaviour::default() }, FxHashMap::default());
        for (instance, item) in self.items.clone() {
            let scope = Scope::of(instance);
            match item {
                Item::Assign(timing, target, value) => {
                    let (shape, cells) = self.target(target, *timing, scope)?;
                    for cell in cells.clone() {
                        let earlier = *timings.entry(cell).or_insert(*timing);
                        if (earlier == Timing::Always) != (*timing == Timing::Always) {
                            return Err(self.assigned_twice(cell, target.span));
                        }
                    }
                    let assignment = Assignment { shape, first: cells.start, target, value };
                    self.assignment(&assignment, *timing, scope, &mut all)?;
                }
                Item::Constraint(timing, node) => {
                    self.constraint(*timing, node, scope, &mut all)?
                }
                Item::Justice(condition) => {
                    let assumption = self.often(condition, scope, &mut all.shared)?;
                    self.system.assumptions.push(assumption);
                }
                Item::Compassion(trigger, response) => {
                    let trigger = self.often(trigger, scope, &mut all.shared)?;
                    let response = self.often(response, scope, &mut all.shared)?;
                    self.system.assumptions.push(Formula::infix(Infix::Implies, trigger, response));
                }
                _ => {}
            }
        }
        Ok(all)
    }

    fn constraint(
        &mut self,
        timing: Timing,
        node: &'a Node,
        scope: Scope,
        all: &mut Behaviour,
    ) -> Result<()> {
        let (condition, effects) = self.whole(|it| it.condition(node, scope))?;
        let condition = self.exprs.or(effects.faults.iter().map(|it| it.when).chain([condition]));
        match timing {
            Timing::Init => {
                effects.forbid_step("`INIT`").map(|()| all.start.constraints.push(condition))?
            }
            Timing::Next => all.shared.constraints.push(condition),
            Timing::Always => {
                effects.forbid_step("`INVAR`").map(|()| self.system.constraints.push(condition))?
            }
        }
        let rules = if timing == Timing::Init { &mut all.start } else { &mut all.shared };
        rules.faults.extend(effects.faults);
        Ok(())
    }

    fn often(&mut self, node: &'a Node, scope: Scope, rules: &mut Rules) -> Result<Formula<Expr>> {
        let (mut condition, effects) = self.whole(|it| it.condition(node, scope))?;
        effects.forbid_next("a fairness condition")?;
        if effects.input.is_some() {
            let name = node.spelling().map(|it| self.local(scope.instance, &it));
            let record = self.record(condition, name, node.span);
            condition = self.system.variable(record).symbol;
        }
        rules.faults.extend(effects.faults);
        let eventually = Formula::prefix(Prefix::Eventually, Formula::Atom(condition));
        Ok(Formula::prefix(Prefix::Always, eventually))
    }

    /// The value of the variable that is assigned, and its cells.
    fn target(
        &mut self,
        node: &'a Node,
        timing: Timing,
        scope: Scope,
    ) -> Result<(Value, Range<usize>)> {
        let error = |message: String| Err(Diagnostic::at(node.span, message));
        let Some(name) = self.referent(node, scope, false)? else {
            return error("an index on the left of `:=` must be constant".into());
        };
        let (shape, cells) = match self.entities.get(&name) {
            Some(Entity::Variable { now, cells, .. }) => (now.clone(), cells.clone()),
            Some(_) => return error(format!("`{name}` is no variable, and cannot be assigned")),
            None => return Err(self.undeclared(&name, node)),
        };
        match self.cells[cells.start].role {
            Role::Input => error(format!("`{name}` is an input, and cannot be assigned")),
            Role::Frozen if timing != Timing::Init => {
                error(format!("`{name}` is frozen, so only `init({name})` can be assigned"))
            }
            _ => Ok((shape, cells)),
        }
    }

    /// `x := e` is `init(x) := e` and, whichever process runs, `next(x) := next(e)`.
    fn assignment(
        &mut self,
        it: &Assignment<'a>,
        timing: Timing,
        scope: Scope,
        all: &mut Behaviour,
    ) -> Result<()> {
        match timing {
            Timing::Init => self.assign(it, scope, &mut all.start)?.forbid_step("an initial value"),
            Timing::Next => {
                let process = self.instances[scope.instance].process;
                self.assign(it, scope, &mut all.own[process]).map(drop)
            }
            Timing::Always => {
                self.assign(it, scope, &mut all.start)?
                    .forbid_step("the value of a state variable")?;
                self.assign(it, Scope { is_next: true, ..scope }, &mut all.shared).map(drop)
            }
        }
    }

    fn assign(
        &mut self,
        assignment: &Assignment<'a>,
        scope: Scope,
        rules: &mut Rules,
    ) -> Result<Effects> {
        let Assignment { ref shape, first, target, value: node } = *assignment;
        let (codes, mut effects) = self.whole(|it| {
            let (value, mut codes) = (it.value(node, scope)?, Vec::new());
            it.spread(shape, &value, first, &mut codes, node.span).map(|()| codes)
        })?;
        for (cell, code) in (first..).zip(codes) {
            let id = self.cells[cell].id.expect("no input is assigned");
            if rules.assignments.insert(id, (code, target.span)).is_some() {
                return Err(self.assigned_twice(cell, target.span));
            }
        }
        rules.faults.append(&mut effects.faults);
        Ok(effects)
    }

    /// Adds a code for each cell of a variable that looks like `shape`.
    fn spread(
        &mut self,
        shape: &Value,
        value: &Value,
        first: usize,
        codes: &mut Vec<Expr>,
        span: Span,
    ) -> Result<()> {
        match (shape, value) {
            (Value::Array(_, parts), Value::Array(_, values)) if parts.len() == values.len() => {
                let mut pairs = parts.iter().zip(values.iter());
                pairs.try_for_each(|(part, value)| self.spread(part, value, first, codes, span))
            }
            (Value::Array(..), _) => Err(self.mismatch(&shape.describe(self.exprs), value, span)),
            _ => {
                let [code, misfit] = self.pick(value, first + codes.len(), span)?;
                self.fault(misfit, Cause::Range, span);
                codes.push(code);
                self.spend(1, span)
            }
        }
    }

    fn assigned_twice(&self, cell: usize, span: Span) -> Diagnostic {
        Diagnostic::at(span, format!("`{}` is assigned twice", self.cells[cell].name))
    }
}

struct Assignment<'a> {
    shape: Value,
    /// The first cell of the variable.
    first: usize,
    target: &'a Node<'a>,
    value: &'a Node<'a>,
}
