//! Globals that a never claim keeps its notes in.
//!
//! A claim may not change the run that it watches. But a global that it assigns, and that nothing
//! else mentions, is no part of that run, and becomes a variable of the claim.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::promela::syntax::{Declaration, Global, Process, Statement};
use crate::promela::token::Token;

#[derive(Default)]
pub struct Monitors {
    /// For each name that a claim assigns: that claim's index among the processes.
    assigned: FxHashMap<Rc<str>, usize>,
    /// How often each word stands in each claim.
    inside: FxHashMap<(usize, Rc<str>), usize>,
    /// How often each word stands anywhere.
    everywhere: FxHashMap<Rc<str>, usize>,
}

impl Monitors {
    /// `tokens` are those of the model and of all properties that are given beside it.
    pub fn new<'t>(tokens: impl Iterator<Item = &'t Token> + Clone) -> Self {
        let mut monitors = Self::default();
        if tokens.clone().any(|token| token.is("never")) {
            for token in tokens {
                *monitors.everywhere.entry(token.text.clone()).or_default() += 1;
            }
        }
        monitors
    }

    pub fn note_assignment(&mut self, claim: usize, name: Rc<str>) {
        self.assigned.insert(name, claim);
    }

    pub fn note_claim(&mut self, claim: usize, tokens: &[Token]) {
        for token in tokens {
            *self.inside.entry((claim, token.text.clone())).or_default() += 1;
        }
    }

    /// The claim that assigns `name`, if the declaration is its only mention elsewhere.
    fn owner(&self, name: &Rc<str>) -> Option<usize> {
        let claim = *self.assigned.get(name)?;
        let inside = self.inside.get(&(claim, name.clone()))?;
        (self.everywhere.get(name) == Some(&(inside + 1))).then_some(claim)
    }

    /// Moves the declaration of each such global to the start of its claim.
    pub fn localise(&self, globals: &mut [Global], processes: &mut [Process]) {
        for global in globals {
            let Global::Variables(Declaration { base, declarators }) = global else { continue };
            for declarator in std::mem::take(declarators) {
                let Some(claim) = self.owner(&declarator.value.name.text) else {
                    declarators.push(declarator);
                    continue;
                };
                let moved = Declaration { base: base.clone(), declarators: vec![declarator] };
                processes[claim].body.insert(0, Statement::Declaration(moved));
            }
        }
    }
}
