//! What a proof by abstraction observes. Any value that a run-time error leaves will do, since the conditions are about
//! that value.

use hence_logic::fol::{Expr, Sort};
use hence_logic::{Diagnostic, Span};
use hence_model::system::abstraction::{Divider, Observation, Operation, Recipe, Steer};
use hence_model::system::proof::Proof;

use super::Setting;
use crate::language::elaborate::names::Meaning;
use crate::language::elaborate::values::{Buffer, Type, Value, places};
use crate::language::elaborate::{Elaborator, Result, Scope, bounds, refuse};
use crate::language::limits;
use crate::language::syntax::abstraction::{self as syntax, Part, Replaced, Step};
use crate::language::syntax::{Binder, Name, Term};
use crate::spelling;

impl<'a> Elaborator<'a> {
    pub fn operation(
        &mut self,
        name: &Name,
        parameters: &'a [Binder],
        fact: &'a Term,
    ) -> Result<()> {
        let read = |this: &mut Self| {
            let setting = this.bind(parameters, &Setting::default())?;
            Ok((
                this.exprs.implies(setting.guard, this.condition(fact, &setting.scope)?),
                setting.variables,
            ))
        };
        let ((truth, parameters), _) = self.apart(|this| this.unprimed(read))?;
        self.require_one_moment(&[truth], fact)?;
        self.operations
            .add(self.exprs, Operation { name: name.text.clone(), parameters, fact: truth });
        Ok(())
    }

    /// A value in one state.
    pub(super) fn observed(&mut self, term: &'a Term, scope: &Scope<'a>) -> Result<Value> {
        let mut value = self.apart(|this| this.unprimed(|it| it.term(term, scope, None)))?.0;
        value.cells.iter_mut().for_each(|cell| *cell = self.on_the_clock(*cell));
        self.require_one_moment(&value.cells, term).map(|()| value)
    }

    /// A condition, which may look into the past, or a term with few values.
    pub(super) fn predicate(
        &mut self,
        term: &'a Term,
        setting: &Setting<'a>,
        proof: &mut Proof,
    ) -> Result<()> {
        match self.observed(term, &setting.scope) {
            Ok(value) if value.ty != Type::Bool => {
                proof.recipe.observations.extend(self.observations(
                    &self.written(term),
                    &value,
                    term.span,
                )?);
            }
            _ => proof.assertions.push(self.assertion(term, setting)?),
        }
        Ok(())
    }

    fn written(&self, term: &Term) -> String {
        spelling::one_line(self.sources.text(term.span))
    }

    /// One for each cell.
    pub(super) fn observations(
        &mut self,
        name: &str,
        value: &Value,
        span: Span,
    ) -> Result<Vec<Observation>> {
        let mut all = Vec::new();
        for (cell, &term) in self.cells(&value.ty).into_iter().zip(&value.cells) {
            let mut domain = cell.domain;
            if cell.sort == Sort::Int && domain.members.is_empty() {
                domain = bounds::meet(domain, self.bounds.of(term));
            }
            if domain.values(cell.sort, limits::ABSTRACT_VALUES).is_none() {
                let message = format!(
                    "`{name}` is not known to have at most {} values",
                    limits::ABSTRACT_VALUES
                );
                return Err(Diagnostic::at(span, message)
                    .with_help("observe conditions on it, or replace it with `as`")
                    .into());
            }
            all.push(Observation {
                name: format!("{name}{}", cell.suffix),
                term,
                domain,
                process: None,
            });
        }
        Ok(all)
    }

    /// All but what declares abstract variables.
    pub(super) fn recipe_part(
        &mut self,
        part: &'a Part,
        scope: &Scope<'a>,
        recipe: &mut Recipe,
    ) -> Result<()> {
        match part {
            &Part::Construction(construction) => recipe.construction = construction,
            &Part::MostNodes(most) => recipe.most_nodes = Some(most),
            Part::Named(name, term) => {
                let value = self.observed(term, scope)?;
                recipe.observations.extend(self.observations(&name.text, &value, name.span)?);
            }
            Part::As(replaced, function, arguments) => {
                for (name, value) in self.replaced_values(replaced, scope)? {
                    let call = |this: &mut Self| {
                        this.unprimed(|it| it.call_on(function, &value, arguments, scope))
                    };
                    let (image, name) = (self.apart(call)?.0, format!("{name}.{}", function.text));
                    recipe.observations.extend(self.observations(&name, &image, function.span)?);
                    recipe.hidden.extend(value.cells);
                }
            }
            Part::Hide(terms) => {
                for term in terms {
                    if let Some((_, Meaning::Part(parts))) = self.meaning_of(term, scope)? {
                        recipe.hidden.extend(self.cells_of_parts(parts.modules.clone()));
                        continue;
                    }
                    let cells = match self.apart(|this| this.process_named(term, scope))?.0 {
                        Some((process, index)) => self
                            .state_of(process, index.as_ref())
                            .into_iter()
                            .flat_map(|it| it.1.cells)
                            .collect(),
                        None => self.observed(term, scope)?.cells,
                    };
                    if cells.iter().any(|&cell| self.exprs.as_variable(cell).is_none()) {
                        return refuse(
                            term.span,
                            "only a variable, a process or a part can be hidden",
                        );
                    }
                    recipe.hidden.extend(cells);
                }
            }
            Part::Keep(terms) => {
                terms.iter().try_for_each(|term| self.keep(term, scope, recipe))?
            }
            Part::Variables(_) | Part::Relate(_) | Part::StandIn(_) => {}
        }
        Ok(())
    }

