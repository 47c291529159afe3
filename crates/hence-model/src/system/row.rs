//! Transitions that are taken in a row, with terms for their choices.

use hence_logic::fol::{Expr, Substitution};

use super::System;

impl System {
    /// Whether `transition` exists, and `terms` have the sorts of its choices.
    pub fn are_choices_of(&self, transition: usize, terms: &[Expr]) -> bool {
        self.transitions.get(transition).is_some_and(|it| {
            let sorts = it.command.choices.iter().map(|choice| self.exprs.sort(choice.symbol));
            sorts.eq(terms.iter().map(|&term| self.exprs.sort(term)))
        })
    }

    /// That each of `steps` can be taken, and the state after the last, in terms of the state before
    /// the first. `visit` is given each transition, and a way to speak of its state and its choices.
    pub(super) fn in_a_row<'t>(
        &self,
        steps: impl IntoIterator<Item = (usize, &'t [Expr])>,
        mut visit: impl FnMut(usize, &mut Substitution),
    ) -> (Vec<Expr>, Vec<Expr>) {
        let symbols = self.symbols();
        let (mut conditions, mut state) = (Vec::new(), symbols.clone());
        for (transition, choices) in steps {
            let command = &self.transitions[transition].command;
            let unknowns =
                symbols.iter().copied().chain(command.choices.iter().map(|it| it.symbol));
            let mut here =
                Substitution::new(&self.exprs, unknowns.zip(state.iter().chain(choices).copied()));
            conditions.push(here.apply(self.allows(command)));
            visit(transition, &mut here);
            state = here.all(&self.result(command));
        }
        (conditions, state)
    }
}
