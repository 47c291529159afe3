//! Types: the ranges of scalars, `mtype` and `typedef`.

use std::rc::Rc;

use hence_logic::{Diagnostic, Interval, Span};
use hence_model::{Domain, Enumeration, Notation};
use rustc_hash::FxHashSet;

use super::Lowerer;
use super::names::{Meaning, declared_twice};
use crate::promela::syntax::{Declaration, Declarator, Initialiser, Name, Type};
use crate::promela::{Result, limits};

pub const INT: Interval = Interval::signed(32);
pub const BYTE: Domain = number(Interval::unsigned(8));

pub const fn number(range: Interval) -> Domain {
    Domain { range, notation: Notation::Number }
}

/// A declarator with its type worked out.
pub struct Layout<'a> {
    pub name: &'a Name,
    pub length: Option<usize>,
    pub element: Element<'a>,
    pub initialiser: Option<&'a Initialiser>,
}

pub enum Element<'a> {
    Scalar(Domain),
    /// `bit` or `bool`. SPIN gives it a whole byte in some places, and then it keeps 2 or 3.
    Bit(Notation),
    Record(Rc<Record<'a>>),
}

pub struct Record<'a> {
    pub fields: Vec<Layout<'a>>,
    values: usize,
    depth: usize,
}

impl Layout<'_> {
    /// How many scalars it holds.
    pub fn values(&self) -> usize {
        self.element.values() * self.length.unwrap_or(1)
    }
}

impl Element<'_> {
    fn values(&self) -> usize {
        if let Self::Record(record) = self { record.values } else { 1 }
    }

    fn depth(&self) -> usize {
        if let Self::Record(record) = self { record.depth } else { 0 }
    }

    /// Adds the domain of each scalar, in the order in which a message carries them.
    fn flatten(&self, whole_byte: bool, domains: &mut Vec<Domain>) {
        match self {
            Self::Scalar(domain) => domains.push(*domain),
            Self::Bit(notation) => domains.push(bit(*notation, whole_byte)),
            Self::Record(record) => {
                for field in &record.fields {
                    (0..field.length.unwrap_or(1))
                        .for_each(|_| field.element.flatten(whole_byte, domains));
                }
            }
        }
    }
}

pub fn bit(notation: Notation, whole_byte: bool) -> Domain {
    Domain { range: if whole_byte { BYTE.range } else { Interval::BIT }, notation }
}

impl<'a> Lowerer<'a> {
    /// The members of one definition count down to the first value that is still free.
    pub(super) fn define_mtype(&mut self, set: Option<&Name>, members: &[Name]) -> Result<()> {
        let enumeration = self.enumeration(set);
        for member in members.iter().rev() {
            let known = &mut self.program.enumerations[enumeration].members;
            let value = known.len() as i64 + 1;
            known.push((value, member.text.to_string()));
            limits::MTYPES.check(known.len(), member.span)?;
            self.bind_global(member, Meaning::Constant(value))?;
        }
        Ok(())
    }

    fn enumeration(&mut self, set: Option<&Name>) -> usize {
        *self.mtypes.entry(set.map(|name| name.text.clone())).or_insert_with(|| {
            self.program.enumerations.push(Enumeration::default());
            self.program.enumerations.len() - 1
        })
    }

    pub(super) fn define_record(
        &mut self,
        name: &Name,
        declarations: &'a [Declaration],
    ) -> Result<()> {
        let mut record = Record { fields: Vec::new(), values: 0, depth: 0 };
        let mut names = FxHashSet::default();
        for declaration in declarations {
            for declarator in &declaration.declarators {
                let field = self.layout(&declaration.base, &declarator.value)?;
                if !names.insert(&field.name.text) {
                    return Err(declared_twice(field.name));
                }
                record.values += field.values();
                record.depth = record.depth.max(field.element.depth() + 1);
                limits::VALUES.check(record.values, declarator.span)?;
                limits::NESTING.check(record.depth, declarator.span)?;
                record.fields.push(field);
            }
        }
        if record.fields.is_empty() {
            return Err(Diagnostic::at(name.span, format!("`{}` has no fields", name.text)));
        }
        match self.records.insert(name.text.clone(), Rc::new(record)) {
            Some(_) => Err(declared_twice(name)),
            None => Ok(()),
        }
    }

    pub(super) fn layout(&mut self, base: &Type, declarator: &'a Declarator) -> Result<Layout<'a>> {
        let Declarator { name, length, width, initialiser } = declarator;
        let error = |why| Err(Diagnostic::at(name.span, format!("`{}` {why}", name.text)));
        let element = match (base, width) {
            (Type::Unsigned, Some(width)) => {
                let bits = self.constant_in(width, 1..=32, "the width of an `unsigned`")?;
                Element::Scalar(number(Interval::unsigned(bits as u32)))
            }
            (_, Some(_)) => return error("has a width, but is not `unsigned`"),
            (_, None) => self.element(base, name.span)?,
        };
        match (initialiser, base) {
            (Some(Initialiser::Channel { .. }), Type::Channel) | (None, _) => {}
            (Some(Initialiser::Channel { .. }), _) => return error("is not a `chan`"),
            (Some(_), Type::Record(_)) => {
                return error("is a structure, which takes no initialiser");
            }
            (Some(Initialiser::List(_)), _) if length.is_none() => return error("is not an array"),
            (Some(_), _) => {}
        }
        let lengths = 1..=limits::VALUES.most;
        let length = length
            .as_ref()
            .map(|length| self.constant_in(length, lengths, "the length of an array"));
        Ok(Layout { name, length: length.transpose()?, element, initialiser: initialiser.as_ref() })
    }

    fn element(&mut self, base: &Type, span: Span) -> Result<Element<'a>> {
        Ok(match base {
            Type::Bit => Element::Bit(Notation::Number),
            Type::Bool => Element::Bit(Notation::Boolean),
            Type::Byte => Element::Scalar(BYTE),
            Type::Short => Element::Scalar(number(Interval::signed(16))),
            Type::Int => Element::Scalar(number(INT)),
            Type::Channel => Element::Scalar(Domain { notation: Notation::Channel, ..BYTE }),
            Type::Mtype(set) => {
                let notation = Notation::Enumeration(self.enumeration(set.as_ref()));
                Element::Scalar(Domain { notation, ..BYTE })
            }
            Type::Record(name) => Element::Record(self.records[&name.text].clone()),
            Type::Unsigned => {
                return Err(Diagnostic::at(span, "an `unsigned` needs a width")
                    .with_help("declare it as `unsigned name : 3`; a message cannot carry one"));
            }
        })
    }

    pub(super) fn message_fields(&mut self, types: &[Type], span: Span) -> Result<Vec<Domain>> {
        let elements =
            types.iter().map(|base| self.element(base, span)).collect::<Result<Vec<_>>>()?;
        let count = elements.iter().map(Element::values).sum();
        limits::FIELDS.check(count, span)?;
        let mut domains = Vec::with_capacity(count);
        elements.iter().for_each(|element| element.flatten(count == 1, &mut domains));
        Ok(domains)
    }
}
