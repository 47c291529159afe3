//! What can be asked of timed automata.

use hence_logic::{Extreme, Formula, Span};

use super::{Computed, Condition};

#[derive(Clone, Debug)]
pub struct Query {
    pub name: String,
    /// One line for people: the query as written, or what a built-in one means.
    pub description: String,
    pub span: Option<Span>,
    pub claim: Claim,
    /// It is satisfied just if its claim is false: `E<> p` is this with the invariant `!p`.
    pub is_negated: bool,
    /// It is not the user's, and is checked only when it is asked for by name.
    pub is_built_in: bool,
}

#[derive(Clone, Debug)]
pub enum Claim {
    /// True in every reachable state.
    Invariant(Predicate),
    /// True of all these runs, at every moment of which the atoms are read.
    Temporal(Formula<Atom>, Runs),
    /// No reachable state has a run-time error.
    Faultless,
    /// From every reachable state there is a run in which time diverges.
    NonZeno,
    /// Asks for the bound of each measure over the reachable states where `within` is true.
    Bounds { extreme: Extreme, within: Predicate, measures: Vec<(String, Measure)> },
    /// Why it cannot be checked.
    Unsupported(String),
}

/// A formula without temporal operators. It is worked out from the left, and only until the discrete
/// state settles it.
pub type Predicate = Formula<Atom>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    Condition(Condition),
    /// No move can be taken, now or after a delay.
    Deadlock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runs {
    /// Those in which time passes every bound.
    Divergent,
    /// Also those with infinitely many moves in a bounded time, and those that end in a deadlock
    /// once all the time has passed that can.
    Maximal,
}

#[derive(Clone, Debug)]
pub enum Measure {
    Integer(Computed),
    /// The clock of this number.
    Clock(usize),
}
