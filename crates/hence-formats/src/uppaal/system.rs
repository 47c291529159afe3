//! The global declarations, and the processes that the `system` line asks for.

use std::rc::Rc;

use hence_logic::{Diagnostic, Interval, Span};
use rustc_hash::FxHashMap;

use super::defines::Defines;
use super::document::{Definition, Document, Instance, Item};
use super::processes::Blueprint;
use crate::spelling::{count, suggest};
use crate::timed::build::{Builder, Meaning, Passing, Scope, Type, Value, length};
use crate::timed::syntax::{Expr, Name, Parameter};
use crate::timed::{Result, error, limits};

/// A template, or an instance of one that may still have parameters.
struct Maker<'a> {
    parameters: &'a [Parameter],
    home: Scope,
    source: Source<'a>,
}

enum Source<'a> {
    Template(Blueprint<'a>),
    /// With the number of the maker that it gives its arguments to.
    Instance(&'a Instance, usize),
}

struct System<'a> {
    builder: &'a mut Builder,
    makers: Vec<Maker<'a>>,
    numbers: FxHashMap<&'a str, usize>,
    /// In the old syntax each parameter of a template is a reference unless it is constant.
    is_old: bool,
    edges: usize,
}

/// Fills in the automata of `builder`, and leaves it in the scope of queries.
pub fn build(document: &Document, defines: &mut Defines, builder: &mut Builder) -> Result<()> {
    let is_old = document.has_old_syntax && !document.has_new_syntax;
    let (makers, numbers) = Default::default();
    let mut system = System { builder, makers, numbers, is_old, edges: 0 };
    let mut priorities = None;
    for item in &document.items {
        match item {
            Item::Definition(Definition::Data(declaration)) => {
                system.builder.declare(declaration, "", |name| defines.take(&name.text))?;
            }
            Item::Definition(Definition::Function(it)) => system.builder.declare_function(it)?,
            Item::Template(template) => {
                let source = Source::Template(Blueprint::new(template, system.builder)?);
                system.add(&template.name, &template.parameters, source)?;
            }
            Item::Instance(instance) => {
                let of = system.find(&instance.of)?;
                let wanted = system.makers[of].parameters.len();
                if instance.arguments.len() != wanted {
                    let (name, wanted) = (&instance.of, count(wanted, "argument"));
                    return error(name.span, format!("`{}` takes {wanted}", name.text));
                }
                system.add(&instance.name, &instance.parameters, Source::Instance(instance, of))?;
            }
            Item::Priorities(_, span) if priorities.is_some() => {
                return error(*span, "a model has only one declaration of channel priorities");
            }
            Item::Priorities(levels, _) => priorities = Some(system.priorities(levels)?),
        }
    }
    let global = system.builder.here();
    let mut families = Vec::new();
    for (level, priority) in document.system.iter().zip(0..) {
        for name in level {
            families.push((name, system.family(name, priority)?));
        }
    }
    let automata = &mut builder.automata;
    let priorities = priorities.unwrap_or_default();
    for (number, channel) in automata.channels.iter_mut().enumerate() {
        channel.priority = priorities.get(&number).copied().unwrap_or(automata.default_priority);
    }
    builder.open(global);
    for (name, family) in families {
        builder.bind(name, family)?;
    }
    builder.offer("deadlock", Meaning::Deadlock);
    Ok(())
}

impl<'a> System<'a> {
    fn add(
        &mut self,
        name: &'a Name,
        parameters: &'a [Parameter],
        source: Source<'a>,
    ) -> Result<()> {
        if self.numbers.insert(&name.text, self.makers.len()).is_some() {
            return error(name.span, format!("`{}` is declared twice", name.text));
        }
        self.makers.push(Maker { parameters, home: self.builder.here(), source });
        Ok(())
    }

    fn find(&self, name: &Name) -> Result<usize> {
        self.numbers.get(&*name.text).copied().ok_or_else(|| {
            let error = Diagnostic::at(name.span, format!("there is no template `{}`", name.text));
            suggest(error, &name.text, self.numbers.keys().copied()).into()
        })
    }

