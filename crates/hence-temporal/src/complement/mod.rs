//! The words that a Büchi automaton rejects.
//!
//! A word is rejected if *no* run accepts, so a state of the complement, a *macrostate*, follows
//! all runs at once. The automaton is first reduced and given accepting states, as that of a
//! formula is. Then the cheapest construction that applies to its `n` states is taken:
//!
//! | automaton | construction | most macrostates |
//! |---|---|---|
//! | weak | `breakpoint` (Miyano and Hayashi, 1984) | `3^n`; for safety `2^n`; if deterministic `n` |
//! | deterministic | `kurshan` (Kurshan, 1987) | `2n` |
//! | any | `slices` (Kähler and Wilke, ICALP 2008) | `(3n)^n` |
//!
//! `explore` builds the reachable macrostates. It reads a class of letters at a time, so the cost
//! depends on the guards and not on the number of atoms. The result is reduced again.
//!
//! # Limits
//!
//! - No construction can avoid `n!` states on some automata (Michel, 1988). By slices, a dozen
//!   states can become tens of thousands. And `k` independent guards on the edges of one macrostate
//!   make `2^k` classes of letters. Either can end in [`Abandoned::TooLarge`].
//! - Several acceptance sets multiply `n`. The result has no fairness conditions.
//! - Reduction can see that a prefix is hopeless while runs on it are still alive, and so before
//!   [`hence_logic::Word::accepts`] does.

mod breakpoint;
mod explore;
mod import;
mod kurshan;
mod slices;
#[cfg(test)]
mod tests;

use std::hash::Hash;

use hence_logic::Buchi;

use crate::automaton::Streett;
use crate::budget::{Abandoned, Budget};
use crate::degeneralise::state_based;
use crate::export::export;
use crate::fairness::Fairness;
use crate::guard::Guards;
use crate::reduce::reduce;
use crate::set::Sets;
use breakpoint::Breakpoint;
use explore::explore;
use import::import;
use kurshan::Kurshan;
use slices::Slices;

/// An automaton of the words that `automaton` rejects, or none if it plainly accepts every word.
/// The universal state is reached at the latest when every run of `automaton` has died.
pub fn complement<A: Clone + Eq + Hash>(
    automaton: &Buchi<A>,
    interrupted: &dyn Fn() -> bool,
) -> Result<Vec<Streett<A>>, Abandoned> {
    let budget = &Budget::new(interrupted);
    let (guards, sets) = (&mut Guards::new(budget), &mut Sets::new(budget));
    let (graph, atoms) = import(automaton, guards, sets, budget)?;
    let graph = &state_based(graph, guards, sets, budget)?;
    let mut result = if let Some(breakpoint) = Breakpoint::new(graph) {
        explore(&breakpoint, graph, guards, budget)?
    } else if let Some(kurshan) = Kurshan::new(graph, guards, budget)? {
        explore(&kurshan, graph, guards, budget)?
    } else {
        explore(&Slices::new(graph), graph, guards, budget)?
    };
    reduce(&mut result, guards, sets, budget)?;
    let result = export(result, Fairness::default(), |guard| guards.formula(guard, &atoms))?;
    Ok(Vec::from_iter(result))
}
