//! The plain interpreter of timed automata, which is their meaning.
//!
//! It knows one discrete state, and says what that asks of the clocks: its invariant, the guard of
//! each move, where a predicate is true. So it serves single valuations and zones alike.

mod channels;
mod code;
mod moves;
mod rules;
mod shapes;

use std::fmt;

use hence_logic::{Budget, Span, Term};

use super::{Difference, Edge, Location, Pace, Reset, VariableId};
pub use moves::{Move, Moves, Side};
pub use rules::Rules;
pub use shapes::Unrivalled;

/// A run-time error. A model that can reach one has no meaning from there on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// As a phrase.
    pub message: Box<str>,
    pub span: Span,
    /// The model is not to blame: it is past a limit of ours, or the budget has ended.
    pub is_limit: bool,
}

impl Fault {
    #[cold]
    fn error(message: impl Into<Box<str>>, span: Span) -> Self {
        Self { message: message.into(), span, is_limit: false }
    }

    #[cold]
    fn limit(message: impl Into<Box<str>>, span: Span) -> Self {
        Self { is_limit: true, ..Self::error(message, span) }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            if self.is_limit { "" } else { "there is a run-time error: " },
            self.message
        )
    }
}

/// A quicker way to run the code of edges, which are numbered as in [`super::Automata::edges`].
/// Where it declines, as it must on a run-time error, the interpreter does the work.
pub trait Shortcut {
    /// Whether `run` is worth a try.
    const IS_PRESENT: bool = true;

    /// Runs the prelude of the guard, and gives the truth of its test.
    fn test(&mut self, edge: usize, record: &mut [u64]) -> Option<bool>;

    /// Runs the body, but for its resets. If it returns false, the record may be half changed.
    fn run(&mut self, edge: usize, record: &mut [u64]) -> bool;
}

/// Takes no shortcut.
pub struct Plain;

impl Shortcut for Plain {
    const IS_PRESENT: bool = false;

    fn test(&mut self, _: usize, _: &mut [u64]) -> Option<bool> {
        None
    }

    fn run(&mut self, _: usize, _: &mut [u64]) -> bool {
        false
    }
}

pub struct Interpreter<'a, S = Plain> {
    rules: &'a Rules<'a>,
    /// The discrete state, and then the variables that are no part of it.
    record: Vec<u64>,
    shortcut: S,
    offers: channels::Offers,
    budget: Option<&'a Budget>,
    /// How often it has gone round a loop, or done as much work.
    effort: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(rules: &'a Rules<'a>) -> Self {
        Self::with(rules, Plain)
    }
}

impl<'a, S: Shortcut> Interpreter<'a, S> {
    pub fn with(rules: &'a Rules<'a>, shortcut: S) -> Self {
        Self {
            rules,
            record: rules.record.clone(),
            shortcut,
            offers: channels::Offers::new(rules),
            budget: None,
            effort: 0,
        }
    }

    /// Long work then ends in a [`Fault`] once the budget has. Some faults are not passed on, so
    /// whoever relies on the results must poll the budget at the end.
    #[must_use]
    pub fn within(self, budget: &'a Budget) -> Self {
        Self { budget: Some(budget), ..self }
    }

    #[inline]
    fn spend(&mut self, span: Span) -> Result<(), Fault> {
        self.effort += 1;
        let Some(budget) = self.budget.filter(|_| self.effort >= 1 << 12) else { return Ok(()) };
        budget.poll().map_err(|stop| Fault::limit(stop.to_string(), span))?;
        self.effort = 0;
        Ok(())
    }

    pub fn rules(&self) -> &'a Rules<'a> {
        self.rules
    }

    #[inline]
    pub fn state(&self) -> &[u64] {
        &self.record[..self.rules.words]
    }

    #[inline]
    pub fn load(&mut self, state: &[u64]) {
        self.record[..self.rules.words].copy_from_slice(state);
    }

