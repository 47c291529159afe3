//! Makes a module of each part, and gives its parameters their values.

use std::rc::Rc;

use hence_logic::fol::Expr;
use hence_model::system::extended::Time;
use hence_model::system::hierarchy::{Cases, Lens};

use super::duties::Moment;
use super::{Module, Parts, Place};
use crate::language::elaborate::steps::{Index, Instance};
use crate::language::elaborate::values::{Value, require_values};
use crate::language::elaborate::{
    Elaborator, Meaning, Result, Scope, distinct, refuse, refuse_with, unsupported,
};
use crate::language::limits;
use crate::language::syntax::parts::Part;
use crate::language::syntax::{Constant, Member, Name, Role, Term, Type};
use crate::language::top::Top;

impl<'a> Elaborator<'a> {
    /// Reads the declarations, and goes down to the part in focus, which becomes the only module.
    pub fn descend(&mut self) -> Result<()> {
        let (top, subject) = (self.top, &self.focus.subject);
        top.declarations.iter().try_for_each(|it| self.declaration(it))?;
        self.globals = self.names.clone();
        for parameter in top.system.iter().flat_map(|system| &system.parameters) {
            let set = self.values.iter().rfind(|it| it.0 == parameter.name.text).map(|it| &it.1);
            match set
                .or(parameter.value.as_ref())
                .filter(|_| subject.is_generic && subject.path.is_empty())
            {
                Some(value) => self.give(parameter, Some((value, 0, &Scope::default())), true)?,
                None => self.constant(parameter, self.values)?,
            }
        }
        self.define_abbreviations(self.members())?;
        for (at, (cases, name)) in subject.path.iter().enumerate() {
            self.decide(cases)?;
            let mut places = self.places()?.into_iter();
            let (_, place) = places.find(|it| it.0 == *name).expect("a survey has found it");
            let is_generic =
                !cases.is_empty() || subject.is_generic && at + 1 == subject.path.len();
            let part = self.instantiate(String::new(), place, is_generic)?;
            self.switch_to(part);
            (self.module, self.modules) =
                (0, vec![Module { place: None, ..self.modules.swap_remove(part) }]);
            self.abbreviations.clear();
            self.wiring.duties.clear();
        }
        Ok(())
    }

    fn define_abbreviations(&mut self, members: Vec<&'a Member>) -> Result<()> {
        members.into_iter().try_for_each(|member| match member {
            Member::Abbreviation(name, term) => self.define(name, Meaning::Abbreviation(term)),
            _ => Ok(()),
        })
    }

    /// Gives the current module the members of a variant.
    pub(super) fn adopt(&mut self, members: Vec<&'a Member>) -> Result<()> {
        let is_defined = |member: &&Member| {
            let Member::Abbreviation(name, term) = member else { return true };
            matches!(self.names.get(&name.text), Some(Meaning::Abbreviation(own)) if own.span == term.span)
        };
        self.define_abbreviations(members.iter().copied().filter(|it| !is_defined(it)).collect())?;
        self.modules[self.module].members = members;
        Ok(())
    }

    /// Decides the `if`s of the current module, and returns the condition on which they go so.
    fn decide(&mut self, cases: &Cases) -> Result<Expr> {
        let mut variants = self.variants(cases)?.into_iter();
        match (variants.next(), variants.next()) {
            (Some(only), None) => self.adopt(only.members).map(|()| only.condition),
            (_, other) => {
                let span = other.and_then(|it| it.cases.last().map(|case| case.0));
                unsupported(
                    span.unwrap_or(self.modules[self.module].name.span),
                    "the members of a part depend on an open constant",
                )
            }
        }
    }

    /// Makes the modules of all parts, down to the shells.
    pub fn unfold(&mut self) -> Result<()> {
        let (cases, span) = (&self.focus.cases, self.modules[0].name.span);
        let condition = self.decide(cases)?;
        if !cases.is_empty() {
            self.constrain(condition, span, "this case of the system is impossible")?;
        }
        // Whether contracts can be met is no matter of behaviour, unless they speak of that.
        let root = &self.modules[0];
        if self.focus.lens == Lens::Consistency && root.parts().next().is_none() {
            let (shown, is_part) =
                (self.shown_names(), self.focus.subject.placement.time.is_some());
            let is_named = |it: &&Member| matches!(it, Member::Process(own) if shown.contains(&*own.name.text));
            let is_needed = root.members.iter().any(is_named) || root.system.is_none() && !is_part;
            self.modules[0].is_shell = self.survey.nodes[0].has_behaviour && !is_needed;
        }
        self.unfold_parts(0)
    }

