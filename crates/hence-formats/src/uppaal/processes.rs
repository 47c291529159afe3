//! From a template to a process.

use hence_logic::{Span, Term};
use hence_model::automata::{Condition, Edge, Location, Process, Sync};
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{self, Definition, Direction, Template};
use crate::one_line;
use crate::timed::build::{Builder, Meaning, Writes, length};
use crate::timed::syntax::Name;
use crate::timed::{Result, error, limits, unsupported};

/// A template with what is the same for all its processes.
pub struct Blueprint<'a> {
    template: &'a Template,
    /// Of its locations, by their ids.
    numbers: FxHashMap<&'a str, usize>,
    writes: Writes,
}

impl<'a> Blueprint<'a> {
    pub fn new(template: &'a Template, builder: &mut Builder) -> Result<Self> {
        let (mut numbers, mut names) = (FxHashMap::default(), FxHashSet::default());
        for (number, document::Location { id, name, .. }) in template.locations.iter().enumerate() {
            if numbers.insert(&*id.text, number).is_some() {
                return error(id.span, format!("`{}` is declared twice", id.text));
            }
            if !names.insert(&name.text) {
                return error(name.span, format!("`{}` is declared twice", name.text));
            }
        }
        let mut writes = Writes::default();
        for definition in &template.definitions {
            if let Definition::Function(function) = definition {
                writes.names.extend(builder.effects.declare(function).names);
            }
        }
        for statement in template.edges.iter().flat_map(|edge| &edge.update) {
            builder.effects.scan(statement, &mut writes);
        }
        Ok(Self { template, numbers, writes })
    }

    pub fn assigns(&self, name: &Name) -> bool {
        self.writes.names.contains(&name.text)
    }

    fn location(&self, id: &Name) -> Result<usize> {
        match self.numbers.get(&*id.text) {
            Some(&number) => Ok(number),
            None => error(id.span, format!("there is no location `{}`", id.text)),
        }
    }

    /// Adds a process, whose parameters are bound in the present frame. `edges` counts those of the
    /// whole model.
    pub fn instantiate(
        &self,
        name: &str,
        priority: u32,
        edges: &mut usize,
        builder: &mut Builder,
    ) -> Result<()> {
        let (template, prefix) = (self.template, format!("{name}."));
        if let Some(span) = template.branch_point {
            return unsupported(span, "probabilistic branch points");
        }
        let Some(initial) = &template.initial else {
            return error(template.name.span, "this template has no initial location");
        };
        for definition in &template.definitions {
            match definition {
                Definition::Data(declaration) => builder.declare(declaration, &prefix, |_| None)?,
                Definition::Function(function) => builder.declare_function(function)?,
            }
        }
        let mut locations = Vec::with_capacity(template.locations.len());
        for &document::Location { ref name, pace, ref invariant, .. } in &template.locations {
            let (name, span) = (name.text.to_string(), name.span);
            builder.spend(OBJECT, span)?;
            let invariant = match invariant {
                Some(invariant) => builder.invariant(invariant)?,
                None => Condition::of(Term::TRUE, span),
            };
            locations.push(Location { name, span, pace, invariant, edges: Vec::new() });
        }
        for edge in &template.edges {
            let target = self.location(&edge.target)?;
            let made = &mut locations[self.location(&edge.source)?].edges;
            Expansion { edge, target, made, count: edges, chosen: Vec::new() }.select(builder)?;
        }
        let (name, initial) = (name.into(), vec![self.location(initial)?]);
        builder.automata.processes.push(Process { name, locations, initial, priority });
        builder.members.push(builder.here());
        Ok(())
    }
}

/// The work that a location or an edge counts as, which bounds their memory.
const OBJECT: usize = 8;

/// The edges that one written edge stands for.
struct Expansion<'a> {
    edge: &'a document::Edge,
    target: usize,
    made: &'a mut Vec<Edge>,
    count: &'a mut usize,
    /// The values of its first selections.
    chosen: Vec<i64>,
}

impl Expansion<'_> {
    fn select(&mut self, builder: &mut Builder) -> Result<()> {
        let Some(binder) = self.edge.selections.get(self.chosen.len()) else {
            return self.emit(builder);
        };
        let (range, span) = (builder.domain(&binder.ty)?, binder.name.span);
        limits::NESTING.check(self.chosen.len(), span)?;
        builder.spend(length(range), span)?;
        (range.low..=range.high).try_for_each(|value| {
            self.chosen.push(value);
            builder.within(builder.here(), |builder| {
                let value = builder.terms().int(value);
                builder.bind(&binder.name, Meaning::Term(value))?;
                self.select(builder)
            })?;
            self.chosen.pop();
            Ok(())
        })
    }

    fn emit(&mut self, builder: &mut Builder) -> Result<()> {
        let (span, target) = (self.edge.span, self.target);
        let cases = match &self.edge.guard {
            Some(guard) => builder.guard(guard)?,
            None => vec![Condition::of(Term::TRUE, span)],
        };
        *self.count += cases.len();
        limits::EDGES.check(*self.count, span)?;
        for guard in cases {
            builder.spend(OBJECT, span)?;
            let timed = (!guard.constraints.is_empty()).then_some(guard.span);
            let (sync, body) = (self.sync(timed, builder)?, builder.body(&self.edge.update)?);
            self.made.push(Edge { span, text: self.text(), guard, sync, body, target });
        }
        Ok(())
    }

    /// `timed` is the guard, if that has clocks.
    fn sync(&self, timed: Option<Span>, builder: &mut Builder) -> Result<Sync> {
        let Some((channel, direction)) = &self.edge.sync else { return Ok(Sync::Alone) };
        let number = builder.computed(channel, |builder, channel| {
            match (builder.channel(channel)?, timed) {
                ((_, true), Some(guard)) => {
                    error(guard, "an edge on an urgent channel cannot have clocks in its guard")
                }
                ((number, _), _) => Ok(number),
            }
        })?;
        Ok(match direction {
            Direction::Send => Sync::Send(number),
            Direction::Receive => Sync::Receive(number),
        })
    }

    fn text(&self) -> String {
        let choices = self.edge.selections.iter().zip(&self.chosen);
        let choices = choices.map(|(binder, value)| format!("{}: {value}", binder.name.text));
        let choices = Vec::from_iter(choices).join(", ");
        let parts = [&choices].into_iter().chain(&self.edge.texts).filter(|it| !it.is_empty());
        one_line(&Vec::from_iter(parts.map(String::as_str)).join("; "))
    }
}
