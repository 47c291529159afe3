//! States and moves as the plain interpreter holds them.

use serde::{Deserialize, Serialize};

use crate::{Channels, LocationId, Program, TemplateId};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// Laid out by `Variable::offset`.
    pub globals: Vec<i64>,
    /// By process number.
    pub processes: Vec<Process>,
    /// Channel `n` is at index `n - 1`.
    pub channels: Vec<Queue>,
    /// The process that is in the middle of a step, and can go on. A state without one is *settled*.
    pub control: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Process {
    pub template: TemplateId,
    pub location: LocationId,
    pub priority: i64,
    /// Laid out by `Variable::offset`.
    pub locals: Vec<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Queue {
    /// The process that created the channel; `None` for a global one.
    pub owner: Option<(usize, TemplateId)>,
    /// An index into the `channels` of the owner's scope.
    pub declaration: usize,
    /// Which element of the declaration's holder it was created for.
    pub element: usize,
    /// Oldest first.
    pub messages: Vec<Vec<i64>>,
}

impl Queue {
    pub fn declared<'a>(&self, program: &'a Program) -> &'a Channels {
        &program.scope(self.owner.map(|(_, template)| template)).channels[self.declaration]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// An index into [`State::channels`].
    pub channel: usize,
    /// Where in the queue it was put or found; 0 for a handshake.
    pub position: usize,
    pub values: Vec<i64>,
}

/// One process taking one edge, counted among those of the location where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Side {
    pub process: usize,
    pub edge: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Move {
    pub actor: Side,
    /// In a handshake, the receiver.
    pub partner: Option<Side>,
}

impl Move {
    pub fn sides(self) -> impl Iterator<Item = Side> {
        std::iter::once(self.actor).chain(self.partner)
    }
}
