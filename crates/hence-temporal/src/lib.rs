//! Temporal formulas as automata. Internal to Hence: nothing here is a stable interface.
//!
//! [`translate`] turns linear temporal logic with past into Büchi automata with fairness
//! conditions. The user pays for each state of an automaton with a copy of the model's states, so
//! every stage works to keep it small:
//!
//! 1. `normalise` and `rewrite` give a simplified negation normal form (Somenzi and Bloem, CAV
//!    2000; Etessami and Holzmann, CONCUR 2000). A propositional subformula becomes one `guard`.
//! 2. `fairness` takes out justice and compassion, which engines check directly.
//! 3. `expansion` and `tableau` build a transition-based generalised Büchi automaton (Couvreur, FM
//!    1999), leaving out dominated transitions (Gastin and Oddoux, CAV 2001). States remember what
//!    past operators need (Lichtenstein, Pnueli and Zuck, 1985).
//! 4. `degeneralise` moves acceptance to states (Babiak and others, SPIN 2013).
//! 5. `reduce` and `simulation`, before and after that, remove what is useless or redundant.
//!
//! [`complement()`] gives the same kind of result for the words that a Büchi automaton rejects. It
//! shares the guards and the last two stages.
//!
//! # Limits
//!
//! - Automata are small, not minimal, and atoms are taken to be independent of each other.
//! - Some formulas have only huge automata, such as a conjunction of twenty `G (p -> F q)` (though
//!   not its negation), and looking `n` steps back takes `2^n` states. A translation that has
//!   allocated 256 MB, or done as much work, ends in [`Abandoned::TooLarge`].
//! - Nests with different atoms at each level are costly: `n` nested `U` or `F` have `n^2 / 2`
//!   edges with guards of up to `n` atoms, and `n` nested `W`, negated, take time `2^n`.
//! - Simplification can see that a prefix settles a formula before [`hence_logic::Word`] does: the
//!   automaton of `X p | X !p` starts in its universal state.
//! - Formulas are walked by recursion, on a stack of [`hence_logic::STACK_BYTES`].

mod automaton;
mod bdd;
mod budget;
mod complement;
mod degeneralise;
mod expansion;
mod export;
mod fairness;
mod graph;
mod guard;
mod implication;
mod nnf;
mod normalise;
mod obligation;
mod reduce;
mod rewrite;
mod scc;
mod set;
mod simulation;
mod stutter;
mod tableau;
mod translate;

pub use automaton::{Automaton, Edge, State, Streett};
pub use budget::Abandoned;
pub use complement::complement;
pub use stutter::is_stutter_invariant;
pub use translate::translate;

type FxIndexSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
type FxIndexMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