    fn unfold_parts(&mut self, depth: usize) -> Result<()> {
        let (parent, mut made) = (self.module, Vec::new());
        for (name, place) in self.places()? {
            let part = place.part;
            limits::PART_DEPTH.check(depth + 1, part.name.span)?;
            let module = self.instantiate(self.qualified(&name), place, false)?;
            self.modules[module].is_shell = parent == 0 && self.is_to_be_shell(module);
            self.modules[parent].children.push(module);
            made.push((part, module));
            self.within(module, |this| match this.modules[module].is_shell {
                true => this.decide_for_shell(),
                false => this.decide(&Vec::new()).and_then(|_| this.unfold_parts(depth + 1)),
            })?;
        }
        for part in Vec::from_iter(self.modules[parent].parts()) {
            let modules =
                made.iter().filter(|it| std::ptr::eq(it.0, part)).map(|it| it.1).collect();
            let family = self.family(part.index.as_ref())?;
            self.define(&part.name, Meaning::Part(Rc::new(Parts { family, modules })))?;
        }
        Ok(())
    }

    /// Its variants may differ in what is hidden, and in how they define an output.
    fn decide_for_shell(&mut self) -> Result<()> {
        let variants = self.variants(&Vec::new())?;
        let interface = |members: &[&'a Member]| {
            let each = members.iter().filter_map(|member| match member {
                Member::Variables(it) if it.is_output || it.role != Role::Own => {
                    let names = Vec::from_iter(it.binder.names.iter().map(|name| &name.text));
                    Some(format!(
                        "{} {names:?} {}",
                        it.role as u8,
                        self.sources.text(it.binder.ty.span)
                    ))
                }
                Member::Init(term)
                | Member::Rely(term)
                | Member::Assume(term)
                | Member::Abbreviation(_, term) => Some(format!("{:?}", term.span)),
                _ => None,
            });
            std::collections::BTreeSet::from_iter(each)
        };
        let module = &self.modules[self.module];
        match variants.split_first() {
            Some((first, others))
                if others.iter().all(|it| interface(&it.members) == interface(&first.members)) =>
            {
                self.adopt(first.members.clone())
            }
            _ => unsupported(
                module.name.span,
                format!(
                    "the ports of `{}`, or what it assumes, depend on an open constant",
                    module.path
                ),
            ),
        }
    }

    /// The parts of the current module by their names, with those of an array one by one.
    pub(super) fn places(&mut self) -> Result<Vec<(String, Place<'a>)>> {
        let mut places = Vec::new();
        for part in Vec::from_iter(self.modules[self.module].parts()) {
            for (name, scope) in self.each_index(&part.name.text, part.index.as_ref())? {
                places.push((name, Place { parent: self.module, part, scope }));
            }
        }
        Ok(places)
    }

    /// `name` with each value of the `index`, and a scope that has it.
    pub fn each_index(
        &mut self,
        name: &str,
        index: Option<&'a (Name, Type)>,
    ) -> Result<Vec<(String, Scope<'a>)>> {
        let family = self.family(index)?;
        let place = |instance: Instance| match (instance.index, index) {
            (Index::Fixed(value, _), Some((bound, _))) => {
                Ok((instance.name, Scope::default().with_value(bound, value)))
            }
            (Index::Open(_), Some((_, ty))) => refuse_with(
                ty.span,
                format!("an array of parts needs a fixed size, of at most {}", limits::LISTED),
                "fix the constant with `-D`, or write a recursive system for a proof by induction",
            ),
            _ => Ok((instance.name, Scope::default())),
        };
        self.instances_of(name, family.as_deref()).into_iter().map(place).collect()
    }

