//! The terms that the parts of a program evaluate.

use hence_logic::Term;

use super::{Action, Edge, Scope, Statement, VariableId};

impl Statement {
    pub fn terms(&self) -> Vec<Term> {
        match *self {
            Self::Assign { ref indices, value, .. } => {
                indices.iter().copied().chain([value]).collect()
            }
            Self::Fill { value, .. } | Self::Assert(value) => vec![value],
            Self::Simultaneous(ref pairs) => pairs.iter().map(|&(_, value)| value).collect(),
            Self::SetPriority { process, priority } => vec![process, priority],
        }
    }

    /// The variables that it assigns.
    pub fn targets(&self) -> Vec<VariableId> {
        match *self {
            Self::Assign { variable, .. } | Self::Fill { variable, .. } => vec![variable],
            Self::Simultaneous(ref pairs) => pairs.iter().map(|&(variable, _)| variable).collect(),
            Self::Assert(_) | Self::SetPriority { .. } => Vec::new(),
        }
    }
}

impl Scope {
    /// Its setup, and what watches its channels.
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        let watchers = self
            .channels
            .iter()
            .flat_map(|channels| channels.on_send.iter().chain(&channels.on_receive));
        self.setup.iter().chain(watchers)
    }
}

impl Action {
    pub fn terms(&self) -> Vec<Term> {
        match self {
            Self::Internal | Self::Exit => Vec::new(),
            Self::Send(send) => send.values.iter().copied().chain([send.channel]).collect(),
            Self::Receive(receive) => {
                receive.pattern.iter().flatten().copied().chain([receive.channel]).collect()
            }
            Self::Spawn(spawn) => spawn.arguments.clone(),
        }
    }
}

impl Edge {
    /// Those that bear on the state: all but the ones that it only prints.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        [self.guard]
            .into_iter()
            .chain(self.action.terms())
            .chain(self.body.iter().flat_map(Statement::terms))
    }
}