    /// The variables that these modules and their parts declare outside processes.
    fn cells_of_parts(&mut self, mut modules: Vec<usize>) -> Vec<Expr> {
        let mut cells = Vec::new();
        while let Some(module) = modules.pop() {
            modules.extend(&self.modules[module].children);
            for (_, variable) in self.modules[module].variables.clone() {
                cells.extend(self.read(variable, None).cells);
            }
        }
        cells.retain(|&it| self.exprs.as_variable(it).is_some());
        cells
    }

    /// Each with its name. A queue is the sequence of its messages.
    fn replaced_values(
        &mut self,
        replaced: &'a Replaced,
        scope: &Scope<'a>,
    ) -> Result<Vec<(String, Value)>> {
        let mut all = Vec::new();
        match replaced {
            Replaced::Terms(terms) => {
                for term in terms {
                    all.push((self.written(term), self.observed(term, scope)?));
                }
            }
            Replaced::Type(written) => {
                let (wanted, mut pending) = (self.constant_type(written)?, Vec::new());
                pending.extend((0..self.variables.len()).rev().map(|at| self.read(at, None)));
                while let Some(Value { ty, cells, .. }) = pending.pop() {
                    match &ty {
                        _ if ty == wanted && !cells.is_empty() => {
                            let suffix = self.cells(&ty).remove(0).suffix;
                            let name = self.exprs.name(cells[0]);
                            all.push((
                                name.strip_suffix(&suffix).unwrap_or(name).into(),
                                Value::new(ty, cells),
                            ));
                        }
                        Type::Record(fields) => pending.extend(
                            fields
                                .iter()
                                .zip(places(fields))
                                .rev()
                                .map(|(it, at)| Value::new(it.1.clone(), cells[at].into())),
                        ),
                        Type::Map(map) if map.keys.is_some() && !cells.is_empty() => pending
                            .extend(
                                cells
                                    .chunks(map.element.width())
                                    .rev()
                                    .map(|it| Value::new(map.element.clone(), it.into())),
                            ),
                        _ => {}
                    }
                }
                if all.is_empty() {
                    return refuse(
                        written.span,
                        format!("no variable has the type `{}`", self.describe(&wanted)),
                    );
                }
            }
        }
        for (_, value) in &mut all {
            if let Type::Channel(channel) = &value.ty
                && let Buffer::Sequence(_) = channel.buffer
            {
                value.ty = Type::Sequence(channel.message.clone().into());
            }
        }
        Ok(all)
    }

    /// The location of a process, and those of its variables that have few values.
    fn keep(&mut self, term: &'a Term, scope: &Scope<'a>, recipe: &mut Recipe) -> Result<()> {
        let Some((process, index)) =
            self.apart(|this| this.unprimed(|it| it.process_named(term, scope)))?.0
        else {
            return refuse(term.span, "expected a process, such as `P[i]`");
        };
        let cells = index.as_ref().map_or(&[][..], |it| &it.cells);
        self.require_rigid(cells, term.span)?;
        if let &[cell] = cells
            && !recipe.kept.contains(&cell)
        {
            recipe.kept.push(cell);
        }
        let owner = self.written(term);
        for (name, value, locations) in self.state_of(process, index.as_ref()) {
            let own = self
                .observations(&format!("{owner}.{name}"), &value, term.span)
                .unwrap_or_default();
            let process = locations.map(|it| (owner.clone(), it));
            recipe
                .observations
                .extend(own.into_iter().map(|it| Observation { process: process.clone(), ..it }));
        }
        Ok(())
    }

    pub(super) fn steer(&mut self, step: &'a Step, scope: &Scope<'a>) -> Result<Steer> {
        Ok(match *step {
            Step::Refine(rounds) => Steer::Refine(rounds),
            Step::Rank(ref term) => match self.observed(term, scope)? {
                Value { ty: Type::Int(..) | Type::Word(_) | Type::Real, cells, .. } => {
                    Steer::Rank(cells[0])
                }
                _ => return refuse(term.span, "here a rank is a number"),
            },
            Step::Split(node, ref divider) => Steer::Split(
                node,
                match *divider {
                    syntax::Divider::Before(other) => Divider::Before(other),
                    syntax::Divider::After(other) => Divider::After(other),
                    syntax::Divider::Enabled(ref step) => {
                        Divider::Enabled(self.named_step(step, scope)?)
                    }
                    syntax::Divider::Condition(ref term) => {
                        let value = self.observed(term, scope)?;
                        let truth: Vec<Expr> =
                            self.apart(|this| this.coerce(&value, &Type::Bool, term.span))?.0;
                        Divider::Condition(truth[0])
                    }
                },
            ),
        })
    }
}
