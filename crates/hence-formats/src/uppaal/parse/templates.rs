//! The labels of locations and edges, and whole templates in XTA.

use hence_model::automata::Pace;
use rustc_hash::FxHashMap;

use super::statements;
use crate::timed::parse::{Cursor, spell};
use crate::timed::syntax::{Expr, Junction, Name};
use crate::timed::{Result, error};
use crate::uppaal::document::{Direction, Document, Edge, Location, Template};

#[derive(Clone, Copy)]
pub enum Label {
    Guard,
    Sync,
    Update,
    Select,
}

impl Document {
    /// Adds a guard or an invariant to `all`. The old syntax joins conditions with commas.
    pub fn condition(&mut self, cursor: &mut Cursor, all: &mut Option<Expr>) -> Result<()> {
        let parts = cursor.list(Cursor::expression)?;
        self.has_old_syntax |= parts.len() > 1;
        *all = all.take().into_iter().chain(parts).reduce(|a, b| a.joined(Junction::All, b));
        Ok(())
    }

    pub fn label(&mut self, cursor: &mut Cursor, label: Label, edge: &mut Edge) -> Result<()> {
        let (tokens, span) = (cursor.rest(), cursor.span());
        match label {
            Label::Select => {
                self.has_new_syntax = true;
                edge.selections.extend(cursor.list(Cursor::binder)?);
                return Ok(());
            }
            Label::Guard => self.condition(cursor, &mut edge.guard)?,
            Label::Update => edge.update.extend(statements::effects(cursor, ";")?),
            Label::Sync => {
                let channel = cursor.operand()?;
                let direction = match cursor.peek(0) {
                    "!" => Direction::Send,
                    "?" => Direction::Receive,
                    _ => return cursor.expected("`!` or `?`"),
                };
                cursor.advance();
                if edge.sync.replace((channel, direction)).is_some() {
                    return error(span, "an edge can have only one synchronisation");
                }
            }
        }
        edge.texts[label as usize] = spell(&tokens[..tokens.len() - cursor.rest().len()]);
        Ok(())
    }

    pub(super) fn template(&mut self, cursor: &mut Cursor) -> Result<Template> {
        cursor.advance();
        let mut template = Template::new(cursor.name()?);
        if cursor.peek(0) == "(" {
            template.parameters = self.enclosed_parameters(cursor)?;
        } else {
            self.has_old_syntax = true;
        }
        cursor.expect("{")?;
        if cursor.eat("}") {
            return Ok(template);
        }
        while !cursor.eat("state") {
            template.definitions.push(self.definition(cursor)?);
        }
        template.locations = cursor.list(|cursor| self.location(cursor))?;
        cursor.expect(";")?;
        marks(cursor, &mut template)?;
        if cursor.eat("trans") {
            let mut source = None;
            template.edges = cursor.list(|cursor| self.edge(cursor, &mut source))?;
            cursor.expect(";")?;
        }
        cursor.expect("}")?;
        Ok(template)
    }

    fn location(&mut self, cursor: &mut Cursor) -> Result<Location> {
        let (name, mut invariant) = (cursor.name()?, None);
        if cursor.eat("{") {
            if !matches!(cursor.peek(0), ";" | "}") {
                self.condition(cursor, &mut invariant)?;
            }
            // An exponential rate, which only a simulation uses.
            while cursor.eat(";") || cursor.eat(":") {
                cursor.expression()?;
            }
            cursor.expect("}")?;
        }
        Ok(Location { id: name.clone(), name, pace: Pace::Free, invariant })
    }

    /// An edge that names no source has that of the edge before it.
    fn edge(&mut self, cursor: &mut Cursor, last_source: &mut Option<Name>) -> Result<Edge> {
        let start = cursor.span();
        let source = match last_source.take() {
            Some(source) if matches!(cursor.peek(0), "->" | "-u->") => source,
            _ => cursor.name()?,
        };
        *last_source = Some(source.clone());
        if !cursor.eat("-u->") {
            cursor.expect("->")?;
        }
        let mut edge = Edge::new(source, cursor.name()?, cursor.since(start));
        cursor.expect("{")?;
        for (keyword, label) in [
            ("select", Label::Select),
            ("guard", Label::Guard),
            ("sync", Label::Sync),
            ("assign", Label::Update),
        ] {
            if cursor.eat(keyword) {
                self.label(cursor, label, &mut edge)?;
                cursor.expect(";")?;
            }
        }
        if cursor.peek(0) == "probability" {
            cursor.between(["probability", ";"], Cursor::expression)?;
        }
        cursor.expect("}")?;
        Ok(edge)
    }
}

/// Reads which locations are branch points, committed, urgent or initial.
fn marks(cursor: &mut Cursor, template: &mut Template) -> Result<()> {
    let names = template.locations.iter().map(|location| location.id.text.clone());
    let numbers: FxHashMap<_, usize> = names.zip(0..).collect();
    while let keyword @ ("branchpoint" | "commit" | "urgent" | "init") = cursor.peek(0) {
        let span = cursor.advance();
        for name in cursor.list(Cursor::name)? {
            match (keyword, numbers.get(&name.text)) {
                ("branchpoint", _) => template.branch_point = Some(span),
                (_, None) => {
                    return error(name.span, format!("there is no location `{}`", name.text));
                }
                ("init", _) if template.initial.is_some() => {
                    return error(name.span, "a template has only one initial location");
                }
                ("init", _) => template.initial = Some(name),
                (_, Some(&number)) => {
                    let pace = if keyword == "commit" { Pace::Committed } else { Pace::Urgent };
                    let location = &mut template.locations[number];
                    location.pace = location.pace.max(pace);
                }
            }
        }
        cursor.expect(";")?;
    }
    Ok(())
}
