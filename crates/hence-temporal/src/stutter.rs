//! Which formulas partial-order reduction preserves.

use hence_logic::{Formula, Prefix};

/// Whether repeating letters of a word is sure not to change the truth of `formula`. It is so if
/// no operator counts steps (Lamport, 1983); `false` only means that the syntax does not show it.
pub fn is_stutter_invariant<A>(formula: &Formula<A>) -> bool {
    use Prefix::{Next, Previously, WeakPreviously};
    !matches!(formula, Formula::Prefix(Next | Previously | WeakPreviously, _))
        && formula.operands().iter().all(is_stutter_invariant)
}