    /// A new module. If it `is_generic`, an argument that has no fixed value is left open.
    pub(super) fn instantiate(
        &mut self,
        path: String,
        place: Place<'a>,
        is_generic: bool,
    ) -> Result<usize> {
        let Place { parent, part, ref scope } = place;
        let definition = self.definition(part)?;
        limits::PARTS.check(self.modules.len(), part.name.span)?;
        self.spend(
            self.globals.len() + definition.members.len() + self.top.declarations.len(),
            part.name.span,
        )?;
        let (names, module) = (self.globals.clone(), self.modules.len());
        self.modules.push(Module {
            path,
            place: Some(place.clone()),
            names,
            ..Module::of(&definition)
        });
        let rank = |time| {
            [Time::Discrete, Time::Dense, Time::SuperDense].iter().position(|&it| it == time)
        };
        if rank(self.modules[module].time()) > rank(self.modules[parent].time()) {
            let time =
                if self.modules[module].time() == Time::Dense { "dense" } else { "super_dense" };
            return refuse_with(
                part.system.span,
                format!("this part is in {time} time, and its system is not"),
                format!("write `system {} in {time} time`", self.modules[parent].name.text),
            );
        }
        let parameters = definition.system.map_or(&[][..], |it| &it.parameters);
        if let Some(extra) = part.arguments.get(parameters.len()) {
            return refuse(extra.span, format!("`{}` has no parameter for this", part.system.text));
        }
        self.within(module, |this| {
            for (at, parameter) in parameters.iter().enumerate() {
                let usual = Scope::default();
                let given = part.arguments.get(at).map(|it| (it, parent, scope));
                let value = given.or(parameter.value.as_ref().map(|it| (it, module, &usual)));
                if value.is_none() && !this.top.is_specification {
                    return refuse(
                        part.system.span,
                        format!(
                            "`{}` needs a value for `{}`",
                            part.system.text, parameter.name.text
                        ),
                    );
                }
                this.give(parameter, value, is_generic)?;
            }
            this.define_abbreviations(this.members())
        })?;
        Ok(module)
    }

    fn definition(&self, part: &Part) -> Result<Top<'a>> {
        distinct(part.connections.iter().map(|it| &it.0))?;
        let Some(name) = self.top.systems().find(|it| it.text == part.system.text) else {
            let message = format!("there is no system `{}`", part.system.text);
            return Err(part
                .system
                .not_found(message, self.top.systems().map(|it| &*it.text))
                .into());
        };
        Ok(Top::named(self.top.declarations, name))
    }

    /// Defines a parameter of the current module by a term of some module, or leaves it open.
    fn give(
        &mut self,
        parameter: &'a Constant,
        written: Option<(&'a Term, usize, &Scope<'a>)>,
        is_generic: bool,
    ) -> Result<()> {
        let (name, usual) = (&parameter.name, Scope::default());
        let ty = match (&parameter.ty, &parameter.value) {
            (Some(ty), _) => self.constant_type(ty)?,
            (None, Some(value)) => {
                self.apart(|this| this.term(value, &usual, None))?.0.ty.widened()
            }
            (None, None) => return refuse(name.span, "a constant needs a type or a value"),
        };
        require_values(&ty, name.span)?;
        let mut value = None;
        if let Some((term, module, scope)) = written {
            let (cells, events) =
                self.within(module, |it| it.apart(|this| this.first_value(term, scope, &ty)))?;
            self.require_constant(&cells, term.span)?;
            if !is_generic || cells.iter().all(|&it| self.exprs.is_literal(it)) {
                self.step.events.extend(events);
                self.require_no_fault()?;
                value = Some((Value::new(ty.clone(), cells), term.span));
            }
        }
        let Some((value, span)) = value else {
            self.wiring.is_widened |= written.is_some();
            let value = self.open_constant(name, ty)?;
            return self.define_constant(parameter, value, false);
        };
        self.define(name, Meaning::Value(value))?;
        let Some(term) = &parameter.condition else { return Ok(()) };
        let condition = self.unprimed(|this| this.condition(term, &usual))?;
        self.require_no_fault()?;
        let message = format!("`{}` does not meet its `where`", self.qualified(&name.text));
        if self.cannot_happen(condition) {
            return refuse(span, message);
        }
        self.owe(Moment::State, condition, span, message);
        Ok(())
    }
}
