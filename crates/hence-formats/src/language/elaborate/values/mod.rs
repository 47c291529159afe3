//! Types, and how their values are laid out.
//!
//! A value is a row of *cells*, each a term of one sort. A record is its fields in a row, and so is
//! a *table*, which is a map with few keys. Any other map, and a sequence, has an array or a
//! sequence for each cell of its elements. Data that is not recursive is a tag and the fields of
//! all constructors. Cells that are not in use have their default value, so equal values have
//! equal cells. The exception is a map with arrays whose sort has more values than the keys.

mod containers;
mod conversion;
mod data;
mod layout;
mod membership;
mod resolve;

use std::ops::Range;
use std::rc::Rc;

use hence_logic::fol::{CompoundId, Expr, SymbolId};

pub use layout::Cell;
pub use resolve::require_values;

#[derive(Clone, PartialEq, Eq)]
pub enum Type {
    Bool,
    /// With its lowest and its highest value.
    Int(Option<Expr>, Option<Expr>),
    Real,
    Bits(u32),
    /// Bits of an open width, as the integer that they spell.
    Word(Expr),
    Opaque(CompoundId),
    Record(Rc<Vec<(String, Type)>>),
    Map(Rc<Map>),
    Sequence(Rc<Type>),
    /// An enumeration too.
    Data(Rc<Data>),
    Channel(Rc<Channel>),
}

pub const INT: Type = Type::Int(None, None);

#[derive(Clone, PartialEq, Eq)]
pub struct Map {
    pub key: Type,
    pub element: Type,
    /// The keys of a table.
    pub keys: Option<Rc<Vec<Vec<Expr>>>>,
    /// Each value of the sorts of its cells is a key.
    pub is_total: bool,
    /// It maps to `bool`, and anything that is no key to `false`.
    pub is_set: bool,
}

#[derive(PartialEq, Eq)]
pub struct Data {
    pub name: String,
    pub constructors: Vec<Constructor>,
    pub recursion: Option<Recursion>,
}

#[derive(PartialEq, Eq)]
pub struct Constructor {
    pub name: String,
    /// `None` stands for the data type itself.
    pub fields: Vec<(String, Option<Type>)>,
}

#[derive(PartialEq, Eq)]
pub struct Recursion {
    pub sort: CompoundId,
    pub coinductive: bool,
    /// Says whether all fields, at any depth, are of their types. For codata it also takes the
    /// depth. `None` if every value of the sort will do.
    pub validity: Option<SymbolId>,
}

#[derive(PartialEq, Eq)]
pub struct Channel {
    pub message: Type,
    pub buffer: Buffer,
    pub lossy: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Buffer {
    Rendezvous,
    /// A length, and this many messages.
    Slots(usize),
    /// A sequence, with its capacity.
    Sequence(Option<Expr>),
}

#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub cells: Vec<Expr>,
    /// It comes of dividing integers, which is likely a mistake where a real is needed.
    pub is_rounded: bool,
    /// For a class, the key on which its one cell is a condition. See `terms::classes`.
    pub class_of: Option<Rc<[Expr]>>,
}

impl Value {
    pub fn new(ty: Type, cells: Vec<Expr>) -> Self {
        Self { ty, cells, is_rounded: false, class_of: None }
    }

    pub fn scalar(ty: Type, cell: Expr) -> Self {
        Self::new(ty, vec![cell])
    }

    pub fn truth(cell: Expr) -> Self {
        Self::scalar(Type::Bool, cell)
    }
}

impl Type {
    /// The number of cells.
    pub fn width(&self) -> usize {
        match self {
            Self::Record(fields) => fields.iter().map(|field| field.1.width()).sum(),
            Self::Map(map) => map.keys.as_ref().map_or(1, |keys| keys.len()) * map.element.width(),
            Self::Sequence(element) => element.width(),
            Self::Data(data) if data.recursion.is_none() => {
                1 + data.field_types().map(Self::width).sum::<usize>()
            }
            Self::Channel(channel) => match channel.buffer {
                Buffer::Rendezvous => 0,
                Buffer::Slots(count) => 1 + count * channel.message.width(),
                Buffer::Sequence(_) => channel.message.width(),
            },
            _ => 1,
        }
    }

    /// The types that it is made of.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Record(fields) => fields.iter().map(|field| &field.1).collect(),
            Self::Map(map) => vec![&map.key, &map.element],
            Self::Sequence(element) => vec![element],
            Self::Data(data) => data.field_types().collect(),
            Self::Channel(channel) => vec![&channel.message],
            _ => Vec::new(),
        }
    }

    pub fn has_channel(&self) -> bool {
        matches!(self, Self::Channel(_))
            || matches!(self, Self::Map(map) if map.element.has_channel())
    }

    /// Whether equal values have equal cells.
    pub fn is_canonical(&self) -> bool {
        let is_loose = |map: &Map| map.keys.is_none() && !map.is_total && !map.is_set;
        !matches!(self, Self::Map(map) if is_loose(map))
            && self.parts().into_iter().all(Self::is_canonical)
    }

    pub fn is_bits(&self) -> bool {
        matches!(self, Self::Bits(_) | Self::Word(_))
    }

    pub fn as_set(&self) -> Option<&Map> {
        if let Self::Map(map) = self { map.is_set.then_some(map) } else { None }
    }

    /// The same without bounds on its integers, but for keys.
    pub fn widened(&self) -> Self {
        match self {
            Self::Int(..) => INT,
            Self::Record(fields) => Self::Record(Rc::new(
                fields.iter().map(|(name, ty)| (name.clone(), ty.widened())).collect(),
            )),
            Self::Map(map) => {
                Self::Map(Rc::new(Map { element: map.element.widened(), ..Map::clone(map) }))
            }
            Self::Sequence(element) => Self::Sequence(Rc::new(element.widened())),
            _ => self.clone(),
        }
    }
}

impl Data {
    pub fn enumeration(name: String, members: impl Iterator<Item = String>) -> Self {
        let constructors = members.map(|name| Constructor { name, fields: Vec::new() }).collect();
        Self { name, constructors, recursion: None }
    }

    fn field_types(&self) -> impl Iterator<Item = &Type> {
        self.constructors.iter().flat_map(|each| &each.fields).filter_map(|field| field.1.as_ref())
    }

    /// Where the fields of a constructor lie: among the cells of the value, or for recursive data
    /// among the fields of the constructor of its sort.
    pub fn places(&self, constructor: usize) -> Vec<Range<usize>> {
        let widths = |at: usize| {
            self.constructors[at].fields.iter().map(|field| field.1.as_ref().map_or(1, Type::width))
        };
        let before = || 1 + (0..constructor).flat_map(widths).sum::<usize>();
        in_a_row(if self.recursion.is_some() { 0 } else { before() }, widths(constructor))
    }
}

/// Where the fields of a record lie among its cells.
pub fn places(fields: &[(String, Type)]) -> Vec<Range<usize>> {
    in_a_row(0, fields.iter().map(|field| field.1.width()))
}

fn in_a_row(mut end: usize, widths: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let place = |width| {
        end += width;
        end - width..end
    };
    widths.map(place).collect()
}
