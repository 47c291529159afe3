//! The transitions that the name of an action or a statement stands for.

use std::ops::Range;

use hence_logic::Diagnostic;
use hence_logic::fol::{Expr, Tense};
use hence_model::system::proof::{NamedStep, StepCase};

use super::actions::Index;
use super::control::NodeId;
use crate::language::elaborate::values::Value;
use crate::language::elaborate::{Elaborator, Result, Scope, refuse};
use crate::language::syntax::{Name, Term, TermKind};
use crate::spelling;

/// The transitions in which one action is taken, or one process takes one statement.
pub struct Move {
    pub(super) mover: Mover,
    pub(super) index: Index,
    pub(super) transitions: Vec<usize>,
    /// Where an open index stands among their choices.
    pub(super) first_choice: usize,
}

#[derive(PartialEq)]
pub(super) enum Mover {
    Action(String),
    /// A process, and where the statement starts.
    Statement(usize, NodeId),
}

impl<'a> Elaborator<'a> {
    /// Its transitions are those that are made of these `pieces`.
    pub(super) fn note_move(
        &mut self,
        mover: Mover,
        index: Index,
        first_choice: usize,
        pieces: Range<usize>,
    ) {
        self.pieces[pieces].iter_mut().for_each(|piece| piece.moves.push(self.moves.len()));
        self.moves.push(Move { mover, index, transitions: Vec::new(), first_choice });
    }

    /// `P.label`: the statement with that label leads from this state to the next.
    pub fn is_step(&mut self, process: usize, index: Option<&Value>, label: &Name) -> Result<Expr> {
        let (exprs, cases) = (self.exprs, self.statement_cases(process, index, label));
        self.spend(cases.len() * self.system.variables.len(), label.span)?;
        let is_taken = exprs.or(cases.iter().map(|case| {
            let command = &self.system.transitions[case.transition].command;
            let command = command.with_chosen(exprs, case.first_choice, &case.index);
            exprs.and([case.when, self.system.is_taken(&command)])
        }));
        // Where there is no step, next values are the present ones, as after a step that changes nothing.
        let has_step = self.dynamics.as_ref().map(|_| exprs.adjacent(Tense::Future, Expr::TRUE));
        Ok(exprs.and(has_step.into_iter().chain([is_taken])))
    }

    /// `a`, `a[i]`, `P.label` or `P[i].label`; or else a transition as counterexamples call it.
    pub fn named_step(&mut self, term: &'a Term, scope: &Scope<'a>) -> Result<NamedStep> {
        let text = spelling::one_line(self.sources.text(term.span));
        // Whatever an index with an error picks, that is the step which must help.
        let (own, _) = self.apart(|this| this.unprimed(|this| this.own_cases(term, scope)))?;
        if let Some(cases) = own {
            return Ok(NamedStep { text, cases });
        }
        let (name, transitions) = (text.replace('`', ""), &self.system.transitions);
        let named = transitions.iter().enumerate().filter(|(_, it)| it.name == name);
        let case = |(transition, _)| StepCase {
            when: Expr::TRUE,
            transition,
            first_choice: 0,
            index: Vec::new(),
        };
        let cases: Vec<StepCase> = named.map(case).collect();
        if cases.is_empty() {
            let error = Diagnostic::at(term.span, format!("there is no step `{name}`"));
            return Err(
                spelling::suggest(error, &name, transitions.iter().map(|it| &*it.name)).into()
            );
        }
        Ok(NamedStep { text, cases })
    }

    fn own_cases(&mut self, term: &'a Term, scope: &Scope<'a>) -> Result<Option<Vec<StepCase>>> {
        if let TermKind::Field(owner, label) = &*term.kind {
            let process = self.process_named(owner, scope)?;
            let has_label = |it: &(usize, _)| self.node_named(it.0, &label.text).is_some();
            return Ok(process
                .filter(has_label)
                .map(|it| self.statement_cases(it.0, it.1.as_ref(), label)));
        }
        let (owner, key) = term.split_index();
        let TermKind::Name(name) = &*owner.kind else { return Ok(None) };
        let action = Mover::Action(self.qualified(&name.text));
        let Some(first) = self.moves.iter().find(|it| it.mover == action) else { return Ok(None) };
        let cells = match (first.index.clone(), key) {
            (Index::None, None) => Vec::new(),
            (Index::Fixed(Value { ty, .. }, _) | Index::Open(ty), Some(key)) => {
                self.key(&ty, key, scope)?
            }
            (Index::None, Some(key)) => {
                return refuse(key.span, format!("`{}` takes no index", name.text));
            }
            (_, None) => {
                return refuse(
                    name.span,
                    format!("`{0}` is an array of actions; say which, as in `{0}[i]`", name.text),
                );
            }
        };
        Ok(Some(self.cases(|mover| *mover == action, &cells)))
    }

    fn statement_cases(
        &self,
        process: usize,
        index: Option<&Value>,
        label: &Name,
    ) -> Vec<StepCase> {
        let control = &self.processes[process].control;
        let node = self.node_named(process, &label.text).expect("it has that label");
        let is_meant = |mover: &Mover| matches!(*mover, Mover::Statement(own, from) if own == process && control.starts(node, from));
        self.cases(is_meant, index.map_or(&[], |it| &it.cells))
    }

    fn cases(&self, is_meant: impl Fn(&Mover) -> bool, cells: &[Expr]) -> Vec<StepCase> {
        let mut cases = Vec::new();
        for own in self.moves.iter().filter(|it| is_meant(&it.mover)) {
            let (when, index) = match &own.index {
                Index::Fixed(value, _) => (self.same_cells(&value.cells, cells), &[][..]),
                Index::None | Index::Open(_) => (Expr::TRUE, cells),
            };
            let transitions = own.transitions.iter().copied().filter(|_| when != Expr::FALSE);
            cases.extend(transitions.map(|transition| StepCase {
                when,
                transition,
                first_choice: own.first_choice,
                index: index.into(),
            }));
        }
        cases
    }
}
