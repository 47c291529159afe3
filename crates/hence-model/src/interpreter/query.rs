//! The values of terms in a state.

use hence_logic::{Environment, Term};

use super::{FaultKind, Interpreter, Process, State};
use crate::{Channels, Query, Variable};

/// A state, as one process or an observer sees it.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub interpreter: Interpreter<'a>,
    pub state: &'a State,
    pub pid: Option<usize>,
    pub locals: &'a [i64],
    pub message: &'a [i64],
    pub timeout: bool,
    pub halted: bool,
    /// How many questions about enabledness are open. More than there are processes is a circle.
    pub nesting: usize,
}

impl<'a> Interpreter<'a> {
    pub(super) fn frame(&self, state: &'a State) -> Frame<'a> {
        let interpreter = *self;
        Frame {
            interpreter,
            state,
            pid: None,
            locals: &[],
            message: &[],
            timeout: false,
            halted: false,
            nesting: 0,
        }
    }
}

impl<'a> Frame<'a> {
    pub fn of(self, pid: usize) -> Self {
        Self { pid: Some(pid), locals: &self.state.processes[pid].locals, ..self }
    }

    pub fn value(&self, term: Term) -> Result<i64, FaultKind> {
        self.interpreter.program.terms.evaluate(term, self)
    }

    pub fn values(&self, terms: &[Term]) -> Result<Vec<i64>, FaultKind> {
        terms.iter().map(|&term| self.value(term)).collect()
    }

    pub fn test(&self, term: Term) -> Result<bool, FaultKind> {
        Ok(self.value(term)? != 0)
    }

    /// Where an element lies among the values of its scope.
    pub fn address(&self, variable: &Variable, indices: &[Term]) -> Result<usize, FaultKind> {
        let mut element = 0;
        for (&length, &index) in variable.dimensions.iter().zip(indices) {
            let index = self.value(index)?;
            if !(0..length as i64).contains(&index) {
                return Err(FaultKind::Index { name: variable.name.clone(), index, length });
            }
            element = element * length + index as usize;
        }
        Ok(variable.offset + element)
    }

    /// The index and the declaration of the channel that `term` names.
    pub fn channel(&self, term: Term) -> Result<(usize, &'a Channels), FaultKind> {
        let index = usize::try_from(self.value(term)? - 1).map_err(|_| FaultKind::NoChannel)?;
        let queue = self.state.channels.get(index).ok_or(FaultKind::NoChannel)?;
        Ok((index, queue.declared(self.interpreter.program)))
    }

    pub fn pattern(&self, pattern: &[Option<Term>]) -> Result<Vec<Option<i64>>, FaultKind> {
        pattern.iter().map(|term| term.map(|term| self.value(term)).transpose()).collect()
    }

    /// The position of the message that a receive would get. The pattern is evaluated only if
    /// there is a message to compare it with.
    pub fn find(
        &self,
        channel: usize,
        pattern: &[Option<Term>],
        anywhere: bool,
    ) -> Result<Option<usize>, FaultKind> {
        let messages = &self.state.channels[channel].messages;
        if messages.is_empty() {
            return Ok(None);
        }
        let pattern = self.pattern(pattern)?;
        let reach = if anywhere { messages.len() } else { 1 };
        Ok(messages[..reach].iter().position(|message| matches(&pattern, message)))
    }

    pub fn process(&self, term: Term) -> Result<Option<(usize, &'a Process)>, FaultKind> {
        let pid = usize::try_from(self.value(term)?).ok();
        Ok(pid.and_then(|pid| Some((pid, self.state.processes.get(pid)?))))
    }

    fn poll(&self, anywhere: bool, tested: &[bool], arguments: &[Term]) -> Result<bool, FaultKind> {
        let (channel, declared) = self.channel(arguments[0])?;
        if declared.capacity == 0 {
            return Err(FaultKind::PolledRendezvous);
        }
        if tested.len() > declared.fields.len() {
            return Err(FaultKind::Fields { expected: declared.fields.len(), given: tested.len() });
        }
        let mut values = arguments[1..].iter().copied();
        let pattern: Vec<_> =
            tested.iter().map(|&tested| tested.then(|| values.next()).flatten()).collect();
        Ok(self.find(channel, &pattern, anywhere)?.is_some())
    }
}

pub(super) fn matches(pattern: &[Option<i64>], message: &[i64]) -> bool {
    pattern.iter().zip(message).all(|(wanted, value)| wanted.is_none_or(|wanted| wanted == *value))
}

impl Environment<Query> for Frame<'_> {
    type Error = FaultKind;

    fn apply(&self, query: &Query, arguments: &[Term]) -> Result<i64, FaultKind> {
        let (interpreter, state) = (self.interpreter, self.state);
        let process = || self.process(arguments[0]);
        Ok(match *query {
            Query::Read(id) => {
                let variable = interpreter.program.variable(id);
                let values = if variable.owner.is_some() { self.locals } else { &state.globals };
                values[self.address(variable, arguments)?]
            }
            Query::Remote(id) => {
                let variable = interpreter.program.variable(id);
                let address = self.address(variable, &arguments[1..])?;
                let owner =
                    process()?.filter(|(_, process)| Some(process.template) == variable.owner);
                owner.map_or(0, |(_, process)| process.locals[address])
            }
            Query::Field(field) => self.message.get(field).copied().unwrap_or(0),
            Query::Length => state.channels[self.channel(arguments[0])?.0].messages.len() as i64,
            Query::Full => {
                let (channel, declared) = self.channel(arguments[0])?;
                (state.channels[channel].messages.len() == declared.capacity.max(1)).into()
            }
            Query::Poll { anywhere, ref tested } => self.poll(anywhere, tested, arguments)?.into(),
            Query::Pid => self.pid.map_or(-1, |pid| pid as i64),
            Query::Processes => state.processes.len() as i64,
            Query::FirstOf(template) => {
                let first = state.processes.iter().position(|process| process.template == template);
                first.map_or(-1, |pid| pid as i64)
            }
            Query::At(template, location) => process()?
                .is_some_and(|(_, p)| (p.template, p.location) == (template, location))
                .into(),
            Query::LocationNumber => process()?.map_or(0, |(_, p)| interpreter.location(p).number),
            Query::Marked(mark) => interpreter.is_marked(state, mark).into(),
            Query::Enabled => match process()? {
                None => 0,
                Some((pid, _)) if self.pid == Some(pid) || self.nesting > state.processes.len() => {
                    return Err(FaultKind::Circular);
                }
                Some((pid, _)) => {
                    let other = Frame { nesting: self.nesting + 1, ..self.of(pid) };
                    (!other.enabled_edges().is_empty()).into()
                }
            },
            Query::Priority => process()?.map_or(0, |(_, process)| process.priority),
            Query::Timeout => self.timeout.into(),
            Query::Halted => self.halted.into(),
        })
    }

    fn divide_by_zero(&self) -> Result<i64, FaultKind> {
        Err(FaultKind::DivisionByZero)
    }
}
