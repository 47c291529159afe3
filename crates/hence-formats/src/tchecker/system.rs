//! Declarations to automata.

use hence_logic::{Diagnostic, FileId, Interval, Span, Term};
use hence_model::automata::{Edge, Location, Pace, Part, Process, Sync, Vector};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::code;
use super::lines::{Field, Line, Lines};
use crate::one_line;
use crate::spelling::suggest;
use crate::timed::build::Builder;
use crate::timed::syntax::{Base, Declarator, Dimension, Expr, Initialiser, Name, TypeName};
use crate::timed::{Result, error, limits};

const FORMS: [&str; 8] = [
    "system:name",
    "process:name",
    "event:name",
    "clock:size:name",
    "int:size:min:max:initial:name",
    "location:process:name",
    "edge:process:source:target:event",
    "sync:process@event:process@event",
];

/// Names of one kind, numbered in the order of their declarations.
#[derive(Default)]
struct Table<'a>(IndexSet<&'a str>);

struct System<'a> {
    builder: &'a mut Builder,
    processes: Table<'a>,
    events: Table<'a>,
    /// For each process.
    locations: Vec<Table<'a>>,
    labels: IndexMap<&'a str, Vec<Term>>,
    /// For a process and an event, a guard that one of its edges has.
    guards: FxHashMap<(usize, usize), Span>,
    declared_at: Vec<Span>,
    edges: usize,
}

/// Fills in the automata of `builder`, and says when each label is true.
pub fn build(text: &str, file: FileId, builder: &mut Builder) -> Result<IndexMap<String, Term>> {
    let mut lines = Lines::new(text, file);
    let header = match lines.next()? {
        Some(Line { fields, span, .. }) if fields.len() == 2 && fields[0].text == "system" => span,
        other => {
            let span = other.map_or(Span::new(file, 0..0), |line| line.span);
            return error(span, "a TChecker model starts with `system:name`");
        }
    };
    let mut system = System {
        builder,
        processes: Table::default(),
        events: Table::default(),
        locations: Vec::new(),
        labels: IndexMap::new(),
        guards: FxHashMap::default(),
        declared_at: Vec::new(),
        edges: 0,
    };
    // As in TChecker, an attribute may use a variable that is declared after it.
    let mut others = Vec::new();
    while let Some(line) = lines.next()? {
        match line.fields[0].text {
            "clock" | "int" => system.declare(line)?,
            _ => others.push(line),
        }
    }
    others.into_iter().try_for_each(|line| system.declare(line))?;
    system.finish(header)
}

impl<'a> Table<'a> {
    fn add(&mut self, field: Field<'a>) -> Result<usize> {
        match self.0.insert_full(field.name()?) {
            (index, true) => Ok(index),
            _ => error(field.span, format!("`{}` is declared twice", field.text)),
        }
    }

    fn find(&self, what: &str, field: Field) -> Result<usize> {
        let name = field.name()?;
        self.0.get_index_of(name).ok_or_else(|| {
            let error = Diagnostic::at(field.span, format!("the {what} `{name}` is not declared"));
            suggest(error, name, self.0.iter().copied()).into()
        })
    }
}

/// Removes the attributes with this key, and gives their values.
fn take<'a>(line: &mut Line<'a>, key: &str) -> Vec<Field<'a>> {
    line.attributes.extract_if(.., |[it, _]| it.text == key).map(|[_, value]| value).collect()
}

/// The same for code, of which an empty piece says nothing.
fn take_code<'a>(line: &mut Line<'a>, key: &str) -> Vec<Field<'a>> {
    take(line, key).into_iter().filter(|value| !value.text.is_empty()).collect()
}

impl<'a> System<'a> {
    fn declare(&mut self, mut line: Line<'a>) -> Result<()> {
        let (keyword, span) = (line.fields[0], line.span);
        match (keyword.text, &line.fields[1..]) {
            ("system", _) => return error(span, "there is only one `system` declaration"),
            ("event", &[name]) => drop(self.events.add(name)?),
            ("process", &[name]) => {
                limits::PROCESSES.check(self.processes.add(name)? + 1, span)?;
                let (name, locations, initial) = (name.text.into(), Vec::new(), Vec::new());
                let process = Process { name, locations, initial, priority: 0 };
                self.builder.automata.processes.push(process);
                self.locations.push(Table::default());
                self.declared_at.push(span);
            }
            ("clock", &[size, name]) => {
                self.variable(TypeName::plain(Base::Clock, span), size, name, None)?;
            }
            ("int", &[size, low, high, initial, name]) => {
                let (low, high) = (low.integer()?, high.integer()?);
                if low > high {
                    return error(span, format!("the range from {low} to {high} is empty"));
                }
                let ty = code::integer(Interval::new(low, high), span);
                self.variable(
                    ty,
                    size,
                    name,
                    Some(Expr::number(initial.integer()?, initial.span)),
                )?;
            }
            ("location", &[process, name]) => self.location(process, name, &mut line)?,
            ("edge", &[process, source, target, event]) => {
                self.edge([process, source, target, event], &mut line)?;
            }
            ("sync", parts @ [_, ..]) => self.vector(parts)?,
            (word, _) => {
                let form = FORMS.iter().find(|form| form.split(':').next() == Some(word));
                return match form {
                    Some(form) => error(span, format!("expected `{form}`")),
                    None => error(keyword.span, "expected a declaration, such as `process:name`"),
                };
            }
        }
        for [key, _] in line.attributes {
            let message = format!("the attribute `{}` is unknown here, and is ignored", key.text);
            let known = ["initial", "committed", "urgent", "labels", "invariant", "provided", "do"];
            self.builder.warn(suggest(Diagnostic::at(key.span, message), key.text, known));
        }
        Ok(())
    }