    /// Sets the default priority, and gives those of the channels that are named.
    fn priorities(&mut self, levels: &[Vec<Option<Expr>>]) -> Result<FxHashMap<usize, u32>> {
        let mut named = FxHashMap::default();
        for (level, priority) in levels.iter().zip(0..) {
            for entry in level {
                let Some(expr) = entry else {
                    self.builder.automata.default_priority = priority;
                    continue;
                };
                for channel in self.builder.channels(expr)? {
                    if named.insert(channel, priority).is_some() {
                        return error(expr.span, "this channel has a priority already");
                    }
                }
            }
        }
        Ok(named)
    }

    /// Makes a process for each choice of the free parameters of `name`.
    fn family(&mut self, name: &Name, priority: u32) -> Result<Meaning> {
        let maker = self.find(name)?;
        let Maker { parameters, home, .. } = self.makers[maker];
        let range = |parameter: &Parameter| match self
            .builder
            .within(home, |builder| builder.parameter_type(parameter))?
            .0
        {
            Type::Integer { range, is_bounded: true } if !parameter.is_reference => Ok(range),
            Type::Boolean if !parameter.is_reference => Ok(Interval::BIT),
            _ => {
                let free = &parameter.declarator.name.text;
                let message = format!("`{}` needs an argument for `{free}`", name.text);
                let help = "only a value parameter with a range, such as `int[0, 3]`, may be free";
                Err(Diagnostic::at(name.span, message).with_help(help).into())
            }
        };
        let ranges: Rc<[Interval]> = parameters.iter().map(range).collect::<Result<_>>()?;
        let first = self.builder.automata.processes.len();
        let size = ranges.iter().fold(1, |size: usize, &range| size.saturating_mul(length(range)));
        limits::PROCESSES.check(size.saturating_add(first), name.span)?;
        for member in 0..size {
            let mut stride = size;
            let values = Vec::from_iter(ranges.iter().map(|&range| {
                stride /= length(range);
                range.low + (member / stride % length(range)) as i64
            }));
            let shown = match &values[..] {
                [] => name.text.to_string(),
                _ => format!(
                    "{}({})",
                    name.text,
                    Vec::from_iter(values.iter().map(i64::to_string)).join(",")
                ),
            };
            let argument = |value| (Value::Term(self.builder.terms().int(value)), name.span);
            let arguments = values.into_iter().map(argument).collect();
            self.process(maker, arguments, &shown, priority)?;
        }
        Ok(Meaning::Processes { first, ranges })
    }

    fn process(
        &mut self,
        mut maker: usize,
        mut arguments: Vec<(Value, Span)>,
        name: &str,
        priority: u32,
    ) -> Result<()> {
        let (prefix, is_old) = (format!("{name}."), self.is_old);
        let is_reference =
            |parameter: &Parameter| parameter.is_reference || is_old && !parameter.ty.is_constant;
        let bind = |builder: &mut Builder, maker: &Maker, arguments: Vec<(Value, Span)>| {
            maker.parameters.iter().zip(arguments).try_for_each(|(parameter, argument)| {
                let passing = match &maker.source {
                    _ if is_reference(parameter) => Passing::Reference,
                    Source::Template(it) if it.assigns(&parameter.declarator.name) => {
                        Passing::Variable
                    }
                    _ => Passing::Unchanging,
                };
                builder.bind_parameter(&prefix, parameter, passing, argument)
            })
        };
        loop {
            let present @ Maker { home, source, .. } = &self.makers[maker];
            match *source {
                Source::Instance(instance, of) => {
                    self.builder.spend(1, instance.name.span)?;
                    let targets = self.makers[of].parameters.iter().zip(&instance.arguments);
                    arguments = self.builder.within(*home, |builder| {
                        bind(builder, present, arguments)?;
                        let argument = |(parameter, expr): (_, &Expr)| {
                            Ok((builder.argument(expr, is_reference(parameter))?, expr.span))
                        };
                        targets.map(argument).collect::<Result<_>>()
                    })?;
                    maker = of;
                }
                Source::Template(ref blueprint) => {
                    self.builder.open(*home);
                    bind(self.builder, present, arguments)?;
                    return blueprint.instantiate(name, priority, &mut self.edges, self.builder);
                }
            }
        }
    }
}
