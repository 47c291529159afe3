//! Variables and channels.

use hence_logic::{Interval, Span, index_type};

use super::{Statement, TemplateId};

index_type!(
    /// An index into [`Program::variables`](super::Program::variables).
    VariableId
);

/// A bounded integer, or an array of them. Records are split into one variable for each leaf.
/// Every element starts as 0, which its range must contain.
#[derive(Clone, Debug)]
pub struct Variable {
    /// With `[]` where each index goes: `table[].row[].cell`.
    pub name: String,
    /// The length of each dimension, outermost first. None is 0.
    pub dimensions: Vec<usize>,
    pub domain: Domain,
    /// The template of which each process has its own copy; `None` for a global.
    pub owner: Option<TemplateId>,
    /// Where its elements start among the values of its scope.
    pub offset: usize,
    pub span: Span,
}

impl Variable {
    /// The number of elements.
    pub fn size(&self) -> usize {
        self.dimensions.iter().product()
    }

    /// The name of one element, counted in row-major order.
    pub fn element_name(&self, element: usize) -> String {
        element_name(&self.name, &self.dimensions, element)
    }
}

pub(crate) fn element_name(pattern: &str, dimensions: &[usize], element: usize) -> String {
    let mut name = pattern.to_owned();
    let mut stride: usize = dimensions.iter().product();
    for length in dimensions {
        stride /= length;
        name = name.replacen("[]", &format!("[{}]", element / stride % length), 1);
    }
    name
}

/// The values of a variable or of a message field, and how they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Domain {
    pub range: Interval,
    pub notation: Notation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Number,
    Boolean,
    /// An index into [`Program::enumerations`](super::Program::enumerations).
    Enumeration(usize),
    /// The number of a channel. Channels count from 1 in order of creation; 0 is no channel.
    Channel,
}

/// Names for some values.
#[derive(Clone, Debug, Default)]
pub struct Enumeration {
    pub members: Vec<(i64, String)>,
}

/// What the whole program, or one process, owns.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub variables: Vec<VariableId>,
    /// The number of elements of all the variables.
    pub size: usize,
    /// Created with the scope, before `setup` runs, and gone when it goes.
    pub channels: Vec<Channels>,
    /// Gives the variables their first values.
    pub setup: Vec<Statement>,
}

/// One new channel for each element of `holder`, which is set to that channel's number.
#[derive(Clone, Debug)]
pub struct Channels {
    pub holder: VariableId,
    /// 0 makes a rendezvous.
    pub capacity: usize,
    /// What is sent is wrapped into these ranges, each of which contains 0.
    pub fields: Vec<Domain>,
    /// Runs after each send on one of these channels, with the message in `Query::Field`. It speaks
    /// of globals only.
    pub on_send: Vec<Statement>,
    /// The same, after each receive that takes a message away.
    pub on_receive: Vec<Statement>,
}
