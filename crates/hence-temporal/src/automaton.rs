//! What the translation hands to an engine.

use hence_logic::Formula;

/// A Büchi automaton: it accepts a word on which some run visits accepting states infinitely often.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Automaton<A> {
    /// Never empty: state 0 is the initial state.
    pub states: Vec<State<A>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State<A> {
    /// Only a state on a cycle is accepting.
    pub accepting: bool,
    /// Every word is accepted from here: the state is accepting and its only edge is a loop with
    /// the guard `true`. At most one state is marked, and others may accept every word too.
    pub universal: bool,
    /// At most one for each target.
    pub edges: Vec<Edge<A>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge<A> {
    /// A condition on the current letter, made of constants, atoms, "and", "or" and "not".
    pub guard: Formula<A>,
    pub target: usize,
}

/// The words that an automaton accepts and that are fair. All conditions have the form of guards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Streett<A> {
    pub automaton: Automaton<A>,
    /// Each holds infinitely often.
    pub justice: Vec<Formula<A>>,
    /// For each `[p, q]`, if `p` holds infinitely often then so does `q`.
    pub compassion: Vec<[Formula<A>; 2]>,
}
