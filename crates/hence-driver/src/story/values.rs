//! Variables, channels and their values, as the model writes them.

use std::borrow::Cow;
use std::fmt;

use hence_model::{Domain, Notation, Program, Queue, Scope, State, Variable};
use serde::Serialize;

/// Of an array with more elements than this, a snapshot leaves out those that are 0.
const SMALL_ARRAY: usize = 8;

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value<'a> {
    Number(i64),
    Boolean(bool),
    /// A member of an enumeration, or a channel.
    Name(Cow<'a, str>),
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Boolean(truth) => truth.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Binding<'a> {
    pub name: String,
    pub value: Value<'a>,
}

#[derive(Debug, Serialize)]
pub struct Contents<'a> {
    pub channel: String,
    /// Oldest first.
    pub messages: Vec<Vec<Value<'a>>>,
}

/// Reads values in one state, which settles what the numbers of channels stand for.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a, 's> {
    pub program: &'a Program,
    pub state: &'s State,
}

impl<'a> Reader<'a, '_> {
    /// A channel is named after the variable that it was created for.
    pub fn channel(self, queue: &Queue) -> String {
        let name = self.program.variable(queue.declared(self.program).holder);
        let name = name.element_name(queue.element);
        match queue.owner {
            Some((pid, template)) => {
                format!("{}[{pid}]:{name}", self.program.template(template).name)
            }
            None => name,
        }
    }

    pub fn message(self, queue: &Queue, values: &[i64]) -> Vec<Value<'a>> {
        let fields = &queue.declared(self.program).fields;
        fields.iter().zip(values).map(|(&field, &value)| self.value(field, value)).collect()
    }

    pub fn channels(self, with_empty: bool) -> Vec<Contents<'a>> {
        let filled =
            self.state.channels.iter().filter(|queue| !queue.messages.is_empty() || with_empty);
        let contents = |queue: &Queue| Contents {
            channel: self.channel(queue),
            messages: queue.messages.iter().map(|values| self.message(queue, values)).collect(),
        };
        filled.map(contents).collect()
    }

    /// The elements of a scope whose values differ from `before`.
    pub fn changes(self, scope: &Scope, before: &[i64], values: &[i64]) -> Vec<Binding<'a>> {
        self.bindings(scope, values, |_, address| values[address] != before[address])
    }

    /// The elements of a scope that say something: not those that merely name their own channel.
    /// Unless it `is_full`, a large array has only those that are not 0.
    pub fn snapshot(self, scope: &Scope, values: &[i64], is_full: bool) -> Vec<Binding<'a>> {
        self.bindings(scope, values, |variable, address| {
            let names_itself = variable.domain.notation == Notation::Channel
                && self.queue(values[address]).is_some_and(|queue| {
                    let holder = self.program.variable(queue.declared(self.program).holder);
                    (holder.owner, holder.offset + queue.element) == (variable.owner, address)
                });
            !names_itself && (is_full || variable.size() <= SMALL_ARRAY || values[address] != 0)
        })
    }

    fn bindings(
        self,
        scope: &Scope,
        values: &[i64],
        wanted: impl Fn(&Variable, usize) -> bool,
    ) -> Vec<Binding<'a>> {
        let variables = scope.variables.iter().map(|&id| self.program.variable(id));
        variables
            .flat_map(|variable| (0..variable.size()).map(move |element| (variable, element)))
            .filter(|(variable, element)| wanted(variable, variable.offset + element))
            .map(|(variable, element)| Binding {
                name: variable.element_name(element),
                value: self.value(variable.domain, values[variable.offset + element]),
            })
            .collect()
    }

    fn value(self, domain: Domain, value: i64) -> Value<'a> {
        let named = match domain.notation {
            Notation::Number => None,
            Notation::Boolean => matches!(value, 0 | 1).then_some(Value::Boolean(value == 1)),
            Notation::Enumeration(index) => {
                let mut members = self.program.enumerations[index].members.iter();
                members.find(|member| member.0 == value).map(|(_, name)| Value::Name(name.into()))
            }
            Notation::Channel => {
                self.queue(value).map(|queue| Value::Name(self.channel(queue).into()))
            }
        };
        named.unwrap_or(Value::Number(value))
    }

    fn queue(&self, number: i64) -> Option<&Queue> {
        self.state.channels.get(usize::try_from(number - 1).ok()?)
    }
}
