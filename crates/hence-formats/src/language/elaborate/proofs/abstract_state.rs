//! The variables and actions that only an abstraction has: those of a relation, and those of a stand-in.
//!
//! They are read as if they were the system's, and then taken out of it again.

use hence_logic::Span;
use hence_logic::fol::Expr;
use hence_model::system::abstraction::{Action, Observation, Recipe, StandIn};
use hence_model::system::{Command, Transition};

use crate::language::elaborate::values::Value;
use crate::language::elaborate::{Elaborator, Meaning, Result, Scope, refuse};
use crate::language::syntax::abstraction::{self as syntax, Part};
use crate::language::syntax::{Binder, Role};

impl<'a> Elaborator<'a> {
    pub(super) fn abstract_state(
        &mut self,
        parts: &[&'a Part],
        scope: &Scope<'a>,
        recipe: &mut Recipe,
    ) -> Result<()> {
        let declared = parts
            .iter()
            .filter_map(|it| if let Part::Variables(it) = it { Some(it) } else { None });
        let relations =
            parts.iter().filter_map(|it| if let Part::Relate(it) = it { Some(it) } else { None });
        let spans =
            relations.clone().map(|it| it.span).chain(declared.clone().map(|it| it.ty.span));
        if let Some(span) = spans.min_by_key(|it| it.start) {
            self.aside(span, |this| {
                let first = this.system.variables.len();
                for binder in declared {
                    this.declare_abstract(binder)?;
                }
                for term in relations {
                    let relation =
                        this.apart(|this| this.unprimed(|it| it.condition(term, scope)))?.0;
                    this.require_one_moment(&[relation], term)?;
                    recipe.relations.push(relation);
                }
                recipe.related = this.system.variables[first..].into();
                Ok(())
            })?;
        }
        for part in parts {
            let Part::StandIn(written) = part else { continue };
            if recipe.stand_in.is_some() || !recipe.relations.is_empty() {
                return refuse(
                    written.name.span,
                    "an abstraction with a `process` can have no other, and no `relate`",
                );
            }
            recipe.stand_in =
                Some(self.aside(written.name.span, |this| this.stand_in(written, scope))?);
        }
        Ok(())
    }

    /// Returns their cells.
    fn declare_abstract(&mut self, binder: &'a Binder) -> Result<Vec<Observation>> {
        let (ty, mut all) = (self.constant_type(&binder.ty)?, Vec::new());
        for name in &binder.names {
            let variable = self.declare(name, &ty, Role::Own, None)?;
            self.define(name, Meaning::Variable(variable, None))?;
            let value = Value::new(ty.clone(), self.variables[variable].symbols.clone());
            all.extend(self.observations(&name.text, &value, name.span)?);
        }
        Ok(all)
    }

    fn stand_in(&mut self, written: &'a syntax::StandIn, scope: &Scope<'a>) -> Result<StandIn> {
        let syntax::StandIn { name, family, .. } = written;
        match self.look_up(family, scope)? {
            // With `-D` there may be few, and each is then abstracted as it is.
            Meaning::Process(process) if self.processes[process].family.is_some() => {}
            _ => return refuse(family.span, format!("`{}` is no array of processes", family.text)),
        }
        let mut meanings = Vec::new();
        for variables in &written.variables {
            let (Some(term), [_]) = (&variables.value, &variables.binder.names[..]) else {
                let message = "each variable here needs a value of its own, which is what it says of the system";
                return refuse(variables.binder.names[0].span, message);
            };
            let ty = self.constant_type(&variables.binder.ty)?;
            let cells = self.apart(|this| this.unprimed(|it| it.typed(term, scope, &ty)))?.0;
            self.require_one_moment(&cells, term)?;
            meanings.extend(cells);
        }
        let mut own = Vec::new();
        for variables in &written.variables {
            own.extend(self.declare_abstract(&variables.binder)?);
        }
        let variables =
            own.into_iter().zip(meanings).map(|(it, term)| (it.term, Observation { term, ..it }));
        let (variables, first) = (variables.collect(), self.pieces.len());
        for action in &written.actions {
            self.action(action, scope)?;
        }
        let action = |transition: &Transition| {
            let Command { choices, guard, assignments } =
                transition.command.with(self.exprs, &self.environment.command);
            let assignments =
                assignments.into_iter().map(|(id, it)| (self.system.variable(id).symbol, it));
            Action {
                name: transition.name.clone(),
                choices,
                guard,
                assignments: assignments.collect(),
            }
        };
        let transitions = self.pieces[first..].iter().map(|it| &it.transition);
        let actions =
            transitions.filter(|it| it.command.guard != Expr::FALSE).map(action).collect();
        Ok(StandIn { name: name.text.clone(), family: family.text.clone(), variables, actions })
    }

    /// Forgets the names, variables and transitions that `build` adds.
    fn aside<T>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (cells, tasks, pieces) =
            (self.system.variables.len(), self.system.tasks.len(), self.pieces.len());
        let (variables, moves) = (self.variables.len(), self.moves.len());
        let saved =
            (self.names.clone(), self.ids.clone(), self.cell_names.clone(), self.failures.clone());
        let (clock, result) = (self.master_clock, build(self));
        if self.master_clock != clock {
            return refuse(span, "this can read `time` only if the system itself does");
        }
        (self.names, self.ids, self.cell_names, self.failures) = saved;
        self.system.variables.truncate(cells);
        self.system.open_types.retain(|it| it.variable.index() < cells);
        self.system.tasks.truncate(tasks);
        self.variables.truncate(variables);
        self.moves.truncate(moves);
        self.pieces.truncate(pieces);
        result
    }
}
