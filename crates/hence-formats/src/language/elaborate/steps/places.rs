//! The targets of assignments: variables, and parts of them.

use hence_logic::Span;
use hence_logic::fol::Expr;

use crate::language::elaborate::values::{Type, Value, places, require_values};
use crate::language::elaborate::{Elaborator, Meaning, Result, Scope, refuse, refuse_with};
use crate::language::syntax::{Name, Role, Term, TermKind};

#[derive(Clone)]
pub struct Place {
    pub variable: usize,
    pub path: Vec<Access>,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Access {
    /// Of a map, or the position in a sequence.
    Key(Vec<Expr>),
    Field(usize),
}

impl Place {
    fn then(mut self, access: Access, ty: &Type, span: Span) -> Self {
        self.path.push(access);
        Self { ty: ty.clone(), span, ..self }
    }

    /// Whether `other` is a smaller part of this, for some values of the keys.
    pub fn encloses(&self, other: &Self) -> bool {
        let may_agree = |(a, b): (&Access, &Access)| a == b || matches!(a, Access::Key(_));
        self.variable == other.variable
            && self.path.len() < other.path.len()
            && self.path.iter().zip(&other.path).all(may_agree)
    }

    /// The cells of the keys on its path.
    pub fn keys(&self) -> Vec<Expr> {
        let keys = self
            .path
            .iter()
            .filter_map(|it| if let Access::Key(key) = it { Some(key) } else { None });
        keys.flatten().copied().collect()
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn named_place(&mut self, name: &Name, scope: &Scope<'a>) -> Result<Place> {
        let what = match self.look_up(name, scope)? {
            Meaning::Variable(variable, _)
                if matches!(self.variables[variable].role, Role::Input | Role::Signal) =>
            {
                "an input"
            }
            Meaning::Wire(wire) if self.wiring.wires[wire].is_connection() => "an input",
            Meaning::Wire(_) => "a definition",
            Meaning::Part(_) | Meaning::Hidden => "a part",
            Meaning::Variable(variable, index) | Meaning::Alias(variable, index) => {
                let ty = self.variables[variable].ty.clone();
                let whole = Place { variable, path: Vec::new(), ty: ty.clone(), span: name.span };
                return Ok(match (index, ty) {
                    (Some(index), Type::Map(map)) => {
                        whole.then(Access::Key(index.cells), &map.element, name.span)
                    }
                    _ => whole,
                });
            }
            Meaning::Process(_) => {
                return refuse_with(
                    name.span,
                    "only a process itself can change its variables",
                    "it names them without `P.`; declare what is shared in the system",
                );
            }
            Meaning::Abbreviation(_) => "an abbreviation",
            Meaning::Value(_)
            | Meaning::Function(_)
            | Meaning::Constructor(..)
            | Meaning::Fixpoint(_) => "no variable",
        };
        refuse(name.span, format!("`{}` is {what}, so it cannot be changed", name.text))
    }

    pub fn place(&mut self, term: &'a Term, scope: &Scope<'a>) -> Result<Place> {
        match &*term.kind {
            TermKind::Name(name) => self.named_place(name, scope),
            TermKind::Index(owner, key) => {
                let place = self.place(owner, scope)?;
                let (key, element) = match &place.ty {
                    Type::Map(map) if !map.is_set => {
                        (self.key(&map.key, key, scope)?, map.element.clone())
                    }
                    Type::Sequence(element) => {
                        let sequence = self.load(&place);
                        (vec![self.position(&sequence.cells, key, scope)?], Type::clone(element))
                    }
                    ty => {
                        return refuse(
                            owner.span,
                            format!("expected a map or a sequence, found `{}`", self.describe(ty)),
                        );
                    }
                };
                Ok(place.then(Access::Key(key), &element, term.span))
            }
            TermKind::Field(owner, name) => {
                let place = self.place(owner, scope)?;
                match &place.ty.clone() {
                    Type::Record(fields)
                        if let Some(at) = fields.iter().position(|it| it.0 == name.text) =>
                    {
                        Ok(place.then(Access::Field(at), &fields[at].1, term.span))
                    }
                    Type::Data(_) => {
                        refuse(name.span, "a field of data cannot be changed; build a new value")
                    }
                    ty => Err(self.no_field(ty, name).into()),
                }
            }
            _ => refuse(term.span, "expected a variable, or a part of one"),
        }
    }

    pub(super) fn load(&mut self, place: &Place) -> Value {
        let whole = self.read(place.variable, None);
        place.path.iter().fold(whole, |value, access| self.part(&value, access))
    }

    fn part(&mut self, value: &Value, access: &Access) -> Value {
        match (&value.ty, access) {
            (Type::Map(map), Access::Key(key)) => {
                Value::new(map.element.clone(), self.select(map, &value.cells, key))
            }
            (Type::Sequence(element), Access::Key(at)) => {
                Value::new(Type::clone(element), self.nth(&value.cells, at[0]))
            }
            (Type::Record(fields), &Access::Field(at)) => {
                Value::new(fields[at].1.clone(), value.cells[places(fields)[at].clone()].into())
            }
            _ => unreachable!("a path follows the type"),
        }
    }

    /// With a fault if the value is outside the type of the place.
    pub(super) fn assign(&mut self, place: &Place, value: &Value, span: Span) -> Result<()> {
        require_values(&place.ty, place.span)?;
        let cells = self.coerce(value, &place.ty, span)?;
        self.put(place, &cells);
        Ok(())
    }

    pub(super) fn put(&mut self, place: &Place, cells: &[Expr]) {
        let whole = self.read(place.variable, None);
        let whole = self.replaced(&whole, &place.path, cells);
        self.write(place.variable, None, &whole);
    }

    fn replaced(&mut self, value: &Value, path: &[Access], new: &[Expr]) -> Vec<Expr> {
        let Some((access, rest)) = path.split_first() else { return new.into() };
        let (exprs, cells, part) = (self.exprs, &value.cells, self.part(value, access));
        let part = self.replaced(&part, rest, new);
        match (&value.ty, access) {
            (Type::Map(map), Access::Key(key)) => self.store(map, cells, key, &part),
            (Type::Record(fields), &Access::Field(at)) => {
                let place = places(fields).swap_remove(at);
                [&cells[..place.start], &part, &cells[place.end..]].concat()
            }
            (_, Access::Key(at)) => {
                let (before, after) =
                    (self.slice(cells, exprs.int(0), at[0]), exprs.add(at[0], exprs.int(1)));
                let after = self.slice(cells, after, exprs.subtract(self.length(cells), after));
                self.concatenate(&self.append(&before, &part), &after)
            }
            _ => unreachable!("a path follows the type"),
        }
    }
}
