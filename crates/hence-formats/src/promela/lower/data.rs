//! Declarations. A structure becomes one variable for each leaf, with a dimension for each array on
//! the way to it.

use std::rc::Rc;

use hence_logic::Span;
use hence_model::{Channels, Domain, TemplateId, Variable, VariableId};

use super::Lowerer;
use super::initialisers::{Initial, Value};
use super::names::LocalScope;
use super::types::{self, Element, Layout};
use crate::promela::syntax::{Declarator, Expression, Initialiser, Type};
use crate::promela::{Result, limits};

/// A declared variable, or a field of one.
pub struct Data {
    pub length: Option<usize>,
    pub shape: Shape,
}

pub enum Shape {
    Leaf(VariableId),
    Record(Vec<(Rc<str>, Rc<Data>)>),
}

/// The way from a declared name to a field.
struct Path {
    name: String,
    dimensions: Vec<usize>,
    /// What the initialiser there can see.
    scope: LocalScope,
    span: Span,
}

impl<'a> Lowerer<'a> {
    /// Declares a variable in the current scope, and adds the values that it starts with.
    pub(super) fn declare(
        &mut self,
        base: &Type,
        declarator: &'a Declarator,
        initials: &mut Vec<Initial<'a>>,
    ) -> Result<Rc<Data>> {
        let layout = self.layout(base, declarator)?;
        let span = layout.name.span;
        self.reserve(layout.values(), span)?;
        // Each call of an inline has its own variables, and a counterexample must tell them apart.
        let count =
            self.namesakes.entry((self.context.owner, layout.name.text.clone())).or_default();
        *count += 1;
        let name = match count {
            1 => layout.name.text.to_string(),
            _ => format!("{}#{count}", layout.name.text),
        };
        let path = Path { name, dimensions: Vec::new(), scope: self.context.scope, span };
        let data = self.allocate(&layout, path, initials)?;
        self.bind(layout.name, data.clone())?;
        Ok(data)
    }

    fn reserve(&mut self, values: usize, span: Span) -> Result<()> {
        self.values = self.values.saturating_add(values);
        limits::VALUES.check(self.values, span)
    }

    fn allocate(
        &mut self,
        layout: &Layout<'a>,
        mut path: Path,
        initials: &mut Vec<Initial<'a>>,
    ) -> Result<Rc<Data>> {
        if let Some(length) = layout.length {
            path.name.push_str("[]");
            path.dimensions.push(length);
        }
        let shape = match &layout.element {
            Element::Scalar(domain) => self.allocate_leaf(layout, *domain, path, initials)?,
            Element::Bit(notation) => {
                let domain = types::bit(*notation, layout.length.is_some());
                self.allocate_leaf(layout, domain, path, initials)?
            }
            Element::Record(record) => {
                let mut fields = Vec::with_capacity(record.fields.len());
                for field in &record.fields {
                    let name = format!("{}.{}", path.name, field.name.text);
                    let path =
                        Path { name, dimensions: path.dimensions.clone(), scope: None, ..path };
                    fields.push((field.name.text.clone(), self.allocate(field, path, initials)?));
                }
                Shape::Record(fields)
            }
        };
        Ok(Rc::new(Data { length: layout.length, shape }))
    }

    fn allocate_leaf(
        &mut self,
        layout: &Layout<'a>,
        domain: Domain,
        Path { name, dimensions, scope, span }: Path,
        initials: &mut Vec<Initial<'a>>,
    ) -> Result<Shape> {
        limits::VARIABLES.check(self.program.variables.len() + 1, span)?;
        let owner = self.context.owner;
        let variable =
            self.program.declare(Variable { name, dimensions, domain, owner, offset: 0, span });
        match layout.initialiser {
            None => {}
            Some(Initialiser::Value(value)) => {
                self.constants.extend(value.literal().map(|value| (variable, value)));
                initials.push(Initial { variable, value: Value::Same(value), scope });
            }
            Some(Initialiser::List(values)) => {
                initials.push(Initial { variable, value: Value::Each(values), scope });
            }
            Some(Initialiser::Channel { capacity, fields }) => {
                self.add_channels(variable, capacity, fields, span)?;
            }
        }
        Ok(Shape::Leaf(variable))
    }

    fn add_channels(
        &mut self,
        holder: VariableId,
        capacity: &Expression,
        fields: &[Type],
        span: Span,
    ) -> Result<()> {
        let capacity =
            self.constant_in(capacity, 0..=limits::CAPACITY, "the capacity of a channel")?;
        let fields = self.message_fields(fields, span)?;
        let size = |holder| self.program.variable(holder).size();
        let before = self.program.scope(self.context.owner).channels.iter();
        limits::CHANNELS
            .check(before.map(|each| size(each.holder)).sum::<usize>() + size(holder), span)?;
        self.reserve(size(holder) * capacity * fields.len(), span)?;
        let scope = match self.context.owner {
            Some(owner) => &mut self.program.templates[owner.index()].locals,
            None => &mut self.program.globals,
        };
        scope.channels.push(Channels {
            holder,
            capacity,
            fields,
            on_send: Vec::new(),
            on_receive: Vec::new(),
        });
        Ok(())
    }

    /// A variable that the user did not declare, and no name refers to.
    pub(super) fn add_scalar(
        &mut self,
        name: &str,
        domain: Domain,
        owner: Option<TemplateId>,
        span: Span,
    ) -> VariableId {
        let name = name.to_string();
        self.program.declare(Variable {
            name,
            dimensions: Vec::new(),
            domain,
            owner,
            offset: 0,
            span,
        })
    }
}