    #[inline]
    pub fn position(&self, process: usize) -> usize {
        self.rules.counters[process].get(&self.record) as usize
    }

    #[inline]
    pub fn location(&self, process: usize) -> &'a Location {
        &self.rules.automata.processes[process].locations[self.position(process)]
    }

    /// The edge that a side of a move from this state takes.
    #[inline]
    pub fn edge(&self, side: Side) -> &'a Edge {
        &self.location(side.process as usize).edges[side.edge as usize]
    }

    pub fn element(&self, variable: VariableId, element: usize) -> i64 {
        self.rules.variables[variable.index()].nth(element).get(&self.record)
    }

    /// Sets `out` to the invariant. Returns false if no valuation can meet it, for the data's sake.
    pub fn invariant(&mut self, out: &mut Vec<Difference>) -> Result<bool, Fault> {
        out.clear();
        for &process in &self.rules.bounded {
            match &self.rules.places[process][self.position(process)].invariant {
                Some(fixed) => fixed.iter().for_each(|&it| out.push(it)),
                None if self.condition(&self.location(process).invariant, out)? => {}
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Whether time may pass, as far as the invariant allows.
    pub fn may_delay(&mut self) -> Result<bool, Fault> {
        Ok(self.pace() == Pace::Free && !self.has_urgent_move()?)
    }

    #[inline]
    fn pace(&self) -> Pace {
        let pace = |&process: &usize| self.rules.places[process][self.position(process)].pace;
        self.rules.hurried.iter().map(pace).max().unwrap_or(Pace::Free)
    }

    /// Goes to where a move from `source` leads, and sets `resets` to what it does to the clocks.
    pub fn fire(
        &mut self,
        source: &[u64],
        sides: &[Side],
        resets: &mut Vec<Reset>,
    ) -> Result<(), Fault> {
        if !self.try_fire(source, sides, resets, true)? {
            self.try_fire(source, sides, resets, false)?;
        }
        Ok(())
    }

    /// Returns false if a shortcut has given up.
    #[inline]
    fn try_fire(
        &mut self,
        source: &[u64],
        sides: &[Side],
        resets: &mut Vec<Reset>,
        is_hasty: bool,
    ) -> Result<bool, Fault> {
        self.load(source);
        resets.clear();
        for &side in sides {
            let (edge, number) = (self.edge(side), self.number(side));
            match &self.rules.edges[number] {
                rules::Fixed { resets: Some(fixed), only_resets, .. }
                    if *only_resets || is_hasty && S::IS_PRESENT =>
                {
                    if !only_resets && !self.shortcut.run(number, &mut self.record) {
                        return Ok(false);
                    }
                    fixed.iter().for_each(|reset| reset.append_to(resets));
                }
                _ => _ = self.run(&edge.body, resets)?,
            }
            self.rules.counters[side.process as usize].set(&mut self.record, edge.target as i64);
        }
        Ok(true)
    }

    #[inline]
    fn number(&self, side: Side) -> usize {
        let process = side.process as usize;
        self.rules.places[process][self.position(process)].first_edge + side.edge as usize
    }

    /// If the data allow an edge, adds what its guard asks of the clocks to `out`.
    #[inline]
    fn guard(
        &mut self,
        edge: &Edge,
        number: usize,
        out: &mut Vec<Difference>,
    ) -> Result<bool, Fault> {
        let guard = &edge.guard;
        self.spend(guard.span)?;
        let is_open = guard.test == Term::TRUE && guard.prelude.is_empty()
            || match self.shortcut.test(number, &mut self.record) {
                Some(truth) => truth,
                None => self.test(guard)?,
            };
        match &self.rules.edges[number].guard {
            _ if !is_open => {}
            Some(fixed) => fixed.iter().for_each(|&it| out.push(it)),
            None => self.constraints(guard, out)?,
        }
        Ok(is_open)
    }
}