    fn variable(
        &mut self,
        ty: TypeName,
        size: Field,
        name: Field,
        initial: Option<Expr>,
    ) -> Result<()> {
        let (length, span) = (size.integer()?, size.span);
        let name = Name { text: name.name()?.into(), span: name.span };
        let mut declarator = Declarator { name, dimensions: Vec::new(), initial: None };
        if length == 1 {
            declarator.initial = initial.map(Initialiser::Expr);
        } else {
            let count = length.max(0) as usize;
            limits::ELEMENTS.check(count, span)?;
            declarator.dimensions.push(Dimension::Expr(Expr::number(length, span)));
            declarator.initial = initial.map(|value| {
                Initialiser::List(
                    Vec::from_iter((0..count).map(|_| Initialiser::Expr(value.clone()))),
                    span,
                )
            });
        }
        self.builder.declare(&code::declaration(ty, declarator), "", |_| None)
    }

    fn location(&mut self, process: Field, name: Field<'a>, line: &mut Line<'a>) -> Result<()> {
        let process = self.processes.find("process", process)?;
        let location = self.locations[process].add(name)?;
        let [is_initial, is_committed, is_urgent] =
            ["initial", "committed", "urgent"].map(|key| !take(line, key).is_empty());
        let pace = match (is_committed, is_urgent) {
            (true, _) => Pace::Committed,
            (false, true) => Pace::Urgent,
            (false, false) => Pace::Free,
        };
        let at = self.builder.automata.at(process, location);
        for label in take(line, "labels").into_iter().flat_map(|list| list.split(',')) {
            if !label.text.is_empty() {
                self.labels.entry(label.text).or_default().push(at);
            }
        }
        let invariant = code::conjunction(&take_code(line, "invariant"), line.span)?;
        let invariant = self.builder.invariant(&invariant)?;
        let process = &mut self.builder.automata.processes[process];
        process.initial.extend(is_initial.then_some(location));
        let (name, span, edges) = (name.text.into(), line.span, Vec::new());
        process.locations.push(Location { name, span, pace, invariant, edges });
        Ok(())
    }

    fn edge(&mut self, [process, source, target, name]: [Field; 4], line: &mut Line) -> Result<()> {
        let (process, span) = (self.processes.find("process", process)?, line.span);
        let source = self.locations[process].find("location", source)?;
        let target = self.locations[process].find("location", target)?;
        let event = self.events.find("event", name)?;
        let (guards, updates) = (take_code(line, "provided"), take_code(line, "do"));
        let cases = self.builder.guard(&code::conjunction(&guards, span)?)?;
        let body = self.builder.body(&code::update(&updates)?)?;
        let is_trivial = matches!(&cases[..], [only]
            if only.test == Term::TRUE && only.constraints.is_empty() && only.prelude.is_empty());
        if !is_trivial {
            self.guards.insert((process, event), guards[0].span);
        }
        let shown = guards.iter().chain([&name]).chain(&updates).map(|field| field.text);
        let text = one_line(&Vec::from_iter(shown).join("; "));
        self.edges += cases.len();
        limits::EDGES.check(self.edges, span)?;
        self.builder
            .spend(cases.len() * updates.iter().map(|it| it.text.len() / 8).sum::<usize>(), span)?;
        let edges = cases.into_iter().map(|guard| {
            let (text, sync, body) = (text.clone(), Sync::Event(event), body.clone());
            Edge { span, text, guard, sync, body, target }
        });
        self.builder.automata.processes[process].locations[source].edges.extend(edges);
        Ok(())
    }

    fn vector(&mut self, fields: &[Field]) -> Result<()> {
        let (mut parts, mut seen) = (Vec::new(), FxHashSet::default());
        for field in fields {
            let [name, event] = field.split('@')[..] else {
                return error(field.span, "expected `process@event`");
            };
            let (event, is_weak) = match event.split('?')[..] {
                [event, Field { text: "", .. }] => (event, true),
                _ => (event, false),
            };
            let process = self.processes.find("process", name)?;
            if !seen.insert(process) {
                return error(name.span, "a process can take only one part in a synchronisation");
            }
            parts.push(Part { process, event: self.events.find("event", event)?, is_weak });
        }
        self.builder.automata.vectors.push(Vector { parts });
        Ok(())
    }

    fn finish(self, header: Span) -> Result<IndexMap<String, Term>> {
        let automata = &mut self.builder.automata;
        if automata.processes.is_empty() {
            return error(header, "the system has no process");
        }
        let mut shared = FxHashSet::default();
        for part in automata.vectors.iter().flat_map(|vector| &vector.parts) {
            shared.insert((part.process, part.event));
            if let Some(&guard) = self.guards.get(&(part.process, part.event))
                && part.is_weak
            {
                return error(guard, "an edge that is weakly synchronised cannot have a guard");
            }
        }
        for (index, process) in automata.processes.iter_mut().enumerate() {
            if process.initial.is_empty() {
                return error(self.declared_at[index], "this process has no initial location");
            }
            for edge in process.locations.iter_mut().flat_map(|location| &mut location.edges) {
                if matches!(edge.sync, Sync::Event(event) if !shared.contains(&(index, event))) {
                    edge.sync = Sync::Alone;
                }
            }
        }
        let labels = self.labels.into_iter();
        Ok(labels.map(|(label, places)| (label.into(), automata.terms.or(places))).collect())
    }
}
